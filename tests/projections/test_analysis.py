"""Forecasts, snapshots, subsets and frames."""

import random
import sqlite3
import tracemalloc
from contextlib import closing
from datetime import date, datetime, timedelta
from math import log

import histories
import numpy as np
import pandas as pd
import polars as pl
import pytest
from histories import NAMES, figures, moment, record
from pytest import approx
from rating_ledger.projections import InvalidError, NotFoundError
from rating_ledger.projections.answers.common import Answer, ListAnswer
from rating_ledger.projections.queries import snapshots

WHY = {"reason": "test"}
MAPS = ["dunes", "docks", "caves"]


def filled(ledger, games):
    with ledger.batch():
        for number, game in games:
            about = {"metadata": {"map": MAPS[number % 3], "ranked": number % 2 == 0}}
            record(ledger, game, id=f"m{number}", tournament="Cup" if number % 5 == 0 else None, **about)
    return ledger


def history(seed, count=60):
    chance = random.Random(seed)
    return chance, histories.settings(chance), list(enumerate(histories.game(chance) for _ in range(count)))


@pytest.mark.parametrize("seed", range(12))
def test_forecasts_agree_with_evaluate_and_account_for_every_point(new, tiny_caches, seed):
    chance, settings, games = history(seed)
    ledger = filled(new(**settings), games)
    supposed, start = histories.tunable(chance), histories.FIRST + timedelta(chance.randrange(30))

    later = ledger.forecasts(start=start, **supposed).to_pandas()
    scored = ledger.evaluate(start=start, **supposed)
    assert later["match"].nunique() == scored.matches
    assert later.groupby("match")["log_loss"].first().mean() == approx(scored.log_loss, abs=1e-12)

    rows = ledger.forecasts().to_pandas()
    present = [(f"m{n}", name) for n, game in games for side in game.attended().sides for name in side]
    assert sorted(zip(rows["match"], rows["player"], strict=True)) == sorted(present)
    for row in ledger.leaderboard().players:
        own = rows[rows["player"] == row.player]
        assert own["rating"].iloc[0] + own["change"].sum() == approx((row.preview or row).rating, abs=1e-8)


@pytest.mark.parametrize("mode", ["live", "period"])
def test_a_forecast_is_what_predict_said_just_before(new, mode):
    chance, ledger, said = random.Random(1), new(mode=mode, advantage=40, timezone="Europe/Oslo"), []
    for number in range(30):
        at = datetime(2026, 3, 20) + timedelta(hours=13 * number)
        sides = chance.choice([[["a"], ["b"]], [["c"], ["a"], ["d"]], [["a", "d"], ["b", "c"]]])
        ranks = [chance.randrange(3) for _ in sides]
        before = ledger.predict(sides, advantage_to=1, newcomers=True, as_of=at)
        match = ledger.record(sides, ranks=ranks, advantage_to=1, at=at).id
        for place, side in enumerate(before.sides):
            result = (sum((ranks[place] < rank) + (ranks[place] == rank) / 2 for rank in ranks) - 0.5) / (
                len(ranks) - 1
            )
            said += [((match, at, p.player, place + 1), [p.rating, p.rd, side.expected, result]) for p in side.players]
    rows = ledger.forecasts().rows
    assert [(row.match, row.at, row.player, row.side) for row in rows] == [which for which, _ in said]
    assert np.array([[r.rating, r.rd, r.expected, r.result] for r in rows]) == approx(np.array([v for _, v in said]))


def test_no_row_sees_a_result_of_its_own_instant(new):
    ledger = new(mode="live", algorithm="elo")
    for at in ("2026-03-02", "2026-03-02", "2026-03-03"):
        ledger.record(["ann", "bo"], at=at)
    ann = ledger.forecasts().to_polars().filter(pl.col("player") == "ann")
    second = 32 / (1 + 10 ** (32 / 400))
    assert ann["rating"].to_list() == approx([1500, 1500, 1516 + second])
    assert ann["change"].to_list()[:2] == approx([16, second])
    assert ann["rd"].null_count() == 3


