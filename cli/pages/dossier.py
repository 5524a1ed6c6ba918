"""What a player's page and their report both show, gathered at one moment of knowledge."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from markupsafe import Markup

from ...projections import words
from ...projections.answers.audit import LogEntry
from ...projections.answers.ratings import History, MatchRow, PlayerRating
from ...projections.facade import RatingLedger

_PERSONAL = ("void", "amend", "annul", "adjust", "merge", "hide", "seed", "rename", "undo")
_GENERAL = ("season", "configure")
_MOST_KEPT = 100
_drawn: dict[tuple[str | datetime, ...], Markup] = {}


@dataclass
class Dossier:
    standing: PlayerRating
    history: History
    corrections: list[LogEntry]  # oldest first
    marks: list[datetime]

    @property
    def chart(self) -> Markup:
        return chart([self.history], self.marks)


def chart(histories: list[History], marks: list[datetime]) -> Markup:
    if not any(history.entries for history in histories):
        return Markup()
    from . import charts, ratingchart  # matplotlib takes half a second to import

    # Drawing is most of a page's time, and a chart stays the same until its players play.
    key = *(history.model_dump_json(include={"name", "entries"}) for history in histories), *marks
    if key not in _drawn:
        if len(_drawn) >= _MOST_KEPT:
            del _drawn[next(iter(_drawn))]
        _drawn[key] = charts.responsive(ratingchart.drawing(histories, marks), ratingchart.label(histories))
    return _drawn[key]


def gather(ledger: RatingLedger, player: str, *, limit: int | None, private: bool = False, **when: Any) -> Dossier:
    """`limit` bounds each list. Only if `private` do corrections keep their actors and reasons."""
    standing = ledger.rating(player, **when)
    when |= {"known_at": standing.known_at}
    history = ledger.history(standing.player, limit=limit, **when)
    scope: dict[str, Any] = {"pool": standing.pool, "known_at": standing.known_at, "limit": limit}
    own = ledger.log(player=standing.player, types=_PERSONAL, **scope).events
    found = {entry.event: entry for entry in [*own, *ledger.log(types=_GENERAL, **scope).events]}
    took_hold = [at for entry in own if (at := _took_hold(entry))]
    annulments = [entry for entry in ledger.log(types=["annul"], **scope).events if not entry.undone_by]
    played = ledger.matches(standing.player, limit=limit, **when).matches if annulments else []
    struck = [match for match in played if "annulled" in match.status]
    for entry in annulments:
        if hit := [match for match in struck if _annuls(entry, match)]:
            took_hold += [match.at for match in hit]
            # The other player's name would read as an accusation.
            said = f"Annulled {words.count(len(hit), 'match')}: {words.some([match.id for match in hit])}"
            found.setdefault(entry.event, entry.model_copy(update={"summary": said}))
    took_hold += [entry.at for entry in history.entries if entry.kind == "season"]
    end = history.as_of
    start = history.entries[0].at if len(history.entries) == limit else None
    return Dossier(
        standing,
        history,
        [found[event] if private else found[event].public() for event in sorted(found)],
        [at.astimezone(end.tzinfo) for at in took_hold if end and (start or at) <= at <= end],
    )


def _took_hold(entry: LogEntry) -> datetime | None:
    """When in play, as against when it was recorded."""
    stamp = entry.payload.get("at") or entry.payload.get("played")
    return datetime.fromisoformat(stamp) if stamp and not entry.undone_by else None


def _annuls(entry: LogEntry, match: MatchRow) -> bool:
    start, end = (entry.payload.get(name) for name in ("start", "end"))
    keys = {who.player for side in match.sides for who in side.players}
    return (
        any(who.player in keys for who in entry.players.values())
        and not (start and match.at < datetime.fromisoformat(start))
        and not (end and match.at >= datetime.fromisoformat(end))
    )
