"""Turning every other shape into one of two: a row for each match of two sides, or a row for each player."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from math import inf

from ...errors import InvalidError
from ..formats.table import Row, batched
from ..language.titles import title_of
from ..language.values import blank, is_summary, number
from ..layout.fields import Field
from ..layout.layout import Layout, Shape
from ..layout.one_cell import VERSUS, list_separator
from ..layout.seats import seats_of
from ..sheet import Problem
from .rows import too_many_cells

# The columns that a reshaped row gains, by role, and what makes those cells from a row of the file.
Unpacking = tuple[dict[str, list[Field]], Callable[[Row], Iterable[Row]]]

_SHARED_ROLES = ("time", "id", "tournament", "round", "weight", "metadata", "status", "neutral", "draw", "result")


def reshaped(layout: Layout) -> Layout:
    unpackings = {
        Shape.VERSUS: _versus,
        Shape.ACROSS: _across,
        Shape.FINISHERS: _finishers,
        Shape.PER_PERSON: _per_person,
        Shape.LISTS: _lists,
    }
    if layout.shape not in unpackings:
        return layout
    own, unpack = unpackings[layout.shape](layout)
    shared = {role: layout.get(role) for role in _SHARED_ROLES if role not in own}
    per_player = layout.shape is not Shape.VERSUS
    if per_player:
        shared["match"] = shared.pop("id")
    kept = [*(field for fields in shared.values() for field in fields), *(field for field, _ in layout.unwanted)]
    table = layout.table

    def rows() -> Iterator[tuple[int, Row]]:
        width = len(table.header)
        for batch in table.batches:
            for line, row in zip(batch.lines, batch.rows, strict=True):
                if not table.holds_data(row):
                    continue
                try:
                    if table.separator and "".join(row[width:]).strip():
                        raise InvalidError(too_many_cells(table.separator))
                    row = row + [""] * (width - len(row))
                    parts = list(unpack(row))
                except InvalidError as error:
                    table.invalid.append(Problem(line, error.message))
                    continue
                if not parts:
                    table.left_out.append(Problem(line, "no players"))
                context = [row[field.position] for field in kept]
                yield from ((line, context + cells) for cells in parts)

    flat = layout.blank_copy()
    flat.original = layout
    flat.roles = shared | own
    flat.fields = [*kept, *(field for fields in own.values() for field in fields)]
    header = [f"#{at + 1}" for at in range(len(flat.fields))]
    flat.table = replace(table, batches=batched(rows()), header=header, separator=None, line_is_match=per_player)
    return flat


def _made(header: str, like: Field) -> Field:
    """A column that the file does not have. Messages name the one that it comes from."""
    return Field(like.position, header, like.label, title_of(header), [])


def _versus(layout: Layout) -> Unpacking:
    (both,) = layout.get("sides")

    def unpack(row: Row) -> Iterator[Row]:
        text = row[both.position].strip()
        if len(sides := VERSUS.split(text)) == 2:
            yield sides
        elif text:
            raise InvalidError(f"{text!r:.60} is not two sides. Write it like Ann vs Bo.")

    return {"a": [_made("1", both)], "b": [_made("2", both)]}, unpack


def _across(layout: Layout) -> Unpacking:
    seats = seats_of(layout.get("player"))
    headers = {"id": "id", "first_name": "first name", "name": "name"}
    parts = {part: header for part, header in headers.items() if any(getattr(seat, part) for seat in seats)}
    own = {"player": [_made(header, seats[0].fields[-1]) for header in parts.values()]}
    columns: list[list[Field | None]] = [[getattr(seat, part) for part in parts] for seat in seats]
    for role in ("rank", "score", "team", "winner"):
        if fields := layout.get(role):
            own["result" if role == "winner" else role] = [_made(role, fields[0])]
            for seat, own_columns in enumerate(columns):
                own_columns.append(fields[0 if role == "winner" else seat])

    def unpack(row: Row) -> Iterator[Row]:
        for fields in columns:
            cells = [row[field.position] if field else "" for field in fields]
            if not all(blank(cell.strip()) and cell.strip() != "?" for cell in cells[: len(parts)]):
                yield cells
            elif results := [cell for cell in cells[len(parts) :] if 0 < abs(number(cell.strip(), ".")) < inf]:
                raise InvalidError(f"The result {results[0]!r:.40} has no player beside it.")

    return own, unpack


def _finishers(layout: Layout) -> Unpacking:
    fields = layout.get("finisher")

    def unpack(row: Row) -> Iterator[Row]:
        names = [row[field.position].strip() for field in fields]
        for place, name in enumerate(names, 1):
            if not blank(name) or name == "?":
                tied = name.split(" / ")  # and not a team, where they leave the next places empty
                gap = place + len(tied) - 1
                is_tie = not any(names[place:gap]) and any(names[gap:])
                yield from ([each, str(place)] for each in (tied if is_tie else [name]))

    return {"player": [_made("name", fields[0])], "rank": [_made("rank", fields[0])]}, unpack


def _per_person(layout: Layout) -> Unpacking:
    role = "rank" if layout.has("rank") else "score"
    fields = layout.get(role)

    def unpack(row: Row) -> list[Row]:
        if any(map(is_summary, row)):  # a row of totals has no players
            return []
        return [[field.header, row[field.position]] for field in fields if not blank(row[field.position].strip())]

    return {"player": [_made("name", fields[0])], role: [_made(role, fields[0])]}, unpack


def _lists(layout: Layout) -> Unpacking:
    (sides,) = layout.get("sides")
    numbers = {role: field for role in ("rank", "score") if (field := layout.one(role))}
    sign = layout.memory.settle("sides parted by", list_separator(next(iter(numbers.values()), sides)))
    winner = [] if numbers else layout.get("winner")

    def unpack(row: Row) -> Iterator[Row]:
        lists = [row[field.position].strip().strip("[]").split(sign) for field in (sides, *numbers.values())]
        lists = [cells if cells != [""] else [""] * len(lists[0]) for cells in lists]
        if len(set(map(len, lists))) > 1:
            raise InvalidError(f"It lists {len(lists[0])} sides, but not as many results.")
        won = [row[field.position] for field in winner]
        return ([name.strip(" '\""), *rest, *won] for name, *rest in zip(*lists, strict=True))

    own = {"player": [_made("name", sides)]} | {role: [_made(role, field)] for role, field in numbers.items()}
    return own | ({"result": [_made("winner", winner[0])]} if winner else {}), unpack
