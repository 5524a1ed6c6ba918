import asyncio
import pickle
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import orjson
import pytest
from rating_ledger.cli.web import closing as closer
from rating_ledger.cli.web.access import Role, Visitor
from rating_ledger.cli.web.api.matches import Post, record_together
from rating_ledger.cli.web.api.ratings import read_together
from rating_ledger.cli.web.errors import STATUS
from rating_ledger.cli.web.workers import kinds
from rating_ledger.cli.web.workers.jobs import calling
from rating_ledger.cli.web.workers.lanes import Lane
from rating_ledger.cli.web.workers.main import OpenLedger, outcomes_of
from rating_ledger.projections import LedgerError, RatingLedger


def match(number):
    return {"id": f"r{number}", "sides": [{"players": [f"a{number % 7}"]}, {"players": [f"b{number % 5}"]}]}


def post(body):
    return record_together, Post(orjson.dumps(body), "write token")


def lookup(player, **options):
    return read_together, (player, tuple(options.items()))


def reply(outcome):
    """An outcome's status and body."""
    if isinstance(outcome, LedgerError):
        return STATUS[outcome.code], outcome.message.encode()
    return outcome if isinstance(outcome, tuple) else (200, outcome)


def answer_all(ledger, jobs):
    return [reply(outcome) for outcome in outcomes_of(ledger, jobs)]


async def ask(lane, role):
    try:
        return reply(await lane.run(Visitor(role, "loopback"), calling(RatingLedger.pools)))
    except LedgerError as error:
        return reply(error)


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
    queries = [lookup("bo"), lookup("bo", pool="other"), lookup("ann"), lookup("bo")]
    for extra, refusals in (([], []), ([lookup("nobody"), lookup("bo", as_of="soon")], [404, 422])):
        replies = answer_all(ledger, queries + extra)
        assert [orjson.loads(body)["rating"] for _, body in replies[:4]] == pytest.approx([1484, 1505, 1516, 1484])
        assert [status for status, _ in replies[4:]] == refusals


def test_a_worker_hands_back_what_it_has_no_time_for(new):
    ledger = new()
    ledger.record(["ann", "bo"])
    with closing(OpenLedger(ledger.path)) as worker:
        assert len(worker.do([lookup("nobody")] * 5, time_slice=0)) == 1
        assert len(worker.do([lookup("nobody")] * 5, time_slice=None)) == 5


def test_one_post_that_breaks_the_commit_fails_alone(new, monkeypatch):
    ledger, record_entries = new(mode="live"), RatingLedger.record_entries

    def faulty(self, entries, **options):
        recorded = record_entries(self, entries, **options)
        if any(entry.id == "r2" for entry in entries):
            raise ZeroDivisionError("SECRET")
        return recorded

    monkeypatch.setattr(RatingLedger, "record_entries", faulty)
    replies = answer_all(ledger, [post(match(number)) for number in (1, 2, 3)])
    assert [status for status, _ in replies] == [201, 500, 201]
    assert b"SECRET" not in replies[1][1]
    assert recorded(ledger.path) == ["r1", "r3"]


def test_a_lane_bounds_its_queue_serves_tokens_first_and_outlives_its_worker(new):
    path = new().path

    async def scenario():
        lane, order = Lane(path, kinds.SLOW._replace(workers=1, anonymous=3)), []
        asked = [asyncio.create_task(ask(lane, role)) for role in [Role.ANYONE] * 4 + [Role.WRITER]]
        for number, future in enumerate(asked):
            future.add_done_callback(lambda _, number=number: order.append(number))
        serving = asyncio.create_task(lane.serve())
        assert [status for status, _ in await asyncio.gather(*asked)] == [200, 200, 200, 503, 200]
        assert order == [3, 4, 0, 1, 2]
        kind, lane.kind = lane.kind, lane.kind._replace(time_limit=0)
        status, body = await ask(lane, Role.ANYONE)
        assert status == 503 and b"took more than" in body
        lane.kind = kind
        assert (await ask(lane, Role.ANYONE))[0] == 200
        lane.workers[0].process.kill()
        assert (await ask(lane, Role.ANYONE))[0] == 503
        assert (await ask(lane, Role.ANYONE))[0] == 200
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
        async def run(self, visitor, job):
            function, _, options = pickle.loads(job[1])
            if function is RatingLedger.close_periods:
                writes.append(options["pool"])
            assert visitor.role == Role.ADMIN
            return next(outcomes_of(ledger, [job]))

    for _ in range(2):
        with pytest.raises(TimeoutError):
            asyncio.run(asyncio.wait_for(closer.keep_closed(Direct(), Direct()), 0.05))
    assert writes == ["behind"]
    assert ledger.rating("ann", pool="behind").matches == 1
