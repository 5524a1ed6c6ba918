"""Tables with a row for each player of a match."""

import re
from collections.abc import Sequence

from ..language.placings import are_places, is_placing
from ..language.results import plain_words, result_key
from ..language.titles import NOUNS
from ..language.values import number
from .entrants import holds_placings, is_points, is_rank, mostly
from .fields import Field, quoted
from .layout import Layout, add_columns
from .seats import PLAYER_WORDS, kind_of, one_kind, seats_of
from .sides import could_name

_MATCH_KEYS = ("matchid", "gameid", "raceid", "match", "game", "race", "contest", "heat")
_LAST_MATCH_KEYS = ("eventid", "id")
_RANK_KEYS = ("rank", "place", "position", "pos")


def player_columns(layout: Layout) -> list[Field]:
    """The player of a row, or the players of its team where it has `player1` and `player2`."""
    plain = [field for field in layout.free() if field.title.only(*PLAYER_WORDS) and could_name(field)]
    plain = [field for field in plain if field.title.has("player", "name", "first name", "surname")]
    people = [field for field in plain if kind_of(field) != "team"]
    names = [field for field in people if not kind_of(field)]
    chosen = one_kind(people)
    if chosen and not any(seat.name for seat in seats_of(chosen)):  # player_id beside plain "name"
        chosen += names[:1]
    return chosen


def has_row_per_player(layout: Layout) -> bool:
    """Whether the headers leave no doubt of it, however much a table's columns of ids have in common."""
    titles = [field.title for field in layout.free() if not field.title.mark]
    ids = [title for title in titles if title.has("id")]
    return any(map(is_rank, titles)) and all(
        any(title.says(noun, "id") for title in ids) for noun in ("match", "player")
    )


def find_row_per_player(layout: Layout) -> bool:
    """False where the headers show neither a player nor a placing."""
    before = dict(layout.roles)
    layout.offer("player", player_columns(layout))
    teams = [field for field in layout.free() if field.title.says("team", "id", "name")]
    teams = [field for field in teams if not field.share(_is_time)]  # in Portuguese, a "time" is a team
    teams = _in_order(teams, ("team", "teamid", "side"))
    layout.offer("player", one_kind(teams))
    _find_match(layout)
    _find_placing(layout)
    if not layout.has("player") or not (layout.has("rank", "score", "result", "match") or "player" in before):
        layout.roles = before
        return False
    if not layout.has("rank", "score", "result"):
        raise layout.unclear(
            "No column clearly holds each player's result.",
            add_columns("If the lowest number wins, add", rank=["HEADER"]),
            add_columns("If the highest wins, add", score=["HEADER"]),
        )
    layout.offer("team", [field for field in teams if field in layout.free()][:1])
    return True


def _in_order(fields: Sequence[Field], keys: Sequence[str]) -> list[Field]:
    return sorted(fields, key=lambda field: keys.index(field.title.key) if field.title.key in keys else len(keys))


def _is_time(text: str) -> bool:
    return bool(re.match(r"[\d:.]*\d[:.]\d", text))


def _find_match(layout: Layout) -> None:
    found = [
        field
        for field in layout.free()
        if field.title.says("match", "id", "name") or field.title.key in _LAST_MATCH_KEYS
    ]
    found = [field for field in found if field.is_thin or len(field.counts) < len(field.cells)]
    found = _in_order(found, _MATCH_KEYS)
    found.sort(key=lambda field: field.title.key in _LAST_MATCH_KEYS)
    layout.offer("match", found[:1])


def _find_placing(layout: Layout) -> None:
    free = layout.free()
    ranks = [field for field in free if is_rank(field.title) and holds_placings(field)]
    if "rank" not in layout.roles and not layout.is_named("result"):
        if len({tuple(field.cells) for field in ranks if field.is_numeric}) > 1:
            remedies = (add_columns(f"To go by {field.label!r}, add", rank=[field]) for field in ranks)
            raise layout.unclear(f"{quoted(ranks)} could each be the finishing order.", *remedies)
        layout.offer("rank", _in_order(ranks, _RANK_KEYS)[:1])
    scores = [field for field in free if is_points(field.title) and holds_placings(field)]
    layout.offer("score", _in_order(scores, ("score", "points", "pts", "vp", "goals"))[:1])
    if layout.has("rank"):
        return
    results = [field for field in free if field.title.has("result", "winner", "wins")]
    results = [field for field in results if field.title.only("result", "winner", "wins", "final", "match", *NOUNS)]
    results.sort(key=lambda field: not field.title.has("result"))
    if layout.has("score"):
        results = [field for field in results if field.admits(_is_result_word) or _names_players(layout, field)]
    if layout.table.names_were_keys and results and results[0].is_numeric and not _are_places(layout, results[0]):
        layout.offer("score", results[:1])
    else:
        layout.offer("result", results[:1])


def _is_result_word(text: str) -> bool:
    return len(text) == 1 or is_placing(text) or result_key(text) in plain_words()


def _names_players(layout: Layout, field: Field) -> bool:
    return any(field.names <= player.names for player in layout.get("player"))


def _are_places(layout: Layout, field: Field) -> bool:
    matches: dict[int, list[float]] = {}
    for line, text in zip(layout.lines, field.cells, strict=True):
        matches.setdefault(line, []).append(number(text))
    return mostly([are_places(values) for values in matches.values()])


def match_keys(layout: Layout) -> list[tuple[str, ...]]:
    """For each row of the sample, what its match is known by."""
    fields = [field for role in ("match", "time", "tournament", "round", "group") for field in layout.get(role)[:1]]
    if layout.table.line_is_match:
        return [(str(line),) for line in layout.lines]
    return [tuple(field.folded[row] for field in fields) for row in range(len(layout.rows))]


def check_row_per_player(layout: Layout) -> None:
    """Once the dates and events are known too."""
    if not layout.has("match", "tournament", "round") and not layout.table.line_is_match:
        remedies = [add_columns("Name the column that does:", match=["HEADER"])]
        if group := layout.get("group"):
            remedies.append(add_columns(f"If each {group[0].label!r} has one match on a date, add", match=group[:1]))
        if time := layout.get("time"):
            remedies.append(add_columns("If all the rows of one date are one match, add", match=time[:1]))
        raise layout.unclear("It has a row for each player, but no column says which rows make one match.", *remedies)
    team, rank = layout.one("team"), layout.one("rank")
    if team and rank and not layout.is_named("team") and not layout.memory.columns:
        places: dict[tuple[str, ...], list[str]] = {}
        for key, name, place in zip(match_keys(layout), team.folded, rank.folded, strict=True):
            places.setdefault((*key, name), []).append(place)
        apart = [len(set(found)) > 1 for key, found in places.items() if key[-1] and len(found) > 1]
        if len(apart) > 2 and mostly(apart, 0.8):
            layout.roles["team"] = []
            layout.table.reading.notes.append(f"{team.label!r} is not used, since its members have their own places.")
