"""The players of a match that has not been played, as it would find them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...ledger import spelling, times
from ...ledger.errors import InvalidError
from ...ledger.names import Name
from .. import words
from ..answers.matching import Entrant, Supposed
from ..core import Setup, Table, forecast
from ..core.model import Player
from .question import Question
from .standings import values

MOST_PLAYERS = 2_000  # in one prediction, queue or list of opponents


class Entrants(NamedTuple):
    """The players of a question, in the order given."""

    numbers: list[int]  # a newcomer's is one that nobody has yet
    names: list[Name]
    newcomers: list[str]


def entrants_of(question: Question, players: Sequence[str], *, newcomers: bool) -> Entrants:
    """With `newcomers`, players are exact keys, and unknown ones are welcome."""
    if len(players) > MOST_PLAYERS:
        cause = f"One question takes at most {MOST_PLAYERS:,} players, not {len(players):,}."
        raise InvalidError(f"{cause} Ask about fewer.")
    people, unused = question.people, question.tx.names.count()
    numbers: dict[int, str] = {}
    new: dict[str, int] = {}
    for text in players:
        found = people.find(spelling.checked(text), typed=False) if newcomers else question.player(text)
        number = new.setdefault(text, unused + len(new)) if found is None else people.decisions.who(found)
        if number in numbers:
            also = "" if numbers[number] == text else f", also as {numbers[number]!r}"
            raise InvalidError(f"{text!r} is named twice{also}. Name each player once.")
        numbers[number] = text
    names = people.names([number for number in numbers if number < unused])
    return Entrants(list(numbers), [names.get(number) or Name(key, key) for number, key in numbers.items()], list(new))


def banned(question: Question) -> set[int]:
    """The players whose match would be annulled if it were played at the question's moment.

    Where nobody chose that moment, it is the last match that counts, which a ban itself may have moved back.
    So a ban without an end then holds whenever it begins.
    """
    at = question.cut[0]
    return {
        annulment.player
        for annulment in question.timeline.corrections.annulments
        if annulment.start <= at < annulment.end or (annulment.end == times.FOREVER and not question.dated)
    }


class BeforeMatch:
    """The players just before a match played at a question's moment.

    Matchmaking uses these values and not previews: a match is rated against them, so pairing a period's
    winners with each other would hide their strength from the ratings.
    """

    def __init__(self, question: Question) -> None:
        self._question, self._standings = question, question.standings()
        self.rules, self.at = self._standings.setup.rules, question.cut[0]
        self._due = 0  # periods that have ended, and that recording the match would close first
        if question.scope.as_of is not None and not self.rules.live:
            through = min(self.at, times.now())
            self._due = sum(self._standings.closed < at <= through for at in question.timeline.missing_closes(through))

    def everyone(self) -> Table:
        """With the unfinished period's matches pending. To be read only."""
        table = self._standings.open or self._standings.table
        return self._closed(table.copy()) if self._due else table

    def excerpt(self, numbers: list[int]) -> tuple[Table, Setup]:
        """As `everyone`, for a few, who are renumbered from 0."""
        standings = self._standings
        table, setup = forecast.excerpt(standings.open or standings.table, standings.setup, numbers)
        return self._closed(table) if self._due else table, setup

    def _official(self, numbers: list[int]) -> tuple[Table, Setup]:
        standings = self._standings
        return self.excerpt(numbers) if self._due else forecast.excerpt(standings.table, standings.setup, numbers)

    def official(self, numbers: list[int]) -> list[Player]:
        """As lists show them."""
        table, setup = self._official(numbers)
        return [table.player(setup, seat, self.at) for seat in range(len(numbers))]

    def entering(self, numbers: list[int]) -> list[Player]:
        """As forecasts take them."""
        table, setup = self._official(numbers)
        return [table.entering(setup, seat, self.at) for seat in range(len(numbers))]

    def described(self, numbers: list[int], names: Sequence[Name]) -> list[Entrant]:
        return [
            Entrant(player=name.key, name=name.name, **vars(values(player, self.rules)))
            for name, player in zip(names, self.official(numbers), strict=True)
        ]

    def context(self, entrants: Entrants) -> Supposed:
        context = self._question.context()
        if self._due:
            context.notes.append(f"This supposes the close of {words.count(self._due, 'period')} that had ended.")
        barred = banned(self._question)
        if names := [
            name.name for number, name in zip(entrants.numbers, entrants.names, strict=True) if number in barred
        ]:
            context.notes.append(f"Banned, so a match of theirs would be annulled: {words.some(names)}.")
        if entrants.newcomers:
            context.notes.append(f"Not in the ledger, so at the initial values: {words.some(entrants.newcomers)}.")
        return Supposed(newcomers=entrants.newcomers, **vars(context))

    def _closed(self, table: Table) -> Table:
        table.play(Setup(self.rules, np.full(table.period + self._due, self.at)), None, self.at)
        return table
