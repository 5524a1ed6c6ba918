import shutil
from pathlib import Path

import pytest
from rating_ledger.projections import RatingLedger
from visiting import federation

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect
Axe = pytest.importorskip("axe_playwright_python.sync_playwright", reason="axe-core is not installed").Axe

MARKUP = '<i>"李" $x^$ &amp; مريم</i>'


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        program = shutil.which("chromium") or driver.chromium.executable_path
        if not Path(program).exists():
            pytest.skip("Chromium is not installed: run `playwright install chromium`")
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, club):
    """A phone in dark mode. It must ask no other host, and the pages must keep their own content policy."""
    page, faults = browser.new_page(base_url=club.url, viewport={"width": 360, "height": 700}, color_scheme="dark"), []
    page.on("request", lambda request: request.url.startswith(club.url) or faults.append(request.url))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    yield page
    page.close()
    assert faults == []


def show(page):
    with page.expect_navigation():
        page.get_by_role("button", name="Show").click()


def test_find_a_player_go_back_to_a_date_and_open_an_explanation(page):
    page.goto("/")
    page.get_by_label("Find a player").fill("an")
    show(page)
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="Ann").click()
    expect(page.locator(".facts")).to_contain_text("1-0-1")
    expect(page.locator("svg:visible")).to_contain_text("Correction")
    page.get_by_label("Date").fill("2025-01-31")
    show(page)
    expect(page.locator(".facts")).to_contain_text("1662")  # one newcomer's win over another, by the paper
    page.locator(".changes").get_by_role("link", name="Why?").click()
    expect(page.locator(".explanation tbody tr")).to_contain_text(["1500.00", "Beat Bo", "1662.31"])
    expect(page.get_by_role("listitem").last).to_contain_text("It was voided")
    assert "known_at=" in page.get_by_role("link", name="Permanent link").get_attribute("href")


def test_a_period_is_explained_though_a_match_begins_the_next(page):
    page.goto("/player?player=Bo")
    page.locator(".changes tr", has_text="up to 2025-01-31").get_by_role("link").click()
    expect(page.locator(".explanation")).to_contain_text("Lost to Ann")


def test_the_list_as_published_and_as_corrected(page):
    page.goto("/")
    page.get_by_label("Date").fill("2025-01-31")
    show(page)
    page.get_by_role("link", name="As published").click()
    expect(page.locator("tr", has_text="Ann")).to_contain_text("1747")  # two wins
    page.get_by_role("link", name="See them as corrected").click()
    expect(page.locator("tr", has_text="Ann")).to_contain_text("1662")
    page.get_by_role("link", name="blitz").click()
    page.get_by_role("link", name="Lists").click()
    expect(page.locator("main")).to_contain_text("No list has been published")
    page.goto("/?pool=blitz&q=Ed")
    expect(page.locator("main")).to_contain_text("Nobody on this list")  # Ed is hidden


def test_a_permanent_link_outlasts_a_correction(browser, server):
    sides = [{"players": ["link1"]}, {"players": ["link2"]}]
    server.write.post("/api/matches", json={"id": "link", "sides": sides})
    page = browser.new_page(base_url=server.url)
    page.goto("/explain?player=link1&match=link")
    address = page.get_by_role("link", name="Permanent link").get_attribute("href")
    server.admin.post("/api/amend", json={"match": "link", "ranks": [2, 1], "reason": "swapped"})
    page.goto(address)
    expect(page.locator(".explanation")).to_contain_text("Beat link2")
    page.get_by_role("link", name="See them as corrected").click()
    expect(page.locator(".explanation")).to_contain_text("Lost to link2")


def test_names_show_as_typed_and_every_page_fits_a_phone(page, club):
    def sound():
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("i, b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 22, 28)"

    assert "default-src 'none'" in page.goto("/").headers["content-security-policy"]
    sound()
    page.get_by_role("link", name="../a/b?c=d#e").click()
    expect(page.locator("h1")).to_have_text("../a/b?c=d#e")
    sound()
    page.get_by_label("Opponent").fill(MARKUP)
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("tr.total td")).to_have_text(["0", "1"])
    sound()
    page.get_by_role("link", name="Why?").click()
    expect(page.locator(".focus")).to_contain_text("Match <b>/5")
    sound()
    page.get_by_role("link", name="Audit log").click()
    expect(page.locator("pre")).to_have_text(club.anyone.get("/api/checkpoint").json()["checkpoint"])
    sound()
    assert page.goto("/player?player=<b>nobody").status == 404
    expect(page.locator(".note")).to_contain_text("<b>nobody")


