"""How good a history's forecasts are. The kernel makes and scores them; this only adds them up."""

from math import log

import numpy as np

from ...ledger.packed import Column
from ..answers.tuning import Bin, Score
from ..core import Table
from ..core.model import BINS
from ..core.table import Forecaster
from ..history.positions import START, Position
from ..history.replay import walk
from ..history.timeline import Timeline
from .variants import Counted

NEWCOMER = 10  # a player is one until they have played this many matches


class MatchScores:
    """Each match's scores, for the matches after one position and up to another. Nothing later is looked at."""

    def __init__(self, history: Timeline, after: Position, cut: Position) -> None:
        table, forecaster = Table(), Forecaster()
        # Earlier matches are forecast too, since that is how the kernel learns a period's opening values.
        for _ in walk(history, table, START, after, shown=cut, forecaster=forecaster):
            pass
        earlier = table.guards
        forecaster.bands[:] = 0
        self._parts = [forecaster.scores for _ in walk(history, table, after, cut, shown=cut, forecaster=forecaster)]
        self._bands = forecaster.bands
        self.loss = self._column("loss")
        self.guards = {name: count - earlier[name] for name, count in table.guards.items()}

    def _column(self, name: str) -> Column:
        return np.concatenate([part[name] for part in self._parts])

    def score(self, which: Column | slice = slice(None)) -> Score:
        decided = self._column("decided")[which].sum()
        return Score(
            matches=len(self.loss[which]),
            log_loss=self.loss[which].mean(),
            brier=self._column("brier")[which].mean(),
            accuracy=self._column("right")[which].sum() / decided if decided else None,
        )

    def coin(self) -> Score:
        decided = self._column("decided").mean()
        return Score(matches=len(self.loss), log_loss=log(2), brier=decided / 4, accuracy=0.5 if decided else None)

    def calibration(self) -> list[Bin]:
        return [
            Bin(
                low=(BINS + i) / (2 * BINS),
                high=(BINS + i + 1) / (2 * BINS),
                matches=weight,
                expected=expected / weight,
                observed=observed / weight,
            )
            for i, (weight, expected, observed) in enumerate(self._bands.tolist())
            if weight
        ]


def log_loss(history: Timeline, after: Position, through: Position) -> float:
    return float(MatchScores(history, after, through).loss.mean())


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
