"""Lanes: queues of jobs, each served by worker processes of its own.

Threads would share one interpreter lock, so that a long read slowed every write, and could not be stopped.
"""

import asyncio
import copy
import time
from pathlib import Path
from typing import Any, NamedTuple, Self

from ....ledger.errors import LedgerError
from ..access import Visitor
from ..errors import UnavailableError, log
from . import kinds
from .jobs import LaneJob
from .kinds import LaneKind
from .process import Worker
from .queue import Queue, Ticket


class Lane:
    def __init__(self, path: Path, kind: LaneKind) -> None:
        self.path, self.kind = path, kind
        self.workers = [Worker(path, kind) for _ in range(kind.workers)]
        self.queue = Queue(kind.anonymous)
        self._arrived = asyncio.Event()
        self._busy_since: dict[Worker, float] = {}

    async def run(self, visitor: Visitor, job: LaneJob) -> Any:
        """Return the job's result, or raise its refusal. Cancelling this drops the job."""
        ticket = Ticket(visitor, job, asyncio.get_running_loop().create_future())
        self.queue.add(ticket)
        self._arrived.set()
        try:
            outcome = await ticket.outcome
        except asyncio.CancelledError:
            self.queue.remove(ticket)
            raise
        if isinstance(outcome, LedgerError):
            # Raising the outcome itself would tie it to this frame in a cycle, which keeps the request in memory.
            raise copy.copy(outcome)
        return outcome

    @property
    def busy_seconds(self) -> float:
        """How long the oldest work in hand has taken so far."""
        now = time.monotonic()
        return now - min(self._busy_since.values(), default=now)

    async def serve(self) -> None:
        """Run until cancelled."""
        async with asyncio.TaskGroup() as group:
            for worker in self.workers:
                group.create_task(self._keep_busy(worker))

    async def _keep_busy(self, worker: Worker) -> None:
        try:
            await self._outcomes(worker, [])  # starts it, so that the first request need not wait
            while True:
                if tickets := self.queue.begin_turn(self.kind.together):
                    await self._serve_turn(worker, tickets)
                else:
                    self._arrived.clear()
                    await self._arrived.wait()
        finally:
            await worker.stop(patience=5)

    async def _serve_turn(self, worker: Worker, tickets: list[Ticket]) -> None:
        outcomes = await self._outcomes(worker, tickets)
        for ticket, outcome in zip(tickets, outcomes, strict=False):
            if not ticket.outcome.cancelled():
                ticket.outcome.set_result(outcome)
        # The worker is replaced within the turn, so that one visitor cannot keep two workers starting.
        if not worker.running:
            await self._outcomes(worker, [])
        self.queue.end_turn(tickets, len(outcomes))

    async def _outcomes(self, worker: Worker, tickets: list[Ticket]) -> list[Any]:
        """Have the worker do these jobs, starting it if need be. One that fails or overruns is stopped."""
        self._busy_since[worker] = time.monotonic()
        try:
            if not worker.running:
                await worker.start()
            return await self._exchange_in_time(worker, tickets) if tickets else []
        except TimeoutError:
            cause = f"The answer took more than {self.kind.time_limit} seconds. Ask for less at once."
        except Exception as error:  # whatever went wrong, the lane must outlive it
            log.error("The %s worker stopped (%s). Another will be started.", self.kind.name, error)
            cause = "The request was interrupted, and may or may not have taken effect. Try again."
        finally:
            del self._busy_since[worker]
        await worker.stop(patience=0)
        return [UnavailableError(cause)] * len(tickets)

    async def _exchange_in_time(self, worker: Worker, tickets: list[Ticket]) -> list[Any]:
        jobs = [ticket.job for ticket in tickets]
        async with asyncio.timeout(self.kind.time_limit) as limit:
            if self.kind.abandon_after is None:
                return await worker.exchange(jobs)
            watching = asyncio.create_task(_expire_if_abandoned(limit, tickets, self.kind.abandon_after))
            try:
                return await worker.exchange(jobs)
            finally:
                watching.cancel()


async def _expire_if_abandoned(limit: asyncio.Timeout, tickets: list[Ticket], after: float) -> None:
    await asyncio.sleep(after)
    # While the worker is at work, an outcome can only be settled by being cancelled.
    await asyncio.wait([ticket.outcome for ticket in tickets])
    if not limit.expired():
        limit.reschedule(asyncio.get_running_loop().time())


class Lanes(NamedTuple):
    writing: Lane
    quick: Lane
    slow: Lane

    @classmethod
    def of(cls, path: Path) -> Self:
        return cls(Lane(path, kinds.WRITING), Lane(path, kinds.QUICK), Lane(path, kinds.SLOW))
