"""The columns that say how a match of two sides ended."""

import re
from collections.abc import Iterator
from math import isfinite
from os.path import commonprefix
from typing import NamedTuple

from ...advice import Remedy
from ..language import dates
from ..language.results import result_key, result_of
from ..language.scores import LOSS, NONE, UNCLEAR, WIN, is_score
from ..language.titles import Title
from ..language.values import flag, is_number, not_a_game, number
from .fields import Field, quoted
from .layout import Layout, add_columns
from .sides import echoes

# What a match is counted in, the most decisive first: the side with fewer points may take more sets.
_UNITS = ("sets", "score", "goals", "games", "points", "result", "wins")
_BESIDE_UNITS = ("player", "team", "final", "match")
_OUTCOME_ROLES = ("result", "score", "score_a")


class Pair(NamedTuple):
    """Two columns of numbers, one for each side."""

    a: Field
    b: Field
    rest: Title  # their header, without the side
    by_initial: bool = False

    @property
    def unit(self) -> str | None:
        if not self.rest.only(*_UNITS, *_BESIDE_UNITS):
            return None
        return next((unit for unit in _UNITS if self.rest.has(unit)), None)


def find_results(layout: Layout) -> None:
    _find_result(layout)
    _find_scores(layout)
    if not layout.has("score_a"):
        layout.offer("score", _scorelines(layout)[:1])
    if not layout.has(*_OUTCOME_ROLES) and not layout.winner_first:
        _find_sets(layout)
    if not layout.has(*_OUTCOME_ROLES) and not layout.winner_first:
        _find_by_cells(layout)


# One column that gives the result


def _sample_results(layout: Layout, field: Field) -> list[int]:
    """Side a's result in each row of the sample."""
    column = layout.result_column(field)
    words = column.side_words() | column.codes(map(result_key, field.counts), {})
    words |= dict.fromkeys(map(result_key, layout.memory.words), NONE)
    meanings = {text: NONE if not_a_game(text) else result_of(text, words) for text in field.counts}
    a, b = ([*zip(*(seat.folded for seat in side), strict=True)] for side in layout.sides)
    return [
        NONE if not name else WIN if name in first else LOSS if name in second else meanings[text]
        for text, name, first, second in zip(field.cells, field.folded, a, b, strict=True)
    ]


def _is_understood(layout: Layout, field: Field, share: float = 0.5) -> bool:
    results = _sample_results(layout, field)
    decided = sum(result not in (NONE, UNCLEAR) for result in results)
    if results.count(UNCLEAR) == 0:
        return True
    return decided >= share * (decided + results.count(UNCLEAR))


def _is_winners_view(layout: Layout, field: Field, winner: Field) -> bool:
    """Whether a column tells the result as the winner saw it, such as "won" or 6-4 6-4, whichever side that is."""
    pairs = list(zip(_sample_results(layout, field), _sample_results(layout, winner), strict=True))
    return pairs.count((WIN, LOSS)) > 1 and not any(own == LOSS for own, _ in pairs)


def _find_result(layout: Layout) -> None:
    own_marks = (None, "1", "a", layout.sides[0][0].title.mark)
    free = [field for field in layout.free() if field.title.mark in (*own_marks, "winner")]
    results = [field for field in free if field.title.without(field.title.mark).says("result", *_BESIDE_UNITS)]
    results = [field for field in results if not (field.title.mark and _holds_scores(field))]
    results = [field for field in results if not field.shows(_is_slashed)]
    winners = [field for field in free if field.title.has("winner") and not field.title.has("aside")]
    winners = [field for field in winners if len(field.title.besides("winner", "name", "id", *_BESIDE_UNITS)) < 2]
    winners = [field for field in winners if not field.title.has(*_UNITS, "rating", "rank", "set", "number")]
    flags = [field for field in free if field.title.says("wins", "match")]
    if layout.winner_first:
        winners = flags = []
    candidates = [field for group in (results, winners, flags) for field in sorted(group, key=_plainness)]
    understood = [field for field in candidates if field.is_thin or _is_understood(layout, field)]
    understood = [field for field in understood if field.title.understood or _names_side(layout, field)]
    understood.sort(key=lambda field: not field.counts)
    if winner := next((field for field in understood if field in winners), None):
        understood = [field for field in understood if not _is_winners_view(layout, field, winner)]
    if twins := [field for field in understood if field.header == understood[0].header][1:]:
        remedies = (add_columns(f"To use column {f.label}, add", result=[f]) for f in (understood[0], *twins))
        if "result" not in layout.roles:
            raise layout.unclear(f"Several columns are called {twins[0].header!r}.", *remedies)
    layout.offer("result", understood[:1])
    # A result such as "normal", "tie" or "no result" still tells which rows are not games.
    passed_over = [field for field in results if field in layout.free() and field.is_text]
    if layout.has("result") or layout.winner_first or any(pair.unit for pair in _pairs(layout)) or _scorelines(layout):
        layout.offer("status", [*passed_over, *remarks(layout)] if passed_over else [])
    else:  # so that the refusal names the words that were not understood
        layout.offer("result", [field for field in candidates if field.title.understood][:1])


