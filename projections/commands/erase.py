"""Removing a person's names from the file for good."""

import sqlite3
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from ...ledger import connection, events, receipts
from ...ledger.advice import Call, Remedy, call
from ...ledger.errors import StorageError
from ...ledger.mentions import Mentions
from ...ledger.names import erased_name
from ...ledger.tournaments import METADATA_KEYS
from .. import words
from ..answers.writes import Written
from ..ledger_file import LedgerFile
from ..queries.about import about_player
from ..transaction import Writing
from .outcome import optional_reason, written

_NAME_FIELDS = ("key", "name", "aliases", "dropped")  # another player's name is their own, whatever it mentions


class _Erasure(NamedTuple):
    answer: Written
    key: str  # that the player is left with


class _Removal(NamedTuple):
    event: int
    field: str
    theirs: bool  # the event is about them, as against mentioning them
    remainder: Any = None  # of metadata, what concerns only others


def erase(
    file: LedgerFile, player: str, reason: str | None, by: str | None, *, typed: bool, dry_run: bool, wait: bool
) -> Written:
    """No freed page of the file, and after the `wait` no old frame of its log, keeps what was deleted."""
    file.refuse_in_batch("erase")
    with file.lock:
        with file.writing(by, dry_run) as tx:
            answer, key = _erase(tx, player, reason, file.actor(by), typed=typed)
        if dry_run:
            return answer
        with _unfinished(call("erase", key)):
            connection.rewrite(file.store.conn)
    if wait:
        finish(file.store.path, key)
    return answer


def finish(path: Path, key: str | None = None) -> None:
    with _unfinished(call("erase", key) if key else call("erase")):
        connection.empty_log(path)


def _erase(tx: Writing, player: str, reason: str | None, actor: str, *, typed: bool) -> _Erasure:
    reason, decisions = optional_reason(reason), tx.decisions()
    number = tx.people().who(player, typed=typed)
    aliases = decisions.aliases(number)
    mentions = _mentions(tx, aliases)
    tx.prepare_to_append()  # so that an upgrade puts its texts on record first, where they can be erased
    removals = _removals(tx, number, mentions)
    not_yet_erased = not any(number in (event.aliases or ()) for _, event in decisions.of(events.Erased))
    if removals or not_yet_erased:
        texts = [(each.event, each.field) for each in removals]
        tx.store.delete_texts(texts)
        receipts.forget_answers(tx.store)
        tx.store.open_entry("an erased person" if mentions.found_in(actor) else actor)
        remainders = {
            _remainder_field(each): orjson.dumps(each.remainder).decode() for each in removals if each.remainder
        }
        kept_reason = None if reason is None or mentions.found_in(reason) else reason
        tx.append(events.Erased(player=number, aliases=aliases, texts=texts), reason=kept_reason, **remainders)
        tx.projection.reindex()
    key = erased_name(number).key
    summary = f"Erased {words.count(len(removals), 'text')}. The player is now {key}, and is off the lists."
    return _Erasure(written(tx, summary, notes=_notes(tx, removals, mentions)), key)


def _mentions(tx: Writing, aliases: list[int]) -> Mentions:
    spellings = [(form, player) for form, player, *_ in tx.names.spellings() if player not in tx.decisions().erased]
    own = {form for form, player in spellings if player in aliases}
    return Mentions(own, (form for form, player in spellings if player not in aliases))


def _removals(tx: Writing, number: int, mentions: Mentions) -> list[_Removal]:
    own = about_player(tx, [tx.pool(name) for name in tx.projection.pool_names()], number)
    erasures = {event for event, _ in tx.log.of(events.Erased)}
    found: list[_Removal] = []
    for event, field, text in tx.store.all_texts():
        if field.startswith("metadata"):
            theirs = (int(field.split()[1]) if event in erasures else event) in own
            data = orjson.loads(text)
            rest = mentions.removed_from({key: data[key] for key in data if key in METADATA_KEYS} if theirs else data)
            if rest != data:
                found.append(_Removal(event, field, theirs, rest))
        elif field == "fields" and event not in own:  # another member's, such as the name of their coach
            continue
        elif event in own and field != "actor":
            found.append(_Removal(event, field, theirs=True))
        elif field not in _NAME_FIELDS and mentions.found_in(text):
            found.append(_Removal(event, field, theirs=False))
    return found


def _remainder_field(removal: _Removal) -> str:
    return f"metadata {removal.event}" if removal.field == "metadata" else removal.field


def _notes(tx: Writing, removals: list[_Removal], mentions: Mentions) -> list[str]:
    notes: list[str] = []
    if others := [f"{each.field.rstrip('0123456789 ')} of event {each.event}" for each in removals if not each.theirs]:
        notes.append(f"Mentions of them went from these too: the {words.some(others)}.")
    ids = (match_id for _, match_id, _ in tx.projection.match_ids.rows())
    if named := [match_id for match_id in ids if match_id and mentions.found_in(match_id)]:
        notes.append(f"Match ids are part of the chain, and these keep the name: {words.some(named)}.")
    return [*notes, "Backups, exports and reports made before now still hold the names."]


@contextmanager
def _unfinished(again: Call) -> Generator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise StorageError(
            f"The names are out of the ledger, but old copies may linger in the file ({error}).",
            Remedy("Make room, stop other readers, then run ", again, " to finish."),
        ) from error
