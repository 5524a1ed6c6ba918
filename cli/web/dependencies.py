"""How a route reaches the ledger: it takes a `Reader` or a `Writer`, and hands it a function to run in a worker.

    @router.get("/pools")
    async def pools(reader: Reader) -> list[str]:
        return await reader.run(RatingLedger.pools)

The function is given the ledger first. It must be a method of RatingLedger or stand at the top level of a module, and
its arguments and result must be fit for pickling. A LedgerError that it raises is raised in the route.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Concatenate, ParamSpec, TypeVar

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from ...projections.facade import RatingLedger
from .access import Role, Visitor
from .api.answers import JsonResponse, answer_as_json, once_as_json
from .guards import require, visitor_of
from .workers.jobs import LaneJob, calling
from .workers.kinds import WRITING
from .workers.lanes import Lane, Lanes

P = ParamSpec("P")
T = TypeVar("T")


class Runner:
    """Runs functions of the ledger in one lane, on behalf of one request."""

    def __init__(self, request: Request, lane: Lane) -> None:
        self._request, self._lane = request, lane
        self.visitor = visitor_of(request)
        self.idempotency_key = request.headers.get("idempotency-key") if lane.kind is WRITING else None

    async def run(self, function: Callable[Concatenate[RatingLedger, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.run_job(calling(function, *args, **kwargs))

    async def json(
        self, function: Callable[Concatenate[RatingLedger, P], BaseModel], /, *args: P.args, **kwargs: P.kwargs
    ) -> Response:
        """The function's answer as a response. The worker writes the JSON, so a long one holds up nobody else."""
        if self.idempotency_key is not None:
            return JsonResponse(await self.run(once_as_json, self.idempotency_key, function, args, kwargs))
        return JsonResponse(await self.run(answer_as_json, function, args, kwargs))

    async def html(
        self, function: Callable[Concatenate[RatingLedger, P], str], /, *args: P.args, **kwargs: P.kwargs
    ) -> Response:
        return HTMLResponse(await self.run(function, *args, **kwargs))

    async def finish_erasing(self) -> None:
        """After `erase(wait=False)`. The wait for readers is made here, so that the writer can go on with posts."""
        await asyncio.to_thread(RatingLedger.finish_erasing, self._lane.path)

    async def run_job(self, job: LaneJob) -> Any:
        work = self._lane.run(self.visitor, job)
        if self._lane.kind.abandon_after is None:
            return await work
        return await _unless_client_leaves(self._request, work)


async def _unless_client_leaves(request: Request, work: Awaitable[T]) -> T:
    working, leaving = asyncio.ensure_future(work), asyncio.create_task(_client_leaves(request))
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if working.done():
            return working.result()
        await leaving
        raise ClientDisconnect
    finally:
        working.cancel()
        leaving.cancel()


async def _client_leaves(request: Request) -> None:
    """This discards any body that is still unread. FastAPI has read the body of a route that declares one."""
    while (await request.receive())["type"] != "http.disconnect":
        pass


def lanes_of(request: Request) -> Lanes:
    return request.scope["state"]["lanes"]  # as `request.state.lanes`, which is several times slower


# These are coroutines because FastAPI would call a plain function in a thread.


async def slow_reader(request: Request) -> Runner:
    return Runner(request, lanes_of(request).slow)


async def quick_reader(request: Request) -> Runner:
    return Runner(request, lanes_of(request).quick)


async def writer(request: Request) -> Runner:
    require(request, Role.WRITER)
    return Runner(request, lanes_of(request).writing)


async def _visitor(request: Request) -> Visitor:
    return visitor_of(request)


Reader = Annotated[Runner, Depends(slow_reader)]  # for pages and most questions; dropped if the client leaves
QuickReader = Annotated[Runner, Depends(quick_reader)]  # only for reads of a few milliseconds, whatever is asked
Writer = Annotated[Runner, Depends(writer)]  # the write is made even if the client leaves
CurrentVisitor = Annotated[Visitor, Depends(_visitor)]