def remarks(layout: Layout) -> list[Field]:
    return [field for field in layout.free() if field.title.says("status", "match")]


def _plainness(field: Field) -> int:
    return len(field.title.words)


def _names_side(layout: Layout, field: Field) -> bool:
    """Whether a column such as `winner_colour` holds the words for the sides."""
    return field.shows(lambda text: result_key(text) in layout.result_column(field).side_words() or text == "draw")


def _holds_scores(field: Field) -> bool:
    return any(1 < number(text) < 1e6 for text in field.counts)


def _is_slashed(text: str) -> bool:
    return bool(re.fullmatch(r"\d+ ?/ ?\d+", text)) and text != "1/2"


def _is_scoreline(text: str) -> bool:
    return is_score(text) or bool(not_a_game(text))


def _scorelines(layout: Layout) -> list[Field]:
    """The columns whose header and cells say that they hold a score such as 3-1, the most decisive first."""
    found: list[Field] = []
    for unit in ("score", "final", "sets", "goals", "games", "result", "points"):
        for field in layout.free():
            if field.title.says(unit, "final", "match", "score") and field not in found:
                usual = unit in ("score", "final")
                if field.admits(_is_scoreline) if usual else field.shows(_is_scoreline):
                    found.append(field)
    if winner := layout.one("result"):
        # Beside a result, only a plain score is used. It must be side a's, and not the winner's.
        found = [field for field in found if field.title.has("score", "final")]
        found = [field for field in found if not _is_winners_view(layout, field, winner)]
    return found


# A column of scores for each side


def _tag_pairs(layout: Layout) -> Iterator[tuple[str | None, str, bool]]:
    """The words by which a header may say whose it is, and whether they are mere initials."""
    a, b = ([{word.tag for word in field.title.words} for field in side] for side in layout.sides)
    first, second = (side[0].title for side in layout.sides)
    if second.mark == "opponent":
        yield first.mark if first.mark == "winner" else None, "opponent", False
    elif first.mark and second.mark and first.mark != second.mark:
        yield first.mark, second.mark, False
        yield first.mark[0], second.mark[0], True
    # Words that are not in the vocabulary, as in `otters_1` and `kites_1`.
    for x in sorted(a[0].intersection(*a).difference(*b)):
        yield from ((x, y, False) for y in sorted(b[0].intersection(*b).difference(*a)))
    if layout.sides[0][0].position < layout.sides[1][0].position and not layout.winner_first:
        used = set[str]().union(*a, *b)
        yield from ((x, y, False) for x, y in ("12", "ab") if x not in used and y not in used)


def _pairs(layout: Layout) -> list[Pair]:
    numeric = [field for field in layout.free() if field.admits(lambda text: is_number(text) or not_a_game(text))]
    found: dict[Field, Pair] = {}
    for x, y, by_initial in _tag_pairs(layout):
        seconds = {_rest(field, y): field for field in reversed(numeric) if _is_tagged(field, y)}
        for field in numeric:
            other = seconds.get(_rest(field, x)) if x is None or _is_tagged(field, x) else None
            if other and other is not field:
                found.setdefault(field, Pair(field, other, field.title.without(x), by_initial))
    # The same header twice, or headers that begin like those of the sides, in the order of the sides.
    a, b = (side[0] for side in layout.sides)
    alike: dict[tuple[str, ...], list[Field]] = {}
    for field in numeric:
        alike.setdefault(field.title.besides() if field.title.words else _after_stem(field, a, b), []).append(field)
        if stem := _after_stem(field, a, b):
            alike.setdefault(stem, []).append(field)
    for fields in alike.values():
        if len(fields) == 2 and fields[0].header:
            first, second = fields if (a.position < b.position) else reversed(fields)
            if first.title.words == second.title.words or _stem(first, a) > _stem(first, b):
                found.setdefault(first, Pair(first, second, first.title))
    return list(found.values())


