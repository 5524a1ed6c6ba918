"""Tournaments: where they come from, corrected copies, withdrawing one, and its report."""

from datetime import date

import pytest
from chess_files import ANN, BOB, CARLA, DEV, EVE, GAMES, members, pgn, round_robin, trf
from pytest import approx
from rating_ledger.projections import ConflictError, InvalidError, NotFoundError

WHY = {"reason": "test"}
WITH_EVE = round_robin(ANN, BOB, CARLA, EVE)


@pytest.fixture
def club(new, tmp_path):
    """Five members, and the Cork Open of four of them."""
    ledger = new(period="month")
    ledger.seed_file(members(tmp_path / "members.csv"))
    ledger.import_files(trf(tmp_path / "cork.trf", "Cork Open 2026"))
    return ledger


def listed(ledger, **filters):
    return [(t.name, str(t.start), str(t.end), t.matches) for t in ledger.tournaments(**filters).tournaments]


def ratings(ledger, **scope):
    return {row.player: row.rating for row in ledger.leaderboard(**scope).players}


def test_tournaments_come_from_a_column_a_tag_a_header_or_an_option(club, tmp_path):
    (sheet := tmp_path / "a.csv").write_text("date,winner,loser,tournament\n2026-04-01,x,y,Blitz\n2026-04-02,x,z,\n")
    (other := tmp_path / "b.csv").write_text("date,winner,loser\n2026-06-01,x,y\n")
    assert club.import_files(sheet, pgn(tmp_path / "c.pgn", "Cup", GAMES[:3], date(2026, 5, 1))).tournaments == [
        "Blitz",
        "Cup",
    ]
    club.import_files(other, tournament="Ladder")
    club.record(["y", "z"], at="2026-06-08", tournament="ladder")
    assert listed(club) == [
        ("Ladder", "2026-06-01", "2026-06-08", 2),
        ("Cup", "2026-05-01", "2026-05-02", 3),
        ("Blitz", "2026-04-01", "2026-04-01", 1),
        ("Cork Open 2026", "2026-03-06", "2026-03-08", 6),
    ]
    assert [name for name, *_ in listed(club, player="z")] == ["Ladder"]
    assert [match.summary for match in club.matches(tournament="Ladder").matches] == ["y beat z", "x beat y"]
    assert club.verify().ok


def test_a_name_that_recurs_is_told_apart_by_its_dates(new):
    ledger = new()
    for day in ("2024-03-02", "2024-03-03", "2025-03-01", "2026-02-28"):
        ledger.record(["ann", "bo"], at=day, tournament="Spring Cup")
    assert [count for *_, count in listed(ledger)] == [1, 1, 2]
    with pytest.raises(InvalidError, match="3 tournaments called 'Spring Cup'"):
        ledger.void(tournament="Spring Cup", **WHY)
    assert ledger.tournament("Spring Cup", on="2024").matches == ledger.tournament("spring cup 2024").matches == 2
    with pytest.raises(NotFoundError, match="not played on 2023"):
        ledger.tournament("Spring Cup", on="2023")


def test_a_league_that_lasts_a_season_is_one_tournament(new):
    ledger = new()
    for day in ("2024-09-10", "2024-11-20", "2025-02-10", "2025-04-30", "2025-09-09"):
        ledger.record(["ann", "bo"], at=day, tournament="League")
    assert [row[1:] for row in listed(ledger)] == [("2025-09-09", "2025-09-09", 1), ("2024-09-10", "2025-04-30", 4)]


MONTHS = ["2026-03-07", "2026-04-04", "2026-05-02"]
ALL_PLAY_ALL = [("ann", "bo"), ("cy", "di"), ("ann", "cy"), ("bo", "di"), ("ann", "di"), ("bo", "cy")]


