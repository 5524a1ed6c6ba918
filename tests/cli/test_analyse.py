import csv
import io
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture
def club(run):
    run("init", "club.db", "--algorithm", "elo", "--mode", "live")
    run("record", "club.db", "=\\+1", "Zoë, Jr", "--at", "2026-01-05", "--meta", "map=a:b", "--id", "m1")
    run("record", "club.db", "Zoë, Jr", "cy", "--at", "2026-02-05T19:30", "--tournament", "Cup", "--id", "m2")
    return lambda command, *rest, **options: run(command, "club.db", *rest, **options)


def test_each_format_has_the_same_rows(club):
    rows = club("forecasts", "--json")["rows"]
    assert [(row["match"], row["name"], row["rating"]) for row in rows[1:3]] == [
        ("m1", "Zoë, Jr", 1500),
        ("m2", "Zoë, Jr", pytest.approx(1484)),
    ]
    for name in ("f.csv", "f.parquet", "f.db"):
        assert f"Wrote 4 rows to {name}" in club("forecasts", "-o", name).stdout
    with closing(sqlite3.connect("f.db")) as db:
        frames = [pd.read_sql("SELECT * FROM forecasts", db), pd.read_parquet("f.parquet"), pd.read_csv("f.csv")]
    for frame in frames:
        assert list(frame) == list(rows[0])
        assert frame["change"].tolist() == pytest.approx([row["change"] for row in rows], abs=1e-12)
        assert str(frame["at"][3]) == "2026-02-05 19:30:00"
    assert [frame["name"][0] for frame in frames] == ["=+1", "=+1", "'=+1"]  # a spreadsheet would run it
    assert club("forecasts", "--csv").stdout_bytes == Path("f.csv").read_bytes()
    assert Path("f.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert "1484.0" in club("forecasts").stdout


def test_tables_share_a_database_but_never_a_ledger(club):
    for command in (["forecasts"], ["snapshots", "--every", "month"], ["snapshots", "--on", "2026-01-31"]):
        club(*command, "-o", "out.db")
    with closing(sqlite3.connect("out.db")) as db:
        assert db.execute("SELECT count(*) FROM forecasts").fetchone() == (4,)
        assert db.execute("SELECT as_of, rank FROM snapshots").fetchall() == [("2026-01-31", 1), ("2026-01-31", 2)]
    before = Path("club.db").read_bytes()
    Path("notes.db").write_text("Not a database, but long enough to be taken for one by its size alone." * 9)
    assert "is a ledger" in club("forecasts", "-o", "club.db", status=1).stderr
    assert "cannot be used as a database" in club("forecasts", "-o", "notes.db", status=1).stderr
    assert "should end in .csv or .parquet" in club("forecasts", "-o", "out.txt", status=1).stderr
    assert Path("club.db").read_bytes() == before


def test_dates_and_subsets(club):
    def column(name, *arguments):
        return [
            row[name] for row in csv.DictReader(io.StringIO(club(*arguments, "--csv").stdout_bytes.decode("utf-8-sig")))
        ]

    assert column("as_of", "snapshots", "--on", "2026-02-28", "2026-01-31") == ["2026-01-31"] * 2 + ["2026-02-28"] * 3
    assert column("match", "forecasts", "--without", "tournament=Cup") == ["m1", "m1"]
    assert column("match", "forecasts", "--only", "map=a:b") == ["m1", "m1"]
    assert float(column("change", "forecasts", "--weigh", "map=a:b:0.5")[0]) == pytest.approx(8)
    assert "without tournament 'Cup'" in club("replay", "--without", "tournament=Cup").stderr
    assert "such as :0.5" in club("evaluate", "--weigh", "map=a:b", status=2).stderr
    assert "FIELD=VALUE" in club("tune", "--only", "Cup", status=2).stderr
    assert "Give either --on or --every month" in club("snapshots", status=1).stderr
