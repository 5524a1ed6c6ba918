"""Who is who: the indexes from keys and names to numbers.

They are caches. `index_rows` derives them from the events, for `rebuild` and `verify`.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import orjson

from .errors import damaged_cache
from .events import PlayerAdded
from .spelling import fold, plain
from .store import Store

TABLES = {
    "players": "(number INTEGER PRIMARY KEY, event INTEGER NOT NULL, key TEXT NOT NULL, name TEXT)",
    "spellings": """(form TEXT, player INTEGER, event INTEGER, alias TEXT, plain TEXT, dropped INTEGER,
        PRIMARY KEY (form, player, event)) WITHOUT ROWID""",
}
INDEXES = ["CREATE INDEX aliases ON spellings (player) WHERE alias IS NOT NULL"]
_REMEMBERED = 200_000
_ERASED = re.compile(r"\s*erased(-|\s+player\s+)\d+\s*", re.IGNORECASE)

PlayerRow = tuple[int, int, str, str | None]
# A folded name, its player, the event from which they have had it, the further key that it is if it is one, the
# name without its accents if it has any, and whether that event instead took the key away.
SpellingRow = tuple[str, int, int, str | None, str | None, bool]


class Name(NamedTuple):
    key: str
    name: str

    @property
    def in_full(self) -> str:
        """With the key, where the name alone may not find them."""
        return self.name if self.key == self.name else f"{self.name} [{self.key}]"


class Spelled(NamedTuple):
    player: int
    key: str
    since: int  # the event that gave them the name
    dropped: bool  # it took that further key away instead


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

    def count_by(self, event: int) -> int:
        """How many players had been added by an event."""
        return bisect_right(range(self.count()), event, key=self.event_of)

    def add(self, first: int, names: Sequence[tuple[str, str | None]]) -> None:
        """Append an event for each new player's key and name, numbering them from `first`."""
        event = self.store.tip.number + 1
        rows = [(first + i, event + i, key, None if name == key else name) for i, (key, name) in enumerate(names)]
        payloads = [b'{"player":%d}' % row[0] for row in rows]
        self.store.append(PlayerAdded.type, payloads, ({"key": row[2], "name": row[3]} for row in rows))
        self.insert(rows, _spellings(rows))

    def insert(self, players: Iterable[PlayerRow], spellings: Iterable[SpellingRow]) -> None:
        self.store.conn.executemany("INSERT INTO players VALUES (?, ?, ?, ?)", players)
        self.store.conn.executemany(
            "INSERT OR IGNORE INTO spellings VALUES (?, ?, ?, ?, ?, ?)", sorted(spellings, key=itemgetter(0))
        )

    def spelled(self, form: str) -> list[Spelled]:
        """Everyone who has ever gone by this folded form."""
        sql = """SELECT number, coalesce(alias, key), spellings.event, dropped FROM spellings
            JOIN players ON number = player WHERE form = ? ORDER BY player, spellings.event"""
        return list(map(Spelled._make, self.store.conn.execute(sql, (form,))))

    def spellings(self) -> Iterator[SpellingRow]:
        return self.store.conn.execute("SELECT * FROM spellings")

    def players(self) -> list[PlayerRow]:
        return self.store.conn.execute("SELECT * FROM players ORDER BY number").fetchall()

    def aliases(self, players: Sequence[int] | None = None) -> list[tuple[int, int, str, bool]]:
        """In order, each time that a further key was given or dropped: the event, the player, the key and which."""
        sql = "SELECT event, player, alias, dropped FROM spellings WHERE alias IS NOT NULL"
        if players is None:
            return sorted(self.store.conn.execute(sql))
        return sorted(
            self.store.conn.execute(
                f"{sql} AND player IN (SELECT value FROM json_each(?))", (orjson.dumps(players).decode(),)
            )
        )

    def event_of(self, player: int) -> int:
        """The event that added a player."""
        return self.store.value("SELECT event FROM players WHERE number = ?", player)

    def around(self, form: str, reach: int) -> list[tuple[str, int]]:
        """The spellings nearest to `form` in alphabetical order, without accents: all of them, in a small ledger."""
        sql = "SELECT coalesce(plain, form), player FROM spellings WHERE {} LIMIT ?"
        wheres = ("form < ? ORDER BY form DESC", "form >= ? ORDER BY form")
        return [row for where in wheres for row in self.store.conn.execute(sql.format(where), (form, reach))]

    def containing(self, form: str, limit: int) -> list[int]:
        sql = "SELECT DISTINCT player FROM spellings WHERE {} LIMIT :limit"
        wheres = ("form >= :form AND form < :form || char(1114111)", "instr(coalesce(plain, form), :plain)")
        return [
            row[0]
            for where in wheres
            for row in self.store.conn.execute(sql.format(where), {"form": form, "plain": plain(form), "limit": limit})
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
            raise damaged_cache("The index of players is damaged.")
        return {number: known[number] for number in numbers}

    def added_by(self, numbers: list[int], first_event: int) -> list[int]:
        """Those of these players who were added at or after an event."""
        sql = "SELECT number FROM json_each(?) JOIN players ON number = value WHERE event >= ?"
        return [row[0] for row in self.store.conn.execute(sql, (orjson.dumps(numbers).decode(), first_event))]

    def index_rows(self) -> tuple[list[PlayerRow], set[SpellingRow]]:
        """What `players` and `spellings` should hold."""
        sql = """SELECT number, type, payload, field, text FROM events LEFT JOIN texts ON event = number
            WHERE type IN ('player', 'rename', 'member') ORDER BY number"""
        players: list[PlayerRow] = []
        later: list[SpellingRow] = []
        for (event, kind, payload), rows in groupby(self.store.conn.execute(sql), lambda row: row[:3]):
            texts = {row[3]: row[4] for row in rows}
            number = orjson.loads(payload)["player"]
            if kind == PlayerAdded.type and "key" in texts:
                players.append((number, event, texts["key"], texts.get("name")))
            elif kind == PlayerAdded.type:
                key, name = erased_name(number)
                players.append((number, event, key, name))
            elif "name" in texts:
                later.append(spelling_row(texts["name"], number, event))
            else:
                later += alias_rows(number, event, *(orjson.loads(texts.get(f, "[]")) for f in ("aliases", "dropped")))
        return players, {*_spellings(players), *later}

    def reindex(self) -> None:
        self.forget()
        for table in ("players", "spellings"):
            self.store.conn.execute(f"DELETE FROM {table}")
        self.insert(*self.index_rows())


def spelling_row(name: str, player: int, event: int) -> SpellingRow:
    form = fold(name)
    return form, player, event, None, None if form.isascii() else plain(form), False


def alias_rows(player: int, event: int, given: Iterable[str], dropped: Iterable[str]) -> Iterator[SpellingRow]:
    for keys, is_dropped in ((given, False), (dropped, True)):
        for key in keys:
            form, _, _, _, unaccented, _ = spelling_row(key, player, event)
            yield form, player, event, key, unaccented, is_dropped


def erased_name(number: int) -> Name:
    return Name(f"erased-{number}", f"Erased player {number}")


def is_erased(text: str) -> bool:
    """Whether this is the key or the name that an erasure leaves."""
    return _ERASED.fullmatch(text) is not None


def _spellings(players: Iterable[PlayerRow]) -> Iterator[SpellingRow]:
    for number, event, key, name in players:
        yield spelling_row(key, number, event)
        if name:
            yield spelling_row(name, number, event)
