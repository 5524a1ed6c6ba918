"""Forecasts and snapshots. A terminal shows only their last rows."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from ...projections import words
from ...projections.answers.analysis import Forecasts, Snapshots, Tabular
from ...projections.answers.common import Answer, Note
from .. import tables
from ..output import csv_bytes, figure, table, text
from ..wording import day, title

_SHOWN = 50
_FORECASTS = {
    "match": ("Match", ""), "at": ("Played", ""), "name": ("Player", ""), "side": (">Side", ""),
    "rating": (">Rating", ".1f"), "rd": (">RD", ".0f"), "expected": (">Expected", ".3f"), "result": (">Result", ".2f"),
    "change": (">Change", "+.1f"),
}  # fmt: skip
_SNAPSHOTS = {
    "as_of": ("As of", ""), "rank": (">Rank", ""), "name": ("Player", ""), "rating": (">Rating", ".1f"),
    "rd": (">RD", ".0f"), "volatility": (">Volatility", ".4f"), "matches": (">Matches", ""),
}  # fmt: skip


class SavedTable(Answer):
    path: str
    total: int
    summary: str
    notes: list[Note]


@text.register
def _(forecasts: Forecasts) -> Iterator[str]:
    yield f"{title('Forecasts', forecasts)}. Each rating is the one from before the match."
    yield from _last_rows(forecasts, _FORECASTS)


@text.register
def _(snapshots: Snapshots) -> Iterator[str]:
    yield f"Ratings at the end of {words.count(len(snapshots.to_arrow()['as_of'].unique()), 'day')}."
    yield from _last_rows(snapshots, _SNAPSHOTS)


def _last_rows(answer: Tabular, columns: dict[str, tuple[str, str]]) -> Iterator[str]:
    """`columns` has a header and a number format for each that is shown."""

    def cell(value: Any, form: str) -> Any:
        return day(value) if isinstance(value, datetime) else figure(value, form) if form else value

    last = answer.to_arrow().slice(max(answer.total - _SHOWN, 0)).to_pylist()
    rows = [[cell(row[name], form) for name, (_, form) in columns.items()] for row in last]
    if rows:
        yield from ("", table([header for header, _ in columns.values()], rows))
    if len(rows) < answer.total:
        yield f"Showing the last {len(rows)} of {answer.total:,} rows. For all of them, use --csv or -o FILE."


@csv_bytes.register
def _(answer: Tabular) -> bytes:
    return tables.as_csv(answer.to_arrow())
