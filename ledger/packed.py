"""Many matches as packed columns: the form in which they are read, cached and replayed.

The fields of `Matches` are the one specification of a match's columns. The kernel and the caches follow it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import accumulate, groupby, pairwise
from math import isnan, nan
from types import MappingProxyType
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Column = NDArray[Any]

LEAST_SHARE = 1e-9  # a smaller one counts as 0, as its square could vanish in the maths
NO_DAY = -(2**31)  # the day of something that was given a time, and not a bare date


def distinct(values: Column) -> Column:
    """As np.unique, whose first call spends longer on imports than most questions take."""
    values = np.sort(values)
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def padded(column: Column, count: int) -> Column:
    """Exactly `count` items, with zeros for players that a table has no room for yet."""
    return column[:count] if len(column) >= count else np.pad(column, (0, count - len(column)))


class Match(NamedTuple):
    """One match, with players by number. A field that is named like a per-match column of `Matches` is that column."""

    at: int
    sides: Sequence[Sequence[int]]
    ranks: Sequence[int]
    scores: Sequence[float | None] | None = None
    favoured: int = -1
    event: int = 0
    day: int = NO_DAY
    tournament: int = 0
    weight: float = 1.0
    left: Collection[int] = ()  # the players who abandoned it
    shares: Mapping[int, float] = MappingProxyType({})  # what part of it a player played, where that is not all
    games: Sequence[float] = ()  # what each side won, in a match of sets

    @property
    def players(self) -> list[int]:
        return [player for side in self.sides for player in side]

    @property
    def absent(self) -> set[int]:
        """The players whose share of it is 0."""
        return {player for player, share in self.shares.items() if share < LEAST_SHARE}

    @property
    def all_scores(self) -> list[float | None]:
        """A score or None for each side."""
        return list(self.scores or [None] * len(self.sides))

    @property
    def position(self) -> tuple[int, int]:
        return self.at, self.event

    def fits(self) -> bool:
        """Whether it has a result for each side. Undoing only one of its amendments could leave it without."""
        sides = len(self.sides)
        return len(self.ranks) == len(self.all_scores) == sides > self.favoured and len(self.games) in (0, sides)

    def with_sides(self, kept: Sequence[int]) -> "Match":
        """With only these of its sides, in this order."""
        scores = self.all_scores
        return self._replace(
            sides=[self.sides[i] for i in kept],
            ranks=[self.ranks[i] for i in kept],
            scores=[scores[i] for i in kept],
            favoured=kept.index(self.favoured) if self.favoured in kept else -1,
            games=[self.games[i] for i in kept] if self.games else (),
        )


def players_of(matches: Iterable[Match]) -> set[int]:
    return {player for match in matches for side in match.sides for player in side}


class ColumnSpec(NamedTuple):
    code: str  # numpy's, for its type
    default: float | None = None  # None where every match must give it
    per_seat: bool = False


@dataclass(frozen=True)
class Matches:
    """A match takes `size` consecutive seats, one per player, side after side."""

    at: Annotated[Column, ColumnSpec("q")]  # when it was played
    event: Annotated[Column, ColumnSpec("i", 0)]  # the event that recorded it
    day: Annotated[Column, ColumnSpec("i", NO_DAY)]  # its date, if given as one: `at` is that midnight
    size: Annotated[Column, ColumnSpec("h")]
    favoured: Annotated[Column, ColumnSpec("h", -1)]  # the side with the advantage, from 0, or -1
    tournament: Annotated[Column, ColumnSpec("i", 0)]  # its number, or 0
    weight: Annotated[Column, ColumnSpec("d", 1)]  # how much it counts
    player: Annotated[Column, ColumnSpec("i", per_seat=True)]
    side: Annotated[Column, ColumnSpec("h", per_seat=True)]
    rank: Annotated[Column, ColumnSpec("h", per_seat=True)]
    score: Annotated[Column, ColumnSpec("d", nan, per_seat=True)]  # NaN where unknown
    left: Annotated[Column, ColumnSpec("?", False, per_seat=True)]  # the player abandoned the match
    share: Annotated[Column, ColumnSpec("d", 1, per_seat=True)]  # what part of it they played
    games: Annotated[Column, ColumnSpec("d", nan, per_seat=True)]  # won by their side, in a match of sets

    @classmethod
    def build(cls, **columns: Any) -> "Matches":
        """From sequences of any type of number. Columns that are left out take their defaults."""
        for name, spec in COLUMNS.items():
            if name in columns:
                columns[name] = np.asarray(columns[name], spec.code)
            else:
                columns[name] = np.full(len(columns["player" if spec.per_seat else "at"]), spec.default, spec.code)
        return cls(**columns)

    @classmethod
    def of(cls, matches: Sequence[Match]) -> "Matches":
        """The columns in which no match has anything to say are shared, and read-only."""
        size, player, side, rank = list[int](), list[int](), list[int](), list[int]()
        for match in matches:
            first = len(player)
            for number, own in enumerate(match.sides):
                player += own
                side += [number] * len(own)
                rank += [match.ranks[number]] * len(own)
            size.append(len(player) - first)
        given: dict[str, Any] = {"at": (), "player": player, "rank": rank}
        if len(player) != 2 * len(size):
            given |= {"size": size, "side": side}
        for name, values in zip(Match._fields, zip(*matches, strict=True), strict=False):
            if name in _SHARED and values.count(_SHARED[name]) < len(values):
                given[name] = values
            elif name in _BY_SEAT and any(values):
                column, of_seat = _BY_SEAT[name]
                given[column] = [of_seat(m, s, p) for m in matches for s, own in enumerate(m.sides) for p in own]
        columns = {name: np.array(values, COLUMNS[name].code) for name, values in given.items()}
        return cls(**default_columns(len(size), len(player)) | columns)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> "Matches":
        if len(parts) < 2:
            return parts[0] if parts else cls.of([])
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in COLUMNS))

    def __len__(self) -> int:
        return len(self.at)

    @property
    def all_duels(self) -> bool:
        return len(self.player) == 2 * len(self.at)

    @cached_property
    def starts(self) -> Column:
        """Each match's first seat, then the number of seats."""
        if self.all_duels:
            return np.arange(0, len(self.player) + 1, 2)
        return np.concatenate(([0], np.cumsum(self.size, dtype=np.int64)))

    def has(self, name: str) -> bool:
        """Whether a column holds anything but its default."""
        column, default = getattr(self, name), COLUMNS[name].default
        if default is None:
            return True
        if column.base is _long_defaults(name):
            return False
        return not np.isnan(column).all() if isnan(default) else bool((column != default).any())

    @property
    def plain(self) -> bool:
        """Whether all are duels with no weight, leavers or shares."""
        return self.all_duels and not (self.has("left") or self.has("weight") or self.has("share"))

    def per_seat(self, column: Column) -> Column:
        return np.repeat(column, self.size)

    def holding(self, seats: Column) -> Column:
        """Positions of the matches in which the mask `seats` marks at least one seat."""
        return distinct(np.searchsorted(self.starts, np.flatnonzero(seats), "right") - 1)

    def with_repeats(self) -> Column:
        """Positions of the matches that seat a player twice."""
        if self.all_duels:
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
        at, event = self.at, self.event
        if np.where(event[1:] > event[:-1], at[1:] >= at[:-1], at[1:] > at[:-1]).all():
            return self
        return self.take(np.lexsort((self.event, self.at)))

    def renumbered(self, players: Column) -> "Matches":
        return replace(self, player=players.astype(np.int32, copy=False))

    def retimed(self, at: Column) -> "Matches":
        return self if at is self.at else replace(self, at=at)

    def having(self, players: Sequence[int]) -> "Matches":
        """The matches that all of these players were in."""
        found = self
        for player in players:
            found = found.take(found.holding(found.player == player))
        return found

    def pieces(self, seats: int) -> Iterator["Matches"]:
        """Consecutive runs of about `seats` seats."""
        edges = np.searchsorted(self.starts[:-1], np.arange(0, len(self.player), seats)).tolist()
        for start, stop in zip(edges, [*edges[1:], len(self)], strict=False):
            if start < stop:
                yield self.cut(start, stop)

    def __getitem__(self, index: int) -> Match:
        return next(iter(self.cut(index, index + 1)))

    def __iter__(self) -> Iterator[Match]:
        player, side, rank, score = (column.tolist() for column in (self.player, self.side, self.rank, self.score))
        left, share, games = self.left.tolist(), self.share.tolist(), self.games.tolist()
        shared = zip(*(getattr(self, name).tolist() for name in _SHARED), strict=True)
        edges = pairwise(accumulate(self.size.tolist(), initial=0))
        for (start, stop), values in zip(edges, shared, strict=True):
            by_side = [list(seats) for _, seats in groupby(range(start, stop), side.__getitem__)]
            yield Match(
                sides=[[player[seat] for seat in seats] for seats in by_side],
                ranks=[rank[seats[0]] for seats in by_side],
                scores=[None if isnan(score[seats[0]]) else score[seats[0]] for seats in by_side],
                left=tuple(player[seat] for seat in range(start, stop) if left[seat]),
                shares={player[seat]: share[seat] for seat in range(start, stop) if share[seat] != 1},
                games=() if isnan(games[start]) else [games[seats[0]] for seats in by_side],
                **dict(zip(_SHARED, values, strict=True)),
            )

    def _select(self, matches: Any, seats: Any) -> "Matches":
        return Matches(*(getattr(self, name)[seats if spec.per_seat else matches] for name, spec in COLUMNS.items()))


