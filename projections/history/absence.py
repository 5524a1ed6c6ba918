"""A player whose share of a match is 0 was not there."""

from dataclasses import replace

import numpy as np

from ...ledger.packed import COLUMNS, LEAST_SHARE, Matches


def without_absent(chunk: Matches) -> Matches:
    """A side that had no other players goes too, and so does a match that is left with one side."""
    if not chunk.has("share") or chunk.share.min() >= LEAST_SHARE:
        return chunk
    there = chunk.share >= LEAST_SHARE
    seats = {name: getattr(chunk, name)[there] for name, spec in COLUMNS.items() if spec.per_seat}
    match, old_side = chunk.per_seat(np.arange(len(chunk)))[there], seats["side"]
    opens_side = (np.diff(match, prepend=-1) != 0) | (np.diff(old_side, prepend=-1) != 0)
    sides = np.bincount(match[opens_side], minlength=len(chunk))
    seats["side"] = (np.cumsum(opens_side) - 1 - (np.cumsum(sides) - sides)[match]).astype(old_side.dtype)
    favoured, has_advantage = np.full_like(chunk.favoured, -1), old_side == chunk.favoured[match]
    favoured[match[has_advantage]] = seats["side"][has_advantage]
    size = np.bincount(match, minlength=len(chunk)).astype(chunk.size.dtype)
    return replace(chunk, size=size, favoured=favoured, **seats).take(sides > 1)
