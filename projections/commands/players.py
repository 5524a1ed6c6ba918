"""Giving players their numbers, and adding those who are new."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ...ledger import events, limits, spelling
from ...ledger.amendments import Who, with_parts
from ...ledger.entries import MatchEntry
from ...ledger.errors import InvalidError
from ...ledger.names import Name, spelling_row
from ...ledger.packed import Column, Match
from ...ledger.readers.sheet import Person
from ..answers.writes import NewPlayer
from ..history.timeline import Timeline
from ..people import REACH
from ..queries.duplicates import Pair, alike, likely_pairs
from ..transaction import Writing

_BATCH = 50_000
_MOST_COMPARED = 20_000  # new names of one file that are checked against their neighbours


class Roster:
    """Numbers the people of one write. Those who are new follow the ledger's, but are added only on request."""

    def __init__(self, tx: Writing) -> None:
        self._tx, self._people = tx, tx.people()
        self.first_new = tx.names.count()
        self.new: list[Person] = []
        self._by_key: dict[str, int] = {}
        self._by_form: dict[str, int] = {}

    def number(self, person: Person) -> int:
        key, following = person.key, self.first_new + len(self.new)
        number = self._people.find(key, typed=not person.exact) if self.first_new else None
        if number is None:
            number = self._by_key.get(key)
        if number is None:
            number = (
                following
                if person.exact
                else self._by_form.setdefault(spelling.first_name_first(spelling.fold(key)), following)
            )
        if number == following:
            self._by_key[key] = number
            self.new.append(person)
        return number

    def names(self, numbers: Iterable[int]) -> dict[int, Name]:
        numbers = set(numbers)
        new = {number: self.new[number - self.first_new] for number in numbers if number >= self.first_new}
        names = {number: Name(person.key, person.name or person.key) for number, person in new.items()}
        return names | self._people.names(numbers - new.keys())

    def add_all(self) -> None:
        self._add(self.new)

    def add_those_in(self, numbers: Column) -> Column:
        """Add only the new people among these. Returns what each number so far has become."""
        final = np.arange(self.first_new + len(self.new), dtype=np.int32)
        wanted = np.zeros(len(final), bool)
        wanted[numbers] = True
        needed = np.flatnonzero(wanted[self.first_new :])
        final[self.first_new + needed] = self.first_new + np.arange(len(needed))
        self._add([self.new[index] for index in needed.tolist()])
        return final

    def _add(self, people: Sequence[Person]) -> None:
        if self.first_new + len(people) > limits.PLAYERS:
            raise InvalidError(f"A ledger holds at most {limits.PLAYERS:,} players.")
        for start in range(0, len(people), _BATCH):
            self._tx.prepare_to_append()
            self._tx.names.add(
                self.first_new + start, [(each.key, each.name) for each in people[start : start + _BATCH]]
            )


def person(text: str, name: str | None, *, typed: bool) -> Person:
    return Person(text.strip() if typed else text, name, exact=not typed)


def seat(tx: Writing, entry: MatchEntry, *, typed: bool) -> list[list[int]]:
    """A match's sides by player number, with its new players added."""
    if not typed and (known := known_sides(tx, entry)):
        return known
    roster, names, who = Roster(tx), entry.names or {}, tx.decisions().who
    sides: list[list[int]] = []
    seen: set[int] = set()
    for side in entry.sides:
        sides.append([roster.number(person(key, names.get(key), typed=typed)) for key in side.players])
        for key, number in zip(side.players, sides[-1], strict=True):
            if who(number) in seen:
                raise InvalidError(f"{key.strip()!r} is in the match twice. Check the names.")
            seen.add(who(number))
    roster.add_all()
    return sides


def known_sides(tx: Writing, entry: MatchEntry) -> list[list[int]] | None:
    """A match's sides by player number, if each key is exactly that of a different player."""
    people, sides, seen = tx.people(), list[list[int]](), set[int]()
    for side in entry.sides:
        sides.append(numbers := [])
        for key in side.players:
            number = people.find(key, typed=False)
            if number is None or (who := people.decisions.who(number)) in seen:
                return None
            numbers.append(number)
            seen.add(who)
    return sides


