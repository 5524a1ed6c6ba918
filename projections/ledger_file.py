"""An open ledger file, which hands out transactions and keeps the projection in step with them."""

import gc
import threading
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from ..ledger import chain, connection, new_files
from ..ledger.errors import InvalidError, LedgerError, StorageError
from ..ledger.store import Store, Tip, login_name
from .cache import parts
from .cache.projection import Projection, rebuilt
from .progress import Progress
from .transaction import Reading, Writing


def _quiet(task: str, done: int, total: int) -> None:
    pass


class LedgerFile:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.progress: Progress = _quiet
        self.lock = threading.RLock()
        self._projection: Projection | None = None
        self._login = login_name()
        self._in_batch = False

    @classmethod
    def open(cls, path: Path) -> Self:
        file = cls(Store(path, connection.open_ledger(path)))
        try:
            file.make_usable()
        except BaseException:
            file.close()
            raise
        return file

    @classmethod
    @contextmanager
    def draft(cls, path: Path) -> Generator[Self]:
        """A ledger with no events, which takes the name `path` once the block succeeds."""
        with new_files.new_ledger(path) as conn:
            file = cls(Store(path, conn, draft=True))
            parts.start_afresh(file.store)
            yield file

    def close(self) -> None:
        with self.lock:
            self.store.close()

    def actor(self, by: str | None) -> str:
        return self._login if by is None else by

    # Transactions

    @contextmanager
    def reading(self) -> Generator[Reading]:
        with self.store_transaction(write=False):
            yield Reading(self.store, self._caught_up(), self.progress, in_batch=self._in_batch)

    @contextmanager
    def writing(self, by: str | None, dry_run: bool = False) -> Generator[Writing]:
        with self.store_transaction(write=True, keep=not dry_run):
            projection = self._caught_up()
            self.store.open_entry(self.actor(by))
            yield Writing(self.store, projection, self.progress, in_batch=self._in_batch, dry_run=dry_run)
            projection = self._projection or self._caught_up()  # a write that failed inside a batch drops it
            projection.catch_up()
            if not dry_run and self._in_batch:
                projection.spill()
            elif not dry_run:
                projection.flush_if_due()

    @contextmanager
    def batch(self) -> Generator[None]:
        with self.writing(None):
            outer, self._in_batch = self._in_batch, True
            try:
                yield
                self._check_batch()
            finally:
                self._in_batch = outer

    def refuse_in_batch(self, job: str) -> None:
        with self.lock:
            if self._in_batch:
                raise InvalidError(f"{job} cannot be part of a batch. Call it before or after.")

    def _check_batch(self) -> None:
        if self._in_batch and not self.store.conn.in_transaction:
            raise StorageError("An earlier failure ended this batch, and nothing of it was written.")

    @contextmanager
    def store_transaction(self, *, write: bool, keep: bool = True) -> Generator[Store]:
        """A transaction of the store alone. Inside another it is a savepoint, and the outer one commits."""
        with self.lock:
            self._check_batch()
            nested = self.store.conn.in_transaction
            if not nested:
                self._follow_path(write)
            store, start, kept = self.store, None, False
            try:
                store.begin(write=write, nested=nested)
                start = store.tip
                yield store
                if write and keep and nested:
                    store.release()
                elif write and keep:
                    store.commit()
                kept = write and keep
            except connection.FAILURES as error:
                self._projection = None
                raise connection.explain(store.path, error) from error
            except BaseException as error:
                if not isinstance(error, LedgerError):  # interrupted anywhere, so perhaps half way through
                    self._projection = None
                    if isinstance(error, Exception) and not write:
                        connection.refuse_damaged(store.path, store.conn)
                        chain.refuse_broken(store)
                raise
            finally:
                if not kept:
                    self._abandon(nested, write, start)

    def _abandon(self, nested: bool, write: bool, start: Tip | None) -> None:
        if start and self.store.tip != start:
            self.store.tip = start
            self._projection = None
        if not nested or (write and start):
            self.store.roll_back(nested=nested)

    def _follow_path(self, write: bool) -> None:
        """Whatever is acknowledged must be in the file that the path names, even if that is another one now."""
        try:
            replaced = self.store.replaced()
        except OSError as error:
            raise connection.explain(self.store.path, error) from error
        if replaced:
            self.store, self._projection = self.store.reopened(), None
            self.make_usable()
        if write and self.store.read_only:
            raise StorageError(
                f"{self.store.path} is read-only, or its folder is. Allow writing to both, or work on a backup."
            )

    # The projection

    def _caught_up(self) -> Projection:
        projection, self._projection = self._projection, None  # if catching up fails, it has taken in only part
        if not projection or projection.last_event > self.store.tip.number or projection.is_stale():
            projection = Projection(self.store)
        projection.catch_up()
        self._projection = projection
        return projection

    def make_usable(self) -> None:
        """Rebuild the caches if they were dropped by hand, or made by another release."""
        with connection.explained(self.store.path):
            if parts.usable(self.store):
                return
            if self.store.read_only:
                self.store.use_private_copy()
                self.store.begin(write=True)
                rebuilt(self.store, self.progress)
                return self.store.commit()
        self.rebuild()

    def rebuild(self) -> int:
        """Returns how many events there are."""
        with self.store_transaction(write=True) as store, in_bulk():
            self._projection = None
            rebuilt(store, self.progress)
            return store.tip.number


@contextmanager
def in_bulk() -> Generator[None]:
    """Bulk work makes millions of objects and no cycles, so looking for cycles is a third of it wasted."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
