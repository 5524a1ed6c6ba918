"""Limits on connections. uvicorn alone waits for ever for a request that is never finished, or an answer never read."""

import asyncio
import sys
from contextlib import suppress
from typing import Any, ClassVar, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MOST_CONNECTIONS = 10_000
MOST_HEAD = 128_000  # bytes of a request's first line and headers
MOST_PIPELINED = 100  # requests sent on one connection ahead of their answers
SLOWEST_BODY = 16_000  # bytes a second


def allow_many_connections() -> int:
    """Raise the limit on open files, which is often only 1,024, and return how many connections it has room for."""
    if sys.platform == "win32":
        return MOST_CONNECTIONS
    import resource

    wanted = MOST_CONNECTIONS * 4 // 3
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return MOST_CONNECTIONS
    with suppress(ValueError, OSError):  # macOS has a further limit that it does not report
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (wanted if hard == resource.RLIM_INFINITY else min(wanted, hard), hard)
        )
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0] * 3 // 4


class JoinedWrites:
    """Stands in for a transport, and sends an answer's head together with its body.

    uvicorn writes them apart, and the second system call is a fifth of the server's time for a rating.
    """

    def __init__(self, transport: asyncio.Transport, loop: asyncio.AbstractEventLoop) -> None:
        self._transport, self._loop = transport, loop
        self._held = b""
        self.is_closing = transport.is_closing

    def write(self, data: bytes) -> None:
        if self._held:
            self._held += data
            self._flush()
        else:
            self._held = data
            self._loop.call_soon(self._flush)  # in case no body follows

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        if self._held and not self._transport.is_closing():
            self._transport.write(self._held)
        self._held = b""


class Connection(HttpToolsProtocol):
    """Has a deadline whenever it is the client's turn, to send a request or to read an answer."""

    seconds: ClassVar[float] = 15
    most: ClassVar[int] = MOST_CONNECTIONS
    _deadlines: ClassVar[dict["Connection", float]] = {}  # the connection that has kept us waiting longest is first

    def connection_made(self, transport: asyncio.Transport) -> None:
        super().connection_made(transport)
        self._joined = cast(asyncio.Transport, JoinedWrites(transport, self.loop))
        self._head_bytes = 0
        self._wait_for_client()
        self._timer = self.loop.call_later(self.seconds, self._check_deadline)
        # Making room, and not turning the newcomer away, keeps idle connections from shutting out real requests.
        if len(self.connections) > self.most:
            next(iter(self._deadlines))._drop()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        self._deadlines.pop(self, None)
        super().connection_lost(exc)

    def data_received(self, data: Any) -> None:
        self._head_bytes += len(data)  # until the parser finds that they hold the end of a head, or a body
        super().data_received(data)
        if self._head_bytes > MOST_HEAD or len(self.pipeline) > MOST_PIPELINED:
            self._drop()

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        super().on_headers_complete()
        self.cycle.transport = self._joined

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        if self in self._deadlines and not self.cycle.response_complete:
            self._deadlines[self] += len(body) / SLOWEST_BODY
        super().on_body(body)

    def on_message_complete(self) -> None:
        super().on_message_complete()
        earlier_answer_unread = self.transport.get_write_buffer_size() > 0
        if not self.cycle.response_complete and not earlier_answer_unread:
            self._deadlines.pop(self, None)

    def on_response_complete(self) -> None:
        if self.pipeline or self.transport.is_closing():
            super().on_response_complete()
        else:  # the same, less uvicorn's timer for idle connections, which our deadline stands in for
            self.flow.resume_reading()
        if self in self.connections:
            self._wait_for_client()

    def _wait_for_client(self) -> None:
        self._deadlines.pop(self, None)
        self._deadlines[self] = self.loop.time() + self.seconds

    def _check_deadline(self) -> None:
        """One timer looks in from time to time, which costs less than a new timer for each request."""
        left = self._deadlines[self] - self.loop.time() if self in self._deadlines else self.seconds
        if left > 0:
            self._timer = self.loop.call_later(min(left, self.seconds), self._check_deadline)
        else:
            self._drop()

    def _drop(self) -> None:
        self._deadlines.pop(self, None)
        self.transport.abort()
