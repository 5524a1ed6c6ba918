"""Queues of requests, each served by a process of its own.

Threads would share one interpreter lock, so that a long read slowed every write, and could not be stopped.
Requests that wait together cross the pipe together, which is also how concurrent posts come to share a commit.
"""

import asyncio
import os
import pickle
import struct
import sys
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from .access import VARIABLES
from .replies import ANYONE, Job, Reply, log, refusal

LENGTH = struct.Struct("!Q")
_MOST_WITH_TOKEN = 1024  # waiting requests


class Kind(NamedTuple):
    name: str
    together: int  # the most requests handed over at once
    anonymous: int  # the most that may wait without a token
    seconds: float | None  # after which the work is stopped


WRITING = Kind("writing", together=128, anonymous=0, seconds=None)
QUICK = Kind("quick", together=64, anonymous=1024, seconds=60)
SLOW = Kind("slow", together=1, anonymous=32, seconds=60)

Waiting = deque[tuple[Job, asyncio.Future[Reply]]]


def framed(message: Any) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


class Lane:
    def __init__(self, path: Path, kind: Kind) -> None:
        self._path, self._kind = path, kind
        self._with_token, self._anonymous = Waiting(), Waiting()
        self._arrived = asyncio.Event()
        self._process: asyncio.subprocess.Process | None = None

    def ask(self, job: Job) -> asyncio.Future[Reply]:
        future: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        anonymous = job[2] == ANYONE
        queue = self._anonymous if anonymous else self._with_token
        if len(queue) >= (self._kind.anonymous if anonymous else _MOST_WITH_TOKEN):
            future.set_result(refusal("busy", "Too many requests are waiting. Try again in a moment."))
        else:
            queue.append((job, future))
            self._arrived.set()
        return future

    async def serve(self) -> None:
        """Run until cancelled. A worker that dies or overruns is replaced when the next request comes."""
        try:
            await self._exchange([])  # so that the first request finds it started
            while True:
                await self._arrived.wait()
                self._arrived.clear()
                while queue := self._with_token or self._anonymous:
                    taken = [queue.popleft() for _ in range(min(len(queue), self._kind.together))]
                    replies = await self._exchange([job for job, _ in taken])
                    for (_, future), reply in zip(taken, replies, strict=True):
                        if not future.cancelled():
                            future.set_result(reply)
        finally:
            await self._stop(patience=5)

    async def _exchange(self, jobs: list[Job]) -> list[Reply]:
        try:
            if not self._process or self._process.returncode is not None:
                self._process = await self._start()
                await self._send([])  # the time limit is not for starting
            async with asyncio.timeout(self._kind.seconds):
                return await self._send(jobs)
        except TimeoutError:
            message = f"The answer took more than {self._kind.seconds:g} seconds. Ask for less at once."
        except (OSError, RuntimeError, asyncio.IncompleteReadError) as error:
            log.error("The %s worker stopped (%s). Another will be started.", self._kind.name, error)
            message = "The request was interrupted, and may or may not have taken effect. Try again."
        await self._stop(patience=0)
        return [refusal("unavailable", message)] * len(jobs)

    async def _send(self, jobs: list[Job]) -> list[Reply]:
        assert self._process and self._process.stdin and self._process.stdout
        self._process.stdin.write(framed(jobs))
        (length,) = LENGTH.unpack(await self._process.stdout.readexactly(LENGTH.size))
        return pickle.loads(await self._process.stdout.readexactly(length))

    async def _start(self) -> asyncio.subprocess.Process:
        # -P keeps files in the working folder from being imported.
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.worker", self._kind.name, self._path),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env={name: value for name, value in os.environ.items() if name not in VARIABLES.values()},
        )

    async def _stop(self, patience: float) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            try:
                await asyncio.wait_for(process.wait(), patience)
            except TimeoutError:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
