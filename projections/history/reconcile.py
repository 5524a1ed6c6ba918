"""Which rows of a sheet are new, which the pool already has, and which were edited or removed since."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...ledger import times
from ...ledger.calendar import Calendar
from ...ledger.fingerprints import Pairing, Prints, mix, pair
from ...ledger.packed import Column
from ...ledger.store import Store
from .holdings import Held, Rows
from .timeline import Timeline

ANONYMOUS = "stdin"


def reconcile(store: Store, timeline: Timeline, sheets: Sequence[Rows], *, append: bool) -> None:
    """Fill in what becomes of each sheet's rows. With `append`, whatever is not present is simply new."""
    if sheets and len((held := Held(store, timeline, sheets)).matches):
        comparisons = [Comparison(timeline, held, rows) for rows in sheets]
        # What one file of an import has is not missing from another.
        taken = np.logical_or.reduce([each.pairing.taken for each in comparisons])
        for each in comparisons:
            each.finish(taken, append)
    _drop_overlap(timeline, [rows for rows in sheets if len(rows.matches)])


class Comparison:
    """One sheet against the held matches. Its "own" are those that earlier imports of it gave."""

    def __init__(self, timeline: Timeline, held: Held, rows: Rows) -> None:
        self.held, self.rows, self.zone = held, rows, timeline.settings.zone
        self.ours, self.theirs = rows.prints(timeline), held.prints
        self.pairing = Pairing(self.ours, self.theirs, held.slots, held.generation)
        self.pairing.same()
        self.start = times.instant(times.local(rows.span[0], self.zone).date(), self.zone)
        self.end = times.until(times.local(rows.span[1], self.zone).date(), self.zone)[0]
        self.covered = (held.matches.at >= self.start) & (held.matches.at < self.end)
        self.named = held.source == (held.sources.get(rows.source, -2) if rows.source != ANONYMOUS else -2)

    @cached_property
    def _midnights(self) -> Column:
        return np.array([self.start, *Calendar("day", self.zone.name).between(self.start, self.end)])

    def _day(self, at: Column) -> tuple[Column, Column]:
        """A digest of each instant's day among the sheet's, and whether it is a bare date."""
        day = self._midnights.searchsorted(at, "right")
        return mix(day), self._midnights[day - 1] == at

    def finish(self, taken: Column, append: bool) -> None:
        held, rows, pairing, partner = self.held, self.rows, self.pairing, self.pairing.partner
        if rows.undated and not append and self._all_reappear():
            # The sheet has grown, and --at dates only what is new.
            pairing.by(self.ours.whole, self.theirs.whole, True, self.named)
        exact = partner >= 0
        if not exact.all():
            self._by_day(append)
        own = self._own()
        # A row of its own that pairs only loosely, or with what it said before its last sync, was edited.
        found = np.flatnonzero(partner >= 0)
        was = partner[found]
        edited = np.zeros(len(partner), bool)
        edited[found] = own[was] & (
            held.stale[was] | ~exact[found] | (self.ours.whole[found] != self.theirs.whole[was])
        )
        rows.same_day = int(np.count_nonzero(~exact[found] & ~own[was]))
        if not append:
            edited |= self._edits(own & ~(taken | pairing.taken)[held.slots], own, bool(exact.any()))
            edited[edited] = held.standing[partner[edited]]
            rows.edited = list(
                zip(np.flatnonzero(edited).tolist(), held.matches.event[partner[edited]].tolist(), strict=True)
            )
        taken |= pairing.taken
        # A row that could not be read may be the very one that seems to have gone.
        if not append and rows.whole:
            gone = own & self.covered & held.standing & ~held.stale & ~taken[held.slots]
            rows.removed = np.unique(held.matches.event[gone]).tolist()
            taken[held.slots[gone]] = True
        rows.new = partner < 0
        rows.voided = int(np.count_nonzero(~held.standing[partner[~rows.new]]))
        if rows.new.any() and (spare := held.standing & self.covered & ~taken[held.slots]).any():
            (our_day, our_bare), (their_day, their_bare) = self._day(rows.matches.at), self._day(held.matches.at)
            ours, theirs = self.ours.players + our_day, self.theirs.players + their_day
            alike = np.isin(ours + self.ours.time, (theirs + self.theirs.time)[spare])
            alike |= np.isin(ours, theirs[spare & their_bare]) | (our_bare & np.isin(ours, theirs[spare]))
            rows.alike = int(np.count_nonzero(alike & rows.new))

    def _by_day(self, append: bool) -> None:
        """Pair what differs only as a spreadsheet or a typist would make it: no time of day, or no seconds."""
        at, held = self.rows.matches.at, self.held
        among = self.covered & ~(self.named & append)
        if not (among & ~self.pairing.taken[held.slots]).any():
            return
        (our_day, our_bare), (their_day, their_bare) = self._day(at), self._day(held.matches.at)
        self.pairing.same((our_day, their_day), our_bare, among & ~their_bare)
        self.pairing.same((our_day, their_day), ~our_bare, among & their_bare)
        minute = 60_000_000
        self.pairing.same(
            (mix(at // minute), mix(held.matches.at // minute)), at % minute == 0, among & (held.source >= 0)
        )

    def _own(self) -> Column:
        """Known by the sheet's name or, under another, because it has most of what they gave for its days."""
        held, size = self.held, len(self.held.sources) + 1
        current = self.covered & (held.generation == 0)
        found = current & self.pairing.taken[held.slots]
        total, shared = (np.bincount(held.source[mask] + 1, minlength=size) for mask in (current, found))
        return self.named | (((shared >= 3) & (2 * shared > total))[held.source + 1] & (held.source >= 0))

    def _reappearing(self) -> tuple[Column, int]:
        """What the sheet gave before, whatever the times, and how much of it the sheet still has."""
        given = self.theirs.whole[self.named & (self.held.generation == 0)]
        return given, len(pair(given, self.ours.whole)[0])

    def _all_reappear(self) -> bool:
        given, count = self._reappearing()
        return count == len(given) and len(np.unique(given)) > 3  # two players alone have only three results

    def _edits(self, lost: Column, own: Column, overlaps: bool) -> Column:
        """Pair new rows with the sheet's lost matches that they seem to be edits of. Returns those rows."""
        pairing, ours, theirs, held = self.pairing, self.ours, self.theirs, self.held
        loose = pairing.partner < 0
        if not (loose.any() and lost.any()):
            return np.zeros_like(loose)
        at, standing = held.matches.at, lost & held.standing
        pairing.by(ours.players + ours.ids, theirs.players + theirs.ids, ours.ids != 0, lost)
        pairing.by(ours.ids, theirs.ids, ours.ids != 0, lost & self.covered)
        pairing.by(ours.players + ours.time, theirs.players + theirs.time, True, lost)
        days = self._day(self.rows.matches.at)[0], self._day(at)[0]
        pairing.by(ours.players + days[0], theirs.players + days[1], True, lost & self.covered)
        # Then rows whose date has changed. A sheet may drop its old rows, but then its new ones come last.
        pairing.by(ours.whole, theirs.whole, True, standing & (self.covered | ((at >= self.end) & overlaps)))
        if overlaps:
            pairing.by(ours.whole, theirs.whole, self.rows.matches.at <= at[own].max(), standing)
        given, count = self._reappearing()
        if self._all_reappear() or (self.rows.undated and 2 * count > len(given)):
            pairing.by(ours.whole, theirs.whole, True, standing & self.named)
        return loose & (pairing.partner >= 0)


def _drop_overlap(timeline: Timeline, sheets: Sequence[Rows]) -> None:
    """Of several files in one import, a later one adds only what the earlier ones lack."""
    if len(sheets) < 2:
        return
    earlier = sheets[0].prints(timeline).take(sheets[0].new)
    for rows in sheets[1:]:
        own, slots = rows.prints(timeline).take(rows.new), np.arange(len(earlier.time))
        pairing = Pairing(own, earlier, slots, np.zeros_like(slots))
        pairing.same()
        rows.new[np.flatnonzero(rows.new)[pairing.partner >= 0]] = False
        earlier = Prints(*map(np.concatenate, zip(earlier, own.take(pairing.partner < 0), strict=True)))
