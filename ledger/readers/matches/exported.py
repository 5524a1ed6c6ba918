"""The CSV that the `matches` command writes, read back as the same matches."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from math import inf, isnan
from typing import NamedTuple

import numpy as np
import orjson
from pydantic import TypeAdapter, ValidationError

from ... import limits, times
from ...amendments import with_parts
from ...entries import Share
from ...errors import InvalidError
from ...packed import Match, Matches
from ...spelling import checked, fold
from ..language.values import number
from ..layout.layout import Layout
from ..sheet import Person, Problem, ReadOptions, Sheet
from .common import BAD_WEIGHT
from .rows import numbering, skip_reason

_HEADERS = {"id", "event", "at", "status", "sides", "ranks", "scores"}
_COUNTED = ("counted", "amended", "")
_GUARDED = re.compile(r"'(?=\s*[=+\-@＝＋－＠])")  # what keeps a spreadsheet from running a cell as a formula
_NAMES = TypeAdapter(list[list[str]])
_PARTS = TypeAdapter(tuple[list[str], dict[str, Share]])


class _Exported(NamedTuple):
    event: float
    match: Match  # whose players are places in `people`
    people: list[Person]
    tournament: str | None
    id: str | None
    metadata: str | None


def is_exported(header: list[str]) -> bool:
    return {name.strip().lower() for name in header} >= _HEADERS


def _cells(layout: Layout) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not left out, by header."""
    table = layout.table
    keys = [name.strip().lower() for name in table.header]
    for lines, rows in table.batches:
        for line, row in zip(lines, rows, strict=True):
            if not table.holds_data(row):
                continue
            texts = [cell[1:] if _GUARDED.match(cell) else cell for cell in row] + [""] * (len(keys) - len(row))
            cells = dict(zip(keys, texts, strict=False))
            unwanted = [
                (field, value) for field, value in layout.unwanted if fold(texts[field.position]) == fold(value)
            ]
            if unwanted:
                table.left_out.append(Problem(line, skip_reason(*unwanted[0])))
            elif not cells["sides"].strip():
                table.left_out.append(Problem(line, "no players"))
            else:
                yield line, cells


def exported_sheet(source: str, layout: Layout, options: ReadOptions) -> Sheet:
    table = layout.table
    table.reading.format = "CSV of a ledger's matches"
    found: list[_Exported] = []
    ids: set[str | None] = set()
    instants: list[int] = []
    for line, cells in _cells(layout):
        try:
            one = _row(line, cells, options)
        except InvalidError as error:
            table.invalid.append(Problem(line, error.message))
            continue
        instants.append(one.match.at)
        if cells["status"] not in _COUNTED:
            table.left_out.append(Problem(line, cells["status"][:40]))
        elif one.id and one.id in ids:
            table.invalid.append(Problem(line, f"An earlier row has the id {one.id!r} too."))
        else:
            found.append(one)
            ids.add(one.id)

    # The command lists the newest first, and matches of the same time are rated in the order of their events.
    found.sort(key=lambda one: one.event)
    people = numbering()
    matches = Matches.of([one.match for one in found])
    player = np.array([people[person] for one in found for person in one.people], np.int32)
    matches = replace(matches, player=player, tournament=matches.tournament.copy())  # an import fills that in
    sheet = Sheet(source, table.reading, list(people), matches, [one.id for one in found])
    sheet.tournaments = [one.tournament for one in found] if layout.find("tournament") else None
    sheet.metadata = [one.metadata for one in found] if any(one.metadata for one in found) else None
    sheet.span = (min(instants), max(instants)) if instants else None
    return sheet


