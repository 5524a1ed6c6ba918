"""Tables with one row for each player's rating."""

import re
from math import isnan, nan

import numpy as np

from ..spelling import fold
from .columns import Rows, combine
from .headers import Layout
from .people import NOBODY, People
from .shape import reject_shifted
from .sheet import Listed
from .values import read_numbers

_UNRATED = ("unrated", "unr", "ur", "nr")
_SUMMARY = re.compile(
    r"((grand|club|team|overall) )?((sub)?totals?|sum|average|avg|mean|median|summe|gesamt|(durch)?schnitt|mittelwert"
    r"|moyenne|promedio)( (rating|elo|players))?[.:]?"
)


def listed(rows: Rows, layout: Layout) -> list[Listed]:
    people = People(rows, layout.sides[0][:1])
    cells = {role: rows.cells(at) for role, (at,) in layout.roles.items()}
    rows.read(layout.unwanted)
    reject_shifted(rows, layout)
    (player,) = people.identify()
    rows.skip(player == NOBODY, "no player")
    summaries = [number for number, key in enumerate(people.keys) if _SUMMARY.fullmatch(fold(key))]
    rows.skip(np.isin(player, summaries), "total or average")
    rows.skip(cells["rating"].each(lambda text: text.lower() in _UNRATED), "no rating")
    rating, rd, volatility = (
        read_numbers(rows, cells[role], role) if role in cells else np.full(len(player), nan)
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
    columns = (rows.keep(column).tolist() for column in (rows.line, player, rating, rd, volatility))
    return [
        Listed(
            line,
            people.person(who),
            points,
            None if isnan(spread) else spread,
            None if isnan(sigma) else sigma,
        )
        for line, who, points, spread, sigma in zip(*columns, strict=True)
    ]
