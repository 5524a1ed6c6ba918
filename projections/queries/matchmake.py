"""Making close matches of waiting players, and finding opponents for one."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, count
from typing import Any, cast

import numpy as np

from ...ledger import limits, times
from ...ledger.advice import Remedy, given
from ...ledger.entries import Sides
from ...ledger.errors import InvalidError
from ...ledger.packed import Column, Matches
from .. import words
from ..answers.matching import Matchmaking, Opponent, Opponents, Proposal, ProposedSide
from ..core import forecast, matchmaking, model, parties
from ..core.model import Player, Rules
from ..history.positions import LAST
from ..transaction import Reading
from .lists import Filters
from .question import Question, Scope, ask
from .ranking import highest
from .upcoming import MOST_PLAYERS, BeforeMatch, banned, entrants_of

_MOST_DAYS = 1_000_000


@dataclass(frozen=True)
class Wishes:
    avoid_recent: float | None  # days
    min_quality: float
    newcomers: bool

    def __post_init__(self) -> None:
        if not 0 <= self.min_quality <= 1:
            raise InvalidError(f"The least quality must be from 0 to 1, not {self.min_quality}.")
        if self.avoid_recent is not None and not 0 < self.avoid_recent <= _MOST_DAYS:
            raise InvalidError(f"The days in which to avoid rematches must be above 0 and at most {_MOST_DAYS:,}.")


def matchmake(
    tx: Reading, players: Sides, scope: Scope, wishes: Wishes, size: int | None, teams: int | None
) -> Matchmaking:
    question, listed = ask(tx, scope), _parties(players)
    entrants = entrants_of(question, [key for party in listed for key in party], newcomers=wishes.newcomers)
    before = BeforeMatch(question)
    everybody, barred = before.described(entrants.numbers, entrants.names), banned(question)
    allowed = [number not in barred for number in entrants.numbers]
    numbers, described = list(compress(entrants.numbers, allowed)), list(compress(everybody, allowed))
    groups = _places(listed, allowed)
    size, sides = _shape(len(numbers), max(listed, key=len, default=["-"]), size, teams)
    rules, queue = before.rules, before.entering(numbers)
    met = _met(question, numbers, wishes.avoid_recent) if wishes.avoid_recent and queue else None
    mu, phi = np.array([p.mu for p in queue]), _deviation(np.array([p.variance for p in queue]), rules)
    if len(groups) == len(queue):
        divided = matchmaking.divide(mu, phi, size, sides, met)
    else:
        divided = parties.divide(groups, mu, phi, size, sides, met)
    matches: list[Proposal] = []
    waiting = set(range(len(queue)))
    for match in divided:
        expected, quality = forecast.odds([[queue[i] for i in side] for side in match], rules)
        if quality < wishes.min_quality:
            continue
        waiting.difference_update(*match)
        proposed = [
            ProposedSide(
                players=[described[i] for i in side],
                rating=sum(described[i].rating for i in side) / len(side),
                expected=score,
            )
            for side, score in zip(match, expected, strict=True)
        ]
        rematches = None if met is None else _rematches(np.array(match), met)
        matches.append(Proposal(sides=proposed, quality=quality, rematches=rematches))
    left = [described[i] for i in sorted(waiting)]
    refused = [entrant for entrant, may_play in zip(everybody, allowed, strict=True) if not may_play]
    context = before.context(entrants)
    if not divided and len(queue) >= size:
        context.notes.append(f"These parties cannot make {sides} sides of {size // sides}, so everybody waits.")
    return Matchmaking(matches=matches, waiting=left, banned=refused, **vars(context))


def _parties(players: Sides) -> list[list[str]]:
    if isinstance(players, str):
        raise InvalidError("Give the waiting players as a list, such as ['ann', 'bo'].")
    listed = [[party] if isinstance(party, str) else list(party) for party in players]
    if not all(party and all(isinstance(cast(object, key), str) for key in party) for party in listed):
        raise InvalidError("A party is a list of one or more players, as in [['ann', 'bo'], 'cy'].")
    return listed


def _places(listed: list[list[str]], allowed: list[bool]) -> list[list[int]]:
    """Each party's places among the players who are allowed. A party queues on without its banned members."""
    may_play, places = iter(allowed), count()
    groups = [[next(places) for _ in party if next(may_play)] for party in listed]
    return [group for group in groups if group]


def opponents(tx: Reading, player: str, scope: Scope, wishes: Wishes, limit: int, active_days: int | None) -> Opponents:
    if not 1 <= limit <= MOST_PLAYERS:
        raise InvalidError(f"The limit must be from 1 to {MOST_PLAYERS:,}, not {limit}.")
    question = ask(tx, scope)
    since = Filters(active_days=active_days).listing(question).active_since
    asker, before = entrants_of(question, [player], newcomers=wishes.newcomers), BeforeMatch(question)
    barred = {*asker.numbers, *question.timeline.scenario.hidden, *banned(question)}
    if wishes.avoid_recent:
        barred.update(_faced(question, asker.numbers[0], wishes.avoid_recent))
    numbers = _nearest(before, before.official(asker.numbers)[0], barred, since, limit)
    described = before.described(numbers, list(question.people.names(numbers).values()))
    found: list[Opponent] = []
    own = before.entering(asker.numbers)
    for entrant, other in zip(described, before.entering(numbers), strict=True):
        expected, quality = forecast.odds([own, [other]], before.rules)
        if quality >= wishes.min_quality:
            found.append(Opponent(expected=expected[0], quality=quality, **vars(entrant)))
    (themselves,) = before.described(asker.numbers, asker.names)
    return Opponents(opponents=found, **vars(themselves), **vars(before.context(asker)))


def _shape(waiting: int, largest: list[str], size: int | None, teams: int | None) -> tuple[int, int]:
    """The players and the sides of one match. Unless told otherwise, it has two sides as large as the largest party."""
    sides = teams if teams is not None else 2 if size is None else size
    if not 2 <= sides <= limits.SIDES:
        remedy = Remedy("Check ", given(size=...), " and ", given(teams=...), ".")
        raise InvalidError(f"A match has from 2 to {limits.SIDES:,} sides, not {sides}.", remedy)
    if size is None:
        return sides * (max(waiting // sides, 1) if teams else len(largest)), sides
    if size < sides or size % sides:
        raise InvalidError(
            f"{words.count(size, 'player')} cannot make {sides} equal teams.",
            Remedy(f"The size counts the whole match: {sides} teams of 3 are ", given(size=3 * sides), "."),
        )
    if len(largest) > size // sides:
        enough = given(size=sides * len(largest), teams=sides) if teams else given(teams=...)
        raise InvalidError(
            f"The party {words.some(largest, ' + ')} does not fit on a side of {size // sides}.",
            Remedy("Split it, or make the sides larger with ", enough, "."),
        )
    return size, sides


def _deviation(variance: Any, rules: Rules) -> Any:
    return variance**0.5 * (rules.algorithm != model.ELO)


def _nearest(before: BeforeMatch, own: Player, barred: set[int], since: int, limit: int) -> list[int]:
    table, rules = before.everyone(), before.rules
    rows, mu, variance = table.players, table.players["mu"], table.variances(rules, before.at)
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
        own = chunk.having([number])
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
