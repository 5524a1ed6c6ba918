"""A match that has not been played: its chances, how even it is, and the points at stake."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...ledger.packed import Matches
from .maths import chance, damping, discount, edge
from .model import PLAYER, SCALE, Player, Rules
from .table import Array, Setup, Table

Lineup = Sequence[Sequence[Player]]


class Odds(NamedTuple):
    expected: list[float]  # each side's mean expected score against the others
    quality: float


class Stake(NamedTuple):
    """Rating points for finishing above every other side, level with them all, and below them all."""

    win: float
    draw: float
    loss: float


def odds(sides: Lineup, rules: Rules, favoured: int = -1) -> Odds:
    """Quality is 4p(1 − p) averaged over what the true chance p may be, and over the pairs of sides.

    p(1 − p) is the slope of the logistic curve, so its mean is about the forecast's slope: g·P(1 − P).
    Even teams of very uneven players make a poor game, so the spread within both is discounted by g as well.
    """
    totals, quality = [0.0] * len(sides), 0.0
    for (a, mu, variance, spread), (b, other_mu, other_variance, other_spread) in combinations(_means(sides), 2):
        score = chance(mu - other_mu + edge(a, b, favoured, rules), variance + other_variance, rules)
        totals[a] += score
        totals[b] += 1.0 - score
        quality += damping(variance + other_variance, rules) * score * (1.0 - score) * discount(spread + other_spread)
    others = len(sides) - 1
    return Odds([total / others for total in totals], 8.0 * quality / (len(sides) * others))


def _means(sides: Lineup) -> Iterator[tuple[int, float, float, float]]:
    """Each side's place, its mean, the variance of that mean, and the variance of its ratings about it."""
    for i, side in enumerate(sides):
        mu = sum(p.mu for p in side) / len(side)
        yield i, mu, sum(p.variance for p in side) / len(side) ** 2, sum((p.mu - mu) ** 2 for p in side) / len(side)


def excerpt(table: Table, setup: Setup, numbers: Sequence[int]) -> tuple[Table, Setup]:
    """A copy of some players, renumbered from 0. Those for whom the table has no row are newcomers."""
    chosen, seeded = np.array(numbers, np.int64), setup.seeds.reshape(-1, 3)
    rows, seeds = np.zeros(len(chosen), PLAYER), np.full((len(chosen), 3), np.nan)
    for own, source in ((rows, table.players), (seeds, seeded)):
        own[chosen < len(source)] = source[chosen[chosen < len(source)]]
    return Table(rows, table.period), Setup(setup.rules, seeds=seeds.ravel())


def stakes(table: Table, setup: Setup, sizes: Sequence[int], favoured: int, at: int) -> list[Stake]:
    """For each player of an excerpt, who fill sides of the given sizes in order.

    The result changes only a player's surprise, by a sum over the other sides. So there is no need to play
    the match once for each side: start with all level, and halve the tied groups until none is left. Each
    halving settles some of a player's comparisons, all one way, and together they add up to a clean win.
    """
    rules, start = setup.rules, table.copy()
    held = setup
    if rules.live:  # keep the kernel from applying the surprise at once
        start.age(rules, at)
        held = setup._replace(rules=rules._replace(live=False, per_tick=0.0))
    side = np.repeat(np.arange(len(sizes), dtype=np.int16), sizes)

    def played(ranks: Array) -> Table:
        players = np.arange(len(side))
        match = Matches.build(at=[at], size=[len(side)], favoured=[favoured], player=players, side=side, rank=ranks)
        after = start.copy()
        after.play(held, match, at)
        return after

    level = played(np.zeros_like(side))
    drawn = level.players["surprise"].copy()
    halved = [played(side >> bit).players["surprise"] for bit in reversed(range((len(sizes) - 1).bit_length()))]
    swing = np.abs(np.diff([drawn, *halved], axis=0)).sum(axis=0)
    before = [table.preview(setup, number, at).mu for number in range(len(side))]
    changes: list[list[float]] = []
    for surprise in (drawn + swing, drawn, drawn - swing):
        level.players["surprise"] = surprise
        changes.append([SCALE * (level.preview(setup, n, at).mu - mu) for n, mu in enumerate(before)])
    return [Stake(*row) for row in zip(*changes, strict=True)]
