"""What importing results and importing ratings share: options, invalid rows and the summary."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from os import PathLike
from typing import Any, Literal

from ...ledger import times
from ...ledger.errors import ConflictError, InvalidError
from ...ledger.readers.sheet import RatingList, ReadOptions, Sheet
from ...ledger.settings import Settings, spelled_out
from ...ledger.times import Moment
from ..answers.writes import FileRead, ImportResult
from . import words
from .entering import Entering

File = str | PathLike[str]
DateOrder = Literal["dmy", "mdy", "ymd"]
Columns = Mapping[str, str | Sequence[str]]

LISTED = 20
_COMPARED = 20_000  # new names that are checked against their neighbours


class FileJobs(Entering):
    def _options(
        self, pool: str, settings: Mapping[str, Any], columns: Columns | None, at: Moment | None, **rest: Any
    ) -> ReadOptions:
        with self._reading():
            existing = self._projection.pools.get(pool)
            own = existing.timeline.eras[-1].settings if existing else Settings()
        wanted = own.changed(settings)
        if existing and (differing := [n for n in spelled_out(settings) if getattr(wanted, n) != getattr(own, n)]):
            has = words.settings({name: getattr(own, name) for name in differing})
            raise ConflictError(f"The pool {pool!r} has {has}. Leave those options out, or use configure.")
        return ReadOptions(
            zone=wanted.zone,
            now=times.now(),
            columns={role: [h] if isinstance(h, str) else h for role, h in (columns or {}).items()},
            at=None if at is None else times.when(at, wanted.zone),
            progress=partial(self.progress, "Reading"),
            **rest,
        )

    def _file_read(self, file: Sheet | RatingList, first: list[str]) -> FileRead:
        people = file.people if isinstance(file, Sheet) else [row.person for row in file.players]
        accented = islice((name for p in people if not (name := p.name or p.key).isascii()), 5)
        shown = {
            name: getattr(file.reading, name) for name in ("format", "encoding", "sheet", "columns", "dates", "notes")
        }
        return FileRead(
            source=file.source,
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
        new = self._announce(added[:LISTED] if len(added) > _COMPARED else added, typed=True)
        if len(added) > _COMPARED:
            notes.append(f"With over {_COMPARED:,} new players, their names were not checked for duplicates.")
        return ImportResult(
            summary=f"{said}; {fields['already_present']:,} already present, {skipped.total():,} skipped.",
            skipped=skipped.total(),
            skipped_by_reason=dict(skipped),
            invalid=invalid[:LISTED],
            added_players=len(added),
            new_players=[player for i, player in enumerate(new) if i < LISTED or player.similar],
            notes=notes,
            **fields,
        )


def _problems(files: Sequence[Sheet | RatingList]) -> list[str]:
    return [f"{file.source}, line {line}: {message}" for file in files for line, message in sorted(file.invalid)]


def refuse_invalid(files: Sequence[Sheet | RatingList], skip_invalid: bool) -> None:
    if not skip_invalid and (problems := _problems(files)):
        raise InvalidError(
            f"Nothing was imported, because of {words.count(len(problems), 'invalid row')}:\n"
            f"{listed(problems, len(problems))}\nCorrect the file, or add --skip-invalid to take the rest."
        )


def listed(lines: Sequence[str], total: int) -> str:
    shown = lines[:LISTED]
    return "\n".join(
        f"  {line}" for line in [*shown, *([f"… and {total - len(shown):,} more"] if total > len(shown) else [])]
    )
