"""What changed between two moments of knowledge, and why."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...ledger import times
from ...ledger.advice import Remedy, given
from ...ledger.errors import InvalidError
from ...ledger.packed import Column
from ...ledger.times import Moment
from ..answers.audit import Diff, Moved
from ..history.positions import BEFORE, last_instant
from ..history.timeline import Timeline
from ..transaction import Reading
from . import log
from .causes import Cause, Causes
from .influence import Influence, Touch
from .knowledge import last_known
from .moves import Moves, furthest
from .paging import Page
from .question import Question, Scope, ask, cut_at

_MOST_CAUSES = 100


class Compared(NamedTuple):
    question: Question  # at the later moment of knowledge
    old: Timeline  # as known at the event `since`
    since: int
    moves: Moves


def diff(tx: Reading, player: str | None, from_known: int | Moment, scope: Scope, page: Page) -> Diff:
    question = ask(tx, scope)
    since = last_known(tx, from_known, question.pool)
    if since > question.known:
        remedy = Remedy("Swap ", given(from_known=...), " and ", given(to_known=...), ".")
        raise InvalidError("The first moment of knowledge is later than the second.", remedy)
    old = tx.timeline(question.pool, since)
    cut = question.publication.cut(old.zone) if question.publication else cut_at(old, scope.as_of)
    before = replace(question, timeline=old, cut=cut).ratings()
    moves = Moves(before, question.ratings(), question.timeline.corrections.merged)
    numbers = furthest(moves.distance, page.end)[page.offset :] if player is None else [question.player(player)]
    return described(Compared(question, old, since, moves), numbers, alone=player is not None)


def described(compared: Compared, numbers: list[int], *, alone: bool) -> Diff:
    """Some players' moves and their causes. For one player `alone`, only the causes that reached them."""
    question, old, since, moves = compared
    tx, pool, new = question.tx, question.pool, question.timeline
    moved = np.array([number for number in numbers if moves.distance[number]], np.int64)

    real = (cause for cause in Causes(question, old, since) if _touches_a_mover(cause, moves))
    found = list(islice(real, _MOST_CAUSES + 1)) if moves.count else []
    causes = found[:_MOST_CAUSES]
    general = next((cause.event for cause in causes if cause.touches is None), None)
    touches = [touch for cause in causes for touch in cause.touches or ()]
    influence = _traced(question, touches, moved, sure=general is None)
    if alone:
        causes = [cause for cause in causes if len(moved) and _reaches(question, cause, moved, influence)]
    shown = {cause.event for cause in causes}
    if general is None and not influence.cause[moved].all():
        # No event reached them, so a close that came along with one made their own matches official.
        later_closes = new.periods.rows["event"][new.periods.rows["event"] > since]
        if len(later_closes):
            general = int(later_closes[0])
            shown.add(general)

    until = last_instant(question.cut) if question.dated else times.FOREVER
    chains = {number: influence.chain(number) for number in numbers}
    names = question.people.names({*numbers, *(link for chain in chains.values() for link in chain)})
    return Diff(
        from_known=since,
        moved=moves.count,
        players=[
            Moved(
                via=[names[link].name for link in chains[number]],
                cause=(int(influence.cause[number]) or general) if moves.distance[number] else None,
                **vars(moves.of(number, names[number], pool.name)),
            )
            for number in numbers
        ],
        causes=log.entries(tx, [tx.store.row(number) for number in sorted(shown)], question.known, until),
        more_causes=len(found) > _MOST_CAUSES,
        **vars(question.moment()),
    )


def _touches_a_mover(cause: Cause, moves: Moves) -> bool:
    return cause.touches is None or any(moves.distance[touch.player] for touch in cause.touches)


def _reaches(question: Question, cause: Cause, targets: Column, together: Influence) -> bool:
    if cause.touches is None or cause.event in together.cause[targets]:
        return True
    return bool(_traced(question, cause.touches, targets).cause[targets].any())


def _traced(question: Question, touches: list[Touch], targets: Column, *, sure: bool = False) -> Influence:
    """Follow the touches to the targets. If they are `sure` to be reached and are not, max_batch carried it early."""
    timeline, count = question.timeline, question.tx.names.count()
    influence = Influence(timeline, count, touches, at_once=timeline.live)
    influence.spread(question.cut, targets)
    if sure and not timeline.live and not influence.cause[targets].all():
        early = [touch._replace(since=timeline.periods.start((touch.since, BEFORE))) for touch in touches]
        influence = Influence(timeline, count, early, at_once=True)
        influence.spread(question.cut, targets)
    return influence
