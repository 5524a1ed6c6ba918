"""The formulas, numbered as in Glickman's "Example of the Glicko-2 system". Departures are marked.

Steps 3 and 4 appear as information I = 1/v and surprise U = Δ/v, which stay finite when a result is certain.
"""

from math import exp, log, pi, sqrt
from typing import Any

import numpy as np

from .model import ELO, GLICKO1, GLICKO2, Player, Rules

TOLERANCE = 1e-6  # in ln σ²
MAX_ITERATIONS = 200

_REACH, _STEPS = 12, 128  # the table has e⁻ˣ for x this far either side of 0, with so many steps to each unit
_EXP = np.array([exp(_REACH - step / _STEPS) for step in range(2 * _REACH * _STEPS + 1)])


def damping(variance: float, rules: Rules) -> float:
    """Step 3's g: how much an uncertain comparison says."""
    return 1.0 if rules.algorithm == ELO else discount(variance)


def discount(variance: float) -> float:
    return 1.0 / sqrt(1.0 + 3.0 / (pi * pi) * variance)


def logistic(x: float) -> float:
    """1 / (1 + e⁻ˣ), to within rounding. Calls to `exp` would take a quarter of a replay's time.

    So e⁻ˣ comes from the nearest step of a table, times five terms of the series for the remainder.
    """
    if not abs(x) < _REACH:
        return 1.0 / (1.0 + exp(min(-x, 700.0)))
    step = int(x * _STEPS + (_REACH * _STEPS + 0.5))
    near, r = float(_EXP[step]), (step - _REACH * _STEPS) / _STEPS - x
    square = r * r
    return 1.0 / ((1.0 + near) + near * (r + square * ((1 / 2 + r * (1 / 6)) + square * (1 / 24 + r * (1 / 120)))))


def outcome(rank: int, other_rank: int) -> float:
    return 0.5 * ((rank < other_rank) + (rank <= other_rank))


def margin(result: float, score: float, other_score: float, rules: Rules) -> float:
    """How far a side was ahead. The lower score may win, so the result gives the sign; more games are always better."""
    return score - other_score if rules.margin_in_games else (2.0 * result - 1.0) * abs(score - other_score)


def learned(player: Player, before: int, after: int, rules: Rules) -> float:
    """Departure: what a player who was not seeded gains by going from `before` matches to `after`."""
    if not rules.learning or player.seeded:
        return 0.0
    return rules.learning * (exp(-before / rules.learning_matches) - exp(-after / rules.learning_matches))


def edge(side: int, other: int, favoured: int, rules: Rules) -> float:
    """Departure: what the advantage adds to the gap between two sides."""
    return rules.advantage if side == favoured else -rules.advantage if other == favoured else 0.0


def field_weight(sides: int, rules: Rules) -> float:
    """Departure: a player's comparisons in one match share one performance, so each counts for less."""
    return (3.0 / (sides + 1.0)) ** rules.field_damping


def chance(gap: float, variance: float, rules: Rules) -> float:
    """A forecast: the expected score, allowing for the uncertainty of both sides."""
    return logistic(damping(variance, rules) * gap)


def aged(variance: Any, drift: Any, ticks: Any, rules: Rules) -> Any:
    """Step 6 for idle time, in closed form and before the cap. Takes one player's values, or whole columns."""
    if rules.algorithm == GLICKO1:
        return variance + ticks * rules.per_tick * rules.growth
    return variance + ticks * rules.per_tick * drift


def pull(drift: float, variance: float, information: float, surprise: float) -> float:
    """The first term of step 5's f at σ² = `drift`, with top and bottom multiplied by I²."""
    spread = 1.0 + information * (variance + drift)
    return drift * (surprise * surprise - information * spread) / (2.0 * spread * spread)


def next_drift(drift: float, variance: float, information: float, surprise: float, rules: Rules) -> float:
    """Step 5: the new σ²."""
    if rules.algorithm != GLICKO2 or information < 1e-12:
        return drift
    # Departure, for speed: where σ barely moves, one Newton step lands within the tolerance of the same root.
    shrink = 1.0 / (1.0 + information * (variance + drift))
    half = 0.5 * rules.tau * rules.tau * drift * shrink
    up, down = half * surprise * surprise * shrink, half * information
    share = drift * information * shrink
    if up + down > 0.008 or share > 0.5:
        return illinois(drift, variance, information, surprise, rules.tau)
    step = (up - down) / (1.0 - up * (1.0 - 2.0 * share) + down * (1.0 - share))
    return drift * (1.0 + step * (1.0 + step * (0.5 + step * (1.0 / 6.0))))


def illinois(drift: float, variance: float, information: float, surprise: float, tau: float) -> float:
    """Step 5 as the paper iterates it, with x measured from ln σ²."""
    stiffness = 1.0 / (tau * tau)
    a, f_a = 0.0, pull(drift, variance, information, surprise)
    excess = (surprise / information) ** 2 - variance - 1.0 / information
    if excess > 0.0:  # step 5.2
        b = log(excess) - log(drift)
        f_b = -b * stiffness
    else:
        b, f_b = 0.0, 0.0
        for _ in range(MAX_ITERATIONS):
            b -= tau
            f_b = pull(drift * exp(b), variance, information, surprise) - b * stiffness
            if f_b >= 0.0:
                break
    for _ in range(MAX_ITERATIONS):  # step 5.4
        if abs(b - a) <= TOLERANCE or f_a == f_b:
            break
        c = a + (a - b) * f_a / (f_b - f_a)
        f_c = pull(drift * exp(c), variance, information, surprise) - c * stiffness
        if f_c * f_b <= 0.0:
            a, f_a = b, f_b
        else:
            f_a /= 2.0
        b, f_b = c, f_c
    return drift * exp(a)
