"""Instants, held as whole microseconds since 1970 UTC, and how people write them."""

import re
import time
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from . import limits
from .errors import InvalidError
from .packed import NO_DAY
from .zones import DAY as DAY
from .zones import Zone

Moment = str | date | datetime | float  # a number is a Unix time in seconds

NEVER = -(2**62)  # before every instant
FOREVER = 2**62  # after every instant

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_EARLIEST = (datetime(limits.FIRST_YEAR, 1, 1, tzinfo=UTC) - _EPOCH) // _TICK
_UNIX_TIME = re.compile(r"\d{9,20}(\.\d+)?", re.ASCII)  # eight digits are a date


class When(NamedTuple):
    """A time as it was meant: an instant, or a day together with its first instant in the pool's zone."""

    at: int
    day: int = NO_DAY


def now() -> int:
    return time.time_ns() // 1000


def from_datetime(value: datetime) -> int:
    return (value - _EPOCH) // _TICK


def to_datetime(instant: int) -> datetime:
    return _EPOCH + timedelta(0, 0, instant)


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH.toordinal()


def to_date(day: int) -> date:
    return date.fromordinal(day + _EPOCH.toordinal())


def day_stamp(day: int) -> str:
    return to_date(day).isoformat()


def at_instant(instant: int, zone: Zone) -> When:
    """For a time that nobody gave, but that was worked out: a midnight stands for its day."""
    day = zone.day(instant)
    return When(instant, day if zone.midnight(day) == instant else NO_DAY)


def carried(instant: int, old: Zone, new: Zone) -> int:
    """An instant of one zone in another, where a midnight stays that day's midnight."""
    if not NEVER < instant < FOREVER:
        return instant
    day = at_instant(instant, old).day
    return instant if day == NO_DAY else new.midnight(day)


def stamp(instant: int) -> str:
    """The form that payloads hold: ISO 8601 in UTC."""
    return to_datetime(instant).isoformat()[:-6] + "Z"


def show(instant: int, zone: Zone) -> str:
    """The form for messages: a bare date at midnight, otherwise the local time."""
    return zone.local(instant).isoformat(" ")[:19].removesuffix(" 00:00:00")


def from_unix(seconds: float) -> datetime:
    """From 1973 to 5138. Outside that, a number is far more likely to be milliseconds, or a date such as 20260331."""
    if not 10**8 <= seconds < 10**11:
        raise InvalidError(f"{seconds!r:.30} is not a Unix time in seconds. Give seconds, or ISO 8601 text.")
    return datetime.fromtimestamp(seconds, UTC)


def parse(value: Moment) -> date | datetime:
    """Read ISO 8601, a Unix time or `now`, keeping a bare date apart from a midnight."""
    if isinstance(value, int | float):
        return from_unix(value)
    if isinstance(value, str):
        text = value.strip()
        if text == "now":
            return to_datetime(now())
        if _UNIX_TIME.fullmatch(text):
            return from_unix(float(text) if "." in text else int(text))
        try:
            value = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        except ValueError:
            raise InvalidError(
                f"{text!r:.60} is not a date or time. Write 2026-03-31, 2026-03-31T19:30 or 2026-03-31T19:30+01:00."
            ) from None
    if not 1 < value.year < 9999:
        raise InvalidError(f"The year {value.year} is out of range.")
    return value


def when(value: Moment, zone: Zone) -> When:
    """A bare date is its first moment, and a time without an offset is in `zone`."""
    parsed = parse(value)
    if not isinstance(parsed, datetime):
        return When(zone.midnight(day_number(parsed)), day_number(parsed))
    if parsed.tzinfo:
        return When(from_datetime(parsed))
    return When(zone.instant(from_datetime(parsed.replace(tzinfo=UTC))))


def instant(value: Moment, zone: Zone) -> int:
    return when(value, zone).at


def until(value: Moment, zone: Zone) -> tuple[int, bool]:
    """The instant up to which `value` reaches, and whether that is the midnight that ends a bare date."""
    at, day = when(value, zone)
    return (at, False) if day == NO_DAY else (zone.midnight(day + 1), True)


def just_after(value: Moment, zone: Zone) -> When:
    """The first moment that `value` does not take in."""
    at, day = when(value, zone)
    return When(at + 1) if day == NO_DAY else When(zone.midnight(day + 1), day + 1)


def check_played(at: int, present: int) -> None:
    """Refuse a time that can only be a typing mistake."""
    if at < _EARLIEST:
        raise InvalidError(f"{stamp(at)} is before the year {limits.FIRST_YEAR}. Check the year.")
    if at > present + limits.HOURS_AHEAD * DAY // 24:
        raise InvalidError(f"{stamp(at)} is more than {limits.HOURS_AHEAD} hours in the future. Check the date.")
