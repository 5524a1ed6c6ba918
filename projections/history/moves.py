"""Who differs between two states of a pool."""

from typing import Any

import numpy as np

from ...ledger.packed import Column
from ..core import model
from .standings import Standings, highest

UNMOVED = 1e-12  # on the internal scale: no more than a different order of summing


class Figures:
    """A copy of everyone's rating, preview and rank, which a later write cannot disturb."""

    def __init__(self, standings: Standings, count: int) -> None:
        self.mu = standings.table.means(standings.setup, count)[:count]
        self.preview = np.full(count, np.nan)
        if len(standings.waiting):
            self.preview[standings.waiting] = standings.previews(standings.waiting)["mu"]
        self.exists = padded(standings.table.players["matches"] > 0, count) | ~np.isnan(self.preview)
        self.ranks = padded(standings.ranking().all_ranks, count)

    @property
    def latest(self) -> Column:
        return np.where(np.isnan(self.preview), self.mu, self.preview)


def padded(column: Column, count: int) -> Column:
    """Exactly `count` items, with zeros for players that a table has no room for yet."""
    return column[:count] if len(column) >= count else np.pad(column, (0, count - len(column)))


def distances(before: Figures, after: Figures) -> Column:
    """How far each player's rating or preview moved, whichever is further; 0 if neither did."""
    distance = np.maximum(np.abs(after.mu - before.mu), np.abs(after.latest - before.latest))
    return np.where((before.exists | after.exists) & (distance > UNMOVED), distance, 0.0)


def furthest(distance: Column, limit: int | None) -> list[int]:
    moved = np.flatnonzero(distance)
    return moved[highest(distance[moved], len(moved) if limit is None else limit)].tolist()


def describe(before: Figures, after: Figures, numbers: list[int]) -> list[dict[str, Any]]:
    """The figures of a Move for each player."""
    columns: dict[str, list[Any]] = {}
    for when, figures in (("before", before), ("after", after)):
        columns[when] = model.to_rating(figures.mu[numbers]).tolist()
        columns[f"rank_{when}"] = [rank or None for rank in figures.ranks[numbers].tolist()]
        previews = model.to_rating(figures.preview[numbers]).tolist()
        columns[f"preview_{when}"] = [value if value == value else None for value in previews]
    columns["change"] = [b - a for a, b in zip(columns["before"], columns["after"], strict=True)]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
