"""Importing files of results: all or nothing, and nothing twice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...ledger import events, spelling, zones
from ...ledger.advice import Remedy, call, given
from ...ledger.errors import ConflictError, InvalidError
from ...ledger.mentions import Mentions
from ...ledger.packed import Column
from ...ledger.readers.sheet import Problem, Sheet
from ...ledger.settings import Settings, spelled_out
from ...ledger.times import NEVER, now
from ...ledger.tournaments import names_in
from .. import words
from ..answers.writes import FileRead, ImportResult
from ..cache.pool import Pool
from ..importing import sources
from ..importing.editions import Editions
from ..importing.erased import with_erased, without_mentions
from ..importing.held import Rows
from ..importing.plan import Alike, Plan
from ..importing.planner import Planner
from ..transaction import Reading, Writing
from . import import_messages
from .files import file_read, import_result, refuse_invalid
from .import_events import ImportWriter, pick
from .outcome import Impact, optional_reason, written
from .players import Roster, announce_imported
from .pools import add_pool


@dataclass(frozen=True)
class Choices:
    """What to do with rows that are not simply new or present."""

    sync: bool
    append: bool
    alike: Alike | None
    skip_invalid: bool
    tournament: str | None  # of every row

    def __post_init__(self) -> None:
        if self.sync and self.append:
            remedy = Remedy("Give ", given(sync=True), " or ", given(append=True), ", not both.")
            raise InvalidError("Edited rows are either amended or added.", remedy)
        if self.alike not in (None, "same", "different"):
            raise InvalidError(f"Rows that are alike are the 'same' or 'different', not {self.alike!r:.40}.")


def zone_for(tx: Reading, pool: str, settings: Mapping[str, Any]) -> zones.Zone:
    """The zone in which to read files for a pool, which `settings` may be about to open."""
    if not tx.projection.has_pool(pool):
        return zones.current(Settings().changed(settings).timezone, zones.horizon(now()))
    timeline = tx.pool(pool).timeline
    own = timeline.scenario.eras[-1].settings
    if differing := {
        name: getattr(own, name) for name, value in own.checked(settings).items() if getattr(own, name) != value
    }:
        remedy = Remedy("Leave those settings out, or use ", call("configure"), ".")
        raise ConflictError(f"The pool {pool!r} has {words.settings(differing)}.", remedy)
    return timeline.zone


def import_sheets(
    tx: Writing,
    pool_name: str,
    sheets: Sequence[Sheet],
    choices: Choices,
    settings: Mapping[str, Any],
    reason: str | None,
) -> ImportResult:
    pool, known = _pool_for_import(tx, pool_name, settings), tx.names.count()
    newcomers = sum(len(sheet.people) for sheet in sheets)
    impact = Impact(tx, [pool], newcomers) if tx.dry_run or choices.sync else None
    writer, read, plans = ImportWriter(tx, pool, optional_reason(reason)), list[FileRead](), list[Plan]()
    remarks: list[str] = []
    for sheet in sheets:
        roster = Roster(tx)
        rows, names_erased, numbers = _rows(tx, pool, sheet, roster, choices.tournament)
        refuse_invalid([sheet], skip_invalid=choices.skip_invalid)
        read.append(file_read(sheet, import_messages.described(pool, roster, list(rows.matches.cut(0, 3)))))
        editions = Editions(tx, pool)
        editions.place(rows)
        plan = Planner(tx, pool, rows, editions, sync=choices.sync).plan(append=choices.append, alike=choices.alike)
        import_messages.refuse_withdrawn(tx, pool, plan)
        import_messages.refuse_unclear(tx, pool, roster, plan)
        if not choices.sync:
            import_messages.refuse_edits(pool, roster, plan, choices.alike)
        remarks += import_messages.check_names(tx, roster, sheet, numbers, plan)
        remarks += import_messages.joined_notes(plan, editions)
        remarks += import_messages.metadata_notes(plan, sync=choices.sync)
        # An erased person's name is not to come back as that of a file or a column.
        texts = [None if names_erased.found_in(text) else text for text in (sheet.source, sheet.memory)]
        writer.add(plan, roster, editions, *texts, last=sheet is sheets[-1])
        plans.append(plan)
    counts = writer.finish(reading_changed=any(_reading_changed(tx, pool, sheet) for sheet in sheets))
    summary = f"Imported {words.count(counts.imported, 'match')}"
    if choices.sync or counts.amended:
        summary += f", amended {counts.amended:,} and voided {counts.voided:,}"
    added = range(known, tx.names.count())
    new_players, name_notes = announce_imported(tx, added)
    notes = [
        *import_messages.plan_notes(plans),
        *import_messages.order_notes(pool, plans),
        *writer.notes,
        *remarks,
        *name_notes,
    ]
    outcome = written(tx, summary, impact, notes=notes, new_players=new_players)
    result = import_result(outcome, sheets, read, counts, len(added))
    result.tournaments = list(tx.projection.tournaments.of(sorted(writer.tournaments - {0})).values())
    return result


def _pool_for_import(tx: Writing, name: str, settings: Mapping[str, Any]) -> Pool:
    """Settings show that a new pool is meant, unless its name looks like a slip for another's."""
    if not tx.projection.has_pool(name) and spelled_out(settings) and not tx.similar_pool(name):
        add_pool(tx, name, settings)
    return tx.pool(name)


