"""Tables with a column for each person."""

from itertools import pairwise
from statistics import pvariance

from ..language.placings import is_ordinal, is_placing
from ..language.values import is_number
from .entrants import SCORE_WORDS, mostly, numbers_by_row
from .fields import Field, quoted
from .layout import Layout, add_columns

_NOT_PERSON_KEYS = ("#", "no", "nr", "num", "number", "index", "sum", "check", "note", "notes", "week", "season")
_TOTAL_KEYS = ("summe", "gesamt", "somme", "suma", "soma", "合计", "合計", "总计", "總計", "計", "합계")
_NOT_PERSON_WORDS = (*SCORE_WORDS, "final", "match", "round", "group", "id", "date", "year", "player", "status")


def person_columns(layout: Layout) -> list[Field]:
    """The columns of numbers whose headers may be people."""
    return [
        field
        for field in layout.free()
        if field.header
        and not is_number(field.header)
        and field.title.key not in _NOT_PERSON_KEYS + _TOTAL_KEYS
        and not (field.title.understood and field.title.has(*_NOT_PERSON_WORDS))
        and (field.share(is_placing) >= 0.5 or not field.counts)
    ]


def _are_running(people: list[Field]) -> bool:
    """Whether each number stays near the one above it, as ratings and running totals do. Their sums are level too."""
    steps = spread = 0.0
    for field in people:
        values = [value for (value,) in numbers_by_row([field])]
        steps += sum((later - earlier) ** 2 for earlier, later in pairwise(values))
        spread += len(values) * pvariance(values) if values else 0
    everything = [value for values in numbers_by_row(people) for value in values]
    return steps < spread or min(everything) > 0.7 * max(everything)


def find_per_person(layout: Layout) -> bool:
    """Only where the cells show which way round the numbers go: as 1st and 2nd do, or scores with one sum."""
    people = person_columns(layout)
    rows = numbers_by_row(people)
    if len(people) < 3 or not rows or 2 * sum(field.title.known for field in people) > len(people):
        return False
    sums = [round(sum(values), 3) for values in rows]
    balanced = mostly([total == max(sums, key=sums.count) for total in sums[:100]], 0.8)
    fractions = all(0 <= value <= 100 for values in rows for value in values) and sums[0] in (1, 100)
    # Where a zero may stand for somebody who did not play, the table cannot be read without asking.
    zeros = 10 * sum(values.count(0) for values in rows) > sum(map(len, rows))
    # 1, 2 and 3 always have the same sum, and may be places as well as league points.
    small = mostly([min(values) >= 1 and max(values) <= len(values) for values in rows], 0.5)
    gaps = any(len(values) < len(people) for values in rows)
    if mostly([is_ordinal(text) for field in people for text in field.counts.elements()], 0.5):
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
