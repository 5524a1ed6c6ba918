import random
from datetime import date, datetime, timedelta
from math import exp, log, pi, sqrt

import pytest
from rating_ledger.ledger import times
from rating_ledger.projections import InvalidError, RatingLedger

COIN = log(2)


def chance(gap, *rds):
    """The forecast, written out from the rules."""
    scale = 400 / log(10)
    return 1 / (1 + exp(-gap / scale / sqrt(1 + 3 * sum((rd / scale) ** 2 for rd in rds) / pi**2)))


def test_scores_of_three_seeded_games(new):
    ledger = new()
    ledger.seed("ann", rating=1700, rd=80)
    ledger.seed("bo", rating=1500, rd=120)
    ledger.record(["ann", "bo"], at="2026-03-02")
    ledger.record(["ann", "bo"], at="2026-03-03", ranks=[1, 1])
    ledger.record(["bo", "ann"], at="2026-03-04")
    p = chance(200, 80, 120)

    result = ledger.evaluate()

    assert result.matches == 3
    assert result.log_loss == pytest.approx(-(log(p) + log(1 - p)) / 2)
    assert result.brier == pytest.approx(((1 - p) ** 2 + (p - 0.5) ** 2 + p**2) / 3)
    assert result.accuracy == 0.5
    assert (result.coin.log_loss, result.coin.brier) == pytest.approx((COIN, 0.5 / 3))
    assert result.elo.log_loss == pytest.approx(-(log(chance(200)) + log(chance(-200))) / 2)
    (only,) = result.calibration
    assert only.low <= p < only.high
    assert (only.matches, only.expected, only.observed) == pytest.approx((3, p, 0.5))


def test_each_match_weighs_the_same_however_many_sides(new):
    ledger = new(advantage=50, margin_scale=2)
    for name, rating in {"ann": 1700, "bo": 1500, "cy": 1600}.items():
        ledger.seed(name, rating=rating, rd=100)
    ledger.record(["ann", "bo", "cy"], at="2026-03-02")
    ledger.record([["ann", "bo"], "cy"], at="2026-03-03", scores=[1, 0], advantage_to=2)
    race = -sum(log(chance(gap, 100, 100)) for gap in (200, 100, -100)) / 3
    doubles = -log(chance(-50, 50, 50, 100))  # against the result, not the margin

    result = ledger.evaluate()

    assert result.log_loss == pytest.approx((race + doubles) / 2)
    assert result.accuracy == pytest.approx((2 / 3 + 0) / 2)
    assert sum(item.matches for item in result.calibration) == pytest.approx(2)


def test_a_certain_forecast_that_fails_costs_a_finite_amount(new):
    ledger = new(algorithm="elo")
    ledger.seed("ann", rating=90_000)
    ledger.record(["bo", "ann"], at="2026-03-02")
    assert ledger.evaluate().log_loss == pytest.approx(-log(1e-9))


@pytest.mark.parametrize(
    "settings",
    [{}, {"max_batch": 1}, {"mode": "live"}, {"algorithm": "glicko1"}, {"algorithm": "elo", "mode": "live"}],
    ids=str,
)
def test_no_forecast_sees_its_own_or_a_later_result(new, settings):
    """A forecast p costs -ln p if the side wins and -ln(1 - p) if it loses. The two add up to certainty only
    if p is the same whatever this match, the others of its period or instant, and later ones came to."""
    rng, monday = random.Random(1), datetime(2026, 3, 2)
    past = [(rng.sample("abcd", 2), monday - timedelta(days=day)) for day in range(20, 0, -1)]
    at = monday + timedelta(days=2)
    hidden = at if settings.get("mode") == "live" else monday

    def chance_of(winner, loser):
        ledger = new(**settings)
        with ledger.batch():
            for sides, when in past:
                ledger.record(sides, at=when)
            for when in (hidden, hidden, at):
                ledger.record([winner, loser], at=when)
            for day in range(1, 9):
                ledger.record([winner, loser], at=at + timedelta(days=day))
        result = ledger.evaluate(start=hidden, as_of=at)
        assert result.matches == 3
        whole, later = ledger.evaluate(start=hidden), ledger.evaluate(start=at + timedelta(hours=1))
        assert whole.log_loss * 11 - later.log_loss * 8 == pytest.approx(result.log_loss * 3)
        return exp(-result.log_loss)

    a, b = chance_of("a", "b"), chance_of("b", "a")
    assert a + b == pytest.approx(1, abs=1e-12)
    assert abs(a - 0.5) > 0.01


