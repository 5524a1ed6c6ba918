"""The routes of an officer's changes."""

from collections.abc import Mapping

from fastapi import Request, Response
from starlette.datastructures import UploadFile

from ....ledger.errors import InvalidError, LedgerError, NotFoundError
from ....projections.facade import RatingLedger
from ..access import Role
from ..dependencies import Reader, Writer
from . import club_jobs, confirming, match_jobs, player_jobs
from .job import Job
from .routing import CurrentScreen, desk_router
from .screens import MENDABLE, Reply, Screen
from .sheets import SHEETS
from .uploads import Uploads
from .wording import Wording

JOBS: dict[str, type[Job]] = {
    "void": match_jobs.Void,
    "amend": match_jobs.Amend,
    "withdraw": match_jobs.Withdraw,
    "dismiss": match_jobs.Dismiss,
    "settle": match_jobs.Settle,
    "adjust": player_jobs.Adjust,
    "annul": player_jobs.Annul,
    "merge": player_jobs.Merge,
    "split": player_jobs.Split,
    "rename": player_jobs.Rename,
    "hide": player_jobs.Hide,
    "erase": player_jobs.Erase,
    "seed": player_jobs.Seed,
    "member": player_jobs.Member,
    "undo": club_jobs.Undo,
    "publish": club_jobs.Publish,
    "close": club_jobs.Close,
    "season": club_jobs.Season,
    "title": club_jobs.Title,
    "settings": club_jobs.Settings,
    "fields": club_jobs.Fields,
    "category": club_jobs.Category,
}

router = desk_router(Role.ADMIN)


def _kind(kinds: Mapping[str, type[Job]], screen: Screen) -> type[Job]:
    if kind := kinds.get(screen.given.get("job", "")):
        return kind
    raise NotFoundError("There is no such form. Choose one on the desk.")


@router.get("/change")
async def change_page(screen: CurrentScreen, reader: Reader) -> Response:
    return (await reader.run(confirming.opened, screen, _kind(JOBS, screen))).response()


@router.post("/change")
async def change(screen: CurrentScreen, writer: Writer) -> Response:
    kind = _kind(JOBS, screen)
    page = await writer.run(confirming.sent, screen, kind)
    if kind is player_jobs.Erase and "confirm" in screen.given:
        await writer.finish_erasing()
    return page.response()


@router.get("/upload")
async def upload_page(screen: CurrentScreen, reader: Reader) -> Response:
    return (await reader.run(_upload_form, screen)).response()


def _upload_form(ledger: RatingLedger, screen: Screen, refusal: LedgerError | None = None) -> Reply:
    return screen.page(ledger, "upload.html", refusal, worded=Wording())


@router.post("/upload")
async def upload(request: Request, screen: CurrentScreen, writer: Writer) -> Response:
    uploads: Uploads = request.state.uploads
    given, file = screen.given, (await request.form()).get("file")
    try:
        if isinstance(file, UploadFile) and file.filename:
            given["upload"] = await uploads.keep(file)
        if "upload" not in given:
            raise InvalidError("Choose a file.")
        path = uploads.path(given["upload"])
    except MENDABLE as refusal:
        return (await writer.run(_upload_form, screen, refusal)).response()
    given["path"], given["file_name"] = str(path), path.name
    return (await writer.run(confirming.sent, screen, _kind(SHEETS, screen))).response()
