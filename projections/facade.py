"""RatingLedger: the one way in, for programs, the command line and the server alike."""

import secrets
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self

from ..ledger import archive, connection, events
from ..ledger.chain import Mark
from ..ledger.connection import PathLike
from ..ledger.errors import InvalidError
from ..ledger.store import Store
from .history import parts
from .history.projection import Progress
from .jobs.base import MAIN, in_bulk
from .jobs.browsing import Browsing
from .jobs.correcting import Correcting
from .jobs.diffing import Diffing
from .jobs.erasing import Erasing
from .jobs.explaining import Explaining
from .jobs.importing import Importing
from .jobs.keeping import Keeping
from .jobs.matching import Matching
from .jobs.recording import Recording
from .jobs.replaying import Replaying
from .jobs.retuning import Retuning
from .jobs.seeding import Seeding


class RatingLedger(
    Recording,
    Importing,
    Seeding,
    Correcting,
    Retuning,
    Replaying,
    Browsing,
    Matching,
    Explaining,
    Diffing,
    Erasing,
    Keeping,
):
    """A ledger file, open. Each method is one transaction, and sees what other processes have written.

    Threads may share one, and take turns. A refusal is a LedgerError, and leaves the ledger as it was.
    """

    @classmethod
    def open(cls, path: PathLike) -> Self:
        ledger = cls(Store(Path(path), connection.open_ledger(Path(path))))
        try:
            with ledger._transaction(write=False):
                usable = parts.usable(ledger._store)
            if not usable:  # dropped by hand, or made by another release
                ledger.rebuild()
        except BaseException:
            ledger.close()
            raise
        return ledger

    @classmethod
    def create(cls, path: PathLike, *, pool: str = MAIN, by: str | None = None, **settings: Any) -> Self:
        """Make a new ledger with one pool. An existing file is never overwritten."""
        with cls.creating(path, pool=pool, by=by, **settings):
            pass
        return cls.open(path)

    @classmethod
    @contextmanager
    def creating(cls, path: PathLike, *, pool: str = MAIN, by: str | None = None, **settings: Any) -> Generator[Self]:
        """As `create`, but the file appears only if the block succeeds, with all that the block wrote."""
        with connection.new_ledger(Path(path)) as conn:
            ledger = cls(Store(Path(path), conn))
            parts.start_afresh(ledger._store)
            with ledger._writing(by):
                ledger._append(
                    events.Created(
                        id=secrets.token_hex(8),
                        format=events.FORMAT,
                        rules=events.RULES,
                        secret=secrets.token_hex(16),
                    )
                )
                ledger._open_pool(pool, settings)
            yield ledger

    @classmethod
    def restore(cls, path: PathLike, export: PathLike, *, progress: Progress | None = None) -> Self:
        """Make a new ledger from an export, which must be whole and unaltered."""
        with connection.new_ledger(Path(path)) as conn, in_bulk():
            ledger = cls(Store(Path(path), conn))
            ledger.progress = progress or ledger.progress
            with ledger._transaction(write=True):
                claimed = archive.load(ledger._store, Path(export), partial(ledger.progress, "Reading"))
                ledger._store.read_tip()
                if fault := ledger._broken_log(Mark.parse(claimed)):
                    raise InvalidError(f"{export} is not whole, so nothing was restored. {fault.problem}")
            ledger.rebuild()
        return cls.open(path)

    def close(self) -> None:
        """Close the file. To close rating periods, use `close_periods`."""
        with self._lock:
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
