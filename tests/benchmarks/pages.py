"""How long each page takes through the real server, and how long `site` takes. Prints a Markdown table.

python tests/benchmarks/pages.py [FOLDER]    # with a folder, the ledgers are kept there for the next run
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import httpx
import numpy as np
from rating_ledger.projections import RatingLedger
from workloads import SHARED

COMMAND = [sys.executable, "-c", "from rating_ledger.cli.main import main; main()"]
RUNS = 5


def football(ledger, folder):
    ledger.import_files(SHARED / "football.csv")
    ledger.publish(as_of="2024-12-31")
    ledger.void(ledger.matches("England", as_of="2024-06-30", limit=1).matches[0].id, reason="Benchmark")


def busy(ledger, folder):
    """One player meets 2,000 others in 200,000 matches over two years."""
    chance, count = np.random.default_rng(1), 200_000
    at = np.datetime64("2023-01-01T00:00:00") + np.sort(chance.integers(0, 730 * 86_400, count))
    rows = zip(at.astype(str), chance.integers(0, 2000, count), chance.integers(0, 2, count), strict=True)
    lines = (f"g{i},{time},bot,p{other},{won},Day {i // 274}\n" for i, (time, other, won) in enumerate(rows))
    (file := folder / "busy.csv").write_text("id,date,player_a,player_b,result,tournament\n" + "".join(lines))
    ledger.import_files(file)
    ledger.publish(as_of="2024-11-30")
    ledger.void("g190000", reason="Benchmark")


def federation(ledger, folder):
    """500 members play 60 tournaments of 5 rounds in a year, with a list each month."""
    chance = np.random.default_rng(2)
    for month in range(1, 13):
        lines = ["date,white,black,result,tournament\n"]
        for weekend in range(5):
            field = chance.choice(500, 60, replace=False)
            for game in range(5):
                day = f"2025-{month:02}-{5 * weekend + game + 1:02}"
                for a, b in chance.permutation(field).reshape(-1, 2):
                    result = chance.choice(["1-0", "0-1", "1/2-1/2"])
                    lines.append(f"{day},Member {a},Member {b},{result},Open {month}.{weekend}\n")
        (file := folder / f"month{month}.csv").write_text("".join(lines))
        ledger.import_files(file)
        ledger.publish(as_of=str(np.datetime64(f"2025-{month:02}") + 1 - np.timedelta64(1, "D")))


def made(folder, name, fill, **settings):
    if not (path := folder / f"{name}.db").exists():
        with RatingLedger.creating(path, period="month", **settings) as ledger:
            fill(ledger, folder)
    return path


def addresses(path, player):
    with RatingLedger.open(path) as ledger:
        match = ledger.matches(player, limit=1).matches[0]
        other = next(who.player for side in match.sides for who in side.players if who.player != player)
        listed, event = ledger.lists().lists[-1].date, ledger.checkpoint().event
        largest = max(ledger.tournaments(limit=200).tournaments, key=lambda each: each.matches)
    return {
        "leaderboard": "/",
        "search": "/?q=p",
        "a published list": f"/?view=published&date={listed}",
        "that list as corrected": f"/?date={listed}",
        "lists": "/lists",
        "changes since a list": f"/changes?list={listed}",
        "one player's changes since a list": f"/changes?list={listed}&player={player}",
        "player": f"/player?player={player}",
        "player, as published": f"/player?player={player}&view=published",
        "history, far back": f"/history?player={player}&offset=400",
        "matches, far back": f"/matches?player={player}&offset=900",
        "explanation of a period": f"/explain?player={player}",
        "explanation of a match": f"/explain?player={player}&match={match.id}",
        "head to head": f"/versus?player={player}&other={other}",
        "match": f"/match?match={match.id}",
        "tournaments": "/tournaments",
        "tournament": f"/tournament?number={largest.number}",
        "log": "/log",
        "log of exceptions": "/log?show=exceptions",
        "log of a player": f"/log?player={player}",
        "event": f"/event?event={event}",
    }


@contextmanager
def served(path):
    command = [*COMMAND, "serve", path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            url = next(word for word in server.stdout.readline().split() if word.startswith("http://127.0.0.1"))
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def milliseconds(client, address):
    start = time.perf_counter()
    client.get(address).raise_for_status()
    return 1000 * (time.perf_counter() - start)


def timed(path, player):
    """Each round asks for every page in turn, so that no page finds its own last answer at hand."""
    pages = addresses(path, player)
    with served(path) as client:
        client.get("/api/status").raise_for_status()
        first = milliseconds(client, pages["player"])
        rounds = [[milliseconds(client, address) for address in pages.values()] for _ in range(RUNS)]
    times = dict(zip(pages, map(median, zip(*rounds, strict=True)), strict=True))
    return times | {"the first player's page after a start": first}


def main(folder):
    columns = {"football.csv": timed(made(folder, "football", football), "England")} if SHARED.exists() else {}
    columns["200,000 matches"] = timed(made(folder, "busy", busy), "bot")
    columns["200,000 matches, live"] = timed(made(folder, "busy-live", busy, mode="live"), "bot")
    print(f"| page, median of {RUNS} in ms | {' | '.join(columns)} |\n| --- |{' ---: |' * len(columns)}")
    for page in columns["200,000 matches"]:
        print(f"| {page} | {' | '.join(f'{times[page]:,.0f}' for times in columns.values())} |")
    path, start = made(folder, "federation", federation), time.perf_counter()
    used = os.times().children_user
    subprocess.run([*COMMAND, "site", path, "-o", folder / "site"], check=True, capture_output=True)
    seconds, files = time.perf_counter() - start, len(list((folder / "site").rglob("*.html")))
    print(f"\n`site` for 500 players, 9,000 matches and 12 lists: {files:,} pages in {seconds:.1f} s.")
    print(f"Of that, {os.times().children_user - used:.1f} s were on the processor.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
