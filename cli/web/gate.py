"""What is done for every request, whatever its route: the host, the visitor, sizes, headers and the last resort."""

import base64
import hashlib
import time

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect, cookie_parser
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..pages.rendering import stylesheet
from .access import Role, Tokens, Visitor, network_of, rebound
from .desk.screens import sign_in_script
from .desk.sessions import COOKIE, Sessions
from .desk.uploads import MOST_UPLOAD
from .errors import TooLargeError, WrongHostError
from .metrics import Metrics
from .refusals import is_api, refusal

MOST_BODY = 4_000_000  # bytes
MOST_ANONYMOUS = 64_000  # bytes of a query, or of a body without a token
CLIENT_LEFT = 499  # the status under which the metrics count a request that got no answer, as nginx does

_STYLE, _SCRIPT = (
    base64.b64encode(hashlib.sha256(text.encode()).digest()) for text in (stylesheet(), sign_in_script())
)
_NO_SNIFFING, _NO_STORING = (b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")
_API_HEADERS = [_NO_SNIFFING, _NO_STORING]
_PAGE_HEADERS = [
    _NO_SNIFFING,
    (b"referrer-policy", b"no-referrer"),
    (
        b"content-security-policy",
        b"default-src 'none'; style-src 'sha256-%s'; script-src 'sha256-%s'; img-src data:; form-action 'self'; "
        b"base-uri 'none'; frame-ancestors 'none'" % (_STYLE, _SCRIPT),
    ),
]


class Gate:
    """ASGI middleware. `loopback_port` is the server's port, if only this machine can reach it."""

    def __init__(
        self, app: ASGIApp, tokens: Tokens, sessions: Sessions, metrics: Metrics, loopback_port: int | None
    ) -> None:
        self._sessions = sessions
        self._app, self._tokens, self._metrics, self._loopback_port = app, tokens, metrics, loopback_port

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = time.perf_counter(), CLIENT_LEFT

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_headers_for(scope)]
            await send(message)

        try:
            await self._app(scope, self._admit(scope, receive), send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            if status != CLIENT_LEFT:  # the response has begun, so only breaking it off can tell the client
                raise
            response = await refusal(Request(scope), error)
            await response(scope, receive, send_with_headers)
        finally:
            self._metrics.count_request(scope, status, time.perf_counter() - start)

    def _admit(self, scope: Scope, receive: Receive) -> Receive:
        """Note who is asking, and return a `receive` that holds them to their limit."""
        headers: dict[bytes, bytes] = dict(scope["headers"])
        if self._loopback_port and rebound(headers.get(b"host", b""), self._loopback_port):
            raise WrongHostError("Ask for localhost or 127.0.0.1, or use a proxy on another port.")
        if len(scope["query_string"]) > MOST_ANONYMOUS:
            raise TooLargeError(f"A query may have {MOST_ANONYMOUS:,} bytes. Send less at once.")
        network = network_of(scope["client"][0] if scope.get("client") else "")
        visitor = scope["visitor"] = Visitor(self._role(scope, headers, network), network)
        most = MOST_BODY if visitor.has_token else MOST_ANONYMOUS
        if visitor.role == Role.ADMIN and scope["path"] == "/upload":
            most = MOST_UPLOAD
        return _limited(receive, int(headers.get(b"content-length", 0)), most)

    def _role(self, scope: Scope, headers: dict[bytes, bytes], network: str) -> Role:
        """The API goes by the token, and the pages by the cookie, which a browser sends without being asked to."""
        if is_api(scope):
            return self._tokens.role(headers.get(b"authorization", b""), network)
        cookie = cookie_parser(headers.get(b"cookie", b"").decode("latin-1")).get(COOKIE)
        session = scope["signed_in"] = self._sessions.read(cookie) if cookie else None
        return session.role if session else Role.ANYONE


def _headers_for(scope: Scope) -> list[tuple[bytes, bytes]]:
    if is_api(scope):
        return _API_HEADERS
    # A browser can go back to the answer to a form only if it may keep it. This one's answers hold nothing private.
    kept = (scope["method"], scope["path"]) == ("POST", "/enter")
    return [*_PAGE_HEADERS, (b"cache-control", b"private, no-cache") if kept else _NO_STORING]


def _limited(receive: Receive, announced: int, most: int) -> Receive:
    """The size is checked only once a route reads the body, so that a missing token is the first thing reported."""
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        if announced <= most:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= most:
                return message
        # While FastAPI reads a body, it turns any other kind of exception into "error parsing the body".
        raise HTTPException(413, f"A request may have {most:,} bytes. Send less at once.")

    return receive_within_limit
