"""`verify`, and questions among a million players, beside another installation. It needs 7 GB of disk.

python tests/benchmarks/large.py OTHER/bin/python

The two take turns, as a machine's speed drifts. Set BENCHMARK_FOLDER to keep the ledgers for another run.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from replay import command, ledger_of
from tabulate import tabulate
from workloads import GROUPS

PAST_RATINGS = """
import sys, time
from statistics import median
from rating_ledger.projections import RatingLedger
ledger, times = RatingLedger.open(sys.argv[1]), []
for month in range(24):
    start = time.perf_counter()
    ledger.rating(f"p{month}", as_of=f"{2020 + month % 2}-{1 + month // 2:02}-17")
    times.append(time.perf_counter() - start)
print(median(times))
"""


def whole(name, *arguments):
    def seconds(python, ledger):
        start = time.perf_counter()
        command(python, name, ledger, *arguments)
        return time.perf_counter() - start

    return seconds


def past_rating(python, ledger):
    return float(subprocess.check_output([python, "-c", PAST_RATINGS, ledger]))


WORK = {
    "`verify` of 1 M matches, whole command": (GROUPS["1m"][0], whole("verify"), 5),
    "`rating` among 1 M players, whole command": (GROUPS["10m"][2], whole("rating", "p5"), 5),
    "a past rating among 1 M players, in Python": (GROUPS["10m"][2], past_rating, 1),
}


def main(other):
    pythons, rows = {"ours": sys.executable, "other": other}, []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.environ.get("BENCHMARK_FOLDER", scratch))
        for work, (load, seconds, turns) in WORK.items():
            ledgers = {python: ledger_of(python, load, folder, f"large-{name}") for name, python in pythons.items()}
            times = [[seconds(*each) for each in ledgers.items()] for _ in range(turns)]
            ours, theirs = map(median, zip(*times, strict=True))
            rows.append([work, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.2f}"])
    print(tabulate(rows, ["work", "s", "other's s", "×"], "github", disable_numparse=True))


if __name__ == "__main__":
    main(sys.argv[1])
