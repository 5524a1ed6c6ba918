"""Opening pools, and changing their settings."""

import secrets
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ...ledger import events, spelling, times, zones
from ...ledger.advice import Message, Remedy, call, given
from ...ledger.calendar import NOMINAL_DAYS
from ...ledger.errors import ConflictError, InvalidError
from ...ledger.settings import STRUCTURAL, Settings, spelled_out
from ...ledger.times import Moment
from .. import words
from ..answers.writes import Written
from ..cache.pool import Pool
from ..history.calendars import closes_under
from ..history.positions import END, LAST, START, Position
from ..history.scenario import SettingsChange
from ..history.timeline import Timeline
from ..transaction import Writing
from . import seeds
from .closes import append_closes, played
from .outcome import Impact, optional_reason, written


class _Offsets(NamedTuple):
    offsets: events.Offsets | None = None
    tzdata: str | None = None


def start_ledger(tx: Writing, pool: str, settings: Mapping[str, Any], title: str | None) -> None:
    tx.append(events.Created(id=secrets.token_hex(8), format=events.FORMAT, rules=events.RULES))
    add_pool(tx, pool, settings)
    if title:
        set_title(tx, title)


def set_title(tx: Writing, title: str) -> Written:
    """An empty one removes it."""
    kept = spelling.checked(title.strip(), "title") if title.strip() else None
    tx.append(events.Titled(), title=kept)
    return written(tx, f"The title is now {kept!r}." if kept else "The ledger now has no title.")


def add_pool(tx: Writing, name: str, settings: Mapping[str, Any]) -> Written:
    if tx.projection.has_pool(name):
        remedy = Remedy("Change its settings with ", call("configure"), ".")
        raise ConflictError(f"The pool {name!r} already exists.", remedy)
    own = Settings().changed(settings)
    offsets, tzdata = _offsets_of(tx, own.timezone)
    tx.append(events.PoolOpened(pool=spelling.checked(name, "pool name"), settings=own, offsets=offsets, tzdata=tzdata))
    return written(tx, f"Opened the pool {name!r}.")


def _offsets_of(tx: Writing, timezone: str) -> _Offsets:
    if timezone == zones.UTC.name:
        return _Offsets()
    return _Offsets(zones.current(timezone, zones.horizon(tx.store.now)).changes, zones.database_version())


def configure(
    tx: Writing, pool_name: str, settings: Mapping[str, Any], start: Moment | None, reason: str | None
) -> Written:
    reason, pool = optional_reason(reason), tx.pool(pool_name)
    if not spelled_out(settings):
        remedy = Remedy("Name one, such as ", given(tau=0.3), ", or see ", call("status"), ".")
        raise InvalidError("No setting was given.", remedy)
    timeline = pool.timeline
    at_once = start is None and timeline.live and timeline.last_rated > times.NEVER  # players have seen every rating
    since = timeline.last_rated if at_once else _start_of_change(tx, pool, start)
    begin = timeline.scenario.start_of(SettingsChange(since, settings, LAST if at_once else None))
    changes = _real_changes(timeline, settings, begin)
    if not changes:
        return written(tx, "The pool already has these settings.")
    structural = {name: changes[name] for name in STRUCTURAL if name in changes}
    if structural and since is not None:
        cause = f"Changing {' and '.join(structural)} re-rates all history."
        raise InvalidError(cause, Remedy("Add ", given(start="start"), "."))
    impact = Impact(tx, [pool])
    if structural.keys() & {"period", "timezone"}:
        _change_calendar(tx, pool, pool.under(tx.decisions(), structural))
    is_new_zone = "timezone" in changes and not tx.decisions().stored_zone(pool.name, changes["timezone"])
    offsets, tzdata = _offsets_of(tx, changes["timezone"]) if is_new_zone else _Offsets()
    day = None if since is None else events.day_field(times.at_instant(since, timeline.zone).day)
    event = events.Configured(
        pool=pool.name,
        changes=changes,
        start=since,
        start_day=day,
        at_once=at_once or None,
        offsets=offsets,
        tzdata=tzdata,
    )
    tx.append(event, reason=reason)
    seeds.refuse_misfits(tx, pool)
    when = "the start" if begin == START else times.show(begin[0], timeline.zone)
    summary = f"Set {words.settings(changes)}, from {when}{', after the matches so far' if at_once else ''}."
    return written(tx, summary, impact, notes=_on_pace(timeline.settings, changes))


def _on_pace(old: Settings, changes: Mapping[str, Any]) -> list[str]:
    """RD grows by the period, so another period changes how fast it grows by the day."""
    name = {"glicko2": "initial_volatility", "glicko1": "c"}.get(changes.get("algorithm", old.algorithm))
    before, after = NOMINAL_DAYS.get(old.period), NOMINAL_DAYS.get(changes.get("period", ""))
    if not (name and before and after) or name in changes:
        return []
    same_pace = float(f"{getattr(old, name) * (after / before) ** 0.5:.3g}")
    return [
        Message(
            f"RD grows with each period, so it now grows {'faster' if after < before else 'more slowly'}.",
            Remedy("To keep its old pace, use ", call("configure", start="start", **{name: same_pace}), "."),
        )
    ]


def _start_of_change(tx: Writing, pool: Pool, start: Moment | None) -> int | None:
    """An instant in the first period that the change holds for, or None for all history."""
    timeline = pool.timeline
    if start not in (None, "start") and timeline.first_match == END:
        remedy = Remedy("Leave out ", given(start=...), ".")
        raise InvalidError("The pool has no matches yet, so it has no periods to start from.", remedy)
    if start == "start" or timeline.latest == times.NEVER:
        return None
    instant = timeline.latest if start is None else played(tx, pool, start).at
    if start is not None and timeline.missing_closes(instant):
        remedy = Remedy("Run ", call("close_periods"), " first.")
        raise InvalidError(f"The periods before {start} are not all closed.", remedy)
    begin = timeline.periods.start((instant, LAST))
    # In the first period the time itself is kept, as a late result may yet put a close before it.
    return instant if begin == times.NEVER else begin


def _real_changes(timeline: Timeline, settings: Mapping[str, Any], begin: Position) -> dict[str, Any]:
    """Those of the settings that differ somewhere from a position on."""
    scenario = timeline.scenario
    affected = [scenario.settings_at(begin), *(era.settings for era in scenario.eras if era.start > begin)]
    wanted = affected[-1].checked(settings)
    return {name: value for name, value in wanted.items() if any(getattr(old, name) != value for old in affected)}


def _change_calendar(tx: Writing, pool: Pool, new: Timeline) -> None:
    old = pool.timeline
    if new.calendar.name == old.calendar.name:
        return
    closes, recorded = closes_under(old, new, tx.store.now), new.periods.closes
    if new.calendar.manual:  # periods that were once closed by hand stay as they were
        closes = [at for at in closes if at > recorded.max(initial=times.NEVER)]
    append_closes(tx, pool, new.calendar, np.setdiff1d(closes[:-1], recorded).tolist())
    append_closes(tx, pool, new.calendar, closes[-1:], asked=True)
    if new.scenario.last_change > times.NEVER:
        needed = new.missing_closes(min(tx.store.now, new.scenario.last_change))
        append_closes(tx, pool, new.calendar, np.setdiff1d(needed, closes).astype(np.int64).tolist())
