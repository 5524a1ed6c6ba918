"""Reading files before the write lock is taken, so that others wait only for the writing."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from ...ledger import spelling, times
from ...ledger.errors import InvalidError
from ...ledger.readers.sheet import DateOrder, File, Frame, ReadOptions, about
from ...ledger.times import Moment
from ..answers.writes import ImportResult
from ..importing import sources
from ..ledger_file import LedgerFile, in_bulk
from .files import refuse_invalid
from .import_files import Choices, import_sheets, zone_for
from .member_lists import load_members
from .seed_lists import seed_file

Columns = Mapping[str, str | Sequence[str]]


class Instructions(NamedTuple):
    """What the user says about how to read a file."""

    columns: Columns | None
    no_header: bool
    skip: Sequence[tuple[str, str]]
    encoding: str | None
    sheet: str | Sequence[str]
    all_sheets: bool = False
    words: Mapping[str, str] | None = None
    date_order: DateOrder | None = None
    at: Moment | None = None
    source: str | None = None
    reread: bool = True
    fill_down: bool = False


class WriteOptions(NamedTuple):
    reason: str | None
    by: str | None
    dry_run: bool


def import_files(
    file: LedgerFile,
    paths: Sequence[File | Frame],
    pool: str,
    how: Instructions,
    choices: Choices,
    settings: Mapping[str, Any],
    entry: WriteOptions,
) -> ImportResult:
    from ...ledger.readers.files import read_results  # the readers are slow to load

    if not paths:
        raise InvalidError("Give at least one file.")
    options = _options(file, pool, settings, how)
    with in_bulk():
        sheets = [sheet for path in paths for sheet in read_results(path, options)]
        with about(sheets[0].reading):
            refuse_invalid(sheets, skip_invalid=choices.skip_invalid)
            with file.writing(entry.by, entry.dry_run) as tx:
                return import_sheets(tx, pool, sheets, choices, settings, entry.reason)


def seed_from_file(
    file: LedgerFile,
    path: File,
    pool: str,
    how: Instructions,
    rd: float | None,
    entry: WriteOptions,
    *,
    skip_invalid: bool,
    allow_new: bool,
) -> ImportResult:
    from ...ledger.readers.files import read_ratings

    listing = read_ratings(path, _options(file, pool, {}, how))
    with about(listing.reading), file.writing(entry.by, entry.dry_run) as tx:
        return seed_file(tx, pool, listing, rd, entry.reason, skip_invalid=skip_invalid, allow_new=allow_new)


def members_from_file(
    file: LedgerFile, path: File, how: Instructions, entry: WriteOptions, *, skip_invalid: bool, allow_new: bool
) -> ImportResult:
    from ...ledger.readers.files import read_members

    with file.reading() as tx:
        pool = tx.projection.pool_names()[0]  # members are shared by all pools
    listing = read_members(path, _options(file, pool, {}, how))
    with about(listing.reading), file.writing(entry.by, entry.dry_run) as tx:
        return load_members(tx, listing, entry.reason, skip_invalid=skip_invalid, allow_new=allow_new)


def _options(file: LedgerFile, pool: str, settings: Mapping[str, Any], how: Instructions) -> ReadOptions:
    def recall(source: str) -> str | None:
        with file.reading() as tx:
            return sources.last_reading(tx, tx.pool(pool), source) if tx.projection.has_pool(pool) else None

    with file.reading() as tx:
        zone = zone_for(tx, pool, settings)
    return ReadOptions(
        zone=zone,
        now=times.now(),
        columns={role: several(headers) for role, headers in (how.columns or {}).items()},
        no_header=how.no_header,
        fill_down=how.fill_down,
        words=how.words or {},
        skip=how.skip,
        date_order=how.date_order,
        at=None if how.at is None else times.when(how.at, zone),
        encoding=how.encoding,
        sheets=several(how.sheet),
        all_sheets=how.all_sheets,
        source=None if how.source is None else spelling.checked(how.source, "source"),
        recall=None if how.reread else recall,
        progress=partial(file.progress, "Reading"),
    )


def several(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given