def monthly(ledger, folder, way, pairs):
    """Enters the same pairings, with other results, on each of three Saturdays, all under the name Rapid."""
    results = [pairs, [pair[::-1] for pair in pairs], [*pairs[:2], *(pair[::-1] for pair in pairs[2:])]]
    months = [[f"{day},{a},{b},Rapid" for a, b in own] for day, own in zip(MONTHS, results, strict=True)]
    if way == "by hand":
        for day, own in zip(MONTHS, results, strict=True):
            for pair in own:
                ledger.record(pair, at=day, tournament="Rapid")
        return
    files = {
        "one file": [[row for rows in months for row in rows]],
        "a file each": months,
        "latest first": months[::-1],
    }[way]
    for number, rows in enumerate(files):
        (path := folder / f"{number}.csv").write_text("\n".join(["date,winner,loser,event", *rows]))
        assert (ledger.import_files(path).imported, ledger.import_files(path).imported) == (len(rows), 0)


@pytest.mark.parametrize("way", ["by hand", "one file", "a file each", "latest first"])
def test_a_monthly_event_is_a_tournament_each_month_but_a_monthly_round_is_not(new, tmp_path, way):
    monthly(events := new(), tmp_path, way, ALL_PLAY_ALL)
    assert listed(events) == [("Rapid", day, day, 6) for day in reversed(MONTHS)]
    assert [row.score for row in events.tournament("Rapid", on=MONTHS[1]).players] == [3, 2, 1, 0]
    events.void(tournament="Rapid", on=MONTHS[1], **WHY)
    assert [count for *_, count in listed(events)] == [6, 0, 6]
    monthly(league := new(), tmp_path, way, ALL_PLAY_ALL[:4])
    assert listed(league) == [("Rapid", MONTHS[0], MONTHS[-1], 12)]


def test_one_early_date_does_not_join_the_months_of_a_monthly_event(new):
    ledger, days = new(), ["2025-11-29", "2025-12-20", "2026-01-31", "2026-02-14"]
    for day in days:
        for pair in ALL_PLAY_ALL:
            ledger.record(pair, at=day, tournament="Rapid")
    assert listed(ledger) == [("Rapid", day, day, 6) for day in reversed(days)]


def test_weekly_evenings_of_several_games_each_are_one_league_through_a_break(new):
    ledger = new()
    for day in ("2025-12-04", "2025-12-11", "2026-01-15"):
        for pair in ALL_PLAY_ALL:
            ledger.record(pair, at=day, tournament="League")
    assert listed(ledger) == [("League", "2025-12-04", "2026-01-15", 18)]


@pytest.mark.parametrize(
    ("write", "games", "start"),
    [(trf, GAMES, date(2026, 3, 13)), (trf, WITH_EVE, date(2026, 3, 6)), (pgn, WITH_EVE, date(2026, 3, 6))],
)
def test_a_corrected_copy_replaces_the_first_whatever_its_file(club, new, tmp_path, write, games, start):
    copy = write(tmp_path / f"final.{write.__name__}", "Cork Open 2026", games, start)
    with pytest.raises(ConflictError, match="earlier import changed or went"):
        club.import_files(copy)
    club.import_files(copy, sync=True)
    fresh = new(period="month")
    fresh.seed_file(tmp_path / "members.csv")
    fresh.import_files(copy)
    assert ratings(club) == approx(ratings(fresh))
    assert [count for *_, count in listed(club)] == [6]


def test_the_same_games_in_another_format_go_in_once(club, tmp_path):
    assert club.import_files(pgn(tmp_path / "games.pgn", "Cork Open")).already_present == 6


def test_another_tournament_under_the_same_file_name_is_no_edit(club, tmp_path):
    visitors = [(str(200 + n), f"Visitor {name}", None) for n, name in enumerate(["One", "Two", "Three"])]
    answer = club.import_files(trf(tmp_path / "cork.trf", "Derry Open", round_robin(EVE, *visitors)), sync=True)
    assert (answer.imported, answer.voided) == (6, 0)
    assert sorted((name, count) for name, _, _, count in listed(club)) == [("Cork Open 2026", 6), ("Derry Open", 6)]


