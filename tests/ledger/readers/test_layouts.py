"""Columns are told by their cells, with the words of their headers as evidence."""

import pytest
from rating_ledger.ledger.readers.sheet import Person, Problem, UnclearColumnsError

AT = "2026-01-01"
ROWS = "ann,bo,3,1 / bo,cy,0,2 / cy,ann,2,2 / ann,cy,1,4 / bo,ann,5,0"
GAMES = ["ann:1 bo:2", "bo:2 cy:1", "cy:1 ann:1", "ann:2 cy:1", "bo:1 ann:2"]


@pytest.mark.parametrize(
    ("header", "favoured"),
    [
        ("主队,客队,主队得分,客队得分", 0),
        ("ホーム,アウェイ,ホーム得点,アウェイ得点", 0),
        ("Heimmannschaft,Gastmannschaft,Heimtore,Gasttore", 0),
        ("Équipe domicile,Équipe extérieur,Buts domicile,Buts extérieur", 0),
        ("time_casa,time_fora,gols_casa,gols_fora", 0),
        ("home,away,full-home,full-away", 0),
        ("hometeam,awayteam,hscore,ascore", 0),
        ("선수１,선수２,점수１,점수２", -1),
        ("Player,Opponent,Points For,Points Against", -1),
        ("bot_a,bot_b,score_a,score_b", -1),
        ("Challenger,Holder,Challenger Score,Holder Score", -1),
        ("kotijoukkue,vierasjoukkue,kotimaalit,vierasmaalit", -1),
    ],
)
def test_sides_and_their_scores(read, header, favoured):
    sheet = read(f"{header} / {ROWS}", at=AT)
    assert (read.told(sheet), sheet.matches[0].scores, sheet.matches[0].favoured) == (GAMES, [3, 1], favoured)


def test_a_file_without_a_header(read):
    assert read.games(ROWS) == GAMES
    assert read.games("ann,bo / cy,di", no_header=True, columns={"winner": ["#2"], "loser": ["#1"]}) == [
        "bo:1 ann:2",
        "di:1 cy:2",
    ]


@pytest.mark.parametrize("numbers", ["p1_fouls,p2_fouls", "strokes1,strokes2", "seed1,seed2", "elo1,elo2"])
def test_other_numbers_are_not_taken_for_scores(read, numbers):
    assert "No column clearly holds the result" in read.refusal(f"p1,p2,{numbers} / {ROWS}", at=AT)


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("local,visitante,resultado", "L E V"),
        ("joueur,adversaire,résultat", "V N D"),
        ("Spieler,Gegner,Ergebnis", "S U N"),
        ("선수,상대,결과", "승 무 패"),
        ("選手,相手,勝敗", "○ △ ●"),
        ("主队,客队,赛果", "主胜 平 客胜"),
        ("mandante,visitante,placar", "2x1 0x0 1x3"),
        ("p1,p2,Ergebnis", "2:1(1:0) 1:1(0:1) 0:1(0:0)"),
    ],
)
def test_results_in_other_languages(read, header, rows):
    text = "\n".join([header, *(f"ann,bo,{cell}" for cell in rows.split())])
    assert read.games(text) == ["ann:1 bo:2", "ann:1 bo:1", "ann:2 bo:1"]


@pytest.mark.parametrize("view", ["result / win", "score / 6-4 6-4"])
def test_a_result_as_the_winner_saw_it_is_not_side_as(read, view):
    header, cell = view.split(" / ")
    text = f"p1,p2,{header},winner / ann,bo,{cell},bo / bo,cy,{cell},cy / cy,ann,{cell},cy"
    assert read.games(text) == ["ann:2 bo:1", "bo:2 cy:1", "cy:1 ann:2"]


