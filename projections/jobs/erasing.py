"""Removing a person's names from the file for good."""

import re
import sqlite3

from ...ledger import connection, events, names, spelling
from ...ledger.errors import StorageError
from ..answers.writes import Written
from . import words
from .logbook import Logbook
from .writing import Writing, checked_reason


class Erasing(Writing, Logbook):
    def erase(self, player: str, *, reason: str | None = None, by: str | None = None, dry_run: bool = False) -> Written:
        """Remove a person's names from the file for good. Ratings, hashes and checkpoints stay valid.

        Reasons and metadata of their events go too, and any other that mentions them.
        """
        self._outside_batch("erase")
        reason = checked_reason(reason, required=False)
        with self._writing(by, dry_run):
            store, projection, number = self._store, self._projection, self._people.who(player)
            marks, spellings = self._erasure_marks(projection.decisions().aliases(number))
            mentions = spelling.mentions(spellings | {spelling.fold(player)})
            texts = self._texts_to_erase(player, mentions)
            if texts:
                store.conn.executemany("DELETE FROM texts WHERE event = ? AND field = ?", texts)
                actor = self._login if by is None else by
                store.open_entry("an erased person" if mentions.search(spelling.fold(actor)) else actor)
                kept = None if reason is None or mentions.search(spelling.fold(reason)) else reason
                self._append(events.Erased(player=number, marks=marks, texts=texts), reason=kept)
                projection.names.reindex()
            ids = store.conn.execute("SELECT id FROM match_ids")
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
                    spellings.add(folded := spelling.fold(text))
                    forms.add((owner, folded))
                if field == "key":
                    forms.add((owner, names.key_form(text)))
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
