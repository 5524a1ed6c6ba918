"""One pool's ratings at any position and moment of knowledge, by the shortest replay that is still true."""

from collections.abc import Callable
from functools import cached_property

from ...ledger import times
from ...ledger.packed import Match, Matches
from ..core import Table
from . import divergence
from .decisions import Decisions
from .parts import Parts
from .positions import BEFORE, CLOSE, END, LAST, START, Position, position
from .records import Records
from .replay import advance, walk
from .snapshots import Snapshots
from .timeline import Timeline

Reached = tuple[Table, Position]


class Pool:
    def __init__(
        self,
        parts: Parts,
        through: int,
        decisions: Callable[[int], Decisions],
        original: Callable[[int], Match],
    ) -> None:
        """`parts` were stored with the events up to `through`. Later ones come by `add` and `reconsider`."""
        self.name = parts.pool
        self.records, self.snapshots = Records(parts), Snapshots(parts)
        self._through, self._decisions, self._original = through, decisions, original
        self._first_added = END  # the earliest match added since
        self._reconsidered = False
        self._rule_limit: Position | None = END
        self._head: Table | None = None  # kept in memory, so that one more match costs one more step
        self._head_at = START
        self._head_complete = False

    @cached_property
    def timeline(self) -> Timeline:
        """As now known."""
        return self.as_known(times.FOREVER)

    def as_known(self, event: int) -> Timeline:
        return Timeline(self.name, self.records, self._decisions(event), self._original)

    # Keeping up with the log

    def add(self, matches: Matches) -> None:
        """Take in newly recorded matches, sorted."""
        self.records.add(matches)
        first = position(matches, 0)
        self._first_added = min(self._first_added, first)
        if "timeline" not in self.__dict__:
            return
        timeline = self.timeline
        counted = timeline.corrected(matches)
        if not len(counted):
            return
        if self._head and len(counted) == 1 and self.can_take(counted):
            self._head.reserve(max(counted.player.tolist()) + 1)
            self._head.play(timeline.setup_at(END), counted, first[0])
            self._head_at = max(self._head_at, first)
        else:
            self._outdate(first)
        timeline.first_match = min(timeline.first_match, position(counted, 0))
        timeline.last_match = max(timeline.last_match, position(counted, -1))

    def can_take(self, match: Matches) -> bool:
        """Whether one more match can be played on the head as it stands: nothing later depends on it."""
        at, timeline = int(match.at[0]), self.timeline
        if not (self._head and self._head_complete):
            return False
        if at >= self._head_at[0]:
            return True
        if timeline.steps and at < timeline.steps[-1].position[0]:
            return False
        if not timeline.live and timeline.period_end(at) is not None:
            return False
        players = self._head.players
        seen = players[match.player[match.player < len(players)]]
        return not ((seen["last"] > at) & (seen["matches"] > 0)).any()

    def reconsider(self) -> None:
        """Something other than a match was recorded."""
        old: Timeline | None = self.__dict__.pop("timeline", None)
        self._reconsidered, self._rule_limit = True, None
        if old and self._head:
            self._outdate(divergence.by_rules(old, self.timeline))

    def _outdate(self, first: Position) -> None:
        self._head_complete = False
        if first <= self._head_at:
            self._head = None

    # Tables

    def head(self) -> Table:
        """The table at the end of history. It is shared: read it, and let go before the next write."""
        if not (self._head and self._head_complete):
            end = self.timeline.end
            table, after = (self._head, self._head_at) if self._head else self._start(self.timeline, end)
            self._head = None  # half moved, if the walk is interrupted
            self._head, self._head_at = advance(self.timeline, table, after, end), max(after, end)
            self._head_complete = True
        return self._head

    def table_at(
        self,
        timeline: Timeline,
        through: Position,
        shown: Position = END,
        *,
        own: bool = False,
        earlier: Reached | None = None,
    ) -> Table:
        """The table at a position, without the steps that show after `shown`. Shared, unless `own`.

        `earlier` is a table of the same timeline to carry on from, if no snapshot is nearer.
        """
        unshown = next((s.position for s in timeline.steps if s.position <= through and s.shown > shown), END)
        if timeline is self.timeline and unshown == END and through >= timeline.end:
            return self.head().copy() if own else self.head()
        table, after = self._start(timeline, through, unshown, earlier)
        return advance(timeline, table, after, through, shown=shown)

    def _start(
        self, timeline: Timeline, through: Position, before: Position = END, earlier: Reached | None = None
    ) -> Reached:
        nearest = self.snapshots.nearest(through, min(before, self._limit(timeline)))
        if earlier and not (nearest and nearest.position > earlier[1]):
            return earlier[0].copy(), earlier[1]
        return self.snapshots.load(nearest)

    def _limit(self, timeline: Timeline) -> Position:
        """The snapshots before this position are true of `timeline`."""
        if not self.snapshots.all:
            return START
        if self._rule_limit is None:
            self._rule_limit = divergence.by_rules(self.as_known(self._through), self.timeline)
        limit = min(self._rule_limit, self._first_added)
        return limit if timeline is self.timeline else min(limit, self.parting(timeline))

    def parting(self, timeline: Timeline) -> Position:
        """Where another timeline first differs from the present one."""
        rules = divergence.by_rules(timeline, self.timeline)
        return rules if rules == START else min(rules, divergence.by_matches(timeline, self.timeline))

    # Storing

    def _wanted(self) -> list[Position]:
        """The last two closes, for the present list and its movement."""
        timeline = self.timeline
        last = timeline.period_start((timeline.latest, LAST))
        return [(at, CLOSE) for at in (timeline.period_start((last, BEFORE)), last) if at != times.NEVER]

    def needs_saving(self) -> bool:
        """Whether a reader would otherwise have a long replay to do."""
        stored = self.snapshots.all
        if not self._reconsidered:
            return bool(stored) and self._first_added <= stored[-1].position
        if stored and self._limit(self.timeline) <= stored[-1].position:
            return True
        return not {s.position for s in stored}.issuperset(self._wanted())

    def save(self, through: int) -> None:
        if self._reconsidered or self._first_added != END:
            self._save()
        self._through = through

    def _save(self) -> None:
        timeline, snapshots = self.timeline, self.snapshots
        limit = self._limit(timeline)
        self.records.save()
        snapshots.retire(lambda snapshot: snapshot.position >= limit)
        self._first_added, self._rule_limit, self._reconsidered = END, END, False
        wanted = sorted({*self._wanted(), timeline.end})
        table, at = None, START
        for target in wanted:
            nearest = snapshots.nearest(target, END)
            if target == START or (nearest and nearest.position == target):
                continue
            if target == timeline.end and self._head and self._head_complete:
                table, at = self._head, target
            elif table is None or (nearest and nearest.position > at):
                table, at = snapshots.load(nearest)
            seats = int(table.players["matches"].sum())
            for chunk, _ in walk(timeline, table, at, target):
                seats += len(chunk.player)
                if (at := position(chunk, -1)) < target and snapshots.due(table, at, seats):
                    snapshots.add(table, at, seats)
            if target == timeline.end:
                snapshots.retire(lambda snapshot: not snapshot.milestone and snapshot.position not in wanted)
                self._head, self._head_at, self._head_complete = table, target, True
            snapshots.add(table, at := target, seats)
        snapshots.retire(lambda snapshot: not snapshot.milestone and snapshot.position not in wanted)
        snapshots.sweep()
