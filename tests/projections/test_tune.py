from datetime import date, timedelta
from math import log, nan

import numpy as np
import pytest
from rating_ledger.projections import InvalidError
from rating_ledger.projections.tuning import search, verdict

FIRST = date(2020, 1, 6)


def week(number):
    return FIRST + timedelta(weeks=number)


@pytest.fixture
def league(new, tmp_path):
    """Players of fixed skill. `advantage` gives the home side's real one in each week."""

    def make(advantage, weeks=60, games=100, seed=1, **settings):
        rng, lines = np.random.default_rng(seed), ["date,home_team,away_team,result"]
        skill = rng.normal(0, 200, 40)
        for number in range(weeks):
            home = rng.integers(40, size=games)
            away = (home + rng.integers(1, 40, size=games)) % 40
            won = rng.logistic(skill[home] - skill[away] + advantage(number), 400 / log(10)) > 0
            lines += [f"{week(number)},p{h},p{a},{w:d}" for h, a, w in zip(home, away, won.tolist(), strict=True)]
        (tmp_path / "league.csv").write_text("\n".join(lines))
        ledger = new(**settings)
        ledger.import_files(tmp_path / "league.csv")
        return ledger

    return make


@pytest.mark.parametrize("settings", [{}, {"algorithm": "glicko1", "mode": "live"}, {"algorithm": "elo"}], ids=str)
def test_a_planted_advantage_is_recovered(league, settings):
    ledger = league(lambda _: 80, **settings)
    event, calls = ledger.status().event, []
    ledger.progress = lambda *call: calls.append(call)

    tuning = ledger.tune()

    assert tuning.recommended
    assert tuning.settings.advantage == pytest.approx(80, abs=15)
    assert tuning.effects[0].setting == "advantage"
    assert (tuning.fitted, tuning.holdout_from.date(), tuning.gain.periods) == (4800, week(48), 12)
    assert not {"margin_scale", "field_damping"} & {effect.setting for effect in tuning.effects}
    assert ledger.status().event == event
    searching = [call for call in calls if call[0] == "Searching"]
    assert len(searching) > 10 and searching[-1][1] == searching[-1][2]
    assert ledger.tune() == tuning


def test_the_holdout_figures_are_what_adopting_gives(league):
    ledger = league(lambda _: 80)
    tuning = ledger.tune()
    assert ledger.evaluate(start=week(48)).log_loss == pytest.approx(tuning.current.log_loss)
    ledger.configure(start=week(48), **tuning.adoptable())
    assert ledger.evaluate(start=week(48)).log_loss == pytest.approx(tuning.going_forward.log_loss)
    assert not ledger.tune().recommended  # it judges the settings now in force
    ledger.configure(start="start", **tuning.adoptable())
    assert ledger.evaluate(start=week(48)).log_loss == pytest.approx(tuning.tuned.log_loss)


def test_the_figures_can_be_had_again_after_settings_changed_on_the_way(league):
    ledger = league(lambda _: 80)
    ledger.configure(start=week(52), initial_rd=120, max_change=300)
    tuning = ledger.tune(keep="initial_rd")
    assert tuning.recommended and "Current supposes initial_rd 120, max_change 300 all along" in tuning.notes[0]
    for row in (tuning.current, tuning.tuned):
        assert ledger.evaluate(start=week(48), **row.changes).log_loss == pytest.approx(row.log_loss)
    ledger.configure(start="start", **tuning.adoptable())
    assert ledger.evaluate(start=week(48)).log_loss == pytest.approx(tuning.tuned.log_loss)


def test_the_holdout_can_veto_settings_but_never_shapes_them(league):
    steady = league(lambda _: 80).tune()
    reversed_later = league(lambda number: 80 if number < 48 else -80).tune()
    assert (reversed_later.changes, reversed_later.effects) == (steady.changes, steady.effects)
    assert (reversed_later.verdict, reversed_later.settings.advantage) == ("worse", 0)


def test_no_change_is_recommended_for_noise(league):
    tuning = league(lambda _: 0, weeks=30, games=30, initial_rd=200, initial_volatility=0.01).tune()
    assert tuning.changes
    assert tuning.verdict == "noise"
    assert tuning.settings == tuning.current.settings


@pytest.mark.parametrize(("weeks", "games"), [(2, 1), (20, 10), (4, 300)])
def test_no_change_is_recommended_on_too_few_matches_or_periods(league, weeks, games):
    tuning = league(lambda _: 300, weeks, games).tune()
    assert (tuning.verdict, tuning.settings.advantage) == ("too few", 0)


def test_the_interval_holds_the_truth_when_matches_of_a_period_move_together(monkeypatch):
    monkeypatch.setattr(verdict, "_RESAMPLES", 100)
    rng, at = np.random.default_rng(3), np.repeat(np.arange(5), 50)
    gains = [
        verdict.gain(rng.normal(size=5)[at] + rng.normal(size=250), at, np.arange(1, 6), live=False) for _ in range(300)
    ]
    assert 0.91 < np.mean([gain.low < 0 < gain.high for gain in gains]) < 0.99


def test_diverging_candidates_do_not_stop_the_search(league, monkeypatch):
    real, failed = search.log_loss, set()

    def fragile(history, after, through):
        if history.settings.initial_volatility > 0.1:
            failed.add("overflow")
            raise OverflowError
        if history.settings.advantage > 120:
            failed.add("nan")
            return nan
        return real(history, after, through)

    monkeypatch.setattr(search, "log_loss", fragile)
    assert league(lambda _: 80).tune().settings.advantage == pytest.approx(80, abs=15)
    assert failed == {"overflow", "nan"}


