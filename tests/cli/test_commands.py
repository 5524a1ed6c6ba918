import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx
from rating_ledger.cli.main import JOBS

COMMANDS = [name for job in JOBS.values() for name in job]
PROGRAM = [sys.executable, "-c", "from rating_ledger.cli.main import main; main()"]


@pytest.fixture
def club(run):
    run("init", "club.db", "--period", "month")
    run("record", "club.db", "Ann", "Bo", "--at", "2026-03-02", "--id", "r1")
    return "club.db"


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode("utf-8-sig"))))


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example(run, command):
    assert f"Example:\n    rating-ledger {command}" in run(command, "--help").stdout


def test_a_first_match_shows_its_effect_and_when_it_becomes_official(run, club):
    board = run("leaderboard", club)
    assert "1662.3 (+162.3)" in board.stdout
    assert "once 2026-03-31 has ended" in board.stderr
    assert "Nobody is ranked yet" in board.stderr


def test_a_match_a_players_corrections_and_namesakes_can_be_looked_up(run, club):
    shown = run("match", club, "r1")
    assert shown.stdout.startswith("Match r1, 2026-03-02: Ann beat Bo.\nStatus: counted.") and "+162.31" in shown.stdout
    assert [row["name"] for row in rows(run("match", club, "r1", "--csv"))] == ["Ann", "Bo"]
    assert "No correction" in run("corrections", club, "bo").stdout
    run("void", club, "r1", "--reason", "Never played")
    assert "Status: voided." in run("match", club, "r1").stdout
    assert "Never played" in run("corrections", club, "bo").stdout
    assert [row["type"] for row in rows(run("corrections", club, "bo", "--csv"))] == ["void"]
    Path("members.csv").write_text("id,name\n1,John Smith\n2,John Smith\n3,John Smithson\n")
    run("members", club, "--file", "members.csv")
    assert run("namesakes", club, "john smith").stdout.split()[4:] == ["John", "Smith", "1", "John", "Smith", "2"]


def test_json_has_the_documented_keys(run, club):
    assert run("close", club, "--at", "2026-03-31", "--json")["event"] == run("status", club, "--json")["event"]
    keys = {"player", "name", "rating", "rd", "volatility", "matches", "provisional", "rank", "preview"}
    assert run("rating", club, "ann", "--json").keys() >= keys
    assert run("replay", club, "--tau", "0.3", "--json")["players"][0].keys() >= keys | {"change"}
    told = run("explain", club, "ann", "--json")
    assert (told["before"]["rating"], told["lines"][0]["match"], told["lines"][0]["change"]) == (
        1500,
        "r1",
        approx(162.31, abs=0.01),
    )
    known = run("void", club, "r1", "--reason", "test", "--json")["event"] - 1
    diff = run("diff", club, "--from-known", known, "--json")
    assert (
        [cause["event"] for cause in diff["causes"]],
        diff["players"][0].keys() >= {"before", "after", "change"},
    ) == ([known + 1], True)


WRITES = [
    "record ann cy+di --scores 2,0 --meta court=1",
    "seed cy --rating 1600",
    "close",
    "publish",
    "configure --tau 0.3",
    "void r1",
    "amend r1 --sides bo ann",
    "amend r1 --sides bo --sides cy --at 2026-02-02",
    "annul ann --to 2026-03-31",
    "adjust ann --points -5",
    "season --rd 340",
    "rename ann Annie",
    "hide ann",
    "erase ann",
]


@pytest.mark.parametrize("line", WRITES)
@pytest.mark.parametrize("form", [[], ["--csv"]])
def test_each_write_can_be_rehearsed(run, club, line, form):
    command, *rest = line.split()
    reason = [] if command in ("record", "close", "publish") else ["--reason", "Why not"]
    before = run("checkpoint", club).stdout
    assert run(command, club, *rest, *reason, "--dry-run", *form).stdout
    assert run("checkpoint", club).stdout == before
    assert run(command, club, *rest, *reason, "--by", "secretary", *form).stdout
    assert run("log", club, "--json")["events"][-1]["actor"] == "secretary"
    assert "OK" in run("verify", club, "--checkpoint", before).stdout


