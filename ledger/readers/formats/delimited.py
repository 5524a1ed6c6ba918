"""CSV, with any of the usual separators."""

import csv
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, chain, islice

from ...errors import InvalidError
from .. import limits
from ..language.titles import title_of
from ..sheet import Interpretation
from .source import Source
from .table import BATCH, Batch, Grid, Row

_SEPARATORS = {",": "CSV", ";": "CSV with semicolons", "\t": "TSV", "|": "CSV with bars"}


def read(source: Source) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), limits.FIELD_LENGTH))
    head = list(islice(_lines(source), limits.TITLE_ROWS))
    separator = max(_SEPARATORS, key=lambda separator: _fit(head, separator))
    # Times and scores have colons too, so those part the cells only where nothing else does.
    if 2 * sum(separator in line for line in head) < sum(line.count(":") > 2 for line in head):
        separator = ":"
    name = _SEPARATORS.get(separator, "CSV with colons")
    return Grid(Interpretation(name, source.encoding), _batches(source, separator), separator=separator)


def _fit(lines: list[str], separator: str) -> tuple[int, int, int]:
    """How well a separator divides lines: the most known headers in a row, the rows of one width, and that width."""
    rows: list[Row] = []
    with suppress(csv.Error):  # reported with its line when the file is read
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    rows = [row for row in rows if len(row) > 1]
    if not rows:
        return 0, 0, 0
    ((width, count),) = Counter(map(len, rows)).most_common(1)
    others = set(_SEPARATORS) - {separator}
    known = max(sum(others.isdisjoint(cell) and title_of(cell).known for cell in row[:20]) for row in rows)
    return min(known, 3) if known > 1 else 0, count, width


def _lines(source: Source) -> Iterator[str]:
    def narrow(lines: list[str]) -> list[str]:
        # Counted before parsing, where an empty cell takes eight times the room.
        if max(map(len, lines), default=0) > limits.COLUMNS and any(
            line.count(separator) >= limits.COLUMNS for line in lines for separator in (*_SEPARATORS, ":")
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
