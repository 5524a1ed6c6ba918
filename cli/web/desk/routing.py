"""What holds for every route of the desk: who may use it, and that its forms were sent from its own pages."""

import hmac
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import MultiDict
from starlette.exceptions import HTTPException

from ..access import Role, Tokens
from ..errors import ForbiddenError, ReadOnlyError, TooLargeError
from ..guards import GuardedRoute, Requires
from .screens import Screen
from .sessions import LapsedError, Session
from .uploads import TOO_LARGE


def desk_router(role: Role) -> APIRouter:
    needs = [Depends(Requires(role))] if role > Role.ANYONE else []
    return APIRouter(route_class=DeskRoute, dependencies=needs, include_in_schema=False)


def session_of(request: Request) -> Session | None:
    """Whom the gate found to be signed in."""
    return request.scope["signed_in"]


class DeskRoute(GuardedRoute):
    async def prepare(self, request: Request) -> Request:
        tokens: Tokens = request.app.state.tokens
        if tokens.read_only:
            raise ReadOnlyError("This site only shows the ratings. Nobody can sign in or change anything here.")
        if request.method == "POST" and request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            raise ForbiddenError("That form was sent from another site, so nothing was done.")
        if self.role == Role.ANYONE:
            return request
        session = session_of(request)
        if session is None or session.role < self.role:
            wanted = f"{self.path.removeprefix('/')}?{request.url.query}".removesuffix("?")
            query = {"next": wanted} if request.method == "GET" else {"lapsed": "yes"}
            query["needs"] = self.role.name.lower()
            raise HTTPException(303, "Sign in first.", {"location": f"./sign-in?{urlencode(query)}"})
        if request.method == "POST":
            await check_form(request, session)
        return request

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_or_sign_out(request: Request) -> Response:
            try:
                return await handle(request)
            except LapsedError:
                request.app.state.sessions.end(session_of(request))
                return RedirectResponse("./sign-in?lapsed=yes", 303)

        return handle_or_sign_out


async def check_form(request: Request, session: Session) -> None:
    try:
        form = await request.form(max_files=1, max_fields=25_000)
    except HTTPException as error:
        if error.status_code == 413:
            raise TooLargeError(TOO_LARGE) from None
        raise
    if not hmac.compare_digest(str(form.get("secret")).encode(), session.secret.encode()):
        await form.close()
        raise ForbiddenError("That form is from an earlier sign-in, so nothing was done. Open its page again.")


async def _screen(request: Request) -> AsyncIterator[Screen]:
    async with request.form() as form:
        given = MultiDict(request.query_params.multi_items())
        given.update([(name, value) for name, value in form.multi_items() if isinstance(value, str)])
        yield Screen(session_of(request), given)


CurrentScreen = Annotated[Screen, Depends(_screen)]
