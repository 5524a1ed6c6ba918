"""Times replays, and the first import after installing, beside another installation. Needs the `bench` extra.

python tests/benchmarks/replay.py [OTHER/bin/python]

The two take turns, as a machine's speed drifts. Set BENCHMARK_FOLDER to keep the ledgers for another run.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from tabulate import tabulate
from workloads import SHARED, Workload

LOADS = [
    Workload("1,000 players in 100 periods", 900_000, 1000, 100),
    Workload("300,000 players, live", 900_000, 300_000, 100, mode="live"),
    Workload("17,000 players in 120 periods", 900_000, 17_000, 120),
]
TURNS = 15
# For each line that it is sent, it replays from the file under a new setting, and answers with the seconds taken.
REPLAYER = """
import sys, time
from rating_ledger.projections import RatingLedger
from rating_ledger.projections.core import engine
engine.warm()
ledger = RatingLedger.open(sys.argv[1])
for line in sys.stdin:
    wall, processor = time.perf_counter(), time.process_time()
    ledger.replay(tau=float(line))
    print(time.perf_counter() - wall, time.process_time() - processor, flush=True)
"""


def command(python, *arguments, **environment):
    program = Path(python).with_name("rating-ledger")
    subprocess.run([program, *map(str, arguments)], check=True, capture_output=True, env=os.environ | environment)


def ledger_of(python, load, folder, name):
    path = folder / f"{name}-{load.players}.db"
    if not path.exists():
        command(python, "import", path, load.csv(folder), "--mode", load.mode)
    return path


def replays(pythons, load, folder):
    """For each installation, the medians of the seconds on the clock and on the processors."""

    def turn(replayer, tau):
        print(tau, file=replayer.stdin, flush=True)
        return list(map(float, replayer.stdout.readline().split()))

    with ExitStack() as stack:
        replayers = []
        for name, python in pythons.items():
            arguments = [python, "-c", REPLAYER, ledger_of(python, load, folder, name)]
            replayers.append(stack.enter_context(subprocess.Popen(arguments, stdin=-1, stdout=-1, text=True)))
            turn(replayers[-1], 0.2)
        turns = [[turn(replayer, 0.3 + n / 100) for replayer in replayers] for n in range(TURNS)]
    return [list(map(median, zip(*own, strict=True))) for own in zip(*turns, strict=True)]


def first_import(python):
    """The whole command, with nothing compiled by numba yet. An earlier run leaves the bytecode that pip would."""
    with tempfile.TemporaryDirectory() as folder:
        bytecode = {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        command(python, "import", Path(folder, "earlier.db"), SHARED / "football.csv", **bytecode)
        wall, processor = time.perf_counter(), os.times()
        command(python, "import", Path(folder, "new.db"), SHARED / "football.csv", NUMBA_CACHE_DIR=folder, **bytecode)
        return time.perf_counter() - wall, sum(os.times()[2:4]) - sum(processor[2:4])


def row(work, times):
    (wall, processor), *others = times
    found = {"work": work, "ms": f"{wall * 1e3:.1f}", "processor ms": f"{processor * 1e3:.1f}"}
    for other_wall, other_processor in others:
        found["other's ms"] = f"{other_wall * 1e3:.1f}"
        found |= {"×": f"{other_wall / wall:.2f}", "× by processor time": f"{other_processor / processor:.2f}"}
    return found


def main(others):
    pythons = dict(zip(("ours", "other"), [sys.executable, *others], strict=False))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.environ.get("BENCHMARK_FOLDER", scratch))
        rows = [row(f"replay of 900,000 duels, {load.name}", replays(pythons, load, folder)) for load in LOADS]
    if SHARED.exists():
        rows.append(row("first import of football.csv", list(map(first_import, pythons.values()))))
    print(tabulate(rows, "keys", "github", disable_numparse=True))


if __name__ == "__main__":
    main(sys.argv[1:])
