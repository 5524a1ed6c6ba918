"""Importing files of results: all or nothing, and nothing twice."""

from collections.abc import Mapping, Sequence
from operator import methodcaller
from typing import Any

import numpy as np

from ...ledger import events, spelling, times
from ...ledger.errors import ConflictError, InvalidError
from ...ledger.packed import Matches
from ...ledger.readers.sheet import Problem, Sheet
from ...ledger.times import Moment
from ..answers.writes import ImportResult
from ..history.holdings import Rows
from ..history.pool import Pool
from ..history.reconcile import reconcile
from . import words as phrases
from .appending import Appending, pick
from .base import MAIN, in_bulk
from .files import LISTED, Columns, DateOrder, File, FileJobs, listed, refuse_invalid
from .writing import checked_reason


class Importing(FileJobs, Appending):
    def import_files(
        self,
        *files: File,
        pool: str = MAIN,
        columns: Columns | None = None,
        skip: Sequence[tuple[str, str]] = (),
        skip_invalid: bool = False,
        date_order: DateOrder | None = None,
        at: Moment | None = None,
        encoding: str | None = None,
        no_header: bool = False,
        words: Mapping[str, str] | None = None,
        sheet: str | Sequence[str] = (),
        all_sheets: bool = False,
        source: str | None = None,
        sync: bool = False,
        append: bool = False,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
        **settings: Any,
    ) -> ImportResult:
        """Add the matches in these files that the pool lacks, in one transaction. `settings` are for a new pool.

        Rows that an earlier import of a file gave, and that have been edited or removed since, refuse the
        import. `sync` amends and voids those matches, and `append` leaves them and adds the rows.
        """
        from ...ledger.readers.files import read_results

        if not files or (sync and append):
            raise InvalidError("Give at least one file, and at most one of --sync and --append.")
        reason = checked_reason(reason, required=False)
        options = self._options(
            pool,
            settings,
            columns,
            at,
            skip=skip,
            date_order=date_order,
            encoding=encoding,
            no_header=no_header,
            words=words or {},
            sheets=[sheet] if isinstance(sheet, str) else sheet,
            all_sheets=all_sheets,
            source=None if source is None else spelling.checked(source, "source"),
        )
        with in_bulk():
            # Before the write lock, so that others wait only for the writing.
            sheets = [each for file in files for each in read_results(file, options)]
            refuse_invalid(sheets, skip_invalid)
            with self._writing(by, dry_run):
                target, known = self._pool_for_entry(pool, settings), self._projection.names.count()
                before = self._before([target], sum(len(s.people) for s in sheets)) if dry_run or sync else None
                found = [self._rows(sheet) for sheet in sheets]
                refuse_invalid(sheets, skip_invalid)
                read = [
                    self._file_read(sheet, self._first(target, rows.matches))
                    for sheet, rows in zip(sheets, found, strict=True)
                ]
                reconcile(
                    self._store,
                    target.timeline,
                    [r for r, s in zip(found, sheets, strict=True) if s.span],
                    append=append,
                )
                if not sync:
                    self._refuse_edits(target, found)
                counts = {
                    "imported": sum(int(rows.new.sum()) for rows in found),
                    "amended": sum(len(rows.edited) for rows in found),
                    "voided": sum(len(rows.removed) for rows in found),
                }
                present = sum(len(rows.matches) for rows in found) - counts["imported"] - counts["amended"]
                notes = _notes(found)
                if any(counts.values()):
                    notes += self._write_import(target, sheets, found, reason)
                said = f"Imported {phrases.count(counts['imported'], 'match')}"
                said += f", amended {counts['amended']:,} and voided {counts['voided']:,}" if sync else ""
                fields = counts | {"already_present": present, "files": read} | self._outcome(before, dry_run)
                return self._result(said, sheets, known, notes, fields)

    def _rows(self, sheet: Sheet) -> Rows:
        """Put the ledger's player numbers in a sheet, which may show that two of its names are one player."""
        numbers = np.array(self._register(sheet.people), np.int32)
        sheet.matches = sheet.matches.renumbered(numbers[sheet.matches.player])
        identities = self._projection.decisions().identities(int(numbers.max(initial=0)) + 1)
        twice = sheet.matches.renumbered(identities[sheet.matches.player]).with_repeats()
        if len(twice):
            why = "two of its names are the same player, after a merge or a rename"
            sheet.invalid += [Problem(line, why) for line in sheet.matches.event[twice].tolist()]
            kept = np.delete(np.arange(len(sheet.matches)), twice)
            sheet.matches, sheet.ids, sheet.metadata = (
                sheet.matches.take(kept),
                pick(sheet.ids, kept),
                pick(sheet.metadata, kept),
            )
        ids = sheet.ids
        if ids is not None and any(map(methodcaller("startswith", events.GENERATED), filter(None, ids))):
            ids = [None if i is None or events.generated_number(i) is not None else i for i in ids]
        new = np.ones(len(sheet.matches), bool)
        return Rows(sheet.source, sheet.matches, ids, sheet.span or (0, 0), sheet.undated, not sheet.invalid, new)

    def _said(self, pool: Pool, matches: Sequence[Any]) -> list[str]:
        names, zone = self._people.names(phrases.players_of(matches)), pool.timeline.settings.zone
        return [f"{times.show(match.at, zone)}: {phrases.result(match, names)}" for match in matches]

    def _first(self, pool: Pool, matches: Matches) -> list[str]:
        return self._said(pool, list(matches.cut(0, 3)))

    def _refuse_edits(self, pool: Pool, found: Sequence[Rows]) -> None:
        lines: list[str] = []
        for rows in found:
            for row, event in rows.edited[:LISTED]:
                was, now = self._said(pool, [pool.timeline.current(event), rows.matches[row]])
                lines.append(f"{rows.source}, line {rows.matches.event[row]}: was {was}; is now {now}")
            for was in self._said(pool, [pool.timeline.current(event) for event in rows.removed[:LISTED]]):
                lines.append(f"{rows.source}: no longer has {was}")
        if total := sum(len(rows.edited) + len(rows.removed) for rows in found):
            raise ConflictError(
                f"{phrases.count(total, 'row')} of an earlier import changed or went, so nothing was imported:\n"
                f"{listed(lines, total)}\nAdd --sync to amend and void those matches, or --append to keep them "
                "and take the rows as new matches. If this is another sheet of the same name, give it a --source."
            )


def _notes(found: Sequence[Rows]) -> list[str]:
    notes: list[str] = []
    if voided := sum(rows.voided for rows in found):
        notes.append(f"{phrases.count(voided, 'row')} stayed voided. To bring one back, undo its void.")
    if same_day := sum(rows.same_day for rows in found):
        notes.append(
            f"{phrases.count(same_day, 'row')} counted as present though the time of day is missing or rounded."
        )
    if any(not rows.whole for rows in found):
        notes.append("With invalid rows left out, no match was taken to have been removed from its file.")
    if alike := sum(rows.alike for rows in found):
        notes.append(
            f"{phrases.count(alike, 'new row')} had the day and players of a match from elsewhere, with another "
            "result or id, and went in as a rematch. Void any that is the same match."
        )
    return notes
