"""Time zones as tables of UTC offsets.

A ledger keeps its own copy of each table, so that no answer depends on the machine's time zone database.
Instants and wall-clock times are whole microseconds since 1970, and days are whole days since then.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache, cached_property, lru_cache
from importlib import resources
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np

from .packed import NO_DAY, Column, Match, Matches

SECOND = 1_000_000
DAY = 86_400 * SECOND

Change = tuple[int, int]  # from this Unix time on, clocks are so many seconds ahead of UTC

_FIRST_CHANGE = -4_000_000_000  # in 1843, before any zone left local mean time
_PROBE = 3 * 86_400  # no zone has changed its clocks and changed them back sooner
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Zone:
    name: str
    changes: tuple[Change, ...] = field(hash=False)  # in order; the first also holds for all earlier times

    @cached_property
    def _instants(self) -> list[int]:
        return [at * SECOND for at, _ in self.changes[1:]]

    @cached_property
    def _walls(self) -> list[int]:
        """When each change shows on the clock. A time that occurs twice, or not at all, takes the earlier offset."""
        return [(at + max(old, new)) * SECOND for (_, old), (at, new) in pairwise(self.changes)]

    @cached_property
    def _offsets(self) -> list[int]:
        return [offset * SECOND for _, offset in self.changes]

    def offset(self, instant: int) -> int:
        return self._offsets[bisect_right(self._instants, instant)]

    def instant(self, wall: int) -> int:
        return wall - self._offsets[bisect_right(self._walls, wall)]

    def local(self, instant: int) -> datetime:
        offset = self.offset(instant)
        return _epoch_at(offset) + timedelta(0, 0, instant + offset)

    def day(self, instant: int) -> int:
        return (instant + self.offset(instant)) // DAY

    def midnight(self, day: int) -> int:
        """A day's first instant."""
        return self.instant(day * DAY)

    # The same, for whole columns

    def instants(self, walls: Column) -> Column:
        return walls - np.array(self._offsets)[np.array(self._walls, np.int64).searchsorted(walls, "right")]

    def walls(self, instants: Column) -> Column:
        offsets = np.array(self._offsets)[np.array(self._instants, np.int64).searchsorted(instants, "right")]
        return instants + offsets

    def days(self, instants: Column) -> Column:
        return self.walls(instants) // DAY

    def midnights(self, days: Column) -> Column:
        return self.instants(days.astype(np.int64) * DAY)

    def placed(self, instants: Column, days: Column) -> Column:
        """The instants, with those that have a day moved to its start in this zone."""
        dated = days != NO_DAY
        return np.where(dated, self.midnights(days), instants) if dated.any() else instants

    def holding(self, matches: Matches) -> Matches:
        """The matches as this zone has them, in playing order."""
        placed = matches.retimed(self.placed(matches.at, matches.day)) if matches.has("day") else matches
        return placed.in_order()

    def holding_one(self, match: Match) -> Match:
        return match if match.day == NO_DAY else match._replace(at=self.midnight(match.day))

    def revised(self, changes: Sequence[Change]) -> "Zone":
        """With other offsets from the first of `changes` on."""
        return Zone(self.name, (*(change for change in self.changes if change[0] < changes[0][0]), *changes))


UTC = Zone("UTC", ((_FIRST_CHANGE, 0),))


@cache
def _epoch_at(offset: int) -> datetime:
    return _EPOCH.replace(tzinfo=timezone(timedelta(0, 0, offset)))


@cache
def _names() -> dict[str, str]:
    return {name.lower(): name for name in resources.files("tzdata").joinpath("zones").read_text("utf-8").split()}


def iana_name(name: str) -> str | None:
    """A zone's name as IANA spells it, or None if there is no such zone."""
    return name if name == UTC.name else _names().get(name.strip().lower())


def database_version() -> str:
    import tzdata

    return tzdata.IANA_VERSION


@cache
def _rules(name: str) -> ZoneInfo:
    """From the tzdata package, which has a version, and never from the system, which differs between machines."""
    with resources.files("tzdata").joinpath("zoneinfo", *name.split("/")).open("rb") as file:
        return ZoneInfo.from_file(file)


def changes_of(rules: tzinfo, start: int, end: int) -> list[Change]:
    """The offset at one Unix time, and each change of it up to another."""

    def offset(at: int) -> int:
        local = rules.fromutc((_EPOCH + timedelta(seconds=at)).replace(tzinfo=rules))
        return (local.utcoffset() or timedelta()) // timedelta(seconds=1)

    changes = [(start, offset(start))]
    for probe in range(start, end, _PROBE):
        old = changes[-1][1]
        if offset(probe + _PROBE) != old:
            at = probe + bisect_right(range(probe, probe + _PROBE), False, key=lambda at, old=old: offset(at) != old)
            changes.append((at, offset(at)))
    return changes


def horizon(present: int) -> int:
    """How far ahead a table reaches, as a Unix time: about ten years. A later write extends it."""
    year = 365 * 86_400
    return (present // SECOND // year + 11) * year


@cache
def current(name: str, end: int) -> Zone:
    """The installed database's table for an IANA zone, up to a Unix time."""
    return UTC if name == UTC.name else from_rules(name, _rules(name), end)


@lru_cache(64)
def revision(zone: Zone, today: int) -> tuple[Change, ...] | None:
    """The installed database's offsets from three days ahead, if they differ within a year.

    Nothing can have been recorded for so late a time, so a revision moves no match.
    """
    if zone.name == UTC.name or not (name := iana_name(zone.name)):
        return None
    start, end = (today + 3) * 86_400, (today + 368) * 86_400
    own = [(start, zone.offset(start * SECOND) // SECOND), *(c for c in zone.changes if start < c[0] <= end)]
    if own == [change for change in changes_of(_rules(name), start, end) if change[0] <= end]:
        return None
    return tuple(changes_of(_rules(name), start, horizon(today * DAY)))


def from_rules(name: str, rules: tzinfo, end: int) -> Zone:
    return Zone(name, tuple(changes_of(rules, _FIRST_CHANGE, end)))
