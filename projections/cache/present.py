"""A pool as now known, with its latest table kept in memory so that one more match costs one more step."""

from collections.abc import Callable

from ...ledger.packed import Matches
from ..core import Table
from ..history.positions import END, Position, position
from ..history.replay import advance
from ..history.timeline import Timeline
from .snapshots import Reached


class Present:
    def __init__(self, timeline: Timeline, reached: Reached | None = None) -> None:
        """`reached` must be true of the timeline as far as it goes."""
        self.timeline, self.reached = timeline, reached

    @property
    def head(self) -> Table | None:
        """The table at the end of history, if that is at hand."""
        return self.reached.table if self.reached and self.reached.position >= self.timeline.end else None

    def reach_end(self, start: Callable[[], Reached]) -> Table:
        """Work the head out if need be, from `start` if there is nothing in memory."""
        if head := self.head:
            return head
        table, after = self.reached or start()
        self.reached = None  # it is half moved, if the replay is interrupted
        self.reached = Reached(advance(self.timeline, table, after, self.timeline.end), self.timeline.end)
        return table

    def before(self, first_change: Position) -> Reached | None:
        """What is in memory, if it is still true after a change from a position on."""
        return self.reached if self.reached and self.reached.position < first_change else None

    def takes(self, match: Matches) -> bool:
        """Whether one more match can be played on the head as it stands, because nothing later depends on it."""
        at, timeline = int(match.at[0]), self.timeline
        if not (self.reached and self.head):
            return False
        if at >= self.reached.position[0]:
            return True
        stops = timeline.scenario.stops
        if stops and at < stops[-1].position[0]:
            return False
        if not timeline.live and timeline.periods.end(at) is not None:
            return False
        players = self.reached.table.players
        seen = players[match.player[match.player < len(players)]]
        return not ((seen["last"] > at) & (seen["matches"] > 0)).any()

    def add(self, matches: Matches) -> None:
        """Take in sorted matches, just before the timeline's source does."""
        timeline = self.timeline
        counted = timeline.corrections.counted(matches)
        if not len(counted):
            return
        first = position(counted, 0)
        if self.reached and len(counted) == 1 and self.takes(counted):
            table = self.reached.table
            table.reserve(max(counted.player.tolist()) + 1)
            table.play(timeline.scenario.setup_at(END), counted, first[0])
            self.reached = Reached(table, max(self.reached.position, first))
        else:
            self.reached = self.before(first)
        self.timeline = Timeline(timeline.scenario, timeline.recorded, timeline.bounds_with(counted))
