import random
from datetime import UTC, datetime, timedelta
from math import exp, pi, sqrt

import numpy as np
import pytest
from rating_ledger.projections import InvalidError, NotFoundError

PLAYERS = [f"p{i}" for i in range(12)]
START = datetime(2026, 1, 5, tzinfo=UTC)
SHAPES = [
    ["p0", "p1"],
    ["seeded", "stranger"],
    [["p2", "p3", "stranger"], ["p4"]],
    ["p0", ["p5", "seeded"], "p6", "p7", "stranger", "p8", ["p9", "p10"]],
]


def formula(gap, *rds):
    u = sqrt(sum(rd * rd for rd in rds)) / 173.7178
    return 1 / (1 + exp(-gap / 173.7178 / sqrt(1 + 3 * u * u / pi**2)))


def seeded(ledger, **players):
    for name, (rating, rd) in players.items():
        ledger.seed(name, rating=rating, rd=rd)
    return ledger


def busy(ledger):
    """Two and a half weeks of play, so that the last week is unfinished. Returns the last match's time."""
    rng = random.Random(1)
    with ledger.batch():
        ledger.seed("seeded", rating=1800, rd=90)
        for k in range(60):
            at = START + timedelta(hours=7 * k)
            ledger.record(rng.sample(PLAYERS, rng.choice([2, 2, 3])), at=at)
        ledger.adjust("p0", points=40, at=at - timedelta(hours=1), reason="test")
    return at


@pytest.mark.parametrize("algorithm", ["glicko2", "glicko1", "elo"])
@pytest.mark.parametrize("mode", ["period", "live"])
@pytest.mark.parametrize(("days", "guards"), [(0, {}), (1, {"max_batch": 1, "max_change": 25}), (30, {})])
def test_stakes_are_what_record_answers(new, algorithm, mode, days, guards):
    ledger = new(algorithm=algorithm, mode=mode, advantage=35, margin_scale=2, **guards)
    at = busy(ledger) + timedelta(days=days)
    for sides in SHAPES:
        prediction = ledger.predict(sides, advantage_to=2, newcomers=True, as_of=at if days else None)
        for i, side in enumerate(prediction.sides):
            for outcome, rank in (("win", 1), ("draw", 2), ("loss", 3)):
                if outcome == "draw" and len(sides) > 2:
                    assert {player.draw for player in side.players} == {None}
                    continue
                ranks = [rank if j == i else 2 for j in range(len(sides))]
                recorded = ledger.record(sides, ranks=ranks, advantage_to=2, at=at, dry_run=True)
                changes = {player.player: player.change for player in recorded.players}
                for player in side.players:
                    assert getattr(player, outcome) == pytest.approx(changes[player.player], abs=1e-8)


def test_a_duel_uses_both_deviations(new):
    ledger = seeded(new(), ann=(1400, 80), bo=(1500, 150))
    ann, bo = ledger.predict(["ann", "bo"]).sides
    assert ann.expected == pytest.approx(0.376, abs=5e-4)
    assert bo.expected == pytest.approx(1 - formula(-100, 80, 150))


def test_teams_rounds_and_advantage(new):
    ledger = seeded(new(advantage=50), ann=(1400, 80), bo=(1700, 150), cy=(1500, 60), di=(1650, 200))
    team, cy, _ = ledger.predict([["ann", "bo"], "cy", "di"], advantage_to=2).sides
    assert team.expected == pytest.approx((formula(0, 40, 75, 60) + formula(-100, 40, 75, 200)) / 2)
    assert cy.expected == pytest.approx((0.5 + formula(-100, 60, 200)) / 2)
    assert (team.advantage, cy.advantage) == (False, True)


def test_elo_is_the_textbook_one(new):
    ledger = seeded(new(algorithm="elo"), ann=(1900, None), bo=(1500, None))
    side = ledger.predict(["ann", "bo"]).sides[0]
    assert side.expected == pytest.approx(10 / 11)
    assert (side.players[0].win, side.players[0].loss) == pytest.approx((32 / 11, -320 / 11))
    assert side.players[0].rd is None


