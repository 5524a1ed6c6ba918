"""Dates and times of day as people write them, and the order of day and month that a file shows."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache
from typing import cast

from ...advice import Remedy, given
from ...errors import InvalidError
from ..sheet import DateOrder
from . import words
from .vocabulary import plain, squeeze

ORDERS: dict[DateOrder, str] = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}
UNIX, EXCEL = "Unix time", "Excel day numbers"

# What a text may mean: under each order that fits where the order matters, otherwise under the name of its form.
Readings = dict[str, date | datetime]

_EXCEL_EPOCH = datetime(1899, 12, 30)
_MONTHS = "january february march april may june july august september october november december"
_ENGLISH = {name[:length]: month for month, name in enumerate(_MONTHS.split(), 1) for length in range(3, 10)}
_CLOCK = re.compile(
    r"(\d\d?)(?:[:.h](\d\d)(?::(\d\d)(?:[.,](\d+))?)?|(?= ?[ap])|h)(?: ?([ap])\.? ?m\.?)?"
    r" ?(?:(z|utc|gmt)?(?: ?([+-])(\d\d):?(\d\d)?)?)"
)
_PART = r"(\d{1,4}|[^\W\d_]{3,12})(?:st|nd|rd|th|er|o)?"
_DATE = re.compile(rf"{_PART}[-/., ]+{_PART}[-/., ]+(\d{{1,4}})\.?(?:(?:t|_|,? (?:- )?)(.+))?")
_LEADING_WORD = re.compile(r"([^\W\d_]{2,12})(?:-feira)?\.?,? (.+)")
_PARTLY = re.compile(r"|.*\?.*|\d{4}([-/.]\d\d?|[-/.]\d\d[-/.]00)?|-+|n/?a|null|unknown")
# Each turns a way of writing into one that the patterns above take.
_REWRITINGS = [
    (r"\([^\d)]*\)|[월화수목금토일]요일|[月火水木金土日]曜日?|(星期|周|週)[一二三四五六日天]", " "),
    (r"(\d+) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일号]?", r"\1-\2-\3 "),
    (r"(\d+) ?[時时点시] ?(\d\d) ?[分분]?", r"\1:\2"),
    (r"(\d+) ?[時时点시]", r"\1:00"),
    (r"(?:午前|上午|오전) ?([\d:]+)", r"\1 am"),
    (r"(?:午後|下午|晚上|오후) ?([\d:]+)", r"\1 pm"),
    (r"(?<!\S)(de|del|of|at|um|a las|as|a(?= \d)|uhr|le|den|hs|hrs|г\.?)(?!\S)", " "),
]


def _tidy(text: str) -> str:
    text = plain(text[:80]).lower()
    if re.search(r"[^\d\s:./-]", text):
        for pattern, replacement in _REWRITINGS:
            text = re.sub(pattern, replacement, text)
    return " ".join(text.split())


@cache
def _foreign_names() -> tuple[dict[str, int], set[str]]:
    """The months and weekdays of other languages. Loading them takes a while, so English is tried first."""
    from babel.dates import get_day_names, get_month_names

    months: dict[str, set[int]] = {}
    weekdays: set[str] = set()
    for locale in words.LOCALES:
        for width in ("wide", "abbreviated"):
            days = cast(Mapping[int, str], get_day_names(width, locale=locale))
            weekdays.update(squeeze(name.split("-")[0]) for name in days.values())
            for context in ("format", "stand-alone"):
                for month, name in cast(Mapping[int, str], get_month_names(width, context, locale)).items():
                    for length in range(3, len(name) + 1):
                        months.setdefault(squeeze(name)[:length], set()).add(month)
    return {name: min(found) for name, found in months.items() if len(found) == 1} | {"mrz": 3}, weekdays


def _month_number(text: str) -> int:
    """0 if it is no month."""
    return int(text) if text.isdecimal() else _ENGLISH.get(text) or _foreign_names()[0].get(text, 0)


def _is_weekday(word: str) -> bool:
    return word[:3] in ("mon", "tue", "wed", "thu", "fri", "sat", "sun") or word in _foreign_names()[1]


def clock(text: str) -> time | None:
    """Read 19:30, 19.30, 19h30, 7:30 pm, 오후 7:30 or 19:30:05+01:00."""
    if not (found := _CLOCK.fullmatch(_tidy(text))):
        return None
    hour, minute, second, fraction, half, utc, sign, hours, minutes = found.groups("")
    if half and not 0 < int(hour) <= 12:
        return None
    with suppress(ValueError):
        offset = timedelta(hours=int(sign + hours or 0), minutes=int(sign + (minutes or "0")))
        return time(
            int(hour) % 12 + 12 * (half == "p") if half else int(hour),
            int(minute or 0),
            int(second or 0),
            int(fraction[:6].ljust(6, "0")),
            timezone(offset) if utc or sign else None,
        )
    return None


def incomplete(text: str) -> bool:
    """Whether it stands for an unknown date, or gives only part of one."""
    return bool(_PARTLY.fullmatch(_tidy(text)))


def readings(text: str, this_year: int) -> Readings:
    with suppress(ValueError):
        if len(text) == 10 and text[4] == text[7] == "-":
            return {ORDERS["ymd"]: date.fromisoformat(text)}
        if len(text) > 13 and text[4] == text[7] == "-" and text[13] == ":":
            return {ORDERS["ymd"]: datetime.fromisoformat(text)}
    text = _tidy(text)
    with suppress(ValueError):
        if re.fullmatch(r"\d{8}(\.0)?", text):
            return {ORDERS["ymd"]: date.fromisoformat(text[:8])}
        if re.fullmatch(r"\d{8}t\d{4,6}z?", text):
            return {ORDERS["ymd"]: datetime.fromisoformat(text.upper())}
        if re.fullmatch(r"[1-6]\d{4}([.,]\d+)?", text):
            moment = _EXCEL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
            return {EXCEL: moment.date() if moment.time() == time() else moment}
        if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}", text):
            seconds = float(text) / (1000 if float(text) > 1e11 else 1)
            return {UNIX: datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)}
    # "mar" is March in English, and Tuesday in Spanish, so a weekday is dropped only if a whole date follows it.
    if (led := _LEADING_WORD.fullmatch(text)) and _DATE.fullmatch(led[2]):
        found = _spelled(led[2], this_year)
        if found and _is_weekday(led[1]):
            return found
    return _spelled(text, this_year)


def _spelled(text: str, this_year: int) -> Readings:
    if not (parts := _DATE.fullmatch(text)):
        return {}
    *fields, rest = parts.groups()
    when = clock(rest) if rest else None
    if rest and when is None and not (rest.isalpha() and _is_weekday(rest)):
        return {}
    found: Readings = {}
    for order in ORDERS:
        day, month, year = (fields[order.index(letter)] for letter in "dmy")
        if len(year) in (2, 4) and len(day) <= 2 and (day + year).isdecimal():
            with suppress(ValueError):
                # Two digits name the latest such year, up to the next one: fixtures reach that far.
                full = int(year) if len(year) == 4 else this_year + 1 - (this_year + 1 - int(year)) % 100
                moment = date(full, _month_number(month), int(day))
                found[order] = moment if when is None else datetime.combine(moment, when)
    if len(fields[0]) == 4 and "ymd" in found:
        return {ORDERS["ymd"]: found["ymd"]}
    if found and not (fields[0] + fields[1]).isdecimal():
        return {"months by name": next(iter(found.values()))}
    return found


def fitting_orders(dates: Mapping[str, Readings]) -> list[DateOrder]:
    """The orders that fit every date, which all give the same days. None are needed where no date depends on one."""
    open_ = {text: found for text, found in dates.items() if found.keys() & ORDERS.keys()}
    if not open_:
        return []
    fits: dict[DateOrder, list[int]] = {
        order: [found[order].toordinal() for found in open_.values()]
        for order in ORDERS
        if all(order in found for found in open_.values())
    }
    first = next(iter(open_))
    if "ymd" in fits and len(fits) > 1:
        # Nearly any 14/08/04 could start with its year, but few do. Read wrongly, days spread over decades.
        spans = {order: max(days) - min(days) for order, days in fits.items()}
        own, least = spans.pop("ymd"), min(spans.values())
        if own > least or (own == least and "-" not in first):
            del fits["ymd"]
    if list(fits) == ["ymd"]:  # as one slip such as 31/02/24 would make it seem
        cause = f"A date such as {first!r} has a two-digit year, which may come first or last."
        raise InvalidError(cause, _choice(["ymd", "dmy", "mdy"]))
    if len({tuple(days) for days in fits.values()}) == 1:
        return list(fits)
    if fits:
        example = next(text for text, found in open_.items() if len({found[order] for order in fits}) > 1)
        cause = f"A date such as {example!r} can be read in more than one order, and no other date settles it."
    else:
        odd = (next((text for text, found in open_.items() if order not in found), "") for order in ("mdy", "dmy"))
        cause = "No one order of day and month fits both {!r} and {!r}.".format(*odd)
    raise InvalidError(cause, _choice(list(fits) or ["dmy", "mdy"]))


def _choice(orders: list[DateOrder]) -> Remedy:
    parts = [part for order in orders for part in (" or ", given(date_order=order))]
    return Remedy("Add ", *parts[1:], ".")
