"""Tables with three or more players in a row."""

from collections.abc import Callable

from ..language.placings import are_places
from ..language.titles import NOUNS, Title
from .entrants import holds_placings, is_points, is_rank, mostly, numbers_by_row
from .fields import Field
from .layout import Layout
from .seats import seats_of
from .sides import echoes, members, name_groups

_MOST_ACROSS = 100  # players in a row that are found without being named


def find_finishers(layout: Layout) -> bool:
    """Columns called 1st, 2nd and 3rd, or place1, place2 and place3."""
    places: dict[int, Field] = {}
    for field in layout.free():
        title = field.title
        is_place = title.only("ordinal") or title.says("rank", "number", "player", "name")
        if title.key == "winner" and field.is_text:
            places.setdefault(1, field)
        elif is_place and title.mark and title.mark.isdecimal() and not field.is_numeric:
            places[int(title.mark)] = field
    ranked = all(field.title.has("rank") for field in places.values())
    if len(places) < (2 if ranked else 3) or sorted(places) != list(range(1, len(places) + 1)):
        return False
    if not all(field.is_text or not field.counts for field in places.values()):
        return False
    layout.roles["finisher"] = [places[place] for place in sorted(places)]
    return True


def players_across(layout: Layout) -> list[list[Field]]:
    """Three or more players in a row, each with their columns."""
    marks = list(dict.fromkeys(field.title.mark for field in layout.free() if field.title.mark))
    if all(map(str.isdecimal, marks)):
        marks.sort(key=int)
    if len(marks) > _MOST_ACROSS:
        return []
    sides = [side for mark in marks if mark not in ("winner", "loser") and (side := members(layout, mark))]
    sides = [side for side in sides if len(seats_of(side)) == 1 and (side[-1].is_text or side[-1].title.has(*NOUNS))]
    if len(sides) > 2:
        return sides
    groups = name_groups(layout)
    return [[field] for field in groups[0]] if len(groups) == 1 and len(groups[0]) > 2 else []


def _companions(layout: Layout, players: list[list[Field]], fits: Callable[[Title], bool]) -> list[Field]:
    """For each player, the column that has their mark, or else that follows theirs. Nothing unless all have one."""
    free = [field for field in layout.free() if not any(field in columns for columns in players)]
    found: list[Field] = []
    for columns, following in zip(players, [*players[1:], None], strict=True):
        mark, end = columns[0].title.mark, following[0].position if following else len(layout.fields)
        own = [field for field in free if field.title.mark == mark and fits(field.title.without(mark))] if mark else []
        own += [f for f in free if columns[0].position < f.position < end and not f.title.mark and fits(f.title)]
        found += own[:1]
    return found if len(found) == len(players) else []


def find_across(layout: Layout) -> bool:
    players = [seat.fields for seat in seats_of(layout.get("player"))] or players_across(layout)
    if len(players) < 2:
        return False
    everyone = [field for columns in players for field in columns]
    scores = _companions(layout, players, is_points)
    ranks = _companions(layout, players, is_rank)
    scores = scores if all(map(holds_placings, scores)) else []
    ranks = ranks if mostly([are_places(values) for values in numbers_by_row(ranks)], 0.7) else []
    winner = [field for field in layout.free() if field.title.says("winner", *NOUNS) and echoes(field, everyone)]
    if not (scores or ranks or winner or layout.has("winner")):
        return False
    marks = {field.title.mark for field in everyone}
    families = {field.title.without(field.title.mark).words for field in scores + ranks if field.title.mark}
    for field in layout.free():
        mark = field.title.mark
        if mark and mark not in marks and field.counts and field.title.without(mark).words in families:
            raise layout.unclear(f"No column holds the player that goes with {field.label!r}.")
    teams = _companions(layout, players, lambda title: title.says("team", "id", "name"))
    layout.roles["player"] = everyone
    layout.offer("rank", ranks)
    layout.offer("score", scores)
    if not layout.has("rank"):
        layout.offer("winner", winner[:1])
    rows = [[field.folded[row] for field in teams if field.folded[row]] for row in range(len(layout.rows))]
    if mostly([len(set(row)) < len(row) for row in rows], 0.5):
        layout.offer("team", teams)
    return True
