"""Round values and dates at which to mark an axis."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count, takewhile
from math import ceil, floor, log10

_MINUTES = (1, 5, 15, 60, 180, 360, 720, 1440, 2 * 1440, 7 * 1440, 14 * 1440)
_MONTHS = (1, 2, 3, 6)
_MONTH = timedelta(days=30.4)


def _round_numbers() -> Iterator[int]:
    return (digit * 10**power for power in count() for digit in (1, 2, 5))


def ratings(low: float, high: float, most: int) -> list[int]:
    step = next(step for step in _round_numbers() if (high - low) / step <= most)
    return list(range(ceil(low / step) * step, floor(high) + 1, step))


def round_between(low: float, high: float) -> list[float]:
    """For a logarithmic axis: 1, 2 and 5 times the powers of ten, or only the powers where those would crowd it."""
    digits = (1, 2, 5) if high / low <= 50 else (1,)
    values = (float(f"{digit}e{power}") for power in count(floor(log10(low))) for digit in digits)
    return [value for value in takewhile(lambda value: value <= high, values) if value >= low] or [low]


def dates(start: datetime, end: datetime, most: int) -> list[tuple[datetime, str]]:
    least = (end - start) / most
    if minutes := next((each for each in _MINUTES if timedelta(minutes=each) >= least), None):
        midnight = start.replace(hour=0, minute=0, second=0, microsecond=0)
        moments = (midnight + timedelta(minutes=minutes * step) for step in count())
        shown = [at for at in takewhile(lambda at: at <= end, moments) if at >= start]
        return [(at, _day_or_time(at, first=at == shown[0])) for at in shown]
    years = (12 * each for each in _round_numbers())
    months = next(each for lengths in (_MONTHS, years) for each in lengths if each * _MONTH >= least)
    numbers = range(ceil(12 * start.year / months) * months, 12 * end.year + end.month, months)
    shown = [at for number in numbers if (at := datetime(number // 12, number % 12 + 1, 1)) >= start]
    return [(at, str(at.year) if months >= 12 else f"{at:%b} {at.year}") for at in shown]


def _day_or_time(at: datetime, *, first: bool) -> str:
    day = f"{at.day} {at:%b}"
    if at.hour or at.minute:
        return f"{day} {at:%H:%M}" if first else f"{at:%H:%M}"
    return f"{day} {at.year}" if first else day
