"""One pool's matches, closes and seeds as recorded, packed so that replay never parses JSON.

Corrections do not touch them: a Timeline applies those while reading.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ...ledger import limits
from ...ledger.packed import COLUMNS, NO_DAY, Column, Matches
from .parts import Parts, damaged
from .positions import CHUNK_SEATS, END, START, Position, between, count_through, position, spliced

CLOSES = np.dtype([("event", "<i8"), ("at", "<i8"), ("asked", "<i8")])
SEEDS = np.dtype([("event", "<i8"), ("player", "<i8"), ("rating", "<f8"), ("rd", "<f8"), ("volatility", "<f8")])

_NO_SCORES = np.full(CHUNK_SEATS + limits.SEATS, np.nan)
_NO_SCORES.flags.writeable = False


class Chunk(NamedTuple):
    first: Position
    last: Position
    newest: int  # its highest event
    top: int  # its highest player number
    matches: int
    seats: int
    part: int


class Series:
    """Small rows in event order, stored as one blob."""

    def __init__(self, parts: Parts, kind: str, dtype: np.dtype[Any]) -> None:
        self._parts, self._kind = parts, kind
        self._part = next((part for part, _ in parts.listed(kind)), None)
        data = parts.read(self._part) if self._part else b""
        if len(data) % dtype.itemsize:
            raise damaged()
        self._rows = np.frombuffer(data, dtype)
        self._added: list[tuple[Any, ...]] = []
        self._saved = len(self._rows)

    def add(self, *row: Any) -> None:
        self._added.append(row)

    @property
    def rows(self) -> Column:
        if self._added:
            self._rows = np.concatenate([self._rows, np.array(self._added, self._rows.dtype)])
            self._added = []
        return self._rows

    def save(self) -> None:
        if len(self.rows) > self._saved:
            self._part = self._parts.write(self._kind, [], self.rows.tobytes(), self._part)
            self._saved = len(self.rows)


class Records:
    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self.series: dict[str, Series] = {}
        self._tail: list[Matches] = []  # not yet in a chunk
        self._tail_sorted = True
        self.tail_seats = 0
        self._recent: tuple[Any, Matches] | None = None

    def closes(self, calendar: str) -> Series:
        return self._series(f"closes {calendar}", CLOSES)

    @property
    def seeds(self) -> Series:
        return self._series("seeds", SEEDS)

    def _series(self, kind: str, dtype: np.dtype[Any]) -> Series:
        if kind not in self.series:
            self.series[kind] = Series(self.parts, kind, dtype)
        return self.series[kind]

    @cached_property
    def chunks(self) -> list[Chunk]:
        return sorted(
            Chunk((f[0], f[1]), (f[2], f[3]), f[4], f[5], f[6], f[7], i) for i, f in self.parts.listed("matches")
        )

    def add(self, matches: Matches) -> None:
        self._tail.append(matches)
        self._tail_sorted = False
        self.tail_seats += len(matches.player)

    @property
    def tail(self) -> Matches:
        if not self._tail_sorted or not self._tail:
            self._tail, self._tail_sorted = [Matches.join(self._tail).in_order()], True
        return self._tail[0]

    def read(self, after: Position = START, through: Position = END) -> Iterator[Matches]:
        """The matches later than `after` and not later than `through`, in playing order."""
        stored = (between(self.load(c), after, through) for c in self._reaching(after, through))
        return spliced(stored, between(self.tail, after, through))

    def spans(self) -> list[tuple[Position, Position]]:
        """Consecutive stretches of about a chunk each, for reading backwards."""
        return list(pairwise([START, *(chunk.last for chunk in self.chunks), END]))

    def extent(self, after: Position, through: Position) -> tuple[int, int]:
        """At least how many seats there are to play, and how many players to make room for."""
        whole = [c for c in self._reaching(after, through) if after < c.first and c.last <= through]
        seats = sum(chunk.seats for chunk in whole) + len(between(self.tail, after, through).player)
        return seats, min(max((chunk.top + 1 for chunk in whole), default=0), limits.PLAYERS)

    def _reaching(self, after: Position, through: Position) -> Sequence[Chunk]:
        chunks = self.chunks if after < through else []
        first = bisect_right(chunks, after, key=lambda chunk: chunk.last)
        return chunks[first : bisect_right(chunks, through, key=lambda chunk: chunk.first)]

    def first_recorded(self, after: int, through: int) -> Position:
        """The earliest played of the matches that events in this range recorded."""
        stored = (self.load(chunk) for chunk in self.chunks if chunk.newest > after)
        return self._first(stored, lambda m: np.flatnonzero((m.event > after) & (m.event <= through)))

    def first_of(self, players: Sequence[int]) -> Position:
        """The earliest match of any of these players."""
        lowest = min(players)
        stored = (self.load(chunk) for chunk in self.chunks if chunk.top >= lowest)
        return self._first(stored, lambda m: m.holding(np.isin(m.player, players)))

    def _first(self, stored: Iterator[Matches], pick: Callable[[Matches], Column]) -> Position:
        def first(chunks: Iterator[Matches]) -> Position:
            return next((position(m, found[0]) for m in chunks if len(found := pick(m))), END)

        return min(first(stored), first(iter([self.tail])))

    def load(self, chunk: Chunk) -> Matches:
        if self._recent and self._recent[0] == chunk:
            return self._recent[1]
        data = self.parts.read(chunk.part)
        columns: list[Column] = []
        offset = 0
        try:
            for name, (code, _, per_seat) in COLUMNS.items():
                count = chunk.seats if per_seat else chunk.matches
                if name == "day":
                    columns.append(np.full(count, NO_DAY, code))
                    continue
                absent = name == "score" and offset == len(data)
                columns.append(_NO_SCORES[:count] if absent else np.frombuffer(data, code, count, offset))
                offset += columns[-1].nbytes
        except ValueError:
            raise damaged() from None
        matches = Matches(*columns)
        # Compiled code checks no bounds, so nothing that indexes memory is taken on trust.
        if not (
            matches.size.min() >= 2
            and matches.size.sum() == chunk.seats == len(matches.score)
            and matches.player.view(np.uint32).max() == chunk.top < limits.PLAYERS
            and matches.side.view(np.uint16).max() < matches.size.max()
        ):
            raise damaged()
        self._recent = chunk, matches
        return matches

    def save(self) -> None:
        """Fold the tail into the chunks that it falls in, and store what has grown."""
        for series in self.series.values():
            series.save()
        tail, done = self.tail, 0
        if not len(tail):
            return
        chunks: list[Chunk] = []
        for index, chunk in enumerate(self.chunks):
            following = self.chunks[index + 1].first if index + 1 < len(self.chunks) else END
            due = count_through(tail, following) if position(tail, 0) < following else 0
            if due == done:
                chunks.append(chunk)
                continue
            joined = Matches.join([self.load(chunk), tail.cut(done, due)]).in_order()
            self.parts.delete(chunk.part)
            # Even pieces in the middle of history, or each late match would split off a sliver.
            count = -(-len(joined.player) // CHUNK_SEATS)
            size = CHUNK_SEATS if following == END else -(-len(joined.player) // count)
            chunks += map(self._write, joined.pieces(size))
            done = due
        chunks += map(self._write, tail.cut(done, len(tail)).pieces(CHUNK_SEATS))
        self.chunks, self._tail, self.tail_seats, self._recent = chunks, [], 0, None

    def _write(self, matches: Matches) -> Chunk:
        columns = [getattr(matches, name) for name in COLUMNS if name != "day"]
        if np.isnan(matches.score).all():
            columns.pop()
        chunk = describe(matches)
        facts = [*chunk.first, *chunk.last, *chunk[2:-1]]
        return chunk._replace(part=self.parts.write("matches", facts, b"".join(c.tobytes() for c in columns)))


def describe(matches: Matches, part: int = 0) -> Chunk:
    newest, top = int(matches.event.max()), int(matches.player.max())
    return Chunk(position(matches, 0), position(matches, -1), newest, top, len(matches), len(matches.player), part)
