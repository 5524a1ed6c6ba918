"""Corrections, settings and lists, which need the admin token."""

from fastapi import Response
from pydantic import Field

from ....projections.answers.ratings import Replay
from ....projections.answers.writes import PeriodsClosed, Written
from ....projections.facade import RatingLedger
from ..access import ACTORS, Role
from ..dependencies import Reader, Writer
from .models import AsOf, Count, Edition, Id, Limit, NamesPlayers, RequestModel, SettingChanges, Time
from .routing import api_router

router = api_router(Role.ADMIN)


class Write(RequestModel):
    by: str = Field(default=ACTORS[Role.ADMIN], description="Who does this, for the log.")
    dry_run: bool = Field(default=False, description="Say who would move, and write nothing.")


class InPool(Write):
    pool: str = "main"


class Correction(Write):
    reason: str


class Void(Correction, InPool):
    match: Id | None = None
    tournament: str | None = Field(default=None, description="Withdraw this whole tournament instead.")
    on: Edition = None


@router.post("/void", summary="Make a match or a tournament not count", response_model=Written)
async def void(body: Void, writer: Writer) -> Response:
    return await writer.json(RatingLedger.void, **dict(body))


class Amend(Correction, InPool, NamesPlayers):
    match: Id
    sides: list[Id | list[Id]] | None = Field(default=None, description="In finishing order.")
    ranks: list[int] | None = None
    scores: list[float | None] | None = None
    advantage_to: int | None = Field(default=None, description="A side counted from 1, or 0 for nobody.")
    at: Time | None = None
    tournament: str | None = None
    weight: float | None = None
    left: list[Id] | None = Field(default=None, description="All who abandoned it. An empty list means nobody.")
    shares: dict[str, float] | None = Field(default=None, description="These replace all the earlier ones.")
    games: list[int] | None = None


@router.post("/amend", summary="Make a match count with other details", response_model=Written)
async def amend(body: Amend, writer: Writer) -> Response:
    return await writer.json(RatingLedger.amend, **dict(body))


class Hide(Correction, InPool, NamesPlayers):
    player: Id


@router.post("/hide", summary="Take a player off the lists", response_model=Written)
async def hide(body: Hide, writer: Writer) -> Response:
    return await writer.json(RatingLedger.hide, **dict(body))


class Annul(Correction, InPool, NamesPlayers):
    player: Id
    start: Time | None = None
    end: Time | None = None
    keep_losses: bool = Field(default=False, description="The matches in which they finished last still count.")


@router.post("/annul", summary="Make a player's matches in a date range not count", response_model=Written)
async def annul(body: Annul, writer: Writer) -> Response:
    return await writer.json(RatingLedger.annul, **dict(body))


class Adjust(Correction, InPool, NamesPlayers):
    player: Id
    points: float
    at: Time | None = None


@router.post("/adjust", summary="Add points to a rating", response_model=Written)
async def adjust(body: Adjust, writer: Writer) -> Response:
    return await writer.json(RatingLedger.adjust, **dict(body))


class Merge(Correction, NamesPlayers):
    duplicate: Id
    into: Id
    void_shared: bool = Field(default=False, description="Also void the matches that both were in.")
    rematches: bool = Field(default=False, description="Matches that would then say the same are different ones.")


@router.post("/merge", summary="Make two players one", response_model=Written)
async def merge(body: Merge, writer: Writer) -> Response:
    return await writer.json(RatingLedger.merge, **dict(body))


class Split(Correction, InPool, NamesPlayers):
    player: Id
    new: Id
    start: Time | None = None
    match: list[Id] = []


@router.post("/split", summary="Give some of a player's matches to another person", response_model=Written)
async def split(body: Split, writer: Writer) -> Response:
    return await writer.json(RatingLedger.split, **dict(body))


class Season(Correction, InPool):
    fraction: float = 0.0
    rd: float = 0.0
    at: Time | None = None


@router.post("/season", summary="Move every rating toward the initial one", response_model=Written)
async def season(body: Season, writer: Writer) -> Response:
    return await writer.json(RatingLedger.season, **dict(body))


class Undo(Correction):
    event: Count


@router.post("/undo", summary="Reverse a correction, seed, setting or import", response_model=Written)
async def undo(body: Undo, writer: Writer) -> Response:
    return await writer.json(RatingLedger.undo, **dict(body))


class Rename(Correction, NamesPlayers):
    player: Id
    name: str


@router.post("/rename", summary="Show a player under another name", response_model=Written)
async def rename(body: Rename, writer: Writer) -> Response:
    return await writer.json(RatingLedger.rename, **dict(body))


class Erase(Write, NamesPlayers):
    player: Id
    reason: str | None = None


@router.post("/erase", summary="Remove a person's names for good", response_model=Written)
async def erase(body: Erase, writer: Writer) -> Response:
    answer = await writer.json(RatingLedger.erase, wait=False, **dict(body))
    if not body.dry_run:
        await writer.finish_erasing()
    return answer


class Seed(InPool, NamesPlayers):
    player: Id
    rating: float
    rd: float | None = None
    volatility: float | None = None
    name: str | None = None
    reason: str | None = None


@router.post("/seed", summary="Set a player's values at their first match", response_model=Written)
async def seed(body: Seed, writer: Writer) -> Response:
    return await writer.json(RatingLedger.seed, **dict(body))


class NewPool(Write):
    pool: str
    settings: SettingChanges = Field(default={}, description="Those that are left out have their defaults.")


@router.post("/pools", summary="Open a pool", response_model=Written)
async def add_pool(body: NewPool, writer: Writer) -> Response:
    return await writer.json(RatingLedger.add_pool, **body.settings, **body.model_dump(exclude={"settings"}))


class Configure(InPool):
    settings: SettingChanges
    start: str | None = Field(default=None, description='A date, or "start" to re-rate all history.')
    reason: str | None = None


@router.post("/configure", summary="Change a pool's settings", response_model=Written)
async def configure(body: Configure, writer: Writer) -> Response:
    return await writer.json(RatingLedger.configure, **body.settings, **body.model_dump(exclude={"settings"}))


class Close(InPool):
    at: Time | None = None


@router.post("/close", summary="Close the periods that have ended", response_model=PeriodsClosed)
async def close_periods(body: Close, writer: Writer) -> Response:
    return await writer.json(RatingLedger.close_periods, **dict(body))


class Publish(InPool):
    as_of: str | None = None
    min_matches: Count = 0
    active_days: int | None = None
    conservative: bool = False
    replace: bool = Field(default=False, description="Take the place of that day's list. It needs a reason.")
    reason: str | None = None


@router.post("/publish", summary="Store the list as it stands", response_model=Written)
async def publish(body: Publish, writer: Writer) -> Response:
    return await writer.json(RatingLedger.publish, **dict(body))


class ReplayBody(RequestModel):
    settings: SettingChanges
    pool: str = "main"
    as_of: AsOf = None
    limit: Limit = 50


@router.post("/replay", summary="The list under other settings", response_model=Replay)
async def replay(body: ReplayBody, reader: Reader) -> Response:
    return await reader.json(RatingLedger.replay, **body.settings, **body.model_dump(exclude={"settings"}))
