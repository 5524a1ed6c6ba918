"""What every route of the API has in common: a strict query, a JSON body, and its entry in the schema."""

from functools import cached_property
from typing import Any, Literal, TypeVar, get_origin
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Request
from fastapi.dependencies.models import Dependant
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import from_json
from starlette.datastructures import MutableHeaders

from ....ledger.errors import InvalidError
from ..access import VARIABLES, Role
from ..dependencies import writer
from ..guards import GuardedRoute, Requires
from .problems import Problem, invalid

M = TypeVar("M", bound=BaseModel)

_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Makes the request safe to retry: for a week, the same key gets the first answer.",
    "schema": {"type": "string"},
}


def api_router(role: Role = Role.ANYONE) -> APIRouter:
    """A router whose routes need this role. Name each route like the method of RatingLedger that it offers."""
    return APIRouter(
        prefix="/api",
        route_class=ApiRoute,
        dependencies=[Depends(Requires(role))] if role > Role.ANYONE else [],
        responses={"default": {"model": Problem, "description": "A refusal."}},
        generate_unique_id_function=_operation_id,
    )


def _operation_id(route: APIRoute) -> str:
    """Generated clients name their functions after this: `get_head_to_head`."""
    method = min(route.methods or ()).lower()
    return method + route.path.removeprefix("/api").replace("/", "_").replace("-", "_")


def parse_body(body: bytes) -> Any:
    """Unlike the standard library's parser, this refuses NaN, half a surrogate pair and endless nesting."""
    try:
        return from_json(body or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise InvalidError(f"The body is not valid JSON: {error}.") from None


def validated(model: type[M], given: Any, source: Literal["query", "body"]) -> M:
    """For the shortcuts, which check a request without FastAPI and must refuse it in the same words."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise invalid([{**fault, "loc": (source, *fault["loc"])} for fault in error.errors()]) from None


class JsonRequest(Request):
    """A request whose body is JSON whatever its Content-Type says, and an empty object if it is missing."""

    parsed: Any

    async def body(self) -> bytes:
        return await super().body() or b"{}"

    async def json(self) -> Any:
        return self.parsed


class ApiRoute(GuardedRoute):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.method = min(self.methods or ())
        if self.role > Role.ANYONE and not self.description:
            self.description = f"Needs the token in {VARIABLES[self.role]}."
        if any(dependency.call is writer for dependency in self.dependant.dependencies):
            self.openapi_extra = {"parameters": [_IDEMPOTENCY_KEY]}

    @cached_property
    def query_parameters(self) -> dict[str, bool]:
        """Each parameter's name, and whether it may be repeated."""
        return {name: get_origin(field.annotation) is list for name, field in _query_fields(self.dependant).items()}

    @cached_property
    def body_fields(self) -> set[str]:
        return set(_model_fields(self.body_field.field_info)) if self.body_field else set()

    async def prepare(self, request: Request) -> Request:
        await super().prepare(request)
        self.checked_query(request)
        if self.body_field is None:
            return request
        MutableHeaders(scope=request.scope)["content-type"] = "application/json"
        request = JsonRequest(request.scope, request.receive)
        request.parsed = parse_body(await request.body())
        return request

    def checked_query(self, request: Request) -> dict[str, str]:
        """FastAPI would ignore an unknown parameter, keep the last of two, and replace bytes that are not UTF-8."""
        given: bytes = request.scope["query_string"]
        if not given:
            return {}
        if self.method == "POST":  # ignoring ?dry_run=true would be the worst answer
            raise InvalidError("A POST takes no query parameters. Put them in the JSON body.")
        try:
            pairs = parse_qsl(given.decode(), keep_blank_values=True, errors="strict")
        except UnicodeDecodeError:
            raise InvalidError("The query is not percent-encoded UTF-8.") from None
        query: dict[str, str] = {}
        for name, value in pairs:
            if name not in self.query_parameters:
                known = ", ".join(self.query_parameters) or "none"
                raise InvalidError(f"There is no parameter {name!r:.40}. This route takes {known}.")
            if name in query and not self.query_parameters[name]:
                raise InvalidError(f"The parameter {name!r:.40} is given twice. Give it once.")
            query[name] = value
        return query


def _query_fields(dependant: Dependant) -> dict[str, FieldInfo]:
    """Those of a route and its dependencies, whether they are declared one by one or in a model."""
    fields: dict[str, FieldInfo] = {}
    for parameter in dependant.query_params:
        fields |= _model_fields(parameter.field_info) or {parameter.alias: parameter.field_info}
    for dependency in dependant.dependencies:
        fields |= _query_fields(dependency)
    return fields


def _model_fields(field: FieldInfo) -> dict[str, FieldInfo]:
    model = field.annotation
    return model.model_fields if isinstance(model, type) and issubclass(model, BaseModel) else {}