def test_one_pairing_in_two_events_of_a_day_is_two_games(new, tmp_path):
    ledger = new()
    files = [pgn(tmp_path / f"{name}.pgn", name, GAMES[:1]) for name in ("Open", "Evening Cup")]
    assert ledger.import_files(*files).imported == 2
    assert ledger.import_files(*files).already_present == 2


def test_withdrawing_is_one_correction_whatever_files_the_tournament_came_from(club, tmp_path):
    club.import_files(trf(tmp_path / "fixed.trf", "Cork Open 2026", WITH_EVE), sync=True)
    before, last = ratings(club), club.checkpoint().event
    assert club.void(tournament="cork open", dry_run=True, **WHY).moved == 4
    withdrawal = club.void(tournament="Cork Open", **WHY).event
    assert withdrawal == last + 1
    assert ratings(club) == approx({id: rating for id, _, rating in (ANN, BOB, CARLA, DEV, EVE)})
    assert club.tournaments().tournaments[0].withdrawn == withdrawal
    assert club.log(exceptions=True).events[-1].summary.startswith("Withdrew the tournament Cork Open 2026")
    assert ["Cork Open 2026" in cause.summary for cause in club.diff("101", from_known=last).causes] == [True]
    assert "Its tournament, Cork Open 2026, was withdrawn." in {
        m.why for m in club.explain("101", as_of="2026-03-31").not_counted
    }
    assert club.import_files(tmp_path / "fixed.trf").imported == 0
    with pytest.raises(ConflictError, match="was withdrawn"):
        club.record(["101", "104"], at="2026-03-08", tournament="Cork Open 2026")
    club.undo(withdrawal, **WHY)
    assert ratings(club) == before


def test_undoing_one_import_says_what_is_left_of_its_tournament(club, tmp_path):
    first = club.checkpoint().event
    club.import_files(trf(tmp_path / "fixed.trf", "Cork Open 2026", WITH_EVE), sync=True)
    assert "Cork Open 2026 still has 3 matches" in club.undo(first, **WHY).notes[0]


@pytest.mark.parametrize("mode", ["period", "live"])
def test_a_report_agrees_with_explain(new, tmp_path, mode):
    ledger = new(period="month", mode=mode)
    ledger.seed_file(members(tmp_path / "members.csv"))
    ledger.record(["105", "101"], at="2026-03-07T12:00")
    ledger.import_files(trf(tmp_path / "cork.trf", "Cork Open"))
    report = ledger.tournament("Cork Open")
    assert [(row.player, row.matches, row.score) for row in report.players] == [
        ("101", 3, 3), ("103", 3, 1.5), ("102", 3, 1.5), ("104", 3, 0)
    ]  # fmt: skip
    for row in report.players:
        lines = [
            line for line in ledger.explain(row.player, as_of="2026-03-31").lines if line.tournament == "Cork Open"
        ]
        assert (row.change, row.expected) == approx((sum(x.change for x in lines), sum(x.expected for x in lines)))
    assert [row.before for row in report.players] == approx([2010, 1750, 1900, 1600])


def test_a_performance_is_the_rating_that_would_expect_the_score(club):
    ann, _, bob, dev = club.tournament("Cork Open 2026").players
    assert bob.performance == approx((2010 + 1750 + 1600) / 3)
    assert (ann.performance, dev.performance) == approx((1750 + 800, (2010 + 1900 + 1750) / 3 - 800))


def test_a_match_can_be_moved_to_another_tournament(club):
    match = club.matches().matches[0].id
    club.amend(match, tournament="Play-off", **WHY)
    assert sorted((name, count) for name, _, _, count in listed(club)) == [("Cork Open 2026", 5), ("Play-off", 1)]


def test_a_tournament_ends_with_its_last_match_that_stands(new):
    club = new()
    for day in ("2026-03-05", "2026-03-06"):
        club.record(["ann", "bo"], at=day, id=day, tournament="Open")
    club.void("2026-03-06", reason="test")
    (listed,) = club.tournaments().tournaments
    assert (str(listed.start), str(listed.end), listed.matches) == ("2026-03-05", "2026-03-05", 1)
