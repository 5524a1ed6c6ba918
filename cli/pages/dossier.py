"""What a player's page and their report both show."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Any

from markupsafe import Markup

from ...projections.answers.audit import PlayerCorrection
from ...projections.answers.ratings import History, HistoryEntry, PlayerRating
from ...projections.facade import RatingLedger
from . import ratingchart


@dataclass
class Dossier:
    standing: PlayerRating
    outline: History  # from the first change to the last
    recent: History
    corrections: list[PlayerCorrection]  # oldest first
    more_corrections: bool

    @property
    def chart(self) -> Markup:
        end = self.outline.as_of
        marks = [at for entry in self.corrections for at in entry.took_hold if end and at <= end]
        return ratingchart.responsive([self.outline], marks)


def gather(
    ledger: RatingLedger, standing: PlayerRating, when: dict[str, Any], *, rows: int | None, private: bool = False
) -> Dossier:
    """`rows` bounds each list. Only if `private` do corrections keep their actors and reasons."""
    (outline,) = ledger.histories([standing.player], outline=ratingchart.POINTS, **when)
    if outline.more:
        recent = ledger.history(standing.player, limit=rows, **when)
    else:
        entries = outline.entries[-rows:] if rows else outline.entries
        recent = outline.model_copy(update={"entries": entries, "more": len(entries) < len(outline.entries)})
    found = ledger.corrections(standing.player, limit=rows, **when)
    return Dossier(standing, outline, recent, [each if private else each.public() for each in found.events], found.more)


def explaining(entry: HistoryEntry) -> dict[str, str]:
    """What to ask for an explanation of this change."""
    if entry.match:
        return {"match": entry.match}
    return {"period": before(entry.at) if entry.kind == "period" else moment(entry.at)}


def before(close: datetime) -> str:
    """A moment in the period that a close ends. The close itself belongs to the next."""
    return moment(close - timedelta(microseconds=1_000_000 if close.time() == time() else 1))


def moment(at: datetime) -> str:
    return str(at.date()) if at.time() == time() else at.isoformat()
