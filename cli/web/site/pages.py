"""The pages. They are the same for everybody, so none holds an actor, a reason or metadata."""

from datetime import time, timedelta
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response

from ....ledger.errors import NotFoundError
from ....projections.answers.ratings import HistoryEntry, PlayerRating
from ....projections.facade import RatingLedger
from ...pages import dossier
from ..api.models import Count
from ..dependencies import Reader
from ..guards import GuardedRoute
from .places import Place

ROWS = 50
_CHARTED = 500  # a player's latest changes
_RECENT = 15

router = APIRouter(route_class=GuardedRoute, include_in_schema=False)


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


@router.get("/")
async def leaderboard_page(here: Annotated[ListPlace, Query()], reader: Reader) -> Response:
    return await reader.html(_leaderboard, here)


def _leaderboard(ledger: RatingLedger, here: ListPlace) -> str:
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


@router.get("/player")
async def player_page(here: Annotated[PlayerPlace, Query()], reader: Reader) -> Response:
    return await reader.html(_player, here)


def _player(ledger: RatingLedger, here: PlayerPlace) -> str:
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


@router.get("/explain")
async def explain_page(here: Annotated[ExplainPlace, Query()], reader: Reader) -> Response:
    return await reader.html(_explain, here)


def _explain(ledger: RatingLedger, here: ExplainPlace) -> str:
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


@router.get("/versus")
async def versus_page(here: Annotated[PairPlace, Query()], reader: Reader) -> Response:
    return await reader.html(_versus, here)


def _versus(ledger: RatingLedger, here: PairPlace) -> str:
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


@router.get("/log")
async def log_page(here: Annotated[LogPlace, Query()], reader: Reader) -> Response:
    return await reader.html(_log, here)


def _log(ledger: RatingLedger, here: LogPlace) -> str:
    mark = ledger.checkpoint()
    exceptions = here.show == "exceptions"
    found = ledger.log(
        player=here.player, exceptions=exceptions, after=here.after, pool=here.pool, known_at=mark.event, limit=ROWS
    )
    return here.render("log.html", entries=[entry.public() for entry in found.events], more=found.more, mark=mark)
