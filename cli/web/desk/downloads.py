"""A backup of the ledger, a rating list, and a player's report."""

import secrets
from datetime import date
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from ....projections.facade import RatingLedger
from ...pages import noticeboard
from ..access import Role
from ..dependencies import Reader
from ..site.frame import Reply
from .lookups import suggestions
from .routing import CurrentScreen, desk_router
from .screens import MENDABLE, Screen
from .wording import FormWording

router = desk_router(Role.ADMIN)


@router.post("/backup")
async def backup(request: Request, reader: Reader) -> Response:
    copy: Path = request.state.scratch / secrets.token_hex(16)
    try:
        name = await reader.run(_back_up, copy)
    except BaseException:
        copy.unlink(missing_ok=True)
        raise
    return FileResponse(
        copy, filename=name, media_type="application/vnd.sqlite3", background=BackgroundTask(copy.unlink)
    )


def _back_up(ledger: RatingLedger, copy: Path) -> str:
    """Returns the name to offer it under."""
    ledger.backup(copy)
    return f"{ledger.path.stem}-{date.today()}{ledger.path.suffix}"


@router.get("/noticeboard")
async def rating_list(screen: CurrentScreen, reader: Reader, kind: Literal["html", "csv"] = "html") -> Response:
    content = await reader.run(_rating_list, screen, kind)
    return _attachment(content, f"ratings-{screen.given.get('published') or date.today()}.{kind}", f"text/{kind}")


def _rating_list(ledger: RatingLedger, screen: Screen, kind: str) -> str | bytes:
    asked: dict[str, Any] = {name: screen.given.get(name) or None for name in ("published", "category")}
    asked |= {"pool": screen.pool(ledger), "where": (), "min_matches": 0, "active_days": None}
    board = ledger.leaderboard(all=True, **asked)
    return noticeboard.as_spreadsheet(board) if kind == "csv" else noticeboard.as_page(ledger, board, asked)


def _attachment(content: str | bytes, name: str, media_type: str) -> Response:
    disposition = f"attachment; filename*=utf-8''{quote(name, safe='')}"
    return Response(content, media_type=media_type, headers={"content-disposition": disposition})


@router.get("/report")
async def report(screen: CurrentScreen, reader: Reader) -> Response:
    made = await reader.run(_report, screen)
    if isinstance(made, Reply):
        return made.response()
    return _attachment(made, f"{screen.given['player']}.html", "text/html")


def _report(ledger: RatingLedger, screen: Screen) -> str | Reply:
    """The report, or else the form that asks for it."""
    from ...pages.report import report  # matplotlib is slow to import

    given, refusal = screen.given, None
    try:
        if player := given.get("player"):
            return report(ledger, player, match=None, private="reasons" in given, pool=screen.pool(ledger))
    except MENDABLE as error:
        refusal = error
    return screen.page(
        ledger, "report_form.html", refusal, suggested=suggestions(ledger), worded=FormWording(link=screen.link)
    )
