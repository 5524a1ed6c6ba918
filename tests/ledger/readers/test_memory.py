"""Next week's import reads a source as this week's did."""

import io
import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rating_ledger.ledger.errors import InvalidError
from rating_ledger.ledger.readers.files import read_results

AT = "2026-01-01"
FILES = Path(__file__).parents[2] / "files"
EXPECTED = json.loads((FILES / "expected.json").read_text("utf-8"))


def meanings(sheet):
    """All that each line says."""
    ids = sheet.ids or [None] * len(sheet.matches)
    return {
        match.event: (match._replace(sides=[[sheet.people[p].key for p in side] for side in match.sides]), match_id)
        for match, match_id in zip(sheet.matches, ids, strict=True)
    }


def test_the_memory_is_plain(read):
    sheet = read("Date,Home,Away,FTR,Type / 14/03/2026,ann,bo,H,", skip=[("Type", "Cup")])
    assert json.loads(sheet.memory) == {
        "columns": {"time": ["Date"], "a": ["Home"], "b": ["Away"], "result": ["FTR"]},
        "advantage": "a",
        "date_order": "dmy",
        "skip": [["Type", "Cup"]],
        "codes": {"h": "win"},
    }


@pytest.mark.parametrize("name", [name for name, case in EXPECTED.items() if "or_refused_naming" not in case])
def test_a_file_reads_the_same_by_its_memory(read, name):
    content = (FILES / name).read_bytes()
    first = read(content, at=AT)
    second = read.again(first, content, at=AT)
    assert (meanings(second), json.loads(second.memory)) == (meanings(first), json.loads(first.memory))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a,b,score / ann,bo,3-1", 'bo,cy,"11-9, 9-11, 11-7"'),
        ("a,b,result / ann,bo,1-0", "bo,cy,3-1"),
        ("a,b,result / ann,bo,1-0 / ann,bo,0-0", "bo,cy,½-½"),
        ("a,b,score_a,score_b / ann,bo,1,0 / ann,bo,0,0", "bo,cy,0.5,0.5"),
        ("white,black,result / ann,bo,1-0 / ann,bo,0-0", "bo,cy,3-1"),
        ("a,b,result / ann,bo,D", "bo,cy,V"),
        ("a,b,score_a,score_b / ann,bo,1.234,2", "bo,cy,987,2"),
        ("a,b,score_a,score_b / ann,bo,-1,-1", "bo,cy,-4,2"),
        ("a_id,b_id,result / 1,2,1 / 2,1,0", "7,8,7"),
        ("id,winner,loser / 1,ann,bo", "1,bo,cy"),
        ("id,winner,loser / 1,ann,bo / 1,bo,ann", "2,bo,cy"),
        ("date,time,winner,loser / 2026-01-01,19:30,ann,bo", "2026-01-02,late,bo,cy"),
        ("date,winner,loser / 13/02/2026,ann,bo / 01/02/2026,ann,bo", "02/13/2026,bo,cy"),
        ("winner_id,winner,loser_id,loser / 1,ann,,bo", "2,bo,1,ann"),
        ("winner_id,winner,loser_id,loser / ,ann,,bo", "2,bo,1,ann"),
        ("winner_id,loser_id / 7.0,8.0", "x1,x2"),
    ],
)
def test_a_new_row_leaves_old_rows_as_they_were(read, old, new):
    first = read(old, at=AT)
    second = read.again(first, f"{old} / {new}", at=AT)
    assert {line: said for line, said in meanings(second).items() if line <= old.count(" / ") + 1} == meanings(first)


RESULTS = st.sampled_from(
    ["1", "0", "0.5", "2", "X", "W", "L", "D", "V", "H", "A", "1-0", "0-0", "3-1", "6-4 6-4", "ann"]
)
ROWS = st.lists(st.tuples(st.sampled_from(["ann,bo", "bo,cy", "1,2", "ann/bo,cy/di", "W,ann"]), RESULTS), max_size=4)


@settings(max_examples=300)
@given(st.sampled_from(["a,b,result", "white,black,result", "home,away,score", "p1,p2,winner"]), ROWS, ROWS)
def test_no_new_rows_change_an_old_match(read, header, old, new):
    text, grown = ("\n".join([header, *map(",".join, rows)]) for rows in (old, old + new))
    try:
        first = read(text, at=AT)
        second = read.again(first, grown, at=AT)
    except InvalidError:
        return
    assert {line: meanings(second).get(line) for line in meanings(first)} == meanings(first)


def test_a_choice_that_no_row_needed_stays_open(read):
    first = read("date,a,b,result / 05/05/2026,ann,bo,1")
    second = read.again(first, "date,a,b,result / 05/05/2026,ann,bo,1 / 05/13/2026,ann,bo,X / 05/13/2026,ann,bo,2")
    assert (read.times(second)[1], read.told(second)) == ("2026-05-13", ["ann:1 bo:2", "ann:1 bo:1", "ann:2 bo:1"])


