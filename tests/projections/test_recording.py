import math
from datetime import UTC, date, datetime, timedelta

import pytest
from pytest import approx
from rating_ledger.projections import ConflictError, InvalidError, NotFoundError, RatingLedger


def test_a_first_match_shows_as_a_preview_until_its_period_closes(new):
    club = new(period="month")
    answer = club.record(["ann", "bo"], at="2026-03-02", id="r1")
    assert (answer.official, answer.closes) == (False, datetime(2026, 4, 1, tzinfo=UTC))
    assert [player.after.rating for player in answer.players] == approx([1662.31, 1337.69], abs=0.01)
    ann = club.leaderboard().players[0]
    assert (ann.name, ann.rating, ann.matches, ann.rank) == ("ann", 1500, 0, None)
    assert ann.preview.rating == approx(1662.31, abs=0.01)
    club.close_periods()
    ann = club.rating("ann", as_of="2026-03-31")
    assert (ann.rating, ann.matches, ann.preview) == (approx(1662.31, abs=0.01), 1, None)
    assert "provisional" in ann.unranked


def test_live_answers_are_the_values_around_the_match_even_if_it_is_late(new):
    game = new(mode="live")
    game.record(["cy", "ann"], at="2026-03-09")
    late = game.record(["ann", "bo"], at="2026-03-02")
    assert late.official
    assert [(p.before.rating, round(p.after.rating, 2)) for p in late.players] == [(1500, 1662.21), (1500, 1337.79)]


def test_a_live_win_never_costs_points(new):
    game = new(mode="live", advantage=300)
    game.seed("ann", 2900, 40)
    for sides in (["ann", "bo"], [["ann", "bo"], "cy"], ["ann", "bo", "cy", "di"]):
        assert game.record(sides, advantage_to=1).players[0].change > 0


@pytest.mark.parametrize("mode", ["period", "live"])
def test_a_retry_gets_the_first_answer_whatever_happened_since(new, mode):
    club = new(mode=mode)
    first = club.record(["ann", "bo"], scores=[3, 1], at="2026-03-02", id="r1", metadata={"board": 1})
    club.record(["bo", "ann"], at="2026-02-02")
    last = club.void("r1", reason="test").event
    for retry in (
        club.record(["ann", "bo"], id="r1"),
        club.record(["bo", "ann"], ranks=[2, 1], scores=[1, 3], id="r1"),
    ):
        assert (retry.retry, retry.status) == (True, "voided")
        assert retry.model_dump(exclude={"status", "notes"}) == first.model_dump(exclude={"status", "notes"})
    assert club.status().event == last


@pytest.mark.parametrize(
    ("other", "differs"),
    [
        ({"sides": ["bo", "ann"]}, "result"),
        ({"sides": ["ann", "cy"]}, "players"),
        ({"scores": [2, 1]}, "scores"),
        ({"at": "2026-03-03"}, "time"),
        ({"advantage_to": 2}, "advantage"),
        ({"metadata": {"a": 1}}, "metadata"),
    ],
)
def test_the_same_id_with_other_details_is_a_conflict(new, other, differs):
    club = new()
    club.record(["ann", "bo"], scores=[3, 1], at="2026-03-02", id="r1")
    with pytest.raises(ConflictError, match=differs):
        club.record(**{"sides": ["ann", "bo"], "id": "r1"} | other)
    assert club.status().players == 2


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sides": ["ann"]}, "at least 2"),
        ({"sides": ["ann", ["bo", "ann"]]}, "twice"),
        ({"sides": ["ann", " "]}, "empty"),
        ({"sides": ["ann", "a\nb"]}, "control"),
        ({"sides": ["ann", "x" * 201]}, "longer than 200"),
        ({"sides": [f"p{n}" for n in range(1001)]}, "at most 1000"),
        ({"ranks": [1]}, "2 sides but 1 ranks"),
        ({"scores": [math.nan, 1]}, "finite"),
        ({"scores": [1, 3]}, "finishing order"),
        ({"advantage_to": 3}, "from 1 to 2"),
        ({"at": "1399-12-31"}, "before the year 1400"),
        ({"at": "02/03/2026"}, "not a date"),
        ({"id": "auto-99"}, "generated"),
        ({"at": datetime.now(UTC) + timedelta(hours=26)}, "future"),
        ({"metadata": {"note": "x" * 16_001}}, "longer"),
    ],
)
def test_a_bad_match_is_refused_and_leaves_nothing(new, given, message):
    club = new()
    before = club.status()
    with pytest.raises(InvalidError, match=message):
        club.record(**{"sides": ["ann", "bo"]} | given)
    assert club.status() == before


