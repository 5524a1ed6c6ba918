"""What the writing jobs share: pools, players, closes, and the account of who moved."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ...ledger import events, limits, spelling, times
from ...ledger.entries import MatchEntry
from ...ledger.errors import ConflictError, InvalidError, NotFoundError
from ...ledger.readers.sheet import Person
from ...ledger.settings import Settings
from ...ledger.times import Moment
from ..answers.writes import Move, NewPlayer
from ..history import moves
from ..history.moves import Figures
from ..history.people import REACH
from ..history.pool import Pool
from ..history.timeline import Timeline
from .base import Base, cut_at

Before = dict[str, Figures]

_MOVES_SHOWN = 20


class Writing(Base):
    def _open_pool(self, name: str, settings: Mapping[str, Any]) -> Pool:
        if name in self._projection.pools:
            raise ConflictError(f"The pool {name!r} already exists. Change its settings with configure.")
        opened = events.PoolOpened(pool=spelling.checked(name, "pool name"), settings=Settings().changed(settings))
        self._append(opened)
        return self._projection.pool(name)

    def _pool_for_entry(self, name: str, settings: Mapping[str, Any] | None = None) -> Pool:
        """The pool of that name, opened if it is new and does not look like a slip for another."""
        pools = self._projection.pools
        if name in pools:
            return pools[name]
        known = list(pools)
        for at in spelling.near(name, [spelling.fold(pool) for pool in known]):
            raise NotFoundError(
                f"There is no pool {name!r}. Did you mean {known[at]!r}? To open a new one, use init --pool."
            )
        return self._open_pool(name, settings or {})

    def _append(self, event: events.Event, **texts: str | None) -> int:
        number = self._store.append(event, **texts)
        self._projection.catch_up()
        return number

    def _about(self, pool: Pool, match: int) -> dict[str, Any]:
        """The fields by which a correction names a match."""
        played = self._projection.original(match).at
        return {"pool": pool.name, "match": match, "id": self._match_id(match), "played": played}

    def _played(self, pool: Pool, at: Moment | None) -> int:
        """When something happened: now, unless `at` says otherwise."""
        instant = self._store.moment if at is None else times.instant(at, pool.timeline.settings.zone)
        times.check_played(instant, self._store.present)
        return instant

    # Players

    def _register(self, people: Sequence[Person]) -> list[int]:
        """Each person's number, with an event for those who are new."""
        directory, first = self._people, self._projection.names.count()
        numbers: list[int] = []
        new: list[Person] = []
        by_key: dict[str, int] = {}
        by_form: dict[str, int] = {}
        for person in people:
            key, _, exact = person
            number = directory.find(key, typed=not exact) if first else None
            if number is None:
                number = by_key.get(key)
            if number is None and not exact:
                number = by_form.setdefault(spelling.fold(key), first + len(new))
            if number is None or number == first + len(new):
                number = by_key[key] = first + len(new)
                new.append(person)
            numbers.append(number)
        if first + len(new) > limits.PLAYERS:
            raise InvalidError(f"A ledger holds at most {limits.PLAYERS:,} players.")
        for start in range(0, len(new), 50_000):
            self._projection.names.add(new[start : start + 50_000])
        return numbers

    def _seat(self, entry: MatchEntry, typed: bool) -> list[list[int]]:
        """A match's sides by player number."""
        keys = [key.strip() if typed else key for side in entry.sides for key in side.players]
        numbers = self._register([Person(key, (entry.names or {}).get(key), not typed) for key in keys])
        who, seen = self._projection.decisions().who, set[int]()
        for key, number in zip(keys, numbers, strict=True):
            if who(number) in seen:
                raise InvalidError(f"{key!r} is in the match twice. Check the names.")
            seen.add(who(number))
        seats = iter(numbers)
        return [[next(seats) for _ in side.players] for side in entry.sides]

    def _announce(self, numbers: Sequence[int], *, typed: bool) -> list[NewPlayer]:
        """New players, each with the earlier names that theirs may be a typo of."""
        people = self._people
        # The search narrows where there are many to announce, and for programs, which seldom mistype.
        reach = min(REACH, max(5, 200_000 // (len(numbers) + 1))) if typed else 25
        return [
            NewPlayer(player=key, name=name, similar=people.similar(name, before=number, reach=reach))
            for number, (key, name) in (people.names(numbers) if numbers else {}).items()
        ]

    # Closes

    def _append_closes(self, pool: Pool, calendar: str, instants: Iterable[int], *, asked: bool = False) -> None:
        closes = (events.Closed(pool=pool.name, at=at, calendar=calendar, asked=asked) for at in instants)
        self._store.append_all(events.Closed.type, [c.model_dump_json(exclude_defaults=True).encode() for c in closes])

    def _ended(self, timeline: Timeline, at: int) -> int | None:
        """The end of the calendar period that holds an instant, if that has passed."""
        return end if (end := timeline.calendar.end(at)) <= self._store.present else None

    def _bring_closes(self, pool: Pool, through: int, first: int = times.FOREVER) -> None:
        """Close the calendar periods that ended by `through`, back to that of the first match or `first`."""
        timeline = pool.timeline
        if due := timeline.missing_closes(min(self._store.present, max(through, timeline.latest)), first):
            self._append_closes(pool, timeline.calendar.name, due)
            self._projection.catch_up()

    # Who moved

    def _figures(self, pool: Pool, known: int, count: int, as_of: Moment | None = None) -> Figures:
        timeline = self._timeline(pool, known)
        return Figures(self._standings(pool, timeline, cut_at(timeline, as_of)), count)

    def _before(self, pools: Iterable[Pool], newcomers: int = 0) -> Before:
        """Take the figures against which `_outcome` measures a write that adds at most so many players."""
        count = self._projection.names.count() + newcomers
        return {pool.name: self._figures(pool, self._store.tip.number, count) for pool in pools}

    def _outcome(self, before: Before | None, dry_run: bool) -> dict[str, Any]:
        """The fields that every Written has, but for its summary."""
        store = self._store
        self._projection.catch_up()
        outcome: dict[str, Any] = {
            "event": store.entry - 1 if dry_run else store.tip.number,
            "dry_run": dry_run,
        }
        if before is None:
            return outcome
        if not dry_run:
            self._projection.save()  # first, so that the new figures come from the new snapshots
        people, listed, moved = self._people, list[Move](), 0
        for name, old in before.items():
            new = self._figures(self._projection.pool(name), store.tip.number, len(old.mu))
            distance = moves.distances(old, new)
            distance[list(people.decisions.merged)] = 0
            moved += int(np.count_nonzero(distance))
            numbers = moves.furthest(distance, None if dry_run else _MOVES_SHOWN)
            names = people.names(numbers)
            for number, row in zip(numbers, moves.describe(old, new, numbers), strict=True):
                listed.append(Move(player=names[number].key, name=names[number].name, pool=name, **row))
        return outcome | {"moved": moved, "moves": listed}


def checked_reason(reason: str | None, *, required: bool = True) -> str | None:
    if reason is None or not reason.strip():
        if required:
            raise InvalidError("A correction needs a reason. Give one with --reason.")
        return None
    if len(reason) > limits.TEXT_LENGTH:
        raise InvalidError(f"The reason is longer than {limits.TEXT_LENGTH:,} characters.")
    if any("\ud800" <= character <= "\udfff" for character in reason):
        raise InvalidError("The reason is not valid Unicode text.")
    return reason
