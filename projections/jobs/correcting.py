"""Corrections. Each is one more event, checked against the history that results."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from ...ledger import events, spelling, times
from ...ledger.amendments import amendment
from ...ledger.entries import MatchEntry, Sides
from ...ledger.errors import ConflictError, InvalidError, invalid
from ...ledger.fingerprints import Pairing, prints
from ...ledger.packed import Matches
from ...ledger.settings import Points
from ...ledger.times import Moment
from ..answers.writes import Written
from ..history.decisions import Decisions
from ..history.pool import Pool
from ..history.positions import LAST
from ..history.timeline import Timeline
from . import words
from .base import MAIN
from .entering import Entering
from .logbook import Logbook
from .writing import checked_reason

_UNDOABLE = (
    events.Voided, events.Amended, events.Annulled, events.Merged, events.Hidden, events.Adjusted,
    events.SeasonStarted, events.Configured, events.Seeded, events.Imported, events.Undone,
)  # fmt: skip


class Correcting(Entering, Logbook):
    def _correct(
        self,
        pool: str | None,
        make: Callable[[], events.Event],
        reason: str,
        by: str | None,
        dry_run: bool,
        newcomers: int = 0,
    ) -> Written:
        """Append the event that `make` prepares, and report who moved in its pool, or in all of them."""
        why = checked_reason(reason)
        with self._writing(by, dry_run):
            projection, known = self._projection, self._projection.names.count()
            pools = list(projection.pools.values()) if pool is None else [projection.pool(pool)]
            already = {seed for each in pools for seed in self._bad_seeds(each)} if pool is None else set[int]()
            before, event = self._before(pools, newcomers), make()
            number = self._append(event, reason=why)
            for each in pools:
                if isinstance(event, events.Amended):
                    self._check_seats(each, [each.timeline.counted(event.match)])
                elif isinstance(event, events.Merged | events.Undone):
                    self._check_seats(each, each.timeline.matches() if each.timeline.decisions.merged else ())
                    self._check_seeds(each, already)
            hiding = [p.name for p in pools if isinstance(event, events.Merged) and event.into in p.timeline.hidden]
            added = range(known, projection.names.count())
            summary = self._log_entries([self._store.row(number)])[0].summary
            return Written(
                summary=f"{summary}.",
                notes=[f"The merged player is hidden in {name!r}. See log --type hide." for name in hiding],
                new_players=self._announce(added, typed=True),
                **self._outcome(before, dry_run),
            )

    def _check_amendments(self, timeline: Timeline) -> None:
        for match in timeline.amended.values():
            sides = len(match.sides)
            if len(match.ranks) != sides or len(match.scores or match.ranks) != sides or match.favoured >= sides:
                raise ConflictError(
                    f"Match {self._match_id(match.event)!r} would have a result that does not fit its sides. "
                    "Undo its later amendment first."
                )

    def _check_seats(self, pool: Pool, chunks: Iterable[Matches]) -> None:
        timeline = pool.timeline
        for chunk in chunks:
            for index in chunk.with_repeats()[:1].tolist():
                match = chunk[index]
                raise ConflictError(
                    f"One player would be twice in match {self._match_id(match.event)!r} of the pool {pool.name!r}, "
                    f"played {times.show(match.at, timeline.settings.zone)}. Void or amend that match first."
                )

    def _standing_match(self, pool: Pool, match: str) -> int:
        event = self._existing_match(pool, match)
        if void := pool.timeline.voided.get(event):
            raise ConflictError(f"Match {match!r} was voided by event {void}. To bring it back, undo {void}.")
        return event

    def void(
        self, match: str, *, reason: str, pool: str = MAIN, by: str | None = None, dry_run: bool = False
    ) -> Written:
        """Make a match not count."""

        def make() -> events.Event:
            target = self._projection.pool(pool)
            return events.Voided(**self._about(target, self._standing_match(target, match)))

        return self._correct(pool, make, reason, by, dry_run)

    def amend(
        self,
        match: str,
        *,
        reason: str,
        sides: Sides | None = None,
        ranks: Sequence[int] | None = None,
        scores: Sequence[float | None] | None = None,
        advantage_to: int | None = None,
        at: Moment | None = None,
        pool: str = MAIN,
        typed: bool = False,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Make a match count with other details. Ranks and scores follow the order of its sides.

        New `sides` are in finishing order, as for `record`. Empty `scores`, or an `advantage_to` of 0, remove those.
        """

        def make() -> events.Event:
            target = self._projection.pool(pool)
            event = self._standing_match(target, match)
            old = target.timeline.current(event)
            seated = None if sides is None else self._seat(MatchEntry.of(sides), typed)
            changes = amendment(
                old,
                target.timeline.decisions.who,
                seated,
                ranks,
                None if scores is None else list(scores),
                advantage_to,
            )
            if at is not None and (instant := self._played(target, at)) != old.at:
                changes |= {"at": instant, "closed": self._closed_with(target, event, instant)}
                self._bring_closes(target, changes["closed"] or instant, instant)
            if not changes:
                names = self._people.names(words.players_of([old]))
                order = words.some([words.side(side, names) for side in old.sides])
                raise InvalidError(
                    f"That is what match {match!r} already says. Ranks and scores follow this order: {order}."
                )
            return events.Amended(**self._about(target, event), **changes)

        newcomers = sum(1 if isinstance(side, str) else len(side) for side in (() if sides is None else sides))
        return self._correct(pool, make, reason, by, dry_run, newcomers)

    def _closed_with(self, pool: Pool, match: int, at: int) -> int | None:
        """An imported match that moves takes along the close that its import would have made."""
        imports = pool.timeline.decisions.of(events.Imported, pool.name)
        return self._ended(pool.timeline, at) if any(e.first <= match < n for n, e in imports) else None

    def annul(
        self,
        player: str,
        *,
        reason: str,
        start: Moment | None = None,
        end: Moment | None = None,
        pool: str = MAIN,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Make a player's matches from `start` to `end`, both included, not count, even those entered later."""

        def make() -> events.Event:
            zone = self._projection.pool(pool).timeline.settings.zone
            first = None if start is None else times.instant(start, zone)
            last = None
            if end is not None:
                last, whole_day = times.until(end, zone)
                last += not whole_day
            if first is not None and last is not None and last <= first:
                raise InvalidError("The range ends before it starts. Check --from and --to.")
            return events.Annulled(pool=pool, player=self._people.get(player), start=first, end=last)

        return self._correct(pool, make, reason, by, dry_run)

    def merge(self, duplicate: str, into: str, *, reason: str, by: str | None = None, dry_run: bool = False) -> Written:
        """Make two players one, in every pool. The duplicate's name still finds them."""

        def make() -> events.Event:
            people = self._people
            if people.who(duplicate) == people.who(into):
                raise InvalidError(f"{duplicate!r} and {into!r} are already the same player.")
            return events.Merged(player=people.who(duplicate), into=people.who(into))

        return self._correct(None, make, reason, by, dry_run)

    def hide(
        self, player: str, *, reason: str, pool: str = MAIN, by: str | None = None, dry_run: bool = False
    ) -> Written:
        """Take a player off the pool's lists. Their matches still count."""

        def make() -> events.Event:
            if self._people.who(player) in self._projection.pool(pool).timeline.hidden:
                raise ConflictError(f"{player!r} is already hidden. To show them, undo that: see log --type hide.")
            return events.Hidden(pool=pool, player=self._people.get(player))

        return self._correct(pool, make, reason, by, dry_run)

    def adjust(
        self,
        player: str,
        points: float,
        *,
        reason: str,
        at: Moment | None = None,
        pool: str = MAIN,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Add points to a rating, now or at a time."""

        def make() -> events.Event:
            number = self._people.get(player)
            return events.Adjusted(
                pool=pool, player=number, at=self._timed(pool, at), points=_checked("points", Points, points)
            )

        return self._correct(pool, make, reason, by, dry_run)

    def season(
        self,
        *,
        reason: str,
        fraction: float = 0.0,
        rd: float = 0.0,
        at: Moment | None = None,
        pool: str = MAIN,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Move every rating `fraction` of the way to the initial one, and raise each RD to at least `rd`."""

        def make() -> events.Event:
            if not (0 <= fraction <= 1 and _checked("rd", Points, rd) >= 0 and (fraction or rd)):
                raise InvalidError("A season needs a --fraction from 0 to 1, a positive --rd, or both.")
            instant = self._timed(pool, at)
            highest = self._projection.pool(pool).timeline.settings_at((instant, 0)).number("max_rd")
            if highest and rd > highest:
                raise InvalidError(f"The RD {rd:g} is above max_rd {highest:g}: change one of them.")
            return events.SeasonStarted(pool=pool, at=instant, fraction=fraction, rd=rd)

        return self._correct(pool, make, reason, by, dry_run)

    def _timed(self, pool: str, at: Moment | None) -> int:
        """The time of an adjustment or season. The periods before it close, so that it follows their matches."""
        target = self._projection.pool(pool)
        instant = self._played(target, at)
        self._bring_closes(target, instant)
        return instant

    def undo(self, event: int, *, reason: str, by: str | None = None, dry_run: bool = False) -> Written:
        """Reverse a correction, a seed, a change of settings, a whole import or an undo."""

        event = operator.index(event)

        def make() -> events.Event:
            store, decisions = self._store, self._projection.decisions()
            last = store.row(store.end_of_transaction(event))
            row = store.row(event)
            # Any event of an import stands for the import, but for its corrections and seeds, which undo alone.
            if last.type == events.Imported.type and row.type not in ("void", "amend", "seed"):
                if row.type == events.Played.type:
                    raise InvalidError(
                        f"Event {event} is one imported match. Void it, or undo {last.number} for the whole import."
                    )
                row = last
            target = row.parsed()
            if not isinstance(target, _UNDOABLE):
                instead = {"match": " Void it instead.", "rename": " Rename the player again."}.get(row.type, "")
                raise InvalidError(f"Event {event} is of the type {row.type!r}, which cannot be undone.{instead}")
            if row.number in decisions.undone or decisions.is_withdrawn(row.number):
                by_event = decisions.undone.get(row.number) or decisions.undone[last.number]
                raise ConflictError(
                    f"Event {row.number} is already undone, by event {by_event}. To redo it, undo {by_event}."
                )
            self._prepare_undo(events.Undone(event=row.number))
            return events.Undone(event=row.number)

        return self._correct(None, make, reason, by, dry_run)

    def _prepare_undo(self, undo: events.Undone) -> None:
        """Check what an undo would bring back, and append the closes that it would need."""
        projection = self._projection
        decisions = Decisions(projection.recorded | {self._store.tip.number + 1: undo}, times.FOREVER)
        for pool in projection.pools.values():
            old, new = pool.timeline, Timeline(pool.name, pool.records, decisions, projection.original)
            self._check_amendments(new)
            for first, last in set(old.decisions.withdrawn) - set(decisions.withdrawn):
                self._refuse_twice(pool, new, first, last)
            # A calendar that comes back has its closes, and needs more only for what was entered meanwhile.
            asked = times.NEVER
            if old.calendar != new.calendar:
                rows, (last, match) = old.close_rows, old.last_match
                asked = int(rows["at"][(rows["asked"] > 0) & (rows["event"] > undo.event)].max(initial=asked))
                if match > undo.event and last < old.period_start((old.latest, LAST)):
                    asked = max(asked, self._ended(new, last) or asked)
            due = new.missing_closes(min(self._store.present, max(new.latest, asked)))
            self._append_closes(pool, new.calendar.name, [at for at in due if at <= asked], asked=True)
            self._append_closes(pool, new.calendar.name, [at for at in due if at > asked])

    def _refuse_twice(self, pool: Pool, new: Timeline, first: int, last: int) -> None:
        """Refuse to bring back an import whose rows or ids have been entered afresh since it was undone."""
        recorded = Matches.join(
            [m.take(new.decisions.counts(m.event) & (m.event >= first)) for m in pool.records.read()]
        )
        back, later = (
            new.unified(recorded.take(mask))
            for mask in (recorded.event <= last, recorded.event > pool.timeline.decisions.undone[last])
        )
        later = later.take(~np.isin(later.event, list(new.voided)))
        slots = np.arange(len(later))
        pairing = Pairing(prints(back), prints(later), slots, np.zeros_like(slots))
        pairing.same()
        ids = self._projection.names.shared_ids(pool.name, first, last)
        if pairing.taken.any() or any(not new.decisions.is_withdrawn(event) for event in ids):
            raise ConflictError(
                f"Rows or ids of import {last} have been entered again since it was undone, and would count twice. "
                "Undo the later import first."
            )

    def rename(self, player: str, name: str, *, reason: str, by: str | None = None, dry_run: bool = False) -> Written:
        """Show a player under another name. Their key stays, and the old name still finds them."""
        why, name = checked_reason(reason), spelling.checked(name.strip())
        with self._writing(by, dry_run):
            people, index = self._people, self._projection.names
            number, form = people.who(player), spelling.fold(name)
            for other, key, _ in index.spelled(form):
                if people.decisions.who(other) != number and spelling.fold(key) == form:
                    raise ConflictError(f"{key!r} is another player. If they are the same person, use merge.")
            old = people.name(number).name
            self._append(events.Renamed(player=number), name=name, reason=why)
            index.insert([], [(form, number)])
            return Written(summary=f"Renamed {old} to {name}.", **self._outcome(None, dry_run))


def _checked(name: str, kind: Any, value: float) -> float:
    try:
        return TypeAdapter(kind, config={"allow_inf_nan": False}).validate_python(value)
    except ValidationError as error:
        raise InvalidError(f"{name}: {invalid(error)}.") from None
