"""Refusals as the API gives them."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import Request, Response
from pydantic import Field

from ....ledger.advice import worded
from ....ledger.errors import InvalidError, LedgerError, NotFoundError
from ....projections.answers.common import Answer
from ..errors import STATUS, code_of, raised_by_validator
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
    errors = [_refusal(fault) for fault in faults[:_MOST_NAMED]]
    cause = " ".join(error.cause.rstrip(".") + "." for error in errors)
    return InvalidError(cause, *(remedy for error in errors for remedy in error.remedies))


def _refusal(fault: Mapping[str, Any]) -> LedgerError:
    source, *path = fault["loc"]
    field = ".".join(map(str, path))
    kind = "parameter" if source == "query" else "field"
    if error := raised_by_validator(fault):
        return error.at(field) if field else error
    if not field:
        return InvalidError("The body must be a JSON object.")
    if fault["type"] == "missing":
        return InvalidError(f"The {kind} {field!r} is missing.")
    if fault["type"] == "extra_forbidden":
        return InvalidError(f"There is no {kind} {field!r:.60}.")
    if fault["type"] in ("model_type", "model_attributes_type"):
        example = ' such as {"players": ["ann"]}' if "sides" in path else ""
        return InvalidError(f"{field} must be a JSON object{example} (got {fault['input']!r:.60}).")
    return InvalidError(f"{field}: {fault['msg']} (got {fault['input']!r:.60}).")
