"""Questions about lists, players and the log. All are bounded in size."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from ....projections.answers.audit import Checkpoint, Diff, Explanation, Log, PlayerCorrections
from ....projections.answers.ratings import (
    Changes,
    Found,
    HeadToHead,
    History,
    Leaderboard,
    MatchList,
    PublishedLists,
    Status,
)
from ....projections.answers.tournaments import MatchReport
from ....projections.facade import RatingLedger
from ..access import Role
from ..dependencies import CurrentVisitor, QuickReader, Reader
from ..errors import ForbiddenError
from .answers import shown_to
from .models import (
    MOST_PLAYERS,
    MOST_ROWS,
    AsOf,
    Conditions,
    Count,
    Edition,
    Id,
    KnownAt,
    Limit,
    NamesPlayers,
    OnePlayer,
    Paged,
    Published,
    RequestModel,
    Since,
    When,
)
from .routing import api_router

router = api_router()


class ListQuery(When, NamesPlayers, Paged):
    around: Id | None = Field(default=None, description="Centre the page on this player.")
    min_matches: Count = 0
    active_days: int | None = None
    conservative: bool = Field(default=False, description="Order by rating − 2·RD.")
    where: Conditions = []
    category: str | None = None
    since: Since = None


@router.get("/leaderboard", summary="A page of the list", response_model=Leaderboard)
async def leaderboard(query: Annotated[ListQuery, Query()], reader: Reader, visitor: CurrentVisitor) -> Response:
    return await reader.json(RatingLedger.leaderboard, public=visitor.role < Role.ADMIN, **dict(query))


class PoolQuery(RequestModel):
    pool: str = "main"


@router.get("/lists", summary="The lists that have been published", response_model=PublishedLists)
async def lists(query: Annotated[PoolQuery, Query()], reader: Reader) -> Response:
    return await reader.json(RatingLedger.lists, **dict(query))


class ChangesQuery(PoolQuery):
    after: Id = Field(default="0", description="The `next` of the last page. 0 gives everybody.")
    limit: Limit = MOST_ROWS


@router.get("/changes", summary="Those whose rating has changed, by cursor", response_model=Changes)
async def changes(query: Annotated[ChangesQuery, Query()], reader: Reader) -> Response:
    return await reader.json(RatingLedger.changes, **dict(query))


class SearchQuery(RequestModel):
    text: str
    limit: int = Field(default=20, ge=1, le=MOST_PLAYERS)


@router.get("/players", summary="Find players by part of a name", response_model=Found)
async def find_players(query: Annotated[SearchQuery, Query()], reader: Reader) -> Response:
    return await reader.json(RatingLedger.find_players, **dict(query))


class NameQuery(RequestModel):
    name: str


@router.get("/namesakes", summary="Everybody who has this name", response_model=Found)
async def namesakes(query: Annotated[NameQuery, Query()], reader: Reader) -> Response:
    return await reader.json(RatingLedger.namesakes, query.name)


class HistoryQuery(OnePlayer):
    limit: Limit = Field(default=MOST_ROWS, description="Keeps the latest changes. Page back with `as_of`.")


@router.get("/history", summary="Each change of a player's rating", response_model=History)
async def history(query: Annotated[HistoryQuery, Query()], reader: Reader) -> Response:
    return await reader.json(RatingLedger.history, **dict(query))


class ExplainQuery(OnePlayer):
    match: Id | None = None
    steps: bool = False


@router.get("/explain", summary="Account for every point of a period or match", response_model=Explanation)
async def explain(query: Annotated[ExplainQuery, Query()], reader: Reader) -> Response:
    return await reader.json(RatingLedger.explain, **dict(query))


class PairQuery(OnePlayer):
    other: Id


@router.get("/head-to-head", summary="How two players have done against each other", response_model=HeadToHead)
async def head_to_head(query: Annotated[PairQuery, Query()], reader: Reader) -> Response:
    return await reader.json(RatingLedger.head_to_head, **dict(query))


class MatchesQuery(When, NamesPlayers, Paged):
    player: list[Id] = Field(default=[], max_length=10, description="Only matches that all of these were in.")
    since: str | None = None
    tournament: str | None = None
    on: Edition = None


@router.get("/matches", summary="Matches, the latest first", response_model=MatchList)
async def matches(query: Annotated[MatchesQuery, Query()], reader: Reader, visitor: CurrentVisitor) -> Response:
    return await reader.json(_matches, query, visitor.role)


def _matches(ledger: RatingLedger, query: MatchesQuery, role: Role) -> MatchList:
    found = ledger.matches(*query.player, **query.model_dump(exclude={"player"}))
    if role < Role.ADMIN:
        for match in found.matches:
            match.metadata = None
    return found


class MatchQuery(When):
    match: Id


@router.get("/match", summary="One match, and what it was worth to each player", response_model=MatchReport)
async def match(query: Annotated[MatchQuery, Query()], reader: Reader) -> Response:
    return await reader.json(RatingLedger.match, **dict(query))


class CorrectionsQuery(OnePlayer):
    limit: Limit = 50


@router.get("/corrections", summary="The latest corrections that touch a player", response_model=PlayerCorrections)
async def corrections(query: Annotated[CorrectionsQuery, Query()], reader: Reader, visitor: CurrentVisitor) -> Response:
    return await reader.json(_corrections, query, visitor.role)


def _corrections(ledger: RatingLedger, query: CorrectionsQuery, role: Role) -> PlayerCorrections:
    found = ledger.corrections(**dict(query))
    found.events = shown_to(role, found.events)
    return found


class DiffQuery(NamesPlayers, Paged):
    from_known: KnownAt = None
    to_known: KnownAt = None
    from_published: Published = None
    to_published: Published = None
    player: Id | None = None
    pool: str = "main"
    as_of: AsOf = None


@router.get("/diff", summary="Who moved between two states of the ledger, and why", response_model=Diff)
async def diff(query: Annotated[DiffQuery, Query()], reader: Reader, visitor: CurrentVisitor) -> Response:
    return await reader.json(_diff, query, visitor.role)


def _diff(ledger: RatingLedger, query: DiffQuery, role: Role) -> Diff:
    found = ledger.diff(**dict(query))
    found.causes = shown_to(role, found.causes)
    return found


class EventsQuery(NamesPlayers):
    after: Count | None = Field(default=None, description="The last event seen. Without it: the latest ones.")
    limit: Limit = 100
    pool: str | None = None
    player: Id | None = None
    match: Id | None = None
    type: list[str] = Field(default=[], max_length=30)
    actor: str | None = Field(default=None, description="Needs the admin token.")
    exceptions: bool = False
    known_at: KnownAt = None


class Feed(Log):
    next: int = Field(description="Give this as `after` to read on.")


@router.get("/events", summary="The log, by cursor", response_model=Feed)
async def log(query: Annotated[EventsQuery, Query()], reader: Reader, visitor: CurrentVisitor) -> Response:
    if query.actor is not None and visitor.role < Role.ADMIN:
        raise ForbiddenError("Who did what is shown only to the admin token. Leave out `actor`.")
    return await reader.json(_feed, query, visitor.role)


def _feed(ledger: RatingLedger, query: EventsQuery, role: Role) -> Feed:
    found = ledger.log(types=query.type, **query.model_dump(exclude={"type"}))
    return Feed(
        events=shown_to(role, found.events),
        more=found.more,
        next=found.events[-1].event if found.events else query.after or 0,
    )


@router.get("/status", summary="The pools and their settings", response_model=Status)
async def status(reader: Reader) -> Response:
    return await reader.json(RatingLedger.status)


@router.get("/checkpoint", summary="A line that pins the history so far", response_model=Checkpoint)
async def checkpoint(reader: QuickReader) -> Response:
    return await reader.json(RatingLedger.checkpoint)
