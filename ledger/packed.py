"""Many matches as packed columns: the form in which they are read, cached and replayed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isnan
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Column = NDArray[Any]

# numpy type codes, in the order of the fields of Matches.
PER_MATCH = {"at": "q", "event": "i", "size": "h", "favoured": "h"}
PER_SEAT = {"player": "i", "side": "h", "rank": "h", "score": "d"}
COLUMNS = PER_MATCH | PER_SEAT


def distinct(values: Column) -> Column:
    """As np.unique, whose first call spends longer on imports than most questions take."""
    values = np.sort(values)
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


class Match(NamedTuple):
    """One match, with players by number."""

    at: int
    sides: Sequence[Sequence[int]]
    ranks: Sequence[int]
    scores: Sequence[float | None] | None = None
    favoured: int = -1  # the side with the advantage, from 0, or -1
    event: int = 0


@dataclass(frozen=True)
class Matches:
    """A match takes `size` consecutive seats, one per player, side after side."""

    at: Column
    event: Column
    size: Column
    favoured: Column
    player: Column
    side: Column
    rank: Column
    score: Column  # NaN where unknown

    @classmethod
    def of(cls, matches: Sequence[Match]) -> "Matches":
        rows = [(match.at, match.event, sum(map(len, match.sides)), match.favoured) for match in matches]
        seats = [
            (player, side, match.ranks[side], match.scores[side] if match.scores else None)  # None becomes NaN
            for match in matches
            for side, players in enumerate(match.sides)
            for player in players
        ]
        columns = [*zip(*rows, strict=True), *zip(*seats, strict=True)] or [()] * len(COLUMNS)
        return cls(*map(np.array, columns, COLUMNS.values()))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> "Matches":
        if len(parts) < 2:
            return parts[0] if parts else cls.of([])
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in COLUMNS))

    def __len__(self) -> int:
        return len(self.at)

    @cached_property
    def starts(self) -> Column:
        """Each match's first seat, then the number of seats."""
        if len(self.player) == 2 * len(self):
            return np.arange(0, len(self.player) + 1, 2)
        return np.concatenate(([0], np.cumsum(self.size, dtype=np.int64)))

    def per_seat(self, column: Column) -> Column:
        return np.repeat(column, self.size)

    def holding(self, seats: Column) -> Column:
        """Positions of the matches in which the mask `seats` marks at least one seat."""
        return distinct(np.searchsorted(self.starts, np.flatnonzero(seats), "right") - 1)

    def with_repeats(self) -> Column:
        """Positions of the matches that seat a player twice."""
        if len(self.player) == 2 * len(self):
            return np.flatnonzero(self.player[::2] == self.player[1::2])
        seats = np.sort(self.per_seat(np.arange(len(self))) << 32 | self.player)
        return distinct(seats[1:][seats[1:] == seats[:-1]] >> 32)

    def cut(self, start: int, stop: int) -> "Matches":
        stop = min(stop, len(self))
        if start == 0 and stop == len(self):
            return self
        return self._select(slice(start, stop), slice(self.starts[start], self.starts[stop]))

    def take(self, which: Column) -> "Matches":
        """The matches at the given positions, or under the given mask."""
        size = self.size[which].astype(np.int64)
        seats = np.repeat(self.starts[:-1][which] - (np.cumsum(size) - size), size)
        seats += np.arange(len(seats))
        return self._select(which, seats)

    def in_order(self) -> "Matches":
        """By time played, then by event."""
        if len(self) < 2:
            return self
        later = np.diff(self.at)
        if np.all((later > 0) | ((later == 0) & (np.diff(self.event) > 0))):
            return self
        return self.take(np.lexsort((self.event, self.at)))

    def renumbered(self, players: Column) -> "Matches":
        return replace(self, player=players.astype(np.int32, copy=False))

    def pieces(self, seats: int) -> Iterator["Matches"]:
        """Consecutive runs of about `seats` seats."""
        edges = np.searchsorted(self.starts[:-1], np.arange(0, len(self.player), seats)).tolist()
        for start, stop in zip(edges, [*edges[1:], len(self)], strict=False):
            if start < stop:
                yield self.cut(start, stop)

    def __getitem__(self, index: int) -> Match:
        return next(iter(self.cut(index, index + 1)))

    def __iter__(self) -> Iterator[Match]:
        player, side, rank, score = (getattr(self, name).tolist() for name in PER_SEAT)
        seat = 0
        for at, event, size, favoured in zip(*(getattr(self, n).tolist() for n in PER_MATCH), strict=True):
            sides: list[list[int]] = []
            ranks: list[int] = []
            scores: list[float | None] = []
            for i in range(seat, seat + size):
                if i > seat and side[i] == side[i - 1]:
                    sides[-1].append(player[i])
                    continue
                sides.append([player[i]])
                ranks.append(rank[i])
                scores.append(None if isnan(score[i]) else score[i])
            seat += size
            yield Match(at, sides, ranks, scores, favoured, event)

    def _select(self, matches: Any, seats: Any) -> "Matches":
        return Matches(
            *(getattr(self, name)[matches] for name in PER_MATCH),
            *(getattr(self, name)[seats] for name in PER_SEAT),
        )
