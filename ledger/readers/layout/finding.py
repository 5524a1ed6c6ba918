"""A table's layout: from what the user named, what is remembered, and what the headers and cells show."""

from collections.abc import Mapping
from contextlib import suppress

from ...advice import Remedy, given
from ...errors import InvalidError
from ..formats.table import Grid
from ..memory import LIST_ROLES, PLAYER_ROLES, REREAD, Memory, base_role
from ..sheet import NotATableError
from . import across, checks, context, one_cell, per_person, results, row_per_player, sets, sides, unlabelled
from .fields import Field, labels, quoted
from .layout import Layout, Shape, add_columns
from .seats import completed, seats_of

# Each role, and the most columns that it takes.
_ANY = 20_000
MATCH_ROLES = {
    **dict.fromkeys(["a", "b", "winner", "loser", "player", *LIST_ROLES, "finisher"], _ANY),
    **dict.fromkeys(["result", "score", "score_a", "score_b", "rank", "team"], _ANY),
    **dict.fromkeys(["sides", "id", "neutral", "draw", "advantage", "tournament", "round", "weight"], 1),
    **{"time": 4, "match": 9, "group": 9, "status": 9, "metadata": 50, "ignore": _ANY},
}
# The roles whose columns may go from a file without changing what its rows mean.
_DISPENSABLE = ("status", "ignore")
_ADVANTAGES = {"a": 0, "b": 1}


def layout_of_matches(table: Grid, memory: Memory) -> Layout:
    """Work the layout out, and note it in `memory`."""
    layout = Layout(table, memory)
    if table.columns:
        _fixed_by_format(layout, table.columns)
    elif memory.columns:
        _recall(layout)
    else:
        name_columns(layout, MATCH_ROLES)
        _work_out(layout)
    checks.check_counts(layout)
    if layout.shape is Shape.LISTS and not layout.has("rank", "score", "winner"):
        raise layout.unclear("No column lists the results of the sides.", add_columns("Add", rank=["HEADER"]))
    if layout.shape is Shape.ROW_PER_PLAYER:
        row_per_player.check_row_per_player(layout)
    if layout.shape is Shape.TWO_SIDES:
        remembered = _ADVANTAGES.get(memory.advantage or "", -1)
        layout.host = remembered if remembered >= 0 else sides.find_host(layout)
    checks.check_unused(layout)
    return layout


def remember(layout: Layout) -> None:
    """Once the whole table is read, which may have turned a role off."""
    memory = layout.memory
    memory.conventions |= layout.table.conventions
    if layout.table.columns:
        return
    memory.columns = {role: labels(fields) for role, fields in layout.roles.items()}
    memory.advantage = "ab"[layout.host] if layout.host >= 0 else None
    used = [field for fields in layout.roles.values() for field in fields] + [field for field, _ in layout.unwanted]
    by_position = [field.position for field in used if field.label != field.header]
    memory.header = layout.table.header[: max(by_position) + 1] if by_position and not memory.no_header else []


def name_columns(layout: Layout, allowed: Mapping[str, int]) -> None:
    """Give the columns that the user named their roles."""
    for role, names in layout.memory.named.items():
        if role not in allowed:
            raise InvalidError(f"There is no role {role!r} for a column. The roles are {', '.join(allowed)}.")
        if len(names) > allowed[role]:
            raise layout.unclear(f"The role {role} is given too often. Keep one column.")
        layout.roles[base_role(role)] = [_named(layout, name) for name in names]
    for role in layout.roles.keys() & PLAYER_ROLES - {"sides", "finisher"}:
        layout.roles[role] = completed(layout, layout.roles[role])


def _named(layout: Layout, name: str) -> Field:
    called = [field for field in layout.fields if field.header == name]  # a header may itself be #1
    if field := called[0] if len(called) == 1 else layout.find(name):
        return field
    raise layout.unclear(f"No column is called {name!r}. Give its header, or its position such as #2.")


def _fixed_by_format(layout: Layout, columns: Mapping[str, list[str]]) -> None:
    name_columns(layout, MATCH_ROLES)
    free = layout.free()
    for role, names in columns.items():
        layout.offer(role, [field for field in free if field.header in names])


def _work_out(layout: Layout) -> None:
    checks.check_one_table(layout)
    context.find_time(layout)
    if not _find_players(layout):
        raise _no_players(layout)
    if layout.shape is Shape.TWO_SIDES:
        if layout.has("winner") and not layout.winner_first:
            layout.roles["result"] = layout.roles.pop("winner")
        for role, side in zip(layout.side_roles, layout.sides, strict=True):
            if not side:
                raise layout.unclear(f"No column clearly holds side {role}.", add_columns("Add", **{role: ["HEADER"]}))
        layout.host = sides.find_host(layout)
        for find in (results.find_by_headers, sets.find_sets, unlabelled.find_by_cells):
            find(layout)
            if layout.has("result", "score", "score_a") or layout.winner_first:
                break
    context.find_context(layout)
    if layout.shape is Shape.PER_PERSON:  # so that a column that is added later is known to be new
        layout.roles["ignore"] = layout.get("ignore") + per_person.person_columns(layout)


