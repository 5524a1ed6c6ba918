"""A table's cells by column. Each distinct text is kept once, so it is also interpreted only once."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, Protocol, overload

import numpy as np

from ..errors import InvalidError
from ..packed import Column
from ..spelling import fold
from .sheet import Problem
from .table import Row, Table


class Collector(Protocol):
    def add(self, cells: Sequence[str]) -> None: ...


def numbering(start: int = 0) -> defaultdict[Any, int]:
    """A mapping that gives each new key the next number."""
    return defaultdict(count(start).__next__)


class Cells:
    """One column, as numbers into its distinct texts. Columns may share a numbering."""

    def __init__(self, numbers: defaultdict[str, int] | None = None) -> None:
        self.numbers = numbering() if numbers is None else numbers
        self._codes = array("i")

    def add(self, cells: Sequence[str]) -> None:
        self._codes.fromlist(list(map(self.numbers.__getitem__, cells)))

    @property
    def codes(self) -> Column:
        return np.frombuffer(self._codes, np.int32)

    def texts(self) -> list[str]:
        return [text.strip() for text in self.numbers]

    def spread(self, values: Iterable[Any], dtype: Any) -> Column:
        """From one value per distinct text to one per row."""
        return np.fromiter(values, dtype, len(self.numbers))[self.codes]

    def each(self, meaning: Callable[[str], Any], dtype: Any = bool) -> Column:
        return self.spread(map(meaning, self.texts()), dtype)

    def quoter(self) -> Callable[[int], str]:
        """A function that shows a row's cell in a message."""
        texts, codes = self.texts(), self.codes
        return lambda row: f"{texts[codes[row]]!r:.60}"


class Ids(Sequence[str | None]):
    """Texts that are nearly all different, in a quarter of the memory that a list would take."""

    def __init__(self, texts: Column) -> None:
        self._texts = texts

    def __len__(self) -> int:
        return len(self._texts)

    @overload
    def __getitem__(self, at: int) -> str | None: ...
    @overload
    def __getitem__(self, at: slice) -> list[str | None]: ...
    def __getitem__(self, at: int | slice) -> str | list[str | None] | None:
        if isinstance(at, slice):
            return [text or None for text in self._texts[at].tolist()]
        return self._texts[at] or None

    def __iter__(self) -> Iterator[str | None]:
        for start in range(0, len(self), 4096):
            yield from self[start : start + 4096]


class Rows:
    """Reads a table into the columns asked for, then tracks which rows still stand, and why others fell."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.notes = table.reading.notes
        self.skipped, self.invalid = table.skipped, table.invalid
        self.line: Column = np.empty(0, np.int32)
        self.live: Column = np.empty(0, bool)
        self.wanted = self.live  # not left out by --skip
        self.overflow: dict[int, str] = {}  # row: its first cell beyond the header
        self.width = max((at + 1 for at, name in enumerate(table.header) if name.strip()), default=0)
        self._collectors: list[tuple[int, Collector]] = []

    def collect(self, position: int, collector: Collector) -> None:
        self._collectors.append((position, collector))

    def cells(self, position: int, numbers: defaultdict[str, int] | None = None) -> Cells:
        self.collect(position, cells := Cells(numbers))
        return cells

    def read(self, unwanted: Sequence[tuple[int, str]]) -> None:
        filters = [(self.cells(position), position, fold(value)) for position, value in unwanted]
        lines = array("i")
        probe = self._collectors[0][0]
        for numbers, rows in self.table.batches:
            columns = list(zip(*rows, strict=False))
            regular = len(columns) >= self.width and max(map(len, rows), default=0) <= len(self.table.header)
            if not regular or "" in columns[probe] or self.table.header[probe] in columns[probe]:
                numbers, rows = self._tidy(numbers, rows, len(lines))
                columns = list(zip(*rows, strict=False))
            if rows:
                lines.extend(numbers)
                for position, collector in self._collectors:
                    collector.add(columns[position])
        self._collectors.clear()
        self.line = np.frombuffer(lines, np.int32)
        self.live = np.ones(len(lines), bool)
        for cells, position, value in filters:
            reason = f"--skip {self.table.header[position].strip()}={value}"
            self.skip(cells.spread((fold(text) == value for text in cells.numbers), bool), reason)
        self.wanted = self.live.copy()

    def _tidy(self, lines: Sequence[int], rows: list[Row], before: int) -> tuple[list[int], list[Row]]:
        """Drop empty rows and repeats of the header, and fill short rows."""
        width, header = self.width, self.table.header[: self.width]
        end = len(self.table.header)
        uneven = end in map(len, rows)  # as opposed to a separator at the end of every row
        kept_lines: list[int] = []
        kept: list[Row] = []
        for line, row in zip(lines, rows, strict=True):
            if not "".join(row).strip() or row[:width] == header:
                continue
            if self.table.separator and len(row) > end and (row[end].strip() or uneven):
                self.overflow[before + len(kept)] = row[end].strip()
            kept_lines.append(line)
            kept.append(row + [""] * (width - len(row)))
        return kept_lines, kept

    def skip(self, rows: Column, reason: str) -> None:
        """Count the rows under a mask as something other than a game, unless they have fallen already."""
        if number := int(np.count_nonzero(rows & self.live)):
            self.skipped[reason] += number
            self.live &= ~rows

    def skip_by(self, cells: Cells, reasons: Sequence[str | None], among: Column | None = None) -> None:
        """Skip by one reason, or None, for each distinct text."""
        for reason in dict.fromkeys(filter(None, reasons)):
            rows = cells.spread((given == reason for given in reasons), bool)
            self.skip(rows if among is None else rows & among, reason)

    def reject(self, rows: Column, message: str | Callable[[int], str]) -> None:
        for row in np.flatnonzero(rows & self.live).tolist():
            self.invalid.append(Problem(int(self.line[row]), message if isinstance(message, str) else message(row)))
        self.live &= ~rows

    def reject_by(self, codes: Column, faults: dict[int, str]) -> None:
        if faults:
            self.reject(np.isin(codes, list(faults)), lambda row: faults[int(codes[row])])

    def keep(self, column: Column) -> Column:
        return column if self.live.all() else column[self.live]


def faults(texts: Iterable[Any], check: Callable[[Any], object]) -> dict[int, str]:
    """What `check` says against each text that it refuses, by position."""
    found: dict[int, str] = {}
    for position, text in enumerate(texts):
        try:
            check(text)
        except InvalidError as error:
            found[position] = str(error)
    return found


def combine(columns: Sequence[Column]) -> tuple[Column, Column]:
    """Number the distinct combinations of values: the first row of each, and each row's number."""
    _, first, numbers = np.unique(columns[0], return_index=True, return_inverse=True)
    for column in columns[1:]:
        values, codes = np.unique(column, return_inverse=True)
        _, first, numbers = np.unique(numbers * len(values) + codes, return_index=True, return_inverse=True)
    return first, numbers
