"""Everybody's rating at many dates, from one pass through history."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime, time
from typing import Any, NamedTuple

import numpy as np

from ...ledger import times
from ...ledger.advice import Remedy, given
from ...ledger.calendar import NOMINAL_DAYS, Calendar
from ...ledger.errors import InvalidError
from ...ledger.packed import Column
from ...ledger.times import Moment
from ..answers.analysis import Snapshots
from ..answers.frames import arrow
from ..cache.snapshots import Reached
from ..core import model
from ..history.positions import CLOSE
from ..transaction import Reading
from .columns import player_columns
from .question import Question, Scope, ask
from .ranking import EVERYBODY, Ranking
from .replay import supposing
from .standings import Standings
from .subsets import Subset, narrowed

MOST_ROWS = 20_000_000

_ROW = np.dtype(
    [(name, "<i8") for name in ("day", "player", "matches", "rank")]
    + [(name, "<f8") for name in ("mu", "variance", "drift")]
)


class Dates(NamedTuple):
    on: Moment | Iterable[Moment]
    every: str | None  # a kind of period, whose last days are meant
    start: Moment | None  # of `every`


def snapshots(tx: Reading, scope: Scope, subset: Subset, dates: Dates, settings: Mapping[str, Any]) -> Snapshots:
    whole = ask(tx, scope)
    selection = subset.selection(whole)
    question = narrowed(whole, selection)
    days, context = _days(question, dates), question.context()
    context.notes += subset.notes()
    parts, count = [np.empty(0, _ROW)], 0
    if days:
        last_day = replace(whole, scope=replace(scope, as_of=times.to_date(days[-1])))
        last_day = replace(last_day, cut=(whole.timeline.zone.midnight(days[-1] + 1), CLOSE))
        question = supposing(last_day, settings, selection)
    for done, (day, standings) in enumerate(zip(days, _standings(question, days), strict=True), 1):
        parts.append(_rows(day, standings))
        count += len(parts[-1])
        # Lists only grow, so this is the least that the whole can come to.
        if count + len(parts[-1]) * (len(days) - done) > MOST_ROWS:
            raise InvalidError(f"These {len(days):,} dates make over {MOST_ROWS:,} rows. Ask for fewer dates.")
        tx.progress("Replaying", done, len(days))
    algorithm = question.timeline.settings.changed(settings).algorithm
    return Snapshots.of(context, _table(question, np.concatenate(parts), algorithm))


def _days(question: Question, dates: Dates) -> list[int]:
    """In order, each once."""
    on = [dates.on] if isinstance(dates.on, str | date | int | float) else list(dates.on)
    if bool(on) == (dates.every is not None):
        remedy = Remedy("Give either ", given(on=...), " or ", given(every="month"), ".")
        raise InvalidError("Say which dates, in one way.", remedy)
    if dates.every is not None:
        return _last_days(question, dates.every, dates.start)
    if dates.start is not None or question.scope.as_of is not None:
        cause = "Dates that are listed need no range."
        raise InvalidError(cause, Remedy("Leave out ", given(start=...), " and ", given(as_of=...), "."))
    return sorted(set(map(_day, on)))


def _day(moment: Moment) -> int:
    parsed = times.parse(moment)
    if isinstance(parsed, datetime) and parsed.time() != time():  # frames hold dates as midnights
        raise InvalidError(f"A snapshot is of the end of a day, so give a date and not the time {moment}.")
    return times.day_number(parsed)


def _last_days(question: Question, period: str, start: Moment | None) -> list[int]:
    """Of each period from that of the first match, to the last that has ended by `as_of` or else has a match."""
    if period not in NOMINAL_DAYS:
        remedy = Remedy(given(every=...), f" takes {', '.join(NOMINAL_DAYS)}.")
        raise InvalidError(f"{period!r:.40} is not a kind of period.", remedy)
    timeline, zone = question.timeline, question.timeline.zone
    if timeline.first_match > question.cut:
        return []
    calendar, first = Calendar(period, zone), timeline.first_match[0]
    after = first if start is None else max(first, times.instant(start, zone))
    through = question.cut[0] if question.dated else max(question.cut[0], calendar.end(timeline.last_match[0]))
    return [zone.day(end - 1) for end in calendar.between(after, through)]


def _standings(question: Question, days: list[int]) -> Iterator[Standings]:
    """As a leaderboard of each day has them."""
    pool, timeline, reached = question.pool, question.timeline, None
    for day in days:
        cut = timeline.zone.midnight(day + 1), CLOSE
        # In period mode, what is carried on stops at the last close: an adjustment of the open period applies
        # from its start, but shows only from its own day.
        settled = cut if timeline.live else (timeline.periods.start(cut), CLOSE)
        reached = Reached(pool.table_at(timeline, settled, own=True, earlier=reached), settled)
        yield Standings(question.tx, pool, timeline, cut, reached)


def _rows(day: int, standings: Standings) -> Column:
    """In the order of the list."""
    ranking = Ranking(standings, EVERYBODY)
    numbers = ranking.top(int(np.count_nonzero(ranking.listed)))
    rows = np.empty(len(numbers), _ROW)
    rows["day"], rows["player"], rows["rank"] = day, numbers, ranking.all_ranks[numbers]
    rows["mu"], rows["variance"] = standings.means[numbers], standings.variances[numbers]
    rows["matches"], rows["drift"] = standings.column("matches")[numbers], standings.column("drift")[numbers]
    if len(standings.seeded):
        at_seed = rows["matches"] == 0
        drifts = standings.setup.seeds[2::3][numbers[at_seed]]
        rows["drift"][at_seed] = np.nan_to_num(drifts, nan=standings.setup.rules.initial_drift)
    return rows


def _table(question: Question, rows: Column, algorithm: str) -> Any:
    nothing = arrow.nulls(len(rows), arrow.float64())
    return arrow.table(
        {
            "as_of": rows["day"].astype("datetime64[D]"),
            **player_columns(question.people, rows["player"]),
            "rating": model.to_rating(rows["mu"]),
            "rd": nothing if algorithm == "elo" else model.to_rd(rows["variance"]),
            "volatility": np.sqrt(rows["drift"]) if algorithm == "glicko2" else nothing,
            "matches": rows["matches"],
            "rank": arrow.array(rows["rank"], mask=rows["rank"] == 0),
        }
    )
