"""The settings and corrections in force at one moment of knowledge, with undos worked out."""

from collections.abc import Mapping
from functools import cached_property
from typing import TypeVar

import numpy as np

from ...ledger import events
from ...ledger.packed import Column

Kind = TypeVar("Kind", bound=events.Event)


class Decisions:
    def __init__(self, recorded: Mapping[int, events.Event], known: int) -> None:
        """`recorded` is every event but the bulk kinds, in order. Those after `known` are ignored."""
        self.known = known
        self.recorded = recorded
        self.undone: dict[int, int] = {}  # event: the undo that reverses it
        self.withdrawn: list[tuple[int, int]] = []  # first and last events of undone imports
        self._in_force: dict[type, list[tuple[int, events.Event]]] = {}
        for number, event in reversed(list(recorded.items())):
            if number > known:
                continue
            if number in self.undone:
                if isinstance(event, events.Imported):
                    self.withdrawn.append((event.first, number))
            elif not self.is_withdrawn(number) or isinstance(event, events.PoolOpened):
                self._in_force.setdefault(type(event), []).append((number, event))
                if isinstance(event, events.Undone):
                    self.undone[event.event] = number
        self.merged: dict[int, int] = {}  # player: who they now are
        for _, merge in self.of(events.Merged):
            if (player := self._root(merge.player)) != (into := self._root(merge.into)):
                self.merged[player] = into
        self.merged = {player: self._root(player) for player in self.merged}
        self.renamed = {event.player: number for number, event in self.of(events.Renamed)}

    @cached_property
    def corrections(self) -> dict[int, list[int]]:
        """Every void and amendment by match, undone or not."""
        found: dict[int, list[int]] = {}
        for number, event in self.recorded.items():
            if isinstance(event, events.MatchCorrection) and number <= self.known:
                found.setdefault(event.match, []).append(number)
        return found

    def of(self, kind: type[Kind], pool: str | None = None) -> list[tuple[int, Kind]]:
        """The events of one kind that are in force, oldest first."""
        return [
            (number, event)
            for number, event in reversed(self._in_force.get(kind, ()))
            if isinstance(event, kind) and (pool is None or getattr(event, "pool", None) == pool)
        ]

    def is_withdrawn(self, event: int) -> bool:
        return any(first <= event <= last for first, last in self.withdrawn)

    def counts(self, numbers: Column) -> Column:
        """Which of these events are known, and not part of an undone import."""
        counts = numbers <= min(self.known, np.iinfo(np.int32).max)
        for first, last in self.withdrawn:
            counts &= (numbers < first) | (numbers > last)
        return counts

    def who(self, player: int) -> int:
        return self.merged.get(player, player)

    def aliases(self, player: int) -> list[int]:
        """Every number under which this player's matches were recorded."""
        player = self.who(player)
        return [player, *(other for other, into in self.merged.items() if into == player)]

    def identities(self, count: int) -> Column:
        """`who` for all players numbered below `count`."""
        numbers = np.arange(max(count, max(self.merged, default=0) + 1), dtype=np.int32)
        numbers[list(self.merged)] = list(self.merged.values())
        return numbers

    def _root(self, player: int) -> int:
        while player in self.merged:
            player = self.merged[player]
        return player
