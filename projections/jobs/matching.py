"""Forecasts and matchmaking."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ...ledger import limits, spelling, times
from ...ledger.entries import MatchEntry, Sides
from ...ledger.errors import InvalidError
from ...ledger.names import Name
from ...ledger.packed import Column, Matches
from ...ledger.times import Moment
from ..answers.matching import (
    Entrant,
    Matchmaking,
    Opponent,
    Opponents,
    PredictedSide,
    Prediction,
    Proposal,
    ProposedSide,
    Stakes,
)
from ..core import Setup, Table, forecast, matchmaking, model
from ..core.model import Player, Rules
from ..history.positions import LAST
from ..history.standings import Standings, highest, values
from . import words
from .base import MAIN, KnownAt
from .listing import listing_of
from .questions import Question, Questions

QUEUE = 2_000  # players in one prediction, queue or list of opponents
_MOST_DAYS = 1_000_000


class Roll(NamedTuple):
    """The players of a question, in the order given."""

    numbers: list[int]  # a newcomer's is one that nobody has yet
    names: list[Name]
    newcomers: list[str]


class Eve:
    """The players just before a match played at a question's moment.

    Matchmaking uses these values and not previews: a match is rated against them, so pairing a period's
    winners with each other would hide their strength from the ratings.
    """

    def __init__(self, question: Question, standings: Standings) -> None:
        self._standings, self.rules, self.at = standings, standings.setup.rules, question.cut[0]
        self.due = 0  # periods that have ended, and that recording the match would close first
        if question.dated and not self.rules.live:
            through = min(self.at, times.now())
            self.due = sum(standings.closed < t <= through for t in question.timeline.missing_closes(through))

    def everyone(self) -> Table:
        """With the unfinished period's matches pending. To be read only."""
        table = self._standings.open or self._standings.table
        return self._closed(table.copy()) if self.due else table

    def excerpt(self, numbers: list[int]) -> tuple[Table, Setup]:
        """As `everyone`, for a few."""
        standings = self._standings
        table, setup = forecast.excerpt(standings.open or standings.table, standings.setup, numbers)
        return self._closed(table) if self.due else table, setup

    def official(self, numbers: list[int]) -> list[Player]:
        if not self.due:
            return [self._standings.player(number) for number in numbers]
        table, setup = self.excerpt(numbers)
        return [table.player(setup, seat, self.at) for seat in range(len(numbers))]

    def _closed(self, table: Table) -> Table:
        table.play(Setup(self.rules, np.full(table.period + self.due, self.at)), None, self.at)
        return table


