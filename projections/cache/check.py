"""Compares every cache with what the events alone give."""

from collections.abc import Iterable, Iterator
from itertools import repeat

import numpy as np

from ...ledger.match_ids import IdRow
from ...ledger.packed import COLUMNS, Column, Matches
from ...ledger.store import Store
from ..core import Table
from ..history.positions import START
from ..history.replay import advance
from ..progress import Progress
from . import parts
from .matches import Chunk
from .pool import Pool
from .projection import BATCH, Projection


def stale_cache(store: Store, progress: Progress) -> str | None:
    """Which cache differs from a fresh replay, if any does."""
    if not parts.usable(store):
        return "the cache tables"
    stored, fresh, ids = Projection(store), Projection(store, stored=False), _Tally()

    def catch_up(through: int) -> None:
        while fresh.last_event < through:
            fresh.catch_up(min(through, fresh.last_event + 100 * BATCH), ids.add)
            progress("Replaying", fresh.last_event, store.tip.number)

    catch_up(stored.watermark)
    if stored.pool_names() != fresh.pool_names():
        return "the index of corrections"
    for name in stored.pool_names():
        if what := next(_differences(stored.pool(name), fresh.pool(name), fresh), None):
            return f"{what} of the pool {name!r}"
    catch_up(store.tip.number)
    players, spellings = fresh.names.index_rows()
    if players != stored.names.players():
        return "the index of players"
    if spellings != set(stored.names.spellings()):
        return "the index of names"
    if set(stored.members.on_record()) != stored.members.rows():
        return "the index of members' fields"
    pending = stored.log.upgrade and stored.log.upgrade.number is None
    if not pending and stored.tournaments.on_record() != stored.tournaments.all():
        return "the index of tournaments"
    indexed = _Tally()
    for pool, match_ids, events in stored.match_ids.in_blocks(10 * BATCH):
        indexed.add(zip(repeat(pool), match_ids, events))
    return None if indexed.total == ids.total else "the index of match ids"


class _Tally:
    """Compares two large sets of rows in constant memory. Python keys its string hashes afresh each run."""

    def __init__(self) -> None:
        self.total = 0

    def add(self, rows: Iterable[IdRow]) -> None:
        self.total += sum(map(hash, rows))


def _differences(stored: Pool, fresh: Pool, projection: Projection) -> Iterator[str]:
    if not _same_chunks(stored, fresh.records.matches.tail):
        yield "the packed matches"
    if not _same_rows(stored.records.matches.tournaments, fresh.records.matches.tournaments):
        yield "the dates of the tournaments"
    own, expected = stored.records.series, fresh.records.series
    for calendar in own.calendars() | expected.calendars():
        if not _same_rows(own.closes(calendar).rows, expected.closes(calendar).rows):
            yield "the packed closes"
    if not _same_rows(own.seeds.rows, expected.seeds.rows):
        yield "the packed seeds"
    if not _same_rows(own.imports.rows, expected.imports.rows):
        yield "the packed imports"
    if not _same_rows(own.match_corrections.rows, expected.match_corrections.rows):
        yield "the packed corrections"
    digests, versions = fresh.records.amended.versions(fresh.records.amendments(projection.decisions()))
    own_digests, own_versions = stored.records.amended.stored
    if not np.array_equal(digests, own_digests) or not _same_matches(versions, own_versions):
        yield "the amended matches"
    if not _same_snapshots(stored, fresh):
        yield "a snapshot"


def _same_chunks(stored: Pool, matches: Matches) -> bool:
    done = 0
    for chunk in stored.records.matches.chunks:
        own, expected = stored.records.matches.load(chunk), matches.cut(min(done, len(matches)), done + chunk.matches)
        if not _same_matches(own, expected) or Chunk.of(own)._replace(part=chunk.part) != chunk:
            return False
        done += chunk.matches
    return done == len(matches)


def _same_snapshots(stored: Pool, fresh: Pool) -> bool:
    table, at = Table(), START
    for snapshot in stored.snapshots.all:
        advance(fresh.timeline, table, at, snapshot.position)
        own, at = stored.snapshots.load(snapshot)
        count = max(len(table.players), len(own.players))
        table.reserve(count)
        own.reserve(len(table.players))
        if own.period != table.period or not _same_rows(own.players[:count], table.players[:count]):
            return False
    return True


def _same_matches(a: Matches, b: Matches) -> bool:
    return all(np.array_equal(getattr(a, name), getattr(b, name), equal_nan=True) for name in COLUMNS)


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
