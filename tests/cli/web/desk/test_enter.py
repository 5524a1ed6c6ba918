from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest


@pytest.fixture
def form(member, ledger, pool):
    """Of a pool in which Ann, Bo, Cy and Di are known and have not played."""
    for name in ["Ann", "Bo", "Cy", "Di"]:
        ledger.seed(name, 1500, pool=pool)
    return lambda kind="duel": member.open("/enter", pool=pool, kind=kind)


def results(ledger, pool):
    return [
        [([who.name for who in side.players], side.rank, side.score) for side in match.sides]
        for match in ledger.matches(pool=pool).matches
    ]


def test_a_duel_shows_its_points_and_the_log_says_who_entered_it(form, ledger, pool):
    page = form().send(player=["ann ", "Bo"], score=["3", "1"], advantage_to="2", tournament="Cup")
    assert "Ann 1500.0 1662.2 +162.2 Bo 1500.0 1337.8 −162.2" in page.text  # by Glicko's formula, at RD 350
    assert results(ledger, pool) == [[(["Ann"], 1, 3), (["Bo"], 2, 1)]]
    (match,) = ledger.matches(pool=pool).matches
    assert (match.tournament, match.sides[1].advantage) == ("Cup", True)
    assert ledger.log(limit=1).events[0].actor == "Mia (member)"


def test_doubles_and_a_round_with_a_tie_and_a_gap(form, ledger, pool):
    form("doubles").send(player=["Ann", "Bo", "Cy", "Di"], tied="1")
    longer = form("round").send(player=["Di", "", "Cy", "Bo", "", ""], tied="3", more="")
    assert len(longer.fields["player"]) == 12
    longer.send(player=["Di", "", "Cy", "Bo", *[""] * 7, "Ann"])
    assert results(ledger, pool) == [
        [(["Di"], 1, None), (["Cy"], 2, None), (["Bo"], 2, None), (["Ann"], 4, None)],
        [(["Ann", "Bo"], 1, None), (["Cy", "Di"], 1, None)],
    ]


def test_sending_twice_counts_once_even_at_the_same_moment(form, ledger, pool):
    page = form()
    with ThreadPoolExecutor() as threads:
        answers = list(threads.map(lambda _: page.send(player=["Ann", "Bo"]).text, range(4)))
    assert sorted(text.startswith("Already recorded") for text in answers) == [False, True, True, True]
    assert all("+162.2" in text for text in answers)
    assert len(results(ledger, pool)) == 1


def test_a_result_that_the_opponent_has_entered_is_asked_about(form, ledger, pool):
    form().send(player=["Ann", "Bo"], tied="1")
    asked = form().send(player=["Bo", "Ann"], tied="1")
    assert "Has this been entered already?" in asked.text and len(results(ledger, pool)) == 1
    asked.send(besides=ledger.matches(pool=pool).matches[0].id)
    form().send(player=["Bo", "Ann"])
    assert len(results(ledger, pool)) == 3


def test_a_new_name_is_confirmed_or_put_right(form, ledger, pool):
    ledger.seed("Katherine", 1500, pool=pool)
    asked = form().send(player=["Katharine", "<b>Zoë"])
    assert "I meant Katherine" in asked.text and "Who is <b>Zoë?" in asked.text
    half = asked.send(**{"meant <b>Zoë": "<b>Zoë"})
    assert "Who is Katharine?" in half.text and not ledger.knows("<b>Zoë")
    assert "<b>" not in half.send(**{"meant Katharine": "Katherine"}).response.text
    assert results(ledger, pool) == [[(["Katherine"], 1, None), (["<b>Zoë"], 2, None)]]


def test_a_name_that_several_have_is_asked_about(form, ledger, pool):
    ledger.record(["John Smith", "John Smith (junior)"], pool="main")
    ledger.record(["17", "18"], names={"17": "Li Wei", "18": "Li Wei"}, pool="main")
    asked = form().send(player=["john smith", "Li Wei"])
    assert "Which john smith? I meant John Smith I meant John Smith (junior) Which Li Wei?" in asked.text
    done = asked.send(**{"meant john smith": "John Smith", "meant Li Wei": "Li Wei [18]"})
    assert done.text.startswith("Recorded")
    assert [side.players[0].player for side in ledger.matches(pool=pool).matches[0].sides] == ["John Smith", "18"]


def test_a_day_long_ago_is_asked_about(form, ledger, pool):
    asked = form().send(player=["Ann", "Bo"], at="2016-11-05")
    assert "really that long ago" in asked.send().text and not results(ledger, pool)
    assert asked.send(really="2016-11-05").text.startswith("Recorded")


def test_naming_today_keeps_the_order_of_entry(form, ledger, pool):
    form().send(player=["Ann", "Bo"])
    form().send(player=["Cy", "Di"], at=str(datetime.now(UTC).date()))
    assert [match[0][0] for match in results(ledger, pool)] == [["Cy"], ["Ann"]]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"player": ["Ann", "ann"]}, "in the match twice"),
        ({"player": ["Ann", " "]}, "Fill in every player"),
        ({"score": ["1", "3"]}, "The loser has the higher score"),
        ({"score": ["2", "2"]}, "Equal scores are a draw"),
        ({"score": ["2", ""]}, "Give both scores"),
        ({"score": ["nan", "1"]}, "“nan” cannot be used for “Score”"),
        ({"at": "soon"}, "“soon” cannot be used for “Day played”"),
        ({"at": "2999-01-01"}, "2999-01-01 has not come yet"),
    ],
)
def test_a_refusal_keeps_what_was_typed(form, ledger, pool, fields, said):
    fields = {"player": ["Ann", "Bo"]} | fields
    page = form().send(**fields)
    assert page.status == 422 and said in page.text
    assert page.fields["player"] == fields["player"] and not results(ledger, pool)


def test_a_dispute_counts_once_and_only_officers_see_its_note(member, officer, ledger, pool):
    ledger.record(["Ann", "Bo"], id="m/1 #", pool=pool)
    page = member.open("/dispute", match="m/1 #", pool=pool)
    assert page.send(note=" ").status == 422
    assert all("The officers have your note" in page.send(note="Bo won, really").text for _ in range(2))
    assert [(each.by, each.note) for each in ledger.disputes(pool=pool).disputes] == [
        ("Mia (member)", "Bo won, really")
    ]
    assert "Bo won, really" not in member.open("/dispute", match="m/1 #", pool=pool).text
    assert "Bo won, really" in officer.open("/dispute", match="m/1 #", pool=pool).text
    assert member.open("/dispute", match="none", pool=pool).status == 404