@pytest.mark.parametrize(
    ("text", "games"),
    [
        ("1st,2nd,3rd / ann,bo,cy / bo,cy,", ["ann:1 bo:2 cy:3", "bo:1 cy:2"]),
        ("player1,player2,player3,winner / ann,bo,cy,cy", ["ann:2 bo:2 cy:1"]),
        ("東家,東家点数,南家,南家点数,西家,西家点数 / ann,100,bo,▲80,cy,-20", ["ann:1 bo:3 cy:2"]),
        ("game,player,winner / 1,ann,bo / 1,bo,bo / 1,cy,bo", ["ann:2 bo:1 cy:2"]),
        ("ann,bo,cy / 1st,2nd, / 3rd,1st,2nd / ,2nd,1st", ["ann:1 bo:2", "ann:3 bo:1 cy:2", "bo:2 cy:1"]),
        ("bout,outcome / ann vs. bo,L/W / ann vs. cy,NC/NC", ["ann:2 bo:1"]),
        ("p1,p2,p1_set1,p2_set1,p1_set2,p2_set2,p1_set3,p2_set3 / ann,bo,6,0,6,7,6,7", ["ann:2 bo:1"]),
        ("p1,p2,set1,set2,set3,tiebreak / ann,bo,7-6,4-6,6-1,5-7", ["ann:1 bo:2"]),
        ("winner,loser / Ann,Bo / Cy,Di / Ann/Bo,Cy/Di", ["Ann:1 Bo:2", "Cy:1 Di:2", "Ann+Bo:1 Cy+Di:2"]),
        ("winner,loser / A & B,C & D / A & C,B & D", ["A+B:1 C+D:2", "A+C:1 B+D:2"]),
        (
            "race,driver,place,team / r,a,1,x / r,b,2,x / s,a,2,x / s,b,1,x / t,a,1,x / t,b,2,x",
            ["a:1 b:2", "a:2 b:1", "a:1 b:2"],
        ),
    ],
)
def test_other_shapes(read, text, games):
    assert read.games(text) == games


def test_names_that_only_look_like_lists(read):
    assert len(read("winner,loser / Serbia,Montenegro / Serbia and Montenegro,Peru", at=AT).people) == 4
    assert len(read('winner,loser / "Lee, Ann","Kim, Bo" / "Kim, Ann","Lee, Bo"', at=AT).people) == 4


def test_the_user_says_whether_a_cell_is_a_list(read):
    text = "winner,loser / Ann/Bo,Cy/Di"
    assert read.games(text, columns={"winners": ["winner"], "losers": ["loser"]}) == ["Ann+Bo:1 Cy+Di:2"]
    assert read.games(text, columns={"winner": ["winner"], "loser": ["loser"]}) == ["Ann/Bo:1 Cy/Di:2"]


@pytest.mark.parametrize(
    "rows",
    [
        "1500,1500,1500 / 1516,1484,1500 / 1530,1484,1486",  # ratings
        "10,-4,-6 / 14,-6,-8 / 25,-9,-16 / 31,-14,-17 / 38,-18,-20",  # running totals
        "50,40, / 16,84,15 / ,14,86",  # points or strokes
        "1,2,3 / 3,1,2 / 2,3,1 / 1,3,2",  # places or league points
        "1,2, / 3,1,2 / ,2,1",
        "1.5,1.5,3 / 3,1,2 / 1,2.5,2.5 / 3,2,1",  # the same, with ties shared
    ],
)
def test_a_column_for_each_person_must_show_who_won(read, rows):
    assert "--column rank=ann" in read.refusal(f"ann,bo,cy / {rows}", at=AT)


@pytest.mark.parametrize(("role", "first"), [("score", "ann:3 bo:2 cy:1"), ("rank", "ann:1 bo:2 cy:3")])
def test_the_user_says_whether_1_2_3_are_points_or_places(read, role, first):
    text = "venue,ann,bo,cy / Hall,1,2,3 / Inn,3,1,2 / Hall,2,3,1"
    assert f"--column {role}=ann --column {role}=bo --column {role}=cy" in read.refusal(text, at=AT)
    assert read.games(text, columns={role: ["ann", "bo", "cy"]})[0] == first


def test_a_row_of_totals_under_a_column_for_each_person_is_no_match(read):
    text = "game,ann,bo,cy / Go,10,20,30 / Skat,31,12,23 / Total,41,32,53"
    assert read.games(text, columns={"score": ["ann", "bo", "cy"]}) == ["ann:3 bo:2 cy:1", "ann:1 bo:3 cy:2"]


def test_places_that_recur_in_every_column_are_not_taken_for_names(read):
    text = "Ann,Bo,Cyril,Dina / 1st,2nd,3rd, / 3rd,1st,,2nd / 2nd,4th,1st,3rd / ,2nd,3rd,1st"
    assert read.games(text)[1] == "Ann:3 Bo:1 Dina:2"


def test_one_odd_cell_does_not_take_a_person_out_of_every_match(read):
    sheet = read("Ann,Bo,Cy,Di / 1st?,2nd,3rd, / 3rd,1st,,2nd / 2nd,4th,1st,3rd", at=AT)
    assert ([line for line, _ in sheet.invalid], read.told(sheet)[0]) == ([2], "Ann:3 Bo:1 Di:2")


