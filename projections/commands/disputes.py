"""Disputing a match, and settling the dispute."""

from ...ledger import events, limits
from ...ledger.advice import Message, Remedy, call, given
from ...ledger.errors import ConflictError, InvalidError, NotFoundError
from ..answers.writes import Written
from ..cache.pool import Pool
from ..disputes import Case, cases
from ..transaction import Writing
from .outcome import optional_reason, required_reason, written


def dispute(tx: Writing, pool_name: str, match: str, note: str) -> Written:
    pool = tx.pool(pool_name)
    number, kept = tx.get_match(pool, match), optional_reason(note)
    if kept is None:
        raise InvalidError("A dispute needs a note that says what is wrong.")
    still_open = _open_cases(tx, pool, number)
    if same := [case.number for case in still_open if tx.store.text(case.number, "note") == kept]:
        return Written(event=same[0], summary=f"Match {match} is already disputed with this note.", dry_run=tx.dry_run)
    if len(still_open) >= limits.OPEN_DISPUTES:
        raise ConflictError(f"Match {match!r} already has {len(still_open)} open disputes. Wait for an officer.")
    tx.append(events.Disputed(pool=pool.name, match=number, id=tx.match_id(number)), note=kept)
    return written(tx, f"Match {match} is now disputed. It counts until it is corrected.")


def _open_cases(tx: Writing, pool: Pool, match: int) -> list[Case]:
    return [case for case in cases(tx.decisions(), pool.name) if case.match == match and case.state == "open"]


def reminders(tx: Writing, pool: Pool, match: int, correction: int) -> list[str]:
    """For a correction of a match that is disputed."""
    return [
        Message(
            f"The dispute of event {case.number} about this match is still open.",
            Remedy("If this settles it, use ", call("resolve", case.number, correction=correction), "."),
        )
        for case in _open_cases(tx, pool, match)
    ]


def resolve(tx: Writing, dispute: int, correction: int | None, reason: str | None, *, dismiss: bool) -> Written:
    raised = tx.log.event(dispute)
    if not isinstance(raised, events.Disputed):
        raise NotFoundError(f"Event {dispute} is not a dispute.", Remedy("See ", call("disputes"), "."))
    (case,) = (case for case in cases(tx.decisions(), raised.pool) if case.number == dispute)
    if case.resolution:
        remedy = Remedy("To open it again, use ", call("undo", case.resolution), ".")
        raise ConflictError(f"That dispute was already {case.state}, in event {case.resolution}.", remedy)
    if dismiss == (correction is not None):
        remedy = Remedy("Give either ", given(correction=...), ", or ", given(dismiss=True, reason=...), ".")
        raise InvalidError("A dispute ends with a correction, or is dismissed.", remedy)
    if correction is not None and not _is_a_correction(tx, correction):
        raise InvalidError(
            f"Event {correction} is not a correction that is in force.", Remedy("See ", call("log"), ".")
        )
    reason = required_reason(reason) if dismiss else optional_reason(reason)
    tx.append(events.Resolved(pool=raised.pool, dispute=dispute, correction=correction), reason=reason)
    outcome = "dismissed" if dismiss else f"settled by the correction in event {correction}"
    return written(tx, f"The dispute of match {raised.id} was {outcome}.")


def _is_a_correction(tx: Writing, number: int) -> bool:
    event = tx.log.event(number)
    corrects = isinstance(event, events.Correction) and not isinstance(event, events.Resolved)
    return corrects and not tx.decisions().reversal(number)
