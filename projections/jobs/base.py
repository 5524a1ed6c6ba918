"""What every job stands on: transactions, and the projection kept in step with the file."""

import gc
import operator
import threading
from collections.abc import Generator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from ...ledger import connection, events, times, zones
from ...ledger.errors import ConflictError, InvalidError, LedgerError, NotFoundError, StorageError
from ...ledger.spelling import checked
from ...ledger.store import Store, Tip, login_name
from ...ledger.times import Moment
from ..history import parts
from ..history.people import People
from ..history.pool import Pool, Reached
from ..history.positions import CLOSE, LAST, Position
from ..history.projection import Progress, Projection
from ..history.standings import Standings
from ..history.timeline import Timeline

MAIN = "main"
KnownAt = int | Moment | None


def _quiet(task: str, done: int, total: int) -> None:
    pass


class Base:
    def __init__(self, store: Store) -> None:
        self.progress: Progress = _quiet  # called during long work with a task, the amount done and the total
        self._store = store
        self._lock = threading.RLock()
        self._loaded: Projection | None = None
        self._login = login_name()
        self._memo: dict[Any, Any] = {}  # holds until the next event
        self._memo_at = 0
        self._in_batch = False

    @property
    def path(self) -> Path:
        return self._store.path

    @property
    def _projection(self) -> Projection:
        self._loaded = self._loaded or Projection(self._store)
        return self._loaded

    @property
    def _people(self) -> People:
        return People(self._projection)

    def _catch_up(self) -> None:
        if self._loaded and self._loaded.position > self._store.tip.number:
            self._forget()
        if self._loaded and self._loaded.token != parts.state(self._store)[1]:
            self._forget()
        self._projection.catch_up()

    def _forget(self) -> None:
        self._loaded = None
        self._memo.clear()

    def _remembered(self) -> dict[Any, Any]:
        if self._memo_at != self._projection.position or len(self._memo) > 8:
            self._memo, self._memo_at = {}, self._projection.position
        return self._memo

    # Transactions

    @contextmanager
    def _transaction(self, *, write: bool, keep: bool = True) -> Generator[None]:
        """All or nothing. Inside another transaction it is a savepoint, and the outer one commits."""
        store = self._store
        with self._lock:
            nested, start, kept = store.conn.in_transaction, None, False
            try:
                if not nested:
                    store.begin(write=write)
                elif write:
                    store.conn.execute("SAVEPOINT entry")
                start = store.tip
                yield
                if write and keep:
                    store.conn.execute("RELEASE entry") if nested else store.commit()
                    kept = True
            except connection.FAILURES as error:
                self._forget()
                raise connection.explain(store.path, error) from error
            except BaseException as error:
                if not isinstance(error, LedgerError):  # interrupted anywhere, so perhaps half way through
                    self._forget()
                    if isinstance(error, Exception) and not write:
                        connection.refuse_damaged(store.path, store.conn)
                raise
            finally:
                if not kept:
                    self._abandon(nested, write, start)

    def _abandon(self, nested: bool, write: bool, start: Tip | None) -> None:
        store = self._store
        if start and store.tip != start:
            store.tip = start
            self._forget()
        if not nested:
            store.conn.rollback()
        elif write and start and store.conn.in_transaction:
            store.conn.execute("ROLLBACK TO entry")
            store.conn.execute("RELEASE entry")

    @contextmanager
    def _reading(self) -> Generator[None]:
        """One consistent view of the file, whatever others write meanwhile."""
        with self._transaction(write=False):
            self._catch_up()
            yield

    @contextmanager
    def _writing(self, by: str | None, dry_run: bool = False) -> Generator[None]:
        """Append events, durably by the time the block ends."""
        with self._lock:
            if self._in_batch and not self._store.conn.in_transaction:
                raise StorageError("An earlier failure ended this batch, and nothing of it was written.")
            with self._transaction(write=True, keep=not dry_run):
                self._catch_up()
                self._store.open_entry(self._login if by is None else by)
                yield
                self._projection.catch_up()
                if not dry_run and not self._in_batch:
                    self._projection.save()

    @contextmanager
    def batch(self) -> Generator[None]:
        """Let the writes in the block share one commit. None is durable until the block ends.

        A refusal that is caught inside the block drops that write alone. One that escapes drops them all.
        """
        with self._writing(None):
            outer, self._in_batch = self._in_batch, True
            try:
                yield
                self._catch_up()
            finally:
                self._in_batch = outer

    def _match_event(self, pool: Pool, match_id: str, known: int = times.FOREVER) -> int | None:
        """The event of the match with this id. An undone import has given its ids up."""
        store, number = self._store, events.generated_number(match_id)
        if number is None:
            found = [event for _, event in self._projection.names.events_with_ids(pool.name, [match_id])]
        else:
            event = store.row(number).parsed() if 1 <= number <= store.tip.number else None
            same = isinstance(event, events.Played) and (event.pool, event.id) == (pool.name, match_id)
            found = [number] if same else []
        decisions = self._projection.decisions(known)
        return next((event for event in found if event <= known and not decisions.is_withdrawn(event)), None)

    def _match_id(self, event: int) -> str:
        return self._store.value("SELECT json_extract(payload, '$.id') FROM events WHERE number = ?", event)

    def _existing_match(self, pool: Pool, match_id: str, known: int = times.FOREVER) -> int:
        if event := self._match_event(pool, checked(match_id, "match id"), known):
            return event
        raise NotFoundError(f"There is no match {match_id!r} in the pool {pool.name!r}. See matches for the ids.")

    def _outside_batch(self, job: str) -> None:
        with self._lock:
            if self._in_batch:
                raise InvalidError(f"{job} cannot be part of a batch. Call it before or after.")

    # Moments

    def _known(self, known_at: KnownAt, pool: Pool) -> int:
        """The last event of the last transaction that a moment of knowledge takes in."""
        store = self._store
        if known_at is None:
            return store.tip.number
        number = event_number(known_at)
        if number is not None:
            return store.end_of_transaction(number)
        assert not isinstance(known_at, int)
        instant, whole_day = times.until(known_at, pool.timeline.settings.zone)
        if instant > max(times.now(), store.tip.recorded):
            raise InvalidError(
                f"The moment of knowledge {known_at} has not passed yet, so its answer could still change. "
                "Give an earlier time or an event number, or leave it out."
            )
        if instant >= store.tip.recorded and not self._in_batch and not store.settled(instant):
            raise ConflictError(f"A write that began by {known_at} may still be going on. Ask again in a moment.")
        return store.last_recorded_by(instant - whole_day)

    def _timeline(self, pool: Pool, known: int) -> Timeline:
        if known == self._store.tip.number:
            return pool.timeline
        if not self._projection.decisions(known).of(events.PoolOpened, pool.name):
            raise NotFoundError(f"The pool {pool.name!r} did not exist yet at that moment of knowledge.")
        return pool.as_known(known)

    def _standings(self, pool: Pool, timeline: Timeline, cut: Position, earlier: Reached | None = None) -> Standings:
        memo, key = self._remembered(), (pool.name, timeline.decisions.known, cut)
        if key not in memo:
            memo[key] = Standings(pool, timeline, cut, earlier)
        return memo[key]


def cut_at(timeline: Timeline, as_of: Moment | None) -> Position:
    return (timeline.latest, LAST) if as_of is None else position_of(as_of, timeline.settings.zone)


def position_of(as_of: Moment, zone: zones.Zone) -> Position:
    """A bare date takes in the close that ends it, and nothing after."""
    instant, whole_day = times.until(as_of, zone)
    return instant, CLOSE if whole_day else LAST


def event_number(value: int | Moment) -> int | None:
    if isinstance(value, str) and value.strip().isascii() and value.strip().isdigit() and len(value) < 19:
        return int(value)
    return None if isinstance(value, str | date) else operator.index(value)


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
