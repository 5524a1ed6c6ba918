"""The matches that were played."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...ledger import times
from ...ledger.packed import Match, Matches
from ...ledger.times import Moment
from ..answers.ratings import HeadToHead, MatchList, MatchRow
from ..history.positions import BEFORE, END, START, Position, between
from ..history.timeline import Timeline
from ..people import who
from ..tournaments import called, matches_of
from ..transaction import Reading
from .match_views import match_views
from .paging import PAGE, Page
from .question import Scope, ask


class MatchFilter(NamedTuple):
    players: Sequence[str]  # all of whom were in each match
    since: Moment | None
    tournament: str | None
    on: Moment | None  # which edition of it


def matches(tx: Reading, selection: MatchFilter, scope: Scope, page: Page) -> MatchList:
    question, (players, since, tournament, on) = ask(tx, scope), selection
    timeline, numbers = question.timeline, [question.player(player) for player in players]
    after = START if since is None else (times.instant(since, timeline.zone), BEFORE)
    through = question.cut if question.dated else END
    if tournament is None:
        chunks = _backwards(timeline, after, through)
    else:
        editions = [edition.number for edition in called(tx, question.pool, timeline, tournament, on)]
        own = matches_of(question.pool, timeline, editions, voided=True)
        chunks = reversed([between(chunk, after, through) for chunk in own])
    with_players = (timeline.corrections.unified(chunk).having(numbers) for chunk in chunks)
    found = list(islice(_latest_first(with_players, page.offset), page.limit + 1))
    rows = [
        MatchRow(metadata=tx.metadata(view.event), **vars(view)) for view in match_views(question, found[: page.limit])
    ]
    return MatchList(matches=rows, more=len(found) > page.limit, **vars(question.context()))


def _backwards(timeline: Timeline, after: Position, through: Position) -> Iterator[Matches]:
    """The latest chunk first. Voided matches are among them."""
    corrections = timeline.corrections.without_voids()
    for low, high in reversed(timeline.recorded.spans()):
        yield from reversed(list(corrections.versions(timeline.recorded, max(low, after), min(high, through))))


def _latest_first(chunks: Iterable[Matches], skip: int) -> Iterator[Match]:
    for chunk in chunks:
        for stop in range(len(chunk) - skip, 0, -PAGE):
            yield from reversed(list(chunk.cut(max(stop - PAGE, 0), stop)))
        skip = max(skip - len(chunk), 0)


def head_to_head(tx: Reading, player: str, other: str, scope: Scope) -> HeadToHead:
    question = ask(tx, scope)
    pair = [question.player(player), question.player(other)]
    tally = np.zeros(3, np.int64)
    for chunk in question.timeline.matches(START, question.cut):
        met = chunk.having(pair)
        own, theirs = (met.player == number for number in pair)
        result = np.sign(met.rank[own] - met.rank[theirs])[met.side[own] != met.side[theirs]]
        tally += np.bincount(result + 1, minlength=3)
    wins, draws, losses = tally.tolist()
    names = question.people.names(pair)
    return HeadToHead(
        players=[who(names[number]) for number in pair],
        played=wins + draws + losses,
        wins=wins,
        draws=draws,
        losses=losses,
        **vars(question.context()),
    )
