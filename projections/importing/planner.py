"""Working out a sheet's plan: against its own matches first, and then against all others."""

import re

import numpy as np

from ...ledger import events
from ...ledger.fingerprints import Keys, Prints
from ...ledger.packed import Column, distinct
from ...ledger.readers.sheet import STDIN
from ...ledger.spelling import fold
from ...ledger.times import DAY, NEVER
from ...ledger.tournaments import plain_name
from ..cache.pool import Pool
from ..transaction import Reading
from . import sources
from .comparison import Comparison
from .earlier_copies import earlier_copies
from .editions import Editions
from .elsewhere import Elsewhere
from .held import Holdings, Rows
from .metadata import keep_erased_out, with_other_metadata
from .order import out_of_order
from .plan import Alike, Edit, Plan
from .sources import Said

_FEWEST_SHARED = 3  # rows by which a sheet is recognised under another name


def _stem(source: str) -> str:
    """The same for results.csv, results (1).csv and results.xlsx [Sheet1]."""
    return fold(re.sub(r"( \(\d+\))?\.\w+( \[.*\])?$", "", source))


class Planner:
    def __init__(self, tx: Reading, pool: Pool, rows: Rows, editions: Editions, *, sync: bool) -> None:
        self._tx, self._pool, self._rows, self._editions, self._sync = tx, pool, rows, editions, sync
        self._holdings = Holdings(tx, pool, pool.timeline, tx.decisions())

    def plan(self, *, append: bool, alike: Alike | None) -> Plan:
        """With `append`, whatever is not present is simply new."""
        tx, pool, rows, count = self._tx, self._pool, self._rows, len(self._rows.matches)
        plan = Plan(rows, np.zeros(count, np.int64), np.zeros(count, bool))
        if rows.span[0] == NEVER or not (pool.records.matches.chunks or pool.records.matches.tail_seats):
            return plan
        prints, files = rows.prints(pool.timeline), sources.files_named(tx, pool, rows.source)
        said = sources.last_said(tx, pool, files)
        if files and not append:
            said = self._with_later_copies(plan, said, files[-1])
        if not append:
            copies = earlier_copies(tx, pool, self._holdings, rows, prints, self._editions, said.matches)
            said, prints = Said.joined([said, copies]), prints.in_tournaments(rows.matches.tournament)
        own = self._compared(prints, said)
        recognised = None if own.overlaps or own.copied.any() else self._recognised(prints, files)
        if recognised:
            own = self._compared(prints, recognised)
        if append:
            alike = alike or "different"
        else:
            own.pair_loosely()
        elsewhere = Elsewhere(tx, pool, self._holdings, own, prints)
        elsewhere.pair(plan, alike)
        if not append:
            own.find_edits(plan.matches == 0, under_its_name=not recognised)
        self._take_own(plan, own, prints)
        elsewhere.find_doubts(plan, alike)
        self._enter_afresh(plan)
        keep_erased_out(tx, plan)
        plan.voided = int(np.count_nonzero(~pool.timeline.corrections.standing(plan.matches[plan.matches > 0])))
        return plan

    def _with_later_copies(self, plan: Plan, said: Said, file: sources.File) -> Said:
        """With what the sheet has said under other names since, on the days that it now covers."""
        timeline, (first, last) = self._pool.timeline, self._rows.span
        later = sources.said_by_copies(self._tx, self._pool, file, said)
        later = later.take(~np.isin(later.matches, said.matches) & timeline.corrections.standing(later.matches))
        if not len(later.matches):
            return said
        at = self._holdings.as_said(later.matches, None).main.at
        plan.beyond = int(np.count_nonzero(at >= last + DAY)) * self._sync
        return Said.joined([said, later.take((at >= first) & (at < last + DAY))])

    def _compared(self, prints: Prints, said: Said) -> Comparison:
        """A row that another source has removed stays voided, unless this one is to have its way."""
        said = said.take(self._pool.timeline.corrections.exist(said.matches))
        if self._sync or self._rows.whole:
            said = said.take(~np.isin(said.matches, self._holdings.removed))
        own = Comparison(self._rows, prints, self._holdings.as_said(said.matches, self._rows.ids), said)
        if not self._is_another_tournament(own):
            return own
        said = said.take(said.copied)
        return Comparison(self._rows, prints, self._holdings.as_said(said.matches, self._rows.ids), said)

    def _is_another_tournament(self, own: Comparison) -> bool:
        """Whether the file now has other tournaments than last time, and not just other names for the same."""
        now, before = self._rows.matches.tournament, own.said.main.tournament[~own.copied]
        if not (now.all() and before.all() and len(before)) or 2 * np.count_nonzero(own.same) > len(before):
            return False
        names = [{plain_name(name) for name in self._editions.names(each).values()} for each in (now, before)]
        return names[0].isdisjoint(names[1]) and not own.repeats_results()

    def _recognised(self, prints: Prints, own: list[sources.File]) -> Said | None:
        """What was said by the other sources of which this sheet has most of the rows for its days."""
        tx, pool, (first, last) = self._tx, self._pool, self._rows.span
        near = self._holdings.near(first, last)
        held = self._holdings.as_they_stand(near[pool.timeline.corrections.exist(near)], self._rows.ids)
        pairing = held.pairing(len(prints.time))
        pairing.by(Keys(prints, held.prints).same_match())
        shared = held.events[pairing.taken]
        if len(shared) < _FEWEST_SHARED:
            return None
        on_its_days = held.events[pairing.taken | ((held.main.at >= first) & (held.main.at <= last))]
        latest: dict[sources.File, list[sources.File]] = {}
        for file in sources.files_of(tx, pool, shared):
            files = sources.files_named(tx, pool, sources.name_of(tx, file) or STDIN) or [file]
            if files != own:
                latest[files[-1]] = files
        found: list[Said] = []
        for _, files in sorted(latest.items(), reverse=True):
            said = sources.last_said(tx, pool, files)
            said = said.take(~np.isin(said.matches, self._holdings.removed))
            count, of = (np.count_nonzero(np.isin(said.matches, among)) for among in (shared, on_its_days))
            same_stem = _stem(sources.name_of(tx, files[-1]) or "") == _stem(self._rows.source)
            if count >= _FEWEST_SHARED and (2 * count > of or same_stem):
                found.append(said)
        return Said.joined(found) if found else None

    def _take_own(self, plan: Plan, own: Comparison, prints: Prints) -> None:
        said, slots = own.said, own.slots
        paired = slots >= 0
        plan.matches[paired], plan.borrowed[paired] = said.events[slots[paired]], own.borrowed[slots[paired]]
        changed = (paired & ~own.same) | self._in_another_tournament(own) | self._with_other_games(own, prints)
        if not self._sync:
            changed &= ~self._dated_more_exactly(own, prints)
        for row in np.flatnonzero(changed).tolist():
            slot = int(slots[row])
            other_id = 0 != prints.ids[row] != said.prints.ids[slot] != 0
            if said.standing[slot] and other_id and not own.borrowed[slot]:  # an id cannot be amended
                plan.replaced.append(Edit(row, said.main[slot]))
                plan.matches[row] = 0
            elif said.standing[slot]:
                plan.edited.append(Edit(row, said.main[slot]))
        gone = own.removed & said.standing & ~own.borrowed
        if not self._sync and plan.matches.all() and not plan.edited:  # a copy may simply lack some games
            plan.lacking = int(np.count_nonzero(gone & own.copied))
            gone &= ~own.copied
        (plan.removed if self._rows.complete else plan.unread).extend(said.events[gone].tolist())
        plan.beyond += int(np.count_nonzero(own.removed & said.standing & own.borrowed & own.copied)) * self._sync
        plan.dropped = int(np.count_nonzero(own.dropped & said.standing))

    def _with_other_games(self, own: Comparison, prints: Prints) -> Column:
        """The rows whose sets have changed. A match that was entered without its games gains them only in a sync."""
        before = np.append(own.said.prints.games[: len(own.said)], np.uint64(0))[own.slots]
        own_rows = np.append(~own.borrowed, False)[own.slots]
        return own_rows & (before != prints.games) & ((before != 0) | self._sync)

    def _in_another_tournament(self, own: Comparison) -> Column:
        """The rows whose tournament has changed. Any other row that has a match takes the tournament of that."""
        rows, said, changed = self._rows.matches, own.said.main, np.zeros(len(self._rows.matches), bool)
        paired = np.flatnonzero(own.slots >= 0)
        differing = paired[rows.tournament[paired] != said.tournament[own.slots[paired]]]
        now, before = rows.tournament[differing], said.tournament[own.slots[differing]]
        names = self._editions.names(np.concatenate([now, before]))
        for row, new, old in zip(differing.tolist(), now.tolist(), before.tolist(), strict=True):
            if new and old:
                changed[row] = fold(names[new]) != fold(names[old]) or rows.at[row] != said.at[own.slots[row]]
            else:
                changed[row] = bool(new) and self._sync
        rows.tournament[differing] = np.where(changed[differing], now, before)
        return changed

    def _dated_more_exactly(self, own: Comparison, prints: Prints) -> Column:
        """Rows of a copy that differ only because one of the two files has a single date for the whole tournament."""
        rows, same = self._rows.matches, np.zeros(len(self._rows.matches), bool)
        paired = np.flatnonzero(np.append(own.copied, False)[own.slots])
        slots = own.slots[paired]
        zone, said = self._pool.timeline.zone, own.said
        later = zone.days(rows.at[paired]) - zone.days(said.main.at[slots])
        their_further_days = sources.further_days(self._tx, self._pool, said.events[slots])
        undated = (their_further_days > 0) | (self._rows.further_days > 0)
        within = undated & (-self._rows.further_days <= later) & (later <= their_further_days)
        for tournament in distinct(rows.tournament[paired]).tolist():  # one date may also have been given by hand
            these = rows.tournament[paired] == tournament
            ours, theirs = (set(days.tolist()) for days in (prints.day[paired[these]], said.prints.day[slots[these]]))
            within[these] |= (len(ours) == 1 and ours <= theirs) or (len(theirs) == 1 and theirs <= ours)
        same[paired] = within & (prints.result[paired] == said.prints.result[slots])
        return same

    def _enter_afresh(self, plan: Plan) -> None:
        """Neither a match's metadata nor its turn among those of its instant can be amended.

        A match that came from elsewhere, or that somebody has corrected or disputed, stays where it is.
        """
        timeline, rows = self._pool.timeline, self._rows.matches
        disputed = [dispute.match for _, dispute in self._tx.decisions().of(events.Disputed, self._pool.name)]
        movable = ~plan.borrowed & ~np.isin(plan.matches, np.append(self._holdings.corrected_by_hand, disputed))
        afresh = np.zeros(len(rows), bool)
        changed = with_other_metadata(self._tx, self._rows, plan.matches)
        if self._sync and changed.any():
            afresh = changed & movable & timeline.corrections.standing(plan.matches)
            following = list(out_of_order(timeline, rows, np.where(afresh, 0, plan.matches), np.ones(len(rows), bool)))
            afresh &= ~np.isin(rows.at, rows.at[following][~movable[following]])  # that would change ratings
        moved = out_of_order(timeline, rows, np.where(afresh, 0, plan.matches), movable)
        if self._sync:
            afresh[list(moved)] = True
        else:
            plan.reordered = len(moved)
        plan.other_metadata = np.flatnonzero(changed & ~afresh).tolist()
        plan.edited = [edit for edit in plan.edited if not afresh[edit.row]]
        for row in np.flatnonzero(afresh).tolist():
            plan.replaced.append(Edit(row, self._pool.current(timeline, int(plan.matches[row]))))
        plan.matches[afresh] = 0
