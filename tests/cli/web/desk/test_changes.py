import re
import time

import pytest
from rating_ledger.cli.web.desk.changes import JOBS
from rating_ledger.projections import RatingLedger

WHY = {"reason": "checked"}
# Each job with what its address and its form are given, and what the log must then say.
CASES = {
    "void": ({"match": "m1"}, WHY, "Voided match m1"),
    "amend": ({"match": "m2"}, {"ranks": ["2", "1"], **WHY}, "Cy beat Bo"),
    "withdraw": ({}, {"tournament": "cup", **WHY}, "Withdrew the tournament Cup (1 match)"),
    "dismiss": ({"dispute": "DISPUTE"}, WHY, "was dismissed"),
    "settle": ({"dispute": "DISPUTE"}, {"correction": "CORRECTION"}, "was corrected in event"),
    "adjust": ({}, {"player": "ann", "points": "-25", **WHY}, "25"),
    "annul": ({}, {"player": "Bo", "start": "2025-01-15", "keep_losses": "on", **WHY}, "of Bo except their losses"),
    "merge": ({"duplicate": "Di", "into": "Bo"}, WHY, "Merged Di into Bo"),
    "split": ({}, {"player": "Bo", "new": "Bob", "match": "m1, m2", **WHY}, "Moved 2 matches from Bo to Bob"),
    "rename": ({"player": "Cy"}, {"name": "Cyril", **WHY}, "Renamed Cy to Cyril"),
    "hide": ({}, {"player": "Cy", **WHY}, "Cy"),
    "erase": ({}, {"player": "Di"}, "Erased"),
    "seed": ({}, {"player": "Eve", "rating": "1800", "rd": "80"}, "Seeded Eve with rating 1800"),
    "member": ({"player": "Ann"}, {"field": ["club", "born", ""], "value": ["Cork", "2009", ""]}, "Ann"),
    "undo": ({"event": "CORRECTION"}, WHY, "Undid event"),
    "publish": ({"as_of": "2025-01-31"}, {}, "Published the list for 2025-01-31"),
    "close": ({}, {}, "Closed the period"),
    "season": ({}, {"percent": "50", **WHY}, "season"),
    "title": ({}, {"name": "Hilltop"}, "Hilltop"),
    "settings": ({}, {"timezone": "Europe/Oslo"}, "timezone Europe/Oslo"),
    "fields": ({}, {"public": "club"}, "club"),
    "category": ({}, {"name": "Rebels", "where": "club=Cork; "}, "Rebels"),
}


@pytest.fixture(scope="module")
def own_site(serving, tmp_path_factory):
    path = tmp_path_factory.mktemp("jobs") / "club.db"
    RatingLedger.create(path).close()
    with serving(path) as started:
        yield started


def test_every_job_has_a_case():
    assert CASES.keys() == JOBS.keys()


@pytest.mark.parametrize("job", CASES)
def test_a_job_is_previewed_then_done_once_in_the_officers_name(own_site, visit, job, tmp_path):
    with RatingLedger.create(tmp_path / "new.db", period="manual" if job == "close" else "month") as ledger:
        ledger.record(["Ann", "Bo"], at="2025-01-10", id="m1")
        ledger.record(["Bo", "Cy"], at="2025-01-20", id="m2", tournament="Cup")
        ledger.record(["Di", "Cy"], at="2025-02-01", id="m3")
        ledger.member("Ann", set={"club": "Ennis"})
        numbers = {"DISPUTE": ledger.dispute("m3", note="A draw").event}
        numbers["CORRECTION"] = ledger.amend("m3", ranks=[1, 1], reason="A draw").event
    for part in own_site.path.parent.glob("club.db*"):
        part.unlink()
    (tmp_path / "new.db").rename(own_site.path)
    query, fields, logged = CASES[job]
    query, fields = ({name: numbers.get(str(value), value) for name, value in each.items()} for each in (query, fields))

    officer = visit(own_site, "officer")
    form, before = officer.open("/change", job=job, **query), own_site.event
    preview = form.send(**fields)
    assert "Nothing has changed yet. Check this, and then confirm. This will " in preview.text
    assert own_site.event == before
    if job == "close":
        time.sleep(1.1)  # its preview names a time to the second, and must hold while it is read
    done = preview.confirm()
    assert done.text.startswith("Done")
    with RatingLedger.open(own_site.path) as ledger:
        last = ledger.log(limit=1).events[0]
    assert last.event > before and logged in last.summary and last.actor == "Olga (officer)"
    assert preview.confirm().text.startswith("Already done") and own_site.event == last.event
    if job in ("erase", "publish", "close"):
        assert "Undo" not in done.text
    else:
        assert f"Undid event {last.event}" in done.follow("job=undo").send(**WHY).confirm().text


@pytest.fixture
def played(ledger, pool):
    ledger.record(["Ann", "Bo"], scores=[3, 1], advantage_to=1, at="2025-01-10T19:30", id="m1", pool=pool)


