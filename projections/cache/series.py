"""The kinds of event that a pool may have very many of, as packed rows."""

from math import nan
from typing import Any

import numpy as np

from ...ledger import events, times
from ...ledger.errors import damaged_cache
from ...ledger.packed import Column
from ..history.decisions import EventRange
from ..history.event_log import EventLog
from ..history.periods import CLOSES
from ..history.scenario import SEEDS
from .parts import Parts

IMPORTS = np.dtype([("event", "<i8"), ("first", "<i8"), ("closed", "<i8")])
MATCH_CORRECTIONS = np.dtype(
    [
        ("event", "<i8"),
        ("match", "<i8"),
        ("played", "<i8"),
        ("played_day", "<i8"),
        ("voids", "<i8"),  # 1 for a void or a withdrawal, 0 for an amendment or a split
        ("moves", "<i8"),  # 1 for an amendment of the time
        ("closed", "<i8"),
    ]
)


class Series:
    """Small rows in event order, stored as one blob."""

    def __init__(self, parts: Parts, kind: str, dtype: np.dtype[Any]) -> None:
        self._parts, self._kind = parts, kind
        self._part = next((part for part, _ in parts.listed(kind)), None)
        data = parts.read(self._part) if self._part else b""
        if len(data) % dtype.itemsize:
            raise damaged_cache()
        self._rows = np.frombuffer(data, dtype)
        self._added: list[tuple[Any, ...]] = []
        self._saved = len(self._rows)

    def add(self, *row: Any) -> None:
        self._added.append(row)

    @property
    def rows(self) -> Column:
        if self._added:
            self._rows = np.concatenate([self._rows, np.array(self._added, self._rows.dtype)])
            self._added = []
        return self._rows

    def save(self) -> None:
        if len(self.rows) > self._saved:
            self._part = self._parts.write(self._kind, [], self.rows.tobytes(), self._part)
            self._saved = len(self.rows)


class PoolSeries:
    def __init__(self, parts: Parts, log: EventLog) -> None:
        self._parts, self._log = parts, log
        self._opened: dict[str, Series] = {}

    def closes(self, calendar: str) -> Series:
        return self._series(f"closes {calendar}", CLOSES)

    @property
    def seeds(self) -> Series:
        return self._series("seeds", SEEDS)

    @property
    def imports(self) -> Series:
        return self._series("imports", IMPORTS)

    @property
    def match_corrections(self) -> Series:
        return self._series("corrections", MATCH_CORRECTIONS)

    def _series(self, kind: str, dtype: np.dtype[Any]) -> Series:
        if kind not in self._opened:
            self._opened[kind] = Series(self._parts, kind, dtype)
        return self._opened[kind]

    def import_ranges(self) -> tuple[EventRange, ...]:
        """The events of each import, undone or not."""
        return tuple(self.imports.rows[["first", "event"]].tolist())

    def calendars(self) -> set[str]:
        """The names of those that have closes."""
        kinds = {*self._opened, *self._parts.kinds()}
        return {kind.removeprefix("closes ") for kind in kinds if kind.startswith("closes ")}

    def take_in(self, number: int, event: events.AnyEvent) -> None:
        """Add an event's row, if it is of a kind that has one."""
        if isinstance(event, events.Closed):
            self.closes(event.calendar).add(number, event.at, events.day_column(event.day), event.asked)
        elif isinstance(event, events.Seeded):
            self.seeds.add(
                number, event.player, event.rating, event.rd or nan, event.volatility or nan, bool(event.listed)
            )
        elif isinstance(event, events.Imported):
            self.imports.add(number, event.first, _instant(event.closed))
        elif isinstance(event, events.MatchCorrection):
            match = number, event.match, event.played, events.day_column(event.played_day)
            if isinstance(event, events.Amended):
                self.match_corrections.add(*match, False, event.at is not None, _instant(event.closed))
            else:
                self.match_corrections.add(*match, True, False, times.NEVER)
        elif isinstance(event, events.Withdrawn | events.Split):
            voids = isinstance(event, events.Withdrawn)
            for first in map(self._log.original, event.matches):
                self.match_corrections.add(number, first.event, first.at, first.day, voids, False, times.NEVER)

    def save(self) -> None:
        for series in self._opened.values():
            series.save()


def _instant(value: int | None) -> int:
    return times.NEVER if value is None else value
