"""What every route allows and reveals to each kind of visitor. A new route needs a line in ROUTES."""

from pathlib import Path
from typing import NamedTuple

import pytest
from fastapi import routing
from rating_ledger.cli.web import access, app
from rating_ledger.projections import RatingLedger

ANYONE, MEMBER, OFFICER = range(3)
DUEL = {"sides": [{"players": ["Ann"]}, {"players": ["Bo"]}]}


class Route(NamedTuple):
    needs: int
    query: str = ""
    body: object = None  # without one, a POST need only get past the guard
    private: bool = False  # it shows officers something private, as no other visitor may ever be shown


ROUTES = {
    "GET /": Route(ANYONE),
    "GET /player": Route(ANYONE, "player=Ann"),
    "GET /explain": Route(ANYONE, "player=Ann&match=m2"),
    "GET /versus": Route(ANYONE, "player=Ann&other=Bo"),
    "GET /history": Route(ANYONE, "player=Ann"),
    "GET /lists": Route(ANYONE),
    "GET /changes": Route(ANYONE, "list=2025-01-31"),
    "GET /matches": Route(ANYONE),
    "GET /match": Route(ANYONE, "match=m1"),
    "GET /tournaments": Route(ANYONE),
    "GET /tournament": Route(ANYONE, "name=Cup"),
    "GET /log": Route(ANYONE, "after=0"),
    "GET /event": Route(ANYONE, "event=18"),
    "GET /sign-in": Route(ANYONE),
    "POST /sign-in": Route(ANYONE),
    "POST /sign-out": Route(MEMBER),
    "GET /enter": Route(MEMBER),
    "POST /enter": Route(MEMBER, body={"player": ["Bo", "Di"]}),
    "GET /dispute": Route(MEMBER, "match=m1", private=True),
    "POST /dispute": Route(MEMBER, "match=m1", {"note": "Wrong"}, private=True),
    "GET /desk": Route(OFFICER, private=True),
    "GET /invite": Route(OFFICER),
    "POST /invite": Route(OFFICER, body={"site": "https://club.example"}),
    "GET /correct": Route(OFFICER),
    "GET /journal": Route(OFFICER, private=True),
    "GET /roster": Route(OFFICER, private=True),
    "GET /change": Route(OFFICER, "job=member&player=Ann", private=True),
    "POST /change": Route(OFFICER, "job=void", {"match": "m1", "reason": "Wrong"}),
    "GET /upload": Route(OFFICER),
    "POST /upload": Route(OFFICER),
    "POST /backup": Route(OFFICER, body={}, private=True),
    "GET /noticeboard": Route(OFFICER, "category=Juniors"),
    "GET /report": Route(OFFICER, "player=Ann&reasons=on", private=True),
    "GET /openapi.json": Route(ANYONE),
    "GET /metrics": Route(ANYONE),
    "GET /api/health": Route(ANYONE),
    "GET /api/status": Route(ANYONE),
    "GET /api/checkpoint": Route(ANYONE),
    "GET /api/rating": Route(ANYONE, "player=Ann"),
    "GET /api/ratings": Route(ANYONE, "player=Ann"),
    "GET /api/leaderboard": Route(ANYONE),
    "GET /api/lists": Route(ANYONE),
    "GET /api/changes": Route(ANYONE),
    "GET /api/players": Route(ANYONE, "text=an"),
    "GET /api/history": Route(ANYONE, "player=Ann"),
    "GET /api/explain": Route(ANYONE, "player=Ann&match=m2"),
    "GET /api/head-to-head": Route(ANYONE, "player=Ann&other=Bo"),
    "GET /api/matches": Route(ANYONE, private=True),
    "GET /api/match": Route(ANYONE, "match=m1"),
    "GET /api/corrections": Route(ANYONE, "player=Ann", private=True),
    "GET /api/namesakes": Route(ANYONE, "name=ann"),
    "GET /api/diff": Route(ANYONE, "from_known=2", private=True),
    "GET /api/events": Route(ANYONE, "after=0", private=True),
    "GET /api/opponents": Route(ANYONE, "player=Ann"),
    "GET /api/tournaments": Route(ANYONE),
    "GET /api/tournament": Route(ANYONE, "name=Cup"),
    "GET /api/member": Route(ANYONE, "player=Ann", private=True),
    "GET /api/fields": Route(ANYONE, private=True),
    "GET /api/categories": Route(ANYONE, private=True),
    "GET /api/disputes": Route(ANYONE, "settled=true", private=True),
    "POST /api/predict": Route(ANYONE, body={"sides": ["Ann", "Bo"]}),
    "POST /api/matchmake": Route(ANYONE, body={"players": ["Ann", "Bo"]}),
    "POST /api/matches": Route(MEMBER, body=DUEL),
    "POST /api/matches/batch": Route(MEMBER, body={"matches": [DUEL]}),
    "POST /api/dispute": Route(MEMBER, body={"match": "m1", "note": "Wrong"}),
    "GET /api/members": Route(OFFICER, private=True),
    "GET /api/duplicates": Route(OFFICER),
    **{
        f"POST /api/{name}": Route(OFFICER)
        for name in """void amend hide annul adjust merge split season undo rename erase seed pools configure close
            publish replay member fields category resolve""".split()  # noqa: SIM905
    },
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Every text that is for officers alone has the word HUSH."""
    path = tmp_path_factory.mktemp("visited") / "club.db"
    with RatingLedger.create(path, period="month", by="HUSH founder") as ledger:
        ledger.record(["Ann", "Bo"], at="2025-01-10", id="m1", tournament="Cup", metadata={"table": "HUSH"})
        ledger.record(["Ann", "Cy"], at="2025-01-20", id="m2", by="HUSH member")
        (sheet := path.with_name("HUSH.csv")).write_text("date,winner,loser\n2025-01-25,Di,Ann\n")
        ledger.import_files(sheet)
        ledger.member("Ann", set={"HUSH field": "HUSH value"})
        ledger.category("Juniors", where="HUSH field=HUSH value")
        ledger.publish(as_of="2025-01-31")
        ledger.void("m2", reason="HUSH reason", by="HUSH officer")
        ledger.publish(as_of="2025-01-31", replace=True, reason="This reason is public")
        ledger.resolve(ledger.dispute("m1", note="HUSH first note").event, dismiss=True, reason="HUSH dismissal")
        ledger.dispute("m1", note="HUSH second note", by="HUSH complainant")
        ledger.close_periods()
    return path


@pytest.fixture(scope="module")
def open_server(serving, path):
    with serving(path) as started:
        yield started


def is_for_programs(path):
    return path.startswith("/api/") or path in ("/openapi.json", "/metrics")


def request(client, name, secret=""):
    (method, path), route = name.split(), ROUTES[name]
    body = {}
    if method == "POST":
        body = (
            {"json": route.body or {}} if is_for_programs(path) else {"data": {"secret": secret, **(route.body or {})}}
        )
    return client.request(method, f"{path}?{route.query}", follow_redirects=False, **body)


def test_every_route_has_a_line():
    flattened = getattr(routing, "iter_route_contexts", iter)  # the oldest FastAPI keeps them flat already
    routes = flattened(app.create(Path("unopened.db"), access.Tokens({})).routes)
    assert {f"{method} {route.path}" for route in routes for method in route.methods} == ROUTES.keys()


@pytest.mark.parametrize(
    ("cookie", "token"), [(ANYONE, ANYONE), (MEMBER, ANYONE), (OFFICER, ANYONE), (ANYONE, MEMBER), (ANYONE, OFFICER)]
)
def test_what_a_visitor_may_do_and_see(open_server, visit, cookie, token):
    """A cookie counts only for the pages, and a token only for the API."""
    person = visit(open_server, [None, "member", "officer"][cookie])
    if token:
        person.client.headers["Authorization"] = f"Bearer {person.tokens[[None, 'member', 'officer'][token]]}"
    secret = person.open("/sign-in").fields.get("secret", "")
    for name in sorted(ROUTES, key=lambda name: (name.startswith("POST"), name == "POST /sign-out")):
        route, for_programs = ROUTES[name], is_for_programs(name.split()[1])
        role, before = token if for_programs else cookie, open_server.event
        response = request(person.client, name, secret)
        turned_away = response.status_code in (401, 403) or "sign-in" in response.headers.get("location", "")
        assert turned_away == (role < route.needs), name
        if turned_away:
            assert open_server.event == before, name
        elif name.startswith("GET") or route.body is not None:
            assert response.status_code in (200, 201), (name, response.text[-1000:])
        assert (b"hush" in response.content.lower()) == (route.private and role == OFFICER), name
        assert not any(each.encode() in response.content for each in person.tokens.values()), name


def test_without_tokens_nobody_can_sign_in_or_write(serving, open_server, visit, path, tmp_path):
    with RatingLedger.open(path) as ledger:
        ledger.backup(tmp_path / "copy.db")
    cookies = visit(open_server, "officer").client.cookies
    with serving(tmp_path / "copy.db", tokens=False) as server:
        before = server.event
        server.admin.cookies = cookies
        for name, route in ROUTES.items():
            response = request(server.admin, name)
            assert (response.status_code == 403) == (route.needs > ANYONE or "sign-in" in name), name
            assert b"hush" not in response.content.lower(), name
        assert server.event == before
