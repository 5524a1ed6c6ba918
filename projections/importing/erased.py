"""Recognising an erased person in their old sheet by their matches alone, as nothing is kept of their name."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import orjson

from ...ledger.fingerprints import Prints, prints
from ...ledger.mentions import Mentions
from ...ledger.packed import Match, Matches
from ..cache.pool import Pool
from ..transaction import Reading
from .held import Holdings, Rows
from .sources import files_named, imports_of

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
    own_imports = [file.event for file in files_named(tx, pool, rows.source)]
    for name, player in _identities(pool, rows, held, first_suspect, list(erased), own_imports):
        is_new = name >= tx.names.count()
        own = held.at[held.holding(held.player == player)]
        last = tx.store.row(erased[player]).recorded if is_new else int(own.max())
        seats = (matches.player == name) & matches.per_seat(days(matches.at) <= timeline.zone.day(last))
        matches = matches.renumbered(np.where(seats, player, matches.player))
        found.append(name)
    return matches, found


def without_mentions(metadata: list[str | None], mentions: Mentions) -> list[str | None]:
    """Each row's metadata, without the items that name an erased person."""
    kept = {text: mentions.removed_from(orjson.loads(text)) for text in set(metadata) if text}
    return [orjson.dumps(kept[text]).decode() if text and kept[text] else None for text in metadata]


def _identities(
    pool: Pool, rows: Rows, held: Matches, first_suspect: int, erased: list[int], own_imports: list[int]
) -> Iterator[tuple[int, int]]:
    """Each name that has most of what one import gave of an erased player for the sheet's days, with that player.

    A result may have been corrected since. Such a row counts if others agree, or if the import was of this source.
    """
    timeline = pool.timeline

    def digests(matches: Matches) -> Prints:
        """Whoever the erased players and the suspects are."""
        unknown = (matches.player >= first_suspect) | np.isin(matches.player, erased)
        players = np.where(unknown, _NOBODY, timeline.corrections.identities(matches.player))
        return prints(matches.renumbered(players), timeline.zone)

    ours, theirs = digests(rows.matches), digests(held)
    shared = np.isin(ours.players + ours.day, theirs.players + theirs.day)
    suspects: dict[int, set[tuple[int, int, int]]] = defaultdict(set)  # by meeting: names, results and their places
    meetings, results = (ours.players + ours.day)[shared].tolist(), ours.result[shared].tolist()
    for meeting, result, row in zip(meetings, results, rows.matches.take(shared), strict=True):
        places = _places(row).items()
        suspects[meeting].update(
            (name, result, at) for name, at in places if name >= first_suspect and name not in erased
        )
    played: dict[tuple[int, int], set[int]] = defaultdict(set)  # by player and import
    met: dict[tuple[int, int, int], set[int]] = defaultdict(set)  # by name too: the matches whose meetings it has
    agreeing: dict[tuple[int, int, int], set[int]] = defaultdict(set)  # those whose results it has too
    first_day, last_day = map(timeline.zone.day, rows.span)
    columns = (theirs.players + theirs.day, theirs.result, imports_of(pool, held.event))
    for match, meeting, result, origin in zip(held, *(column.tolist() for column in columns), strict=True):
        for player, own_place in _places(match).items():
            if player in erased and first_day <= timeline.zone.day(match.at) <= last_day:
                played[player, origin].add(match.event)
                for name, *outcome in suspects[meeting]:
                    met[name, player, origin].add(match.event)
                    if outcome == [result, own_place]:
                        agreeing[name, player, origin].add(match.event)
    taken: set[int] = set()
    for key in sorted(met, key=lambda key: (-len(agreeing[key]), -len(met[key]))):
        name, player, origin = key
        rivals = [other for other in met if other[1:] == key[1:] and len(met[other]) >= len(met[key])]
        telling = len(rivals) == 1 and (agreeing[key] or origin in own_imports)
        if 2 * len(met[key] if telling else agreeing[key]) > len(played[player, origin]) and not {name, player} & taken:
            taken |= {name, player}
            yield name, player


def _places(match: Match) -> dict[int, int]:
    """For each player, how many sides finished above theirs."""
    return {
        player: sum(other < rank for other in match.ranks)
        for side, rank in zip(match.sides, match.ranks, strict=True)
        for player in side
    }
