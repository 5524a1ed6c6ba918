"""The result of a match of two sides, where no header says which column holds it."""

import re
from math import isfinite

from ...advice import Remedy
from ..language import dates
from ..language.values import flag, number
from .fields import Field, is_scoreline, quoted
from .layout import Layout, add_columns
from .pairs import Pair, pairs_of, scores_remedy
from .results import is_understood, sample_results
from .sides import echoes


def find_by_cells(layout: Layout) -> None:
    """Take the one column, or pair of columns, that can be the result. Refuse where that would be a guess."""
    players = [field for side in layout.sides for field in side]
    free = [field for field in layout.free() if field.counts and not field.title.has("aside", "loser")]
    naming = [field for field in free if echoes(field, players)]
    scorelines = [field for field in free if field.shows(is_scoreline) and not _is_clock_or_season(field)]
    worded = [field for field in free if field not in naming and _holds_result_words(layout, field)]
    won = _own_results(layout, 0)
    whole = scorelines + worded + won
    pairs = pairs_of(layout) or _unnamed_pairs(layout)

    # Several will do where they agree, as the sets and the score in sets do. One set alone is not the match.
    agree = len({tuple(sample_results(layout, field)) for field in whole}) == 1
    partial = any(field.title.has("number", "time") for field in scorelines)
    hides_draws = bool(won) and layout.host >= 0  # in football and chess, "did not win" is not "lost"
    sure = agree and not (partial or hides_draws or naming) and (won or not whole[0].is_thin)
    if sure and layout.roles.keys().isdisjoint(("result", "score")):
        layout.roles["score" if scorelines else "result"] = whole[:1]
    elif len(pairs) == 1 and not whole + naming and _is_foreign(layout) and _could_be_scores(layout, pairs[0]):
        layout.roles.update(score_a=[pairs[0].a], score_b=[pairs[0].b])
        layout.table.reading.notes.append(f"{quoted(pairs[0][:2])} were taken for the scores, by their cells alone.")
    else:
        raise layout.unclear("No column clearly holds the result.", *_remedies(layout, naming, whole, pairs))


def _remedies(layout: Layout, naming: list[Field], whole: list[Field], pairs: list[Pair]) -> list[Remedy]:
    a, b = layout.sides
    remedies = [add_columns(f"If {field.label!r} names the winner, add", result=[field]) for field in naming]
    for fields, own, other in ((whole, a, b), (_own_results(layout, 1), b, a)):
        swapped = {} if own is a else {"a": own, "b": other}
        for field in fields:
            lead = f"If {field.label!r} says whether {quoted(own)} won, drew or lost, add"
            remedies.append(add_columns(lead, **swapped, result=[field]))
    pairs = [pair for pair in pairs if not pair.rest.has("rating", "id")]
    remedies = [*remedies, *map(scores_remedy, pairs)][:3]
    if len(pairs) == 1 and len(a) == len(b) == 1:
        remedies.append(add_columns("If the lower wins, add", player=a + b, rank=pairs[0][:2]))
    if remedies:
        return remedies
    if not any(field.is_numeric or 1 < len(field.counts) < 4 for field in layout.free()):
        remedies.append(add_columns(f"If {quoted(a)} always won, add", winner=a, loser=b))
    return [
        add_columns("If one does, add", result=["HEADER"]),
        add_columns("If each side has a column of scores, add", score_a=["HEADER"], score_b=["HEADER"]),
        *remedies,
    ]


def _holds_result_words(layout: Layout, field: Field) -> bool:
    """Yes and no would not do, as they may answer any question."""
    words = field.is_text and field.share(lambda text: flag(text) < 0) > 0.5
    return words and not field.title.known and not field.title.mark and is_understood(layout, field, 0.9)


def _own_results(layout: Layout, side: int) -> list[Field]:
    """Columns such as `p1_won`, which say how one side did."""
    mark = layout.sides[side][0].title.mark
    titled = [field for field in layout.free() if mark and field.title.mark == mark and field.counts]
    titled = [field for field in titled if field.title.has("wins", "result")]
    titled = [field for field in titled if field.title.without(mark).only("wins", "result", "player", "team")]
    return [field for field in titled if is_understood(layout, field, 0.9)]


def _is_foreign(layout: Layout) -> bool:
    """Whether the headers are in an unknown language. In a known one, the word for a score would be known too."""
    return not any(word.meanings for field in layout.fields for word in field.title.words)


def _is_clock_or_season(field: Field) -> bool:
    return field.shows(lambda text: dates.clock(text) or re.match(r"\d{4}", text)) or (
        len(field.counts) == 1 and field.counts.total() > 10
    )


def _unnamed_pairs(layout: Layout) -> list[Pair]:
    """Two columns of small numbers that follow the sides, one each or both together, or stand between them."""
    a, b = (side[0].position for side in layout.sides)
    small = [field for field in layout.free() if field.shows(lambda text: 0 <= number(text) < 200)]
    at = {field.position: field for field in small if not field.title.known and not _counts_rows(field)}
    places = [(a + 1, b + 1), (a + 1, b - 1), (b + 1, b + 2)] if a < b else []
    found = [(x, y) for x, y in places if x != y and x in at and y in at]
    # Where more numbers follow, nothing shows which two are the scores.
    return [Pair(at[x], at[y], at[x].title) for x, y in found if y + 1 not in at]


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