class Matching(Questions):
    def predict(
        self,
        sides: Sides,
        *,
        advantage_to: int | None = None,
        newcomers: bool = False,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
    ) -> Prediction:
        """Each side's expected score, and the `change` that `record` would answer for a match at `as_of`.

        With `newcomers`, players are exact keys, and unknown ones stand at the initial values.
        """
        entry = MatchEntry.of(sides, advantage_to=advantage_to)
        sizes, favoured = [len(side.players) for side in entry.sides], entry.favoured
        _check_count(sum(sizes))
        with self._reading():
            question = self._question(pool, as_of, known_at, published)
            roll = self._roll(question, [key for side in entry.sides for key in side.players], newcomers)
            eve = Eve(question, self._standings_for(question))
            fields, rules, at = self._supposed(question, roll, eve), eve.rules, eve.at
            official = eve.official(roll.numbers)
            table, setup = eve.excerpt(roll.numbers)
        if rules.margin_scale:
            fields["notes"].append("The stakes are for a result without scores. A narrow win earns less.")
        odds, previews = forecast.odds(_split(forecast.opening(official, rules), sizes), rules, favoured), None
        if table.players["pending"].any():
            latest = [table.preview(setup, seat, at) for seat in range(len(official))]
            previews = forecast.odds(_split(latest, sizes), rules, favoured).expected
        players = [
            Stakes(
                **_described(roll.names[seat], official[seat], rules),
                win=win,
                draw=draw if len(sizes) == 2 else None,
                loss=loss,
            )
            for seat, (win, draw, loss) in enumerate(forecast.stakes(table, setup, sizes, favoured, at))
        ]
        predicted = [
            PredictedSide(
                players=members,
                advantage=i == favoured,
                expected=odds.expected[i],
                preview=previews[i] if previews else None,
            )
            for i, members in enumerate(_split(players, sizes))
        ]
        return Prediction(sides=predicted, quality=odds.quality, **fields)

    def matchmake(
        self,
        players: Sequence[str],
        *,
        size: int | None = None,
        teams: int | None = None,
        avoid_recent: float | None = None,
        min_quality: float = 0.0,
        newcomers: bool = False,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
    ) -> Matchmaking:
        """Divide a queue, longest waiting first, into close matches of `size` players: pairs by default.

        `teams` splits each match into so many balanced teams; without `size`, the whole queue is one match.
        `avoid_recent` keeps apart those who were opponents in so many days. The players of a match that is
        below `min_quality` wait. `newcomers` is as in `predict`.
        """
        if isinstance(players, str):
            raise InvalidError("Give the waiting players as a list, such as ['ann', 'bo'].")
        _check_count(len(players))
        _check_wishes(avoid_recent, min_quality)
        size, sides = _shape(len(players), size, teams)
        with self._reading():
            question = self._question(pool, as_of, known_at, published)
            roll = self._roll(question, players, newcomers)
            eve = Eve(question, self._standings_for(question))
            fields, rules = self._supposed(question, roll, eve), eve.rules
            official = eve.official(roll.numbers)
            queue = forecast.opening(official, rules)
            met = _met(question, roll.numbers, avoid_recent) if avoid_recent and queue else None
        entrants = [Entrant(**_described(*pair, rules)) for pair in zip(roll.names, official, strict=True)]
        mu, phi = np.array([p.mu for p in queue]), _deviation(np.array([p.variance for p in queue]), rules)
        matches: list[Proposal] = []
        waiting = set(range(len(queue)))
        for match in matchmaking.divide(mu, phi, size, sides, met):
            expected, quality = forecast.odds([[queue[i] for i in side] for side in match], rules)
            if quality < min_quality:
                continue
            waiting.difference_update(*match)
            proposed = [
                ProposedSide(
                    players=[entrants[i] for i in side],
                    rating=sum(entrants[i].rating for i in side) / len(side),
                    expected=score,
                )
                for side, score in zip(match, expected, strict=True)
            ]
            rematches = None if met is None else _rematches(np.array(match), met)
            matches.append(Proposal(sides=proposed, quality=quality, rematches=rematches))
        return Matchmaking(matches=matches, waiting=[entrants[i] for i in sorted(waiting)], **fields)

    def opponents(
        self,
        player: str,
        *,
        limit: int = 10,
        avoid_recent: float | None = None,
        active_days: int | None = None,
        min_quality: float = 0.0,
        newcomers: bool = False,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
    ) -> Opponents:
        """The players nearest to one in rating and RD, of all who have played in the pool and are not hidden.

        `active_days` leaves out those who have not played for so long. The rest is as in `matchmake`.
        """
        if not 1 <= limit <= QUEUE:
            raise InvalidError(f"The limit must be from 1 to {QUEUE:,}, not {limit}.")
        _check_wishes(avoid_recent, min_quality)
        with self._reading():
            question = self._question(pool, as_of, known_at, published)
            since = listing_of(question, 0, active_days, False).active_since
            roll = self._roll(question, [player], newcomers)
            eve = Eve(question, self._standings_for(question))
            fields, rules = self._supposed(question, roll, eve), eve.rules
            (own,) = eve.official(roll.numbers)
            barred = {*roll.numbers, *question.timeline.hidden}
            if avoid_recent:
                barred.update(_faced(question, roll.numbers[0], avoid_recent))
            numbers = _nearest(eve, own, barred, since, limit)
            names, others = question.people.names(numbers), eve.official(numbers)
        found: list[Opponent] = []
        for number, other in zip(numbers, others, strict=True):
            expected, quality = forecast.odds(_split(forecast.opening([own, other], rules), [1, 1]), rules)
            if quality >= min_quality:
                described = _described(names[number], other, rules)
                found.append(Opponent(**described, expected=expected[0], quality=quality))
        return Opponents(opponents=found, **_described(roll.names[0], own, rules), **fields)

    def _roll(self, question: Question, players: Sequence[str], newcomers: bool) -> Roll:
        people, unused = question.people, self._projection.names.count()
        numbers: dict[int, str] = {}
        new: dict[str, int] = {}
        for text in players:
            found = people.find(spelling.checked(text), typed=False) if newcomers else people.get(text)
            number = new.setdefault(text, unused + len(new)) if found is None else people.decisions.who(found)
            if number in numbers:
                also = "" if numbers[number] == text else f", also as {numbers[number]!r}"
                raise InvalidError(f"{text!r} is named twice{also}. Name each player once.")
            numbers[number] = text
        names = people.names([number for number in numbers if number < unused])
        return Roll(list(numbers), [names.get(n) or Name(key, key) for n, key in numbers.items()], list(new))

    def _supposed(self, question: Question, roll: Roll, eve: Eve) -> dict[str, Any]:
        """The fields of a Supposed."""
        fields = self._context(question)
        if eve.due:
            closed = words.count(eve.due, "period")
            fields["notes"].append(f"This supposes the close of {closed} that had ended.")
        if roll.newcomers:
            fields["notes"].append(f"Not in the ledger, so at the initial values: {words.some(roll.newcomers)}.")
        return fields | {"newcomers": roll.newcomers}


