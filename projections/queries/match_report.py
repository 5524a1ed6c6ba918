"""One match, and what it did to its players' ratings."""

from ...ledger.packed import Matches
from ..answers.tournaments import MatchReport
from ..transaction import Reading
from .about import match_event
from .match_views import match_views
from .question import Scope, ask
from .tournaments import results_of


def match(tx: Reading, match_id: str, scope: Scope) -> MatchReport:
    question = ask(tx, scope)
    timeline, event = question.timeline, match_event(tx, question.pool, match_id, question.known)
    standing = Matches.of([question.pool.current(timeline, event)] if timeline.corrections.stands(event) else [])
    players, official = results_of(question, timeline.corrections.counted(standing))
    (view,) = match_views(question, [question.pool.unified(timeline, event)])
    return MatchReport(match=view, players=players, official=official, **vars(question.moment()))
