"""Where two paths lead to one figure or one refusal, they agree."""

import math
import os

import pytest
from pytest import approx
from rating_ledger.ledger.packed import Match
from rating_ledger.ledger.settings import Settings
from rating_ledger.projections import ConflictError, InvalidError
from rating_ledger.projections.core import rate, rules


def test_a_prediction_is_the_forecast_that_evaluate_scores(new):
    club = new(algorithm="glicko1", c=200, period="month")
    for day in range(1, 8):
        club.record(["ann", "bo"], at=f"2025-01-0{day}")
    club.close_periods("2025-09-30")
    predicted = club.predict(["ann", "bo"], as_of="2025-10-05").sides[0].expected
    gap = (club.rating("ann").rating - club.rating("bo").rating) / 173.7178
    damping = 1 / math.sqrt(1 + 3 * 2 * (350 / 173.7178) ** 2 / math.pi**2)  # both RDs are at max_rd
    assert predicted == approx(1 / (1 + math.exp(-damping * gap)))
    club.record(["ann", "bo"], at="2025-10-05")
    assert math.exp(-club.evaluate(start="2025-10-01").log_loss) == approx(predicted)


def test_the_bare_maths_has_the_documented_defaults():
    assert rate({}, [("a", "b", 1)], rules(algorithm="elo"))["a"].rating == approx(1516)
    idle = rate({"a": (1500, 100, 0.06)}, [], rules(algorithm="glicko1"))["a"]
    assert idle.rd == approx(math.hypot(100, 10.4))


def test_a_seed_meets_the_guards_of_its_players_first_match_from_a_file_too(new, tmp_path):
    club = new()
    club.record(["ann", "bo"], at="2026-01-05")
    club.close_periods("2026-01-31")
    club.configure(min_rd=60)
    (listed := tmp_path / os.fsdecode(b"caf\xe9.csv")).write_text("name,rating,rd\nbo,1700,40\ncy,1700,40\n")
    club.seed("ann", 1700, 40)
    with pytest.raises(InvalidError, match="RD 40 is below min_rd 60"):
        club.seed("cy", 1700, 40)
    answer = club.seed_file(listed, skip_invalid=True)
    assert (answer.imported, [row.line for row in answer.left_out], club.knows("cy")) == (1, [3], False)
    assert "RD 40 is below min_rd 60" in answer.left_out[0].reason


@pytest.mark.parametrize("name", sorted(Settings.model_fields.keys() - {"timezone", "provisional_rd"}))
def test_every_setting_but_those_of_calendars_and_lists_reaches_the_maths(name):
    words = {"algorithm": "elo", "mode": "period", "period": "day", "margin_of": "games"}
    other = words.get(name) or {"initial_volatility": 0.05, "max_rd": 400, "field_damping": 0.5}.get(name, 2)
    assert rules(**{"mode": "live", name: other}) != rules(mode="live")


@pytest.mark.parametrize("detail", sorted(set(Match._fields) - {"event", "day"}))
def test_every_detail_of_a_match_is_compared_by_a_retry_and_can_be_amended(new, detail):
    """A new field of Match has no line here, and so fails until both know of it."""
    other = {
        "at": {"at": "2026-03-03"},
        "sides": {"sides": ["ann", "cy"]},
        "ranks": {"ranks": [1, 1]},
        "scores": {"scores": [2, 1]},
        "favoured": {"advantage_to": 2},
        "tournament": {"tournament": "Open"},
        "weight": {"weight": 0.5},
        "left": {"left": ["bo"]},
        "shares": {"shares": {"bo": 0.5}},
        "games": {"games": [12, 7]},
    }[detail]
    club, first = new(), {"sides": ["ann", "bo"], "at": "2026-03-02"}
    club.record(**first, id="amended")
    with pytest.raises(ConflictError, match="differs in its"):
        club.record(**first | other, id="amended")
    club.amend("amended", **other, reason="test")
    club.record(**first | other, id="as recorded")
    own = {"id", "event", "status"}
    assert club.match("amended").match.model_dump(exclude=own) == club.match("as recorded").match.model_dump(
        exclude=own
    )
