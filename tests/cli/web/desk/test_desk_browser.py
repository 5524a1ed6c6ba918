"""The jobs of a club in a real browser: on a desktop with a mouse, and on a phone's screen with the keyboard alone.

With PICTURES set to a folder, each page that is checked is saved there, in light and in dark.
"""

import os
from pathlib import Path

import pytest
from rating_ledger.cli.web.desk.changes import JOBS
from rating_ledger.projections import RatingLedger

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect
Axe = pytest.importorskip("axe_playwright_python.sync_playwright", reason="axe is not installed").Axe

SHEET = "date,first,second,winner\n2025-03-05,Ann,Bo,Ann\n2025-03-12,Cy,Ann,Cy\n2025-03-19,Bo,Di,Bo\n"


class User:
    def __init__(self, page, width):
        self.page, self.width, self.by_keyboard = page, width, width < 600

    def _reach(self, target):
        target.wait_for()
        for _ in range(150):
            if target.evaluate("element => element === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {target}")

    def _use(self, target, key):
        if self.by_keyboard:
            self._reach(target)
            self.page.keyboard.press(key)
        else:
            target.click()

    def fill(self, label, text):
        field = self.page.get_by_label(label).first
        self._use(field, "ControlOrMeta+a")
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type(text)

    def tick(self, label):
        self._use(self.page.get_by_label(label), "Space")

    def unfold(self):
        self._use(self.page.locator("summary"), "Enter")

    def target(self, name):
        buttons, links = (self.page.get_by_role(role, name=name, exact=True) for role in ("button", "link"))
        return buttons.or_(links).first

    def press(self, name):
        with self.page.expect_navigation():
            self._use(self.target(name), "Enter")

    def download(self, name):
        with self.page.expect_download() as download:
            self._use(self.target(name), "Enter")
        return download.value

    def sees(self, text, picture):
        """The page says this, fits the screen, and has no serious fault of accessibility in light or dark."""
        expect(self.page.locator("main")).to_contain_text(text)
        assert self.page.evaluate("document.documentElement.scrollWidth") <= self.width
        overflowing = "all => all.filter(each => each.scrollWidth > each.clientWidth).map(each => each.innerText)"
        assert self.page.locator("button, .button").evaluate_all(overflowing) == []
        for scheme, only in [("dark", {"runOnly": ["color-contrast"]}), ("light", {})]:
            self.page.emulate_media(color_scheme=scheme)
            found = Axe().run(self.page, options={"resultTypes": ["violations"], **only}).response["violations"]
            serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
            assert [(fault["id"], fault["nodes"][0]["html"]) for fault in serious] == []
            if folder := os.environ.get("PICTURES"):
                self.page.screenshot(path=Path(folder, f"{self.width}-{scheme}-{picture}.png"), full_page=True)


@pytest.fixture(scope="module", params=[1200, 360], ids=["desktop", "phone"])
def club(request, serving, tmp_path_factory):
    path = tmp_path_factory.mktemp("browsed") / "club.db"
    with RatingLedger.create(path, period="month", title="Riverside Table Tennis") as ledger:
        ledger.record(["Ann", "Bo"], at="2025-01-10", id="m1", scores=[3, 1], tournament="Winter Cup")
        ledger.record(["Katherine", "Cy"], at="2025-01-20", id="m2")
        ledger.record(["Katharine", "Di"], at="2025-02-03", id="m3")
        ledger.close_periods()
        ledger.record(["Cy", "Di"], at="2025-01-25", id="m4")
        ledger.member("Ann", set={"club": "Cork"})
        ledger.dispute("m1", note="It was 3-1 to Bo.", by="Bo (member)")
    with serving(path) as started:
        started.width = request.param
        yield started


@pytest.fixture
def user(chromium, club, visit):
    """Signs somebody in. The pages must ask no other host, keep their content policy, and show no token to a proxy."""
    tokens, faults, pages = visit(club).tokens, [], []

    def check(request):
        if not request.url.startswith(club.url) or "referer" in request.headers or "key=" in request.url:
            faults.append(request.url)

    def person(role=None):
        page = chromium.new_page(base_url=club.url, viewport={"width": club.width, "height": 740})
        page.set_default_timeout(120_000)  # a server is slow to start on a busy machine
        page.on("request", check)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        pages.append(page)
        made = User(page, club.width)
        if role:
            page.goto("/desk" if role == "officer" else "/enter")
            made.fill("Your name", role.title())
            made.fill("Token or link", tokens[role])
            made.press("Sign in")
        return made

    yield person
    for page in pages:
        page.close()
    assert faults == []


def test_a_member_is_invited_enters_a_result_disputes_it_and_signs_out(user):
    officer, member = user("officer"), user()
    officer.press("Invite members")
    officer.sees("Scan the code", "invite")
    officer.page.emulate_media(media="print")
    expect(officer.page.get_by_role("img")).to_be_visible()
    expect(officer.page.get_by_role("button")).to_have_count(0)

    member.page.goto("/enter")
    member.sees("Token or link", "sign-in")
    member.page.goto(officer.page.inner_text("pre"))
    expect(member.page).to_have_url("/sign-in")  # the key is out of the history
    member.fill("Your name", "Mia")
    member.press("Sign in")
    assert member.page.evaluate("document.cookie") == ""
    member.sees("Signed in as Mia", "enter")
    member.fill("Winner", "Anne")
    member.fill("Loser", "Cy")
    member.press("Record the result")
    member.sees("Who is Anne?", "enter-new-name")
    member.tick("I meant Ann")
    member.press("Record the result")
    member.sees("Ann beat Cy", "entered")
    member.page.reload()
    expect(member.page.locator("main")).to_contain_text("counts once")

    member.page.go_back()
    expect(member.page.locator("main")).to_contain_text("Who is Anne?")
    member.page.go_forward()

    member.press("Dispute it")
    member.fill("What is wrong?", "I picked the wrong Ann.")
    member.sees("Only officers see your note", "dispute")
    member.press("Send the dispute")
    member.sees("The officers have your note", "disputed")
    member.press("Sign out")
    member.page.goto("/enter")
    expect(member.page.locator("h1")).to_have_text("Sign in")


