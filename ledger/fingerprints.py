"""Telling which rows of a sheet are matches already held, whatever order their sides are listed in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .packed import NO_DAY, Column, Matches
from .zones import SECOND, Zone

Mask = Column | bool

_MINUTE = 60 * SECOND


class Prints(NamedTuple):
    """64-bit digests, one per match. A digest of when and one of what are added to make a key."""

    # When
    time: Column
    minute: Column
    day: Column
    dated: Column  # a mask: it was given only its day
    to_the_minute: Column  # a mask: it has no seconds
    # What, taking in more and more
    players: Column
    result: Column  # who finished where
    scores: Column  # and with which scores
    whole: Column  # and who had the advantage, the weight, and who left or played a part
    unscored: Column  # a mask
    games: Column  # who won how many, in a match of sets; otherwise 0
    ids: Column  # 0 where there is none
    tournaments: Column  # likewise

    def take(self, which: Column) -> "Prints":
        return Prints(*(column[which] for column in self))

    def in_tournaments(self, numbers: Column) -> "Prints":
        return self._replace(tournaments=_tournament_digests(numbers))


def mix(values: Column) -> Column:
    """SplitMix64's finaliser."""
    x = values.astype(np.uint64)  # a copy, which is then worked on in place
    x += np.uint64(0x9E3779B97F4A7C15)
    x ^= x >> np.uint64(30)
    x *= np.uint64(0xBF58476D1CE4E5B9)
    x ^= x >> np.uint64(27)
    x *= np.uint64(0x94D049BB133111EB)
    x ^= x >> np.uint64(31)
    return x


