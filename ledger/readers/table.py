"""What every format is turned into: a header, and rows of text in batches."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from . import limits
from .sheet import Problem, Reading

Row = list[str]
# How well a row would serve as the header: 0 not at all, COMPLETE or more when nothing is missing.
Judge = Callable[[Row], int]
COMPLETE = 1_000

# Small enough to stay in the processor's cache, and to be freed before the collector walks it twice.
BATCH = 512


class Batch(NamedTuple):
    lines: Sequence[int]
    rows: list[Row]


@dataclass
class Table:
    reading: Reading
    header: Row
    batches: Iterator[Batch]
    separator: str | None = None  # where a stray one would push cells to the right
    skipped: Counter[str] = field(default_factory=Counter[str])
    invalid: list[Problem] = field(default_factory=list[Problem])


def batched(rows: Iterable[tuple[int, Row]]) -> Iterator[Batch]:
    rows = iter(rows)
    while batch := list(islice(rows, BATCH)):
        yield Batch([line for line, _ in batch], [row for _, row in batch])


def find_header(rows: Sequence[Row], judge: Judge) -> tuple[int, int]:
    """The merit and position of the likeliest header among a file's first rows."""
    best = (0, 0, 0)
    for position, row in enumerate(rows[: limits.TITLE_ROWS]):
        if len(row) > limits.COLUMNS:
            raise limits.exceeded("A row", limits.COLUMNS, "columns")
        merit = judge(row)
        if merit >= COMPLETE:
            return merit, position
        best = max(best, (merit, sum(map(bool, row)), -position))
    return best[0], -best[2]


def below(judge: Judge, reading: Reading, batches: Iterator[Batch], separator: str | None = None) -> Table:
    """The table below the likeliest header."""
    lines, rows = next(batches, Batch([1], [[]]))
    _, position = find_header(rows, judge)
    if any(map(any, rows[:position])):
        reading.notes.append(f"The header is on line {lines[position]}; what is above it was left out.")
    rest = Batch(lines[position + 1 :], rows[position + 1 :])
    return Table(reading, rows[position], chain([rest], batches), separator)
