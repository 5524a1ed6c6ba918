"""The part of the kernel that forecasts each match and scores the forecast.

Pairs of sides are added up as they are met, so a match of 1,000 sides takes no more memory than its seats.
"""

from math import log, sqrt

from .maths import chance, edge, learned, outcome
from .model import BINS, SEATS, Columns, MatchScore, Rules, Run
from .sides import sum_sides

SURE = 1e-9  # no forecast is scored as nearer than this to 0 or 1


def forecast(run: Run, rules: Rules, matches: Columns, k: int, seat: int, size: int) -> None:
    """Forecast each pair of sides from values that no result of this period or instant has touched."""
    sides = sum_sides(run, matches, seat, size, True)
    part = 2.0 / (sides * (sides - 1))
    for a in range(sides):
        for b in range(a + 1, sides):
            own, other = run.sides[a], run.sides[b]
            gap = own.mu - other.mu + edge(a, b, matches.favoured[k], rules)
            expected = chance(gap, own.variance + other.variance, rules)
            result = outcome(matches.rank[own.seat], matches.rank[other.seat])
            score_pair(run, run.scores[k], expected, result, part)
            own.expected += expected
            own.result += result
            other.expected += 1.0 - expected
            other.result += 1.0 - result
    if run.by_seat:
        for i in range(seat, seat + size):
            opening, side = run.openings[matches.player[i]], run.sides[matches.side[i]]
            row = run.seats[run.counts[SEATS] + i]
            row.mu, row.variance = opening.mu, opening.variance
            row.expected, row.result = side.expected / (sides - 1), side.result / (sides - 1)


def score_pair(run: Run, score: MatchScore, expected: float, result: float, part: float) -> None:
    """Add one pair of sides, which is `part` of its match."""
    # Seen from the favourite, so that the order in which sides were listed changes nothing.
    favourite = 1.0 - expected if expected < 0.5 else expected
    scored = 1.0 - result if expected < 0.5 else result
    if favourite > 1.0 - SURE:
        favourite = 1.0 - SURE
    underdog = SURE if favourite == 1.0 - SURE else 1.0 - favourite
    likelihood = favourite if scored == 1.0 else underdog if scored == 0.0 else sqrt(favourite * underdog)
    score.loss -= part * log(likelihood)
    score.brier += part * (favourite - scored) * (favourite - scored)
    if expected == 0.5:
        scored = 0.5  # there is no favourite
    if result != 0.5:
        score.decided += part
        score.right += part * scored
    place = int((favourite - 0.5) * 2 * BINS) if favourite < 1.0 else 0  # a forecast that has diverged is NaN
    band = run.bands[place]
    band.matches += part
    band.expected += part * favourite
    band.observed += part * scored


def settle_seats(run: Run, rules: Rules, number: int, gain: float) -> None:
    """Share an update out among the seats that it applies, at `gain` for each unit of surprise."""
    player, seat = run.players[number], run.openings[number].seat
    for played in range(player.matches, player.matches - player.pending, -1):
        row = run.seats[seat]
        row.change = gain * row.surprise + learned(player, played - 1, played, rules)
        seat = row.earlier
