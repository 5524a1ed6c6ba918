"""The append-only log: transactions, the hash chain, and the texts beside it."""

import getpass
import os
import sqlite3
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from . import connection, times
from .errors import NotFoundError, StorageError
from .events import DECISIONS, Event, Row
from .spelling import checked

Texts = Mapping[str, str | None]

GENESIS = bytes(32)
# What is hashed after the previous hash, as SQL. `append_all` writes the same bytes.
HASHED = """number || char(10) || txn || char(10) || recorded || char(10) || actor || char(10) || type
    || char(10) || coalesce(digests, '') || char(10) || payload"""
ROW = "number, txn, recorded, actor, type, payload"
_CHECKPOINT_EVERY = 300  # events


class Tip(NamedTuple):
    number: int = 0
    recorded: int = 0
    hash: bytes = GENESIS


def digest(salt: bytes, text: bytes) -> str:
    return sha256(salt + text).hexdigest()


def login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have no name
        return "unknown"


class Store:
    def __init__(self, path: Path, conn: sqlite3.Connection) -> None:
        self.path, self.conn = path, conn
        self.tip = Tip()
        self.present = 0  # the wall clock when the transaction began
        self.read_only = not connection.writable(path) and path.exists()
        self._seen = connection.fingerprint(path) if self.read_only else None
        self.entry = 0  # the first event of the transaction being written
        self._recorded = self._actor = 0
        self._actor_name = ""
        self._checkpoint_due = False

    def close(self) -> None:
        self.conn.close()

    # Transactions

    def begin(self, *, write: bool) -> None:
        if self.read_only:
            if write:
                raise StorageError(
                    f"{self.path} is read-only, or its folder is. Allow writing to both, or work on a backup."
                )
            if (seen := connection.fingerprint(self.path)) != self._seen:
                self.conn.close()
                self.conn, self._seen = connection.connect(self.path), seen
        connection.patiently(self.conn, "BEGIN IMMEDIATE" if write else "BEGIN")
        self.read_tip()

    def read_tip(self) -> None:
        sql = "SELECT rowid, CAST(recorded AS INTEGER), CAST(hash AS BLOB) FROM events ORDER BY rowid DESC LIMIT 1"
        self.tip = Tip(*(connection.patiently(self.conn, sql).fetchone() or ()))

    def open_entry(self, actor: str) -> None:
        """Start one of the ledger's own transactions. Several may share a commit."""
        self.present = times.now()
        self.entry = self.tip.number + 1
        self._recorded = max(self.present, self.tip.recorded)  # the clock may step back
        self._actor_name = checked(actor, "actor")
        self._actor = 0

    @property
    def moment(self) -> int:
        """The time for what is happening now: never before an earlier entry, unless that clock was wild."""
        return self._recorded if self._recorded - self.present < times.DAY // 24 else self.present

    def commit(self) -> None:
        self.conn.execute("COMMIT")
        if self._checkpoint_due and self.value("PRAGMA journal_mode") == "wal":
            self._checkpoint_due = not connection.checkpoint(self.path, self.conn)

    def wrote_much(self) -> None:
        self._checkpoint_due = True

    # Appending

    def append(self, event: Event, **texts: str | None) -> int:
        self.append_all(event.type, [event.model_dump_json(exclude_none=True).encode()], [texts])
        return self.tip.number

    def append_all(self, kind: str, payloads: Sequence[bytes], texts: Iterable[Texts | None] = ()) -> None:
        """Append events of one type. `texts` is empty, or has an item for each."""
        if not payloads:
            return
        number, _, link = self.tip
        beside: list[tuple[int, str, bytes, str]] = []
        digests = [_seal(number + 1 + i, item, beside) if item else b"" for i, item in enumerate(texts)]
        if not self._actor:
            sql = "SELECT event FROM texts WHERE field = 'actor' AND text = ?"
            self._actor = self.value(sql, self._actor_name) or number + 1
            if self._actor > number:  # a new actor, whose name goes beside their first event
                digests = digests or [b""] * len(payloads)
                own = _seal(number + 1, {"actor": self._actor_name}, beside)
                digests[0] = orjson.dumps(orjson.loads(own) | orjson.loads(digests[0] or b"{}"))
        shared = b"%d\n%d\n%d\n%s" % (self.entry, self._recorded, self._actor, kind.encode())
        rows: list[Any] = []  # four values for each event
        for payload, sealed in zip(payloads, digests or repeat(b""), strict=False):
            number += 1
            link = sha256(b"%s%d\n%s\n%s\n%s" % (link, number, shared, sealed, payload)).digest()
            rows += number, payload.decode(), sealed.decode(), bytearray(link)  # binds faster than bytes
        self._insert(kind, rows)
        if beside:
            self.conn.executemany("INSERT INTO texts VALUES (?, ?, ?, ?)", beside)
        self._checkpoint_due |= number // _CHECKPOINT_EVERY > self.tip.number // _CHECKPOINT_EVERY
        self.tip = Tip(number, self._recorded, link)

    def _insert(self, kind: str, values: list[Any]) -> None:
        """Many rows to a statement, which spreads the cost of the trigger and of the shared values."""
        shared, step = [self.entry, self._recorded, self._actor, kind], 4 * _ROWS
        whole = len(values) - len(values) % step
        for start in range(0, whole, step):
            self.conn.execute(_INSERT_MANY, shared + values[start : start + step])
        for start in range(whole, len(values), 4):
            self.conn.execute(_INSERT_ONE, shared + values[start : start + 4])

    # Reading

    def value(self, sql: str, *parameters: Any) -> Any:
        row = self.conn.execute(sql, parameters).fetchone()
        return row and row[0]

    def row(self, number: int) -> Row:
        if not 1 <= number <= self.tip.number:
            raise NotFoundError(f"There is no event {number}: the last is {self.tip.number}. See log.")
        found = self.conn.execute(f"SELECT {ROW} FROM events WHERE number = ?", (number,)).fetchone()
        if not found:
            raise StorageError(f"Event {number} is missing. Run verify, and restore from a backup.")
        return Row(*found)

    def rows(self, where: str, *parameters: Any) -> Iterator[Row]:
        return map(Row._make, self.conn.execute(f"SELECT {ROW} FROM events WHERE {where}", parameters))

    def decisions(self, through: int) -> Iterator[Row]:
        sql = f"SELECT {ROW} FROM events INDEXED BY decisions WHERE {DECISIONS} AND number <= ?"
        return map(Row._make, self.conn.execute(sql, (through,)))

    def texts(self, number: int) -> dict[str, str]:
        return dict(self.conn.execute("SELECT field, text FROM texts WHERE event = ?", (number,)))

    def end_of_transaction(self, number: int) -> int:
        return self._last_with("txn", self.row(number).txn)

    def last_recorded_by(self, instant: int) -> int:
        return self._last_with("recorded", instant)

    def settled(self, instant: int) -> bool:
        """Whether this transaction sees everything that will ever count as recorded by an instant now past."""
        if self.read_only or self.value("PRAGMA journal_mode") != "wal":
            return True
        with connection.writers_held_off(self.path) as guard:
            sql = "SELECT recorded FROM events WHERE number = ?"
            return guard is not None and all(at > instant for (at,) in guard.execute(sql, (self.tip.number + 1,)))

    def _last_with(self, column: str, most: int) -> int:
        sql = f"SELECT {column} FROM events WHERE number >= ? ORDER BY number LIMIT 1"
        return bisect_right(range(1, self.tip.number + 1), most, key=lambda number: self.value(sql, number))


def _seal(event: int, texts: Texts, beside: list[tuple[int, str, bytes, str]]) -> bytes:
    """Salt each text, add it to `beside`, and return the digests that bind them to the chain."""
    digests: dict[str, str] = {}
    for field, text in texts.items():
        if text is not None:
            salt = os.urandom(16)
            beside.append((event, field, salt, text))
            digests[field] = digest(salt, text.encode())
    return orjson.dumps(digests) if digests else b""


def _insert_statement(count: int) -> str:
    rows = ", ".join(["(?, ?, ?, ?)"] * count)
    return f"INSERT INTO events SELECT column1, ?, ?, ?, ?, column2, nullif(column3, ''), column4 FROM (VALUES {rows})"


_ROWS = 50
_INSERT_MANY = _insert_statement(_ROWS)
_INSERT_ONE = """INSERT INTO events (txn, recorded, actor, type, number, payload, digests, hash)
    VALUES (?, ?, ?, ?, ?, ?, nullif(?, ''), ?)"""