def _is_tagged(field: Field, tag: str) -> bool:
    words = field.title.words
    return any(word.tag == tag and not (at and words[at - 1].means("set")) for at, word in enumerate(words))


def _rest(field: Field, tag: str | None) -> tuple[str, ...]:
    return field.title.without(tag).besides("player", "team")


def _stem(field: Field, side: Field) -> int:
    return len(commonprefix([field.title.key, side.title.key]))


def _after_stem(field: Field, a: Field, b: Field) -> tuple[str, ...]:
    """What is left of `kotimaalit` beside the side `kotijoukkue`, in a language that is not known."""
    short, long = sorted([_stem(field, a), _stem(field, b)])
    return ("", field.title.key[long:]) if long >= short + 3 and not a.title.known else ()


def _find_scores(layout: Layout) -> None:
    named = [role for role in ("score_a", "score_b") if role in layout.roles]
    if len(named) == 1:
        _complete_scores(layout, named[0])
    if named or layout.has("score"):
        return
    by_unit: dict[str, Pair] = {}
    for pair in sorted(_pairs(layout), key=lambda pair: not pair.rest.has("final")):
        # In tennis files WPts are ranking points.
        ranking = layout.winner_first and pair.by_initial and pair.unit != "score"
        weak = pair.unit in ("result", "wins") and (layout.has("result") or layout.winner_first)
        if pair.unit and not ranking and not weak:
            by_unit.setdefault(pair.unit, pair)
        elif not pair.rest.words and not layout.has("result"):  # "home" and "away", beside the teams
            by_unit.setdefault("wins", pair)
    unit = next((unit for unit in _UNITS if unit in by_unit), None)
    if unit is None:
        return
    if unit == "score" and "games" in by_unit and not layout.winner_first:
        options = (by_unit["score"], by_unit["games"])
        raise layout.unclear("Two pairs of scores could decide the match.", *map(_scores_remedy, options))
    whole = [field for field in _scorelines(layout) if field.shows(_is_scoreline)]
    if unit in ("points", "wins") and whole and "score" not in layout.roles:
        layout.roles["score"] = whole[:1]  # 3-2 in one cell outranks the points too
    else:
        layout.roles.update(score_a=[by_unit[unit].a], score_b=[by_unit[unit].b])


def _complete_scores(layout: Layout, role: str) -> None:
    """The user named the scores of one side only."""
    named = layout.roles.pop(role)
    pair = next((pair for pair in _pairs(layout) if named == [pair.a if role == "score_a" else pair.b]), None)
    if named and not pair:
        layout.roles[role] = named
        remedy = add_columns("Name both:", score_a=["HEADER"], score_b=["HEADER"])
        raise layout.unclear("Only one side has a column of scores.", remedy)
    layout.roles.update(score_a=[pair.a] if pair else [], score_b=[pair.b] if pair else [])


def _scores_remedy(pair: Pair) -> Remedy:
    lead = f"If {quoted([pair.a, pair.b])} are the scores, and the higher wins, add"
    return add_columns(lead, score_a=[pair.a], score_b=[pair.b])


# A column for each set


def set_family(field: Field) -> tuple[str, ...] | None:
    """What the headers of set1, set2 and set3 have in common. None if a header has no number of a set."""
    words = field.title.words
    for at, word in enumerate(words):
        before, after = words[max(0, at - 1) : at], words[at + 1 : at + 2]
        of_set = any(other.means("set") for other in (*before, *after))
        if word.text.isdecimal() and (of_set or re.fullmatch(r"[sg]\d", field.title.key)):
            return tuple(other.tag for other in (*words[:at], *words[at + 1 :]))
    return None


def further_sets(layout: Layout, role: str) -> list[Field]:
    """The unused columns that hold more sets of the kind that a role has."""
    families = set(map(set_family, layout.get(role))) - {None}
    whole = role in ("result", "score")
    return [
        field
        for field in layout.free()
        if families
        and (set_family(field) in families or (whole and field.title.says("tiebreak", "match")))
        and field.admits(_is_scoreline if whole else is_number)
    ]


def _find_sets(layout: Layout) -> None:
    first = next((field for field in layout.free() if set_family(field) is not None and field.shows(is_score)), None)
    if first and "result" not in layout.roles:
        layout.roles["result"] = [first]
        layout.roles["result"] += further_sets(layout, "result")
        return
    pairs = [pair for pair in _pairs(layout) if pair.rest.says("set", "number", *_UNITS, "player", "team")]
    pairs = [pair for pair in pairs if pair.rest.has("number")]
    if len(pairs) > 1 and "score_a" not in layout.roles:
        layout.roles.update(score_a=[pair.a for pair in pairs], score_b=[pair.b for pair in pairs])


