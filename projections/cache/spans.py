"""When each tournament was played, so that finding one reads only its own matches."""

from collections.abc import Iterable

import numpy as np

from ...ledger.packed import Column, Matches

SPANS = np.dtype(
    [
        ("tournament", "<i8"),
        ("first", "<i8"),  # when its first match was played
        ("last", "<i8"),
        ("oldest", "<i8"),  # the lowest event among its matches
        ("newest", "<i8"),
        ("matches", "<i8"),
    ]
)


def spans_of(chunks: Iterable[Matches]) -> Column:
    """A row for each tournament among some matches, in order of number."""
    parts = [np.empty(0, SPANS)]
    for chunk in chunks:
        own = np.flatnonzero(chunk.tournament)
        rows = np.empty(len(own), SPANS)
        rows["tournament"], rows["matches"] = chunk.tournament[own], 1
        rows["first"] = rows["last"] = chunk.at[own]
        rows["oldest"] = rows["newest"] = chunk.event[own]
        parts.append(combined([rows]))
    return combined(parts)


def combined(parts: list[Column]) -> Column:
    rows = np.concatenate(parts)
    if not len(rows):
        return rows
    order = np.argsort(rows["tournament"], kind="stable")
    starts = np.flatnonzero(np.diff(rows["tournament"][order], prepend=0))
    spans = np.empty(len(starts), SPANS)
    reductions = {"last": np.maximum, "newest": np.maximum, "matches": np.add}
    for name in SPANS.names or ():
        spans[name] = reductions.get(name, np.minimum).reduceat(rows[name][order], starts)
    return spans