def test_times_under_a_score_are_refused_with_the_option_that_reads_them(read):
    text = "race,player,score / 1,ann,1:02:03 / 1,bo,1:01:00 / 1,cy,1:05:00"
    assert "--column rank=score" in read.refusal(text, at=AT)
    assert read.games(text, columns={"rank": ["score"]}) == ["ann:2 bo:1 cy:3"]


def test_a_grid_is_called_a_crosstable(read):
    assert "crosstable" in read.refusal("name,ann,bo,cy / ann,x,1,0 / bo,0,x,1 / cy,1,0,x", at=AT)


def test_unused_players_refuse_a_reading_whoever_chose_it(read):
    rows = "ann,bo,cy,1 / bo,cy,di,0 / cy,di,ann,1"
    for columns in ({}, {"a": ["p1"], "b": ["p2"]}):
        assert "--column ignore=helper" in read.refusal(f"p1,p2,helper,result / {rows}", at=AT, columns=columns)
    assert len(read.games(f"p1,p2,helper,result / {rows}", columns={"ignore": ["helper"]})) == 3
    assert len(read.games(f"p1,p2,referee,result / {rows}")) == 3


def test_one_set_does_not_pass_for_the_match(read):
    refusal = read.refusal("p1,p2,set1,set2 / ann,bo,6-4,2-6", at=AT, columns={"result": ["set1"]})
    assert "--column result=set1 --column result=set2" in refusal


def test_a_row_for_each_goal_is_not_a_row_for_each_match(read):
    rows = " / ".join(["1,ann,bo,home", "1,ann,cy,home", "1,ann,bo,home"] + ["2,bo,cy,away"] * 3)
    assert "seem to be one match" in read.refusal(f"match_id,home,away,winner / {rows}", at=AT)


def test_words_of_ones_own(read):
    text = "a,b,result / ann,bo,Z / bo,cy,Q / cy,ann,Z / cy,bo,rain"
    assert "--word Z=MEANING --word Q=MEANING" in read.refusal(text, at=AT)
    sheet = read(text, at=AT, words={"z": "win", "Q": "draw", "Rain": "skip"})
    assert (read.told(sheet), sheet.left_out) == (["ann:1 bo:2", "bo:1 cy:1", "cy:1 ann:2"], [(5, "marked rain")])
    assert "Write win, draw, loss or skip" in read.refusal(text, words={"Z": "victory"})


def test_numbers_of_ones_own_leave_no_usual_ones(read):
    text = "a,b,result / ann,bo,2 / ann,bo,1"
    assert [line for line, _ in read(text, at=AT, words={"2": "win"}).invalid] == [3]
    assert read.games(text, words={"2": "win", "1": "draw"}) == ["ann:1 bo:2", "ann:1 bo:1"]


def test_a_refusal_carries_the_reading(read):
    with pytest.raises(UnclearColumnsError) as caught:
        read("home,away,x,x / ann,bo,q,r", at=AT)
    reading = caught.value.reading
    assert (reading.headers, reading.sample) == (["home", "away", "#3", "#4"], [["ann", "bo", "q", "r"]])
    assert reading.columns == {"a": ["home"], "b": ["away"]}


@pytest.mark.parametrize(
    "text",
    [
        f"Visitor,Home,Goals,Goals / {ROWS}",
        "winner,loser / A/B,C/D / A/C,B/D",
        "game,first name,surname,place / 1,Ann,Lee,2 / 1,Bo,Lee,1",
        "p1,score1,p2,score2,p3,score3 / ann,1,bo,2,cy,3",
    ],
)
def test_the_columns_of_a_reading_can_be_given_back(read, text):
    sheet = read(text, at=AT)
    assert read.games(text, columns=sheet.reading.columns) == read.told(sheet)


def test_an_id_keeps_each_of_its_names(read):
    sheet = read("white_id,white,black_id,black,result / 1,Ann,2,Bo,1 / 1,Zoe,2,BO,0 / 1,Ann,1,Zoe,1", at=AT)
    assert sheet.people == [Person("1", "Ann", True), Person("2", "Bo", True), Person("1", "Zoe", True)]
    assert [line for line, _ in sheet.invalid] == [4]


