"""Lists, ratings, histories, matches and status."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import time
from textwrap import fill
from typing import Any

from ...projections import words
from ...projections.answers.ratings import (
    Changes,
    History,
    Leaderboard,
    MatchList,
    MatchRow,
    Period,
    PlayerRating,
    PublishedList,
    PublishedLists,
    Replay,
    Row,
    Status,
    Unranked,
)
from ..output import figure, records, table, text
from ..wording import day, marks, named, record, title


def standings(rows: Sequence[Row], change: str = "+.1f") -> str:
    seen = Counter(row.name for row in rows)
    fields = list(dict.fromkeys(field for row in rows for field in row.fields))
    return table(
        [
            ">Rank",
            "Player",
            *(field.lstrip(">") for field in fields),
            ">Rating",
            ">RD",
            ">95% interval",
            ">Matches",
            ">W-D-L",
            ">Change",
            ">Places",
            ">Preview",
            "",
        ],
        (
            [
                row.rank or "-",
                named(row) if seen[row.name] > 1 else row.name,
                *map(row.fields.get, fields),
                figure(row.rating),
                figure(row.rd, ".0f"),
                None if row.low is None else f"{row.low:.0f} to {row.high:.0f}",
                row.matches,
                record(row),
                figure(row.change, change),
                f"{row.rank_change:+}" if row.rank_change else None,
                _preview(row),
                marks(row),
            ]
            for row in rows
        ),
    )


def _preview(row: Unranked) -> str | None:
    return row.preview and f"{row.preview.rating:.1f} ({figure(row.preview.rating - row.rating, '+.1f')})"


def _counted_from(answer: Period) -> str:
    return f" Matches and peaks count from {day(answer.counted_from)}." if answer.counted_from else ""


def _shown(board: Leaderboard) -> Iterator[str]:
    if len(board.players) < board.total:
        span = f"{board.offset + 1} to {board.offset + len(board.players)}" if board.players else "none"
        yield f"Showing {span} of {board.total:,}. For more, use --offset or --all."


@text.register
def _(board: Leaderboard) -> Iterator[str]:
    published = f", as published in event {board.published}" if board.published else ""
    since = f" Change since {board.since}." if any(row.change is not None for row in board.players) else ""
    size = f"{board.ranked:,} ranked of {words.count(board.total, 'player')}"
    order = " The order is by rating − 2·RD." if board.conservative else ""
    subject = f"Ratings of {board.category}" if board.category else "Ratings"
    yield f"{title(subject, board)}{published}: {size}.{order}{_counted_from(board)}{since}"
    if board.players:
        yield ""
        yield standings(board.players)
    yield from _shown(board)


@text.register
def _(found: PublishedLists) -> Iterator[str]:
    rows = [
        [each.date, each.event, day(each.recorded, midnight=True), _replacement(each), each.reason]
        for each in found.lists
    ]
    yield table(["List for", ">Event", "Published (UTC)", "", "Reason"], rows) or "No list has been published."
    if found.due:
        yield f"Periods with matches that have ended since: {words.some(list(map(str, found.due)), most=12)}."


def _replacement(published: PublishedList) -> str | None:
    if published.replaced_by:
        return f"replaced by {published.replaced_by}"
    return f"replaces {published.replaces}" if published.replaces else None


@text.register
def _(replay: Replay) -> Iterator[str]:
    supposed = words.settings(replay.changes) or "the same settings"
    yield f"{title('Ratings', replay)} with {supposed}. Change is against the ledger, which stays as it is."
    yield ""
    yield standings(replay.players, "+.2f")
    yield from _shown(replay)
    yield ""
    yield (
        f"Of {words.count(replay.total, 'player')}, {replay.moved:,} would move by half a point or more, "
        f"and {replay.reranked:,} would change rank."
    )
    if replay.movers:
        furthest = (f"{row.name} {figure(row.change, '+.2f')}" for row in replay.movers[:5])
        yield f"Furthest: {', '.join(furthest)}."


@text.register
def _(rating: PlayerRating) -> Iterator[str]:
    yield title(named(rating), rating) + (f".{_counted_from(rating)}" if rating.counted_from else "")
    interval = "" if rating.low is None else f" (95% interval {rating.low:.0f} to {rating.high:.0f})"
    facts = {
        "Rating": f"{rating.rating:.1f}{interval}",
        "RD": figure(rating.rd),
        "Volatility": figure(rating.volatility, ".4f"),
        "Rank": rating.rank or f"none, {rating.unranked}",
        "Matches": f"{rating.matches} (won {rating.wins}, drawn {rating.draws}, lost {rating.losses})",
        "Peak": figure(rating.peak),
        "Last played": day(rating.last_played),
        "Preview": rating.preview
        and f"{_preview(rating)} after {words.count(rating.pending, 'match')} not yet official",
    }
    yield from (f"  {name:12}{value}" for name, value in facts.items() if value)


@text.register
def _(history: History) -> Iterator[str]:
    yield title(f"History of {named(history)}", history)
    yield ""
    rows = [
        [
            e.label,
            e.match or (e.kind if e.kind != "period" else None),
            None if e.match else e.matches or None,
            figure(e.change, "+.1f"),
            figure(e.rating),
            figure(e.rd),
            figure(e.volatility, ".4f"),
        ]
        for e in history.entries
    ]
    yield (
        table(["When", "What", ">Matches", ">Change", ">Rating", ">RD", ">Volatility"], rows) or "No rated match yet."
    )


def _as_recorded(match: MatchRow) -> str | None:
    """The order that amend's ranks and scores follow, where it is not the finishing order."""
    if match.sides == sorted(match.sides, key=lambda side: side.rank):
        return None
    return words.some(["+".join(player.name for player in side.players) for side in match.sides])


