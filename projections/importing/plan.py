"""What is to become of each row of a sheet, and of the matches that it no longer has."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from ...ledger.fingerprints import Keys, Prints
from ...ledger.packed import Column, Match
from ...ledger.times import NEVER
from ..cache.pool import Pool
from ..transaction import Reading
from . import sources
from .comparison import Comparison
from .held import Holdings, Rows
from .order import out_of_order
from .sources import Said

Alike = Literal["same", "different"]

_FEWEST_SHARED = 3  # rows by which a sheet is recognised under another name


class Edit(NamedTuple):
    row: int
    said: Match  # what its match was when the sheet last said it


@dataclass
class Plan:
    rows: Rows
    matches: Column  # for each row, the event of the match that it is, or 0 if it is new
    borrowed: Column  # a mask of the rows whose matches came from elsewhere
    edited: list[Edit] = field(default_factory=list[Edit])  # to be amended
    replaced: list[Edit] = field(default_factory=list[Edit])  # to be voided and entered afresh
    removed: list[int] = field(default_factory=list[int])
    unclear: list[Edit] = field(default_factory=list[Edit])  # rows that may or may not be a match from elsewhere
    unread: list[int] = field(default_factory=list[int])  # lost matches that an invalid row may be
    dropped: int = 0  # older rows that the sheet no longer carries, whose matches stay
    voided: int = 0  # rows that are present, but do not count
    rematches: int = 0  # new rows with the day and players of a match from elsewhere
    reordered: int = 0  # rows whose order differs from that of their matches, where that changes ratings


class Planner:
    def __init__(self, tx: Reading, pool: Pool, rows: Rows) -> None:
        self._tx, self._pool, self._rows = tx, pool, rows
        self._holdings = Holdings(tx, pool, pool.timeline, tx.decisions())

    def plan(self, *, sync: bool, append: bool, alike: Alike | None) -> Plan:
        """With `append`, whatever is not present is simply new."""
        rows, count = self._rows, len(self._rows.matches)
        plan = Plan(rows, np.zeros(count, np.int64), np.zeros(count, bool))
        if rows.span[0] == NEVER or not (self._pool.records.matches.chunks or self._pool.records.matches.tail_seats):
            return plan
        prints = rows.prints(self._pool.timeline)
        files = sources.files_named(self._tx, self._pool, rows.source)
        own = self._compared(prints, sources.last_said(self._tx, self._pool, files))
        copied = None if own.overlaps else self._recognised(prints, files)
        if copied:
            own = self._compared(prints, copied)
        if append:
            alike = alike or "different"
        else:
            own.pair_loosely()
        elsewhere = _Elsewhere(self._tx, self._pool, self._holdings, own, prints)
        elsewhere.pair(plan, alike)
        if not append:
            own.find_edits(plan.matches == 0, under_its_name=not copied)
        self._take_own(plan, own, prints)
        elsewhere.find_doubts(plan, alike)
        self._restore_order(plan, sync=sync)
        plan.voided = int(np.count_nonzero(~self._pool.timeline.corrections.standing(plan.matches[plan.matches > 0])))
        return plan

    def _compared(self, prints: Prints, said: Said) -> Comparison:
        present = self._pool.timeline.corrections.exist(said.matches) & ~np.isin(said.matches, self._holdings.removed)
        held = self._holdings.as_said(said.matches[present], self._rows.ids)
        return Comparison(self._rows, prints, held, said.borrowed[present])

    def _recognised(self, prints: Prints, own: list[sources.File]) -> Said | None:
        """What was said by the other sources of which this sheet has most of the rows for its days."""
        tx, pool, (first, last) = self._tx, self._pool, self._rows.span
        near = self._holdings.near(first, last)
        held = self._holdings.as_they_stand(near[pool.timeline.corrections.exist(near)], self._rows.ids)
        pairing = held.pairing(len(prints.time))
        pairing.by(Keys(prints, held.prints).same_match())
        shared = held.events[pairing.taken]
        on_its_days = held.events[pairing.taken | ((held.main.at >= first) & (held.main.at <= last))]
        latest: dict[sources.File, list[sources.File]] = {}
        for file in sources.files_of(tx, pool, shared) if len(shared) >= _FEWEST_SHARED else ():
            files = sources.files_named(tx, pool, sources.name_of(tx, file) or sources.ANONYMOUS) or [file]
            if files != own:
                latest[files[-1]] = files
        found: list[Said] = []
        for _, files in sorted(latest.items(), reverse=True):
            said = sources.last_said(tx, pool, files)
            count, of = (np.count_nonzero(np.isin(said.matches, among)) for among in (shared, on_its_days))
            if count >= _FEWEST_SHARED and 2 * count > of:
                found.append(said)
        return Said.joined(found) if found else None

    def _take_own(self, plan: Plan, own: Comparison, prints: Prints) -> None:
        said, slots = own.said, own.slots
        paired = slots >= 0
        plan.matches[paired], plan.borrowed[paired] = said.events[slots[paired]], own.borrowed[slots[paired]]
        for row in np.flatnonzero(paired & ~own.same).tolist():
            slot = int(slots[row])
            other_id = 0 != prints.ids[row] != said.prints.ids[slot] != 0
            if said.standing[slot] and other_id and not own.borrowed[slot]:  # an id cannot be amended
                plan.replaced.append(Edit(row, said.main[slot]))
                plan.matches[row] = 0
            elif said.standing[slot]:
                plan.edited.append(Edit(row, said.main[slot]))
        gone = said.events[own.removed & said.standing & ~own.borrowed].tolist()
        plan.removed, plan.unread = (gone, []) if self._rows.complete else ([], gone)
        plan.dropped = int(np.count_nonzero(own.dropped & said.standing))

    def _restore_order(self, plan: Plan, *, sync: bool) -> None:
        """Matches of one instant count in the order of their events, so a row that has moved is entered afresh."""
        movable = ~plan.borrowed & ~np.isin(plan.matches, self._holdings.corrected_by_hand)
        moved = out_of_order(self._pool.timeline, self._rows.matches, plan.matches, movable)
        if not sync:
            plan.reordered = len(moved)
            return
        plan.edited = [edit for edit in plan.edited if edit.row not in moved]
        for row in sorted(moved):
            plan.replaced.append(Edit(row, self._pool.current(self._pool.timeline, int(plan.matches[row]))))
            plan.matches[row] = 0


class _Elsewhere:
    """The rows that a sheet's own matches leave free, against what was recorded by hand or from other sources."""

    def __init__(self, tx: Reading, pool: Pool, holdings: Holdings, own: Comparison, prints: Prints) -> None:
        self._tx, self._pool, self._rows, self._prints, self._free = tx, pool, own.rows, prints, own.free
        at = own.rows.matches.at[self._free]
        near = holdings.near(int(at.min()), int(at.max())) if len(at) else np.empty(0, np.int64)
        near = near[pool.timeline.corrections.exist(near) & ~np.isin(near, own.said.events)]
        self._held = holdings.as_they_stand(near, own.rows.ids)
        self._keys, self._pairing = Keys(prints, self._held.prints), self._held.pairing(len(self._free))

    def pair(self, plan: Plan, alike: Alike | None) -> None:
        """A row that says what a match says is that match, unless there is reason for doubt."""
        paired = self._pairing.by(self._keys.same_match(), self._free)
        slots = np.append(self._held.slots, -1)[self._pairing.version]
        doubtful = self._coincidences(paired, slots) if alike != "same" else np.zeros_like(paired)
        if alike is None:
            plan.unclear += [Edit(row, self._held.main[int(slots[row])]) for row in np.flatnonzero(doubtful).tolist()]
        else:
            paired &= ~doubtful
        plan.matches[paired] = self._held.events[slots[paired]]
        own_imports = [file.event for file in sources.files_named(self._tx, self._pool, self._rows.source)]
        plan.borrowed[paired] = ~np.isin(sources.imports_of(self._pool, plan.matches[paired]), own_imports)

    def _coincidences(self, paired: Column, slots: Column) -> Column:
        """Rows that agree with another file's only to the day, on a day when each has rows that the other lacks."""
        ours, theirs, held = self._prints, self._held.prints, self._held
        by_day = paired.copy()
        partners = slots[paired]
        by_day[paired] = (ours.dated[paired] | theirs.dated[partners]) & (
            (ours.ids[paired] == 0) | (theirs.ids[partners] == 0)
        )
        imports = sources.imports_of(self._pool, held.events).astype(np.uint64)
        their_days = theirs.day[: len(held)] + imports
        they_have_more = np.isin(their_days, their_days[~self._pairing.taken & held.standing]) & (imports > 0)
        we_have_more = np.isin(ours.day, ours.day[~paired & self._free])
        return by_day & we_have_more & np.append(they_have_more, False)[slots]

    def find_doubts(self, plan: Plan, alike: Alike | None) -> None:
        """A new row with the time and players of a match from elsewhere may be a rematch, or that match misreported."""
        keys, held, new = self._keys, self._held, plan.matches == 0
        new[[edit.row for edit in plan.replaced]] = False
        meetings = [(time + keys.players).among(held=held.standing[held.slots]) for time in keys.times()]
        doubtful = self._pairing.by((key for meeting in meetings for key in keys.with_ids(meeting)), new)
        plan.rematches = int(np.count_nonzero(self._pairing.by(meetings, new)))  # their ids tell them apart
        rows: list[int] = np.flatnonzero(doubtful).tolist()
        edits = [Edit(row, held.main[int(held.slots[self._pairing.version[row]])]) for row in rows]
        if alike is None:
            plan.unclear += edits
        elif alike == "same":
            plan.edited += edits
            plan.matches[rows], plan.borrowed[rows] = [edit.said.event for edit in edits], True
        else:
            plan.rematches += len(edits)
