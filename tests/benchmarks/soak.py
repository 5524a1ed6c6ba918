"""Posts, reads, pages and corrections together, with the server's workers killed during the first half.

    python tests/benchmarks/soak.py [SECONDS] [POSTS_A_SECOND]

The defaults are 60 seconds and 100 posts a second. A client tries again after a 503, as the manual says, and the times
include those tries. At the end, every acknowledged write must be in the ledger once, a follower of the feed must equal
the leaderboard, and `verify` must pass. It needs Linux, where it finds the workers and their memory in /proc.
"""

import asyncio
import os
import random
import re
import secrets
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import numpy as np
import orjson
from rating_ledger.projections import RatingLedger
from rating_ledger.projections.core import engine
from tabulate import tabulate

PLAYERS = [f"player-{number}" for number in range(5_000)]
KILL_EVERY = 25  # seconds, in the first half: a leak would not show in workers that are always young
TOKEN = secrets.token_hex(16)
SERVE = "from rating_ledger.cli.main import main; main()"


def make_ledger(path, chance):
    """With 50,000 duels from the last ten days."""
    start = int(time.time()) - 10 * 86_400
    stamps = np.datetime_as_string(np.arange(start, start + 750_000, 15).astype("datetime64[s]"))
    rows = (f"{stamp},{','.join(chance.sample(PLAYERS, 2))}\n" for stamp in stamps)
    (sheet := path.with_suffix(".csv")).write_text("date,winner,loser\n" + "".join(rows))
    with RatingLedger.create(path, mode="live") as ledger:
        ledger.import_files(sheet)


class Client:
    """Opens as many connections as are needed at once. A general client would take more time than the server."""

    def __init__(self, port):
        self.port, self.idle = port, []

    async def request(self, target, body, headers):
        """The status and the body of the answer."""
        reader, writer = self.idle.pop() if self.idle else await asyncio.open_connection("127.0.0.1", self.port)
        data = orjson.dumps(body) if body else b""
        headers = {"Host": "localhost", "Content-Length": len(data), **headers}
        lines = [f"{'POST' if body else 'GET'} {target} HTTP/1.1", *(f"{k}: {v}" for k, v in headers.items()), "", ""]
        writer.write("\r\n".join(lines).encode() + data)
        try:
            head = await reader.readuntil(b"\r\n\r\n")
        except (asyncio.IncompleteReadError, ConnectionError):  # the server had closed it for being idle
            for _, stale in [(reader, writer), *self.idle]:  # the others have been idle for longer
                stale.close()
            self.idle.clear()
            return await self.request(target, body, headers)
        answer = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        self.idle.append((reader, writer))
        return int(head[9:12]), answer


class Traffic:
    def __init__(self, client, chance):
        self.client, self.chance, self.numbers = client, chance, count()
        self.times, self.retries = defaultdict(list), Counter()
        self.matches, self.voidable, self.corrections = [], [], []  # those that were acknowledged
        self.copy, self.after, self.following = {}, "0", asyncio.Lock()

    async def send(self, kind, target, body=None, headers=None):
        start = time.perf_counter()
        headers = {} if kind == "page" else {"Authorization": f"Bearer {TOKEN}", **(headers or {})}
        while True:
            status, answer = await self.client.request(target, body, headers)
            if status != 503:
                break
            self.retries[kind] += 1
            await asyncio.sleep(0.2)
        assert status < 300, f"{target}: {answer}"
        self.times[kind].append(time.perf_counter() - start)
        return answer

    def match(self):
        """A duel or five against five, which ended up to two seconds ago."""
        players = self.chance.sample(PLAYERS, self.chance.choice([2, 2, 2, 10]))
        sides = [{"players": players[::2]}, {"players": players[1::2]}]
        return {"id": f"m{next(self.numbers)}", "sides": sides, "at": time.time() - 2 * self.chance.random()}

    async def post(self):
        await self.send("post", "/api/matches", match := self.match())
        self.matches.append(match["id"])
        self.voidable.append(match["id"])

    async def batch(self):
        matches = [self.match() for _ in range(20)]
        await self.send("batch of 20", "/api/matches/batch", {"matches": matches})
        self.matches += (match["id"] for match in matches)

    async def rating(self):
        await self.send("rating", f"/api/rating?player={self.chance.choice(PLAYERS)}")

    async def matchmake(self):
        queue = self.chance.sample(PLAYERS, 40)
        body = {"players": [queue[:3], queue[3:5], *queue[5:]], "size": 10, "teams": 2, "as_of": "now"}
        await self.send("matchmake", "/api/matchmake", body)

    async def page(self):
        a, b = self.chance.sample(PLAYERS, 2)
        await self.send("page", self.chance.choice(["/", f"/player?player={a}", f"/versus?player={a}&other={b}"]))

    async def correction(self):
        player = self.chance.choice(PLAYERS)
        choices = [("adjust", {"player": player, "points": -10}), ("annul", {"player": player, "keep_losses": True})]
        if self.voidable:
            choices.append(("void", {"match": self.voidable.pop(self.chance.randrange(len(self.voidable)))}))
        route, body = self.chance.choice(choices)
        key = f"correction-{next(self.numbers)}"
        await self.send("correction", f"/api/{route}", body | {"reason": key}, {"Idempotency-Key": key})
        self.corrections.append(key)

    async def follow(self):
        """Read one page of the feed, and say whether it had anybody."""
        async with self.following:
            page = orjson.loads(await self.send("feed", f"/api/changes?after={self.after}"))
            self.copy |= {each["player"]: each["rating"] if each["listed"] else None for each in page["players"]}
            self.after = page["next"]
            return bool(page["players"])