def test_doubles_and_a_ranked_round(user):
    member = user("member")
    member.press("Doubles")
    for label, name in {"Winner": "Ann", "Winner's partner": "Bo", "Loser": "Cy", "Loser's partner": "Di"}.items():
        member.fill(label, name)
    member.unfold()
    member.fill("Winning side's score", "11")
    member.fill("Losing side's score", "7")
    member.sees("Day played", "enter-doubles")
    member.press("Record the result")
    expect(member.page.locator("tbody th")).to_have_text(["Ann", "Bo", "Cy", "Di"])
    member.press("Enter another")
    member.press("Ranked round")
    for place, name in enumerate(["Di", "Cy", "Bo"]):
        member.page.locator("[name=player]").nth(place).fill(name)
    member.tick("Tied with place 2")
    member.sees("In finishing order", "enter-round")
    member.press("Record the result")
    expect(member.page.locator("tbody th")).to_have_text(["Di", "Cy", "Bo"])


def test_an_officer_corrects_a_disputed_match_undoes_a_merge_and_publishes(user, club):
    officer = user("officer")
    officer.sees("It was 3-1 to Bo.", "desk")
    officer.page.goto("/dispute?match=m1")
    officer.press("Correct it")
    officer.tick("The other side won")
    officer.fill("Reason", "Both players agree")
    officer.sees("Side 2", "amend")
    officer.press("Preview")
    officer.sees("would move", "amend-preview")
    officer.press("Confirm")
    officer.sees("This settles the dispute", "done")

    officer.press("Go to the desk")
    officer.press("Merge")
    officer.fill("Reason", "One person")
    officer.press("Preview")
    officer.press("Confirm")
    officer.press("Go to the desk")
    officer.press("History and undo")
    officer.sees("Officer (officer)", "journal")
    officer.press("Undo")
    officer.fill("Reason", "They are sisters")
    officer.press("Preview")
    officer.sees("Merged Katharine into Katherine", "undo-preview")
    officer.press("Confirm")

    officer.press("Go to the desk")
    officer.press("Publish 2025-01-31")
    officer.press("Preview")
    officer.sees("The list", "publish-preview")
    officer.press("Confirm")
    officer.press("Go to the desk")
    with RatingLedger.open(officer.download("Download a backup").path()) as ledger:
        assert ledger.disputes(match="m1", settled=True).disputes[0].state == "corrected"
        assert ledger.rating("Katharine").name == "Katharine"
        assert ledger.rating("Bo", published="2025-01-31").wins == 1


def test_an_officer_uploads_a_sheet_and_edits_a_member(user):
    officer = user("officer")

    def upload(text):
        officer.press("Upload a sheet")
        officer.page.get_by_label("File").set_input_files(
            {"name": "spring.csv", "mimeType": "", "buffer": text.encode()}
        )
        officer.sees("What it holds", "upload")
        officer.press("Read it")

    upload(SHEET.replace("first,second", "ours,theirs").replace("winner", "how"))
    officer.sees("What each column holds", "sheet-unclear")
    for header, role in {"ours": "First side (", "theirs": "Second side (", "how": "Result"}.items():
        officer.page.get_by_label(header).first.press_sequentially(role)
    officer.press("Preview")
    officer.sees("New: 3 matches", "sheet-preview")
    officer.press("Confirm")
    officer.press("Go to the desk")
    upload("date,ours,theirs,how\n2025-03-05,Ann,Bo,Bo\n2025-03-19,Bo,Di,Bo\n2025-03-20,Ed,Di,Ed\n")
    officer.unfold()
    officer.sees("Gone: 1 match", "sheet-edited")
    officer.press("Confirm")

    officer.press("Go to the desk")
    officer.press("Members")
    officer.sees("club: Cork", "roster")
    officer.press("Edit Ann")
    officer.fill("club", "Ennis")
    officer.sees("More for this player", "member")
    officer.press("Preview")
    expect(officer.page.locator("main")).to_contain_text("club: Cork → Ennis")
    officer.press("Confirm")
    officer.press("Go to the desk")
    officer.press("A player's report")
    officer.fill("Player", "Ed")
    officer.sees("One file", "report")
    assert "Rating report: <bdi>Ed</bdi>" in officer.download("Download").path().read_text("utf-8")


def test_the_other_kinds_of_field_are_sound(user):
    officer = user("officer")
    officer.press("Correct a match")
    officer.sees("Katherine beat Cy", "correct")
    for job in ["annul", "settings", "fields", "erase"]:
        officer.page.goto(f"/change?job={job}&match=m2")
        officer.sees(JOBS[job].title, f"job-{job}")
