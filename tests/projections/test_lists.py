import pytest
from pytest import approx
from rating_ledger.projections import NotFoundError


@pytest.fixture
def club(new):
    """Seeds so far apart that no result reorders them: ann to fay, of whom cy is provisional and fay inactive."""
    club = new()
    for name, rating, rd in zip(
        ["ann", "bo", "cy", "di", "ed", "fay"], range(2100, 1500, -100), (100, 40, 200, 40, 40, 40), strict=True
    ):
        club.seed(name, rating, rd)
    for day, sides in (
        ("02", "ann bo"),
        ("02", "cy di"),
        ("03", "ed fay"),
        ("24", "bo di"),
        ("25", "ann ed"),
        ("25", "cy ed"),
    ):
        club.record(sides.split(), at=f"2026-03-{day}")
    club.close_periods("2026-03-29")
    return club


def order(board):
    return " ".join(f"{row.name}{row.rank or ''}" for row in board.players)


def test_ranked_players_come_first(club):
    board = club.leaderboard()
    assert (order(board), board.total, board.ranked) == ("ann1 bo2 di3 ed4 fay5 cy", 6, 5)
    ed = board.players[3]
    assert (ed.matches, ed.wins, ed.draws, ed.losses) == (3, 1, 0, 2)
    assert (ed.low, ed.high) == approx((ed.rating - 1.96 * ed.rd, ed.rating + 1.96 * ed.rd))
    assert ed.change == approx(ed.rating - club.rating("ed", as_of="2026-03-22").rating)
    assert ed.peak == club.rating("ed", as_of="2026-03-08").rating


def test_pages_and_filters(club):
    assert order(club.leaderboard(limit=2, offset=4)) == "fay5 cy"
    assert order(club.leaderboard(limit=3, around="di")) == "bo2 di3 ed4"
    assert order(club.leaderboard(limit=3, around="cy")) == "fay5 cy"
    assert order(club.leaderboard(min_matches=3)) == "ed1"
    assert order(club.leaderboard(active_days=10)) == "ann1 bo2 di3 ed4 cy"
    club.adjust("bo", 80, at="2026-03-30", reason="test")
    assert order(club.leaderboard(limit=2)) == "ann1 bo2"
    careful = club.leaderboard(limit=2, conservative=True)
    assert order(careful) == "bo1 ann2"


def test_a_hidden_player_leaves_the_list_and_their_matches_count(club):
    bo = club.rating("bo").rating
    club.hide("ann", reason="test")
    assert order(club.leaderboard(limit=1)) == "bo1"
    assert (club.rating("bo").rating, club.rating("ann").unranked) == (bo, "hidden from the lists")


def test_equal_ratings_share_a_rank_and_elo_ranks_everyone(new):
    game = new(mode="live", algorithm="elo")
    game.record(["a", "b", "c", "d"], ranks=[1, 2, 2, 4])
    assert order(game.leaderboard()) == "a1 b2 c2 d4"


def test_teams_are_ranked_at_a_higher_rd(new):
    game = new(mode="live")
    for name in "abcdef":
        game.seed(name, 1500, 140)
    game.record([["a", "b"], ["c", "d"]])
    game.record(["e", "f"])
    assert [game.rating(name).provisional for name in "ae"] == [False, True]


def test_a_list_with_nobody_ranked_says_so(new):
    game = new(mode="live")
    game.record(["ann", "bo"])
    assert "Nobody is ranked yet" in game.leaderboard().notes[0]


def test_a_published_list_never_changes_and_says_when_it_has_been_restated(club):
    club.publish(as_of="2026-03-08")
    stored = club.leaderboard(published="2026-03-20")
    assert not stored.restated
    assert stored.players == club.leaderboard(as_of="2026-03-08").players
    assert "published for 2026-03-08" in club.leaderboard().since
    club.record(["fay", "ann"], at="2026-03-04")
    club.rename("ann", "Annie", reason="test")
    again = club.leaderboard(published="2026-03-20")
    assert (again.players, again.restated) == (stored.players, True)
    assert club.rating("ann", published="2026-03-08").rating == stored.players[0].rating
    assert [club.rating(name, as_of="2026-03-08").restated for name in ("ann", "bo")] == [True, False]
    with pytest.raises(NotFoundError, match="No list"):
        club.leaderboard(published="2026-03-07")


def test_matches_and_head_to_head(club):
    club.record([["ann", "ed"], ["bo", "cy"]], at="2026-03-26")
    club.record(["ed", "ann"], at="2026-03-27", id="struck")
    club.void("struck", reason="test")
    found = club.matches("ann", "ed", limit=2)
    assert [(m.summary, m.status) for m in found.matches] == [
        ("ed beat ann", "voided"),
        ("ann + ed beat bo + cy", "counted"),
    ]
    assert found.more
    assert [m.summary for m in club.matches("ann", "ed", offset=2).matches] == ["ann beat ed"]
    tally = club.head_to_head("ed", "ann")
    assert (tally.wins, tally.draws, tally.losses) == (0, 0, 1)
