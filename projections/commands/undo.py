"""Reversing a correction, a seed, a change of settings, a whole import or an undo."""

import operator

from ...ledger import events, times
from ...ledger.advice import Message, Remedy, call
from ...ledger.errors import ConflictError, InvalidError
from .. import words
from ..answers.writes import Written
from ..cache.pool import Pool
from ..cache.spans import spans_of
from ..history.decisions import Decisions
from ..history.positions import LAST
from ..history.timeline import Timeline
from ..importing.twins import refuse_twins
from ..tournaments import spans
from ..transaction import Writing
from .checks import append_checked
from .closes import append_closes, ended
from .corrections import corrected
from .outcome import Impact

_MOST_NOTED = 5


def undo(tx: Writing, event: int, reason: str) -> Written:
    undone = events.Undone(event=_target(tx, operator.index(event)))
    pools = tx.projection.pools_concerned(undone)
    impact, afterwards = Impact(tx, pools), Decisions(tx.log, times.FOREVER, undoing=undone.event)
    for pool in pools:
        new = pool.under(afterwards)
        refuse_twins(tx, pool, new, afterwards)
        _append_missing_closes(tx, pool, new, undone.event)
    tx.projection.catch_up()
    number = append_checked(tx, pools, undone, reason)
    return corrected(tx, number, impact, _still_counting(tx, undone.event))


def _still_counting(tx: Writing, undone: int) -> list[str]:
    """An import may have given only part of a tournament, as when a corrected copy came later."""
    event = tx.log.event(undone)
    if not isinstance(event, events.Imported):
        return []
    pool = tx.pool(event.pool)
    own = spans_of(pool.records.matches.recorded_between(event.first - 1, undone))["tournament"].tolist()
    rest = spans(pool, pool.timeline, own)[:_MOST_NOTED]
    names = tx.projection.tournaments.of(rest["tournament"].tolist())
    return [
        Message(
            f"{name} still has {words.count(count, 'match')} from other entries.",
            Remedy("To withdraw all of it, use ", call("void", tournament=name), "."),
        )
        for name, count in zip(names.values(), rest["matches"].tolist(), strict=True)
    ]


def _target(tx: Writing, number: int) -> int:
    """Any event of an import stands for the import, but for its corrections and seeds, which undo alone."""
    event, last = tx.log.event(number), tx.store.end_of_transaction(number)
    if tx.store.row(last).type == events.Imported.type and not isinstance(event, events.Correction):
        if isinstance(event, events.Played):
            remedy = Remedy("Void it, or for the whole import use ", call("undo", last), ".")
            raise InvalidError(f"Event {number} is one imported match.", remedy)
        number, event = last, tx.log.event(last)
    if not isinstance(event, events.Correction):
        instead = " Void it instead." if isinstance(event, events.Played) else ""
        raise InvalidError(f"Event {number} is of the type {event.type!r}, which cannot be undone.{instead}")
    if reversal := tx.decisions().reversal(number):
        remedy = Remedy("To redo it, use ", call("undo", reversal), ".")
        raise ConflictError(f"Event {number} is already undone, by event {reversal}.", remedy)
    return number


def _append_missing_closes(tx: Writing, pool: Pool, new: Timeline, undone: int) -> None:
    """A calendar that comes back has its closes, and needs more only for what was entered meanwhile."""
    old, asked = pool.timeline, times.NEVER
    if old.calendar.name != new.calendar.name:
        rows = old.periods.rows
        asked = int(rows["at"][(rows["asked"] > 0) & (rows["event"] > undone)].max(initial=times.NEVER))
        asked = times.carried(asked, old.zone, new.zone)
        if old.last_match[1] > undone and old.last_match[0] < old.periods.start((old.latest, LAST)):
            asked = max(asked, ended(tx, new, new.last_match[0]) or asked)
    due = new.missing_closes(min(tx.store.now, max(new.latest, asked, new.scenario.last_change)))
    append_closes(tx, pool, new.calendar, [at for at in due if at <= asked], asked=True)
    append_closes(tx, pool, new.calendar, [at for at in due if at > asked])
