import pytest
from pytest import approx
from rating_ledger.projections import ConflictError, InvalidError

WHY = {"reason": "test"}


@pytest.fixture
def paper(new):
    """Glickman's worked example."""
    club = new()
    for name, rating, rd in (("p", 1500, 200), ("a", 1400, 30), ("b", 1550, 100), ("c", 1700, 300)):
        club.seed(name, rating, rd)
    for sides in ("pa", "bp", "cp"):
        club.record(list(sides), at="2024-01-02", id=sides)
    club.close_periods("2024-01-07")
    return club


def test_the_steps_are_the_papers(paper):
    told = paper.explain("p", steps=True)
    assert [line.against[0].steps["g"] for line in told.lines] == approx([0.9955, 0.9531, 0.7242], abs=1e-4)
    assert [line.expected for line in told.lines] == approx([0.639, 0.432, 0.303], abs=1e-3)
    assert [(line.against[0].rating, line.against[0].rd) for line in told.lines] == [
        approx(o) for o in ((1400, 30), (1550, 100), (1700, 300))
    ]
    expected = {
        "v": 1.7785,
        "delta": -0.4834,
        "new_sigma": 0.05999,
        "phi_star": 1.152862,
        "new_phi": 0.8722,
        "new_mu": -0.2069,
    }
    assert {name: told.steps[0][name] for name in expected} == approx(expected, abs=1e-3)
    assert sum(line.shown for line in told.lines) == approx(-35.95)


def test_it_answers_the_usual_complaints(paper):
    won_but_lost, unequal = paper.explain("p", match="pa").answers
    assert "Winning earned 47.4 points" in won_but_lost
    assert "+47.4 here and -1.9 to a" in unequal


def test_a_guard_gets_its_own_line(new):
    club = new()
    club.seed("a", 2200, 50)
    for _ in range(10):
        club.record(["p", "a"], at="2024-01-02")
    told = club.explain("p")
    assert (told.official, told.after.rating) == (False, approx(2200))
    assert (told.lines[-1].match, told.lines[-1].kind) == (None, "guard")
    assert sum(line.change for line in told.lines) == approx(700)


def test_matches_that_did_not_count_are_listed_with_the_reason(paper):
    events = [
        paper.void("pa", **WHY).event,
        paper.amend("bp", at="2024-01-09", **WHY).event,
        paper.annul("c", **WHY).event,
    ]
    told = paper.explain("p", as_of="2024-01-07")
    assert [(m.id, m.why, m.correction) for m in told.not_counted] == list(
        zip(
            ["pa", "bp", "cp"],
            ["It was voided.", "It was amended to 2024-01-09.", "It was annulled."],
            events,
            strict=True,
        )
    )
    assert told.lines == []


def test_an_idle_period_is_explained_by_ageing(paper):
    paper.close_periods("2024-01-14")
    assert [line.kind for line in paper.explain("a", as_of="2024-01-14").lines] == ["ageing"]


@pytest.mark.parametrize("mode", ["period", "live"])
def test_diff_names_the_cause_and_the_chain_of_opponents(new, mode):
    club = new(mode=mode)
    for day, sides in (("02", "ab"), ("02", "xy"), ("09", "bc"), ("16", "cd"), ("03", "de")):
        club.record(list(sides), at=f"2026-03-{day}", id=sides)
    known = club.close_periods("2026-03-31").event
    rehearsed = club.amend("ab", ranks=[2, 1], dry_run=True, **WHY)
    assert club.status().event == known
    cause = club.amend("ab", ranks=[2, 1], **WHY).event
    other = club.void("xy", **WHY).event
    diff = club.diff(from_known=known)
    assert {move.player for move in rehearsed.moves} == set("abcd")
    assert {m.player: (m.via, m.cause) for m in diff.players} == {
        "a": ([], cause),
        "b": ([], cause),
        "c": (["b"], cause),
        "d": (["b", "c"], cause),
        "x": ([], other),
        "y": ([], other),
    }
    only = club.diff("d", from_known=known)
    assert [entry.event for entry in only.causes] == [cause]
    assert (only.players[0].before, only.players[0].after) == (
        club.rating("d", known_at=known).rating,
        club.rating("d").rating,
    )
    assert club.diff("e", from_known=known).causes == []