def test_the_hour_that_repeats_keeps_its_order(new):
    ledger = new(timezone="America/New_York")
    for at in ("05:30", "06:10"):
        ledger.record(["ann", "bo"], at=f"2025-11-02T{at}Z")
    rows = ledger.forecasts().to_pandas()[::2]
    assert rows["at"].dt.strftime("%H:%M").tolist() == ["01:30", "01:10"]
    assert rows["at_utc"].tolist() == [pd.Timestamp("2025-11-02T05:30Z"), pd.Timestamp("2025-11-02T06:10Z")]


def test_a_setting_with_nothing_to_act_on_is_noted(new):
    ledger = new()
    ledger.record(["ann", "bo"], scores=[2, 1])
    assert ledger.evaluate(margin_scale=3).notes == []
    assert ledger.sweep(margin_stretch=[2, 4]).notes == ["margin_stretch changes nothing until margin_scale is set."]
    assert ledger.forecasts(margin_scale=3, margin_of="games", advantage=40).notes == [
        "No match has a side with the advantage, so that setting changes nothing.",
        "No match has games, so the settings for margins change nothing.",
    ]


def test_the_rows_of_public_results_give_the_log_loss(new, shared):
    ledger = new()
    ledger.import_files(shared("football.csv"))
    rows = ledger.forecasts(start="2016-03-29").to_pandas()
    losses = -rows["result"] * np.log(rows["expected"]) - (1 - rows["result"]) * np.log(1 - rows["expected"])
    assert losses.mean() == approx(ledger.evaluate(start="2016-03-29").log_loss, abs=1e-12)
    assert losses.mean() == approx(0.56245, abs=1e-5)


def test_many_sides_take_no_memory_for_their_pairs(new):
    ledger = new()
    with ledger.batch():
        for day in range(1, 6):
            ledger.record([f"p{n}" for n in range(1000)], at=f"2026-03-0{day}")
    ledger.evaluate()  # loading the compiler is not what is measured
    tracemalloc.start()
    loss, peak = ledger.evaluate().log_loss, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert loss < log(2)
    assert peak < 2_000_000  # one number for each of the 2,497,500 pairs would be ten times that


@pytest.mark.parametrize("seed", range(12))
def test_each_snapshot_is_that_days_list(new, tiny_caches, seed):
    chance, settings, games = history(seed)
    ledger = filled(new(**settings), games)
    ledger.seed("unplayed", 1700, 90)
    ledger.hide(NAMES[0], **WHY)
    ledger.season(fraction=0.3, rd=150, at=moment(chance), **WHY)
    for _ in range(4):
        ledger.adjust(chance.choice(NAMES), 70, at=moment(chance), **WHY)
    supposed = chance.choice([{}, histories.tunable(chance), {"period": "day", "mode": "period"}, {"mode": "live"}])
    days = [moment(chance).date() for _ in range(25)]
    listed = [
        (day, row.player, approx((row.rating, row.rd, row.volatility)), row.matches, row.rank)
        for day in sorted(set(days))
        for row in ledger.replay(as_of=day, **supposed).players
        if row.matches or row.player == "unplayed"
    ]
    rows = ledger.snapshots(on=days, **supposed).rows
    assert [(r.as_of, r.player, (r.rating, r.rd, r.volatility), r.matches, r.rank) for r in rows] == listed


def test_which_dates_a_snapshot_is_of(new, monkeypatch):
    ledger = new(mode="live", timezone="Pacific/Auckland")
    assert ledger.snapshots(every="month").to_pandas().shape == (0, 8)
    for at in ("2026-01-31T23:00", "2026-03-15"):
        ledger.record(["ann", "bo"], at=at)

    def days(**options):
        return [str(row.as_of) for row in ledger.snapshots(**options).rows[::2]]

    assert days(every="month") == ["2026-01-31", "2026-02-28", "2026-03-31"]
    assert days(every="month", start="2026-02-01", as_of="2026-04-30") == ["2026-02-28", "2026-03-31", "2026-04-30"]
    assert days(on=pd.date_range("2026-01-30", periods=3)) == ["2026-01-31", "2026-02-01"]
    assert days(on=date(2026, 2, 2)) == ["2026-02-02"]
    monkeypatch.setattr(snapshots, "MOST_ROWS", 50)
    for options, message in [
        ({}, "Say which dates"),
        ({"on": "2026-02-02", "every": "day"}, "Say which dates"),
        ({"every": "fortnight"}, "takes day, week"),
        ({"on": "2026-02-02T19:00"}, "give a date"),
        ({"on": "2026-02-02", "as_of": "2026-03-01"}, "need no range"),
        ({"every": "day"}, "over 50 rows"),
    ]:
        with pytest.raises(InvalidError, match=message):
            ledger.snapshots(**options)