def test_a_close_that_is_not_on_record_yet_still_counts(new, monkeypatch):
    monkeypatch.setattr(times, "now", lambda: times.from_datetime(datetime.fromisoformat("2026-03-08T20:00Z")))
    ledger = new(algorithm="elo")
    ledger.record(["ann", "bo"], at="2026-03-08")
    ledger.record(["ann", "bo"], at="2026-03-09T09:00")
    assert ledger.status().pools[0].periods == 0
    assert ledger.evaluate(start="2026-03-09").log_loss == pytest.approx(-log(chance(32)))


def test_another_period_or_mode_scores_as_a_ledger_that_had_it(new):
    def filled(**settings):
        ledger, rng = new(**settings), random.Random(2)
        with ledger.batch():
            for day in range(70):
                ledger.record(rng.sample("abcde", 2), at=date(2026, 1, 1) + timedelta(days=day))
        return ledger

    monthly = filled(period="month")
    for other in ({"period": "day"}, {"period": "week", "mode": "live"}, {"period": "year"}):
        assert monthly.evaluate(**other).log_loss == pytest.approx(filled(**other).evaluate().log_loss)


def test_corrections_count_unless_asked_as_known_before(new):
    ledger = new(algorithm="elo", mode="live")
    ledger.record(["bo", "ann"], at="2026-03-02", id="slip")
    before = ledger.record(["ann", "bo"], at="2026-03-03").event
    ledger.amend("slip", ranks=[2, 1], reason="entered backwards")
    assert ledger.evaluate(start="2026-03-03").log_loss == pytest.approx(-log(chance(32)))
    assert ledger.evaluate(start="2026-03-03", known_at=before).log_loss == pytest.approx(-log(chance(-32)))


def test_newcomers_and_guards_are_counted(new):
    ledger = new(max_batch=5)
    with ledger.batch():
        for _ in range(12):
            ledger.record(["ann", "bo"], at="2026-03-02")
        ledger.record(["ann", "cy"], at="2026-03-10")
    result = ledger.evaluate()
    assert (result.newcomers.matches, result.established.matches) == (11, 2)
    assert result.guards["max_batch"] == 4  # each player, at their 6th and 11th match
    later = ledger.evaluate(start="2026-03-09")
    assert (later.established, later.guards["max_batch"]) == (None, 0)


def test_nothing_to_score_is_refused(new):
    ledger = new()
    with pytest.raises(InvalidError, match="no matches to forecast"):
        ledger.evaluate()
    ledger.record(["ann", "bo"], at="2026-03-02", ranks=[1, 1])
    assert ledger.evaluate().accuracy is None
    with pytest.raises(InvalidError, match="Give a date up to 2026-03-02"):
        ledger.evaluate(start="2026-03-03")


def test_a_sweep_tries_every_combination(new):
    ledger = new(algorithm="elo", mode="live")
    ledger.record(["ann", "bo"], at="2026-03-02")
    ledger.record(["ann", "bo"], at="2026-03-03", advantage_to=1)

    sweep = ledger.sweep(k=[10, 20], advantage="0,100", start="2026-03-03")

    assert sweep.own.log_loss == pytest.approx(-log(chance(32)))
    tried = [(k, advantage) for k in (10, 20) for advantage in (0, 100)]
    assert [(v.changes["k"], v.changes["advantage"]) for v in sweep.variants] == tried
    for (k, advantage), variant in zip(tried, sweep.variants, strict=True):
        assert variant.log_loss == pytest.approx(-log(chance(k + advantage)))
        assert variant.players[0].rating == pytest.approx(1500 + k / 2 + k * (1 - chance(k + advantage)))
        assert variant.moved == 2
    with pytest.raises(InvalidError, match="121 combinations"):
        ledger.sweep(k=range(1, 12), advantage=range(11))


# From a separate implementation of the rules.
PUBLIC = {
    ("football.csv", "2016-03-29"): [
        ({}, 0.56245),
        ({"period": "month", "tau": 0.3}, 0.55922),
        ({"mode": "live", "advantage": 100}, 0.54806),
        ({"algorithm": "glicko1", "period": "year", "c": 50}, 0.56305),
    ],
    ("nfl.csv", "2008-10-26"): [
        ({"initial_rd": 210, "initial_volatility": 0.126, "advantage": 70, "margin_scale": 5.6}, 0.62572)
    ],
    ("formula1.csv", "2014-11-09"): [({}, 0.54935)],
}


@pytest.mark.parametrize(("file", "start"), PUBLIC)
def test_log_loss_on_public_results(shared, tmp_path, file, start):
    with RatingLedger.create(tmp_path / "public.db") as ledger:
        ledger.import_files(shared(file))
        for settings, expected in PUBLIC[file, start]:
            assert ledger.evaluate(start=start, **settings).log_loss == pytest.approx(expected, abs=1e-5)
