"""Excel and ODS workbooks."""

import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from ...errors import InvalidError
from .. import limits
from ..sheet import Interpretation
from .source import Source, room
from .table import Grid, Row, Tab, batched, duration_text

_PASSWORD = "The workbook has a password. Save a copy without one."
_XLSX_CELL = re.compile(rb"""<(?:\w{1,20}:)?c\s[^<>]*?\br=["']([A-Z]{1,7})(\d{1,10})["'][^<>/]*>""")
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^<>]*)>")
_ODS_REPEAT = re.compile(rb"""-repeated=["'](\d{1,18})""")


def tabs(source: Source) -> list[Tab]:
    with _refusing_damage():
        if source.head(2) == b"PK":
            _check_size(source)
        elif _is_encrypted(source):
            raise InvalidError(_PASSWORD)
        source.file.seek(0)
        book = CalamineWorkbook.from_filelike(source.file)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [
        Tab(sheet.name, [partial(_table, book, sheet.name)], hidden=sheet.visible != SheetVisibleEnum.Visible)
        for sheet in sheets
    ]


def _is_encrypted(source: Source) -> bool:
    """Excel wraps a workbook that has a password in a file of its older format, as a stream with this name."""
    name = "EncryptedPackage".encode("utf-16-le")
    source.file.seek(0)
    # An entry of the directory is 128 bytes long and aligned, so none is split between blocks.
    return any(name in block for block in iter(partial(source.file.read, 1 << 20), b""))


def _table(book: CalamineWorkbook, name: str) -> Grid:
    return Grid(Interpretation("workbook", sheet=name), batched(_rows(book, name)))


def _rows(book: CalamineWorkbook, name: str) -> Iterator[tuple[int, Row]]:
    with _refusing_damage():
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        _check_cells(sheet.height, sheet.width)
        if not sheet.start:  # it is empty
            return
        for line, row in enumerate(sheet.iter_rows(preserve_errors=True), 1):
            yield line, [cell if type(cell) is str else _text(cell) for cell in row]


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, datetime):  # held as a fraction of a day, so 19:30 may be 19:29:59.999
        return (cell + timedelta(milliseconds=5)).isoformat(timespec="seconds").removesuffix("T00:00:00")
    if isinstance(cell, timedelta):
        return duration_text(cell)
    return str(getattr(cell, "value", cell))


@contextmanager
def _refusing_damage() -> Generator[None]:
    try:
        yield
    except InvalidError:
        raise
    except PasswordError:
        raise InvalidError(_PASSWORD) from None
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
        manifest = "META-INF/manifest.xml"
        if manifest in archive.namelist():
            with archive.open(manifest) as stream:
                if b"encryption-data" in stream.read(limits.MB):
                    raise InvalidError(_PASSWORD)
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
