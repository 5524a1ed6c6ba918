import pytest

AT = "2026-01-01"


def test_rows_of_a_match_need_not_be_adjacent(read):
    sheet = read(
        "match,date,player,rank,team / m1,2026-03-02,ann,2,red / m2,2026-03-01,bo,1,\n"
        "m1,2026-03-02,bo,1,blue / m1,2026-03-02,cy,2,Red / m2,2026-03-01,ann,1,"
    )
    assert read.told(sheet) == ["ann+cy:2 bo:1", "bo:1 ann:1"]
    assert (sheet.ids, sheet.matches.event.tolist()) == (["m1", "m2"], [2, 3])


@pytest.mark.parametrize(
    ("header", "cells", "columns"),
    [
        ("place", "1st;T2;=2;DNF", {}),
        ("rank", "0;1;1;2", {}),
        ("points", "10,5;7;7;-1", {}),
        ("score", "-3;-4;-4;DSQ", {}),
        ("result", "1;2;2;4", {}),
        ("result", "W;D;D;L", {}),
        ("strokes", "68;70;70;WD", {}),
        ("time", "59:59.5;1:00:00;1:00:00;1:02:00", {"rank": ["time"]}),
    ],
)
def test_ways_to_write_a_placing(read, header, cells, columns):
    rows = [f"g;{name};{cell}" for name, cell in zip("abcd", cells.split(";"), strict=True)]
    assert read.games("\n".join([f"game;name;{header}", *rows]), columns=columns) == ["a:1 b:2 c:2 d:4"]


def test_results_that_may_be_scores_or_times_are_refused(read):
    assert "--column score=" in read.refusal("game,name,result / g,ann,57 / g,bo,63", at=AT)


def test_a_recurring_label_keeps_its_ids_as_the_file_grows(read):
    header, old, new = "match,date,player,rank", *(f"Cup,{d},ann,1 / Cup,,bo,2" for d in ("2025-05-01", AT))
    assert read(f"{header} / {old}").ids == ["Cup"]
    assert read(f"{header} / {new} / {old}").ids == ["Cup 2026-01-01", "Cup"]


def test_a_label_may_recur_in_another_event(read):
    text = "event,game,player,rank / x,1,ann,1 / x,1,bo,2 / y,1,cy,1 / y,1,di,2"
    assert read.games(text) == ["ann:1 bo:2", "cy:1 di:2"]


@pytest.mark.parametrize("row", ["m,2026-01-01,ANN,3", "m,2026-01-01,cy,", "m,2026-01-01,cy,0", "m,soon,cy,3"])
def test_an_invalid_row_takes_its_match_with_it(read, row):
    sheet = read(f"match,date,player,rank / m,{AT},ann,1 / m,{AT},bo,2 / {row} / n,{AT},di,1 / n,{AT},ed,2")
    assert [problem.line for problem in sheet.invalid] == [4]
    assert (read.told(sheet), sheet.skipped) == (["di:1 ed:2"], {"in a match with an invalid row": 2})


def test_entries_without_a_game_are_skipped(read):
    sheet = read(
        f"match,date,player,rank,team / m,{AT},ann,1, / m,{AT},bo,2, / m,{AT},cy,DNS,\n"
        f"n,2030-01-01,ann,, / n,2030-01-01,bo,, / o,{AT},ann,1,x / o,{AT},?,1,x / o,{AT},bo,2,y"
    )
    assert (read.told(sheet), sheet.invalid) == (["ann:1 bo:2"], [])
    assert sheet.skipped == {"did not start": 1, "no result": 2, "unknown player": 3}


def test_a_team_column_can_be_ignored(read):
    text = "race,driver,position,team / r,ann,1,x / r,bo,2,x"
    assert "--column team=" in read.problems(read(text, at=AT))[0][1]
    assert read.games(text, columns={"team": []}) == ["ann:1 bo:2"]


@pytest.mark.parametrize(("sides", "matches"), [(1000, 1), (1001, 0)])
def test_the_limit_on_sides(read, sides, matches):
    sheet = read("match,player,rank\n" + "".join(f"m,p{n},{n + 1}\n" for n in range(sides)), at=AT)
    assert (len(sheet.matches), bool(sheet.invalid)) == (matches, not matches)


def test_ids_of_races_and_drivers_are_not_sides_and_two_orders_are_a_choice(read):
    text = "raceId,driverId,constructorId,position,rank / 1,2,3,1,2 / 1,3,1,2,1 / 2,1,3,2,1 / 2,3,2,1,2"
    assert "To go by 'position', add --column rank=position" in read.refusal(text, at="2026-01-01")
    assert read.games(text, columns={"rank": ["position"]}) == ["2:1 3:2", "1:2 3:1"]


def test_a_time_that_most_runners_lack_is_no_team(read):
    text = "race,driver,position,time / 1,a,1,1:34:50.6 / 1,b,2,+1 Lap / 1,c,3,+1 Lap / 1,d,4,+2 Laps"
    assert read.games(text) == ["a:1 b:2 c:3 d:4"]
