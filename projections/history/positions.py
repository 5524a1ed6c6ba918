"""Places in a pool's history. Everything has one, and they sort in the order in which things are applied."""

from collections.abc import Iterable, Iterator

from ...ledger import times
from ...ledger.packed import Matches

# An instant, then a turn among the things of that instant. A match's turn is its event number.
Position = tuple[int, int]

BEFORE, CLOSE, SETTINGS, INTERVENTION, LAST = -4, -3, -2, -1, 2**31 - 1
START: Position = (times.NEVER, BEFORE)
END: Position = (times.FOREVER, LAST)

CHUNK_SEATS = 32_768


def position(matches: Matches, index: int) -> Position:
    return matches.at.item(index), matches.event.item(index)


def last_instant(cut: Position) -> int:
    """The last one that a cut takes in. A close belongs to the period that it ends."""
    return cut[0] - 1 if cut[1] == CLOSE else cut[0]


def count_through(matches: Matches, through: Position) -> int:
    """How many of the sorted `matches` come at or before a position."""
    at, turn = through
    low, high = int(matches.at.searchsorted(at)), int(matches.at.searchsorted(at, "right"))
    return low + int(matches.event[low:high].searchsorted(turn, "right"))


def between(matches: Matches, after: Position, through: Position) -> Matches:
    if len(matches) and after < position(matches, 0) and position(matches, -1) <= through:
        return matches
    start = count_through(matches, after)
    return matches.cut(start, max(start, count_through(matches, through)))


def spliced(chunks: Iterable[Matches], extra: Matches) -> Iterator[Matches]:
    """Sorted chunks with the sorted `extra` matches put in their places."""
    done = 0
    for chunk in chunks:
        if not len(chunk):
            continue
        due = count_through(extra, position(chunk, -1)) if done < len(extra) else done
        if due > done:
            yield from Matches.join([chunk, extra.cut(done, due)]).in_order().pieces(2 * CHUNK_SEATS)
            done = due
        else:
            yield chunk
    if done < len(extra):
        yield from extra.cut(done, len(extra)).pieces(CHUNK_SEATS)
