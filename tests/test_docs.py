"""The manual's examples run, and print what it shows."""

import re
import shlex
from pathlib import Path

import pytest
import reference
from click.testing import CliRunner
from rating_ledger.cli.main import cli
from rating_ledger.projections import RatingLedger

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CLUB = ROOT / "docs" / "club.md"
BLOCK = re.compile(r"^```(console|python|csv) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def session(text):
    """Runs each `$ ` line. The lines shown after it must be printed, in order; ... stands for anything."""
    for typed, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        program, *arguments = shlex.split(typed.replace("\\\n", " "), comments=True)
        if program == "cat":
            printed = Path(*arguments).read_text("utf-8")
        else:
            assert program == "rating-ledger"
            result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
            assert result.exit_code == shown.startswith("Error"), f"{typed}\n{result.output}"
            printed = result.output
        rest = " ".join(printed.split())
        for piece in (" ".join(piece.split()) for line in shown.splitlines() for piece in line.split("...")):
            assert piece in rest, f"{typed}\n{printed}"
            rest = rest[rest.index(piece) + len(piece) :]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, file, text in BLOCK.findall(page.read_text("utf-8")):
        if kind == "console":
            session(text)
        elif kind == "python":
            exec(compile(text, page.name, "exec"), names)
        elif file:
            Path(file).write_text(text, "utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_club_page_names_only_what_the_site_has():
    labels = re.findall(r"\*\*(.+?)\*\*", CLUB.read_text("utf-8"))
    files = [file for file in (ROOT / "cli" / "web").rglob("*") if file.suffix in (".py", ".html")]
    site = "".join(file.read_text("utf-8") for file in files)
    assert labels
    assert [label for label in labels if not re.search(rf"""[>}}"']{re.escape(label)}""", site)] == []


def test_the_club_page_has_the_ratings_of_its_sheet(tmp_path):
    page = CLUB.read_text("utf-8")
    sheet = tmp_path / "results.csv"
    sheet.write_text(BLOCK.search(page)[3], "utf-8")
    with RatingLedger.create(tmp_path / "trial.db") as club:
        club.import_files(sheet)
        assert "".join(f"| {row.name} | {row.rating:.0f} |\n" for row in club.leaderboard().players) in page
        assert f"On 8 March, Cy had {club.rating('Cy', as_of='2026-03-08').rating:.0f}." in " ".join(page.split())
        (line,) = club.explain("Cy", as_of="2026-03-15").lines
        assert f"lost {-line.change:.0f} points" in page
        club.amend(line.match, sides=["Cy", "Ann"], reason="The other side won")
        assert f"Cy would rise to {club.rating('Cy').rating:.0f}." in page


def test_the_command_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run python tests/reference.py"


def test_every_method_is_in_the_manual():
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [
        name for name in dir(RatingLedger) if not name.startswith("_") and not re.search(rf"[`.]{name}\b", manual)
    ] == []
