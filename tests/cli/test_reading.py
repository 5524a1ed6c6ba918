"""Files as people keep them, through the command. tests/files/expected.json has the right matches of each."""

import json
import re
import shlex
from itertools import groupby
from pathlib import Path

import pytest
from rating_ledger.projections import RatingLedger

FILES = Path(__file__).parents[1] / "files"
EXPECTED = json.loads((FILES / "expected.json").read_text("utf-8"))
# Either the matches or a refusal is right for these. All others must be read.
REFUSED = {
    "blocks.log",
    "chess-crosstable.txt",
    "cp1252-spanish.csv",
    "go-table.h9",
    "position-is-a-role.csv",
    "rounded-ids.csv",
    "no-header.csv",
}


def unordered(text):
    """A match such as "2026-03-14 Ann+Bo > Cy = Di", where the order of teammates and of tied sides does not count."""
    day, _, result = text.partition(" ")
    return day, [sorted(sorted(side.split("+")) for side in tied.split(" = ")) for tied in result.split(" > ")]


def held(run, ledger="club.db"):
    found = []
    for match in run("matches", ledger, "--all", "--json")["matches"]:
        places = groupby(sorted(match["sides"], key=lambda side: side["rank"]), lambda side: side["rank"])
        tied = [sorted(sorted(player["name"] for player in side["players"]) for side in sides) for _, sides in places]
        found.append((match["at"][:10], tied))
    return sorted(found)


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - REFUSED))
def test_a_file_gives_its_matches(run, name):
    run("import", "club.db", FILES / name, *EXPECTED[name].get("options", []))
    assert held(run) == sorted(map(unordered, EXPECTED[name]["matches"]))


@pytest.mark.parametrize("name", sorted(REFUSED))
def test_a_file_is_refused_with_its_cause(run, name):
    refusal = run("import", "club.db", FILES / name, *EXPECTED[name].get("options", []), status=1)
    assert EXPECTED[name]["or_refused_naming"] in refusal.stderr.replace(name, "")
    assert not Path("club.db").exists()


@pytest.mark.parametrize(
    ("name", "advice"),
    [("no-header.csv", r"higher wins, add (.*?)\. "), ("cp1252-spanish.csv", r"ñ[^']*', add (.*?)\.")],
)
def test_the_advice_of_a_refusal_gives_the_matches(run, name, advice):
    command = ["import", "club.db", FILES / name, *EXPECTED[name].get("options", [])]
    run(*command, *shlex.split(re.search(advice, run(*command, status=1).stderr)[1]))
    assert held(run) == sorted(map(unordered, EXPECTED[name]["matches"]))


def test_the_others_are_rated_without_an_unknown_player(run):
    run("import", "club.db", FILES / "position-is-a-role.csv", "--skip", "playername=unknown player")
    assert held(run) == sorted(map(unordered, EXPECTED["position-is-a-role.csv"]["matches"]))


def test_a_row_of_sets_changes_no_earlier_row(run):
    run("import", "club.db", FILES / "sequences/sets1.csv", "--source", "ladder")
    answer = run("import", "club.db", FILES / "sequences/sets2.csv", "--source", "ladder", "--json")
    assert (answer["imported"], answer["already_present"]) == (1, 2)


@pytest.mark.parametrize("options", [["--sheet", "2025", "--sheet", "2026"], ["--all-sheets"]])
def test_several_tabs_are_several_sources(run, options):
    answer = run("import", "club.db", FILES / "sequences/seasons.xlsx", *options, "--json")
    assert [file["source"] for file in answer["files"]] == ["seasons.xlsx [2025]", "seasons.xlsx [2026]"]
    assert {day[:4] for day, _ in held(run)} == {"2025", "2026"}


@pytest.mark.parametrize("options", [[], ["--column", "player=ICU ID", "--column", "player=Name"]])
def test_a_federations_ids_meet_those_of_a_tournament(run, options):
    run("init", "club.db", "--period", "month")
    run("seed", "club.db", "--file", FILES / "sequences/icu.csv", *options)
    assert run("import", "club.db", FILES / "sequences/cork.trf", "--json")["added_players"] == 2
    archer = run("rating", "club.db", "2500101", "--json")
    assert archer["name"] == "Archer, Ann"
    assert archer["rating"] > 2010  # she won every game


def test_a_tournament_without_round_dates_needs_no_option(run):
    run("import", "club.db", FILES / "sequences/cork-undated.trf")
    assert [day for day, _ in held(run)] == ["2026-03-06"] * 6


def test_exported_matches_come_back_the_same(run):
    with RatingLedger.create("club.db", timezone="Europe/Oslo") as club:
        names = {"7": "=SUM(A1)", "aB": "C++; Jr", "Ab": "Zoë\u202e"}
        club.record([["7", "aB"], ["Ab"]], names=names, scores=[-0.1234567890123, -3], at="2026-03-02", id="+1")
        club.record(["Ab", "NA", "bye"], ranks=[2, 1, 2], at="2026-03-02T19:30:05", metadata={"tournament": "Cup"})
        club.record(["7", "Ab"], advantage_to=2, at="2026-03-02T19:30:05", id="r3")
        parts = {"left": ["aB"], "shares": {"Ab": 1 / 3}, "weight": 0.5, "games": [13, 9]}
        club.record([["7", "aB"], ["Ab", "NA"]], at="2026-03-03", tournament="Cup; final", **parts)
        club.record(["7", "aB"], at="2026-03-03", id="gone")
        club.void("gone", reason="Not played")
    Path("out.csv").write_bytes(run("matches", "club.db", "--all", "--csv").stdout_bytes)
    answer = run("import", "copy.db", "out.csv", "--timezone", "Europe/Oslo", "--json")
    assert (answer["imported"], answer["skipped_by_reason"]) == (4, {"voided": 1})

    def matches(ledger):
        found = [match for match in run("matches", ledger, "--json")["matches"] if match["status"] == "counted"]
        kept = ("at", "sides", "metadata", "tournament", "weight", "left", "shares")
        return [(m["id"].startswith("auto-") or m["id"], *map(m.get, kept)) for m in found]

    assert matches("copy.db") == matches("club.db")
    assert run("import", "club.db", "out.csv", "--json")["imported"] == 0
