import itertools
import math
import random
from decimal import Decimal

import model
import numpy as np
import pytest
from pytest import approx
from rating_ledger.ledger.packed import Match, Matches
from rating_ledger.projections.core import Rating, Setup, Table, engine, maths, rate, rules

GUARDS = {"min_rd": 30, "max_rd": 350, "max_volatility": 0.12, "max_change": 700, "max_batch": 20}


def test_glickmans_example_without_a_ledger():
    before = {"p": Rating(1500, 200), "a": Rating(1400, 30), "b": Rating(1550, 100), "c": Rating(1700, 300)}
    after = rate(before | {"idle": Rating(1500, 200)}, [("p", "a", 1), ("p", "b", 0), ("p", "c", 0)])
    assert after["p"] == approx((1464.06, 151.52, 0.05999), abs=0.01)
    assert after["idle"] == approx((1500, math.hypot(200, 0.06 * 173.7178), 0.06))


@pytest.mark.parametrize("game", [("a", "a", 1), ("a", "b", 2), ("a", "b", math.nan)])
def test_rate_refuses_what_is_no_game(game):
    with pytest.raises(ValueError, match="two players and a score"):
        rate({}, [game])


def test_the_quick_step_finds_the_papers_root():
    chance, plain = random.Random(1), rules()
    for _ in range(20_000):
        tau, sigma, phi = (10 ** chance.uniform(*span) for span in ((-2, 0.7), (-3, 0), (-2, 0.4)))
        information = 10 ** chance.uniform(-8, 2)
        surprise = chance.choice([chance.gauss(0, information**0.5), chance.uniform(-3, 3)])
        paper = model.volatility(model.Player(0, phi, sigma, None, info=information, surprise=surprise), tau)
        ours = maths.next_drift(sigma**2, phi**2, information, surprise, plain._replace(tau=tau))
        assert math.log(ours) == approx(math.log(paper**2), abs=1.1e-6)


def test_the_logistic_is_exact_to_within_rounding():
    chance = random.Random(1)
    edges = [sign * math.nextafter(12, to) for sign in (-1, 1) for to in (0, 12, 13)]
    for x in [*edges, *(chance.uniform(-14, 14) for _ in range(5000))]:
        assert maths.logistic(x) == approx(float(1 / (1 + Decimal(-x).exp())), rel=6e-16, abs=0)
    assert [maths.logistic(x) for x in (0.0, math.inf)] == [0.5, 1]


def timed(live, **settings):
    """Rules for period mode, or for live mode with periods of so many ticks."""
    return rules(**settings)._replace(live=bool(live), per_tick=1 / (live or 1))


def mixed(chance, count):
    for at in range(count):
        sizes = chance.choice([[1, 1], [1, 1], [2, 3], [1, 1, 1, 1]])
        seats = iter(chance.sample(range(12), sum(sizes)))
        scores = [chance.randrange(3) for _ in sizes]
        sides = [[next(seats) for _ in range(size)] for size in sizes]
        yield Match(at, sides, [3 - score for score in scores], scores, chance.randrange(-1, 2), at)


@pytest.mark.parametrize("algorithm", ["glicko2", "glicko1", "elo"])
@pytest.mark.parametrize("live", [None, 50.0])
def test_compiled_and_plain_python_agree(monkeypatch, algorithm, live):
    matches = Matches.of(list(mixed(random.Random(2), 400)))
    chosen = timed(live, algorithm=algorithm, c=20, k=24, advantage=50, margin_scale=2, **GUARDS)
    tables = []
    for threshold in (math.inf, 0):
        monkeypatch.setattr(engine, "_compiled", None)
        monkeypatch.setattr(engine, "WORTH_LOADING", threshold)
        monkeypatch.setattr(engine, "WORTH_COMPILING", threshold)
        tables.append(table := Table())
        table.reserve(12)
        table.play(Setup(chosen, np.arange(100, 100 if live else 500, 100)), matches, 500)
    assert engine._compiled
    for name in tables[0].players.dtype.names:
        assert tables[0].players[name] == approx(tables[1].players[name], rel=1e-12, abs=1e-12)


@pytest.mark.parametrize(("tau", "guards", "live"), list(itertools.product([0.01, 5], [{}, GUARDS], [None, 40.0])))
def test_300_000_coin_flips_stay_finite(tau, guards, live):
    count = 300_000
    won = np.random.default_rng(3).integers(0, 2, count)
    flips = Matches.of([Match(0, [[0], [1]], [1, 2])]).take(np.zeros(count, int))
    flips.at[:], flips.rank[:] = np.arange(count), np.column_stack([won, 1 - won]).ravel()
    table = Table()
    table.reserve(2)
    closes = np.arange(1, 1 if live else count + 501, 500)
    table.play(Setup(timed(live, tau=tau, **guards), closes), flips, count + 1)
    assert all(np.isfinite(table.players[name]).all() for name in ("mu", "variance", "drift"))
    assert not guards or abs(table.players["mu"][0] - table.players["mu"][1]) < 3


@pytest.mark.parametrize("mode", ["period", "live"])
@pytest.mark.parametrize("tau", [0.01, 5])
def test_the_most_extreme_input_that_is_accepted_stays_finite(new, mode, tau):
    ledger = new(mode=mode, tau=tau, no_guards=True, margin_scale=5e-324, advantage=1e6, period="day")
    seeds = list(itertools.product([-1e6, 1500, 1e6], [5e-324, 1e-3, 1e6], [5e-324, 1e-160, 100]))
    chance = random.Random(4)
    with ledger.batch():
        for number, seed in enumerate(seeds):
            ledger.seed(f"p{number}", *seed)
        for day in range(600):
            sides = [f"p{number}" for number in chance.sample(range(len(seeds)), chance.choice([2, 2, 3]))]
            scores = chance.choice([None, [1e15, -1e14, -1e15][: len(sides)]])
            ledger.record(sides, scores=scores, advantage_to=chance.choice([None, 2]), at=f"2024-01-{day // 20 + 1:02}")
    ledger.close_periods()
    for row in ledger.leaderboard().players:
        assert math.isfinite(row.rating + row.rd + row.volatility)
        told = ledger.explain(row.player, steps=True)
        assert all(math.isfinite(value) for update in told.steps for value in update.values())
