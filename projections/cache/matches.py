"""One pool's matches as first recorded, packed in chunks so that a replay parses no JSON."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from ...ledger import limits
from ...ledger.errors import damaged_cache
from ...ledger.packed import COLUMNS, DUEL_COLUMNS, Column, Matches, default_columns
from ...ledger.zones import Zone
from ..history import positions
from ..history.match_sources import Extent
from ..history.positions import END, START, Position, between, count_through, position, spliced
from .parts import Parts
from .spans import SPANS, combined, spans_of


class Chunk(NamedTuple):
    first: Position
    last: Position
    oldest: int  # its lowest event
    newest: int
    top: int  # its highest player number
    matches: int
    seats: int
    columns: tuple[str, ...]  # the others hold only their defaults
    part: int = 0

    @classmethod
    def of(cls, matches: Matches) -> "Chunk":
        return cls(
            first=position(matches, 0),
            last=position(matches, -1),
            oldest=int(matches.event.min()),
            newest=int(matches.event.max()),
            top=int(matches.player.max()),
            matches=len(matches),
            seats=len(matches.player),
            columns=given_columns(matches),
        )


class StoredMatches:
    """A source of matches: the stored chunks, and a tail in memory of those that came since the last flush."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._tail: list[Matches] = []  # each part sorted
        self.tail_seats = 0
        self.tail_start = END  # the earliest played in the tail
        self._obsolete: list[int] = []  # parts to delete at the next flush
        self._recent: tuple[Chunk, Matches] | None = None

    @cached_property
    def chunks(self) -> list[Chunk]:
        return sorted(
            Chunk(tuple(first), tuple(last), oldest, newest, top, matches, seats, tuple(columns), part)
            for part, (first, last, oldest, newest, top, matches, seats, columns) in self._parts.listed("matches")
        )

    def add(self, matches: Matches) -> None:
        self._tail.append(matches)
        self.tail_seats += len(matches.player)
        self.tail_start = min(self.tail_start, position(matches, 0))

    @property
    def tail(self) -> Matches:
        if len(self._tail) != 1:
            self._tail = [Matches.join(self._tail).in_order()]
        return self._tail[0]

    @cached_property
    def _stored_tournaments(self) -> Column:
        blobs = [self._parts.read(part) for part, _ in self._parts.listed("tournaments")]
        return np.frombuffer(b"".join(blobs), SPANS)

    @property
    def tournaments(self) -> Column:
        """The span of each, by its matches as first recorded."""
        return (
            combined([self._stored_tournaments, spans_of([self.tail])]) if self.tail_seats else self._stored_tournaments
        )

    def move_to(self, zone: Zone) -> None:
        """Put the matches that were given a date at its start in another zone. That may change their order."""
        matches = zone.holding(Matches.join(list(self.read())))
        self._obsolete += (chunk.part for chunk in self.chunks)
        self._stored_tournaments = np.empty(0, SPANS)
        self._empty_tail([])
        if len(matches):
            self.add(matches)

    def _empty_tail(self, chunks: list[Chunk]) -> None:
        self.chunks, self._recent = chunks, None
        self._tail, self.tail_seats, self.tail_start = [], 0, END

    # Reading

    def read(self, after: Position = START, through: Position = END) -> Iterator[Matches]:
        stored = (between(self.load(chunk), after, through) for chunk in self._reaching(after, through))
        return spliced(stored, between(self.tail, after, through))

    def spans(self) -> list[tuple[Position, Position]]:
        return list(pairwise([START, *(chunk.last for chunk in self.chunks), END]))

    def extent(self, after: Position, through: Position) -> Extent:
        whole = [chunk for chunk in self._reaching(after, through) if after < chunk.first and chunk.last <= through]
        seats = sum(chunk.seats for chunk in whole) + len(between(self.tail, after, through).player)
        return Extent(seats, min(max((chunk.top + 1 for chunk in whole), default=0), limits.PLAYERS))

    def _reaching(self, after: Position, through: Position) -> Sequence[Chunk]:
        chunks = self.chunks if after < through else []
        first = bisect_right(chunks, after, key=lambda chunk: chunk.last)
        return chunks[first : bisect_right(chunks, through, key=lambda chunk: chunk.first)]

    def recorded_between(self, after: int, through: int) -> Iterator[Matches]:
        """The matches that events in this range recorded, in no particular order."""
        for matches in chain(map(self.load, self._holding_events(after, through)), [self.tail]):
            yield matches.take((matches.event > after) & (matches.event <= through))

    def _holding_events(self, after: int, through: int) -> list[Chunk]:
        return [chunk for chunk in self.chunks if chunk.newest > after and chunk.oldest <= through]

    def first_recorded(self, after: int, through: int) -> Position:
        chunks = self._holding_events(after, through)
        return self._first(chunks, lambda matches: np.flatnonzero((matches.event > after) & (matches.event <= through)))

    def first_of(self, players: Sequence[int]) -> Position:
        lowest = min(players)
        chunks = (chunk for chunk in self.chunks if chunk.top >= lowest)
        return self._first(chunks, lambda matches: matches.holding(np.isin(matches.player, players)))

    def _first(self, chunks: Iterable[Chunk], pick: Callable[[Matches], Column]) -> Position:
        def first(parts: Iterable[Matches]) -> Position:
            return next((position(matches, found[0]) for matches in parts if len(found := pick(matches))), END)

        return min(first(map(self.load, chunks)), first([self.tail]))

    def load(self, chunk: Chunk) -> Matches:
        if self._recent and self._recent[0] == chunk:
            return self._recent[1]
        matches = unpacked(self._parts.read(chunk.part), chunk.matches, chunk.seats, chunk.columns)
        if matches.player.max() != chunk.top:
            raise damaged_cache()
        self._recent = chunk, matches
        return matches

    # Writing

    def save(self) -> None:
        """Fold the tail into the chunks that it falls in."""
        while self._obsolete:
            self._parts.delete(self._obsolete.pop())
        if not self.tail_seats:
            return
        if self.tail.tournament.any():
            self._stored_tournaments = self.tournaments
            part = next((part for part, _ in self._parts.listed("tournaments")), None)
            self._parts.write("tournaments", [], self._stored_tournaments.tobytes(), part)
        tail, done, chunks = self.tail, 0, list[Chunk]()
        for index, chunk in enumerate(self.chunks):
            following = self.chunks[index + 1].first if index + 1 < len(self.chunks) else END
            due = count_through(tail, following) if self.tail_start < following else 0
            if due == done:
                chunks.append(chunk)
                continue
            joined = Matches.join([self.load(chunk), tail.cut(done, due)]).in_order()
            self._parts.delete(chunk.part)
            chunks += self._write(joined, evenly=following != END)
            done = due
        chunks += self._write(tail.cut(done, len(tail)), evenly=False)
        self._empty_tail(chunks)

    def _write(self, matches: Matches, *, evenly: bool) -> Iterator[Chunk]:
        """The middle of history is split `evenly`, or each late match would split off a sliver."""
        seats, size = len(matches.player), positions.CHUNK_SEATS
        for piece in matches.pieces(ceil(seats / ceil(seats / size)) if evenly else size):
            chunk = Chunk.of(piece)
            yield chunk._replace(part=self._parts.write("matches", chunk[:-1], packed(piece, chunk.columns)))


