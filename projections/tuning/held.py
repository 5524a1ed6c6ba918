"""A pool's history held in memory, which many threads can replay without touching the file."""

from collections.abc import Iterator, Mapping
from typing import Any, cast

import numpy as np

from ...ledger.packed import Column, Matches
from ...ledger.settings import Settings
from ..history.positions import END, START, Position, between
from ..history.timeline import Timeline


class Chunks:
    """The matches that count, with corrections applied."""

    def __init__(self, timeline: Timeline, through: Position) -> None:
        self.all = list(timeline.matches(START, through))
        self._players = max((int(chunk.player.max()) + 1 for chunk in self.all), default=0)
        self.at: Column = np.concatenate([np.empty(0, np.int64), *(chunk.at for chunk in self.all)])

    def read(self, after: Position, through: Position) -> Iterator[Matches]:
        for chunk in self.all:
            reached = chunk.at[0] <= through[0] and chunk.at[-1] >= after[0]
            if reached and len(part := between(chunk, after, through)):
                yield part

    def extent(self, after: Position, through: Position) -> tuple[int, int]:
        return sum(len(chunk.player) for chunk in self.read(after, through)), self._players


class Held(Timeline):
    """Make one inside a transaction. It stays true, and usable, after that has ended."""

    def __init__(self, timeline: Timeline, chunks: Chunks) -> None:
        closes = timeline.closes
        if len(chunks.at) and not timeline.live:
            # A match is forecast from its own period's start, whether or not that close is on record yet.
            closes = np.union1d(closes, np.array(timeline.missing_closes(int(chunks.at[-1])), np.int64))
        self.__dict__.update(timeline.__dict__)
        self._forget_settings()
        self.seeds, self.seed_rows = timeline.seeds, timeline.seed_rows
        self.closes, self.chunks = closes, chunks
        self.records = cast(Any, chunks)  # a walk asks it only how much there is to play

    def matches(self, after: Position = START, through: Position = END) -> Iterator[Matches]:
        return self.chunks.read(after, through)

    def under(self, settings: Settings) -> "Held":
        """With these settings throughout. They must keep the mode and the calendar."""
        return cast(Held, self.supposing(dict(settings)))

    def as_elo(self) -> "Held":
        return cast(Held, self.supposing({**self._supposed, "algorithm": "elo"}))

    def switching(self, settings: Settings, changes: Mapping[str, Any], at: int) -> "Held":
        """With `settings` until the period that holds an instant, and `changes` from there on."""
        other = self.under(settings)
        other._base, other._changes, other._supposed = settings, [(at, dict(changes))], {}
        return other