def workers_of(server):
    """The server's own child processes, the oldest first."""
    started = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):  # it has just ended
            fields = stat.read_text().rpartition(")")[2].split()
            if int(fields[1]) == server:
                started[int(stat.parent.name)] = int(fields[19])
    return sorted(started, key=started.get)


def megabytes(pid):
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    except (FileNotFoundError, ProcessLookupError):  # it has just been killed
        return 0


class Operator:
    """Kills the workers, the oldest first so that every kind has its turn, and notes the memory in use."""

    def __init__(self, server, path):
        self.server, self.log, self.kills, self.samples = server, Path(f"{path}-wal"), 0, []

    async def kill(self):
        os.kill(workers_of(self.server)[0], signal.SIGKILL)
        self.kills += 1

    async def sample(self):
        workers = sum(map(megabytes, workers_of(self.server)))
        self.samples.append([megabytes(self.server), workers, self.log.stat().st_size / 1e6])


async def repeat(group, job, rate, seconds):
    """At a steady rate, whether or not the earlier ones have been answered."""
    start = time.monotonic()
    for number in range(1, int(rate * seconds) + 1):
        await asyncio.sleep(start + number / rate - time.monotonic())
        group.create_task(job())


async def soak(port, operator, seconds, posts):
    traffic = Traffic(Client(port), random.Random(2))
    for job in (traffic.post, traffic.rating, traffic.page):  # until the workers have started
        await job()
    traffic.times.clear()
    rates = {traffic.post: posts, traffic.batch: posts / 100, traffic.rating: posts / 2, traffic.page: 1}
    rates |= {traffic.matchmake: 1, traffic.follow: 1, traffic.correction: 0.2, operator.sample: 1}
    async with asyncio.TaskGroup() as group:
        for job, rate in rates.items():
            group.create_task(repeat(group, job, rate, seconds))
        group.create_task(repeat(group, operator.kill, 1 / KILL_EVERY, seconds / 2))
    while await traffic.follow():
        pass
    return traffic


def faults(path, traffic):
    """For each thing that must hold, the number of cases in which it does not."""
    with closing(sqlite3.connect(path)) as db:
        ids = Counter(
            id for (id,) in db.execute("SELECT json_extract(payload, '$.id') FROM events WHERE type = 'match'")
        )
        reasons = Counter(text for (text,) in db.execute("SELECT text FROM texts WHERE field = 'reason'"))
    with RatingLedger.open(path) as ledger:
        board, sound = {row.player: row.rating for row in ledger.leaderboard(all=True).players}, ledger.verify().ok
    return {
        f"of {len(traffic.matches):,} matches, lost or doubled": sum(ids[id] != 1 for id in traffic.matches),
        f"of {len(traffic.corrections):,} corrections, lost or doubled": sum(
            reasons[key] != 1 for key in traffic.corrections
        ),
        f"of {len(PLAYERS):,} players, wrong in the feed's copy": sum(
            traffic.copy.get(key) != board.get(key) for key in PLAYERS
        ),
        "failures of verify": int(not sound),
    }


def report(traffic, operator, found):
    rows = [
        [kind, len(times), traffic.retries[kind], *1000 * np.percentile(times, [50, 99, 100])]
        for kind, times in sorted(traffic.times.items())
    ]
    headers = ["kind", "requests", "503s", "median, ms", "99th percentile, ms", "longest, ms"]
    print(tabulate(rows, headers, "github", floatfmt=",.0f", intfmt=","), end="\n\n")
    tenths = np.array([np.median(part, axis=0) for part in np.array_split(operator.samples, 10)]).T
    rows = [[name, *row] for name, row in zip(["main process", "workers", "-wal file"], tenths, strict=True)]
    print(tabulate(rows, ["median MB in each tenth of the run", *range(1, 11)], "github", floatfmt=".0f"), end="\n\n")
    print(tabulate([["workers killed", operator.kills], *found.items()], ["", "count"], "github"))


def main(seconds=60, posts=100):
    engine.warm()  # so that the server finds the kernel compiled
    with tempfile.TemporaryDirectory() as folder:
        make_ledger(path := Path(folder, "soak.db"), random.Random(1))
        command = [sys.executable, "-c", SERVE, "serve", path, "--port", "0"]
        environment = os.environ | {"RATING_LEDGER_ADMIN_TOKEN": TOKEN}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                operator, port = Operator(server.pid, path), int(re.search(r":(\d+)/$", server.stdout.readline())[1])
                traffic = asyncio.run(soak(port, operator, seconds, posts))
            finally:
                server.terminate()
        found = faults(path, traffic)
    report(traffic, operator, found)
    return int(any(found.values()))


if __name__ == "__main__":
    sys.exit(main(*map(float, sys.argv[1:])) if len(sys.argv) <= 3 else __doc__)
