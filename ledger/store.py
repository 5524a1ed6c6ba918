"""The append-only log: transactions, the hash chain, and the texts beside it."""

import getpass
import os
import sqlite3
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from hashlib import sha256
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from . import connection, times
from .advice import Remedy, call
from .errors import NotFoundError, StorageError, damaged_log
from .events import BULK, DECISIONS, POOL, SOURCE_TEXTS, Row
from .spelling import checked
from .watch import Watch

Texts = Mapping[str, str | None]

GENESIS = bytes(32)
# What is hashed after the previous hash, as SQL. `append` writes the same bytes.
HASHED = """number || char(10) || txn || char(10) || recorded || char(10) || actor || char(10) || type
    || char(10) || coalesce(digests, '') || char(10) || payload"""
ROW = "number, txn, recorded, actor, type, payload"
# Each item of each match's metadata. What an erasure leaves of that of event 12 is its own text "metadata 12".
_METADATA = "texts CROSS JOIN json_each(text) WHERE field GLOB 'metadata*'"
_CHECKPOINT_EVERY = 300  # events


class Tip(NamedTuple):
    number: int = 0
    recorded: int = 0
    hash: bytes = GENESIS


class Filter(NamedTuple):
    """Which events to list. None takes all."""

    after: int
    through: int
    numbers: Collection[int] | None = None
    types: Collection[str] = ()
    actor: str | None = None
    pool: str | None = None  # with the events of no pool


def digest(salt: bytes, text: bytes) -> str:
    return sha256(salt + text).hexdigest()


def login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have no name
        return "unknown"


