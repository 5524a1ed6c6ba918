import pytest
from rating_ledger.ledger.readers.sheet import Person

WON, DREW, LOST = "ann:1 bo:2", "ann:1 bo:1", "ann:2 bo:1"
AT = "2026-01-01"


def test_the_plain_form(read):
    sheet = read("id,date,player_a,player_b,result / r1,2026-03-02, ann ,007,1 /  / r2,2026-03-03,NA,ann,0.5")
    assert read.told(sheet) == ["ann:1 007:2", "NA:1 ann:1"]
    assert sheet.people == [Person("ann"), Person("007"), Person("NA")]
    assert (list(sheet.ids), sheet.metadata, sheet.source) == (["r1", "r2"], None, "club.csv")
    assert [(match.event, match.favoured) for match in sheet.matches] == [(2, -1), (4, -1)]
    assert read.times(sheet) == ["2026-03-02", "2026-03-03"]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Player A;Player B;Result", "1;0,5;0"),
        ("a;b;result", "1.0;½;0.0"),
        ("White;Black;Result", "1-0;½-½;0-1"),
        ("white;black;result", "1:0;1/2-1/2;0 – 1"),
        ("white;black;result", "2½-1½;2-2;½-3½"),
        ("white;black;winner", "W;draw;B"),
        ("player;opponent;result", "W;D;L"),
        ("HomeTeam;AwayTeam;FTR", "H;D;A"),
        ("home;away;result", "1;X;2"),
        ("left;right;winner", "left;tie;right"),
        ("left;right;winner", "L;T;R"),
        ("model_a;model_b;winner", "model_a;tie (bothbad);model_b"),
        ("player_a;player_b;winner", "A;draw;B"),
        ("p1;p2;winner", "1;draw;2"),
        ("player1;player2;winner", "ANN;Draw;bo"),
        ("player1;player2;score", "3-1;2-2;9-11"),
        ("player1;player2;score", "6-4 3-6 7-6(5);6-1 1-6;6-0 5-7 5-7"),
    ],
)
def test_ways_to_write_a_result(read, header, cells):
    assert read.games("\n".join([header, *(f"ann;bo;{cell}" for cell in cells.split(";"))])) == [
        WON,
        DREW,
        LOST,
    ]


def test_a_winner_is_a_name_before_it_is_a_word(read):
    assert read.games("white,black,winner / Black,Void,Black / Void,ann,Void") == [
        "Black:1 Void:2",
        "Void:1 ann:2",
    ]
    assert read.games("player_a,player_b,result / A,B,A / B,A,A") == ["A:1 B:2", "B:2 A:1"]
    assert read.games("a_id,b_id,winner_id / 2,1,1 / 7,2,7") == ["2:2 1:1", "7:1 2:2"]
    assert read.games("a_id,b_id,result / 0,1,1 / 1,0,0") == ["0:1 1:2", "1:2 0:1"]


def test_home_has_the_advantage_unless_neutral(read):
    sheet = read("away_team,home_team,home_score,away_score,neutral / bo,ann,3,1,FALSE / bo,ann,0,2,TRUE", at=AT)
    assert read.told(sheet) == [WON, LOST]
    assert [(match.favoured, match.scores) for match in sheet.matches] == [(0, [3, 1]), (-1, [0, 2])]
    turned = read("home,away,result / ann,bo,H", at=AT, columns={"a": ["away"], "b": ["home"]})
    assert (read.told(turned), turned.matches.favoured.tolist()) == (["bo:2 ann:1"], [1])


def test_a_chess_result_is_not_a_score(read):
    assert next(iter(read("white,black,result / ann,bo,1-0", at=AT).matches)).scores == [None, None]
    assert next(iter(read("home,away,result / ann,bo,3-1", at=AT).matches)).scores == [3, 1]


def test_tennis_files_keep_namesakes_apart(read):
    sheet = read(
        "tourney_name,tourney_date,winner_id,winner_name,loser_id,loser_name,score,round\n"
        "Open,20240115,1,Ann,2,Ann,6-4 6-4,R16 / Open,20240115,1,Ann,3,Bo,W/O,QF\n"
        "Open,20240115,3.0,Bo,NA,Cy,2-6 1-0 RET,QF / Open,20240115,,Bo,,Ann,6-0 6-0,SF"
    )
    assert read.told(sheet) == ["1:1 2:2", "3:1 Cy:2"]
    assert sheet.people == [("1", "Ann", True), ("2", "Ann", True), ("3", "Bo", True), Person("Cy")]
    assert sheet.skipped == {"walkover": 1}
    assert sheet.invalid == [(5, "Several players are called 'Ann'. Add the id.")]
    assert sheet.metadata[0] == '{"tournament":"Open","round":"R16"}'


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("winner1,winner2,loser1,loser2,note", {}),
        ("winner1_id,winner2_id,loser1_id,loser2_id,note", {}),
        ("Team 1 Player 1,Team 1 Player 2,Team 2 Player 1,Team 2 Player 2,result", {}),
        ("player,partner,opponent1,opponent2,result", {}),
        ("n,s,e,w,note", {"winner": ["n", "s"], "loser": ["E", "W"]}),
    ],
)
def test_doubles(read, header, columns):
    text = f"{header} / ann,bo,cy,di,1 / ann,,cy,di,1"
    assert read.games(text, columns=columns) == ["ann+bo:1 cy+di:2", "ann:1 cy+di:2"]


