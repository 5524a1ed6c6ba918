"""No undo leaves a match that could not have been entered."""

import pytest
from rating_ledger.projections import ConflictError

WHY = {"reason": "test"}


@pytest.fixture
def club(new):
    ledger = new(mode="live")
    ledger.record(["a", "b"], id="m", at="2026-03-02")
    return ledger


@pytest.mark.parametrize("how", ["void", "annul"])
def test_nobody_comes_to_play_themself(club, how):
    gone = club.void("m", **WHY) if how == "void" else club.annul("b", **WHY)
    club.split("a", "b", start="2026-03-01", **WHY)
    with pytest.raises(ConflictError, match="twice in match 'm'"):
        club.undo(gone.event, **WHY)


def test_a_result_does_not_come_to_contradict_its_scores(club):
    ranks, scores = club.amend("m", ranks=[2, 1], **WHY), club.amend("m", scores=[0, 3], **WHY)
    with pytest.raises(ConflictError, match="contradict the scores"):
        club.undo(ranks.event, **WHY)
    club.undo(scores.event, **WHY)
    club.undo(ranks.event, **WHY)
    assert club.matches().matches[0].summary == "a beat b"


def test_a_match_keeps_two_sides_that_were_there(club):
    teammate = club.amend("m", sides=["a", ["b", "c"]], **WHY)
    club.amend("m", shares={"b": 0}, **WHY)
    with pytest.raises(ConflictError, match="two sides"):
        club.undo(teammate.event, **WHY)


def test_a_lower_score_that_was_said_to_win_can_be_undone_and_redone(club):
    club.amend("m", weight=2, **WHY)
    golf = club.amend("m", ranks=[1, 2], scores=[70, 72], **WHY)
    club.undo(club.undo(golf.event, **WHY).event, **WHY)
    assert [side.score for side in club.matches().matches[0].sides] == [70, 72]


def test_an_undo_of_an_undo_says_where_that_leaves_the_first_event(new):
    (club := new()).record(["ann", "bo"], id="m")
    void = last = club.void("m", reason="test").event
    said = []
    for _ in range(3):
        answer = club.undo(last, reason="test")
        last = answer.event
        said.append(answer.summary.partition(":")[0])
    assert said == [
        f"Undid event {void}",
        f"Undid event {void + 1}, and so brought back event {void}",
        f"Undid event {void + 2}, and so reversed event {void}",
    ]


@pytest.mark.parametrize("way", ["by hand", "by a sync"])
def test_an_undo_never_gives_a_later_amendments_result_to_the_other_side(new, tmp_path, way):
    club, sheet = new(), tmp_path / "results.csv"
    sheet.write_text("id,date,winner,loser\nm,2026-03-05,Ann,Cy\n")
    club.import_files(sheet)
    sheet.write_text("id,date,winner,loser\nm,2026-03-05,Cy,Ann\n")
    turned = club.import_files(sheet, sync=True) if way == "by a sync" else club.amend("m", sides=["Cy", "Ann"], **WHY)
    later = club.amend("m", ranks=[2, 1], **WHY)
    with pytest.raises(ConflictError, match=r"wrong side\. Undo its later amendment first"):
        club.undo(turned.event, **WHY)
    undone = club.undo(later.event, **WHY)
    club.undo(turned.event, **WHY)
    with pytest.raises(ConflictError, match="wrong side"):
        club.undo(undone.event, **WHY)
    assert club.matches().matches[0].summary == "Ann beat Cy"
