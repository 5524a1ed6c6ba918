"""A day stays that day, and an answer at a moment of knowledge never changes."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone
from itertools import product
from zoneinfo import ZoneInfo

import pytest
from histories import figures
from rating_ledger.ledger import times, zones
from rating_ledger.projections import InvalidError, RatingLedger

WHY = {"reason": "test"}
ZONES = ["America/New_York", "Pacific/Kiritimati", "Pacific/Pago_Pago"]


@pytest.fixture
def sheet(tmp_path):
    (tmp_path / "results.csv").write_text("date,winner,loser\n2026-03-05,Ann,Bo\n2026-03-05,Cy,Ann\n")
    return tmp_path / "results.csv"


@pytest.fixture
def clock(monkeypatch):
    def set_to(stamp):
        monkeypatch.setattr(times, "now", lambda: times.from_datetime(datetime.fromisoformat(stamp)))

    return set_to


@pytest.fixture
def database(monkeypatch):
    """Stands in another release of the time zone database, in which every zone has one offset."""

    def install(version, hours):
        monkeypatch.setattr(zones, "_rules", lambda name: timezone(timedelta(hours=hours)))
        monkeypatch.setattr(zones, "database_version", lambda: version)
        zones.current.cache_clear()
        zones.revision.cache_clear()

    yield install
    zones.current.cache_clear()
    zones.revision.cache_clear()


@pytest.mark.parametrize("zone", ZONES)
def test_dated_matches_keep_their_day_in_another_zone(new, sheet, zone):
    club = new()
    club.import_files(sheet)
    club.record(["Bo", "Cy"], at="2026-03-05T12:00Z")
    club.configure(timezone=zone, start="start")
    played = sorted(match.at for match in club.matches().matches if match.summary != "Bo beat Cy")
    assert [f"{at:%Y-%m-%d %H:%M}" for at in played] == ["2026-03-05 00:00"] * 2
    assert club.matches("Bo", "Cy").matches[0].at == datetime(2026, 3, 5, 12, tzinfo=UTC)
    before = club.checkpoint()
    assert (club.import_files(sheet, sync=True).already_present, club.checkpoint()) == (2, before)
    assert club.verify().ok


@pytest.mark.parametrize("period", ["month", "manual"])
@pytest.mark.parametrize("zone", ZONES)
def test_after_a_change_of_zone_all_that_had_a_date_is_as_if_entered_there(new, zone, period):
    def keep(club):
        club.record(["Ann", "Bo"], at="2026-03-01", id="first")
        club.record(["Bo", "Cy"], at="2026-03-31", id="moved")
        club.record(["Cy", "Ann"], at="2026-04-01")
        club.record(["Di", "Ann"], at="2026-05-01")
        club.amend("moved", at="2026-04-30", **WHY)
        for day in ("2026-03-31", "2026-04-30", "2026-06-30"):
            club.close_periods(day)
        club.annul("Di", start="2026-05-01", end="2026-05-01", **WHY)
        club.adjust("Ann", 40, at="2026-04-01", **WHY)
        club.season(fraction=0.5, at="2026-05-01", **WHY)
        club.configure(tau=1.2, max_change=90, start="2026-04-01")
        club.publish(as_of="2026-03-31")
        return club

    moved, right = keep(new(period=period)), keep(new(period=period, timezone=zone))
    listed = figures(moved.leaderboard(published="2026-03-31"))
    supposed = moved.replay(timezone=zone, as_of="2026-04-30")
    moved.configure(timezone=zone, start="start")
    for day in ("2026-03-31", "2026-04-01", "2026-04-30", "2026-06-30", None):
        ours, theirs = moved.leaderboard(as_of=day), right.leaderboard(as_of=day)
        assert (ours.moment, ours.since, figures(ours)) == (theirs.moment, theirs.since, figures(theirs))
    assert [row.rating for row in supposed.players] == [r.rating for r in right.leaderboard(as_of="2026-04-30").players]
    published = moved.leaderboard(published="2026-03-31")
    assert (published.moment, published.restated, figures(published)) == ("2026-03-31", False, listed)


@pytest.mark.parametrize("mode", ["period", "live"])
@pytest.mark.parametrize("hours", [-7, -9])
def test_another_time_zone_database_changes_no_answer(new, database, clock, tmp_path, mode, hours):
    clock("2027-01-02T12:00Z")
    database("2025b", -8)
    club, sheet = new(period="month", mode=mode, timezone="America/Vancouver"), tmp_path / "results.csv"
    sheet.write_text("date,winner,loser\n2026-10-05,Ann,Bo\n2026-11-05 19:30,Bo,Ann\n2026-12-01,Cy,Ann\n")
    club.import_files(sheet)
    club.publish(as_of="2026-11-30")
    questions = [{"as_of": "2026-11-30"}, {"published": "2026-11-30"}, {}]
    answers, last = [club.leaderboard(**question) for question in questions], club.checkpoint()
    club.export(tmp_path / "club.jsonl")

    database("2026f", hours)
    with (
        RatingLedger.open(club.path) as there,
        RatingLedger.restore(tmp_path / "again.db", tmp_path / "club.jsonl") as again,
    ):
        for ledger in (there, again):
            assert [ledger.leaderboard(**question) for question in questions] == answers
            assert (ledger.import_files(sheet).already_present, ledger.checkpoint()) == (3, last)
        # The next write takes up the new offsets, for the time to come.
        there.record(["Ann", "Cy"], at="2027-01-02")
        assert [figures(there.leaderboard(**q, known_at=last.event)) for q in questions] == list(map(figures, answers))
        clock("2027-02-01T12:00Z")
        assert there.record(["Ann", "Cy"], at="2027-01-20T10:00").at.utcoffset() == timedelta(hours=hours)
        assert there.verify().ok
    database("2025b", -8)  # a machine that has not been updated takes nothing back
    assert club.record(["Ann", "Cy"], at="2027-01-21T10:00").at.utcoffset() == timedelta(hours=hours)
    assert len(club.log(types=["zone"]).events) == 1


def test_zones_agree_with_the_standard_library():
    for name in ("Europe/Dublin", "America/Santiago", "Australia/Lord_Howe", "Pacific/Apia"):
        zone, rules = zones.current(name, zones.horizon(times.now())), ZoneInfo(name)
        for day, hour in product(range(600), (0, 1, 2, 23)):
            wall = datetime(2010, 6, 1, hour, 15) + timedelta(day)
            instant = times.instant(wall, zone)
            assert instant == times.from_datetime(wall.replace(tzinfo=rules))
            assert zone.local(instant).isoformat() == times.to_datetime(instant).astimezone(rules).isoformat()


def test_a_zone_is_stored_as_iana_spells_it_or_is_refused(new):
    assert new(timezone="europe/oslo").status().pools[0].settings.timezone == "Europe/Oslo"
    for name in ("localtime", "posixrules", "right/Europe/Oslo", "../UTC"):
        with pytest.raises(InvalidError, match="not an IANA time zone"):
            new(timezone=name)


def test_a_late_match_stays_late_on_another_calendar(new):
    club = new(period="month")
    club.record(["Ann", "Bo"], at="2026-04-05")
    club.record(["Ann", "Cy"], at="2026-05-20")
    late = club.record(["Bo", "Cy"], at="2026-04-30").event
    on_time = club.record(["Bo", "Ann"], at="2026-05-02").event
    before = club.log(exceptions=True, known_at=on_time)
    assert [entry.event for entry in before.events] == [late]
    for change in ({"timezone": "America/New_York"}, {"period": "day"}):
        club.configure(start="start", **change)
        assert club.log(exceptions=True, known_at=on_time) == before
        assert [entry.event for entry in club.log(types=["match"]).events if entry.late] == [late]


def test_a_moment_of_knowledge_is_read_by_the_clock_of_its_time(new, clock):
    clock("2026-03-05T09:00Z")
    club = new(mode="live")
    for hour in (10, 14):
        clock(f"2026-03-05T{hour}:00Z")
        club.record(["Ann", "Bo"])
    clock("2026-03-07T09:00Z")
    club.configure(timezone="America/New_York", start="start")
    clock("2026-03-08T15:00Z")
    club.record(["Ann", "Bo"])
    clock("2026-03-09T09:00Z")
    moments = ["2026-03-05T12:00", "2026-03-08T10:30", "2026-03-08T11:30"]
    assert [club.rating("Ann", known_at=moment).matches for moment in moments] == [1, 2, 3]


def test_the_log_and_diff_do_not_pick_up_later_renames_and_undos(new):
    club = new(mode="live")
    first = club.record(["Ann", "Bo"], at="2026-03-05", id="m").event
    club.record(["Ann", "Cy"], at="2026-03-06")
    void = club.void("m", **WHY).event

    def answers():
        return (
            club.log(known_at=void),
            club.log(player="ann", known_at=void),
            club.diff(from_known=first, to_known=void),
        )

    before = answers()
    club.rename("Ann", "Annie", **WHY)
    club.merge("Bo", "Cy", **WHY)
    club.undo(void, **WHY)
    assert answers() == before
    assert "Annie" in json.dumps(club.log().model_dump(mode="json"))


def test_a_change_of_settings_keeps_its_start_under_another_calendar(new):
    club = new(mode="live", algorithm="elo")
    club.record(["Ann", "Bo"], at="2026-03-03")
    club.record(["Ann", "Bo"], at="2026-03-17", id="later")
    club.configure(k=100, start="2026-03-16")
    club.void("later", reason="test")
    moved = club.configure(timezone="Asia/Tokyo", start="start")
    assert club.rating("Ann").rating == pytest.approx(1516)
    club.undo(moved.event, reason="test")
    assert club.status().pools[0].settings.timezone == "UTC"


def test_sql_has_the_ends_of_an_annulment_in_the_present_zone(new):
    ledger = new(timezone="Asia/Tokyo")
    times_played = {"before": "2026-07-05T03:59Z", "first": "2026-07-05T04:00Z", "last": "2026-07-06T03:59Z"}
    for id, at in (times_played | {"after": "2026-07-06T04:00Z", "dated": "2026-07-05"}).items():
        ledger.record(["ann", "bo"], at=at, id=id)
    ledger.annul("ann", start="2026-07-05", end="2026-07-05", **WHY)
    ledger.configure(timezone="America/New_York", start="start")
    with closing(sqlite3.connect(ledger.path)) as db:
        annulled = dict(db.execute("SELECT id, at FROM match_seats WHERE status = 'annulled'"))
    assert annulled == {
        "first": "2026-07-05T04:00:00Z",
        "dated": "2026-07-05T04:00:00Z",
        "last": "2026-07-06T03:59:00Z",
    }
