"""A column of dates, in the order of day and month that the whole file shows."""

import re
from array import array
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, timezone
from functools import lru_cache
from operator import attrgetter, itemgetter

import numpy as np

from .. import times, zones
from ..errors import InvalidError
from ..packed import NO_DAY, Column
from .columns import Cells, Rows, combine, faults, numbering
from .headers import Layout, squeeze
from .sheet import ReadOptions
from .values import blank

_UNDATED = times.NEVER
_EPOCH = datetime(1970, 1, 1)
_UTC_EPOCH = _EPOCH.replace(tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_EXCEL = datetime(1899, 12, 30)
_ORDERS = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}

_MONTH_NAMES = (
    "january januar janvier enero|february februar fevrier febrero|march marz mars marzo mrz|"
    "april avril abril|may mai mayo|june juni juin junio|july juli juillet julio|august aout agosto|"
    "september septembre septiembre|october oktober octobre octubre|november novembre noviembre|"
    "december dezember decembre diciembre"
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES.split("|"), 1)
    for name in names.split()
    for length in range(3, 11)
    if name[:length] != "jui"
}
_CLOCK = re.compile(
    r"(\d\d?)(?:[:.h](\d\d)(?::(\d\d)(?:[.,](\d+))?)?|(?= ?[ap]))(?: ?([ap])\.?m\.?)?"
    r" ?(?:(z|utc|gmt)?(?:([+-])(\d\d):?(\d\d)?)?)"
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_PART = r"(\d{1,4}|[^\W\d_]{3,10})(?:st|nd|rd|th)?"
_DATE = re.compile(rf"{_PART}[-/., ]+{_PART}[-/., ]+(\d{{1,4}})\.?(?:(?:t|,? (?:at )?)(.+))?")
_NUMERIC = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}")
_PARTLY = re.compile(r"|.*\?.*|\d{4}([-/.]\d\d?|[-/.]\d\d[-/.]00)?|-+|n/?a|null|unknown")


def clock(text: str) -> time | None:
    """Read 19:30, 19.30, 7:30 pm or 19:30:05+01:00."""
    if not (found := _CLOCK.fullmatch(" ".join(text.lower().split()))):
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


def _since_midnight(text: str) -> int:
    """A time of day without an offset, in microseconds. Anything else gives 0."""
    when = clock(text[:80])
    return (datetime.combine(_EPOCH, when) - _EPOCH) // _TICK if when and not when.tzinfo else 0


def _readings(text: str, this_year: int) -> dict[str, datetime]:
    """What `text` may mean: by order where that matters, otherwise under the name of its form."""
    found: dict[str, datetime] = {}
    with suppress(ValueError):
        if re.fullmatch(r"\d{8}(t\d{4,6}z?)?", text):
            return {_ORDERS["ymd"]: datetime.fromisoformat(text.upper())}
        if re.fullmatch(r"[1-6]\d{4}([.,]\d+)?", text):
            seconds = round(float(text.replace(",", ".")) * 86_400)
            return {"Excel day numbers": _EXCEL + timedelta(seconds=seconds)}
        if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}", text):
            seconds = float(text) / (1000 if float(text) > 1e11 else 1)
            return {"Unix time": _UTC_EPOCH + timedelta(seconds=seconds)}
    if not (parts := _DATE.fullmatch(_WEEKDAY.sub("", text))):
        return found
    *fields, rest = parts.groups()
    if (when := clock(rest) if rest else time()) is None:
        return found
    for order in _ORDERS:
        day, month, year = (fields[order.index(letter)] for letter in "dmy")
        if len(year) in (2, 4) and len(day) <= 2:
            with suppress(ValueError):
                # Two digits name the latest such year, up to the next one: fixtures reach that far.
                full = int(year) if len(year) == 4 else this_year + 1 - (this_year + 1 - int(year)) % 100
                number = int(month) if month.isdecimal() else _MONTHS.get(squeeze(month), 0)
                found[order] = datetime.combine(datetime(full, number, int(day)), when)
    if len(fields[0]) == 4 and "ymd" in found:
        return {_ORDERS["ymd"]: found["ymd"]}
    if found and not (fields[0] + fields[1]).isdecimal():
        return {"months by name": next(iter(found.values()))}
    return found


