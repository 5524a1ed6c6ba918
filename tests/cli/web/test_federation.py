"""The API for tournaments, members and disputes, and what it keeps from visitors."""


def post(client, route, status=200, key=None, **body):
    response = client.post(f"/api/{route}", json=body, headers={"Idempotency-Key": key} if key else {})
    assert response.status_code == status, response.text
    return response.json()


def play(server, *players, status=201, **match):
    return post(server.write, "matches", status, sides=[{"players": [player]} for player in players], **match)


def test_a_key_matches_exactly_unless_the_request_says_that_it_was_typed(server):
    play(server, "1001", "aB3x", names={"1001": "2002"})
    post(server.admin, "annul", 404, player="2002", reason="Cheating")
    post(server.admin, "erase", 404, player="Ab3X")
    assert server.anyone.get("/api/rating?player=2002").status_code == 404
    assert server.anyone.get("/api/rating?player=2002&typed=true").json()["player"] == "1001"
    lobby = server.anyone.get("/api/ratings?player=1001&player=2002").json()["players"]
    assert [(each["player"], each["newcomer"]) for each in lobby] == [("1001", False), ("2002", True)]


def test_any_write_with_an_idempotency_key_is_made_once(server):
    first, again = (play(server, "once-a", "once-b", status=status, key="post-1") for status in (201, 200))
    assert first == again
    adjusted = [post(server.admin, "adjust", key="fine-1", player="once-a", points=-10, reason="A fine") for _ in "12"]
    assert adjusted[0] == adjusted[1] and server.event == adjusted[0]["event"]
    post(server.admin, "adjust", 409, key="fine-1", player="once-a", points=-20, reason="A fine")
    erased = [post(server.admin, "erase", key="erase-1", player="once-b") for _ in "12"]
    assert erased[0] == erased[1]


def test_a_match_a_players_corrections_and_namesakes_can_be_looked_up(server):
    play(server, "twin-1", "twin-2", id="twins", names={"twin-1": "Kim Lee", "twin-2": "Kim Lee"})
    found = server.anyone.get("/api/namesakes?name=kim lee").json()["players"]
    assert [who["player"] for who in found] == ["twin-1", "twin-2"]
    report = server.anyone.get("/api/match?match=twins").json()
    assert [round(each["change"]) for each in report["players"]] == [162, -162]
    void = post(server.admin, "void", match="twins", reason="Never played")["event"]
    assert [each["event"] for each in server.anyone.get("/api/corrections?player=twin-2").json()["events"]] == [void]


def test_the_feed_follows_a_correction(server):
    post(server.admin, "pools", pool="fed", settings={"mode": "live"})
    play(server, "fed-a", "fed-b", pool="fed", id="f1")
    page = server.anyone.get("/api/changes?pool=fed&after=0").json()
    assert [each["player"] for each in page["players"]] == ["fed-a", "fed-b"]
    after = {"pool": "fed", "after": page["next"]}
    assert server.anyone.get("/api/changes", params=after).json()["players"] == []
    post(server.admin, "void", pool="fed", match="f1", reason="The host crashed")
    assert [each["listed"] for each in server.anyone.get("/api/changes", params=after).json()["players"]] == [False] * 2


def test_a_tournament_is_reported_and_withdrawn(server):
    play(server, "cup-a", "cup-b", tournament="Web Cup")
    assert server.anyone.get("/api/tournament?name=web cup").json()["players"][0]["score"] == 1
    withdrawal = post(server.admin, "void", tournament="Web Cup", reason="Not rated")
    assert server.anyone.get("/api/tournaments?search=Web").json()["tournaments"][0]["withdrawn"] == withdrawal["event"]


def test_only_the_admin_token_sees_private_fields_or_filters_by_them(server):
    play(server, "mem-a", "mem-b")
    post(server.admin, "member", player="mem-a", set={"town": "SECRET", "team": "Reds"})
    post(server.admin, "fields", public=["team"])
    post(server.admin, "category", name="Locals", where=["town=SECRET"])
    for client in (server.anyone, server.write):
        assert client.get("/api/leaderboard?where=town=SECRET").status_code == 404
        assert client.get("/api/members").status_code in (401, 403)
        routes = ["leaderboard?category=Locals", "leaderboard?where=team=Reds", "member?player=mem-a"]
        for route in [*routes, "categories", "fields", "events"]:
            text = client.get(f"/api/{route}").raise_for_status().text
            assert "SECRET" not in text and "town" not in text and ("Reds" in text) == (route in routes)
    assert server.admin.get("/api/leaderboard?where=town=SECRET").json()["total"] == 1
    assert server.admin.get("/api/members?where=team=Reds").json()["members"][0]["fields"]["town"] == "SECRET"


def test_a_member_disputes_a_match_and_only_officers_read_why(server):
    play(server, "dis-a", "dis-b", id="disputed")
    raised = post(server.write, "dispute", match="disputed", note="SECRET note")["event"]
    assert "SECRET" not in server.write.get("/api/disputes").text + server.anyone.get("/api/events").text
    assert server.admin.get("/api/disputes?match=disputed").json()["disputes"][0]["note"] == "SECRET note"
    post(server.admin, "resolve", dispute=raised, dismiss=True, reason="It was right")
    assert server.anyone.get("/api/matches?player=dis-a").json()["matches"][0]["dispute"] == "dismissed"
