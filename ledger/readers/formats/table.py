"""What every format is turned into: rows of text, in batches."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from .. import limits
from ..sheet import Interpretation, Problem

Row = list[str]

# Small enough to stay in the processor's cache, and to be freed before the collector walks it twice.
BATCH = 512


# The header of the table of players that a PGN or TRF gives.
FIRST_DAY = "first game"
ENTRANTS = ["id", "name", "rating", FIRST_DAY]


class Batch(NamedTuple):
    lines: Sequence[int]
    rows: list[Row]


@dataclass
class Grid:
    reading: Interpretation
    batches: Iterator[Batch]
    header: Row = field(default_factory=Row)  # empty while it is still among the rows
    separator: str | None = None  # where a stray one would push cells to the right
    columns: Mapping[str, list[str]] | None = None  # by role, where the format fixes them
    line_is_match: bool = False  # there is a row for each player, and the rows of a match share their line
    names_were_keys: bool = False  # the players were the keys of a JSON object
    tournament_days: tuple[str, str] | None = None  # the first and the last, where games have no dates of their own
    conventions: dict[str, str] = field(default_factory=dict[str, str])  # what the format chose, to be remembered
    left_out: list[Problem] = field(default_factory=list[Problem])
    invalid: list[Problem] = field(default_factory=list[Problem])

    def holds_data(self, row: Row) -> bool:
        """False for an empty row, and for a repeat of the header."""
        return bool("".join(row).strip()) and row[: self.width] != self.header[: self.width]

    @cached_property
    def width(self) -> int:
        """Up to the last column that has a header."""
        return max((at + 1 for at, name in enumerate(self.header) if name.strip()), default=len(self.header))

    def first_rows(self) -> Batch:
        """A sample from the top, whose rows are still to come from `batches`."""
        lines: list[int] = []
        rows: list[Row] = []
        for batch in self.batches:
            if max(map(len, batch.rows), default=0) > limits.COLUMNS:
                raise limits.exceeded("A row", limits.COLUMNS, "columns")
            lines += batch.lines
            rows += batch.rows
            if len(rows) >= limits.SAMPLE_ROWS or sum(map(len, rows)) >= limits.SAMPLE_CELLS:
                break
        self.batches = chain([Batch(lines, rows)], self.batches)
        return Batch(lines, rows)

    def drop_first(self, count: int) -> None:
        """Drop some of the rows that `first_rows` gave."""
        lines, rows = next(self.batches)
        self.batches = chain([Batch(lines[count:], rows[count:])], self.batches)


class Tab(NamedTuple):
    """A part of a file that may hold a table: a workbook's tab, a list in a JSON document, or the whole file."""

    name: str
    tables: list[Callable[[], Grid]]  # each opens one way to see it as a table, the likeliest first
    hidden: bool = False


def duration_text(duration: timedelta) -> str:
    minutes, seconds = divmod(round(duration.total_seconds(), 3), 60)
    return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"


def batched(rows: Iterable[tuple[int, Row]]) -> Iterator[Batch]:
    rows = iter(rows)
    while batch := list(islice(rows, BATCH)):
        yield Batch([line for line, _ in batch], [row for _, row in batch])
