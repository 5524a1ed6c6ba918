"""One pool's ratings at any position and moment of knowledge, by the shortest replay that is still true."""

from collections.abc import Callable, Mapping
from typing import Any

from ...ledger import events, times
from ...ledger.packed import Match, Matches
from ..core import Table
from ..history.decisions import Decisions
from ..history.divergence import divergence
from ..history.event_log import EventLog
from ..history.match_sources import in_zone
from ..history.periods import Periods
from ..history.positions import END, START, Position, between, position
from ..history.replay import advance
from ..history.timeline import Timeline
from .groups import PresentGroups
from .parts import Parts
from .present import Present, can_join, join
from .records import Records
from .snapshots import Reached, StoredSnapshots

MOST_TRAILING_SEATS = 16_000  # large rounds are slow to rate without the compiler
KEPT_FOR = 1000  # events after which a table that is kept for late results is moved on


class Pool:
    def __init__(self, parts: Parts, log: EventLog, decisions: Callable[[int], Decisions], watermark: int) -> None:
        """`parts` hold the events up to `watermark`. Later ones come by `add` and `take_in`."""
        self.name = parts.pool
        self.records, self.snapshots = Records(parts, log), StoredSnapshots(parts)
        self.groups = PresentGroups()
        self._log, self._decisions = log, decisions
        self._watermark = watermark
        self._zone = decisions(watermark).day_zone(self.name)  # in which the recorded matches are held
        # Where the present scenario parts from that of the snapshots; None until that has been worked out.
        self._since_snapshots: Position | None = END
        self._present: Present | None = None
        self._tail_on_time = True  # the head took each match since the snapshots, even if it was not the latest
        self._closes_stored: Periods | None = None  # those whose last closes are known to have snapshots
        self._kept: Reached | None = None  # see `keep`
        self._outdated: Present | None = None  # as it was before the latest events that were not matches

    # Timelines

    @property
    def present(self) -> Present:
        if not self._present:
            timeline = self.as_known(times.FOREVER)
            old, self._outdated = self._outdated, None
            self._present = Present(timeline, old.before(self.parting(old.timeline, timeline)) if old else None)
        return self._present

    @property
    def timeline(self) -> Timeline:
        """As now known."""
        return self.present.timeline

    def as_known(self, event: int) -> Timeline:
        return self.under(self._decisions(event))

    def under(self, decisions: Decisions, supposed: Mapping[str, Any] | None = None) -> Timeline:
        scenario, recorded = self.records.scenario(decisions, supposed), self.records.matches
        as_held = scenario.day_zone.name == self._zone.name
        return Timeline(scenario, recorded if as_held else in_zone(recorded, scenario.day_zone))

    def parting(self, a: Timeline, b: Timeline) -> Position:
        """Where two timelines first differ. Nothing is known of one that reads other matches than the stored ones."""
        recorded = self.records.matches
        if a.recorded is not recorded or b.recorded is not recorded:
            return START
        return END if a.scenario is b.scenario else divergence(a.scenario, b.scenario, recorded)

    def original(self, timeline: Timeline, event: int) -> Match:
        """A match as first recorded."""
        return timeline.scenario.day_zone.holding_one(self._log.original(event))

    def current(self, timeline: Timeline, event: int) -> Match:
        """A match as last amended."""
        return timeline.corrections.amended_version(event) or self.original(timeline, event)

    def unified(self, timeline: Timeline, event: int) -> Match:
        """As `current`, with merged players made one."""
        return timeline.corrections.unified(Matches.of([self.current(timeline, event)]))[0]

    # Keeping up with the log

    def take_in(self, number: int, event: events.AnyEvent) -> None:
        """Take in an event that concerns the pool, and is not a match."""
        self.records.series.take_in(number, event)
        self._outdated, self._present = self._present or self._outdated, None
        self._since_snapshots = self._kept = None
        if isinstance(event, events.Configured | events.Undone | events.ZoneRevised):
            zone = self._decisions(times.FOREVER).day_zone(self.name)
            if zone.name != self._zone.name:
                self.records.matches.move_to(zone)
            self._zone = zone

    def add(self, matches: Matches) -> None:
        """Take in newly recorded matches."""
        matches = self._zone.holding(matches)
        if self._kept and position(matches, 0) <= self._kept.position:
            self._kept = None
        taken = self._present is not None and self._present.add(matches)
        if not self._present and self._outdated:
            self._outdated.reached = self._outdated.before(position(matches, 0))
        if not taken and self.snapshots.all and position(matches, 0) < self.snapshots.all[-1].position:
            self._tail_on_time = False
        self.records.matches.add(matches)

    # Tables

    def head(self) -> Table:
        """The table at the end of history. It is shared: read it, and let go before the next write."""
        return self.present.reach_end(self._start_of_head)

    def _start_of_head(self) -> Reached:
        """A game's results arrive a little out of order, and the last snapshot can usually take those before it."""
        timeline, stored, recorded = self.timeline, self.snapshots.all, self.records.matches
        if stored and self._since_snapshots == END and recorded.tail_start < stored[-1].position:
            last = self.snapshots.load(stored[-1])
            earlier = timeline.corrections.counted(between(recorded.tail, START, last.position))
            if can_join(timeline, last, earlier):
                if len(earlier):
                    join(timeline, last.table, earlier)
                return last
        return self._start(timeline, timeline.end)

    def table_at(
        self,
        timeline: Timeline,
        through: Position,
        shown: Position = END,
        *,
        own: bool = False,
        earlier: Reached | None = None,
    ) -> Table:
        """The table at a position, without the interventions that show after `shown`. Shared, unless `own`.

        `earlier` is a table of the same timeline to carry on from, if no snapshot is nearer.
        """
        stops = timeline.scenario.stops
        unshown = next((stop.position for stop in stops if stop.position <= through and stop.shown > shown), END)
        if timeline is self.timeline and unshown == END and through >= timeline.end:
            return self.head().copy() if own else self.head()
        table, after = self._start(timeline, through, unshown, earlier)
        return advance(timeline, table, after, through, shown=shown)

    def keep(self, table: Table, match: Match) -> None:
        """Remember the present timeline's table just before a late match.

        Late results come in numbers, and the next ones can be replayed from here instead of from a distant snapshot.
        """
        if not self._kept or match.event - self._kept.position[1] > KEPT_FOR:
            self._kept = Reached(table.copy(), (match.at, match.event - 1))

    def _start(
        self, timeline: Timeline, through: Position, before: Position = END, earlier: Reached | None = None
    ) -> Reached:
        nearest, kept = self.snapshots.nearest(through, min(before, self._trusted(timeline))), self._kept
        nearer = kept and kept.position <= through and not (earlier and earlier.position >= kept.position)
        if kept and nearer and kept.position < min(before, self.parting(timeline, self.timeline)):
            earlier = kept
        if earlier and not (nearest and nearest.position > earlier.position):
            return Reached(earlier.table.copy(), earlier.position)
        return self.snapshots.load(nearest)

    def _trusted(self, timeline: Timeline) -> Position:
        """The snapshots before this position are true of `timeline`."""
        if not self.snapshots.all:
            return START
        if self._since_snapshots is None:
            self._since_snapshots = self.parting(self.as_known(self._watermark), self.timeline)
        return min(self._since_snapshots, self.records.matches.tail_start, self.parting(timeline, self.timeline))

    # Storing

    def needs_flush(self) -> bool:
        """Whether a reader would otherwise have a long replay to do."""
        stored = self.snapshots.all
        if self.records.matches.tail_seats > MOST_TRAILING_SEATS:
            return True
        timeline, only_on_time = self.timeline, self._since_snapshots == END and self._tail_on_time
        if stored and not only_on_time and self._trusted(timeline) <= stored[-1].position:
            return True
        if self._closes_stored is timeline.periods:
            return False
        if not self.snapshots.has_last_closes(timeline):
            return True
        if timeline.periods.end(timeline.latest) is None:  # so no further match can change which closes are last
            self._closes_stored = timeline.periods
        return False

    def save(self, watermark: int, *, snapshots: bool) -> None:
        """For `Projection.flush` alone, which moves the watermark in the same step."""
        present = self.present
        trusted = self._trusted(present.timeline)
        self.records.save(self._decisions(times.FOREVER))
        self._since_snapshots, self._watermark = END, watermark
        self._tail_on_time, self._closes_stored = True, None
        if not snapshots:
            self.snapshots.discard_from(trusted)
        elif head := self.snapshots.renew_from(trusted, present.timeline, present.head):
            present.reached = Reached(head, present.timeline.end)
