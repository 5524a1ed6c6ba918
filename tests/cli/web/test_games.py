"""A game's back end, over HTTP: parties, leavers, bans, seasons, and a file that changes under the server."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from pytest import approx
from rating_ledger.projections import RatingLedger

WHY = {"reason": "test"}
MARCH_2 = 1_772_409_600  # 2026-03-02T00:00Z


def match(*sides, **rest):
    return {"sides": [{"players": side if isinstance(side, list) else [side]} for side in sides], **rest}


class Game:
    """A live pool of its own on the shared server."""

    def __init__(self, server, pool):
        self.server, self.pool = server, pool
        self.post("pools", settings={"mode": "live"})

    def post(self, route, **body):
        response = self.server.admin.post(f"/api/{route}", json={"pool": self.pool, **body})
        assert response.is_success, response.text
        return response.json()

    def get(self, route, **query):
        response = self.server.anyone.get(f"/api/{route}", params={"pool": self.pool, **query})
        assert response.is_success, response.text
        return response.json()

    def play(self, *sides, **rest):
        return self.post("matches", **match(*sides, **rest))

    def ratings(self):
        return {row["player"]: row["rating"] for row in self.get("leaderboard")["players"]}


@pytest.fixture
def game(server, request):
    return Game(server, request.node.name)


def test_a_party_stays_on_one_side_and_a_banned_player_is_not_seated(game):
    game.play([901, 902], [903, 904])
    game.play(905, 906)
    game.post("annul", player=905, **WHY)
    made = game.post("matchmake", players=[[901, 902], 905, 903, 904], size=4, teams=2)
    sides = [[each["player"] for each in side["players"]] for side in made["matches"][0]["sides"]]
    assert sorted(sides) == [["901", "902"], ["903", "904"]]  # on their own, the two winners would be parted
    assert [each["player"] for each in made["banned"]] == ["905"]
    assert game.play(905, 901)["status"] == "annulled"


def test_a_partys_members_count_toward_a_visitors_limit(server):
    queue = [[f"p{party}-{member}" for member in range(5)] for party in range(41)]
    assert server.anyone.post("/api/matchmake", json={"players": queue, "newcomers": True}).status_code == 403


def test_leavers_shares_and_weights_are_posted_and_amended(game, server):
    sides = [911, 912, 913], [914, 915]
    posted = game.play(*sides, id=1, at=MARCH_2, left=[912], shares={913: 0.5}, weight=0.5)
    change = {each["player"]: each["change"] for each in posted["players"]}
    assert change["912"] < 0 < change["913"] < change["911"]
    assert "left" in game.get("explain", player=912, match=1)["lines"][0]["text"]
    game.post("amend", match=1, left=[], shares={913: 0}, weight=1, **WHY)
    plain = Game(server, "without the absent player")
    plain.play([911, 912], [914, 915], at=MARCH_2)
    assert game.ratings() == approx(plain.ratings())


def test_everybody_whom_a_ban_moved_is_paged_with_their_refund(game, server):
    beaten = [match("cheat", f"beaten-{number}", pool=game.pool, at=MARCH_2) for number in range(1100)]
    for batch in (beaten[:1000], beaten[1000:]):
        answers = server.write.post("/api/matches/batch", json={"matches": batch}).json()["matches"]
    game.play("hero", "cheat", at=MARCH_2 + 1)
    ban = game.post("annul", player="cheat", keep_losses=True, **WHY)
    game.play("beaten-1099", "hero")  # what happens between the pages does not show in them
    span = {"from_known": ban["from_known"], "to_known": ban["event"], "limit": 1000}
    moves = [move for offset in (0, 1000) for move in game.get("diff", offset=offset, **span)["players"]]
    refunds = {move["player"]: move["change"] for move in moves}
    assert len(refunds) == len(moves) == ban["moved"] == 1102
    assert refunds["beaten-1099"] == approx(-answers[-1]["players"][1]["change"])
    assert game.get("rating", player="hero", known_at=ban["event"])["wins"] == 1


def test_a_late_result_says_whom_it_moved(game):
    game.play("late-a", "late-b", at=MARCH_2 + 3 * 86_400)
    late = game.play("late-a", "late-c", at=MARCH_2)
    assert (late["late"], late["moved"]) == (True, 3)


def test_a_season_counts_afresh_and_questions_take_unix_times(game):
    game.play(921, 922, at=MARCH_2)
    game.post("season", fraction=0.5, at=MARCH_2 + 100, **WHY)
    game.play(922, 921, at=MARCH_2 + 200)
    assert [game.get("rating", player=921, **query)["wins"] for query in ({}, {"since": "season"})] == [1, 0]
    assert game.get("rating", player=921, as_of=MARCH_2 + 50)["matches"] == 1
    assert game.post("predict", sides=[921, 922], as_of=MARCH_2 + 50)["as_of"].startswith("2026-03-02T00:00:50")


def test_accounts_that_shared_a_lobby_are_merged(game, server):
    game.play("main-account", "smurf", "bystander")
    merge = {"duplicate": "smurf", "into": "main-account", **WHY}
    refusal = server.admin.post("/api/merge", json=merge).json()
    remedy = refusal["remedies"][0]["requests"][0]["parameters"]
    assert server.admin.post("/api/merge", json=merge | remedy).status_code == 200
    assert game.ratings() == {}


def test_a_post_never_goes_to_a_ledger_that_was_deleted(serving, tmp_path):
    path, export = tmp_path / "game.db", tmp_path / "game.jsonl"
    RatingLedger.create(path, mode="live").close()
    with serving(path) as server:
        assert server.write.post("/api/matches", json=match("ann", "bo", id="exported")).status_code == 201
        with RatingLedger.open(path) as ledger:
            ledger.export(export)
        assert server.write.post("/api/matches", json=match("ann", "bo", id="deleted")).status_code == 201
        assert server.anyone.get("/api/rating?player=ann").json()["matches"] == 2
        for file in tmp_path.glob("game.db*"):
            file.unlink()
        assert server.write.post("/api/matches", json=match("ann", "bo", id="refused")).status_code == 503
        RatingLedger.restore(path, export).close()
        assert server.write.post("/api/matches", json=match("bo", "ann", id="new")).status_code == 201
        with RatingLedger.open(path) as ledger:
            ledger.export(later := tmp_path / "later.jsonl")
        for file in tmp_path.glob("game.db*"):  # again, with no request to tell the server that it has gone
            file.unlink()
        RatingLedger.restore(path, later).close()
        assert server.write.post("/api/matches", json=match("bo", "ann", id="newest")).status_code == 201
        assert server.anyone.get("/api/rating?player=ann").json()["losses"] == 2
    with RatingLedger.open(path) as ledger:
        assert [each.id for each in ledger.matches().matches] == ["newest", "new", "exported"]


def test_posts_go_on_while_an_erasure_waits_for_a_reader(new, serving, eventually):
    ledger = new(mode="live")
    ledger.record(["Zebedee", "bo"])
    with serving(ledger.path) as server, ThreadPoolExecutor() as threads:
        with closing(sqlite3.connect(ledger.path)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM texts").fetchall()
            erasing = threads.submit(server.admin.post, "/api/erase", json={"player": "Zebedee"})
            eventually(lambda: not ledger.knows("Zebedee"))
            for _ in range(5):
                assert server.write.post("/api/matches", json=match("ann", "bo"), timeout=20).status_code == 201
            assert not erasing.done()
        assert erasing.result().status_code == 200
        assert not any(b"Zebedee" in file.read_bytes() for file in ledger.path.parent.glob(f"{ledger.path.name}*"))
