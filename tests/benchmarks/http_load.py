"""Durable posts and rating reads from 16 clients on loopback, beside an empty FastAPI route.

It also measures batches from four clients, and players' pages, asked for by one more client while the 16 post.

    python tests/benchmarks/http_load.py LEDGER [SECONDS]

The posts go to a copy of the ledger, in the same folder so that it is on the same disk. Each client keeps one
connection, and sends its next request when the last is answered. Clients and server share the machine.
"""

import asyncio
import os
import random
import re
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from urllib.parse import quote

import numpy as np
import orjson
from rating_ledger.projections import RatingLedger
from rating_ledger.projections.core import engine
from tabulate import tabulate

try:
    from uvloop import run
except ImportError:  # Windows
    from asyncio import run

CLIENTS = 16
BATCH, BATCH_CLIENTS = 100, 4
ROUNDS = 3  # the loads take turns, so that a busy spell of the machine falls on all of them
PATIENCE = 120  # seconds
TOKEN = secrets.token_hex(16)
SERVE = "from rating_ledger.cli.main import main; main()"
# On plain uvicorn, so that the yardstick does not change with the server that it measures.
EMPTY = """
import socket
import uvicorn
from fastapi import FastAPI

app = FastAPI()

@app.get("/")
async def empty():
    return {}

listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f":{listener.getsockname()[1]}/", flush=True)
config = uvicorn.Config(app, log_level="warning", access_log=False, server_header=False, proxy_headers=False)
uvicorn.Server(config).run([listener])
"""


@contextmanager
def server(program, *arguments):
    environment = os.environ | {"RATING_LEDGER_WRITE_TOKEN": TOKEN}
    command = [sys.executable, "-c", program, *map(str, arguments)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield int(re.search(r":(\d+)/$", process.stdout.readline())[1])
        finally:
            process.terminate()


class Client(asyncio.Protocol):
    """As little work as possible, or the empty route's rate would be the client's."""

    def __init__(self, requests, status, until, times):
        self.requests, self.status, self.until, self.times = requests, status, until, times
        self.done, self.received = asyncio.get_running_loop().create_future(), b""

    def connection_made(self, transport):
        self.transport = transport
        self.send()

    def send(self):
        self.sent = time.perf_counter()
        self.transport.write(next(self.requests))

    def data_received(self, data):
        self.received += data
        head, _, body = self.received.partition(b"\r\n\r\n")
        if not body or b"content-length: %d\r" % len(body) not in head + b"\r":
            return
        now, self.received = time.perf_counter(), b""
        self.times.append(now - self.sent)
        if head[9:12] != self.status:
            self.done.set_exception(RuntimeError(f"The server answered {head[9:12].decode()}: {body.decode()}"))
        elif now < self.until:
            return self.send()
        else:
            self.done.set_result(None)
        self.transport.close()


async def load(port, requests, status, seconds, clients=CLIENTS):
    """Each request's seconds, and the seconds of them all."""
    loop, times, start = asyncio.get_running_loop(), [], time.perf_counter()
    clients = [Client(requests, status, start + seconds, times) for _ in range(clients)]
    for client in clients:
        await loop.create_connection(lambda client=client: client, "127.0.0.1", port)
    await asyncio.wait_for(asyncio.gather(*(client.done for client in clients)), seconds + PATIENCE)
    return times, time.perf_counter() - start


async def during(background, foreground, seconds):
    """As `load`, for one client while the others keep up the background load."""
    _, measured = await asyncio.gather(load(*background, seconds), load(*foreground, seconds, clients=1))
    return measured


def gets(targets):
    return cycle([f"GET {target} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode() for target in targets])


def matches(players):
    chance, run_id = random.Random(1), secrets.token_hex(4).encode()
    pairs = [orjson.dumps([{"players": [p]} for p in chance.sample(players, 2)]) for _ in range(20_000)]
    return (b'{"id":"load-%s-%d","sides":%s}' % (run_id, n, sides) for n, sides in zip(count(), cycle(pairs)))


def batches(players):
    each = matches(players)
    while True:
        yield b'{"matches":[%s]}' % b",".join(islice(each, BATCH))


def posts(target, bodies):
    head = f"POST {target} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n".encode()
    for body in bodies:
        yield b"%sContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (head, len(body), body)


def measure(ledger_path, seconds):
    """For each load: `rate` a second, `median_ms`, `p99_ms`, and `share` of the empty rate."""
    engine.warm()  # so that the server finds the kernel compiled
    with tempfile.TemporaryDirectory(dir=Path(ledger_path).parent) as folder:
        with RatingLedger.open(ledger_path) as ledger:
            players = [row.player for row in ledger.leaderboard(limit=20_000).players]
            ledger.backup(copy := Path(folder, "load.db"))
        random.Random(1).shuffle(players)
        with server(EMPTY) as bare, server(SERVE, "serve", copy, "--port", 0) as port:
            posting = (port, posts("/api/matches", matches(players)), b"201")
            in_batches = (port, posts("/api/matches/batch", batches(players)), b"201")
            pages = (port, gets(f"/player?player={quote(key)}" for key in players), b"200")
            loads = {
                "empty": partial(load, bare, gets(["/"]), b"200"),
                "posts": partial(load, *posting),
                "batches": partial(load, *in_batches, clients=BATCH_CLIENTS),
                "reads": partial(load, port, gets(f"/api/rating?player={quote(key)}" for key in players), b"200"),
                "pages": partial(during, posting, pages),
            }
            for each in [*loads.values()] * 2:  # starting up, and closing the periods that have ended
                run(each(0.3))
            rounds = [{name: run(each(seconds / ROUNDS)) for name, each in loads.items()} for _ in range(ROUNDS)]
    result = {}
    for name in loads:
        times = np.concatenate([each[name][0] for each in rounds])
        rate = len(times) * (BATCH if name == "batches" else 1) / sum(each[name][1] for each in rounds)
        median, p99 = (np.percentile(times, [50, 99]) * 1000).tolist()
        share = rate / result["empty"]["rate"] if result else 1.0
        result[name] = {"rate": rate, "median_ms": median, "p99_ms": p99, "share": share}
    return result


def table(result):
    names = {
        "empty": "empty FastAPI route",
        "posts": "durable posts",
        "batches": f"matches in batches of {BATCH}",
        "reads": "rating reads",
        "pages": "pages during posts",
    }
    return tabulate(
        [[names[name], *figures.values()] for name, figures in result.items()],
        ["", "a second", "median, ms", "99th percentile, ms", "share of the empty route"],
        "github",
        floatfmt=["", ",.0f", ".1f", ".1f", ".2f"],
    )


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 3:
        sys.exit(__doc__)
    print(table(measure(sys.argv[1], float(sys.argv[2]) if len(sys.argv) > 2 else 5)))
