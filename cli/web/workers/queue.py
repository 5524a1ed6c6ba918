"""A queue in which each visitor has a line of their own, and the lines take turns."""

import asyncio
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ..access import Visitor
from ..errors import BusyError
from .jobs import LaneJob

MOST_WITH_TOKEN = 1024  # jobs of all visitors with a token
MOST_WITHOUT_TOKEN = 2048


@dataclass(eq=False, slots=True)
class Ticket:
    visitor: Visitor
    job: LaneJob
    outcome: asyncio.Future[Any]


class Queue:
    """A ticket stays in its line until it is removed, so one that a worker hands back keeps its place."""

    def __init__(self, most_anonymous: int) -> None:
        self._most_anonymous = most_anonymous
        self._lines: dict[Visitor, deque[Ticket]] = {}  # in the order of their turns
        self._being_served: set[Visitor] = set()
        self._counts = Counter[bool]()  # by whether the visitor has a token

    def __len__(self) -> int:
        return self._counts.total()

    def add(self, ticket: Ticket) -> None:
        has_token = ticket.visitor.has_token
        line = self._lines.get(ticket.visitor) or deque()
        if has_token:
            full = self._counts[True] >= MOST_WITH_TOKEN
        else:
            full = self._counts[False] >= MOST_WITHOUT_TOKEN or len(line) >= self._most_anonymous
        if full:
            raise BusyError("Too many requests are waiting. Try again in a moment.")
        line.append(ticket)
        self._lines[ticket.visitor] = line
        self._counts[has_token] += 1

    def remove(self, ticket: Ticket) -> None:
        """Does nothing if it has been removed already."""
        line = self._lines.get(ticket.visitor)
        if line and ticket in line:
            line.remove(ticket)
            self._counts[ticket.visitor.has_token] -= 1
            if not line:
                del self._lines[ticket.visitor]

    def begin_turn(self, most: int) -> list[Ticket]:
        """One ticket from each line, then another, with tokens first. Nobody is served by two workers at once."""
        free = [visitor for visitor in self._lines if visitor not in self._being_served]
        free.sort(key=lambda visitor: not visitor.has_token)
        lines = [self._lines[visitor] for visitor in free[:most]]
        tickets = list(islice(_interleaved(lines), most))
        self._being_served.update(ticket.visitor for ticket in tickets)
        return tickets

    def end_turn(self, tickets: list[Ticket], done: int) -> None:
        """Remove the first `done` of a turn's tickets, and send their visitors to the back."""
        for ticket in tickets[:done]:
            self.remove(ticket)
            if ticket.visitor in self._lines:
                self._lines[ticket.visitor] = self._lines.pop(ticket.visitor)
        self._being_served.difference_update(ticket.visitor for ticket in tickets)


def _interleaved(lines: list[deque[Ticket]]) -> Iterator[Ticket]:
    place = 0
    while lines:
        yield from (line[place] for line in lines)
        place += 1
        lines = [line for line in lines if len(line) > place]
