"""Instants, held as whole microseconds since 1970 UTC, and how people write them."""

import time
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from . import limits
from .errors import InvalidError

Moment = str | date | datetime

DAY = 86_400_000_000
NEVER = -(2**62)  # before every instant
FOREVER = 2**62  # after every instant

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_EARLIEST = (datetime(limits.FIRST_YEAR, 1, 1, tzinfo=UTC) - _EPOCH) // _TICK


def now() -> int:
    return time.time_ns() // 1000


def from_datetime(value: datetime) -> int:
    return (value - _EPOCH) // _TICK


def to_datetime(instant: int) -> datetime:
    return _EPOCH + timedelta(0, 0, instant)


def local(instant: int, zone: ZoneInfo) -> datetime:
    return to_datetime(instant).astimezone(zone)


def stamp(instant: int) -> str:
    """The form that payloads hold: ISO 8601 in UTC."""
    return to_datetime(instant).isoformat()[:-6] + "Z"


def show(instant: int, zone: ZoneInfo) -> str:
    """The form for messages: a bare date at midnight, otherwise the local time."""
    return local(instant, zone).isoformat(" ")[:19].removesuffix(" 00:00:00")


def parse(value: Moment) -> date | datetime:
    """Read ISO 8601 or `now`, keeping a bare date apart from a midnight."""
    if isinstance(value, str):
        text = value.strip()
        if text == "now":
            return to_datetime(now())
        try:
            value = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        except ValueError:
            raise InvalidError(
                f"{text!r:.60} is not a date or time. Write 2026-03-31, 2026-03-31T19:30 or 2026-03-31T19:30+01:00."
            ) from None
    if not 1 < value.year < 9999:
        raise InvalidError(f"The year {value.year} is out of range.")
    return value


def instant(value: Moment, zone: ZoneInfo) -> int:
    """A bare date is its first moment, and a time without an offset is in `zone`."""
    when = parse(value)
    if not isinstance(when, datetime):
        when = datetime(when.year, when.month, when.day)
    return from_datetime(when if when.tzinfo else when.replace(tzinfo=zone, fold=0))


def until(value: Moment, zone: ZoneInfo) -> tuple[int, bool]:
    """The instant up to which `value` reaches, and whether that is the midnight that ends a bare date."""
    when = parse(value)
    if isinstance(when, datetime):
        return instant(when, zone), False
    return instant(when + timedelta(days=1), zone), True


def check_played(at: int, present: int) -> None:
    """Refuse a time that can only be a typing mistake."""
    if at < _EARLIEST:
        raise InvalidError(f"{stamp(at)} is before the year {limits.FIRST_YEAR}. Check the year.")
    if at > present + limits.HOURS_AHEAD * DAY // 24:
        raise InvalidError(f"{stamp(at)} is more than {limits.HOURS_AHEAD} hours in the future. Check the date.")
