"""Whether the order of a sheet's rows is still that of their matches, where that changes ratings."""

import numpy as np

from ...ledger import times
from ...ledger.packed import Column, Matches
from ..history.timeline import Timeline


def out_of_order(timeline: Timeline, rows: Matches, matches: Column, movable: Column) -> set[int]:
    """The rows that would have to be entered afresh for each player's matches of one instant to follow the sheet.

    `matches` has the event of each row's match, or 0 for a row that is new and so comes after them all.
    """
    turns = np.where(matches > 0, matches, times.FOREVER)
    order = np.argsort(rows.at, kind="stable")
    inverted = (np.diff(rows.at[order]) == 0) & (np.diff(turns[order]) < 0)
    if not inverted.any():
        return set()
    suspects = np.flatnonzero(np.isin(rows.at, rows.at[order[1:][inverted]]) & _order_matters(timeline, rows))
    latest: dict[tuple[int, int], int] = {}  # for each instant and player, the latest turn so far
    moved: set[int] = set()
    for row, match in zip(suspects.tolist(), timeline.corrections.unified(rows.take(suspects)), strict=True):
        turn, seats = int(turns[row]), [(match.at, player) for player in match.players]
        if turn < max(latest.get(seat, 0) for seat in seats) and movable[row]:
            moved.add(row)
            turn = times.FOREVER
        latest |= {seat: max(turn, latest.get(seat, 0)) for seat in seats}
    return moved


def only_order(timeline: Timeline, rows: Matches) -> bool:
    """Whether the rows all share one instant, so that nothing but their order says which counts first."""
    if not len(rows) or rows.at.min() < rows.at.max():
        return False
    return bool(np.bincount(rows.player).max() > 1 and _order_matters(timeline, rows).any())


def _order_matters(timeline: Timeline, rows: Matches) -> Column:
    """It does in live mode, and otherwise in a period in which somebody plays more than `max_batch`."""
    limits = [limit for era in timeline.scenario.eras if (limit := era.settings.number("max_batch"))]
    if timeline.live or not limits:
        return np.full(len(rows), timeline.live)
    periods = timeline.periods.closes.searchsorted(rows.at, "right")
    seats, counts = np.unique(rows.per_seat(periods) << 32 | rows.player, return_counts=True)
    return np.isin(periods, seats[counts > min(limits)] >> 32)
