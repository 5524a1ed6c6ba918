"""Opening, creating and locking the SQLite file."""

import os
import re
import shutil
import sqlite3
import time
from collections.abc import Generator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .advice import Remedy, call
from .errors import StorageError
from .events import APPLICATION_ID, DECISIONS, FORMAT, POOL

PathLike = str | os.PathLike[str]

PATIENCE = 3600  # seconds to wait for another writer, which may be a long import
_PATIENCE_WITH_READERS = 120  # seconds
# The last is how Python reports an SQLite message that quotes damaged bytes.
FAILURES = (sqlite3.Error, OSError, UnicodeDecodeError)
_ACCESS_IGNORES_ACLS = os.name == "nt"
# Whether either index of the events lacks a decision where it belongs, or holds something more.
_UNINDEXED = f"""SELECT count(*) != total(
        EXISTS (SELECT 1 FROM events INDEXED BY decisions WHERE {DECISIONS} AND number = own)
        AND EXISTS (SELECT 1 FROM events INDEXED BY decisions_by_type
            WHERE {DECISIONS} AND type = kind AND {POOL} IS pool AND number = own))
    OR count(*) != (SELECT count(*) FROM events INDEXED BY decisions WHERE {DECISIONS})
    OR count(*) != (SELECT count(*) FROM events INDEXED BY decisions_by_type WHERE {DECISIONS})
    FROM (SELECT number AS own, type AS kind, {POOL} AS pool FROM events NOT INDEXED WHERE {DECISIONS})"""


def writable(path: Path) -> bool:
    allowed = os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)
    return allowed and (not _ACCESS_IGNORES_ACLS or _opens_for_writing(path))


def _opens_for_writing(path: Path) -> bool:
    """Only for Windows: elsewhere, closing a file would drop the locks that SQLite holds on it."""
    try:
        path.open("rb+").close()
    except PermissionError:
        return False
    return True


def uri(path: Path) -> str:
    """SQLite takes no host name, so that of a share goes into the path."""
    return re.sub(r"^file://(?!/)", "file:////", path.as_uri())


def fingerprint(path: Path) -> tuple[int, bool]:
    """Changes when somebody writes to a file that we can only read."""
    return path.stat().st_mtime_ns, Path(f"{path.resolve()}-wal").exists()


def connect(path: Path, *, draft: bool = False) -> sqlite3.Connection:
    """A `draft` is private to this process and worthless until it is finished, so it needs no durability."""
    # Without a write-ahead log to read, a reader must not try to create one.
    mode = "mode=rw" if writable(path) else "mode=ro" if fingerprint(path)[1] else "immutable=1"
    if mode == "mode=ro" and not Path(f"{path.resolve()}-shm").exists():
        return _copied_with_its_log(path.resolve())
    conn = _open(path, mode)
    try:
        for pragma in (
            "synchronous = OFF" if draft else "synchronous = FULL",
            "fullfsync = ON",
            "wal_autocheckpoint = 0",  # see `checkpoint`
            "journal_size_limit = 33554432",
            "cache_size = -32768",
            "secure_delete = OFF",  # erasure rewrites the file instead
        ):
            patiently(conn, f"PRAGMA {pragma}")
        if draft:
            conn.execute("PRAGMA journal_mode = MEMORY")
    except BaseException:
        conn.close()
        raise
    return conn


def _open(path: Path, mode: str) -> sqlite3.Connection:
    # A short timeout in a loop, because SQLite's own wait ignores Ctrl-C.
    return sqlite3.connect(
        f"{uri(path.resolve())}?{mode}", timeout=1.0, uri=True, isolation_level=None, check_same_thread=False
    )


def _copied_with_its_log(path: Path) -> sqlite3.Connection:
    """SQLite reads a log only through an index, which it cannot make beside a file that is read-only."""
    with TemporaryDirectory() as folder:
        duplicate = Path(folder, "ledger")
        for suffix in ("", "-wal"):
            shutil.copyfile(f"{path}{suffix}", f"{duplicate}{suffix}")
        return private_copy(connect(duplicate))


