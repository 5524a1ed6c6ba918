"""The events of an import: its matches in time order among their closes, then its corrections, then itself."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...ledger import events, payloads
from ...ledger.amendments import Details, carried_over
from ...ledger.packed import Column, Match, Matches, distinct
from ...ledger.readers.sheet import Ids
from ...ledger.times import When
from .. import words
from ..cache.pool import Pool
from ..importing import sources
from ..importing.editions import Editions
from ..importing.held import SUFFIX, Holdings
from ..importing.plan import Plan
from ..transaction import Writing
from .closes import append_closes, ended
from .corrections import amend_event, void_event
from .files import Counts
from .players import Roster
from .tournaments import add_new

_SLICE = 20_000


class ImportWriter:
    """Takes one sheet's plan at a time, so that a later sheet finds an earlier one's matches in the pool."""

    def __init__(self, tx: Writing, pool: Pool, reason: str | None) -> None:
        self._tx, self._pool, self._reason = tx, pool, reason
        self._plans: list[Plan] = []
        self._texts: dict[str, str | None] = {}
        self._first: int | None = None  # its first event, once there is one
        self._played: list[int] = []  # the earliest and latest times among what it has entered or moved
        self.tournaments: set[int] = set()
        self._imported = self._amended = self._suffixed = 0

    @property
    def notes(self) -> list[str]:
        note = f"{words.count(self._suffixed, 'id')} got a suffix such as {SUFFIX}2, being taken."
        return [note] if self._suffixed else []

    def _begin(self) -> int:
        self._first = self._first or self._tx.next_event()
        return self._first

    def add(
        self, plan: Plan, roster: Roster, editions: Editions, source: str | None, reading: str | None, *, last: bool
    ) -> None:
        """Enter a plan's new rows and edits. The closes come with the `last` sheet, so that no match seems late."""
        index, rows = len(self._plans), plan.rows
        self._plans.append(plan)
        self._texts |= {f"source{index}": source, f"reading{index}": reading}
        new = np.flatnonzero(plan.matches == 0)
        new = new[np.argsort(rows.matches.at[new], kind="stable")]
        entered = plan.entered()
        if entered.any():
            self._begin()
            numbers = roster.add_those_in(rows.matches.player[rows.matches.per_seat(entered)])
            rows.matches = rows.matches.renumbered(numbers[rows.matches.player])
            rows.matches.tournament[:] = add_new(self._tx, self._pool, editions, rows.matches.tournament, entered)
            self.tournaments.update(distinct(rows.matches.tournament[entered]).tolist())
            self._played += [int(rows.matches.at[entered].min()), int(rows.matches.at[entered].max())]
        due = self._closes_due() if last else []
        ids = self._free_ids(plan, new)
        for start in range(0, len(new), _SLICE):
            picked = new[start : start + _SLICE]
            matches = rows.matches.take(picked)
            due = self._append_matches(matches, pick(ids, picked), pick(rows.metadata, picked), index, due)
            plan.matches[picked] = matches.event
            self._tx.progress("Recording", start + len(picked), len(new))
        append_closes(self._tx, self._pool, self._pool.timeline.calendar, due)
        self._tx.projection.catch_up()
        self._amend([(said, rows.matches[row]) for row, said in plan.edited])
        self._imported += len(new)

    def finish(self, *, reading_changed: bool) -> Counts:
        """Void what no sheet has any more, and append the import itself if there is anything to remember."""
        tx, pool, plans = self._tx, self._pool, self._plans
        said = np.concatenate([plan.matches for plan in plans])
        lost = np.array([event for plan in plans for event in plan.removed], np.int64)
        gone = [
            *distinct(lost[~np.isin(lost, said)]).tolist(),
            *(edit.said.event for plan in plans for edit in plan.replaced),
        ]
        if gone or reading_changed:
            self._begin()
        reason = {"reason": self._reason or "The row was removed from its source."}
        tx.append_payloads(events.Voided.type, [void_event(tx, pool, n).payload() for n in gone], [reason] * len(gone))
        if self._first:
            closed = ended(tx, pool.timeline, max(self._played)) if self._played else None
            files = [self._rows_of(plan, lost) for plan in plans]
            event = events.Imported(
                pool=pool.name,
                first=self._first,
                rows=self._imported,
                closed=closed,
                files=files,
                tournaments=sorted(self.tournaments - {0}) or None,
            )
            tx.append(event, reason=self._reason, **self._texts)
        return Counts(self._imported, len(said) - self._imported - self._amended, self._amended, len(gone))

    def _rows_of(self, plan: Plan, moved_here: Column) -> events.SourceRows:
        """A row that has moved from one sheet of the import to another is now the other's own."""
        borrowed = np.setdiff1d(plan.matches[plan.borrowed], moved_here)
        return events.SourceRows(
            rows=len(plan.matches),
            said=sources.as_runs(self._pool, np.concatenate([plan.matches, np.array(plan.unread, np.int64)])),
            borrowed=sources.as_runs(self._pool, borrowed) or None,
        )

    def _closes_due(self) -> list[int]:
        if not self._played:
            return []
        timeline, last = self._pool.timeline, max(self._played)
        through = max(ended(self._tx, timeline, last) or last, timeline.latest)
        return timeline.missing_closes(min(self._tx.store.now, through), min(self._played))

    def _free_ids(self, plan: Plan, new: Column) -> Sequence[str | None] | None:
        """The sheet's ids, with a suffix on each new one that another match has."""
        tx, pool, ids = self._tx, self._pool, plan.rows.ids
        if ids is None or not len(new) or not tx.projection.match_ids.any_in(pool.name):
            return ids
        removed = Holdings(tx, pool, pool.timeline, tx.decisions()).removed.tolist()
        given_up = {*removed, *plan.removed, *(edit.said.event for edit in plan.replaced)}
        free, taken = list(ids), set[str]()
        waiting, attempt = [row for row in new.tolist() if free[row]], 1
        while waiting:
            wanted = [str(free[row]) for row in waiting]
            holders = tx.projection.match_ids.events(pool.name, wanted)
            taken.update(each for each, n in holders if n not in given_up and not tx.decisions().in_undone_import(n))
            clashing: list[int] = []
            for row, match_id in zip(waiting, wanted, strict=True):
                if match_id in taken:
                    free[row] = f"{ids[row]}{SUFFIX}{attempt + 1}"
                    clashing.append(row)
                taken.add(match_id)
            waiting, attempt = clashing, attempt + 1
        self._suffixed += sum(given != kept for given, kept in zip(ids, free, strict=True))
        return free

    def _append_matches(
        self,
        matches: Matches,
        ids: Sequence[str | None] | None,
        metadata: Sequence[str | None] | None,
        source: int,
        due: list[int],
    ) -> list[int]:
        """Append sorted matches, each after the closes that precede it. Returns the closes still due."""
        tx, pool, calendar = self._tx, self._pool, self._pool.timeline.calendar
        closes_before = np.array(due, np.int64).searchsorted(matches.at, "right")
        matches.event[:] = tx.next_event() + np.arange(len(matches)) + closes_before
        encoded = payloads.encode(pool.name, matches, ids, source)
        closed = 0
        for start, stop in pairwise([0, *(np.flatnonzero(np.diff(closes_before)) + 1).tolist(), len(matches)]):
            append_closes(tx, pool, calendar, due[closed : closes_before[start]])
            closed = int(closes_before[start])
            texts = [{"metadata": text} if text else None for text in metadata[start:stop]] if metadata else ()
            tx.append_payloads(events.Played.type, encoded[start:stop], texts)
        if ids:
            tx.projection.match_ids.add_distinct(pool.name, dict(zip(ids, matches.event.tolist(), strict=True)))
        tx.projection.appended(pool, matches)
        tx.projection.spill()
        return due[closed:]

    def _amend(self, edits: Sequence[tuple[Match, Match]]) -> None:
        """Each amendment holds only what the sheet has changed, so that what was corrected by hand stays."""
        tx, pool, who = self._tx, self._pool, self._tx.decisions().who
        amendments: list[bytes] = []
        for said, row in edits:
            current = pool.current(pool.timeline, said.event)
            when = When(row.at, row.day) if (row.at, row.day) != (said.at, said.day) else None
            details = carried_over(said, row, current, who)
            if when or details != Details():
                amendments.append(amend_event(tx, pool, current, details, when).payload())
        reason = {"reason": self._reason or "The row was edited in its source."}
        tx.append_payloads(events.Amended.type, amendments, [reason] * len(amendments))
        tx.projection.catch_up()
        self._amended += len(amendments)


def pick(items: Sequence[str | None] | None, positions: Column) -> list[str | None] | None:
    if isinstance(items, Ids):
        return items[positions]
    return None if items is None else [items[position] for position in positions.tolist()]
