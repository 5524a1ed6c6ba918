"""Data frames and Parquet files. Their values become the text that a CSV would hold, and take the same path.

pyarrow is slow to load, so import this late.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from importlib import import_module
from math import isnan
from typing import Any, cast

from ...errors import InvalidError
from .. import limits
from ..sheet import Interpretation
from . import records
from .source import Source, room
from .table import Grid, Row, Tab, batched, duration_text

arrow: Any = import_module("pyarrow")  # it has no type annotations

_ROWS_AT_ONCE = 16_384
_UNNAMED_INDEX = "__index_level_"  # how pandas stores row labels that have no name


def frame_tabs(frame: Any) -> list[Tab]:
    """For anything that pyarrow can make a table of, such as a pandas or polars frame."""
    try:
        table = (
            _from_pandas(frame) if hasattr(frame, "reset_index") and hasattr(frame, "columns") else arrow.table(frame)
        )
    except (TypeError, ValueError, arrow.ArrowException) as error:
        raise InvalidError(
            f"This {type(frame).__name__} cannot be read as a table ({error!s:.100}). "
            "Give a pandas or polars DataFrame, or an Arrow table."
        ) from None
    return _tabs("frame", table.schema, lambda: table.to_batches(_ROWS_AT_ONCE))


def _from_pandas(frame: Any) -> Any:
    """Unlike Arrow, pandas lets a column mix numbers and words, and lets an index hold what a column would."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    columns: list[Any] = []
    for _, column in frame.items():
        try:
            columns.append(arrow.array(column))
        except (arrow.ArrowException, OverflowError):
            columns.append(arrow.array(list(map(_text, column.astype(object).where(column.notna(), None)))))
    return arrow.table(columns, names=list(map(str, frame.columns)))


def parquet_tabs(source: Source) -> list[Tab]:
    with _refusing_damage():
        file = import_module("pyarrow.parquet").ParquetFile(source.file)
        about, schema = file.metadata, file.schema_arrow
        unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    # A run of equal values takes almost no room in the file, and at least a byte for each when read.
    if max(unpacked, about.num_rows * about.num_columns) > (limit := room(source.size, limits.FILE_BYTES)):
        raise limits.exceeded("Its unpacked size", limit, "bytes", "Split it.")

    def batches() -> Iterator[Any]:
        with _refusing_damage():
            yield from file.iter_batches(_ROWS_AT_ONCE)

    return _tabs("Parquet", schema, batches)


@contextmanager
def _refusing_damage() -> Generator[None]:
    try:
        yield
    except (arrow.ArrowException, OSError, UnicodeError) as error:
        raise InvalidError(f"It is Parquet, but damaged or cut short ({error!s:.100}). Fetch it again.") from None


def _tabs(kind: str, schema: Any, batches: Callable[[], Iterable[Any]]) -> list[Tab]:
    if len(schema) > limits.COLUMNS:
        raise limits.exceeded("A row", limits.COLUMNS, "columns")
    kept = {at: name for at, name in enumerate(schema.names) if not name.startswith(_UNNAMED_INDEX)}
    if not kept:
        raise InvalidError("It is empty.")
    if periods := [field.name for field in schema if _holds_periods(field)]:
        raise InvalidError(f"The column {periods[0]!r:.60} holds periods. Make them dates with .dt.to_timestamp().")

    def rows() -> Iterator[Row]:
        for batch in batches():
            yield from map(list, zip(*(_cells(batch.column(at), name) for at, name in kept.items()), strict=True))

    def table() -> Grid:
        reading, header = Interpretation(kind, notes=["Line numbers count the rows, from 1."]), list(kept.values())
        if any(map(arrow.types.is_nested, schema.types)):  # lists of players, say, as JSON would have them
            return records.table_of(lambda: enumerate((dict(zip(header, r, strict=True)) for r in rows()), 1), reading)
        return Grid(reading, batched(enumerate(rows(), 1)), header)

    return [Tab("", [table])]


def _holds_periods(field: Any) -> bool:
    """Those of pandas, which are stored as counts that could pass for day numbers."""
    stored_as: object = field.metadata and field.metadata.get(b"ARROW:extension:name")
    return getattr(field.type, "extension_name", None) == "pandas.period" or stored_as == b"pandas.period"


def _cells(column: Any, name: str) -> list[Any]:
    """Each distinct value is turned into text once."""
    try:
        if arrow.types.is_nested(column.type) or isinstance(column.type, arrow.BaseExtensionType):
            return list(map(_nested_text, column.to_pylist()))
        coded = column.dictionary_encode()
        texts = [*map(_text, coded.dictionary.to_pylist()), ""]
    except (arrow.ArrowException, OverflowError, ValueError) as error:
        raise InvalidError(f"The column {name!r:.60} cannot be read ({error!s:.100}). Leave it out.") from None
    if max(map(len, texts)) > limits.FIELD_LENGTH:
        raise limits.exceeded(f"A value under {name!r:.60}", limits.FIELD_LENGTH, "characters", "Leave it out.")
    return list(map(texts.__getitem__, coded.indices.cast("int64").fill_null(-1).to_pylist()))


def _nested_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _nested_text(part) for key, part in cast(dict[str, Any], value).items()}
    return list(map(_nested_text, cast(list[Any], value))) if isinstance(value, list) else _text(value)


def _text(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float() if abs(value) >= 2**53:  # it may have lost digits, which the readers see from this form
            return f"{value:.15e}"
        case float():  # a column of whole numbers turns into these as soon as one is missing
            return "" if isnan(value) else str(value).removesuffix(".0")
        case datetime():  # frames hold dates as midnights
            return value.isoformat().removesuffix("T00:00:00")
        case timedelta():
            return duration_text(value)
        case bytes():
            return value.decode(errors="backslashreplace")
        case _:
            return str(value)
