"""A history of only some of the matches, or with other weights: a filter over a source."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...ledger.packed import Column, Matches
from .match_sources import Extent, MatchSource
from .positions import END, START, Position
from .timeline import Timeline

Test = Callable[[Matches], Column]  # a mask of the matches that pass


@dataclass(frozen=True)
class Selection:
    """With its defaults, it lets everything through."""

    only: tuple[Test, ...] = ()  # a match must pass all of these,
    without: tuple[Test, ...] = ()  # and none of these
    weigh: tuple[tuple[Test, float], ...] = ()  # each that it passes multiplies its weight

    def applied(self, matches: Matches) -> Matches:
        keep = np.ones(len(matches), bool)
        for test in self.only:
            keep &= test(matches)
        for test in self.without:
            keep &= ~test(matches)
        matches = matches if keep.all() else matches.take(keep)
        for test, factor in self.weigh:
            matches = replace(matches, weight=np.where(test(matches), matches.weight * factor, matches.weight))
        return matches

    def of(self, timeline: Timeline) -> Timeline:
        if self == EVERY_MATCH:
            return timeline
        # The latest version of an amended match is held by the corrections, and not by the source.
        corrections = replace(timeline.corrections, amended=self.applied(timeline.corrections.amended))
        return Timeline(replace(timeline.scenario, corrections=corrections), SelectedMatches(timeline.recorded, self))


EVERY_MATCH = Selection()


class SelectedMatches:
    def __init__(self, source: MatchSource, selection: Selection) -> None:
        self._source, self._selection = source, selection

    def read(self, after: Position = START, through: Position = END) -> Iterator[Matches]:
        for chunk in self._source.read(after, through):
            if len(selected := self._selection.applied(chunk)):
                yield selected

    def spans(self) -> list[tuple[Position, Position]]:
        return self._source.spans()

    def extent(self, after: Position, through: Position) -> Extent:
        """How many seats pass is not known until they are read."""
        return self._source.extent(after, through)._replace(seats=0)
