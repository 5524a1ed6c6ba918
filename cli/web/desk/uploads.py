"""Uploaded sheets, which are kept for an hour so that they can be previewed and confirmed."""

import asyncio
import secrets
import shutil
from pathlib import Path, PureWindowsPath

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from ....ledger.errors import InvalidError, NotFoundError

MOST_UPLOAD = 25_000_000  # bytes
TOO_LARGE = f"That is too much to send at once. A sheet may have {MOST_UPLOAD // 1_000_000} MB."
_MOST_KEPT = 20
_SECONDS_KEPT = 3600


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._kept: dict[str, Path] = {}  # the oldest first

    async def keep(self, upload: UploadFile) -> str:
        """Returns its id. The file keeps its name, by which the ledger knows it next week."""
        id, name = secrets.token_hex(16), PureWindowsPath(upload.filename or "").name  # takes either kind of slash
        path = self._folder / id / name
        path.parent.mkdir()
        self._kept[id] = path.parent
        asyncio.get_running_loop().call_later(_SECONDS_KEPT, self._drop, id)
        if len(self._kept) > _MOST_KEPT:
            self._drop(next(iter(self._kept)))
        try:
            await run_in_threadpool(path.write_bytes, await upload.read())
        except (OSError, ValueError):
            raise InvalidError(
                "The file could not be kept. Give it a plainer name, or make room on the disk."
            ) from None
        return id

    def path(self, id: str) -> Path:
        if id not in self._kept:
            raise NotFoundError("That sheet is no longer kept. Upload it again.")
        (path,) = self._kept[id].iterdir()
        return path

    def _drop(self, id: str) -> None:
        if folder := self._kept.pop(id, None):
            shutil.rmtree(folder, ignore_errors=True)
