"""Files as people keep them, through the command. tests/files/expected.json has the right matches of each."""

import json
from itertools import groupby
from pathlib import Path

import pytest
from click.testing import CliRunner
from rating_ledger.cli.main import cli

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
