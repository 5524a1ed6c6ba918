"""Which corrections and settings are in force at one moment of knowledge, with undos worked out."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from ...ledger import events, times, zones
from ...ledger.packed import Column
from ...ledger.zones import Zone
from .event_log import EventLog, Kind

EventRange = tuple[int, int]  # the first and the last


class Decisions:
    def __init__(self, log: EventLog, known: int, undoing: int | None = None) -> None:
        """Events after `known` are ignored. `undoing` supposes one more undo, of that event."""
        self.log, self.known, self._undoing = log, known, undoing
        self._zones: dict[tuple[str, str], Zone] = {}

    @property
    def _last(self) -> int:
        """The last event that is taken into account."""
        return times.FOREVER if self._undoing else min(self.known, self.log.last_event)

    # Undos

    @cached_property
    def undone(self) -> Mapping[int, int]:
        """For each event that is undone, the undo that reverses it."""
        undone = {} if self._undoing is None else {self._undoing: self.log.last_event + 1}
        for number, undo in reversed(self.recorded(events.Undone)):
            if number not in undone:
                undone[undo.event] = number
        return undone

    @cached_property
    def undone_imports(self) -> tuple[EventRange, ...]:
        """The imports that are undone."""
        undone = ((number, self.log.event(number)) for number in sorted(self.undone))
        return tuple((event.first, number) for number, event in undone if isinstance(event, events.Imported))

    def reversal(self, event: int) -> int | None:
        """The undo that keeps an event from being in force: its own, or that of its import."""
        own_import = next((last for first, last in self.undone_imports if first <= event <= last), None)
        return self.undone.get(event) or self.undone.get(own_import or 0)

    def with_undos(self, numbers: Iterable[int]) -> set[int]:
        """These events, the undos of them, and the undos of those."""
        found = set(numbers)
        for number, undo in self.recorded(events.Undone):
            if undo.event in found:
                found.add(number)
        return found

    def in_undone_import(self, event: int) -> bool:
        return within(self.undone_imports, event)

    def in_force(self, numbers: Column) -> Column:
        """Which of these events are known, and neither undone nor part of an undone import."""
        return outside(self.undone_imports, numbers, self.known) & ~np.isin(numbers, list(self.undone))

    def rows_in_force(self, rows: Column) -> Column:
        """Of rows in order of their `event`. The result may be the same array, so do not change it."""
        if not len(rows) or (rows["event"][-1] <= self.known and not self.undone):
            return rows
        return rows_where(rows, self.in_force(rows["event"]))

    def recorded(self, kind: type[Kind], pool: str | None = None) -> list[tuple[int, Kind]]:
        """The known events of one kind, undone or not, oldest first."""
        return [(number, event) for number, event in self.log.of(kind, pool) if number <= self.known]

    def of(self, kind: type[Kind], pool: str | None = None) -> list[tuple[int, Kind]]:
        """The events of one kind that are in force, oldest first."""
        found = self.recorded(kind, pool)
        if not issubclass(kind, events.Correction):
            return found
        return [(number, event) for number, event in found if self.reversal(number) is None]

    # Players

    @cached_property
    def merged(self) -> Mapping[int, int]:
        """For each player who was merged into another, who they now are."""
        parents: dict[int, int] = {}

        def root(player: int) -> int:
            while player in parents:
                player = parents[player]
            return player

        for _, merge in self.of(events.Merged):
            if root(merge.player) != root(merge.into):
                parents[root(merge.player)] = root(merge.into)
        return {player: root(player) for player in parents}

    def who(self, player: int) -> int:
        return self.merged.get(player, player)

    def aliases(self, player: int) -> list[int]:
        """Every number under which this player's matches were recorded."""
        player = self.who(player)
        return [player, *(other for other, into in self.merged.items() if into == player)]

    @cached_property
    def renamed(self) -> Mapping[int, int]:
        """For each player who is shown under another name, the event that holds it."""
        renamed: dict[int, int] = {}
        for number, rename in self.of(events.Renamed):
            renamed[rename.player] = number
            if rename.merged_into is not None and self.who(rename.merged_into) == self.who(rename.player):
                renamed[rename.merged_into] = number
        return renamed

    @cached_property
    def erased(self) -> Mapping[int, int]:
        """For each number of an erased person, the event that first erased them."""
        erased: dict[int, int] = {}
        for number, erasure in reversed(self.of(events.Erased)):
            erased |= dict.fromkeys(erasure.aliases or self.aliases(erasure.player), number)
        return erased

    def hidden(self, pool: str) -> frozenset[int]:
        """Who is off a pool's lists."""
        players = [event.player for _, event in self.of(events.Hidden, pool)]
        players += (alias for _, event in self.of(events.Erased) for alias in event.aliases or ())
        return frozenset(map(self.who, players))

    # Pools and their time zones

    def opening(self, pool: str) -> events.PoolOpened | None:
        return next((event for _, event in self.of(events.PoolOpened, pool)), None)

    def timezone(self, pool: str) -> str:
        """The name of a pool's zone. Before the pool was opened, that of its first."""
        changes = [event.changes for _, event in self.of(events.Configured, pool) if "timezone" in event.changes]
        return changes[-1]["timezone"] if changes else self.log.of(events.PoolOpened, pool)[0][1].settings.timezone

    def zone(self, pool: str, name: str | None = None) -> Zone:
        """A pool's zone, or another by name, with the offsets that the ledger holds for it if it holds any."""
        key = pool, name or self.timezone(pool)
        if key not in self._zones:
            zone = self.stored_zone(*key) or zones.current(key[1], zones.horizon(times.now()))
            for _, revision in self.of(events.ZoneRevised, pool):
                zone = zone.revised(revision.offsets) if revision.timezone == zone.name else zone
            self._zones[key] = zone
        return self._zones[key]

    def stored_zone(self, pool: str, name: str) -> Zone | None:
        """The offsets that a pool stored when it first had a zone. They hold at every moment of knowledge."""
        upgrade = self.log.upgrade
        if name == zones.UTC.name:
            return zones.UTC
        if upgrade and pool in upgrade.event.pools and name in upgrade.event.pools[pool].offsets:
            return upgrade.zone(pool, name)
        stored = [(event.settings.timezone, event.offsets) for _, event in self.log.of(events.PoolOpened, pool)]
        stored += [(event.changes.get("timezone"), event.offsets) for _, event in self.log.of(events.Configured, pool)]
        return next((Zone(name, offsets) for own, offsets in stored if own == name and offsets), None)

    def zone_version(self, pool: str) -> str:
        """The newest release of the time zone database that a pool has had offsets from."""
        kinds = events.PoolOpened, events.Configured, events.ZoneRevised
        return max(event.tzdata or "" for kind in kinds for _, event in self.log.of(kind, pool))

    def day_zone(self, pool: str) -> Zone:
        """The zone in which what was given as a date takes place.

        That is the pool's own. But in format 1 a change of zone moved nothing, so each of its moments of
        knowledge has the instants as they stood at the upgrade.
        """
        upgrade = self.log.upgrade
        if upgrade and pool in upgrade.event.pools and upgrade.precedes(self._last):
            return upgrade.zone(pool)
        return self.zone(pool)

    def calendar_changes(self, pool: str) -> list[int]:
        """The events that changed a pool's period or zone, or undid such a change, in order."""
        configured = self.recorded(events.Configured, pool)
        return sorted(self.with_undos(n for n, event in configured if event.changes.keys() & {"period", "timezone"}))


def rows_where(rows: Column, mask: Column) -> Column:
    """As `rows[mask]`, which copies records a field at a time."""
    return rows if mask.all() else rows.compress(mask)


def within(ranges: tuple[EventRange, ...], event: int) -> bool:
    return any(first <= event <= last for first, last in ranges)


def outside(ranges: tuple[EventRange, ...], numbers: Column, known: int) -> Column:
    """Which of these events are known, and in none of the ranges, which are in order."""
    counts = numbers <= min(known, np.iinfo(np.int32).max)
    if ranges:
        edges = np.array([edge for first, last in ranges for edge in (first, last + 1)])
        counts &= edges.searchsorted(numbers, "right") % 2 == 0
    return counts
