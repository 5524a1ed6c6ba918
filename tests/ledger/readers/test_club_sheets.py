"""Sheets as clubs keep them, in which the plainest reading is the wrong one."""

import pytest

WON, DREW, LOST = "ann:1 bo:2", "ann:1 bo:1", "ann:2 bo:1"
AT = "2026-01-01"


@pytest.mark.parametrize("unit", ["sets", "games", "legs", "frames", "sets won"])
def test_points_do_not_decide_beside_a_larger_unit(read, unit):
    assert read.games(f"Home,Away,Home points,Away points,Home {unit},Away {unit} / ann,bo,98,105,3,2") == [WON]


def test_which_scores_decide(read):
    assert read.games("home,away,home games,away games,home sets,away sets / ann,bo,12,14,2,1") == [WON]
    assert read.games("home,away,sets,home points,away points / ann,bo,3-2,98,105") == [WON]
    text = "a,b,score_a,score_b,games_a,games_b / ann,bo,50,52,3,2"
    assert "--column score_a=" in read.refusal(text, at=AT)
    assert read.games(text, columns={"score_a": ["games_a"], "score_b": ["games_b"]}) == [WON]


@pytest.mark.parametrize(
    "header",
    [
        "Player 1,Partner 1,Player 2,Partner 2,Score 1,Score 2",
        "Player A,Teammate A,Player B,Teammate B,Score A,Score B",
        "Home,Partner home,Away,Away partner,Home score,Away score",
        "Winner,Partner (winner),Loser,Partner (loser),x,y",
    ],
)
def test_partners_play(read, header):
    assert read.games(f"{header} / ann,bo,cy,di,6,3") == ["ann+bo:1 cy+di:2"]


def test_a_partner_without_a_side_is_refused(read):
    assert "--column a=" in read.refusal("home,partner 1,away,partner 2,result / ann,bo,cy,di,1", at=AT)


@pytest.mark.parametrize("rows", ["Ann/Bo,Cy/Di", "Ann&Cy,Bo&Di"])
def test_pairs_that_may_be_single_names_are_refused(read, rows):
    assert "several players" in read.refusal(f"winner,loser / {rows}", at=AT)


def test_some_names_only_look_like_pairs(read):
    assert len(read.games("winner,loser / Trinidad & Tobago,Peru / Bosnia and Herzegovina,Chile")) == 2
    assert len(read.games("model_a,model_b,winner / lab/small,lab/large,model_a")) == 1


@pytest.mark.parametrize("names", ["Vorname;Name", "First name;Name", "First name;Last name", "Name;Surname"])
def test_a_first_name_joins_the_surname(read, names):
    assert read.games(f"Runde;Platz;{names} / 1;1;Anna;Müller / 1;2;Tom;Müller") == ["Anna Müller:1 Tom Müller:2"]
    players = read.ratings(f"{names};Elo / Anna;Müller;1500 / Tom;Müller;1600 / ;Lee;1700").players
    assert [player.person.key for player in players] == ["Anna Müller", "Tom Müller", "Lee"]


@pytest.mark.parametrize(
    "header",
    ["white_first_name,white_last_name,black_first_name,black_last_name", "Vorname 1,Name 1,Vorname 2,Name 2"],
)
def test_each_side_has_its_first_name(read, header):
    assert read.games(f"{header},result / Anna,Lee,Tom,Tom Lee,1") == ["Anna Lee:1 Tom Lee:2"]


@pytest.mark.parametrize(
    ("status", "skipped"),
    [
        ("Postponed (rain)", {"not played": 1}),
        ("Not started", {"not played": 1}),
        ("NOT_STARTED", {"not played": 1}),
        ("Forfeit win", {"forfeit": 1}),
        ("Won by walkover", {"walkover": 1}),
        ("Postponed from May", {}),
        ("Time forfeit", {}),
    ],
)
def test_a_status_outranks_the_scores(read, status, skipped):
    assert read(f"home,away,home_score,away_score,status / ann,bo,3,0,{status}", at=AT).skipped == skipped


