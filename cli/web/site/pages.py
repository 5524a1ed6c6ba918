"""The routes of the pages."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from ....projections.facade import RatingLedger
from ..dependencies import Reader
from ..guards import GuardedRoute
from . import audit, boards, contests, players
from .frame import AnyPlace, InsteadError, Reply, Site
from .places import Place

router = APIRouter(route_class=GuardedRoute, include_in_schema=False)


class Visit:
    def __init__(self, request: Request, reader: Reader) -> None:
        self._state, self._reader = request.app.state, reader

    async def show(self, make: Callable[[Site, AnyPlace], str], here: AnyPlace) -> Response:
        page, self._state.site_title = await self._reader.run(_made, make, here, not self._state.tokens.read_only)
        return page.response()


def _made(
    ledger: RatingLedger, make: Callable[[Site, AnyPlace], str], here: AnyPlace, writable: bool
) -> tuple[Reply, str | None]:
    site = Site(ledger, writable=writable)
    try:
        return Reply(make(site, here)), site.title
    except InsteadError as instead:
        return instead.page, site.title


async def _visit(request: Request, reader: Reader) -> Visit:
    return Visit(request, reader)


Visiting = Annotated[Visit, Depends(_visit)]


@router.get("/")
async def leaderboard_page(here: Annotated[boards.ListPlace, Query()], visit: Visiting) -> Response:
    return await visit.show(boards.leaderboard, here)


@router.get("/lists")
async def lists_page(here: Annotated[Place, Query()], visit: Visiting) -> Response:
    return await visit.show(boards.lists, here)


@router.get("/player")
async def player_page(here: Annotated[players.PlayerPlace, Query()], visit: Visiting) -> Response:
    return await visit.show(players.player, here)


@router.get("/history")
async def history_page(here: Annotated[players.HistoryPlace, Query()], visit: Visiting) -> Response:
    return await visit.show(players.history, here)


@router.get("/explain")
async def explain_page(here: Annotated[players.ExplainPlace, Query()], visit: Visiting) -> Response:
    return await visit.show(players.explain, here)


@router.get("/versus")
async def versus_page(here: Annotated[players.PairPlace, Query()], visit: Visiting) -> Response:
    return await visit.show(players.versus, here)


@router.get("/matches")
async def matches_page(here: Annotated[contests.MatchesPlace, Query()], visit: Visiting) -> Response:
    return await visit.show(contests.matches, here)


@router.get("/match")
async def match_page(here: Annotated[contests.MatchPlace, Query()], visit: Visiting) -> Response:
    return await visit.show(contests.match, here)


@router.get("/tournaments")
async def tournaments_page(here: Annotated[contests.TournamentsPlace, Query()], visit: Visiting) -> Response:
    return await visit.show(contests.tournaments, here)


@router.get("/tournament")
async def tournament_page(here: Annotated[contests.TournamentPlace, Query()], visit: Visiting) -> Response:
    return await visit.show(contests.tournament, here)


@router.get("/changes")
async def changes_page(here: Annotated[audit.ChangesPlace, Query()], visit: Visiting) -> Response:
    return await visit.show(audit.changes, here)


@router.get("/log")
async def log_page(here: Annotated[audit.LogPlace, Query()], visit: Visiting) -> Response:
    return await visit.show(audit.log, here)


@router.get("/event")
async def event_page(here: Annotated[audit.EventPlace, Query()], visit: Visiting) -> Response:
    return await visit.show(audit.event, here)
