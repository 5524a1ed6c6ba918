"""Tournaments, members and disputes."""

from typing import Annotated, Self

from fastapi import Query, Response
from pydantic import Field, model_validator

from ....projections.answers.disputes import Disputes, Duplicates
from ....projections.answers.members import Categories, Member, MemberFieldList, Members, MemberWritten
from ....projections.answers.tournaments import TournamentReport, Tournaments
from ....projections.answers.writes import Written
from ....projections.facade import RatingLedger
from ..access import ACTORS, Role
from ..dependencies import CurrentVisitor, Reader, Writer
from .admin import Write
from .answers import shown_to
from .models import Conditions, Count, Edition, Id, Limit, NamesPlayers, Paged, RequestModel, When
from .routing import api_router

router, member_router, officer_router = api_router(), api_router(Role.WRITER), api_router(Role.ADMIN)


class TournamentsQuery(When, NamesPlayers, Paged):
    player: str | None = Field(default=None, description="Only those that this player was in.")
    search: str | None = Field(default=None, description="Only those with this in their name.")
    since: str | None = None


@router.get("/tournaments", summary="Tournaments, the latest first", response_model=Tournaments)
async def tournaments(query: Annotated[TournamentsQuery, Query()], reader: Reader) -> Response:
    return await reader.json(RatingLedger.tournaments, **dict(query))


class TournamentQuery(When):
    name: str
    on: Edition = None


@router.get("/tournament", summary="What a tournament did to each rating", response_model=TournamentReport)
async def tournament(query: Annotated[TournamentQuery, Query()], reader: Reader) -> Response:
    return await reader.json(RatingLedger.tournament, **dict(query))


class MembersQuery(Paged):
    where: Conditions = []


@officer_router.get("/members", summary="The members, with all their fields", response_model=Members)
async def list_members(query: Annotated[MembersQuery, Query()], reader: Reader) -> Response:
    return await reader.json(RatingLedger.list_members, **dict(query))


class MemberQuery(NamesPlayers):
    player: str


@router.get(
    "/member",
    name="member",
    summary="A member's fields: without the admin token, the public ones",
    response_model=Member,
)
async def get_member(query: Annotated[MemberQuery, Query()], reader: Reader, visitor: CurrentVisitor) -> Response:
    return await reader.json(RatingLedger.member, public=visitor.role < Role.ADMIN, **dict(query))


class MemberBody(Write, NamesPlayers):
    player: Id
    set: dict[str, str | int | float | None] = Field(default={}, description="Null clears a field.")
    alias: list[Id] = Field(default=[], description="Further keys.")
    drop_alias: list[Id] = Field(default=[], description="Further keys that are no longer theirs.")
    reason: str | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.set and not self.alias and not self.drop_alias:
            raise ValueError("give `set`, `alias` or `drop_alias`")
        return self


@officer_router.post(
    "/member", name="member", summary="Set a member's fields and further keys", response_model=MemberWritten
)
async def update_member(body: MemberBody, writer: Writer) -> Response:
    return await writer.json(RatingLedger.member, **dict(body))


@router.get("/fields", summary="The members' fields", response_model=MemberFieldList)
async def fields(reader: Reader, visitor: CurrentVisitor) -> Response:
    return await reader.json(RatingLedger.fields, public=visitor.role < Role.ADMIN)


class FieldsBody(Write):
    public: list[str] = []
    private: list[str] = []


@officer_router.post("/fields", summary="Make fields public or private", response_model=Written)
async def show_fields(body: FieldsBody, writer: Writer) -> Response:
    return await writer.json(RatingLedger.show_fields, **dict(body))


@router.get("/categories", summary="The category lists", response_model=Categories)
async def categories(reader: Reader, visitor: CurrentVisitor) -> Response:
    return await reader.json(RatingLedger.categories, public=visitor.role < Role.ADMIN)


class CategoryBody(Write):
    name: str
    where: Conditions = []
    remove: bool = False
    reason: str | None = None


@officer_router.post("/category", summary="Define or remove a category", response_model=Written)
async def category(body: CategoryBody, writer: Writer) -> Response:
    return await writer.json(RatingLedger.category, **dict(body))


class DisputeBody(RequestModel):
    match: Id
    note: str = Field(description="What is wrong. Only the admin token sees it.")
    pool: str = "main"


@member_router.post("/dispute", summary="Say that a match is wrong", response_model=Written)
async def dispute(body: DisputeBody, writer: Writer) -> Response:
    return await writer.json(RatingLedger.dispute, by=ACTORS[writer.visitor.role], **dict(body))


class DisputesQuery(Paged):
    pool: str = "main"
    match: str | None = None
    settled: bool = Field(default=False, description="Also those that were corrected or dismissed.")


@router.get("/disputes", summary="The open disputes", response_model=Disputes)
async def disputes(query: Annotated[DisputesQuery, Query()], reader: Reader, visitor: CurrentVisitor) -> Response:
    return await reader.json(_disputes, query, visitor.role)


def _disputes(ledger: RatingLedger, query: DisputesQuery, role: Role) -> Disputes:
    found = ledger.disputes(**dict(query))
    found.disputes = shown_to(role, found.disputes)
    return found


class ResolveBody(Write):
    dispute: Count
    correction: Count | None = Field(default=None, description="The event that put the match right.")
    dismiss: bool = False
    reason: str | None = None


@officer_router.post("/resolve", summary="End a dispute", response_model=Written)
async def resolve(body: ResolveBody, writer: Writer) -> Response:
    return await writer.json(RatingLedger.resolve, **dict(body))


class DuplicatesQuery(RequestModel):
    limit: Limit = 50


@officer_router.get("/duplicates", summary="Players who may be one person", response_model=Duplicates)
async def duplicates(query: Annotated[DuplicatesQuery, Query()], reader: Reader) -> Response:
    return await reader.json(RatingLedger.duplicates, **dict(query))
