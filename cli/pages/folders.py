"""Keeping a folder of generated files up to date, among files that somebody else put there."""

import re
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...ledger.connection import explained
from ...ledger.errors import InvalidError

RECORD = ".rating-ledger-files"  # the names of those that were written, one to a line
_PLAIN = re.compile(r"([a-z]+/)?[a-z0-9-]+\.[a-z]+")


def renew(folder: Path, files: Iterable[tuple[str, str]]) -> tuple[int, int]:
    """Write these names and contents, and remove what was written last time and is not among them.

    Nothing changes until all are made. Returns how many were written, and how many removed.
    """
    with explained(folder):
        if not folder.is_dir() and (folder.exists() or not folder.parent.is_dir()):
            raise InvalidError(f"{folder} cannot be used. Name a folder, or a new one within a folder that exists.")
        old = _recorded(folder)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder if folder.is_dir() else folder.parent) as scratch:
            drafts: dict[str, Path] = {}
            for name, content in files:
                _check_free(folder, name, old)
                drafts[name] = Path(scratch, str(len(drafts)))
                drafts[name].write_text(content, "utf-8")
            folder.mkdir(exist_ok=True)
            _record(folder, old | drafts.keys(), Path(scratch))  # first, so that an interruption disowns no file
            for name, draft in drafts.items():
                (folder / name).parent.mkdir(exist_ok=True)
                draft.replace(folder / name)
            stale = [folder / name for name in old - drafts.keys() if (folder / name).is_file()]
            for file in stale:
                file.unlink()
            _record(folder, drafts, Path(scratch))
        return len(drafts), len(stale)


def _check_free(folder: Path, name: str, ours: set[str]) -> None:
    file = folder / name
    in_the_way = file.parent if file.parent.is_file() else file
    if in_the_way.exists() and not (in_the_way == file and name in ours):
        raise InvalidError(
            f"{in_the_way} was not written by this command, and would be overwritten. Move it, or name another folder."
        )


def _recorded(folder: Path) -> set[str]:
    """The record may have been edited, and must never lead out of the folder."""
    with suppress(FileNotFoundError):
        names = (folder / RECORD).read_text("utf-8", errors="replace").splitlines()
        return {name for name in names if _PLAIN.fullmatch(name)}
    return set()


def _record(folder: Path, names: Iterable[str], scratch: Path) -> None:
    draft = scratch / RECORD
    draft.write_text("".join(f"{name}\n" for name in sorted(names)), "utf-8")
    draft.replace(folder / RECORD)