def test_no_points_for_either_is_a_forfeit_only_in_chess(read):
    rows = "ann,bo,1,0 / ann,bo,0,0"
    assert read.games(f"white,black,white_score,black_score / {rows}") == [WON]
    assert read.games(f"a,b,score_a,score_b / {rows} / ann,bo,0.5,0.5") == [WON, DREW]
    assert read.games(f"home,away,home_score,away_score / {rows}") == [WON, DREW]


@pytest.mark.parametrize("score", ["6-0 1-2", "6-4 2-1 RET", "6-4 4-6 5-5", "11-5 7-3", "3-0 ret."])
def test_sets_that_break_off_need_a_named_winner(read, score):
    assert read(f"Player 1,Player 2,Score / ann,bo,{score}", at=AT).skipped == {"unfinished": 1}
    assert read.games(f"Player 1,Player 2,Score,Winner / ann,bo,{score},ann / ann,bo,{score},bo") == [WON, LOST]


@pytest.mark.parametrize("score", ["6-4 4-6 1-0(7)", "6-4 4-6 [10-8]", "12-10 6-4", "25-20 20-25 15-9", "4-1 4-2"])
def test_a_short_last_set_may_be_whole(read, score):
    assert read.games(f"a,b,score / ann,bo,{score}") == [WON]


def test_the_way_out_of_an_unclear_score_works(read):
    text = "a,b,score,winner / ann,bo,close,ann"
    assert read.problems(read(text, at=AT))[0][1].endswith("--column score=.")
    assert read.games(text, columns={"score": [""]}) == [WON]


@pytest.mark.parametrize("name", ["not paired", "#VALUE!", "#NV", "#N/A", "#REF!", "#DIV/0!", "#NAME?"])
def test_a_stand_in_is_no_player(read, name):
    assert read.games(f"winner,loser / ann,bo / ann,{name}") == [WON]
    if name.startswith("#"):
        assert read.games(f"winner_id,loser_id / ann,bo / ann,{name}") == [WON]


def test_a_list_may_end_in_totals(read):
    found = read.ratings("name,rating / Max,1500 / Total,1500 / Average:,1500")
    assert ([player.person.key for player in found.players], found.skipped) == (["Max"], {"total or average": 2})


def test_times_of_day_follow_the_clocks_when_they_change(read):
    cells = ["30/03/2024 19:30", "31/03/2024 01:30", "31/03/2024 7:30 pm", "01/04/2024", "01/04/2024 12:00Z"]
    sheet = read("\n".join(["date,winner,loser", *(f"{cell},ann,bo" for cell in cells)]), zone="Europe/Berlin")
    hours = [(at / 1e6 - 1711756800) / 3600 for at in sheet.matches.at.tolist()]  # since 30 March, 00:00 UTC
    assert hours == [18.5, 24.5, 41.5, 46, 60]


def test_tables_side_by_side_are_read_one_at_a_time(read):
    text = "Date,Home,Score,Away,,Date,Home,Score,Away / 2026-03-14,Ann,3-1,Bo,,2026-03-15,Ed,0-3,Flo"
    assert "For table 2, add --column 'ignore=#1'" in read.refusal(text)
    assert read.games(text, columns={"ignore": ["#1", "#2", "#3", "#4"]}) == ["Ed:2 Flo:1"]
    assert read.games(text, columns={"ignore": ["#6", "#7", "#8", "#9"]}) == ["Ann:1 Bo:2"]


def test_a_winner_beside_several_scores_breaks_a_tie_and_must_have_the_best(read):
    header = "Player 1,Score 1,Player 2,Score 2,Player 3,Score 3,Winner / "
    assert read.games(header + "Ann,70,Bo,70,Cy,7,Bo / Ann,1,Bo,2,Cy,3,") == ["Ann:2 Bo:1 Cy:3", "Ann:3 Bo:2 Cy:1"]
    sheet = read(header + "Ann,20,Bo,60,Cy,101,Ann", at="2026-01-01")
    assert (read.told(sheet), "not have the highest score" in sheet.invalid[0].message) == ([], True)