def test_options_hold_until_others_are_given(read):
    text = "x,y,r,kind / ann,bo,G,club / bo,cy,Q,cup / cy,ann,G,fun"
    columns = {"a": ["x"], "b": ["y"], "result": ["r"]}
    first = read(text, at=AT, columns=columns, words={"G": "win", "Q": "draw"}, skip=[("kind", "fun")])
    assert read.told(read.again(first, text, at=AT)) == ["ann:1 bo:2", "bo:1 cy:1"]
    assert read.again(first, text, at=AT, columns=columns).memory == first.memory
    assert read.told(read.again(first, text, at=AT, skip=[("kind", "cup")], words={"g": "loss"})) == ["ann:2 bo:1"]
    assert len(read.again(first, text, at=AT, skip=[("", "")]).matches) == 3
    assert read.told(read.again(first, text, at=AT, columns={"a": ["y"], "b": ["x"]}))[0] == "bo:1 ann:2"
    assert read.again(first, text, at=AT, columns={"tournament": ["kind"]}).metadata[0] == '{"tournament":"club"}'


def test_other_sides_forget_what_the_letters_meant(read):
    first = read("home,away,result / ann,bo,H", at=AT)
    second = read.again(first, "home,away,result / ann,bo,H", at=AT, columns={"a": ["away"], "b": ["home"]})
    assert (read.told(second), second.matches.favoured.tolist()) == (["bo:2 ann:1"], [1])


@pytest.mark.parametrize(
    ("old", "new", "last"),
    [
        ("a,b,result / ann,bo,1", "result,note,b,a / 0,,bo,ann", "ann:2 bo:1"),
        ("a,b,set1,set2 / ann,bo,6-1,6-1", "a,b,set1,set2,set3 / ann,bo,6-1,1-6,1-6", "ann:2 bo:1"),
        ("ann,bo,cy / 1st,2nd,3rd / 2nd,1st,3rd", "ann,bo,cy,di / 2,,,1", "ann:2 di:1"),
        ("winner1,loser1 / ann,bo", "winner1,winner2,loser1,loser2 / ann,cy,bo,di", "ann+cy:1 bo+di:2"),
        (
            "p1,score1,p2,score2,p3,score3 / a,1,b,2,c,3",
            "p1,score1,p2,score2,p3,score3,p4,score4 / a,1,b,2,c,3,d,4",
            "a:4 b:3 c:2 d:1",
        ),
        ("winner,loser / ann,bo / cy,di", "winner,loser / ann,bo / cy,di / ann/bo,cy/di", "ann+bo:1 cy+di:2"),
        ('[{"winners": ["a", "b"], "losers": ["c"]}]', '[{"winners": ["a"], "losers": ["c"]}]', "a:1 c:2"),
    ],
)
def test_a_file_that_is_plainly_the_same_is_read(read, old, new, last):
    assert read.told(read.again(read(old, at=AT), new, at=AT))[-1] == last


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a,b,result / ann,bo,1", "winner,loser / ann,bo"),
        ("home,away,result,neutral / ann,bo,1,yes", "home,away,result / ann,bo,1"),
        ("Visitor,Goals,Home,Goals / ann,1,bo,2", "Home,Goals,Visitor,Goals / bo,2,ann,1"),
        ("winner,loser / A & B,cy / cy,di", "winner,loser / A & B,cy / cy,di / cy & di,A & B / A & cy,B & di"),
    ],
)
def test_a_file_that_no_longer_fits_is_refused(read, old, new):
    memory = read(old, at=AT).memory
    assert "--reread" in read.refusal(new, at=AT, recall=lambda _: memory)


def test_an_encoding_holds_until_the_file_is_saved_as_unicode(read):
    text = "winner,loser\nMuñoz,Peña\n"
    first = read(text.encode("cp1252"), at=AT, encoding="cp1252")
    for encoding in ("cp1252", "utf-8", "utf-16"):
        assert read.told(read.again(first, text.encode(encoding), at=AT)) == ["Muñoz:1 Peña:2"]


def test_no_header_holds(read):
    first = read("ann,bo", at=AT, no_header=True, columns={"winner": ["#1"], "loser": ["#2"]})
    assert read.told(read.again(first, "ann,bo / cy,di", at=AT)) == ["ann:1 bo:2", "cy:1 di:2"]


@pytest.fixture
def tabs(read):
    """Reads a workbook with these tabs of results, remembering as a ledger would. Gives each source's matches."""
    memories = {}

    def import_(names, **options):
        book = openpyxl.Workbook()
        book.active.append(["Notes"])
        for name in names:
            page = book.create_sheet(name)
            for row in (["winner", "loser", "kind"], ["ann", "bo", "club"], ["bo", "ann", "fun"]):
                page.append(row)
        book.save(file := io.BytesIO())
        sheets = read_results(read.write(file.getvalue()), read.options(at=AT, recall=memories.get, **options))
        memories.update({sheet.source: sheet.memory for sheet in sheets})
        return {sheet.source: len(sheet.matches) for sheet in sheets}

    return import_


def test_the_tabs_that_were_chosen_hold(tabs):
    both = {"club.csv [a]": 2, "club.csv [b]": 2}
    assert tabs("abc", sheets=["a", "B"]) == both
    assert tabs("abcd") == both
    with pytest.raises(InvalidError, match="no longer has the sheet 'b'"):
        tabs("acd")


def test_a_new_tab_of_a_whole_workbook_takes_its_options(tabs):
    assert tabs("a", all_sheets=True, skip=[("kind", "fun")], source="league") == {"league [a]": 1}
    assert tabs("ab", source="league") == {"league [a]": 1, "league [b]": 1}


def test_a_named_source_keeps_its_name_when_tabs_join_it(tabs):
    assert tabs("ab", sheets=["b"], source="league") == {"league": 2}
    assert tabs("ab", source="league") == {"league": 2}
    assert tabs("ab", sheets=["a", "b"], source="league") == {"league [a]": 2, "league": 2}
