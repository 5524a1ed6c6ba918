"""The desk, and the lists from which an officer picks something to change."""

from typing import Annotated, Any

from fastapi import Query, Response

from ....ledger import events
from ....projections.facade import RatingLedger
from ..access import Role
from ..dependencies import Reader
from .changes import JOBS
from .lookups import suggestions
from .routing import CurrentScreen, desk_router
from .screens import MENDABLE, Page, Screen
from .wording import Wording

_ROWS = 50
_ON_THE_DESK = 10
_DEEPEST = 5_000  # entries of the history, each page of which reads all the later ones
_UNDOABLE = [name for name, kind in events.TYPES.items() if issubclass(kind, events.Correction)]
_CHANGES = [*_UNDOABLE, events.Erased.type, events.Published.type]

Offset = Annotated[int, Query(ge=0, le=10_000_000)]

router = desk_router(Role.ADMIN)


@router.get("/desk")
async def desk_page(screen: CurrentScreen, reader: Reader) -> Response:
    return (await reader.run(_desk, screen)).response()


def _desk(ledger: RatingLedger, screen: Screen) -> Page:
    pool = screen.pool(ledger)
    duplicates = ledger.duplicates(limit=_ROWS + 1)
    return screen.page(
        ledger,
        "desk.html",
        status=ledger.status(pool=pool).pools[0],
        disputes=ledger.disputes(pool=pool, limit=_ROWS),
        disputes_in={name: ledger.disputes(pool=name, limit=1).total for name in ledger.pools()},
        late=ledger.log(pool=pool, exceptions=True, types=[events.Played.type], limit=_ON_THE_DESK),
        duplicates=duplicates,
        rows=_ROWS,
        due=ledger.lists(pool=pool).due,
        jobs=JOBS,
    )


@router.get("/correct")
async def matches_page(screen: CurrentScreen, reader: Reader, offset: Offset = 0) -> Response:
    return (await reader.run(_matches, screen, offset)).response()


def _matches(ledger: RatingLedger, screen: Screen, offset: int) -> Page:
    given, found, refusal = screen.given, None, None
    players = [name for name in (given.get("player"), given.get("other")) if name]
    try:
        found = ledger.matches(*players, as_of=given.get("day") or None, pool=screen.pool(ledger), offset=offset)
    except MENDABLE as error:
        refusal = error
    return screen.page(ledger, "correct.html", refusal, found=found, **_listing(ledger, screen, offset))


@router.get("/journal")
async def journal_page(
    screen: CurrentScreen, reader: Reader, offset: Annotated[int, Query(ge=0, le=_DEEPEST)] = 0
) -> Response:
    return (await reader.run(_journal, screen, offset)).response()


def _journal(ledger: RatingLedger, screen: Screen, offset: int) -> Page:
    given, found, refusal = screen.given, None, None
    types = () if given.get("show") == "all" else _CHANGES
    try:
        found = ledger.log(player=given.get("player") or None, types=types, limit=offset + _ROWS)
    except MENDABLE as error:
        refusal = error
    return screen.page(
        ledger,
        "journal.html",
        refusal,
        found=found,
        undoable=_UNDOABLE,
        deepest=_DEEPEST,
        **_listing(ledger, screen, offset),
    )


@router.get("/roster")
async def roster_page(screen: CurrentScreen, reader: Reader, offset: Offset = 0) -> Response:
    return (await reader.run(_roster, screen, offset)).response()


def _roster(ledger: RatingLedger, screen: Screen, offset: int) -> Page:
    if text := screen.given.get("player", "").strip():
        found = ledger.find_players(text, limit=_ROWS)
        members, more = [ledger.member(who.player, typed=False) for who in found.players], found.more
        members = members or ([ledger.member(text)] if ledger.knows(text) else [])
    else:
        listed = ledger.list_members(limit=_ROWS, offset=offset)
        members, more = listed.members, listed.total > offset + _ROWS
    return screen.page(ledger, "roster.html", members=members, more=more, **_listing(ledger, screen, offset))


def _listing(ledger: RatingLedger, screen: Screen, offset: int) -> dict[str, Any]:
    return {"offset": offset, "rows": _ROWS, "suggested": suggestions(ledger), "worded": Wording({}, screen.link)}
