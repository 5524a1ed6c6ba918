"""The two sides of a match, by their headers or by the names that their columns share."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from ..language.placings import is_ordinal
from ..language.titles import COLOURS, NOUNS
from ..language.values import flag
from .fields import Field, is_figure, quoted
from .layout import Layout, add_columns
from .seats import PLAYER_WORDS, is_bare_number, kind_of, one_kind, seats_of

Sides = tuple[list[Field], list[Field]]

_USUAL = [("white", "black"), ("left", "right"), ("home", "away"), ("1", "2"), ("a", "b")]
_OPPOSITES = list(dict.fromkeys([*_USUAL, *combinations(COLOURS, 2)]))
_NEXT = {"2": "3", "b": "c"}
_MOST_COMPARED = 100  # columns of text


def could_name(field: Field) -> bool:
    """Whether the cells leave it possible that they are players: words, or whole numbers."""
    return field.admits(lambda text: not is_figure(text) or re.fullmatch(r"\d+(\.0|[.,]\d+[eE]\+\d+)?", text))


def members(layout: Layout, mark: str) -> list[Field]:
    """The players of one side: winner, winner_id, winner2_name, team1_player2 and so on."""
    marked = [field for field in layout.free() if field.title.mark == mark]
    plain = [field for field in marked if field.title.without(mark).only(*PLAYER_WORDS)]
    if mark.isdecimal():
        plain = [field for field in plain if not field.title.only("number")]
    return one_kind(list(filter(could_name, plain)))


def find_by_headers(layout: Layout) -> bool:
    """Look for headers such as home and away, or winner and loser."""
    found = sorted(_candidates(layout), key=_precedence)
    if not found:
        return False
    best, *others = found
    for other in others:
        if _precedence(other) == _precedence(best) and not all(
            echoes(field, [*best[0], *best[1]]) for field in other[0]
        ):
            raise layout.unclear(
                "Two sets of columns could be the sides.",
                *(add_columns(f"To rate {quoted(a + b)}, add", a=a, b=b) for a, b in (best, other)),
            )
    layout.roles.update(a=best[0], b=best[1])
    return True


def find_winner_and_loser(layout: Layout) -> bool:
    winners = layout.get("winner") or members(layout, "winner")
    losers = layout.get("loser") or members(layout, "loser") or members(layout, "opponent")
    if not winners or not losers or _says_yes_or_no(layout, winners[0], losers[0]):
        return False
    layout.roles.update(winner=winners, loser=losers)
    return True


def _says_yes_or_no(layout: Layout, winner: Field, loser: Field) -> bool:
    """Whether a column called winner says if the row's player won. X and Y are names, where nobody else is named."""
    if not winner.shows(lambda text: flag(text) >= 0 and not text.isdecimal()):
        return False
    others = [field for field in layout.free() if field.title.only(*PLAYER_WORDS) and field.is_text]
    return bool(others) or loser.title.mark == "opponent" or max(map(len, winner.counts)) > 1


def find_other_side(layout: Layout) -> None:
    """Where the user named only one of a and b."""
    role, at = ("b", 1) if layout.has("a") else ("a", 0)
    marks = [pair[at] for pair in _USUAL] + ["opponent"] * at
    for mark in marks:
        layout.offer(role, members(layout, mark))


def _candidates(layout: Layout) -> Iterator[Sides]:
    if against := _against_opponents(layout):
        yield against
    marks = {field.title.mark for field in layout.free()}
    for first, second in _OPPOSITES:
        if not {first, second} <= marks or (against and first.isdecimal()):
            continue
        a, b = members(layout, first), members(layout, second)
        a, b = a or _beside_its_score(layout, first, b), b or _beside_its_score(layout, second, a)
        if not a or not b or _are_scores(a[0], b[0]):
            continue
        further = [_NEXT[second]] if second in _NEXT else COLOURS if first in COLOURS else ()
        more = [members(layout, mark) for mark in further if mark in marks - {first, second}]
        if not any(side and kind_of(side[0]) == kind_of(a[0]) and not is_bare_number(side[0]) for side in more):
            yield a, b


def _beside_its_score(layout: Layout, mark: str, other: list[Field]) -> list[Field]:
    """A side with a header that says nothing, where it stands next to its score as the other side does."""
    if len(other) != 1 or not other[0].is_text:
        return []
    scores = {f.title.mark: f for f in layout.free() if f.is_numeric and f.title.has("score", "goals", "points")}
    own, theirs = scores.get(mark), scores.get(other[0].title.mark)
    if not own or not theirs or abs(step := other[0].position - theirs.position) != 1:
        return []
    return [f for f in layout.free() if f.position == own.position + step and f.is_text and not f.title.known]


def _against_opponents(layout: Layout) -> Sides | None:
    opponents = members(layout, "opponent")
    if not opponents:
        return None
    own = [
        field
        for field in layout.free()
        if field.title.has("player", "name", "team", "partner", "first name", "surname")
        and field.title.only(*PLAYER_WORDS)
        and could_name(field)
    ]
    side = one_kind(own)
    teams = [field for field in own if kind_of(field) == "team" and field not in side]
    if side and any(share_names(team, opponents[-1]) for team in teams) and not share_names(side[-1], opponents[-1]):
        return None  # each row is one player of a team
    return (side, opponents) if side else None


