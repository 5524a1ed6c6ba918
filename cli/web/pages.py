"""The pages. They are the same for everybody, so none holds an actor, a reason or metadata."""

from datetime import time, timedelta
from functools import partial
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict

from ...ledger.errors import NotFoundError
from ...projections.answers.ratings import HistoryEntry, PlayerRating
from ...projections.facade import RatingLedger
from ...projections.queries.question import MAIN
from ..pages import dossier, rendering
from .questions import Count
from .replies import STATUS, Problem, Reply
from .route import Route

ROWS = 50
_CHARTED = 500  # a player's latest changes
_RECENT = 15
_LAST_DAY = "9998-01-01"

_TEMPLATES = rendering.environment(Path(__file__).with_name("templates"))


class Place(BaseModel):
    """What a reader carries from page to page."""

    model_config = ConfigDict(extra="ignore", defer_build=True)  # links that are shared gather parameters

    pool: str | None = None
    date: str | None = None
    view: Literal["corrected", "published"] = "corrected"

    def when(self, ledger: RatingLedger) -> dict[str, Any]:
        pools = ledger.pools()
        pool = self.pool or (MAIN if MAIN in pools else pools[0])
        if self.view == "published":
            return {"pool": pool, "published": self.date or _LAST_DAY}
        return {"pool": pool, "as_of": self.date}

    def link(self, page: str, **given: Any) -> str:
        """Relative, so that a proxy may put the site under any path."""
        carried = self.model_dump(include={*Place.model_fields}, exclude_defaults=True)
        query = urlencode({name: value for name, value in (carried | given).items() if value is not None})
        return f"./{page}?{query}".removesuffix("?")

    def render(self, template: str, **values: Any) -> str:
        return _TEMPLATES.get_template(template).render(here=self, link=self.link, **values)


class ListPlace(Place):
    q: str = ""
    offset: Count = 0


class PlayerPlace(Place):
    player: str


class PairPlace(PlayerPlace):
    other: str


class ExplainPlace(PlayerPlace):
    match: str | None = None
    known_at: str | None = None


class LogPlace(Place):
    player: str | None = None
    show: Literal["all", "exceptions"] = "all"
    after: Count | None = None


def _leaderboard(ledger: RatingLedger, here: ListPlace, role: int) -> str:
    when, board, rows = here.when(ledger), None, list[Any]()
    try:
        board = ledger.leaderboard(limit=ROWS, offset=here.offset, **when)
        rows = _found(ledger, here.q, when | {"known_at": board.known_at}) if here.q.strip() else board.players
    except NotFoundError:
        if here.view != "published" or when["pool"] not in ledger.pools():
            raise
    return here.render(
        "leaderboard.html",
        board=board,
        rows=rows,
        pools=[(name, name) for name in ledger.pools()],
        pool=when["pool"],
        size=ROWS,
    )


def _found(ledger: RatingLedger, text: str, when: dict[str, Any]) -> list[PlayerRating]:
    found: list[PlayerRating] = []
    for who in ledger.find_players(text, limit=ROWS).players:
        try:
            found.append(ledger.rating(who.player, **when))
        except NotFoundError:  # not on that published list
            continue
    # Hidden players stay off the list when it is searched too.
    listed = [row for row in found if (row.matches or row.pending) and not row.hidden]
    return sorted(listed, key=lambda row: (row.rank is None, -row.rating))


def _player(ledger: RatingLedger, here: PlayerPlace, role: int) -> str:
    when = here.when(ledger)
    about = dossier.gather(ledger, here.player, limit=_CHARTED, **when)
    key, known = about.standing.player, about.standing.known_at
    explain = partial(Place(pool=when["pool"]).link, "explain", player=key, known_at=known)

    def explain_entry(entry: HistoryEntry) -> str:
        return explain(**_about(entry))

    return here.render(
        "player.html",
        dossier=about,
        played=ledger.matches(key, limit=_RECENT, known_at=known, **when),
        recent=_RECENT,
        explain=explain,
        explain_entry=explain_entry,
    )


def _about(entry: HistoryEntry) -> dict[str, str]:
    """What to ask for an explanation of this change."""
    if entry.match:
        return {"match": entry.match}
    if entry.kind == "preview" or entry.at.time() != time():
        return {"date": entry.at.isoformat()}
    # A midnight belongs to two periods, and a bare date says which is meant.
    return {"date": str(entry.at.date() - timedelta(days=entry.kind == "period"))}


def _explain(ledger: RatingLedger, here: ExplainPlace, role: int) -> str:
    when = here.when(ledger)
    told = ledger.explain(here.player, match=here.match, known_at=here.known_at, **when)
    same = partial(here.link, "explain", pool=told.pool, player=told.player, match=here.match)
    return here.render(
        "explain.html",
        told=told,
        explain=partial(same, known_at=told.known_at),
        corrected=same(view=None),
        superseded=told.known_at < ledger.checkpoint().event,
    )


def _versus(ledger: RatingLedger, here: PairPlace, role: int) -> str:
    when = here.when(ledger)
    tally = ledger.head_to_head(here.player, here.other, **when)
    keys, when["known_at"] = [who.player for who in tally.players], tally.known_at
    prediction = ledger.predict(keys, **when)
    return here.render(
        "versus.html",
        tally=tally,
        sides=prediction.sides,
        chart=dossier.chart(ledger.histories(keys, limit=_CHARTED, **when), []),
        played=ledger.matches(*keys, limit=ROWS, **when),
        explain=partial(Place(pool=tally.pool).link, "explain", player=keys[0], known_at=tally.known_at),
    )


def _log(ledger: RatingLedger, here: LogPlace, role: int) -> str:
    mark = ledger.checkpoint()
    exceptions = here.show == "exceptions"
    found = ledger.log(
        player=here.player, exceptions=exceptions, after=here.after, pool=here.pool, known_at=mark.event, limit=ROWS
    )
    return here.render("log.html", entries=[entry.public() for entry in found.events], more=found.more, mark=mark)


def sorry(problem: Problem) -> Reply:
    return STATUS[problem.code], Place().render("sorry.html", problem=problem).encode()


ROUTES = [
    Route("GET", "/", "The list", ListPlace, None, _leaderboard),
    Route("GET", "/player", "A player", PlayerPlace, None, _player),
    Route("GET", "/explain", "An explanation", ExplainPlace, None, _explain),
    Route("GET", "/versus", "Head to head", PairPlace, None, _versus),
    Route("GET", "/log", "The audit log", LogPlace, None, _log),
]
