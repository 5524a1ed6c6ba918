"""Reading the events of format 1, which stored no days, tournaments or offsets of time zones.

Opening such a ledger appends nothing. What the events left unsaid is worked out here, and the first write
puts it on record in an `upgrade` event, so that it never changes again.
"""

from bisect import bisect_left
from dataclasses import replace
from datetime import UTC
from functools import cache
from itertools import groupby
from zoneinfo import ZoneInfo

import numpy as np

from . import events, times, zones
from .packed import NO_DAY, Column, Matches
from .spelling import fold
from .store import Store
from .tournaments import Edition, edition_for, names_in
from .zones import DAY, SECOND, Zone


class Upgrade:
    def __init__(self, event: events.Upgraded, number: int | None) -> None:
        """`number` is None until the event has been appended."""
        self.event, self.number = event, number
        self.zone, self._runs = cache(self._zone), cache(self._parsed_runs)

    def precedes(self, event: int) -> bool:
        """Whether an event is of format 1."""
        return event < (self.number or times.FOREVER)

    def _zone(self, pool: str, name: str | None = None) -> Zone:
        """One of a pool's zones: by default, the one that it had at the upgrade."""
        own = self.event.pools[pool]
        return Zone(name or own.timezone, own.offsets[name or own.timezone])

    def _parsed_runs(self, pool: str) -> Column:
        """The first events, the last events and the tournaments, after a run that holds no match."""
        numbers = f"0 0 0 {self.event.pools[pool].tournaments}".replace("-", " ").replace(":", " ").split()
        return np.array(numbers, np.int64).reshape(-1, 3).T

    def _tournaments(self, pool: str, matches: Column) -> Column:
        first, last, tournament = self._runs(pool)
        run = first.searchsorted(matches, "right") - 1
        return np.where(matches <= last[run], tournament[run], 0)

    def completed(self, number: int, event: events.AnyEvent) -> events.AnyEvent:
        """An event of format 1 with its days and tournament. A midnight is taken to have been given as a date."""
        if isinstance(event, events.Played):
            event = event.model_copy(update={"tournament": int(self._tournaments(event.pool, np.array([number]))[0])})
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

    def completed_matches(self, pool: str, matches: Matches) -> Matches:
        """As `completed`, for those of a pool's matches that are of format 1."""
        if pool not in self.event.pools:
            return matches
        zone = self.zone(pool)
        days = zone.days(matches.at)
        dated = (zone.midnights(days) == matches.at) & (matches.day == NO_DAY)
        if self.number is not None:
            dated &= matches.event < self.number
        tournament = np.maximum(matches.tournament, self._tournaments(pool, matches.event))
        day = np.where(dated, days, matches.day)
        return replace(
            matches, day=day.astype(matches.day.dtype), tournament=tournament.astype(matches.tournament.dtype)
        )


def recorded(store: Store) -> Upgrade | None:
    for row in store.decisions(events.Upgraded.type):
        if isinstance(event := row.parsed(), events.Upgraded):
            return Upgrade(event, row.number)
    return None


def work_out(store: Store) -> tuple[events.Upgraded, dict[int, str]]:
    """The upgrade of a ledger whose events are all of format 1, and the names of its tournaments."""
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
    pools: dict[str, events.PoolUpgrade] = {}
    names: dict[int, str] = {}
    for pool, name in present.items():
        runs = _tournaments(store, pool, Zone(name, offsets[pool][name]), names)
        pools[pool] = events.PoolUpgrade(timezone=name, offsets=offsets[pool], tournaments=runs)
    return events.Upgraded(format=events.FORMAT, pools=pools), names


def _tournaments(store: Store, pool: str, zone: Zone, names: dict[int, str]) -> str:
    """The runs of a pool's matches whose metadata names a tournament. The names are added to `names`."""
    rows = list(store.matches_with_metadata(pool))
    matches = [(row[0], row[1], name) for row, name in zip(rows, names_in([row[2] for row in rows]), strict=True)]
    editions: dict[str, list[Edition]] = {}
    tournament_of: dict[int, int] = {}
    for at, number, name in sorted((times.instant(at, zone), number, name) for number, at, name in matches if name):
        known, day = editions.setdefault(fold(name), []), zone.day(at)
        if not (edition := edition_for(known[-1:], day)):
            known.append(edition := Edition(number, day, day))
            names[number] = name
        edition.extend(day)
        tournament_of[number] = edition.number
    runs = ((tournament, list(run)) for tournament, run in groupby((match[0] for match in matches), tournament_of.get))
    return " ".join(f"{run[0]}-{run[-1]}:{tournament}" for tournament, run in runs if tournament)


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
