"""Closing calendar periods as they end."""

import asyncio
import time

from ...ledger.errors import LedgerError
from ...projections.facade import RatingLedger
from .access import SERVER
from .errors import log
from .workers.jobs import calling
from .workers.lanes import Lane

_LOOK_EVERY = 60.0  # seconds; the command line may add a pool or change a calendar at any time


def _period_ends(ledger: RatingLedger) -> dict[str, float]:
    """When each pool's open calendar period ends, in Unix time."""
    ends = {pool: ledger.leaderboard(pool=pool, limit=1).closes for pool in ledger.pools()}
    return {pool: end.timestamp() for pool, end in ends.items() if end}


async def keep_closed(reader: Lane, writer: Lane) -> None:
    """Ask a reader first, so that the writer is not disturbed, and nothing written, until a period has ended."""
    while True:
        try:
            ends: dict[str, float] = await reader.run(SERVER, calling(_period_ends))
        except LedgerError as error:
            log.error("The ends of the periods could not be read: %s", error)
            ends = {}
        now = time.time()
        for pool in [pool for pool, end in ends.items() if end <= now]:
            try:
                await writer.run(SERVER, calling(RatingLedger.close_periods, pool=pool, by="server"))
            except LedgerError as error:
                log.error("The periods of %r could not be closed: %s", pool, error)
        waits = [end - time.time() for end in ends.values() if end > now]
        await asyncio.sleep(min([_LOOK_EVERY, *waits]))