def patiently(conn: sqlite3.Connection, sql: str) -> sqlite3.Cursor:
    """Run a statement that may have to wait for another connection."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return conn.execute(sql)
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.001)


@contextmanager
def writers_held_off(path: Path) -> Generator[sqlite3.Connection | None]:
    """Yield a second connection that holds the write lock, or None if somebody else keeps it for long."""
    # It writes nothing, so it needs none of the settings, which would have it read the whole schema.
    with closing(_open(path, "mode=rw")) as guard:
        with suppress(sqlite3.OperationalError):
            guard.execute("BEGIN IMMEDIATE")
        yield guard if guard.in_transaction else None


def checkpoint(path: Path, conn: sqlite3.Connection) -> bool:
    """Move the write-ahead log into the file, and say whether that was possible.

    Older SQLite can corrupt a file when a checkpoint races a commit, so the write lock is held meanwhile.
    What was committed is safe in the log either way.
    """
    with suppress(sqlite3.Error, OSError), writers_held_off(path) as guard:
        return bool(guard and conn.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall())
    return False


def first_damage(conn: sqlite3.Connection) -> str | None:
    """What SQLite's own checks of the file find.

    Its full check takes three times as long, most of it to compare the events with their two small indexes.
    """
    if patiently(conn, "PRAGMA user_version").fetchone()[0] < FORMAT:  # read-only, so with other indexes
        return _found_by(conn, "integrity_check(1)")
    others = patiently(conn, "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'events'").fetchall()
    for check in ("quick_check(1)", *(f"integrity_check({_quoted(table)})" for (table,) in others)):
        if found := _found_by(conn, check):
            return found
    unindexed = patiently(conn, _UNINDEXED).fetchone()[0]
    return "an index of the events is wrong" if unindexed else None


def _found_by(conn: sqlite3.Connection, check: str) -> str | None:
    found = patiently(conn, f"PRAGMA {check}").fetchone()[0]
    return None if found == "ok" else " ".join(found.split())


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def refuse_damaged(path: Path, conn: sqlite3.Connection) -> None:
    """After an unexpected failure: SQLite can hand out nonsense from a damaged file without complaint."""
    with explained(path):
        if first_damage(conn):
            raise StorageError(f"{path} is damaged. Restore it from a backup.")


def rewrite(conn: sqlite3.Connection) -> None:
    """Rebuild the file from its live rows. The old ones stay in the log until `empty_log`."""
    patiently(conn, "VACUUM")


def empty_log(path: Path) -> None:
    """Wait for the readers of earlier states. A try holds up writers, so each is short and is followed by a pause."""
    with closing(connect(path)) as conn:
        conn.execute("PRAGMA busy_timeout = 100")
        deadline = time.monotonic() + _PATIENCE_WITH_READERS
        while conn.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                raise sqlite3.OperationalError("another program is still reading it")
            time.sleep(0.3)


def open_ledger(path: Path, *, as_it_is: bool = False) -> sqlite3.Connection:
    """Open an existing ledger. An older one is migrated, unless it is wanted `as_it_is`."""
    if not path.is_file():
        raise missing(path)
    with explained(path):
        conn = connect(path)
        try:
            if _format(path, conn) < FORMAT and not as_it_is:
                conn = _migrated(path, conn)
        except BaseException:
            conn.close()
            raise
    return conn


def missing(path: Path) -> StorageError:
    return StorageError(
        f"There is no ledger at {path}. Check the path.",
        Remedy("To make one, use ", call("create"), " or ", call("import_files"), "."),
    )


def _format(path: Path, conn: sqlite3.Connection) -> int:
    if patiently(conn, "PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise StorageError(f"{path} is not a rating ledger. Check the path.")
    version = patiently(conn, "PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise too_new(str(path), version)
    return version


def _migrated(path: Path, conn: sqlite3.Connection) -> sqlite3.Connection:
    if not writable(path):
        conn = private_copy(conn)
    patiently(conn, "BEGIN IMMEDIATE")
    migrate(conn)
    conn.commit()
    return conn


def private_copy(conn: sqlite3.Connection) -> sqlite3.Connection:
    """Swap a read-only file for a temporary copy, which can be brought up to date for reading."""
    with closing(conn):
        private = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        conn.backup(private)
    return private


def migrate(conn: sqlite3.Connection) -> None:
    # Imported here because it takes as long to load as a whole question takes to answer.
    from sqlite_utils import Database

    from .schema import migrations

    migrations.apply(Database(conn, execute_plugins=False))


def too_new(what: str, version: int) -> StorageError:
    return StorageError(f"{what} has format {version}, and this release reads up to {FORMAT}. Upgrade rating-ledger.")


@contextmanager
def explained(path: Path) -> Generator[None]:
    try:
        yield
    except FAILURES as error:
        raise explain(path, error) from error


def explain(path: Path, error: Any) -> StorageError:
    """Say what a failure of SQLite or the file system means for the user."""
    if isinstance(error, OSError):
        return StorageError(f"Cannot use {path}: {error.strerror or error}.")
    advice = {
        sqlite3.SQLITE_NOTADB: "is not a rating ledger, or its start is damaged. Check the path",
        sqlite3.SQLITE_CORRUPT: "is damaged. Restore it from a backup",
        sqlite3.SQLITE_FULL: "cannot grow: the disk is full. Nothing was written. Free some space",
        sqlite3.SQLITE_IOERR: "could not be read or written. Check the disk and its free space",
        sqlite3.SQLITE_READONLY: "is read-only, or its folder is. Allow writing to both, or work on a backup",
        sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its permissions and its folder's",
        sqlite3.SQLITE_BUSY: "is held by another program. Try again when that has finished",
    }
    if _code(error) in advice:
        return StorageError(f"{path} {advice[_code(error)]}.")
    return StorageError(f"{path} cannot be used ({error}).", Remedy("Run ", call("verify"), "."))


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
