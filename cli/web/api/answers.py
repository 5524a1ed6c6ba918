"""From an answer to its JSON, with its notes in the API's words. This runs in the workers."""

from collections.abc import Callable
from typing import Any, cast

from fastapi import Response
from pydantic import BaseModel

from ....projections.facade import RatingLedger
from .wording import ApiWording

# The fields in which an answer holds further answers, each with notes of its own.
_PARTS = ("matches", "players")


class JsonResponse(Response):
    """For JSON that has been written already."""

    media_type = "application/json"


def answer_as_json(
    ledger: RatingLedger, route: str, function: Callable[..., BaseModel], args: Any, kwargs: Any
) -> bytes:
    return to_json(function(ledger, *args, **kwargs), route)


def to_json(answer: BaseModel, route: str) -> bytes:
    wording = ApiWording(route)
    _drop_unusable_remedies(answer, wording)
    return answer.__pydantic_serializer__.to_json(answer, context={"wording": wording})


def _drop_unusable_remedies(answer: BaseModel, wording: ApiWording) -> None:
    fields = vars(answer)
    if "notes" in fields:
        fields["notes"] = [wording.usable(note) for note in fields["notes"]]
        return
    for name in _PARTS:
        if isinstance(fields.get(name), list):
            for part in cast(list[BaseModel], fields[name]):
                _drop_unusable_remedies(part, wording)
