"""What must hold of a history after any correction. Each check runs after the event has been appended."""

from collections.abc import Sequence

import numpy as np

from ...ledger import amendments, events, times
from ...ledger.errors import ConflictError, InvalidError
from ...ledger.packed import LEAST_SHARE, Column, Matches
from ..cache.amended import amended
from ..cache.pool import Pool
from ..history.decisions import Decisions
from ..transaction import Writing
from . import seeds
from .outcome import required_reason


def append_checked(tx: Writing, pools: Sequence[Pool], event: events.AnyEvent, reason: str) -> int:
    """Append a correction that may change who is in a match, its result, or which settings a seed meets."""
    before, number = tx.store.tip.number, tx.append(event, reason=required_reason(reason))
    for pool in pools:
        _refuse_repeats(tx, pool, event)
        if isinstance(event, events.Undone):
            _refuse_unsound_versions(tx, pool, tx.decisions(before))
        seeds.refuse_misfits(tx, pool)
    return number


def _refuse_repeats(tx: Writing, pool: Pool, event: events.AnyEvent) -> None:
    """Nobody is in a match twice. As first recorded nobody is, so only amendments and merges can do that.

    `merge` has dealt with the matches that its two players shared, but an undo may bring one back.
    """
    timeline, corrections = pool.timeline, pool.timeline.corrections
    suspects = corrections.standing(corrections.amended.event)
    if isinstance(event, events.Amended | events.Split):
        suspects &= np.isin(
            corrections.amended.event, event.matches if isinstance(event, events.Split) else event.match
        )
    standing = corrections.amended.take(suspects)
    # An absent player is not counted, but their share of 0 would pass to a second seat under their number.
    _refuse_repeats_in(tx, pool, standing.take(standing.holding(standing.share < LEAST_SHARE)))
    anywhere = isinstance(event, events.Undone) and corrections.merged
    for chunk in timeline.matches() if anywhere else [corrections.counted(standing)]:
        _refuse_repeats_in(tx, pool, chunk)


def _refuse_repeats_in(tx: Writing, pool: Pool, matches: Matches) -> None:
    if len(repeats := matches.with_repeats()):
        match = matches[int(repeats[0])]
        raise ConflictError(
            f"One player would be twice in match {tx.match_id(match.event)!r} of the pool {pool.name!r}, "
            f"played {times.show(match.at, pool.timeline.zone)}. Void or amend that match first."
        )


def _refuse_unsound_versions(tx: Writing, pool: Pool, before: Decisions) -> None:
    """Undoing one of a match's amendments can leave the others to give a version that nobody ever asked for."""
    ever = pool.records.series.match_corrections.rows
    matches, counts = np.unique(ever["match"][ever["voids"] == 0], return_counts=True)
    old, new = pool.records.amendments(before), pool.records.amendments(tx.decisions())
    changed = ever["match"][np.isin(ever["event"], np.setxor1d(old["event"], new["event"]))]
    for match in np.intersect1d(changed, matches[counts > 1]).tolist():
        remaining = _of_match(new, match)
        if not remaining or remaining == _of_match(pool.records.amendments(tx.decisions(remaining[-1])), match):
            continue  # it is as it once was
        try:
            for place, number in enumerate(remaining):
                then = _of_match(pool.records.amendments(tx.decisions(number - 1)), match)
                versions = (amended(tx.log, match, own)[-1] for own in (then, remaining[:place]))
                amendments.check_order(tx.log.event(number), *versions)
            amendments.check_follows(*(amended(tx.log, match, own)[-1] for own in (_of_match(old, match), remaining)))
        except InvalidError as error:
            cause = f"Match {tx.match_id(match)!r} would be left with only some of its amendments. {error.cause}"
            raise ConflictError(f"{cause} Undo its later amendment first.") from None


def _of_match(rows: Column, match: int) -> list[int]:
    return rows["event"][rows["match"] == match].tolist()
