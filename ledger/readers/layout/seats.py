"""The columns that together say who one player is: an id, a name, a first name."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..language.titles import NOUNS
from .fields import Field
from .layout import Layout

# The words that the header of a player's column may have, beside its side.
PLAYER_WORDS = (*NOUNS, "partner", "position", "number")


@dataclass
class Seat:
    id: Field | None = None
    name: Field | None = None
    first_name: Field | None = None

    @property
    def fields(self) -> list[Field]:
        return [field for field in (self.id, self.first_name, self.name) if field]


def _part(field: Field) -> str:
    if field.title.words and any(word.means("id") for word in (field.title.words[0], *field.title.words[-2:])):
        return "id"
    return next((part for part in ("first name", "surname") if field.title.has(part)), "name")


def _whose(field: Field) -> tuple[str, ...]:
    """The same for `winner2_id` and `winner2_name`, and not for `winner1_name`."""
    return field.title.besides(*NOUNS)


def _seat(parts: dict[str, Field]) -> Seat:
    name, first, last = (parts.get(part) for part in ("name", "first name", "surname"))
    if name and first and not last:  # beside a first name, "Name" is the surname
        return Seat(parts.get("id"), name, first)
    if name and last and not first and name.title.has("name"):  # and beside a surname, it is the first name
        return Seat(parts.get("id"), last, name)
    if name or not (first and last):
        return Seat(parts.get("id"), name or last or first)
    return Seat(parts.get("id"), last, first)


def seats_of(fields: Sequence[Field], every: bool = True) -> list[Seat]:
    """A side's players. A second name for the same seat is one more player, or without `every` is passed over."""
    groups: list[dict[str, Field]] = []
    for field in fields:
        same = [parts for parts in groups if _whose(next(iter(parts.values()))) == _whose(field)]
        if same and _part(field) not in same[-1]:
            same[-1][_part(field)] = field
        elif not same or every or _is_teammate(field, list(same[-1].values())):
            groups.append({_part(field): field})
    seats = list(map(_seat, groups))
    if len(seats) == 2 and not any(field.title.has("number", "partner") for field in fields):
        # An id and a name under unlike headers, such as "ICU ID" and "Name".
        with_id, with_name = sorted(seats, key=lambda seat: seat.id is None)
        if with_id.id and not with_id.name and not with_name.id:
            return [Seat(with_id.id, with_name.name, with_name.first_name)]
    return seats


def _is_teammate(field: Field, others: list[Field]) -> bool:
    """Two columns called Player 1 are two players. Two called Team 1 spell one team in two ways."""
    return kind_of(field) != "team" and any(other.title.words == field.title.words for other in others)


def completed(layout: Layout, fields: list[Field]) -> list[Field]:
    """Columns that the user named, with the name that stands beside an id and the first name beside a surname."""
    found = list(fields)
    for seat in seats_of(fields):
        wanted = ("first name",) if seat.name else ("name", "first name", "surname")
        beside = [
            field
            for field in layout.free()
            if _part(field) in wanted
            and _whose(field) in (_whose(seat.fields[0]), () if len(layout.side_roles) == 1 else None)
            and field.title.words
            and field.is_text
            and field.title.has("team") <= seat.fields[0].title.has("team")
        ]
        if seat.first_name is None and (whole := seats_of([*seat.fields, *beside], every=False)):
            found += [field for field in whole[0].fields if field not in found]
    return found


def one_kind(fields: list[Field]) -> list[Field]:
    """Of the columns that might be one side, those that are: its people in preference to its club."""
    partners = [field for field in fields if field.title.has("partner")]
    others = [field for field in fields if field not in partners]
    others = [field for field in others if not is_bare_number(field)] or others
    kinds = {kind: [field for field in others if kind_of(field) == kind] for kind in ("player", "", "team")}
    if kinds["team"] and kinds["player"] and all(field.shows(_is_squad) for field in kinds["player"]):
        kinds["player"] = []
    chosen = kinds["player"] or kinds[""] or kinds["team"]
    if chosen is kinds[""] and all(_part(field) == "id" for field in chosen):
        chosen = chosen + kinds["team"]  # home_id beside home_team: one side, described twice
    if chosen and chosen is not kinds["team"]:
        chosen = chosen + [field for field in others if _part(field) != "name" and kind_of(field) == ""]
    seats = seats_of([*dict.fromkeys(chosen), *partners], every=False) if chosen else []
    return [field for seat in seats for field in seat.fields]


def kind_of(field: Field) -> str:
    """Whether a header speaks of a player or of a team, as `player1_team` does."""
    nouns = [word for word in field.title.words if word.means("player", "team", "position")]
    if not nouns:
        return ""
    both_numbered = sum(word.means("number") for word in field.title.words) > 1
    return "team" if nouns[-1].means("team") and not (both_numbered and len(nouns) > 1) else "player"


def is_bare_number(field: Field) -> bool:
    """Whether it holds numbers, and its header does not say that they are ids."""
    return field.is_numeric and _part(field) != "id"


def _is_squad(text: str) -> bool:
    return text.startswith("[") or text.count(",") > 1 or ";" in text
