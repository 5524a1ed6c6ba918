"""Closing periods, on request or because something later is being entered."""

from collections.abc import Iterable

from ...ledger import events, times
from ...ledger.calendar import Calendar
from ...ledger.errors import InvalidError
from ...ledger.times import Moment, When
from .. import words
from ..answers.writes import PeriodsClosed
from ..cache.pool import Pool
from ..history.positions import CLOSE, END, LAST
from ..history.timeline import Timeline
from ..transaction import Writing
from .outcome import Impact, written


def close_periods(tx: Writing, pool_name: str, at: Moment | None) -> PeriodsClosed:
    pool = tx.pool(pool_name)
    timeline, impact = pool.timeline, Impact(tx, [pool]) if tx.dry_run else None
    if timeline.calendar.manual:
        due = _close_by_hand(tx, pool, at)
    else:
        due = close_through(tx, pool, tx.store.now if at is None else times.until(at, timeline.zone)[0])
    if due:
        summary = f"Closed {words.count(len(due), 'period')}, up to {words.moment((due[-1], CLOSE), timeline.zone)}."
    elif timeline.calendar.manual or timeline.first_match == END:
        summary = "There is nothing to close."
    else:
        ends = words.moment((timeline.next_close(END), CLOSE), timeline.zone)
        summary = f"There is nothing to close. The open period ends with {ends}."
    return PeriodsClosed(closed=len(due), **vars(written(tx, summary, impact)))


def close_through(tx: Writing, pool: Pool, through: int) -> list[int]:
    """Close the calendar periods that had ended by an instant, and return the closes that were missing."""
    timeline, through = pool.timeline, min(through, tx.store.now)
    due, last = timeline.missing_closes(through), timeline.periods.start((through, LAST))
    if due:
        append_closes(tx, pool, timeline.calendar, due, asked=True)
    elif last > timeline.periods.last_asked:
        # It came along with a match. Asking for it makes it hold even if that match is voided.
        append_closes(tx, pool, timeline.calendar, [last], asked=True)
    tx.projection.catch_up()
    return due


def _close_by_hand(tx: Writing, pool: Pool, at: Moment | None) -> list[int]:
    timeline, store = pool.timeline, tx.store
    close, whole_day = (store.now, False) if at is None else times.until(at, timeline.zone)
    if close > store.now + (times.DAY if whole_day else 0):
        raise InvalidError("A period cannot be closed in the future. Give an earlier time, or none.")
    if at is not None and close <= store.now:
        times.check_played(close, store.now)
        if close in timeline.periods.closes:
            return []
        when = times.at_instant(close, timeline.zone) if whole_day else When(close)
    else:
        # Closing twice changes nothing, though the clock has moved on. An empty period needs a time.
        waiting = timeline.matches((timeline.periods.start(END), CLOSE), (store.entry_time, LAST))
        if next(waiting, None) is None:
            return []
        when = When(store.entry_time + 1 if timeline.last_match[0] == store.entry_time else store.entry_time)
    _append(tx, pool, timeline.calendar, [when], asked=True)
    return [when.at]


def append_closes(tx: Writing, pool: Pool, calendar: Calendar, closes: Iterable[int], *, asked: bool = False) -> None:
    """The caller has the projection take them in."""
    _append(tx, pool, calendar, (times.at_instant(at, calendar.zone) for at in closes), asked=asked)


def _append(tx: Writing, pool: Pool, calendar: Calendar, closes: Iterable[When], *, asked: bool) -> None:
    payloads = [
        events.Closed(pool=pool.name, at=at, day=events.day_field(day), calendar=calendar.name, asked=asked).payload()
        for at, day in closes
    ]
    tx.append_payloads(events.Closed.type, payloads)


def bring_closes(tx: Writing, pool: Pool, through: int, first: int = times.FOREVER) -> None:
    """Close the calendar periods that ended by `through`, back to that of the first match or `first`."""
    if due := closes_due(tx, pool, through, first):
        append_closes(tx, pool, pool.timeline.calendar, due)
        tx.projection.catch_up()


def closes_due(tx: Writing, pool: Pool, through: int, first: int) -> list[int]:
    timeline = pool.timeline
    return timeline.missing_closes(min(tx.store.now, max(through, timeline.latest)), first)


def ended(tx: Writing, timeline: Timeline, at: int) -> int | None:
    """The end of the calendar period that holds an instant, if that has passed."""
    end = timeline.calendar.end(at)
    return end if end <= tx.store.now else None


def played(tx: Writing, pool: Pool, at: Moment | None) -> When:
    """When something happened: now, unless `at` says otherwise."""
    when = When(tx.store.entry_time) if at is None else times.when(at, pool.timeline.zone)
    times.check_played(when.at, tx.store.now)
    return when
