"""Which moment a question is about, and whether that moment has been restated since."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from typing import TypedDict

import numpy as np

from ...ledger import times
from ...ledger.advice import Message, Remedy, call, given
from ...ledger.errors import InvalidError, NotFoundError
from ...ledger.names import Name
from ...ledger.packed import Column, Match
from ...ledger.times import Moment
from ...ledger.zones import Zone
from .. import disputes, words
from ..answers.common import Context, DisputeState, MatchView, SideView
from ..cache.pool import Pool
from ..history.positions import CLOSE, LAST, Position, last_instant
from ..history.timeline import Timeline
from ..members import Membership
from ..people import People, who
from ..transaction import Reading
from . import published
from .knowledge import KnownAt, last_known
from .moves import UNMOVED
from .published import Publication
from .references import Sentence, marked_names
from .standings import Standings, standings_at

MAIN = "main"


@dataclass(frozen=True)
class Scope:
    pool: str = MAIN
    as_of: Moment | None = None  # the moment in play
    known_at: KnownAt = None  # the moment of knowledge
    published: Moment | None = None  # in place of both: those of a published list
    typed: bool = True  # a person typed the players' names, so they need not be exact keys


class ScopeKeywords(TypedDict, total=False):
    """A Scope, as the keywords of a method."""

    pool: str
    as_of: Moment | None
    known_at: KnownAt
    published: Moment | None
    typed: bool


@dataclass(frozen=True)
class Question:
    tx: Reading
    scope: Scope
    pool: Pool
    timeline: Timeline
    known: int
    cut: Position  # the last position that counts
    people: People
    publication: Publication | None = None

    @property
    def dated(self) -> bool:
        """Whether the asker chose the moment in play."""
        return self.scope.as_of is not None or self.publication is not None

    @property
    def day(self) -> date:
        """The day that the answer is for. That is today, unless the asker chose another."""
        instant = last_instant(self.cut) if self.dated else times.now()
        return self.timeline.zone.local(instant).date()

    @cached_property
    def membership(self) -> Membership:
        """For a published list, members are as they were when it was published."""
        if not self.publication:
            return Membership(self.tx, self.people.decisions)
        known = last_known(self.tx, self.scope.known_at, self.pool)
        return Membership(self.tx, self.tx.decisions(known), then=self.publication.number)

    def player(self, text: str) -> int:
        return self.people.who(text, typed=self.scope.typed)

    def standings(self) -> Standings:
        return standings_at(self.tx, self.pool, self.timeline, self.cut)

    def time(self, instant: int | None) -> datetime | None:
        real = instant is not None and times.NEVER < instant < times.FOREVER
        return self.timeline.zone.local(instant or 0) if real else None

    def moment(self) -> Context:
        ends_a_day = not self.dated and self.cut[0] == self.timeline.latest and self.timeline.ends_with_a_day
        return Context(
            pool=self.pool.name,
            as_of=self.time(self.cut[0]),
            moment=words.moment((self.cut[0], CLOSE) if ends_a_day else self.cut, self.timeline.zone),
            known_at=self.known,
            notes=[],
        )

    def context(self, player: int | None = None) -> Context:
        """The moment, and whether it has been restated: with `player`, whether their rating has."""
        context = self.moment()
        if found := _restatement(self, player):
            context.restated, context.restated_after, context.notes = True, found[0], [found[1]]
            context.restated_as_of = self._official_moment()
        return context

    def _official_moment(self) -> str | None:
        """In period mode, the close that ratings rest on: what was played and entered after it corrects nothing."""
        close = self.timeline.periods.start(self.cut)
        at_once = self.timeline.live or self.known < self.tx.store.tip.number
        position = self.cut if at_once else (close, CLOSE)
        if position[0] == times.NEVER:  # nothing had been played, or closed
            return None
        shown = words.moment(position, self.timeline.zone)
        return shown if len(shown) == 10 else times.stamp(position[0])

    def tournament_name(self, number: int) -> str | None:
        return self.tx.projection.tournaments.of([number])[number] if number else None

    @cached_property
    def _disputes(self) -> dict[int, DisputeState]:
        return disputes.states(self.people.decisions, self.pool.name)

    def match_view(self, match: Match, names: dict[int, Name]) -> MatchView:
        """`match` and `names` have merged players made one."""
        sides = [
            SideView(players=[who(names[p]) for p in side], rank=rank, score=score, advantage=i == match.favoured)
            for i, (side, rank, score) in enumerate(zip(match.sides, match.ranks, match.all_scores, strict=True))
        ]
        for side, games in zip(sides, match.games, strict=False):
            side.games = int(games)
        return MatchView(
            id=self.tx.match_id(match.event),
            event=match.event,
            pool=self.pool.name,
            at=self.timeline.zone.local(match.at),
            sides=sides,
            summary=Sentence(words.result(match, marked_names({player: names[player] for player in match.players}))),
            tournament=self.tournament_name(match.tournament),
            tournament_number=match.tournament or None,
            status=self.timeline.corrections.status(match),
            weight=match.weight,
            left=[names[player].key for player in match.left],
            shares={names[player].key: share for player, share in match.shares.items()},
            dispute=self._disputes.get(match.event),
        )


def ask(tx: Reading, scope: Scope) -> Question:
    pool = tx.pool(scope.pool)
    known = last_known(tx, scope.known_at, pool)
    timeline = tx.timeline(pool, known)
    question = Question(tx, scope, pool, timeline, known, cut_at(timeline, scope.as_of), tx.people(known))
    if scope.published is None:
        return question
    if scope.as_of is not None:
        remedy = Remedy("Give ", given(published=...), " or ", given(as_of=...), ", not both.")
        raise InvalidError("A published list has its own date.", remedy)
    through = position_of(scope.published, timeline.zone)
    found = published.latest(tx.decisions(known), pool.name, timeline.zone, through)
    if not found:
        cause = f"No list for {scope.published} or earlier has been published."
        raise NotFoundError(cause, Remedy("See ", call("lists"), "."))
    timeline = tx.timeline(pool, found.number)
    cut, people = found.cut(timeline.zone), tx.people(found.number)
    return replace(question, timeline=timeline, known=found.number, cut=cut, people=people, publication=found)


def cut_at(timeline: Timeline, as_of: Moment | None) -> Position:
    return (timeline.latest, LAST) if as_of is None else position_of(as_of, timeline.zone)


def position_of(as_of: Moment, zone: Zone) -> Position:
    """A bare date takes in the close that ends it, and nothing after."""
    instant, whole_day = times.until(as_of, zone)
    return instant, CLOSE if whole_day else LAST


def _restatement(question: Question, player: int | None) -> tuple[int, Message] | None:
    """The event after which the moment was restated, and a note that says so."""
    tx, pool, last = question.tx, question.pool, question.tx.store.tip.number
    is_present = question.known == last
    then = _first_official(question) if is_present else question.known
    if then in (None, last):
        return None
    old, new = tx.timeline(pool, then), pool.timeline
    if pool.parting(old, new) > question.cut:
        return None
    count = tx.names.count()

    def means(timeline: Timeline) -> Column:
        cut = times.carried(question.cut[0], question.timeline.zone, timeline.zone), question.cut[1]
        standings = standings_at(tx, pool, timeline, cut)
        official = standings.table.means(standings.setup, count)[:count]
        if player is None:
            return official
        # An earlier answer showed the preview too. After a close, though, previews change as a matter of course.
        preview = None if is_present else standings.preview(player)
        own = official[player : player + 1]
        return np.append(own, own if preview is None else preview.mu) if len(own) else own

    changed = np.abs(means(new) - means(old)) > UNMOVED
    if not changed.any():
        return None
    what = words.count(int(changed.sum()), "rating") if player is None else "this rating"
    as_of = words.moment(question.cut, question.timeline.zone).replace(" ", "T")
    see = Remedy("See ", call("diff", from_known=then, as_of=as_of), ".")
    if is_present:
        return then, Message(f"Restated: later entries or corrections changed {what} after event {then}.", see)
    return then, Message(f"Since restated: events after {then} have changed {what}.", see)


def _first_official(question: Question) -> int | None:
    """The transaction that closed the period which an answer about a chosen date rests on."""
    periods, cut = question.timeline.periods, question.cut
    if question.scope.as_of is None:
        return None
    close = periods.end(last_instant(cut)) if question.timeline.live else periods.start(cut)
    closing = periods.rows["event"][periods.rows["at"] == close]
    return question.tx.store.end_of_transaction(int(closing[0])) if len(closing) else None
