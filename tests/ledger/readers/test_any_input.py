"""Any bytes give sound matches or a refusal, and oversized ones are refused in little memory."""

import gzip
import io
import json
import tracemalloc
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rating_ledger.ledger.errors import InvalidError
from rating_ledger.ledger.spelling import checked, fold

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)


def workbook(*rows, far=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if far:
        book.active[far] = "x"
    book.save(file := io.BytesIO())
    return file.getvalue()


SAMPLES = [
    b'id,date,time,a,b,result\n1,13/02/2024,19:30,ann,"bo",1-0\n2,2024-02-14T10:00Z,,bo,cy,0.5\n',
    b'[{"date":"2024-02-13","sides":[{"players":["a"],"rank":1},{"players":["b"],"rank":2}]}]',
    b'{"winner":{"id":1,"name":"a"},"loser":"b"}\n{"winner":"b","loser":["c"]}\n',
    b'[White "a"]\n[Black "b"]\n[Result "1-0"]\n[WhiteFideId "5"]\n\n1. e4 {x} 1-0\n',
    b"001    1      ann".ljust(91) + b"   2 w 1\n" + b"001    2      bo".ljust(91) + b"   1 b 0\n",
    gzip.compress(b"winner,loser\nann,bo\n", mtime=0),
]
HEADERS = [
    "id,date,time,a,b,result",
    "date,home,away,home_score,away_score,neutral",
    "winner_id,winner_name,loser_id,loser_name,score,draw",
    "player,partner,opponent1,opponent2,winner,event",
    "match,date,player,rank,team,score",
    "game,player_id,name,result,advantage,round",
    "id,name,rating,rd,volatility,status",
]
CELLS = st.sampled_from(
    [
        *(
            "",
            "",
            "ann",
            "Ann",
            "bo",
            "cy",
            "0",
            "1",
            "1",
            "2",
            "0.5",
            "1-0",
            "3-3",
            "?",
            "bye",
            "DNF",
            "NA",
            "²",
        ),
        *(
            "2024-02-13",
            "2024-02-13",
            "13/02/24",
            "0001-01-01T00:00+23:00",
            "9999-12-31 23:59",
            "19:30",
            "1e999",
        ),
    ]
) | st.text(max_size=5)


def assert_sound(read, content):
    with suppress(InvalidError):
        read.ratings(content)
    try:
        sheet = read(content, at="2026-01-01", zone="Europe/Berlin")
    except InvalidError as error:
        assert str(error).startswith("club.csv: ")
        return
    assert list(dict.fromkeys(sheet.matches.player.tolist())) == list(range(len(sheet.people)))
    for match in sheet.matches:
        people = [sheet.people[player] for side in match.sides for player in side]
        assert len({(p.exact, checked(p.key) if p.exact else fold(checked(p.key))) for p in people}) == len(people)
        assert len(match.sides) >= 2
        assert min(match.ranks) == 1
        assert match.at <= read.options().now + 86_400_000_000
    ids = [text for text in sheet.ids or () if text]
    assert len(set(ids)) == len(ids)
    assert all(column is None or len(column) == len(sheet.matches) for column in (sheet.ids, sheet.metadata))


@seeded
@given(st.binary(max_size=200))
def test_any_bytes(read, content):
    assert_sound(read, content)


@pytest.mark.parametrize("sample", range(len(SAMPLES) + 1))
@settings(seeded, max_examples=80)
@given(st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 4), st.binary(max_size=3)), max_size=3))
def test_damaged_files(read, sample, edits):
    content = SAMPLES[sample] if sample < len(SAMPLES) else workbook(["winner", "loser"], ["ann", "bo"])
    for at, length, patch in edits:
        at %= len(content)
        content = content[:at] + patch + content[at + length :]
    assert_sound(read, content)


@seeded
@given(st.sampled_from(HEADERS), st.lists(st.lists(CELLS, min_size=5, max_size=7), max_size=8))
def test_any_cells(read, header, rows):
    assert_sound(read, "\n".join([header, *map(",".join, rows)]))


KEYS = st.sampled_from(["winner", "loser", "sides", "players", "rank", "id", "columns", "data"])


@seeded
@given(st.recursive(CELLS | st.none() | st.floats(), lambda x: st.lists(x) | st.dictionaries(KEYS, x), max_leaves=12))
def test_any_json(read, document):
    assert_sound(read, json.dumps(document))


def zip_bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("xl/a.xml", "w") as part:
        part.writelines([b" " * 1_000_000] * 220)
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: gzip.compress(b"\n" * 1_000_000) * 250, "unpacked size"),
        (zip_bomb, "unpacked size"),
        (lambda: workbook(["winner", "loser"], far="XFD5000"), "30,000,000 cells"),
        (lambda: "winner,loser\n" + "x" * 5_000_000, "4,000,000 characters"),
        (lambda: 'winner,loser\n"' + "x\n" * 600_000, "1,000,000 characters"),
        (lambda: "winner,loser\n" + "," * 3_000_000, "20,000 columns"),
        (lambda: ",".join(f"winner{n},loser{n}" for n in range(200)), "300 columns"),
        (lambda: "[" * 100_000, "20 levels"),
        (lambda: '[{"winner":' + "[" * 30 + "]" * 30 + "}]", "20 levels"),
    ],
)
def test_input_past_a_limit(read, make, said):
    content = make()
    tracemalloc.start()
    try:
        assert said in read.refusal(content, at="2026-01-01")
        assert tracemalloc.get_traced_memory()[1] < 100_000_000
    finally:
        tracemalloc.stop()
