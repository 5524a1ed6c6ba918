import html
import re
import shutil
from functools import partial
from html.parser import HTMLParser
from pathlib import Path

import httpx
import pytest
from rating_ledger.projections import RatingLedger


class Page(HTMLParser):
    """A response with what a browser would send from the form in its main part."""

    def __init__(self, client, response):
        super().__init__()
        self.client, self.response, self.status = client, response, response.status_code
        self.action, self.fields, self.confirmation, self.links = None, {}, None, []
        main = response.text.partition("<main")[2].partition(">")[2].partition("</main>")[0]
        self.text = " ".join(
            html.unescape(re.sub(r"</(t[dh]|h\d)>", " ", re.sub(r"<(?!/t[dh]>|/h\d>)[^>]*>", "", main))).split()
        )
        self.feed(main)

    def handle_starttag(self, tag, attributes):
        about = dict(attributes)
        if tag == "form":
            self.action = about["action"]
        elif tag == "a":
            self.links.append(about["href"])
        elif tag == "input" and (about.get("type") not in ("checkbox", "radio", "file") or "checked" in about):
            self.fields.setdefault(about["name"], []).append(about.get("value") or "")
        elif tag == "select":
            self._select = self.fields.setdefault(about["name"], [])
            self._select.append(None)
        elif tag == "option" and self.fields and hasattr(self, "_select"):
            if self._select[-1] is None or "selected" in about:
                self._select[-1] = about["value"]
        elif tag == "button" and about.get("name") == "confirm":
            self.confirmation = about["value"]

    def send(self, files=None, **fields):
        address = self.response.url.join(self.action)
        return Page(self.client, self.client.post(address, data=self.fields | fields, files=files))

    def confirm(self, **fields):
        assert self.confirmation, self.text
        return self.send(confirm=self.confirmation, **fields)

    def follow(self, part):
        link = next(link for link in self.links if part in link)
        return Page(self.client, self.client.get(self.response.url.join(link)))


class Person:
    def __init__(self, server):
        self.client = httpx.Client(
            base_url=server.url, follow_redirects=True, timeout=120, trust_env=False, verify=False
        )

    def open(self, address, **query):
        return Page(self.client, self.client.get(address, params=query or None))

    def sign_in(self, name, token):
        return self.open("/sign-in").send(name=name, key=token)


def token_of(client):
    return client.headers["authorization"].split()[1]


@pytest.fixture(scope="session")
def visit():
    """Someone at a server: a "member" called Mia, an "officer" called Olga, or anybody else."""

    def person(server, role=None):
        made = Person(server)
        made.tokens = {"member": token_of(server.write), "officer": token_of(server.admin)}
        if role in made.tokens:
            assert made.sign_in({"member": "Mia", "officer": "Olga"}[role], made.tokens[role]).status == 200
        return made

    return person


@pytest.fixture(scope="session")
def serving(serving):
    """Its servers close no periods by themselves, which would add events at moments that no test chooses."""
    no_closing = "import asyncio, rating_ledger.cli.web.app as app; app.keep_closed = lambda *_: asyncio.sleep(0)"
    return partial(serving, before=no_closing)


@pytest.fixture(scope="session")
def site(serving, tmp_path_factory):
    """A server with both tokens. Tests keep apart by having a pool and players of their own."""
    path = tmp_path_factory.mktemp("site") / "club.db"
    RatingLedger.create(path, mode="live", title="Riverside").close()
    with serving(path) as started:
        yield started


@pytest.fixture
def ledger(site):
    with RatingLedger.open(site.path) as opened:
        yield opened


@pytest.fixture
def pool(ledger):
    """A new pool that is rated match by match."""
    name = f"pool {len(ledger.pools())}"
    ledger.add_pool(name, mode="live", period="month")
    return name


@pytest.fixture
def member(site, visit):
    return visit(site, "member")


@pytest.fixture
def officer(site, visit):
    return visit(site, "officer")


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    with playwright.sync_playwright() as driver:
        program = shutil.which("chromium") or driver.chromium.executable_path
        if not Path(program).exists():
            pytest.skip("Chromium is not installed: run `playwright install chromium`")
        yield driver.chromium.launch(executable_path=program)
