"""What the asking jobs share: the moment that a question is about, and whether it has been restated."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...ledger import events, times, zones
from ...ledger.calendar import Calendar
from ...ledger.errors import InvalidError, NotFoundError
from ...ledger.names import Name
from ...ledger.packed import Match
from ...ledger.times import Moment
from ..answers.common import SideView, Who
from ..history import moves
from ..history.people import People
from ..history.pool import Pool
from ..history.positions import CLOSE, LAST, Position
from ..history.standings import Standings
from ..history.timeline import Timeline
from . import words
from .base import Base, KnownAt, cut_at, position_of


@dataclass
class Question:
    pool: Pool
    timeline: Timeline
    known: int
    cut: Position
    people: People
    dated: bool  # the asker named the moment in play
    published: tuple[int, events.Published] | None = None

    def time(self, instant: int | None) -> Any:
        real = instant is not None and times.NEVER < instant < times.FOREVER
        return times.local(instant or 0, self.timeline.settings.zone) if real else None


class Questions(Base):
    def _question(self, pool: str, as_of: Moment | None, known_at: KnownAt, published: Moment | None) -> Question:
        target = self._projection.pool(pool)
        known, found = self._known(known_at, target), None
        timeline = self._timeline(target, known)
        cut = cut_at(timeline, as_of)
        if published is not None:
            if as_of is not None:
                raise InvalidError("A published list has its own date. Give --published or --as-of, not both.")
            found = last_published(timeline, lambda zone: position_of(published, zone))
            if not found:
                raise NotFoundError(f"No list for {published} or earlier has been published. See log --type publish.")
            known, cut = found[0], published_cut(found[1])
            timeline = self._timeline(target, known)
        people = People(self._projection, timeline.decisions)
        return Question(target, timeline, known, cut, people, as_of is not None, found)

    def _standings_for(self, question: Question) -> Standings:
        return self._standings(question.pool, question.timeline, question.cut)

    def _context(self, question: Question, player: int | None = None) -> dict[str, Any]:
        """The fields of a Context. With `player`, only a change to their rating counts as a restatement."""
        note = self._restatement(question, player)
        return self._moment(question) | {"restated": note is not None, "notes": [note] if note else []}

    def _moment(self, question: Question) -> dict[str, Any]:
        return {
            "pool": question.pool.name,
            "as_of": question.time(question.cut[0]),
            "moment": words.moment(question.cut, question.timeline.settings.zone),
            "known_at": question.known,
        }

    def _restatement(self, question: Question, player: int | None) -> str | None:
        pool, cut, current = question.pool, question.cut, question.pool.timeline
        then = question.known
        if question.timeline is current:
            then = self._first_official(current, cut) if question.dated else None
        if then is None or then == self._store.tip.number:
            return None
        old = self._timeline(pool, then) if question.timeline is current else question.timeline
        if pool.parting(old) > cut:
            return None
        count = self._projection.names.count()
        tables = (self._standings(pool, timeline, cut) for timeline in (old, current))
        before, after = (standings.table.means(standings.setup, count)[:count] for standings in tables)
        changed = np.abs(after - before) > moves.UNMOVED
        if not (changed.any() if player is None else changed[player]):
            return None
        what = words.count(int(changed.sum()), "rating") if player is None else "this rating"
        see = f"diff --from-known {then} --as-of {words.moment(cut, old.settings.zone).replace(' ', 'T')}"
        if question.timeline is current:
            return f"Restated: later entries or corrections changed {what} after event {then}. See {see}."
        return f"Since restated: events after {then} have changed {what}. See {see}."

    def _first_official(self, timeline: Timeline, cut: Position) -> int | None:
        """The transaction that closed the period which an answer rests on."""
        close = timeline.period_end(cut[0] - (cut[1] == CLOSE)) if timeline.live else timeline.period_start(cut)
        closing = timeline.close_rows["event"][timeline.close_rows["at"] == close]
        return self._store.end_of_transaction(int(closing[0])) if len(closing) else None

    def _match_fields(self, question: Question, match: Match, names: dict[int, Name]) -> dict[str, Any]:
        """The fields of a MatchView. `match` and `names` have merged players made one."""
        scores = match.scores or [None] * len(match.sides)
        sides = [
            SideView(players=[who(names[p]) for p in side], rank=rank, score=score, advantage=i == match.favoured)
            for i, (side, rank, score) in enumerate(zip(match.sides, match.ranks, scores, strict=True))
        ]
        return {
            "id": self._match_id(match.event),
            "event": match.event,
            "pool": question.pool.name,
            "at": question.time(match.at),
            "sides": sides,
            "summary": words.result(match, names),
            "status": question.timeline.status(match),
        }


def who(name: Name) -> Who:
    return Who(player=name.key, name=name.name)


def published_cut(event: events.Published) -> Position:
    return event.as_of, CLOSE if event.day else LAST


def published_date(event: events.Published) -> str:
    return words.moment(published_cut(event), Calendar("day", event.timezone).zone)


def last_published(
    timeline: Timeline, through: Callable[[zones.Zone], Position]
) -> tuple[int, events.Published] | None:
    """The latest list up to a date, which is read in each list's own zone; of several for it, the last stored."""
    stored = timeline.decisions.of(events.Published, timeline.pool)
    lists = [item for item in stored if published_cut(item[1]) <= through(Calendar("day", item[1].timezone).zone)]
    return max(lists, key=lambda item: (published_cut(item[1]), item[0]), default=None)
