"""What the unused columns say against a reading, whoever chose it."""

import re

from ...advice import Remedy, given
from ..language.scores import is_score
from ..memory import LIST_ROLES
from .fields import Field, quoted
from .layout import Layout, Shape, add_columns, naming, turn_off
from .row_per_player import match_keys
from .seats import PLAYER_WORDS, seats_of
from .sets import further_sets
from .sides import echoes, share_names

# A game in a crosstable, such as W 4, 12b½ or 4+/w0.
_ROUND_CELL = re.compile(
    r"(?<![\w.-])([WDL] {0,3}\d{1,3}|\d{1,3}[+=-](/[wb]\d?)?|\d{1,3}[wb][01½=+-]|[+=-]\d{1,3}[wb])(?![\w.-])"
)


def check_counts(layout: Layout) -> None:
    """Roles that go together must have as many columns as each other, and each must suit the shape."""
    unsuited = ("player", "rank", "team", "sides", "finisher")
    if layout.shape is not Shape.TWO_SIDES:
        has_result = layout.shape in (Shape.ROW_PER_PLAYER, Shape.VERSUS)
        unsuited = ("score_a", "score_b") if has_result else ("score_a", "score_b", "result")
    if role := next(filter(layout.has, unsuited), None):
        raise layout.unclear(f"The role {role} does not go with the other columns.")
    if layout.shape is Shape.ACROSS:
        players = len(seats_of(layout.get("player")))
        for role in ("score", "rank", "team"):
            if len(layout.get(role)) not in (0, players):
                raise layout.unclear(f"There are {players} players in a row, so {role} needs {players} columns.")
    elif layout.shape is not Shape.PER_PERSON:
        of_sets = {Shape.TWO_SIDES: ("result", "score"), Shape.VERSUS: ("result",)}.get(layout.shape, ())
        for role in ("score", "rank", "team", "result"):
            if len(layout.get(role)) > 1 and role not in of_sets:
                raise layout.unclear(f"The role {role} is given too often. Keep one column.")
    if len(layout.get("score_a")) != len(layout.get("score_b")):
        raise layout.unclear("The roles score_a and score_b need the same number of columns.")


