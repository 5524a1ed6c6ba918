"""Keeping an undo from bringing back a match that has been entered again meanwhile."""

from collections.abc import Iterator
from itertools import chain, product

import numpy as np

from ...ledger.errors import ConflictError
from ...ledger.fingerprints import Keys
from ...ledger.packed import Column
from ...ledger.readers.sheet import NAMELESS, STDIN
from ..cache.pool import Pool
from ..history.decisions import Decisions
from ..history.timeline import Timeline
from ..transaction import Reading
from . import sources
from .held import Holdings


def refuse_twins(tx: Reading, pool: Pool, new: Timeline, afterwards: Decisions) -> None:
    """`new` is the pool's timeline under the decisions that would hold `afterwards`."""
    returning = _returning(pool, new)
    if not len(returning):
        return
    certain = chain(_with_the_same_id(tx, pool, new, returning), _from_the_same_source(tx, pool, new, returning))
    alike = _saying_the_same(tx, pool, new, afterwards, returning)
    entered_again = (pair for pair in alike if _entered_in_its_absence(tx, pool, *sorted(pair)))
    if twins := next(chain(certain, entered_again), None):
        one, other = twins
        raise ConflictError(
            f"Match {tx.match_id(one)!r} would count twice: it, or its sheet, has been entered again, as match "
            f"{tx.match_id(other)!r} (event {other}). Void that match or undo its import first."
        )


def _returning(pool: Pool, new: Timeline) -> Column:
    """The matches that do not stand now, and would."""
    old = pool.timeline.corrections
    redone = set(old.undone_imports) - set(new.corrections.undone_imports)
    imported = (sources.events_between(pool, first, last) for first, last in redone)
    candidates = np.unique(np.concatenate([np.array(list(old.voided), np.int64), *imported]))
    return candidates[new.corrections.standing(candidates) & ~old.standing(candidates)]


def _with_the_same_id(tx: Reading, pool: Pool, new: Timeline, returning: Column) -> Iterator[tuple[int, int]]:
    for one, other in tx.projection.match_ids.shared(pool.name, returning.tolist()):
        if new.corrections.stands(other):
            yield one, other


def _from_the_same_source(tx: Reading, pool: Pool, new: Timeline, returning: Column) -> Iterator[tuple[int, int]]:
    """A sheet that was imported afresh may have been edited first, so that its rows no longer look the same."""
    ranges = {last: first for first, last in pool.records.series.import_ranges()}
    imports = sources.imports_of(pool, returning)
    for file in sources.files_of(tx, pool, returning):
        name = sources.name_of(tx, file) or STDIN
        if name in NAMELESS:
            continue
        namesakes = {event for event, _, _ in tx.store.source_texts(name) if event in ranges} - {file.event}
        for other in namesakes:
            earlier, later = sorted((file.event, other))
            if tx.decisions(ranges[later] - 1).in_undone_import(earlier):
                theirs = sources.events_between(pool, ranges[other], other)
                standing = theirs[new.corrections.standing(theirs)]
                yield from product(returning[imports == file.event][:1].tolist(), standing[:1].tolist())


def _saying_the_same(
    tx: Reading, pool: Pool, new: Timeline, afterwards: Decisions, returning: Column
) -> Iterator[tuple[int, int]]:
    """Each pair of a returning match and a standing one that an import would take for the same."""
    holdings = Holdings(tx, pool, new, afterwards)
    ours = holdings.as_they_stand(returning, ())
    times_played = np.concatenate([ours.main.at, sources.originals(pool, returning).at])
    near = holdings.near(int(times_played.min()), int(times_played.max()))
    theirs = holdings.as_they_stand(near[new.corrections.standing(near) & ~np.isin(near, returning)], ())
    for first, second in ((ours, theirs), (theirs, ours)):
        for key in Keys(first.prints, second.prints).same_match():
            shared = key.held & np.isin(key.theirs, key.ours[np.broadcast_to(key.rows, len(key.ours))])
            for version in np.flatnonzero(shared).tolist():
                for own in np.flatnonzero(key.rows & (key.ours == key.theirs[version])).tolist():
                    pair = int(first.events[first.slots[own]]), int(second.events[second.slots[version]])
                    yield pair if first is ours else (pair[1], pair[0])


def _entered_in_its_absence(tx: Reading, pool: Pool, earlier: int, later: int) -> bool:
    """If both stood when the later was entered, they were meant to be two matches."""
    decisions = tx.decisions(tx.store.row(later).txn - 1)
    corrections = pool.records.match_corrections(decisions)
    voided = ((corrections["match"] == earlier) & (corrections["voids"] == 1)).any()
    return bool(voided) or decisions.in_undone_import(earlier)