def prints(matches: Matches, zone: Zone, ids: Column | None = None) -> Prints:
    pieces = [_digests(piece) for piece in matches.pieces(50_000)] or [[np.empty(0, np.uint64)] * 6]
    players, result, scores, whole, games, unscored = (np.concatenate(column) for column in zip(*pieces, strict=True))
    return Prints(
        time=mix(matches.at),
        minute=mix(matches.at // _MINUTE),
        day=mix(zone.days(matches.at)),
        dated=matches.day != NO_DAY,
        to_the_minute=matches.at % _MINUTE == 0,
        players=players,
        result=result,
        scores=scores,
        whole=whole,
        unscored=unscored.astype(bool),
        games=games,
        ids=np.zeros(len(matches), np.uint64) if ids is None else ids,
        tournaments=_tournament_digests(matches.tournament),
    )


def _tournament_digests(numbers: Column) -> Column:
    return np.where(numbers == 0, np.uint64(0), mix(numbers))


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
    players_by_side, games = players, np.zeros(len(matches), np.uint64)
    players, result, scores, whole = (np.add.reduceat(each, first_side) for each in (players, result, scores, whole))
    if (in_sets := ~np.isnan(won := matches.games[first_seat])).any():
        games = np.add.reduceat(mix(players_by_side + won.view(np.uint64)) * in_sets, first_side)
    if (partial := matches.left | (matches.share != 1)).any():
        parts = mix(mix(matches.player * 2 + matches.left) + matches.share.view(np.uint64)) * partial
        whole += np.add.reduceat(parts, first_seat[first_side])
    whole += matches.weight.view(np.uint64)
    return [players, result, scores, whole, games, np.logical_and.reduceat(np.isnan(score), first_side)]


def id_digests(ids: Iterable[str | None]) -> Column:
    """0 for a match without one."""
    hashes = np.fromiter(map(hash, ids), np.int64)
    return np.where(hashes == hash(None), 0, hashes).view(np.uint64)


def pair(ours: Column, theirs: Column) -> tuple[Column, Column]:
    """Match up equal keys one to one, each in order of appearance. Returns their positions."""
    our_order, their_order = np.argsort(ours, kind="stable"), np.argsort(theirs, kind="stable")
    ours, theirs = ours[our_order], theirs[their_order]
    target = theirs.searchsorted(ours) + np.arange(len(ours)) - ours.searchsorted(ours)
    found = np.flatnonzero(target < len(theirs))
    found = found[theirs[target[found]] == ours[found]]
    return our_order[found], their_order[target[found]]


@dataclass(frozen=True)
class Key:
    """One way in which a row and a held match can agree, and which of each it is open to."""

    ours: Column
    theirs: Column
    rows: Mask = True
    held: Mask = True

    def __add__(self, other: "Key") -> "Key":
        return Key(self.ours + other.ours, self.theirs + other.theirs, self.rows & other.rows, self.held & other.held)

    def among(self, rows: Mask = True, held: Mask = True) -> "Key":
        return Key(self.ours, self.theirs, self.rows & rows, self.held & held)


class Keys:
    """The ways in which rows and held matches can agree."""

    def __init__(self, rows: Prints, held: Prints) -> None:
        self.time, self.day = Key(rows.time, held.time), Key(rows.day, held.day)
        self.players, self.whole = Key(rows.players, held.players), Key(rows.whole, held.whole)
        self.games = Key(rows.games, held.games, rows.games != 0, held.games != 0)
        self.id = Key(rows.ids, held.ids, rows.ids != 0, held.ids != 0)
        self._rows, self._held = rows, held

    def times(self) -> list[Key]:
        """The same time, or what a spreadsheet or a typist makes of it: no time of day, or no seconds."""
        rows, held = self._rows, self._held
        minute = Key(rows.minute, held.minute)
        return [
            self.time,
            self.day.among(rows.dated, ~held.dated),
            self.day.among(~rows.dated, held.dated),
            minute.among(rows.to_the_minute, ~held.to_the_minute),
        ]

    def results(self) -> list[Key]:
        """The same result. The advantage may differ, and scores count only where both have them."""
        rows, held = self._rows, self._held
        result = Key(rows.result, held.result)
        return [
            self.whole,
            Key(rows.scores, held.scores),
            result.among(rows.unscored),
            result.among(held=held.unscored),
        ]

    def with_ids(self, key: Key) -> list[Key]:
        """Two given ids must be equal, and a missing one agrees with any."""
        return [key + self.id, key.among(self._rows.ids == 0), key.among(self._rows.ids != 0, self._held.ids == 0)]

    def with_labels(self, key: Key) -> Iterator[Key]:
        """As `with_ids`, and likewise for tournaments."""
        ours, theirs = self._rows.tournaments, self._held.tournaments
        same = Key(ours, theirs, ours != 0, theirs != 0)
        if not (np.any(key.rows) and np.any(key.held)):
            return
        for each in (key + same, key.among(ours == 0), key.among(ours != 0, theirs == 0)):
            if np.any(each.rows) and np.any(each.held):
                yield from self.with_ids(each)

    def same_match(self) -> Iterator[Key]:
        """Every way of being the same match, the closest first."""
        for time in self.times():
            if np.any(time.rows) and np.any(time.held):
                for result in self.results():
                    yield from self.with_labels(time + result)


class Pairing:
    """Rows against held versions of matches. The versions of one match share a slot, which pairs only once."""

    def __init__(self, rows: int, slots: Column, generation: Column) -> None:
        """Versions of a lower `generation` are tried first."""
        self._slots, self._generation = slots, generation
        self.version = np.full(rows, -1)  # each row's partner
        self.taken = np.zeros(slots.max(initial=-1) + 1, bool)  # by slot

    def by(self, keys: Iterable[Key], rows: Mask = True) -> Column:
        """Pair what is still free under each key in turn. Returns a mask of the rows that this paired."""
        was_free = self.version < 0
        for key in keys:
            if not ((self.version < 0) & rows).any() or self.taken.all():
                break
            for generation in range(int(self._generation.max(initial=0)) + 1):
                ours = np.flatnonzero(key.rows & rows & (self.version < 0))
                theirs = np.flatnonzero(key.held & ~self.taken[self._slots] & (self._generation == generation))
                if len(ours) and len(theirs):
                    mine, other = pair(key.ours[ours], key.theirs[theirs])
                    self.version[ours[mine]] = theirs[other]
                    self.taken[self._slots[theirs[other]]] = True
        return was_free & (self.version >= 0)
