"""Every route that is served, and the OpenAPI document that describes the API."""

import warnings
from functools import cache
from importlib.metadata import version
from inspect import Parameter, Signature
from typing import Annotated, Any

from pydantic import RootModel

from . import pages, questions, writes
from .access import VARIABLES
from .replies import Problem
from .route import Route

# Routes are tried in order, so the busiest come first.
API = [*writes.RECORDING, *questions.ROUTES, *writes.ROUTES]

Document = RootModel[dict[str, Any]]


@cache
def _openapi() -> Document:
    """Requests are checked in the workers, so FastAPI gets each route's signature only to describe it."""
    from fastapi import Body, Depends, FastAPI, Query
    from fastapi.security import HTTPBearer

    described = FastAPI(title="rating-ledger", version=version("rating-ledger"))
    for route in API:
        source = Query() if route.method == "GET" else Body()
        request = Parameter("request", Parameter.KEYWORD_ONLY, annotation=Annotated[route.takes, source])

        def endpoint() -> None: ...

        vars(endpoint)["__signature__"] = Signature([request] if route.takes.model_fields else [])
        recording = route in writes.RECORDING
        responses: dict[int | str, Any] = {"default": {"model": Problem, "description": "A refusal."}}
        if recording:
            responses[200] = {"model": route.gives, "description": "A retry: nothing was appended."}
        described.add_api_route(
            route.path,
            endpoint,
            methods=[route.method],
            summary=route.summary,
            description=f"Needs the token in {VARIABLES[route.role]}." if route.role else None,
            operation_id=route.name.lower().replace(" /api", "").replace("/", "_").replace("-", "_"),
            status_code=201 if recording else 200,
            response_model=route.gives,
            responses=responses,
            dependencies=[Depends(HTTPBearer())] if route.role else [],
        )
    with warnings.catch_warnings():  # FastAPI's own filter for this misses models that are built late
        warnings.filterwarnings("ignore", "The 'alias' attribute")
        return Document(described.openapi())


SERVED = [
    *API,
    *pages.ROUTES,
    Route("GET", "/openapi.json", "The schema", questions.Nothing, Document, lambda ledger, query, role: _openapi()),
]
