import csv
import json
import random
import re
from datetime import date, timedelta
from pathlib import Path

import pytest

TRICKY = "<img src=x onerror=alert(1)> $x$"


@pytest.fixture
def club(run):
    """Equal players, among whom the home side wins three games in four."""
    rng, names = random.Random(1), ["ann", "bo", "cy", TRICKY]
    with Path("games.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["date", "home_team", "away_team", "result"])
        for n in range(1000):
            day = date(2024, 1, 1) + timedelta(days=n // 2)
            writer.writerow([day, *rng.sample(names, 2), int(rng.random() < 0.75)])
    run("import", "club.db", "games.csv")
    return "club.db"


def test_tune_writes_a_file_that_configure_adopts(run, club):
    tuning = run("tune", club, "--save", "tuned.json", "-o", "again.json", "--json")
    saved = json.loads(Path("tuned.json").read_text())
    assert saved == json.loads(Path("again.json").read_text())
    assert saved["advantage"] == tuning["settings"]["advantage"] == pytest.approx(221, abs=10)  # 78.1% of 800

    adopt = ("configure", club, "--settings", "tuned.json", "--from", "start")
    assert "4 ratings would move" in run(*adopt, "--dry-run").stdout
    holdout = ("evaluate", club, "--from", tuning["holdout_from"], "--json")
    assert run(*holdout)["log_loss"] == pytest.approx(tuning["current"]["log_loss"])
    run(*adopt)
    assert run(*holdout)["log_loss"] == pytest.approx(tuning["tuned"]["log_loss"])


def test_tune_says_what_matters(run, club):
    shown = run("tune", club).stdout
    assert "Adopt the tuned settings" in shown
    assert "tau hardly matters here" in shown
    assert "advantage hardly matters" not in shown


def test_without_a_recommendation_the_file_changes_nothing(run, club):
    assert "too few to tell" in run("tune", club, "--as-of", "2024-02-01", "--save", "t.json").stdout
    assert "already has these settings" in run("configure", club, "--settings", "t.json").stdout


def test_commas_make_a_sweep(run, club):
    assert "variants" not in run("replay", club, "--tau", "0.3", "--json")
    sweep = run("replay", club, "--advantage", "0,190", "--period", "month", "--json")
    assert [v["changes"] for v in sweep["variants"]] == [{"advantage": a, "period": "month"} for a in (0, 190)]
    assert "Lowest log loss: advantage 190." in run("replay", club, "--advantage", "0,190").stdout
    rows = list(csv.DictReader(run("replay", club, "--tau", "0.3,1.2", "--csv").stdout.splitlines()))
    assert [row["changes_tau"] for row in rows] == ["", "0.3", "1.2"]
    assert "tau" in run("replay", club, "--tau", "0.3,9", status=1).stderr


@pytest.mark.parametrize(
    ("command", "headings"),
    [
        (["evaluate"], ["Calibration", "Settings"]),
        (["replay", "--advantage", "0,190"], ["Calibration", "Biggest movers", "Leaderboards"]),
        (["tune"], ["How much each setting matters", "Calibration", "Biggest movers"]),
    ],
)
def test_reports_stand_alone_and_leave_the_ledger_as_it_was(run, club, command, headings):
    before = Path(club).read_bytes()
    run(command[0], club, *command[1:], "-o", "report.html")
    page = Path("report.html").read_text("utf-8")
    assert re.findall("<h2>(.*?)</h2>", page) == headings
    assert page.count('class="wide"><svg') >= len(set(headings) - {"Settings"})
    assert not re.search(r'<img|<script|(src|href)="(?!#|data:)', page)
    assert ("&lt;img src=x" in page) == ("Biggest movers" in headings)
    assert Path(club).read_bytes() == before


def test_reports_say_what_to_do(run, club):
    run("evaluate", club, "-o", "evaluate.html")
    assert "ignore who had the advantage. To look for better settings, run tune" in Path("evaluate.html").read_text(
        "utf-8"
    )
    tuned = run("tune", club, "-o", "tune.html", "--json")["tuned"]["settings"]
    (line,) = re.findall("<pre>rating-ledger (.*)</pre>", Path("tune.html").read_text("utf-8"))
    run(*line.split())
    assert run("status", club, "--json")["pools"][0]["settings"] == tuned


def test_a_sweeps_chart_keeps_small_differences_small_and_labels_whole(run, club):
    run(
        "replay",
        club,
        "--initial-volatility",
        "0.0601,0.0602",
        "--field-damping",
        "1,2",
        "--tau",
        "0.5,0.51",
        "-o",
        "s.html",
    )
    chart = Path("s.html").read_text("utf-8").split("<svg")[1]
    assert "…" not in chart
    assert max(map(float, re.findall(r">(0\.\d+)<", chart))) >= 0.001  # the axis


def test_an_output_that_cannot_be_right_is_refused(run, club):
    before = Path(club).read_bytes()
    assert "never overwritten" in run("tune", club, "--save", club, status=1).stderr
    assert "should end in .html" in run("evaluate", club, "-o", "report.pdf", status=1).stderr
    assert "folder that exists" in run("tune", club, "-o", "no/report.html", status=1).stderr
    assert Path(club).read_bytes() == before
