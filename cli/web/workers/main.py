"""A worker: it holds the ledger open and does one lane's jobs, until the server closes the pipe."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from importlib import import_module
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from ....ledger.errors import LedgerError, StorageError
from ....projections.core import engine
from ....projections.facade import RatingLedger
from ..errors import public
from .jobs import LENGTH, LaneJob, framed
from .kinds import KINDS, WRITING, LaneKind


def outcomes_of(ledger: RatingLedger, jobs: list[LaneJob]) -> Iterator[Any]:
    for handler, alike in groupby(jobs, itemgetter(0)):
        yield from handler(ledger, [item for _, item in alike])


class OpenLedger:
    """The ledger is opened afresh after a storage failure, so that mending the file mends the server."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._ledger: RatingLedger | None = None

    def get(self) -> RatingLedger:
        if self._ledger is None:
            self._ledger = RatingLedger.open(self._path)
        return self._ledger

    def close(self) -> None:
        ledger, self._ledger = self._ledger, None
        if ledger is not None:
            ledger.close()

    def do(self, jobs: list[LaneJob], time_slice: float | None) -> list[Any]:
        if not jobs:
            return []
        try:
            ledger = self.get()
        except LedgerError as error:
            return [public(error)] * len(jobs)
        start, outcomes = time.monotonic(), list[Any]()
        for outcome in outcomes_of(ledger, jobs):
            outcomes.append(outcome)
            if time_slice is not None and time.monotonic() - start > time_slice:
                break
        if any(isinstance(outcome, StorageError) for outcome in outcomes):
            self.close()
        return outcomes


def _warm() -> None:
    engine.warm()
    gc.freeze()


def main(kind: LaneKind, path: Path) -> None:
    # A terminal or service manager signals the whole group, and the server still has requests to finish.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    if hasattr(os, "nice"):
        os.nice(kind.niceness)
    import_module("..app", __package__)  # every module that a job may name, or the first job would wait for them
    if kind == WRITING:
        # Loading the compiled kernel takes as long again, or far longer the first time. Posts can do without it.
        threading.Thread(target=_warm).start()
    with closing(OpenLedger(path)) as ledger:
        with suppress(LedgerError):  # the first job will meet it again, and report it
            ledger.get()
        gc.freeze()  # what was imported stays, so later collections need not walk it
        gc.set_threshold(20_000)  # a batch's objects then go by themselves before the collector has walked them
        while header := requests.read(LENGTH.size):
            jobs = pickle.loads(requests.read(*LENGTH.unpack(header)))
            replies.write(framed(ledger.do(jobs, kind.time_slice)))
            replies.flush()


if __name__ == "__main__":
    try:
        main(KINDS[sys.argv[1]], Path(sys.argv[2]))
    except (BrokenPipeError, EOFError, pickle.UnpicklingError):  # the server was killed
        os._exit(0)
