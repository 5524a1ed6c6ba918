"""Tournaments: when two days are the same edition of one, and the index of their names, which is a cache."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import orjson

from .limits import NAME_LENGTH
from .spelling import fold, is_name
from .store import Store

TABLES = {"tournaments": "(form TEXT, number INTEGER, name TEXT NOT NULL, PRIMARY KEY (form, number)) WITHOUT ROWID"}
INDEXES = ["CREATE INDEX tournaments_by_number ON tournaments (number)"]

TEXT = "tournament"  # the field of a name: alone beside a tournament's own event, and with its number beside an upgrade
METADATA_KEYS = ("tournament", "event")
_YEAR = re.compile(r"\b(19|20)\d\d\b")
_KEY = re.compile("|".join(f'"{key}":' for key in METADATA_KEYS))

_SHORT_BREAK = 45  # days
_LONG_BREAK = 180
_SEASON = 330


@dataclass
class Edition:
    """One holding of a tournament whose name may recur."""

    number: int
    first_day: int
    last_day: int

    def distance(self, day: int) -> int:
        return max(self.first_day - day, day - self.last_day, 0)

    def takes(self, day: int) -> bool:
        """A short break never ends an edition. A longer one does if the edition would come to last about a year."""
        length = max(self.last_day, day) - min(self.first_day, day)
        return self.distance(day) <= _SHORT_BREAK or (self.distance(day) <= _LONG_BREAK and length <= _SEASON)

    def extend(self, day: int) -> None:
        self.first_day, self.last_day = min(self.first_day, day), max(self.last_day, day)


def edition_for(editions: Iterable[Edition], day: int) -> Edition | None:
    """Which of the editions of one name a match on a day belongs to, if any."""
    near = [edition for edition in editions if edition.first_day - _LONG_BREAK <= day <= edition.last_day + _LONG_BREAK]
    nearest = min(near, key=lambda edition: edition.distance(day), default=None)
    return nearest if nearest and nearest.takes(day) else None


def plain_name(name: str) -> str:
    """Without its year, which one file may give and another not."""
    return " ".join(_YEAR.sub("", fold(name)).split())


def names_in(metadata: Sequence[str | None]) -> list[str | None]:
    """The tournament that a file's columns or tags gave each match, from its metadata as JSON."""
    mentioning = [text for text in dict.fromkeys(metadata) if text and _KEY.search(text)]
    names = dict[str | None, str | None](zip(mentioning, map(_name_in, mentioning), strict=True))
    return list(map(names.get, metadata))


def _name_in(metadata: str) -> str | None:
    fields = orjson.loads(metadata)
    for key in METADATA_KEYS:
        if isinstance(name := fields.get(key), str) and (tidy := _tidy(name)):
            return tidy
    return None


@lru_cache(1000)
def _tidy(name: str) -> str | None:
    name = " ".join(name.split())[:NAME_LENGTH]
    return name if is_name(name) else None


class TournamentNames:
    def __init__(self, store: Store) -> None:
        self.store = store

    def add(self, names: Mapping[int, str]) -> None:
        rows = [(fold(name), number, name) for number, name in names.items()]
        self.store.conn.executemany("INSERT INTO tournaments VALUES (?, ?, ?)", rows)

    def called(self, name: str) -> list[int]:
        sql = "SELECT number FROM tournaments WHERE form = ?"
        return [number for (number,) in self.store.conn.execute(sql, (fold(name),))]

    def containing(self, text: str) -> list[int]:
        sql = "SELECT number FROM tournaments WHERE instr(form, ?)"
        return [number for (number,) in self.store.conn.execute(sql, (fold(text),))]

    def of(self, numbers: Iterable[int]) -> dict[int, str]:
        """A name that has been erased is replaced by the tournament's number."""
        numbers = list(numbers)
        sql = "SELECT number, name FROM json_each(?) CROSS JOIN tournaments WHERE number = value"
        found = dict(self.store.conn.execute(sql, (orjson.dumps(numbers).decode(),)))
        return {number: found.get(number) or f"Tournament {number}" for number in numbers}

    def all(self) -> dict[int, str]:
        return dict(self.store.conn.execute("SELECT number, name FROM tournaments"))

    def on_record(self) -> dict[int, str]:
        """What the index should hold."""
        sql = "SELECT event, field, text FROM texts WHERE field = :text OR field GLOB :text || ' *'"
        rows = self.store.conn.execute(sql, {"text": TEXT})
        return {int(field.partition(" ")[2] or event): name for event, field, name in rows}

    def reindex(self, pending: Mapping[int, str]) -> None:
        """`pending` are those of an upgrade that is not on record yet."""
        self.store.conn.execute("DELETE FROM tournaments")
        self.add({**self.on_record(), **pending})
