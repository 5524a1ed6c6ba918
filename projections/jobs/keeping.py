"""Looking after the file: checkpoints, verification, copies, caches and erasure."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path


from ...ledger import archive, chain, connection, events, names, spelling
from ...ledger.chain import Fault, Mark
from ...ledger.connection import PathLike
from ...ledger.errors import LedgerError, StorageError
from ..answers.audit import Checkpoint, Verification
from ..answers.writes import Saved, Written
from ..history.cachecheck import stale_cache
from ..history.projection import rebuilt
from . import words
from .base import in_bulk
from .logbook import Logbook
from .writing import Writing, checked_reason


class Keeping(Writing, Logbook):
    def checkpoint(self) -> Checkpoint:
        """A line to keep elsewhere, with which `verify` can tell that this history is still in the file."""
        with self._transaction(write=False):
            return Checkpoint(checkpoint=str(self._mark()), event=self._store.tip.number)

    def _mark(self) -> Mark:
        created = self._store.row(1).parsed()
        if not isinstance(created, events.Created):
            raise events.unreadable(1, "it does not open a ledger")
        return Mark(created.id, self._store.tip.number, self._store.tip.hash.hex())

    def verify(self, checkpoint: str | None = None) -> Verification:
        """Check the chain, the texts and every cache against the events, and all of that against a checkpoint."""
        mark = None if checkpoint is None else Mark.parse(checkpoint)
        fault, total, own = None, 0, None
        try:
            with self._transaction(write=False), in_bulk(), connection.checking_structure(self.path) as structure:
                total = self._store.tip.number
                fault = self._broken_log(mark)
                if not fault and (cache := stale_cache(self._store, self.progress)):
                    fault = Fault(None, f"A cache differs from the events: {cache}. Run rebuild.")
                if not fault and (damage := structure()):
                    fault = Fault(
                        None, f"The file is damaged, though its events are whole ({damage}). Export and restore it."
                    )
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

    def erase(self, player: str, *, reason: str | None = None, by: str | None = None, dry_run: bool = False) -> Written:
        """Remove a person's names from the file for good. Ratings, hashes and checkpoints stay valid.

        Reasons and metadata of their events go too, and any other that mentions them.
        """
        reason = checked_reason(reason, required=False)
        with self._writing(by, dry_run):
            store, projection, number = self._store, self._projection, self._people.who(player)
            marks, spellings = self._erasure_marks(projection.decisions().aliases(number))
            mentions = re.compile("|".join(rf"(?<![^\W_]){re.escape(form)}(?![^\W_])" for form in spellings) or "(?!)")
            texts = self._texts_to_erase(player, mentions)
            if texts:
                store.conn.executemany("DELETE FROM texts WHERE event = ? AND field = ?", texts)
                actor = self._login if by is None else by
                store.open_entry("an erased person" if mentions.search(spelling.fold(actor)) else actor)
                kept = None if reason is None or mentions.search(spelling.fold(reason)) else reason
                self._append(events.Erased(player=number, marks=marks, texts=texts), reason=kept)
                projection.names.reindex()
            ids = store.conn.execute("SELECT id FROM match_ids") if spellings else ()
            named = [match_id for (match_id,) in ids if mentions.search(spelling.fold(match_id))]
            notes = [f"Match ids are part of the chain, and these keep the name: {words.some(named)}."] * bool(named)
            notes.append("Backups, exports and reports made before now still hold the names.")
            summary = f"Erased {words.count(len(texts), 'text')}. The player is now erased-{number}."
            answer = Written(summary=summary, notes=notes, **self._outcome(None, dry_run))
        if not dry_run:
            self._scrub(f"erased-{number}")
        return answer

    def _erasure_marks(self, aliases: list[int]) -> tuple[list[tuple[int, str]], set[str]]:
        """The marks that will stand in for these players' names, and the names, folded."""
        store, projection = self._store, self._projection
        owners = {store.value("SELECT event FROM players WHERE number = ?", alias): alias for alias in aliases}
        owners |= {
            n: e.player for n, e in projection.recorded.items() if isinstance(e, events.Renamed) and e.player in aliases
        }
        forms: set[tuple[int, str]] = set()
        spellings: set[str] = set()
        for event, owner in owners.items():
            for field, text in store.texts(event).items():
                if field in ("key", "name"):
                    spellings.add(spelling.fold(text))
                    forms |= {
                        (owner, spelling.fold(text)),
                        (owner, names.key_form(text) if field == "key" else spelling.fold(text)),
                    }
        return sorted((owner, names.mark(projection.created.secret, form)) for owner, form in forms), spellings

    def _texts_to_erase(self, player: str, mentions: re.Pattern[str]) -> list[tuple[int, str]]:
        own = self._about_player(list(self._projection.pools.values()), player)
        found: list[tuple[int, str]] = []
        for event, field, text in self._store.conn.execute("SELECT event, field, text FROM texts"):
            theirs = event in own and field != "actor"
            # Another player's name is their own, even if it has this one in it.
            if theirs or (field not in ("key", "name") and mentions.search(spelling.fold(_plain(field, text)))):
                found.append((event, field))
        return found

    def _scrub(self, key: str) -> None:
        """Rewrite the file and empty its log, so that no freed page or old frame keeps what was deleted."""
        with self._lock:
            try:
                connection.rewrite(self._store.conn)
            except sqlite3.Error as error:
                raise StorageError(
                    f"The names are out of the ledger, but old copies may linger in the file ({error}). "
                    f"Make room, stop other readers, then run erase {key} to finish."
                ) from error


def _plain(field: str, text: str) -> str:
    """Metadata is JSON, whose escapes would hide a name from a search."""
    return re.sub(r"\\[bfnrt]", " ", text).replace('\\"', '"').replace("\\\\", "\\") if field == "metadata" else text
