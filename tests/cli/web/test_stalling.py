"""No visitor can stall the server. Here visitors are told apart as a proxy tells them, by X-Forwarded-For."""

import asyncio
import re
import sys
import time
from contextlib import ExitStack, suppress

import pytest
from rating_ledger.cli.web.access import Role, Visitor
from rating_ledger.cli.web.workers.queue import Queue, Ticket

DUEL = {"sides": [{"players": ["ann"]}, {"players": ["bo"]}]}
PREDICT = b"POST /api/predict HTTP/1.1\r\nHost: localhost\r\n"


def get(target, visitor="192.0.2.1"):
    return f"GET {target} HTTP/1.1\r\nHost: localhost\r\nX-Forwarded-For: {visitor}\r\n\r\n".encode()


def begun(server, name):
    """How many times the held job of this name has begun."""
    file = server.path.with_name(f"{name}.begun")
    return len(file.read_text().split()) if file.exists() else 0


def until_closed(connection):
    """How many bytes came before the server closed the connection."""
    total = 0
    with suppress(ConnectionError):
        while data := connection.recv(1 << 20):
            total += len(data)
    return total


def test_one_visitors_slow_reads_leave_a_worker_for_others_and_go_when_they_go(extended, eventually):
    starts = extended.metric("rating_ledger_worker_starts_total", lane="slow")
    with ExitStack() as connections:
        for _ in range(32):
            connections.enter_context(extended.connect(get("/api/test/hold?name=greedy")))
        eventually(lambda: begun(extended, "greedy") and extended.metric("rating_ledger_jobs", lane="slow") == 32)
        too_many = extended.anyone.get("/", headers={"X-Forwarded-For": "192.0.2.1"})
        assert (too_many.status_code, too_many.headers["retry-after"]) == (503, "1")
        assert "Too many requests are waiting" in too_many.text
        assert extended.anyone.get("/").status_code == 200
        assert extended.write.post("/api/matches", json=DUEL).status_code == 201
    # The job never ends by itself, so its visitor is served again only if it was stopped and the others dropped.
    eventually(lambda: extended.metric("rating_ledger_jobs", lane="slow") == 0)
    assert extended.anyone.get("/", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 200
    assert begun(extended, "greedy") == 1
    assert extended.metric("rating_ledger_worker_starts_total", lane="slow") == starts + 1
    assert extended.metric("rating_ledger_request_seconds_count", route="/api/test/hold", status="499") == 32


def test_a_client_that_waits_is_answered_however_long_it_takes(extended, eventually):
    with extended.connect(get("/api/test/hold?name=patient")) as connection:
        eventually(lambda: extended.metric("rating_ledger_busy_seconds", lane="slow") > 2.2)
        extended.path.with_name("patient.end").touch()
        assert connection.recv(12) == b"HTTP/1.1 200"


def test_a_whole_post_is_recorded_though_its_client_leaves(extended, eventually):
    body = b'{"sides": [{"players": ["left"]}, {"players": ["early"]}]}'
    token = extended.write.headers["authorization"].encode()
    head = b"POST /api/matches HTTP/1.1\r\nHost: localhost\r\nAuthorization: %s\r\n" % token
    head += b"Content-Length: %d\r\n\r\n" % len(body)
    extended.connect(head + body).close()
    eventually(lambda: extended.anyone.get("/api/rating?player=left").status_code == 200)


def test_requests_sent_ahead_are_answered_and_an_idle_connection_is_closed(extended):
    with extended.connect(get("/api/checkpoint") + get("/api/rating?player=ann") + get("/api/x")) as connection:
        answers = connection.makefile("rb").read()
    assert re.findall(rb"HTTP/1.1 (\d+)", answers) == [b"200", b"200", b"404"]


def test_a_client_that_asks_before_it_sends_its_body_is_told_to_go_on(extended):
    with extended.connect(PREDICT + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n") as asking:
        assert asking.recv(12) == b"HTTP/1.1 100"


def test_unfinished_requests_are_closed(extended):
    half_body = PREDICT + b'Content-Length: 100\r\n\r\n{"sides"'
    connections = [extended.connect(data) for data in (b"", b"GET / HTTP/1.1\r\nHo", half_body)]
    for connection in connections:
        with connection:
            assert until_closed(connection) == 0
    assert "ClientDisconnect" not in extended.log.read_text()


@pytest.mark.parametrize("start", [b"GET / HTTP/1.1\r\nX: ", PREDICT + b"Content-Length: 999\r\n\r\n"])
def test_a_trickle_does_not_keep_a_connection_open(extended, start):
    with extended.connect(start) as connection, pytest.raises(ConnectionError):
        for _ in range(600):
            connection.sendall(b" ")
            time.sleep(0.05)


def test_an_answer_that_is_not_read_is_given_up(extended):
    with extended.connect(get("/test/large")) as connection, pytest.raises(ConnectionError):
        for _ in range(90):
            connection.sendall(get("/api/checkpoint"))
            time.sleep(0.3)


@pytest.mark.parametrize("data", [b"GET / HTTP/1.1\r\nX: " + b"x" * 1_000_000, get("/") * 2000], ids=["head", "many"])
def test_a_connection_cannot_fill_the_memory(club, data):
    with suppress(ConnectionError), club.connect(data) as connection:
        connection.settimeout(10)  # less than the server would wait
        assert until_closed(connection) == 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on open files to lower")
def test_half_sent_requests_make_room_for_a_post(new, serving):
    few_files = (
        "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))\n"
        "from rating_ledger.cli.web.connections import Connection; Connection.seconds = 600"
    )
    with serving(new(mode="live").path, before=few_files) as server, ExitStack() as connections:
        assert server.anyone.get("/api/health").status_code == 200
        for _ in range(200):
            connections.enter_context(server.connect(b"POST /api/matches HTTP/1.1\r\nHo"))
        assert server.write.post("/api/matches", json=DUEL).status_code == 201


def test_visitors_take_turns():
    async def scenario():
        queue = Queue(most_anonymous=10)
        for name in ["a1", "a2", "a3", "a4", "b1", "b2", "T1"]:
            visitor = Visitor(Role.WRITER if name.isupper() else Role.ANYONE, name[0])
            queue.add(Ticket(visitor, name, asyncio.Future()))
        first = queue.begin_turn(5)
        assert [ticket.job for ticket in first] == ["T1", "a1", "b1", "a2", "b2"]
        assert queue.begin_turn(5) == []
        queue.end_turn(first, done=2)
        assert [ticket.job for ticket in queue.begin_turn(9)] == ["b1", "a2", "b2", "a3", "a4"]

    asyncio.run(scenario())
