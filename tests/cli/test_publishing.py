"""The noticeboard's page, its spreadsheet, and the static site."""

import csv
import re
from html import unescape
from pathlib import Path

import pytest
from visiting import federation, words


@pytest.fixture
def union(new):
    return federation(new(period="month"))


def pages_of(folder):
    return {path: path.read_text("utf-8") for path in Path(folder).resolve().rglob("*") if path.is_file()}


def test_a_list_to_print_stands_alone_and_says_what_it_is(union, run):
    run("leaderboard", union.path, "--published", "2025-01-31", "--category", "Juniors", "-o", "list.html")
    source = Path("list.html").read_text("utf-8")
    for part in ("Lakeside Chess Union", "Juniors", "As of 2025-01-31, as published", "3 players", "out of date"):
        assert part in words(source)
    assert union.checkpoint().checkpoint in source
    assert not re.search(r'SECRET|src=|href="(?!data:)', source)


def test_a_list_in_a_file_is_whole_unless_limited_and_then_says_so(new, run):
    club = new(algorithm="elo")
    with club.batch():
        for number in range(60):
            club.seed(f"p{number}", 1400 + number)
    assert "60 players" in run("leaderboard", club.path, "-o", "list.csv").stdout
    assert Path("list.csv").read_text("utf-8-sig").splitlines()[-1] == "60,p0,1400,0,0,0,0"
    run("leaderboard", club.path, "--limit", 5, "-o", "list.html")
    assert "rows 1 to 5 of 60 players" in words(Path("list.html").read_text("utf-8"))
    assert ".html or .htm or .csv" in run("leaderboard", club.path, "-o", "list.pdf", status=1).stderr


def test_a_spreadsheet_has_whole_numbers_public_fields_and_no_formula(new, run):
    club = new(period="month")
    club.record(["1", "2"], names={"1": "=SUM(A1)", "2": "Zoë"}, at="2025-01-10")
    club.member("2", set={"club": "@home", "phone": "SECRET"})
    club.show_fields(public="club")
    club.close_periods("2025-01-31")
    run("leaderboard", club.path, "-o", "list.csv")
    assert Path("list.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(Path("list.csv").read_text("utf-8-sig").splitlines())) == [
        ["Rank", "Name", "Id", "club", "Rating", "RD", "Matches", "Won", "Drawn", "Lost", "Last played", "Note"],
        ["", "'=SUM(A1)", "1", "", "1662", "290", "1", "1", "0", "0", "2025-01-10", "provisional"],
        ["", "Zoë", "2", "'@home", "1338", "290", "1", "0", "0", "1", "2025-01-10", "provisional"],
    ]


def test_a_site_is_whole_and_holds_nothing_private(union, run):
    run("site", union.path, "-o", "public")
    pages = pages_of("public")
    for path, source in pages.items():
        assert not re.search(r"SECRET|Quill|<form|<script|src=", f"{path.name} {source}"), path
        for address in map(unescape, re.findall(r'href="(?!data:)(.*?)"', source)):
            file, _, anchor = address.partition("#")
            target = pages[(path.parent / file).resolve() if file else path]
            assert not anchor or f'id="{anchor}"' in target
    headings = {words(found[1]) for source in pages.values() if (found := re.search("<h1>(.*?)</h1>", source))}
    assert headings >= {"Leaderboard", "Juniors", "Published lists", "Winter Open", "Murphy, Sam [106]"}
    assert "Archer, Ann: every point" in headings and not any("Erased" in heading for heading in headings)
    for said in ("As of 2025-01-31, as published", "As of 2025-01-31, as corrected", "Pool blitz", "was replaced"):
        assert any(said in words(source) for source in pages.values())


def test_writing_a_site_again_removes_an_erased_person_and_nothing_of_anybody_elses(union, run):
    run("site", union.path, "-o", "public")
    assert any("Doyle" in source for source in pages_of("public").values())
    theirs = [Path("public/CNAME"), Path("public/players/own.html"), Path("outside.html")]
    for path in theirs:
        path.write_text("theirs")
    with Path("public/.rating-ledger-files").open("a") as record:
        record.write(f"../outside.html\n{Path('outside.html').resolve()}\n")
    union.erase("104")
    assert "removed 4 pages" in run("site", union.path, "-o", "public").stdout  # two in each pool
    assert not any(re.search(r"Doyle|/104-", f"{path} {source}") for path, source in pages_of("public").items())
    assert [path.read_text() for path in theirs] == ["theirs"] * 3


def test_a_site_overwrites_no_file_that_it_did_not_write(new, run):
    club = new()
    Path("public").mkdir()
    Path("public/index.html").write_text("theirs")
    assert "index.html was not written by this command" in run("site", club.path, "-o", "public", status=1).stderr
    assert list(pages_of("public").values()) == ["theirs"]
    assert "cannot be used" in run("site", club.path, "-o", "public/index.html", status=1).stderr


def test_any_names_get_files_of_their_own(new, run):
    club = new(mode="live")
    names = ["../x", "ann", "Ann", "李", "王", "con", "x" * 150]
    club.record(names)
    run("site", club.path, "-o", "public")
    assert len({path.name.lower() for path in Path("public/players").iterdir()}) == len(names)


def test_a_site_has_only_pages_that_are_linked_to(union, run):
    union.record(["101", "102"], at="2025-03-21T19:30")
    run("site", union.path, "-o", "public")
    pages = {path: source for path, source in pages_of("public").items() if path.suffix == ".html"}
    linked = {Path(address).name for source in pages.values() for address in re.findall(r'href="([^"#]+)', source)}
    assert {path.name for path in pages} <= linked and not any("2025-03-21" in path.name for path in pages)
