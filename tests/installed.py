"""Uses an installed wheel as people would, to catch whatever the packaging left out. Run by .ci/run."""

import json
import random
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import rating_ledger.projections
from rating_ledger.projections.core import engine

COMMAND = Path(sys.executable).with_name("rating-ledger")
INSTALLED = Path(rating_ledger.projections.__file__).parent


def run(line):
    return subprocess.run([COMMAND, *line.split()], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def front_page():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([COMMAND, "serve", "demo.db", "--port", str(port)]) as server:
        try:
            for _ in range(300):
                with (
                    suppress(OSError),
                    build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/", timeout=30) as page,
                ):
                    return page.read().decode()
                time.sleep(0.2)
        finally:
            server.terminate()
    return ""


assert "site-packages" in INSTALLED.parts
assert "synthetic" in run("demo")
run("report demo.db Heron -o report.html")
run("tune demo.db -o tuning.html")
assert all("<svg" in Path(name).read_text("utf-8") for name in ("report.html", "tuning.html"))

chance = random.Random(1)
rows = (f"{2000 + n // 3000}-06-15,a{chance.randrange(500)},b{chance.randrange(500)}\n" for n in range(60_000))
Path("results.csv").write_text("date,winner,loser\n" + "".join(rows))
assert json.loads(run("import big.db results.csv --period month --json"))["imported"] == 60_000
engine.warm()
assert list(INSTALLED.glob("core/__pycache__/*.nbc")), "the kernel was not compiled"
assert json.loads(run("replay big.db --tau 0.3 --json"))["players"][0]["name"].startswith("a")
assert run("verify big.db").startswith("OK")
assert "Heron" in front_page()
print("The installed wheel works.")
