"""Importing files of results: all or nothing, and nothing twice."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...ledger import events, spelling, zones
from ...ledger.advice import Message, Remedy, call, given
from ...ledger.errors import ConflictError, InvalidError
from ...ledger.mentions import Mentions
from ...ledger.packed import Column, Match, distinct, players_of
from ...ledger.readers.sheet import Problem, Sheet
from ...ledger.settings import Settings, spelled_out
from ...ledger.times import NEVER, now
from ...ledger.tournaments import names_in
from .. import words
from ..answers.writes import FileRead, ImportResult
from ..cache.pool import Pool
from ..importing import sources
from ..importing.editions import Editions
from ..importing.erased import with_erased
from ..importing.held import Rows
from ..importing.identity import clashes
from ..importing.metadata import metadata_notes
from ..importing.order import only_order
from ..importing.plan import Alike, Plan
from ..importing.planner import Planner
from ..transaction import Reading, Writing
from .files import LISTED, file_read, import_result, listed, refuse_invalid
from .import_events import ImportWriter, pick
from .outcome import Impact, optional_reason, written
from .players import Roster, announce_imported
from .pools import add_pool
from .tournaments import withdrawals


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
        read.append(file_read(sheet, _described(pool, roster, list(rows.matches.cut(0, 3)))))
        editions = Editions(tx, pool)
        editions.place(rows)
        plan = Planner(tx, pool, rows, editions, sync=choices.sync).plan(append=choices.append, alike=choices.alike)
        _refuse_withdrawn(tx, pool, plan)
        _refuse_unclear(tx, pool, roster, plan)
        if not choices.sync:
            _refuse_edits(pool, roster, plan, choices)
        remarks += [*_other_names(tx, roster, sheet, numbers, plan), *_joined(plan, editions)]
        remarks += metadata_notes(tx, plan, sheet.reading.columns.get("metadata", ()))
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
    notes = [*_notes(plans), *_order_notes(pool, plans), *writer.notes, *remarks, *name_notes]
    outcome = written(tx, summary, impact, notes=notes, new_players=new_players)
    result = import_result(outcome, sheets, read, counts, len(added))
    result.tournaments = list(dict.fromkeys(tx.projection.tournaments.of(sorted(writer.tournaments - {0})).values()))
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
        span=sheet.span or (NEVER, NEVER),
        undated=sheet.undated,
        further_days=(sheet.tournament_days or 1) - 1,
        whole=sheet.reading.format == "TRF",
        complete=not sheet.invalid,
    )
    rows.matches, erased = with_erased(tx, pool, rows)
    return rows, Mentions(spelling.fold(text) for name in roster.names(erased).values() for text in name), numbers


def _other_names(tx: Writing, roster: Roster, sheet: Sheet, numbers: Column, plan: Plan) -> list[str]:
    """Notes on the ids that new and edited rows give another name. Chess players keep theirs, so there it is a slip."""
    named = np.array([bool(person.name) for person in sheet.people], bool)
    if not named.any():
        return []
    lines, matches = plan.rows.matches.event[plan.entered()], sheet.matches
    seats = matches.per_seat(np.isin(matches.event, lines)) & named[matches.player]
    players = {place: int(numbers[place]) for place in distinct(matches.player[seats]).tolist()}
    found = list(clashes(tx, sheet.people, players, roster.names(players.values())))
    if not found:
        return []
    if sheet.reading.format not in ("TRF", "PGN") and any(clash.is_anothers for clash in found):
        found = [clash for clash in found if clash.is_anothers]
    elif sheet.reading.format not in ("TRF", "PGN"):
        some = words.some([f"{c.key} is {c.in_file!r} and {c.known_as!r}" for c in found], "; ")
        return [f"{sheet.source} gives {words.count(len(found), 'id')} another name. The id decides: {some}."]
    told = [
        f"{sheet.source}, line {matches.per_seat(matches.event)[seats & (matches.player == c.person)][0]}: "
        f"{c.in_file!r} has the id {c.key}, which is that of {c.known_as!r}"
        for c in found[:LISTED]
    ]
    raise ConflictError(
        f"{words.count(len(found), 'player')} may have somebody else's id, so nothing was imported:\n"
        + listed(told, len(found)),
        Remedy("Correct the id in the file."),
        Remedy("If it is one person, first use ", call("rename", found[0].key, found[0].in_file), "."),
    )


def _joined(plan: Plan, editions: Editions) -> Iterator[str]:
    """Say so where a file's first rows of a tournament go into one that ended, or began, on other days."""
    numbers, new = plan.rows.matches.tournament, plan.matches == 0
    joined = np.setdiff1d(np.intersect1d(numbers[new], list(editions.extended)), numbers[~new])
    if names := editions.names(joined.astype(np.int64)):
        spans = {n: dict.fromkeys(str(np.datetime64(day, "D")) for day in editions.extended[n]) for n in names}
        some = words.some([f"{name} of {' to '.join(spans[number])}" for number, name in names.items()])
        remedy = Remedy("If it is another, undo this and name it with ", given(tournament=...), ".")
        yield Message(f"{plan.rows.source} adds to an earlier tournament: {some}.", remedy)


