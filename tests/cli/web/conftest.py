import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from rating_ledger.projections import RatingLedger

TOKENS = {"write": "w-7f3a9c1e5b", "admin": "a-2d8e4b6f0c"}


@dataclass
class Server:
    path: Path
    process: subprocess.Popen
    url: str
    log: Path
    anyone: httpx.Client
    write: httpx.Client
    admin: httpx.Client

    @property
    def event(self):
        with RatingLedger.open(self.path) as ledger:
            return ledger.checkpoint().event

    @property
    def port(self):
        return httpx.URL(self.url).port

    def connect(self, data=b""):
        """A bare connection on which `data` has been sent."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        connection.sendall(data)
        return connection

    def metric(self, name, **labels):
        """The sum of the samples that have this name and these labels."""
        families = text_string_to_metric_families(self.anyone.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


@pytest.fixture(scope="session")
def eventually():
    """Waits until a function gives something true, and returns that."""

    def wait(condition):
        deadline = time.monotonic() + 60
        while not (found := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return found

    return wait


@pytest.fixture(scope="session")
def serving():
    """Runs the real command on a free loopback port."""

    @contextmanager
    def serve(path, *, tokens=True, before=""):
        """`before` is Python that the server runs first. It may import the modules of this folder."""
        environment = os.environ | {
            f"RATING_LEDGER_{name.upper()}_TOKEN": token if tokens else "" for name, token in TOKENS.items()
        }
        folders = [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
        command = [sys.executable, "-c", f"{before}\nfrom rating_ledger.cli.main import main; main()", "serve", path]
        log = path.with_suffix(".log")
        with (
            log.open("a") as errors,
            subprocess.Popen(
                [*command, "--port", "0"], env=environment, stdout=subprocess.PIPE, stderr=errors, text=True
            ) as process,
        ):
            try:
                found = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())
                assert found, log.read_text()
                headers = [{}, *({"Authorization": f"Bearer {token}"} for token in TOKENS.values())]
                clients = [
                    httpx.Client(base_url=found[0], headers=each, timeout=120, trust_env=False, verify=False)
                    for each in headers
                ]
                yield Server(path, process, found[0], log, *clients)
                for client in clients:
                    client.close()
            finally:
                process.terminate()

    return serve


@pytest.fixture(scope="session")
def server(serving, tmp_path_factory):
    """One server with both tokens. Tests keep apart by having players and ids of their own."""
    path = tmp_path_factory.mktemp("served") / "game.db"
    with RatingLedger.create(path, mode="live", period="year") as ledger:
        ledger.add_pool("monthly", period="month")
        ledger.record(["old", "older"], at="2024-01-10", pool="monthly")
    with serving(path) as started:
        yield started


@pytest.fixture(scope="session")
def club(serving, tmp_path_factory):
    """A read-only server. In January Ann beat Bo, then Cy; the list was published, and the second win voided."""
    path = tmp_path_factory.mktemp("club") / "club.db"
    with RatingLedger.create(path, period="month", by="SECRET founder") as ledger:
        ledger.record(["Ann", "Bo"], at="2025-01-10", id="m1", metadata={"table": "SECRET metadata"})
        ledger.record(["Ann", "Cy"], at="2025-01-20", id="m2")
        ledger.record(["Bo", "Cy"], at="2025-02-01", id="m3")
        ledger.record(["Cy", "Ann"], at="2025-02-10", id="m4")
        ledger.record(['<i>"李" $x^$ &amp; مريم</i>', "../a/b?c=d#e"], at="2025-02-11", id="<b>/5")
        ledger.close_periods("2025-02-28")
        ledger.publish(as_of="2025-01-31")
        ledger.void("m2", reason="SECRET reason", by="SECRET actor")
        (sheet := path.with_name("SECRET file.csv")).write_text("date,winner,loser\n2025-01-05,Di,Ed\n")
        ledger.add_pool("blitz")
        ledger.import_files(sheet, pool="blitz")
        ledger.hide("Ed", pool="blitz", reason="SECRET ban")
    with serving(path, tokens=False) as started:
        yield started


@pytest.fixture(scope="session")
def extended(serving, tmp_path_factory):
    """A server with the further routes and the tighter limits of extra_routes.py."""
    path = tmp_path_factory.mktemp("extended") / "game.db"
    with RatingLedger.create(path, mode="live") as ledger:
        ledger.record(["ann", "bo"])
    with serving(path, before="import extra_routes; extra_routes.tighten_limits()") as started:
        yield started
