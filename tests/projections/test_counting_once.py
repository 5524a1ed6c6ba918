"""A match counts once, whatever the size of a write and whatever is undone or redone."""

from contextlib import suppress

import pytest
from model import Game, History, Model
from pytest import approx
from rating_ledger.projections import ConflictError, RatingLedger

WHY = {"reason": "test"}


@pytest.fixture
def sheet(tmp_path):
    def write(*rows, name="results.csv"):
        (tmp_path / name).write_text("\n".join(["date,winner,loser", *rows]), encoding="utf-8")
        return tmp_path / name

    return write


def counted(ledger):
    return [f"{match.at:%m-%d} {match.summary}" for match in ledger.matches().matches if match.status != "voided"]


@pytest.mark.parametrize("finished", [True, False])
def test_a_batch_that_is_too_large_for_memory(new, tiny_caches, finished):
    game, sides = new(mode="live"), [["a", "b", "c"], ["d", "e", "f"]]
    at = game.record(sides, at="2026-03-05").at
    with suppress(KeyError), game.batch():
        for _ in range(30):
            game.record(sides, at="2026-03-05")
        if not finished:
            raise KeyError
    count = 31 if finished else 1
    expected = Model(History({"mode": "live"}, [Game(at, sides, [1, 2])] * count), at).official["a"]
    with RatingLedger.open(game.path) as again:
        for ledger in (game, again):
            assert (ledger.rating("a").rating, ledger.rating("a").matches) == (approx(expected[0]), count)
        assert again.verify().ok


@pytest.mark.parametrize(
    ("synced", "again"),
    [
        ("2026-03-05,Bo,Ann", "2026-03-05,Bo,Ann"),
        (None, "2026-03-05 19:30,Ann,Bo"),
        (None, "2025-03-06,Bo,Ann"),
    ],
)
def test_an_import_is_not_redone_once_its_sheet_has_been_imported_again(new, sheet, synced, again):
    club = new()
    first = club.import_files(sheet("2026-03-05,Ann,Bo"))
    if synced:
        club.import_files(sheet(synced), sync=True)
    undo = club.undo(first.event, **WHY)
    assert club.import_files(sheet(again)).imported == 1
    with pytest.raises(ConflictError, match="count twice"):
        club.undo(undo.event, **WHY)
    assert len(counted(club)) == 1


@pytest.mark.parametrize("at", ["2026-03-05", "2026-03-05T19:30"])
def test_nor_once_its_match_has_been_entered_another_way(new, sheet, at):
    club = new()
    undo = club.undo(club.import_files(sheet("2026-03-05,Ann,Bo")).event, **WHY)
    club.record(["Ann", "Bo"], at=at)
    with pytest.raises(ConflictError, match="count twice"):
        club.undo(undo.event, **WHY)


def test_a_voided_copy_is_not_restored_beside_its_original(new, sheet):
    club = new()
    undo = club.undo(club.import_files(sheet("2026-03-05,Ann,Bo")).event, **WHY)
    club.import_files(sheet("2026-03-05,Ann,Bo", name="copy.csv"))
    void = club.void(club.matches().matches[0].id, **WHY)
    club.undo(undo.event, **WHY)
    with pytest.raises(ConflictError, match="count twice"):
        club.undo(void.event, **WHY)
    assert counted(club) == ["03-05 Ann beat Bo"]


def test_a_void_is_not_undone_once_the_match_has_been_recorded_again(new):
    club = new()
    void = club.void(club.record(["Ann", "Bo"], at="2026-03-05T19:30").id, **WHY)
    club.record(["Ann", "Bo"], at="2026-03-05")
    with pytest.raises(ConflictError, match="count twice"):
        club.undo(void.event, **WHY)


def test_real_rematches_come_back(new, sheet):
    club = new()
    club.import_files(sheet("2026-03-05,Ann,Bo", "2026-03-05,Ann,Bo"))
    void = club.void(club.matches().matches[0].id, **WHY)
    club.record(["Ann", "Bo"], at="2026-03-06")
    club.undo(void.event, **WHY)
    assert len(counted(club)) == 3


def test_each_synced_edit_is_undone_alone(new, sheet):
    club, other = new(), "2026-03-01,Cy,Di"
    club.import_files(sheet(other, "2026-03-05,Ann,Bo"))
    club.import_files(sheet(other, "2026-03-05,Bo,Ann"), sync=True)
    club.import_files(sheet(other, "2026-03-06,Bo,Ann"), sync=True)
    result, date = club.log(types=["amend"]).events
    club.undo(result.event, **WHY)
    assert counted(club)[0] == "03-06 Ann beat Bo"
    club.undo(date.event, **WHY)
    assert counted(club)[0] == "03-05 Ann beat Bo"
