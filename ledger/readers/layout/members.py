"""The columns of a membership list: a name, any number of ids, and fields."""

from ...errors import InvalidError
from ..formats.table import Grid
from ..memory import Memory
from ..sheet import GAME_FORMATS
from .fields import Field, quoted
from .finding import name_columns
from .layout import Layout, add_columns
from .row_per_player import player_columns
from .seats import seats_of

_ROLES = {"player": 3, "id": 10}


def layout_of_members(table: Grid, memory: Memory) -> Layout:
    if table.reading.format in GAME_FORMATS:
        raise InvalidError("It holds games, and is not a membership list.")
    layout = Layout(table, memory)
    name_columns(layout, _ROLES)
    layout.offer("player", player_columns(layout))
    seats = seats_of(layout.roles.pop("player", []))
    if len(seats) > 1:
        fields = [field for seat in seats for field in seat.fields]
        remedy = add_columns("Add", player=["HEADER"])
        raise layout.unclear(f"{quoted(fields)} could each name the members.", remedy)
    layout.offer("player", [field for seat in seats for field in (seat.first_name, seat.name) if field])
    own_ids = [seat.id for seat in seats if seat.id]
    ids = dict.fromkeys([*own_ids, *filter(is_id, layout.free())])
    layout.offer("id", sorted(ids, key=lambda field: field.title.key != "id"))
    if not layout.has("player", "id"):
        raise layout.unclear("No column clearly holds the members' names.", add_columns("Add", player=["HEADER"]))
    layout.offer("field", [field for field in layout.free() if field.header])
    return layout


def is_id(field: Field) -> bool:
    """One such as "FIDE ID" has a value of its own for each member, and one such as "Club ID" has not."""
    if not field.title.has("id") or field.title.has("team"):
        return False
    given = [count for text, count in field.counts.items() if text != "0"]
    return field.title.key == "id" or 2 * len(given) > sum(given) or not given
