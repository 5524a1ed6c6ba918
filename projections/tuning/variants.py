"""Timelines held in memory, which many threads can replay without touching the file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...ledger.packed import Column
from ..history.corrections import Corrections
from ..history.match_sources import MemoryMatches
from ..history.periods import Periods
from ..history.positions import START, Position
from ..history.timeline import Timeline


class Counted(MemoryMatches):
    """The matches that count, with corrections applied. Make it inside a transaction."""

    def __init__(self, timeline: Timeline, through: Position) -> None:
        super().__init__(timeline.matches(START, through))
        self.at: Column = np.concatenate([np.empty(0, np.int64), *(chunk.at for chunk in self.chunks)])


def in_memory(timeline: Timeline, counted: Counted) -> Timeline:
    closes = timeline.periods.closes
    if len(counted.at) and not timeline.live:
        # A match is forecast from its own period's start, whether or not that close is on record yet.
        closes = np.union1d(closes, np.array(timeline.missing_closes(int(counted.at[-1])), np.int64))
    scenario = replace(timeline.scenario, periods=Periods(timeline.calendar, closes), corrections=Corrections())
    return Timeline(scenario, counted)


def varied(timeline: Timeline, values: Mapping[str, Any], start: int | None = None) -> Timeline:
    """As `Scenario.supposing`."""
    return Timeline(timeline.scenario.supposing(values, start), timeline.recorded)


def as_elo(timeline: Timeline) -> Timeline:
    return varied(timeline, {"algorithm": "elo"})
