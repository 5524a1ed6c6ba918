"""The desk, and the lists from which an officer picks something to change."""

from typing import Annotated, Any

from fastapi import Query, Response

from ....ledger import events
from ....projections.answers.audit import Log
from ....projections.facade import RatingLedger
from ..access import Role
from ..dependencies import Reader
from ..site.frame import Reply
from .changes import JOBS
from .lookups import suggestions
from .routing import CurrentScreen, desk_router
from .screens import MENDABLE, Screen
from .wording import FormWording

_ROWS = 50
_ON_THE_DESK = 10
_MOST_PAIRS = 1_000
_DEEPEST = 5_000  # entries of the history, each page of which reads all the later ones
_UNDOABLE = [name for name, kind in events.TYPES.items() if issubclass(kind, events.Correction)]
_CHANGES = [*_UNDOABLE, events.Erased.type, events.Published.type]

Offset = Annotated[int, Query(ge=0, le=10_000_000)]

router = desk_router(Role.ADMIN)


@router.get("/desk")
async def desk_page(screen: CurrentScreen, reader: Reader) -> Response:
    return (await reader.run(_desk, screen)).response()


def _desk(ledger: RatingLedger, screen: Screen) -> Reply:
    pool = screen.pool(ledger)
    duplicates, lists = ledger.duplicates(limit=_MOST_PAIRS), ledger.lists(pool=pool)
    return screen.page(
        ledger,
        "desk.html",
        status=ledger.status(pool=pool).pools[0],
        disputes=ledger.disputes(pool=pool, limit=_ROWS),
        disputes_in={name: ledger.disputes(pool=name, limit=1).total for name in ledger.pools()},
        late=_late(ledger, pool, after=max((each.event for each in lists.lists), default=0)),
        duplicates=duplicates,
        rows=_ROWS,
        due=lists.due,
        lists=[each for each in lists.lists if not each.replaced_by],
        categories=ledger.categories().categories,
        jobs=JOBS,
    )


def _late(ledger: RatingLedger, pool: str, after: int) -> Log:
    """The latest of the late results that came after an event, without those that have been voided."""
    late = ledger.log(pool=pool, exceptions=True, types=[events.Played.type], limit=_ON_THE_DESK)
    recent = [entry for entry in late.events if entry.event > after]
    voids = ledger.log(pool=pool, types=[events.Voided.type], after=recent[0].event, all=True).events if recent else []
    voided = {void.payload["match"] for void in voids if not void.undone_by}
    more = late.more and recent == late.events
    return Log(events=[entry for entry in recent if entry.event not in voided], more=more)


@router.get("/correct")
async def matches_page(screen: CurrentScreen, reader: Reader, offset: Offset = 0) -> Response:
    return (await reader.run(_matches, screen, offset)).response()


def _matches(ledger: RatingLedger, screen: Screen, offset: int) -> Reply:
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


def _journal(ledger: RatingLedger, screen: Screen, offset: int) -> Reply:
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


def _roster(ledger: RatingLedger, screen: Screen, offset: int) -> Reply:
    if text := screen.given.get("player", "").strip():
        found = ledger.find_players(text, limit=_ROWS)
        members, more = [ledger.member(who.player, typed=False) for who in found.players], found.more
        members = members or ([ledger.member(text)] if ledger.knows(text) else [])
    else:
        listed = ledger.list_members(limit=_ROWS, offset=offset)
        members, more = listed.members, listed.total > offset + _ROWS
    return screen.page(ledger, "roster.html", members=members, more=more, **_listing(ledger, screen, offset))


def _listing(ledger: RatingLedger, screen: Screen, offset: int) -> dict[str, Any]:
    return {"offset": offset, "rows": _ROWS, "suggested": suggestions(ledger), "worded": FormWording(link=screen.link)}
