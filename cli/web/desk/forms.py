"""Forms as models. A field that is annotated with `Ask` is shown, read and refused under its label."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.datastructures import MultiDict

from ....ledger.errors import InvalidError

FieldKind = Literal["text", "player", "date", "number", "checkbox", "select", "hidden"]


@dataclass(frozen=True, eq=False)
class Ask:
    label: str
    hint: str = ""
    kind: FieldKind | None = "text"  # None for a field that its template lays out
    choices: Mapping[str, str] = field(default_factory=dict[str, str])  # value: label


class Form(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    @classmethod
    def asks(cls) -> dict[str, Ask]:
        return {name: ask for name, info in cls.model_fields.items() for ask in info.metadata if isinstance(ask, Ask)}

    @classmethod
    def read(cls, given: MultiDict) -> Self:
        """An empty field is one that was not given, but in a list it keeps its place, as None."""
        values: dict[str, Any] = {}
        for name, info in cls.model_fields.items():
            typed = [text if text.strip() else None for text in given.getlist(name)]
            if get_origin(info.annotation) is list:
                values[name] = typed
            elif typed and typed[-1] is not None:
                values[name] = typed[-1]
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InvalidError(" ".join(dict.fromkeys(map(cls._fault, error.errors())))) from None

    @classmethod
    def _fault(cls, fault: Mapping[str, Any]) -> str:
        name = fault["loc"][0]
        label = cls.asks().get(name, Ask(name)).label
        if fault["type"] == "missing" or fault["input"] is None:
            return f"Fill in “{label}”."
        return f"“{fault['input']!s:.60}” cannot be used for “{label}”."
