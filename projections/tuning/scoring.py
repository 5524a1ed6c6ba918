"""How good a history's forecasts are. The kernel makes them; this only adds them up."""

from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np

from ...ledger.packed import Column, Matches
from ..answers.tuning import Bin, Score
from ..core import Table
from ..history.positions import START, Position
from ..history.replay import walk
from ..history.timeline import Timeline
from .variants import Counted

NEWCOMER = 10  # a player is one until they have played this many matches
_SURE = 1e-9
_BINS = 10


class Pairs(NamedTuple):
    """A chunk's forecasts, one for each pair of sides."""

    match: Column
    chance: Column
    result: Column
    matches: int

    @classmethod
    def of(cls, chunk: Matches, forecasts: Column) -> "Pairs":
        match, chance, result = forecasts.T
        return cls(match, chance.clip(_SURE, 1 - _SURE), result, len(chunk))

    def mean(self, values: Column) -> Column:
        """For each match, the mean over its pairs."""
        if len(values) == self.matches:
            return values
        match = self.match.astype(np.intp)
        return np.bincount(match, values) / np.bincount(match)

    def weights(self) -> Column:
        """Each pair's part of its match."""
        match = self.match.astype(np.intp)
        return 1.0 / np.bincount(match)[match]

    def losses(self) -> Column:
        return self.mean(-self.result * np.log(self.chance) - (1 - self.result) * np.log(1 - self.chance))


def _forecasts(history: Timeline, table: Table, after: Position, through: Position, cut: Position) -> Iterator[Pairs]:
    for chunk, forecasts in walk(history, table, after, through, shown=cut, forecast=True):
        yield Pairs.of(chunk, forecasts)


def log_loss(history: Timeline, through: Position) -> float:
    """The mean over the matches up to a position. Nothing later is looked at."""
    total, done = 0.0, 0
    for pairs in _forecasts(history, Table(), START, through, through):
        total += float(pairs.losses().sum())
        done += pairs.matches
    return total / done


class MatchScores:
    """Each match's scores, for the matches after one position and up to another."""

    def __init__(self, history: Timeline, after: Position, cut: Position) -> None:
        table = Table()
        # Earlier matches are forecast too, since that is how the kernel learns a period's opening values.
        for _ in _forecasts(history, table, START, after, cut):
            pass
        earlier = table.guards
        columns: list[list[Column]] = []
        self._bins = np.zeros((3, _BINS))
        for pairs in _forecasts(history, table, after, cut, cut):
            # Seen from the favourite, so that the order in which sides were listed changes nothing.
            lean = np.sign(pairs.chance - 0.5)
            chance, result = 0.5 + lean * (pairs.chance - 0.5), 0.5 + lean * (pairs.result - 0.5)
            decided = (pairs.result != 0.5).astype(float)
            measures = ((pairs.chance - pairs.result) ** 2, decided, decided * result)
            columns.append([pairs.losses(), *map(pairs.mean, measures)])
            place = np.minimum((np.nan_to_num(chance, nan=0.5) - 0.5) * 2 * _BINS, _BINS - 1).astype(np.intp)
            weights = pairs.weights()
            self._bins += [np.bincount(place, weights * values, _BINS) for values in (1.0, chance, result)]
        self.loss, self._brier, self._decided, self._right = map(np.concatenate, zip(*columns, strict=True))
        self.guards = {name: count - earlier[name] for name, count in table.guards.items()}

    def score(self, which: Column | slice = slice(None)) -> Score:
        decided = self._decided[which].sum()
        return Score(
            matches=len(self.loss[which]),
            log_loss=self.loss[which].mean(),
            brier=self._brier[which].mean(),
            accuracy=self._right[which].sum() / decided if decided else None,
        )

    def coin(self) -> Score:
        decided = self._decided.mean()
        return Score(matches=len(self.loss), log_loss=log(2), brier=decided / 4, accuracy=0.5 if decided else None)

    def calibration(self) -> list[Bin]:
        return [
            Bin(
                low=(_BINS + i) / (2 * _BINS),
                high=(_BINS + i + 1) / (2 * _BINS),
                matches=weight,
                expected=expected / weight,
                observed=observed / weight,
            )
            for i, (weight, expected, observed) in enumerate(self._bins.T.tolist())
            if weight
        ]


def with_newcomer(counted: Counted) -> Column:
    """Which matches have a newcomer in them. It depends on no setting, so splits compare like with like."""
    played = np.zeros(max(int(chunk.player.max()) for chunk in counted.chunks) + 1, np.int64)
    found: list[Column] = []
    for chunk in counted.chunks:
        seats = np.flatnonzero(played[chunk.player] < NEWCOMER)
        seats = seats[np.argsort(chunk.player[seats], kind="stable")]
        players = chunk.player[seats]
        new = np.zeros(len(chunk.player), bool)
        new[seats] = played[players] + np.arange(len(seats)) - players.searchsorted(players) < NEWCOMER
        np.add.at(played, players, 1)
        found.append(np.logical_or.reduceat(new, chunk.starts[:-1]))
    return np.concatenate(found)