SUBSETS = [
    ({"only": {"map": "dunes"}}, lambda n: n % 3 == 0),
    ({"only": {"map": ["dunes", "docks"], "ranked": True}}, lambda n: n % 3 < 2 and n % 2 == 0),
    ({"without": {"tournament": "cup", "map": "caves"}}, lambda n: n % 5 != 0 and n % 3 != 2),
    (
        {"weigh": {"tournament": {"Cup": 0.5}, "ranked": {"false": 3}}},
        lambda n: (1 if n % 5 else 0.5) * (1 + n % 2 * 2),
    ),
]


@pytest.mark.parametrize("seed", range(16))
def test_a_subset_is_a_fresh_ledger_of_the_same_matches(new, tiny_caches, seed):
    (subset, factor), (chance, settings, games) = SUBSETS[seed % 4], history(seed)
    ledger = filled(new(**settings), games)
    for number, game in chance.sample(games, 8):
        game.at = moment(chance) + timedelta(seconds=1)
        ledger.amend(f"m{number}", at=game.at, **WHY)
    for number, _ in (games.pop() for _ in range(4)):
        ledger.void(f"m{number}", **WHY)
    for number, game in games:
        game.weight *= factor(number)
    fresh = filled(new(**settings), [(number, game) for number, game in games if game.weight])
    own = figures(ledger.leaderboard())

    def listed(board):
        return {row.player: (row.rating, row.rd, row.rank, row.matches, row.pending, row.wins) for row in board.players}

    supposed = chance.choice([{}, {"tau": 0.9}, {"period": "day", "mode": "period"}])
    assert listed(ledger.replay(**subset, **supposed)) == listed(fresh.replay(**supposed))
    assert ledger.replay(**subset).as_of == fresh.leaderboard().as_of
    assert ledger.evaluate(**subset, **supposed).log_loss == approx(fresh.evaluate(**supposed).log_loss)
    assert ledger.sweep(**subset, k=[5, 9]).variants[1].log_loss == approx(fresh.evaluate(k=9).log_loss)
    ours, theirs = (each.to_arrow().drop(["event"]) for each in (ledger.forecasts(**subset), fresh.forecasts()))
    assert ours.equals(theirs)
    day = fresh.leaderboard().as_of.date() - timedelta(1)
    assert ledger.snapshots(on=day, **subset).total == fresh.snapshots(on=day).total
    assert figures(ledger.leaderboard()) == own


def test_a_tournament_is_the_one_that_a_match_is_now_in(new):
    ledger = new()
    ledger.record(["a", "b"], at="2026-03-02", metadata={"tournament": "Cup"}, id="noted")
    with pytest.raises(NotFoundError, match="no tournament 'Cup'"):
        ledger.forecasts(only={"tournament": "Cup"})
    for id, at in [("first", "2025-03-03"), ("moved", "2026-03-03"), ("second", "2026-03-04")]:
        ledger.record(["a", "b"], at=at, tournament="Cup", id=id)
    ledger.amend("moved", tournament="League", **WHY)

    def picked(name):
        return [row.match for row in ledger.forecasts(only={"tournament": name}).rows[::2]]

    assert [picked(name) for name in ("cup", "Cup 2026", "League")] == [["first", "second"], ["second"], ["moved"]]


def test_tune_fits_on_the_subset(new):
    _, _, games = history(1, 90)
    ledger, fresh = filled(new(algorithm="elo"), games), filled(new(algorithm="elo"), games[::3])
    ours, theirs = ledger.tune(only={"map": "dunes"}), fresh.tune()
    assert (ours.changes, ours.fitted, ours.tuned.log_loss) == (theirs.changes, theirs.fitted, theirs.tuned.log_loss)
    assert ours.notes == ["Matches: only map 'dunes'."]


