"""What the log means so far, held in memory: the stored caches, brought up to date with the events since.

The packed caches trail the log by a few events, so that recording one match writes little more than its row.
"""

from collections.abc import Callable
from functools import lru_cache
from math import nan
from typing import Any

import numpy as np
import orjson

from ...ledger import events, payloads, times
from ...ledger.errors import NotFoundError
from ...ledger.names import Names, given_ids
from ...ledger.packed import Match, Matches
from ...ledger.store import Store
from . import parts
from .decisions import Decisions
from .pool import Pool

Progress = Callable[[str, int, int], None]
IdRows = list[tuple[str, str | None, int]]

MOST_TRAILING = 1000  # events
_MOST_TRAILING_SEATS = 16_000  # large rounds are slow to rate without the compiler
_SPILL_SEATS = 500_000
BATCH = 1000


class Projection:
    def __init__(self, store: Store, *, stored: bool = True) -> None:
        self.store, self.names, self._stored = store, Names(store), stored
        self.through, self.token = parts.state(store) if stored else (0, 0)
        self.position = self.through  # the last event taken in
        self.recorded = {row.number: row.parsed() for row in store.decisions(self.through)}
        self.pools: dict[str, Pool] = {}
        self.lists: dict[int, Any] = {}  # published lists, once parsed
        self._changed: set[str] = set()  # pools whose timelines are out of date
        self._decisions: Decisions | None = None
        self.original: Callable[[int], Match] = lru_cache(100_000)(self._original)
        for event in self.recorded.values():
            if isinstance(event, events.PoolOpened):
                self._open(event.pool)

    @property
    def created(self) -> events.Created:
        return events.opening(self.recorded.get(1))

    def decisions(self, known: int = times.FOREVER) -> Decisions:
        if known != times.FOREVER:
            return Decisions(self.recorded, known)
        self._decisions = self._decisions or Decisions(self.recorded, known)
        return self._decisions

    def pool(self, name: str) -> Pool:
        if name not in self.pools:
            raise NotFoundError(f"There is no pool {name!r:.60}. The pools are: {', '.join(self.pools)}.")
        return self.pools[name]

    def _open(self, name: str) -> None:
        own = parts.Parts(self.store, name, stored=self._stored)
        self.pools[name] = Pool(own, self.through, self.decisions, self.original)

    def _original(self, number: int) -> Match:
        event = self.store.row(number).parsed()
        if not isinstance(event, events.Played):
            raise events.unreadable(number, "a correction takes it for a match")
        return event.packed(number)

    def catch_up(self, through: int | None = None, ids: Callable[[IdRows], None] | None = None) -> None:
        """Take in the events since `position`. `ids` is handed the rows for the index of match ids."""
        through = self.store.tip.number if through is None else through
        while self.position < through:
            stop = min(through, self.position + BATCH)
            sql = """SELECT json_group_array(number), group_concat(payload) FROM events
                WHERE number > ? AND number <= ? AND type = 'match'"""
            listed, texts = self.store.conn.execute(sql, (self.position, stop)).fetchone()
            self._take_others(stop, len(numbers := orjson.loads(listed)))
            if numbers:
                self._take_matches(numbers, texts, ids)
            self._reconsider()

    def _reconsider(self) -> None:
        while self._changed:
            self.pools[self._changed.pop()].reconsider()

    def _take_others(self, through: int, matches: int) -> None:
        """Move on to event `through`, taking in all but the given number of matches."""
        after, self.position, changed = self.position, through, self._changed
        if matches == through - after:
            return
        where = "number > ? AND number <= ? AND type NOT IN ('match', 'player', 'list')"
        for row in list(self.store.rows(where, after, through)):
            event = row.parsed()
            if isinstance(event, events.PoolOpened):
                self._open(event.pool)
            if isinstance(event, events.PoolEvent) and event.pool not in self.pools:
                raise events.unreadable(row.number, "its pool does not exist")
            if isinstance(event, events.Closed):
                self.pools[event.pool].records.closes(event.calendar).add(row.number, event.at, event.asked)
            elif isinstance(event, events.Seeded):
                values = event.rating, event.rd or nan, event.volatility or nan
                self.pools[event.pool].records.seeds.add(row.number, event.player, *values)
            else:
                self.recorded[row.number], self._decisions = event, None
                changed.update(self.pools)
                self.names.forget()  # it may be an erasure
            if isinstance(event, events.PoolEvent):
                changed.add(event.pool)

    def _take_matches(self, numbers: list[int], texts: str, ids: Callable[[IdRows], None] | None) -> None:
        try:
            matches, pools, match_ids = payloads.decode(numbers, texts)
            targets = {name: self.pools[name] for name in set(pools)}
        except (ValueError, LookupError, TypeError, OverflowError):
            for number in numbers:
                self.store.row(number).parsed()  # names the first bad one
            raise events.unreadable(numbers[0], "it or a match soon after it is malformed") from None
        if ids:
            ids(given_ids(zip(pools, match_ids, numbers, strict=True)))
        for name, pool in targets.items():
            pool.add((matches if len(targets) == 1 else matches.take(np.array(pools) == name)).in_order())

    def appended(self, pool: Pool, matches: Matches) -> None:
        """Take in sorted matches that were just written, without reading them back."""
        self._take_others(self.store.tip.number, len(matches))
        pool.add(matches)
        self._reconsider()
        self.spill()

    def spill(self) -> None:
        """Keep a long write from holding all its matches in memory."""
        for pool in self.pools.values():
            if pool.records.tail_seats > _SPILL_SEATS:
                pool.records.save()

    def save(self, *, force: bool = False) -> None:
        """Store the caches, if they trail too far or no longer spare readers the work."""
        if self.position == self.through and not force:
            return
        pools = self.pools.values()
        if (
            force
            or self.position - self.through >= MOST_TRAILING
            or any(pool.records.tail_seats > _MOST_TRAILING_SEATS or pool.needs_saving() for pool in pools)
        ):
            for pool in pools:
                pool.save(self.position)
            self.through, self.token = self.position, parts.advance(self.store, self.position)


def rebuilt(store: Store, progress: Progress) -> Projection:
    """Drop every cache and make it again from the events."""
    parts.start_afresh(store)
    projection = Projection(store)
    projection.names.reindex()
    while projection.position < store.tip.number:
        projection.catch_up(min(store.tip.number, projection.position + 40 * BATCH), projection.names.add_ids)
        projection.spill()
        progress("Reading events", projection.position, store.tip.number)
    projection.save(force=True)
    return projection
