"""Loading a membership list, and starting visitors at the ratings in a tournament's file."""

import pytest
from rating_ledger.projections import ConflictError, InvalidError, NotFoundError

WHY = {"reason": "test"}
LIST = """Cork County members 2026

ICU ID;First name;Surname;FIDE ID;Club;Club ID;Date of birth;Joined
11;Ann;Archer;2500101;Cork;1;17/04/2009;01/02/2020
12;Seán;Ó Sé;0;Cork;1;03/05/1961;
13;John;Murphy;;Ennis;2;2010;
14;John;Murphy;2500104;Ennis;2;;
;;;;;;;
"""


@pytest.fixture
def load(tmp_path):
    def load(ledger, text, **options):
        (tmp_path / "list.csv").write_text(text, "utf-8")
        return ledger.members(tmp_path / "list.csv", **options)

    return load


def everybody(ledger):
    """Without the fields that repeat their ids."""
    return {
        each.player: (each.name, each.aliases, {k: v for k, v in each.fields.items() if k not in ("ICU ID", "FIDE ID")})
        for each in ledger.list_members().members
    }


def test_a_list_gives_names_ids_and_fields(new, load):
    ledger = new()
    assert load(ledger, LIST).added_players == 4
    cork, ennis = {"Club": "Cork", "Club ID": "1"}, {"Club": "Ennis", "Club ID": "2"}
    assert everybody(ledger) == {
        "11": ("Ann Archer", ["2500101"], cork | {"Date of birth": "2009-04-17", "Joined": "2020-02-01"}),
        "12": ("Seán Ó Sé", [], cork | {"Date of birth": "1961-05-03"}),
        "13": ("John Murphy", [], ennis | {"Date of birth": "2010"}),
        "14": ("John Murphy", ["2500104"], ennis),
    }
    before = ledger.checkpoint()
    assert (load(ledger, LIST).already_present, ledger.checkpoint()) == (4, before)
    assert ledger.verify().ok


def test_a_later_list_updates_clears_and_renames_and_is_undone_as_one(new, load):
    ledger = new()
    load(ledger, LIST)
    before = everybody(ledger)
    later = load(ledger, "FIDE ID,Name,Club,Joined\n2500101,Ann Byrne,Sligo,\n")
    assert later.notes == ["Ann Archer is now Ann Byrne."]
    fields = {"Club": "Sligo", "Club ID": "1", "Date of birth": "2009-04-17"}
    assert everybody(ledger) == before | {"11": ("Ann Byrne", ["2500101"], fields)}
    ledger.undo(later.event, **WHY)
    assert everybody(ledger) == before


def test_a_player_who_was_entered_by_name_gains_the_ids_and_a_namesake_with_an_id_does_not(new, load):
    ledger = new()
    ledger.record(["ann archer", "77"], names={"77": "Bo Lin"}, at="2026-01-05")
    load(ledger, "id,name\n11,Ann Archer\n78,Bo Lin\n")
    assert ledger.rating("11").player == "ann archer"
    assert everybody(ledger).keys() == {"ann archer", "77", "78"}
    load(ledger, "id,name\n99,Ann Archer\n")
    assert ledger.rating("99").player == "99"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,name\n1,Zane Young\n", "line 2: It gives 'Zane Young' the id of 'Eve Ellis"),
        ("id,FIDE ID,name\n1,2,Eve Ellis\n", "1 is Eve Ellis and 2 is Finn Frost"),
        ("id,name\n5,Ann\n5,Bo\n", "line 3: .* on line 2 too"),
        ("name,club\nAnn,A\nann,B\n", "line 3: .* on line 2 too"),
        ("id,name\n5,Sam\n6,Sam\n", "Several members are called 'Sam'"),
        ("name,born\nAnn,01/02/2009\n", "more than one order"),
        ("name,born\nAnn,2009-01-02\nBo,spring\n", "line 3: The born 'spring' is not a date"),
        ("name,club\nArcher, Ann,Cork\n", "more cells than the header"),
        ("club,fee\nCork,10\n", "members' names"),
    ],
)
def test_a_list_that_could_land_on_the_wrong_person_is_refused(new, load, text, cause):
    ledger = new()
    ledger.record(["1", "2", "Sam"], names={"1": "Eve Ellis", "2": "Finn Frost"}, at="2026-01-05")
    before = ledger.checkpoint()
    with pytest.raises(InvalidError, match=cause):
        load(ledger, text)
    assert ledger.checkpoint() == before


