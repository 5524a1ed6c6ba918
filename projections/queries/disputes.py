"""The disputes of a pool."""

from ...ledger import times
from ..answers.disputes import Dispute, Disputes
from ..disputes import Case, cases
from ..transaction import Reading
from .paging import Page
from .question import Question, Scope, ask


def disputes(tx: Reading, pool: str, match: str | None, page: Page, *, settled: bool) -> Disputes:
    question = ask(tx, Scope(pool))
    number = None if match is None else tx.get_match(question.pool, match)
    found = [
        case
        for case in reversed(cases(tx.decisions(), pool))
        if number in (None, case.match) and (settled or case.state == "open")
    ]
    shown = [_described(question, case) for case in found[page.offset : page.end]]
    return Disputes(pool=pool, disputes=shown, total=len(found))


def _described(question: Question, case: Case) -> Dispute:
    store, timeline, row = question.tx.store, question.timeline, question.tx.store.row(case.number)
    match = question.pool.unified(timeline, case.match)
    return Dispute(
        event=case.number,
        raised=times.to_datetime(row.recorded),
        match=question.match_view(match, question.people.names(match.players)),
        state=case.state,
        resolution=case.resolution,
        correction=case.correction,
        by=store.text(row.actor, "actor"),
        note=store.text(case.number, "note"),
        reason=store.text(case.resolution, "reason") if case.resolution else None,
    )
