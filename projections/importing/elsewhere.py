"""The rows that a sheet's own matches leave free, against what was recorded by hand or from other sources."""

import numpy as np

from ...ledger.fingerprints import Keys, Prints
from ...ledger.packed import Column
from ..cache.pool import Pool
from ..transaction import Reading
from . import sources
from .comparison import Comparison
from .held import Holdings
from .plan import Alike, Edit, Plan


class Elsewhere:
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
        by_day[paired] &= (ours.tournaments[paired] == 0) | (theirs.tournaments[partners] == 0)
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
        doubtful = self._pairing.by((key for meeting in meetings for key in keys.with_labels(meeting)), new)
        plan.rematches = int(np.count_nonzero(self._pairing.by(meetings, new)))  # ids or tournaments tell them apart
        rows: list[int] = np.flatnonzero(doubtful).tolist()
        edits = [Edit(row, held.main[int(held.slots[self._pairing.version[row]])]) for row in rows]
        if alike is None:
            plan.unclear += edits
        elif alike == "same":
            plan.edited += edits
            plan.matches[rows], plan.borrowed[rows] = [edit.said.event for edit in edits], True
        else:
            plan.rematches += len(edits)
