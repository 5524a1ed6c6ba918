"""Weights, leavers and shares, and the settings for margins and learning. Random histories cover their mixtures."""

from math import exp

import pytest
from histories import figures
from pytest import approx
from rating_ledger.projections import ConflictError, InvalidError

AT = "2026-03-02"
WHY = {"reason": "test"}


def changes(answer):
    return {player.player: player.change for player in answer.players}


def test_a_weight_scales_an_elo_change(new):
    assert changes(new(algorithm="elo").record(["a", "b"], weight=0.5)) == approx({"a": 8, "b": -8})


def test_a_weight_of_two_is_two_matches_of_one_period(new):
    once, twice = new(), new()
    twice.record(["a", "b"], at=AT)
    weighed, repeated = once.record(["a", "b"], at=AT, weight=2), twice.record(["a", "b"], at=AT)
    assert dict(weighed.players[0].after) == approx(dict(repeated.players[0].after))


@pytest.mark.parametrize("sides", [[["a", "b"], ["c", "d"]], ["a", "c"], ["a", "b", "c"]], ids=str)
def test_a_leaver_has_lost_and_nobody_else_is_affected(new, sides):
    last = [len(sides) + 1, *range(2, len(sides) + 1)]
    as_entered, lost = (changes(new(mode="live").record(sides, ranks=ranks)) for ranks in (None, last))
    ledger = new(mode="live")
    assert changes(ledger.record(sides, left=["a"])) == approx(as_entered | {"a": lost["a"]})
    assert (ledger.rating("a").wins, ledger.rating("a").losses) == (0, 1)


@pytest.mark.parametrize("scores", [[1, 0], [30, 0]], ids=str)
def test_leaving_never_softens_a_defeat(new, scores):
    settings = {"mode": "live", "margin_scale": 2, "margin_stretch": 5}
    plain = changes(new(**settings).record([["a", "b"], ["c", "d"]]))
    found = changes(new(**settings).record([["a", "b"], ["c", "d"]], scores=scores, left=["c"]))
    assert found["c"] == approx(min(plain["c"], found["d"]))


def test_a_backfill_and_the_player_they_replace_make_one_player(new):
    ledger = new(algorithm="elo")
    for name, rating in {"quit": 1900, "fill": 1400, "mate": 1400, "x": 1500, "y": 1500}.items():
        ledger.seed(name, rating)
    # (0.4 × 1900 + 0.6 × 1400 + 1400) / 2 is 1500, so the match is even and worth 16 points to each side.
    found = changes(ledger.record([["quit", "fill", "mate"], ["x", "y"]], shares={"quit": 0.4, "fill": 0.6}))
    assert found == approx({"quit": 3.2, "fill": 4.8, "mate": 8, "x": -8, "y": -8})


def test_a_lone_players_share_scales_their_update(new):
    assert changes(new(algorithm="elo").record(["a", "b"], shares={"a": 0.25})) == approx({"a": 4, "b": -16})


@pytest.mark.parametrize("mode", ["live", "period"])
@pytest.mark.parametrize("nothing", [0, 1e-300])
def test_a_share_of_nothing_is_absence(new, mode, nothing):
    listed, unlisted = new(mode=mode, advantage=50), new(mode=mode, advantage=50)
    for ledger in (listed, unlisted):
        ledger.record(["old", "a"], at="2026-01-05")
        ledger.annul("old", start="2026-02-01", **WHY)
    listed.record([["ghost"], ["a", "old"], "b"], shares={"ghost": nothing, "old": nothing}, advantage_to=3, at=AT)
    unlisted.record(["a", "b"], advantage_to=2, at=AT)
    for ledger in (listed, unlisted):
        ledger.close_periods("2026-04-30")
    assert figures(listed.leaderboard()) == figures(unlisted.leaderboard())
    assert listed.head_to_head("old", "b").played == 0
    assert listed.matches("old").matches[0].status == "counted"
    assert [each.why for each in listed.explain("old", as_of=AT).not_counted] == ["Their share of it was 0."]


def test_an_absent_player_keeps_their_own_seat(new):
    ledger = new(mode="live")
    ledger.record([["a", "sub"], "b"], shares={"sub": 0}, at=AT, id="m")
    with pytest.raises(ConflictError, match="twice"):
        ledger.split("a", "sub", match=["m"], **WHY)
    ledger.merge("sub", "a", **WHY)
    before = ledger.rating("a").rating
    ledger.amend("m", at="2026-03-03", **WHY)
    assert ledger.rating("a").rating == before


