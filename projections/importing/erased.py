"""Recognising an erased person in their old sheet by their matches alone, as nothing is kept of their name."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ...ledger.fingerprints import prints
from ...ledger.packed import Column, Match, Matches
from ..cache.pool import Pool
from ..transaction import Reading
from .held import Holdings, Rows
from .sources import imports_of

_NOBODY = 2**31 - 1


def with_erased(tx: Reading, pool: Pool, rows: Rows) -> tuple[Matches, list[int]]:
    """The rows with erased players in their old seats, and the numbers that the sheet's names for them had.

    A later row under such a name is somebody else's: a newcomer may have the same name.
    """
    erased, timeline = tx.decisions().erased, pool.timeline
    if not erased or not len(rows.matches):
        return rows.matches, []
    holdings = Holdings(tx, pool, timeline, tx.decisions())
    theirs = holdings.near(*rows.span, keep=lambda chunk: chunk.holding(np.isin(chunk.player, list(erased))))
    held = holdings.every_version(theirs)
    # Only a name that is unknown, or that came after an erasure, can have been theirs.
    first_suspect = tx.names.count_by(min(erased.values()))
    matches, found = rows.matches, list[int]()
    days = timeline.zone.days
    for name, player in _identities(pool, rows, held, first_suspect, list(erased)):
        is_new = name >= tx.names.count()
        own = held.at[held.holding(held.player == player)]
        last = tx.store.row(erased[player]).recorded if is_new else int(own.max())
        seats = (matches.player == name) & matches.per_seat(days(matches.at) <= timeline.zone.day(last))
        matches = matches.renumbered(np.where(seats, player, matches.player))
        found.append(name)
    return matches, found


def _identities(
    pool: Pool, rows: Rows, held: Matches, first_suspect: int, erased: list[int]
) -> Iterator[tuple[int, int]]:
    """Each name that has most of what one import gave of an erased player for the sheet's days, with that player."""
    timeline = pool.timeline

    def keys(matches: Matches) -> Column:
        """The day and the result, whoever the erased players and the suspects are."""
        unknown = (matches.player >= first_suspect) | np.isin(matches.player, erased)
        players = np.where(unknown, _NOBODY, timeline.corrections.identities(matches.player))
        digests = prints(matches.renumbered(players), timeline.zone)
        return digests.result + digests.day

    ours, theirs = keys(rows.matches), keys(held)
    shared = np.isin(ours, theirs)
    suspects: dict[int, set[tuple[int, int]]] = defaultdict(set)  # by key: names and their places
    for key, row in zip(ours[shared].tolist(), rows.matches.take(shared), strict=True):
        suspects[key].update((name, place) for name, place in _places(row).items() if name >= first_suspect)
    played: dict[tuple[int, int], set[int]] = defaultdict(set)  # by player and import
    found: dict[tuple[int, int, int], set[int]] = defaultdict(set)  # by name too: the matches that it has
    first_day, last_day = map(timeline.zone.day, rows.span)
    for key, origin, match in zip(theirs.tolist(), imports_of(pool, held.event).tolist(), held, strict=True):
        for player, own_place in _places(match).items():
            if player in erased and first_day <= timeline.zone.day(match.at) <= last_day:
                played[player, origin].add(match.event)
                for name in (name for name, place in suspects[key] if place == own_place and name not in erased):
                    found[name, player, origin].add(match.event)
    taken: set[int] = set()
    for (name, player, origin), matches in sorted(found.items(), key=lambda item: -len(item[1])):
        if 2 * len(matches) > len(played[player, origin]) and not {name, player} & taken:
            taken |= {name, player}
            yield name, player


def _places(match: Match) -> dict[int, int]:
    """For each player, how many sides finished above theirs."""
    return {
        player: sum(other < rank for other in match.ranks)
        for side, rank in zip(match.sides, match.ranks, strict=True)
        for player in side
    }