def test_every_row_left_out_is_listed_once(read):
    sheet = read("a,b,result,kind / ann,bo,, / ann,BYE,1, / ann,bo,1,fun / ann,bo,1,", at=AT, skip=[("kind", "fun")])
    assert sheet.left_out == [Problem(2, "no result"), Problem(3, "bye"), Problem(4, "kind is fun")]
    across = read("p1,score1,p2,score2,p3,score3 / ann,,bo,,cy, / ann,1,bo,2,cy,3", at=AT)
    assert (across.left_out, across.skipped) == ([(2, "no result")], {"no result": 1})


def test_a_score_needs_its_player(read):
    sheet = read("p1,score1,p2,score2,p3,score3 / ann,1,bo,2,,3 / ann,1,bo,2,,0", at=AT)
    assert (sheet.invalid, read.told(sheet)) == ([(2, "The result '3' has no player beside it.")], ["ann:2 bo:1"])
    assert "goes with 'score4'" in read.refusal("p1,score1,p2,score2,p3,score3,score4 / a,1,b,2,c,3,4", at=AT)


def test_a_players_score_is_taken_before_their_teams(read):
    sheet = read("player1,player2,teamscore1,teamscore2,score1,score2 / ann,bo,65,35,0,20", at=AT)
    assert (read.told(sheet), sheet.matches[0].scores) == (["ann:2 bo:1"], [0, 20])


def test_a_side_may_be_known_by_the_score_beside_it(read):
    assert read.games("Local,goles_local,Ellos,goles_visitante / Lobos,1,Topos,2") == ["Lobos:2 Topos:1"]
    assert "who played" in read.refusal("Local,goles_local,goles_visitante,Clima / Lobos,1,2,sol", at="2026-01-01")


def test_a_log_of_both_sides_is_told_which_rows_to_skip(read):
    log = "date,team,venue,opponent,result / 2026-03-01,Elks,Home,Owls,W / 2026-03-01,Owls,Away,Elks,L"
    assert "--skip venue=Away" in read.refusal(log)
    assert read.games(log, skip=[("venue", "Away")]) == ["Elks:1 Owls:2"]


def test_a_team_that_is_spelled_in_two_columns_is_one_team(read):
    assert read.games("Team 1,Team 2,Winner,Team-1,Team-2 / IND,SA,SA,India,South Africa") == ["IND:2 SA:1"]


def test_a_row_that_is_there_twice_with_its_id_counts_once(read):
    rows = "7,2026-03-01,ann,bo,{0} / 8,2026-03-01,ann,bo,{0} / 7,2026-03-01,ann,bo,{0}"
    scored, bare = (read("id,date,home,away,result / " + rows.format(result)) for result in ("96-93", "1"))
    assert (list(scored.ids), scored.left_out) == (["7", "8"], [(4, "repeat of an earlier row")])
    assert read.problems(bare) == [(4, "It repeats line 2, id too. If it is a further match, add --column id=.")]


def test_a_winner_of_0_is_a_draw_only_beside_scores(read):
    assert read.games("team1,team2,score1,score2,winner / a,b,3,1,1 / a,c,2,2,0 / b,c,0,1,2") == [
        "a:1 b:2", "a:1 c:1", "b:2 c:1"
    ]  # fmt: skip
    miscounted = "team1,team2,score1,score2,winner / a,b,3,1,0 / a,c,2,2,2 / b,c,0,1,1"
    assert "contradicts the score" in read.refusal(miscounted, at="2026-01-01")


def test_a_draw_that_names_nobody_is_left_out(read):
    sheet = read("winner,loser / ann,bo / draw,draw", at="2026-01-01")
    assert (read.told(sheet), sheet.left_out) == (["ann:1 bo:2"], [(3, "draw without its players")])


def test_json_sets_as_pairs_of_numbers(read):
    assert read.games('[{"player":"ann","opponent":"bo","scores":[[11,5],[9,11],[7,11]]}]') == ["ann:2 bo:1"]


def test_a_comma_between_korean_names_parts_two_players(read):
    rows = '팀A,팀B,결과 / "김가온, 박나래","이다솜, 최라온",6:2 / "김가온, 이다솜","박나래, 정마루",3:6'
    assert read.games(rows) == ["김가온+박나래:1 이다솜+최라온:2", "김가온+이다솜:2 박나래+정마루:1"]


def test_several_matches_in_a_row_are_not_made_one(read):
    rows = "EarlyHomeTeam,EarlyAwayTeam,LateHomeTeam,LateAwayTeam / a,b,c,d / c,a,b,d / b,d,a,c / d,c,a,b"
    assert "each start a match" in read.refusal(rows, at="2026-01-01")
