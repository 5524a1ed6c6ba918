"""/openapi.json: FastAPI's own schema, with two spellings changed that client generators get wrong."""

import copy
import json
from collections.abc import Iterator
from typing import Any, cast

from fastapi import APIRouter, FastAPI, Request, Response

from ..guards import GuardedRoute
from .answers import JsonResponse

Node = dict[str, Any]

router = APIRouter(route_class=GuardedRoute, include_in_schema=False)


@router.get("/openapi.json")
def openapi(request: Request) -> Response:
    """Not a coroutine, so that FastAPI runs it in a thread: making the schema takes a fifth of a second, once."""
    state = request.app.state
    if not hasattr(state, "schema"):
        state.schema = json.dumps(for_generators(request.app))
    return JsonResponse(state.schema)


def for_generators(app: FastAPI) -> Node:
    schema = copy.deepcopy(app.openapi())
    for node in _nodes(schema):
        _constants_as_enums(node)
    bodies = [node["requestBody"] for node in _nodes(schema["paths"]) if "requestBody" in node]
    for model in _models_used_by(bodies, schema["components"]["schemas"]):
        for field in model.get("properties", {}).values():
            _default_into_description(field)
    return schema


def _constants_as_enums(node: Node) -> None:
    """For `number | "off"`, openapi-python-client makes code that refuses every number, unless "off" is an enum."""
    for choice in node.get("anyOf", []):
        if "const" in choice:
            choice["enum"] = [choice.pop("const")]


def _default_into_description(field: Node) -> None:
    """openapi-typescript takes a field with a default to be always there, so a request could not leave it out."""
    if "default" in field:
        sentence = f"The default is {json.dumps(field.pop('default'))}."
        field["description"] = f"{field.get('description', '')} {sentence}".lstrip()


def _models_used_by(value: Any, models: dict[str, Node]) -> list[Node]:
    used: dict[str, Node] = {}
    unread = [value]
    while unread:
        for node in _nodes(unread.pop()):
            name = node.get("$ref", "").rpartition("/")[2]
            if name and name not in used:
                used[name] = models[name]
                unread.append(models[name])
    return list(used.values())


def _nodes(value: Any) -> Iterator[Node]:
    """Every JSON object in a value, however deep."""
    if isinstance(value, dict):
        yield (node := cast(Node, value))
        value = list(node.values())
    if isinstance(value, list):
        for item in cast(list[Any], value):
            yield from _nodes(item)
