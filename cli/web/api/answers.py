"""From an answer to its JSON, which is the same that the command line prints. This runs in the workers."""

from collections.abc import Callable
from typing import Any, TypeVar

from fastapi import Response
from pydantic import BaseModel

from ....projections.answers.audit import LogEntry
from ....projections.answers.disputes import Dispute
from ....projections.facade import RatingLedger
from ..access import Role

Entry = TypeVar("Entry", bound=LogEntry | Dispute)


class JsonResponse(Response):
    """For JSON that has been written already."""

    media_type = "application/json"


def answer_as_json(ledger: RatingLedger, function: Callable[..., BaseModel], args: Any, kwargs: Any) -> bytes:
    return to_json(function(ledger, *args, **kwargs))


def once_as_json(ledger: RatingLedger, key: str, function: Callable[..., BaseModel], args: Any, kwargs: Any) -> bytes:
    """As `answer_as_json`, for a write that came with an idempotency key."""
    request, together = repr((function.__name__, args, sorted(kwargs.items()))), function is not RatingLedger.erase
    return ledger.once(key, request, lambda: function(ledger, *args, **kwargs), together=together).json.encode()


def shown_to(role: Role, entries: list[Entry]) -> list[Entry]:
    """Only the admin token sees actors, reasons and notes."""
    return entries if role == Role.ADMIN else [entry.public() for entry in entries]


def to_json(answer: BaseModel) -> bytes:
    return answer.__pydantic_serializer__.to_json(answer)