def _row(line: int, cells: dict[str, str], options: ReadOptions) -> _Exported:
    sides = _sides(cells)
    ranks = _numbers(cells["ranks"], len(sides), "ranks")
    if len(sides) < 2 or not all(rank.is_integer() and 1 <= rank <= limits.RANK for rank in ranks):
        raise InvalidError("It needs two or more sides, each with a rank.")
    scores = _numbers(cells["scores"], len(sides), "scores") if cells["scores"].strip() else None
    advantage = cells.get("advantage", "").strip() or "0"
    if not advantage.isdecimal() or len(advantage) > 4 or int(advantage) > len(sides):
        raise InvalidError(f"The advantage {advantage!r:.40} is not the number of a side.")
    day, at = cells.get("day", "").strip(), cells["at"].strip()
    # A time that was edited since the file was written outranks the day beside it.
    when = times.when(day if day and at.startswith(f"{day}T00:00:00") else at, options.zone)
    times.check_played(when.at, options.now)
    people, places = [person for side in sides for person in side], count()
    left, shares = _parts(cells, [person.key for person in people])
    match = Match(
        at=when.at,
        day=when.day,
        sides=[[next(places) for _ in side] for side in sides],
        ranks=[1 + sum(other < rank for other in ranks) for rank in ranks],
        scores=scores and [None if isnan(score) else score for score in scores],
        favoured=int(advantage) - 1,
        event=line,
        weight=_weight(cells.get("weight", "").strip()),
        games=_games(cells.get("games", "").strip(), len(sides)),
    )
    match = with_parts(match, left, shares, int)
    tournament = checked(name, "tournament") if (name := cells.get("tournament", "").strip()) else None
    match_id = checked(cells["id"], "id") if cells["id"].strip() else None
    event = number(cells["event"])
    return _Exported(inf if isnan(event) else event, match, people, tournament, match_id, _metadata(cells))


def _weight(text: str) -> float:
    if not 0 < (weight := number(text or "1", ".")) <= limits.WEIGHT:
        raise InvalidError(BAD_WEIGHT)
    return weight


def _games(text: str, sides: int) -> list[float]:
    games = _numbers(text, sides, "games") if text else []
    if not all(won.is_integer() and 0 <= won <= limits.RANK for won in games):
        raise InvalidError(f"The games {text!r:.60} are not a whole number for each side.")
    return games


def _parts(cells: dict[str, str], keys: list[str]) -> tuple[list[int], list[tuple[int, float]]]:
    """Those who left, and the shares of those who played a part, by their places among the keys."""
    try:
        left, shares = _PARTS.validate_json(f"[{cells.get('left') or '[]'}, {cells.get('shares') or '{}'}]")
        return list(map(keys.index, left)), [(keys.index(key), share) for key, share in shares.items()]
    except ValueError:
        raise InvalidError('Write left like ["ann"] and shares like {"bo": 0.4}, with keys of its players.') from None


def _numbers(text: str, sides: int, what: str) -> list[float]:
    values = [number(part.strip(), ".") for part in text.split(";")]
    if len(values) != sides or inf in values:
        raise InvalidError(f"The {what} {text!r:.60} are not a number for each of its {sides} sides.")
    return values


def _sides(cells: dict[str, str]) -> list[list[Person]]:
    """By their keys, or by their names where the file has no keys."""
    if not cells.get("keys"):
        sides = [[Person(name.strip()) for name in side.split("+")] for side in cells["sides"].split(";")]
    else:
        try:
            keys, names = (_NAMES.validate_json(cells.get(column, "")) for column in ("keys", "names"))
            sides = [
                [Person(key, None if name == key else name, True) for key, name in zip(*side, strict=True)]
                for side in zip(keys, names, strict=True)
            ]
        except (ValidationError, ValueError):
            raise InvalidError("Its keys and names are not lists of the same sides.") from None
        shown = "; ".join("+".join(side) for side in names)
        if shown != cells["sides"] and shown.isprintable():
            raise InvalidError("Its sides differ from its keys and names. To go by the sides, empty the keys.")
    people = [person for side in sides for person in side]
    if not all(sides) or len(sides) > limits.SIDES or len(people) > limits.SEATS:
        raise InvalidError(f"A match has up to {limits.SIDES:,} sides and {limits.SEATS:,} players, and no empty side.")
    for person in people:
        checked(person.key)
        checked(person.name or person.key)
    if len({person.key if person.exact else fold(person.key) for person in people}) < len(people):
        raise InvalidError("A player appears twice in this match. Nobody plays against themselves.")
    return sides


def _metadata(cells: dict[str, str]) -> str | None:
    if not (text := cells.get("metadata", "").strip()):
        return None
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        value = None
    if not isinstance(value, dict) or len(text) > limits.TEXT_LENGTH:
        raise InvalidError(f"Its metadata is not a JSON object of at most {limits.TEXT_LENGTH:,} characters.")
    return orjson.dumps(value).decode()