@pytest.mark.parametrize(
    ("text", "games"),
    [
        ('Players,Winner / "Ann, Bo, Cy",Bo', ["Ann:2 Bo:1 Cy:2"]),
        ("Game,Player,Points,Winner / 1,Ann,20,x / 1,Bo,60, / 1,Cy,101,", ["Ann:1 Bo:2 Cy:2"]),
        ("Match;Player;Score / 1;Ann;2.400 / 1;Bo;900 / 1;Cy;41.700", ["Ann:2 Bo:3 Cy:1"]),
        ("Ann,Bo,Cy,合计 / 3,-1,-2,0 / -9,4,5,0 / 8,-9,1,0", ["Ann:1 Bo:2 Cy:3", "Ann:3 Bo:2 Cy:1", "Ann:1 Bo:3 Cy:2"]),
        ("winner,loser / Ann (1850),Bo (1700) / Bo (1692),Ann (1858)", ["Ann:1 Bo:2", "Bo:1 Ann:2"]),
        (
            "winner,loser / Ann (1985),Bo (1990) / Cy (1971),Ann (2011)",
            ["Ann (1985):1 Bo (1990):2", "Cy (1971):1 Ann (2011):2"],
        ),
        ("Wit;Zwart;Uitslag / Piet;vrij;1-0 / Daan;oneven;1-0 / Piet;Daan;remise", ["Piet:1 Daan:1"]),
        ("winner,loser / Ann-Bo,Cy-Di / Di-Ann,Bo-Cy", ["Ann+Bo:1 Cy+Di:2", "Di+Ann:1 Bo+Cy:2"]),
        (
            "winner,loser / Bahia-BA,Sport-PE / Vitoria-BA,Bahia-BA",
            ["Bahia-BA:1 Sport-PE:2", "Vitoria-BA:1 Bahia-BA:2"],
        ),
    ],
)
def test_habits_of_clubs(read, text, games):
    assert read.games(text) == games


def test_names_that_leave_the_next_place_empty_are_tied(read):
    assert read.games(b"1st,2nd,3rd,4th\nAnn,Bo / Cy,,Di") == ["Ann:1 Bo:2 Cy:2 Di:4"]


def test_the_winner_is_offered_as_the_first_finisher(read):
    text = "Winner,Player 2,Player 3,Player 4 / Ann,Bo,Cy,Di / Cy,Ann,Bo, / Ed,Di,Ann,Bo"
    assert "add --column finisher=Winner --column 'finisher=Player 2'" in read.refusal(text, at="2026-01-01")


def test_a_date_may_name_the_match_too(read):
    sheet = read("date,player,score / 2026-03-14,Ann,3 / 2026-03-14,Bo,9", columns={"match": ["date"]})
    assert (read.times(sheet), read.told(sheet)) == (["2026-03-14"], ["Ann:2 Bo:1"])


def test_empty_cells_can_take_those_above_and_then_always_do(read):
    text = "Date,Game,Name,Pts / 2026-03-14,Go,Ann,10 / ,,Bo,7 / ,Azul,Ann,1 / ,,Bo,2 / 2026-03-21,Azul,Bo,4 / ,,Cy,5"
    assert "add --fill-down" in read.problems(read(text))[1][1]
    sheet = read.again(read(text, fill_down=True), text)
    assert read.told(sheet) == ["Ann:1 Bo:2", "Ann:2 Bo:1", "Bo:2 Cy:1"]
    assert read.times(sheet) == ["2026-03-14", "2026-03-14", "2026-03-21"]


def test_cells_that_are_said_to_be_lists_may_mix_their_signs(read):
    text = "x,y / Ana/Bel,Cruz/Dani / Ana y Cruz,Bel y Dani / Ortega y Gasset,Ana"
    assert read.games(text, columns={"winners": ["x"], "losers": ["y"]})[1:] == [
        "Ana+Cruz:1 Bel+Dani:2", "Ortega y Gasset:1 Ana:2"
    ]  # fmt: skip
