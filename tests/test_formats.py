"""A ledger that a release wrote opens, whole, in every later one. The files in formats/ never change."""

import gzip
import json
import sqlite3
import zoneinfo
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from pytest import approx
from rating_ledger.ledger import connection, events
from rating_ledger.projections import RatingLedger, StorageError

FORMATS = Path(__file__).with_name("formats")


def test_the_present_format_is_frozen_with_every_type_of_event():
    exports = [(FORMATS / f"{events.FORMAT}{kind}.jsonl").read_text("utf-8") for kind in ("", ".upgraded")]
    assert {json.loads(line)["type"] for text in exports for line in text.splitlines()[1:]} == set(events.TYPES)


@pytest.mark.parametrize("way", ["opened", "rebuilt", "restored"])
@pytest.mark.parametrize("version", [*range(1, events.FORMAT + 1), "2.upgraded"])
def test_a_frozen_ledger_gives_its_frozen_answers(tmp_path, version, way):
    path, expected = tmp_path / "club.db", json.loads((FORMATS / f"{version}.answers.json").read_text("utf-8"))
    if way == "restored":
        RatingLedger.restore(path, FORMATS / f"{version}.jsonl").close()
    else:
        path.write_bytes(gzip.decompress((FORMATS / f"{version}.db.gz").read_bytes()))
    with RatingLedger.open(path) as club:
        if way == "rebuilt":
            club.rebuild()
        assert club.verify(expected["checkpoint"]).problem is None
        for question, rows in expected["leaderboards"]:
            found = club.leaderboard(**question).players
            assert [[r.player, r.name, r.rating, r.rd, r.volatility, r.matches, r.rank] for r in found] == [
                approx(row, abs=1e-6) for row in rows
            ]
        assert club.checkpoint().checkpoint == expected["checkpoint"]
        assert (club.knows("di"), club.rating("erased-5").name) == (False, "Erased player 5")
        club.record(["ann", "cy"], at="2026-03-03")
        assert club.verify(expected["checkpoint"]).ok
        for question, rows in expected["leaderboards"]:
            found = club.leaderboard(**{"known_at": int(expected["checkpoint"].split(":")[2])} | question).players
            assert [[r.player, r.rating] for r in found] == [approx([row[0], row[2]], abs=1e-6) for row in rows]


def test_format_2_keeps_a_change_of_settings_between_two_matches_of_one_instant(tmp_path):
    """Elo's K went from 32 to 10 after a's win. Then c won at that instant, and e the day before."""
    with RatingLedger.restore(tmp_path / "game.db", FORMATS / "2.live.jsonl") as game:
        assert [game.rating(winner).rating for winner in "ace"] == approx([1516, 1505, 1516])


@pytest.fixture
def no_system_zones():
    """Leaves only the tzdata package, whose rules for these zones differ from those that wrote the ledger."""
    zoneinfo.reset_tzpath([])
    zoneinfo.ZoneInfo.clear_cache()
    yield
    zoneinfo.reset_tzpath()
    zoneinfo.ZoneInfo.clear_cache()


@pytest.mark.parametrize("pool", ["main", "casablanca", "localtime"])
def test_format_1_keeps_its_days_under_another_time_zone_database(tmp_path, no_system_zones, pool):
    """It was written under tzdata 2025b. Its main pool is in Vancouver, and one zone is called localtime."""
    rows = ["2026-09-05,Ann,Bo", "2026-10-05,Ann,Bo", "2026-11-05,Bo,Ann", "2026-11-30,Cy,Bo", "2026-12-01,Cy,Ann"]
    (sheet := tmp_path / "results.csv").write_text("\n".join(["date,winner,loser", *rows]))
    with RatingLedger.restore(tmp_path / "club.db", FORMATS / "1.zones.jsonl") as club:
        for change in ({"tau": 0.5}, {"timezone": "Asia/Tokyo"}):
            club.configure(pool=pool, start="start", **change)
            for question in ("as_of", "published"):
                board = club.leaderboard(pool=pool, **{question: "2026-11-30"})
                assert (board.moment, [row.matches for row in board.players]) == ("2026-11-30", [1, 3, 4])
            played = [f"{match.at:%Y-%m-%d %H:%M}" for match in club.matches(pool=pool).matches]
            assert played[::-1] == [f"{row[:10]} 00:00" for row in rows]
            assert club.import_files(sheet, pool=pool).already_present == 5
        assert club.verify().ok
    with closing(sqlite3.connect(tmp_path / "club.db")) as db:
        in_sql = db.execute("SELECT DISTINCT at FROM match_seats WHERE pool = ? ORDER BY at", (pool,)).fetchall()
    assert [datetime.fromisoformat(at) for (at,) in in_sql] == [
        datetime.fromisoformat(f"{row[:10]}T00:00+09:00") for row in rows
    ]


def test_a_backup_of_format_1_migrates_neither_file(tmp_path, run):
    (tmp_path / "club.db").write_bytes(gzip.decompress((FORMATS / "1.db.gz").read_bytes()))
    assert run("backup", "club.db", "copy.db", "--json")["event"] == 37
    for name in ("club.db", "copy.db"):
        with closing(sqlite3.connect(tmp_path / name)) as db:
            assert db.execute("SELECT user_version, count(*) FROM pragma_user_version, events").fetchone() == (1, 37)


def test_a_read_only_ledger_of_format_1_answers_and_stays_untouched(tmp_path, monkeypatch):
    (path := tmp_path / "club.db").write_bytes(original := gzip.decompress((FORMATS / "1.db.gz").read_bytes()))
    expected = json.loads((FORMATS / "1.answers.json").read_text("utf-8"))
    monkeypatch.setattr(connection, "writable", lambda path: False)  # permissions do not bind root
    with RatingLedger.open(path) as club:
        question, rows = expected["leaderboards"][0]
        assert [row.rating for row in club.leaderboard(**question).players] == approx([row[2] for row in rows])
        assert club.verify(expected["checkpoint"]).ok
        with pytest.raises(StorageError, match="read-only"):
            club.record(["ann", "cy"])
    assert path.read_bytes() == original


def test_a_list_that_changes_nothing_does_not_put_the_upgrade_on_record(tmp_path):
    (path := tmp_path / "club.db").write_bytes(gzip.decompress((FORMATS / "1.db.gz").read_bytes()))
    (listing := tmp_path / "members.csv").write_text("name,club\nann,\n")
    with RatingLedger.open(path) as club:
        before = club.checkpoint()
        assert (club.members(listing).already_present, club.checkpoint()) == (1, before)
