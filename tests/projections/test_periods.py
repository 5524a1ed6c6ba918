import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from pytest import approx
from rating_ledger.ledger import times
from rating_ledger.projections import ConflictError, InvalidError, NotFoundError, RatingLedger


def closes(ledger):
    return sorted({entry.payload["at"] for entry in ledger.log(types=["close"], all=True).events})


def test_a_match_closes_the_periods_before_it_and_a_late_one_those_after(new):
    club = new(period="quarter")
    club.record(["ann", "bo"], at="2025-08-01")
    assert closes(club) == []
    club.record(["ann", "bo"], at="2025-10-01")
    club.record(["ann", "bo"], at="2025-03-31T23:59:59")
    assert closes(club) == ["2025-04-01T00:00:00Z", "2025-07-01T00:00:00Z", "2025-10-01T00:00:00Z"]
    assert [entry.late for entry in club.log(types=["match"]).events] == [False, False, True]


@pytest.mark.parametrize(
    ("zone", "first", "expected"),
    [
        ("Europe/Oslo", "2024-03-30", ["2024-03-30T23", "2024-03-31T22", "2024-04-01T22"]),
        ("America/Santiago", "2024-09-07", ["2024-09-08T04", "2024-09-09T03", "2024-09-10T03"]),  # no midnight
        ("America/Havana", "2024-11-02", ["2024-11-03T04", "2024-11-04T05", "2024-11-05T05"]),  # two midnights
        ("Pacific/Apia", "2011-12-29", ["2011-12-30T10", "2011-12-31T10"]),  # no 30 December
    ],
)
def test_days_follow_the_clocks(new, zone, first, expected):
    club = new(period="day", timezone=zone)
    club.record(["ann", "bo"], at=first)
    club.close_periods(datetime.fromisoformat(first).date() + timedelta(2))
    assert closes(club) == [f"{hour}:00:00Z" for hour in expected]


def test_a_repeated_local_time_is_its_first_occurrence(new):
    answer = new(timezone="Europe/Oslo").record(["ann", "bo"], at="2024-10-27T02:30")
    assert answer.at.timestamp() == datetime(2024, 10, 27, 0, 30, tzinfo=UTC).timestamp()


def test_a_period_that_has_not_ended_is_never_closed(new):
    club = new(period="day")
    club.record(["ann", "bo"])
    club.record(["ann", "bo"], at=datetime.now(UTC) + timedelta(hours=23, minutes=59))
    club.close_periods("2999-01-01")
    assert all(datetime.fromisoformat(at) <= datetime.now(UTC) for at in closes(club))


@pytest.mark.parametrize("period", ["week", "manual"])
def test_closing_twice_changes_nothing(new, period):
    club = new(period=period)
    club.record(["ann", "bo"], at="2026-03-02")
    first = club.close_periods()
    assert (club.close_periods().event, club.rating("ann").matches) == (first.event, 1)


def test_the_default_moment_ignores_closes_that_only_a_voided_match_brought(new):
    club = new()
    club.record(["ann", "bo"], at="2024-03-04")
    club.record(["ann", "cy"], at="2024-03-12")
    before = club.leaderboard()
    club.record(["bo", "cy"], at="2026-03-12", id="typo")
    club.void("typo", reason="test")
    assert (club.leaderboard().players, club.leaderboard().as_of) == (before.players, before.as_of)
    club.close_periods("2024-03-17")
    assert club.rating("ann").matches == 2


def test_an_import_closes_the_period_of_its_last_match_that_counts(new, tmp_path):
    right, wrong = new(), new()
    for ledger, extra in ((right, ""), (wrong, "r2,2026-03-05,bo,ann\n")):
        (sheet := tmp_path / "s.csv").write_text(f"id,date,winner,loser\nr1,2024-03-05,ann,bo\n{extra}")
        ledger.import_files(sheet)
    wrong.void("r2", reason="test")
    assert wrong.leaderboard().as_of == right.leaderboard().as_of == datetime(2024, 3, 11, tzinfo=UTC)


def test_settings_apply_from_the_unfinished_period_unless_told_otherwise(new):
    club = new(algorithm="elo")
    club.record(["ann", "bo"], at="2026-03-02")
    club.record(["cy", "di"], at="2026-03-09")
    event = club.configure(k=10).event
    club.close_periods()
    assert [club.rating(name).rating for name in ("ann", "cy")] == approx([1516, 1505])
    club.configure(k=20, start="2026-03-04")
    assert [club.rating(name).rating for name in ("ann", "cy")] == approx([1510, 1510])
    assert club.rating("cy", known_at=event).preview.rating == approx(1505)


@pytest.mark.parametrize("change", [{"period": "month"}, {"mode": "live"}, {"algorithm": "glicko1", "period": "day"}])
def test_a_structural_change_re_rates_all_history(new, change):
    club, right = new(), new(**change)
    for ledger in (club, right):
        for day in ("2026-01-05", "2026-01-20", "2026-02-10"):
            ledger.record(["ann", "bo"], at=day)
        ledger.close_periods("2026-03-31")
    with pytest.raises(InvalidError, match="start='start'"):
        club.configure(**change)
    before, replayed = club.rating("ann", as_of="2026-02-28"), club.replay(as_of="2026-02-28", **change).players[0]
    event = club.configure(start="start", **change).event
    expected = right.rating("ann", as_of="2026-02-28")
    for found in (club.rating("ann", as_of="2026-02-28"), replayed):
        assert (found.rating, found.rd) == approx((expected.rating, expected.rd))
    club.undo(event, reason="test")
    assert club.rating("ann", as_of="2026-02-28").rating == before.rating
    assert club.verify().ok


