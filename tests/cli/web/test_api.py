import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from rating_ledger.projections import RatingLedger

# Two newcomers, by the paper: g = 0.6691, so the new RD is 290.23, and the win is worth φ′² · g / 2.
FIRST_WIN = 162.21


def duel(match_id, winner, loser, **rest):
    return {"id": match_id, "sides": [{"players": [winner]}, {"players": [loser]}], **rest}


def refused(response):
    assert set(response.json()) == {"code", "message", "remedies"}
    return response.status_code, response.json()["code"]


def test_a_match_is_recorded_once_and_its_id_cannot_be_reused(server):
    first = server.write.post("/api/matches", json=duel("a1", "a/1", ".."))
    assert first.status_code == 201
    assert [p["change"] for p in first.json()["players"]] == pytest.approx([FIRST_WIN, -FIRST_WIN], abs=0.01)
    again = server.write.post("/api/matches", json=duel("a1", "a/1", ".."))
    assert (again.status_code, again.json()) == (200, first.json())
    assert refused(server.write.post("/api/matches", json=duel("a1", "..", "a/1"))) == (409, "conflict")
    rating = server.anyone.get("/api/rating", params={"player": ".."}).json()
    assert (rating["rating"], rating["matches"]) == (pytest.approx(1500 - FIRST_WIN, abs=0.01), 1)


def test_a_batch_is_whole_or_nothing_and_safe_to_retry(server):
    good = [duel("b1", "b1", "b2"), duel("b2", "b3", "b4")]
    bad = server.write.post("/api/matches/batch", json={"matches": [*good, duel("b3", "b1", "b1")]})
    assert refused(bad) == (422, "invalid")
    assert bad.json()["message"].startswith("matches.2: ")
    assert refused(server.anyone.get("/api/rating?player=b1")) == (404, "not_found")
    first, again = (server.write.post("/api/matches/batch", json={"matches": good}) for _ in range(2))
    assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
    found = server.anyone.get("/api/ratings?player=b4&player=b1").json()["players"]
    assert [(p["player"], p["wins"], p["losses"]) for p in found] == [("b4", 0, 1), ("b1", 1, 0)]


def test_a_correction_can_be_tried_first_and_names_its_token(server):
    server.write.post("/api/matches", json=duel("c1", "c1", "c2", metadata={"map": "dust"}))
    void = {"match": "c1", "reason": "lag"}
    tried = server.admin.post("/api/void", json=void | {"dry_run": True}).json()
    assert {move["player"]: move["after"] for move in tried["moves"]} == {"c1": 1500, "c2": 1500}
    assert refused(server.admin.post("/api/void?dry_run=true", json=void)) == (422, "invalid")
    assert server.anyone.get("/api/rating?player=c1").json()["matches"] == 1
    assert server.admin.post("/api/void", json=void).status_code == 200
    assert server.anyone.get("/api/rating?player=c1").json()["matches"] == 0

    def seen(client):
        return [(e["actor"], e["reason"], e["metadata"]) for e in client.get("/api/events?match=c1").json()["events"]]

    assert seen(server.admin) == [("write token", None, {"map": "dust"}), ("admin token", "lag", None)]
    assert seen(server.write) == [(None, None, None)] * 2
    assert server.admin.get("/api/matches?player=c1").json()["matches"][0]["metadata"] == {"map": "dust"}