def _described(pool: Pool, roster: Roster, matches: Sequence[Match]) -> list[str]:
    names = roster.names(players_of(matches))
    return [words.dated_result(match, names, pool.timeline.zone) for match in matches]


def _refuse_edits(pool: Pool, roster: Roster, plan: Plan, choices: Choices) -> None:
    rows, lines = plan.rows, list[str]()
    edits = sorted(
        edit for edit in [*plan.edited, *plan.replaced] if not (choices.alike == "same" and plan.borrowed[edit.row])
    )
    for row, said in edits[:LISTED]:
        was, new = _described(pool, roster, [said, rows.matches[row]])
        change = (
            f"{new} has another id, tournament, advantage or score in sets"
            if was == new
            else f"was {was}; is now {new}"
        )
        lines.append(f"{rows.place(row)}: {change}")
    gone = [pool.current(pool.timeline, event) for event in plan.removed[:LISTED]]
    lines += (f"{rows.source}: no longer has {was}" for was in _described(pool, roster, gone))
    if total := len(edits) + len(plan.removed):
        cause = f"{words.count(total, 'row')} of an earlier import changed or went, so nothing was imported:"
        raise ConflictError(
            f"{cause}\n{listed(lines, total)}",
            Remedy("Add ", given(sync=True), " to amend and void those matches."),
            Remedy("If the file holds only new matches each time, add ", given(append=True), " to keep the old."),
            Remedy("If this is another sheet of the same name, give it a ", given(source=...), "."),
        )


def _refuse_withdrawn(tx: Writing, pool: Pool, plan: Plan) -> None:
    withdrawn, rows = withdrawals(tx, pool), plan.rows
    if len(new := np.flatnonzero((plan.matches == 0) & np.isin(rows.matches.tournament, list(withdrawn)))):
        raise ConflictError(withdrawn[int(rows.matches.tournament[new[0]])].at(rows.place(int(new[0]))))


def _refuse_unclear(tx: Writing, pool: Pool, roster: Roster, plan: Plan) -> None:
    if not plan.unclear:
        return
    rows, lines = plan.rows, list[str]()
    for row, held in sorted(plan.unclear)[:LISTED]:
        ours, theirs = _described(pool, roster, [rows.matches[row], held])
        files = sources.files_of(tx, pool, np.array([held.event]))
        origin = f", from {name}" if files and (name := sources.name_of(tx, files[0])) else ""
        lines.append(f"{rows.place(row)}: {ours}\n    match {tx.match_id(held.event)}{origin}: {theirs}")
    cause = f"{words.count(len(plan.unclear), 'row')} may or may not be in the ledger already, so nothing was imported:"
    raise ConflictError(
        f"{cause}\n{listed(lines, len(plan.unclear))}",
        Remedy("If they are different matches, add ", given(alike="different"), "."),
        Remedy("If they are the same, add ", given(alike="same"), ", and each match will say what its row says."),
    )


def _order_notes(pool: Pool, plans: Sequence[Plan]) -> Iterator[str]:
    for rows in (plan.rows for plan in plans if only_order(pool.timeline, plan.rows.matches)):
        yield (
            f"All {len(rows.matches):,} rows of {rows.source} have one date and time, so the order of the rows "
            "decides the ratings. Check that it is the order in which they happened."
        )


def _notes(plans: Sequence[Plan]) -> Iterator[str]:
    def rows(counts: Sequence[int], noun: str = "row") -> str | None:
        return words.count(sum(counts), noun) if sum(counts) else None

    if some := rows([plan.voided for plan in plans]):
        yield f"{some} stayed voided. To bring one back, undo its void."
    if some := rows([plan.rematches for plan in plans], "new row"):
        yield f"{some} had the day and players of a match from elsewhere, and went in as a rematch."
    if some := rows([int(plan.borrowed.sum()) for plan in plans]):
        yield f"{some} had been recorded by hand or imported from another file, and went in only once."
    if some := rows([plan.dropped for plan in plans], "match"):
        yield f"{some} from older rows that the file no longer has will stay. To take one out, void it."
    if some := rows([plan.lacking for plan in plans], "match"):
        cause = f"An earlier copy of this tournament had {some} more, which will stay."
        yield Message(cause, Remedy("To void them, add ", given(sync=True), "."))
    if some := rows([plan.beyond for plan in plans], "match"):
        yield f"Another copy of this sheet or tournament had {some} more, which will stay. To take one out, void it."
    if any(not plan.rows.complete for plan in plans):
        yield "With invalid rows left out, no match was taken to have been removed from its file."
    if some := rows([plan.reordered for plan in plans]):
        cause = f"{some} of one date now stand in another order than their matches, and the order changes ratings."
        yield Message(cause, Remedy("To follow the file's order, add ", given(sync=True), "."))
