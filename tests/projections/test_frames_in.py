"""Frames, open files and Parquet give what the same table gives as a CSV file."""

import gzip
import io
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from rating_ledger.ledger.readers import limits
from rating_ledger.projections import ConflictError, InvalidError

CSV = """date,home,away,home_score,away_score,neutral,surface
2026-03-02,Zoë,Bo,2,1,false,Clay
2026-03-09,Bo,Cy,0,0,true,Grass
2026-03-16,Cy,Zoë,,,false,Clay
2026-03-23,Cy,Zoë,1,3,false,Clay
"""
PLAYED = [
    ("2026-03-02", [("Zoë", 1, 2, True), ("Bo", 2, 1, False)]),
    ("2026-03-09", [("Bo", 1, 0, False), ("Cy", 1, 0, False)]),
    ("2026-03-23", [("Cy", 2, 1, True), ("Zoë", 1, 3, False)]),
]


def played(ledger):
    return [
        (
            match.at.isoformat().removesuffix("T00:00:00+00:00"),
            [("+".join(p.player for p in side.players), side.rank, side.score, side.advantage) for side in match.sides],
        )
        for match in reversed(ledger.matches().matches)
    ]


def pandas(**options):
    return pd.read_csv(io.StringIO(CSV), **options)


def parquet(frame):
    out = io.BytesIO()
    frame.to_parquet(out)
    return out.getvalue()


