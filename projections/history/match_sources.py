"""Where a replay's matches come from: the file, memory, or either of those through a filter."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple, Protocol

from ...ledger.packed import Matches
from ...ledger.zones import Zone
from . import positions
from .positions import END, START, Position, between, position


class Extent(NamedTuple):
    seats: int  # at least so many are to be played
    players: int  # how many to make room for


class MatchSource(Protocol):
    def read(self, after: Position = START, through: Position = END) -> Iterator[Matches]:
        """The matches later than `after` and not later than `through`, in playing order, a chunk at a time."""
        ...

    def spans(self) -> list[tuple[Position, Position]]:
        """Consecutive stretches of about a chunk each, for reading backwards."""
        ...

    def extent(self, after: Position, through: Position) -> Extent: ...


class MemoryMatches:
    """Matches that many threads can read without touching the file."""

    def __init__(self, chunks: Iterable[Matches]) -> None:
        self.chunks = [chunk for chunk in chunks if len(chunk)]
        self._players = max((int(chunk.player.max()) + 1 for chunk in self.chunks), default=0)

    def read(self, after: Position = START, through: Position = END) -> Iterator[Matches]:
        for chunk in self.chunks:
            if chunk.at[0] <= through[0] and chunk.at[-1] >= after[0] and len(part := between(chunk, after, through)):
                yield part

    def spans(self) -> list[tuple[Position, Position]]:
        return list(pairwise([START, *(position(chunk, -1) for chunk in self.chunks), END]))

    def extent(self, after: Position, through: Position) -> Extent:
        return Extent(sum(len(chunk.player) for chunk in self.read(after, through)), self._players)


def in_zone(source: MatchSource, zone: Zone) -> MemoryMatches:
    """The same matches, with those that were given a date at its start in another zone."""
    return MemoryMatches(zone.holding(Matches.join(list(source.read()))).pieces(positions.CHUNK_SEATS))
