"""Closing calendar periods as they end."""

import asyncio
import time

import orjson

from ...projections.answers.common import Answer
from ...projections.facade import RatingLedger
from .lanes import Lane
from .questions import Nothing
from .replies import ADMIN, log
from .route import Route

_LOOK_EVERY = 60.0  # seconds; the command line may add a pool or change a calendar at any time


class Ends(Answer):
    pools: dict[str, float]  # when each open calendar period ends, in Unix time


def _ends(ledger: RatingLedger, query: Nothing, role: int) -> Ends:
    ends = {pool: ledger.leaderboard(pool=pool, limit=1).closes for pool in ledger.pools()}
    return Ends(pools={pool: end.timestamp() for pool, end in ends.items() if end})


ENDS = Route("GET", "ends", "For the server's own use", Nothing, Ends, _ends)


async def keep_closed(reader: Lane, writer: Lane) -> None:
    """Ask a reader first, so that the writer is not disturbed, and nothing written, until a period has ended."""
    while True:
        status, body = await reader.ask((ENDS.name, b"", ADMIN))
        ends: dict[str, float] = orjson.loads(body)["pools"] if status == 200 else {}
        now = time.time()
        for pool in (pool for pool, end in ends.items() if end <= now):
            request = orjson.dumps({"pool": pool, "by": "server"})
            status, body = await writer.ask(("POST /api/close", request, ADMIN))
            if status != 200:
                log.error("The periods of %r could not be closed: %s", pool, body.decode())
        await asyncio.sleep(min([_LOOK_EVERY, *(end - time.time() for end in ends.values() if end > now)]))
