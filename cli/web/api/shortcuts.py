"""A shorter way to the busiest routes.

FastAPI's routing and its solving of dependencies cost more than reading a rating does. These skip that, and use the
same checks, models and jobs as the ordinary routes. Without them the server answers alike, but more slowly.
"""

from fastapi import Request, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ..dependencies import quick_reader, slow_reader, writer
from ..guards import require
from . import matches, ratings
from .routers import ROUTES
from .routing import validated


async def _record(request: Request, _: dict[str, str]) -> Response:
    return await matches.send_to_writer(await request.body(), await writer(request))


async def _record_batch(request: Request, _: dict[str, str]) -> Response:
    return await matches.send_to_writer(await request.body(), await writer(request), is_batch=True)


async def _rating(request: Request, query: dict[str, str]) -> Response:
    one_player = validated(ratings.RatingQuery, query, "query")
    return await ratings.rating(one_player, await quick_reader(request), await slow_reader(request))


_SHORTCUTS = {
    (ROUTES[name].method, ROUTES[name].path): (ROUTES[name], shortcut)
    for name, shortcut in {"record": _record, "record_batch": _record_batch, "rating": _rating}.items()
}


class Shortcuts:
    """ASGI middleware. The gate, which stands outside it, turns what it raises into a refusal."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        found = _SHORTCUTS.get((scope["method"], scope["path"])) if scope["type"] == "http" else None
        if found is None:
            return await self._app(scope, receive, send)
        route, shortcut = found
        scope["route"] = route
        request = Request(scope, receive)
        require(request, route.role)
        response = await shortcut(request, route.checked_query(request))
        await response(scope, receive, send)
