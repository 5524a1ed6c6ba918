"""Excel and ODS workbooks."""

import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from ..errors import InvalidError
from ..spelling import fold
from . import limits
from .sheet import Reading
from .source import Source, room
from .table import COMPLETE, Judge, Row, Table, batched, below, find_header

_XLSX_CELL = re.compile(rb"""<(?:\w{1,20}:)?c\s[^<>]*?\br=["']([A-Z]{1,7})(\d{1,10})["'][^<>/]*>""")
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^<>]*)>")
_ODS_REPEAT = re.compile(rb"""-repeated=["'](\d{1,18})""")


def read(source: Source, judge: Judge) -> Table:
    with _refusing_damage():
        if source.head(2) == b"PK":
            _check_size(source)
        source.file.seek(0)
        book = CalamineWorkbook.from_filelike(source.file)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if wanted := next(iter(source.options.sheets), None):
            names = [sheet.name for sheet in sheets if fold(sheet.name) == fold(wanted)]
        else:
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if not names:
            raise InvalidError(f"Add --sheet with one of {', '.join(repr(sheet.name) for sheet in sheets)}.")
        merits: dict[str, int] = {}
        for name in names if len(names) > 1 else ():
            head = [row for _, row in islice(_rows(book, name), 2 * limits.TITLE_ROWS)]
            merit, position = find_header(head, judge)
            if any(map(any, head[position + 1 :])):
                merits[name] = merit
    if len(fitting := [name for name, merit in merits.items() if merit >= COMPLETE]) > 1:
        raise InvalidError(f"Several sheets fit: {', '.join(map(repr, fitting))}. Add --sheet NAME.")
    name = max(merits, key=merits.__getitem__, default=names[0])
    reading = Reading("workbook", sheet=name)
    if others := [other for other in merits if other != name]:
        reading.notes.append(f"Sheets that were left out: {', '.join(map(repr, others))}.")
    return below(judge, reading, batched(_rows(book, name)))


def _rows(book: CalamineWorkbook, name: str) -> Iterator[tuple[int, Row]]:
    with _refusing_damage():
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        _check_cells(sheet.height, sheet.width)
        for line, row in enumerate(sheet.iter_rows(preserve_errors=True) if sheet.start else (), 1):
            yield line, [cell if type(cell) is str else _text(cell) for cell in row]


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, datetime):  # held as a fraction of a day, so 19:30 may be 19:29:59.999
        return (cell + timedelta(milliseconds=5)).isoformat(timespec="seconds").removesuffix("T00:00:00")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds(), 3), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return str(getattr(cell, "value", cell))


@contextmanager
def _refusing_damage() -> Generator[None]:
    try:
        yield
    except InvalidError:
        raise
    except PasswordError:
        raise InvalidError("The workbook has a password. Save a copy without one.") from None
    except BaseException as error:
        damage = (
            CalamineError,
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            RuntimeError,
            ValueError,
            OverflowError,
        )
        # A panic in calamine's Rust arrives as a class that cannot be imported.
        if not isinstance(error, damage) and type(error).__name__ != "PanicException":
            raise
        raise InvalidError(
            f"It is not a readable workbook ({error!s:.100}). Unzip it, or save it again as .xlsx or CSV."
        ) from None


def _check_size(source: Source) -> None:
    """calamine allocates every cell of the rectangle around a sheet's values, so measure that first."""
    with zipfile.ZipFile(source.file) as archive:
        limit = room(source.size, limits.WORKBOOK_BYTES)
        if sum(part.file_size for part in archive.infolist()) > limit:
            raise limits.exceeded("Its unpacked size", limit, "bytes", "Save the sheet as CSV.")
        for part in archive.infolist():
            # Reading a part to its end also proves the size that it declares.
            with archive.open(part) as stream:
                (_check_ods if part.filename == "content.xml" else _check_xlsx)(_whole_tags(stream))


def _whole_tags(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := stream.read(limits.MB):
        block, bracket, rest = (rest[: limits.MB] + chunk).rpartition(b"<")
        rest = bracket + rest
        yield block
    yield rest


def _check_xlsx(blocks: Iterator[bytes]) -> None:
    height = width = 0
    for block in blocks:
        cells = _XLSX_CELL.findall(block)
        height = max([height, *(int(row) for _, row in cells)])
        for letters in {letters for letters, _ in cells}:
            width = max(width, sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1])))
        _check_cells(height, width)


def _check_ods(blocks: Iterator[bytes]) -> None:
    row = column = width = 0
    for block in blocks:
        for kind, attributes in _ODS_TAG.findall(block):
            times = int(found[1]) if (found := _ODS_REPEAT.search(attributes)) else 1
            if not kind:
                row = width = 0
            elif kind == b"-row":
                row, column = row + times, 0
            else:
                column += times
                if b"value" in attributes:
                    width = max(width, column)
                    _check_cells(row, width)


def _check_cells(height: int, width: int) -> None:
    if height * width > limits.WORKBOOK_CELLS:
        remedy = "Delete stray cells far from the table, or save the sheet as CSV."
        raise limits.exceeded("A sheet", limits.WORKBOOK_CELLS, "cells", remedy)
