"""The FastAPI application. It never opens the ledger: its routes hand their work to worker processes."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from ...ledger.errors import LedgerError
from . import metrics
from .access import Tokens
from .api import routers, schema
from .api.health import WriteCheck
from .api.shortcuts import Shortcuts
from .closing import keep_closed
from .desk import routers as desk
from .desk.sessions import Sessions
from .desk.uploads import Uploads
from .gate import Gate
from .refusals import refusal
from .site import pages
from .workers.lanes import Lanes


def create(path: Path, tokens: Tokens, *, loopback_port: int | None = None, address: str | None = None) -> FastAPI:
    """`loopback_port` is the port, if only this machine can reach it. `address` is where members find the site."""
    lanes, sessions = Lanes.of(path), Sessions(tokens, path.with_name(f"{path.stem}.sign-outs"))
    in_use = [lanes.quick, lanes.slow] if tokens.read_only else list(lanes)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncGenerator[dict[str, Any]]:
        async with asyncio.TaskGroup() as group, AsyncExitStack() as stack:
            state: dict[str, Any] = {"lanes": lanes}
            tasks = [group.create_task(lane.serve()) for lane in in_use]
            if not tokens.read_only:
                sessions.forget_expired()
                tasks.append(group.create_task(keep_closed(lanes.slow, lanes.writing)))
                scratch = Path(stack.enter_context(TemporaryDirectory(prefix="rating-ledger-")))
                state |= {"scratch": scratch, "uploads": Uploads(scratch)}
            yield state
            for task in tasks:
                task.cancel()

    app = FastAPI(
        title="rating-ledger",
        version=version("rating-ledger"),
        servers=[{"url": "."}],  # relative to the schema's own address, so it holds under any prefix of a proxy
        openapi_url=None,  # schema.py serves it; FastAPI's documentation pages would load scripts from other hosts
        redirect_slashes=False,  # refusals.py does it
        telemetry={"tracing": False, "metrics": False, "logs": False},  # it would record players' names
        lifespan=lifespan,
        exception_handlers=dict.fromkeys([LedgerError, HTTPException, RequestValidationError], refusal),
    )
    app.state.tokens, app.state.sessions, app.state.address = tokens, sessions, address
    app.state.metrics = metrics.Metrics(in_use)
    app.state.write_check = None if tokens.read_only else WriteCheck(lanes.writing)
    for router in [*routers.ROUTERS, pages.router, *desk.ROUTERS, schema.router, metrics.router]:
        app.include_router(router)
    # The middleware that is added last sees a request first.
    app.add_middleware(Shortcuts)
    app.add_middleware(Gate, tokens, sessions, app.state.metrics, loopback_port)
    return app
