"""The index from match ids to events, which is a cache. A generated id needs none: it holds its event's number."""

from collections.abc import Iterable, Iterator, Sequence

import orjson

from .events import generated_number
from .store import Store

TABLES = {"match_ids": "(pool TEXT, id TEXT, event INTEGER, PRIMARY KEY (pool, id, event)) WITHOUT ROWID"}

IdRow = tuple[str, str | None, int]  # pool, id and event


class MatchIds:
    def __init__(self, store: Store) -> None:
        self.store = store

    def add(self, rows: Iterable[IdRow]) -> None:
        self.store.conn.executemany("INSERT INTO match_ids VALUES (?, ?, ?)", rows)

    def add_distinct(self, pool: str, events: dict[str | None, int]) -> None:
        """As `add`, and quicker, for ids that differ from each other."""
        events.pop(None, None)
        sql = "INSERT INTO match_ids SELECT ?, key, value FROM json_each(?)"
        self.store.conn.execute(sql, (pool, orjson.dumps(events).decode()))

    def any_in(self, pool: str) -> bool:
        return bool(self.store.value("SELECT 1 FROM match_ids WHERE pool = ?", pool))

    def shared(self, pool: str, matches: Sequence[int]) -> list[tuple[int, int]]:
        """Each of these matches whose id another event has too, with that event."""
        sql = """SELECT own.event, other.event FROM json_each(?) CROSS JOIN events CROSS JOIN match_ids AS own
            CROSS JOIN match_ids AS other USING (pool, id)
            WHERE number = value AND own.pool = ? AND own.id = json_extract(payload, '$.id') AND own.event = number
            AND other.event != own.event"""
        return self.store.conn.execute(sql, (orjson.dumps(matches).decode(), pool)).fetchall()

    def events(self, pool: str, ids: Sequence[str]) -> list[tuple[str, int]]:
        if len(ids) == 1:
            sql = "SELECT id, event FROM match_ids WHERE pool = ? AND id = ?"
            return self.store.conn.execute(sql, (pool, ids[0])).fetchall()
        sql = """SELECT match_ids.id, event FROM json_each(?) CROSS JOIN match_ids
            WHERE pool = ? AND match_ids.id = value"""
        return self.store.conn.execute(sql, (orjson.dumps(ids).decode(), pool)).fetchall()

    def of_pool(self, pool: str) -> tuple[list[int], list[str]]:
        """The events of all the matches that were given an id, and those ids."""
        sql = "SELECT json_group_array(event), json_group_array(id) FROM match_ids WHERE pool = ?"
        events, ids = self.store.conn.execute(sql, (pool,)).fetchone()
        return orjson.loads(events), orjson.loads(ids)

    def in_blocks(self, size: int) -> Iterator[tuple[str, list[str], list[int]]]:
        """Every row, as a pool with some of its ids and their events. That is far quicker than one by one."""
        sql = """SELECT json_group_array(id), json_group_array(event) FROM
            (SELECT id, event FROM match_ids WHERE pool = ? AND (id, event) > (?, ?) ORDER BY id, event LIMIT ?)"""
        pool = self.store.value("SELECT min(pool) FROM match_ids")
        while pool is not None:
            ids, events = [""], [0]
            while ids:
                ids, events = map(
                    orjson.loads, self.store.conn.execute(sql, (pool, ids[-1], events[-1], size)).fetchone()
                )
                yield pool, ids, events
            pool = self.store.value("SELECT min(pool) FROM match_ids WHERE pool > ?", pool)

    def rows(self) -> Iterator[IdRow]:
        return self.store.conn.execute("SELECT * FROM match_ids")


def given_ids(rows: Iterable[IdRow]) -> list[IdRow]:
    """The rows whose ids somebody chose. The first letter settles most, which is quicker."""
    return [row for row in rows if row[1] and (row[1][0] != "a" or generated_number(row[1]) is None)]
