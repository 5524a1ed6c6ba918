"""Seeds, closes and settings."""

from collections.abc import Container
from math import nan
from typing import Any

import numpy as np
from pydantic import ValidationError

from ...ledger import events, spelling, times
from ...ledger.errors import InvalidError, invalid
from ...ledger.readers.sheet import Person
from ...ledger.settings import STRUCTURAL, Deviation, Model, Points, Volatility, spelled_out
from ...ledger.times import Moment
from ..answers.writes import PeriodsClosed, Written
from ..history.moves import padded
from ..history.pool import Pool
from ..history.positions import CLOSE, END, LAST
from ..history.timeline import Timeline
from . import words
from .base import MAIN
from .writing import Writing, checked_reason


class Seed(Model):
    rating: Points
    rd: Deviation | None = None
    volatility: Volatility | None = None


def checked_seed(rating: float, rd: float | None, volatility: float | None) -> Seed:
    try:
        return Seed(rating=rating, rd=rd, volatility=volatility)
    except ValidationError as error:
        raise InvalidError(f"Seed refused: {invalid(error)}.") from None


class Entering(Writing):
    def add_pool(self, pool: str, *, by: str | None = None, dry_run: bool = False, **settings: Any) -> Written:
        """Open another pool. Pools share players and nothing else."""
        with self._writing(by, dry_run):
            self._open_pool(pool, settings)
            return Written(summary=f"Opened the pool {pool!r}.", **self._outcome(None, dry_run))

    def seed(
        self,
        player: str,
        rating: float,
        rd: float | None = None,
        volatility: float | None = None,
        *,
        name: str | None = None,
        pool: str = MAIN,
        typed: bool = False,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Set the values that a player has at their first match, even if that was long ago."""
        seed, reason = checked_seed(rating, rd, volatility), checked_reason(reason, required=False)
        person = Person(
            spelling.checked(player.strip() if typed else player), name and spelling.checked(name), not typed
        )
        with self._writing(by, dry_run):
            target, first = self._pool_for_entry(pool), self._projection.names.count()
            known = self._people.find(person.key, typed=typed) is not None
            before = self._before([target]) if known else None
            (number,) = self._register([person])
            self._append(events.Seeded(pool=pool, player=number, **seed.model_dump()), reason=reason)
            self._check_seeds(target, range(self._store.entry))
            return Written(
                summary=f"Seeded {self._people.name(number).name} at {rating:g}.",
                new_players=self._announce([number] if number >= first else [], typed=typed),
                **self._outcome(before, dry_run),
            )

    def _check_seeds(self, pool: Pool, already: Container[int] = ()) -> None:
        """Refuse a write that leaves a seed outside the guards, unless it was so `already`."""
        for event, (number, problem) in self._bad_seeds(pool).items():
            if event not in already:
                raise InvalidError(f"For {self._people.name(number).name!r}, the seeded {problem}.")

    def _bad_seeds(self, pool: Pool) -> dict[int, tuple[int, str | None]]:
        """By event, the seeds that contradict the guards in force at their player's first match."""
        found: dict[int, tuple[int, str | None]] = {}
        timeline = pool.timeline
        rows, ends = timeline.seed_rows, [*(era.start for era in timeline.eras[1:]), END]
        for (start, settings), end in zip(timeline.eras, ends, strict=True):
            low, high, cap = (settings.number(name) or nan for name in ("min_rd", "max_rd", "max_volatility"))
            suspects = rows[(rows["rd"] < low) | (rows["rd"] > high) | (rows["volatility"] > cap)]
            if len(suspects):
                numbers = suspects["player"]
                started = [
                    padded(pool.table_at(timeline, at).players["matches"], numbers.max() + 1)[numbers] > 0
                    for at in (start, end)
                ]
                for event, number, _, rd, volatility in suspects[~started[0] & (started[1] | (end == END))].tolist():
                    found[event] = number, settings.contradiction(rd, volatility)
        return found

    def close_periods(
        self, at: Moment | None = None, *, pool: str = MAIN, by: str | None = None, dry_run: bool = False
    ) -> PeriodsClosed:
        """Close every period that has ended, or had by `at`. With manual periods, end one now or at `at`."""
        with self._writing(by, dry_run):
            target, present = self._projection.pool(pool), self._store.present
            timeline, zone = target.timeline, target.timeline.settings.zone
            before = self._before([target]) if dry_run else None
            through, whole_day = (present, False) if at is None else times.until(at, zone)
            if timeline.calendar.manual:
                due = self._manual_close(timeline, through, whole_day, given=at is not None)
            else:
                due = timeline.missing_closes(min(through, present))
            self._append_closes(target, timeline.calendar.name, due, asked=True)
            last = timeline.period_start((min(through, present), LAST))
            if not due and last > timeline.last_asked and not timeline.calendar.manual:
                # It came along with a match. Asking for it makes it hold even if that match is voided.
                self._append_closes(target, timeline.calendar.name, [last], asked=True)
            if due:
                summary = f"Closed {words.count(len(due), 'period')}, up to {words.moment((due[-1], CLOSE), zone)}."
            elif timeline.calendar.manual or timeline.first_match == END:
                summary = "There is nothing to close."
            else:
                ends = timeline.next_close(END)
                summary = f"There is nothing to close. The open period ends with {words.moment((ends, CLOSE), zone)}."
            return PeriodsClosed(summary=summary, closed=len(due), **self._outcome(before, dry_run))

    def _manual_close(self, timeline: Timeline, through: int, whole_day: bool, *, given: bool) -> list[int]:
        store = self._store
        if through > store.present + (times.DAY if whole_day else 0):
            raise InvalidError("A period cannot be closed in the future. Give an earlier time, or none.")
        if given and through <= store.present:
            times.check_played(through, store.present)
            return [] if through in timeline.closes else [through]
        # Closing twice changes nothing, though the clock has moved on. An empty period needs a time.
        last = timeline.period_start(END)
        waiting = any(len(m) for m in timeline.matches((last, CLOSE), (store.moment, LAST)))
        return [store.moment + (timeline.last_match[0] == store.moment)] if waiting else []

    def configure(
        self,
        *,
        start: Moment | None = None,
        pool: str = MAIN,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
        **settings: Any,
    ) -> Written:
        """Change settings from the unfinished period on, from the period that holds `start`, or from "start"."""
        reason = checked_reason(reason, required=False)
        with self._writing(by, dry_run):
            if pool not in self._projection.pools:
                self._pool_for_entry(pool, settings)
                return Written(summary=f"Opened the pool {pool!r}.", **self._outcome(None, dry_run))
            if not spelled_out(settings):
                raise InvalidError("No setting was given. Name one, such as --tau 0.3, or see status.")
            target = self._projection.pool(pool)
            timeline, zone = target.timeline, target.timeline.settings.zone
            begin, since = times.NEVER, None
            if start not in (None, "start") and timeline.first_match == END:
                raise InvalidError("The pool has no matches yet, so it has no periods to start from. Leave out --from.")
            if start != "start" and timeline.latest != times.NEVER:
                instant = timeline.latest if start is None else self._played(target, start)
                begin = timeline.period_start((instant, LAST))
                # In the first period the time itself is kept, as a late result may yet put a close before it.
                since = instant if begin == times.NEVER else begin
                if start is not None and timeline.missing_closes(instant):
                    raise InvalidError(f"The periods before {start} are not all closed. Run close first.")
            affected = [
                timeline.settings_at((begin, LAST)),
                *(e.settings for e in timeline.eras if e.start[0] > begin),
            ]
            wanted = affected[-1].changed(settings)
            changes = {
                name: getattr(wanted, name)
                for name in spelled_out(settings)
                if any(getattr(wanted, name) != getattr(old, name) for old in affected)
            }
            if not changes:
                return Written(summary="The pool already has these settings.", **self._outcome(None, dry_run))
            structural = [name for name in STRUCTURAL if name in changes]
            if structural and since is not None:
                raise InvalidError(f"Changing {' and '.join(structural)} re-rates all history. Add --from start.")
            before, already = self._before([target]), self._bad_seeds(target)
            self._change_calendar(target, timeline.supposing({name: changes[name] for name in structural}))
            self._append(events.Configured(pool=pool, changes=changes, start=since), reason=reason)
            self._check_seeds(target, already)
            when = "the start" if begin == times.NEVER else times.show(begin, zone)
            kept = ["Matches keep their instants. To read their dates in the new zone, import them again with --sync."]
            return Written(
                summary=f"Set {words.settings(changes)}, from {when}.",
                notes=kept if "timezone" in changes and timeline.first_match != END else [],
                **self._outcome(before, dry_run),
            )

    def _change_calendar(self, pool: Pool, new: Timeline) -> None:
        """Append the closes that `new` needs, so that what was official stays so."""
        old = pool.timeline
        if new.calendar.name != old.calendar.name:
            closes = closes_under(old, new, self._store.present)
            recorded = pool.records.closes(new.calendar.name).rows["at"]
            if new.calendar.manual:  # periods that were once closed by hand stay as they were
                closes = [at for at in closes if at > recorded.max(initial=times.NEVER)]
            self._append_closes(pool, new.calendar.name, np.setdiff1d(closes[:-1], recorded).tolist())
            self._append_closes(pool, new.calendar.name, closes[-1:], asked=True)


def closes_under(old: Timeline, new: Timeline, present: int = times.FOREVER) -> list[int]:
    """The closes that the same history would have had on another calendar."""
    if new.calendar.manual or new.calendar == old.calendar:
        return old.closes[old.closes <= old.latest].tolist()
    through, last = old.latest, old.last_match[0]
    if last != times.NEVER and last < old.period_start((through, LAST)):
        through = max(through, new.calendar.end(last))
    return list(new.calendar.between(old.first_match[0], min(through, present)))
