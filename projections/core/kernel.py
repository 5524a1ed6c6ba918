"""The one loop that rates matches. Replays, previews, explanations, forecasts and tuning all run it.

It is plain Python that numba can compile, so it allocates nothing and keeps its state in a Run.

Most history is duels with no `extras`: no margins, learning, weights, leavers or shares, and nothing to note or
forecast. That case is called with literals, from which the compiler makes a copy without the rest.
"""

from collections.abc import Sequence
from math import inf, isnan

from .maths import aged, damping, edge, field_weight, learned, logistic, margin, next_drift, outcome
from .model import (
    ACTIVE,
    BATCH,
    CLOSE,
    ELO,
    GLICKO1,
    GLICKO2,
    HIT_BATCH,
    HIT_CHANGE,
    HIT_MAX_RD,
    HIT_MIN_RD,
    HIT_VOLATILITY,
    LIVE,
    MATCH,
    PAIR,
    PERIOD,
    SEATS,
    STEPS,
    Columns,
    Player,
    Rules,
    Run,
    Step,
)
from .scoring import forecast, settle_seats
from .sides import sum_sides

AHEAD = 40  # how many players early a row is fetched from memory
NO_CLOSE = 2**63 - 1


def play(run: Run, rules: Rules, matches: Columns, through: int, extras: bool) -> None:
    """Rate the matches, closing periods on the way, then close those that end by `through`."""
    if extras:
        play_all(run, rules, matches, through, True)
    else:
        play_all(run, rules, matches, through, False)


def play_all(run: Run, rules: Rules, matches: Columns, through: int, extras: bool) -> None:
    seat, close = 0, next_close(run)
    for k in range(len(matches.at)):
        if seat + AHEAD + 1 < len(matches.player):
            prefetch(run.players, matches.player[seat + AHEAD])
            prefetch(run.players, matches.player[seat + AHEAD + 1])
        if matches.at[k] >= close:
            close_periods(run, rules, matches.at[k], extras)
            close = next_close(run)
        if extras and matches.size[k] != 2:
            contest(run, rules, matches, k, seat, matches.size[k])
            seat += matches.size[k]
        else:
            duel(run, rules, matches, k, seat, extras)
            seat += 2
    close_periods(run, rules, through, extras)


def prefetch(players: Sequence[Player], number: int) -> None:
    """Compiled, this asks the processor to fetch a row that is about to be needed."""


def next_close(run: Run) -> int:
    return run.closes[run.counts[PERIOD]] if run.counts[PERIOD] < len(run.closes) else NO_CLOSE


def close_periods(run: Run, rules: Rules, through: int, extras: bool) -> None:
    """Only those who played are visited. Everyone else ages when next seen."""
    counts = run.counts
    while next_close(run) <= through:
        at = next_close(run)
        counts[PERIOD] += 1
        for position in range(counts[ACTIVE]):
            if position + AHEAD < counts[ACTIVE]:
                prefetch(run.players, run.active[position + AHEAD])
            number = run.active[position]
            update(run, rules, number, CLOSE, at, extras)
            run.players[number].clock = counts[PERIOD]
        counts[ACTIVE] = 0


def duel(run: Run, rules: Rules, matches: Columns, k: int, seat: int, extras: bool) -> None:
    """One against one. It is `contest` without the loops and the sums, and reads each column once."""
    at, a, b = matches.at[k], matches.player[seat], matches.player[seat + 1]
    result = outcome(matches.rank[seat], matches.rank[seat + 1])
    arrive(run, rules, a, at, extras)
    arrive(run, rules, b, at, extras)
    if extras and run.forecasting:
        forecast(run, rules, matches, k, seat, 2)
    take_seat(run, rules, matches, k, seat, a, at, extras)
    take_seat(run, rules, matches, k, seat + 1, b, at, extras)
    face(run, rules, matches, k, seat, seat + 1, a, b, result, extras)
    face(run, rules, matches, k, seat + 1, seat, b, a, 1.0 - result, extras)
    if rules.live:
        update(run, rules, a, LIVE, at, extras)
        update(run, rules, b, LIVE, at, extras)


