"""What importing results, ratings and members share: invalid rows, and the answer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ...ledger.advice import Message, Remedy, given
from ...ledger.errors import InvalidError
from ...ledger.readers.sheet import MemberList, RatingList, Sheet
from .. import words
from ..answers.writes import FileRead, ImportResult, LeftOut, NewPlayer, Written

LISTED = 20

Parsed = Sheet | RatingList | MemberList


class Counts(NamedTuple):
    imported: int
    already_present: int
    amended: int = 0
    voided: int = 0


def file_read(file: Parsed, first: list[str]) -> FileRead:
    reading = file.reading
    return FileRead(
        source=file.source,
        format=reading.format,
        encoding=reading.encoding,
        sheet=reading.sheet,
        columns=reading.columns,
        dates=reading.dates,
        first=first,
        accented=list(islice((name for name in _names(file) if not name.isascii()), 5)),
        headers=reading.headers,
        sample=reading.sample,
        notes=reading.notes,
    )


def _names(file: Parsed) -> Iterator[str]:
    if isinstance(file, MemberList):
        return (member.name for member in file.members if member.name)
    people = file.people if isinstance(file, Sheet) else [row.person for row in file.players]
    return (person.name or person.key for person in people)


def import_result(
    outcome: Written, files: Sequence[Parsed], read: list[FileRead], counts: Counts, added_players: int
) -> ImportResult:
    invalid = _problems(files)
    skipped = sum((file.skipped for file in files), Counter({"invalid": len(invalid)}))
    outcome.summary += f"; {counts.already_present:,} already present, {skipped.total():,} skipped."
    outcome.new_players = _noteworthy(outcome.new_players)
    return ImportResult(
        imported=counts.imported,
        already_present=counts.already_present,
        amended=counts.amended,
        voided=counts.voided,
        skipped=skipped.total(),
        skipped_by_reason=dict(skipped),
        invalid=list(invalid[:LISTED]),
        left_out=[row for file in files for row in _left_out(file)],
        added_players=added_players,
        files=read,
        **vars(outcome),
    )


def _noteworthy(players: list[NewPlayer]) -> list[NewPlayer]:
    return [player for place, player in enumerate(players) if place < LISTED or player.similar]


def _left_out(file: Parsed) -> list[LeftOut]:
    rows = [(line, why, False) for line, why in file.left_out] + [(line, why, True) for line, why in file.invalid]
    return [LeftOut(source=file.source, line=line, reason=why, invalid=invalid) for line, why, invalid in sorted(rows)]


def _problems(files: Sequence[Parsed]) -> list[Message]:
    return [
        Message(message).at(f"{file.source}, line {line}") for file in files for line, message in sorted(file.invalid)
    ]


def refuse_invalid(files: Sequence[Parsed], *, skip_invalid: bool) -> None:
    if skip_invalid or not (problems := _problems(files)):
        return
    lines = listed([problem.cause for problem in problems[:LISTED]], len(problems))
    remedies = {remedy.worded(repr): remedy for problem in problems[:LISTED] for remedy in problem.remedies}
    raise InvalidError(
        f"Nothing was imported, because of {words.count(len(problems), 'invalid row')}:\n{lines}",
        *remedies.values(),
        Remedy("Correct those rows, or add ", given(skip_invalid=True), " to take the rest."),
    )


def listed(lines: Sequence[str], total: int) -> str:
    shown = list(lines[:LISTED])
    if total > len(shown):
        shown.append(f"… and {total - len(shown):,} more")
    return "\n".join(f"  {line}" for line in shown)