def test_every_admin_route_does_its_job(server):
    def do(path, **body):
        response = server.admin.post(f"/api/{path}", json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def rating(player, **query):
        return server.anyone.get("/api/rating", params={"player": player, "pool": "cup"} | query).json()

    cup, why = {"pool": "cup"}, {"reason": "test"}
    do("pools", settings={"algorithm": "elo", "k": 10, "period": "manual"}, **cup)
    do("configure", settings={"k": 20}, start="start", **cup)
    server.write.post("/api/matches", json=duel("d1", "d1", "d2", at="2025-01-10", **cup))
    assert do("close", at="2025-01-31", **cup)["closed"] == 1
    do("publish", **cup)
    assert do("replay", settings={"k": 40}, **cup)["players"][0]["rating"] == pytest.approx(1520)
    do("amend", match="d1", ranks=[2, 1], **cup, **why)
    assert [rating("d1")["rating"], rating("d1", published="2025-01-31")["rating"]] == pytest.approx([1490, 1510])
    do("adjust", player="d1", points=110, at="2025-02-02", **cup, **why)
    do("season", fraction=0.5, at="2025-02-03", **cup, **why)
    assert rating("d1")["rating"] == pytest.approx(1550)
    annulled = do("annul", player="d2", **cup, **why)["event"]
    assert rating("d1")["matches"] == 0
    do("undo", event=annulled, **why)
    do("seed", player="d3", rating=1700, **cup)
    assert rating("d3")["rating"] == pytest.approx(1700)
    do("merge", duplicate="d3", into="d2", **why)
    do("rename", player="d2", name="Dee", **why)
    do("hide", player="d2", **cup, **why)
    assert [rating("d3")[key] for key in ("name", "rank", "matches")] == ["Dee", None, 1]
    do("erase", player="d2")
    assert "Dee" not in server.admin.get("/api/events?pool=cup").text


def test_a_pool_is_opened_once(server):
    assert server.admin.post("/api/pools", json={"pool": "spring", "dry_run": True}).json()["dry_run"]
    assert server.admin.post("/api/pools", json={"pool": "spring"}).status_code == 200
    assert refused(server.admin.post("/api/pools", json={"pool": "spring"})) == (409, "conflict")
    assert refused(server.admin.post("/api/pools", json={"pool": "x", "settings": {"by": "me"}})) == (422, "invalid")


def test_integer_ids_and_unix_times_are_their_text(server):
    steam = 76561197960287930  # more than a float holds exactly
    first = server.write.post("/api/matches", json=duel(9001, steam, 2**70, at=1_700_000_000.5))
    assert (first.json()["id"], first.json()["at"]) == ("9001", "2023-11-14T22:13:20.500000Z")
    assert [p["player"] for p in first.json()["players"]] == ["76561197960287930", "1180591620717411303424"]
    as_text = duel("9001", str(steam), str(2**70), at="2023-11-14T22:13:20.5Z")
    assert server.write.post("/api/matches", json=as_text).status_code == 200
    batch = {"matches": [duel(9002, steam, 7, at=1_700_000_100)]}
    assert server.write.post("/api/matches/batch", json=batch).status_code == 201
    assert server.anyone.post("/api/predict", json={"sides": [steam, [7]]}).status_code == 200
    assert server.admin.post("/api/void", json={"match": 9002, "reason": "test"}).status_code == 200


@pytest.mark.parametrize(
    ("match", "named"),
    [
        (duel(None, "x", "y", at=1_700_000_000_000), "seconds"),
        (duel(None, "x", "y", at=20260331), "seconds"),
        (duel(None, "x", "y", at=True), "at: "),
        (duel(None, "x", True), "sides.1.players.0: "),
        (duel(None, "x", 1.5), "sides.1.players.0: "),
        (duel(1.5, "x", "y"), "id: "),
    ],
)
def test_other_numbers_are_not_guessed_at(server, match, named):
    response = server.write.post("/api/matches", json=match)
    assert refused(response) == (422, "invalid")
    assert named in response.json()["message"]


def test_a_body_is_json_whatever_its_label_and_may_be_left_out(server):
    for label in ("text/plain", "application/x-www-form-urlencoded"):
        body = b'{"sides": ["x", "y"], "newcomers": true}'
        assert server.anyone.post("/api/predict", content=body, headers={"content-type": label}).status_code == 200
    assert "The field 'match' is missing." in server.admin.post("/api/amend").json()["message"]


def test_the_shortcuts_answer_as_the_ordinary_routes_do(new, serving):
    def answers(before):
        ledger = new(period="manual")  # so that the server closes no period between the requests
        ledger.record(["x", "y"], at="2025-01-01", by="test")
        good = duel("m", "x", 5, at="2025-01-02")
        with serving(ledger.path, before=before) as server:
            responses = [
                *(server.write.post("/api/matches", json=body) for body in (good, good, duel("m", 5, "x"), {}, [])),
                server.write.post("/api/matches?dry_run=true", json=good),
                server.write.post("/api/matches", content=b" " * 4_000_001),
                server.anyone.post("/api/matches", json=good),
                server.anyone.get("/api/rating?player=x", headers={"Authorization": "Bearer wrong"}),
                *(
                    server.anyone.get(f"/api/rating?{query}")
                    for query in ("player=x", "player=x&as_of=2025-01-01", "player=z", "", "player=x&x=1", "player=")
                ),
            ]
        return [(r.status_code, r.json(), {**r.headers, "date": ""}) for r in responses]

    without = "from rating_ledger.cli.web.api import shortcuts; shortcuts._SHORTCUTS.clear()"
    assert answers(before="") == answers(before=without)


def test_from_ratings_to_the_next_lobby(server):
    server.write.post("/api/matches/batch", json={"matches": [duel("e1", "e1", "e2"), duel("e2", "e3", "e4")]})
    lobby = server.anyone.post("/api/matchmake", json={"players": ["e1", "e2", "e3", "e4"]}).json()
    pairs = [sorted(side["players"][0]["player"] for side in match["sides"]) for match in lobby["matches"]]
    assert sorted(pairs) == [["e1", "e3"], ["e2", "e4"]]
    even = server.anyone.post("/api/predict", json={"sides": [["e1", "e2"], ["e3", "e4"]]}).json()
    assert [side["expected"] for side in even["sides"]] == pytest.approx([0.5, 0.5])
    nearest = server.anyone.get("/api/opponents?player=e1&limit=1").json()["opponents"]
    assert nearest[0]["rating"] == pytest.approx(1500 + FIRST_WIN, abs=0.01)
    crowd = {"players": [f"new{n}" for n in range(202)], "newcomers": True}
    assert refused(server.anyone.post("/api/matchmake", json=crowd)) == (403, "forbidden")
    assert len(server.write.post("/api/matchmake", json=crowd).json()["matches"]) == 101


def test_it_sees_what_the_command_line_writes(server, run):
    assert server.anyone.get("/api/rating?player=f1").status_code == 404
    run("record", server.path, "f1", "f2")
    assert server.anyone.get("/api/rating?player=f1").json()["wins"] == 1
    posted = server.write.post("/api/matches", json=duel("f2", "f1", "f3")).json()
    assert posted["players"][0]["before"]["rating"] == pytest.approx(1500 + FIRST_WIN, abs=0.01)


def test_it_closes_the_periods_that_have_ended(server):
    deadline = time.monotonic() + 60
    while not (closed := server.anyone.get("/api/rating?player=old&pool=monthly").json()["closed"]):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert closed == f"{datetime.now(UTC):%Y-%m}-01T00:00:00Z"
    assert {e["actor"] for e in server.admin.get("/api/events?pool=monthly&type=close").json()["events"]} == {"server"}


def test_reads_go_on_and_posts_wait_while_another_program_writes(server):
    with closing(sqlite3.connect(server.path, isolation_level=None, timeout=60)) as other, ThreadPoolExecutor() as pool:
        other.execute("BEGIN IMMEDIATE")
        post = pool.submit(server.write.post, "/api/matches", json=duel("g1", "g1", "g2"))
        assert server.anyone.get("/api/health").json()["ok"]
        assert server.anyone.get("/api/leaderboard").status_code == 200
        assert not post.done()
        other.execute("ROLLBACK")
        assert post.result().status_code == 201


@pytest.mark.parametrize(
    ("route", "command"),
    [
        ("rating?player=ann&typed=true&as_of=2025-01-31", "rating Ann --as-of 2025-01-31"),
        ("leaderboard?published=2025-01-31", "leaderboard --published 2025-01-31"),
        ("leaderboard?known_at=8&limit=2", "leaderboard --known-at 8 --limit 2"),
        ("history?player=Bo", "history Bo"),
        ("explain?player=Ann&match=m1&steps=true", "explain Ann --match m1 --steps"),
        ("status", "status"),
        ("checkpoint", "checkpoint"),
    ],
)
def test_answers_are_those_of_the_command_line(club, run, route, command):
    name, *arguments = command.split()
    assert club.anyone.get(f"/api/{route}").json() == run(name, club.path, *arguments, "--json")


def test_search_and_head_to_head(club):
    assert club.anyone.get("/api/players?text=an").json()["players"][0]["name"] == "Ann"
    tally = club.anyone.get("/api/head-to-head?player=Ann&other=Cy").json()
    assert (tally["wins"], tally["losses"]) == (0, 1)


def test_the_feed_gives_each_event_once(club):
    seen, page = [], {"next": 0, "more": True}
    while page["more"]:
        page = club.anyone.get("/api/events", params={"after": page["next"], "limit": 7}).json()
        seen += [entry["event"] for entry in page["events"]]
    assert seen == list(range(1, club.event + 1))
    assert club.anyone.get(f"/api/events?after={seen[-1]}").json() == {"events": [], "more": False, "next": seen[-1]}


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("rating", "player"),
        ("rating?player=Ann&asof=2025-01-31", "asof"),
        ("rating?player=Ann&player=Bo", "twice"),
        ("rating?player=%ff", "UTF-8"),
        ("rating?player=Ann&as_of=soon", "soon"),
        ("status?pool=main", "pool"),
        ("leaderboard?limit=1&limit=2", "twice"),
        ("leaderboard?limit=1001", "limit"),
        ("leaderboard?all=true", "all"),
        (f"events?after={10**30}", "after"),
    ],
)
def test_a_bad_query_is_named(club, query, named):
    response = club.anyone.get(f"/api/{query}")
    assert refused(response) == (422, "invalid")
    assert named in response.json()["message"]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"\xff",
        b"[" * 5000,
        b'{"sides": [{"players": ["x"], "score": NaN}, {"players": ["y"]}]}',
        b'{"sides": [{"players": ["x"]}, {"players": ["\\ud800"]}]}',
        b'{"sides": [{"players": ["x"]}, {"players": ["y"]}], "by": "somebody"}',
    ],
    ids=range(7),
)
def test_a_bad_body_writes_nothing(server, body):
    assert refused(server.write.post("/api/matches", content=body)) == (422, "invalid")
    assert refused(server.write.post("/api/matches/batch", content=b'{"matches": [%s]}' % body)) == (422, "invalid")
    with RatingLedger.open(server.path) as ledger:
        assert not ledger.knows("x")


