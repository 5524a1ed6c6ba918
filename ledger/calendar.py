"""Where calendar periods begin and end in a time zone."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from . import times
from .zones import Zone

NOMINAL_DAYS = {"day": 1.0, "week": 7.0, "month": 30.436875, "quarter": 91.310625, "year": 365.2425}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True)
class Calendar:
    period: str
    zone: Zone

    @property
    def manual(self) -> bool:
        return self.period == "manual"

    @property
    def name(self) -> str:
        """What a close event says it belongs to."""
        return "manual" if self.manual else f"{self.period} {self.zone.name}"

    def end(self, instant: int) -> int:
        """The close of the period that holds `instant`."""
        if self.manual:
            return times.FOREVER
        day = self.zone.day(instant)
        boundary = instant
        while boundary <= instant:  # a day that the zone skipped has no period of its own
            day = _next_first_day(self.period, day)
            boundary = self.zone.midnight(day)
        return boundary

    def between(self, after: int, through: int) -> Iterator[int]:
        """Every boundary later than `after` and not later than `through`."""
        while after < through:
            after = self.end(after)
            if after <= through:
                yield after


@lru_cache(64)  # each new match asks about the same few days
def _next_first_day(period: str, number: int) -> int:
    day = times.to_date(number)
    if period in _MONTHS:
        step = _MONTHS[period]
        year, month = divmod(((day.year * 12 + day.month - 1) // step + 1) * step, 12)
        return times.day_number(date(year, month + 1, 1))
    return times.day_number(day + timedelta(days=7 - day.weekday() if period == "week" else 1))