def with_leavers(tx: Writing, match: Match, entry: MatchEntry, who: Who, *, typed: bool) -> Match:
    """With those whom an entry says left the match, or played only part of it."""
    left = find_among(tx, match.sides, entry.left, typed=typed)
    return with_parts(match, left, shares_among(tx, match.sides, entry.shares, typed=typed), who)


def find_among(tx: Writing, sides: Sequence[Sequence[int]], keys: Iterable[str], *, typed: bool) -> list[int]:
    """The numbers of some players of a match."""
    people = tx.people()
    seated = {people.decisions.who(player) for side in sides for player in side}
    numbers: list[int] = []
    for key in keys:
        number = people.find(person(key, None, typed=typed).key, typed=typed)
        if number is None or people.decisions.who(number) not in seated:
            raise InvalidError(f"{key!r} is said to have left or played part of the match, but is not in it.")
        numbers.append(number)
    return numbers


def shares_among(
    tx: Writing, sides: Sequence[Sequence[int]], shares: Mapping[str, float], *, typed: bool
) -> list[tuple[int, float]]:
    return list(zip(find_among(tx, sides, shares, typed=typed), shares.values(), strict=True))


def announce(tx: Writing, numbers: Sequence[int], *, typed: bool, beside: Sequence[int] = ()) -> list[NewPlayer]:
    """A few new players, each with the names that theirs may be a typo of, but for those in a match `beside` them."""
    if not numbers:
        return []
    # The search narrows where there are many to announce, and for programs, which seldom mistype.
    reach = min(REACH, max(5, 200_000 // (len(numbers) + 1))) if typed else 25
    return _announced(tx, numbers, [pair for pair in alike(tx, numbers, reach) if pair[1] not in beside])


def announce_added(tx: Writing, timeline: Timeline, match: Match, since: int, *, typed: bool) -> list[NewPlayer]:
    """Those of a match's players who were added at or after an event."""
    players = list(map(timeline.corrections.who, match.players))
    return announce(tx, tx.names.added_by(players, since), typed=typed, beside=players)


def announce_imported(tx: Writing, added: range) -> tuple[list[NewPlayer], list[str]]:
    """As `announce`, for the many players of a file, with any notes on that."""
    compared = added if len(added) <= _MOST_COMPARED else added[:20]
    note = f"With over {_MOST_COMPARED:,} new players, their names were not checked for duplicates."
    tx.projection.catch_up()
    return _announced(tx, compared, likely_pairs(tx, compared)), [] if compared is added else [note]


def _announced(tx: Writing, numbers: Sequence[int], pairs: Sequence[Pair]) -> list[NewPlayer]:
    names, similar = tx.people().names([*numbers, *(other for _, other in pairs)]), dict[int, list[str]]()
    for number, other in pairs:
        similar.setdefault(number, []).append(names[other].in_full)
    return [NewPlayer(player=names[n].key, name=names[n].name, similar=similar.get(n, [])) for n in numbers]


def new_names(tx: Writing, entry: MatchEntry, sides: Sequence[Sequence[int]]) -> dict[int, str]:
    """The names that a match gives its players in place of their own, but for one that an officer took away."""
    people = tx.people()
    seats = zip((key for side in entry.sides for key in side.players), (n for side in sides for n in side), strict=True)
    given = {number: name for key, number in seats if (name := (entry.names or {}).get(key))}
    merged, erased = people.decisions.merged, people.decisions.erased
    shown = people.names(number for number in given if number not in merged and number not in erased)
    return {n: given[n] for n in shown if shown[n].name != given[n] and not was_taken_away(tx, n, given[n])}


def was_taken_away(tx: Writing, player: int, name: str) -> bool:
    rename = tx.decisions().renamed.get(player)
    by_hand = rename is not None and tx.store.text(rename, "reason") is not None
    return by_hand and any(each.player == player for each in tx.names.spelled(spelling.fold(name)))


def append_rename(tx: Writing, event: events.Renamed, name: str, reason: str | None) -> None:
    tx.names.insert([], [spelling_row(name, event.player, tx.append(event, name=name, reason=reason))])
