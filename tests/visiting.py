"""A federation that has had one of everything, and the means to read its pages without a server."""

import asyncio
import re
from html import unescape

import httpx
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from rating_ledger.cli.web import access
from rating_ledger.cli.web.dependencies import slow_reader
from rating_ledger.cli.web.refusals import refusal
from rating_ledger.cli.web.site import pages
from rating_ledger.projections import LedgerError
from starlette.exceptions import HTTPException

MEMBERS = {
    "101": ("Archer, Ann", 1820, "Cork"),
    "102": ("Byrne, Bo", 1540, "Cork"),
    "103": ("Pérez, Cy", 1650, "Sligo"),
    "104": ("Doyle, Di", 1600, "Sligo"),
    "105": ("Murphy, Sam", 1710, "Cork"),
    "106": ("Murphy, Sam", 1480, "Sligo"),
    "107": ("Quill, Gone", 1500, "Cork"),
}


def federation(ledger):
    """Fills a monthly ledger. All that visitors may not see has SECRET in it, but for the erased Gone Quill."""
    ledger.set_title("Lakeside Chess Union")
    for key, (name, rating, club) in MEMBERS.items():
        ledger.seed(key, rating, 70, name=name, reason="SECRET seed")
        ledger.member(key, set={"club": club, "note": "SECRET field", "born": 2010 if key < "104" else 1970})
    ledger.show_fields(public="club")
    ledger.category("Juniors", where=["born>=2008"])
    games = {
        ("2025-01-11", "Winter Open"): ["101 102", "103 104", "105 106", "101 103", "107 102"],
        ("2025-02-08", "Lakeside Cup"): ["102 103", "104 101", "106 107", "105 104"],
        ("2025-03-08", "Spring Rapid"): ["101 105", "103 106"],
    }
    for (day, tournament), pairs in games.items():
        for board, pair in enumerate(pairs, 1):
            about = {"tournament": tournament, "metadata": {"board": "SECRET metadata"}, "by": "SECRET actor"}
            ledger.record(pair.split(), at=day, id=f"{tournament[0]}{board}", **about)
        if day < "2025-03":
            ledger.publish(as_of=day[:8] + ("31" if "-01-" in day else "28"))
    ledger.record(["104", "101", "102", "103"], at="2025-03-15", id="Blitz night")
    dispute = ledger.dispute("W4", note="SECRET note").event
    amended = ledger.amend("W4", sides=["103", "101"], reason="SECRET reason").event
    ledger.resolve(dispute, correction=amended)
    ledger.resolve(ledger.dispute("W2", note="SECRET note").event, dismiss=True, reason="SECRET reason")
    ledger.dispute("L2", note="SECRET note")
    ledger.undo(ledger.void("L1", reason="SECRET reason").event, reason="SECRET reason")
    ledger.void(tournament="Spring Rapid", reason="SECRET reason")
    ledger.adjust("102", -20, at="2025-02-15", reason="SECRET reason")
    ledger.publish(as_of="2025-02-28", conservative=True, replace=True, reason="SECRET reason")
    ledger.add_pool("blitz", mode="live")
    ledger.record([["101", "102"], ["103", "104"]], scores=[3, 1], at="2025-03-20T19:30", pool="blitz")
    ledger.erase("107")
    return ledger


class Visitor:
    """Asks the real routes for pages, and has them made in this process."""

    def __init__(self, ledger, *, tokens=False):
        class Here:
            async def run(self, function, *arguments):
                return function(ledger, *arguments)

        app = FastAPI(exception_handlers=dict.fromkeys([LedgerError, HTTPException, RequestValidationError], refusal))
        app.include_router(pages.router)
        app.dependency_overrides[slow_reader] = Here
        app.state.tokens = access.Tokens({"RATING_LEDGER_WRITE_TOKEN": "w-7f3a9c1e5b"} if tokens else {})

        async def as_anybody(scope, receive, send):
            await app(scope | {"visitor": access.Visitor(access.Role.ANYONE, "loopback")}, receive, send)

        self._transport = httpx.ASGITransport(as_anybody)

    def open(self, address, status=200):
        async def get():
            async with httpx.AsyncClient(transport=self._transport, base_url="http://localhost") as client:
                return await client.get(address)

        response = asyncio.run(get())
        assert response.status_code == status, (address, words(response.text))
        return Shown(self, response)


class Shown:
    def __init__(self, visitor, response):
        self.visitor, self.url, self.html = visitor, response.url, response.text
        self.main = self.html.partition("<main")[2].partition(">")[2].partition("</main>")[0]
        self.text = words(self.main)
        self.links = [
            (words(text), str(self.url.join(unescape(address))))
            for address, text in re.findall(r'<a [^>]*?href="(.*?)".*?>(.*?)</a>', self.main, re.DOTALL)
        ]

    def follow(self, text, nth=0):
        return self.visitor.open([address for own, address in self.links if text in own][nth])

    def rows(self, table):
        body = re.search(rf'<table class="{table}">.*?<tbody>(.*?)</tbody>', self.main, re.DOTALL)[1]
        return [words(row) for row in re.findall(r"<tr.*?</tr>", body, re.DOTALL)]


def words(html):
    html = re.sub(r"<(style|svg).*?</\1>", "", html, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]*>", "", re.sub(r"</?(td|th|dd|small|li)\b", r" \g<0>", html))).split())