def test_learning_adds_up_whatever_the_results_and_skips_the_seeded(new):
    ledger = new(algorithm="elo", k=1e-9, learning=300, learning_matches=4, max_change=1, max_batch=2)
    ledger.seed("pro", 1500)
    for day in range(1, 11):
        ledger.record(["pro", "novice"], at=f"2026-03-{day:02}")
    ledger.close_periods("2026-03-31")
    assert [each.rating for each in ledger.ratings(["pro", "novice"])] == approx(
        [1500, 1500 + 300 * (1 - exp(-10 / 4))]
    )
    (line,) = (line for line in ledger.explain("novice", as_of="2026-03-01").lines if line.kind == "learning")
    assert line.change == approx(300 * (1 - exp(-1 / 4)))


def test_a_wide_scale_lets_a_large_margin_go_on_counting(new):
    def points(margin, **settings):
        return changes(new(algorithm="elo", margin_scale=1, **settings).record(["a", "b"], scores=[margin, 0]))["a"]

    assert points(8) == approx(32 * (1 / (1 + exp(-8)) - 0.5))
    assert points(8, margin_stretch=4) == approx(32 * 4 * (1 / (1 + exp(-2)) - 0.5))
    assert [points(margin, margin_stretch=100) for margin in (1, 8)] == approx([8, 64], rel=1e-3)


def test_games_count_only_when_asked_for(new):
    def points(**settings):
        ledger = new(algorithm="elo", margin_scale=2, **settings)
        return changes(ledger.record(["a", "b"], scores=[2, 1], games=[14, 18]))["a"]

    assert points() == approx(32 * (1 / (1 + exp(-1 / 2)) - 0.5))
    assert points(margin_of="games") == approx(32 * (1 / (1 + exp(4 / 2)) - 0.5))


def test_games_go_with_their_result(new):
    ledger = new()
    ledger.record(["a", "b"], games=[12, 3], at=AT, id="m")
    ledger.amend("m", weight=2, **WHY)
    assert [side.games for side in ledger.matches().matches[0].sides] == [12, 3]
    ledger.amend("m", sides=["b", "a"], **WHY)
    assert [side.games for side in ledger.matches().matches[0].sides] == [None, None]
    with pytest.raises(InvalidError, match="2 sides but 3 games"):
        ledger.amend("m", games=[1, 2, 3], **WHY)


def test_the_command_line_takes_and_shows_them(run):
    run("init", "g.db", "--mode", "live", "--margin-scale", 3, "--margin-stretch", 2, "--learning", 100)
    parts = ["--left", "BO", "--share", "bo=0.4", "--share", "ed=0.6", "--weight", 0.5]
    said = "ann + bo + ed beat cy + di 5–2; bo left; bo played 40%; ed played 60%; weight 0.5"
    assert said in run("record", "g.db", "ann+bo+ed", "cy+di", "--scores", "5,2", "--id", "m", *parts).stdout
    assert said in run("matches", "g.db").stdout
    assert said in run("log", "g.db").stdout
    (match,) = run("matches", "g.db", "--json")["matches"]
    assert (match["weight"], match["left"], match["shares"]) == (0.5, ["bo"], {"bo": 0.4, "ed": 0.6})
    assert '{""bo"": 0.4, ""ed"": 0.6}' in run("matches", "g.db", "--csv").stdout
    assert "left, so rated as having lost; played 40%; weight 0.5" in run("explain", "g.db", "bo").stdout
    told = run("explain", "g.db", "ann").stdout
    assert "rated by the margin, on a scale 2 times as wide" in told
    assert "100 points that a newcomer gains" in told

    run("amend", "g.db", "m", "--left", "none", "--share", "none", "--weight", 1, "--reason", "A crash")
    assert run("matches", "g.db", "--json")["matches"][0]["summary"] == "ann + bo + ed beat cy + di 5–2"
    assert "as amended" in run("explain", "g.db", "bo").stdout
    assert "PLAYER=PART" in run("record", "g.db", "ann", "bo", "--share", "bo", status=2).stderr
    assert "is not in it" in run("record", "g.db", "ann", "bo", "--left", "cy", status=1).stderr


def test_an_adjustment_is_not_blamed_on_lost_matches(new):
    ledger = new(algorithm="elo")
    ledger.record(["a", "b"], at=AT)
    ledger.adjust("a", -50, at=AT, **WHY)
    assert ledger.explain("a").answers == ["Winning earned 18.3 points, but an adjustment or a new season took 50.0."]


def test_unequal_points_are_put_down_to_the_rd_that_scaled_them(new):
    ledger = new()
    for rival in "bcdef":
        ledger.record(["a", rival], at=AT)
    theirs, own = (ledger.rating(name).preview.rd for name in "ba")
    assert f"their RD was {theirs:.0f}, against {own:.0f} here" in ledger.explain("a").answers[0]
    ledger.record(["x", "y"], shares={"x": 0.5}, at=AT)
    assert ledger.explain("x").answers == []
