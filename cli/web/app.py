"""The ASGI application. It checks who is asking and hands the request to a lane; it never opens the ledger."""

import asyncio
import base64
import hashlib
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Response
from starlette import routing
from starlette.types import Receive, Scope, Send

from ..pages.rendering import stylesheet
from . import lanes
from .access import Tokens, rebound
from .catalogue import SERVED
from .closing import keep_closed
from .lanes import Lane
from .replies import ANYONE, Reply, refusal
from .route import Route

MOST_BODY = 4_000_000  # bytes
MOST_ANONYMOUS = 64_000  # bytes of a query, or of a body without a token

_STYLE = base64.b64encode(hashlib.sha256(stylesheet().encode()).digest())
_ALWAYS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]
_JSON = [(b"content-type", b"application/json"), *_ALWAYS]
_HTML = [
    (b"content-type", b"text/html; charset=utf-8"),
    (b"referrer-policy", b"no-referrer"),
    (
        b"content-security-policy",
        b"default-src 'none'; style-src 'sha256-%s'; img-src data:; form-action 'self'; base-uri 'none'; "
        b"frame-ancestors 'none'" % _STYLE,
    ),
    *_ALWAYS,
]
_BY_STATUS = {401: [(b"www-authenticate", b"Bearer")], 503: [(b"retry-after", b"1")]}


class Service:
    def __init__(self, path: Path, tokens: Tokens, loopback_port: int | None) -> None:
        self.tokens, self.loopback_port = tokens, loopback_port
        self.writing, self.quick, self.slow = (Lane(path, k) for k in (lanes.WRITING, lanes.QUICK, lanes.SLOW))

    @asynccontextmanager
    async def running(self, _: FastAPI) -> AsyncGenerator[None]:
        work = [self.quick.serve(), self.slow.serve()]
        if not self.tokens.read_only:
            work += self.writing.serve(), keep_closed(self.slow, self.writing)
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each) for each in work]
            yield
            for task in tasks:
                task.cancel()

    async def answer(self, route: Route, scope: Scope, receive: Receive) -> Reply:
        headers: dict[bytes, bytes] = dict(scope["headers"])
        if self.loopback_port and rebound(headers.get(b"host", b""), self.loopback_port):
            return refusal("wrong_host", "Ask for localhost or 127.0.0.1, or use a proxy on another port.")
        role = self.tokens.role(headers[b"authorization"]) if b"authorization" in headers else ANYONE
        if role is None or role < route.role:
            return self.tokens.refuse(role, route.role)
        given: bytes | None = scope["query_string"]
        most = MOST_BODY if role and route.method == "POST" else MOST_ANONYMOUS
        if route.method == "POST":
            if given:  # ignoring ?dry_run=true would be the worst answer
                return refusal("invalid", "A POST takes no query parameters. Put them in the JSON body.")
            given = await _body(receive, most) if int(headers.get(b"content-length", 0)) <= most else None
        if given is None or len(given) > most:
            return refusal("too_large", f"A request may have {most:,} bytes. Send less at once.")
        return await self._lane(route, given).ask((route.name, given, role))

    def _lane(self, route: Route, given: bytes) -> Lane:
        if route.writes:
            return self.writing
        names = (part.partition(b"=")[0] for part in given.split(b"&") if part)
        return self.quick if route.quick is not None and route.quick.issuperset(names) else self.slow


async def _body(receive: Receive, most: int) -> bytes | None:
    """None if it is too long, or the client left before its end."""
    body = bytearray()
    while len(body) <= most and (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if not message.get("more_body"):
            return bytes(body)
    return None


class Endpoint:
    """Plain ASGI, as the worker checks the request and writes the JSON, and neither need be done twice."""

    def __init__(self, service: Service, route: Route) -> None:
        self._service, self._route = service, route

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        status, body = await self._service.answer(self._route, scope, receive)
        headers = [*(_JSON if body.startswith(b"{") else _HTML), (b"content-length", b"%d" % len(body))]
        headers += _BY_STATUS.get(status, ())
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})


async def _no_route(request: Request, error: Exception) -> Response:
    code = "not_found" if getattr(error, "status_code", 404) == 404 else "wrong_method"
    status, body = refusal(code, "There is no such route. The pages are at /, and /openapi.json lists the API.")
    return Response(body, status, getattr(error, "headers", None), "application/json")


def create(path: Path, tokens: Tokens, *, loopback_port: int | None = None) -> FastAPI:
    """`loopback_port` is the port, if only this machine can reach it."""
    service = Service(path, tokens, loopback_port)
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        lifespan=service.running,
        exception_handlers={404: _no_route, 405: _no_route},
    )
    app.router.routes += [routing.Route(r.path, Endpoint(service, r), methods=[r.method]) for r in SERVED]
    return app
