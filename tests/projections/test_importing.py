import openpyxl
import pytest
from rating_ledger.projections import ConflictError, InvalidError

WHY = {"reason": "test"}
ROWS = [
    "2026-03-02,ann,bo,1",
    "2026-03-02,ann,bo,1",
    "2026-03-09,cy,bo,0.5",
    "2026-03-16,di,ann,0",
    "2026-03-23,cy,di,1",
]


@pytest.fixture
def sheet(tmp_path):
    def write(rows, name="results.csv", header="date,player_a,player_b,result"):
        (tmp_path / name).write_text("\n".join([header, *rows]), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def club(new, sheet):
    (club := new()).import_files(sheet(ROWS))
    return club


def counts(answer):
    return answer.imported, answer.already_present, answer.amended, answer.voided


def ratings(ledger):
    return {row.name: (row.rating, row.rd, row.matches) for row in ledger.leaderboard().players}


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("football.csv", 49_520),
        ("nfl.csv", 16_810),
        ("formula1.csv", 1143),
        ("llmfao.csv", 8931),
        ("premier-1993.csv", 462),
        ("premier-2002.csv", 380),
        ("premier-2004.csv", 380),
        ("rapid-2024.pgn", 605),
        ("undated.pgn", 45),
        ("swiss.trf", 1030),
    ],
)
def test_public_files_import_once(new, shared, name, count):
    club, at = new(period="year"), "2025-06-01" if name in ("llmfao.csv", "undated.pgn") else None
    first = club.import_files(shared(name), at=at)
    again = club.import_files(shared(name), at=at)
    assert (counts(first), counts(again), again.event) == ((count, 0, 0, 0), (0, count, 0, 0), first.event)


def test_matches_go_in_by_time_each_before_its_close(new, sheet):
    club = new()
    club.import_files(sheet(ROWS[:1:-1]))
    assert [e.type for e in club.log(types=["match", "close", "import"]).events] == ["match", "close"] * 3 + ["import"]
    assert [entry.payload["at"][8:10] for entry in club.log(types=["match"]).events] == ["09", "16", "23"]


def test_a_grown_and_retyped_sheet_adds_only_its_new_rows(club, sheet):
    club.void(club.matches("di", "ann").matches[0].id, **WHY)
    retyped = ["2026-03-02,BO,Ann ,0", *ROWS[1:], ROWS[0], "2026-03-30,ed,ann,1"]
    answer = club.import_files(sheet(retyped[::-1]))
    assert (counts(answer), club.rating("di").matches) == ((2, 5, 0, 0), 1)
    assert [player.name for player in answer.new_players] == ["ed"]


def test_a_match_recorded_by_hand_or_amended_since_is_already_present(club, sheet):
    club.record(["ed", "ann"], scores=[2, 1], at="2026-03-30")
    club.amend(club.matches("cy", "bo").matches[0].id, ranks=[1, 2], at="2026-03-10", **WHY)
    assert counts(club.import_files(sheet([*ROWS, "2026-03-30,ed,ann,1"]))) == (0, 6, 0, 0)


@pytest.mark.parametrize("name", ["results.csv", "results (1).csv"])
@pytest.mark.parametrize(
    ("index", "row", "expected"),
    [
        (2, "2026-03-09,cy,bo,1", (0, 4, 1, 0)),
        (2, "2026-03-10,cy,bo,0.5", (0, 4, 1, 0)),
        (4, "2026-03-15,cy,di,1", (0, 4, 1, 0)),
        (2, "2026-03-09,cy,ed,0.5", (1, 4, 0, 1)),
        (0, "", (0, 4, 0, 1)),
    ],
)
def test_edits_are_refused_until_synced(club, new, sheet, name, index, row, expected):
    edited, before = sheet([*ROWS[:index], row, *ROWS[index + 1 :]], name), club.checkpoint()
    with pytest.raises(ConflictError, match="sync=True"):
        club.import_files(edited)
    assert club.checkpoint() == before
    synced, right = club.import_files(edited, sync=True), new()
    right.import_files(edited)
    assert (counts(synced), ratings(club)) == (expected, ratings(right))
    assert club.import_files(edited).event == synced.event
    club.undo(synced.event, **WHY)
    assert ratings(club) == {
        r.name: (r.rating, r.rd, r.matches) for r in club.leaderboard(known_at=before.event).players
    }


def test_a_synced_row_that_is_changed_back_is_an_edit_again(club, sheet):
    club.import_files(sheet([*ROWS[:2], "2026-03-09,cy,bo,1", *ROWS[3:]]), sync=True)
    with pytest.raises(ConflictError, match="line 4: was 2026-03-09: cy beat bo; is now 2026-03-09: cy drew with bo"):
        club.import_files(sheet(ROWS))


def test_append_takes_edited_rows_as_new_matches(club, sheet):
    answer = club.import_files(sheet([*ROWS[:2], "2026-03-09,cy,bo,1"]), append=True)
    assert (counts(answer), club.rating("cy").matches) == ((1, 2, 0, 0), 3)


