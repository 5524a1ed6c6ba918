"""Whether a sheet that repeats earlier results at other times has the same matches, or others that ended alike."""

from math import log2

import numpy as np

from ...ledger.fingerprints import pair
from ...ledger.packed import Column, Matches, distinct

_TELLING_BITS = 5  # chance gives this much agreement less than once in 32 times


def repeats(before: Column, now: Column, rows: Matches) -> bool:
    """Whether most of the results `before` come again `now`, more than chance would have it. Both are digests."""
    both = min(len(before), len(now))
    if not both:
        return False
    in_place = np.zeros(len(before), bool)  # counting from the top or from the bottom
    in_place[:both] = before[:both] == now[:both]
    in_place[-both:] |= before[-both:] == now[-both:]
    anywhere = len(pair(before, now)[0])
    chance = _chance_of_agreeing(before, now, anywhere, len(distinct(rows.player)))
    return _is_telling(int(in_place.sum()), len(before), chance) or _is_telling(
        anywhere, len(before), 1 - (1 - chance) ** len(now)
    )


def _chance_of_agreeing(before: Column, now: Column, paired: int, players: int) -> float:
    """That two different matches have the same result: as these sheets show, and at least as duels would."""
    ordered = np.sort(now)
    equal_pairs = int((ordered.searchsorted(before, "right") - ordered.searchsorted(before)).sum())
    seen = (equal_pairs - paired) / max(len(before) * len(now) - paired, 1)
    return max(seen, 1 / (players * (players - 1)))


def _is_telling(agreeing: int, total: int, chance: float) -> bool:
    """By the Chernoff bound on the tail of the binomial distribution."""
    share = agreeing / total
    if share <= max(0.5, chance):
        return False
    bits = agreeing * log2(share / chance)
    if agreeing < total:
        bits += (total - agreeing) * log2((1 - share) / (1 - chance))
    return bits >= _TELLING_BITS
