"""The events between two moments of knowledge that can have moved ratings, and whom each touches directly."""

from collections.abc import Iterable, Iterator
from heapq import merge
from typing import NamedTuple, assert_never

import numpy as np

from ...ledger import events, times
from ...ledger.packed import Column, Matches
from ..history.decisions import outside
from ..history.positions import BEFORE, END, INTERVENTION, LAST, START, between
from ..history.timeline import Timeline
from .influence import Touch
from .question import Question


class Cause(NamedTuple):
    event: int
    touches: list[Touch] | None  # None if it may change anybody


class Causes:
    def __init__(self, question: Question, old: Timeline, since: int) -> None:
        """`old` is the timeline as known at the event `since`."""
        self._tx, self._pool, self._since, self._known = question.tx, question.pool, since, question.known
        self._old, self._new = old, question.timeline
        self._then, self._now = question.tx.decisions(since), question.people.decisions
        self._cut = question.cut if question.dated else END

    def __iter__(self) -> Iterator[Cause]:
        """In order. An import is one cause, and so is each other transaction."""
        for number in merge(self._decisions(), self._entries()):
            event = self._tx.log.event(number)
            target, subject = self._tx.log.reversed_by(event) if isinstance(event, events.Undone) else (number, event)
            if isinstance(subject, events.PoolEvent) and subject.pool != self._pool.name:
                continue
            if self._now.reversal(number) or not self._makes_a_difference(number, target):
                continue
            touched = self._touched(target, subject)
            if touched is None:
                yield Cause(number, None)
            elif touches := [Touch(self._now.who(player), since, number) for player, since in touched]:
                yield Cause(number, touches)

    def _makes_a_difference(self, number: int, target: int) -> bool:
        """An undo does, if what it comes down to was in force at just one of the two moments."""
        if number == target:
            return True
        return target <= self._since and bool(self._then.reversal(target)) != bool(self._now.reversal(target))

    def _decisions(self) -> list[int]:
        return [row.number for row in self._tx.store.decisions_between(self._since, self._known)]

    def _entries(self) -> list[int]:
        """The matches and seeds that came singly, and the closes that were asked for."""
        records, closes = self._pool.records, self._new.periods.rows
        recorded = records.matches.recorded_between(self._since, self._known)
        numbers = np.concatenate([records.series.seeds.rows["event"], *(self._shown(chunk) for chunk in recorded)])
        numbers = numbers[(numbers > self._since) & outside(records.series.import_ranges(), numbers, self._known)]
        asked = closes["event"][(closes["asked"] > 0) & (closes["event"] > self._since) & self._closes_show(closes)]
        last_of_a_run = asked[np.diff(asked, append=0) != 1]
        return np.sort(np.concatenate([numbers, last_of_a_run])).tolist()

    def _shown(self, chunk: Matches) -> Column:
        """The events of those matches that may be early enough to show, in any zone or as amended."""
        early = chunk.at <= self._cut[0] + 2 * times.DAY
        return chunk.event[early | np.isin(chunk.event, self._new.corrections.amended.event)]

    def _closes_show(self, closes: Column) -> Column:
        """To ask for a close that there has been already only moves the present, which a chosen date is not."""
        again = np.isin(closes["at"], self._old.periods.closes) & (self._cut != END)
        return (closes["at"] <= self._cut[0]) & ~again & (not self._new.live)

    def _touched(self, number: int, event: events.AnyEvent) -> Iterable[tuple[int, int]] | None:
        """The players whom an event changes directly by the cut, and from when. None if it may change anybody."""
        new = self._new
        if isinstance(event, events.PoolEvent):
            event = event.in_zone(new.scenario.day_zone)
        match event:
            case events.Played():
                return self._in_matches(Matches.of([self._pool.current(new, number)]))
            case events.Voided() | events.Amended():
                return self._in_versions([event.match])
            case events.Withdrawn() | events.Split():
                return self._in_versions(event.matches)
            case events.Annulled():
                return self._in_annulled(event)
            case events.Imported():
                return self._in_import(event.first, number)
            case events.Adjusted() | events.SeasonStarted():
                if (event.at, INTERVENTION) > self._cut:
                    return []
                since = event.at if new.live else new.periods.start((event.at, LAST))
                return [(player, since) for player in event.named] or None
            case events.Seeded() | events.Merged():
                return [(player, times.NEVER) for player in event.named]
            case events.Configured():
                turn = number if event.at_once else LAST
                return None if event.start is None or (event.start, turn) < self._cut else []
            case events.Closed():
                return None
            case events.Created() | events.Upgraded() | events.PoolOpened() | events.ZoneRevised() | events.Undone():
                return []
            case events.PlayerAdded() | events.Renamed() | events.Erased() | events.Hidden():
                return []
            case events.MemberUpdated() | events.FieldsShown() | events.CategoryDefined() | events.Titled():
                return []
            case (
                events.Listed() | events.Published() | events.TournamentAdded() | events.Disputed() | events.Resolved()
            ):
                return []
            case _:
                assert_never(event)

    def _in_matches(self, matches: Matches) -> list[tuple[int, int]]:
        """Each player of those that are played by the cut, with when the first of theirs takes effect.

        A match that counts at neither moment, such as one that was entered and voided between them, touches nobody.
        """
        stands = self._old.corrections.standing(matches.event) | self._new.corrections.standing(matches.event)
        matches = between(matches.take(stands).in_order(), START, self._cut)
        felt = matches.at
        if not self._new.live:
            closes = self._new.periods.closes
            ends = closes.searchsorted(felt, "right")
            felt = np.where(ends < len(closes), np.append(closes, 0)[ends], felt)
        players, first = np.unique(matches.player, return_index=True)
        return list(zip(players.tolist(), matches.per_seat(felt)[first].tolist(), strict=True))

    def _in_versions(self, numbers: list[int]) -> list[tuple[int, int]]:
        versions = [self._pool.current(timeline, number) for number in numbers for timeline in (self._old, self._new)]
        return self._in_matches(Matches.of(versions))

    def _in_annulled(self, event: events.Annulled) -> list[tuple[int, int]]:
        start = START if event.start is None else (event.start, BEFORE)
        end = END if event.end is None else (event.end - 1, LAST)
        corrections, player = self._new.corrections, self._now.who(event.player)
        chunks = (chunk for timeline in (self._old, self._new) for chunk in timeline.versions(start, end))
        return self._in_matches(Matches.join([corrections.unified(chunk).having([player]) for chunk in chunks]))

    def _in_import(self, first: int, last: int) -> list[tuple[int, int]]:
        def own(rows: Column) -> Column:
            return rows[(rows["event"] >= first) & (rows["event"] < last)]

        records = self._pool.records
        matches = self._new.scenario.day_zone.holding(
            Matches.join(list(records.matches.recorded_between(first - 1, last)))
        )
        return [
            *self._in_matches(matches),
            *self._in_versions(own(records.series.match_corrections.rows)["match"].tolist()),
            *((player, times.NEVER) for player in own(records.series.seeds.rows)["player"].tolist()),
        ]
