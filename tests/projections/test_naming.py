"""A correction hits the player who was named, and a write goes to the pool that was meant."""

import pytest
from rating_ledger.projections import NotFoundError

WHY = {"reason": "test"}


@pytest.fixture
def club(new):
    club = new(mode="live")
    for name in ("Jon", "Joan", "John"):
        club.record([name, "Bo"])
    return club


def who(club, *names):
    return [(standing.player, standing.name) for standing in club.ratings(names)]


def test_undoing_the_first_of_two_merges(club):
    first = club.merge("Jon", "Joan", **WHY)
    club.merge("Jon", "John", **WHY)
    club.undo(first.event, **WHY)
    assert who(club, "Jon", "Joan") == [("John", "John"), ("Joan", "Joan")]


def test_a_rename_stays_with_the_player_who_was_named(club):
    merge = club.merge("Jon", "Joan", **WHY)
    club.rename("Jon", "Jonny", **WHY)
    assert who(club, "Jonny") == [("Joan", "Jonny")]
    club.undo(merge.event, **WHY)
    assert who(club, "Jonny", "Jon", "Joan") == [("Jon", "Jonny"), ("Jon", "Jonny"), ("Joan", "Joan")]


def test_undoing_a_rename_restores_the_name_and_frees_the_other(club):
    club.rename("Jon", "Jonny", **WHY)
    second = club.rename("Jon", "Jay", **WHY)
    club.undo(second.event, **WHY)
    assert who(club, "Jon") == [("Jon", "Jonny")]
    assert not club.knows("Jay")
    assert club.verify().ok


@pytest.mark.parametrize("text", ["2002", "Ab3X"])
@pytest.mark.parametrize(
    "write",
    [
        lambda game, text, **o: game.annul(text, **WHY, **o),
        lambda game, text, **o: game.hide(text, **WHY, **o),
        lambda game, text, **o: game.adjust(text, 5, **WHY, **o),
        lambda game, text, **o: game.rename(text, "Other", **WHY, **o),
        lambda game, text, **o: game.merge(text, "third", **WHY, **o),
        lambda game, text, **o: game.merge("third", text, **WHY, **o),
        lambda game, text, **o: game.erase(text, **o),
    ],
)
def test_a_write_takes_exact_keys_unless_told_that_they_were_typed(new, write, text):
    game = new(mode="live")
    game.record(["1001", "aB3x"], names={"1001": "2002"})
    before = game.record(["third", "fourth"]).event
    with pytest.raises(NotFoundError, match="typed=True"):
        write(game, text)
    with pytest.raises(NotFoundError):
        game.rating(text, typed=False)
    assert game.checkpoint().event == before
    assert write(game, text, typed=True).event == before + 1


def test_no_write_opens_a_pool_by_naming_it(club, tmp_path):
    (results := tmp_path / "results.csv").write_text("date,winner,loser\n2026-03-05,Ann,Bo\n")
    (ratings := tmp_path / "ratings.csv").write_text("name,rating\nAnn,1700\n")
    for write in (
        lambda: club.record(["Ann", "Bo"], pool="ranked"),
        lambda: club.seed("Ann", 1700, pool="ranked"),
        lambda: club.seed_file(ratings, pool="ranked"),
        lambda: club.configure(tau=0.3, pool="ranked"),
        lambda: club.import_files(results, pool="ranked"),
        lambda: club.import_files(results, pool="mian", mode="live"),
    ):
        with pytest.raises(NotFoundError, match="add_pool"):
            write()
    assert club.pools() == ["main"]
