"""One rating period from plain Python values, for use without a ledger."""

from collections.abc import Hashable, Iterable, Mapping
from math import isfinite
from typing import NamedTuple, TypeVar

import numpy as np

from ...ledger.packed import Matches
from . import model
from .table import Setup, Table

Key = TypeVar("Key", bound=Hashable)


class Rating(NamedTuple):
    rating: float = 1500.0
    rd: float = 350.0
    volatility: float = 0.06


def rate(
    ratings: Mapping[Key, Rating], games: Iterable[tuple[Key, Key, float]], rules: model.Rules | None = None
) -> dict[Key, Rating]:
    """Everyone's values after one period of games, each given as (a, b, a's score of 1, 0.5 or 0).

    Players missing from `ratings` start at the initial values. Without `rules`, this is the bare paper.
    """
    numbers = {key: number for number, key in enumerate(ratings)}
    table = Table()
    table.reserve(len(numbers))
    for number, (key, (rating, rd, volatility)) in enumerate(ratings.items()):
        if not (isfinite(rating + rd + volatility) and rd > 0 and volatility > 0):
            raise ValueError(f"{key!r} needs a finite rating and a positive RD and volatility")
        row = table.players[number]
        row["mu"], row["variance"], row["drift"] = model.to_mu(rating), model.to_variance(rd), volatility**2
        row["matches"] = row["seeded"] = 1
    players: list[int] = []
    ranks: list[int] = []
    for a, b, score in games:
        if a == b or score not in (0, 0.5, 1):
            raise ValueError(f"A game needs two players and a score of 1, 0.5 or 0, not {(a, b, score)!r}")
        players += numbers.setdefault(a, len(numbers)), numbers.setdefault(b, len(numbers))
        ranks += score < 0.5, score > 0.5
    count = len(players) // 2
    matches = Matches.build(at=[0] * count, size=[2] * count, player=players, side=[0, 1] * count, rank=ranks)
    setup = Setup(rules or model.rules(), np.ones(1, "q"))
    table.reserve(len(numbers))
    table.play(setup, matches, 1)
    after = {key: table.player(setup, number, 0) for key, number in numbers.items()}
    return {k: Rating(model.to_rating(p.mu), model.to_rd(p.variance), p.drift**0.5) for k, p in after.items()}
