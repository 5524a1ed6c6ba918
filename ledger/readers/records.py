"""JSON and JSON Lines."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeGuard

from ..errors import InvalidError
from . import limits
from .sheet import Reading
from .source import Source
from .table import COMPLETE, Judge, Table, batched, below

Record = dict[str, str]

# Numbers stay text, so that a long id loses no digit.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=lambda text: text.removesuffix(".0"), parse_constant=str)
_ENTRANTS = ("sides", "teams", "players", "participants", "results", "standings")


def read(source: Source, judge: Judge) -> Table:
    # Only in JSON Lines does the first line close a value and the second open another.
    if re.match(r"\s*+[^\n]*[}\]][ \t]*\n\s*[{\[]", "".join(islice(source.chunks(), 4))):
        reading = Reading("JSON Lines", source.encoding)
        return _table(
            lambda: ((line, _parse(text, line)) for line, text in enumerate(source.lines(), 1) if text.strip()),
            reading,
            judge,
        )
    if source.size > limits.JSON_BYTES:
        raise limits.exceeded("The JSON document", limits.JSON_BYTES, "bytes", "Write it as JSON Lines.")
    items = _choose(_parse("".join(source.chunks()), 1), next(iter(source.options.sheets), None), judge)
    reading = Reading("JSON", source.encoding, notes=["Line numbers count the records."])
    return _table(lambda: enumerate(items, 1), reading, judge)


def _is_object(value: object) -> TypeGuard[dict[str, Any]]:
    return isinstance(value, dict)


def _is_array(value: object) -> TypeGuard[list[Any]]:
    return isinstance(value, list)


def _too_deep() -> InvalidError:
    return limits.exceeded("Its nesting", limits.NESTING, "levels")


def _parse(text: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        line += text.count("\n", 0, min(error.pos, len(text) - 1))
        raise InvalidError(f"Line {line} is not valid JSON: {error.msg}, at column {error.colno}.") from None
    except RecursionError:
        raise _too_deep() from None


def _lists(value: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    """Each way to see a list of records in a document, with the key that leads to it."""
    if _is_array(value) and value:
        yield name, value
    elif _is_object(value) and value and depth < 4:
        parts = list(value.values())
        if _is_array(value.get("columns")) and _is_array(value.get("data")):
            yield name, [value["columns"], *value["data"]]
            return
        if all(map(_is_object, parts)):
            yield name, parts  # records under their ids
            if len(parts) <= limits.COLUMNS and all(part.keys() == parts[0].keys() for part in parts):
                yield name, [list(value), *([part[key] for part in parts] for key in parts[0])]  # columns
        elif all(_is_array(part) and len(part) == len(parts[0]) for part in parts):
            yield name, [list(value), *map(list, zip(*parts, strict=True))]
        for key, part in islice(value.items(), 100):
            yield from _lists(part, key, depth + 1)
        if not depth:
            yield name, [value]


def _choose(document: Any, wanted: str | None, judge: Judge) -> list[Any]:
    found: list[tuple[int, str, list[Any]]] = []
    for name, items in _lists(document):
        if wanted in (None, name) or _is_array(document):
            table = _table(lambda items=items: enumerate(items[:100], 1), Reading("JSON"), judge, strict=False)
            found.append((judge(table.header), name, items))
    if len(fitting := {name for merit, name, _ in found if merit >= COMPLETE} - {""}) > 1:
        raise InvalidError(f"Several lists fit: {', '.join(map(repr, sorted(fitting)))}. Add --sheet KEY.")
    if not found:
        raise InvalidError(f"It holds no list called {wanted!r}." if wanted else "It holds no records.")
    return max(found, key=lambda trial: min(trial[0], COMPLETE))[2]


def _table(
    items: Callable[[], Iterable[tuple[int, Any]]], reading: Reading, judge: Judge, strict: bool = True
) -> Table:
    if all(_is_array(item) for _, item in islice(items(), 1)):
        rows = ((line, list(map(_text, item if _is_array(item) else [item]))) for line, item in items())
        return below(judge, reading, batched(rows))

    def records() -> Iterator[tuple[int, Record]]:
        for line, item in items():
            if _is_object(item):
                yield from ((line, record) for record in _records(item, line))
            elif strict and item is not None:
                raise InvalidError(f"Record {line} is not an object, as the first one is.")

    # A key may first appear in the last record, so the header takes a pass of its own.
    keys: Record = {}
    for _, record in records():
        if not record.keys() <= keys.keys():
            keys |= record
            if len(keys) > limits.COLUMNS:
                raise limits.exceeded("The number of keys", limits.COLUMNS, "columns")
    header = list(keys)
    return Table(reading, header, batched((n, [record.get(key, "") for key in header]) for n, record in records()))


def _records(item: dict[str, Any], line: int) -> Iterator[Record]:
    """One flat record, or one for each entrant where the item lists them as objects."""
    for key in _ENTRANTS:
        if _is_array(entrants := item.get(key)) and entrants and all(map(_is_object, entrants)):
            match = _flat({name: value for name, value in item.items() if name not in (key, "name")})
            for entrant in entrants:
                own = {f"player_{name}" if name in ("id", "name") else name: v for name, v in entrant.items()}
                yield _flat(own) | match | {"record": str(line)}
            return
    yield _flat(item)


def _flat(item: dict[str, Any], prefix: str = "", depth: int = 1) -> Record:
    """{"white": {"id": 7}, "winners": ["ann"]} has the columns white.id and winners.1."""
    if depth > limits.NESTING:
        raise _too_deep()
    record: Record = {}
    for key, value in item.items():
        if _is_array(value):
            value = {str(number): part for number, part in enumerate(value, 1)}
        if _is_object(value):
            record |= _flat(value, f"{prefix}{key:.200}.", depth + 1)
        else:
            record[prefix + key] = _text(value)
    return record


def _text(value: Any) -> str:
    if not isinstance(value, str):
        return str(value).lower() if isinstance(value, bool) else ""
    if len(value) > limits.FIELD_LENGTH:
        raise limits.exceeded("A value", limits.FIELD_LENGTH, "characters")
    if not value.isascii() and re.search("[\ud800-\udfff]", value):
        raise InvalidError(f"The value {value!r:.60} holds half of a character. Correct it.")
    return value
