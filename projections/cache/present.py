"""A pool as now known, with its latest table kept in memory so that one more match costs one more step."""

from collections.abc import Callable, Iterable
from itertools import takewhile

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
        if not (self.reached and self.head):
            return False
        if match.at >= self.reached.position[0]:
            return True
        seats = ((player, match.at) for player in map(self.timeline.corrections.who, match.players))
        return _is_independent(self.timeline, self.reached.table, match.at, seats)

    def takes_all(self, counted: Matches) -> bool:
        """As `takes`, for sorted matches."""
        return bool(self.reached and self.head and can_join(self.timeline, self.reached, counted))

    def add(self, matches: Matches) -> bool:
        """Take in sorted matches, just before the timeline's source does. Returns whether the head took them."""
        timeline = self.timeline
        counted = timeline.corrections.counted(matches)
        if not len(counted):
            return False
        bounds = timeline.bounds_with(counted)
        taken = len(counted) <= MOST_AT_ONCE and self.takes_all(counted)
        if self.reached and taken:
            join(timeline, self.reached.table, counted)
            self.reached = Reached(self.reached.table, max(self.reached.position, bounds.last_match))
        else:
            self.reached = self.before(position(counted, 0))
        self.timeline = Timeline(timeline.scenario, timeline.recorded, bounds)
        return taken


def can_join(timeline: Timeline, reached: Reached, counted: Matches) -> bool:
    """Whether playing sorted matches on a table that lacks them gives what a replay with them would."""
    if not len(counted) or (first := counted.at.item(0)) >= reached.position[0]:
        return True
    seats = zip(counted.player.tolist(), counted.per_seat(counted.at).tolist(), strict=True)
    return _is_independent(timeline, reached.table, first, seats)


def join(timeline: Timeline, table: Table, counted: Matches) -> None:
    table.reserve(max(counted.player.tolist()) + 1)
    table.play(timeline.scenario.setup_at(END), counted, counted.at.item(-1))


def _is_independent(timeline: Timeline, table: Table, first: int, seats: Iterable[tuple[int, int]]) -> bool:
    """Whether nothing in a table depends on matches from `first` on, which seat each player at an instant."""
    touched: dict[int, int] = {}  # players whom a later intervention names, and the latest instant of one
    for stop in takewhile(lambda stop: stop.position[0] > first, reversed(timeline.scenario.stops)):
        if not (stop.event and stop.event.named):  # it concerns everybody
            return False
        touched = dict.fromkeys(stop.event.named, stop.position[0]) | touched
    if not timeline.live and timeline.periods.end(first) is not None:
        return False
    count, last, matches = len(table.players), table.players["last"].item, table.players["matches"].item
    return not any(
        touched.get(player, at) > at or (player < count and last(player) > at and matches(player))
        for player, at in seats
    )
