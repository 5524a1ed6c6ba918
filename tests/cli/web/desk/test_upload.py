import io

import openpyxl
import pytest

SHEET = "date,winner,loser\n2025-03-05,Ann,Bo\n2025-03-12,Cy,Ann\n2025-03-19,Bo,Di\n2025-03-26,Di,Cy\n"


@pytest.fixture
def upload(officer, pool):
    def send(content, name="results.csv", job="results"):
        return officer.open("/upload", pool=pool).send(files={"file": (name, content)}, job=job)

    return send


def counted(ledger, pool):
    return [match.summary for match in ledger.matches(pool=pool).matches if match.status != "voided"][::-1]


def test_new_edited_and_gone_rows_are_shown_and_then_followed(upload, ledger, pool, site):
    before, first = site.event, upload(SHEET)
    assert "winner Winner" in first.text and "New: 4 matches" in first.text and site.event == before
    first.confirm()
    assert ledger.log(limit=1).events[0].actor == "Olga (officer)"
    edited = SHEET.replace("Cy,Ann", "Ann,Cy").replace("2025-03-19,Bo,Di\n", "") + "2025-04-02,Bo,Ann\n"
    second = upload(edited)
    assert "This will import 1 match, amend 1 and void 1; 2 already present" in second.text
    shown = second.text.partition("Edited: 1 match")[2]
    changed, gone, new = shown.replace("New: 1 match", "Gone: 1 match").split("Gone: 1 match")
    assert "Ann beat Cy" in changed and "Bo beat Di" in gone and "Bo beat Ann" in new
    done = second.confirm()
    assert counted(ledger, pool) == ["Ann beat Bo", "Ann beat Cy", "Di beat Cy", "Bo beat Ann"]
    assert "Undo" not in upload(edited).confirm().text  # there was nothing to do
    done.follow("job=undo").send(reason="Wrong file").confirm()
    assert counted(ledger, pool) == ["Ann beat Bo", "Cy beat Ann", "Bo beat Di", "Di beat Cy"]


def test_a_previews_notes_say_what_will_happen(upload, ledger, pool):
    ledger.record(["Ann", "Bo"], at="2025-03-05", pool=pool)
    assert "and will go in only once" in upload(SHEET).text


def test_unclear_columns_are_named_in_the_form(upload, ledger, pool):
    page = upload("date,foo,bar\n2025-03-05,Ann,Bo\n2025-03-06,Cy,Bo\n")
    assert page.fields["header"] == ["date", "foo", "bar"] and "columns=" not in page.text
    page.send(role=["", "loser", "winner"]).confirm()
    assert counted(ledger, pool) == ["Bo beat Ann", "Bo beat Cy"]


def test_a_changed_role_is_previewed_before_it_counts(upload, ledger, pool):
    again = upload(SHEET).confirm(role=["", "loser", "winner"])
    assert again.status == 409 and "Bo beat Ann" in again.text and not counted(ledger, pool)
    again.confirm()
    assert counted(ledger, pool)[0] == "Bo beat Ann"


def test_refusals_name_the_fields_that_mend_them(upload, ledger, pool):
    page = upload("date,winner,loser\n03/04/2025,Ann,Bo\n05/04/2025,Ann,Ann\n")
    assert "Order of dates" in page.text.partition("What each column holds")[0]
    assert page.fields["header"] == ["date", "winner", "loser"]
    page = page.send(date_order="dmy")
    assert page.fields["header"] == ["date", "winner", "loser"]
    assert "line 3" in page.text and "use “Leave out the rows that cannot be read”" in page.text
    preview = page.send(skip_invalid="on")
    assert "Left out: 1 row" in preview.text
    preview.confirm()
    assert [str(match.at.date()) for match in ledger.matches(pool=pool).matches] == ["2025-04-03"]


def test_a_tab_of_a_workbook_is_chosen(upload, ledger, pool):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for tab, winner in [(book.active, "Ann"), (book.create_sheet("Autumn"), "Cy")]:
        tab.append(["date", "winner", "loser"])
        tab.append(["2025-03-05", winner, "Bo"])
    book.save(saved)
    page = upload(saved.getvalue(), "Saison über.xlsx")
    assert "Several sheets fit" in page.text
    page.send(sheet="Autumn").confirm()
    assert counted(ledger, pool) == ["Cy beat Bo"]


def test_members_and_starting_ratings(upload, ledger, pool):
    upload("name,club\nVera,Cork\n", job="members").send(allow_new="on").confirm()  # other tests erase people
    upload("name,rating\nVera,1850\n", job="ratings").confirm()
    assert (ledger.member("Vera").fields, ledger.rating("Vera", pool=pool).rating) == ({"club": "Cork"}, 1850)


def test_a_column_that_is_not_used_is_shown_but_never_stored(upload, ledger):
    page = upload("date,winner,loser,phone\n2025-03-05,Ann,Bo,555-0199\n")
    assert "555-0199" in page.text
    page.confirm()
    assert b"555-0199" not in b"".join(file.read_bytes() for file in ledger.path.parent.glob(f"{ledger.path.name}*"))


def test_only_the_uploaded_file_is_read_under_its_own_name(upload, officer, tmp_path):
    assert "From up.csv" in upload(SHEET, "../..\\up.csv").text
    (tmp_path / "other.csv").write_text(SHEET.replace("Ann", "Elsewhere"))
    page = upload(SHEET)
    assert "Elsewhere" not in page.send(path=str(tmp_path / "other.csv")).text
    assert "Upload it again" in page.send(upload=str(tmp_path)).text
    assert "Choose a file" in officer.open("/upload").send().text
    assert upload(SHEET, "..").status == upload("").status == upload(bytes(range(256))).status == 422


def test_an_upload_has_a_limit(upload):
    page = upload(bytes(25_000_001))
    assert page.status == 413 and "25 MB" in page.text


def test_a_list_that_adds_players_after_an_erasure_is_confirmed_in_the_form(upload, ledger):
    upload("name,club\nWanda,Cork\n", "roll.csv", job="members").send(allow_new="on").confirm()
    ledger.erase("Wanda")
    page = upload("name,club\nYolanda,Cork\n", "roll.csv", job="members")
    assert "Yolanda" in page.text and "use “None of the new players is somebody who was erased”" in page.text
    page.send(allow_new="on").confirm()
    assert ledger.knows("Yolanda")
