"""The stored events as objects of the present format, each read when it is first needed."""

from functools import lru_cache
from typing import TypeVar, cast

from ...ledger import events, payloads
from ...ledger.packed import Match, Matches
from ...ledger.store import Store
from ...ledger.upgrade import Upgrade

Kind = TypeVar("Kind", bound=events.Event)


class EventLog:
    def __init__(self, store: Store, upgrade: Upgrade | None, last_event: int) -> None:
        """`upgrade` is None unless the ledger began in format 1."""
        self.store, self.upgrade = store, upgrade
        self.last_event = last_event  # the last event taken in; any later ones are not looked at yet
        self._by_kind: dict[tuple[str, str | None], list[tuple[int, events.AnyEvent]]] = {}
        self.event = lru_cache(10_000)(self._event)

    def parse(self, row: events.Row) -> events.AnyEvent:
        event = row.parsed()
        return (
            self.upgrade.completed(row.number, event) if self.upgrade and self.upgrade.precedes(row.number) else event
        )

    def _event(self, number: int) -> events.AnyEvent:
        return self.parse(self.store.row(number))

    def of(self, kind: type[Kind], pool: str | None = None) -> list[tuple[int, Kind]]:
        """Every event of a kind that is not among the bulk ones, undone or not, oldest first."""
        key = kind.type, pool
        if key not in self._by_kind:
            rows = self.store.decisions(kind.type, pool)
            self._by_kind[key] = [(row.number, self.parse(row)) for row in rows if row.number <= self.last_event]
        return cast(list[tuple[int, Kind]], self._by_kind[key])

    def take_in(self, number: int, event: events.AnyEvent) -> None:
        self.last_event = number
        for pool in {None, event.pool if isinstance(event, events.PoolEvent) else None}:
            if (event.type, pool) in self._by_kind:
                self._by_kind[event.type, pool].append((number, event))

    def reversed_by(self, undo: events.Undone) -> tuple[int, events.AnyEvent]:
        """The event at the end of a chain of undos."""
        number, event = undo.event, self.event(undo.event)
        return self.reversed_by(event) if isinstance(event, events.Undone) else (number, event)

    def played(self, number: int) -> events.Played:
        event = self.event(number)
        if not isinstance(event, events.Played):
            raise events.unreadable(number, "a correction takes it for a match")
        return event

    def original(self, number: int) -> Match:
        """A match as first recorded."""
        return self.played(number).match(number)

    def matches(self, after: int, through: int) -> tuple[Matches, list[str], list[str]]:
        """The matches among a range of events, with the pool and the id of each."""
        numbers, texts = self.store.match_payloads(after, through)
        if not numbers:
            return Matches.of([]), [], []
        try:
            return payloads.decode(numbers, texts)
        except (ValueError, LookupError, TypeError, OverflowError):
            for number in numbers:
                self.store.row(number).parsed()  # names the first bad one
            raise events.unreadable(numbers[0], "it or a match soon after it is malformed") from None
