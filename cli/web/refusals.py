"""From an exception to its response: JSON under /api, and a page everywhere else."""

from urllib.parse import quote

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException
from starlette.routing import Match
from starlette.types import Scope

from ...ledger.errors import LedgerError, NotFoundError
from .api import problems
from .errors import STATUS, ForbiddenError, TooLargeError, UnauthorizedError, WrongMethodError, code_of, public
from .site import sorry

_HEADERS = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "1"}}
_ERRORS = {401: UnauthorizedError, 403: ForbiddenError, 404: NotFoundError, 413: TooLargeError}


def is_api(scope: Scope) -> bool:
    path: str = scope["path"]
    return path.startswith("/api/") or path in ("/api", "/metrics", "/openapi.json")


async def refusal(request: Request, exception: Exception) -> Response:
    interface = problems if is_api(request.scope) else sorry
    headers: dict[str, str] = {}
    if isinstance(exception, RequestValidationError):
        error = interface.invalid(exception.errors())
    elif isinstance(exception, HTTPException):
        headers.update(exception.headers or {})
        if exception.status_code == 404 and "route" not in request.scope:
            if redirect := _without_trailing_slash(request):
                return redirect
            error = interface.no_such_route()
        elif exception.status_code == 405:
            error = WrongMethodError(f"This address does not take a {request.method} request.")
        else:
            error = _ERRORS.get(exception.status_code, LedgerError)(exception.detail)
    else:
        error = exception if isinstance(exception, LedgerError) else public(exception)
    status = exception.status_code if isinstance(exception, HTTPException) else STATUS[code_of(error)]
    return interface.response(request, error, status, headers | _HEADERS.get(status, {}))


def _without_trailing_slash(request: Request) -> Response | None:
    """Starlette's own redirect names the host and the whole path, which is wrong behind a proxy's prefix."""
    path: str = request.scope["path"]
    bare = path.rstrip("/")
    scope = {**request.scope, "path": bare}
    if bare == path or all(route.matches(scope)[0] == Match.NONE for route in request.app.routes):
        return None
    location = "../" * (len(path) - len(bare)) + quote(bare.rpartition("/")[2])
    query = request.scope["query_string"].decode("latin-1")
    return RedirectResponse(f"{location}?{query}" if query else location, 308)
