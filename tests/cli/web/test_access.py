import socket

import pytest
from rating_ledger.cli.web.access import Tokens, rebound
from rating_ledger.cli.web.catalogue import API
from rating_ledger.cli.web.replies import ADMIN, ANYONE, WRITER
from rating_ledger.projections import RatingLedger

OPEN_POSTS = {"/api/predict", "/api/matchmake"}
GUARDED = [route.path for route in API if route.method == "POST" and route.path not in OPEN_POSTS]


def test_without_a_token_set_nothing_is_written_not_even_a_close(club):
    for path in GUARDED:
        for client in (club.anyone, club.admin):
            response = client.post(path, json={})
            assert (response.status_code, response.json()["code"]) == (403, "read_only")
    assert club.anyone.get("/api/leaderboard").json()["closed"] == "2025-03-01T00:00:00Z"
    assert club.anyone.get("/api/events?limit=1").json()["events"][0]["type"] == "hide"


def test_each_token_reaches_only_its_own_routes(server):
    for path in GUARDED:
        missing = server.anyone.post(path, json={})
        assert (missing.status_code, missing.headers["www-authenticate"]) == (401, "Bearer")
        assert server.anyone.post(path, json={}, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert server.write.post(path, json={}).status_code == (422 if "matches" in path else 403)
    assert server.anyone.get("/api/health", headers={"Authorization": "Bearer wrong"}).status_code == 401
    for client in (server.write, server.admin):
        assert client.headers["authorization"].split()[1] not in server.log.read_text()


@pytest.mark.parametrize(
    ("header", "role"),
    [(b"Bearer w", WRITER), (b"bearer  a", ADMIN), (b"Bearer", None), (b"Bearer wa", None), (b"Basic a", ANYONE)],
)
def test_tokens_match_whole(header, role):
    assert Tokens({"RATING_LEDGER_WRITE_TOKEN": "w", "RATING_LEDGER_ADMIN_TOKEN": "a\n"}).role(header) == role


def test_an_empty_token_is_no_token():
    tokens = Tokens({"RATING_LEDGER_WRITE_TOKEN": "w", "RATING_LEDGER_ADMIN_TOKEN": " "})
    assert tokens.role(b"Bearer ") is None


def test_free_text_reaches_nobody_but_the_admin(club):
    with RatingLedger.open(club.path) as ledger:
        private = ledger.log(all=True).model_dump_json()
    assert all(f"SECRET {what}" in private for what in ("founder", "metadata", "reason", "actor", "file", "ban"))
    for address in [
        "/api/events?after=0",
        "/api/events?exceptions=true",
        "/api/matches",
        "/api/matches?pool=blitz",
        "/api/diff?from_known=2",
        "/api/explain?player=Ann&match=m2",
        "/api/status",
        "/log?after=0",
        "/player?player=Ann",
        "/player?player=Ed&pool=blitz",
        "/explain?player=Ann&match=m2",
        "/versus?player=Ann&other=Bo",
    ]:
        response = club.anyone.get(address)
        assert response.status_code == 200, response.text
        assert "secret" not in response.text.lower(), address
    assert club.anyone.get("/api/diff?from_known=2").json()["causes"]
    assert club.anyone.get("/api/events?actor=SECRET actor").status_code == 403


@pytest.mark.parametrize(
    ("host", "refused"),
    [
        ("localhost:8000", False),
        ("club.localhost:8000", False),
        ("127.0.0.1:8000", False),
        ("[::1]:8000", False),
        ("ratings.example", False),
        ("ratings.example:8443", False),
        ("other.example:8000", True),
        ("localhost.example:8000", True),
        ("other.example:x", True),
    ],
)
def test_a_foreign_name_on_our_own_port_is_rebinding(host, refused):
    assert rebound(host.encode(), 8000) == refused


def test_the_server_checks_the_host(club):
    port = club.url.rpartition(":")[2]
    assert club.anyone.get("/", headers={"Host": f"other.example:{port}"}).status_code == 421
    assert club.anyone.get("/", headers={"Host": "ratings.example"}).status_code == 200


def test_a_missing_ledger_or_a_taken_port_is_one_message(new, run):
    assert "There is no ledger" in run("serve", "absent.db", status=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot listen" in run("serve", new().path, "--port", taken.getsockname()[1], status=1).stderr
