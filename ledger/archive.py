"""A ledger as JSON Lines, and back, with every stored byte kept so that the hashes hold."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any, TextIO

import orjson

from . import connection, limits, new_files
from .advice import Remedy, call
from .errors import InvalidError
from .events import FORMAT
from .store import Store

_FIELDS = ("number", "txn", "recorded", "actor", "type", "payload", "digests")
_KINDS = (int, int, int, int, str, str, str | None)
_STEP = 20_000
_MAY_BE_LONG = re.compile(r'"type": ?"(list|erase|import|upgrade)"')  # these grow with the ledger


def export(store: Store, path: Path, checkpoint: str, progress: Callable[[int], None]) -> None:
    sql = f"""SELECT {", ".join(_FIELDS)}, lower(hex(hash)), field, lower(hex(salt)), text
        FROM events LEFT JOIN texts ON event = number ORDER BY number"""
    with new_files.new_file(path) as draft, draft.open("wb") as file:
        file.write(orjson.dumps({"rating-ledger": FORMAT, "checkpoint": checkpoint}) + b"\n")
        for values, rows in groupby(store.conn.execute(sql), lambda row: row[:8]):
            line: dict[str, Any] = dict(zip((*_FIELDS, "hash"), values, strict=True))
            if texts := {row[8]: {"salt": row[9], "text": row[10]} for row in rows if row[8] is not None}:
                line["texts"] = texts
            file.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
            if values[0] % _STEP == 0:
                progress(values[0])


def load(store: Store, path: Path, progress: Callable[[int, int], None]) -> str:
    """Fill an empty ledger from an export, and return the checkpoint that it claims. Checks only the form."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = _lines(path, file)
            checkpoint = _header(path, next(lines, (1, ""))[1])
            size, count, done = path.stat().st_size, 0, 0
            while batch := list(islice(lines, _STEP)):
                texts: list[tuple[int, str, bytes, str]] = []
                rows = [_row(path, number, line, event, texts) for event, (number, line) in enumerate(batch, count + 1)]
                store.conn.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
                store.conn.executemany("INSERT INTO texts VALUES (?, ?, ?, ?)", texts)
                count += len(batch)
                done += sum(len(line) for _, line in batch)
                progress(done, size)
    except OSError as error:
        raise InvalidError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidError(f"{path} is not UTF-8 text, as an export is.") from None
    return checkpoint


def _lines(path: Path, file: TextIO) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    for number, line in enumerate(iter(partial(file.readline, limits.EXPORT_LINE), ""), 1):
        if len(line) == limits.EXPORT_LINE and not line.endswith("\n"):
            if _MAY_BE_LONG.search(line[:200]):
                line += file.readline(limits.EXPORT_LIST_LINE - len(line))
            if not line.endswith("\n"):
                raise InvalidError(f"{path}, line {number} is longer than any line of an export.")
        if not line.isspace():
            yield number, line


def _header(path: Path, line: str) -> str:
    try:
        header = orjson.loads(line)
        version, checkpoint = int(header["rating-ledger"]), str(header["checkpoint"])
    except (ValueError, LookupError, TypeError):
        remedy = Remedy("For a file of results, use ", call("import_files"), ".")
        raise InvalidError(f"{path} does not begin as an export does.", remedy) from None
    if version > FORMAT:
        raise connection.too_new(str(path), version)
    return checkpoint


def _row(path: Path, number: int, line: str, event: int, texts: list[tuple[int, str, bytes, str]]) -> tuple[Any, ...]:
    try:
        item = orjson.loads(line)
        values = [item[field] for field in _FIELDS]
        if not all(map(isinstance, values, _KINDS)) or max(abs(value) for value in values[:4]) >= 2**63:
            raise ValueError("a field has the wrong type")
        if values[0] != event:
            raise ValueError(f"event {event} should be here, not {values[0]}")
        for field, text in item.get("texts", {}).items():
            texts.append((event, field, bytes.fromhex(text["salt"]), str(text["text"])))
        return (*values, bytes.fromhex(item["hash"]))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        why = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InvalidError(f"{path}, line {number} is not the next event of an export: {why}.") from None
