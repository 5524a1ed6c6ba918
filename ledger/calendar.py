"""Where calendar periods begin and end in a time zone."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from . import times, zones

NOMINAL_DAYS = {"day": 1.0, "week": 7.0, "month": 30.436875, "quarter": 91.310625, "year": 365.2425}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True)
class Calendar:
    period: str
    timezone: str

    @property
    def manual(self) -> bool:
        return self.period == "manual"

    @property
    def zone(self) -> zones.Zone:
        return zones.current(self.timezone, zones.horizon(times.now()))

    @property
    def name(self) -> str:
        """What a close event says it belongs to."""
        return "manual" if self.manual else f"{self.period} {self.timezone}"

    @lru_cache(64)  # noqa: B019 - each new match asks about the same few instants
    def end(self, instant: int) -> int:
        """The close of the period that holds `instant`."""
        if self.manual:
            return times.FOREVER
        day = times.local(instant, self.zone).date()
        boundary = instant
        while boundary <= instant:  # a day that the zone skipped has no period of its own
            day = self._next_first_day(day)
            boundary = times.instant(day, self.zone)
        return boundary

    def between(self, after: int, through: int) -> Iterator[int]:
        """Every boundary later than `after` and not later than `through`."""
        while after < through and (after := self.end(after)) <= through:
            yield after

    def _next_first_day(self, day: date) -> date:
        if self.period in _MONTHS:
            step = _MONTHS[self.period]
            year, month = divmod(((day.year * 12 + day.month - 1) // step + 1) * step, 12)
            return date(year, month + 1, 1)
        return day + timedelta(days=7 - day.weekday() if self.period == "week" else 1)
