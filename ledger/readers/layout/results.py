"""The columns whose headers say that they hold the result of a match of two sides."""

import re

from ..language.results import result_key, result_of
from ..language.scores import LOSS, NONE, UNCLEAR, WIN
from ..language.values import not_a_game, number
from .fields import Field, is_scoreline
from .layout import Layout, add_columns
from .pairs import BESIDE_UNITS, UNITS, Pair, pairs_of, scores_remedy


def find_by_headers(layout: Layout) -> None:
    _find_result(layout)
    _find_scores(layout)
    if not layout.has("score_a"):
        layout.offer("score", _scorelines(layout)[:1])


def sample_results(layout: Layout, field: Field) -> list[int]:
    """Side a's result in each row of the sample."""
    column = layout.result_column(field)
    words = column.side_words() | column.codes(map(result_key, field.counts), {})
    words |= dict.fromkeys(map(result_key, layout.memory.words), NONE)
    slashes = field.share(_is_slashed) > 0.5
    meanings = {text: NONE if not_a_game(text) else result_of(text, words, slashes) for text in field.counts}
    a, b = ([*zip(*(seat.folded for seat in side), strict=True)] for side in layout.sides)
    return [
        NONE if not name else WIN if name in first else LOSS if name in second else meanings[text]
        for text, name, first, second in zip(field.cells, field.folded, a, b, strict=True)
    ]


def is_understood(layout: Layout, field: Field, share: float = 0.5) -> bool:
    results = sample_results(layout, field)
    decided = sum(result not in (NONE, UNCLEAR) for result in results)
    if results.count(UNCLEAR) == 0:
        return True
    return decided >= share * (decided + results.count(UNCLEAR))


def _is_winners_view(layout: Layout, field: Field, winner: Field) -> bool:
    """Whether a column tells the result as the winner saw it, such as "won" or 6-4 6-4, whichever side that is."""
    pairs = list(zip(sample_results(layout, field), sample_results(layout, winner), strict=True))
    return pairs.count((WIN, LOSS)) > 1 and not any(own == LOSS for own, _ in pairs)


def _find_result(layout: Layout) -> None:
    own_marks = (None, "1", "a", layout.sides[0][0].title.mark)
    free = [field for field in layout.free() if field.title.mark in (*own_marks, "winner")]
    results = [field for field in free if field.title.without(field.title.mark).says("result", *BESIDE_UNITS)]
    results = [field for field in results if not (field.title.mark and _holds_scores(field))]
    results = [field for field in results if not field.shows(_is_slashed)]
    if any(pair.unit not in (None, "result") for pair in pairs_of(layout)):  # these say all that `home_result` does
        results = [field for field in results if not field.title.mark or field.title.key in ("result1", "resulta")]
    winners = [field for field in free if field.title.has("winner") and not field.title.has("aside")]
    winners = [field for field in winners if len(field.title.besides("winner", "name", "id", *BESIDE_UNITS)) < 2]
    winners = [field for field in winners if not field.title.has(*UNITS, "rating", "rank", "set", "number")]
    if layout.host >= 0:  # "false" under `home_winner` may be a draw
        winners = [field for field in winners if field.title.mark == "winner"]
    flags = [field for field in free if field.title.says("wins", "match")]
    if layout.winner_first:
        winners = flags = []
    candidates = [field for group in (results, winners, flags) for field in sorted(group, key=_plainness)]
    understood = [field for field in candidates if field.is_thin or is_understood(layout, field)]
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
    if (
        layout.has("result")
        or layout.winner_first
        or any(pair.unit for pair in pairs_of(layout))
        or _scorelines(layout)
    ):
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
    return bool(re.fullmatch(r"\d+ ?/ ?\d+( \d+/\d+)*", text)) and text != "1/2"


def _scorelines(layout: Layout) -> list[Field]:
    """The columns whose header and cells say that they hold a score such as 3-1, the most decisive first."""
    found: list[Field] = []
    for unit in ("score", "final", "sets", "goals", "games", "result", "points"):
        for field in layout.free():
            if field.title.says(unit, "final", "match", "score") and field not in found:
                usual = unit in ("score", "final")
                if field.admits(is_scoreline) if usual else field.shows(is_scoreline):
                    found.append(field)
    if winner := layout.one("result"):
        # Beside a result, only a plain score is used. It must be side a's, and not the winner's.
        found = [field for field in found if field.title.has("score", "final")]
        found = [field for field in found if not _is_winners_view(layout, field, winner)]
    return found


def _find_scores(layout: Layout) -> None:
    named = [role for role in ("score_a", "score_b") if role in layout.roles]
    if len(named) == 1:
        _complete_scores(layout, named[0])
    if named or layout.has("score"):
        return
    by_unit: dict[str, Pair] = {}
    decided = layout.has("result") or layout.winner_first
    # The plainest headers first, so that `score1` is taken before `team_score1`.
    for pair in sorted(pairs_of(layout), key=lambda pair: (not pair.rest.has("final"), len(pair.rest.words))):
        unit = pair.unit if pair.rest.words else "wins"  # plain "home" and "away", beside the teams
        # In tennis files WPts are ranking points.
        ranking = layout.winner_first and pair.by_initial and unit != "score"
        # Where another column says who won, numbers are kept as scores only if their headers leave no doubt.
        doubtful = unit in ("result", "wins") or pair.by_position or pair.rest.only("final")
        if unit and not ranking and not (decided and doubtful):
            by_unit.setdefault(unit, pair)
    unit = next((unit for unit in UNITS if unit in by_unit), None)
    if unit is None:
        return
    if unit == "score" and "games" in by_unit and not layout.winner_first:
        options = (by_unit["score"], by_unit["games"])
        raise layout.unclear("Two pairs of scores could decide the match.", *map(scores_remedy, options))
    whole = [field for field in _scorelines(layout) if field.shows(is_scoreline)]
    if unit in ("points", "wins") and whole and "score" not in layout.roles:
        layout.roles["score"] = whole[:1]  # 3-2 in one cell outranks the points too
    else:
        layout.roles.update(score_a=[by_unit[unit].a], score_b=[by_unit[unit].b])


def _complete_scores(layout: Layout, role: str) -> None:
    """The user named the scores of one side only."""
    named = layout.roles.pop(role)
    pair = next((pair for pair in pairs_of(layout) if named == [pair.a if role == "score_a" else pair.b]), None)
    if named and not pair:
        layout.roles[role] = named
        remedy = add_columns("Name both:", score_a=["HEADER"], score_b=["HEADER"])
        raise layout.unclear("Only one side has a column of scores.", remedy)
    layout.roles.update(score_a=[pair.a] if pair else [], score_b=[pair.b] if pair else [])