@pytest.mark.parametrize(
    "line",
    [
        "status",
        "leaderboard",
        "rating ann",
        "history ann",
        "matches",
        "log",
        "explain ann --steps",
        "replay --k 9",
        "diff --from-known 2",
    ],
)
def test_each_question_prints_three_ways_and_writes_nothing(run, club, line):
    command, *rest = line.split()
    before = Path(club).read_bytes()
    assert run(command, club, *rest).stdout.strip()
    assert run(command, club, *rest, "--json")
    assert rows(run(command, club, *rest, "--csv"))
    assert Path(club).read_bytes() == before


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("leaderboard clb.db", 1, "no ledger at clb.db"),
        ("rating club.db anne", 1, "Did you mean 'Ann'"),
        ("init club.db", 1, "already exists"),
        ("leaderboard club.db --as-of 31/03/2026", 1, "Write 2026-03-31"),
        ("leaderboard club.db --pool blitz", 1, "pools are: main"),
        ("void club.db r2 --reason x", 1, "no match 'r2'"),
        ("void club.db r1", 2, "--reason"),
        ("record club.db ann", 2, "two sides"),
        ("record club.db ann bo --ranks 1,x", 2, "list of numbers"),
        ("replay club.db --tau 9", 1, "tau"),
        ("init x.db --max-rd no", 1, "or off"),
        ("import new.db absent.csv", 1, "absent.csv cannot be read"),
        ("init nowhere/x.db", 1, "nowhere/x.db"),
        ("status .", 1, "no ledger"),
        ("adjust club.db ann --points nan --reason x", 1, "finite"),
        ("configure club.db --settings club.db", 1, "not a JSON object"),
        ("verify club.db --checkpoint 12", 1, "not a checkpoint"),
        ("undo club.db 99999999999999999999 --reason x", 1, "no event"),
    ],
)
def test_a_refusal_is_one_message_and_changes_nothing(run, club, line, status, message):
    before = Path(club).read_bytes()
    result = run(*line.split(), status=status)
    assert (result.stdout, message in result.stderr) == ("", True)
    assert (os.listdir(), Path(club).read_bytes()) == ([club], before)


def test_a_write_that_adds_nothing_names_no_event_to_undo(run):
    Path("results.csv").write_text("date,winner,loser\n2026-03-05,Ann,Bo\n")
    assert "(Event " in run("import", "new.db", "results.csv").stdout
    for line in (["import", "new.db", "results.csv"], ["configure", "new.db", "--tau", 0.5], ["rebuild", "new.db"]):
        assert "(Event " not in run(*line).stdout
        assert run(*line, "--json")["unchanged"]


def test_import_makes_a_ledger_only_if_it_succeeds(run):
    sheet = "Who,Whom,Outcome,When\nann,bo,1,2026-03-02\n"
    named = [f"--column={pair}" for pair in ("a=Who", "b=Whom", "result=Outcome", "time=When")]
    assert "ann beat bo" in run("import", "new.db", "-", *named, "--dry-run", input=sheet).stdout
    assert "line 3" in run("import", "new.db", "-", *named, input=sheet + "ann,ann,1,2026-03-03\n", status=1).stderr
    assert os.listdir() == []
    answer = run("import", "new.db", "-", *named, "--json", input=sheet)
    assert (answer["imported"], answer["already_present"], answer["skipped"]) == (1, 0, 0)


def test_a_new_name_is_announced_with_what_it_may_be_a_typo_of(run, club):
    assert run("record", club, "anne", " bo").stderr == "New player: anne. Is that a typo of 'Ann'? If so, use merge.\n"


def test_names_stay_text_in_spreadsheets_and_terminals(run, club):
    run("record", club, r"=1\+1", "@Zoë [bold]", "--meta", "x=\x1b[2J")
    run("record", club, "=1+1", "C++")
    assert {row["name"] for row in rows(run("leaderboard", club, "--csv"))} == {
        "'=1+1",
        "'@Zoë [bold]",
        "Ann",
        "Bo",
        "C++",
    }
    assert run("leaderboard", club, "--csv").stdout_bytes.startswith(b"\xef\xbb\xbf")
    assert "@Zoë [bold]" in run("leaderboard", club).stdout
    run("void", club, "r1", "--reason", "\x1b]0;owned\x07\rgone")
    assert r"\x1b]0;owned\x07\rgone" in run("log", club).stdout


def test_output_survives_an_ascii_terminal(run, club):
    run("record", club, "Zoë", "李", "--scores", "2,1")
    plain = os.environ | {"PYTHONIOENCODING": "cp437"}
    shown, data = (
        subprocess.run([*PROGRAM, "matches", club, *form], env=plain, capture_output=True) for form in ([], ["--json"])
    )
    assert (shown.returncode, rb"\u674e" in shown.stdout) == (0, True)
    assert json.loads(data.stdout)["matches"][0]["summary"] == "Zoë beat 李 2–1"


def test_a_failed_check_exits_with_one(run, club):
    run("init", "other.db")
    assert "FAILED" in run("verify", "other.db", "--checkpoint", run("checkpoint", club).stdout, status=1).stdout


def test_the_demo_says_that_it_is_synthetic_and_its_suggestions_work(run):
    shown = run("demo").stdout
    assert "synthetic" in shown.splitlines()[0]
    suggested = [line.split()[1:] for line in shown.split("Try next")[1].strip().splitlines()]
    for line in suggested[:-2]:
        run(*line)
    assert "demo-2.db" in run("demo").stdout