FRAMES = {
    "pandas": pandas,
    "parsed dates": lambda: pandas(parse_dates=["date"]),
    "dates as the index": lambda: pandas(parse_dates=["date"], index_col="date"),
    "filtered": lambda: pandas().iloc[[0, 1, 3]],
    "categories": lambda: pandas(dtype={"home": "category", "away": "category"}),
    "nullable": lambda: pandas().convert_dtypes(),
    "mixed": lambda: pandas().assign(home_score=[2, "0", None, Decimal(1)]),
    "polars": lambda: pl.read_csv(CSV.encode(), try_parse_dates=True),
    "polars categories": lambda: pl.read_csv(CSV.encode(), schema_overrides={"home": pl.Categorical}),
    "arrow": lambda: pa.table(pl.read_csv(CSV.encode())),
    "an empty column": lambda: pl.read_csv(CSV.encode()).with_columns(unused=None),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_a_frame_is_read_as_its_csv(new, kind):
    ledger = new()
    assert ledger.import_frame(FRAMES[kind]()).imported == 3
    assert played(ledger) == PLAYED
    assert ledger.import_files(io.StringIO(CSV)).already_present == 3


@pytest.mark.parametrize(
    "content",
    [CSV, CSV.encode(), gzip.compress(CSV.encode()), parquet(pandas(parse_dates=["date"]).iloc[[0, 1, 3]])],
    ids=["text", "bytes", "gzip", "parquet"],
)
def test_an_open_file_is_read_and_left_open(new, content):
    ledger, file = new(), io.StringIO(content) if isinstance(content, str) else io.BytesIO(content)
    ledger.import_files(file)
    assert (played(ledger), file.closed) == (PLAYED, False)


def test_an_open_file_keeps_its_name(new, tmp_path):
    (path := tmp_path / "league.parquet").write_bytes(parquet(pandas()))
    with path.open("rb") as file:
        (read,) = new().import_files(file).files
    assert (read.source, read.format) == ("league.parquet", "Parquet")


def test_ids_times_and_lists_keep_their_meaning(new):
    ledger = new(timezone="Europe/Oslo")
    at = pd.to_datetime(["2026-03-02T19:30:00Z", "2026-03-03T00:00:00Z"])
    ledger.import_frame(pd.DataFrame({"date": at, "winner_id": [12345678901.0, 7.0], "loser_id": [2**63 - 1, 8]}))
    ledger.import_frame(pl.DataFrame({"date": [date(2026, 3, 4)], "winners": [["a", "b"]], "losers": [["c"]]}))
    ledger.import_frame(pl.DataFrame({"date": [datetime(2026, 3, 5, 19, 30)], "winner": ["a"], "loser": ["c"]}))
    assert [(at, [side[0] for side in sides]) for at, sides in played(ledger)] == [
        ("2026-03-02T20:30:00+01:00", ["12345678901", "9223372036854775807"]),
        ("2026-03-03T01:00:00+01:00", ["7", "8"]),
        ("2026-03-04T00:00:00+01:00", ["a+b", "c"]),
        ("2026-03-05T19:30:00+01:00", ["a", "c"]),
    ]


def test_only_a_frame_with_a_source_owns_its_rows(new):
    whole, named, nameless = pandas(), new(), new()
    nameless.import_frame(whole.iloc[:2])
    assert nameless.import_frame(whole.iloc[1:]).imported == 1
    assert played(nameless) == PLAYED
    named.import_frame(whole, source="league")
    with pytest.raises(ConflictError, match="sync=True"):
        named.import_frame(whole.drop(1), source="league")
    assert named.import_frame(whole.drop(1), source="league", sync=True).voided == 1


def test_a_column_is_kept_as_metadata_on_request(new):
    ledger = new()
    ledger.import_frame(pandas(), columns={"metadata": ["surface"]})
    assert [row.at.day for row in ledger.forecasts(only={"surface": "Clay"}).rows[::2]] == [2, 23]


def test_metadata_does_not_part_the_rows_of_a_match(new):
    rows = {"race": [1] * 3, "player": list("abc"), "rank": [1, 2, 3], "tyres": ["soft", "soft", "hard"]}
    assert new().import_frame(pl.DataFrame(rows), at="2026-03-02", columns={"metadata": "tyres"}).imported == 1


def test_a_whole_number_picks_its_matches_as_a_float_too(new):
    ledger = new()
    ledger.import_frame(pandas().assign(season=[2025, 2026, None, 2026]), columns={"metadata": "season"})
    ledger.record(["Bo", "Cy"], metadata={"season": 2026.0})
    assert [ledger.evaluate(only={"season": value}).matches for value in (2026, 2026.0, "2026")] == [3, 3, 3]


def test_a_team_does_not_shrink_for_want_of_a_name(new):
    rows = {"match": [1] * 4, "player": ["a", None, "c", "d"], "team": [1, 1, 2, 2], "rank": [1, 1, 2, 2]}
    with pytest.raises(InvalidError, match="line 2: It has a team and a result, but no player"):
        new().import_frame(pl.DataFrame(rows), at="2026-03-02")
    assert new().import_frame(pl.DataFrame(rows), at="2026-03-02", skip_invalid=True).imported == 0


def test_refusals_name_the_cause(new, tmp_path, monkeypatch):
    ledger, whole = new(), parquet(pandas())
    periods = pandas().assign(date=pd.period_range("2026-03-02", periods=4))
    for frame, message in [
        (3, "This int cannot be read as a table"),
        ("results.csv", "This str cannot be read as a table"),
        (periods, "'date' holds periods"),
        (pd.DataFrame({"date": ["2026-03-02"], "winner_id": [2.0**53 + 2], "loser_id": [7]}), "rounded"),
        (pd.DataFrame(), "data frame: It is empty"),
        (pandas().assign(away=["Bo", "Bo", "Zoë", "Zoë"]), "line 2"),
    ]:
        with pytest.raises(InvalidError, match=message):
            ledger.import_frame(frame)
    for file, message in [
        (pandas(), "For a data frame, use import_frame"),
        (io.BytesIO(parquet(periods)), "'date' holds periods"),
        (io.BytesIO(whole.replace(b"surface", b"surfac\xa7")), "Parquet, but damaged"),
        (io.BytesIO(whole[:-20]), "Parquet, but damaged"),
        (io.BytesIO(whole[:5] + bytes(200) + whole[205:]), "Parquet, but damaged"),
        (io.TextIOWrapper(io.BytesIO(CSV.encode("cp1252")), "utf-8"), "Open it as binary"),
    ]:
        with pytest.raises(InvalidError, match=message):
            ledger.import_files(file)
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    pq.write_table(pa.table({"winner": ["a"] * 60_000, "loser": ["b"] * 60_000}), tmp_path / "runs.parquet")
    with pytest.raises(InvalidError, match="unpacked size is over the limit"):
        ledger.import_files(tmp_path / "runs.parquet")
    assert played(ledger) == []


@pytest.mark.parametrize(
    ("score", "games"),
    [
        ("6-4 2-6 7-6(6)", [15, 16]),
        ("4-6 2-6", [12, 6]),
        ("6-4 3-6 [10-8]", [10, 10]),
        ("6-4 3-6 10-3", [10, 10]),
        ("6-4 3-6 1-0", [10, 10]),
        ("6-4 3-6 14-12", [23, 22]),
        ("11-9 5-11 11-3", [27, 23]),
        ("6-0 1-2", [None, None]),
        ("6-0 3-0 ret.", [None, None]),
    ],
)
def test_sets_give_their_games(new, score, games):
    ledger = new()
    ledger.import_files(io.StringIO(f"date,winner,loser,score\n2026-03-02,c,d,6-1 6-1\n2026-03-03,a,b,{score}"))
    assert [side.games for side in ledger.matches().matches[0].sides] == games


def test_a_corrected_set_is_an_edit_of_its_row(new):
    def sheet(score):
        return io.StringIO(f"date,player_a,player_b,result\n2026-03-02,a,b,{score}\n2026-03-03,a,c,6-0 6-0")

    ledger = new()
    ledger.import_files(sheet("4-6 4-6"), source="ladder")
    with pytest.raises(ConflictError, match=r"games 12–8; is now .*games 12–5"):
        ledger.import_files(sheet("4-6 1-6"), source="ladder")
    assert ledger.import_files(sheet("4-6 1-6"), source="ladder", sync=True).amended == 1
    assert [side.games for side in ledger.matches("b").matches[0].sides] == [5, 12]


@pytest.mark.parametrize(
    ("settings", "dates", "noted"),
    [({"mode": "live"}, 1, True), ({"mode": "live"}, 2, False), ({"max_batch": 3}, 1, True), ({}, 1, False)],
)
def test_rows_of_one_instant_are_noted_where_their_order_counts(new, settings, dates, noted):
    votes = pl.DataFrame(
        {"winner": list("abab"), "loser": list("baca"), "date": ["2026-03-02"] * 3 + [f"2026-03-0{1 + dates}"]}
    )
    notes = new(**settings).import_frame(votes).notes
    assert any("the order of the rows decides the ratings" in note for note in notes) == noted


def test_after_a_sync_that_swaps_home_and_away_side_1_is_at_home(new):
    def table(**sides):
        return pa.table({"id": ["m"], "date": ["2026-01-10"]} | {name: [value] for name, value in sides.items()})

    (ledger := new(mode="live")).import_frame(table(home="Bath", away="Cork", home_score=2, away_score=0), source="s")
    ledger.import_frame(table(home="Cork", away="Bath", home_score=0, away_score=2), source="s", sync=True)
    rows = ledger.forecasts().to_arrow().to_pylist()
    assert [(row["side"], row["name"], row["result"]) for row in rows] == [(1, "Cork", 0), (2, "Bath", 1)]
