"""An officer's questions at 1 M matches, 50,000 members and 5,000 tournaments.

python tests/benchmarks/federation.py
"""

import random
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from rating_ledger.projections import RatingLedger
from tabulate import tabulate

COMMAND = Path(sys.executable).with_name("rating-ledger")
MEMBERS, TOURNAMENTS, ENTRANTS, ROUNDS = 50_000, 5000, 80, 5


def build(folder):
    chance = random.Random(1)
    with (folder / "members.csv").open("w") as file:
        file.write("id,name,club,born\n")
        for n in range(MEMBERS):
            file.write(f"{n + 1},Member {n},Club {n % 400},{date(1950, 1, 1) + timedelta(chance.randrange(25_000))}\n")
    with (folder / "results.csv").open("w") as file:
        file.write("date,tournament,white_id,black_id,result\n")
        for n in range(TOURNAMENTS):
            entrants = chance.sample(range(1, MEMBERS + 1), ENTRANTS)
            for day in (date(2020, 1, 1) + timedelta(n // 3 + round_ // 2) for round_ in range(ROUNDS)):
                chance.shuffle(entrants)
                for white, black in zip(entrants[::2], entrants[1::2], strict=True):
                    file.write(f"{day},Open {n},{white},{black},{chance.choice(['1-0', '0-1', '1/2-1/2'])}\n")
    with RatingLedger.create(folder / "fed.db", period="month") as ledger:
        start = time.perf_counter()
        ledger.members(folder / "members.csv")
        print(f"Loading the members took {time.perf_counter() - start:.1f} s.\n")
        ledger.import_files(folder / "results.csv")
        ledger.category("Juniors", where="age<=18")
    return folder / "fed.db"


# Each is given a number, so that no answer can be the last one again.
QUESTIONS = {
    "a page of tournaments": (lambda fed, n: fed.tournaments(offset=n), ["tournaments"]),
    "all 5,000": (lambda fed, n: fed.tournaments(all=True), ["tournaments", "--all"]),
    "one report": (lambda fed, n: fed.tournament(f"Open {n * 331}"), ["tournament", "Open 2500"]),
    "a category's list": (
        lambda fed, n: fed.leaderboard(category="Juniors", min_matches=n),
        ["leaderboard", "--category", "Juniors"],
    ),
}


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as scratch, RatingLedger.open(path := build(Path(scratch))) as fed:
        rows = []
        for name, (ask, (command, *options)) in QUESTIONS.items():
            warm = median(seconds(lambda n=n, ask=ask: ask(fed, n)) for n in range(15))
            line = [COMMAND, command, path, *options]
            whole = min(
                seconds(lambda line=line: subprocess.check_output(line, stderr=subprocess.STDOUT)) for _ in "abc"
            )
            rows.append([name, f"{warm * 1e3:.0f}", f"{whole:.2f}"])
    print(tabulate(rows, ["", "Python, ms", "command, s"], "github", disable_numparse=True))


if __name__ == "__main__":
    main()
