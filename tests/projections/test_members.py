"""Members' fields and keys, category lists, seeded members, splits, and groups that have never met."""

import random

import pytest
from chess_files import members
from pytest import approx
from rating_ledger.projections import ConflictError, InvalidError, NotFoundError

WHY = {"reason": "test"}
DETAILS = {
    "101": {"club": "Cork", "Birth date": "2008-04-01", "grade": "9"},
    "102": {"club": "Ennis", "Birth date": "1970-01-01", "grade": "10"},
    "103": {"club": "cork", "Birth date": "2008"},
    "104": {"club": "Sligo", "Birth date": "2012-06-06", "grade": "none"},
}


@pytest.fixture
def club(new, tmp_path):
    ledger = new(period="month")
    ledger.seed_file(members(tmp_path / "members.csv"))
    for player, fields in DETAILS.items():
        ledger.member(player, set=fields)
    return ledger


def ranks(ledger, **question):
    return [(row.rank, row.player) for row in ledger.leaderboard(**question).players]


def test_seeded_members_are_listed_and_published_before_they_play(club):
    everybody = [(1, "105"), (2, "101"), (3, "102"), (4, "103"), (5, "104")]
    club.publish(as_of="2026-02-28")
    assert ranks(club) == ranks(club, published="2026-02-28") == everybody
    club.record(["104", "105"], at="2026-03-02")
    club.close_periods("2026-03-31")
    assert {row.player: round(row.change) != 0 for row in club.leaderboard().players if row.change} == {
        "104": True,
        "105": True,
    }
    assert [player for _, player in ranks(club, min_matches=1)] == ["105", "104"]


@pytest.mark.parametrize(
    ("where", "players"),
    [
        ("club=CORK", ["101", "103"]),
        (["club=Ennis", "club=Sligo"], ["102", "104"]),
        (["club=Cork", "birth_date>=2008-04-01"], ["101", "103"]),
        ("birthdate<=2008", ["101", "102", "103"]),
        ("birth date=2008", ["101", "103"]),
        ("grade>=9.5", ["102"]),
        ({"club": "Derry"}, []),
    ],
)
def test_conditions(club, where, players):
    assert ranks(club, where=where) == list(enumerate(players, 1))
    assert sorted(each.player for each in club.list_members(where=where).members) == players


def test_an_age_is_that_at_the_start_of_the_year_so_no_birthday_shows(club):
    club.category("Under 18", where="age<=17")
    for day in ("2026-03-31", "2026-04-01", "2026-12-31"):
        assert ranks(club, category="under 18", as_of=day) == [(1, "101"), (2, "103"), (3, "104")]
    assert ranks(club, category="under 18", as_of="2027-01-01") == [(1, "104")]
    assert ranks(club, where="age=18", as_of="2027-01-01") == [(1, "101"), (2, "103")]
    assert ranks(club, where="age>=18", as_of="2026-12-31") == [(1, "102")]


@pytest.mark.parametrize("condition", ["club", "club>Cork", "club>=Cork", "club=", "age<=young"])
def test_a_condition_that_means_nothing_is_refused(club, condition):
    with pytest.raises(InvalidError, match=condition):
        club.leaderboard(where=condition)


def test_a_birth_date_that_could_be_read_two_ways_is_refused(club):
    with pytest.raises(InvalidError, match="not a date like"):
        club.member("105", set={"born": "03/04/2010"})


def test_a_published_category_stays_as_it_was(club):
    club.category("Cork", where="club=Cork")
    club.publish(as_of="2026-02-28")
    club.member("101", set={"club": "Ennis"})
    club.member("105", set={"club": "Cork"})
    assert ranks(club, category="Cork") == [(1, "105"), (2, "103")]
    assert ranks(club, category="Cork", published="2026-02-28") == [(1, "101"), (2, "103")]


def test_a_field_that_came_after_a_list_applies_to_it_as_first_given(club):
    club.publish(as_of="2026-02-28")
    club.member("102", set={"region": "Munster"})
    club.category("Munster", where="region=Munster")
    club.member("102", set={"region": "Ulster"})
    assert ranks(club, category="Munster", published="2026-02-28") == [(1, "102")]


def test_fields_are_private_until_they_are_made_public(club):
    club.category("Juniors", where="age<=18")
    for where in ("club=Cork", "age<=18"):
        with pytest.raises(NotFoundError, match="no public field") as refusal:
            club.leaderboard(where=where, public=True)
        assert "Birth" not in str(refusal.value)
    assert ranks(club, category="Juniors", as_of="2026-03-01", public=True) == [(1, "101"), (2, "103"), (3, "104")]
    assert club.categories(public=True).categories[0].where == []
    assert "Cork" not in "".join(entry.public().model_dump_json() for entry in club.log(all=True).events)
    shown = club.show_fields(public="Club").event
    assert (
        club.member("101", public=True).fields
        == club.leaderboard(where="club=Cork", public=True).players[0].fields
        == {"club": "Cork"}
    )
    club.show_fields(private="club")
    assert club.leaderboard(known_at=shown).players[1].fields == {}


def test_a_further_key_finds_the_member_until_it_is_undone(club):
    added = club.member("101", alias="FIDE-7").event
    assert [p.player for p in club.record(["FIDE-7", "102"], at="2026-03-02").players] == ["101", "102"]
    with pytest.raises(ConflictError, match="belongs to Archer, Ann"):
        club.member("102", alias="FIDE-7")
    club.undo(added, **WHY)
    assert not club.knows("FIDE-7")
    assert club.rating("101").pending == 1


