"""What the log means so far: the stored caches, brought up to date in memory with the events since.

The packed caches trail the log by a few events, so that recording one match writes little more than its row.
"""

from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache, partial
from typing import Any, assert_never

import numpy as np

from ...ledger import events, times, upgrade
from ...ledger.errors import NotFoundError
from ...ledger.match_ids import IdRow, MatchIds, given_ids
from ...ledger.members import MemberFields
from ...ledger.names import Names
from ...ledger.packed import Matches
from ...ledger.spelling import is_name
from ...ledger.store import Store
from ...ledger.tournaments import TournamentNames
from ...ledger.upgrade import Upgrade
from ..history.decisions import Decisions
from ..history.event_log import EventLog
from ..progress import Progress
from . import parts
from .pool import Pool

MOST_TRAILING = 1000  # events
MOST_TRAILING_SINGLY = 100  # of those, the ones that a reader has to take in one by one
SPILL_SEATS = 500_000
BATCH = 1000
_MOST_REMEMBERED = 8


class Projection:
    def __init__(self, store: Store, *, stored: bool = True) -> None:
        """Unless `stored`, it works from the events alone, as verify does."""
        self.store, self.names, self.match_ids, self._stored = store, Names(store), MatchIds(store), stored
        self.tournaments, self.members = TournamentNames(store), MemberFields(store)
        self.watermark, self.token = parts.state(store) if stored else (0, 0)
        self.log = EventLog(store, _upgrade(store), self.watermark)
        self._pools: dict[str, Pool] = {}  # those opened so far
        self._unsaved: dict[str, Pool] = {}  # those that the events since the watermark concern
        self._unchecked: dict[str, Pool] = {}  # of those, the ones that `flush_if_due` has not looked at since
        self._trailing_singly = 0
        self._spilled = False  # the last flush left the snapshots for the next
        self._present = Decisions(self.log, times.FOREVER)
        self._past = lru_cache(_MOST_REMEMBERED)(partial(Decisions, self.log))
        self._remembered: dict[Hashable, Any] = {}
        self.last_list: dict[int, Any] = {}  # the rows of the published list that was last read, by its event

    @property
    def last_event(self) -> int:
        """The last event taken in."""
        return self.log.last_event

    def is_stale(self) -> bool:
        """Whether somebody else has flushed the caches since they were loaded."""
        return self.token != parts.state(self.store)[1]

    @property
    def created(self) -> events.Created:
        return events.opening(self.log.event(1))

    def decisions(self, known: int = times.FOREVER) -> Decisions:
        return self._present if known == times.FOREVER else self._past(known)

    def remembered(self, key: Hashable, work_out: Callable[[], Any]) -> Any:
        """A result that holds until the next event."""
        if key not in self._remembered:
            result = work_out()
            if len(self._remembered) >= _MOST_REMEMBERED:
                del self._remembered[next(iter(self._remembered))]
            self._remembered[key] = result
        return self._remembered[key]

    def reindex(self, pending_tournaments: Mapping[int, str] | None = None) -> None:
        """Make the indexes of texts again, as when some have been erased."""
        self.names.reindex()
        self.members.reindex()
        self.tournaments.reindex(pending_tournaments or {})

    # Pools

    def pool_names(self) -> list[str]:
        return [event.pool for _, event in self.log.of(events.PoolOpened)]

    def has_pool(self, name: str) -> bool:
        if name in self._pools:
            return True
        openings = self.store.decisions(events.PoolOpened.type, name) if is_name(name) else ()
        return any(row.number <= self.last_event for row in openings)

    def pool(self, name: str) -> Pool:
        if name not in self._pools:
            if not self.has_pool(name):
                names = self.pool_names()
                listed = ", ".join(names[:20]) + (f" and {len(names) - 20:,} more" if len(names) > 20 else "")
                raise NotFoundError(f"There is no pool {name!r:.60}. The pools are: {listed}.")
            own = parts.Parts(self.store, name, stored=self._stored)
            self._pools[name] = Pool(own, self.log, self.decisions, self.watermark)
        return self._pools[name]

    def pools_concerned(self, event: events.AnyEvent) -> list[Pool]:
        """The pools whose ratings or lists an event may change."""
        match event:
            case events.Undone():
                return self.pools_concerned(self.log.reversed_by(event)[1])
            case events.PoolEvent():
                return [self.pool(event.pool)]
            case events.Merged() | events.Erased():
                return [self.pool(name) for name in self.pool_names()]
            case events.Created() | events.Upgraded() | events.Titled() | events.PlayerAdded() | events.Renamed():
                return []
            case events.MemberUpdated() | events.FieldsShown() | events.CategoryDefined():
                return []
            case _:
                assert_never(event)

    def _changed(self, pool: Pool) -> Pool:
        self._unsaved[pool.name] = self._unchecked[pool.name] = pool
        return pool

    # Keeping up with the log

    def catch_up(self, through: int | None = None, ids: Callable[[list[IdRow]], None] | None = None) -> None:
        """Take in the events since `last_event`. `ids` is handed the rows for the index of match ids."""
        through = self.store.tip.number if through is None else through
        while self.last_event < through:
            stop = min(through, self.last_event + BATCH)
            matches, pools, match_ids = self.log.matches(self.last_event, stop)
            self._take_others(stop, len(matches))
            if ids:
                ids(given_ids(zip(pools, match_ids, matches.event.tolist(), strict=True)))
            self._take_matches(matches, pools)

    def appended(self, pool: Pool, matches: Matches) -> None:
        """Take in matches that were just written, without reading them back."""
        self._take_others(self.store.tip.number, len(matches))
        self._changed(pool).add(matches)

    def _take_others(self, through: int, matches: int) -> None:
        """Move on to event `through`, and take in the events that are not matches. `matches` says how many are."""
        self._remembered.clear()
        all_are_matches = matches == through - self.last_event
        rows = [] if all_are_matches else self.store.rows_between(self.last_event, through, without=events.INDEXED)
        self._trailing_singly += len(rows)
        for row in rows:
            event = self.log.parse(row)
            self.log.take_in(row.number, event)
            if isinstance(event, events.PoolEvent) and not self.has_pool(event.pool):
                raise events.unreadable(row.number, "its pool does not exist")
            if event.type not in events.BULK:
                self._present = Decisions(self.log, times.FOREVER)
            if isinstance(event, events.Erased):
                self.names.forget()
            if isinstance(event, events.Upgraded) and self.log.upgrade:
                self.log.upgrade.number = row.number
            for pool in self.pools_concerned(event):
                self._changed(pool).take_in(row.number, event)
        self.log.last_event = through

    def _take_matches(self, matches: Matches, pools: list[str]) -> None:
        names = set(pools)
        column = np.array(pools if len(names) > 1 else [])
        for name in names:
            own = matches.take(column == name) if len(names) > 1 else matches
            if not self.has_pool(name):
                raise events.unreadable(int(own.event[0]), "its pool does not exist")
            self._changed(self.pool(name)).add(
                self.log.upgrade.completed_matches(name, own) if self.log.upgrade else own
            )

    # Storing

    def flush(self, *, snapshots: bool = True) -> None:
        """Store the caches together with their watermark. Nothing else writes either.

        Without `snapshots`, the pools stay unsaved, so that the next flush takes theirs.
        """
        for pool in self._unsaved.values():
            pool.save(self.last_event, snapshots=snapshots)
        self.watermark, self.token = self.last_event, parts.advance(self.store, self.last_event)
        self._unchecked.clear()
        self._spilled, self._trailing_singly = not snapshots, 0
        if snapshots:
            self._unsaved.clear()

    def spill(self) -> None:
        """Keep a long write from holding all its matches in memory."""
        if any(pool.records.matches.tail_seats > SPILL_SEATS for pool in self._unchecked.values()):
            self.flush(snapshots=False)

    def flush_if_due(self) -> None:
        """Flush if the caches trail too far, or no longer spare readers the work."""
        pools, self._unchecked = self._unchecked.values(), {}
        far = self.last_event - self.watermark >= MOST_TRAILING or self._trailing_singly >= MOST_TRAILING_SINGLY
        if self._spilled or far or any(pool.needs_flush() for pool in pools):
            self.flush()


def _upgrade(store: Store) -> Upgrade | None:
    """For a ledger that began in format 1: its upgrade, whether on record yet or not."""
    pending = parts.pending_upgrade(store)
    return upgrade.recorded(store) or (Upgrade(pending, None) if pending else None)


def rebuilt(store: Store, progress: Progress) -> Projection:
    """Drop every cache and make it again from the events."""
    pending = events.opening(store.row(1).parsed()).format == 1 and not upgrade.recorded(store)
    upgraded, tournaments = upgrade.work_out(store) if pending else (None, {})
    parts.start_afresh(store, upgraded)
    projection = Projection(store)
    projection.reindex(tournaments)
    while projection.last_event < store.tip.number:
        projection.catch_up(min(store.tip.number, projection.last_event + 40 * BATCH), projection.match_ids.add)
        projection.spill()
        progress("Reading events", projection.last_event, store.tip.number)
    projection.flush()
    return projection
