"""Looking after the file: checkpoints, verification and copies. These work even where the caches do not."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from ..ledger import archive, chain, connection, events, inspection, new_files
from ..ledger.advice import Message, Remedy, call
from ..ledger.chain import Fault, Mark
from ..ledger.errors import InvalidError, LedgerError
from ..ledger.inspection import Verdict
from ..ledger.store import Store
from . import words
from .answers.audit import Checkpoint, Verification
from .answers.writes import Saved, Written
from .cache.check import stale_cache
from .ledger_file import LedgerFile, in_bulk
from .progress import Progress

WORTH_A_PROCESS = 100_000  # events


def checkpoint(file: LedgerFile) -> Checkpoint:
    with file.store_transaction(write=False) as store:
        return Checkpoint(checkpoint=str(_mark(store)), event=store.tip.number)


def _mark(store: Store) -> Mark:
    return Mark(events.opening(store.row(1).parsed()).id, store.tip.number, store.tip.hash.hex())


def verify(file: LedgerFile, checkpoint: str | None, *, parallel: bool) -> Verification:
    mark = None if checkpoint is None else Mark.parse(checkpoint)
    fault, total, own = None, 0, None
    if parallel:
        file.refuse_in_batch("A parallel verify")
    try:
        with file.store_transaction(write=False) as store, in_bulk():
            total = store.tip.number
            if parallel and total >= WORTH_A_PROCESS:
                checking = inspection.in_a_process(store.path)
            else:
                checking = inspection.in_a_thread(store, _hashing(store, file.progress))
            with checking as verdict:
                fault = _first_fault(store, mark, verdict, file.progress)
            own = None if fault else str(_mark(store))
    except LedgerError as error:
        fault = Fault(None, error.message)
    event, problem = fault or (None, None)
    against = mark and mark.event
    return Verification(
        ok=not fault, events=total, problem=problem, event=event, checkpoint=own, checked_against=against
    )


def _hashing(store: Store, progress: Progress) -> Callable[[int], None]:
    return lambda done: progress("Checking hashes", done, store.tip.number)


def _first_fault(store: Store, mark: Mark | None, verdict: Verdict, progress: Progress) -> Fault | None:
    """A fault in the log comes first, as it would explain any other, and any failure to replay it."""
    try:
        fault = (mark and chain.against(store, _mark(store).ledger, mark)) or _stale(store, progress)
    except Exception:
        if (broken := verdict()) and broken.event:
            return broken
        raise
    broken = verdict()
    return broken if broken and broken.event else fault or broken


def _stale(store: Store, progress: Progress) -> Fault | None:
    if cache := stale_cache(store, progress):
        return Fault(None, Message(f"A cache differs from the events: {cache}.", Remedy("Run ", call("rebuild"), ".")))
    return None


def rebuild(file: LedgerFile) -> Written:
    total = file.rebuild()
    return Written(event=total, summary=f"Rebuilt the caches from {words.count(total, 'event')}.", unchanged=True)


def export(file: LedgerFile, path: Path) -> Saved:
    file.refuse_in_batch("export")
    with file.store_transaction(write=False) as store, in_bulk():
        total = store.tip.number
        archive.export(store, path, str(_mark(store)), lambda done: file.progress("Exporting", done, total))
    return Saved(event=total, path=str(path), summary=f"Exported {words.count(total, 'event')} to {path}.")


def restore(file: LedgerFile, export: Path) -> None:
    """Fill a ledger that has no events yet."""
    with file.store_transaction(write=True) as store, in_bulk():
        claimed = archive.load(store, export, partial(file.progress, "Reading"))
        store.read_tip()
        mark, broken = Mark.parse(claimed), chain.broken_log(store, _hashing(store, file.progress))
        if fault := broken or chain.against(store, _mark(store).ledger, mark):
            raise InvalidError(f"{export} is not whole, so nothing was restored. {fault.problem}")
    file.rebuild()


def backup(file: LedgerFile, path: Path) -> Saved:
    file.refuse_in_batch("backup")
    with file.store_transaction(write=False) as store:
        total = store.tip.number
        new_files.copy(store.path, store.conn, path, partial(file.progress, "Copying"))
    return Saved(event=total, path=str(path), summary=f"Copied {words.count(total, 'event')} to {path}.")


def backup_unopened(ledger: Path, path: Path, progress: Progress | None) -> Saved:
    with closing(LedgerFile(Store(ledger, connection.open_ledger(ledger, as_it_is=True)))) as file:
        file.progress = progress or file.progress
        return backup(file, path)
