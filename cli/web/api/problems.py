"""Refusals as the API gives them."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import Request, Response
from pydantic import Field

from ....ledger.advice import worded
from ....ledger.errors import InvalidError, LedgerError, NotFoundError
from ....projections.answers.common import Answer
from ..errors import STATUS, code_of
from .answers import JsonResponse
from .wording import ApiWording, SuggestedRequest

_MOST_NAMED = 5  # faults in one request


class ProblemRemedy(Answer):
    text: str
    requests: list[SuggestedRequest] = Field(description="Those that the text names.")


class Problem(Answer):
    code: str = Field(description=f"One of: {', '.join(STATUS)}.")
    message: str = Field(description="The cause, followed by the text of each remedy.")
    remedies: list[ProblemRemedy]


def problem(error: LedgerError, route: str | None) -> Problem:
    wording = ApiWording(route)
    remedies: list[ProblemRemedy] = []
    for remedy in filter(wording.can_say, error.remedies):
        requests = [request for request in map(wording.request, remedy.calls) if request]
        remedies.append(ProblemRemedy(text=remedy.worded(wording), requests=requests))
    return Problem(code=code_of(error), message=worded(wording.usable(error.message), wording), remedies=remedies)


def response(request: Request, error: LedgerError, status: int, headers: Mapping[str, str]) -> Response:
    route = request.scope["route"].name if "route" in request.scope else None
    return JsonResponse(problem(error, route).model_dump_json(), status, headers)


def no_such_route() -> LedgerError:
    return NotFoundError("There is no such route. The pages are at /, and /openapi.json lists the API.")


def invalid(faults: Sequence[Any]) -> LedgerError:
    """One message from FastAPI's list of faults, each of which is located in the "query" or the "body"."""
    return InvalidError(" ".join(_fault(fault).rstrip(".") + "." for fault in faults[:_MOST_NAMED]))


def _fault(fault: Mapping[str, Any]) -> str:
    source, *path = fault["loc"]
    field = ".".join(map(str, path))
    kind = "parameter" if source == "query" else "field"
    if not field and fault["type"] != "value_error":
        return "The body must be a JSON object."
    if fault["type"] == "missing":
        return f"The {kind} {field!r} is missing."
    if fault["type"] == "extra_forbidden":
        return f"There is no {kind} {field!r:.60}."
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] != "value_error":
        message += f" (got {fault['input']!r:.60})"
    return f"{field}: {message}" if field else message
