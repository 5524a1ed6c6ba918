"""Writing an Arrow table as CSV, as Parquet, or into a SQLite database."""

import codecs
import io
import sqlite3
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from ..ledger.errors import InvalidError, StorageError
from ..ledger.events import APPLICATION_ID
from .output import csv_cell
from .pages import saving

_DATABASES = (".db", ".sqlite", ".sqlite3")
_INDEXED = ("match", "as_of", "player", "name")  # what people look rows up by
_BATCH = 50_000


def check(file: Path | None) -> None:
    """Call it before the work, so that a slip costs no time."""
    if file and file.suffix.lower() in _DATABASES and file.is_file():
        _database(file).close()
    elif file:
        saving.check(file, ".csv", ".parquet", *_DATABASES)


def save(table: Any, file: Path, name: str) -> None:
    """Whole or not at all. In a database, the table takes the place of any other of that `name`."""
    suffix = file.suffix.lower()
    if suffix in _DATABASES and file.is_file():
        return _insert(table, file, name)
    with saving.drafted(file) as draft:
        if suffix == ".csv":
            draft.write_bytes(as_csv(table))
        elif suffix == ".parquet":
            import_module("pyarrow.parquet").write_table(table, draft)
        else:
            _insert(table, draft, name)


def as_csv(table: Any) -> bytes:
    """By the same rules as every other CSV that the command writes."""
    arrow, out = import_module("pyarrow"), io.BytesIO()
    columns = [_escaped(column) if column.type == "large_string" else column for column in _in_seconds(table).columns]
    import_module("pyarrow.csv").write_csv(arrow.table(columns, table.column_names), out)
    data = out.getvalue()
    return data if data.isascii() else codecs.BOM_UTF8 + data


def _escaped(texts: Any) -> Any:
    distinct = texts.combine_chunks().dictionary_encode()
    cells = list(map(csv_cell, distinct.dictionary.to_pylist()))
    return import_module("pyarrow").array(cells, texts.type).take(distinct.indices)


def _in_seconds(table: Any) -> Any:
    """With times that spreadsheets can read: with no offset, and in whole seconds unless some have a fraction."""
    for place, field in enumerate(table.schema):
        if str(field.type).startswith("timestamp"):
            times = table[place].cast("timestamp[us]")
            with suppress(ValueError):
                times = times.cast("timestamp[s]")
            table = table.set_column(place, field.name, times)
    return table


def _database(file: Path) -> sqlite3.Connection:
    try:
        conn = sqlite3.connect(file, isolation_level=None)
        is_ledger = conn.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
    except sqlite3.Error as error:
        raise InvalidError(f"{file} cannot be used as a database ({error}). Give another name.") from None
    if is_ledger:
        conn.close()
        raise InvalidError(f"{file} is a ledger, and is never overwritten. Give another name.")
    return conn


def _insert(table: Any, file: Path, name: str) -> None:
    table, kinds = _in_seconds(table), {"double": "REAL", "int64": "INTEGER"}
    declared = {field.name: kinds.get(str(field.type), "TEXT") for field in table.schema}
    create = f"CREATE TABLE {name} ({', '.join(f'[{column}] {kind}' for column, kind in declared.items())})"
    insert = f"INSERT INTO {name} VALUES ({', '.join('?' * len(declared))})"
    try:
        with closing(_database(file)) as conn:
            conn.execute("BEGIN IMMEDIATE")
            conn.execute(f"DROP TABLE IF EXISTS {name}")
            conn.execute(create)
            for batch in table.to_batches(_BATCH):
                columns = (batch[c].cast("string") if kind == "TEXT" else batch[c] for c, kind in declared.items())
                conn.executemany(insert, zip(*(column.to_pylist() for column in columns), strict=True))
            for column in _INDEXED:
                if column in declared:
                    conn.execute(f"CREATE INDEX {name}_by_{column} ON {name} ([{column}])")
            conn.execute("COMMIT")
    except sqlite3.Error as error:
        raise StorageError(f"The table {name} could not be written ({error}). Nothing was changed.") from None
