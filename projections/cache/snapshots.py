"""Stored tables of players, from which a short replay reaches any moment."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...ledger import times
from ...ledger.errors import damaged_cache
from ..core import Table
from ..core.model import PLAYER
from ..history.positions import BEFORE, CLOSE, END, LAST, START, Position, position
from ..history.replay import walk
from ..history.timeline import Timeline
from .parts import Parts

# Milestones are spaced by work done, not by period, so that they add a fixed share to each match's size.
_SEATS_PER_PLAYER = 10
_LEAST_SEATS = 65_536
# Where that would leave a long replay, as among very many players, they come closer.
_LONG_REPLAY = 1_000_000  # seats
_LEAST_SEATS_PER_PLAYER = 4


class Reached(NamedTuple):
    """A table, and how far along its timeline it is."""

    table: Table
    position: Position


class StoredSnapshot(NamedTuple):
    position: Position
    period: int
    seats: int  # played so far
    milestone: bool  # kept for good; the others serve only the present lists
    part: int


class StoredSnapshots:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._spare: list[int] = []  # parts that new snapshots may overwrite, which rewrites only what differs

    @cached_property
    def all(self) -> list[StoredSnapshot]:
        return sorted(
            StoredSnapshot(tuple(at), period, seats, milestone, part)
            for part, (at, period, seats, milestone) in self._parts.listed("snapshot")
        )

    def nearest(self, through: Position, before: Position = END) -> StoredSnapshot | None:
        return next((s for s in reversed(self.all) if s.position <= through and s.position < before), None)

    def load(self, snapshot: StoredSnapshot | None) -> Reached:
        if snapshot is None:
            return Reached(Table(), START)
        data = self._parts.read_large(snapshot.part)
        if len(data) % PLAYER.itemsize or snapshot.period < 0:
            raise damaged_cache()
        return Reached(Table(data.view(PLAYER), snapshot.period), snapshot.position)

    def has_last_closes(self, timeline: Timeline) -> bool:
        return all(any(snapshot.position == at for snapshot in reversed(self.all)) for at in _last_closes(timeline))

    def discard_from(self, first: Position) -> None:
        self._retire(lambda snapshot: snapshot.position >= first)
        self._sweep()

    def renew_from(self, first: Position, timeline: Timeline, head: Table | None) -> Table | None:
        """Replace those from a position on with the ones that a timeline needs.

        `head` is the table at its end, if that is at hand. It is returned if it is at hand afterwards.
        """
        self._retire(lambda snapshot: snapshot.position >= first)
        wanted = sorted({*_last_closes(timeline), timeline.end} - {START})
        reached: Reached | None = None
        for target in wanted:
            nearest = self.nearest(target)
            if nearest and nearest.position == target:
                continue
            if head and target == timeline.end:
                reached = Reached(head, target)
            elif not reached or (nearest and nearest.position > reached.position):
                reached = self.load(nearest)
            reached = self._play_on(timeline, reached, target)
            if target == timeline.end:
                head = reached.table
                self._retire(lambda snapshot: not snapshot.milestone and snapshot.position not in wanted)
            self._add(reached, _seats(reached.table))
        self._retire(lambda snapshot: not snapshot.milestone and snapshot.position not in wanted)
        self._sweep()
        return head

    def _play_on(self, timeline: Timeline, start: Reached, target: Position) -> Reached:
        """Move a table on to a position, storing the milestones on the way."""
        seats = _seats(start.table)
        for chunk in walk(timeline, start.table, start.position, target):
            seats += len(chunk.player)
            reached = Reached(start.table, position(chunk, -1))
            if reached.position < target and self._milestone_due(reached, seats):
                self._add(reached, seats)
        return Reached(start.table, target)

    def _milestone_due(self, reached: Reached, seats: int) -> bool:
        last = next((s.seats for s in reversed(self.all) if s.milestone and s.position <= reached.position), 0)
        players = len(reached.table.players)
        spacing = min(_SEATS_PER_PLAYER * players, max(_LONG_REPLAY, _LEAST_SEATS_PER_PLAYER * players))
        return seats - last >= max(_LEAST_SEATS, spacing)

    def _add(self, reached: Reached, seats: int) -> None:
        facts = reached.position, reached.table.period, seats, self._milestone_due(reached, seats)
        reused = self._spare.pop(0) if self._spare else None
        part = self._parts.write("snapshot", facts, reached.table.players.view(np.uint8).data, reused)
        self.all = sorted([*self.all, StoredSnapshot(*facts, part)])

    def _retire(self, unwanted: Callable[[StoredSnapshot], bool]) -> None:
        self._spare += [snapshot.part for snapshot in self.all if unwanted(snapshot)]
        self.all = [snapshot for snapshot in self.all if snapshot.part not in self._spare]

    def _sweep(self) -> None:
        while self._spare:
            self._parts.delete(self._spare.pop())


def _seats(table: Table) -> int:
    return int(table.players["matches"].sum())


def _last_closes(timeline: Timeline) -> list[Position]:
    """The last two, for the present list and its movement."""
    last = timeline.periods.start((timeline.latest, LAST))
    return [(at, CLOSE) for at in (timeline.periods.start((last, BEFORE)), last) if at != times.NEVER]
