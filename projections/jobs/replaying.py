"""What the ratings would be under other settings. Nothing here writes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...ledger import times
from ...ledger.settings import spelled_out
from ...ledger.times import Moment
from ..answers.ratings import Replay
from ..core import model
from ..history import moves
from ..history.positions import CLOSE, LAST
from ..history.standings import Standings
from .base import MAIN, KnownAt
from .entering import closes_under
from .listing import PAGE, Lists, measure_against, page_size, rows_of
from .questions import Question

_MOVERS = 10


class Replaying(Lists):
    def replay(
        self,
        *,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
        limit: int | None = PAGE,
        offset: int = 0,
        all: bool = False,
        **settings: Any,
    ) -> Replay:
        """The leaderboard if `settings` had held from the start, with each player's change against the ledger."""
        limit = page_size(None if all else limit, offset)
        with self._reading():
            question = self._question(pool, as_of, known_at, published)
            supposed = supposing(question, settings)
            other = Standings(question.pool, supposed.timeline, supposed.cut)
            own, ranking = self._standings_for(question), other.ranking()
            count = max(len(own.table.players), len(other.table.players))
            mu, matches = ([moves.padded(s.table.players[c], count) for s in (own, other)] for c in ("mu", "matches"))
            distance = np.abs(mu[1] - mu[0]) * (
                (matches[0] > 0) & (matches[1] > 0) & moves.padded(ranking.listed, count)
            )
            distance[distance <= moves.UNMOVED] = 0
            ranks = [moves.padded(r.all_ranks, count) for r in (own.ranking(), ranking)]

            def rows(numbers: list[int]) -> Any:
                page = dict(zip(numbers, other.describe(numbers, ranking), strict=True))
                for number, row in page.items():  # also for those whom either history has not rated yet
                    row["change"] = row["rating"] - model.to_rating(own.player(number).mu)
                measure_against(page, own)
                return rows_of(question, page)

            final = supposed.timeline.settings_at(supposed.cut)
            return Replay(
                players=rows(ranking.top(offset + limit)[offset:].tolist()),
                movers=rows(moves.furthest(distance, _MOVERS)),
                moved=int(np.count_nonzero(distance >= 0.5 / model.SCALE)),
                reranked=int(np.count_nonzero(ranks[0] != ranks[1])),
                total=ranking.total,
                ranked=int(np.count_nonzero(ranking.ranked)),
                offset=offset,
                since="the ledger's own settings",
                settings=final,
                changes={name: getattr(final, name) for name in spelled_out(settings)},
                **self._period(question),
            )


def supposing(question: Question, settings: Mapping[str, Any]) -> Question:
    """The same question of a history that had `settings` throughout, on the closes that they would bring."""
    own, cut = question.timeline, question.cut
    other = own.supposing(settings)
    if other.calendar == own.calendar and other.live == own.live:
        return replace(question, timeline=other)
    closes = closes_under(own, other)
    if question.dated or question.published:
        last = closes[-1] if closes else own.first_match[0]
        closes += other.calendar.between(last, min(cut[0], own.period_start((cut[0], LAST))))
    elif not other.live and own.last_match[0] != times.NEVER:
        if own.live and not (closes and closes[-1] > own.last_match[0]):
            # Live ratings have every match in them, so the comparison closes the last period too.
            closes.append(min(other.calendar.end(own.last_match[0]), own.last_match[0] + 400 * times.DAY))
        cut = max(cut, (closes[-1], CLOSE)) if closes else cut
    return replace(question, timeline=own.supposing(settings, np.array(closes, np.int64)), cut=cut)
