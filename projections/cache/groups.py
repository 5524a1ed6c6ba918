"""Which players are linked by matches, however indirectly. Ratings of unlinked groups cannot be compared."""

import numpy as np

from ...ledger.packed import Column, Matches
from ..history.positions import START, Position
from ..history.scenario import Scenario
from ..history.timeline import Timeline
from .matches import StoredMatches


class Groups:
    def __init__(self, timeline: Timeline, through: Position, count: int) -> None:
        """Seeded players are linked from the start, as their ratings came from one list."""
        self.labels = np.arange(count, dtype=np.int32)  # for each player, the lowest number in their group
        seeded = timeline.scenario.seeds["player"]
        self.labels[seeded] = seeded.min(initial=count)
        for chunk in timeline.matches(START, through):
            self.link(chunk)

    def grow(self, count: int) -> None:
        self.labels = np.concatenate([self.labels, np.arange(len(self.labels), count, dtype=np.int32)])

    def link(self, matches: Matches) -> None:
        """Join the groups of each two neighbouring seats of a match."""
        seats = self.labels[matches.player]
        apart = seats[:-1] != seats[1:]
        apart[matches.starts[1:-1] - 1] = False
        a, b = seats[:-1][apart], seats[1:][apart]
        while len(a):
            self.labels[np.maximum(a, b)] = np.minimum(a, b)
            while not np.array_equal(lower := self.labels[self.labels], self.labels):
                self.labels = lower
            a, b = self.labels[a], self.labels[b]
            a, b = a[a != b], b[a != b]

    def numbers(self) -> Column:
        """Each player's group, counted from 1 for the largest."""
        by_size = np.argsort(-np.bincount(self.labels, minlength=len(self.labels)), kind="stable")
        numbers = np.empty_like(by_size)
        numbers[by_size] = 1 + np.arange(len(by_size))
        return numbers[self.labels]


class PresentGroups:
    """The groups at the end of history, which new matches only add to."""

    def __init__(self) -> None:
        self._kept: tuple[Scenario, int, Groups] | None = None

    def of(self, timeline: Timeline, recorded: StoredMatches, event: int, count: int) -> Groups:
        """`timeline` is as now known, and `event` the last one."""
        if self._kept and self._kept[0] is timeline.scenario:
            _, known, groups = self._kept
            groups.grow(count)
            for chunk in recorded.recorded_between(known, event):
                groups.link(timeline.corrections.counted(chunk))
        else:
            groups = Groups(timeline, timeline.end, count)
        self._kept = timeline.scenario, event, groups
        return groups
