"""Who is who: the indexes from keys, names and match ids to numbers.

They are caches. `index_rows` derives them from the events, for `rebuild` and `verify`.
"""

import hmac
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import orjson

from .errors import StorageError
from .events import Erased, PlayerAdded, Renamed, generated_number
from .readers.sheet import Person
from .spelling import fold
from .store import Store

TABLES = {
    "players": "(number INTEGER PRIMARY KEY, event INTEGER NOT NULL, key TEXT NOT NULL, name TEXT)",
    "spellings": "(form TEXT, player INTEGER, PRIMARY KEY (form, player)) WITHOUT ROWID",
    "match_ids": "(pool TEXT, id TEXT, event INTEGER, PRIMARY KEY (pool, id, event)) WITHOUT ROWID",
}
VIEWS = {
    "match_seats": """SELECT events.number AS event, json_extract(payload, '$.pool') AS pool,
        json_extract(payload, '$.id') AS id, json_extract(payload, '$.at') AS at, side.key + 1 AS side,
        json_extract(side.value, '$.rank') AS rank, json_extract(side.value, '$.score') AS score,
        players.key AS player, coalesce(players.name, players.key) AS name
    FROM events, json_each(payload, '$.sides') AS side, json_each(side.value, '$.players') AS seat
    JOIN players ON players.number = seat.value WHERE events.type = 'match'"""
}
_MARK = "\x01"  # sorts marks apart from names, which hold no control characters
_REMEMBERED = 200_000

PlayerRow = tuple[int, int, str, str | None]


class Name(NamedTuple):
    key: str
    name: str

    @property
    def in_full(self) -> str:
        """With the key, where the name alone may not find them."""
        return self.name if self.key == self.name else f"{self.name} [{self.key}]"


def mark(secret: str, form: str) -> str:
    """What is left of an erased name: enough to recognise it, not enough to read it."""
    return hmac.digest(secret.encode(), form.encode(), "sha256").hex()


def key_form(key: str) -> str:
    """Keeps the mark of an exact key apart from that of a folded name."""
    return f"key\n{key}"