def test_an_id_that_the_list_corrects_stops_finding_its_old_holder(new, load):
    ledger = new()
    load(ledger, LIST)
    moved = load(ledger, "ICU ID,Name,FIDE ID\n12,Seán Ó Sé,2500101\n11,Ann Archer,2500109\n14,John Murphy,\n")
    assert [ledger.member(key).player for key in ("2500101", "2500109")] == ["12", "11"]
    assert (ledger.knows("2500104"), ledger.member("11").fields["FIDE ID"]) == (False, "2500109")
    assert ledger.verify().ok
    ledger.undo(moved.event, **WHY)
    assert [ledger.member(key).player for key in ("2500101", "2500104")] == ["11", "14"]
    assert ledger.member("11", drop_alias="2500101").aliases == []
    assert ledger.member("13", alias="2500101").aliases == ["2500101"]
    with pytest.raises(InvalidError, match="not one of the further ids"):
        ledger.member("11", drop_alias="11")


def test_a_column_called_id_gives_the_key_wherever_it_stands(new, load):
    ledger = new()
    load(ledger, "FIDE ID,Name,ID\n2500101,Ann Archer,11\n")
    assert ledger.member("2500101").player == "11"


def test_an_old_list_does_not_undo_a_rename(new, load):
    ledger = new()
    load(ledger, LIST)
    ledger.rename("11", "Ann Byrne", **WHY)
    load(ledger, LIST)
    assert ledger.member("11").name == "Ann Byrne"


@pytest.mark.parametrize("header", ["Member No", "National ID", "Licence"])
def test_a_list_is_seeded_by_the_ids_that_it_was_loaded_by(new, load, tmp_path, header):
    ledger = new()
    load(ledger, f"{header},FIDE ID,Name,Rating\n1,2500101,Ann,2000\n5,,John Murphy,1700\n6,,John Murphy,1600\n")
    ledger.seed_file(tmp_path / "list.csv")
    assert [(row.player, round(row.rating)) for row in ledger.leaderboard().players] == [
        ("1", 2000),
        ("5", 1700),
        ("6", 1600),
    ]


def test_a_name_is_the_same_with_its_surname_first(new, load):
    ledger = new()
    load(ledger, 'id,name\n1,Ann Archer\n2,"van der Berg, Bo"\n')
    played = ledger.record(["Archer, Ann", "Bo van der Berg", "Cole, Cy"], typed=True, at="2026-01-05")
    assert [each.player for each in played.players] == ["1", "2", "Cole, Cy"]
    assert not ledger.knows("Archer Ann")


def test_a_merge_that_would_count_a_game_twice_is_refused(new, tmp_path):
    ledger = new()
    for file, name in (("a.csv", "Robert"), ("b.csv", "Bob")):
        (tmp_path / file).write_text(f"date,winner,loser\n2026-01-05,Ann,{name}\n")
        second = ledger.import_files(tmp_path / file)
    with pytest.raises(ConflictError, match=rf"entered under both names.*undo\({second.event}\)"):
        ledger.merge("Bob", "Robert", **WHY)
    assert ledger.merge("Bob", "Robert", rematches=True, dry_run=True, **WHY).moved
    ledger.undo(second.event, **WHY)
    ledger.merge("Bob", "Robert", **WHY)
    assert (ledger.import_files(tmp_path / "b.csv").already_present, ledger.rating("Ann").matches) == (1, 1)


def test_a_merge_that_would_double_a_match_recorded_by_hand_says_to_void_that(new, tmp_path):
    ledger = new()
    ledger.record(["Ann", "Robert"], at="2026-01-05", id="by-hand")
    (sheet := tmp_path / "a.csv").write_text("date,winner,loser\n2026-01-05,Ann,Bob\n")
    ledger.import_files(sheet)
    with pytest.raises(ConflictError, match=r"void\('by-hand', pool='main'\) and merge again"):
        ledger.merge("Bob", "Robert", **WHY)
    ledger.void("by-hand", **WHY)
    ledger.merge("Bob", "Robert", **WHY)
    assert (ledger.import_files(sheet).already_present, ledger.rating("Ann").matches) == (1, 1)


def test_an_erased_member_leaves_nothing_of_their_row(new, load):
    ledger = new()
    load(ledger, LIST)
    ledger.erase("11")
    with pytest.raises(NotFoundError):
        ledger.member("2500101")
    ledger.close()
    assert not [word for word in (b"Archer", b"2500101", b"2009-04-17") if word in ledger.path.read_bytes()]


