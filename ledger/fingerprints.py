"""Telling which rows of a sheet are matches already held, whatever order their sides are listed in."""

from typing import NamedTuple

import numpy as np

from .packed import Column, Matches

Mask = Column | bool


class Prints(NamedTuple):
    """64-bit digests, one per match, that take in more and more of it. Add `time` to any of the others."""

    time: Column
    players: Column
    result: Column  # who finished where
    scores: Column  # and with which scores
    whole: Column  # and who had the advantage
    unscored: Column  # a mask
    ids: Column  # 0 where there is none

    def take(self, which: Column) -> "Prints":
        return Prints(*(column[which] for column in self))


def mix(values: Column) -> Column:
    """SplitMix64's finaliser."""
    x = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


def prints(matches: Matches, ids: Column | None = None) -> Prints:
    pieces = [_digests(piece) for piece in matches.pieces(500_000)] or [[np.empty(0, np.uint64)] * 6]
    *digests, unscored = (np.concatenate(column) for column in zip(*pieces, strict=True))
    time, players, result, scores, whole = digests
    ids = np.zeros(len(matches), np.uint64) if ids is None else ids
    return Prints(time, players, result, scores, whole, unscored.astype(bool), ids)


def _digests(matches: Matches) -> list[Column]:
    match = matches.per_seat(np.arange(len(matches)))
    first_seat = np.flatnonzero((np.diff(matches.side, prepend=-1) != 0) | (np.diff(match, prepend=-1) != 0))
    match, score = match[first_seat], matches.score[first_seat]
    first_side = match.searchsorted(np.arange(len(matches)))
    players = mix(np.add.reduceat(mix(matches.player), first_seat))
    ranks = match << 16 | matches.rank[first_seat]
    result = mix(players + (np.sort(ranks).searchsorted(ranks) - first_side[match]).astype(np.uint64))
    scores = mix(result + np.where(np.isnan(score), np.inf, score + 0.0).view(np.uint64))
    whole = mix(scores + (matches.side[first_seat] == matches.favoured[match]).astype(np.uint64))
    digests = [np.add.reduceat(column, first_side) for column in (players, result, scores, whole)]
    return [mix(matches.at), *digests, np.logical_and.reduceat(np.isnan(score), first_side)]


def id_digest(match_id: str | None) -> int:
    return hash(match_id) % (2**64 - 1) + 1 if match_id else 0


def pair(ours: Column, theirs: Column) -> tuple[Column, Column]:
    """Match up equal keys one to one, each in order of appearance. Returns their positions."""
    our_order, their_order = np.argsort(ours, kind="stable"), np.argsort(theirs, kind="stable")
    ours, theirs = ours[our_order], theirs[their_order]
    target = theirs.searchsorted(ours) + np.arange(len(ours)) - ours.searchsorted(ours)
    found = np.flatnonzero(target < len(theirs))
    found = found[theirs[target[found]] == ours[found]]
    return our_order[found], their_order[target[found]]


class Pairing:
    """Rows against held versions of matches. Versions of one match share a `slot`, and it pairs only once."""

    def __init__(self, rows: Prints, held: Prints, slots: Column, generation: Column) -> None:
        self.rows, self.held, self._slots, self._generation = rows, held, slots, generation
        self.partner = np.full(len(rows.time), -1)  # each row's version
        self.taken = np.zeros(len(slots), bool)  # by slot

    def same(self, when: tuple[Column, Column] | None = None, row_mask: Mask = True, held_mask: Mask = True) -> None:
        """Pair the rows that say what a version says, at the same time or with the same digests `when`.

        Scores count only where both have them. Two given ids must be equal, and a missing one agrees with any.
        """
        rows, held = self.rows, self.held
        our_time, their_time = when or (rows.time, held.time)
        levels: list[tuple[str, Mask, Mask]] = [
            ("whole", True, True),
            ("scores", True, True),
            ("result", rows.unscored, True),
            ("result", True, held.unscored),
        ]
        for key, these, those in levels:
            if self.partner.min(initial=0) >= 0 or self.taken[self._slots].all():
                return
            ours, theirs = getattr(rows, key) + our_time, getattr(held, key) + their_time
            these, those = these & row_mask, those & held_mask
            self.by(ours + rows.ids, theirs + held.ids, these, those)
            self.by(ours, theirs, these & (rows.ids == 0), those & (held.ids != 0))
            self.by(ours, theirs, these & (rows.ids != 0), those & (held.ids == 0))

    def by(self, ours: Column, theirs: Column, row_mask: Mask, held_mask: Mask) -> None:
        for generation in range(int(self._generation.max(initial=0)) + 1):
            rows = np.flatnonzero(row_mask & (self.partner < 0))
            held = np.flatnonzero(held_mask & ~self.taken[self._slots] & (self._generation == generation))
            if len(rows) and len(held):
                mine, other = pair(ours[rows], theirs[held])
                self.partner[rows[mine]] = held[other]
                self.taken[self._slots[held[other]]] = True
