"""What a write did, or would do."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Any, cast

from ...projections import words
from ...projections.answers.writes import FileRead, ImportResult, Move, Recorded, Sources, Written
from ..output import figure, records, remarks, table, text
from ..remedies import for_commands
from ..wording import day, named

_MOVES_IN_AN_IMPORT = 5
MOVE_HEADERS = ["Player", "Pool", ">Before", ">After", ">Change", ">Rank", ">Preview"]


def move_rows(moves: Sequence[Move]) -> list[list[Any]]:
    pools = len({move.pool for move in moves}) > 1
    rows: list[list[Any]] = []
    for move in moves:
        rank = f"{move.rank_before or '-'} → {move.rank_after or '-'}" if move.rank_before != move.rank_after else None
        previews = [figure(value, ".2f") or "-" for value in (move.preview_before, move.preview_after)]
        figures = figure(move.before, ".2f"), figure(move.after, ".2f"), figure(move.change, "+.2f")
        rows.append(
            [
                move.name,
                move.pool if pools else None,
                *figures,
                rank,
                " → ".join(previews) if previews != ["-", "-"] else None,
            ]
        )
    return rows


def headline(answer: Written) -> str:
    """An event is named only where `undo` of it would reverse this write."""
    if answer.dry_run:
        return f"Dry run, nothing written. It would say: {answer.summary}"
    return f"{answer.summary} {'(No event was added.)' if answer.unchanged else f'(Event {answer.event}.)'}"


def _moves(answer: Written, shown: Sequence[Move]) -> Iterator[str]:
    if answer.moved is None:
        return
    verb = "would move" if answer.dry_run else "moved"
    yield f"{words.count(answer.moved, 'rating')} {verb}{':' if answer.moves else '.'}"
    if answer.moves:
        yield ""
        yield table(MOVE_HEADERS, move_rows(shown))
    if answer.moved > len(shown):
        how = "add --csv" if answer.dry_run else f"use diff --from-known {answer.from_known} --all"
        yield f"These moved furthest. For the rest, {how}."


@text.register
def _(answer: Written) -> Iterator[str]:
    yield headline(answer)
    yield from _moves(answer, answer.moves)


@text.register
def _(answer: Recorded) -> Iterator[str]:
    yield ("Already recorded. " if answer.retry else "") + headline(answer)
    yield ""
    yield table(
        ["Player", ">Before", ">After" if answer.official else ">Preview", ">Change", ">RD"],
        (
            [
                p.name,
                figure(p.before.rating),
                figure(p.after.rating),
                figure(p.change, "+.1f"),
                figure(p.after.rd),
            ]
            for p in answer.players
        ),
    )
    if answer.closes:
        last = answer.closes - timedelta(hours=12)
        how = f"once {last:%Y-%m-%d} has ended, run close or record a later match"
        yield f"\nThis becomes official when its period closes: {how}."
    elif not answer.official:
        yield "\nThis becomes official when you run close."
    if answer.dry_run or answer.late:
        yield ""
        yield from _moves(answer, answer.moves)


class WithSkipped(ImportResult):
    """An import's answer, to be shown with every row that it left out."""


@text.register
def _(answer: ImportResult) -> Iterator[str]:
    for file in answer.files:
        yield from _file(file)
    yield headline(answer)
    if answer.skipped:
        yield from _skipped(answer)
    if answer.tournaments:
        yield f"{words.count(len(answer.tournaments), 'tournament')}: {words.some(answer.tournaments)}"
    if answer.added_players:
        names = words.some([player.name for player in answer.new_players], most=12, total=answer.added_players)
        yield f"{words.count(answer.added_players, 'new player')}: {names}"
    if answer.moves:
        yield from _moves(answer, answer.moves[:_MOVES_IN_AN_IMPORT])


def _skipped(answer: ImportResult) -> Iterator[str]:
    reasons = [f"{number:,} {reason}" for reason, number in answer.skipped_by_reason.items() if number]
    if isinstance(answer, WithSkipped):
        yield f"Skipped: {', '.join(reasons)}"
        yield from (f"  {row.source}, line {row.line}: {for_commands(row.reason)}" for row in answer.left_out)
    else:
        yield f"Skipped: {', '.join(reasons)}. To list them, add --list-skipped."
        yield from (f"  {for_commands(problem)}" for problem in answer.invalid)


@records.register
def _(answer: WithSkipped) -> Iterable[Any]:
    return [row.model_dump() | {"reason": for_commands(row.reason)} for row in answer.left_out]


def _file(file: FileRead) -> Iterator[str]:
    kind = ", ".join(part for part in (file.format, file.encoding, file.sheet and f"sheet {file.sheet}") if part)
    yield f"{file.source}: {kind}"
    facts = {
        "Columns": ", ".join(f"{role} = {' + '.join(headers)}" for role, headers in file.columns.items()),
        "Dates": file.dates,
        "Accents": words.some(file.accented),
        "First": "\n           ".join(file.first),
        "Notes": "\n           ".join(map(for_commands, file.notes)),
    }
    yield from (f"  {name:9}{value}" for name, value in facts.items() if value)
    yield ""


@text.register
def _(found: Sources) -> Iterator[str]:
    if not found.sources:
        yield "No file has been imported."
    for source in found.sources:
        rows = "" if source.rows is None else f", with {words.count(source.rows, 'match')}"
        yield f"{source.name}: last imported {day(source.imported, midnight=True)} UTC in event {source.event}{rows}"
        yield from (f"  {name}: {_plain(value)}" for name, value in (source.reading or {}).items() if value)


def _plain(value: Any) -> str:
    """Part of a stored reading, without JSON's punctuation."""
    if isinstance(value, dict):
        return ", ".join(f"{name} = {_plain(item)}" for name, item in cast(dict[str, Any], value).items())
    return " + ".join(map(_plain, cast(list[Any], value))) if isinstance(value, list) else str(value)


@remarks.register
def _(answer: Written) -> Iterator[str]:
    for player in answer.new_players:
        hint = (
            f" Is that a typo of {' or '.join(map(repr, player.similar))}? If so, use merge." if player.similar else ""
        )
        yield f"New player: {player.name}.{hint}"
    yield from answer.notes


@remarks.register
def _(answer: ImportResult) -> Iterator[str]:
    alike = [f"{named(p)!r} and {' or '.join(map(repr, p.similar))}" for p in answer.new_players if p.similar]
    if alike:
        yield f"Names that look like duplicates, to merge if they are: {words.some(alike, '; ', 20)}."
    yield from answer.notes


@records.register
def _(answer: Written) -> Iterable[Any]:
    return answer.moves or [answer]