def _are_scores(a: Field, b: Field) -> bool:
    """Whether two columns of numbers are often level, as players cannot be."""
    level = sum(bool(x) and x == y for x, y in zip(a.folded, b.folded, strict=True))
    return is_bare_number(a) and is_bare_number(b) and level > len(a.cells) // 50


def _precedence(sides: Sides) -> int:
    """Lowest for the likeliest. A file may have both people and their clubs, and then the people are rated."""
    first = sides[0][0]
    if first.title.mark in ("white", "left") or (kind_of(first) != "team" and first.title.has(*NOUNS)):
        by_id_only = all(field.title.says("id", "number", "home") for field in sides[0][:1])
        return 1 if by_id_only else 0
    if is_bare_number(first):
        return 4
    return 1 if first.title.mark == "home" else 3 if first.title.only("number") else 2


def share_names(one: Field, other: Field) -> bool:
    shared = one.names & other.names
    if len(shared) == 1:  # a club's own fixtures have it in every row, at home or away
        return len(one.cells) > 3 and all(
            not shared.isdisjoint(row) for row in zip(one.folded, other.folded, strict=True)
        )
    return len(shared) >= max(2, 0.3 * min(len(one.names), len(other.names)))


def echoes(field: Field, others: Sequence[Field]) -> bool:
    """Whether it mostly repeats a name that is in the same row of the others, as a winner's column does."""
    rows = zip(field.folded, *(other.folded for other in others), strict=True)
    repeats = [name in rest for name, *rest in rows if name]
    return bool(repeats) and sum(repeats) > 0.7 * len(repeats)


def name_groups(layout: Layout) -> list[list[Field]]:
    """The sets of columns that share their names with each other, and differ within a row."""
    has_loser = any(field.title.has("loser") for field in layout.free())
    texts = [
        field
        for field in layout.free()
        if len(field.names) > 1
        and not field.title.has("aside", "result", "status", "score", "date", "time")
        and field.share(is_ordinal) <= 0.5
        and (has_loser or not field.title.has("winner"))
        and (field.is_text or (field.title.has("id") and could_name(field)))
    ]
    groups: list[list[Field]] = []
    for field in texts[:_MOST_COMPARED]:
        linked = [group for group in groups if any(share_names(field, other) for other in group)]
        groups = [group for group in groups if group not in linked]
        groups.append([*(other for group in linked for other in group), field])
    for group in groups:
        group.sort(key=lambda field: field.position)
        # The column that names the winner is the one without which the others have least in common.
        for field in sorted(group, key=lambda field: (not field.title.has("winner"), -field.position)):
            if echoes(field, [other for other in group if other is not field]):
                group.remove(field)
    return [group for group in groups if len(group) > 1 and len(set[str]().union(*(f.names for f in group))) > 2]


def split(group: list[Field]) -> Sides | None:
    """Two sides from columns of players, by the first word or letter in which their headers differ."""
    if len(group) == 2:
        a, b = sorted(group, key=lambda field: field.title.has("away", "loser") - field.title.has("home", "winner"))
        return [a], [b]
    marks = [field.title.mark or "" for field in group]
    first_words = [field.title.words[0].text if field.title.words else "" for field in group]
    for keys in (first_words, [field.title.key[:1] for field in group], marks):
        if len(set(keys)) == 2 and 2 * keys.count(keys[0]) == len(keys) and "" not in keys:
            a = [field for field, key in zip(group, keys, strict=True) if key == keys[0]]
            if not all(field.title.has("player") and len(field.title.words) < 3 for field in a):
                return a, [field for field in group if field not in a]
    return None


def find_by_cells(layout: Layout) -> bool:
    groups = name_groups(layout)
    sides = split(groups[0]) if len(groups) == 1 else None
    if not sides:
        return False
    a, b = sides
    marks = [{field.title.mark for field in side} for side in sides]
    # WO, WD, LO and LD: the winners' and the losers' offence and defence.
    initials = [
        (x.title.key[:1], y.title.key[:1], x.title.key[1:] == y.title.key[1:]) for x, y in zip(a, b, strict=True)
    ]
    if marks == [{"winner"}, {"loser"}] or set(initials) == {("w", "l", True)}:
        layout.roles.update(winner=a, loser=b)
    else:
        layout.roles.update(a=a, b=b)
    return True


def find_host(layout: Layout) -> int:
    """Home has the advantage, and so has White. Otherwise only a column about neutral ground gives it to side a."""
    if layout.winner_first:
        return -1
    a, b = (seats_of(side)[0].fields[0].title for side in layout.sides)
    for side, (own, other) in enumerate([(a, b), (b, a)]):
        against_colour = other.mark in COLOURS and other.mark != "black"
        if own.mark == "home" or (own.mark == "white" and not against_colour and own.key.isascii()):
            return side
    return 0 if layout.has("neutral") else -1
