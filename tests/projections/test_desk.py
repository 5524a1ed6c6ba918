"""What an officer has to look into: disputes, likely duplicates, and lists that are due."""

import pytest
from rating_ledger.projections import ConflictError, InvalidError, NotFoundError

WHY = {"reason": "test"}


@pytest.fixture
def club(new):
    ledger = new(period="month")
    ledger.record(["ann", "bo"], at="2026-03-02", id="m1")
    return ledger


def state(club):
    return club.matches().matches[0].dispute


def test_a_dispute_is_open_until_a_correction_settles_it_and_again_if_that_is_undone(club):
    raised = club.dispute("m1", note="Bo won", by="bo").event
    assert club.dispute("m1", note="Bo won", by="bo").event == raised
    assert (state(club), [(d.by, d.note) for d in club.disputes().disputes]) == ("open", [("bo", "Bo won")])
    amended = club.amend("m1", ranks=[2, 1], **WHY)
    assert f"resolve({raised}, correction={amended.event})" in amended.notes[0]
    club.resolve(raised, correction=amended.event)
    assert (state(club), club.disputes().total) == ("corrected", 0)
    assert club.disputes(settled=True).disputes[0].correction == amended.event
    assert [entry.type for entry in club.log(match="m1").events] == ["match", "dispute", "amend", "resolve"]
    club.undo(amended.event, **WHY)
    assert state(club) == "open"


def test_a_dispute_is_dismissed_only_with_a_reason_which_visitors_do_not_see(club):
    raised = club.dispute("m1", note="Ann cheats").event
    for wrong in ({}, {"dismiss": True}, {"correction": raised}, {"dismiss": True, "correction": 3, **WHY}):
        with pytest.raises(InvalidError):
            club.resolve(raised, **wrong)
    with pytest.raises(NotFoundError, match="not a dispute"):
        club.resolve(1, dismiss=True, **WHY)
    club.resolve(raised, dismiss=True, reason="No proof")
    with pytest.raises(ConflictError, match="already dismissed"):
        club.resolve(raised, dismiss=True, **WHY)
    (own,) = club.disputes(settled=True).disputes
    seen = own.public().model_dump_json() + "".join(e.public().model_dump_json() for e in club.log().events)
    assert (own.state, own.reason, "cheats" in seen, "proof" in seen) == ("dismissed", "No proof", False, False)


@pytest.mark.parametrize(
    ("first", "second", "met", "alike"),
    [
        ("Sam", "Sam P", False, True),
        ("Sam Price", "S. Price", False, True),
        ("Jon Smith", "John Smith", False, True),
        ("Lukasz Zolc", "Łukasz Żółć", False, True),
        ("Søren Ødegård", "SOREN ODEGARD", False, True),
        ("María José García-López", "Maria Jose Garcia Lopez", False, True),
        ("Sam P", "Sam Q", False, False),
        ("Team 1", "Team 1 B", False, False),
        ("Gambia", "Zambia", True, False),
        ("Iran", "Iraq", True, False),
    ],
)
def test_likely_duplicates_have_like_names_and_have_never_met(new, tmp_path, first, second, met, alike):
    rows = [f"{first},Xavier", f"Yolanda,{second}", *([f"{first},{second}"] if met else [])]
    (sheet := tmp_path / "results.csv").write_text(
        "date,winner,loser\n" + "".join(f"2026-03-02,{r}\n" for r in rows), "utf-8"
    )
    ledger = new()
    hints = {player.name: player.similar for player in ledger.import_files(sheet).new_players if player.similar}
    assert hints == ({second: [first]} if alike else {})
    assert [(pair.duplicate.name, pair.of.name) for pair in ledger.duplicates().pairs] == [(second, first)] * alike


def test_players_whom_an_officer_has_parted_are_no_likely_duplicates(new):
    club = new()
    for winner in ("Bartholomew", "Bartholomew", "Katherine", "Katharine"):
        club.record([winner, "Zed"])
    assert [pair.duplicate.name for pair in club.duplicates().pairs] == ["Katharine"]
    club.undo(club.merge("Katharine", "Katherine", reason="Alike").event, reason="Two people")
    club.split("Bartholomew", "Bartholomeu", match=club.matches("Bartholomew").matches[0].id, reason="Two people")
    assert club.duplicates().pairs == []


def test_periods_with_matches_are_due_until_a_list_is_published(club):
    for day in ("2026-03-20", "2026-05-05", "2026-06-01", None):
        club.record(["ann", "bo"], at=day)
    assert list(map(str, club.lists().due)) == ["2026-03-31", "2026-05-31", "2026-06-30"]
    club.publish(as_of="2026-05-31")
    assert list(map(str, club.lists().due)) == ["2026-06-30"]


@pytest.mark.parametrize(
    ("typed", "name"),
    [("perez", "Sergio Pérez"), ("RAIKKONEN", "Räikkönen"), ("sao tome", "São Tomé"), ("lukasz", "Łukasz")],
)
def test_search_needs_no_accents(new, typed, name):
    ledger = new()
    ledger.record([name, "Perth"])
    assert [player.name for player in ledger.find_players(typed).players] == [name]


def test_a_name_with_its_key_as_answers_show_it_finds_the_player(new):
    ledger = new()
    ledger.record(["1", "2"], names={"1": "Murphy, John", "2": "Murphy, John"})
    assert ledger.rating("Murphy, John [2]").player == "2"
    assert ledger.find_players("murphy", limit=1).more