def test_a_sheet_may_drop_its_old_rows(club, sheet):
    assert counts(club.import_files(sheet([*ROWS[3:], "2026-03-30,ann,bo,1"]))) == (1, 2, 0, 0)


def test_given_ids_tell_matches_apart_and_another_sources_get_a_suffix(new, sheet):
    club, header = new(), "id,date,winner,loser"
    club.import_files(sheet(["1,2026-03-02,ann,bo", "2,2026-03-02,ann,bo"], "a.csv", header))
    other = sheet(["1,2026-03-02,cy,di", "3,2026-03-02,ann,bo"], "b.csv", header)
    answer = club.import_files(other)
    assert "rematch" in answer.notes[0]
    assert [match.id for match in club.matches().matches] == ["3", "1~2", "2", "1"]
    assert counts(club.import_files(other)) == (0, 2, 0, 0)


def test_several_files_are_one_transaction_and_overlap_counts_once(new, sheet):
    club, a, b = new(), sheet(ROWS[:3], "a.csv"), sheet(ROWS[2:], "b.csv")
    with pytest.raises(InvalidError, match=r"bad\.csv, line 3"):
        club.import_files(a, sheet([ROWS[4], "2026-03-24,ed,Ed,1"], "bad.csv"))
    assert club.status().players == 0
    assert counts(club.import_files(a, b)) == (5, 1, 0, 0)
    with pytest.raises(ConflictError, match=r"b\.csv, line 3"):
        club.import_files(a, sheet([ROWS[2], "2026-03-16,di,ann,1", ROWS[4]], "b.csv"))


def test_merged_names_in_one_row_are_invalid(club, sheet):
    club.record(["anne", "ed"], at="2026-03-02")
    club.merge("anne", "ann", **WHY)
    rows = sheet(["2026-04-01,anne,ann,1", "2026-04-01,anne,bo,1"], "april.csv")
    with pytest.raises(InvalidError, match="line 2: two of its names are the same player"):
        club.import_files(rows)
    answer = club.import_files(rows, skip_invalid=True)
    assert (answer.imported, answer.skipped) == (1, 1)


def test_an_undone_import_can_be_made_afresh_but_not_then_redone(new, sheet):
    club, rows = new(), sheet(["r1,2026-03-02,ann,bo"], header="id,date,winner,loser")
    undo = club.undo(club.import_files(rows).event, **WHY).event
    assert club.leaderboard().players == []
    assert club.import_files(rows).imported == 1
    assert [match.id for match in club.matches().matches] == ["r1"]
    with pytest.raises(ConflictError, match="count twice"):
        club.undo(undo, **WHY)


def test_settings_that_differ_from_the_pools_are_refused(club, sheet):
    assert club.import_files(sheet(ROWS), period="week").imported == 0
    with pytest.raises(ConflictError, match="has period week"):
        club.import_files(sheet(ROWS), period="month")
    assert club.import_files(sheet(ROWS), pool="monthly", period="month").imported == 5


def test_the_summary_points_out_names_that_look_alike(new, sheet):
    answer = new().import_files(sheet(["2026-03-02,Snow Goose,José,1", "2026-03-02,Goose Snow,Jose,1"]), dry_run=True)
    assert {p.name: p.similar for p in answer.new_players if p.similar} == {
        "Goose Snow": ["Snow Goose"],
        "Jose": ["José"],
    }
    assert (answer.files[0].first[0], answer.files[0].accented) == ("2026-03-02: Snow Goose beat José", ["José"])


def test_a_rating_list_seeds_once_and_undoes_as_one(new, sheet):
    club, listed = new(), sheet(["ann,1800,80", "bo,1400,"], header="name,rating,rd")
    first = club.seed_file(listed)
    assert [(r.rating, round(r.rd)) for r in club.ratings(["ann", "bo"])] == [(1800, 80), (1400, 350)]
    assert counts(club.seed_file(listed))[:2] == (0, 2)
    club.undo(first.event, **WHY)
    assert club.rating("ann").rating == 1500
    with pytest.raises(InvalidError, match="line 3: the RD 900 is above max_rd"):
        club.seed_file(sheet(["ann,1800,80", "bo,1400,900"], header="name,rating,rd"))


def test_after_a_change_of_time_zone_a_sheet_is_still_present(club, new, sheet):
    club.configure(timezone="America/Lima", start="start")
    right = new(timezone="America/Lima")
    right.import_files(sheet(ROWS))
    assert ratings(club) == ratings(right)
    assert counts(club.import_files(sheet(ROWS))) == (0, 5, 0, 0)


def test_a_date_that_was_typed_too_early_is_an_edit(new, sheet):
    club = new()
    club.import_files(sheet([*ROWS[:2], "2025-03-09,cy,bo,0.5", *ROWS[3:]]))
    assert counts(club.import_files(sheet(ROWS), sync=True)) == (0, 4, 1, 0)


