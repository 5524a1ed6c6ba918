"""Erased means gone, and other people's data stays."""

import hashlib
import json
from datetime import date, timedelta

import pytest
from chess_files import BOB, CARLA, DEV, EVE, round_robin, trf
from rating_ledger.projections import ConflictError, NotFoundError, RatingLedger

WHY = {"reason": "test"}
OLD = ["2026-03-05,Sam,Bo", "2026-03-12,Cy,Sam", "2026-03-12,Bo,Cy"]


@pytest.fixture
def sheet(tmp_path):
    def write(rows, name="results.csv"):
        (tmp_path / name).write_text("\n".join(["date,winner,loser", *rows]), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def club(new, sheet):
    """Sam played twice, and has been erased."""
    (club := new()).import_files(sheet(OLD))
    club.erase("Sam")
    return club


def stored(ledger):
    return b"".join(file.read_bytes() for file in ledger.path.parent.glob(f"{ledger.path.name}*"))


def test_erasure_leaves_no_trace_and_changes_no_rating(new, tmp_path):
    club, sheet = new(), tmp_path / "Quetzal results.csv"
    sheet.write_text("date,winner,loser\n" + "".join(f"2026-03-{d:02},Quetzal,p{d}\n" for d in range(2, 28)))
    club.import_files(sheet)
    club.record(["Qetzal", "Quetzal Junior"], at="2026-03-04", metadata={"phone": "555-0199"}, by="quetzal", id="r1")
    club.merge("Qetzal", "Quetzal", reason="A slip")
    club.rename("Quetzal", "Xenops", reason="Changed name")
    club.record(["p2", "p3"], at="2026-03-05", metadata={"witness": "said\nXENOPS"}, id="r2")
    club.void("r2", reason="As Xenops's report says")
    club.hide("p4", reason="Unrelated")
    club.rename("Quetzal Junior", "Junior", reason="Shorter")
    club.publish()
    mark, before = club.checkpoint().checkpoint, {row.player: row.rating for row in club.leaderboard().players}
    with RatingLedger.open(club.path) as bystander:
        bystander.rating("Xenops")
        club.erase("xenops", typed=True, reason="Xenops asked")
        stored = b"".join(file.read_bytes() for file in tmp_path.glob("ledger0.db*")).lower()
        for trace in (b"quetzal", b"qetzal", b"xenops", b"555-0199"):
            assert trace not in stored.replace(b"quetzal junior", b"")
        assert not bystander.knows("Xenops")
    assert {row.player: row.rating for row in club.leaderboard().players} | {"Quetzal": before["Quetzal"]} == before
    assert club.rating("erased-0").rating == before["Quetzal"]
    assert "Xenops" not in club.leaderboard(published="2026-12-31").model_dump_json()
    assert club.verify(mark).ok
    assert club.log(types=["hide"]).events[0].reason == "Unrelated"
    club.rebuild()
    again = club.import_files(sheet)
    assert (again.imported, again.new_players) == (0, [])


def test_no_question_finds_them_and_they_leave_the_lists(club):
    for ask in (club.rating, club.history, club.explain, club.matches, lambda name: club.log(player=name)):
        with pytest.raises(NotFoundError):
            ask("Sam")
    with pytest.raises(NotFoundError):
        club.rating("sam", known_at=club.checkpoint().event - 1)
    assert club.find_players("Sam").players == club.find_players("erased").players == []
    assert {row.name for row in club.leaderboard().players} == {"Bo", "Cy"}
    assert {row.name for row in club.leaderboard(as_of="2026-03-10").players} == {"Bo"}
    assert [each.name for each in club.opponents("Bo").opponents] == ["Cy"]


def test_the_erasure_stores_nothing_that_depends_on_the_name(new):
    payloads = []
    for name in ("Sam", "Wilhelmina"):
        (club := new()).record([name, "Bo"], at="2026-03-05")
        club.erase(name)
        (entry,) = club.log(types=["erase"]).events
        payloads.append(entry.payload)
        assert hashlib.sha256(name.encode()).hexdigest().encode() not in stored(club)
    assert payloads[0] == payloads[1]


def test_a_newcomer_of_the_same_name_is_a_new_player(club, sheet):
    answer = club.import_files(sheet(["2026-04-02,Sam,Cy"], "april.csv"))
    assert [player.name for player in answer.new_players] == ["Sam"]
    assert club.rating("Sam").matches == 1
    # The old sheet still means the old Sam.
    again = club.import_files(sheet(OLD))
    assert (again.imported, again.already_present, club.rating("Sam").matches) == (0, 3, 1)


@pytest.mark.parametrize("name", ["results.csv", "Sam's copy.csv"])
def test_their_old_sheet_brings_nothing_back(club, sheet, name):
    answer = club.import_files(sheet([*OLD, "2026-03-19,Sam,Di", "2026-03-19,Cy,Bo"], name))
    assert (answer.imported, answer.already_present) == (2, 3)
    assert club.rating("erased-0").matches == 3
    assert b"Sam" not in stored(club)


def test_their_old_sheet_can_be_corrected(new, sheet):
    rows = [*OLD, "2026-03-19,Sam,Di"]
    (club := new()).import_files(sheet(rows))
    club.erase("Sam")
    answer = club.import_files(sheet(["2026-03-05,Bo,Sam", *rows[1:]]), sync=True)
    assert (answer.imported, answer.amended, club.rating("Bo").wins) == (0, 1, 2)
    assert b"Sam" not in stored(club)


@pytest.mark.parametrize("sync", [False, True])
def test_a_tournament_that_was_named_after_them_stays_nameless(new, tmp_path, sync):
    rows = ["date,winner,loser,tournament", *(f"{row},Sam Cup" for row in OLD)]
    (file := tmp_path / "results.csv").write_text("\n".join(rows))
    (club := new()).import_files(file)
    club.erase("Sam")
    file.write_text("\n".join([*rows, "2026-03-13,Cy,Bo,Sam Cup"]))
    answer = club.import_files(file, sync=sync)
    assert (answer.imported, answer.amended, answer.already_present) == (1, 0, 3)
    assert [each.matches for each in club.tournaments().tournaments] == [3]
    assert b"Sam" not in stored(club)


def test_two_erased_people_who_played_only_each_other(new, sheet):
    (club := new()).import_files(rows := sheet(["2026-03-05,Sam,Tam", "2026-03-06,Bo,Cy"]))
    club.erase("Sam")
    club.erase("Tam")
    assert (club.import_files(rows).imported, club.status().players) == (0, 4)


def test_a_short_number_is_no_mention_but_a_name_in_a_file_name_is(new, sheet):
    club = new()
    club.record(["3", "Ann Smith"])
    club.record(["bo", "cy"], metadata={"round": 3, "board": "3"}, id="m")
    club.import_files(sheet(["2026-03-05,di,ed"], "AnnSmith2026.pgn"), reason="Week 3")
    club.erase("3")
    club.erase("Ann Smith")
    assert club.log(match="m").events[0].metadata == {"round": 3, "board": "3"}
    (entry,) = club.log(types=["import"]).events
    assert (entry.sources, entry.reason) == ([], "Week 3")


def test_only_the_mention_goes_from_other_peoples_metadata(new, tmp_path):
    club = new()
    club.record(["Sam", "Sam Jones"], metadata={"tournament": "Spring Open", "phone": "555"}, id="own")
    data = {"map": "dunes", "referee": "Sam", "scorer": "Sam Jones", "kills": {"Sam": 1, "bo": 2}, "seen": ["Tam"]}
    club.record(["bo", "Tam"], metadata=data, id="other", by="Sam Jones")
    club.erase("Sam")
    club.erase("Tam")
    club.record(["bo", "cy"], metadata=data, id="later")
    assert {match.id: match.metadata for match in club.matches().matches} == {
        "own": {"tournament": "Spring Open"},
        "other": None,
        "later": data,
    }
    assert club.log(match="other").events[0].actor == "Sam Jones"
    assert club.verify().ok


def test_what_is_left_of_metadata_survives_an_export(new, tmp_path):
    club = new()
    club.record(["Sam", "Sam Jones"])
    club.record(["bo", "cy"], metadata={"referee": "Sam", "scorer": "Sam Jones", "kills": {"Sam": 1, "bo": 2}})
    club.erase("Sam")
    club.export(tmp_path / "club.jsonl")
    with RatingLedger.restore(tmp_path / "again.db", tmp_path / "club.jsonl") as again:
        assert again.matches("bo").matches[0].metadata == {"scorer": "Sam Jones", "kills": {"bo": 2}}
    assert "referee" not in json.dumps((tmp_path / "club.jsonl").read_text("utf-8"))


@pytest.mark.parametrize(
    ("name", "mention"),
    [("Snow Goose", "snow_goose.csv"), ("Snow Goose", "Goose, Snow"), ("白鳥", "白鳥さんの報告"), ("Jay", "Jayの報告")],
)
def test_erasure_finds_a_name_however_it_is_mentioned(new, name, mention):
    club = new()
    club.record([name, "Jaybird"])
    club.record(["Jaybird", "Ibis"], metadata={"note": mention})
    club.hide("Ibis", reason="Jaybird asked")
    club.hide("Jaybird", reason=mention)
    club.erase(name)
    assert club.matches().matches[0].metadata is None
    assert [entry.reason for entry in club.log(types=["hide"]).events] == ["Jaybird asked", None]


def test_erasing_a_key_leaves_its_namesake(new):
    club = new()
    club.record(["ann", "Ann"])
    club.erase("ann")
    assert [row.player for row in club.leaderboard().players] == ["Ann"]
    assert not club.knows("ann", typed=False)


def test_both_halves_of_an_erased_merge_stay_off_the_lists(new):
    club = new()
    club.record(["Jon", "bo"])
    club.record(["John", "bo"])
    merge = club.merge("Jon", "John", **WHY)
    club.erase("Jon")
    club.undo(merge.event, **WHY)
    assert [row.player for row in club.leaderboard().players] == ["bo"]


@pytest.fixture(params=["members", "seed_file"])
def load(request, tmp_path):
    """Loads some names as a membership list, or as a rating list."""

    def load(club, *names, file="list.csv", **options):
        (tmp_path / file).write_text("name,rating\n" + "".join(f"{name},1600\n" for name in names))
        return getattr(club, request.param)(tmp_path / file, **options)

    return load


def test_a_list_that_still_has_them_does_not_bring_them_back(new, load):
    load(club := new(), "Quetzal", "Bo")
    club.erase("Quetzal")
    with pytest.raises(ConflictError, match=r"would add 2 players:\n  Quetzal\n  Cy\n(?s:.*)allow_new=True"):
        load(club, "Quetzal", "Bo", "Cy")
    assert b"Quetzal" not in stored(club)
    assert load(club, "Bo").added_players == 0
    assert load(club, "Bo", "Cy", allow_new=True).added_players == 1


def test_an_old_copy_of_a_list_is_asked_about_even_after_a_newer_one(new, load):
    load(club := new(), "Quetzal", "Bo")
    club.erase("Quetzal")
    load(club, "Bo", "Cy", allow_new=True)
    with pytest.raises(ConflictError, match="Quetzal"):
        load(club, "Quetzal", "Bo")


def test_seeding_from_a_tournament_asks_only_if_it_was_played_before_the_erasure(new, tmp_path):
    (club := new()).seed_file(old := trf(tmp_path / "cork.trf", "Cork"))
    club.erase("101")
    with pytest.raises(ConflictError, match=r"Archer, Ann \[101\]"):
        club.seed_file(old)
    later = trf(tmp_path / "sligo.trf", "Sligo", round_robin(EVE, BOB, CARLA, DEV), date.today() + timedelta(2))
    assert club.seed_file(later).added_players == 1
