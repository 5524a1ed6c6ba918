"""Read a file of results or ratings. Every format becomes a table, and all tables take the same path."""

import os
import re
from collections.abc import Generator
from contextlib import contextmanager

from ..errors import InvalidError
from . import delimited, pgn, records, trf
from .columns import Rows
from .headers import Headers, Layout
from .pairings import Pairings
from .placings import Placings
from .ratings import listed
from .sheet import RatingList, ReadOptions, Sheet
from .source import Source, opened
from .table import Judge, Table


def read_results(path: str | os.PathLike[str], options: ReadOptions) -> list[Sheet]:
    """The matches in a file, or in standard input for "-". Each tab of a workbook is a sheet of its own."""
    with _rows(path, options, ratings=False) as (name, rows, layout):
        shape = (Pairings if len(layout.sides) == 2 else Placings)(rows, layout, options)
        sheet = shape.sheet(name)
    if options.source is None and sheet.reading.sheet:
        sheet.source += f" [{sheet.reading.sheet}]"
    sheet.span, sheet.undated = shape.dates.span, bool((shape.dates.undated & rows.live).any())
    if sheet.undated and options.at is not None:
        first, last = sheet.span or (options.at.at, options.at.at)
        sheet.span = min(first, options.at.at), max(last, options.at.at)
    sheet.skipped, sheet.invalid = rows.skipped, rows.invalid
    return [sheet]


def read_ratings(path: str | os.PathLike[str], options: ReadOptions) -> RatingList:
    """The players of a rating list."""
    with _rows(path, options, ratings=True) as (name, rows, layout):
        return RatingList(name, rows.table.reading, listed(rows, layout), rows.skipped, rows.invalid)


@contextmanager
def _rows(path: str | os.PathLike[str], options: ReadOptions, ratings: bool) -> Generator[tuple[str, Rows, Layout]]:
    """Open a file as rows. Whatever goes wrong while they are read is reported with the file's name."""
    path = os.fspath(path)
    name = "stdin" if path == "-" else os.path.basename(path) or path
    source_name = name.encode(errors="replace").decode() if options.source is None else options.source
    try:
        with opened(path, options) as source:
            table = _table(source, lambda row: Headers(row, options).merit(ratings))
            headers = Headers(table.header, options)
            layout = headers.of_ratings() if ratings else headers.of_matches()
            rows = Rows(table)
            yield source_name, rows, layout
    except InvalidError as error:
        raise error.at(name) from None
    except OSError as error:
        raise InvalidError(f"{path} cannot be read: {error.strerror or error}.") from None
    if options.columns or table.reading.format not in ("PGN", "TRF"):  # whose columns are of our own making
        table.reading.columns = layout.described()
    rows.invalid.sort()


def _table(source: Source, judge: Judge) -> Table:
    if not source.size:
        raise InvalidError("It is empty.")
    if source.head(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from . import workbook

        return workbook.read(source, judge)
    # By content, since standard input has no name and files are often misnamed.
    head = next(source.chunks())[:20_000]
    if re.match(r'\s*(\{\s*["}]|\[\s*[\[\]{])', head):
        return records.read(source, judge)
    if re.search(r'^[ \t]*\[(Event|Site|Date|Round|White|Black) +"[^\n]*"\]', head, re.MULTILINE) and not (
        re.match(r"[^\n]*[,;\t]\"?pgn\b", head, re.IGNORECASE)  # a table with a game in each row
    ):
        return pgn.read(source)
    if re.search(r"^001 [ \d]{3}\d [^,;\t\n]{5}.{60}", head, re.MULTILINE):
        return trf.read(source)
    return delimited.read(source, judge)
