"""Whether a file is another copy of a tournament that the pool has, perhaps under another name or date."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...ledger import times
from ...ledger.fingerprints import Prints, pair
from ...ledger.packed import Column
from ...ledger.tournaments import plain_name
from ..cache.pool import Pool
from ..transaction import Reading
from .editions import Editions
from .held import Holdings, Rows
from .sources import Said, further_days, imports_of

_FURTHEST_COPY = 45 * times.DAY  # by which a corrected copy may have other dates


class _Part(NamedTuple):
    """What one file has of one tournament."""

    places: Column
    name: str
    first: int
    last: int


def earlier_copies(
    tx: Reading, pool: Pool, holdings: Holdings, rows: Rows, prints: Prints, numbers: Editions, own: Column
) -> Said:
    """The matches that other files gave of the sheet's tournaments, where the sheet is another copy of them.

    Rows that turn out to be of a tournament that the pool has, under another name or date, take its number.
    """
    copies: list[Said] = []
    matches, timeline = rows.matches, pool.timeline
    if not matches.tournament.any():
        return Said.joined([])
    near = holdings.near(rows.span[0] - _FURTHEST_COPY, rows.span[1] + _FURTHEST_COPY, keep=lambda m: m.tournament != 0)
    held = holdings.as_they_stand(near[timeline.corrections.exist(near) & ~np.isin(near, own)], None)
    theirs, versions = held.prints.take(np.arange(len(held))), held.main
    their_files = versions.tournament.astype(np.int64) << 32 | imports_of(pool, held.events)
    names = numbers.names(np.concatenate([matches.tournament, versions.tournament]))

    def part(at: Column, places: Column, number: int, more_days: int) -> _Part:
        last = int(at[places].max()) + more_days * times.DAY
        return _Part(places, names.get(number, ""), int(at[places].min()), last)

    for number, file in _meeting(matches.tournament, prints.players, their_files, theirs.players):
        ours, tournament = np.flatnonzero(matches.tournament == number), file >> 32
        if not len(ours) or not tournament:
            continue
        other = np.flatnonzero(their_files == file)
        their_part = part(versions.at, other, tournament, int(further_days(tx, pool, held.events[other[:1]])[0]))
        if _is_a_copy(part(matches.at, ours, number, rows.further_days), prints, their_part, theirs):
            matches.tournament[ours] = tournament
            is_an_extract = 2 * len(ours) <= len(other)
            copies.append(Said(held.events[other], np.full(len(other), is_an_extract), np.ones(len(other), bool)))
    if rows.whole:  # it is all of its tournament, however that was entered
        rest = held.events[np.isin(versions.tournament, matches.tournament[matches.tournament > 0])]
        copies.append(Said(rest, np.zeros(len(rest), bool), np.ones(len(rest), bool)))
    return Said.joined(copies)


def _meeting(ours: Column, our_players: Column, theirs: Column, their_players: Column) -> Iterator[tuple[int, int]]:
    """Each pair of one of our groups and one of theirs that share enough pairings for one to be a copy."""
    groups: dict[int, set[int]] = {}
    shared = np.isin(their_players, our_players)
    for pairing, group in zip(their_players[shared].tolist(), theirs[shared].tolist(), strict=True):
        groups.setdefault(pairing, set()).add(group)
    shared = np.isin(our_players, their_players) & (ours != 0)
    meetings = zip(our_players[shared].tolist(), ours[shared].tolist(), strict=True)
    counts = Counter((own, other) for pairing, own in meetings for other in groups[pairing])
    our_sizes, their_sizes = Counter[int](ours.tolist()), Counter[int](theirs.tolist())
    return (both for both, count in counts.most_common() if 2 * count >= min(our_sizes[both[0]], their_sizes[both[1]]))


def _is_a_copy(ours: _Part, our_prints: Prints, theirs: _Part, their_prints: Prints) -> bool:
    """With its name and days, sharing its pairings is enough. With only one of those, it takes its results."""
    gap = max(ours.first - theirs.last, theirs.first - ours.last)
    same_days, same_name = gap < times.DAY, plain_name(ours.name) == plain_name(theirs.name)
    if same_days and same_name:
        return True
    same_results = len(pair(our_prints.whole[ours.places], their_prints.whole[theirs.places])[0])
    words, other_words = sorted((set(plain_name(part.name).split()) for part in (ours, theirs)), key=len)
    if same_days and words <= other_words and same_results >= max(2, len(ours.places) // 2 + 1):
        return True  # Cork, and Cork Open
    nearly_all = same_results >= max(3, 0.8 * len(ours.places), 0.8 * len(theirs.places))
    return nearly_all and (same_days or (same_name and gap <= _FURTHEST_COPY))