def test_sizes_have_limits(server):
    assert refused(server.write.post("/api/matches", content=b" " * 4_000_001)) == (413, "too_large")
    assert refused(server.anyone.post("/api/predict", content=iter([b" " * 40_000] * 2))) == (413, "too_large")
    many = {"matches": [duel(None, "x", "y")] * 1001}
    assert refused(server.write.post("/api/matches/batch", json=many)) == (422, "invalid")


def test_unknown_routes_are_refused_in_json(club):
    assert refused(club.anyone.get("/api/docs")) == (404, "not_found")
    assert refused(club.anyone.post("/api/tune")) == (404, "not_found")
    assert refused(club.anyone.delete("/api/matches")) == (405, "wrong_method")


def test_the_schema_and_the_manual_name_the_same_routes(club):
    schema = club.anyone.get("/openapi.json").json()
    post = schema["paths"]["/api/matches"]["post"]
    assert post["requestBody"]["content"]["application/json"]["schema"]["$ref"].endswith("/MatchEntry")
    assert {"200", "201"} <= post["responses"].keys() and post["security"]
    assert {"player", "as_of"} <= {p["name"] for p in schema["paths"]["/api/rating"]["get"]["parameters"]}
    manual = (Path(__file__).parents[3] / "docs" / "server.md").read_text("utf-8")
    assert set(re.findall(r"/api/[a-z/-]*[a-z]", manual)) == set(schema["paths"])