def _state(match: MatchRow) -> str:
    dispute = [f"dispute {match.dispute}"] if match.dispute else []
    return ", ".join(dispute if match.status == "counted" else [match.status, *dispute])


@text.register
def _(found: Changes) -> Iterator[str]:
    rows = (
        [
            named(row),
            figure(row.rating),
            figure(row.rd),
            row.matches,
            _preview(row),
            None if row.listed else "off the list",
        ]
        for row in found.players
    )
    yield table(["Player", ">Rating", ">RD", ">Matches", ">Preview", ""], rows) or "Nothing has changed."
    yield f"Next: --after {found.next}"


@text.register
def _(found: MatchList) -> Iterator[str]:
    rows = [[m.id, day(m.at), m.tournament, m.summary, _as_recorded(m), _state(m)] for m in found.matches]
    yield table(["Id", "Played", "Tournament", "Result", "Sides as recorded", "Status"], rows) or "No matches."
    if found.more:
        yield "There are older ones. For more, use --offset or --all."


@text.register
def _(status: Status) -> Iterator[str]:
    size = f"{words.count(status.event, 'event')}, {words.count(status.players, 'player')}"
    if status.title:
        yield status.title
    yield f"Ledger {status.ledger}, format {status.format}: {size}."
    for pool in status.pools:
        settings = pool.settings.model_dump()
        shape = {name: settings.pop(name) for name in ("algorithm", "mode", "period", "timezone")}
        span = f", {day(pool.first_match)} to {day(pool.last_match)}" if pool.matches else ""
        last = f", the last at {day(pool.closed, midnight=True)}" if pool.closed else ""
        ends = f", which ends at {day(pool.closes, midnight=True)}" if pool.closes else ""
        earlier = " (earlier periods had others: see log --type configure)" if pool.earlier_settings else ""
        yield ""
        yield f"Pool {pool.pool}: {words.settings(shape)}"
        yield f"  {words.count(pool.matches, 'match')} among {words.count(pool.players, 'player')}{span}"
        yield f"  {words.count(pool.periods, 'period')} closed{last}"
        if pool.pending:
            yield f"  {words.count(pool.pending, 'match')} in the unfinished period{ends}"
        yield fill(
            f"Settings{earlier}: {words.settings(settings)}",
            100,
            initial_indent="  ",
            subsequent_indent="    ",
        )


@records.register
def _(found: MatchList) -> Iterator[Any]:
    """The columns after `scores` let an import read each match back exactly."""
    for match in found.matches:
        sides = match.sides
        scores = ["" if side.score is None else repr(side.score).removesuffix(".0") for side in sides]
        yield match.model_dump(mode="json", exclude={"sides", "metadata"}) | {
            "left": json.dumps(match.left, ensure_ascii=False) if match.left else None,
            "shares": json.dumps(match.shares, ensure_ascii=False) if match.shares else None,
            "sides": ["+".join(player.name for player in side.players) for side in sides],
            "ranks": [side.rank for side in sides],
            "scores": scores if any(scores) else [],
            "games": [side.games for side in sides if side.games is not None],
            "day": match.at.date().isoformat() if match.at.time() == time() else None,
            "advantage": next((number for number, side in enumerate(sides, 1) if side.advantage), None),
            "keys": json.dumps([[player.player for player in side.players] for side in sides], ensure_ascii=False),
            "names": json.dumps([[player.name for player in side.players] for side in sides], ensure_ascii=False),
            "metadata": json.dumps(match.metadata, ensure_ascii=False) if match.metadata else None,
        }
