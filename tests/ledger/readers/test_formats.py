import gzip
import io
import json
import sys
import zipfile
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
from odf import opendocument, table, text
from rating_ledger.ledger.errors import InvalidError
from rating_ledger.ledger.readers.files import read_results
from rating_ledger.ledger.readers.sheet import Person

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CSV = "date,winner,loser\n2026-03-02,José Müller,François\n"
GAMES = ["José Müller:1 François:2"]
DATA = Path(__file__).parents[4] / "shared" / "data"


@pytest.mark.parametrize(
    "content",
    [
        *(CSV.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        *(CSV.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        *(CSV.replace("\n", end) for end in ("\r\n", "\r", ",,\n", "\n\n")),
        f"Club ladder, spring\n,,\n{CSV}{CSV.splitlines()[0]}\n\x1a",
        gzip.compress(CSV.encode(), mtime=0),
        zstd.compress(CSV.encode()),
    ],
)
def test_a_table_as_saved(read, content):
    assert read.games(content) == GAMES


def test_colons_part_cells_where_nothing_else_does(read):
    assert read.games("date:a:b:result / 20260302:ann:bo:1") == ["ann:1 bo:2"]


def test_an_accent_late_in_a_large_file_decides_the_encoding(read):
    content = CSV.replace("\n", "\n" + "2026-03-02,ann,bo\n" * 50_000, 1)
    assert read.games(content.encode("cp1252"))[-1:] == GAMES


def test_the_encoding_can_be_given(read):
    assert read.games(CSV.encode("mac_roman"), encoding="mac_roman") == GAMES
    assert "not utf-8 text" in read.refusal(CSV.encode("cp1252"), encoding="utf-8")
    assert "unknown" in read.refusal(CSV, encoding="hex")


def test_standard_input(read, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CSV.encode()))))
    (sheet,) = read_results("-", read.options())
    assert (sheet.source, read.told(sheet)) == ("stdin", GAMES)


def test_unreadable_files(read, tmp_path):
    assert "cut short" in read.refusal(gzip.compress(CSV.encode())[:-9])
    assert "Line 3 has a stray" in read.refusal(CSV + '2026-03-02,"ann,bo\n2026-03-02,ann,bo\n')
    with pytest.raises(InvalidError, match=r"absent\.csv cannot be read"):
        read_results(tmp_path / "absent.csv", read.options())


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_the_sheet_with_the_results_is_found(read):
    book = openpyxl.Workbook()
    book.active.append(["Name", "Rating"])
    book.active.append(["ann", 1500])
    games = book.create_sheet("Games")
    rows = [["Date", "a_id", "b_id", "Result"], [date(2026, 3, 2), 1234, "007", 0.5]]
    for line, row in enumerate([*rows, [datetime(2026, 3, 2, 19, 30), 5, 6, 1]], 4):
        for column, value in enumerate(row, 3):
            games.cell(line, column, value)
    book.create_sheet("Empty")
    sheet = read(saved(book))
    assert (sheet.reading.sheet, read.told(sheet)) == ("Games", ["1234:1 007:1", "5:1 6:2"])
    assert (read.times(sheet), sheet.matches.event.tolist()) == (
        ["2026-03-02", "2026-03-02 19:30:00"],
        [5, 6],
    )

    book.copy_worksheet(games).title = "Cup"
    assert "'Games', 'Cup'. Add --sheet" in read.refusal(saved(book))
    assert read(saved(book), sheets=["cup"]).reading.sheet == "Cup"


def ods(rows, rows_repeated=1, columns_repeated=1):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Games")
    for row in rows:
        sheet.addElement(line := table.TableRow(numberrowsrepeated=rows_repeated))
        for value in row:
            line.addElement(cell := table.TableCell(valuetype="string", numbercolumnsrepeated=columns_repeated))
            cell.addElement(text.P(text=value))
    book.spreadsheet.addElement(sheet)
    return saved(book)


def test_ods(read):
    assert read.games(ods(line.split(",") for line in CSV.splitlines())) == GAMES
    assert "30,000,000 cells" in read.refusal(ods([["x"]], 9000, 9000))


