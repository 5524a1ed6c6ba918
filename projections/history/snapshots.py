"""Stored tables of players, from which a short replay reaches any moment."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core import Table
from ..core.model import PLAYER
from .parts import Parts, damaged
from .positions import START, Position

# Milestones are spaced by work done, not by period, so that they add a fixed share to each match's size.
_SEATS_PER_PLAYER = 10
_LEAST_SEATS = 65_536


class Snapshot(NamedTuple):
    position: Position
    period: int
    seats: int  # played so far
    milestone: bool  # kept for good; the others serve only the present lists
    part: int


class Snapshots:
    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self._spare: list[int] = []

    @cached_property
    def all(self) -> list[Snapshot]:
        listed = self.parts.listed("snapshot")
        return sorted(Snapshot((f[0], f[1]), f[2], f[3], f[4], part) for part, f in listed)

    def nearest(self, through: Position, before: Position) -> Snapshot | None:
        return next((s for s in reversed(self.all) if s.position <= through and s.position < before), None)

    def load(self, snapshot: Snapshot | None) -> tuple[Table, Position]:
        if snapshot is None:
            return Table(), START
        data = self.parts.read(snapshot.part)
        if len(data) % PLAYER.itemsize or snapshot.period < 0:
            raise damaged()
        return Table(np.frombuffer(bytearray(data), PLAYER), snapshot.period), snapshot.position

    def due(self, table: Table, position: Position, seats: int) -> bool:
        """Whether enough has been played since the last milestone before this position."""
        last = next((s.seats for s in reversed(self.all) if s.milestone and s.position <= position), 0)
        return seats - last >= max(_LEAST_SEATS, _SEATS_PER_PLAYER * len(table.players))

    def add(self, table: Table, position: Position, seats: int) -> None:
        milestone = self.due(table, position, seats)
        facts = [*position, table.period, seats, milestone]
        reused = self._spare.pop(0) if self._spare else None
        part = self.parts.write("snapshot", facts, table.players.view(np.uint8).data, reused)
        self.all = sorted([*self.all, Snapshot(position, table.period, seats, milestone, part)])

    def retire(self, unwanted: Callable[[Snapshot], bool]) -> None:
        """Stop using some. Until `sweep`, new ones take their place, which rewrites only what differs."""
        self._spare += [s.part for s in self.all if unwanted(s)]
        self.all = [s for s in self.all if s.part not in self._spare]

    def sweep(self) -> None:
        while self._spare:
            self.parts.delete(self._spare.pop())
