import re
from datetime import date
from typing import Annotated

import pytest
from pydantic import AfterValidator, TypeAdapter, ValidationError
from rating_ledger.cli.web.api.problems import invalid, problem
from rating_ledger.cli.web.api.routers import ROUTES
from rating_ledger.cli.web.site.places import Place
from rating_ledger.cli.web.site.sorry import for_pages
from rating_ledger.ledger.advice import Remedy, call, given
from rating_ledger.projections import InvalidError, RatingLedger


def refusal(*calls):
    return InvalidError("No.", Remedy("Try ", *calls, "."))


@pytest.mark.parametrize(
    ("route", "named", "words"),
    [
        ("rating", call("status"), "GET /api/status"),
        ("rating", call("find_players", "Zoë & co"), "GET /api/players?text=Zo%C3%AB+%26+co"),
        (
            "rating",
            call("matches", "a", "b", since=date(2026, 3, 1)),
            "GET /api/matches?player=a&player=b&since=2026-03-01",
        ),
        ("rating", call("log", types=["void"], exceptions=True), "GET /api/events?type=void&exceptions=true"),
        ("rating", call("explain", ..., steps=True), "GET /api/explain?steps=true&player=..."),
        ("rating", given(pool="cup", as_of=...), "pool=cup&as_of=..."),
        ("record", call("add_pool", "cup"), 'POST /api/pools with {"pool": "cup"}'),
        ("record", call("close_periods"), "POST /api/close"),
        ("record", call("undo", 7, reason=...), 'POST /api/undo with {"event": 7, "reason": ...}'),
        ("record", call("configure", tau=0.3, k=...), 'POST /api/configure with {"settings": {"tau": 0.3, "k": ...}}'),
        ("record", given(id=...), '"id": ...'),
        ("record_batch", given(id=...), '"id": ...'),
        ("record", given(ranks=(1, 2)), '"sides": [{"rank": 1}, {"rank": 2}]'),
        ("void", given(dry_run=True), '"dry_run": true'),
        (
            "void",
            call("record", ["a", ["b"]]),
            'POST /api/matches with {"sides": [{"players": ["a"]}, {"players": ["b"]}]}',
        ),
    ],
)
def test_a_call_becomes_a_request(route, named, words):
    assert problem(refusal(named), route).message == f"No. Try {words}."


@pytest.mark.parametrize(
    "calls",
    [
        [call("import_files", "club.csv", sync=True)],
        [call("leaderboard", all=True)],
        [given(all=True)],
        [call("status"), " or ", call("verify")],
    ],
)
def test_a_remedy_that_the_api_lacks_is_dropped(calls):
    found = problem(refusal(*calls), "leaderboard")
    assert (found.message, found.remedies) == ("No.", [])


def test_a_validators_remedy_is_worded_like_any_other():
    def refuse(value):
        raise refusal(call("status"))

    with pytest.raises(ValidationError) as caught:
        TypeAdapter(dict[str, dict[str, Annotated[str, AfterValidator(refuse)]]]).validate_python({"body": {"id": ""}})
    assert problem(invalid(caught.value.errors()), "record").message == "id: No. Try GET /api/status."


def test_routes_are_named_like_their_methods():
    assert {name for name in ROUTES if not hasattr(RatingLedger, name)} == {"health", "record_batch"}


def test_a_refusal_lists_its_remedies(extended):
    again = {"method": "GET", "path": "/api/test/refuse", "again": True, "parameters": {"limit": 5}, "choose": []}
    log = {"method": "GET", "path": "/api/events", "again": False, "parameters": {"player": "a&b"}, "choose": []}
    assert extended.anyone.get("/api/test/refuse").json() == {
        "code": "not_found",
        "message": "There is no <b>. Give limit=5. See GET /api/events?player=a%26b.",
        "remedies": [
            {"text": "Give limit=5.", "requests": [again]},
            {"text": "See GET /api/events?player=a%26b.", "requests": [log]},
        ],
    }


@pytest.mark.parametrize(
    ("named", "html"),
    [
        (call("leaderboard"), 'No. Try <a href="./">the leaderboard</a>.'),
        (
            call("rating", '"><b>', as_of="2026-03-01"),
            'No. Try <a href="./player?player=%22%3E%3Cb%3E&amp;date=2026-03-01">the player&#39;s page</a>.',
        ),
        (call("leaderboard", all=True), "No."),
        (call("rating", ...), "No."),
        (call("add_pool", "cup"), "No."),
        (given(pool="cup"), "No."),
    ],
)
def test_a_page_gives_a_link_or_the_cause_alone(named, html):
    assert for_pages(refusal(named), Place().link) == html


def note(response):
    return re.search(r'<p class="note"><bdi dir="ltr">(.*)</bdi>', response.text)[1]


def test_a_page_escapes_the_cause_and_links_from_where_it_is(extended):
    response = extended.anyone.get("/test/refuse")
    assert response.status_code == 404
    assert note(response) == 'There is no &lt;b&gt;. See <a href="../log?player=a%26b">the audit log</a>.'


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("/player", 422, "No player was given."),
        ("/player?player=", 422, "No player was given."),
        ("/versus?player=Ann", 422, "No opponent was given."),
        ("/?offset=<x>", 422, "“&lt;x&gt;” cannot be used as the place in the list."),
        ("/players", 404, "There is no page at this address."),
        ("/docs", 404, "There is no page at this address."),
        ("/players/", 404, "There is no page at this address."),
    ],
)
def test_a_bad_address_gets_a_page_in_plain_words(club, address, status, said):
    response = club.anyone.get(address)
    assert (response.status_code, note(response)) == (status, said)


def test_the_links_of_a_missing_page_lead_home(club):
    response = club.anyone.get("/a/b%2Fc/d")
    links = {response.url.join(link).path for link in re.findall(r'<a href="(.*?)"', response.text)}
    assert links == {"/", "/lists", "/tournaments", "/matches", "/log", "/openapi.json"}


@pytest.mark.parametrize(
    ("address", "location"),
    [("/log/", "../log"), ("/log//?after=2", "../../log?after=2"), ("/api/status/", "../status")],
)
def test_a_trailing_slash_redirects_under_any_prefix(club, address, location):
    response = club.anyone.get(address, follow_redirects=True)
    assert (response.history[0].headers["location"], response.status_code) == (location, 200)