def test_a_draw_among_winners_and_losers(read):
    assert read.games("winner,loser,draw / ann,bo,no / ann,bo,yes") == [WON, DREW]


def test_rows_that_are_not_games_are_counted(read):
    cells = "ann,BYE,1 ann,?,1 ann,,1 ann,bo,+/- ann,bo,0-0 ann,bo,1-0ff ann,bo,* ann,bo,w/o ann,bo, ann,bo,1-0"
    rows = [f"2026-01-01,{row}" for row in cells.split()]
    sheet = read("\n".join(["date,white,black,result", *rows, "2030-01-01,ann,bo,", "Total,,,9"]))
    assert (read.told(sheet), sheet.invalid) == ([WON], [])
    once = dict.fromkeys(["bye", "unknown player", "no opponent", "unfinished", "walkover", "no players"], 1)
    assert sheet.skipped == once | {"forfeit": 3, "no result": 2}


def test_skip_leaves_rows_out_by_a_cell(read):
    sheet = read("winner,loser,kind / ann,bo,Friendly / bo,ann,cup", at=AT, skip=[("Kind", "friendly")])
    assert (read.told(sheet), sheet.skipped) == (["bo:1 ann:2"], {"kind is friendly": 1})


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("2026-01-01,cy, CY,1,,", "'cy' appears twice"),
        ("2026-01-01,cy,di,1,0,2", "contradicts"),
        ("2026-01-01,cy,di,,2,", "scores is missing"),
        ("2026-01-01,cy,di,7,,", "'7' under 'result' is not clear"),
        ("2026-01-01,cy,di,,inf,2", "not a clear number"),
        ('2026-01-01,cy,di,,"1,234",2', "not a clear number"),
        ("2026-02-30,cy,di,1,,", "not a date"),
        ("2062-01-01,cy,di,1,,", "future"),
        ("1026-01-01,cy,di,1,,", "before the year"),
        (",cy,di,1,,", "--at"),
        (f"2026-01-01,{'c' * 201},di,1,,", "longer than 200"),
        ('2026-01-01,"c\ny",di,1,,', "line break"),
        ("2026-01-01,cy,di,1,2,0,5", "more cells"),
    ],
)
def test_an_invalid_row_is_listed_and_leaves_no_trace(read, row, said):
    sheet = read(f"date,a,b,result,score_a,score_b / {row} / 2026-01-02,ann,bo,1,,")
    ((line, message),) = read.problems(sheet)
    assert line == 2
    assert said in message
    assert (read.told(sheet), sheet.people) == ([WON], [Person("ann"), Person("bo")])


@pytest.mark.parametrize(
    "text",
    [
        "winner,loser / ann,bo / Lee, Ann,bo",
        "winner,loser,note / ann,bo, / Lee, Ann,bo,",
        "winner,loser,winner_score,loser_score / ann,bo,2,1 / ann,bo,1,1",
        "a,b,result / ann,bo,1 / ann,bo,0,5",
        "a,b,result / ann,bo,1 / ann,bo,V",
        "winner,loser,result / ann,bo,6-4 6-4 / ann,bo,stalemate",
    ],
)
def test_a_row_that_could_be_misread_is_invalid(read, text):
    assert [problem.line for problem in read(text, at=AT).invalid] == [3]


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("x,y,z / ann,bo,1", "--column a=HEADER"),
        ("white,black / ann,bo", "--column result=HEADER"),
        ("player1,player2,player3,player4,result / a,b,c,d,1", "--column a=player1 --column a=player2"),
        ("a,b,result,result / ann,bo,1,0", "Several columns"),
        ("a,b,result / ann,bo,2 / ann,bo,1 / ann,bo,0 / ann,bo,2", "--word 2=MEANING"),
        ("away,home,score / ann,bo,3-1", "--column a=away --column b=home"),
        ("winner,loser / ann+bo,cy+di", "--column winner=winner --column loser=loser"),
        ("team,opponent,result / ann,bo,W / bo,ann,L", "--skip"),
    ],
)
def test_an_unclear_file_is_refused_with_the_way_out(read, text, option):
    assert option in read.refusal(text, at=AT)


def test_column_options_are_checked(read):
    assert "no role 'champ'" in read.refusal("winner,loser", columns={"champ": ["winner"]})
    assert "'winner', 'loser'" in read.refusal("winner,loser", columns={"time": ["day"]})


def test_an_id_that_repeats_is_not_an_id(read):
    text = "id,winner,loser / 1,ann,bo / ,ann,bo / ,ann,bo / 1,bo,ann"
    assert read(text, at=AT).ids is None
    told = read(text, at=AT, columns={"id": ["id"]})
    assert (list(told.ids), [problem.line for problem in told.invalid]) == (["1", None, None], [5])


def test_rows_keep_their_lines_and_ids_across_batches(read):
    rows = [f'm{n},p{n},p{n + 1},"two\nlines"' for n in range(3000)]
    sheet = read("\n".join(["id,winner,loser,note", *rows]), at=AT)
    assert sheet.matches.event.tolist() == list(range(2, 6002, 2))
    assert list(sheet.ids) == [f"m{n}" for n in range(3000)]
    assert read.told(sheet)[-1] == "p2999:1 p3000:2"
