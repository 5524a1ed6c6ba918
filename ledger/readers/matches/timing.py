"""When each row was played: an instant, and the day where the row gave only a date."""

import re
from array import array
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from operator import attrgetter, itemgetter

import numpy as np

from ... import times
from ...advice import Message, Remedy, given
from ...errors import InvalidError
from ...packed import NO_DAY, Column
from ...zones import DAY
from ..language import dates
from ..language.values import blank
from ..layout.layout import add_columns
from ..sheet import DateOrder, ReadOptions
from .rows import Cells, Rows, faults, numbering

# What a row's value is: a date's midnight on the clock, another time on the clock, or an instant.
_DATE, _CLOCK, _INSTANT = range(3)
_UNDATED = times.NEVER
_EPOCH = datetime(1970, 1, 1)
_UTC_EPOCH = _EPOCH.replace(tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_NUMERIC = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}")
_ISO_DAY = re.compile(r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}")
_ISO = dates.ORDERS["ymd"]


def _value(moment: date | datetime) -> tuple[int, int]:
    if not isinstance(moment, datetime):
        return times.day_number(moment) * DAY, _DATE
    return ((moment - _UTC_EPOCH) // _TICK, _INSTANT) if moment.tzinfo else ((moment - _EPOCH) // _TICK, _CLOCK)


def _time_of_day(when: time) -> tuple[int, int]:
    return _value(datetime.combine(_EPOCH, when))


def _since_midnight(text: str) -> int:
    """A time of day without an offset, in microseconds. Anything else gives 0."""
    when = dates.clock(text)
    return _time_of_day(when)[0] if when and not when.tzinfo else 0


def _iso(cells: Sequence[str]) -> tuple[list[int], int]:
    """`_value` for many ISO 8601 timestamps, at a fraction of its cost."""
    if set(map(itemgetter(4, 7, 13), cells)) != {("-", "-", ":")}:
        raise ValueError
    if set(map(len, cells)) == {19} and set(map(itemgetter(16), cells)) == {":"}:  # whole seconds, and no offset
        return np.array(cells, "datetime64[us]").view(np.int64).tolist(), _CLOCK
    moments = list(map(datetime.fromisoformat, cells))
    if any(map(attrgetter("tzinfo"), moments)):
        return [(moment - _UTC_EPOCH) // _TICK for moment in moments], _INSTANT
    return [(moment - _EPOCH) // _TICK for moment in moments], _CLOCK


def _unix(cells: Sequence[str]) -> tuple[list[int], int]:
    """Whole seconds or milliseconds since 1970."""
    (length,) = set(map(len, cells))
    if length not in (10, 13) or not "".join(cells).isdecimal():
        raise ValueError
    scale = 10 ** (16 - length)
    return [int(cell) * scale for cell in cells], _INSTANT


def _year_month_day(*parts: str) -> str:
    texts = [part.strip().removesuffix(".0") for part in parts]
    return "" if any(map(blank, texts)) else "-".join(texts)


class Times:
    """Collects the time columns. Timestamps seldom repeat, so they are converted as they come."""

    def __init__(self, rows: Rows, options: ReadOptions) -> None:
        self.rows, self.layout, self.options = rows, rows.layout, options
        self.at: Column = np.empty(0, np.int64)
        self.day: Column = np.empty(0, np.int32)
        self._values = array("q")  # or FOREVER plus the number of a text that has not been read
        self._kinds = bytearray()
        self._unread = numbering(times.FOREVER)
        self._elapsed = array("q")  # the time of day that `_split` took from each row, up to the last such row
        self._since_midnight = lru_cache(1 << 17)(_since_midnight)
        self._forms: set[str] = set()
        self._dated: tuple[int, int] | None = None  # the first and last time that a row gave
        self._undated: Column = np.empty(0, bool)
        self._odd_clocks: Column = np.empty(0, bool)  # the rows whose time of day cannot be read
        self._year = times.to_datetime(options.now).year

        fields = self.layout.get("time")
        self._dates = fields[: 3 if len(fields) > 2 else 1]
        self.clocks = rows.cells(fields[-1]) if len(fields) in (2, 4) else None
        self.clocks_are_guessed = not self.layout.is_named("time") and not self.layout.memory.columns.get("time")
        if fields:
            rows.collect(self._dates, self, _year_month_day if len(self._dates) == 3 else None)
        elif options.at is None:
            raise self.layout.unclear(
                "No column holds dates.",
                Remedy("To give every match one date, add ", given(at="DATE"), "."),
                add_columns("If a column does, add", time=["HEADER"]),
            )

    def add(self, cells: Sequence[str]) -> None:
        with suppress(ValueError, TypeError, IndexError):
            is_unix = cells[0].isdecimal()
            if is_unix or len(cells[0]) > 10:
                values, kind = _unix(cells) if is_unix else _iso(cells)
                self._values.fromlist(values)
                self._kinds += bytes([kind]) * len(cells)
                self._forms.add(dates.UNIX if is_unix else _ISO)
                return
        if ":" in cells[0]:
            cells = self._split(cells)
        self._values.fromlist(list(map(self._unread.__getitem__, cells)))
        self._kinds += bytes(len(cells))

    def _split(self, cells: Sequence[str]) -> list[str]:
        """Take the time of day off 14/03/2024 19:30:05. Each part repeats, where the whole does not."""
        parts = [cell.partition(" ") for cell in cells]
        days = set(filter(_NUMERIC.fullmatch, {day for day, _, _ in parts}))
        elapsed = [self._since_midnight(rest) if day in days else 0 for day, _, rest in parts]
        self._elapsed.frombytes(bytes(8 * (len(self._values) - len(self._elapsed))))
        self._elapsed.fromlist(elapsed)
        return [part[0] if since else cell for cell, part, since in zip(cells, parts, elapsed, strict=True)]

    def read(self, label: Column | None = None) -> None:
        """Fill `at` and `day`. A row without a date takes that of the row above when both have the same `label`."""
        if not self._dates:
            self.at, self.day = np.full(len(self.rows.live), _UNDATED), np.full(len(self.rows.live), NO_DAY, np.int32)
            return
        values, kinds = np.frombuffer(self._values, np.int64), np.frombuffer(self._kinds, np.uint8)
        if self._unread:
            unread = values >= times.FOREVER
            numbers = values[unread] - times.FOREVER
            values[unread], kinds[unread] = (column[numbers] for column in self._read_texts())
        good = (values != _UNDATED) & (values < times.FOREVER)
        elapsed = np.frombuffer(self._elapsed, np.int64)
        timed = np.flatnonzero((elapsed > 0) & good[: len(elapsed)])
        values[timed] += elapsed[timed]
        kinds[timed] = _CLOCK
        in_utc = any("utc" in field.title.key for field in self.layout.get("time"))
        if not in_utc:  # programs write 00:00:00 after a date that had no time
            kinds[values % DAY == 0] &= ~np.uint8(_CLOCK)
        if self.clocks:
            self._add_clocks(self.clocks, values, kinds, good)
        is_date = good & (kinds != _INSTANT) & ((kinds == _DATE) if in_utc else (values % DAY == 0))
        self.day = np.where(is_date, values // DAY, NO_DAY).astype(np.int32)
        local = is_date if in_utc else good & (kinds != _INSTANT)
        values[local] = self.options.zone.instants(values[local])
        self.at = values
        if label is not None:
            continues = (values == _UNDATED) & (np.diff(label, prepend=-1) == 0)
            above = np.maximum.accumulate(np.where(continues, 0, np.arange(len(values))))
            self.at, self.day = values[above], self.day[above]

    def _read_texts(self) -> tuple[Column, Column]:
        """The value and kind of each unread text. One that is no date keeps its value."""
        texts = [text.strip() for text in self._unread]
        if all(map(_ISO_DAY.fullmatch, texts)):
            with suppress(ValueError):  # such as 30 February, which is then reported with its line
                days = np.array(texts, "datetime64[D]").astype(np.int64)
                self._forms.add(_ISO)
                return days * DAY, np.full(len(texts), _DATE, np.uint8)
        readings = [dates.readings(text, self._year) for text in texts]
        order = self._order(dict(zip(texts, readings, strict=True)))
        values, kinds = np.arange(len(texts)) + times.FOREVER, np.zeros(len(texts), np.uint8)
        for number, (text, found) in enumerate(zip(texts, readings, strict=True)):
            if form := next((form for form in found if form == order or form not in dates.ORDERS), None):
                self._forms.add(dates.ORDERS[order] if order and form == order else form)
                values[number], kinds[number] = _value(found[form])
            elif dates.incomplete(text):
                values[number] = _UNDATED
        return values, kinds

    def _order(self, readings: dict[str, dates.Readings]) -> DateOrder | None:
        memory = self.layout.memory
        if memory.date_order:
            return memory.date_order
        orders = dates.fitting_orders(readings)
        if len(orders) == 1:
            memory.date_order = orders[0]
        return next(iter(orders), None)

    def drop_clocks(self, because: str) -> None:
        self.rows.notes.append(f"The column {self.layout.get('time')[-1].label!r} was left out: {because}.")
        self.clocks = None
        self.layout.roles["time"] = self._dates

    def _add_clocks(self, cells: Cells, values: Column, kinds: Column, good: Column) -> None:
        clocks = [dates.clock(text) for text in cells.texts()]
        known = cells.spread((found is not None for found in clocks), bool)
        self._odd_clocks = odd = ~known & ~cells.each(blank) & self.rows.live
        if self.clocks_are_guessed and np.count_nonzero(odd) > np.count_nonzero(known & self.rows.live):
            self.drop_clocks(f"{cells.quoter()(int(odd.argmax()))} is not a time of day")
            return
        of_day = np.array([_time_of_day(found or time()) for found in clocks], np.int64).reshape(-1, 2)
        which = known & good & (kinds == _DATE)  # a date that has its own time keeps it
        values[which] += of_day[cells.codes[which], 0]
        kinds[which] = of_day[cells.codes[which], 1]

    def settle(self) -> Column:
        """Date the undated rows, and reject those that lack a good time. Returns the mask of those."""
        rows, at, stood = self.rows, self.at, self.rows.live.copy()
        self._reject_unreadable()
        if self.clocks:
            self._reject_odd_clocks(self.clocks)
        if (dated := (at != _UNDATED) & (at < times.FOREVER) & rows.wanted).any():
            known = at if dated.all() else at[dated]
            self._dated = int(known.min()), int(known.max())
        self._undated = undated = (at == _UNDATED) & rows.live
        if self.options.at is None:
            remedies = (
                Remedy("If it is that of the row above, add ", given(fill_down=True), "."),
                Remedy("To give all such rows one date, add ", given(at="DATE"), "."),
            )
            if stood.any() and undated[stood].all():
                raise InvalidError("No match has a full date.", Remedy("Add ", given(at="DATE"), " to date them."))
            rows.reject(undated, Message("The date is missing or incomplete.", *remedies))
        elif undated.any():
            at[undated], self.day[undated] = self.options.at
            self._forms.add(f"the given time for {np.count_nonzero(undated):,} undated")
        rows.table.reading.dates = "; ".join(sorted(self._forms)) or None
        standing = rows.keep(at)
        if len(standing) and faults([int(standing.min()), int(standing.max())], self._check):
            distinct = np.unique(standing).tolist()
            rows.reject_by(at, {distinct[n]: fault for n, fault in faults(distinct, self._check).items()})
        return stood & ~rows.live

    def _reject_unreadable(self) -> None:
        if not (unreadable := (self.at >= times.FOREVER) & self.rows.live).any():
            return
        texts = [text.strip() for text in self._unread]
        order = self.layout.memory.date_order
        fits = [dates.readings(texts[n], self._year) for n in np.unique(self.at[unreadable] - times.FOREVER).tolist()]
        others = [other for other in dates.ORDERS if all(other in found for found in fits)]
        remedies = [Remedy("If all the dates have another order, add ", given(date_order=o), ".") for o in others[:1]]
        if not others and unreadable[self.rows.live].all():
            remedies = [Remedy("To give every match one date, add ", given(columns={"time": [""]}, at="DATE"), ".")]
        wrong = f"is not a date in the order {dates.ORDERS[order]}" if order and others else "is not a date"
        self.rows.reject_cells(
            unreadable,
            self._dates,
            lambda row: f"{texts[self.at[row] - times.FOREVER]!r:.60} {wrong}. Write it like 2026-03-31.",
            *remedies,
        )

    def _reject_odd_clocks(self, cells: Cells) -> None:
        quote = cells.quoter()
        self.rows.reject_cells(
            self._odd_clocks,
            self.layout.get("time")[-1:],
            lambda row: f"{quote(row)} is not a time of day. Write it like 19:30, or leave it empty.",
            add_columns("To go by the dates alone, add", time=self._dates),
        )

    def _check(self, instant: int) -> None:
        try:
            times.check_played(instant, self.options.now)
        except OverflowError:
            raise InvalidError("The year is out of range.") from None

    def span(self) -> tuple[tuple[int, int] | None, bool]:
        """`Sheet.span` and `Sheet.undated`."""
        if self.options.at is None or not (self._undated & self.rows.live).any():
            return self._dated, False
        ends = [*(self._dated or ()), self.options.at.at]
        return (min(ends), max(ends)), True

    def tournament_days(self) -> int | None:
        days = self.rows.keep(self.day)
        if self.layout.table.tournament_days is None or not len(days):
            return None
        ends = dates.readings(self.layout.table.tournament_days[1], self._year).values()
        first = int(days[0])
        return 1 + min((day for end in ends if (day := times.day_number(end)) >= first), default=first) - first