# Headers that say nothing


def _find_by_cells(layout: Layout) -> None:
    """Take the one column, or pair of columns, that can be the result. Refuse where that would be a guess."""
    players = [field for side in layout.sides for field in side]
    free = [field for field in layout.free() if field.counts]
    naming = [field for field in free if echoes(field, players) and not field.title.has("aside")]
    scorelines = [field for field in free if field.shows(_is_scoreline) and not _is_clock_or_season(field)]
    worded = [field for field in free if field.is_text and field not in naming and _is_understood(layout, field, 0.9)]
    worded = [field for field in worded if field.share(lambda text: flag(text) < 0) > 0.5 and not field.title.known]
    won = [field for field in free if field.title.without(field.title.mark).says("wins", "player", "team")]
    won = [field for field in won if field.title.mark == players[0].title.mark and _is_understood(layout, field, 0.9)]
    pairs = _pairs(layout) or _unnamed_pairs(layout)

    whole = scorelines + worded + won
    plain = len(whole) == 1 and not whole[0].title.has("set", "number", "time") or whole == won != []
    if plain and not naming and not whole[0].is_thin and layout.roles.keys().isdisjoint(("result", "score")):
        layout.roles["score" if scorelines else "result"] = whole[:1]
        return
    # With headers in a known language, a word for a score would have been known too.
    foreign = not any(field.title.known for field in players)
    if foreign and len(pairs) == 1 and not whole + naming and _could_be_scores(layout, pairs[0]):
        layout.roles.update(score_a=[pairs[0].a], score_b=[pairs[0].b])
        layout.table.reading.notes.append(f"{quoted(pairs[0][:2])} were taken for the scores, by their cells alone.")
        return
    remedies = [add_columns(f"If {field.label!r} names the winner, add", result=[field]) for field in naming]
    remedies += [add_columns(f"If {field.label!r} is the result, add", result=[field]) for field in whole]
    remedies += map(_scores_remedy, [pair for pair in pairs if not pair.rest.has("rating", "rank", "id")])
    remedies = remedies[:3] or [
        add_columns("Add", result=["HEADER"]),
        add_columns("For a column of scores for each side, add", score_a=["HEADER"], score_b=["HEADER"]),
    ]
    if not whole + naming and not pairs:
        winner, loser = layout.sides
        remedies.append(add_columns(f"If {quoted(winner)} always won, add", winner=winner, loser=loser))
    raise layout.unclear("No column clearly holds the result.", *remedies)


def _is_clock_or_season(field: Field) -> bool:
    return field.shows(lambda text: dates.clock(text) or re.match(r"\d{4}", text)) or (
        len(field.counts) == 1 and field.counts.total() > 10
    )


def _unnamed_pairs(layout: Layout) -> list[Pair]:
    """The only two columns of small numbers, where they stand beside each other or beside the sides."""
    a, b = (side[0] for side in layout.sides)
    small = [field for field in layout.free() if field.shows(lambda text: 0 <= number(text) < 200)]
    small = [field for field in small if not field.title.known and not _counts_rows(field)]
    if len(small) != 2:
        return []
    first, second = small if a.position < b.position else small[::-1]
    beside = abs(first.position - a.position) == abs(second.position - b.position) == 1
    return [Pair(first, second, first.title)] if beside or small[1].position == small[0].position + 1 else []


def _counts_rows(field: Field) -> bool:
    values = [number(text) for text in field.cells]
    return len(values) > 2 and values == sorted(values) and values[0] < values[-1]


def _could_be_scores(layout: Layout, pair: Pair) -> bool:
    """Whether two columns hold small whole numbers that vary from match to match, as a rating or an age does not."""
    seen: dict[str, set[str]] = {}
    repeats = 0
    for side, field in zip(layout.sides, pair[:2], strict=True):
        values = [value for value in map(number, field.counts) if isfinite(value)]
        if len(values) < 2 or not all(0 <= value < 200 and (2 * value).is_integer() for value in values):
            return False
        for name, text in zip(side[0].folded, field.cells, strict=True):
            repeats += name in seen
            seen.setdefault(name, set()).add(text)
    changes = sum(len(texts) - 1 for texts in seen.values())
    places = pair.a.counts.keys() | pair.b.counts.keys() <= {"1", "2"}
    return not places and repeats > 2 and changes >= min(repeats, len(seen)) / 2 and "score_a" not in layout.roles
