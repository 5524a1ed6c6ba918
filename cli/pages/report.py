"""One file to send to a player."""

from typing import Any

from ...projections.facade import RatingLedger
from . import dossier
from .rendering import render

_ROWS = 60  # of the history's table; the chart has all of it


def report(ledger: RatingLedger, player: str, *, match: str | None, private: bool, **when: Any) -> str:
    about = dossier.gather(ledger, player, limit=None, private=private, **when)
    when["known_at"] = about.standing.known_at
    return render(
        "report.html",
        dossier=about,
        told=ledger.explain(about.standing.player, match=match, **when),
        pool=ledger.status(pool=about.standing.pool).pools[0],
        mark=ledger.checkpoint(),
        published=when.get("published"),
        rows=_ROWS,
    )