PAGES = [
    "/",
    "/?view=published&date=2025-01-31&category=Juniors",
    "/?view=published&pool=blitz",
    "/lists",
    "/player?player=101&date=2025-01-31",
    "/player?player=murphy",
    "/history?player=102",
    "/matches?player=102",
    "/explain?player=102&match=Blitz+night",
    "/versus?player=101&other=103",
    "/match?match=W4",
    "/tournaments",
    "/tournament?name=Winter+Open",
    "/changes?list=2025-01-31",
    "/log",
    "/event?event=49",
    "/nowhere",
]
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"},
    "phone": {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark"},
}
# The lines that a date, a record or a figure stands on.
MOST_LINES = """() => {
    let most = 1;
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        if (texts.currentNode.parentElement.closest("pre")) continue;
        for (const found of texts.currentNode.data.matchAll(/\\d+([-.]\\d+)+/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, found.index);
            range.setEnd(texts.currentNode, found.index + found[0].length);
            most = Math.max(most, new Set([...range.getClientRects()].map((box) => box.top)).size);
        }
    }
    return most;
}"""


@pytest.fixture(scope="module")
def union(serving, tmp_path_factory):
    with RatingLedger.create(tmp_path_factory.mktemp("union") / "union.db", period="month") as ledger:
        path = federation(ledger).path
    with serving(path) as started:
        yield started


@pytest.fixture(params=SCREENS)
def screen(request, browser):
    """It must ask for nothing but the pages themselves, which must keep their own content policy."""
    page, faults = browser.new_page(**SCREENS[request.param]), []
    page.set_default_timeout(120_000)  # a new installation's first page waits for the compiler
    page.on(
        "request", lambda sent: sent.is_navigation_request() or sent.url.startswith("file:") or faults.append(sent.url)
    )
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    yield page
    page.close()
    assert faults == []


def assert_sound(page):
    violations = Axe().run(page).response["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], page.url
    assert page.evaluate(MOST_LINES) == 1, page.url


def test_every_page_is_accessible_and_fits(screen, union):
    for address in PAGES:
        screen.goto(union.url + address)
        assert_sound(screen)
    screen.goto(f"{union.url}/explain?player=102&match=W1")
    assert "0.00" in screen.locator(".focus").inner_text()  # the score, which only visible text has


def test_files_are_accessible_and_fit(screen, union, run, tmp_path):
    run("site", union.path, "-o", "public")
    run("leaderboard", union.path, "-o", "list.html")
    run("report", union.path, "101", "-o", "report.html")
    for name in ("list.html", "report.html", "public/index.html"):
        screen.goto((tmp_path / name).as_uri())
        assert_sound(screen)
    screen.get_by_role("link", name="Archer, Ann").click()
    screen.locator(".matches tr", has_text="W1").get_by_role("link", name="Why?").click()
    expect(screen.locator(":target + table")).to_contain_text("Beat Byrne, Bo")
    assert_sound(screen)
    assert screen.evaluate("getComputedStyle(document.querySelector('header')).color") == "rgb(242, 246, 252)"


def tab_to(page, text):
    """Presses Tab until a link or field with this text has the focus, which must show."""
    label = "(document.activeElement.labels?.[0] ?? document.activeElement).textContent"
    for _ in range(80):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement != document.body") and text in page.evaluate(label):
            assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
            return
    pytest.fail(f"The keyboard does not reach {text!r} on {page.url}")


def enter(page):
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_from_a_search_to_a_match_by_keyboard(screen, union):
    screen.goto(union.url)
    tab_to(screen, "Skip to the content")
    screen.keyboard.press("Enter")
    screen.keyboard.press("Tab")
    assert screen.evaluate("document.activeElement.closest('main') !== null")
    tab_to(screen, "Find a player")
    screen.keyboard.type("perez")
    enter(screen)
    for link in ("Pérez, Cy", "Why?", "Match Blitz night"):
        tab_to(screen, link)
        enter(screen)
    expect(screen.locator(".sides tbody tr").last).to_contain_text("Pérez, Cy")


def test_a_ledger_that_is_out_of_reach_gives_a_page_that_says_so(screen, serving, new):
    ledger = new(title="Marsh Club")
    ledger.close()
    with serving(ledger.path, tokens=False) as server:
        screen.goto(server.url)
        ledger.path.rename(away := ledger.path.with_name("away"))
        assert screen.goto(f"{server.url}/lists").status == 503
        expect(screen.locator("h1")).to_have_text("The ratings are out of reach just now")
        expect(screen.locator("header")).to_contain_text("Marsh Club")
        assert ledger.path.name not in screen.content()
        assert_sound(screen)
        away.rename(ledger.path)
        screen.get_by_role("link", name="Go to the leaderboard").click()
        expect(screen.locator("h1")).to_have_text("Leaderboard")


def test_print_is_dark_on_light_with_the_title_and_every_column_and_no_controls(browser, union):
    page = browser.new_page(color_scheme="dark", viewport={"width": 600, "height": 900})
    page.goto(f"{union.url}/?view=published&date=2025-01-31")
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert page.locator("nav:visible, form:visible, footer:visible").count() == 0
    printed = page.locator("body").inner_text()
    assert all(part in printed for part in ("Lakeside Chess Union", "as published", "out of date", "Last played"))
    assert b"/Count 1" in page.pdf(format="A4")
    page.close()
