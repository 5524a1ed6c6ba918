"""Matches that two imports both entered, because a player went by two names in them."""

import numpy as np

from ...ledger.fingerprints import Keys
from ...ledger.packed import Column
from ..cache.pool import Pool
from ..transaction import Reading
from . import sources
from .held import Holdings


def first_copy(tx: Reading, pool: Pool, ours: Column, theirs: Column) -> tuple[int, int] | None:
    """One match from each of two sets, that an import would have taken for the same."""
    if not len(ours) or not len(theirs):
        return None
    holdings = Holdings(tx, pool, pool.timeline, tx.decisions())
    first, second = (holdings.as_they_stand(matches, ()) for matches in (ours, theirs))
    origins = [sources.imports_of(pool, held.events[held.slots]) for held in (first, second)]
    for key in Keys(first.prints, second.prints).same_match():
        for own in np.flatnonzero(key.rows & np.isin(key.ours, key.theirs)).tolist():
            same = np.flatnonzero(key.held & (key.theirs == key.ours[own]) & (origins[1] != origins[0][own]))
            if len(same):
                return int(first.events[first.slots[own]]), int(second.events[second.slots[same[0]]])
    return None
