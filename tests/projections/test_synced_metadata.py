"""A sync takes edited metadata, at no cost to ratings, corrections or erasures."""

import pytest

WHY = {"reason": "test"}
ROWS = ["a,2026-03-02,ann,bo", "b,2026-03-02,bo,cy", "c,2026-03-09,cy,ann"]


@pytest.fixture
def take(tmp_path):
    """Imports the rows, with a value under `note` for each."""

    def take(ledger, *notes, rows=ROWS, **options):
        lines = [f"{row},{note}" for row, note in zip(rows, notes, strict=True)]
        (tmp_path / "league.csv").write_text("\n".join(["id,date,winner,loser,note", *lines]))
        return ledger.import_files(tmp_path / "league.csv", columns={"metadata": "note"}, **options)

    return take


def notes(ledger):
    return {
        match.id: (match.metadata or {}).get("note") for match in ledger.matches().matches if match.status != "voided"
    }


def ratings(ledger):
    return {row.player: row.rating for row in ledger.leaderboard().players}


@pytest.mark.parametrize("mode", ["period", "live"])
def test_a_sync_takes_it_under_the_same_ids_and_can_be_undone(new, take, mode):
    take(club := new(mode=mode), "clay", "clay", "grass")
    before = ratings(club)
    (note,) = take(club, "hard", "clay", "").notes
    assert "metadata of 2 rows was not taken, first at league.csv, line 2" in note
    assert "sync=True" in note
    synced = take(club, "hard", "clay", "", sync=True)
    assert (notes(club), ratings(club)) == ({"a": "hard", "b": "clay", "c": None}, before)
    assert len(synced.notes) == 1 and "voided and entered again" in synced.notes[0]
    assert take(club, "hard", "clay", "", sync=True).event == synced.event
    club.undo(synced.event, **WHY)
    assert notes(club) == {"a": "clay", "b": "clay", "c": "grass"}
    assert club.verify().ok


def test_a_correction_by_hand_stands_and_keeps_its_turn(new, take):
    take(club := new(mode="live"), "clay", "clay", "clay")
    club.amend("b", ranks=[2, 1], **WHY)
    before = ratings(club)
    _, note = take(club, "hard", "hard", "hard", sync=True).notes
    assert "metadata of 2 rows was not taken" in note
    assert (notes(club), ratings(club)) == ({"a": "clay", "b": "clay", "c": "hard"}, before)


def test_what_was_erased_does_not_come_back_even_in_a_match_that_is_entered_afresh(new, take):
    (club := new(mode="live")).record(["Quetzal", "di"], at="2026-03-01")
    take(club, "clay", "scored by Quetzal", "seen by Quetzal")
    club.erase("Quetzal")
    assert take(club, "hard", "scored by Quetzal", "seen by Quetzal", sync=True).voided == 2
    assert b"Quetzal" not in b"".join(file.read_bytes() for file in club.path.parent.glob(f"{club.path.name}*"))


def test_a_new_row_of_their_old_sheet_does_not_keep_their_name(new, take):
    take(club := new(), "clay", "clay", "clay")
    club.erase("ann")
    take(club, "clay", "clay", "clay", "Ann's court", rows=[*ROWS, "d,2026-03-16,bo,cy"])
    assert notes(club) == {"a": None, "b": "clay", "c": None, "d": None}
