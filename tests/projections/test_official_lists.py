"""An official list has every period that had ended, and is replaced only on purpose and in the open."""

from datetime import date, datetime

import pytest
from chess_files import ANN, BOB, DEV, EVE, members, round_robin, trf
from pytest import approx
from rating_ledger.ledger import times
from rating_ledger.projections import ConflictError, InvalidError

WHY = {"reason": "A late result"}
AFTER_ONE_WIN = 1662.31  # of one newcomer over another, by the paper


@pytest.fixture
def club(new):
    club = new(period="month")
    club.record(["Cy", "Di"], at="2025-11-10")
    club.record(["Ann", "Bo"], at="2025-12-10")
    return club


@pytest.mark.parametrize("as_of", ["2025-12-31", None])
def test_the_periods_that_had_ended_are_closed_first(club, as_of):
    assert "for 2025-12-31" in club.publish(as_of=as_of).summary
    assert club.rating("Ann", published="2025-12-31").rating == approx(AFTER_ONE_WIN, abs=0.01)


def test_a_list_waits_for_the_period_that_ends_with_its_day(new, monkeypatch):
    monkeypatch.setattr(times, "now", lambda: times.from_datetime(datetime.fromisoformat("2025-12-31T20:00Z")))
    (club := new(period="month")).record(["Ann", "Bo"], at="2025-12-10")
    with pytest.raises(InvalidError, match="is not over"):
        club.publish(as_of="2025-12-31")


def test_a_list_is_replaced_only_with_a_reason_and_both_stay_visible(club):
    first = club.publish(as_of="2025-12-31").event
    club.record(["Ann", "Cy"], at="2025-12-20")
    with pytest.raises(ConflictError, match="replace=True"):
        club.publish(as_of="2025-12-31")
    with pytest.raises(InvalidError, match="needs a reason"):
        club.publish(as_of="2025-12-31", replace=True)
    second = club.publish(as_of="2025-12-31", replace=True, **WHY).event
    assert club.rating("Ann", published="2025-12-31").matches == 2
    assert club.rating("Ann", published="2025-12-31", known_at=first).matches == 1
    assert f"replaces the one that event {first}" in club.leaderboard(published="2025-12-31").notes[-1]
    assert [(each.event, each.replaced_by, each.reason) for each in club.lists().lists] == [
        (first, second, None),
        (second, None, "A late result"),
    ]
    assert [entry.event for entry in club.log(exceptions=True, types=["publish"]).events] == [second]


def test_a_day_has_one_list_whatever_its_time_or_zone(club):
    club.publish(as_of="2025-12-31")
    club.configure(timezone="Asia/Tokyo", start="start")
    for as_of in ("2025-12-31", "2025-12-31T12:00"):
        with pytest.raises(ConflictError, match="already published"):
            club.publish(as_of=as_of)
    with pytest.raises(InvalidError, match="no list for 2025-11-30 to replace"):
        club.publish(as_of="2025-11-30", replace=True, **WHY)


def test_a_diff_names_only_causes(club, tmp_path):
    def imported(name, row):
        (tmp_path / name).write_text(f"date,winner,loser\n{row}\n")
        return club.import_files(tmp_path / name).event

    listed = club.publish(as_of="2025-12-31").event
    late = imported("december.csv", "2025-12-20,Ann,Cy")
    imported("january.csv", "2026-01-10,Ann,Bo")
    club.record(["Bo", "Cy"], at="2026-01-01")
    club.undo(club.void(club.matches("Ann", "Cy").matches[0].id, **WHY).event, **WHY)
    club.adjust("Ann", 10, at="2026-01-15", **WHY)
    club.season(fraction=0.5, at="2026-02-01", **WHY)
    club.configure(tau=1.2, start="2026-01-01")
    club.seed("Newcomer", 1800)
    club.close_periods("2026-03-31")
    assert [cause.event for cause in club.diff(from_known=listed, as_of="2025-12-31").causes] == [late]


@pytest.mark.parametrize("mode", ["period", "live"])
def test_one_diff_accounts_for_all_that_separates_a_rating_from_a_published_one(new, tmp_path, mode):
    club = new(period="month", mode=mode)
    club.seed_file(members(tmp_path / "members.csv"))
    club.import_files(trf(tmp_path / "cork.trf", "Cork Open"))
    club.publish(as_of="2026-03-31")
    late = trf(tmp_path / "galway.trf", "Galway Open", round_robin(DEV, ANN, EVE, BOB), date(2026, 3, 20))
    club.import_files(late, trf(tmp_path / "sligo.trf", "Sligo Open", start=date(2026, 4, 10)))
    club.adjust("101", -10, at="2026-04-01", reason="A ruling")
    club.publish(as_of="2026-04-30")
    club.record(["102", "101"], at="2026-05-02")
    club.close_periods("2026-05-31")

    for later, end in (({}, {}), ({"to_published": "2026-04-30"}, {"published": "2026-04-30"})):
        diff = club.diff("101", from_published="2026-03-31", **later)
        (ann,) = diff.players
        assert ann.before == club.rating("101", published="2026-03-31").rating
        assert ann.restated == club.rating("101", as_of="2026-03-31").rating != ann.before
        assert ann.after == club.rating("101", **end).rating
        assert ann.before + ann.corrections + sum(each.change for each in diff.since) == pytest.approx(ann.after)
        assert [("Galway" in cause.summary, "Sligo" in cause.summary) for cause in diff.causes] == [(True, False)]
        assert {name for each in diff.since for name in each.tournaments} == {"Sligo Open"}
    with pytest.raises(InvalidError, match="later than"):
        club.diff(from_published="2026-04-30", to_published="2026-03-31")


def test_a_match_that_came_and_went_is_no_cause(new):
    club = new(period="month")
    club.record(["ann", "bo"], at="2026-03-02", id="real")
    club.publish(as_of="2026-03-31")
    amended = club.amend("real", ranks=[2, 1], reason="test").event
    club.record(["ann", "bo"], at="2025-03-02", id="stray")
    club.void("stray", reason="test")
    found = club.diff(from_published="2026-03-31")
    assert [row.cause for row in found.players] == [amended, amended]
    assert [entry.event for entry in found.causes] == [amended]
