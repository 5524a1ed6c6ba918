"""The columns of a rating list."""

from ..formats.table import Grid
from ..memory import Memory
from .fields import Field, quoted
from .finding import name_columns
from .layout import Layout, add_columns
from .members import is_id
from .row_per_player import player_columns
from .seats import seats_of

_ROLES = {"player": 3, "rating": 1, "rd": 1, "volatility": 1}
_PLAIN_KEYS = ("rating", "elo")


def layout_of_ratings(table: Grid, memory: Memory) -> Layout:
    layout = Layout(table, memory)
    name_columns(layout, _ROLES)
    for role in ("rd", "volatility", "rating"):
        found = [field for field in layout.free() if field.title.says(role) or field.title.key == role]
        found += [field for field in layout.free() if role == "rating" and field.title.key == "glicko2"]
        found.sort(key=lambda field: (field.title.key != "rating", field.title.key not in _PLAIN_KEYS))
        layout.offer(role, found[:1])
    if not layout.has("player"):
        player = player_columns(layout)
        if not any(seat.id for seat in seats_of(player)):
            player = _id_column(layout, player) + player
        layout.offer("player", player)
    for role in ("player", "rating"):
        if not layout.has(role):
            raise layout.unclear(f"No column clearly holds the {role}.", add_columns("Add", **{role: ["HEADER"]}))
    if layout.is_named("player") and len(seats_of(layout.get("player"))) > 1:
        named = layout.get("player")
        raise layout.unclear(f"{quoted(named)} cannot all be one player. Name an id, a name, or one of each.")
    return layout


def _id_column(layout: Layout, name: list[Field]) -> list[Field]:
    """Of the columns of ids, the one that most players have. Where that leaves several, a plain id or FIDE's."""
    filled = {field: field.counts.total() - field.counts["0"] for field in layout.free() if is_id(field)}
    ids = [
        field for field, count in filled.items() if count and (field.title.key == "id" or count == max(filled.values()))
    ]
    for key in ("id", "fideid"):
        if plain := [field for field in ids if field.title.key == key]:
            return plain[:1]
    if len(ids) > 1:
        remedies = (add_columns(f"To know players by {field.label!r}, add", player=[field, *name]) for field in ids)
        raise layout.unclear(f"{quoted(ids)} could each identify the players.", *remedies)
    return ids
