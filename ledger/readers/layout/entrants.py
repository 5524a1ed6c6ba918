"""What the shapes with any number of sides share: columns of places and of points."""

from collections.abc import Sequence
from math import isfinite

from ..language.placings import as_number, is_placing
from ..language.titles import Title
from ..language.values import not_a_game, number
from .fields import Field

SCORE_WORDS = ("score", "points", "goals")


def is_rank(title: Title) -> bool:
    return title.says("rank", "final", "match", "player")


def is_points(title: Title) -> bool:
    return title.has(*SCORE_WORDS) and title.only(*SCORE_WORDS, "final", "match", "player")


def holds_placings(field: Field) -> bool:
    return field.admits(lambda text: is_placing(text) or not_a_game(text))


def numbers_by_row(fields: Sequence[Field]) -> list[list[float]]:
    """The numbers in each row of the sample that has any."""
    rows = zip(*([number(as_number(text), ".") for text in field.cells] for field in fields), strict=True)
    return [values for row in rows if (values := list(filter(isfinite, row)))]


def mostly(facts: Sequence[bool], share: float = 0.9) -> bool:
    return bool(facts) and sum(facts) >= share * len(facts)
