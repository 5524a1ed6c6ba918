"""A table's cells by column. Each distinct text is kept once, so it is also interpreted only once."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, compress, count, repeat
from math import inf
from typing import Any, Protocol

import numpy as np

from ...advice import Message, Remedy
from ...errors import InvalidError
from ...packed import Column
from ...spelling import fold
from ..formats.table import Row
from ..language import values
from ..layout.fields import Field, quoted
from ..layout.layout import Layout, turn_off
from ..sheet import Problem

_FILLED_DOWN = ("time", "match", "tournament", "round", "group")

Join = Callable[..., str]  # makes one cell of several in a row


class Collector(Protocol):
    def add(self, cells: Sequence[str]) -> None: ...


class _FillingDown:
    """Gives an empty cell the text above it."""

    def __init__(self, collector: Collector) -> None:
        self._collector, self._last = collector, ""

    def add(self, cells: Sequence[str]) -> None:
        filled = list(accumulate(cells, lambda above, cell: cell.strip() or above, initial=self._last))
        self._collector.add(filled[1:])
        self._last = filled[-1]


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

    def texts_under(self, rows: Column) -> list[str]:
        """The distinct texts of the rows under a mask."""
        present = np.bincount(self.codes[rows], minlength=len(self.numbers)) > 0
        return list(compress(self.texts(), present.tolist()))

    def spread(self, values: Iterable[Any], dtype: Any) -> Column:
        """From one value per distinct text to one per row."""
        return np.fromiter(values, dtype, len(self.numbers))[self.codes]

    def each(self, meaning: Callable[[str], Any], dtype: Any = bool) -> Column:
        return self.spread(map(meaning, self.texts()), dtype)

    def quoter(self) -> Callable[[int], str]:
        """A function that shows a row's cell in a message."""
        texts, codes = self.texts(), self.codes
        return lambda row: f"{texts[codes[row]]!r:.60}"