def given_columns(matches: Matches) -> tuple[str, ...]:
    """Those that hold anything but their defaults."""
    implied = DUEL_COLUMNS if matches.all_duels else {}
    return tuple(name for name in COLUMNS if name not in implied and matches.has(name))


def packed(matches: Matches, columns: Sequence[str]) -> bytes:
    """The columns one after another, each padded to whole words."""
    parts: list[bytes] = [getattr(matches, name).tobytes() for name in columns]
    return b"".join(part + bytes(-len(part) % 8) for part in parts)


def unpacked(data: bytes, count: int, seats: int, given: Sequence[str]) -> Matches:
    offset = 0
    try:
        columns = dict(default_columns(count, seats))
        for name, spec in COLUMNS.items():
            if name in given:
                columns[name] = column = np.frombuffer(data, spec.code, seats if spec.per_seat else count, offset)
                offset += column.nbytes + -column.nbytes % 8
        matches = Matches(**columns)
    except (ValueError, TypeError):
        raise damaged_cache() from None
    # Compiled code checks no bounds, so nothing that indexes memory is taken on trust.
    has_own_sides = not DUEL_COLUMNS.keys().isdisjoint(given)
    if matches.player.view(np.uint32).max() >= limits.PLAYERS or (has_own_sides and not _sides_fit(matches)):
        raise damaged_cache()
    return matches


def _sides_fit(matches: Matches) -> bool:
    size, side = matches.size, matches.side.view(np.uint16)
    return bool(size.min() >= 2 and size.sum() == len(side) and side.max() < size.max())
