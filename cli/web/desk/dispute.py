"""A member disputes a match. Only officers see the notes."""

from fastapi import Response

from ....ledger.errors import LedgerError
from ....projections.facade import RatingLedger
from ..access import Role
from ..dependencies import Reader, Writer
from ..site.frame import Reply
from .routing import CurrentScreen, desk_router
from .screens import MENDABLE, Screen
from .wording import FormWording

router = desk_router(Role.WRITER)


@router.get("/dispute")
async def dispute_page(match: str, screen: CurrentScreen, reader: Reader) -> Response:
    return (await reader.run(_page, screen, match)).response()


@router.post("/dispute")
async def dispute(match: str, screen: CurrentScreen, writer: Writer) -> Response:
    return (await writer.run(_dispute, screen, match)).response()


def _dispute(ledger: RatingLedger, screen: Screen, match: str) -> Reply:
    try:  # the same note again changes nothing
        ledger.dispute(match, note=screen.given.get("note", ""), pool=screen.pool(ledger), by=screen.actor(ledger))
    except MENDABLE as refusal:
        return _page(ledger, screen, match, refusal)
    return _page(ledger, screen, match, sent=True)


def _page(
    ledger: RatingLedger, screen: Screen, match: str, refusal: LedgerError | None = None, *, sent: bool = False
) -> Reply:
    pool = screen.pool(ledger)
    disputes = ledger.disputes(match=match, pool=pool, settled=True, all=True).disputes
    if not (screen.session and screen.session.is_officer):
        disputes = [each.public() for each in disputes]
    about = {"match": ledger.match(match, pool=pool).match, "disputes": disputes}
    return screen.page(ledger, "dispute.html", refusal, sent=sent, worded=FormWording(), **about)