def check_one_table(layout: Layout) -> None:
    """Matches that stand side by side must not pass for one match of larger teams."""
    headed = [field for field in layout.free() if field.header]
    keys = [field.title.key for field in headed]
    width = keys.index(keys[0], 1) if keys and keys[0] in keys[1:] else 0
    repeats = width > 2 and not len(keys) % width and keys == keys[:width] * (len(keys) // width)
    if repeats and any(field.title.has("date", "result", "loser") or field.shows(is_score) for field in headed):
        remedies = [
            Remedy(
                f"For table {number}, add ",
                given(columns=naming(ignore=headed[:start] + headed[start + width :]), source=f"NAME {number}"),
                ".",
            )
            for number, start in enumerate(range(0, len(headed), width)[:4], 1)
        ]
        raise layout.unclear("It has several tables side by side. Import each by itself.", *remedies)
    hosts = [field for field in headed if field.is_text and field.title.has("home") and field.title.has("team")]
    further = [other for other in hosts[1:] if share_names(hosts[0], other) and not echoes(other, hosts[:1])]
    if further and not layout.is_named("a") and not hosts[0].title.understood:
        raise layout.unclear(f"{quoted(hosts)} each start a match. Write a row for each match.")


def check_unused(layout: Layout) -> None:
    if layout.table.columns or layout.shape in (Shape.VERSUS, Shape.PER_PERSON, Shape.LISTS):
        return
    _check_players(layout)
    if layout.shape is Shape.TWO_SIDES:
        _check_sets(layout)
        _check_repeated_matches(layout)


def _check_players(layout: Layout) -> None:
    """Doubles must not pass for singles because a partner's column was not understood."""
    seated = [field for side in layout.sides for field in side]
    in_row = [set(row) for row in zip(*(field.folded for field in seated), strict=True)]
    if layout.shape is Shape.ROW_PER_PLAYER:
        in_match: dict[tuple[str, ...], set[str]] = {}
        keys = match_keys(layout)
        for key, names in zip(keys, in_row, strict=True):
            in_match.setdefault(key, set()).update(names)
        in_row = [in_match[key] for key in keys]
    everyone = set[str]().union(*in_row)
    numbered = any(field.is_numeric for field in seated)

    def holds_others(field: Field) -> bool:
        if field.title.has("partner") and field.title.only(
            *PLAYER_WORDS, "home", "away", "winner", "loser", "opponent"
        ):
            return bool(field.counts)
        if field.title.has("aside") or field.names.isdisjoint(everyone):
            return False
        if not field.is_text and not (numbered and field.title.has("player") and field.title.only(*PLAYER_WORDS)):
            return False
        others = sum(name in everyone and name not in row for name, row in zip(field.folded, in_row, strict=True))
        return 2 * others >= field.counts.total() and (others > 1 or field.title.has(*PLAYER_WORDS))

    if not (unused := list(filter(holds_others, layout.free()))):
        return
    sides = {role: [*layout.get(role), "HEADER"] for role in layout.side_roles}
    raise layout.unclear(
        f"{quoted(unused)} also {'holds' if len(unused) == 1 else 'hold'} players, who would be left out.",
        add_columns("If they play, name each column with its side, as in", **sides),
        add_columns("If they do not, add", ignore=unused),
    )


def _check_sets(layout: Layout) -> None:
    """One set must not pass for the match."""
    further = {role: further_sets(layout, role) for role in ("result", "score", "score_a", "score_b")}
    if unused := [field for fields in further.values() for field in fields if field.counts]:
        whole = {role: layout.get(role) + fields for role, fields in further.items() if fields}
        raise layout.unclear(
            f"There are more sets in {quoted(unused)}, which would be left out.",
            add_columns("To count every set, add", **whole),
            add_columns("To leave them out, add", ignore=unused),
        )


def _check_repeated_matches(layout: Layout) -> None:
    """A table of moves, goals or players repeats its match's id and result on many rows."""
    match = layout.one("id")
    if not match or not match.title.has("match") or layout.is_named("id") or match.counts.total() < 6:
        return
    outcome = [field for role in ("result", "score", "score_a", "score_b") for field in layout.get(role)]
    if layout.winner_first or all(len(field.counts) < 2 for field in outcome):
        outcome = [field for side in layout.sides for field in side]
    rows = set(zip(match.cells, *(field.cells for field in outcome), strict=True))
    if len(rows) == len(match.counts) <= match.counts.total() // 2:
        raise layout.unclear(
            f"The rows with one {match.label!r} all have the same result, so they seem to be one match. "
            "Keep one row for each match.",
            turn_off("If each row is a match of its own, add", "id"),
        )


def is_crosstable(layout: Layout) -> bool:
    """A line for each player with a cell for each round, or a grid with the players along both edges."""
    rows = layout.rows[:50]
    with_rounds = sum(len(_ROUND_CELL.findall(" | ".join(row)[:2000])) > 1 for row in rows)
    if with_rounds > 2 and 2 * with_rounds > len(rows):
        return True
    headers = [field.header for field in layout.fields]
    for field in layout.fields[:3]:
        # Along the diagonal, where each would meet themselves, the cells are all alike.
        diagonal = [
            row[headers.index(name)].strip()
            for name, row in zip(field.cells, rows, strict=False)
            if name and name in headers[field.position + 1 :]
        ]
        if len(diagonal) > 2 and len(set(diagonal)) == 1 and len(field.counts) == field.counts.total():
            return True
    return False


def list_roles(layout: Layout) -> dict[str, list[Field]]:
    """The sides, under the roles that say that their cells list several players."""
    of_lists = {base: role for role, base in LIST_ROLES.items()}
    return {of_lists[role]: layout.get(role) for role in layout.side_roles if role in of_lists}
