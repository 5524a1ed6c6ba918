"""A shorter way to the two busiest routes.

FastAPI's routing and its solving of dependencies cost more than reading a rating does. These call the same route
functions with the same checks and models, and only skip that. Without them the server answers alike, but more slowly.
"""

from typing import Any, TypeVar

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.types import ASGIApp, Receive, Scope, Send

from ..dependencies import quick_reader, slow_reader, writer
from ..guards import require
from . import matches, ratings
from .models import OnePlayer
from .routers import ROUTES
from .routing import parse_body

M = TypeVar("M", bound=BaseModel)


async def _record(request: Request, _: dict[str, str]) -> Response:
    entry = _validated(matches.MatchEntry, parse_body(await request.body()), "body")
    return await matches.record(entry, await writer(request))


async def _rating(request: Request, query: dict[str, str]) -> Response:
    validated = _validated(OnePlayer, query, "query")
    return await ratings.rating(validated, await quick_reader(request), await slow_reader(request))


def _validated(model: type[M], given: Any, source: str) -> M:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        faults = [{**fault, "loc": (source, *fault["loc"])} for fault in error.errors()]
        raise RequestValidationError(faults) from None


_SHORTCUTS = {
    (route.method, route.path): (route, shortcut)
    for route, shortcut in [(ROUTES["record"], _record), (ROUTES["rating"], _rating)]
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