def test_equal_scores_draw_and_given_ranks_let_the_lower_score_win(new):
    club = new(mode="live")
    assert [p.change for p in club.record(["ann", "bo"], scores=[2, 2]).players] == [0, 0]
    assert club.record(["cy", "di"], scores=[68, 72], ranks=[1, 2]).players[0].change > 0


def test_a_round_of_a_thousand_sides(new):
    answer = new(mode="live").record([f"p{n}" for n in range(1000)], ranks=[n // 2 + 1 for n in range(1000)])
    changes = [player.change for player in answer.players]
    assert changes[::2] == approx(changes[1::2])
    assert changes[::2] == sorted(changes[::2], reverse=True)
    assert sum(changes) == approx(0, abs=1e-6)


def test_typed_names_match_loosely_and_keys_exactly(new):
    club = new()
    club.record(["Zoë", "Ann"], typed=True)
    assert not club.record(["ann ", "ZOE\u0308"], typed=True).new_players
    assert club.rating(" zoë").name == "Zoë"
    assert [player.player for player in club.record(["ann", "Ann"]).new_players] == ["ann"]
    assert club.rating("ann").pending == 1
    with pytest.raises(InvalidError, match="more than one player"):
        club.rating("ANN")


def test_near_names_are_pointed_out(new):
    club = new()
    club.record(["Kestrel", "player1"], typed=True)
    new_players = club.record(["Kestrle", "player2"], typed=True).new_players
    assert [(player.name, player.similar) for player in new_players] == [("Kestrle", ["Kestrel"]), ("player2", [])]
    with pytest.raises(NotFoundError, match="Did you mean 'Kestrel'"):
        club.rating("Kestre1")


def test_display_names_keep_namesakes_apart(new):
    club = new()
    club.record(["u1", "u2"], names={"u1": "Ann", "u2": "Ann"})
    assert [(row.player, row.name) for row in club.leaderboard().players] == [("u1", "Ann"), ("u2", "Ann")]


def test_pools_share_players_and_nothing_else(new):
    club = new()
    club.add_pool("blitz", algorithm="elo", mode="live", k=20)
    club.record(["ann", "bo"], id="r1", pool="blitz")
    club.record(["bo", "ann"], id="r1")
    assert (club.rating("ann", pool="blitz").rating, club.rating("ann").rating) == (approx(1510), 1500)
    assert club.status().players == 2
    with pytest.raises(NotFoundError, match="Did you mean 'blitz'"):
        club.record(["ann", "bo"], pool="blits")


def test_a_batch_drops_only_the_refused_write_unless_the_refusal_escapes(new):
    club = new()
    with club.batch():
        club.record(["ann", "bo"], at=date(2026, 3, 2))
        with pytest.raises(InvalidError):
            club.record(["cy", "cy"])
        club.record(["bo", "di"], at=date(2026, 3, 3))
        with RatingLedger.open(club.path) as other:
            assert other.status().players == 0
    with pytest.raises(InvalidError), club.batch():
        club.record(["ann", "ed"])
        club.record(["ann", "ann"])
    assert {row.player for row in club.leaderboard().players} == {"ann", "bo", "di"}
    assert club.verify().ok
