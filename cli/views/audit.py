"""Explanations, differences, the log and verification."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import fill
from typing import Any

import orjson

from ...projections import words
from ...projections.answers.audit import (
    Checkpoint,
    Comparison,
    Diff,
    Explanation,
    Log,
    LogEntry,
    PlayerCorrections,
    Verification,
)
from ...projections.answers.common import Values
from ..output import figure, records, table, text
from ..remedies import for_commands
from ..wording import day, named, title
from .writes import MOVE_HEADERS, move_rows


@text.register
def _(told: Explanation) -> Iterator[str]:
    def standing(label: str, values: Values) -> list[Any]:
        rd = "" if values.rd is None else f" (RD {values.rd:.1f})"
        return [None, None, None, f"{label}{rd}", None, None, f"{values.rating:.2f}"]

    pool = "" if told.pool == "main" else f" in {told.pool}"
    yield f"{named(told)}{pool}, {told.period}{'' if told.official or told.closed else ' (unfinished)'}"
    yield ""
    rows = [standing("Opening rating", told.before)]
    for line in told.lines:
        asked = line.match is not None and line.match == told.match
        points = f"{line.shown:+.2f}" if line.kind == "match" or line.change else None
        rows.append(
            [
                day(line.at),
                f"{line.match} ◀" if asked else line.match,
                line.tournament,
                line.text,
                figure(line.expected, ".2f"),
                figure(line.score, ".2f"),
                points,
            ]
        )
        if asked and len(line.against) > 1:
            rows += map(_rival, line.against)
    rows.append(standing("Closing rating" if told.official else "Preview", told.after))
    yield table(["Date", "Match", "Tournament", "What happened", ">Expected", ">Score", ">Points"], rows)
    if told.not_counted:
        yield "\nNot counted:"
    for m in told.not_counted:
        yield f"  {day(m.at)}  {m.id}  {m.summary}. {m.why}" + (f" (Event {m.correction}.)" if m.correction else "")
    yield from (f"\n{fill(answer, 100)}" for answer in told.answers)
    if told.steps:
        compared = [{"match": line.match} | (other.steps or {}) for line in told.lines for other in line.against]
        yield "\nOn the paper's scale, where mu = (rating − 1500) / 173.7178 and phi = RD / 173.7178:\n"
        yield _figures(compared)
        yield ""
        yield _figures(told.steps)


def _rival(other: Comparison) -> list[Any]:
    against = f"  {' + '.join(who.name for who in other.opponents)} ({other.rating:.0f}): {other.shown:+.2f}"
    return [None, None, None, against, figure(other.expected, ".2f"), figure(other.score, ".2f"), None]


def _figures(rows: Sequence[Mapping[str, Any]]) -> str:
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = ([figure(v, ".6f") if isinstance(v := row.get(name), float) else v for name in names] for row in rows)
    return table([f">{name}" for name in names], cells)


def events(entries: Sequence[LogEntry]) -> str:
    def marked(entry: LogEntry) -> str:
        marks = ["late"] * entry.late + [f"undone by {entry.undone_by}"] * bool(entry.undone_by) + entry.sources
        return entry.summary + (f" [{', '.join(marks)}]" if marks else "")

    pools = len({entry.pool for entry in entries} - {None}) > 1
    return table(
        [">Event", "Recorded (UTC)", "By", "Type", "Pool", "What", "Reason"],
        (
            [
                e.event,
                day(e.recorded, midnight=True),
                e.actor or "(erased)",
                e.type,
                e.pool if pools else None,
                marked(e),
                e.reason,
            ]
            for e in entries
        ),
    )


@text.register
def _(log: Log) -> Iterator[str]:
    yield events(log.events) or "No such events."
    if log.more:
        yield "There are more. Use --limit, --after or --all."


@text.register
def _(found: PlayerCorrections) -> Iterator[str]:
    yield events(found.events) or "No correction names this player or their matches."
    if found.more:
        yield "There are earlier ones. Raise --limit."


@text.register
def _(diff: Diff) -> Iterator[str]:
    yield from _moves_since_a_list(diff) if diff.from_published else _moves_between_events(diff)
    if diff.causes:
        what = "What has changed that list" if diff.from_published else "Causes"
        yield f"\n{what}{', the first of many' if diff.more_causes else ''}:\n"
        yield events(diff.causes)
    if diff.since:
        yield "\nWhat happened after it:\n"
        rows = (
            [
                e.label,
                words.some(e.tournaments) or e.match or e.kind,
                e.matches or None,
                figure(e.change, "+.2f"),
                figure(e.rating, ".2f"),
            ]
            for e in diff.since
        )
        yield table(["When", "What", ">Matches", ">Change", ">Rating"], rows)


def _moves_between_events(diff: Diff) -> Iterator[str]:
    yield f"{title('Ratings', diff)}, from event {diff.from_known} to event {diff.known_at}: {diff.moved:,} moved."
    if diff.players:
        yield ""
        rows = [
            [*row, moved.cause, " → ".join(moved.via)]
            for row, moved in zip(move_rows(diff.players), diff.players, strict=True)
        ]
        yield table([*MOVE_HEADERS, ">Event", "Through"], rows)


def _moves_since_a_list(diff: Diff) -> Iterator[str]:
    yield f"{title('Ratings', diff)}, against the list published for {diff.from_published}: {diff.moved:,} moved."
    if diff.players:
        yield ""
        rows = (
            [
                each.name,
                figure(each.before, ".2f"),
                figure(each.corrections, "+.2f"),
                figure(each.restated, ".2f"),
                figure(each.play, "+.2f"),
                figure(each.after, ".2f"),
                each.cause,
                " → ".join(each.via),
            ]
            for each in diff.players
        )
        yield table(
            ["Player", ">Published", ">Corrections", ">Restated", ">Since", ">Rating", ">Event", "Through"], rows
        )


@text.register
def _(answer: Checkpoint) -> Iterator[str]:
    yield answer.checkpoint


@text.register
def _(answer: Verification) -> Iterator[str]:
    if not answer.ok:
        yield "FAILED. " + for_commands(answer.problem or "")
        return
    yield f"OK: the chain of {words.count(answer.events, 'event')}, the texts and the caches agree."
    if answer.checked_against:
        yield f"The history up to event {answer.checked_against} is that of the checkpoint."
    else:
        yield "Only a checkpoint kept by someone else would show a cut-off tail or a rewritten history."


@records.register
def _(log: Log | PlayerCorrections) -> Iterator[Any]:
    for entry in log.events:
        row = entry.model_dump(mode="json", exclude={"players"})
        yield row | {name: row[name] and orjson.dumps(row[name]).decode() for name in ("payload", "metadata")}