def _reading_changed(tx: Writing, pool: Pool, sheet: Sheet) -> bool:
    return sources.last_reading(tx, pool, sheet.source) not in (None, sheet.memory)


def _rows(
    tx: Writing, pool: Pool, sheet: Sheet, roster: Roster, tournament: str | None
) -> tuple[Rows, Mentions, Column]:
    """A sheet with the ledger's player numbers, the names that it has for erased players, and its people's numbers."""
    numbers = np.array([roster.number(person) for person in sheet.people], np.int32)
    matches, ids, metadata = sheet.matches.renumbered(numbers[sheet.matches.player]), sheet.ids, sheet.metadata
    tournaments = sheet.tournaments or (names_in(metadata) if metadata else None)
    if tournament is not None:
        tournaments = [spelling.checked(tournament.strip(), "tournament")] * len(matches)
    if len(twice := pool.timeline.corrections.unified(matches).with_repeats()):
        why = "two of its names are the same player, after a merge or a rename"
        sheet.invalid += [Problem(line, why) for line in matches.event[twice].tolist()]
        kept = np.delete(np.arange(len(matches)), twice)
        matches, ids, metadata = matches.take(kept), pick(ids, kept), pick(metadata, kept)
        tournaments = pick(tournaments, kept)
    if ids is not None and events.GENERATED in "\n".join(filter(None, ids)):  # from a list of a ledger's matches
        ids = [None if each is None or events.generated_number(each) is not None else each for each in ids]
    rows = Rows(
        sheet.source,
        matches,
        ids,
        metadata,
        tournaments,
        metadata_keys=sheet.reading.columns.get("metadata", ()),
        span=sheet.span or (NEVER, NEVER),
        undated=sheet.undated,
        further_days=(sheet.tournament_days or 1) - 1,
        whole=sheet.reading.format == "TRF",
        complete=not sheet.invalid,
    )
    rows.matches, erased = with_erased(tx, pool, rows)
    names_erased = Mentions(spelling.fold(text) for name in roster.names(erased).values() for text in name)
    if erased and metadata:
        rows.metadata = without_mentions(metadata, names_erased)
    if erased and tournaments:  # a match that is on record keeps its tournament when its row names none
        naming_them = {name for name in set(tournaments) if name and names_erased.found_in(name)}
        rows.tournaments = [None if name in naming_them else name for name in tournaments]
    return rows, names_erased, numbers
