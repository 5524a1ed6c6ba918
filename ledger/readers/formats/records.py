"""JSON and JSON Lines."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, TypeGuard

from ...errors import InvalidError
from .. import limits
from ..language.placings import is_placing
from ..language.titles import SIDES, title_of
from ..sheet import Interpretation, NotATableError
from .source import Source
from .table import Grid, Tab, batched

Record = dict[str, str]

# Numbers stay text, so that a long id loses no digit.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=lambda text: text.removesuffix(".0"), parse_constant=str)
_PER_PLAYER = "\0"  # a key that marks the record of one entrant
_MATCHES = ("matches", "games", "fixtures", "pairings")
_ENTRANTS = ("sides", "teams", "players", "participants", "results", "standings")


def tabs(source: Source) -> list[Tab]:
    """The lists of records in a document, each under its key."""
    # Only in JSON Lines does the first line close a value and the second open another.
    if re.match(r"\s*+[^\n]*[}\]][ \t]*\n\s*[{\[]", "".join(islice(source.chunks(), 4))):

        def lines() -> Iterator[tuple[int, Any]]:
            return ((line, _parse(text, line)) for line, text in enumerate(source.lines(), 1) if text.strip())

        return [Tab("", [lambda: table_of(lines, Interpretation("JSON Lines", source.encoding))])]
    if source.size > limits.JSON_BYTES:
        raise limits.exceeded("The JSON document", limits.JSON_BYTES, "bytes", "Write it as JSON Lines.")

    def table(items: list[Any]) -> Grid:
        reading = Interpretation("JSON", source.encoding, notes=["Line numbers count the records."])
        return table_of(lambda: enumerate(items, 1), reading)

    found: dict[str, Tab] = {}
    for name, items in _lists(_parse("".join(source.chunks()), 1)):
        found.setdefault(name, Tab(name, [])).tables.append(partial(table, items))
    if not found:
        raise InvalidError("It holds no records.")
    return list(found.values())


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
        if nested := _within_rounds(value):
            yield name, nested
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


def _within_rounds(rounds: list[Any]) -> list[Any]:
    """The matches of a list of rounds or days, each with the plain values of its round."""
    for key in _MATCHES:
        if all(_is_object(item) and _is_array(item.get(key)) and all(map(_is_object, item[key])) for item in rounds):
            found: list[Any] = []
            for item in rounds:
                shared = {name: value for name, value in item.items() if isinstance(value, str) and name != "id"}
                if any(title_of(name).has("player", "team", *SIDES) for name in item):
                    return []  # these are matches, and the list holds their games
                shared = {"round" if name == "name" else name: value for name, value in shared.items()}
                found += (shared | match for match in item[key])
            return found
    return []


def table_of(items: Callable[[], Iterable[tuple[int, Any]]], reading: Interpretation) -> Grid:
    first = [item for _, item in islice(items(), 100)]
    if all(map(_is_array, first[:1])):
        rows = ((line, list(map(_text, item if _is_array(item) else [item]))) for line, item in items())
        return Grid(reading, batched(rows))
    keyed = _key_with_names(first)

    def records() -> Iterator[tuple[int, Record]]:
        for line, item in items():
            if _is_object(item):
                yield from ((line, record) for record in _records(item, keyed))
            elif item is not None:
                raise NotATableError(f"Record {line} is not an object, as a match must be.")

    # A key may first appear in the last record, so the header takes a pass of its own.
    keys: Record = {}
    for _, record in records():
        if not record.keys() <= keys.keys():
            keys |= record
            if len(keys) > limits.COLUMNS:
                raise NotATableError(limits.exceeded("The number of keys", limits.COLUMNS, "columns").cause)
    per_player = keys.pop(_PER_PLAYER, None) is not None
    header = list(keys)
    rows = ((line, [record.get(key, "") for key in header]) for line, record in records())
    return Grid(reading, batched(rows), header, line_is_match=per_player, names_were_keys=keyed is not None)


def _key_with_names(items: list[Any]) -> str | None:
    """The key of an object such as {"Ann": 3, "Bo": 1}, whose own keys are the players."""
    objects = [item for item in items if _is_object(item)]
    if not objects:
        return None
    for key in objects[0]:
        if not title_of(key).has("result", "score", "points", "goals", "rank"):
            continue
        parts = [part for item in objects if _is_object(part := item.get(key))]
        names = {name for part in parts for name in part}
        labels = [title for title in map(title_of, names) if title.has(*SIDES, "final") or title.mark]
        values = [value for part in parts for value in part.values()]
        numbers = 2 * sum(isinstance(value, str) and is_placing(value) for value in values) > len(values)
        changing = any(part.keys() - parts[0].keys() and parts[0].keys() - part.keys() for part in parts)
        if len(names) > 1 and numbers and (changing or not labels):
            return key
    return None


def _records(item: dict[str, Any], keyed: str | None) -> Iterator[Record]:
    """One flat record, or one for each entrant where the item lists them."""
    if keyed and _is_object(results := item.get(keyed)):
        match = _flat({name: value for name, value in item.items() if name not in (keyed, "name", "players")})
        for name, value in results.items():
            yield match | {"player": _text(name), keyed: _text(value), _PER_PLAYER: ""}
        return
    for key in _ENTRANTS:
        if _is_array(entrants := item.get(key)) and entrants and all(map(_is_object, entrants)):
            match = _flat({name: value for name, value in item.items() if name not in (key, "name")})
            for entrant in entrants:
                own = {f"player_{name}" if name in ("id", "name") else name: v for name, v in entrant.items()}
                yield _flat(own) | match | {_PER_PLAYER: ""}
            return
    yield _flat(item)


def _flat(item: dict[str, Any], prefix: str = "", depth: int = 1) -> Record:
    """{"white": {"id": 7}, "winners": ["ann"]} has the columns white.id and winners.1."""
    if depth > limits.NESTING:
        raise _too_deep()
    record: Record = {}
    for key, value in item.items():
        if _is_array(value) and value and all(map(_is_set, value)) and title_of(key).has("score", "sets", "games"):
            value = " ".join(map("-".join, value))
        if _is_array(value):
            value = {str(number): part for number, part in enumerate(value, 1)}
        if _is_object(value):
            record |= _flat(value, f"{prefix}{key:.200}.", depth + 1)
        else:
            record[prefix + key] = _text(value)
    return record


def _is_set(value: Any) -> bool:
    """Such as [11, 5]."""
    return _is_array(value) and len(value) == 2 and all(isinstance(n, str) and n.lstrip("-").isdecimal() for n in value)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        return str(value).lower() if isinstance(value, bool) else ""
    if len(value) > limits.FIELD_LENGTH:
        raise limits.exceeded("A value", limits.FIELD_LENGTH, "characters")
    if not value.isascii() and re.search("[\ud800-\udfff]", value):
        raise InvalidError(f"The value {value!r:.60} holds half of a character. Correct it.")
    return value
