"""The lists that have been published."""

from bisect import bisect_left
from datetime import date
from typing import Any, NamedTuple

import orjson

from ...ledger import events, times
from ...ledger.packed import distinct
from ...ledger.zones import Zone
from .. import words
from ..answers.ratings import PublishedList, PublishedLists
from ..history.decisions import Decisions
from ..history.positions import CLOSE, LAST, START, Position
from ..history.timeline import Timeline
from ..transaction import Reading

_MOST_DUE = 12

StoredRows = dict[int, dict[str, Any]]  # by player number, in the list's order; each has the fields of a Row


class Publication(NamedTuple):
    number: int
    event: events.Published

    def cut(self, zone: Zone) -> Position:
        """The moment that it is about. A list for a day is for that day in any zone."""
        if self.event.day and self.event.date is not None:
            return zone.midnight(self.event.date + 1), CLOSE
        return self.event.as_of, LAST

    def date(self, zone: Zone) -> str:
        return words.moment(self.cut(zone), zone)


def publications(decisions: Decisions, pool: str) -> list[Publication]:
    return [Publication(*item) for item in decisions.of(events.Published, pool)]


def latest(decisions: Decisions, pool: str, zone: Zone, through: Position) -> Publication | None:
    """The latest list up to a position that has not been replaced."""
    known = publications(decisions, pool)
    replaced = {each.event.replaces for each in known}
    candidates = (each for each in known if each.number not in replaced and each.cut(zone) <= through)
    return max(candidates, key=lambda each: (each.cut(zone), each.number), default=None)


def stored_rows(tx: Reading, publication: Publication, among: bytes | None = None) -> StoredRows:
    """`among` is a mask of the players of a category, who are then ranked among themselves."""
    rows = _all_rows(tx, publication)
    if among is None:
        return rows
    own = {number: row for number, row in rows.items() if among[tx.decisions().who(number)]}
    ranks: dict[int | None, int | None] = {None: None}
    for place, row in enumerate(own.values(), 1):
        ranks.setdefault(row["rank"], place)
    return {number: row | {"rank": ranks[row["rank"]], "rank_change": None} for number, row in own.items()}


def _all_rows(tx: Reading, publication: Publication) -> StoredRows:
    """The last list read is kept, as each page's movement may need it."""
    kept, number = tx.projection.last_list, publication.event.list
    if number not in kept:
        listed = orjson.loads(tx.store.row(number).payload)
        columns = listed["columns"][1:]
        kept.clear()
        kept[number] = {row[0]: dict(zip(columns, row[1:], strict=True)) for row in listed["rows"]}
    return kept[number]


def _due(timeline: Timeline, last_list: Position) -> list[date]:
    """The last days of the latest periods with matches that have ended since a list."""
    ends: set[int] = set()
    for chunk in timeline.backwards():
        played = distinct(chunk.at)
        while len(played) and len(ends) < _MOST_DUE:
            end = _end_of_period(timeline, int(played[-1]))
            if (end, CLOSE) <= last_list:
                break
            ends.add(end)
            played = played[: bisect_left(played, end, key=lambda at: _end_of_period(timeline, int(at)))]
        if len(played):
            break
    return [timeline.zone.local(end - 1).date() for end in sorted(ends) if end <= times.now()]


def _end_of_period(timeline: Timeline, at: int) -> int:
    """Whether or not that period has been closed."""
    return timeline.periods.end(at) or timeline.calendar.end(at)


def lists(tx: Reading, pool: str) -> PublishedLists:
    zone, found = tx.pool(pool).timeline.zone, publications(tx.decisions(), pool)
    replaced_by = {each.event.replaces: each.number for each in found}
    return PublishedLists(
        pool=pool,
        due=_due(tx.pool(pool).timeline, max((each.cut(zone) for each in found), default=START)),
        lists=[
            PublishedList(
                event=each.number,
                date=each.date(zone),
                recorded=times.to_datetime(tx.store.row(each.number).recorded),
                replaces=each.event.replaces,
                replaced_by=replaced_by.get(each.number),
                reason=tx.store.text(each.number, "reason"),
            )
            for each in sorted(found, key=lambda each: (each.event.date, each.number))
        ],
    )
