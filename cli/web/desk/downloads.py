"""A backup of the ledger, and a player's report."""

import secrets
from datetime import date
from pathlib import Path
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import FileResponse, HTMLResponse
from starlette.background import BackgroundTask

from ....projections.facade import RatingLedger
from ..access import Role
from ..dependencies import Reader
from .lookups import suggestions
from .routing import CurrentScreen, desk_router
from .screens import MENDABLE, Page, Screen
from .wording import Wording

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


@router.get("/report")
async def report(screen: CurrentScreen, reader: Reader) -> Response:
    made = await reader.run(_report, screen)
    if isinstance(made, Page):
        return made.response()
    name = quote(f"{screen.given['player']}.html", safe="")
    return HTMLResponse(made, headers={"content-disposition": f"attachment; filename*=utf-8''{name}"})


def _report(ledger: RatingLedger, screen: Screen) -> str | Page:
    """The report, or else the form that asks for it."""
    from ...pages.report import report  # matplotlib is slow to import

    given, refusal = screen.given, None
    try:
        if player := given.get("player"):
            return report(ledger, player, match=None, private="reasons" in given, pool=screen.pool(ledger))
    except MENDABLE as error:
        refusal = error
    return screen.page(
        ledger, "report_form.html", refusal, suggested=suggestions(ledger), worded=Wording({}, screen.link)
    )
