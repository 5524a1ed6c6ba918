"""The one loop that rates matches. Replays, previews, explanations, forecasts and tuning all run it.

It is plain Python that numba can compile, so it allocates nothing and keeps its state in a Run.
"""

from collections.abc import Sequence
from math import inf, isnan

from .maths import aged, chance, damping, edge, field_weight, logistic, next_drift, outcome, with_margin
from .model import (
    ACTIVE,
    BATCH,
    CLOSE,
    ELO,
    FORECASTS,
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
    STEPS,
    Columns,
    Player,
    Rules,
    Run,
    Step,
)

# Each side's slots in Run.sums: mean μ, the variance of that mean, first seat and number of players.
MEAN, VARIANCE, FIRST, COUNT = range(4)
AHEAD = 12  # seats


def play(run: Run, rules: Rules, matches: Columns, through: int) -> None:
    """Rate the matches, closing periods on the way, then close those that end by `through`."""
    seat = 0
    for k in range(len(matches.at)):
        for ahead in range(seat + AHEAD, min(seat + AHEAD + 2, len(matches.player))):
            prefetch(run.players, matches.player[ahead])
        close_periods(run, rules, matches.at[k])
        # The literal lets the compiler unroll a duel, so that the general shape costs it nothing.
        if matches.size[k] == 2:
            play_match(run, rules, matches, k, seat, 2)
        else:
            play_match(run, rules, matches, k, seat, matches.size[k])
        seat += matches.size[k]
    close_periods(run, rules, through)


def prefetch(players: Sequence[Player], number: int) -> None:
    """Compiled, this asks the processor to fetch a row that is about to be needed."""


def close_periods(run: Run, rules: Rules, through: int) -> None:
    """Only those who played are visited. Everyone else ages when next seen."""
    counts = run.counts
    while counts[PERIOD] < len(run.closes) and run.closes[counts[PERIOD]] <= through:
        at = run.closes[counts[PERIOD]]
        counts[PERIOD] += 1
        for position in range(counts[ACTIVE]):
            number = run.active[position]
            update(run, rules, number, CLOSE, at)
            run.players[number].clock = counts[PERIOD]
        counts[ACTIVE] = 0


def play_match(run: Run, rules: Rules, matches: Columns, k: int, seat: int, size: int) -> None:
    at = matches.at[k]
    for offset in range(size):
        arrive(run, rules, matches.player[seat + offset], at)
    if len(run.opening):
        forecast(run, rules, matches, k, seat, size)
    for offset in range(size):
        number = matches.player[seat + offset]
        player = run.players[number]
        if player.pending >= rules.max_batch:
            run.counts[HIT_BATCH] += 1
            update(run, rules, number, BATCH, at)
            player.g = damping(player.variance, rules)
        player.pending += 1
        player.matches += 1
        player.last = at
        if player.watched:
            note(run, number, MATCH, at).event = matches.event[k]
    if size == 2:
        duel(run, rules, matches, k, seat, seat + 1)
        duel(run, rules, matches, k, seat + 1, seat)
    else:
        contest(run, rules, matches, k, seat, size)
    if rules.live:
        for offset in range(size):
            update(run, rules, matches.player[seat + offset], LIVE, at)


def begin(player: Player, number: int, seeds: Sequence[float], rules: Rules) -> None:
    """Step 1: a newcomer's values."""
    mu, variance, drift = rules.initial_mu, rules.initial_variance, rules.initial_drift
    if 3 * number < len(seeds) and not isnan(seeds[3 * number]):
        mu = seeds[3 * number]
        variance = variance if isnan(seeds[3 * number + 1]) else seeds[3 * number + 1]
        drift = drift if isnan(seeds[3 * number + 2]) else seeds[3 * number + 2]
    player.mu += mu
    player.variance = variance
    player.drift = drift
    player.peak = -inf


def arrive(run: Run, rules: Rules, number: int, at: int) -> None:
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
    if len(run.opening) and (player.matches == 0 or player.last != at):
        run.opening[2 * number] = player.mu
        run.opening[2 * number + 1] = player.variance


def duel(run: Run, rules: Rules, matches: Columns, k: int, seat: int, other_seat: int) -> None:
    """One player's half of a match of one against one."""
    player, other = run.players[matches.player[seat]], run.players[matches.player[other_seat]]
    compare(run, rules, matches, k, seat, other_seat, player.mu, other.mu, other.variance, other.g, 1.0, 1.0)
    player.wins += matches.rank[seat] < matches.rank[other_seat]
    player.draws += matches.rank[seat] == matches.rank[other_seat]


