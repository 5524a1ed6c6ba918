"""The corrections that touch one player: those that name them or their matches, and those of the whole pool."""

from ...ledger import events
from ...ledger.packed import Match
from ...ledger.store import Filter
from .. import words
from ..answers.audit import PlayerCorrection, PlayerCorrections
from ..history.interventions import Intervention
from ..transaction import Reading
from . import about, log
from .paging import Page
from .question import Question, Scope, ask
from .references import Sentence, marked

_OF_THE_POOL = events.SeasonStarted, events.Configured
_DISPUTES = events.Disputed, events.Resolved  # they correct nothing themselves


def corrections(tx: Reading, player: str, scope: Scope, page: Page) -> PlayerCorrections:
    question = ask(tx, scope)
    number, pool, decisions = question.player(player), question.pool, question.people.decisions
    own, annulled = about.about_player(tx, [pool], number, question.known), about.struck(question.timeline, number)
    general = {event for kind in _OF_THE_POOL for event, _ in decisions.recorded(kind, pool.name)}
    numbers = (own & about.corrections(tx, [pool], question.known)) | decisions.with_undos(general)
    numbers -= decisions.with_undos({event for kind in _DISPUTES for event, _ in decisions.recorded(kind)})
    numbers |= annulled.keys() | about.undone_imports(decisions, own)
    rows = tx.store.filtered(Filter(0, question.known, numbers, pool=pool.name), page.limit + 1, latest=True)
    found: list[PlayerCorrection] = []
    for entry in log.entries(tx, sorted(rows[: page.limit]), question.known):
        if hit := annulled.get(entry.event):  # the other player's name would read as an accusation
            entry = entry.model_copy(update={"summary": _annulment(question, hit), "players": {}, "payload": {}})
        instants = {match.at for match in hit or ()} or _instants(question, entry.event, own)
        took_hold = [] if entry.undone_by else list(map(question.timeline.zone.local, sorted(instants)))
        found.append(PlayerCorrection(took_hold=took_hold, **vars(entry)))
    return PlayerCorrections(events=found, more=len(rows) > page.limit)


def _annulment(question: Question, hit: list[Match]) -> Sentence:
    """A match of many sides goes on counting for the others."""
    ids: dict[str, list[str]] = {}
    for match in hit:
        status = question.timeline.corrections.status(match)
        ids.setdefault(status, []).append(marked("match", question.tx.match_id(match.event)))
    forms = {
        "annulled": "Annulled {}: {}",
        "partly annulled": "Took another side out of {}, which the rest are still rated on: {}",
    }
    said = (forms[status].format(words.count(len(own), "match"), words.some(own)) for status, own in ids.items())
    return Sentence(". ".join(said))


def _instants(question: Question, number: int, own: set[int]) -> set[int]:
    """When in play a correction took hold, as against when it was recorded."""
    event, timeline = question.tx.log.event(number), question.timeline
    if isinstance(event, Intervention):
        return {event.in_zone(timeline.scenario.day_zone).at}
    if isinstance(event, events.MatchCorrection):
        return {question.pool.current(timeline, event.match).at}
    if isinstance(event, events.Withdrawn | events.Split):
        return {question.pool.current(timeline, match).at for match in own.intersection(event.matches)}
    return set()
