"""One match, and what it did to its players' ratings."""

from ...ledger.packed import Matches
from ..answers.tournaments import MatchReport
from ..transaction import Reading
from .about import match_event
from .question import Scope, ask
from .tournaments import results_of


def match(tx: Reading, match_id: str, scope: Scope) -> MatchReport:
    question = ask(tx, scope)
    timeline, event = question.timeline, match_event(tx, question.pool, match_id, question.known)
    current = Matches.of([question.pool.current(timeline, event)])
    unified, stands = question.pool.unified(timeline, event), timeline.corrections.stands(event)
    players, official = results_of(question, timeline.corrections.counted(current) if stands else Matches.of([]))
    return MatchReport(
        match=question.match_view(unified, question.people.names(unified.players)),
        players=players,
        official=official,
        **vars(question.moment()),
    )
