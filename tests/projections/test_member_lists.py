"""Loading a membership list, and starting visitors at the ratings in a tournament's file."""

import pytest
from rating_ledger.projections import InvalidError, NotFoundError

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
    return {each.player: (each.name, each.aliases, each.fields) for each in ledger.list_members().members}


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


def test_a_prediction_between_groups_that_never_met_says_so(new):
    ledger = new(mode="live")
    for sides in (["a", "b"], ["b", "c"], ["x", "y"]):
        ledger.record(sides, at="2026-01-05")
    assert ledger.predict(["a", "c"]).notes == []
    assert "cannot be compared" in ledger.predict(["a", "x"]).notes[0]