def test_reading_a_sheet_again_in_another_date_order_doubles_nothing(new, sheet):
    club, rows = new(), sheet([f"0{day}/06/2026,ann,p{day},1" for day in range(1, 6)])
    club.import_files(rows, date_order="mdy")
    assert counts(club.import_files(rows, date_order="dmy", sync=True)) == (0, 0, 5, 0)


def test_an_undated_sheet_that_grows_adds_only_its_new_rows(new, sheet):
    club, rows = new(), [f"ann,p{n}" for n in range(6)]
    club.import_files(sheet(rows[:4], header="winner,loser"), at="2026-03-05")
    assert counts(club.import_files(sheet(rows, header="winner,loser"), at="2026-03-12")) == (2, 4, 0, 0)
    with pytest.raises(ConflictError, match="append=True"):
        club.import_files(sheet(rows[1:], header="winner,loser"), at="2026-03-19")
    assert club.import_files(sheet(["ann,p1", "p2,p3"], header="winner,loser"), at="2026-03-19").imported == 2


def test_a_missing_time_of_day_does_not_make_another_match(new, sheet):
    club = new()
    club.record(["ann", "bo"], at="2026-03-02T19:30")
    assert counts(club.import_files(sheet(ROWS))) == (4, 1, 0, 0)
    timed = [f"2026-04-06T19:{n}:30,ann,p{n},1" for n in range(10, 14)]
    club.import_files(sheet(timed, "april.csv"))
    with pytest.raises(ConflictError, match="4 rows"):
        club.import_files(sheet([row.replace(":30,", ",") for row in timed], "april (saved).csv"))


@pytest.mark.parametrize("row", ["2026-03-09,cy,bo,1", "2026-03-09 19:30,cy,bo,0.5"])
def test_a_voided_match_stays_voided_when_its_row_changes(club, sheet, row):
    club.void(club.matches("cy", "bo").matches[0].id, **WHY)
    answer = club.import_files(sheet([*ROWS[:2], row, *ROWS[3:]]), sync=True)
    assert (counts(answer), "stayed voided" in answer.notes[0]) == ((0, 5, 0, 0), True)


def test_an_unreadable_row_is_not_taken_for_a_removed_one(club, sheet):
    answer = club.import_files(sheet([*ROWS[:2], "2026-03-99,cy,bo,0.5", *ROWS[3:]]), sync=True, skip_invalid=True)
    assert counts(answer) == (0, 4, 0, 0)


def test_a_last_result_that_becomes_a_forfeit_is_voided(club, sheet):
    assert counts(club.import_files(sheet([*ROWS[:4], "2026-03-23,cy,di,+/-"]), sync=True)) == (0, 4, 0, 1)


def test_the_sheets_of_a_workbook_are_separate_sources(new, tmp_path):
    book, club = openpyxl.Workbook(), new()
    for title, players in (("First", "ab"), ("Second", "cd")):
        page = book.create_sheet(title)
        for row in (["date", "winner", "loser"], ["2026-03-05", *players]):
            page.append(row)
    book.save(path := tmp_path / "league.xlsx")
    assert [club.import_files(path, sheet=title).imported for title in ("First", "Second", "First")] == [1, 1, 0]


def test_a_sheet_that_was_synced_under_another_name_is_still_one_source(club, new, sheet):
    club.import_files(sheet([*ROWS[:3], "2026-03-16,ed,ann,0", ROWS[4], "2026-03-30,cy,bo,1"], "copy.csv"), sync=True)
    last = sheet([*ROWS[:3], "2026-03-16,flo,ann,0", ROWS[4]])
    answer = club.import_files(last, sync=True)
    assert counts(answer) == (1, 4, 0, 1)
    assert "had 1 match more, which will stay" in answer.notes[0]


def test_a_name_that_is_corrected_throughout_a_saved_copy_is_an_edit(new, sheet):
    club, rows = new(), [f"2026-03-0{n},{a},p{n},1" for n, a in enumerate(["bob", "ann"] * 3, 1)]
    club.import_files(sheet(rows))
    answer = club.import_files(sheet([row.replace("bob", "bo") for row in rows], "results (1).csv"), sync=True)
    assert (club.rating("bo").matches, club.rating("p3").matches, answer.already_present) == (3, 1, 3)


def test_turkish_names_and_headers_are_the_same_in_capitals(new, sheet):
    rows = ["2026-03-02,Işık,İpek,2-1", "2026-03-09,IŞIK,ipek,0-1"]
    (club := new()).import_files(sheet(rows, header="TARİH,TAKIM 1,TAKIM 2,SKOR"))
    assert {row.player: row.matches for row in club.leaderboard().players} == {"Işık": 2, "İpek": 2}
    assert club.rating("İPEK").player == "İpek"


def test_turkish_spellings_that_are_two_players_already_stay_so(new, sheet):
    (club := new()).record(["Işık", "IŞIK"], at="2026-03-02")
    club.import_files(sheet(["2026-03-09,IŞIK,bo,1"]))
    assert [club.rating(key).matches for key in ("Işık", "IŞIK")] == [1, 2]
