"""Which moment a question is about."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from typing import TypedDict

from ...ledger import times
from ...ledger.advice import Remedy, call, given
from ...ledger.errors import InvalidError, NotFoundError
from ...ledger.times import Moment
from ...ledger.zones import Zone
from .. import words
from ..answers.common import Context
from ..cache.pool import Pool
from ..history.positions import CLOSE, LAST, Position, last_instant
from ..history.timeline import Timeline
from ..members import Membership
from ..people import People
from ..transaction import Reading
from . import published
from .knowledge import KnownAt, last_known
from .moves import Ratings
from .published import Publication
from .restatement import restatement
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

    def ratings(self) -> Ratings:
        return Ratings(self.standings(), self.tx.names.count())

    def time(self, instant: int | None) -> datetime | None:
        if instant is None or not times.NEVER < instant < times.FOREVER:
            return None
        return self.timeline.zone.local(instant)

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
        if self.scope.as_of is None and self.known == self.tx.store.tip.number:
            return context
        if found := restatement(self.tx, self.pool, self.timeline, self.known, self.cut, player):
            context.restated, context.notes = True, [found.note]
            context.restated_after, context.restated_as_of = found.after, found.as_of
        return context

    def tournament_name(self, number: int) -> str | None:
        return self.tx.projection.tournaments.of([number])[number] if number else None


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
