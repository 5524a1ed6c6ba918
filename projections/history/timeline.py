"""A pool's history as it should have been: a scenario over a source of matches."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...ledger import times
from ...ledger.packed import NO_DAY, Matches
from .match_sources import MatchSource
from .positions import CLOSE, END, START, Position, position
from .scenario import Scenario


class Bounds(NamedTuple):
    first_match: Position
    last_match: Position
    latest_otherwise: int  # the latest close or intervention that counts toward the default moment


class Timeline:
    def __init__(self, scenario: Scenario, recorded: MatchSource, bounds: Bounds | None = None) -> None:
        """`bounds` spares reading the source for them, where the caller knows them already."""
        self.scenario, self.recorded = scenario, recorded
        self.periods, self.corrections = scenario.periods, scenario.corrections
        self.calendar, self.zone = scenario.periods.calendar, scenario.periods.calendar.zone
        self.settings, self.live = scenario.settings, scenario.live
        if bounds:
            self.first_match, self.last_match, self._latest_otherwise = bounds

    # Matches

    def matches(self, after: Position = START, through: Position = END) -> Iterator[Matches]:
        """The matches that count, in playing order, a chunk at a time."""
        for chunk in self.versions(after, through):
            if len(counted := self.corrections.counted(chunk)):
                yield counted

    def versions(self, after: Position = START, through: Position = END) -> Iterator[Matches]:
        """The latest version of each match that stands, before merges and annulments."""
        return self.corrections.versions(self.recorded, after, through)

    def backwards(self, through: Position = END) -> Iterator[Matches]:
        """As `matches`, the latest chunk first."""
        for after, last in reversed(self.recorded.spans()):
            yield from reversed(list(self.matches(after, min(last, through))))

    # Where history begins and ends

    @cached_property
    def first_match(self) -> Position:
        return next((position(chunk, 0) for chunk in self.matches()), END)

    @cached_property
    def last_match(self) -> Position:
        return next((position(chunk, -1) for chunk in self.backwards()), START)

    def bounds_with(self, counted: Matches) -> Bounds:
        """The bounds once the source has gained these matches. Ask before it has."""
        first, last = min(self.first_match, position(counted, 0)), max(self.last_match, position(counted, -1))
        return Bounds(first, last, self._latest_otherwise)

    @property
    def end(self) -> Position:
        """The position of the last thing that happened."""
        return max(self.last_match, self.scenario.end)

    @property
    def latest(self) -> int:
        """The default moment of a question. Closes that only came along with something else are left out."""
        return max(self.last_match[0], self._latest_otherwise)

    @property
    def last_rated(self) -> int:
        """When the last match was played, or the last intervention made."""
        return max([self.last_match[0], *(event.at for _, event in self.scenario.interventions)])

    @property
    def ends_with_a_day(self) -> bool:
        """Whether the default moment is a close at the end of a day, with nothing played or adjusted after it."""
        return self.latest > self.last_rated and times.at_instant(self.latest, self.zone).day != NO_DAY

    @cached_property
    def _latest_otherwise(self) -> int:
        latest = max([self.periods.last_asked, *(event.at for _, event in self.scenario.interventions)])
        brought = self.scenario.brought_closes
        for closed, first, last in np.sort(brought[brought["closed"] > self.last_match[0]])[::-1].tolist():
            if closed > latest:
                latest = max(latest, min(closed, self._close_after_last_of(first, last, closed)))
        return latest

    def _close_after_last_of(self, first: int, last: int, before: int) -> int:
        """The close that ends the period of the last match that counts among a range of events."""
        for chunk in self.backwards((before, CLOSE)):
            own = chunk.at[(chunk.event >= first) & (chunk.event <= last)]
            if len(own):
                end = self.periods.end(int(own[-1]))
                return times.NEVER if end is None else end
        return times.NEVER

    # Closes

    def next_close(self, at: Position) -> int:
        """When the calendar period ends that is open at a position; FOREVER if none will."""
        opened = max(self.periods.start(at), self.first_match[0])
        return self.calendar.end(opened) if opened < times.FOREVER else opened

    def missing_closes(self, through: int, first: int = times.FOREVER) -> list[int]:
        """The calendar's boundaries not yet recorded, from the first match (or `first`) to `through`."""
        return self.periods.missing(min(first, self.first_match[0]), through)
