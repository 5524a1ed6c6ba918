import asyncio
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import orjson
import pytest
from rating_ledger.cli.web import closing as closer
from rating_ledger.cli.web import lanes
from rating_ledger.cli.web.replies import ADMIN, ANYONE, WRITER
from rating_ledger.cli.web.worker import answer_all
from rating_ledger.projections import RatingLedger


def match(number):
    return {"id": f"r{number}", "sides": [{"players": [f"a{number % 7}"]}, {"players": [f"b{number % 5}"]}]}


def post(body):
    return "POST /api/matches", orjson.dumps(body), WRITER


def recorded(path):
    with closing(sqlite3.connect(path)) as db:
        return [row[0] for row in db.execute("SELECT json_extract(payload, '$.id') FROM events WHERE type = 'match'")]


def test_each_match_counts_once_through_retries_and_a_kill(new, serving):
    path, matches = new(mode="live").path, 200
    twice = [number for number in range(matches) for _ in range(2)]  # so two clients race with each id
    answers, lock = [], threading.Lock()

    def send(server, number, kill_at=None):
        try:
            response = server.write.post("/api/matches", json=match(number))
        except httpx.TransportError:
            return
        with lock:
            answers.append((number, response.status_code, response.json()))
            if len(answers) == kill_at:
                server.process.kill()

    with serving(path) as server, ThreadPoolExecutor(16) as clients:
        list(clients.map(lambda number: send(server, number, kill_at=150), twice))
    before = len(answers)
    assert 150 <= before < len(twice)
    assert {f"r{number}" for number, _, _ in answers} <= set(recorded(path))
    with serving(path) as server, ThreadPoolExecutor(16) as clients:
        list(clients.map(lambda number: send(server, number), twice))
    assert len(answers) == before + len(twice)
    assert sorted(recorded(path)) == sorted(f"r{number}" for number in range(matches))
    for number in range(matches):
        statuses, bodies = zip(*((status, body) for n, status, body in answers if n == number), strict=True)
        assert set(statuses) <= {200, 201} and statuses.count(201) <= 1
        assert all(body == bodies[0] for body in bodies)
    with RatingLedger.open(path) as ledger:
        assert ledger.verify().ok
    assert "Traceback" not in server.log.read_text()


def test_posts_that_wait_together_share_a_commit_and_fail_alone(new):
    ledger, statements = new(mode="live"), []
    ledger._file.store.conn.set_trace_callback(statements.append)
    clash, twice = match(2) | {"id": "r1"}, {"sides": [{"players": ["new"]}] * 2}
    replies = answer_all(ledger, [post(body) for body in (match(1), match(1), clash, twice, {}, match(3))])
    assert [status for status, _ in replies] == [201, 200, 409, 422, 422, 201]
    assert statements.count("COMMIT") == 1
    assert recorded(ledger.path) == ["r1", "r3"]
    assert not ledger.knows("new") and ledger.verify().ok


def test_nobody_is_told_of_success_if_the_commit_fails(new, monkeypatch):
    def full(store):
        raise sqlite3.OperationalError("database or disk is full")

    ledger = new(mode="live")
    monkeypatch.setattr(type(ledger._file.store), "commit", full)
    replies = answer_all(ledger, [post(match(1)), post(match(1)), post(match(2))])
    assert [status for status, _ in replies] == [503] * 3
    assert ledger.path.name.encode() not in replies[0][1]
    assert recorded(ledger.path) == []


def test_ratings_read_together_go_to_those_who_asked(new):
    ledger = new(algorithm="elo", mode="live")
    ledger.add_pool("other", algorithm="elo", mode="live", k=10)
    ledger.record(["ann", "bo"])
    ledger.record(["bo", "ann"], pool="other")
    queries = [b"player=bo", b"player=bo&pool=other", b"player=ann", b"player=bo"]
    for extra, refusals in (([], []), ([b"player=nobody", b""], [404, 422])):
        replies = answer_all(ledger, [("GET /api/rating", query, ANYONE) for query in queries + extra])
        assert [orjson.loads(body)["rating"] for _, body in replies[:4]] == pytest.approx([1484, 1505, 1516, 1484])
        assert [status for status, _ in replies[4:]] == refusals


def test_a_lane_bounds_its_queue_serves_tokens_first_and_outlives_its_worker(new):
    path = new().path

    async def scenario():
        lane, order = lanes.Lane(path, lanes.SLOW._replace(anonymous=3)), []
        asked = [lane.ask(("GET /api/health", b"", role)) for role in [ANYONE] * 4 + [WRITER]]
        for number, future in enumerate(asked):
            future.add_done_callback(lambda _, number=number: order.append(number))
        serving = asyncio.create_task(lane.serve())
        assert [status for status, _ in await asyncio.gather(*asked)] == [200, 200, 200, 503, 200]
        assert order == [3, 4, 0, 1, 2]
        kind, lane._kind = lane._kind, lane._kind._replace(seconds=0)
        status, body = await lane.ask(("GET /", b"", ANYONE))
        assert status == 503 and b"took more than" in body
        lane._kind = kind
        assert (await lane.ask(("GET /api/health", b"", ANYONE)))[0] == 200
        lane._process.kill()
        assert (await lane.ask(("GET /api/health", b"", ANYONE)))[0] == 503
        serving.cancel()

    asyncio.run(scenario())


def test_closing_writes_only_when_a_period_has_ended(new):
    ledger, writes = new(period="year"), []
    ledger.record(["ann", "bo"], at="2020-05-05")
    ledger.record(["ann", "bo"])  # brings every close with it
    ledger.add_pool("empty")
    ledger.add_pool("by hand", period="manual")
    ledger.add_pool("behind", period="year")
    for pool in ("by hand", "behind"):
        ledger.record(["ann", "bo"], at="2020-05-05", pool=pool)

    class Direct:
        async def ask(self, job):
            if job[0].startswith("POST"):
                writes.append(orjson.loads(job[1])["pool"])
            assert job[2] == ADMIN
            return answer_all(ledger, [job])[0]

    for _ in range(2):
        with pytest.raises(TimeoutError):
            asyncio.run(asyncio.wait_for(closer.keep_closed(Direct(), Direct()), 0.05))
    assert writes == ["behind"]
    assert ledger.rating("ann", pool="behind").matches == 1
