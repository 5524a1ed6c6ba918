"""Looking after the file: checkpoints, verification, copies and caches."""

from contextlib import closing
from pathlib import Path

from ...ledger import archive, chain, connection, events
from ...ledger.chain import Fault, Mark
from ...ledger.connection import PathLike
from ...ledger.errors import LedgerError
from ..answers.audit import Checkpoint, Verification
from ..answers.writes import Saved, Written
from ..history.cachecheck import stale_cache
from ..history.projection import rebuilt
from . import words
from .base import Base, in_bulk


class Keeping(Base):
    def checkpoint(self) -> Checkpoint:
        """A line to keep elsewhere, with which `verify` can tell that this history is still in the file."""
        with self._transaction(write=False):
            return Checkpoint(checkpoint=str(self._mark()), event=self._store.tip.number)

    def _mark(self) -> Mark:
        created = events.opening(self._store.row(1).parsed())
        return Mark(created.id, self._store.tip.number, self._store.tip.hash.hex())

    def verify(self, checkpoint: str | None = None) -> Verification:
        """Check the chain, the texts and every cache against the events, and all of that against a checkpoint."""
        mark = None if checkpoint is None else Mark.parse(checkpoint)
        fault, total, own = None, 0, None
        try:
            with self._transaction(write=False), in_bulk():
                total = self._store.tip.number
                fault = self._broken_log(mark) or self._broken_caches()
                own = None if fault else str(self._mark())
        except LedgerError as error:
            fault = Fault(None, str(error))
        event, problem = fault or (None, None)
        against = mark and mark.event
        return Verification(
            ok=not fault, events=total, problem=problem, event=event, checkpoint=own, checked_against=against
        )

    def _broken_log(self, mark: Mark | None) -> Fault | None:
        store = self._store
        return (
            chain.broken_link(store, lambda done: self.progress("Checking hashes", done, store.tip.number))
            or (mark and chain.against(store, self._mark().ledger, mark))
            or chain.broken_text(store)
        )

    def _broken_caches(self) -> Fault | None:
        with connection.checking_structure(self.path) as structure:
            if cache := stale_cache(self._store, self.progress):
                return Fault(None, f"A cache differs from the events: {cache}. Run rebuild.")
            if damage := structure():
                return Fault(None, f"The file is damaged, but its events are whole ({damage}). Export and restore it.")
        return None

    def rebuild(self) -> Written:
        """Drop every cache and make it again from the events. No answer changes."""
        with self._transaction(write=True), in_bulk():
            self._forget()
            self._loaded = rebuilt(self._store, self.progress)
            total = self._store.tip.number
        return Written(event=total, summary=f"Rebuilt the caches from {words.count(total, 'event')}.")

    def export(self, path: PathLike) -> Saved:
        """Write every event to a new JSON Lines file, from which `restore` makes the same ledger."""
        with self._transaction(write=False), in_bulk():
            total = self._store.tip.number
            archive.export(
                self._store,
                Path(path),
                str(self._mark()),
                lambda done: self.progress("Exporting", done, total),
            )
        return Saved(event=total, path=str(path), summary=f"Exported {words.count(total, 'event')} to {path}.")

    def backup(self, path: PathLike) -> Saved:
        """Copy the ledger to a new file. Others may write meanwhile."""
        self._outside_batch("backup")
        with self._transaction(write=False), connection.new_file(Path(path)) as draft:
            total = self._store.tip.number
            draft.chmod(self.path.stat().st_mode & 0o777 | 0o200)  # no more open to others than the original
            with closing(connection.connect(draft, draft=True)) as copy:
                self._store.conn.backup(
                    copy,
                    pages=20_000,
                    progress=lambda _, left, pages: self.progress("Copying", pages - left, pages),
                )
                copy.execute("PRAGMA journal_mode = WAL").fetchall()
        return Saved(event=total, path=str(path), summary=f"Copied {words.count(total, 'event')} to {path}.")
