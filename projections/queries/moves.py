"""Who differs between two states of a pool."""

from collections.abc import Iterable

import numpy as np

from ...ledger.names import Name
from ...ledger.packed import Column, padded
from ..answers.writes import Move
from ..core import model
from .ranking import highest, ranking_of
from .standings import Standings

UNMOVED = 1e-12  # on the internal scale: no more than a different order of summing


class Ratings:
    """A copy of everyone's rating, preview and rank, which a later write cannot disturb."""

    def __init__(self, standings: Standings, count: int) -> None:
        self.mu = standings.table.means(standings.setup, count)[:count]
        self.preview = np.full(count, np.nan)
        if len(standings.waiting):
            self.preview[standings.waiting] = standings.previews(standings.waiting)["mu"]
        self.exists = padded(standings.table.players["matches"] > 0, count) | ~np.isnan(self.preview)
        self.seeded = np.zeros(count, bool)
        self.seeded[standings.seeded] = True
        self.ranks = padded(ranking_of(standings).all_ranks, count)

    @property
    def latest(self) -> Column:
        return np.where(np.isnan(self.preview), self.mu, self.preview)


class Moves:
    def __init__(self, before: Ratings, after: Ratings, merged: Iterable[int]) -> None:
        """Those who were `merged` into others have not moved, but gone."""
        self._before, self._after = before, after
        # How far each player's rating or preview moved, whichever is further; 0 if neither did.
        distance = np.maximum(np.abs(after.mu - before.mu), np.abs(after.latest - before.latest))
        self.distance = np.where((before.exists | before.seeded | after.exists) & (distance > UNMOVED), distance, 0.0)
        self.distance[list(merged)] = 0

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.distance))

    def of(self, number: int, name: Name, pool: str) -> Move:
        before, after = self._before, self._after
        old, new = _rating(before.mu[number]), _rating(after.mu[number])
        return Move(
            player=name.key,
            name=name.name,
            pool=pool,
            before=old,
            after=new,
            change=new - old,
            rank_before=int(before.ranks[number]) or None,
            rank_after=int(after.ranks[number]) or None,
            preview_before=None if np.isnan(before.preview[number]) else _rating(before.preview[number]),
            preview_after=None if np.isnan(after.preview[number]) else _rating(after.preview[number]),
        )


def _rating(mu: float) -> float:
    return model.to_rating(float(mu))


def furthest(distance: Column, limit: int) -> list[int]:
    moved = np.flatnonzero(distance)
    return moved[highest(distance[moved], limit)].tolist()
