"""Members' fields and further ids: how conditions on them are read, and their index, which is a cache."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Literal, NamedTuple, cast

import numpy as np
import orjson

from . import limits
from .errors import InvalidError
from .packed import Column
from .spelling import checked, fold
from .store import Store

# A row for each time that a field was set. `value` is null where it was cleared.
TABLES = {
    "member_fields": """(field TEXT, event INTEGER, player INTEGER NOT NULL, title TEXT NOT NULL, value TEXT,
        form TEXT, number REAL, PRIMARY KEY (field, event)) WITHOUT ROWID"""
}
INDEXES = ["CREATE INDEX member_fields_by_player ON member_fields (player)"]

FieldRow = tuple[str, int, int, str, str | None, str | None, float | None]
Fields = Mapping[str, str | None]
Operator = Literal["=", ">=", "<="]

_CONDITION = re.compile(r"([^<>=]+)(>=|<=|=)([^=].*)?", re.DOTALL)
_NUMBER = re.compile(r"[+-]?\d{1,15}(\.\d+)?", re.ASCII)
_DATE = re.compile(r"\d{4}(-(0\d|1[0-2])(-[0-3]\d)?)?", re.ASCII)  # a year, a month or a day

AGE, RATING = "age", "rating"  # in a condition, these are worked out
BIRTH_FIELDS = ("born", "birthdate", "dateofbirth", "dob", "birthday", "birth", "birthyear", "yearofbirth", "yob")


def field_key(title: str) -> str:
    """`Birth date`, `birth_date` and `BirthDate` are one field."""
    return re.sub(r"[\W_]+", "", fold(title)) or fold(title)


def as_number(value: str) -> float | None:
    return float(value) if _NUMBER.fullmatch(value) else None


def checked_fields(fields: Mapping[str, object]) -> dict[str, str | None]:
    """As they are stored. An empty value clears its field."""
    if len(fields) > limits.FIELDS:
        raise InvalidError(f"A member has at most {limits.FIELDS} fields.")
    stored: dict[str, str | None] = {}
    for title, given in fields.items():
        title, value = checked(title.strip(), "field"), "" if given is None else " ".join(str(given).split())
        if value and field_key(title) in BIRTH_FIELDS and not _DATE.fullmatch(value):
            raise InvalidError(f"The {title} {value!r:.40} is not a date like 2010-03-25, or a year.")
        stored[title] = checked(value, f"value of {title}") if value else None
    if len({field_key(title) for title in stored}) < len(stored):
        raise InvalidError(f"Two of these fields have the same name: {', '.join(stored)}.")
    return stored


class Condition(NamedTuple):
    field: str
    operator: Operator
    value: str

    def __str__(self) -> str:
        return f"{self.field}{self.operator}{self.value}"

    @classmethod
    def parse(cls, text: str) -> "Condition":
        if not (parts := _CONDITION.fullmatch(text)) or not (parts[3] or "").strip():
            raise InvalidError(
                f"{text!r:.80} is not a condition. Use =, <= or >=, as in club=Cork, age<=18 or born>=2008-01-01."
            )
        field, operator, value = checked(parts[1].strip(), "field"), parts[2], checked(parts[3].strip(), "value")
        if operator != "=" and as_number(value) is None and not _DATE.fullmatch(value):
            raise InvalidError(f"In {text!r:.80}, {operator} needs a number, or a date like 2008-01-31.")
        return cls(field, cast(Operator, operator), value)


def born_at_age(born: str, age: Condition, on: date) -> Condition:
    """A condition on the age at the start of a day's year, as one on the field `born`.

    An age on the day itself would let anybody find a private birthday, by asking for a category day by day.
    """
    if not re.fullmatch(r"\d{1,3}", age.value, re.ASCII):
        raise InvalidError(f"In {str(age)!r:.80}, the age must be a whole number of years.")
    opposite: dict[Operator, Operator] = {">=": "<=", "<=": ">=", "=": "="}
    return Condition(born, opposite[age.operator], f"{on.year - 1 - int(age.value):04}")


def rated(ratings: Column, condition: Condition) -> Column:
    """The mask of the ratings that meet a condition, once they are rounded to whole points."""
    if (limit := as_number(condition.value)) is None:
        raise InvalidError(f"In {str(condition)!r:.80}, the rating must be a number.")
    compare = {"=": np.equal, ">=": np.greater_equal, "<=": np.less_equal}[condition.operator]
    return compare(np.round(ratings), limit)


Where = str | Sequence[str] | Mapping[str, object]


def conditions(where: Where) -> tuple[Condition, ...]:
    if isinstance(where, Mapping):
        where = [f"{field}={value}" for field, value in where.items()]
    return tuple(map(Condition.parse, [where] if isinstance(where, str) else where))


class Tested(NamedTuple):
    """Each time that a field was set, in order."""

    events: Column
    players: Column
    passes: Column


class MemberFields:
    def __init__(self, store: Store) -> None:
        self.store = store

    def add(self, rows: Iterable[FieldRow]) -> None:
        self.store.conn.executemany("INSERT INTO member_fields VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def titles(self, known: int) -> dict[str, str]:
        """The key of each field that had been set by an event, and how it was first written."""
        sql = "SELECT field, title, event FROM member_fields WHERE field > ? ORDER BY field, event LIMIT 1"
        first: list[tuple[str, str, int]] = []
        while row := self.store.conn.execute(sql, (first[-1][0] if first else "",)).fetchone():
            first.append(row)
        return {key: title for key, title, event in first if event <= known}

    def history(self, players: Sequence[int]) -> Iterator[tuple[int, int, str, str | None]]:
        """The event, the player, the field's key and the value of each time that one of theirs was set, in order."""
        sql = """SELECT event, player, field, member_fields.value FROM json_each(?) AS wanted
            CROSS JOIN member_fields INDEXED BY member_fields_by_player WHERE player = wanted.value ORDER BY event"""
        return self.store.conn.execute(sql, (orjson.dumps(players).decode(),))

    def test(self, condition: Condition) -> Tested:
        """Dates compare as far as both go, so that `born<=2008` takes in all of that year."""
        operator, text = condition.operator, fold(condition.value)
        tests = [f"number {operator} :number"] if as_number(text) is not None else []
        if _DATE.fullmatch(text):
            as_dates = f"substr(form, 1, {len(text)}) {operator} substr(:text, 1, length(form))"
            tests.append(f"CASE WHEN form GLOB '[12][0-9][0-9][0-9]*' THEN {as_dates} END")
        passes = f"coalesce({', '.join(tests or ['form = :text'])}, 0)"
        # One long text is many times quicker to fetch than a row for each member.
        sql = f"SELECT group_concat((event * 2 + {passes}) << 24 | player) FROM member_fields WHERE field = :field"
        values = {"number": as_number(text), "text": text, "field": field_key(condition.field)}
        (joined,) = self.store.conn.execute(sql, values).fetchone()
        packed = np.sort(np.fromstring(joined or "", np.int64, sep=","))
        return Tested(packed >> 25, packed & (2**24 - 1), (packed >> 24 & 1).astype(bool))

    def rows(self) -> set[FieldRow]:
        return set(self.store.conn.execute("SELECT * FROM member_fields"))

    def on_record(self) -> Iterator[FieldRow]:
        """What the index should hold."""
        sql = """SELECT event, json_extract(payload, '$.player'), text FROM texts CROSS JOIN events
            WHERE field = 'fields' AND number = event"""
        for event, player, text in self.store.conn.execute(sql).fetchall():
            yield from field_rows(event, player, orjson.loads(text))

    def reindex(self) -> None:
        self.store.conn.execute("DELETE FROM member_fields")
        self.add(self.on_record())


def field_rows(event: int, player: int, fields: Fields) -> Iterator[FieldRow]:
    for title, value in fields.items():
        yield field_key(title), event, player, title, value, value and fold(value), as_number(value or "")