def test_what_it_finds_respects_guards_seeds_and_keep(league):
    ledger = league(lambda _: 80, initial_volatility=0.3, max_rd=400)
    ledger.seed("p0", rating=1500, rd=100, volatility=0.4)
    tuning = ledger.tune(keep="initial-rd")
    assert tuning.settings.initial_volatility == 0.2  # lower would fit better, but put the seed above its cap
    assert tuning.changes.keys() <= {"advantage", "initial_volatility", "tau"}
    ledger.configure(start="start", **tuning.adoptable())


def test_on_request_it_finds_a_better_period(league):
    ledger = league(lambda _: 0, weeks=40, period="year")
    assert "period" not in ledger.tune().changes
    tuning = ledger.tune(also="period")
    assert tuning.changes["period"] in ("day", "week")
    assert (len(tuning.shapes), tuning.going_forward) == (5, None)
    assert tuning.tuned.log_loss < tuning.current.log_loss - 0.05


def test_refusals_name_the_way_out(new):
    ledger = new()
    with pytest.raises(InvalidError, match="Add results"):
        ledger.tune()
    ledger.record(["ann", "bo"], at="2026-03-02")
    with pytest.raises(InvalidError, match="several dates"):
        ledger.tune()
    ledger.record(["ann", "bo"], at="2026-03-09")
    with pytest.raises(InvalidError, match="nothing to fit"):
        ledger.tune(holdout_from="2026-03-02")
    with pytest.raises(InvalidError, match="Give a date up to 2026-03-09"):
        ledger.tune(holdout_from="2026-04-01")
    with pytest.raises(InvalidError, match=r"also=\.\.\. takes algorithm, mode, period"):
        ledger.tune(also="timezone")


@pytest.fixture
def circuit(new):
    """Eight newcomers a week, who gain 400 points in all at a pace of 10 matches, and play in games."""
    rng, ledger, skill, played = np.random.default_rng(1), new(mode="live"), [], []
    with ledger.batch():
        for number in range(60):
            skill, played = [*skill, *rng.normal(0, 100, 8)], [*played, *[0] * 8]
            for a, b in rng.permutation(np.arange(len(skill))[-120:]).reshape(-1, 2).tolist():
                gap = skill[a] - skill[b] + 400 * (np.exp(-played[b] / 10) - np.exp(-played[a] / 10))
                won = int(rng.binomial(21, 1 / (1 + 10 ** (-gap / 1600))))
                ranks = [1, 2] if won > 10 else [2, 1]
                ledger.record([f"p{a}", f"p{b}"], ranks=ranks, games=[won, 21 - won], at=week(number))
                played[a], played[b] = played[a] + 1, played[b] + 1
    return ledger


def test_planted_learning_and_games_are_found(circuit):
    assert "ignore the margins of victory and that newcomers may improve" in circuit.evaluate().conclusion
    tuning = circuit.tune()
    assert tuning.recommended
    assert tuning.adoptable()["margin_of"] == "games"
    assert 300 < tuning.settings.learning < 650 and 5 < tuning.settings.learning_matches < 20
    assert tuning.run_in == pytest.approx(tuning.fitted / 3, abs=60)
    kept = circuit.tune(keep=["learning", "margin_of"])
    assert (kept.run_in, kept.changes.keys() & {"learning", "learning_matches", "margin_of"}) == (0, set())


def test_the_other_mode_is_always_tried_and_recommended_only_on_request(circuit):
    circuit.configure(mode="period", period="month", start="start")
    plain, asked = circuit.tune(holdout_from=week(30)), circuit.tune(holdout_from=week(30), also="mode")
    assert (plain.settings.mode, plain.other_mode.mode, asked.settings.mode) == ("period", "live", "live")
    assert (plain.other_mode.changes, plain.other_mode.log_loss) == (asked.changes, asked.tuned.log_loss)
    assert plain.other_mode.gain.log_loss == pytest.approx(plain.tuned.log_loss - asked.tuned.log_loss)
    assert "add also='mode'" in plain.other_mode.summary
    assert asked.other_mode is None


def test_the_conclusion_says_what_to_run(league):
    def conclusion(**settings):
        return ledger.evaluate(**settings).conclusion

    ledger = league(lambda _: 0, weeks=30)
    assert conclusion(initial_rd=200).startswith("These ratings beat Elo by")
    slow = conclusion(initial_rd=30, initial_volatility=0.001)
    assert slow.startswith("Elo does better here")
    assert "tune(also=('algorithm', 'mode'))" in slow
    assert "worse than a coin" in conclusion(algorithm="elo", advantage=900)


def test_nothing_to_score_has_a_reason(new):
    ledger = new()
    for _ in range(3):
        ledger.record(["ann", "bo"], at="2026-03-02")
    assert "All 3 matches are dated 2026-03-02" in ledger.evaluate().conclusion
    with pytest.raises(InvalidError, match="All 3 matches are dated 2026-03-02"):
        ledger.tune()
    ledger.record(["ann", "bo"], at="2026-03-03")
    assert "one period" in ledger.evaluate().conclusion
    assert "one period" in ledger.tune().summary
    assert ledger.evaluate(mode="live").conclusion.startswith("Too few")


@pytest.mark.parametrize(
    ("file", "start", "bar"), [("nfl.csv", "2008-10-26", 0.624), ("football.csv", "2016-03-29", 0.543)]
)
def test_public_results(new, shared, file, start, bar):
    ledger = new()
    ledger.import_files(shared(file))
    tuning = ledger.tune(holdout_from=start, also="mode")
    effects = {effect.setting: effect for effect in tuning.effects}
    assert tuning.recommended
    assert tuning.tuned.log_loss <= bar
    assert effects["tau"].spread < 0.001 < 0.01 < effects["advantage"].gain
    assert "tau" not in tuning.changes