@pytest.mark.parametrize(
    "settings",
    [
        {"tau": 5.1},
        {"tau": "nan"},
        {"initial_rd": 400},
        {"initial_volatility": 0},
        {"margin_scale": 0},
        {"taw": 1},
        {"timezone": "Oslo"},
        {"timezone": "../x"},
        {"mode": "live", "period": "manual"},
        {"min_rd": 360},
        {"max_batch": 0},
    ],
)
def test_bad_settings_create_nothing(tmp_path, settings):
    with pytest.raises(InvalidError):
        RatingLedger.create(tmp_path / "x.db", **settings)
    assert not os.listdir(tmp_path)


def test_seeds_and_guards_may_not_contradict_each_other(new):
    club = new()
    with pytest.raises(InvalidError, match="above max_rd"):
        club.seed("ann", 1500, 400)
    club.seed("ann", 1500, 300)
    with pytest.raises(InvalidError, match="For 'ann'"):
        club.configure(max_rd=200, initial_rd=200)
    club.record(["ann", "bo"], at="2026-03-02")
    club.close_periods("2026-03-08")
    club.configure(max_rd=200, initial_rd=200)  # her seed is history by now
    assert club.rating("ann").rd == approx(200)


def test_known_at_takes_whole_transactions_and_refuses_the_future(new, monkeypatch):
    club, start = new(mode="live"), times.now()
    for hour, sides in enumerate((["ann", "bo"], ["bo", "ann"]), 1):
        monkeypatch.setattr(times, "now", lambda hour=hour: start + hour * 3_600_000_000)
        club.record(sides, at="2026-03-02")
    assert club.rating("ann", known_at=3).matches == 1
    assert club.rating("ann", known_at=times.to_datetime(start + 5_000_000_000)).matches == 1
    with pytest.raises(InvalidError, match="not passed yet"):
        club.rating("ann", known_at="2999-01-01")
    with pytest.raises(NotFoundError, match="no event 99"):
        club.rating("ann", known_at=99)


def test_a_moment_of_knowledge_inside_an_unfinished_write_is_not_answered(new):
    club = new()
    with RatingLedger.open(club.path) as reader, club.batch():
        club.record(["ann", "bo"])
        with pytest.raises(ConflictError, match="still be going on"):
            reader.leaderboard(known_at="now")


def test_a_clock_that_steps_back_keeps_the_order(new, monkeypatch):
    game = new(mode="live")
    first = game.record(["ann", "bo"])
    earlier = times.now() - 600_000_000
    monkeypatch.setattr(times, "now", lambda: earlier)
    second = game.record(["bo", "ann"])
    assert second.at >= first.at
    assert second.players[0].before.rating == first.players[1].after.rating
    recorded = [entry.recorded for entry in game.log().events]
    assert recorded == sorted(recorded)


def test_a_small_ledger_never_loads_the_compiler(tmp_path):
    script = (
        "import sys; from rating_ledger.cli.main import cli\n"
        "for line in ('demo x.db', 'record x.db Jay Ibis', 'leaderboard x.db', 'replay x.db --tau 1'):\n"
        "    cli(line.split(), standalone_mode=False)\n"
        "assert 'numba' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True).returncode == 0


@pytest.mark.parametrize(("period", "other"), [("manual", "week"), ("week", "year"), ("month", "manual")])
def test_undoing_a_change_of_calendar_restores_every_answer(new, period, other):
    club = new(period=period)
    for day, sides in (("03", "ab"), ("11", "ab"), ("18", "ba")):
        club.record(list(sides), at=f"2025-03-{day}")
    club.close_periods("2025-03-31")
    before = club.leaderboard()
    club.undo(club.configure(start="start", period=other).event, reason="test")
    assert (club.leaderboard().players, club.leaderboard().as_of) == (before.players, before.as_of)


def test_a_calendar_that_comes_back_catches_up_with_later_closes(new):
    club = new()
    club.record(["ann", "bo"], at="2025-03-03")
    change = club.configure(start="start", period="month").event
    club.close_periods("2025-03-31")
    club.undo(change, reason="test")
    assert (club.rating("ann").matches, club.leaderboard().as_of) == (1, datetime(2025, 3, 31, tzinfo=UTC))


def test_settings_from_the_first_period_do_not_reach_an_older_late_result(new):
    club = new(algorithm="elo")
    club.record(["cy", "di"], at="2026-03-02")
    club.configure(k=10)
    club.record(["ann", "bo"], at="2026-02-02")
    club.close_periods()
    assert [club.rating(name).rating for name in ("ann", "cy")] == approx([1516, 1505])


def test_a_published_list_keeps_its_date_in_another_time_zone(new):
    club = new(period="month")
    for day in ("2026-02-10", "2026-03-10", "2026-04-10"):
        club.record(["ann", "bo"], at=day)
    published = [club.publish(as_of=day).event for day in ("2026-02-28", "2026-03-31")]
    club.configure(start="start", timezone="Europe/Oslo")
    assert [club.leaderboard(published=day).published for day in ("2026-02-28", "2026-03-31")] == published


def test_a_change_made_in_the_first_period_counts_when_later_ones_are_checked(new):
    club = new()
    club.record(["ann", "bo"], at="2026-03-02")
    club.configure(initial_rd=200)
    assert club.replay(max_rd=250).settings.max_rd == 250
    club.configure(max_rd=250, start="start")
    assert club.rating("ann").rd == approx(200)


def test_another_period_comes_with_the_setting_that_keeps_the_pace_of_rd(new):
    club = new(algorithm="glicko1", period="day", c=10)
    club.record(["ann", "bo"], at="2026-03-02")
    (note,) = club.configure(period="week", start="start", dry_run=True).notes
    assert note.endswith("more slowly. To keep its old pace, use configure(start='start', c=26.5).")  # 10 · √7
    assert not club.configure(period="week", c=20, start="start").notes