ONE, TWO = {"winner": "ann", "loser": 7}, {"loser": "ann", "winner": "bo", "note": None}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([ONE, TWO], indent=1),
        json.dumps({"players": [{"name": "ann"}], "data": {"games": [ONE, TWO]}}),
        json.dumps({"g1": ONE, "g2": TWO}),
        json.dumps([["winner", "loser"], ["ann", 7.0], ["bo", "ann"]]),
        json.dumps({"columns": ["winner", "loser"], "data": [["ann", 7], ["bo", "ann"]]}),
        json.dumps({"winner": ["ann", "bo"], "loser": [7, "ann"]}),
        json.dumps({"winner": {"0": "ann", "1": "bo"}, "loser": {"0": 7, "1": "ann"}}),
        f"{json.dumps(ONE)}\n\n{json.dumps(TWO)}",
    ],
)
def test_json(read, content):
    assert read.games(content) == ["ann:1 7:2", "bo:1 ann:2"]


def test_nested_json(read):
    assert read.games('{"winners": ["ann", "bo"], "losers": ["cy"]}') == ["ann+bo:1 cy:2"]
    sides = [
        {"players": ["ann", "bo"], "rank": 2, "score": 1},
        {"players": ["cy"], "rank": 1, "advantage": True},
    ]
    sheet = read(json.dumps([{"id": "m", "at": "2026-03-02", "sides": sides}]))
    (match,) = sheet.matches
    assert (read.told(sheet), sheet.ids, match.favoured, match.scores) == (
        ["ann+bo:2 cy:1"],
        ["m"],
        1,
        [1, None],
    )


def test_broken_json_names_its_line(read):
    assert "Line 3 is not valid JSON" in read.refusal('{"winner": "a"}\n{"loser": "b"}\n{"winner"\n')


def game(white, black, result, moves=None, **tags):
    tags = {"White": white, "Black": black, "Result": result, "Date": "2026.03.02"} | tags
    lines = [f'[{name} "{value}"]\n' for name, value in tags.items() if value]
    return "".join(lines) + f"\n{f'1. e4 {result}' if moves is None else moves}\n\n"


def test_pgn(read):
    sheet = read(
        game(r"A \"Ace\" Lee", "bo", "1-0", "1. e4 { 0-1\n[%clk 0:01:00]\n[sic] } e5 ; {\n1-0")
        + game("bo", "cy", None, "1/2-1/2")
        + game("bo", "cy", "*")
        + game("?", "cy", "1-0")
        + game("bo", "cy", "0-1", "", Termination="Time forfeit")
        + game("bo", "cy", "1-0", "0-1")
    )
    assert read.told(sheet) == ['A "Ace" Lee:1 bo:2', "bo:1 cy:1", "bo:2 cy:1"]
    assert (sheet.skipped, len(sheet.invalid)) == ({"unfinished": 1, "unknown player": 1}, 1)
    assert sheet.matches.favoured.tolist() == [0, 0, 0]
    assert "never closed" in read.refusal(game("a", "b", "1-0", "{ oops") + game("a", "b", "1-0"))


def test_pgn_tags_can_be_skipped_by(read):
    games = game("a", "b", "1-0", Variant="Chess960") + game("b", "a", "1-0")
    assert read.games(games, skip=[("Variant", "chess960")]) == ["b:1 a:2"]


def test_a_fide_id_reaches_the_games_that_lack_it(read):
    sheet = read(
        game("ann", "bo", "1-0", WhiteFideId="0", BlackFideId="0") + game("Ann", "bo", "1-0", WhiteFideId="12")
    )
    assert sheet.people == [Person("12", "Ann", True), Person("bo")]


def test_utc_tags_date_a_game_but_not_a_study_chapter(read):
    tags = {"Date": None, "UTCDate": "2026.03.02", "UTCTime": "23:30:00"}
    assert read.times(read(game("a", "b", "1-0", **tags), zone="Asia/Tokyo")) == ["2026-03-02 23:30:00"]
    assert "--at" in read.refusal(game("a", "b", "1-0", ChapterName="a - b", **tags))


def trf(*players):
    lines = ["012 Open", "042 2026/03/02", "132".ljust(91) + "26/03/02  26/03/03"]
    for number, (name, fide_id, *rounds) in enumerate(players, 1):
        lines.append(f"001 {number:4}      {name:43}{fide_id:>11}".ljust(89) + "".join(f"{r:>10}" for r in rounds))
    return "\n".join(lines)


