"""Whether later events have changed what a moment in play looked like."""

from typing import NamedTuple

import numpy as np

from ...ledger import times
from ...ledger.advice import Message, Remedy, call
from ...ledger.packed import Column
from .. import words
from ..cache.pool import Pool
from ..history.positions import CLOSE, Position, last_instant
from ..history.timeline import Timeline
from ..transaction import Reading
from .moves import UNMOVED
from .standings import standings_at


class Restatement(NamedTuple):
    after: int  # the event after which it came
    as_of: str | None  # at which a diff shows it
    note: Message


def restatement(
    tx: Reading, pool: Pool, timeline: Timeline, known: int, cut: Position, player: int | None
) -> Restatement | None:
    """Of everybody's rating, or of one player's.

    A past moment of knowledge is compared with the present, and the present with when the moment became official.
    """
    is_present = known == tx.store.tip.number
    then = _first_official(tx, timeline, cut) if is_present else known
    if then in (None, tx.store.tip.number):
        return None
    old, new = tx.timeline(pool, then), pool.timeline
    if pool.parting(old, new) > cut:
        return None
    count = tx.names.count()

    def means(version: Timeline) -> Column:
        standings = standings_at(tx, pool, version, (times.carried(cut[0], timeline.zone, version.zone), cut[1]))
        official = standings.table.means(standings.setup, count)[:count]
        if player is None:
            return official
        # An earlier answer showed the preview too. After a close, though, previews change as a matter of course.
        preview = None if is_present else standings.preview(player)
        own = official[player : player + 1]
        return np.append(own, own if preview is None else preview.mu) if len(own) else own

    changed = np.abs(means(new) - means(old)) > UNMOVED
    if not changed.any():
        return None
    what = words.count(int(changed.sum()), "rating") if player is None else "this rating"
    if is_present:
        cause = f"Restated: later entries or corrections changed {what} after event {then}."
    else:
        cause = f"Since restated: events after {then} have changed {what}."
    see = Remedy("See ", call("diff", from_known=then, as_of=words.moment(cut, timeline.zone).replace(" ", "T")), ".")
    # Ratings rest on the last close, so what was played and entered after that corrects nothing.
    official = (timeline.periods.start(cut), CLOSE) if is_present and not timeline.live else cut
    return Restatement(then, _as_of(official, timeline), Message(cause, see))


def _first_official(tx: Reading, timeline: Timeline, cut: Position) -> int | None:
    """The transaction that closed the period which an answer rests on."""
    periods = timeline.periods
    close = periods.end(last_instant(cut)) if timeline.live else periods.start(cut)
    closing = periods.rows["event"][periods.rows["at"] == close]
    return tx.store.end_of_transaction(int(closing[0])) if len(closing) else None


def _as_of(position: Position, timeline: Timeline) -> str | None:
    if position[0] == times.NEVER:  # nothing had been played, or closed
        return None
    shown = words.moment(position, timeline.zone)
    return shown if len(shown) == 10 else times.stamp(position[0])