def _find_players(layout: Layout) -> bool:
    if layout.has("a", "b"):
        sides.find_other_side(layout)
        return True
    if layout.has("loser"):
        sides.find_winner_and_loser(layout)
        return True
    if layout.has("sides"):
        return one_cell.find_lists(layout) or one_cell.find_versus(layout)
    if layout.shape is not Shape.ROW_PER_PLAYER:
        return True
    if layout.table.line_is_match or layout.has("match") or (layout.has("rank") and not layout.has("player")):
        return row_per_player.find_row_per_player(layout) or one_cell.find_lists(layout)
    if layout.has("player"):
        is_across = not layout.has("rank", "score") and across.find_across(layout)
        return is_across or row_per_player.find_row_per_player(layout)
    by_headers = (across.find_finishers, sides.find_by_headers, sides.find_winner_and_loser)
    if any(find(layout) for find in by_headers):
        return True
    if checks.is_crosstable(layout):
        raise layout.unclear(
            "It is a crosstable, with a line for each player and a cell for each game, and those are not read. "
            "Export the tournament as TRF or PGN, or as a table with a row for each game."
        )
    if row_per_player.has_row_per_player(layout):
        return row_per_player.find_row_per_player(layout)
    others = (across.find_across, one_cell.find_lists, one_cell.find_versus, sides.find_by_cells)
    if any(find(layout) for find in others):
        return True
    if across.players_across(layout):
        return False
    return row_per_player.find_row_per_player(layout) or per_person.find_per_person(layout)


def _no_players(layout: Layout) -> InvalidError:
    if len(layout.fields) < 2:
        return NotATableError(
            "It is not a table. Write a row for each match, with commas, semicolons, tabs or bars between its cells."
        )
    remedies: list[Remedy] = []
    players = [field for columns in across.players_across(layout) for field in columns]
    if players and (winner := [f for f in layout.free() if f.title.key == "winner" and not sides.echoes(f, players)]):
        players = winner + players
    elif players and len(players) % 2 == 0:
        a, b = players[: len(players) // 2], players[len(players) // 2 :]
        remedies.append(add_columns(f"If {quoted(a)} play against {quoted(b)}, add", a=a, b=b))
    if players:
        remedies.append(add_columns(f"If {quoted(players)} are in finishing order, add", finisher=players))
        remedies.append(add_columns("If each has a score, add", player=players, score=["HEADER"] * len(players)))
    else:
        for group in sides.name_groups(layout)[:3]:
            if found := sides.split(group):
                remedies.append(add_columns(f"To rate {quoted(group)}, add", a=found[0], b=found[1]))
    remedies = remedies or [
        add_columns("Add", a=["HEADER"], b=["HEADER"]),
        add_columns("With a row for each player, add", match=["HEADER"], player=["HEADER"], rank=["HEADER"]),
        Remedy("A column may also be named by its position, as in ", given(columns={"a": ["#2"]}), "."),
    ]
    return layout.unclear("No columns clearly say who played.", *remedies)


def _recall(layout: Layout) -> None:
    """Read the columns as last time, with those that have been added in the same manner."""
    memory = layout.memory
    if memory.header != layout.table.header[: len(memory.header)]:
        raise layout.unclear("Its headers have changed, and some columns were known by their position.", REREAD)
    for role, names in memory.columns.items():
        if role not in MATCH_ROLES or len(names) > MATCH_ROLES[role]:
            name_columns(layout, MATCH_ROLES)  # which says what is wrong with a role that was just given
        layout.roles[role] = list(filter(None, map(layout.find, names)))
    by_person = not memory.columns.keys() & PLAYER_ROLES
    for role, names in memory.columns.items():
        missing = [name for name in names if not layout.find(name)]
        if missing and role not in _DISPENSABLE and not _may_shrink(layout, role, by_person):
            cause = f"It no longer has the column {missing[0]!r}, which was read as {role}."
            raise layout.unclear(cause, REREAD, add_columns("If it has a new header, add", **{role: ["HEADER"]}))
    context.find_time(layout)
    context.find_context(layout)
    for role in ("result", "score", "score_a", "score_b"):
        if len(layout.get(role)) > 1 and layout.shape is Shape.TWO_SIDES:
            layout.roles[role] = sets.in_order(layout.get(role) + sets.further_sets(layout, role))
    if by_person:
        layout.roles["rank" if layout.has("rank") else "score"] += per_person.person_columns(layout)
    elif any(field.title.has("number", "partner") for field in layout.free()):
        _add_seats(layout)


def _may_shrink(layout: Layout, role: str, by_person: bool) -> bool:
    """Whether a role still has columns, of which each is one more person, seat or set."""
    left = layout.get(role)
    if by_person:
        return role in ("score", "rank") and len(left) > 1
    return role != "time" and bool(left) and layout.table.reading.format.startswith("JSON")


def _add_seats(layout: Layout) -> None:
    """Take a fresh reading's players if they are the same ones and more, as when a file gains a partner's column."""
    fresh = layout.blank_copy()
    with suppress(InvalidError):
        name_columns(fresh, MATCH_ROLES)
        _work_out(fresh)
        if fresh.shape is not layout.shape or fresh.side_roles != layout.side_roles:
            return
        roles = [*layout.side_roles, *(("score", "rank", "team") if layout.shape is Shape.ACROSS else ())]
        more = sum(len(seats_of(side)) for side in fresh.sides) > sum(len(seats_of(side)) for side in layout.sides)
        added = {field for role in roles for field in fresh.get(role) if field not in layout.get(role)}
        if more and added <= set(layout.free()) and all(set(layout.get(r)) <= set(fresh.get(r)) for r in roles):
            layout.roles.update({role: fresh.get(role) for role in roles if fresh.has(role)})