def test_a_field_can_be_cleared_and_a_change_undone(club):
    cleared = club.member("101", set={"CLUB": ""})
    assert "club" not in cleared.fields
    assert club.member("101", set={"club": None}).event == cleared.event
    club.undo(cleared.event, **WHY)
    assert club.member("101").fields["club"] == "Cork"
    assert club.verify().ok


def test_merged_members_have_the_later_value(club):
    club.merge("104", "101", **WHY)
    assert club.member("101").fields["club"] == "Sligo"
    assert [player for _, player in ranks(club, where="club=Sligo")] == ["101"]


def test_erasing_removes_fields_and_further_keys(club):
    club.member("104", alias="FIDE-4242")
    club.erase("104")
    club.close()
    assert [
        text for text in (b"Sligo", b"2012-06-06", b"FIDE-4242", b"fide-4242") if text in club.path.read_bytes()
    ] == []


def test_a_new_pool_starts_from_another_pools_list(club):
    club.record(["104", "105"], at="2026-03-02")
    club.close_periods("2026-03-31")
    club.add_pool("blitz")
    club.seed_from_pool("main", pool="blitz", rd=100)
    main, blitz = (club.leaderboard(pool=pool, all=True).players for pool in ("main", "blitz"))
    assert [(row.rating, row.rd) for row in blitz] == [approx((row.rating, 100)) for row in main]


def test_a_split_gives_matches_to_another_person_and_the_sheet_does_not_undo_it(new, tmp_path):
    rows = ["2026-03-02,Sam,Bo", "2026-03-09,Bo,Sam", "2026-04-06,Sam,Cy", "2026-04-07,Cy,Bo"]
    (sheet := tmp_path / "results.csv").write_text("\n".join(["date,winner,loser", *rows]))
    (right := tmp_path / "right.csv").write_text(sheet.read_text().replace("06,Sam", "06,Sam Price"))
    ledger, fresh = new(), new()
    ledger.import_files(sheet)
    fresh.import_files(right)
    split = ledger.split("Sam", "Sam Price", start="2026-04-01", **WHY).event
    assert ledger.import_files(sheet, sync=True).event == split
    assert ledger.import_files(right, source="results.csv", sync=True).imported == 0
    assert [(r.player, r.rating) for r in ledger.leaderboard().players] == [
        (r.player, r.rating) for r in fresh.leaderboard().players
    ]


def test_a_split_is_refused_if_it_seats_somebody_twice_or_names_the_wrong_match(new):
    ledger = new()
    ledger.record(["Sam", "Bo"], id="a")
    ledger.record(["Cy", "Bo"], id="b")
    with pytest.raises(ConflictError, match="twice"):
        ledger.split("Sam", "Bo", match="a", **WHY)
    with pytest.raises(InvalidError, match="'Sam' was not in match 'b'"):
        ledger.split("Sam", "Sam P", match=["a", "b"], **WHY)
    assert not ledger.knows("Sam P")


def test_a_list_marks_groups_that_have_never_met_the_rest(club):
    for sides in (["x", "y"], ["y", "z"], ["p", "q"], ["new", "104"]):
        club.record(sides, at="2026-03-02")
    club.publish(as_of="2026-03-31")
    club.record(["z", "101"], at="2026-04-02")

    def groups(**question):
        return {row.player: row.group for row in club.leaderboard(**question).players if row.group}

    assert groups(published="2026-03-31") == groups(as_of="2026-03-31") == {"x": 2, "y": 2, "z": 2, "p": 3, "q": 3}
    assert groups() == {"p": 2, "q": 2}
    assert any("cannot be compared" in note for note in club.leaderboard().notes)


@pytest.mark.parametrize("seed", range(5))
def test_groups_are_those_of_a_plain_search(new, tiny_caches, seed):
    chance, ledger, together = random.Random(seed), new(mode="live"), {str(n): {str(n)} for n in range(60)}
    for _ in range(30):
        players = chance.sample(sorted(together), chance.choice([2, 2, 3]))
        ledger.record(players)
        group = set().union(*(together[player] for player in players))
        together |= dict.fromkeys(group, group)
        rows = ledger.leaderboard(all=True).players
        assert all({r.player for r in rows if r.group == row.group} == together[row.player] for row in rows)
        assert sum(row.group is None for row in rows) == max(map(len, together.values()))


def test_part_of_a_published_list_says_when_an_erasure_may_have_changed_its_ranks(new):
    club = new()
    for name, rating in (("ann", 1800), ("bo", 1600)):
        club.seed(name, rating, 60)
        club.member(name, set={"club": "north"})
    club.publish(as_of="2026-01-31")
    asked = {"published": "2026-01-31", "where": ["club=north"]}
    assert not club.leaderboard(**asked).notes
    club.erase("ann")
    assert "has since been erased" in club.leaderboard(**asked).notes[0]


def test_a_rating_class_goes_by_the_rating_on_its_list_and_not_by_a_members_field(new):
    club = new(algorithm="elo", mode="live")
    for name, rating in (("ann", 1810), ("bo", 1790), ("cy", 1600)):
        club.seed(name, rating)
        club.member(name, set={"Rating": rating})
    assert "today has 2 members" in club.category("U1800", where="rating<=1799").summary
    club.publish(as_of="2026-01-31")
    club.record(["bo", "ann"], at="2026-02-05")  # about 17 points change hands

    def listed(**when):
        return [row.player for row in club.leaderboard(category="U1800", public=True, **when).players]

    assert (listed(), listed(as_of="2026-02-01"), listed(published="2026-01-31")) == (
        ["ann", "cy"],
        *[["bo", "cy"]] * 2,
    )
    with pytest.raises(InvalidError, match="must be a number"):
        club.leaderboard(where="rating=high")