def _order(texts: list[str], readings: list[dict[str, datetime]]) -> str | None:
    """The one order that fits every date, or None where no date depends on it."""
    open_ = {text: found for text, found in zip(texts, readings, strict=True) if found.keys() & _ORDERS.keys()}
    if not open_:
        return None
    fits = {order: [found[order] for found in open_.values() if order in found] for order in _ORDERS}
    fits = {order: dates for order, dates in fits.items() if len(dates) == len(open_)}
    if "ymd" in fits and len(fits) > 1:
        # Nearly any 14/08/04 could start with its year, but few do. Read wrongly, days spread over decades.
        spans = {order: max(map(datetime.date, d)) - min(map(datetime.date, d)) for order, d in fits.items()}
        own, least = spans.pop("ymd"), min(spans.values())
        if own > least or (own == least and "-" not in next(iter(open_))):
            del fits["ymd"]
    if list(fits) == ["ymd"]:  # as one slip such as 31/02/24 would make it seem
        cause = f"A date such as {next(iter(open_))!r} has a two-digit year, which may come first or last."
        raise InvalidError(f"{cause} Add --date-order ymd, dmy or mdy.")
    if len({tuple(dates) for dates in fits.values()}) == 1:
        return next(iter(fits))
    if fits:
        example = next(text for text, found in open_.items() if len({found[order] for order in fits}) > 1)
        cause = f"A date such as {example!r} can be read in more than one order, and no other date settles it."
    else:
        odd = (next((text for text, found in open_.items() if order not in found), "") for order in ("mdy", "dmy"))
        cause = "No one order of day and month fits both {!r} and {!r}.".format(*odd)
    raise InvalidError(f"{cause} Add {' or '.join(f'--date-order {order}' for order in fits or ('dmy', 'mdy'))}.")