def test_a_sweep_sets_weights_against_the_ledgers_own(new):
    ledger = filled(new(), history(2)[2])
    sweep = ledger.sweep(weigh={"map": {"dunes": 0}})
    assert sweep.own.log_loss == ledger.evaluate().log_loss != sweep.variants[0].log_loss
    assert sweep.variants[0].matches == 60


def test_what_an_erasure_leaves_of_metadata_still_picks_matches(new):
    ledger = new()
    ledger.record(["Ann", "Bo"], metadata={"map": "dunes", "referee": "Cyril Ash"})
    ledger.record(["Cyril Ash", "Bo"])
    ledger.erase("Cyril Ash")
    assert ledger.evaluate(only={"map": "dunes"}).matches == 1


@pytest.mark.parametrize(
    ("subset", "error", "message"),
    [
        ({"without": {"map": "Dune"}}, NotFoundError, "No match has map 'Dune'. Did you mean 'dunes'"),
        ({"without": {"mop": "dunes"}}, NotFoundError, "The fields are: tournament, map, ranked"),
        ({"only": {"tournament": "League"}}, NotFoundError, "no tournament 'League'"),
        ({"only": {"map": "dunes"}, "without": {"map": "dunes"}}, InvalidError, "no matches to forecast. Check only"),
        ({"only": "map=dunes"}, InvalidError, "by field and value"),
        ({"weigh": {"map": "dunes"}}, InvalidError, "Give weights by field and value"),
        ({"weigh": {"map": {"dunes": float("nan")}}}, InvalidError, "from 0 to 100"),
    ],
)
def test_a_subset_that_cannot_be_meant_is_refused(new, subset, error, message):
    with pytest.raises(error, match=message):
        filled(new(), history(3, 6)[2]).evaluate(**subset)


def test_lists_become_frames(new):
    ledger = new(timezone="Europe/Oslo")
    empty = ledger.leaderboard().to_polars()
    ledger.record(["ann", ["bo", "cy"]], at="2026-07-01T19:00", scores=[3, 1], metadata={"map": "dunes"})
    board = ledger.leaderboard()
    assert board.to_polars().schema == empty.schema
    assert board.to_pandas()["preview_rating"].tolist() == [row.preview.rating for row in board.players]
    (match,) = ledger.matches().to_polars().to_dicts()
    assert (match["at"], match["metadata"]) == (datetime(2026, 7, 1, 19), '{"map":"dunes"}')
    assert [[player["name"] for player in side["players"]] for side in match["sides"]] == [["ann"], ["bo", "cy"]]
    answers = [ledger.log(), ledger.history("ann"), ledger.explain("ann"), ledger.status(), ledger.tournaments()]
    for answer in [*answers, ledger.predict(["ann", "bo"]), ledger.sweep(k=[1, 2]), ledger.diff(from_known=2)]:
        assert len(answer.to_pandas()) == len(answer.to_polars()) == len(getattr(answer, answer.list_field))


def test_the_seats_in_sql_cost_no_more_for_having_more_players(new):
    def steps(players):
        ledger, taken = new(), []
        with ledger.batch():
            for number in range(200):
                ledger.record([f"p{number % players}", f"q{number % players}"], at="2026-03-02")
        with closing(sqlite3.connect(ledger.path)) as db:
            db.set_progress_handler(lambda: taken.append(1), 100)
            assert db.execute("SELECT count(*) FROM match_seats").fetchone() == (400,)
        return len(taken)

    assert steps(200) < 1.5 * steps(2)


def descendants(kind):
    return [each for child in kind.__subclasses__() for each in (child, *descendants(child))]


def test_every_list_answer_names_a_list_of_rows():
    named = [kind for kind in descendants(ListAnswer) if hasattr(kind, "list_field")]
    assert len(named) > 20
    for kind in named:
        assert issubclass(kind.model_fields[kind.list_field].annotation.__args__[0], Answer)
        assert kind.model_construct(**{kind.list_field: []}).to_polars().width
