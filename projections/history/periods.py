"""A pool's rating periods: its calendar, and the closes that are on record."""

from dataclasses import dataclass, field

import numpy as np

from ...ledger import times
from ...ledger.calendar import Calendar
from ...ledger.packed import Column
from .positions import BEFORE, Position

CLOSES = np.dtype([("event", "<i8"), ("at", "<i8"), ("day", "<i8"), ("asked", "<i8")])

# Format 1 could close a period an hour off its zone's midnight, and that period is not to be closed again.
_MARGIN = times.DAY // 4


@dataclass(frozen=True, eq=False)
class Periods:
    calendar: Calendar
    closes: Column  # distinct instants, in order
    rows: Column = field(default_factory=lambda: np.empty(0, CLOSES))  # the events that recorded them
    # The span that was last found to lack no close.
    _whole: list[int] = field(default_factory=lambda: [times.NEVER, times.NEVER], init=False, repr=False)

    def start(self, at: Position) -> int:
        """The last close at or before a position."""
        passed = self.closes.searchsorted(at[0], "left" if at[1] == BEFORE else "right")
        return int(self.closes[passed - 1]) if passed else times.NEVER

    def end(self, at: int) -> int | None:
        """The close of the period that holds an instant, if there has been one."""
        passed = self.closes.searchsorted(at, "right")
        return int(self.closes[passed]) if passed < len(self.closes) else None

    def missing(self, first: int, through: int) -> list[int]:
        """The calendar's boundaries after `first` and up to `through` that are not on record."""
        if first == self._whole[0] and through < self._whole[1]:  # as it is for nearly every new match
            return []
        if missing := self._missing(first, through):
            return missing
        if times.NEVER < first <= through < times.FOREVER:
            self._whole[:] = first, self.calendar.end(through)
        return []

    def _missing(self, first: int, through: int) -> list[int]:
        if not len(self.closes):
            return list(self.calendar.between(first, through))
        earliest, last = int(self.closes[0]) - _MARGIN, int(self.closes[-1]) + _MARGIN
        return [*self.calendar.between(first, earliest), *self.calendar.between(last, through)]

    @property
    def last_asked(self) -> int:
        """The last close that somebody asked for."""
        return int(self.rows["at"][self.rows["asked"] > 0].max(initial=times.NEVER))