def test_amend_keeps_scores_and_advantage_with_their_sides(new):
    club = new()
    club.record(["ann", "bo"], scores=[3, 1], advantage_to=1, id="r1")
    club.amend("r1", sides=["ann", "cy"], **WHY)
    with pytest.raises(InvalidError, match="contradict the scores"):
        club.amend("r1", ranks=[2, 1], **WHY)
    club.amend("r1", sides=["cy", "ann"], scores=[2, 0], **WHY)
    match = club.matches().matches[0]
    assert (match.summary, [side.advantage for side in match.sides]) == ("cy beat ann 2–0", [False, True])


def test_annulling_one_side_of_a_round_keeps_the_rest_and_covers_later_entries(new):
    game, right = new(mode="live"), new(mode="live")
    game.record(["cheat", "ann", "bo"], at="2026-03-02")
    game.annul("cheat", start="2026-03-02", end="2026-03-03", **WHY)
    game.record(["cheat", "bo"], at="2026-03-03T23:59")
    right.record(["ann", "bo"], at="2026-03-02")
    assert game.leaderboard().players == right.leaderboard().players


def test_no_correction_may_leave_a_player_facing_themselves(new):
    club = new()
    club.record(["ann", "anne"], id="r1")
    with pytest.raises(ConflictError, match="twice in match 'r1'"):
        club.merge("anne", "ann", **WHY)
    void = club.void("r1", **WHY).event
    club.merge("anne", "ann", **WHY)
    assert club.rating("anne").player == "ann"
    with pytest.raises(ConflictError, match="twice in match 'r1'"):
        club.undo(void, **WHY)
    with pytest.raises(InvalidError, match="twice"):
        club.record(["ann", "anne"])


def test_what_cannot_be_corrected_says_what_to_do(paper):
    with pytest.raises(InvalidError, match="needs a reason"):
        paper.void("pa", reason=" ")
    with pytest.raises(InvalidError, match="Void it instead"):
        paper.undo(paper.log(match="pa").events[0].event, **WHY)
    void = paper.void("pa", **WHY).event
    with pytest.raises(ConflictError, match=rf"undo\({void}\)"):
        paper.amend("pa", ranks=[1, 1], **WHY)
    undo = paper.undo(void, **WHY).event
    with pytest.raises(ConflictError, match=rf"To redo it, use undo\({undo}\)"):
        paper.undo(void, **WHY)


def test_a_renamed_player_keeps_key_and_old_name(paper):
    paper.rename("p", "Pat", **WHY)
    assert {(r.player, r.name) for r in paper.ratings(["p", "pat"])} == {("p", "Pat")}
    with pytest.raises(ConflictError, match="use merge"):
        paper.rename("Pat", "A", typed=True, **WHY)


def test_the_log_filters(paper):
    late = paper.record(["a", "b"], at="2024-01-03", by="secretary").event
    void = paper.void("cp", reason="Not played", by="arbiter").event
    undo = paper.undo(void, **WHY).event
    reseed = paper.seed("a", 1450).event

    def found(**filters):
        return [entry.event for entry in paper.log(**filters).events]

    assert found(exceptions=True) == [late, void, undo, reseed]
    assert found(actor="arbiter") == found(types=["void"]) == [void]
    assert found(match="cp")[1:] == found(player="c", exceptions=True) == [void, undo]
    assert found(after=late, limit=2) == [void, undo]
    entry = paper.log(types=["void"]).events[0]
    assert (entry.actor, entry.reason, entry.undone_by) == ("arbiter", "Not played", undo)
    assert "arbiter" not in entry.public().model_dump_json()


def test_an_amendment_may_not_move_a_match_with_merged_players_out_of_an_annulment(new):
    club = new()
    club.record(["a", "b"], at="2026-03-02", id="r1")
    club.annul("a", end="2026-03-03", **WHY)
    club.merge("a", "b", **WHY)
    with pytest.raises(ConflictError, match="twice"):
        club.amend("r1", at="2026-03-10", **WHY)


def test_diff_names_a_close_that_came_along_with_another_match(new):
    club = new()
    known = club.record(["b", "c"], at="2026-02-22").event
    club.record(["a", "e"], at="2026-03-11")
    assert [entry.type for entry in club.diff("b", from_known=known).causes] == ["close"]


def test_earlier_knowledge_finds_the_players_and_matches_that_it_had(new, tmp_path):
    game = new(mode="live")
    (sheet := tmp_path / "s.csv").write_text("id,date,winner,loser\nr1,2026-03-02,Ann,bo\n")
    known = game.import_files(sheet).event
    game.undo(known, **WHY)
    game.record(["ann", "cy"])
    assert game.explain("ann", match="r1", known_at=known).player == "Ann"