class Rows:
    """Reads a table into the columns asked for, then tracks which rows still stand, and why others fell."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.table = layout, layout.table
        self.notes = self.table.reading.notes
        self.left_out, self.invalid = self.table.left_out, self.table.invalid
        self.line: Column = np.empty(0, np.int32)
        self.live: Column = np.empty(0, bool)
        self.wanted = self.live  # not left out by the user
        self.overflow: dict[int, str] = {}  # row: its first cell beyond the header
        self._collectors: list[tuple[list[int], Join | None, Collector]] = []

    def collect(self, fields: Sequence[Field], collector: Collector, join: Join | None = None) -> None:
        if self.layout.memory.fill_down and any(fields[0] in self.layout.get(role) for role in _FILLED_DOWN):
            collector = _FillingDown(collector)
        self._collectors.append(([self.layout.position(field) for field in fields], join, collector))

    def cells(self, *fields: Field, numbers: defaultdict[str, int] | None = None, join: Join | None = None) -> Cells:
        self.collect(fields, cells := Cells(numbers), join)
        return cells

    def read(self) -> None:
        filters = [(self.cells(field), field, value) for field, value in self.layout.unwanted]
        header = self.table.header
        width = max(self.table.width, *(max(positions) + 1 for positions, _, _ in self._collectors))
        probe = self._collectors[0][0][0]
        lines = array("i")
        for numbers, rows in self.table.batches:
            columns = list(zip(*rows, strict=False))
            regular = len(columns) >= width and max(map(len, rows), default=0) <= len(header)
            if not regular or "" in columns[probe] or header[probe] in columns[probe]:
                numbers, rows = self._tidy(numbers, rows, len(lines), width)
                columns = list(zip(*rows, strict=False))
            if rows:
                lines.extend(numbers)
                for positions, join, collector in self._collectors:
                    collector.add(
                        list(map(join, *(columns[at] for at in positions))) if join else columns[positions[0]]
                    )
        self._collectors.clear()
        self.line = np.frombuffer(lines, np.int32)
        self.live = np.ones(len(lines), bool)
        for cells, field, value in filters:
            unwanted = cells.spread((fold(text) == fold(value) for text in cells.numbers), bool)
            self.skip(unwanted, skip_reason(field, value))
        self.wanted = self.live.copy()
        self._reject_shifted()

    def _tidy(self, lines: Sequence[int], rows: list[Row], before: int, width: int) -> tuple[list[int], list[Row]]:
        """Drop empty rows and repeats of the header, and fill short rows."""
        end = len(self.table.header)
        uneven = end in map(len, rows)  # as opposed to a separator at the end of every row
        kept_lines: list[int] = []
        kept: list[Row] = []
        for line, row in zip(lines, rows, strict=True):
            if not self.table.holds_data(row):
                continue
            if self.table.separator and len(row) > end and (row[end].strip() or uneven):
                self.overflow[before + len(kept)] = row[end].strip()
            kept_lines.append(line)
            kept.append(row + [""] * (width - len(row)))
        return kept_lines, kept

    def _reject_shifted(self) -> None:
        """Reject rows that outrun the header, where an unquoted separator could have done that unnoticed."""
        if not self.overflow:
            return
        roles = ("result", "score", "score_b", "rank", "rating", "rd", "volatility")
        checked = max((field.position for role in roles for field in self.layout.get(role)), default=-1)
        last_seat = max((field.position for side in self.layout.sides for field in side), default=-1)
        # A split name pushes text into a later result, which is then refused. A split 0,5 leaves a good result.
        names_safe = checked > last_seat
        numbers_safe = self.table.width - checked > 3
        shifted = np.zeros(len(self.live), bool)
        for row, extra in self.overflow.items():
            if extra or last_seat < self.table.width - 1:
                shifted[row] = not names_safe or (extra.isdecimal() and not numbers_safe)
        self.reject(shifted, too_many_cells(self.table.separator))

    def skip(self, rows: Column, reason: str) -> None:
        """Leave out the rows under a mask as something other than a game, unless they have fallen already."""
        if lines := self.line[rows & self.live].tolist():
            self.left_out += map(Problem._make, zip(lines, repeat(reason)))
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

    def reject_cells(
        self, rows: Column, fields: Sequence[Field], cause: Callable[[int], str], *remedies: Remedy
    ) -> None:
        """As `reject`, but where most rows are at fault the cause is the column, and the file is refused."""
        faulty = np.flatnonzero(rows & self.live)
        if len(faulty) > 2 and 2 * len(faulty) > np.count_nonzero(self.live):
            first = int(faulty[0])
            where = f"Most rows cannot be read by {quoted(fields)}, such as line {self.line[first]}"
            raise self.layout.unclear(f"{where}: {cause(first)}", *remedies)
        self.reject(rows, lambda row: Message(cause(row), *remedies))

    def flags(self, cells: Cells, role: str) -> Column:
        found, quote = cells.each(values.flag, "b"), cells.quoter()
        remedy = turn_off("To ignore the column, add", role)
        self.reject_cells(found < 0, self.layout.get(role), lambda row: f"{quote(row)} is not true or false.", remedy)
        return found > 0

    def decimal_mark(self, texts: Sequence[str]) -> str | None:
        """The one that tells 1,234 from 1.234, where any of these texts needs it."""
        if not any(map(values.needs_mark, texts)):
            return None
        mark = values.decimal_mark(texts)
        # 71.234 is a decimal, unless it stands among the likes of 987.
        if mark is None and not any("," in text or (len(text) == 3 and text.isdecimal()) for text in texts):
            mark = "."
        mark = mark or values.mark_beside_thousands(texts)
        memory = self.layout.memory
        return memory.settle("decimal mark", mark) if mark else memory.conventions.get("decimal mark")

    def numbers(self, cells: Cells, role: str) -> Column:
        """A column's numbers, NaN where blank. Rows that hold something else are rejected."""
        texts, quote = cells.texts(), cells.quoter()
        if role == "rating":
            read, mark = values.large_number, values.decimal_mark(texts)
        else:
            read, mark = values.number, self.decimal_mark(texts)
        found = cells.spread((read(text, mark) for text in texts), float)
        self.reject_cells(
            found == inf,
            self.layout.get(role),
            lambda row: f"The {role.partition('_')[0]} {quote(row)} is not a clear number. Write 1234 or 12.5.",
        )
        return found

    def reject_by(self, codes: Column, faults: dict[int, str]) -> None:
        if faults:
            self.reject(np.isin(codes, list(faults)), lambda row: faults[int(codes[row])])

    def keep(self, column: Column) -> Column:
        return column if self.live.all() else column[self.live]


def skip_reason(field: Field, value: str) -> str:
    return f"{field.label} is {value or 'empty'}"


def too_many_cells(separator: str | None) -> str:
    return f"It has more cells than the header. Put quotes around a cell with {separator!r}."


def faults(texts: Iterable[Any], check: Callable[[Any], object]) -> dict[int, str]:
    """What `check` says against each text that it refuses, by position."""
    found: dict[int, str] = {}
    for position, text in enumerate(texts):
        try:
            check(text)
        except InvalidError as error:
            found[position] = error.message
    return found


def combine(columns: Sequence[Column]) -> tuple[Column, Column]:
    """Number the distinct combinations of values: the first row of each, and each row's number."""
    _, first, numbers = np.unique(columns[0], return_index=True, return_inverse=True)
    for column in columns[1:]:
        values, codes = np.unique(column, return_inverse=True)
        _, first, numbers = np.unique(numbers * len(values) + codes, return_index=True, return_inverse=True)
    return first, numbers
