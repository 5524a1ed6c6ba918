"""Routes that need a token: give them or their router `dependencies=[Depends(Requires(Role.ADMIN))]`."""

from collections.abc import Callable, Coroutine
from functools import cached_property
from typing import Any

from fastapi import Request, Response, params
from fastapi.requests import HTTPConnection
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from .access import Role, Tokens, Visitor


def visitor_of(request: HTTPConnection) -> Visitor:
    """Whom the gate found the request to be from."""
    return request.scope["visitor"]


def require(request: HTTPConnection, needed: Role) -> None:
    role = visitor_of(request).role
    if role < needed:
        tokens: Tokens = request.app.state.tokens
        raise tokens.refusal(role, needed)


class Requires(HTTPBearer):
    """A dependency that refuses lower roles, and marks the route in the schema as needing a token."""

    def __init__(self, role: Role) -> None:
        super().__init__(scheme_name="HTTPBearer")
        self.role = role

    async def __call__(self, request: HTTPConnection) -> None:
        require(request, self.role)


class GuardedRoute(APIRoute):
    """Checks the role before the body is read. Left alone, FastAPI reads it before it runs any dependency."""

    @cached_property
    def role(self) -> Role:
        calls = [depends.dependency for depends in self.dependencies if isinstance(depends, params.Depends)]
        return max((call.role for call in calls if isinstance(call, Requires)), default=Role.ANYONE)

    async def prepare(self, request: Request) -> Request:
        """Refuse the request, or return it as FastAPI should see it."""
        require(request, self.role)
        return request

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def prepare_and_handle(request: Request) -> Response:
            return await handle(await self.prepare(request))

        return prepare_and_handle
