"""Writing the file that a user names with -o."""

import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from ...ledger.connection import explained
from ...ledger.errors import InvalidError


def check(file: Path, *suffixes: str) -> None:
    """Call it before the work, so that a slip costs no time."""
    if suffixes and file.suffix.lower() not in suffixes:
        raise InvalidError(f"{file} should end in {' or '.join(suffixes)}. Give another name.")
    with explained(file):
        if not file.parent.is_dir() or (file.exists() and not file.is_file()):
            raise InvalidError(f"{file} cannot be written. Name a file in a folder that exists.")
        if file.exists():
            with file.open("rb") as old:
                if old.read(16) == b"SQLite format 3\0":
                    raise InvalidError(f"{file} is a database, and is never overwritten. Give another name.")


@contextmanager
def drafted(file: Path) -> Generator[Path]:
    """Yield a path to write to, which takes the place of `file` only if the block succeeds."""
    check(file)
    with explained(file), tempfile.TemporaryDirectory(dir=file.parent) as folder:
        draft = Path(folder, "draft")
        yield draft
        draft.replace(file)


def save(file: Path, content: str) -> None:
    with drafted(file) as draft:
        draft.write_text(content, "utf-8")
