"""Everybody's values at one moment: the official ones, and the previews of an unfinished period."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ...ledger.packed import Column, padded
from ..answers.common import Fields, Values
from ..cache.pool import Pool
from ..cache.snapshots import Reached
from ..core import Table, model
from ..core.model import Player, Rules
from ..history.positions import INTERVENTION, Position
from ..history.timeline import Timeline
from ..transaction import Reading


def values(player: Player, rules: Rules) -> Values:
    return Values(**value_fields(player, rules))


def value_fields(player: Player, rules: Rules) -> Fields:
    return {
        "rating": model.to_rating(player.mu),
        "rd": None if rules.algorithm == model.ELO else model.to_rd(player.variance),
        "volatility": player.drift**0.5 if rules.algorithm == model.GLICKO2 else None,
    }


def standings_at(
    tx: Reading, pool: Pool, timeline: Timeline, cut: Position, earlier: Reached | None = None
) -> "Standings":
    """Kept until the next event, as questions about one moment tend to come together."""
    return tx.projection.remembered((timeline, cut), lambda: Standings(tx, pool, timeline, cut, earlier))


class Standings:
    def __init__(
        self, tx: Reading, pool: Pool, timeline: Timeline, cut: Position, earlier: Reached | None = None
    ) -> None:
        self.pool, self.timeline, self.cut = pool, timeline, cut
        self.closed = timeline.periods.start(cut)
        self.position = cut if timeline.live else min(cut, (self.closed, INTERVENTION))
        self.settings, self.setup = timeline.scenario.settings_at(cut), timeline.scenario.setup_at(self.position)
        self.table = pool.table_at(timeline, self.position, cut, earlier=earlier)
        self.remembered = tx.projection.remembered

    @cached_property
    def open(self) -> Table | None:
        """The table with the unfinished period's matches, if there may be any."""
        if self.position == self.cut or self.timeline.last_match < self.position:
            return None
        return self.pool.table_at(self.timeline, self.cut, self.cut, earlier=Reached(self.table, self.position))

    @cached_property
    def waiting(self) -> Column:
        """The players who have a preview."""
        return np.flatnonzero(self.open.players["pending"]) if self.open else np.empty(0, np.int64)

    @cached_property
    def seeded(self) -> Column:
        """The players who are listed at their seed, having no rated match yet."""
        seeds, matches = self.timeline.scenario.seeds, self.table.players["matches"]
        listed = seeds["player"][seeds["listed"] > 0]
        return listed[padded(matches, listed.max(initial=-1) + 1)[listed] == 0]

    @cached_property
    def count(self) -> int:
        """Every player who has a rating has a number below this."""
        return max(len(self.table.players), int(self.seeded.max(initial=-1)) + 1)

    def column(self, name: str) -> Column:
        return padded(self.table.players[name], self.count)

    @property
    def means(self) -> Column:
        return self.table.means(self.setup, self.count)[: self.count] if len(self.seeded) else self.column("mu")

    def player(self, number: int) -> Player:
        """The official values."""
        return self.table.player(self.setup, number, self.cut[0])

    def preview(self, number: int) -> Player | None:
        if self.open and number < len(self.open.players) and self.open.players[number]["pending"]:
            return self.open.preview(self.setup, number, self.cut[0])
        return None

    def previews(self, numbers: Sequence[int] | Column) -> Column:
        """The rows that these players, who are waiting, would have if the period closed now."""
        assert self.open
        return self.open.previews(self.setup.rules, numbers)

    @cached_property
    def variances(self) -> Column:
        variances = padded(self.table.variances(self.setup.rules, self.cut[0]), self.count)
        seeds = self.setup.seeds[1::3][self.seeded]
        variances[self.seeded] = np.nan_to_num(seeds, nan=self.setup.rules.initial_variance)
        return variances

    @cached_property
    def _provisional_above(self) -> float:
        limit = self.settings.number("provisional_rd")
        return np.inf if limit is None or self.settings.algorithm == "elo" else model.to_variance(limit)

    def variance_limit(self, matches: Any, teammates: Any) -> Any:
        """The highest variance that earns a rank. Team results say less, so it grows with the size of sides."""
        return self._provisional_above * (1 + teammates / (matches + (matches == 0)))
