"""How a change to some players reaches others, through the matches that follow it."""

from collections.abc import Iterable

import numpy as np

from ...ledger import times
from ...ledger.packed import Column
from .positions import BEFORE, Position
from .timeline import Timeline

Source = tuple[int, int, int]  # a player, the instant from which their values differ, and the event behind it


class Influence:
    def __init__(self, timeline: Timeline, count: int, sources: Iterable[Source], *, at_once: bool) -> None:
        """Unless `at_once`, a match passes a change on only when its period closes."""
        self._timeline, self._at_once = timeline, at_once
        self.since = np.full(count, times.FOREVER)
        self.cause = np.zeros(count, np.int64)
        self._via = np.full(count, -1)
        for player, since, event in sorted(sources, key=lambda source: -source[1]):
            self.since[player], self.cause[player] = since, event

    def spread(self, through: Position, targets: Column) -> None:
        """Follow the matches until all of `targets` are reached, or there are no more."""
        timeline = self._timeline
        for chunk in timeline.matches((int(self.since.min(initial=times.FOREVER)), BEFORE), through):
            if self.cause[targets].all():
                return
            felt = (
                chunk.at
                if self._at_once
                else np.append(timeline.closes, times.FOREVER)[timeline.closes.searchsorted(chunk.at, "right")]
            )
            at, felt, starts = chunk.per_seat(chunk.at), chunk.per_seat(felt), chunk.starts
            while True:  # each pass brings somebody's instant forward, so this ends
                since = self.since[chunk.player]
                carrier = np.maximum.reduceat(np.where(since <= at, chunk.player, -1), starts[:-1])
                carrier = chunk.per_seat(carrier)
                seats = np.flatnonzero(
                    (carrier >= 0) & (carrier != chunk.player) & ((felt < since) | (self.cause[chunk.player] == 0))
                )
                if not len(seats):
                    break
                players, first = np.unique(chunk.player[seats], return_index=True)
                seats = seats[first]
                self.since[players], fresh = felt[seats], self.cause[players] == 0
                self._via[players[fresh]] = carrier[seats[fresh]]
                self.cause[players[fresh]] = self.cause[carrier[seats[fresh]]]

    def chain(self, player: int) -> list[int]:
        """From the player who was touched directly to the last opponent. Empty for one touched directly."""
        chain: list[int] = []
        while (player := int(self._via[player])) >= 0:
            chain.append(player)
        return chain[::-1]
