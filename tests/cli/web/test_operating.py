import os
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from rating_ledger.cli.web.api.health import try_writing
from rating_ledger.projections import StorageError

DUEL = {"sides": [{"players": ["SECRET-ann"]}, {"players": ["SECRET-bo"]}]}

linux = pytest.mark.skipif(sys.platform != "linux", reason="it finds the writer in /proc")


def writer_of(server):
    children = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split()
    return next(int(pid) for pid in children if b"\0writing\0" in Path(f"/proc/{pid}/cmdline").read_bytes())


def failure(server):
    """The health check's message, if it fails."""
    response = server.anyone.get("/api/health")
    assert response.status_code in (200, 503)
    return response.json().get("message")


def test_metrics_count_requests_and_hold_nothing_that_a_visitor_chose(server):
    def count(**labels):
        return server.metric("rating_ledger_request_seconds_count", **labels)

    posts, strays = count(method="POST", route="/api/matches", status="201"), count(route="other", status="404")
    server.write.post("/api/matches", json=DUEL)
    server.anyone.get("/player?player=SECRET-ann")
    server.anyone.get("/SECRET-path")
    server.anyone.request("PROPFIND", "/api/SECRET")
    assert count(method="POST", route="/api/matches", status="201") == posts + 1
    assert count(route="other", status="404") == strays + 2
    assert count(route="/player", status="200") >= 1
    assert server.metric("rating_ledger_workers") == 4
    text = server.anyone.get("/metrics").text
    assert "SECRET" not in text and "PROPFIND" not in text


def test_metrics_need_a_token_from_elsewhere(server):
    elsewhere = {"X-Forwarded-For": "192.0.2.1"}
    assert server.anyone.get("/metrics", headers=elsewhere).status_code == 401
    assert server.write.get("/metrics", headers=elsewhere).status_code == 200
    with server.connect(b"GET /metrics HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n") as as_nginx_asks:
        assert as_nginx_asks.recv(12) == b"HTTP/1.1 401"


@linux
def test_health_follows_the_writer_and_the_file_and_appends_nothing(new, serving, eventually, tmp_path):
    import resource

    ledger = new(mode="live")
    ledger.close()
    shorter = "from rating_ledger.cli.web.api import health; health.LONGEST_WRITE = 1.5; health._PATIENCE = 0.1"
    with serving(ledger.path, before=shorter) as server:
        assert server.write.post("/api/matches", json=DUEL).status_code == 201
        event = server.event
        assert server.anyone.get("/api/health").json() == {"ok": True, "event": event}

        with closing(sqlite3.connect(server.path, isolation_level=None, timeout=60)) as other:
            other.execute("BEGIN IMMEDIATE")
            assert "held up" in eventually(lambda: failure(server))
        eventually(lambda: not failure(server))

        # To the writer, this limit looks like a full disk.
        resource.prlimit(writer_of(server), resource.RLIMIT_FSIZE, (10_000, 10_000))
        assert "Writes cannot be made" in eventually(lambda: failure(server))
        assert "Nothing can be written beside" in server.log.read_text()

        os.kill(writer_of(server), signal.SIGKILL)
        eventually(lambda: not failure(server))
        assert server.metric("rating_ledger_worker_starts_total", lane="writing") == 2

        server.path.rename(away := tmp_path / "away.db")
        assert server.path.name not in eventually(lambda: failure(server))
        away.rename(server.path)
        eventually(lambda: not failure(server))
        assert server.event == event
        assert server.write.post("/api/matches", json=DUEL).status_code == 201


def test_health_fails_if_the_writer_cannot_start(new, serving, eventually):
    broken = "from rating_ledger.cli.web.workers import kinds; kinds.WRITING = kinds.WRITING._replace(name='broken')"
    with serving(new().path, before=broken) as server:
        assert "Writes cannot be made" in eventually(lambda: failure(server))
        assert server.write.post("/api/matches", json=DUEL).json()["code"] == "unavailable"
        assert server.anyone.get("/").status_code == 200


def test_a_read_only_file_fails_the_trial(new, monkeypatch):
    ledger = new()
    try_writing(ledger)
    ledger.path.chmod(0o444)
    if os.access(ledger.path, os.W_OK):  # as it is for root
        monkeypatch.setattr(os, "access", lambda path, mode: bool(os.stat(path).st_mode & 0o200))
    with pytest.raises(StorageError, match="read-only"):
        try_writing(ledger)


def test_a_read_only_server_is_healthy(club):
    assert club.anyone.get("/api/health").json() == {"ok": True, "event": club.event}
