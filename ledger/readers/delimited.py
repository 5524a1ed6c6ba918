"""CSV, with any of the usual separators."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, chain, islice

from ..errors import InvalidError
from . import limits
from .sheet import Reading
from .source import Source
from .table import BATCH, Batch, Judge, Row, Table, below, find_header

_SEPARATORS = {",": "CSV", ";": "CSV with semicolons", "\t": "TSV", "|": "CSV with bars"}


def read(source: Source, judge: Judge) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.FIELD_LENGTH))
    head = list(islice(_lines(source), limits.TITLE_ROWS))
    trials: list[tuple[int, int, str]] = []
    for separator in _SEPARATORS:
        rows: list[Row] = []
        with suppress(csv.Error):  # reported with its line when the file is read
            rows.extend(csv.reader(head, delimiter=separator, skipinitialspace=True))
        merit, position = find_header(rows, judge)
        trials.append((merit, len(rows[position]) if rows else 0, separator))
    *_, separator = max(trials, key=lambda trial: trial[:2])
    reading = Reading(_SEPARATORS[separator], source.encoding)
    return below(judge, reading, _batches(source, separator), separator)


def _lines(source: Source) -> Iterator[str]:
    def narrow(lines: list[str]) -> list[str]:
        # Counted before parsing, where an empty cell takes eight times the room.
        if max(map(len, lines), default=0) > limits.COLUMNS and any(
            line.count(separator) >= limits.COLUMNS for line in lines for separator in _SEPARATORS
        ):
            raise limits.exceeded("A row", limits.COLUMNS, "columns")
        return lines

    return chain.from_iterable(map(narrow, source.blocks()))


def _batches(source: Source, separator: str) -> Iterator[Batch]:
    reader = csv.reader(_lines(source), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first = reader.line_num + 1
        rows: list[Row] = []
        try:
            rows.extend(islice(reader, BATCH))
        except csv.Error as error:
            line = _starts(first, rows)[-1]
            if "field limit" in str(error):
                remedy = "Look for a quotation mark that is never closed."
                raise limits.exceeded(f"A cell on line {line}", limits.FIELD_LENGTH, "characters", remedy) from None
            raise InvalidError(
                f"Line {line} has a stray or unclosed quotation mark. Close it, and double any inside a cell."
            ) from None
        if not rows:
            return
        lines = range(first, reader.line_num + 1)
        yield Batch(lines if len(lines) == len(rows) else _starts(first, rows)[:-1], rows)


def _starts(first: int, rows: list[Row]) -> list[int]:
    """The line on which each row starts, then the next one's. Quoted cells may span lines."""
    return list(accumulate((1 + "".join(row).count("\n") for row in rows), initial=first))
