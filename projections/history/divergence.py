"""Where two scenarios over the same recorded matches part. Whatever was worked out before that holds for both.

Each field of a scenario has a rule here. A field without one is safe too: any difference in it means a replay
from the start.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from typing import Any, Protocol

import numpy as np

from ...ledger.packed import COLUMNS, Column, Matches
from .corrections import Corrections
from .positions import BEFORE, CLOSE, END, START, Position, position
from .scenario import Scenario


class MatchFinder(Protocol):
    def first_recorded(self, after: int, through: int) -> Position:
        """The earliest played of the matches that events in this range recorded."""
        ...

    def first_of(self, players: Sequence[int]) -> Position:
        """The earliest match of any of these players."""
        ...


Rule = Callable[[Scenario, Scenario, MatchFinder], Iterable[Position]]


def divergence(a: Scenario, b: Scenario, matches: MatchFinder) -> Position:
    if a.eras[0] != b.eras[0]:
        return START
    differing = [*_differing(a, b), *_differing(a.corrections, b.corrections)]
    rules = dict.fromkeys(_RULES.get(name, _from_the_start) for name in differing)
    return min((place for rule in rules for place in rule(a, b, matches)), default=END)


def _differing(a: Scenario | Corrections, b: Scenario | Corrections) -> Iterator[str]:
    """The fields that are not plainly the same."""
    for field in fields(a):
        if not _same(getattr(a, field.name), getattr(b, field.name)):
            yield field.name


def _same(a: Any, b: Any) -> bool:
    if a is b:
        return True
    if isinstance(a, Matches):
        return all(_same(getattr(a, name), getattr(b, name)) for name in COLUMNS)
    if isinstance(a, np.ndarray):
        return a.size == b.size and a.tobytes() == b.tobytes()
    return a == b if isinstance(a, int | str | tuple | frozenset | dict) else False


def _from_the_start(a: Scenario, b: Scenario, matches: MatchFinder) -> Iterable[Position]:
    return [START]


def _nowhere(a: Scenario, b: Scenario, matches: MatchFinder) -> Iterable[Position]:
    return []


def _by_eras_and_stops(a: Scenario, b: Scenario, matches: MatchFinder) -> Iterator[Position]:
    yield from (era.start for era in set(a.eras) ^ set(b.eras))
    yield from (stop.position for stop in set(a.stops) ^ set(b.stops))


def _by_periods(a: Scenario, b: Scenario, matches: MatchFinder) -> Iterator[Position]:
    yield from _by_eras_and_stops(a, b, matches)  # which begin at closes
    if not a.live:
        differing = np.setxor1d(a.periods.closes, b.periods.closes, assume_unique=True)
        yield from ((at, CLOSE) for at in differing[:1].tolist())


def _by_day_zone(a: Scenario, b: Scenario, matches: MatchFinder) -> Iterable[Position]:
    return [] if a.day_zone.name == b.day_zone.name else [START]


def _by_seeds(a: Scenario, b: Scenario, matches: MatchFinder) -> Iterable[Position]:
    return [_first_match(a, b, matches, _in_one_only(a.seeds, b.seeds)["player"].tolist())]


def _by_knowledge(a: Scenario, b: Scenario, matches: MatchFinder) -> Iterable[Position]:
    earlier, later = sorted((a.corrections.known, b.corrections.known))
    return [matches.first_recorded(earlier, min(later, END[1]))]


def _by_undone_imports(a: Scenario, b: Scenario, matches: MatchFinder) -> Iterator[Position]:
    amended = [a.corrections.amended, b.corrections.amended]
    for first, last in set(a.corrections.undone_imports) ^ set(b.corrections.undone_imports):
        yield matches.first_recorded(first - 1, last)
        for versions in amended:
            own = np.flatnonzero((versions.event >= first) & (versions.event <= last))
            yield from (position(versions, index) for index in own[:1].tolist())


def _by_replacements(a: Scenario, b: Scenario, matches: MatchFinder) -> Iterator[Position]:
    differing = _in_one_only(a.corrections.replaced, b.corrections.replaced)
    if not len(differing):
        return
    for column in ("played", "at"):
        earliest = differing[differing[column] == differing[column].min()]
        yield int(earliest[column][0]), int(earliest["match"].min())


def _by_annulments(a: Scenario, b: Scenario, matches: MatchFinder) -> Iterator[Position]:
    for annulment in set(a.corrections.annulments) ^ set(b.corrections.annulments):
        yield max((annulment.start, BEFORE), _first_match(a, b, matches, [annulment.player]))


def _by_merges(a: Scenario, b: Scenario, matches: MatchFinder) -> Iterable[Position]:
    pairs = set(a.corrections.merged.items()) ^ set(b.corrections.merged.items())
    return [_first_match(a, b, matches, [player for pair in pairs for player in pair])]


def _in_one_only(a: Column, b: Column) -> Column:
    """The rows that only one of two record arrays has."""
    head = _shared_rows(a, b)  # they seldom differ in more than a short stretch, and sorting rows is slow
    tail = _shared_rows(a[head:][::-1], b[head:][::-1])
    as_bytes = (rows[head : len(rows) - tail].view(f"V{a.itemsize}") for rows in (a, b))
    return np.setxor1d(*as_bytes, assume_unique=True).view(a.dtype)


def _shared_rows(a: Column, b: Column) -> int:
    """How many rows two record arrays begin with in common. Their fields are compared as bits, since some are NaN."""
    length = min(len(a), len(b))
    differs = [a[name][:length].view(np.int64) != b[name][:length].view(np.int64) for name in a.dtype.names or ()]
    return int(np.append(np.logical_or.reduce(differs), True).argmax())


def _first_match(a: Scenario, b: Scenario, matches: MatchFinder, players: list[int]) -> Position:
    """No later than the first match of any of these players, under any of their numbers."""
    everyone = set(players)
    if not everyone:
        return END
    for scenario in (a, b):
        everyone |= {alias for alias, into in scenario.corrections.merged.items() if into in everyone}
    found = [matches.first_of(list(everyone))]
    for amended in (a.corrections.amended, b.corrections.amended):
        own = amended.holding(np.isin(amended.player, list(everyone)))
        found += (position(amended, index) for index in own[:1].tolist())
    return min(found)


_RULES: dict[str, Rule] = {
    "first_settings": _by_eras_and_stops,
    "changes": _by_eras_and_stops,
    "periods": _by_periods,
    "day_zone": _by_day_zone,
    "seeds": _by_seeds,
    "interventions": _by_eras_and_stops,
    "hidden": _nowhere,
    "brought_closes": _nowhere,
    "corrections": _nowhere,  # its own fields follow
    "known": _by_knowledge,
    "undone_imports": _by_undone_imports,
    "replaced": _by_replacements,
    "amended": _by_replacements,  # each row has a digest of its match's amendments
    "annulments": _by_annulments,
    "merged": _by_merges,
}
