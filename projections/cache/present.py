"""A pool as now known, with its latest table kept in memory so that one more match costs one more step."""

from collections.abc import Callable

from ...ledger.packed import Match, Matches
from ..core import Table
from ..history.positions import END, Position, position
from ..history.replay import advance
from ..history.timeline import Timeline
from .snapshots import Reached

# More matches than this are left to a replay, which takes snapshots on its way.
MOST_AT_ONCE = 1000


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

    def takes(self, match: Match) -> bool:
        """Whether one more match can be played on the head as it stands, because nothing later depends on it."""
        at, timeline = match.at, self.timeline
        if not (self.reached and self.head):
            return False
        if at >= self.reached.position[0]:
            return True
        stops = timeline.scenario.stops
        if stops and at < stops[-1].position[0]:
            return False
        if not timeline.live and timeline.periods.end(at) is not None:
            return False
        rows = self.reached.table.players
        last, matches = rows["last"], rows["matches"]
        seen = (player for player in map(timeline.corrections.who, match.players) if player < len(rows))
        return not any(last[player] > at and matches[player] for player in seen)

    def takes_all(self, counted: Matches) -> bool:
        """As `takes`, for sorted matches."""
        if len(counted) and self.reached and self.head and counted.at[0] >= self.reached.position[0]:
            return True
        return all(map(self.takes, counted))

    def add(self, matches: Matches) -> None:
        """Take in sorted matches, just before the timeline's source does."""
        timeline = self.timeline
        counted = timeline.corrections.counted(matches)
        if not len(counted):
            return
        bounds = timeline.bounds_with(counted)
        if self.reached and len(counted) <= MOST_AT_ONCE and self.takes_all(counted):
            table = self.reached.table
            table.reserve(max(counted.player.tolist()) + 1)
            table.play(timeline.scenario.setup_at(END), counted, int(counted.at[-1]))
            self.reached = Reached(table, max(self.reached.position, bounds.last_match))
        else:
            self.reached = self.before(position(counted, 0))
        self.timeline = Timeline(timeline.scenario, timeline.recorded, bounds)