def test_the_preview_says_who_would_move_and_is_shown_again_if_that_changes(officer, ledger, pool, played, site):
    preview = officer.open("/change", job="void", match="m1", pool=pool).send(**WHY)
    assert "2 ratings would move" in preview.text and "Ann 1662.2 1500.0" in preview.text
    ledger.record(["Bo", "Cy"], at="2025-01-11", pool=pool)
    before = site.event
    again = preview.confirm()
    assert again.status == 409 and "3 ratings would move" in again.text and site.event == before
    edited = again.confirm(reason="another")
    assert edited.status == 409 and site.event == before
    ledger.record(["Xan", "Yul"], pool="main")  # which makes no difference to it
    assert "3 ratings moved" in edited.confirm().text


def test_an_amendment_keeps_what_was_not_touched(officer, ledger, pool, played):
    form = officer.open("/change", job="amend", match="m1", pool=pool)
    assert "Give both “new places” and “new scores”" in form.send(ranks=["2", "1"], **WHY).text
    assert "Bo beat Ann 3–1" in form.send(swap="on", **WHY).text
    preview = form.send(player=["Ann", "Quentin"], **WHY)
    assert "Quentin would be a new player" in preview.text
    preview.confirm()
    (match,) = ledger.matches(pool=pool).matches
    assert [(side.players[0].name, side.score, side.advantage) for side in match.sides] == [
        ("Ann", 3, True),
        ("Quentin", 1, False),
    ]
    assert match.at.isoformat() == "2025-01-10T19:30:00+00:00"


def test_swapping_the_winner_keeps_the_games(officer, ledger, pool):
    ledger.record(["Ann", "Bo"], scores=[2, 0], games=[12, 5], id="sets", pool=pool)
    officer.open("/change", job="amend", match="sets", pool=pool).send(swap="on", **WHY).confirm()
    assert ledger.match("sets", pool=pool).match.summary == "Bo beat Ann 2–0, games 12–5"


def test_a_round_gains_and_loses_a_player(officer, ledger, pool):
    ledger.record(["Ann", "Bo", "Cy"], id="r", pool=pool)
    form = officer.open("/change", job="amend", match="r", pool=pool)
    form.send(player=["Ann", "", "Cy", "Di"], ranks=["2", "", "3", "1"], **WHY).confirm()
    sides = ledger.matches(pool=pool).matches[0].sides
    assert {side.players[0].name: side.rank for side in sides} == {"Di": 1, "Ann": 2, "Cy": 3}


def test_correcting_from_a_dispute_settles_that_one(officer, ledger, pool, played):
    other, own = (ledger.dispute("m1", note=note, pool=pool).event for note in ("Wrong day", "Never played"))
    done = officer.open("/desk", pool=pool).follow(f"job=void&match=m1&dispute={own}").send(**WHY).confirm()
    void = ledger.log(types=["void"], limit=1).events[0].event
    states = {each.event: (each.state, each.correction) for each in ledger.disputes(pool=pool, settled=True).disputes}
    assert states == {other: ("open", None), own: ("corrected", void)}
    done.follow("job=settle").send().confirm()
    assert not ledger.disputes(pool=pool).disputes


def test_editing_a_member_leaves_what_another_officer_changed(officer, ledger):
    ledger.seed("Uma", 1500)
    ledger.member("Uma", set={"club": "Cork", "town": "Cobh"})
    form = officer.open("/roster", player="uma").follow("job=member&")
    ledger.member("Uma", set={"club": "Ennis"})
    values = ["" if value == "Cobh" else value for value in form.fields["value"]]
    preview = form.send(value=values)
    assert "town: Cobh → empty" in preview.text
    preview.confirm()
    assert ledger.member("Uma").fields == {"club": "Ennis"}


@pytest.mark.parametrize(
    ("job", "fields", "said"),
    [
        ("merge", {"duplicate": "Ann", "into": "Bo", **WHY}, "Use “Void any matches that both were in” to void those"),
        ("split", {"player": "Ann", "new": "Anne", **WHY}, "“Matches from this day on” or “Or these matches”"),
        ("annul", {"player": "Ann", "start": "2025-02-01", "end": "2025-01-01", **WHY}, "“First day” and “Last day”"),
        ("hide", {"player": "Ann"}, "Fill in “Reason”"),
        ("hide", {"player": "Wxyz", **WHY}, "There is no player 'Wxyz'. See the members."),
        ("adjust", {"player": "Ann", "points": "ten", **WHY}, "“ten” cannot be used for “Points”"),
    ],
)
def test_refusals_speak_of_the_form(officer, pool, played, job, fields, said):
    page = officer.open("/change", job=job, pool=pool).send(**fields)
    assert page.status >= 400 and said in page.text and not page.confirmation


