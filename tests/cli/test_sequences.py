"""One file after another, as an officer imports them. The files are in tests/files/sequences."""

import csv
import io
from pathlib import Path

import pytest
from rating_ledger.projections import RatingLedger

FILES = Path(__file__).parents[1] / "files" / "sequences"


@pytest.fixture
def take(run):
    """Imports a file of the folder, or one that the test wrote, into a monthly ledger with five members."""
    run("init", "club.db", "--period", "month")
    run("seed", "club.db", "--file", FILES / "members.csv")

    def imported(name, *options, status=0):
        path = name if Path(name).exists() else FILES / name
        answer = run("import", "club.db", path, *options, *["--json"] * (not status), status=status)
        return answer.stderr if status else answer

    return imported


def counted(run):
    found = run("matches", "club.db", "--all", "--json")["matches"]
    return sorted((m["at"][:10], m["summary"]) for m in found if m["status"] in ("counted", "amended"))


def written(name, text):
    Path(name).write_text(text, "utf-8")
    return name


def test_one_pairing_in_two_events_of_a_day(run, take):
    take("open.pgn")
    take("cup.pgn")
    first, second = counted(run)
    assert first == second


def test_a_year_is_corrected_and_then_the_last_row_is_deleted(run, take):
    take("year-typo.csv", "--source", "ladder")
    take("year-fixed.csv", "--source", "ladder", "--sync")
    assert [day for day, _ in counted(run)] == ["2026-03-05", "2026-03-12", "2026-03-19"]
    assert "no longer has 2026-03-19: Bo beat Cy" in take("last-deleted.csv", "--source", "ladder", status=1)
    assert take("last-deleted.csv", "--source", "ladder", "--sync")["voided"] == 1
    assert [day for day, _ in counted(run)] == ["2026-03-05", "2026-03-12"]


def test_a_sync_after_a_row_of_sets_keeps_the_earlier_scores(run, take):
    take("sets1.csv", "--source", "ladder")
    take("sets2.csv", "--source", "ladder", "--sync")
    assert [summary for _, summary in counted(run)] == ["Ann beat Bo 3–1", "Ann beat Cy 3–0", "Bo beat Cy, games 42–30"]


def test_a_sources_options_hold(run, take):
    take("mixed.csv", "--skip", "Type=Doubles")
    assert take("mixed.csv")["skipped_by_reason"] == {"Type is Doubles": 1}
    assert counted(run) == [("2026-03-05", "Ann beat Bo 3–0")]
    assert take("mixed.csv", "--reread")["imported"] == 1


def test_another_members_id_is_refused_until_the_name_is_known(run, take):
    refusal = take("wrongid.trf", status=1)
    assert "'Zane, Zoe' has the id 2500105, which is that of 'Ellis, Eve'" in refusal
    assert counted(run) == []
    run("rename", "club.db", "2500105", "Zane, Zoe", "--reason", "She changed her name")
    assert take("wrongid.trf")["imported"] == 6


@pytest.mark.parametrize(
    ("name", "status"),
    [("Eve Ellis", 0), ("ELLIS, E.", 0), ("Éllis, Eve Marie", 0), ("Elis, Eva", 1), ("Ellis", 0), ("Ellis, Tom", 1)],
)
def test_which_names_may_go_with_an_id(take, name, status):
    tags = f'[Date "2026.03.01"]\n[White "{name}"]\n[WhiteFideId "2500105"]\n[Black "Bo"]\n[Result "1-0"]\n\n1-0\n'
    answer = take(written("game.pgn", tags), status=status)
    assert "that of 'Ellis, Eve'" in answer if status else (answer["imported"], answer["added_players"]) == (1, 1)


def test_a_new_nickname_is_mentioned_once(run, take):
    sheet = written("games.csv", "date,winner_id,winner_name,loser_id,loser_name\n2026-03-01,2500105,zed,9,bo\n")
    assert "2500105 is 'zed' and 'Ellis, Eve'" in take(sheet)["notes"][0]
    assert counted(run) == [("2026-03-01", "Ellis, Eve beat bo")]
    assert take(sheet)["notes"] == []