def _iso(cells: Sequence[str], zone: zones.Zone) -> list[int]:
    """`times.instant` for many ISO 8601 timestamps, at a fraction of its cost."""
    if set(map(itemgetter(4, 7), cells)) != {("-", "-")}:
        raise ValueError
    moments = list(map(datetime.fromisoformat, cells))
    if any(map(attrgetter("tzinfo"), moments)):
        return [(moment - _UTC_EPOCH) // _TICK for moment in moments]
    return zone.instants(np.array([(moment - _EPOCH) // _TICK for moment in moments])).tolist()


def _unix(cells: Sequence[str]) -> list[int]:
    """Whole seconds or milliseconds since 1970."""
    (length,) = set(map(len, cells))
    if length not in (10, 13) or not "".join(cells).isdecimal():
        raise ValueError
    scale = 10 ** (16 - length)
    return [int(cell) * scale for cell in cells]


class Dates:
    """Collects the time columns. Timestamps seldom repeat, so they are converted as they come."""

    def __init__(self, rows: Rows, layout: Layout, options: ReadOptions) -> None:
        self.rows, self.layout, self.options = rows, layout, options
        titles = [squeeze(layout.title(role)) for role in ("time", "clock") if role in layout.roles]
        self.zone = zones.UTC if any("utc" in title for title in titles) else options.zone
        self.values = array("q")  # an instant, or FOREVER plus the number of a text that has not been read
        self.unread = numbering(times.FOREVER)
        self._elapsed = array("q")  # the time of day that `_split` took from each row, up to the last such row
        self._since_midnight = lru_cache(1 << 17)(_since_midnight)
        self.forms: set[str] = set()
        self.span: tuple[int, int] | None = None
        self.undated: Column = np.empty(0, bool)  # the rows that --at dates
        self.clocks = rows.cells(layout.roles["clock"][0]) if "clock" in layout.roles else None
        if "time" in layout.roles:
            rows.collect(layout.roles["time"][0], self)
        elif options.at is None:
            raise InvalidError("No column holds dates. Add --at DATE to date every match, or --column time=HEADER.")

    def add(self, cells: Sequence[str]) -> None:
        with suppress(ValueError, TypeError, IndexError):
            if cells[0].isdecimal():
                self.values.fromlist(_unix(cells))
                return self.forms.add("Unix time")
            if len(cells[0]) > 10:
                self.values.fromlist(_iso(cells, self.zone))
                return self.forms.add(_ORDERS["ymd"])
        if ":" in cells[0]:
            cells = self._split(cells)
        self.values.fromlist(list(map(self.unread.__getitem__, cells)))

    def _split(self, cells: Sequence[str]) -> list[str]:
        """Take the time of day off 14/03/2024 19:30:05. Each part repeats, where the whole does not."""
        parts = [cell.partition(" ") for cell in cells]
        days = set(filter(_NUMERIC.fullmatch, {day for day, _, _ in parts}))
        elapsed = [self._since_midnight(rest) if day in days else 0 for day, _, rest in parts]
        self._elapsed.frombytes(bytes(8 * (len(self.values) - len(self._elapsed))))
        self._elapsed.fromlist(elapsed)
        return [part[0] if since else cell for cell, part, since in zip(cells, parts, elapsed, strict=True)]

    def _rejoin(self, at: Column) -> None:
        """Move each day's first moment on to the row's time of day."""
        elapsed = np.frombuffer(self._elapsed, np.int64)
        at = at[: len(elapsed)]
        timed = (elapsed > 0) & (at != _UNDATED) & (at < times.FOREVER)
        uneven: dict[int, datetime] = {}  # days on which the clocks change, and their midnights
        for start in np.unique(at[timed]).tolist():
            with suppress(InvalidError, OverflowError):  # out of range, which `settle` reports
                first, last = (times.local(instant, self.zone) for instant in (start, start + times.DAY))
                if first.time() != time() or first.utcoffset() != last.utcoffset():
                    uneven[start] = datetime.combine(first.date(), time())
        for row in np.flatnonzero(timed & np.isin(at, list(uneven))).tolist():
            at[row] = times.instant(uneven[int(at[row])] + int(elapsed[row]) * _TICK, self.zone)
            timed[row] = False
        np.add(at, elapsed, out=at, where=timed)

    def instants(self, label: Column | None = None) -> Column:
        """Each row's time, to be passed to `settle`.

        A row without a date takes that of the row above when both have the same `label`.
        """
        if "time" not in self.layout.roles:
            return np.full(len(self.rows.live), _UNDATED)
        at = np.frombuffer(self.values, np.int64)
        if self.unread:
            unread = at >= times.FOREVER
            at[unread] = self._read()[at[unread] - times.FOREVER]
        if self._elapsed:
            self._rejoin(at)
        if self.clocks:
            self._add_clocks(at, self.clocks)
        if label is not None:
            continues = (at == _UNDATED) & (np.diff(label, prepend=-1) == 0)
            at = at[np.maximum.accumulate(np.where(continues, 0, np.arange(len(at))))]
        return at

    def settle(self, at: Column) -> Column:
        """Apply --at, and reject the rows that lack a good time. Returns the mask of those."""
        rows, stood = self.rows, self.rows.live.copy()
        texts = list(self.unread)
        rows.reject(
            at >= times.FOREVER,
            lambda row: f"{texts[at[row] - times.FOREVER].strip()!r:.60} is not a date. Write it like 2026-03-31.",
        )
        if (dated := (at != _UNDATED) & (at < times.FOREVER) & rows.wanted).any():
            given = at if dated.all() else at[dated]
            self.span = int(given.min()), int(given.max())
        self.undated = undated = (at == _UNDATED) & rows.live
        if self.options.at is None:
            if stood.any() and undated[stood].all():
                raise InvalidError("No match has a full date. Add --at DATE to date them.")
            rows.reject(undated, "The date is missing or incomplete. Fill it in, or add --at DATE.")
        elif undated.any():
            at[undated] = self.options.at.at
            self.forms.add(f"--at for {np.count_nonzero(undated):,} undated")
        rows.table.reading.dates = "; ".join(sorted(self.forms)) or None
        standing = rows.keep(at)
        if len(standing) and faults([int(standing.min()), int(standing.max())], self._check):
            distinct = np.unique(standing).tolist()
            rows.reject_by(at, {distinct[n]: fault for n, fault in faults(distinct, self._check).items()})
        return stood & ~rows.live

    def days(self, at: Column) -> Column:
        """The day of each time that is a bare date."""
        days = self.options.zone.days(at)
        return np.where(self.options.zone.midnights(days) == at, days, NO_DAY)

    def _check(self, instant: int) -> None:
        try:
            times.check_played(instant, self.options.now)
        except OverflowError:
            raise InvalidError("The year is out of range.") from None

    def _read(self) -> Column:
        """The instant of each unread text, or its old value where it is no date."""
        texts = [" ".join(text[:80].lower().split()) for text in self.unread]
        year = times.to_datetime(self.options.now).year
        readings = [_readings(text, year) for text in texts]
        order = self.options.date_order or _order(texts, readings)
        instants = np.arange(len(texts)) + times.FOREVER
        for number, (text, found) in enumerate(zip(texts, readings, strict=True)):
            if form := next((form for form in found if form == order or form not in _ORDERS), None):
                self.forms.add(_ORDERS.get(form, form))
                with suppress(InvalidError):
                    instants[number] = times.instant(found[form], self.zone)
            elif _PARTLY.fullmatch(text):
                instants[number] = _UNDATED
        return instants

    def drop_clocks(self, because: str) -> None:
        self.rows.notes.append(f"The column {self.layout.title('clock')!r} was left out: {because}.")
        self.clocks = None
        del self.layout.roles["clock"]

    def _add_clocks(self, at: Column, cells: Cells) -> None:
        clocks = [clock(text) for text in cells.texts()]
        known = cells.spread((found is not None for found in clocks), bool)
        if (odd := ~known & ~cells.each(blank) & self.rows.live).any():
            return self.drop_clocks(f"{cells.quoter()(int(odd.argmax()))} is not a time of day")
        which = np.flatnonzero(known & self.rows.wanted)
        first, pair = combine([at[which], cells.codes[which]])
        starts: list[int] = at[which[first]].tolist()
        codes: list[int] = cells.codes[which[first]].tolist()
        for number, (start, code) in enumerate(zip(starts, codes, strict=True)):
            with suppress(InvalidError, OverflowError):  # no date, which `settle` reports
                date = times.local(start, self.zone).date()
                if times.instant(date, self.zone) == start:  # a date that has its own time keeps it
                    starts[number] = times.instant(datetime.combine(date, clocks[code] or time()), self.zone)
        at[which] = np.array(starts, np.int64)[pair]
