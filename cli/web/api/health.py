"""The health check: whether the ledger can be read and, unless the server is read-only, written."""

import asyncio
import os
import tempfile

from fastapi import Request
from pydantic import Field

from ....ledger.errors import LedgerError, StorageError
from ....projections.answers.common import Answer
from ....projections.facade import RatingLedger
from ..access import SERVER
from ..dependencies import QuickReader
from ..errors import UnavailableError
from ..workers.jobs import calling
from ..workers.lanes import Lane
from .routing import api_router

LONGEST_WRITE = 30.0  # seconds for which writes may be held up before the check fails
_PATIENCE = 1.0  # seconds that a check waits for the writer
_ROOM = 256_000  # bytes that the disk must have room for

router = api_router()


class Health(Answer):
    ok: bool
    event: int = Field(description="The last event in the ledger.")


class WriteCheck:
    """Checks that are asked for together share one trial, so that no number of them can crowd out posts."""

    def __init__(self, lane: Lane) -> None:
        self._lane = lane
        self._trial: asyncio.Task[None] | None = None
        self._failure: LedgerError | None = None

    async def check(self) -> None:
        """While the writer is busy, or waits for another program's write, the last trial's outcome stands."""
        if self._trial is None or self._trial.done():
            self._trial = asyncio.create_task(self._try())
        await asyncio.wait([self._trial], timeout=_PATIENCE)
        if self._failure:
            raise type(self._failure)(f"Writes cannot be made. {self._failure.cause}")
        if self._lane.busy_seconds > LONGEST_WRITE:
            raise UnavailableError(f"Writes have been held up for {self._lane.busy_seconds:.0f} seconds.")

    async def _try(self) -> None:
        try:
            await self._lane.run(SERVER, calling(try_writing))
            self._failure = None
        except LedgerError as error:
            self._failure = error


@router.get("/health", summary="Whether the ledger can be read and written")
async def health(request: Request, reader: QuickReader) -> Health:
    write_check: WriteCheck | None = request.app.state.write_check
    if write_check:
        await write_check.check()
    return Health(ok=True, event=await reader.run(_last_event))


def _last_event(ledger: RatingLedger) -> int:
    if not ledger.path.is_file():  # an open file can still be read after it is deleted
        raise StorageError(f"{ledger.path} is missing.")
    return ledger.checkpoint().event


def try_writing(ledger: RatingLedger) -> None:
    """Everything that a write needs, short of appending an event."""
    if not os.access(ledger.path, os.W_OK):
        raise StorageError(f"{ledger.path} is missing or read-only.")
    try:
        # Writing shows a quota too, which the disk's free space does not.
        with tempfile.TemporaryFile(dir=ledger.path.resolve().parent) as file:
            file.write(bytes(_ROOM))
    except OSError as error:
        raise StorageError(f"Nothing can be written beside {ledger.path}: {error.strerror}.") from None
    with ledger.batch():
        pass
