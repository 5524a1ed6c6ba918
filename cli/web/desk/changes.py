"""The routes of an officer's changes."""

from collections.abc import Mapping

from fastapi import Request, Response
from starlette.datastructures import UploadFile

from ....ledger.errors import InvalidError, LedgerError, NotFoundError
from ....projections.facade import RatingLedger
from ..access import Role
from ..dependencies import Reader, Writer
from ..site.frame import Reply
from . import club_jobs, confirming, match_jobs, player_jobs
from .job import Job
from .routing import CurrentScreen, desk_router
from .screens import MENDABLE, Screen
from .sheets import SHEETS
from .uploads import Uploads
from .wording import FormWording

JOBS: dict[str, type[Job]] = {
    "void": match_jobs.VoidJob,
    "amend": match_jobs.AmendJob,
    "withdraw": match_jobs.WithdrawJob,
    "dismiss": match_jobs.DismissJob,
    "settle": match_jobs.SettleJob,
    "adjust": player_jobs.AdjustJob,
    "annul": player_jobs.AnnulJob,
    "merge": player_jobs.MergeJob,
    "split": player_jobs.SplitJob,
    "rename": player_jobs.RenameJob,
    "hide": player_jobs.HideJob,
    "erase": player_jobs.EraseJob,
    "seed": player_jobs.SeedJob,
    "member": player_jobs.MemberJob,
    "undo": club_jobs.UndoJob,
    "publish": club_jobs.PublishJob,
    "close": club_jobs.CloseJob,
    "season": club_jobs.SeasonJob,
    "title": club_jobs.TitleJob,
    "settings": club_jobs.SettingsJob,
    "fields": club_jobs.FieldsJob,
    "category": club_jobs.CategoryJob,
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
    if kind is player_jobs.EraseJob and "confirm" in screen.given:
        await writer.finish_erasing()
    return page.response()


@router.get("/upload")
async def upload_page(screen: CurrentScreen, reader: Reader) -> Response:
    return (await reader.run(_upload_form, screen)).response()


def _upload_form(ledger: RatingLedger, screen: Screen, refusal: LedgerError | None = None) -> Reply:
    return screen.page(ledger, "upload.html", refusal, worded=FormWording())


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