def contest(run: Run, rules: Rules, matches: Columns, k: int, seat: int, size: int) -> None:
    """Any other match."""
    at = matches.at[k]
    for own in range(seat, seat + size):
        arrive(run, rules, matches.player[own], at, True)
    if run.forecasting:
        forecast(run, rules, matches, k, seat, size)
    for own in range(seat, seat + size):
        take_seat(run, rules, matches, k, own, matches.player[own], at, True)
    face_sides(run, rules, matches, k, seat, size)
    if rules.live:
        for own in range(seat, seat + size):
            update(run, rules, matches.player[own], LIVE, at, True)


def begin(player: Player, number: int, seeds: Sequence[float], rules: Rules) -> None:
    """Step 1: a newcomer's values."""
    mu, variance, drift = rules.initial_mu, rules.initial_variance, rules.initial_drift
    if 3 * number < len(seeds) and not isnan(seeds[3 * number]):
        mu = seeds[3 * number]
        variance = variance if isnan(seeds[3 * number + 1]) else seeds[3 * number + 1]
        drift = drift if isnan(seeds[3 * number + 2]) else seeds[3 * number + 2]
        player.seeded = 1
    player.mu += mu
    player.variance = variance
    player.drift = drift
    player.peak = -inf


def arrive(run: Run, rules: Rules, number: int, at: int, extras: bool) -> None:
    """Bring a player up to the present, once per period or, in live mode, once per match."""
    player = run.players[number]
    if player.pending:
        return
    now = at if rules.live else run.counts[PERIOD]
    if player.matches == 0:
        begin(player, number, run.seeds, rules)
    else:
        # Glicko-1 grows RD as a period opens; Glicko-2 does it in the update.
        ticks = now - player.clock + (1 if rules.algorithm == GLICKO1 and not rules.live else 0)
        player.variance = min(aged(player.variance, player.drift, ticks, rules), rules.max_variance)
    player.clock = now
    player.g = damping(player.variance, rules)
    if not rules.live:
        run.active[run.counts[ACTIVE]] = number
        run.counts[ACTIVE] += 1
    if extras and run.forecasting and (player.matches == 0 or player.last != at):
        opening = run.openings[number]
        opening.mu, opening.variance = player.mu, player.variance


def take_seat(run: Run, rules: Rules, matches: Columns, k: int, seat: int, number: int, at: int, extras: bool) -> None:
    player = run.players[number]
    if player.pending >= rules.max_batch:
        update_early(run, rules, number, at)
    player.pending += 1
    player.matches += 1
    player.last = at
    if extras and player.watched:
        note(run, number, MATCH, at).event = matches.event[k]
    if extras and run.by_seat:
        opening = run.openings[number]
        run.seats[run.counts[SEATS] + seat].earlier = opening.seat
        opening.seat = run.counts[SEATS] + seat


def update_early(run: Run, rules: Rules, number: int, at: int) -> None:
    """The guard max_batch."""
    run.counts[HIT_BATCH] += 1
    update(run, rules, number, BATCH, at, True)
    run.players[number].g = damping(run.players[number].variance, rules)


def face(
    run: Run, rules: Rules, matches: Columns, k: int, seat: int, other_seat: int,
    number: int, other_number: int, result: float, extras: bool,
) -> None:  # fmt: skip
    """One player's half of a duel."""
    player, other = run.players[number], run.players[other_number]
    if not (extras and matches.left[seat]):
        player.wins += result == 1.0
        player.draws += result == 0.5
    weight = matches.weight[k] * matches.share[seat] if extras else 1.0
    compare(
        run, rules, matches, k, seat, other_seat, number, result,
        player.mu, other.mu, other.variance, other.g, 1.0, weight, extras,
    )  # fmt: skip


def face_sides(run: Run, rules: Rules, matches: Columns, k: int, seat: int, size: int) -> None:
    """Each player against each other side."""
    sides = sum_sides(run, matches, seat, size, False)
    weight = matches.weight[k] * field_weight(sides, rules)
    for own_seat in range(seat, seat + size):
        number = matches.player[own_seat]
        player, own = run.players[number], run.sides[matches.side[own_seat]]
        part = matches.share[own_seat] / own.shares
        # Departure: a side with less than one whole player was there for only that much of the match.
        own_weight = weight * min(own.shares, 1.0)
        teammates = max(own.variance - player.variance * part * part, 0.0)
        beaten, tied = matches.left[own_seat], False
        for side in range(sides):
            if side == matches.side[own_seat]:
                continue
            other = run.sides[side]
            g = damping(teammates + other.variance, rules)
            result = outcome(matches.rank[own_seat], matches.rank[other.seat])
            compare(
                run, rules, matches, k, own_seat, other.seat, number, result,
                own.mu, other.mu, other.variance, g, part, own_weight, True,
            )  # fmt: skip
            beaten |= result == 0.0
            tied |= result == 0.5
        player.wins += not beaten and not tied
        player.draws += not beaten and tied
        player.teammates += own.players - 1


