"""Making a new file, which appears whole and durable or not at all, and never takes the place of another."""

import errno
import os
import secrets
import sqlite3
import sys
from collections.abc import Callable, Generator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from .connection import connect, explained, migrate
from .errors import ConflictError, InvalidError

_SIDE_FILES = ("-wal", "-shm", "-journal")


def refuse_existing(path: Path) -> None:
    if str(path) == ":memory:":
        raise InvalidError("A ledger is always a file, so it cannot be :memory:. Use a path in a temporary folder.")
    if os.path.lexists(path):
        raise ConflictError(f"{path} already exists, and is never overwritten. Choose another name.")
    if (log := Path(f"{path}-wal")).exists() and log.stat().st_size:  # SQLite would apply it to the new file
        raise ConflictError(f"{log} is the log of an earlier ledger. Move it with that ledger, or delete it.")


@contextmanager
def new_file(path: Path, mode: int = 0o666) -> Generator[Path]:
    """Yield an empty file that takes the name `path` once the block succeeds, and otherwise vanishes."""
    with explained(path):
        refuse_existing(path)
        draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.tmp")
        draft.touch(mode, exist_ok=False)
        try:
            yield draft
            with draft.open("rb+") as file:
                _sync(file.fileno())
            refuse_existing(path)
            for suffix in _SIDE_FILES:  # of a deleted ledger, which another program may still have open
                Path(f"{path}{suffix}").unlink(missing_ok=True)
            try:
                os.link(draft, path)  # unlike a rename, this never replaces a file that appeared meanwhile
            except OSError:  # that happened, or the file system has no links
                refuse_existing(path)
                draft.rename(path)
            _sync_folder(path.parent)
        finally:
            for suffix in ("", *_SIDE_FILES):
                Path(f"{draft}{suffix}").unlink(missing_ok=True)


@contextmanager
def new_ledger(path: Path) -> Generator[sqlite3.Connection]:
    """Yield a database with the current schema and no events, as for `new_file`."""
    with new_file(path) as draft:
        conn = connect(draft, draft=True)
        with closing(conn):
            migrate(conn)
            yield conn
            conn.execute("PRAGMA journal_mode = WAL").fetchall()


def copy(path: Path, conn: sqlite3.Connection, target: Path, progress: Callable[[int, int], None]) -> None:
    """Copy what a transaction sees to a new file, which is no more open to others than the original."""
    mode = path.stat().st_mode & 0o777 | 0o200
    with new_file(target, mode) as draft, closing(connect(draft, draft=True)) as duplicate:
        duplicate.execute("PRAGMA locking_mode = EXCLUSIVE")  # it then needs no shared memory, which a share lacks
        conn.backup(duplicate, pages=20_000, progress=lambda _, left, pages: progress(pages - left, pages))
        duplicate.execute("PRAGMA journal_mode = WAL").fetchall()


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":  # where fsync leaves the data in the drive's own cache
        import fcntl

        with suppress(OSError):  # some file systems offer only fsync
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    os.fsync(descriptor)


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # a share has no folders to synchronise
                raise
        finally:
            os.close(descriptor)
