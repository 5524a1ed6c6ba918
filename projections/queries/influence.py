"""How a change to some players reaches others, through the matches that follow it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...ledger import times
from ...ledger.packed import Column, Matches
from ..history.positions import BEFORE, Position
from ..history.timeline import Timeline


class Touch(NamedTuple):
    """A direct change to a player."""

    player: int
    since: int  # the instant from which their values differ
    event: int


class Influence:
    def __init__(self, timeline: Timeline, count: int, touches: Iterable[Touch], *, at_once: bool) -> None:
        """Unless `at_once`, a match passes a change on only when its period closes."""
        self._timeline, self._at_once = timeline, at_once
        self.since = np.full(count, times.FOREVER)
        self.cause = np.zeros(count, np.int64)
        self._via = np.full(count, -1)
        for player, since, event in sorted(touches, key=lambda touch: (touch.since, touch.event), reverse=True):
            self.since[player], self.cause[player] = since, event

    def spread(self, through: Position, targets: Column) -> None:
        """Follow the matches until all of `targets` are reached, or there are no more."""
        for chunk in self._timeline.matches((int(self.since.min(initial=times.FOREVER)), BEFORE), through):
            if self.cause[targets].all():
                return
            self._follow(chunk)

    def _follow(self, chunk: Matches) -> None:
        ends = np.append(self._timeline.periods.closes, times.FOREVER)
        felt = chunk.at if self._at_once else ends[ends.searchsorted(chunk.at, "right")]
        places = np.arange(len(chunk))
        # The first match of the chunk to which each match's players pass a change on.
        passes_on = chunk.per_seat(places + 1 if self._at_once else chunk.at.searchsorted(felt))
        players, seat_of = np.unique(chunk.player, return_inverse=True)
        carries_from, match_of = chunk.at.searchsorted(self.since[players]), chunk.per_seat(places)
        while True:  # each pass brings somebody's first match forward, so this ends
            carriers = np.where(carries_from[seat_of] <= match_of, chunk.player, -1)
            carrier = chunk.per_seat(np.maximum.reduceat(carriers, chunk.starts[:-1]))
            sooner = (carrier >= 0) & (passes_on < carries_from[seat_of])
            if not sooner.any():
                break
            np.minimum.at(carries_from, seat_of[sooner], passes_on[sooner])
        seats = np.flatnonzero(carrier >= 0)
        np.minimum.at(self.since, chunk.player[seats], chunk.per_seat(felt)[seats])
        seats = seats[self.cause[chunk.player[seats]] == 0]
        for seat in np.sort(seats[np.unique(chunk.player[seats], return_index=True)[1]]).tolist():
            player = chunk.player[seat]
            self._via[player], self.cause[player] = carrier[seat], self.cause[carrier[seat]]

    def chain(self, player: int) -> list[int]:
        """From the player who was touched directly to the last opponent. Empty for one touched directly."""
        chain: list[int] = []
        while self._via[player] >= 0:
            player = int(self._via[player])
            chain.append(player)
        return chain[::-1]
