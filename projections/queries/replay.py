"""What the ratings would be under other settings, or from only some of the matches."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...ledger import times
from ...ledger.packed import padded
from ...ledger.settings import spelled_out
from ..answers.ratings import Replay
from ..core import model
from ..history.calendars import closes_under
from ..history.periods import Periods
from ..history.positions import CLOSE, LAST
from ..history.selection import Selection
from ..history.timeline import Timeline
from ..transaction import Reading
from .lists import measure_against, period, rows_of
from .moves import UNMOVED, furthest
from .paging import Page
from .question import Question, Scope, ask, position_of
from .ranking import EVERYBODY, Ranking, ranking_of
from .standings import Standings
from .subsets import Subset, narrowed

_MOVERS = 10
_LONGEST_PERIOD = 400 * times.DAY  # stands in for the end of a manual one


def replay(tx: Reading, scope: Scope, subset: Subset, settings: Mapping[str, Any], page: Page) -> Replay:
    question = ask(tx, scope)
    answer = replayed(question, subset.selection(question), settings, page)
    answer.notes += subset.notes()
    return answer


def replayed(question: Question, selection: Selection, settings: Mapping[str, Any], page: Page) -> Replay:
    supposed = supposing(question, settings, selection)
    own, other = question.standings(), Standings(question.tx, question.pool, supposed.timeline, supposed.cut)
    # Kept by its standings, a ranking would hold their table in memory until Python next looks for cycles.
    own_ranking, ranking = ranking_of(own), Ranking(other, EVERYBODY)
    both = slice(min(own.count, other.count))  # nobody beyond these is on both lists
    distance = np.abs(ranking.keys[both] - own_ranking.keys[both])
    distance *= own_ranking.listed[both] & ranking.listed[both] & (distance > UNMOVED)
    shown, movers = ranking.top(page.end)[page.offset :].tolist(), furthest(distance, _MOVERS)
    rows = rows_of(ranking, question.people.names(list(dict.fromkeys(shown + movers))))
    for number, row in rows.items():  # also for those whom either history has not rated yet
        row.change = row.rating - model.to_rating(own.player(number).mu)
    measure_against(rows, own)
    final = supposed.timeline.scenario.settings_at(supposed.cut)
    return Replay(
        players=[rows[number] for number in shown],
        movers=[rows[number] for number in movers],
        moved=int(np.count_nonzero(distance >= 0.5 / model.SCALE)),
        reranked=_reranked(own_ranking, ranking),
        total=ranking.total,
        ranked=int(np.count_nonzero(ranking.ranked)),
        offset=page.offset,
        since="the ledger's own settings",
        settings=final,
        changes={name: getattr(final, name) for name in spelled_out(settings)},
        **vars(period(narrowed(question, selection))),
    )


def _reranked(a: Ranking, b: Ranking) -> int:
    """How many players have another rank, or have a rank on only one of two lists."""
    count = max(len(a.ranked), len(b.ranked))
    in_a, in_b = padded(a.ranked, count), padded(b.ranked, count)
    in_both = np.flatnonzero(in_a & in_b)
    return int(np.count_nonzero(in_a != in_b) + np.count_nonzero(a.all_ranks[in_both] != b.all_ranks[in_both]))


def supposing(question: Question, settings: Mapping[str, Any], selection: Selection) -> Question:
    """The same question of a history that had `settings` throughout, on the closes that they would bring."""
    question = narrowed(question, selection)
    own = question.timeline
    values = own.settings.checked(settings)
    if values.get("timezone") == own.zone.name:
        del values["timezone"]
    other = selection.of(question.pool.under(question.people.decisions, values))
    if other.calendar == own.calendar and other.live == own.live:
        return replace(question, timeline=other)
    closes = closes_under(own, other)
    cut = times.carried(question.cut[0], own.zone, other.zone), question.cut[1]
    if question.scope.as_of is not None:
        cut = position_of(question.scope.as_of, other.zone)
    if question.dated:
        official = times.carried(own.periods.start((question.cut[0], LAST)), own.zone, other.zone)
        closes += other.calendar.between(closes[-1] if closes else other.first_match[0], min(cut[0], official))
    elif not other.live and other.last_match[0] != times.NEVER:
        last = other.last_match[0]
        if own.live and not (closes and closes[-1] > last):
            # Live ratings have every match in them, so the comparison closes the last period too.
            closes.append(min(other.calendar.end(last), last + _LONGEST_PERIOD))
        cut = max(cut, (closes[-1], CLOSE)) if closes else cut
    scenario = replace(other.scenario, periods=Periods(other.calendar, np.array(closes, np.int64)))
    return replace(question, timeline=Timeline(scenario, other.recorded), cut=cut)
