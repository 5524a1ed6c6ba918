"""What an amendment changes, given only the details that somebody named."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from .entries import MatchEntry
from .errors import InvalidError
from .packed import Match

_HIGHER_WINS, _LOWER_WINS, _TIE_BREAK, _UNEVEN_DRAW = range(4)


def amendment(
    old: Match,
    who: Callable[[int], int],
    sides: Sequence[Sequence[int]] | None,
    ranks: Sequence[int] | None,
    scores: Sequence[float | None] | None,
    advantage: int | None,
) -> dict[str, Any]:
    """The fields of an `events.Amended`. Scores and the advantage stay with their sides unless given."""
    before = [frozenset(map(who, side)) for side in old.sides]
    after = before if sides is None else [frozenset(map(who, side)) for side in sides]
    vacated = (i for i, side in enumerate(before) if side not in after)
    origin = [before.index(side) if side in before else next(vacated, None) for side in after]
    reordered = origin != list(range(len(before)))
    had = list(old.scores or [None] * len(before))
    whole_result = scores is not None and (ranks is not None or sides is not None)
    if ranks is None and not (sides and scores):
        # New sides are in finishing order. In their old order they keep the old result, a draw too.
        in_order = list(old.ranks) == sorted(old.ranks)
        ranks = old.ranks if sides is None or (in_order and not reordered) else range(1, len(after) + 1)
    if scores is None:
        scores = [None if i is None else had[i] for i in origin]
    if advantage is None:
        advantage = origin.index(old.favoured) + 1 if old.favoured in origin else 0
    entry = MatchEntry.of(["-"] * len(after), ranks, scores or None, advantage or None)
    ranks, scores = entry.ranks(), [side.score for side in entry.sides]
    allowed = _senses(old.ranks, had)
    if not whole_result and _senses(ranks, scores) - allowed - (
        {_HIGHER_WINS} if _LOWER_WINS not in allowed else set[int]()
    ):
        raise InvalidError("The result would contradict the scores. Give both --ranks and --scores.")
    new = {"ranks": ranks, "scores": scores, "advantage": advantage}
    was = {"ranks": list(old.ranks), "scores": had, "advantage": old.favoured + 1}
    # Sides in another order give the positions in the other lists a new meaning, so all are stated.
    changes: dict[str, Any] = {field: value for field, value in new.items() if reordered or value != was[field]}
    return changes if after == before else changes | {"sides": sides}


def _senses(ranks: Sequence[int], scores: Sequence[float | None]) -> set[int]:
    """How scores and ranks go together. Either way round is allowed, but it must not turn unnoticed."""
    placed = sorted((rank, score) for rank, score in zip(ranks, scores, strict=True) if score is not None)
    return {
        _UNEVEN_DRAW if rank == other else _TIE_BREAK if a == b else _HIGHER_WINS if a > b else _LOWER_WINS
        for (rank, a), (other, b) in pairwise(placed)
        if rank != other or a != b
    }
