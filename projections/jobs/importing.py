"""Importing files of results and of ratings: all or nothing, and nothing twice."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice, pairwise, repeat
from math import nan
from operator import methodcaller
from os import PathLike
from typing import Any, Literal

import numpy as np

from ...ledger import events, payloads, spelling, times
from ...ledger.errors import ConflictError, InvalidError
from ...ledger.packed import Column, Matches
from ...ledger.readers.sheet import Problem, RatingList, ReadOptions, Sheet
from ...ledger.settings import Settings, spelled_out
from ...ledger.times import Moment
from ..answers.writes import FileRead, ImportResult
from ..history.pool import Pool
from ..history.reconcile import SUFFIX, Rows, reconcile
from . import words
from .base import MAIN, in_bulk
from .entering import Entering, checked_seed
from .writing import checked_reason

File = str | PathLike[str]
DateOrder = Literal["dmy", "mdy", "ymd"]
Columns = Mapping[str, str | Sequence[str]]

_SLICE = 20_000
_LISTED = 20
_COMPARED = 20_000  # new names that are checked against their neighbours


class Importing(Entering):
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
        sheet: str | None = None,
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
            pool, settings, columns, at, skip=skip, date_order=date_order, encoding=encoding, sheet=sheet
        )
        with in_bulk():
            # Before the write lock, so that others wait only for the writing.
            sheets = [read_results(file, options) for file in files]
            _refuse_invalid(sheets, skip_invalid)
            with self._writing(by, dry_run):
                target, known = self._pool_for_entry(pool, settings), self._projection.names.count()
                before = (
                    self._before([target], sum(len(s.people) for s in sheets)) if dry_run or sync else None
                )
                found = [self._rows(sheet, source) for sheet in sheets]
                _refuse_invalid(sheets, skip_invalid)
                read = [
                    self._file_read(sheet, self._first(target, rows.matches))
                    for sheet, rows in zip(sheets, found, strict=True)
                ]
                reconcile(self._store, target.timeline, found, append=append)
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
                    notes += self._write(target, sheets, found, reason)
                said = f"Imported {words.count(counts['imported'], 'match')}"
                said += f", amended {counts['amended']:,} and voided {counts['voided']:,}" if sync else ""
                fields = counts | {"already_present": present, "files": read} | self._outcome(before, dry_run)
                return self._result(said, sheets, known, notes, fields)

    def _options(
        self, pool: str, settings: Mapping[str, Any], columns: Columns | None, at: Moment | None, **rest: Any
    ) -> ReadOptions:
        with self._reading():
            existing = self._projection.pools.get(pool)
            own = existing.timeline.eras[-1].settings if existing else Settings()
        wanted = own.changed(settings)
        if existing and (
            differing := [n for n in spelled_out(settings) if getattr(wanted, n) != getattr(own, n)]
        ):
            has = words.settings({name: getattr(own, name) for name in differing})
            raise ConflictError(f"The pool {pool!r} has {has}. Leave those options out, or use configure.")
        return ReadOptions(
            zone=wanted.zone,
            now=times.now(),
            columns={role: [h] if isinstance(h, str) else h for role, h in (columns or {}).items()},
            at=None if at is None else times.instant(at, wanted.zone),
            progress=partial(self.progress, "Reading"),
            **rest,
        )

    def _rows(self, sheet: Sheet, source: str | None) -> Rows:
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
                _pick(sheet.ids, kept),
                _pick(sheet.metadata, kept),
            )
        ids = sheet.ids
        if ids is not None and any(map(methodcaller("startswith", events.GENERATED), filter(None, ids))):
            ids = [None if i is None or events.generated_number(i) is not None else i for i in ids]
        name = sheet.source if source is None else spelling.checked(source, "source")
        return Rows(
            name.encode(errors="replace").decode(), sheet.matches, ids, np.ones(len(sheet.matches), bool)
        )

    def _said(self, pool: Pool, matches: Sequence[Any]) -> list[str]:
        names, zone = self._people.names(words.players_of(matches)), pool.timeline.settings.zone
        return [f"{times.show(match.at, zone)}: {words.result(match, names)}" for match in matches]

    def _first(self, pool: Pool, matches: Matches) -> list[str]:
        return self._said(pool, list(matches.cut(0, 3)))

    def _refuse_edits(self, pool: Pool, found: Sequence[Rows]) -> None:
        lines: list[str] = []
        for rows in found:
            for row, event in rows.edited[:_LISTED]:
                was, now = self._said(pool, [pool.timeline.current(event), rows.matches[row]])
                lines.append(f"{rows.source}, line {rows.matches.event[row]}: was {was}; is now {now}")
            for was in self._said(pool, [pool.timeline.current(event) for event in rows.removed[:_LISTED]]):
                lines.append(f"{rows.source}: no longer has {was}")
        if total := sum(len(rows.edited) + len(rows.removed) for rows in found):
            raise ConflictError(
                f"{words.count(total, 'row')} of an earlier import changed or went, so nothing was imported:\n"
                f"{_listed(lines, total)}\nAdd --sync to amend and void those matches, or --append to keep them "
                "and take the rows as new matches."
            )

    def _write(
        self, pool: Pool, sheets: Sequence[Sheet], found: Sequence[Rows], reason: str | None
    ) -> list[str]:
        store, timeline = self._store, pool.timeline
        first_event = max(
            store.entry, *(n + 1 for n, _ in timeline.decisions.of(events.PoolOpened, pool.name))
        )
        edited = [(rows.matches[row], event) for rows in found for row, event in rows.edited]
        matches = Matches.join([rows.matches for rows in found])
        order = np.flatnonzero(np.concatenate([rows.new for rows in found]))
        order = order[np.argsort(matches.at[order], kind="stable")]
        played = [
            *matches.at[order[:1]].tolist(),
            *matches.at[order[-1:]].tolist(),
            *(m.at for m, _ in edited),
        ]
        closed, due = None, list[int]()
        if played:
            closed = end if (end := timeline.calendar.end(max(played))) <= store.present else None
            due = timeline.missing_closes(
                min(store.present, max(closed or max(played), timeline.latest)), min(played)
            )
        sizes = [len(rows.matches) for rows in found]
        ids, suffixed = self._free_ids(
            pool, _joined([rows.ids for rows in found], sizes), order, several=len(found) > 1
        )
        metadata = _joined([sheet.metadata for sheet in sheets], sizes)
        for start in range(0, len(order), _SLICE):
            picked = order[start : start + _SLICE]
            sources = np.cumsum(sizes).searchsorted(picked, "right").tolist() if len(found) > 1 else None
            due = self._append_slice(
                pool, matches.take(picked), _pick(ids, picked), _pick(metadata, picked), sources, due
            )
            self.progress("Recording", start + len(picked), len(order))
        self._append_closes(pool, timeline.calendar.name, due)
        for match, event in edited:
            changes = {
                "sides": match.sides,
                "ranks": match.ranks,
                "scores": match.scores,
                "advantage": match.favoured + 1,
            }
            amendment = events.Amended.model_validate(self._about(pool, event) | changes | {"at": match.at})
            store.append(amendment, reason=reason or "The row was edited in its file.")
        for event in (event for rows in found for event in rows.removed):
            store.append(
                events.Voided(**self._about(pool, event)),
                reason=reason or "The row was removed from its file.",
            )
        names = {f"source{index}": rows.source for index, rows in enumerate(found)}
        self._append(
            events.Imported(pool=pool.name, first=first_event, rows=len(order), closed=closed),
            reason=reason,
            **names,
        )
        return (
            [f"{words.count(suffixed, 'id')} got a suffix such as {SUFFIX}2, being taken."]
            if suffixed
            else []
        )

    def _free_ids(
        self, pool: Pool, ids: Sequence[str | None] | None, order: Column, *, several: bool
    ) -> tuple[Sequence[str | None] | None, int]:
        """The ids, with a suffix on each that another match has, and how many needed one."""
        index, decisions = self._projection.names, self._projection.decisions()
        if ids is None or not (several or index.has_ids(pool.name)):
            return ids, 0
        free, taken = list(ids), set[str]()
        rows, attempt = [row for row in order.tolist() if free[row]], 1
        while rows:
            wanted = [str(free[row]) for row in rows]
            taken.update(
                i
                for i, event in index.events_with_ids(pool.name, wanted)
                if not decisions.is_withdrawn(event)
            )
            clashing: list[int] = []
            for row, match_id in zip(rows, wanted, strict=True):
                if match_id in taken:
                    free[row] = f"{ids[row]}{SUFFIX}{attempt + 1}"
                    clashing.append(row)
                taken.add(match_id)
            rows, attempt = clashing, attempt + 1
        return free, sum(given != kept for given, kept in zip(ids, free, strict=True))

    def _append_slice(
        self,
        pool: Pool,
        matches: Matches,
        ids: Sequence[str | None] | None,
        metadata: Sequence[str | None] | None,
        sources: list[int] | None,
        due: list[int],
    ) -> list[int]:
        """Append sorted matches, each after the closes that precede it. Returns the closes still due."""
        store, calendar = self._store, pool.timeline.calendar.name
        closes_before = np.array(due, np.int64).searchsorted(matches.at, "right")
        matches.event[:] = store.tip.number + 1 + np.arange(len(matches)) + closes_before
        encoded = payloads.encode(pool.name, matches, ids, sources)
        edges = [0, *(np.flatnonzero(np.diff(closes_before)) + 1).tolist(), len(matches)]
        done = 0
        for start, stop in pairwise(edges):
            self._append_closes(pool, calendar, due[done : (done := int(closes_before[start]))])
            texts = (
                [{"metadata": text} if text else None for text in metadata[start:stop]] if metadata else ()
            )
            store.append_all(events.Played.type, encoded[start:stop], texts)
        if ids:
            self._projection.names.add_new_ids(pool.name, dict(zip(ids, matches.event.tolist(), strict=True)))
        self._projection.appended(pool, matches)
        return due[done:]

    def seed_file(
        self,
        file: File,
        *,
        pool: str = MAIN,
        columns: Columns | None = None,
        skip: Sequence[tuple[str, str]] = (),
        skip_invalid: bool = False,
        encoding: str | None = None,
        sheet: str | None = None,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
    ) -> ImportResult:
        """Seed every player of a rating list. One `undo` reverses them all."""
        from ...ledger.readers.files import read_ratings

        reason = checked_reason(reason, required=False)
        listing = read_ratings(
            file, self._options(pool, {}, columns, None, skip=skip, encoding=encoding, sheet=sheet)
        )
        _refuse_invalid([listing], skip_invalid)
        with self._writing(by, dry_run):
            target, known = self._pool_for_entry(pool), self._projection.names.count()
            before, timeline = self._before([target], len(listing.players)), target.timeline
            first_event = self._store.tip.number + 1
            held = {row[1]: row[2:] for row in timeline.seed_rows.tolist()}
            lines: dict[int, int] = {}
            seeds: list[bytes] = []
            numbers = self._register([row.person for row in listing.players])
            for number, (line, _, rating, rd, volatility) in zip(numbers, listing.players, strict=True):
                try:
                    seed, who = checked_seed(rating, rd, volatility), timeline.decisions.who(number)
                    if problem := timeline.eras[-1].settings.contradiction(rd, volatility):
                        raise InvalidError(f"the {problem}")
                    if lines.setdefault(who, line) != line:
                        raise InvalidError(f"this is the same player as on line {lines[who]}")
                except InvalidError as error:
                    listing.invalid.append(Problem(line, str(error)))
                    continue
                if not np.array_equal(
                    held.get(who, ()), (rating, rd or nan, volatility or nan), equal_nan=True
                ):
                    event = events.Seeded(pool=pool, player=number, **seed.model_dump())
                    seeds.append(event.model_dump_json(exclude_none=True).encode())
            _refuse_invalid([listing], skip_invalid)
            if seeds:
                self._store.append_all(events.Seeded.type, seeds)
                self._append(
                    events.Imported(pool=pool, first=first_event, rows=len(seeds)),
                    reason=reason,
                    source0=listing.source,
                )
                self._check_seeds(target)
            first = [f"{row.person.name or row.person.key}: {row.rating:g}" for row in listing.players[:3]]
            fields = {
                "imported": len(seeds),
                "already_present": len(lines) - len(seeds),
                "files": [self._file_read(listing, first)],
            }
            said = f"Seeded {words.count(len(seeds), 'player')}"
            return self._result(said, [listing], known, [], fields | self._outcome(before, dry_run))

    def _file_read(self, file: Sheet | RatingList, first: list[str]) -> FileRead:
        people = file.people if isinstance(file, Sheet) else [row.person for row in file.players]
        accented = islice((name for p in people if not (name := p.name or p.key).isascii()), 5)
        shown = {
            name: getattr(file.reading, name)
            for name in ("format", "encoding", "sheet", "columns", "dates", "notes")
        }
        return FileRead(
            source=file.source.encode(errors="replace").decode(),
            first=first,
            accented=list(accented),
            **shown,
        )

    def _result(
        self,
        said: str,
        files: Sequence[Sheet | RatingList],
        known: int,
        notes: list[str],
        fields: dict[str, Any],
    ) -> ImportResult:
        invalid = _problems(files)
        skipped = sum((file.skipped for file in files), Counter({"invalid": len(invalid)}))
        added = range(known, self._projection.names.count())
        new = (
            self._announce(added[:_LISTED], typed=True)
            if len(added) > _COMPARED
            else self._announce(added, typed=True)
        )
        if len(added) > _COMPARED:
            notes.append(f"With over {_COMPARED:,} new players, their names were not checked for duplicates.")
        return ImportResult(
            summary=f"{said}; {fields['already_present']:,} already present, {skipped.total():,} skipped.",
            skipped=skipped.total(),
            skipped_by_reason=dict(skipped),
            invalid=invalid[:_LISTED],
            added_players=len(added),
            new_players=[player for i, player in enumerate(new) if i < _LISTED or player.similar],
            notes=notes,
            **fields,
        )


def _notes(found: Sequence[Rows]) -> list[str]:
    notes: list[str] = []
    if voided := sum(rows.voided for rows in found):
        notes.append(f"{words.count(voided, 'row')} stayed voided. To bring one back, undo its void.")
    if alike := sum(rows.alike for rows in found):
        notes.append(
            f"{words.count(alike, 'new row')} had the time and players of a match from elsewhere, with another "
            "result or id, and went in as a rematch. Void any that is the same match."
        )
    return notes


def _problems(files: Sequence[Sheet | RatingList]) -> list[str]:
    return [
        f"{file.source}, line {line}: {message}" for file in files for line, message in sorted(file.invalid)
    ]


def _refuse_invalid(files: Sequence[Sheet | RatingList], skip_invalid: bool) -> None:
    if not skip_invalid and (problems := _problems(files)):
        raise InvalidError(
            f"Nothing was imported, because of {words.count(len(problems), 'invalid row')}:\n"
            f"{_listed(problems, len(problems))}\nCorrect the file, or add --skip-invalid to take the rest."
        )


def _listed(lines: Sequence[str], total: int) -> str:
    shown = lines[:_LISTED]
    return "\n".join(
        f"  {line}"
        for line in [*shown, *([f"… and {total - len(shown):,} more"] if total > len(shown) else [])]
    )


def _pick(items: Sequence[str | None] | None, positions: Column) -> list[str | None] | None:
    return None if items is None else [items[position] for position in positions.tolist()]


def _joined(
    parts: Sequence[Sequence[str | None] | None], sizes: Sequence[int]
) -> Sequence[str | None] | None:
    if len(parts) == 1 or all(part is None for part in parts):
        return parts[0]
    return [
        item
        for part, size in zip(parts, sizes, strict=True)
        for item in (repeat(None, size) if part is None else part)
    ]
