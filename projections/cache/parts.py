"""The cache tables: packed arrays in blobs, each with a few facts that can be read without it."""

import secrets
from typing import Any
from zlib import crc32

import numpy as np
import orjson

from ...ledger import events, match_ids, members, names, tournaments, views
from ...ledger.advice import Remedy, call
from ...ledger.connection import patiently
from ...ledger.errors import StorageError, damaged_cache
from ...ledger.packed import Column
from ...ledger.store import Store

VERSION = 7  # raise it when any cache changes shape or meaning, and ledgers rebuild theirs when opened
TABLES = {
    "cache_state": "(version INTEGER NOT NULL, through INTEGER NOT NULL, token INTEGER NOT NULL, upgrade TEXT)",
    "cache_parts": "(id INTEGER PRIMARY KEY, pool TEXT, kind TEXT, facts TEXT, facts_sum INTEGER, data_sum INTEGER)",
    "cache_blobs": "(id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    **names.TABLES,
    **match_ids.TABLES,
    **tournaments.TABLES,
    **members.TABLES,
}
INDEXES = [
    "CREATE INDEX cache_parts_by_pool ON cache_parts (pool, kind)",
    *names.INDEXES,
    *tournaments.INDEXES,
    *members.INDEXES,
]
_PIECE = 1 << 16  # bytes


def usable(store: Store) -> bool:
    present = {name for (name,) in patiently(store.conn, "SELECT name FROM sqlite_master")}
    return present >= set(TABLES) and store.value("SELECT version FROM cache_state") == VERSION


def start_afresh(store: Store, upgrade: events.Upgraded | None = None) -> None:
    """`upgrade` is for a ledger that has only events of format 1, and is kept here until a write records it."""
    for table, columns in TABLES.items():
        store.conn.execute(f"DROP TABLE IF EXISTS {table}")
        store.conn.execute(f"CREATE TABLE {table} {columns}")
    for view, query in views.VIEWS.items():
        store.conn.execute(f"DROP VIEW IF EXISTS {view}")
        store.conn.execute(f"CREATE VIEW {view} AS {query}")
    for index in INDEXES:
        store.conn.execute(index)
    store.conn.execute("INSERT INTO cache_state VALUES (?, 0, 0, ?)", (VERSION, upgrade and upgrade.payload().decode()))


def pending_upgrade(store: Store) -> events.Upgraded | None:
    payload = store.value("SELECT upgrade FROM cache_state")
    try:
        return None if payload is None else events.Upgraded.model_validate_json(payload)
    except ValueError:
        raise damaged_cache() from None


def state(store: Store) -> tuple[int, int]:
    """The watermark, which is the last event in the packed caches, and a token that changes whenever they do."""
    row = store.conn.execute("SELECT CAST(through AS INTEGER), token FROM cache_state WHERE through >= 0").fetchone()
    if not row or row[0] > store.tip.number:
        remedy = Remedy("Run ", call("verify"), ", with a checkpoint.")
        raise StorageError("The caches hold events that the log does not.", remedy)
    return row


def advance(store: Store, through: int) -> int:
    token = secrets.randbits(62)
    store.conn.execute("UPDATE cache_state SET through = ?, token = ?", (through, token))
    return token


class Parts:
    """One pool's share of the tables."""

    def __init__(self, store: Store, pool: str, *, stored: bool) -> None:
        self.store, self.pool = store, pool
        self.stored = stored  # False to work from the events alone, as verify does

    def kinds(self) -> set[str]:
        sql = "SELECT DISTINCT kind FROM cache_parts WHERE pool = ?"
        return {kind for (kind,) in self.store.conn.execute(sql, (self.pool,))} if self.stored else set()

    def listed(self, kind: str) -> list[tuple[int, Any]]:
        sql = "SELECT rowid, CAST(coalesce(facts, '') AS BLOB), facts_sum FROM cache_parts WHERE pool = ? AND kind = ?"
        rows = self.store.conn.execute(sql, (self.pool, kind)).fetchall() if self.stored else []
        if any(crc32(facts) != expected for _, facts, expected in rows):
            raise damaged_cache()
        return [(part, orjson.loads(facts)) for part, facts, _ in rows]

    def read(self, part: int) -> bytes:
        with self.store.conn.blobopen("cache_blobs", "data", part, readonly=True) as blob:
            data = blob.read()
        self._check(part, data)
        return data

    def read_large(self, part: int) -> Column:
        """As `read`, into bytes that may be changed. numpy gets them in huge pages, which is far quicker."""
        with self.store.conn.blobopen("cache_blobs", "data", part, readonly=True) as blob:
            data = np.empty(len(blob), np.uint8)
            for start in range(0, len(data), _PIECE):
                data.data[start : start + _PIECE] = blob.read(_PIECE)
        self._check(part, data)
        return data

    def _check(self, part: int, data: Any) -> None:
        if len(data) % 8 or _sum(data) != self.store.value("SELECT data_sum FROM cache_parts WHERE id = ?", part):
            raise damaged_cache()

    def write(self, kind: str, facts: Any, data: Any, part: int | None = None) -> int:
        """Add a part, or replace one. SQLite then writes only the pages that differ."""
        conn, text = self.store.conn, orjson.dumps(facts)
        if len(data) > 200_000:
            self.store.wrote_much()
        row = part, self.pool, kind, text.decode(), crc32(text), _sum(data)
        written = conn.execute("INSERT OR REPLACE INTO cache_parts VALUES (?, ?, ?, ?, ?, ?)", row).lastrowid or 0
        if part:
            conn.execute("UPDATE cache_blobs SET data = ? WHERE id = ?", (data, written))
        else:
            conn.execute("INSERT INTO cache_blobs (data, id) VALUES (?, ?)", (data, written))
        return written

    def delete(self, part: int) -> None:
        for table in ("cache_parts", "cache_blobs"):
            self.store.conn.execute(f"DELETE FROM {table} WHERE id = ?", (part,))


def _sum(data: Any) -> int:
    """Catches damage at the speed of memory, so that a bad disk gives a refusal and not a wrong rating."""
    return int(np.frombuffer(data, np.int64).sum()) ^ len(data)