def test_a_copy_with_other_dates_corrects_the_first(run, take):
    take("cork.trf")
    take("cork-redated.trf", status=1)
    assert take("cork-redated.trf", "--sync")["amended"] == 6
    assert [day[-2:] for day, _ in counted(run)] == ["13", "13", "14", "14", "15", "15"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("games", [slice(None), slice(4, None), slice(5, None), slice(2, 5)])
def test_undated_rounds_are_the_games_of_any_day_of_the_tournament(run, take, order, games):
    some = [f"[Event{game}" for game in (FILES / "cork.pgn").read_text().split("[Event")[1:]][games]
    for name in ["cork-undated.trf", written("some.pgn", "".join(some))][::order]:
        take(name)
    assert len(counted(run)) == 6


def test_undated_rounds_are_not_next_weeks_games(run, take):
    take("cork-undated.trf")
    last = "[Event" + (FILES / "cork.pgn").read_text().split("[Event")[-1]
    assert take(written("later.pgn", last.replace("2026.03.08", "2026.03.15")))["imported"] == 1


def test_one_step_withdraws_a_corrected_tournament(run, take):
    take("cork.trf")
    take("cork-fixed.trf", "--sync")
    run("void", "club.db", "--tournament", "Cork Open 2026", "--reason", "Not rated")
    assert counted(run) == []


def test_every_row_left_out_can_be_listed(run):
    rows = ["2026-03-01,ann,bo,1", *["2026-03-02,ann,BYE,1"] * 30, *["2026-03-03,ann,bo,maybe"] * 1]
    sheet = written("games.csv", "\n".join(["date,white,black,result", *rows]))
    command = ["import", "club.db", sheet, "--skip-invalid", "--dry-run"]
    assert "line 30" not in run(*command).stdout
    assert "games.csv, line 30: bye" in run(*command, "--list-skipped").stdout
    listed = list(csv.DictReader(io.StringIO(run(*command, "--list-skipped", "--csv").stdout)))
    assert [int(row["line"]) for row in listed] == list(range(3, 34))
    assert "--word maybe=MEANING" in listed[-1]["reason"]


def test_a_dry_run_of_many_players_is_short(run):
    rows = [f'2026-03-01,"Roe{n}, Ann","Doe{n}, Bo"' for n in range(150)]
    printed = run(
        "import", "club.db", written("games.csv", "\n".join(["date,winner,loser", *rows])), "--dry-run"
    ).stdout
    assert len(printed.splitlines()) < 25
    assert "Roe0, Ann; Doe0, Bo; " in printed


def test_names_that_have_met_are_no_duplicates(take):
    pairs = ["Iran,Iraq", "Gambia,Zambia", "Sam,Iran", "Sam P,Iraq"]
    answer = take(written("games.csv", "\n".join(["winner,loser", *pairs])), "--at", "2026-03-01")
    assert {p["name"]: p["similar"] for p in answer["new_players"] if p["similar"]} == {"Sam P": ["Sam"]}


@pytest.mark.parametrize(
    "text",
    [
        "date,winner,loser,weight\n2026-03-01,ann,bo,{}\n2026-03-02,ann,bo,\n",
        "date,match,player,rank,weight\n2026-03-01,1,ann,1,{}\n2026-03-01,1,bo,2,\n2026-03-02,2,ann,1,\n2026-03-02,2,bo,2,",
    ],
)
def test_a_weight_counts_once_its_column_is_named(run, take, text):
    def weights():
        return [match["weight"] for match in run("matches", "club.db", "--json")["matches"]]

    assert "'weight' is not used" in take(written("games.csv", text.format(0.5)))["files"][0]["notes"][0]
    assert weights() == [1, 1]
    take("games.csv", "--column", "weight=weight", "--sync")
    assert weights() == [1, 0.5]
    take(written("games.csv", text.format(2)), "--sync")
    assert weights() == [1, 2]
    assert "line 2: A weight is above 0" in take(written("games.csv", text.format(0)), status=1)


@pytest.mark.parametrize(
    ("score", "games"),
    [
        ("6-4 3-6 7-6(5)", [16, 16]),
        ("6-0 0-6 [10-8]", [7, 6]),
        ("11-9 9-11 11-2", [31, 22]),
        ("6-0 2-1 RET", [None, None]),
        ("4-6 4-6", [12, 8]),
    ],
)
def test_sets_give_each_sides_games(run, take, score, games):
    def held():
        return [side["games"] for side in run("matches", "club.db", "--json")["matches"][0]["sides"]]

    take(written("games.csv", "date,winner,loser,score\n2026-03-01,ann,bo,6-1 6-1\n"))
    assert held() == [12, 2]
    written("games.csv", f"date,winner,loser,score\n2026-03-01,ann,bo,{score}\n")
    take("games.csv", status=1)
    take("games.csv", "--sync")
    assert held() == games


WEEKEND = (
    "date,white,black,result\n2026-01-17,ann,dev,{}\n2026-01-17,bo,cy,1\n2026-01-18,cy,ann,0.5\n2026-01-18,dev,bo,0"
)


def test_another_members_full_name_beside_an_id_is_refused_in_any_file(take):
    sheet = written("games.csv", 'date,winner_id,winner,loser_id,loser\n2026-03-01,2500102,"Cole, Carla",9,bo\n')
    assert "'Cole, Carla' has the id 2500102, which is that of 'Baker, Bob'" in take(sheet, status=1)


def test_a_corrected_copy_may_have_a_longer_title(run, take):
    take(written("first.csv", WEEKEND.format(1)), "--tournament", "Cork")
    assert take(written("final.csv", WEEKEND.format(0)), "--tournament", "Cork Open 2026", "--sync")["amended"] == 1
    assert len(counted(run)) == 4


def test_a_sync_of_part_of_a_tournament_says_what_stays(run, take):
    take(written("first.csv", WEEKEND.format(1)), "--tournament", "Cork")
    part = written("part.csv", "\n".join(WEEKEND.format(1).splitlines()[:3]))
    assert "2 matches more, which will stay" in take(part, "--tournament", "Cork", "--sync")["notes"][-1]


def test_correcting_an_erased_players_game_does_not_bring_their_name_back(run, take):
    take(written("first.csv", WEEKEND.format(1)))
    with RatingLedger.open("club.db") as club:
        club.erase("dev", reason="Asked to be")
    answer = take(written("first.csv", WEEKEND.format(0)), "--sync")
    assert (answer["amended"], answer["imported"], answer["added_players"]) == (1, 0, 0)


def test_joining_an_earlier_tournament_is_said_and_a_withdrawn_one_is_not_joined(run, take):
    def month(day):
        return take(written(f"{day}.csv", f"date,winner,loser\n{day},ann,bo"), "--tournament", "Rapid")

    month("2026-03-07")
    assert "adds to an earlier tournament: Rapid of 2026-03-07" in month("2026-04-04")["notes"][0]
    run("void", "club.db", "--tournament", "Rapid", "--reason", "Not rated")
    assert month("2026-05-02")["notes"] == []
    assert counted(run) == [("2026-05-02", "ann beat bo")]
