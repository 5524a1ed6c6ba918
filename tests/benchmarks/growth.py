"""Whether ten times the pools, corrections, tournaments, sources or lists slow an unrelated small job.

python tests/benchmarks/growth.py [pools corrections tournaments sources lists]
"""

import random
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from rating_ledger.projections import RatingLedger
from tabulate import tabulate

FIRST_DAY = date(2010, 1, 1)
PLAYERS = [f"p{n}" for n in range(200)]
MATCHES = 60_000


def sheet(path, count, seed, tournaments=0):
    chance = random.Random(seed)
    rows = ["id,date,winner,loser" + ",tournament" * bool(tournaments)]
    for n in range(count):
        day = FIRST_DAY + timedelta(n * 5000 // count)
        event = [f"Open {n * tournaments // count}"] if tournaments else []
        rows.append(",".join([f"m{n}", str(day), *chance.sample(PLAYERS, 2), *event]))
    path.write_text("\n".join(rows))
    return path


def pools(ledger, folder, count):
    with ledger.batch():
        for n in range(count):
            ledger.add_pool(f"pool{n}", mode="live")
            ledger.record(PLAYERS[:2], pool=f"pool{n}", at=FIRST_DAY)


def corrections(ledger, folder, count):
    header, *rows = (folder / "results.csv").read_text().splitlines()
    for n in range(count):
        match, day, winner, loser = rows[n].split(",")
        rows[n] = ",".join([match, day, loser, winner])
    (folder / "results.csv").write_text("\n".join([header, *rows]))
    ledger.import_files(folder / "results.csv", sync=True)


def tournaments(ledger, folder, count):
    ledger.import_files(sheet(folder / "results.csv", MATCHES, 1, count))


def sources(ledger, folder, count):
    with ledger.batch():
        for n in range(count):
            (file := folder / f"week{n}.csv").write_text(f"date,winner,loser\n{FIRST_DAY + timedelta(n)},a{n % 9},b\n")
            ledger.import_files(file)


def lists(ledger, folder, count):
    with ledger.batch():
        for n in range(count):
            ledger.publish(as_of=FIRST_DAY + timedelta(30 + 4 * n))


KINDS = {
    pools: (300, 3000),
    corrections: (5000, 50_000),
    tournaments: (500, 5000),
    sources: (100, 1000),
    lists: (100, 1000),
}


def small_jobs(folder):
    (small := folder / "small.csv").write_text("date,winner,loser\n2023-09-01,p1,p2\n")
    return {
        "rating": lambda ledger: ledger.rating("p1"),
        "leaderboard": lambda ledger: ledger.leaderboard(),
        "record": lambda ledger: ledger.record(["p1", "p2"], at="2023-09-09", dry_run=True),
        "void": lambda ledger: ledger.void(f"m{MATCHES - 1}", reason="benchmark", dry_run=True),
        "amend": lambda ledger: ledger.amend(f"m{MATCHES - 1}", ranks=[1, 1], reason="benchmark", dry_run=True),
        "import": lambda ledger: ledger.import_files(small, alike="different", dry_run=True),
        "log": lambda ledger: ledger.log(),
    }


def milliseconds(path, job):
    """The least CPU time of seven, each with the ledger opened afresh, as a command finds it."""
    times = []
    for _ in range(7):
        start = time.process_time()
        with RatingLedger.open(path) as ledger:
            job(ledger)
        times.append(time.process_time() - start)
    return f"{min(times) * 1e3:.1f}"


def main(wanted):
    rows = []
    for grow, count in ((grow, n) for grow, counts in KINDS.items() for n in counts if grow.__name__ in wanted):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            with RatingLedger.create(path := folder / "ledger.db", period="month") as ledger:
                if grow is not tournaments:
                    ledger.import_files(sheet(folder / "results.csv", MATCHES, 1))
                grow(ledger, folder, count)
            times = {name: milliseconds(path, job) for name, job in small_jobs(folder).items()}
            rows.append({"ms, with": f"{count:,} {grow.__name__}"} | times)
    print(tabulate(rows, "keys", "github", disable_numparse=True))


if __name__ == "__main__":
    main(sys.argv[1:] or [grow.__name__ for grow in KINDS])
