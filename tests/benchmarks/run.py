"""Prints the figures for docs/performance.md. Needs the `bench` extra, and Linux or macOS.

python tests/benchmarks/run.py [1k real sparse 1m 10m jobs http]
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import peers
from rating_ledger.projections import RatingLedger
from rating_ledger.projections.core import engine
from tabulate import tabulate
from workloads import GROUPS, SCORED

COMMAND = str(Path(sys.executable).with_name("rating-ledger"))
# A small parent reports its child's peak memory. Measured from here, it would include this process's own.
METER = (
    "import resource, subprocess, sys, time; t = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL);"
    "print(time.perf_counter() - t, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def process(*arguments):
    """Seconds and peak megabytes of a whole process."""
    seconds, peak = subprocess.check_output([sys.executable, "-S", "-c", METER, *map(str, arguments)]).split()
    return float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def timed(calls):
    """The median of the seconds that these calls take."""
    times = []
    for call in calls:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return median(times)


def bulk(load, folder, path):
    peer = peers.EventSourcing(folder / f"{path.stem}-peer.db")
    appends, reads = peer.bulk_append(), peer.decoded_read()
    seconds, peak = process(COMMAND, "import", path, load.csv(folder), "--mode", load.mode, "--period", load.period)
    with RatingLedger.open(path) as ledger:
        status = ledger.status()
    matches = status.pools[0].matches
    verify, verify_peak = process(COMMAND, "verify", path)
    return peer, matches, {
        "import s": f"{seconds:.1f}",
        "k matches/s": f"{matches / seconds / 1e3:.0f}",
        "peer k/s": f"{appends / 1e3:.0f}",
        "× peer's append": f"{matches / seconds / appends:.2f}",
        "MB peak": f"{peak:.0f}",
        "bytes a match": f"{path.stat().st_size / matches:.0f}",
        "verify s": f"{verify:.1f}",
        "k events/s": f"{status.event / verify / 1e3:.0f}",
        "peer's k/s": f"{reads / 1e3:.0f}",
        "× peer's read": f"{status.event / verify / reads:.2f}",
        "verify MB": f"{verify_peak:.0f}",
    }  # fmt: skip


def replays(load, folder, ledger, matches):
    duels = load.duels(folder, 200_000)
    for _ in range(1 + 50_000 // matches):  # warm: by then the compiled code is loaded
        ledger.replay(tau=0.4)
    peer = duels and max(peers.glicko2_py(duels, load.mode == "live") for _ in range(2))
    seconds = timed(lambda n=n: ledger.replay(tau=0.3 + n / 100) for n in range(7))
    return seconds, {
        "replay ms": f"{seconds * 1e3:.1f}",
        "M matches/s": f"{matches / seconds / 1e6:.2f}",
        "peer M/s": peer and f"{peer / 1e6:.3f}",
        "× peer": peer and f"{matches / seconds / peer:.0f}",
    }


def questions(ledger, players, chance):
    status = ledger.status().pools[0]
    span = status.last_match - status.first_match
    asks = {
        "rating ms": lambda player, day: ledger.rating(player, as_of=day),
        "explain ms": lambda player, day: ledger.explain(player, as_of=day),
        "page ms": lambda player, day: ledger.leaderboard(as_of=day),
    }
    row = {}
    for name, ask in asks.items():
        samples = [(chance.choice(players), (status.first_match + span * chance.random()).date()) for _ in range(41)]
        row[name] = f"{timed(lambda s=s, ask=ask: ask(*s) for s in samples) * 1e3:.1f}"
    return row


def corrections(ledger, matches, replay):
    oldest, recent = (ledger.matches(offset=offset, limit=1).matches[0].id for offset in (matches - 1, 20))
    row = {}
    for name, match in (("oldest", oldest), ("recent", recent)):
        times = []
        for _ in range(3):
            start = time.perf_counter()
            void = ledger.void(match, reason="benchmark")
            times.append(time.perf_counter() - start)
            ledger.undo(void.event, reason="benchmark")
        row |= {f"void {name} ms": f"{median(times) * 1e3:.0f}", f"{name} × replay": f"{median(times) / replay:.2f}"}
    return row


def records(ledger, players, peer, chance):
    ledger.record(players[:2])  # brings the closes up to today
    ours, theirs = [], []
    for turn in range(3):  # in turns, as the disk's speed drifts
        start = time.perf_counter()
        for n in range(1000):
            ledger.record(chance.sample(players, 2), id=f"r{turn}-{n}")
        ours.append(1000 / (time.perf_counter() - start))
        theirs.append(peer.single_save())
    return {"record/s": f"{median(ours):.0f}", "× peer's save": f"{median(ours) / median(theirs):.2f}"}


def commands(path, players):
    runs = {
        "leaderboard": [COMMAND, "leaderboard", path],
        "rating": [COMMAND, "rating", path, players[0]],
        "record": [COMMAND, "record", path, *players[:2]],
    }
    rounds = [{name: process(*run)[0] for name, run in runs.items()} for _ in range(5)]
    return {f"{name} s": f"{median(each[name] for each in rounds):.2f}" for name in runs}


def measure(load, folder):
    path, chance = folder / f"ledger-{time.monotonic_ns()}.db", random.Random(1)
    peer, matches, whole = bulk(load, folder, path)
    with RatingLedger.open(path) as ledger:
        seconds, rates = replays(load, folder, ledger, matches)
        players = [row.player for row in ledger.leaderboard(limit=2000).players]
        warm = questions(ledger, players, chance) | corrections(ledger, matches, seconds)
        writes = records(ledger, players, peer, chance)
    rows = {"Replay": rates, "Import and verify": whole, "Questions and corrections": warm}
    rows["Recording and whole commands"] = writes | commands(path, players)
    path.unlink()
    return rows


def jobs(folder):
    path, waiting = folder / "scored.db", [f"p{n}" for n in range(1000)]
    process(COMMAND, "import", path, SCORED.csv(folder))
    runs = {
        "tune": ["tune"],
        "evaluate": ["evaluate"],
        "history of one player": ["history", "p1"],
        "matchmake 1,000 into pairs": ["matchmake", *waiting],
        "into lobbies of 8": ["matchmake", *waiting, "--size", 8],
        "into 5 against 5, avoiding 30 days' rematches": [
            "matchmake",
            *waiting,
            "--size",
            10,
            "--teams",
            2,
            "--avoid-recent",
            30,
        ],
    }
    rows = [[name, f"{process(COMMAND, run[0], path, *run[1:])[0]:.2f}"] for name, run in runs.items()]
    peer = peers.glicko2_py(GROUPS["1m"][0].duels(folder, 200_000), live=False)
    rows.append(["two replays of 1 M by glicko2-py", f"{2e6 / peer:.2f}"])
    print(f"\nOther jobs\n\n{tabulate(rows, ['whole command, on 1 M matches', 's'], 'github', disable_numparse=True)}")


def http(folder):
    import http_load

    load, path = GROUPS["1m"][2], folder / "served.db"
    process(COMMAND, "import", path, load.csv(folder), "--mode", "live")
    print(f"\nHTTP\n\n{http_load.table(http_load.measure(path, 5))}")


def main(groups):
    folder = Path(tempfile.mkdtemp(dir=os.environ.get("BENCHMARK_FOLDER")))
    try:
        engine.warm()  # compiling happens once for each installation, and is not what is measured
        tables = {}
        for load in (load for group in groups for load in GROUPS.get(group, ())):
            print(f"measuring {load.name}", file=sys.stderr)
            for title, row in measure(load, folder).items():
                tables.setdefault(title, []).append({"matches": load.name} | row)
        for title, rows in tables.items():
            print(f"\n{title}\n\n{tabulate(rows, 'keys', 'github', disable_numparse=True)}")
        if "jobs" in groups:
            jobs(folder)
        if "http" in groups:
            http(folder)
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main(sys.argv[1:] or [*GROUPS, "jobs", "http"])