def contest(run: Run, rules: Rules, matches: Columns, k: int, seat: int, size: int) -> None:
    """Any other match: each player against each other side."""
    sums = run.sums
    sides = sum_sides(run, matches, seat, size, False)
    weight = field_weight(sides, rules)
    for own_seat in range(seat, seat + size):
        player = run.players[matches.player[own_seat]]
        own = 4 * matches.side[own_seat]
        part = 1.0 / sums[own + COUNT]
        teammates = max(sums[own + VARIANCE] - player.variance * part * part, 0.0)
        beaten = tied = False
        for other in range(0, 4 * sides, 4):
            if other == own:
                continue
            other_seat = int(sums[other + FIRST])
            g = damping(teammates + sums[other + VARIANCE], rules)
            compare(
                run, rules, matches, k, own_seat, other_seat,
                sums[own + MEAN], sums[other + MEAN], sums[other + VARIANCE], g, part, weight,
            )  # fmt: skip
            beaten |= matches.rank[other_seat] < matches.rank[own_seat]
            tied |= matches.rank[other_seat] == matches.rank[own_seat]
        player.wins += not beaten and not tied
        player.draws += not beaten and tied
        player.teammates += int(sums[own + COUNT]) - 1


def sum_sides(run: Run, matches: Columns, seat: int, size: int, opening: bool) -> int:
    """Fill Run.sums from the players' present or opening values, and return the number of sides."""
    sides, first = 0, seat
    mu = variance = 0.0
    for i in range(seat, seat + size):
        number = matches.player[i]
        mu += run.opening[2 * number] if opening else run.players[number].mu
        variance += run.opening[2 * number + 1] if opening else run.players[number].variance
        if i + 1 == seat + size or matches.side[i + 1] != matches.side[i]:
            count = i + 1.0 - first
            run.sums[4 * sides + MEAN] = mu / count
            run.sums[4 * sides + VARIANCE] = variance / (count * count)
            run.sums[4 * sides + FIRST] = float(first)
            run.sums[4 * sides + COUNT] = count
            sides, first = sides + 1, i + 1
            mu = variance = 0.0
    return sides


def compare(
    run: Run, rules: Rules, matches: Columns, k: int, seat: int, other_seat: int,
    mu: float, other_mu: float, other_variance: float, g: float, part: float, weight: float,
) -> None:  # fmt: skip
    """Steps 3 and 4 for one player against one side. The player is `part` of their own side."""
    number = matches.player[seat]
    player = run.players[number]
    gap = mu - other_mu
    if rules.advantage:
        gap += edge(matches.side[seat], matches.side[other_seat], matches.favoured[k], rules)
    expected = logistic(g * gap)
    score = outcome(matches.rank[seat], matches.rank[other_seat])
    if rules.margin_scale:
        score = with_margin(score, matches.score[seat], matches.score[other_seat], rules)
    information = weight * (g * part) * (g * part) * expected * (1.0 - expected)
    surprise = weight * (g * part) * (score - expected)
    player.information += information
    player.surprise += surprise
    if player.watched:
        step = note(run, number, PAIR, matches.at[k])
        step.side, step.other_mu, step.other_variance = matches.side[other_seat], other_mu, other_variance
        step.gap, step.g, step.expected, step.score, step.weight = gap, g, expected, score, weight
        step.information, step.surprise = information, surprise


def update(run: Run, rules: Rules, number: int, occasion: int, at: int) -> None:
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
    if player.watched:
        step = note(run, number, occasion, at)
        step.information, step.surprise, step.solved_drift = information, surprise, solved
        step.prior, step.posterior, step.gain = prior, posterior, gain
        step.new_mu, step.new_variance, step.new_drift = player.mu + change, variance, drift
    player.mu += change
    player.variance, player.drift = variance, drift
    player.information = player.surprise = 0.0
    player.pending = 0
    player.updated = int(occasion == BATCH)
    if occasion != BATCH:
        player.peak = max(player.peak, player.mu)


def forecast(run: Run, rules: Rules, matches: Columns, k: int, seat: int, size: int) -> None:
    """Record each pair of sides' chance, from values that no result of this period or instant has touched."""
    sums = run.sums
    sides = sum_sides(run, matches, seat, size, True)
    for side in range(sides):
        for other in range(side + 1, sides):
            a, b = 4 * side, 4 * other
            gap = sums[a + MEAN] - sums[b + MEAN] + edge(side, other, matches.favoured[k], rules)
            slot = 3 * run.counts[FORECASTS]
            run.counts[FORECASTS] += 1
            run.forecasts[slot] = float(k)
            run.forecasts[slot + 1] = chance(gap, sums[a + VARIANCE] + sums[b + VARIANCE], rules)
            run.forecasts[slot + 2] = outcome(matches.rank[int(sums[a + FIRST])], matches.rank[int(sums[b + FIRST])])


def note(run: Run, number: int, kind: int, at: int) -> Step:
    player, step = run.players[number], run.steps[run.counts[STEPS]]
    run.counts[STEPS] += 1
    step.player, step.kind, step.at = number, kind, at
    step.mu, step.variance, step.drift = player.mu, player.variance, player.drift
    return step