class Names:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.by_key: dict[str, int] = {}  # players already looked up
        self._first_names: dict[int, Name] = {}

    def forget(self) -> None:
        self.by_key.clear()
        self._first_names.clear()

    def count(self) -> int:
        return self.store.value("SELECT coalesce(max(number) + 1, 0) FROM players")

    def add(self, people: Sequence[Person]) -> int:
        """Append an event for each new player, and return the first one's number."""
        first, event = self.count(), self.store.tip.number + 1
        rows = [(first + i, event + i, key, None if name == key else name) for i, (key, name, _) in enumerate(people)]
        payloads = [b'{"player":%d}' % row[0] for row in rows]
        self.store.append_all(PlayerAdded.type, payloads, ({"key": row[2], "name": row[3]} for row in rows))
        self.insert(rows, _spellings(rows))
        return first

    def insert(self, players: Iterable[PlayerRow], spellings: Iterable[tuple[str, int]]) -> None:
        self.store.conn.executemany("INSERT INTO players VALUES (?, ?, ?, ?)", players)
        self.store.conn.executemany("INSERT OR IGNORE INTO spellings VALUES (?, ?)", sorted(spellings))

    def spelled(self, form: str) -> list[tuple[int, str, int]]:
        """Number, key and event of everyone who has ever gone by this folded form."""
        sql = "SELECT number, key, event FROM spellings JOIN players ON number = player WHERE form = ?"
        return self.store.conn.execute(sql, (form,)).fetchall()

    def marked(self, secret: str, form: str) -> list[int]:
        return [number for number, _, _ in self.spelled(_MARK + mark(secret, form))]

    def around(self, form: str, reach: int) -> list[tuple[str, int]]:
        """The spellings nearest to `form` in alphabetical order: all of them, in a small ledger."""
        sql = "SELECT form, player FROM spellings WHERE {} LIMIT ?"
        wheres = ("form > ' ' AND form < ? ORDER BY form DESC", "form >= ? ORDER BY form")
        return [row for where in wheres for row in self.store.conn.execute(sql.format(where), (form, reach))]

    def containing(self, form: str, limit: int) -> list[int]:
        sql = "SELECT player FROM spellings WHERE {} LIMIT :limit"
        wheres = ("form >= :form AND form < :form || char(1114111)", "form > ' ' AND instr(form, :form) > 1")
        return [
            row[0]
            for where in wheres
            for row in self.store.conn.execute(sql.format(where), {"form": form, "limit": limit})
        ]

    def first_names(self, numbers: Iterable[int]) -> dict[int, Name]:
        if len(self._first_names) > _REMEMBERED or len(self.by_key) > _REMEMBERED:
            self.forget()
        numbers, known = list(numbers), self._first_names
        if missing := [number for number in numbers if number not in known]:
            sql = "SELECT number, players.key, name FROM json_each(?) JOIN players ON number = value"
            for number, key, name in self.store.conn.execute(sql, (orjson.dumps(missing).decode(),)):
                known[number], self.by_key[key] = Name(key, name or key), number
        if not known.keys() >= set(missing):
            raise StorageError("The index of players is damaged. Run rebuild; the events are not affected.")
        return {number: known[number] for number in numbers}

    def added_by(self, numbers: list[int], first_event: int) -> list[int]:
        """Those of these players who were added at or after an event."""
        sql = "SELECT number FROM json_each(?) JOIN players ON number = value WHERE event >= ?"
        return [row[0] for row in self.store.conn.execute(sql, (orjson.dumps(numbers).decode(), first_event))]

    def add_ids(self, rows: Iterable[tuple[str, str | None, int]]) -> None:
        """Index (pool, id, event). A generated id needs no index, as it holds its event's number."""
        self.store.conn.executemany("INSERT INTO match_ids VALUES (?, ?, ?)", rows)

    def add_new_ids(self, pool: str, events: dict[str | None, int]) -> None:
        """As `add_ids`, and quicker, for ids that differ from each other."""
        events.pop(None, None)
        sql = "INSERT INTO match_ids SELECT ?, key, value FROM json_each(?)"
        self.store.conn.execute(sql, (pool, orjson.dumps(events).decode()))

    def has_ids(self, pool: str) -> bool:
        return bool(self.store.value("SELECT 1 FROM match_ids WHERE pool = ?", pool))

    def shared_ids(self, pool: str, first: int, last: int) -> list[int]:
        """Later events that have the id of a match among the events from `first` to `last`."""
        sql = """SELECT later.event FROM match_ids AS own JOIN match_ids AS later USING (pool, id)
            WHERE pool = ? AND own.event BETWEEN ? AND ? AND later.event > ?"""
        return [row[0] for row in self.store.conn.execute(sql, (pool, first, last, last))]

    def events_with_ids(self, pool: str, ids: Sequence[str]) -> list[tuple[str, int]]:
        if len(ids) == 1:
            sql = "SELECT id, event FROM match_ids WHERE pool = ? AND id = ?"
            return self.store.conn.execute(sql, (pool, ids[0])).fetchall()
        sql = """SELECT match_ids.id, event FROM json_each(?) CROSS JOIN match_ids
            WHERE pool = ? AND match_ids.id = value"""
        return self.store.conn.execute(sql, (orjson.dumps(ids).decode(), pool)).fetchall()

    def index_rows(self) -> tuple[list[PlayerRow], set[tuple[str, int]]]:
        """What `players` and `spellings` should hold."""
        sql = """SELECT number, type, payload, field, text FROM events LEFT JOIN texts ON event = number
            WHERE type IN ('player', 'rename', 'erase') ORDER BY number"""
        players: list[PlayerRow] = []
        spellings: set[tuple[str, int]] = set()
        for (event, kind, payload), rows in groupby(self.store.conn.execute(sql), lambda row: row[:3]):
            texts = {row[3]: row[4] for row in rows}
            number = orjson.loads(payload)["player"]
            if kind == PlayerAdded.type and "key" in texts:
                players.append((number, event, texts["key"], texts.get("name")))
            elif kind == PlayerAdded.type:
                players.append((number, event, f"erased-{number}", f"Erased player {number}"))
            elif kind == Renamed.type and "name" in texts:
                spellings.add((fold(texts["name"]), number))
            elif kind == Erased.type:
                spellings.update((_MARK + m, who) for who, m in Erased.model_validate_json(payload).marks)
        spellings.update(_spellings(players))
        return players, spellings

    def reindex(self) -> None:
        self.forget()
        for table in ("players", "spellings"):
            self.store.conn.execute(f"DELETE FROM {table}")
        self.insert(*self.index_rows())


def given_ids(rows: Iterable[tuple[str, str | None, int]]) -> list[tuple[str, str | None, int]]:
    return [row for row in rows if row[1] and (row[1][0] != "a" or generated_number(row[1]) is None)]


def _spellings(players: Iterable[PlayerRow]) -> Iterator[tuple[str, int]]:
    for number, _, key, name in players:
        yield fold(key), number
        if name:
            yield fold(name), number
