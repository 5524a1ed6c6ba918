"""A worker process, as the server sees it."""

import asyncio
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..access import VARIABLES
from .jobs import LENGTH, LaneJob, framed
from .kinds import LaneKind


class Worker:
    def __init__(self, path: Path, kind: LaneKind) -> None:
        self._path, self._kind = path, kind
        self.process: asyncio.subprocess.Process | None = None
        self.starts = 0

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.returncode is None

    async def start(self) -> None:
        """Returns once the process is ready for jobs."""
        self.starts += 1
        # -P keeps files in the working folder from being imported.
        command = [sys.executable, "-P", "-m", f"{__package__}.main", self._kind.name, self._path]
        self.process = await asyncio.create_subprocess_exec(
            *command,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env={name: value for name, value in os.environ.items() if name not in VARIABLES.values()},
        )
        await self.exchange([])

    async def exchange(self, jobs: list[LaneJob]) -> list[Any]:
        """The outcomes of the jobs, or of the first few if the worker's time slice ran out."""
        assert self.process and self.process.stdin and self.process.stdout
        self.process.stdin.write(framed(jobs))
        (length,) = LENGTH.unpack(await self.process.stdout.readexactly(LENGTH.size))
        return pickle.loads(await self.process.stdout.readexactly(length))

    async def stop(self, patience: float) -> None:
        """Ask the process to end, and kill it if it has not within `patience` seconds."""
        process, self.process = self.process, None
        if process is None or process.stdin is None or process.stdout is None:
            return
        process.stdin.close()
        try:
            await asyncio.wait_for(process.wait(), patience)
        except TimeoutError:
            with suppress(ProcessLookupError):
                process.kill()
            await process.stdout.read()  # asyncio does not see the end of a process whose pipe is left full
            await process.wait()
