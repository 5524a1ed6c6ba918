import socket

import pytest
from rating_ledger.cli.web.access import Role, Tokens, network_of, rebound
from rating_ledger.cli.web.api.routers import ROUTES
from rating_ledger.projections import RatingLedger

OPEN_POSTS = {"/api/predict", "/api/matchmake"}
GUARDED = [route.path for route in ROUTES.values() if route.method == "POST" and route.path not in OPEN_POSTS]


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
        assert server.write.post(path, json={}).status_code == (
            422 if "matches" in path or path == "/api/dispute" else 403
        )
    assert server.anyone.get("/api/health", headers={"Authorization": "Bearer wrong"}).status_code == 401
    for client in (server.write, server.admin):
        assert client.headers["authorization"].split()[1] not in server.log.read_text()


@pytest.mark.parametrize("path", ["/api/matches", "/api/matches/batch", "/api/void"])
def test_the_token_is_checked_before_the_body_is_read(server, path):
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5000000\r\n\r\n"
    with server.connect(head.encode()) as connection:
        assert connection.recv(12) == b"HTTP/1.1 401"


@pytest.mark.parametrize(
    ("header", "role"),
    [
        (b"Bearer wwwwwwwwwwww", Role.WRITER),
        (b"bearer  aaaaaaaaaaaa", Role.ADMIN),
        (b"Bearer", Role.WRONG_TOKEN),
        (b"Bearer wwwwwwwwwwwwa", Role.WRONG_TOKEN),
        (b"Basic aaaaaaaaaaaa", Role.ANYONE),
    ],
)
def test_tokens_match_whole(header, role):
    tokens = Tokens({"RATING_LEDGER_WRITE_TOKEN": "w" * 12, "RATING_LEDGER_ADMIN_TOKEN": "a" * 12 + "\n"})
    assert tokens.role(header, "here") == role


def test_an_empty_token_is_no_token():
    tokens = Tokens({"RATING_LEDGER_WRITE_TOKEN": "w" * 12, "RATING_LEDGER_ADMIN_TOKEN": " "})
    assert tokens.role(b"Bearer ", "here") == Role.WRONG_TOKEN


@pytest.mark.parametrize("variable", ["RATING_LEDGER_WRITE_TOKEN", "RATING_LEDGER_ADMIN_TOKEN"])
def test_a_short_token_is_refused(new, run, monkeypatch, variable):
    monkeypatch.setenv(variable, " elevenchars ")
    said = run("serve", new().path, "--port", 0, status=1).stderr
    assert variable in said and "at least 12" in said and "elevenchars" not in said


def test_a_household_is_one_visitor():
    assert network_of("2001:db8:0:1::1") == network_of("2001:db8:0:1:ffff::2") != network_of("2001:db8:0:2::1")
    assert network_of("::ffff:192.0.2.1") == network_of("192.0.2.1") != network_of("::ffff:192.0.2.2")


def test_every_answer_has_the_protective_headers(club):
    for address in ("/", "/player", "/no/such/page", "/api/rating?player=Ann", "/api/rating", "/api/status", "/api/x"):
        headers = club.anyone.get(address).headers
        assert (headers["x-content-type-options"], headers["cache-control"]) == ("nosniff", "no-store")
        if address.startswith("/api/"):
            assert headers["content-type"] == "application/json"
        else:
            assert (headers["content-type"], headers["referrer-policy"]) == ("text/html; charset=utf-8", "no-referrer")
            assert "default-src 'none'" in headers["content-security-policy"]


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
