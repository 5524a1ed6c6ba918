"""Compares every cache with what the events alone give."""

from collections.abc import Iterator

import numpy as np

from ...ledger.packed import COLUMNS, Column, Matches
from ...ledger.store import Store
from ..core import Table
from . import parts
from .pool import Pool
from .positions import START
from .projection import BATCH, IdRows, Progress, Projection
from .records import describe
from .replay import advance


def stale_cache(store: Store, progress: Progress) -> str | None:
    """Which cache differs from a fresh replay, if any does."""
    if not parts.usable(store):
        return "the cache tables"
    stored, fresh = Projection(store), Projection(store, stored=False)
    ids = _Tally()
    for through in (stored.through, store.tip.number):
        while fresh.position < through:
            fresh.catch_up(min(through, fresh.position + 100 * BATCH), ids.add)
            progress("Replaying", fresh.position, store.tip.number)
        if through == stored.through:
            if stored.recorded != fresh.recorded:
                return "the index of corrections"
            for name, pool in stored.pools.items():
                for what in _differences(pool, fresh.pools[name], store):
                    return f"{what} of the pool {name!r}"
    players, spellings = fresh.names.index_rows()
    if players != store.conn.execute("SELECT * FROM players ORDER BY number").fetchall():
        return "the index of players"
    if spellings != set(store.conn.execute("SELECT * FROM spellings")):
        return "the index of names"
    indexed, cursor = _Tally(), store.conn.execute("SELECT * FROM match_ids")
    while rows := cursor.fetchmany(BATCH):
        indexed.add(rows)
    return None if indexed.total == ids.total else "the index of match ids"


class _Tally:
    """Compares two large sets of rows in constant memory. Python keys its string hashes afresh each run."""

    def __init__(self) -> None:
        self.total = 0

    def add(self, rows: IdRows) -> None:
        self.total += sum(map(hash, rows))


def _differences(stored: Pool, fresh: Pool, store: Store) -> Iterator[str]:
    matches, done = fresh.records.tail, 0
    for chunk in stored.records.chunks:
        own, expected = stored.records.load(chunk), matches.cut(min(done, len(matches)), done + chunk.matches)
        done += chunk.matches
        if not _same_matches(own, expected) or describe(own, chunk.part) != chunk:
            yield "the packed matches"
    if done != len(matches):
        yield "the packed matches"
    sql = "SELECT kind FROM cache_parts WHERE pool = ? AND kind LIKE 'closes %'"
    kinds = {kind for (kind,) in store.conn.execute(sql, (stored.name,))} | fresh.records.series.keys()
    for calendar in (kind.removeprefix("closes ") for kind in kinds - {"seeds"}):
        if stored.records.closes(calendar).rows.tobytes() != fresh.records.closes(calendar).rows.tobytes():
            yield "the packed closes"
    if not _same_rows(stored.records.seeds.rows, fresh.records.seeds.rows):
        yield "the packed seeds"
    table, at = Table(), START
    for snapshot in stored.snapshots.all:
        advance(fresh.timeline, table, at, at := snapshot.position)
        own_table, _ = stored.snapshots.load(snapshot)
        count = max(len(table.players), len(own_table.players))
        table.reserve(count)
        own_table.reserve(len(table.players))
        if own_table.period != table.period or not _same_rows(own_table.players[:count], table.players[:count]):
            yield "a snapshot"


def _same_matches(a: Matches, b: Matches) -> bool:
    return all(np.array_equal(getattr(a, name), getattr(b, name), equal_nan=name == "score") for name in COLUMNS)


def _same_rows(a: Column, b: Column) -> bool:
    """Equal, but for the last digits, in which one platform's exp may differ from another's."""
    if len(a) != len(b):
        return False
    return a.tobytes() == b.tobytes() or all(
        np.allclose(a[name], b[name], 1e-9, 1e-9, equal_nan=True)
        if a[name].dtype.kind == "f"
        else np.array_equal(a[name], b[name])
        for name in a.dtype.names or ()
    )
