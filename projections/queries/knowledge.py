"""Which event a moment of knowledge stands for."""

import operator
from datetime import date

from ...ledger import times
from ...ledger.errors import ConflictError, InvalidError
from ...ledger.times import Moment
from ..cache.pool import Pool
from ..transaction import Reading

KnownAt = int | Moment | None


def last_known(tx: Reading, known_at: KnownAt, pool: Pool) -> int:
    """The last event of the last transaction that a moment of knowledge takes in."""
    store = tx.store
    if known_at is None:
        return store.tip.number
    if isinstance(known_at, str) and known_at.strip().isascii() and known_at.strip().isdigit() and len(known_at) < 19:
        known_at = int(known_at)
    if not isinstance(known_at, str | date | float):
        return store.end_of_transaction(operator.index(known_at))
    instant, whole_day = _by_the_clock_then(tx, known_at, pool)
    if instant > max(times.now(), store.tip.recorded):
        raise InvalidError(
            f"The moment of knowledge {known_at} has not passed yet, so its answer could still change. "
            "Give an earlier time or an event number, or leave it out."
        )
    if instant >= store.tip.recorded and not tx.in_batch and not store.settled(instant):
        raise ConflictError(f"A write that began by {known_at} may still be going on. Ask again in a moment.")
    return store.last_recorded_by(instant - whole_day)


def _by_the_clock_then(tx: Reading, moment: Moment, pool: Pool) -> tuple[int, bool]:
    """As `times.until`, in the zone that the pool had at the time, so that a later change of zone moves nothing."""
    for change in tx.decisions().calendar_changes(pool.name):
        instant, whole_day = times.until(moment, tx.decisions(change - 1).zone(pool.name))
        if instant <= tx.store.row(change).recorded:
            return instant, whole_day
    return times.until(moment, tx.decisions().zone(pool.name))
