"""One file to send to a player."""

from datetime import datetime
from typing import Any

from ...projections.answers.audit import Explanation, Moved, PlayerCorrection
from ...projections.facade import RatingLedger
from . import dossier
from .linking import Links, shared_names
from .rendering import render
from .versions import version_of

_ROWS = 60  # of the history, and of the corrections
_CORRECTED_PERIODS = 3  # the most that are explained besides the one that was asked for


def report(ledger: RatingLedger, player: str, *, match: str | None, private: bool, **when: Any) -> str:
    standing = ledger.rating(player, **when)
    about, key = dossier.gather(ledger, standing, when, rows=_ROWS, private=private), standing.player
    told = [ledger.explain(key, match=match, **when)]
    corrected = [] if match else [at for entry in reversed(about.corrections) for at in entry.took_hold]
    for at in corrected:
        is_past = standing.as_of and at <= standing.as_of
        if is_past and len(told) <= _CORRECTED_PERIODS and not any(_covers(each, at) for each in told):
            told.append(ledger.explain(key, period=at, **when))
    return render(
        "report.html",
        site_title=ledger.title(),
        made=datetime.now().astimezone(),
        link=Links(shared_names(ledger)),
        dossier=about,
        version=version_of(ledger, standing, when, key),
        effects={entry.event: _effect(ledger, key, entry, standing.pool) for entry in about.corrections},
        explanations=[told[0], *(each for each in told[1:] if each.matches or each.after.rating != each.before.rating)],
        unexplained=any(not any(_covers(each, at) for each in told) for at in corrected),
        pool=ledger.status(pool=standing.pool).pools[0],
        mark=ledger.checkpoint(),
    )


def _covers(told: Explanation, at: datetime) -> bool:
    return (told.start is None or told.start <= at) and (told.closed is None or at < told.closed)


def _effect(ledger: RatingLedger, player: str, entry: PlayerCorrection, pool: str) -> Moved | None:
    """On the rating as it then stood. None if the pool was opened together with the correction."""
    if entry.transaction <= ledger.log(types=["pool"], pool=pool).events[0].event:
        return None
    return ledger.diff(player, from_known=entry.transaction - 1, to_known=entry.event, pool=pool).players[0]
