"""A rating list for people to read: one page to print, or a spreadsheet."""

import csv
import io
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from ...projections import words
from ...projections.answers.ratings import Leaderboard
from ...projections.facade import RatingLedger
from ..output import csv_cell
from ..wording import marks, whole_change
from .linking import Links, shared_names
from .rendering import render
from .versions import version_of


def as_page(ledger: RatingLedger, board: Leaderboard, asked: dict[str, Any]) -> str:
    """`asked` holds the keywords that gave the list."""
    return render(
        "noticeboard.html",
        site_title=ledger.title(),
        made=datetime.now().astimezone(),
        link=Links(shared_names(ledger)),
        board=board,
        version=version_of(ledger, board, asked),
        conditions=list(_conditions(asked)),
        mark=ledger.checkpoint(),
    )


def _conditions(asked: dict[str, Any]) -> Iterator[str]:
    yield from asked["where"]
    if asked["min_matches"]:
        yield f"at least {words.count(asked['min_matches'], 'match')}"
    if asked["active_days"]:
        yield f"a match in the last {words.count(asked['active_days'], 'day')}"


def as_spreadsheet(board: Leaderboard) -> bytes:
    """Whole numbers, as on a printed list. A column with nothing in it is left out."""
    rows = board.players
    fields = dict.fromkeys(field for row in rows for field in row.fields)
    columns: list[tuple[str, list[Any]]] = [
        ("Rank", [row.rank for row in rows]),
        ("Name", [row.name for row in rows]),
        ("Id", [row.player for row in rows] if any(row.player != row.name for row in rows) else []),
        *((field, [row.fields.get(field) for row in rows]) for field in fields),
        ("Rating", [round(row.rating) for row in rows]),
        ("RD", [_whole(row.rd) for row in rows]),
        ("Change", [whole_change(row) for row in rows]),
        ("Preview", [_whole(row.preview.rating if row.preview else None) for row in rows]),
        ("Matches", [row.matches for row in rows]),
        ("Won", [row.wins for row in rows]),
        ("Drawn", [row.draws for row in rows]),
        ("Lost", [row.losses for row in rows]),
        ("Last played", [row.last_played and row.last_played.date() for row in rows]),
        ("Note", [marks(row) or None for row in rows]),
    ]
    kept = [
        [title, *cells]
        for title, cells in columns
        if title in ("Rank", "Name", "Rating") or any(cell is not None for cell in cells)
    ]
    out = io.StringIO()
    csv.writer(out).writerows(map(csv_cell, row) for row in zip(*kept, strict=True))
    return out.getvalue().encode("utf-8-sig")


def _whole(value: float | None) -> int | None:
    return None if value is None else round(value)
