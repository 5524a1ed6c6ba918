import shutil
from pathlib import Path

import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect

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
    expect(page.get_by_role("listitem")).to_contain_text("It was voided")
    assert "known_at=" in page.url


def test_a_period_is_explained_though_a_match_begins_the_next(page):
    page.goto("/player?player=Bo")
    page.locator(".changes tr", has_text="2025-01-31").get_by_role("link").click()
    expect(page.locator(".explanation")).to_contain_text("Lost to Ann")


def test_the_list_as_published_and_as_corrected(page):
    page.goto("/")
    page.get_by_label("Date").fill("2025-01-31")
    page.get_by_label("Version").select_option("As published")
    show(page)
    expect(page.locator("tr", has_text="Ann")).to_contain_text("1747")  # two wins
    page.get_by_role("link", name="See them as corrected").click()
    expect(page.locator("tr", has_text="Ann")).to_contain_text("1662")
    page.get_by_label("Pool").select_option("blitz")
    page.get_by_label("Version").select_option("As published")
    show(page)
    expect(page.locator(".note")).to_contain_text("No list has been published")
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
    page.get_by_role("link", name="See it as corrected").click()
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
