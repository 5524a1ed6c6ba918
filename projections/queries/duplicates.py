"""Players who may be one person under two names."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from ...ledger import events
from ...ledger.spelling import numbering
from ..answers.disputes import Duplicates, LikelyDuplicate
from ..history.decisions import Decisions
from ..people import REACH, who
from ..transaction import Reading

_MOST_CHECKED = 2_000
_MOST_COMPARISONS = 200_000

Pair = tuple[int, int]  # a player, and an earlier one


def duplicates(tx: Reading, limit: int) -> Duplicates:
    decisions, count = tx.decisions(), tx.names.count()
    newest = range(count - 1, max(count - _MOST_CHECKED, 0) - 1, -1)
    likely, apart = likely_pairs(tx, [n for n in newest if n not in decisions.merged]), _told_apart(decisions)
    pairs = [pair for pair in likely if frozenset(pair) not in apart][:limit]
    names = tx.people().names({number for pair in pairs for number in pair})
    found = [LikelyDuplicate(duplicate=who(names[later]), of=who(names[earlier])) for later, earlier in pairs]
    return Duplicates(pairs=found, checked=len(newest), players=count)


def _told_apart(decisions: Decisions) -> set[frozenset[int]]:
    """The pairs that an officer has split, or whose merge was undone."""
    unmerged = [merge for number, merge in decisions.recorded(events.Merged) if decisions.reversal(number)]
    splits = [split for _, split in decisions.of(events.Split)]
    return {frozenset(map(decisions.who, event.named)) for event in (*unmerged, *splits)}


def likely_pairs(tx: Reading, numbers: Sequence[int]) -> list[Pair]:
    """Each of these players with the earlier ones whose names theirs is like, unless the two have been in a match."""
    pairs = alike(tx, numbers, min(REACH, max(25, _MOST_COMPARISONS // (len(numbers) + 1))))
    met = _have_met(tx, {number for pair in pairs for number in pair}) if pairs else set[Pair]()
    return [pair for pair in pairs if tuple(sorted(pair)) not in met]


def alike(tx: Reading, numbers: Sequence[int], reach: int) -> list[Pair]:
    """`reach` is how many names on either side of each, in alphabetical order, are tried."""
    people = tx.people()
    names = people.names(number for number in numbers if number not in people.decisions.erased)
    if len(names) > _MOST_CHECKED:  # so many numbered names are a program's, and it makes no slips
        names = {number: name for number, name in names.items() if not numbering(name.name)}
    found = ((number, other) for number, name in names.items() for other in people.near(name.name, number, reach))
    return [(number, other) for number, other in dict.fromkeys(found) if other != number]


def _have_met(tx: Reading, players: Iterable[int]) -> set[Pair]:
    """The pairs among some players, lower number first, that have been in one match."""
    wanted, met = np.zeros(tx.names.count(), bool), set[Pair]()
    wanted[list(players)] = True
    for chunk in (chunk for name in tx.projection.pool_names() for chunk in tx.pool(name).timeline.matches()):
        seats = np.flatnonzero(wanted[chunk.player])
        starts = np.flatnonzero(np.diff(chunk.starts.searchsorted(seats, "right"), prepend=-1))
        sizes, seated = np.diff(starts, append=len(seats)), chunk.player[seats].tolist()
        for start, size in zip(starts[sizes > 1].tolist(), sizes[sizes > 1].tolist(), strict=True):
            met.update(combinations(sorted(seated[start : start + size]), 2))
    return met
