"""Which matches an analyst asks for, by tournament or by metadata."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, cast

import numpy as np

from ...ledger import limits, spelling
from ...ledger.advice import Remedy, call
from ...ledger.errors import InvalidError, NotFoundError
from .. import words
from ..history.selection import EVERY_MATCH, Selection, Test
from ..tournaments import called
from ..transaction import Reading
from .question import Question, cut_at

Value = str | int | float | bool
Values = Mapping[str, Value | Iterable[Value]]  # for each field, one value or any of several
Weights = Mapping[str, Mapping[Any, float]]  # for each field, a factor for each value


@dataclass(frozen=True)
class Subset:
    """A match must fit each field of `only`, and no field of `without`."""

    only: Values | None = None
    without: Values | None = None
    weigh: Weights | None = None

    def selection(self, question: Question) -> Selection:
        return Selection(
            only=tuple(_test(question, field, values) for field, values in _listed(self.only).items()),
            without=tuple(_test(question, field, values) for field, values in _listed(self.without).items()),
            weigh=tuple((_test(question, field, [value]), factor) for field, value, factor in _factors(self.weigh)),
        )

    def notes(self) -> list[str]:
        """What it is, as a sentence, unless it is every match."""
        parts = [
            f"{word} {field} {words.some(list(map(repr, values)), ' or ')}"
            for word, given in (("only", self.only), ("without", self.without))
            for field, values in _listed(given).items()
        ]
        parts += (f"{field} {value!r} at {factor:g} of its weight" for field, value, factor in _factors(self.weigh))
        return [f"Matches: {'; '.join(parts)}."] if parts else []


def narrowed(question: Question, selection: Selection) -> Question:
    """The same question of a ledger that had only these matches, whose latest may be an earlier one."""
    if selection == EVERY_MATCH:
        return question
    timeline = selection.of(question.timeline)
    return replace(question, timeline=timeline, cut=question.cut if question.dated else cut_at(timeline, None))


def _test(question: Question, field: str, values: list[str]) -> Test:
    if field == "tournament":
        return _in_tournaments(question, values)
    return _with_metadata(question.tx, field, values)


def _in_tournaments(question: Question, names: list[str]) -> Test:
    """A name stands for all its editions, unless it ends in a year or a date."""
    tx, pool = question.tx, question.pool
    numbers = [edition.number for name in names for edition in called(tx, pool, question.timeline, name)]
    return lambda matches: np.isin(matches.tournament, numbers)


def _with_metadata(tx: Reading, key: str, values: list[str]) -> Test:
    """A value that no match has is a slip, and would otherwise leave the answer quietly as it was."""
    events: dict[str, list[int]] = {}
    for value, own in tx.store.matches_by_metadata(key).items():
        events.setdefault(_text(value), []).extend(own)
    if not events:
        fields = words.some(list(dict.fromkeys(["tournament", *tx.store.metadata_keys()])))
        keeping = call("import_files", columns={"metadata": key[:60]}, sync=True)
        raise NotFoundError(
            f"No match has the field {key!r:.60}. The fields are: {fields}.",
            Remedy("To keep a column with its matches, use ", keeping, "."),
        )
    passes = np.zeros(tx.store.tip.number + 1, bool)
    for value in values:
        if value not in events:
            raise NotFoundError(f"No match has {key} {value!r:.60}. {_nearest(value, list(events))}")
        passes[events[value]] = True
    return lambda matches: passes[matches.event]


def _nearest(value: str, known: list[str]) -> str:
    if near := spelling.near(value, [spelling.plain(spelling.fold(each)) for each in known], loosely=True):
        return f"Did you mean {' or '.join(repr(known[at]) for at in near)}?"
    return f"Its values are: {words.some(list(map(repr, known)))}."


def _listed(given: Values | None) -> dict[str, list[str]]:
    fields = _mapping(given or {}, "Name matches by field and value, such as {'tournament': 'Friendly'}.")
    return {field: _texts(values) for field, values in fields.items()}


def _texts(values: Any) -> list[str]:
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return [_text(value) for value in cast(Iterable[Any], values if several else [values])]


def _text(value: Any) -> str:
    """As the command line would give it. 2024.0 is 2024, as a frame with a gap turns one into the other."""
    text = re.sub(r"^(-?\d+)\.0$", r"\1", str(value))
    return text.lower() if isinstance(value, bool | np.bool_) else text


def _factors(given: Weights | None) -> list[tuple[str, str, float]]:
    shape = "Give weights by field and value, such as {'tournament': {'Friendly': 0.5}}."
    factors: list[tuple[str, str, float]] = []
    for field, weights in _mapping(given or {}, shape).items():
        for value, factor in _mapping(weights, shape).items():
            if not (isinstance(factor, Real) and 0 <= float(factor) <= limits.WEIGHT):
                raise InvalidError(f"A weight is a number from 0 to {limits.WEIGHT:g}, not {factor!r:.40}.")
            factors.append((field, _text(value), float(factor)))
    return factors


def _mapping(given: Any, refusal: str) -> Mapping[Any, Any]:
    if not isinstance(given, Mapping):
        raise InvalidError(refusal)
    return cast(Mapping[Any, Any], given)