def test_a_merge_of_rematches_can_be_finished(officer, ledger, pool, tmp_path):
    for name in ("Rosalind", "Rosalynd"):
        (sheet := tmp_path / f"{name}.csv").write_text(f"date,winner,loser\n2025-01-10,{name},Bo\n")
        ledger.import_files(sheet, pool=pool)
    refused = officer.open("/change", job="merge").send(duplicate="Rosalynd", into="Rosalind", **WHY)
    assert "use “Matches that would then look alike are different ones”" in refused.text
    preview = refused.send(rematches="on")
    assert "This will merge Rosalynd into Rosalind." in preview.text
    preview.confirm()
    assert ledger.rating("Rosalind", pool=pool).matches == 2


def test_the_desk_shows_what_is_waiting(officer, ledger):
    ledger.add_pool("waiting", period="month")
    ledger.record(["Margaret", "Bo"], at="2025-01-10", pool="waiting")
    ledger.record(["Margeret", "Cy"], at="2025-02-10", pool="waiting")
    ledger.close_periods(pool="waiting")
    ledger.record(["Cy", "Bo"], at="2025-01-12", id="tardy", pool="waiting", by="Tom")
    desk = officer.open("/desk", pool="waiting")
    assert "Match tardy" in desk.text and "Margeret Margaret Merge" in desk.text
    preview = desk.follow("as_of=2025-01-31").send()
    assert "Margaret" in preview.text and "Margeret" not in preview.text
    preview.confirm()
    assert re.findall(r"Publish ([\d-]+)", officer.open("/desk", pool="waiting").text) == ["2025-02-28"]


def test_what_has_been_dealt_with_leaves_the_desk(officer, ledger):
    ledger.add_pool("cleared", period="month")
    for day in ("10", "11"):
        ledger.record(["Bartholomew", "Bo"], at=f"2025-01-{day}", pool="cleared")
    ledger.close_periods(pool="cleared")
    for id in ("slip", "tardy"):
        ledger.record(["Cy", "Bo"], at="2025-01-12", id=id, pool="cleared")
    ledger.void("slip", pool="cleared", **WHY)
    ledger.split("Bartholomew", "Bartholomeu", start="2025-01-11", pool="cleared", **WHY)
    desk = officer.open("/desk", pool="cleared").text
    assert "Match tardy" in desk and "slip" not in desk and "Bartholomeu" not in desk
    ledger.publish(as_of="2025-01-31", pool="cleared")
    assert "tardy" not in officer.open("/desk", pool="cleared").text


def test_publishing_a_day_that_is_not_over_comes_with_a_warning(officer, ledger, pool, played):
    ledger.record(["Ann", "Bo"], pool=pool)
    form = officer.open("/change", job="publish", pool=pool)
    assert "That day is not over" in form.send().text
    assert "That day is not over" not in form.send(as_of="2025-01-31").text


def test_a_category_can_be_seen_and_changed(officer, ledger, played):
    ledger.member("Ann", set={"Year group": "7"})
    ledger.category("Lower school", where="Year group<=9")
    form = officer.open("/desk").follow("job=category&name=Lower")
    assert form.fields["where"] == ["Year group<=9"]
    assert "the place of its present conditions: Year group<=9" in form.send(where="Year group<=8").text


def test_an_erased_name_does_not_come_back_through_a_sign_in(serving, visit, new):
    ledger = new(mode="live")
    ledger.record(["Ann", "Bo"], at="2025-01-10", id="m1")
    ledger.record(["Xavier Quill", "Bo"])
    with serving(ledger.path) as server:  # its own, as an erasure changes how every later list is uploaded
        erased, member = visit(server), visit(server, "member")
        erased.sign_in("Xavier Quill", erased.tokens["member"])
        for person in (erased, member):
            person.open("/dispute", match="m1").send(note=f"Wrong, says {person is member}")
        visit(server, "officer").open("/change", job="erase").send(player="Xavier Quill").confirm()
        assert "Your sign-in has ended" in erased.open("/enter").send(player=["Ann", "Bo"]).text
        assert member.open("/enter").send(player=["Ann", "Bo"]).text.startswith("Recorded")
    assert "Xavier" not in ledger.log(all=True).model_dump_json()


def test_downloads(officer, ledger, pool, played, tmp_path):
    response = officer.open("/desk").send().response
    assert response.headers["content-disposition"].startswith('attachment; filename="club-20')
    (tmp_path / "copy.db").write_bytes(response.content)
    with RatingLedger.open(tmp_path / "copy.db") as copy:
        assert copy.verify(ledger.checkpoint().checkpoint).ok
    sheet = officer.open("/noticeboard", kind="csv", pool=pool).response.content.decode("utf-8-sig")
    assert ",Ann,1662," in sheet.splitlines()[1]
    assert "1338" in officer.open("/noticeboard", pool=pool).text
    ledger.adjust("Ann", 5, reason="A private matter", pool=pool)
    plain, full = (officer.open("/report", player="Ann", pool=pool, **more) for more in ({}, {"reasons": "on"}))
    assert plain.response.headers["content-disposition"].endswith("Ann.html")
    assert "A private matter" in full.text and "A private matter" not in plain.text
    assert officer.open("/report", player="Wxyz").status == 404