def compare(
    run: Run, rules: Rules, matches: Columns, k: int, seat: int, other_seat: int, number: int, result: float,
    mu: float, other_mu: float, other_variance: float, g: float, part: float, weight: float, extras: bool,
) -> None:  # fmt: skip
    """Steps 3 and 4 for one player against one side. The player is `part` of their own side."""
    player = run.players[number]
    gap = mu - other_mu
    if rules.advantage:
        gap += edge(matches.side[seat], matches.side[other_seat], matches.favoured[k], rules)
    score, stretch = result, 1.0
    if extras and rules.margin_scale and not isnan(matches.score[seat] - matches.score[other_seat]):
        # Departure: the margin takes the place of the result, on a scale that may be wider than the ratings'.
        stretch = rules.margin_stretch
        ahead = margin(result, matches.score[seat], matches.score[other_seat], rules)
        score = logistic(ahead / (rules.margin_scale * stretch))
        expected = logistic(g * gap / stretch)
    else:
        expected = logistic(g * gap)
    if extras and matches.left[seat] and stretch * (score - expected) >= -logistic(g * gap):
        # Departure: a leaver has lost. Their side's margin counts only where it costs them more than that.
        expected, score, stretch = logistic(g * gap), 0.0, 1.0
    information = weight * (g * part) * (g * part) * expected * (1.0 - expected)
    surprise = weight * (g * part) * (score - expected) * stretch
    player.information += information
    player.surprise += surprise
    if extras and run.by_seat:
        run.seats[run.counts[SEATS] + seat].surprise += surprise
    if extras and player.watched:
        step = note(run, number, PAIR, matches.at[k])
        step.side, step.other_mu, step.other_variance = matches.side[other_seat], other_mu, other_variance
        step.gap, step.g, step.expected, step.score, step.weight = gap, g, expected, score, weight
        step.stretch, step.information, step.surprise = stretch, information, surprise


def update(run: Run, rules: Rules, number: int, occasion: int, at: int, extras: bool) -> None:
    """Steps 5 to 7, then the guards."""
    player = run.players[number]
    information, surprise = player.information, player.surprise
    solved = next_drift(player.drift, player.variance, information, surprise, rules)
    drift = min(solved, rules.max_drift) if rules.algorithm == GLICKO2 else solved
    prior = player.variance
    if rules.algorithm == GLICKO2 and not rules.live and not player.updated:
        prior += drift
    posterior = prior / (1.0 + prior * information)
    gain = rules.k if rules.algorithm == ELO else posterior
    change = max(min(gain * surprise, rules.max_change), -rules.max_change)
    variance = max(min(posterior, rules.max_variance), rules.min_variance)
    if drift != solved:
        run.counts[HIT_VOLATILITY] += 1
    if change != gain * surprise:
        run.counts[HIT_CHANGE] += 1
    if variance != posterior and rules.algorithm != ELO:
        run.counts[HIT_MIN_RD if variance > posterior else HIT_MAX_RD] += 1
    learning = learned(player, player.matches - player.pending, player.matches, rules) if extras else 0.0
    mu = player.mu + change + learning if extras else player.mu + change
    if extras and run.by_seat:
        settle_seats(run, rules, number, gain if change == gain * surprise else change / surprise)
    if extras and player.watched:
        step = note(run, number, occasion, at)
        step.information, step.surprise, step.solved_drift = information, surprise, solved
        step.prior, step.posterior, step.gain, step.learned = prior, posterior, gain, learning
        step.new_mu, step.new_variance, step.new_drift = mu, variance, drift
    player.mu, player.variance, player.drift = mu, variance, drift
    player.information = player.surprise = 0.0
    player.pending = 0
    player.updated = int(occasion == BATCH)
    if occasion != BATCH:
        player.peak = max(player.peak, player.mu)


def note(run: Run, number: int, kind: int, at: int) -> Step:
    player, step = run.players[number], run.steps[run.counts[STEPS]]
    run.counts[STEPS] += 1
    step.player, step.kind, step.at = number, kind, at
    step.mu, step.variance, step.drift = player.mu, player.variance, player.drift
    return step