class Store:
    def __init__(self, path: Path, conn: sqlite3.Connection, *, draft: bool = False) -> None:
        """A `draft` is to take the name `path` once it is finished."""
        self.path, self.conn = path, conn
        self._absolute = path.absolute()  # the working folder may change
        self.tip = Tip()
        self.now = 0  # the wall clock when the transaction began
        self.read_only = not draft and not connection.writable(path)
        self._seen = connection.fingerprint(path) if self.read_only else None
        self.transaction_start = 0  # the first event of the transaction being written
        self._recorded = 0
        self._actor, self._actor_name = 0, ""  # the event that holds the name, or 0 until that is looked up
        self._own_tip: Tip | None = None  # where this store's last append left the log
        self._checkpoint_due = False
        self._watch = None if draft else Watch(path)

    def close(self) -> None:
        self.conn.close()

    def use_private_copy(self) -> None:
        self.conn = connection.private_copy(self.conn)

    # Whether the open file is still the one that the path names

    def replaced(self) -> bool:
        """Whether the file has since been deleted, moved or replaced or, if it is read-only here, written to."""
        if self.read_only:
            return connection.fingerprint(self._absolute) != self._seen
        return self._watch is not None and self._watch.replaced()

    def reopened(self) -> "Store":
        """The store of whatever ledger the path names now."""
        if not self._watch or self._watch.is_gone():
            raise connection.missing(self.path)
        if not self.read_only and self._watch.is_mismatched():
            raise StorageError(
                f"{self.path} or its -wal file was replaced while in use, and the two no longer belong together. "
                "Stop every program that uses it, and restore it from a backup or an export."
            )
        store = Store(self._absolute, connection.open_ledger(self._absolute))
        self.close()
        return store

    # Transactions

    def begin(self, *, write: bool, nested: bool = False) -> None:
        if not nested:
            connection.patiently(self.conn, "BEGIN IMMEDIATE" if write else "BEGIN")
            self.read_tip()
        elif write:
            self.conn.execute("SAVEPOINT entry")

    def roll_back(self, *, nested: bool) -> None:
        if not nested:
            self.conn.rollback()
        elif self.conn.in_transaction:
            self.conn.execute("ROLLBACK TO entry")
            self.conn.execute("RELEASE entry")

    def read_tip(self) -> None:
        sql = "SELECT rowid, CAST(recorded AS INTEGER), CAST(hash AS BLOB) FROM events ORDER BY rowid DESC LIMIT 1"
        self.tip = Tip(*(connection.patiently(self.conn, sql).fetchone() or ()))

    def open_entry(self, actor: str) -> None:
        """Start one of the ledger's own transactions. Several may share a commit."""
        self.now = times.now()
        self.transaction_start = self.tip.number + 1
        self._recorded = max(self.now, self.tip.recorded)  # the clock may step back
        if actor != self._actor_name or self.tip != self._own_tip:
            self._actor, self._actor_name = 0, checked(actor, "actor")

    @property
    def entry_time(self) -> int:
        """The time for what is happening now: never before an earlier entry, unless that clock was wild."""
        return self._recorded if self._recorded - self.now < times.DAY // 24 else self.now

    def release(self) -> None:
        """Keep a nested transaction, for the outer one to commit."""
        self.conn.execute("RELEASE entry")

    def commit(self) -> None:
        self.conn.execute("COMMIT")
        if not self.read_only and self.replaced():
            raise StorageError(f"{self.path} was deleted or replaced during the write, which may not be in it.")
        if self._checkpoint_due and self.value("PRAGMA journal_mode") == "wal":
            self._checkpoint_due = not connection.checkpoint(self._absolute, self.conn)

    def wrote_much(self) -> None:
        self._checkpoint_due = True

    # Appending

    def append(
        self, kind: str, payloads: Sequence[bytes], texts: Iterable[Texts | None] = (), *, separately: bool = False
    ) -> None:
        """Append events of one type. `texts` is empty, or has an item for each.

        Appended `separately`, each event is a transaction of its own.
        """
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
        txn, shared = (
            None if separately else self.transaction_start,
            b"%d\n%d\n%s" % (self._recorded, self._actor, kind.encode()),
        )
        rows: list[Any] = []  # four values for each event
        for payload, sealed in zip(payloads, digests or repeat(b""), strict=False):
            number += 1
            link = sha256(b"%s%d\n%d\n%s\n%s\n%s" % (link, number, txn or number, shared, sealed, payload)).digest()
            rows += number, payload.decode(), sealed.decode(), bytearray(link)  # binds faster than bytes
        self._insert(txn, kind, rows)
        if beside:
            self.conn.executemany("INSERT INTO texts VALUES (?, ?, ?, ?)", beside)
        self._checkpoint_due |= number // _CHECKPOINT_EVERY > self.tip.number // _CHECKPOINT_EVERY
        self.tip = self._own_tip = Tip(number, self._recorded, link)

    def _insert(self, txn: int | None, kind: str, values: list[Any]) -> None:
        """Many rows to a statement, which spreads the cost of the trigger and of the shared values."""
        shared, step = [txn, self._recorded, self._actor, kind], 4 * _ROWS
        for start in range(0, len(values), step):
            part = values[start : start + step]
            self.conn.execute(_insert_statement(len(part) // 4), shared + part)

    # Reading

    def value(self, sql: str, *parameters: Any) -> Any:
        row = self.conn.execute(sql, parameters).fetchone()
        return row and row[0]

    def row(self, number: int) -> Row:
        if not 1 <= number <= self.tip.number:
            cause = f"There is no event {number}: the last is {self.tip.number}."
            raise NotFoundError(cause, Remedy("See ", call("log"), "."))
        found = self.conn.execute(f"SELECT {ROW} FROM events WHERE number = ?", (number,)).fetchone()
        if not found:
            raise damaged_log(f"Event {number} is missing.")
        return Row(*found)

    def rows(self, where: str, *parameters: Any) -> Iterator[Row]:
        return map(Row._make, self.conn.execute(f"SELECT {ROW} FROM events WHERE {where}", parameters))

    def decisions(self, kind: str, pool: str | None = None) -> Iterator[Row]:
        """The events of one type, which is not among the bulk ones, in order."""
        sql = f"SELECT {ROW} FROM events INDEXED BY decisions_by_type WHERE {DECISIONS} AND type = ?"
        if pool is None:
            return map(Row._make, self.conn.execute(f"{sql} ORDER BY number", (kind,)))
        return map(Row._make, self.conn.execute(f"{sql} AND {POOL} = ? ORDER BY number", (kind, pool)))

    def decisions_between(self, after: int, through: int) -> Iterator[Row]:
        sql = f"SELECT {ROW} FROM events INDEXED BY decisions WHERE {DECISIONS} AND number > ? AND number <= ?"
        return map(Row._make, self.conn.execute(sql, (after, through)))

    def match_payloads(self, after: int, through: int) -> tuple[list[int], str]:
        """The numbers of the matches in a range of events, and their payloads with commas between them."""
        sql = """SELECT json_group_array(number), group_concat(payload) FROM events
            WHERE number > ? AND number <= ? AND type = 'match'"""
        numbers, payloads = self.conn.execute(sql, (after, through)).fetchone()
        return orjson.loads(numbers), payloads

    def rows_between(self, after: int, through: int, *, without: tuple[str, ...]) -> list[Row]:
        return list(self.rows(f"number > ? AND number <= ? AND type NOT IN {without}", after, through))

    def filtered(self, wanted: Filter, limit: int, *, latest: bool) -> list[Row]:
        """The first or the `latest` events that a filter lets through, from that end."""
        where, values = ["number > ?", "number <= ?"], list[Any]([wanted.after, wanted.through])
        if wanted.numbers is not None:
            where.append("number IN (SELECT value FROM json_each(?))")
            values.append(orjson.dumps(list(wanted.numbers)).decode())
        if wanted.types:
            where.append(f"type IN ({', '.join('?' * len(wanted.types))})")
            values += wanted.types
            if set(wanted.types).isdisjoint(BULK):
                where.append(DECISIONS)
        if wanted.actor is not None:
            where.append("actor IN (SELECT event FROM texts WHERE field = 'actor' AND text = ?)")
            values.append(wanted.actor)
        if wanted.pool is not None:
            where.append(f"coalesce({POOL}, ?) = ?")
            values += wanted.pool, wanted.pool
        order = "DESC" if latest else "ASC"
        return list(self.rows(f"{' AND '.join(where)} ORDER BY number {order} LIMIT ?", *values, limit))

    def fields(self, name: str, numbers: Sequence[int]) -> list[Any]:
        """One field of each of these events' payloads."""
        sql = "SELECT json_extract(payload, ?) FROM json_each(?) CROSS JOIN events WHERE number = value"
        return [row[0] for row in self.conn.execute(sql, (f"$.{name}", orjson.dumps(numbers).decode()))]

    def instants(self, kind: str, pool: str, *, calendar_zone: str | None = None) -> list[int]:
        """The distinct times of a pool's matches or closes. This reads the whole log."""
        sql = f"""SELECT DISTINCT json_extract(payload, '$.at'), json_extract(payload, '$.calendar') FROM events
            WHERE type = ? AND {POOL} = ?"""
        rows = self.conn.execute(sql, (kind, pool))
        stamps = (at for at, calendar in rows if calendar_zone is None or calendar.endswith(f" {calendar_zone}"))
        return [times.from_datetime(datetime.fromisoformat(stamp)) for stamp in stamps]

    def matches_with_metadata(self, pool: str) -> Iterator[tuple[int, str, str | None]]:
        """Each of a pool's matches in order, with its time and its metadata. This reads the whole log."""
        sql = f"""SELECT number, json_extract(payload, '$.at'), text FROM events
            LEFT JOIN texts ON event = number AND field = 'metadata'
            WHERE type = 'match' AND {POOL} = ? ORDER BY number"""
        has_any = self.value("SELECT 1 FROM texts WHERE field = 'metadata'")
        return self.conn.execute(sql, (pool,)) if has_any else iter(())

    def hash(self, number: int) -> str:
        return self.value("SELECT lower(hex(hash)) FROM events WHERE number = ?", number)

    @property
    def format(self) -> int:
        return self.value("PRAGMA user_version")

    def texts(self, number: int) -> dict[str, str]:
        return dict(self.conn.execute("SELECT field, text FROM texts WHERE event = ?", (number,)))

    def text(self, number: int, field: str) -> str | None:
        return self.value("SELECT text FROM texts WHERE event = ? AND field = ?", number, field)

    def source_texts(self, name: str | None = None) -> list[tuple[int, int, str]]:
        """Each import that names this file, or any: its event, which of its files that is, and the name."""
        sql = f"SELECT event, field, text FROM texts INDEXED BY sources WHERE {SOURCE_TEXTS}"
        rows = self.conn.execute(sql) if name is None else self.conn.execute(f"{sql} AND text = ?", (name,))
        return sorted((event, int(field.removeprefix("source")), text) for event, field, text in rows)

    def matches_by_metadata(self, key: str) -> dict[str, list[int]]:
        """For each value that a key of the metadata has, as text, the events of its matches."""
        sql = f"""SELECT CASE WHEN type IN ('true', 'false', 'null') THEN type ELSE CAST(value AS TEXT) END,
            json_group_array(CASE field WHEN 'metadata' THEN event ELSE CAST(substr(field, 10) AS INTEGER) END)
            FROM {_METADATA} AND key = ? GROUP BY 1"""
        return {value: orjson.loads(events) for value, events in self.conn.execute(sql, (key,))}

    def metadata_keys(self) -> list[str]:
        return [key for (key,) in self.conn.execute(f"SELECT DISTINCT key FROM {_METADATA}")]

    def all_texts(self) -> Iterator[tuple[int, str, str]]:
        return self.conn.execute("SELECT event, field, text FROM texts")

    def delete_texts(self, texts: Iterable[tuple[int, str]]) -> None:
        self.conn.executemany("DELETE FROM texts WHERE event = ? AND field = ?", texts)
        self._actor = 0

    def end_of_transaction(self, number: int) -> int:
        return self._last_with("txn", self.row(number).txn)

    def last_recorded_by(self, instant: int) -> int:
        return self._last_with("recorded", instant)

    def settled(self, instant: int) -> bool:
        """Whether this transaction sees everything that will ever count as recorded by an instant now past."""
        if self.read_only or self.value("PRAGMA journal_mode") != "wal":
            return True
        with connection.writers_held_off(self._absolute) as guard:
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


@cache
def _insert_statement(count: int) -> str:
    if count == 1:
        return _INSERT_ONE
    rows = ", ".join(["(?, ?, ?, ?)"] * count)
    columns = "column1, coalesce(?, column1), ?, ?, ?, column2, nullif(column3, ''), column4"
    return f"INSERT INTO events SELECT {columns} FROM (VALUES {rows})"


_ROWS = 50
_INSERT_ONE = """INSERT INTO events (txn, recorded, actor, type, number, payload, digests, hash)
    VALUES (coalesce(?1, ?5), ?2, ?3, ?4, ?5, ?6, nullif(?7, ''), ?8)"""
