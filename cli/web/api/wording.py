"""Remedies in the API's words: `add_pool("cup")` is `POST /api/pools with {"pool": "cup"}`."""

import json
from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlencode

from pydantic import Field
from pydantic_core import to_jsonable_python

from ....ledger.advice import Call, Message, Remedy, in_python
from ....projections import RatingLedger, Settings
from ....projections.answers.common import Answer
from ..calls import parameters_of

if TYPE_CHECKING:
    from .routing import ApiRoute

# The routes and fields that are not named like their methods and parameters.
_ROUTE_NAMES = {"record_entry": "record"}
_FIELD_NAMES = {("log", "types"): "type", ("matches", "players"): "player", ("ratings", "players"): "player"}


class SuggestedRequest(Answer):
    method: Literal["GET", "POST"]
    path: str
    again: bool = Field(description="Whether this is the refused request, to be sent again with these parameters.")
    parameters: dict[str, Any] = Field(description="Query parameters for a GET, and JSON fields for a POST.")
    choose: list[str] = Field(description="Further parameters, whose values are yours to choose.")


@cache
def _routes() -> dict[str, "ApiRoute"]:
    from .routers import ROUTES  # not at the top, because the routes import this module

    return ROUTES


class ApiWording:
    """The wording for an answer or refusal of the route with this name."""

    def __init__(self, route: str | None) -> None:
        self._route = route

    def __call__(self, named: Call) -> str:
        request = self.request(named)
        if request is None:
            return in_python(named)
        parameters = _as_query(request) if request.method == "GET" else _as_fields(request)
        if request.again:
            return parameters
        if not parameters:
            return f"{request.method} {request.path}"
        if request.method == "GET":
            return f"GET {request.path}?{parameters}"
        return f"POST {request.path} with {{{parameters}}}"

    def can_say(self, remedy: Remedy) -> bool:
        return all(self.request(named) for named in remedy.calls)

    def usable(self, text: str) -> str:
        """The text without those remedies that name something the API lacks."""
        if not isinstance(text, Message):
            return text
        return Message(text.cause, *filter(self.can_say, text.remedies))

    def request(self, named: Call) -> SuggestedRequest | None:
        """The request that makes this call, or None if the API has none."""
        name = self._route if named.method is None else _ROUTE_NAMES.get(named.method, named.method)
        route = _routes().get(name or "")
        if route is None or (named.method and not hasattr(RatingLedger, named.method)):
            return None
        given, fields = parameters_of(named), route.body_fields | set(route.query_parameters)
        if name in ("record", "record_batch"):  # in a batch, it is one of the matches that is refused
            given, fields = _by_side(given), _routes()["record"].body_fields
        parameters: dict[str, Any] = {}
        choose: list[str] = []
        for parameter, value in given.items():
            field = _FIELD_NAMES.get((route.name, parameter), parameter)
            is_setting = "settings" in fields and field in (*Settings.model_fields, "no_guards")
            if not is_setting and field not in fields:
                return None
            if value is ...:
                choose.append(f"settings.{field}" if is_setting else field)
            elif is_setting:
                parameters.setdefault("settings", {})[field] = value
            else:
                parameters[field] = value
        return SuggestedRequest(
            method="GET" if route.method == "GET" else "POST",
            path=route.path,
            again=named.method is None,
            parameters=to_jsonable_python(parameters, fallback=str),
            choose=choose,
        )


def _by_side(given: dict[str, Any]) -> dict[str, Any]:
    """`record` takes lists with an item for each side, where a posted match has an object for each side."""
    rest = dict(given)
    sides: dict[int, dict[str, Any]] = defaultdict(dict)
    for parameter, field in (("sides", "players"), ("ranks", "rank"), ("scores", "score")):
        if isinstance(given.get(parameter), list | tuple):
            for index, value in enumerate(rest.pop(parameter)):
                sides[index][field] = [value] if isinstance(value, str) else value
    return {"sides": list(sides.values()), **rest} if sides else rest


def _as_query(request: SuggestedRequest) -> str:
    given = {name: value for name, value in request.parameters.items() if value is not None}
    spelled = {name: str(value).lower() if isinstance(value, bool) else value for name, value in given.items()}
    parts = [urlencode(spelled, doseq=True), *(f"{name}=..." for name in request.choose)]
    return "&".join(filter(None, parts))


def _as_fields(request: SuggestedRequest) -> str:
    """The inside of a JSON object, with ... for each value that is to be chosen."""
    fields = {name: json.dumps(value, ensure_ascii=False) for name, value in request.parameters.items()}
    settings = {name: json.dumps(value) for name, value in request.parameters.get("settings", {}).items()}
    for name in request.choose:
        if name.startswith("settings."):
            settings[name.removeprefix("settings.")] = "..."
        else:
            fields[name] = "..."
    if settings:
        fields["settings"] = f"{{{_members(settings)}}}"
    return _members(fields)


def _members(texts: dict[str, str]) -> str:
    return ", ".join(f'"{name}": {text}' for name, text in texts.items())