def _check_count(players: int) -> None:
    if players > QUEUE:
        raise InvalidError(f"One question takes at most {QUEUE:,} players, not {players:,}. Ask about fewer.")


def _check_wishes(days: float | None, quality: float) -> None:
    if not 0 <= quality <= 1:
        raise InvalidError(f"The least quality must be from 0 to 1, not {quality}.")
    if days is not None and not 0 < days <= _MOST_DAYS:
        raise InvalidError(f"The days in which to avoid rematches must be above 0 and at most {_MOST_DAYS:,}.")


def _shape(waiting: int, size: int | None, teams: int | None) -> tuple[int, int]:
    """The players and the sides of one match."""
    sides = teams if teams is not None else 2 if size is None else size
    if not 2 <= sides <= limits.SIDES:
        raise InvalidError(f"A match has from 2 to {limits.SIDES:,} sides, not {sides}. Check --size and --teams.")
    if size is None:
        return sides * (max(waiting // sides, 1) if teams else 1), sides
    if size < sides or size % sides:
        raise InvalidError(
            f"{words.count(size, 'player')} cannot make {sides} equal teams. "
            f"--size counts the whole match: {sides} teams of 3 are --size {3 * sides}."
        )
    return size, sides


def _split(items: list[Any], sizes: Sequence[int]) -> list[list[Any]]:
    rest = iter(items)
    return [list(islice(rest, size)) for size in sizes]


def _described(name: Name, player: Player, rules: Rules) -> dict[str, Any]:
    return {"player": name.key, "name": name.name} | vars(values(player, rules))


def _deviation(variance: Any, rules: Rules) -> Any:
    return variance**0.5 * (rules.algorithm != model.ELO)


def _nearest(eve: Eve, own: Player, barred: set[int], since: int, limit: int) -> list[int]:
    table, rules = eve.everyone(), eve.rules
    rows, mu, variance = table.players, table.players["mu"], table.variances(rules, eve.at)
    free = (rows["matches"] > 0) & (rows["last"] >= since)
    free[[number for number in barred if number < len(rows)]] = False
    numbers = np.flatnonzero(free)
    phi, own_phi = _deviation(variance[numbers], rules), _deviation(own.variance, rules)
    return numbers[highest(-matchmaking.distances(mu[numbers], phi, own.mu, own_phi), limit)].tolist()


def _recent(question: Question, days: float) -> Iterator[Matches]:
    after = max(question.cut[0] - round(days * times.DAY), times.NEVER)
    return question.timeline.matches((after, LAST), question.cut)


def _faced(question: Question, number: int, days: float) -> Iterator[int]:
    """A player's recent opponents."""
    for chunk in _recent(question, days):
        own = chunk.take(chunk.holding(chunk.player == number))
        yield from np.unique(own.player[own.side != own.per_seat(own.side[own.player == number])]).tolist()


def _met(question: Question, numbers: list[int], days: float) -> Column:
    """For each pair of these players, whether they were recently on opposite sides."""
    met = np.zeros((len(numbers), len(numbers)), bool)
    places = np.full(max(numbers) + 2, -1, np.int32)  # the last stands for all higher numbers
    places[numbers] = np.arange(len(numbers))
    for chunk in _recent(question, days):
        place = places.take(chunk.player, mode="clip")
        seats = np.flatnonzero(place >= 0)
        place, side, match = place[seats], chunk.side[seats], chunk.per_seat(chunk.event)[seats]
        for offset in range(1, len(seats)):
            together = match[offset:] == match[:-offset]
            if not together.any():
                break
            opposed = together & (side[offset:] != side[:-offset])
            met[place[offset:][opposed], place[:-offset][opposed]] = True
    return met | met.T


def _rematches(match: Column, met: Column) -> int:
    players = match.ravel()
    return int(met[players[:, None], players].sum() - met[match[:, :, None], match[:, None]].sum()) // 2