def test_quality_is_the_mean_evenness_over_the_true_gap(new):
    ledger = seeded(new(), ann=(1500, 60), bo=(1620, 150))
    true = 1 / (1 + 10 ** (np.random.default_rng(1).normal(120, sqrt(60**2 + 150**2), 200_000) / 400))
    quality, p = ledger.predict(["ann", "bo"]).quality, formula(120, 60, 150)
    assert quality == pytest.approx(4 * p * (1 - p) / sqrt(1 + 3 * (60**2 + 150**2) / (173.7178 * pi) ** 2))
    assert quality == pytest.approx(np.mean(4 * true * (1 - true)), abs=0.03)  # Glickman's g is approximate


def test_an_unfinished_period_shows_only_in_the_preview(new):
    ledger = new()
    ledger.record(["ann", "bo"], at="2026-01-05")
    side = ledger.predict(["ann", "bo"]).sides[0]
    ann, bo = (ledger.rating(name).preview for name in ("ann", "bo"))
    assert (side.expected, side.players[0].rating) == (0.5, 1500)
    assert side.preview == pytest.approx(formula(ann.rating - bo.rating, ann.rd, bo.rd))
    supposed = ledger.predict(["ann", "bo"], as_of="2026-01-12")
    assert "supposes the close of 1 period" in supposed.notes[0]
    ledger.close_periods(at="2026-01-12")
    for closed in (supposed.sides[0], ledger.predict(["ann", "bo"]).sides[0]):
        assert (closed.expected, closed.preview) == (pytest.approx(side.preview), None)


def test_glicko1_opponents_see_the_grown_rd(new):
    ledger = new(algorithm="glicko1", c=100)
    ledger.record(["ann", "bo"], at="2026-01-05")
    ledger.close_periods(at="2026-01-12")
    ann, bo = ledger.ratings(["ann", "bo"])
    expected = formula(ann.rating - bo.rating, ann.rd, 100, bo.rd, 100)
    assert ledger.predict(["ann", "bo"]).sides[0].expected == pytest.approx(expected)


def test_other_moments_and_pools(new):
    ledger = new(mode="live")
    known = ledger.record(["ann", "bo"], at="2026-01-05", id="m").event
    ledger.publish()
    first = ledger.predict(["ann", "bo"]).sides
    ledger.record(["bo", "ann"], at="2026-01-09")
    assert ledger.predict(["ann", "bo"], as_of="2026-01-05T00:00").sides == first
    ledger.void("m", reason="test")
    ledger.add_pool("blitz")
    assert ledger.predict(["ann", "bo"]).sides[0].expected < 0.5 < first[0].expected
    assert ledger.predict(["ann", "bo"], known_at=known).sides == first
    assert ledger.predict(["ann", "bo"], published="2026-01-31").sides == first
    assert ledger.predict(["ann", "bo"], pool="blitz").sides[0].expected == 0.5


def test_unknown_names_are_typos_unless_newcomers_are_expected(new):
    ledger = seeded(new(initial_rating=1200), Annabel=(1700, 50), bo=(1500, 50))
    event = ledger.status().event
    assert ledger.predict([" annabel", "BO"]).sides[0].players[0].player == "Annabel"
    with pytest.raises(NotFoundError, match="Did you mean 'Annabel'"):
        ledger.predict(["Anabel", "bo"])
    prediction = ledger.predict(["annabel", "bo", "cy"], newcomers=True)
    assert prediction.newcomers == ["annabel", "cy"]
    assert [side.players[0].rating for side in prediction.sides] == pytest.approx([1200, 1500, 1200])
    assert ledger.status().event == event


@pytest.mark.parametrize(
    ("sides", "options", "message"),
    [
        (["ann"], {}, "at least 2"),
        ("ann", {}, "as a list"),
        (["ann", []], {}, "at least 1"),
        (["ann", "ANN"], {}, "named twice"),
        (["ann", "anne"], {}, "named twice, also as 'ann'"),
        (["x", "x"], {"newcomers": True}, "named twice"),
        (["ann", "bo"], {"advantage_to": 3}, "from 1 to 2"),
        (["ann", [str(i) for i in range(2000)]], {"newcomers": True}, "at most 2,000 players"),
    ],
)
def test_refusals(new, sides, options, message):
    ledger = seeded(new(), ann=(1500, 50), anne=(1500, 50), bo=(1500, 50))
    ledger.merge("anne", "ann", reason="test")
    with pytest.raises(InvalidError, match=message):
        ledger.predict(sides, **options)
