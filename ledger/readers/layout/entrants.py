"""Tables in which a match may have any number of sides."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from math import isfinite
from statistics import pvariance

from ..language.placings import are_places, as_number, is_ordinal, is_placing
from ..language.results import plain_words, result_key
from ..language.titles import NOUNS, Title
from ..language.values import is_number, not_a_game, number
from .fields import Field, quoted
from .layout import Layout, add_columns
from .seats import PLAYER_WORDS, kind_of, one_kind, seats_of
from .sides import could_name, echoes, members, name_groups

VERSUS = re.compile(r"\s+(?:vs?\.?|x|[-–]|contra|gegen|contre|대|対)\s+", re.IGNORECASE)
LIST_SEPARATORS = (";", "|", ",")

_SCORE_WORDS = ("score", "points", "goals")
_MATCH_KEYS = ("matchid", "gameid", "raceid", "match", "game", "race", "contest", "heat")
_LAST_MATCH_KEYS = ("eventid", "id")
_NOT_PERSON_KEYS = ("#", "no", "nr", "num", "number", "index", "sum", "check", "note", "notes", "week", "season")
_TOTAL_KEYS = ("summe", "gesamt", "somme", "suma", "soma", "合计", "合計", "总计", "總計", "計", "합계")
_NOT_PERSON_WORDS = (*_SCORE_WORDS, "final", "match", "round", "group", "id", "date", "year", "player", "status")
_MOST_ACROSS = 100  # players in a row that are found without being named
_RANK_KEYS = ("rank", "place", "position", "pos")


def _is_rank(title: Title) -> bool:
    return title.says("rank", "final", "match", "player")


def _is_score(title: Title) -> bool:
    return title.has(*_SCORE_WORDS) and title.only(*_SCORE_WORDS, "final", "match", "player")


def _holds_placings(field: Field) -> bool:
    return field.admits(lambda text: is_placing(text) or not_a_game(text))


def _in_order(fields: Sequence[Field], keys: Sequence[str]) -> list[Field]:
    return sorted(fields, key=lambda field: keys.index(field.title.key) if field.title.key in keys else len(keys))


def _values(fields: Sequence[Field]) -> list[list[float]]:
    """The numbers in each row of the sample that has any."""
    rows = zip(*([number(as_number(text), ".") for text in field.cells] for field in fields), strict=True)
    return [values for row in rows if (values := list(filter(isfinite, row)))]


def _mostly(facts: Sequence[bool], share: float = 0.9) -> bool:
    return bool(facts) and sum(facts) >= share * len(facts)


# A row for each player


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
    return any(map(_is_rank, titles)) and all(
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
    ranks = [field for field in free if _is_rank(field.title) and _holds_placings(field)]
    if "rank" not in layout.roles and not layout.is_named("result"):
        if len({tuple(field.cells) for field in ranks if field.is_numeric}) > 1:
            remedies = (add_columns(f"To go by {field.label!r}, add", rank=[field]) for field in ranks)
            raise layout.unclear(f"{quoted(ranks)} could each be the finishing order.", *remedies)
        layout.offer("rank", _in_order(ranks, _RANK_KEYS)[:1])
    scores = [field for field in free if _is_score(field.title) and _holds_placings(field)]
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
    return _mostly([are_places(values) for values in matches.values()])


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
        if len(apart) > 2 and _mostly(apart, 0.8):
            layout.roles["team"] = []
            layout.table.reading.notes.append(f"{team.label!r} is not used, since its members have their own places.")


# Several players in a row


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
    scores = _companions(layout, players, _is_score)
    ranks = _companions(layout, players, _is_rank)
    scores = scores if all(map(_holds_placings, scores)) else []
    ranks = ranks if _mostly([are_places(values) for values in _values(ranks)], 0.7) else []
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
    if _mostly([len(set(row)) < len(row) for row in rows], 0.5):
        layout.offer("team", teams)
    return True


# A column for each person


def person_columns(layout: Layout) -> list[Field]:
    """The columns of numbers whose headers may be people."""
    return [
        field
        for field in layout.free()
        if field.header
        and not is_number(field.header)
        and field.title.key not in _NOT_PERSON_KEYS + _TOTAL_KEYS
        and not (field.title.understood and field.title.has(*_NOT_PERSON_WORDS))
        and (field.shows(is_placing) or not field.counts)
    ]


def _are_running(people: list[Field]) -> bool:
    """Whether each number stays near the one above it, as ratings and running totals do. Their sums are level too."""
    steps = spread = 0.0
    for field in people:
        values = [value for (value,) in _values([field])]
        steps += sum((later - earlier) ** 2 for earlier, later in pairwise(values))
        spread += len(values) * pvariance(values) if values else 0
    everything = [value for values in _values(people) for value in values]
    return steps < spread or min(everything) > 0.7 * max(everything)


def find_per_person(layout: Layout) -> bool:
    """Only where the cells show which way round the numbers go: as 1st and 2nd do, or scores with one sum."""
    people = person_columns(layout)
    rows = _values(people)
    if len(people) < 3 or not rows or 2 * sum(field.title.known for field in people) > len(people):
        return False
    sums = [round(sum(values), 3) for values in rows]
    balanced = _mostly([total == max(sums, key=sums.count) for total in sums[:100]], 0.8)
    fractions = all(0 <= value <= 100 for values in rows for value in values) and sums[0] in (1, 100)
    # Where a zero may stand for somebody who did not play, the table cannot be read without asking.
    zeros = 10 * sum(values.count(0) for values in rows) > sum(map(len, rows))
    # 1, 2 and 3 always have the same sum, and may be places as well as league points.
    small = _mostly([min(values) >= 1 and max(values) <= len(values) for values in rows], 0.5)
    gaps = any(len(values) < len(people) for values in rows)
    if _mostly([is_ordinal(text) for field in people for text in field.counts.elements()], 0.5):
        layout.roles["rank"] = people
    elif len(rows) > 2 and balanced and not (small or fractions or zeros or _are_running(people)):
        layout.roles["score"] = people
    elif small or gaps or not any(field.is_text for field in layout.free()):
        raise layout.unclear(
            f"If {quoted(people)} are people, their numbers do not show whether the highest or the lowest wins. "
            "The cell of someone who did not play must be empty.",
            add_columns("If the highest wins, add", score=people),
            add_columns("If the lowest wins, add", rank=people),
        )
    else:
        return False
    return True


# All the sides in one cell


def list_separator(field: Field) -> str:
    """The one that parts the numbers of a list such as 1;2;3."""
    return next((sign for sign in LIST_SEPARATORS if any(sign in text for text in field.counts)), ";")


def find_lists(layout: Layout) -> bool:
    """A column such as Ann;Bo;Cy, and one of places or scores whose lists are as long."""
    free = layout.free()
    for role, fits in (("rank", _is_rank), ("score", _is_score)):
        for numbers in layout.get(role) or [field for field in free if fits(field.title)]:
            texts = layout.get("sides") or [field for field in free if field.shows(_has_letters)]
            if found := [names for names in texts if names is not numbers and _are_as_long(names, numbers)]:
                layout.roles["sides"] = found[:1]
                layout.offer(role, [numbers])
    if not layout.has("rank", "score"):
        winners = layout.get("winner") or [field for field in free if field.title.says("winner", "name")]
        lists = layout.get("sides") or [field for field in free if field.title.says("player", "name")]
        if winners and lists and _lists_its_winner(lists[0], winners[0]):
            layout.roles.update(sides=lists[:1], winner=winners[:1])
    return layout.has("sides") and layout.has("rank", "score", "winner")


def _lists_its_winner(names: Field, winner: Field) -> bool:
    sign = list_separator(names)
    rows = zip(names.folded, winner.folded, strict=True)
    return _mostly([sign in text and won in map(str.strip, text.split(sign)) for text, won in rows if won], 0.8)


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _are_as_long(names: Field, numbers: Field) -> bool:
    sign = list_separator(numbers)
    rows = zip(names.cells, numbers.cells, strict=True)
    return _mostly([one.count(sign) == other.count(sign) > 0 for one, other in rows], 0.8)


def find_versus(layout: Layout) -> bool:
    both = [field for field in layout.free() if field.is_text and field.shows(lambda t: len(VERSUS.split(t)) == 2)]
    both = layout.get("sides") or [field for field in both if not field.title.has("tournament", "aside")]
    results = [
        field for field in layout.free() if field.title.has("result", "winner", "score") and field.title.understood
    ]
    results.sort(key=lambda field: not field.title.has("result", "winner"))
    if len(both) != 1 or not (results or layout.has("result")):
        return False
    layout.roles["sides"] = both
    layout.offer("result", results[:1])
    return True
