"""Each change of a player's rating."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...ledger import times
from .. import words
from ..answers.ratings import History, HistoryEntry
from ..core import Table, model
from ..core.model import Player
from ..history import interventions
from ..history.positions import BEFORE, CLOSE, INTERVENTION, LAST, START, Position
from ..history.replay import ReplayTrace, advance
from ..transaction import Reading
from .paging import UNLIMITED
from .question import Question, Scope, ask
from .standings import values


class _Change(NamedTuple):
    position: Position  # where it applied
    at: int  # when it shows
    kind: str
    after: Player
    change: float
    matches: int = 0
    match: int = 0  # the event of the last of them


def histories(tx: Reading, players: Sequence[str], scope: Scope, limit: int) -> list[History]:
    question = ask(tx, scope)
    numbers = [question.player(player) for player in players]
    trace = _traced(question, numbers, _far_enough_back(question, numbers, limit))
    names, found = question.people.names(numbers), list[History]()
    for number in numbers:
        entries = [_entry(question, change) for change in _in_order(question, trace, number)[-limit:]]
        key, name = names[number]
        found.append(History(player=key, name=name, entries=entries, **vars(question.context(number))))
    return found


def changes_between(question: Question, player: int, start: Position, shown: Position) -> list[HistoryEntry]:
    """The changes that an answer at `shown`, whose values stood at `start`, does not have."""
    timeline = question.timeline
    trace = _traced(question, [player], start if timeline.live else min(start, (start[0], CLOSE)))
    later = (
        change for change in _in_order(question, trace, player) if change.matches or (change.at, INTERVENTION) > shown
    )
    return [_entry(question, change) for change in later]


def _traced(question: Question, players: list[int], start: Position) -> ReplayTrace:
    timeline, cut, trace = question.timeline, question.cut, ReplayTrace(sorted(set(players)))
    table = question.pool.table_at(timeline, start, own=True) if start > START else Table()
    advance(timeline, table, start, cut, shown=cut, trace=trace)
    if not timeline.live:
        table.close(timeline.scenario.setup_at(cut).rules, times.FOREVER, trace)  # for the previews
    return trace


def _in_order(question: Question, trace: ReplayTrace, player: int) -> list[_Change]:
    return sorted(_changes(trace, player, live=question.timeline.live), key=lambda change: change.position)


def _changes(trace: ReplayTrace, number: int, *, live: bool) -> Iterator[_Change]:
    change, played, event = 0.0, 0, 0
    for step in trace.steps(number):
        if step.kind == model.MATCH:
            played, event = played + 1, step.event
        elif step.kind != model.PAIR:
            change += step.new_mu - step.mu
        if step.kind in (model.CLOSE, model.LIVE):
            kind = "match" if live else "preview" if step.at == times.FOREVER else "period"
            after = Player(step.new_mu, step.new_variance, step.new_drift)
            yield _Change((step.at, event if live else CLOSE), step.at, kind, after, change, played, event)
            change, played = 0.0, 0
    for stop, intervention, player, before, after in trace.applied:
        if player == number:
            kind = interventions.describe(intervention).kind
            yield _Change(stop.position, stop.shown[0], kind, after, after.mu - before.mu)


def _entry(question: Question, change: _Change) -> HistoryEntry:
    timeline, at = question.timeline, change.at
    if change.kind == "period":
        label = words.period(timeline.periods.start((at, BEFORE)), at, timeline.zone)
    elif change.kind == "preview":
        label, at = words.period(timeline.periods.start(question.cut), None, timeline.zone), question.cut[0]
    else:
        label = times.show(at, timeline.zone)
    return HistoryEntry(
        at=timeline.zone.local(at),
        label=label,
        kind=change.kind,
        change=change.change * model.SCALE,
        matches=change.matches,
        match=question.tx.match_id(change.match) if change.kind == "match" else None,
        **vars(values(change.after, timeline.scenario.setup_at(question.cut).rules)),
    )


def _far_enough_back(question: Question, players: list[int], limit: int) -> Position:
    """A position after which each player has at least `limit` changes, so that older play is not traced."""
    timeline = question.timeline
    seen: dict[int, set[int]] = {player: set() for player in players}
    for chunk in timeline.backwards(question.cut) if limit < UNLIMITED else ():
        for player in players:
            own = chunk.holding(chunk.player == player)
            periods = timeline.periods.closes.searchsorted(chunk.at[own], "right")
            seen[player].update((chunk.event[own] if timeline.live else periods).tolist())
        if all(len(changes) >= limit for changes in seen.values()):
            first = int(chunk.at[0])
            return (first, BEFORE) if timeline.live else (timeline.periods.start((first, LAST)), CLOSE)
    return START
