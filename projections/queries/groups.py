"""The groups of players whose ratings cannot be compared, because no chain of matches links them."""

from collections.abc import Sequence

from ...ledger import limits
from ..cache.groups import Groups
from .question import Question


def groups_of(question: Question, players: Sequence[int]) -> list[int]:
    """Each player's group, counted from 1 for the largest. In a very large ledger, all are taken to be in that."""
    tx, pool, timeline, count = question.tx, question.pool, question.timeline, question.tx.names.count()
    if not players or count > limits.GROUPED_PLAYERS:
        return [1] * len(players)
    if timeline is pool.timeline and question.cut >= timeline.last_match:
        groups = pool.groups.of(timeline, pool.records.matches, tx.store.tip.number, count)
    else:
        groups = tx.projection.remembered(
            ("groups", timeline, question.cut), lambda: Groups(timeline, question.cut, count)
        )
    return groups.numbers()[list(players)].tolist()