COLUMNS: dict[str, ColumnSpec] = {name: kind.__metadata__[0] for name, kind in Matches.__annotations__.items()}
# The fields of a Match that are columns too, with their defaults.
_SHARED = {name: COLUMNS[name].default for name in Match._fields if name in COLUMNS and not COLUMNS[name].per_seat}
DUEL_COLUMNS = {"size": [2], "side": [0, 1]}  # what every duel has in these
# The columns that a payload holds under their own names, unless they have their defaults.
PLAIN_DETAILS = ("tournament", "weight")
# For the other fields of a Match that may be empty: the column, and its value for a side and a player. None is NaN.
_BY_SEAT: dict[str, tuple[str, Callable[[Match, int, int], Any]]] = {
    "scores": ("score", lambda match, side, _: match.scores[side] if match.scores else None),
    "left": ("left", lambda match, _, player: player in match.left),
    "shares": ("share", lambda match, _, player: match.shares.get(player, 1.0)),
    "games": ("games", lambda match, side, _: match.games[side] if match.games else None),
}


@lru_cache(8)  # single matches, and most chunks, are of a few sizes
def default_columns(count: int, seats: int) -> dict[str, Column]:
    """The columns that need not be given: those with a default and, for duels, DUEL_COLUMNS. They are shared."""
    optional = {name: spec for name, spec in COLUMNS.items() if spec.default is not None}
    columns = {name: _defaults(name, seats if spec.per_seat else count) for name, spec in optional.items()}
    if seats == 2 * count:
        for name, of_one in DUEL_COLUMNS.items():
            columns[name] = _read_only(np.tile(np.array(of_one, COLUMNS[name].code), count))
    return columns


def _defaults(name: str, length: int) -> Column:
    shared = _long_defaults(name)
    if length <= len(shared):
        return shared[:length]
    return _read_only(np.full(length, COLUMNS[name].default, shared.dtype))


@cache
def _long_defaults(name: str) -> Column:
    return _read_only(np.full(1 << 16, COLUMNS[name].default, COLUMNS[name].code))


def _read_only(column: Column) -> Column:
    column.flags.writeable = False
    return column