TRF = """012 Derry Open
042 2026/03/06
132                                                                                        26/03/06
001    1 w    Ellis, Eve                        2200 IRL     2500105             1.0    1     4 w 1
001    2 m    Frost, Finn                            IRL     2500106             0.5    2     3 w =
001    3 w    Gray, Gita                        1650 IRL     2500107             0.5    3     2 b =
001    4 m    Hale, Hugo                        2350 IRL     2500108             0.0    4     1 b 0
"""
GAME = '[Date "{}"]\n[White "{}"]\n[WhiteFideId "{}"]\n[WhiteElo "{}"]\n[Black "{}"]\n[BlackFideId "{}"]\n[BlackElo "{}"]\n[Result "1-0"]\n\n1-0\n\n'  # noqa: E501
PGN = "".join(
    GAME.format(*game)
    for game in [
        ("2026.03.07", "Hale, Hugo", 2500108, 2340, "Frost, Finn", 2500106, "?"),
        ("2026.03.06", "Ellis, Eve", 2500105, 2200, "Hale, Hugo", 2500108, 2350),
        ("2026.03.06", "Gray, Gita", 2500107, 1650, "Frost, Finn", 2500106, 0),
    ]
)


@pytest.mark.parametrize("text", [TRF, PGN])
@pytest.mark.parametrize("imported_first", [False, True])
def test_only_visitors_start_at_the_rating_in_a_tournaments_file(new, tmp_path, text, imported_first):
    ledger, file = new(period="month"), tmp_path / "derry"
    file.write_text(text)
    ledger.seed("2500105", 2050, name="Ellis, Eve")
    ledger.record(["2500107", "2500105"], names={"2500107": "Gray, Gita"}, at="2026-02-05")
    if imported_first:
        ledger.import_files(file)
    seeded = ledger.seed_file(file, rd=100)
    assert (seeded.imported, seeded.skipped_by_reason["already rated here"]) == (1, 2)
    starts = [ledger.rating(key, as_of="2026-01-31").rating for key in ("2500105", "2500107", "2500108")]
    assert starts == pytest.approx([2050, 1500, 2350])


def test_both_players_of_one_game_are_seeded_and_neither_is_listed_before_it(new, tmp_path):
    ledger, file = new(), tmp_path / "game.pgn"
    file.write_text(GAME.format("2026.03.06", "Ellis, Eve", 2500105, 2200, "Hale, Hugo", 2500108, 2350))
    ledger.seed_file(file)
    assert [round(each.rating) for each in ledger.ratings(["2500105", "2500108"])] == [2200, 2350]
    assert ledger.leaderboard().players == []


@pytest.mark.parametrize(("how", "rating"), [("seeded", 1750), ("played", 1500), ("new", 2350)])
def test_a_visitor_who_turns_out_to_be_a_member_keeps_the_members_start(new, tmp_path, how, rating):
    ledger, file = new(period="month"), tmp_path / "derry.trf"
    file.write_text(TRF)
    if how == "seeded":
        ledger.seed("hugo", 1750)
    else:
        ledger.record(["hugo", "ann"], at="2026-02-05" if how == "played" else "2026-04-05")
    ledger.import_files(file)
    ledger.seed_file(file)
    ledger.merge("2500108", "hugo", **WHY)
    assert ledger.rating("hugo", as_of="2026-01-31").rating == pytest.approx(rating)


def test_a_prediction_between_groups_that_never_met_says_so(new):
    ledger = new(mode="live")
    for sides in (["a", "b"], ["b", "c"], ["x", "y"]):
        ledger.record(sides, at="2026-01-05")
    assert ledger.predict(["a", "c"]).notes == []
    assert "cannot be compared" in ledger.predict(["a", "x"]).notes[0]


def test_a_list_of_ids_alone_names_a_row_with_too_many_cells(new, load):
    with pytest.raises(InvalidError, match="line 3: It has more cells than the header"):
        load(new(), "id,club\n1,Cork\n2,Ennis, Clare\n")


@pytest.mark.parametrize("footer", ["Total,2,", ",Total,2", "-----,,", "```,,"])
def test_what_stands_under_a_list_is_no_member(new, load, footer):
    answer = load(ledger := new(), f"id,name,club\n1,Ann,Cork\n2,Sum,Ennis\n{footer}\n")
    assert (list(everybody(ledger)), answer.skipped) == (["1", "2"], 1)