def test_trf_lists_each_game_twice(read):
    sheet = read(trf(("ann", "77", "2 b 1", "3 w +"), ("bo", "0", "1 w 0", "0000 - H"), ("cy", "", "", "1 b -")))
    assert (read.told(sheet), read.times(sheet)) == (["bo:2 77:1"], ["2026-03-02"])
    assert (sheet.skipped, sheet.invalid) == ({"forfeit": 1, "bye": 1}, [])


@pytest.mark.parametrize(("name", "cell", "said"), [("bo", "1 w 1", "does not agree"), ("Ann", "1 w 0", "FIDE id")])
def test_unclear_trf_games_are_invalid(read, name, cell, said):
    sheet = read(trf(("ann", "", "2 b 1"), (name, "", cell)))
    assert len(sheet.matches) == 0
    assert said in sheet.invalid[0].message


@pytest.mark.skipif(not DATA.is_dir(), reason="the public results in ../shared/data are absent")
@pytest.mark.parametrize(
    ("name", "matches"),
    {
        "football.csv": 49_520,
        "nfl.csv": 16_810,
        "formula1.csv": 1_143,
        "llmfao.csv": 8_931,
        "premier-1993.csv": 462,
        "premier-2002.csv": 380,
        "premier-2004.csv": 380,
        "rapid-2024.pgn": 605,
        "undated.pgn": 45,
        "swiss.trf": 1_030,
    }.items(),
)
def test_public_results(read, name, matches):
    at = "2025-01-01" if name in ("llmfao.csv", "undated.pgn") else None
    (sheet,) = read_results(DATA / name, read.options(at=at, now="2026-12-31"))
    assert (len(sheet.matches), sheet.invalid) == (matches, [])


def undated_trf():
    lines = trf(("ann", "", "2 w 1", "2 b 1"), ("bo", "", "1 b 0", "1 w 0")).splitlines()
    return "\n".join([*lines[:2], "052 2026/03/04", *lines[3:]])


def test_trf_without_round_dates_takes_the_first_day(read):
    sheet = read(undated_trf())
    assert (read.times(sheet), sheet.undated, sheet.tournament_days) == (["2026-03-02"] * 2, False, 3)
    assert sheet.metadata[0] == '{"tournament":"Open","round":"1"}'


def test_trf_that_was_given_a_time_does_not_change_to_its_first_day(read):
    sheet = read(undated_trf(), at="2026-03-04")
    assert read.times(sheet) == ["2026-03-04"] * 2
    assert "--at" in read.refusal(undated_trf(), recall=lambda _: sheet.memory)


def test_a_workbook_with_a_password_says_so(read):
    directory = "EncryptedPackage".encode("utf-16-le").ljust(128, b"\0")
    assert "has a password" in read.refusal(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(1024, b"\0") + directory)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("META-INF/manifest.xml", "<manifest:encryption-data/>")
    assert "has a password" in read.refusal(file.getvalue())


@pytest.mark.parametrize(
    ("name", "encoding"), [("José Muñoz", "cp1252"), ("Hélène Crète", "cp1252"), ("Paweł Żak", "cp1250")]
)
def test_an_encoding_is_right_or_asked_for(read, name, encoding):
    content = f"winner,loser\n{name},bo\n".encode(encoding)
    try:
        assert read.games(content) == [f"{name}:1 bo:2"]
    except InvalidError:
        assert f"For {name!r}, add --encoding {encoding}" in read.refusal(content, at="2026-01-01")


def test_json_with_rounds_of_matches(read):
    rounds = [{"name": "Final", "matches": [{"team1": "ann", "team2": "bo", "score": {"ht": [1, 0], "ft": [1, 2]}}]}]
    sheet = read(json.dumps({"rounds": rounds}), at="2026-01-01")
    assert (read.told(sheet), sheet.metadata) == (["ann:2 bo:1"], ['{"round":"Final"}'])


def test_json_places_under_names(read):
    assert read.games('[{"result": {"ann": 2, "bo": 1, "cy": 3}}]') == ["ann:2 bo:1 cy:3"]
