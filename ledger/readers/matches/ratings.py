"""Tables with one row for each player's rating."""

from datetime import date
from math import isnan, nan

import numpy as np

from ..formats.table import FIRST_DAY
from ..language.values import is_summary
from ..layout.layout import Layout
from ..layout.seats import seats_of
from ..sheet import Listed
from .people import NOBODY, People
from .rows import Rows, combine

_UNRATED = ("unrated", "unr", "ur", "nr")


def listed(layout: Layout) -> list[Listed]:
    rows = Rows(layout)
    people = People(rows, seats_of(layout.get("player"))[:1], lists=False)
    cells = {role: rows.cells(field) for role in ("rating", "rd", "volatility") if (field := layout.one(role))}
    first_days = rows.cells(field) if (field := layout.find(FIRST_DAY)) else None
    rows.read()
    (player,) = people.identify()
    rows.skip(people.unknown, "unknown player")
    rows.skip(player == NOBODY, "no player")
    summaries = [number for number, key in enumerate(people.keys) if is_summary(key)]
    rows.skip(np.isin(player, summaries), "total or average")
    rows.skip(cells["rating"].each(lambda text: text.lower() in _UNRATED), "no rating")
    rating, rd, volatility = (
        rows.numbers(cells[role], role) if role in cells else np.full(len(player), nan)
        for role in ("rating", "rd", "volatility")
    )
    rows.skip(np.isnan(rating), "no rating")
    # Federations write 0 for the unrated. It is a rating only on a scale that comes near it.
    if (others := rating[rows.live & (rating != 0)]).size and others.min() >= 100:
        rows.skip(rating == 0, "no rating")
    people.check([player])
    first, same = combine([np.where(rows.live, people.alike[player], NOBODY)])
    rows.reject(
        first[same] != np.arange(len(player)),
        lambda row: f"This player is on line {rows.line[first[same[row]]]} too. Keep one of the rows.",
    )
    days = first_days.each(_day, object) if first_days else np.full(len(player), None)
    columns = (rows.keep(column).tolist() for column in (rows.line, player, rating, rd, volatility, days))
    return [
        Listed(
            line,
            people.person(who),
            points,
            None if isnan(spread) else spread,
            None if isnan(sigma) else sigma,
            day,
        )
        for line, who, points, spread, sigma, day in zip(*columns, strict=True)
    ]


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text)
    except ValueError:  # as in a PGN's 2026.??.??
        return None
