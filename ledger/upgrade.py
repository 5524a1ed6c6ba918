"""Reading the events of format 1, which stored neither days nor the offsets of time zones.

Opening such a ledger appends nothing. What the events left unsaid is worked out here, and the first write
puts it on record in an `upgrade` event, so that it never changes again.
"""

from bisect import bisect_left
from dataclasses import replace
from datetime import UTC
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np

from . import events, times, zones
from .packed import NO_DAY, Matches
from .store import Store
from .zones import DAY, SECOND, Zone


class Upgrade:
    def __init__(self, event: events.Upgraded, number: int | None) -> None:
        """`number` is None until the event has been appended."""
        self.event, self.number = event, number
        self.zone = cache(self._zone)

    def precedes(self, event: int) -> bool:
        """Whether an event is of format 1."""
        return event < (self.number or times.FOREVER)

    def _zone(self, pool: str, name: str | None = None) -> Zone:
        """One of a pool's zones: by default, the one that it had at the upgrade."""
        own = self.event.pools[pool]
        return Zone(name or own.timezone, own.offsets[name or own.timezone])

    def dated(self, event: events.AnyEvent) -> events.AnyEvent:
        """An event of format 1 with its days filled in. A midnight is taken to have been given as a date."""
        if isinstance(event, events.Published):
            noon_before = event.as_of - DAY // 2
            date = self.zone(event.pool, event.timezone).day(noon_before if event.day else event.as_of)
            return event.model_copy(update={"date": date})
        if not isinstance(event, events.PoolEvent) or not event.days:
            return event
        zone = self.zone(event.pool)
        instants = {day: getattr(event, instant) for instant, day in event.days.items()}
        days = {name: times.at_instant(at, zone).day for name, at in instants.items() if at is not None}
        return event.model_copy(update={name: events.day_field(day) for name, day in days.items()})

    def dated_matches(self, pool: str, matches: Matches) -> Matches:
        """As `dated`, for those of a pool's matches that are of format 1."""
        if pool not in self.event.pools:
            return matches
        zone = self.zone(pool)
        days = zone.days(matches.at)
        dated = (zone.midnights(days) == matches.at) & (matches.day == NO_DAY)
        if self.number is not None:
            dated &= matches.event < self.number
        return replace(matches, day=np.where(dated, days, matches.day).astype(matches.day.dtype))


def recorded(store: Store) -> Upgrade | None:
    for row in store.decisions(events.Upgraded.type):
        if isinstance(event := row.parsed(), events.Upgraded):
            return Upgrade(event, row.number)
    return None


def work_out(store: Store) -> events.Upgraded:
    """The upgrade of a ledger whose events are all of format 1."""
    decisions = [(row.number, row.parsed()) for row in store.rows(f"{events.DECISIONS} ORDER BY number")]
    undone: set[int] = set()
    for number, event in reversed(decisions):
        if isinstance(event, events.Undone) and number not in undone:
            undone.add(event.event)
    present: dict[str, str] = {}
    offsets: dict[str, dict[str, events.Offsets]] = {}
    for number, event in decisions:
        if isinstance(event, events.PoolOpened):
            pool, name = event.pool, event.settings.timezone
        elif isinstance(event, events.Configured) and "timezone" in event.changes:
            pool, name = event.pool, event.changes["timezone"]
        else:
            continue
        offsets.setdefault(pool, {})[name] = _zone_as_used(store, pool, name).changes
        if number not in undone:
            present[pool] = name
    pools = {pool: events.PoolZones(timezone=name, offsets=offsets[pool]) for pool, name in present.items()}
    return events.Upgraded(format=events.FORMAT, pools=pools)


def _zone_as_used(store: Store, pool: str, name: str) -> Zone:
    """Format 1 used the system's database. Where that has changed since, the pool's closes show the old offsets."""
    if name == zones.UTC.name:
        return zones.UTC
    try:
        rules = ZoneInfo(zones.iana_name(name) or name)
    except (KeyError, ValueError, OSError):  # a name such as localtime, from another machine
        rules = UTC
    zone = zones.from_rules(name, rules, zones.horizon(times.now()))
    closes = store.instants(events.Closed.type, pool, calendar_zone=name)
    moved = {_midnight_offset(zone, at) for at in closes if times.at_instant(at, zone).day == NO_DAY}
    if not moved:
        return zone
    # Matches that were given a date are midnights too, and show more nearly when each offset held.
    played = store.instants(events.Played.type, pool)
    midnights = [at for at in played if _midnight_offset(zone, at) in {*moved, zone.offset(at)}]
    return _through_midnights(zone, sorted({*closes, *midnights}))


def _midnight_offset(zone: Zone, at: int) -> int:
    """The offset nearest to the zone's own under which an instant is a midnight."""
    own = zone.offset(at)
    return own - ((at + own + DAY // 2) % DAY - DAY // 2)


def _through_midnights(zone: Zone, midnights: list[int]) -> Zone:
    """The zone, with other offsets around those of the instants that it does not take for midnights."""
    changes = list(zone.changes)
    for index, at in enumerate(midnights):
        if times.at_instant(at, zone).day == NO_DAY:
            until = midnights[index + 1] if index + 1 < len(midnights) else at + 2 * DAY
            start, end = (at - DAY // 2) // SECOND, (until - DAY // 2) // SECOND
            own = [(start, _midnight_offset(zone, at) // SECOND), (end, zone.offset(end * SECOND) // SECOND)]
            changes[bisect_left(changes, (start,)) : bisect_left(changes, (end + 1,))] = own
    return Zone(zone.name, tuple(changes))
