"""Matches, results and peaks counted from the start of a season, or from any date."""

import numpy as np

from ...ledger import events, times
from ...ledger.advice import Remedy, call
from ...ledger.errors import NotFoundError
from ...ledger.packed import Column, padded
from ...ledger.times import Moment
from ..history.positions import BEFORE, INTERVENTION, Position
from ..history.replay import advance
from ..history.timeline import Timeline
from .standings import Standings

SEASON = "season"
RECORD = np.dtype([("matches", "<i8"), ("wins", "<i8"), ("draws", "<i8"), ("peak", "<f8")])


def start_of(since: Moment, timeline: Timeline, cut: Position) -> Position:
    """A date's beginning or, for "season", that of the last season to have started by `cut`."""
    if since != SEASON:
        return times.instant(since, timeline.zone), BEFORE
    stops = timeline.scenario.stops
    starts = [stop.shown for stop in stops if isinstance(stop.event, events.SeasonStarted) and stop.shown <= cut]
    if not starts:
        raise NotFoundError(
            "No season had started by then.", Remedy("Give a date, or start one with ", call("season"), ".")
        )
    return max(starts)[0], INTERVENTION


def records_since(standings: Standings, start: Position) -> Column:
    """A row for each player. A peak is at least the rating that they had at the start."""
    start, timeline, count = min(start, standings.position), standings.timeline, standings.count
    table = standings.pool.table_at(timeline, start, standings.cut, own=True)
    before, started = table.players.copy(), table.players["matches"] > 0
    table.players["peak"][started] = table.players["mu"][started]
    after = advance(timeline, table, start, standings.position, shown=standings.cut).players
    records = np.zeros(count, RECORD)
    for name in ("matches", "wins", "draws"):
        records[name] = padded(after[name], count) - padded(before[name], count)
    records["peak"] = padded(after["peak"], count)
    return records
