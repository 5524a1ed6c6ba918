"""The disputes of a pool."""

from ...ledger import times
from ..answers.common import MatchView
from ..answers.disputes import Dispute, Disputes
from ..disputes import Case, cases
from ..transaction import Reading
from .match_views import match_views
from .paging import Page
from .question import Scope, ask


def disputes(tx: Reading, pool: str, match: str | None, page: Page, *, settled: bool) -> Disputes:
    question = ask(tx, Scope(pool))
    number = None if match is None else tx.get_match(question.pool, match)
    found = [
        case
        for case in reversed(cases(tx.decisions(), pool))
        if number in (None, case.match) and (settled or case.state == "open")
    ]
    shown = found[page.offset : page.end]
    views = match_views(question, [question.pool.unified(question.timeline, case.match) for case in shown])
    described = [_described(tx, case, view) for case, view in zip(shown, views, strict=True)]
    return Disputes(pool=pool, disputes=described, total=len(found))


def _described(tx: Reading, case: Case, match: MatchView) -> Dispute:
    store, row = tx.store, tx.store.row(case.number)
    return Dispute(
        event=case.number,
        raised=times.to_datetime(row.recorded),
        match=match,
        state=case.state,
        resolution=case.resolution,
        correction=case.correction,
        by=store.text(row.actor, "actor"),
        note=store.text(case.number, "note"),
        reason=store.text(case.resolution, "reason") if case.resolution else None,
    )
