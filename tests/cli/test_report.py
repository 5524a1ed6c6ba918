import re
from datetime import date
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import pytest

ODD = "_<i>李 $x^$ नम\uffff</i>"


@pytest.fixture
def club(new):
    club = new(period="month")
    club.record(["Ann", "Bo"], at="2025-01-10", id="m1", metadata={"note": "SECRET metadata"})
    club.record(["Ann", "Cy"], at="2025-01-20", id="m2")
    club.record(["Di", "Ann"], at="2025-01-25", id="m3")
    club.record([ODD, "Bo"], at="2025-02-10", id="m4")
    club.close_periods("2025-02-28")
    club.publish(as_of="2025-01-31")
    club.void("m2", reason="SECRET <reason>", by="SECRET actor")
    club.annul("Di", reason="SECRET engine", by="SECRET actor")
    club.annul("Bo", start="2025-03-01", reason="SECRET elsewhere")
    return club


def words(path):
    return " ".join(
        unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", Path(path).read_text("utf-8"), flags=re.S)).split()
    )


def test_a_report_stands_alone_and_accuses_nobody(club, run):
    run("report", club.path, "ann", "--match", "m1", "-o", "ann.html")
    said, source = words("ann.html"), Path("ann.html").read_text("utf-8")
    # One newcomer's win over another is worth 162.31 by the paper.
    for part in ("+162.31", "1662.31", "It was voided", "It was annulled", "Annulled 1 match: m3", "tau0.5"):
        assert part in said
    assert club.checkpoint().checkpoint in said
    assert "SECRET" not in source and "matches of Di" not in source
    assert "<svg" in source and "Correction</text>" in source
    assert not re.search(r'src=|@import|href="(?!#|data:)|url\((?!#)', source)


def test_reasons_come_on_request_and_only_those_that_touch_the_player(club, run):
    run("report", club.path, "Ann", "--reasons", "-o", "ann.html")
    assert set(re.findall(r"SECRET \S+", words("ann.html"))) == {"SECRET actor", "SECRET <reason>", "SECRET engine"}


def test_a_match_of_many_sides_is_told_opponent_by_opponent(new, run):
    ledger = new(algorithm="elo", mode="live", field_damping=0)
    ledger.record(["ann", "bo", "cy", "di"], ranks=[1, 2, 2, 3], id="race")
    run("report", ledger.path, "bo", "--match", "race", "-o", "bo.html")
    found = re.findall(r"(Behind|Level with|Ahead of) (\w+) \(1500\).*? \((\S+)\)", words("bo.html"))
    assert found == [("Behind", "ann", "−16.00"), ("Level with", "cy", "+0.00"), ("Ahead of", "di", "+16.00")]


def test_a_report_of_a_published_list_keeps_its_figures(club, run):
    run("report", club.path, "Ann", "--published", "2025-01-31", "-o", "ann.html")
    said = words("ann.html")
    assert "2-0-1" in said and "Beat Cy" in said and "These figures are out of date" in said


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [{"algorithm": "elo"}, {"mode": "live"}, {"period": "manual"}])
def test_the_shortest_histories_make_a_report(new, run, settings):
    ledger = new(**settings)
    ledger.seed("idle", 1800)
    run("report", ledger.path, "idle", "-o", "r.html")
    assert "1800" in words("r.html")
    ledger.record([ODD, "bo"], at="1400-01-02")
    run("report", ledger.path, ODD, "-o", "r.html")
    assert f"Rating report: {ODD}" in words("r.html") and "Beat bo" in words("r.html")


@pytest.mark.filterwarnings("error")
def test_a_chart_has_a_band_and_a_name_for_each_player(club, run):
    run("history", club.path, "Bo", ODD, "-o", "chart.svg")
    chart = ElementTree.parse("chart.svg")
    texts = [element.text.strip() for element in chart.iterfind(".//{*}text")]
    assert texts[-2:] == ["Bo", ODD.replace("\uffff", "\ufffd")]
    assert sum("0.16" in (e.get("fill-opacity"), e.get("stroke-opacity")) for e in chart.iter()) == 2


def test_history_answers_for_one_player_or_several(club, run):
    one = run("history", club.path, "Ann", "--json", "-o", "ann.svg")
    assert [round(entry["rating"], 2) for entry in one["entries"]] == [1662.31]
    assert Path("ann.svg").exists()
    assert run("history", club.path, "Bo", "Ann", "--json")["histories"][1] == one
    rows = run("history", club.path, "Bo", "Ann", "--csv").stdout.splitlines()
    assert [row.split(",")[0] for row in rows] == ["player", "Bo", "Bo", "Ann"]
    assert re.findall(r"History of (\w+)", run("history", club.path, "Bo", "Ann").stdout) == ["Bo", "Ann"]


def test_a_refusal_leaves_files_as_they_were(club, run):
    club.backup("copy.html")
    before = Path("copy.html").read_bytes()
    assert "never overwritten" in run("report", club.path, "Ann", "-o", "copy.html", status=1).stderr
    assert Path("copy.html").read_bytes() == before
    Path("old.html").write_text("old")
    run("report", club.path, "Ann", "--match", "m4", "-o", "old.html", status=1)
    assert Path("old.html").read_text() == "old"
    assert "folder" in run("report", club.path, "Ann", "-o", "absent/r.html", status=1).stderr
    assert ".svg" in run("history", club.path, "Ann", "-o", "chart.png", status=1).stderr


def test_a_report_names_the_club_and_shows_what_a_correction_did_in_its_own_period(new, run):
    club = new(period="month", title="Marsh Club")
    club.record(["Ann", "Bo"], at="2025-01-10", id="m1")
    club.close_periods("2025-01-31")
    club.amend("m1", sides=["Bo", "Ann"], reason="Swapped")
    club.record(["Ann", "Cy"], at="2025-03-10")
    run("report", club.path, "Ann", "-o", "ann.html")
    said = words("ann.html")
    assert "Marsh Club" in said and f"Made on {date.today()}" in said
    assert "the rating went from 1662.31 to 1337.69" in said
    assert re.search(r"Every point, from 2025-03-01.*Every point, up to 2025-01-31.*Lost to Bo.*as amended", said)


def test_a_race_still_counts_for_the_rivals_of_an_annulled_driver(new, run):
    club = new(mode="live")
    club.record(["ann", "bo", "cheat"], id="race")
    club.annul("cheat", reason="Fuel")
    run("report", club.path, "ann", "-o", "ann.html")
    said = words("ann.html")
    assert "Took another side out of 1 match, which the rest are still rated on: race" in said
    assert "Annulled" not in said and "cheat" not in said


def test_record_says_why_a_win_lowered_a_preview(new, run):
    club = new(period="month")
    club.seed("strong", 2400, 50)
    club.seed("weak", 1300, 50)
    club.record(["ann", "strong"], at="2025-01-10")
    assert "A winner's preview fell" in run("record", club.path, "ann", "weak", "--at", "2025-01-11").stderr
