"""Making a list official."""

import dataclasses

import orjson

from ...ledger import events, times
from ...ledger.advice import Remedy, call, given
from ...ledger.errors import ConflictError, InvalidError
from ...ledger.times import Moment
from .. import words
from ..answers.ratings import Row
from ..answers.writes import Written
from ..cache.pool import Pool
from ..history.positions import CLOSE, END, LAST, Position, last_instant
from ..queries import lists, published
from ..queries.paging import Page
from ..queries.question import Scope, ask, position_of
from ..transaction import Writing
from .closes import close_through, ended
from .outcome import optional_reason, required_reason, written

_STORED = [name for name in Row.model_fields if name not in ("player", "name", "fields")]


def publish(
    tx: Writing, pool_name: str, as_of: Moment | None, filters: lists.Filters, reason: str | None, *, replace: bool
) -> Written:
    pool, reason = tx.pool(pool_name), required_reason(reason) if replace else optional_reason(reason)
    cut = _latest_moment(tx, pool) if as_of is None else _chosen_moment(tx, pool, as_of)
    question = dataclasses.replace(ask(tx, Scope(pool.name, as_of)), cut=cut)
    excerpt = lists.current_list(question, filters.listing(question), Page())
    if not excerpt.rows:
        raise InvalidError("The list is empty, so there is nothing to publish.")
    zone = pool.timeline.zone
    day = zone.day(last_instant(cut))
    replaced = _list_to_replace(tx, pool, day, replace=replace)
    stored = ((number, row.model_dump(mode="json")) for number, row in excerpt.rows.items())
    rows = [[number, *(row[name] for name in _STORED)] for number, row in stored]
    payload = orjson.dumps({"pool": pool.name, "columns": ["player", *_STORED], "rows": rows})
    tx.append_payloads(events.Listed.type, [payload])
    event = events.Published(
        pool=pool.name,
        list=tx.store.tip.number,
        date=day,
        as_of=cut[0],
        day=cut[1] == CLOSE,
        timezone=zone.name,
        since=excerpt.since,
        conservative=filters.conservative or None,
        replaces=replaced,
    )
    tx.append(event, reason=reason)
    summary = f"Published the list for {words.moment(cut, zone)}, with {words.count(len(rows), 'player')}"
    summary += f", in place of that of event {replaced}." if replaced else "."
    return written(tx, summary, notes=lists.advice(question, excerpt))


def _latest_moment(tx: Writing, pool: Pool) -> Position:
    """That of the pool's latest match, close or intervention, once the period of that match is closed if it can be."""
    if pool.timeline.first_match != END:
        _close_ended(tx, pool, ended(tx, pool.timeline, pool.timeline.last_match[0]) or pool.timeline.latest)
    timeline = pool.timeline
    if timeline.latest == times.NEVER:  # it has nothing but seeds, so the list is for today
        return timeline.zone.midnight(timeline.zone.day(tx.store.now) + 1), CLOSE
    return timeline.latest, CLOSE if timeline.ends_with_a_day else LAST


def _chosen_moment(tx: Writing, pool: Pool, as_of: Moment) -> Position:
    """The moment that was asked for, once the periods that had ended by then are closed."""
    timeline, present = pool.timeline, tx.store.now
    cut = position_of(as_of, timeline.zone)
    if cut[0] > present + times.DAY:
        remedy = Remedy("Check ", given(as_of=...), ".")
        raise InvalidError("A list cannot be published for a date that has not come.", remedy)
    if not timeline.live and timeline.calendar.end(present) <= cut[0]:
        cause = f"The {timeline.calendar.period} that ends with {as_of} is not over, so the list would lack it."
        raise InvalidError(f"{cause} Publish it once that day has ended.")
    _close_ended(tx, pool, cut[0])
    return cut


def _close_ended(tx: Writing, pool: Pool, through: int) -> None:
    timeline = pool.timeline
    all_official = not timeline.missing_closes(through) and timeline.periods.start((through, LAST)) <= timeline.latest
    if not (timeline.live or timeline.calendar.manual or all_official):
        close_through(tx, pool, through)


def _list_to_replace(tx: Writing, pool: Pool, day: int, *, replace: bool) -> int | None:
    same_day = [each.number for each in published.publications(tx.decisions(), pool.name) if each.event.date == day]
    date = times.day_stamp(day)
    if same_day and not replace:
        raise ConflictError(
            f"Event {same_day[-1]} has already published a list for {date}.",
            Remedy("To replace it, add ", given(replace=True, reason=...), ". Both lists will stay on record."),
        )
    if replace and not same_day:
        raise InvalidError(f"There is no list for {date} to replace.", Remedy("See ", call("lists"), "."))
    return same_day[-1] if same_day else None
