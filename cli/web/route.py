"""A route: what it takes and gives, who may call it, and where it runs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_origin
from urllib.parse import parse_qsl

from pydantic import BaseModel, ValidationError

from ...ledger.errors import InvalidError, invalid
from ...projections.facade import RatingLedger
from .replies import ANYONE

Run = Callable[[RatingLedger, Any, int], Any]  # takes the ledger, the checked request and the caller's role


@dataclass(frozen=True)
class Route:
    method: Literal["GET", "POST"]
    path: str
    summary: str
    takes: type[BaseModel]
    gives: type[BaseModel] | None  # None for a page, whose `run` returns HTML
    run: Run
    role: int = ANYONE
    writes: bool = False
    quick: frozenset[bytes] | None = None  # it is cheap while the query has no other parameters than these

    @cached_property
    def name(self) -> str:
        return f"{self.method} {self.path}"

    @cached_property
    def _lists(self) -> set[str]:
        return {name for name, field in self.takes.model_fields.items() if get_origin(field.annotation) is list}

    def parse(self, given: bytes) -> Any:
        try:
            if self.method == "POST":
                return self.takes.model_validate_json(given or b"{}")
            return self.takes.model_validate(self._query(given))
        except ValidationError as error:
            raise invalid(error) from None
        except UnicodeDecodeError:
            raise InvalidError("The query is not percent-encoded UTF-8.") from None

    def _query(self, given: bytes) -> dict[str, Any]:
        query: dict[str, Any] = {}
        # A form sends its empty fields too, and there they mean nothing.
        for name, value in parse_qsl(given.decode(), self.gives is not None, errors="strict"):
            if name in self._lists:
                query.setdefault(name, []).append(value)
            elif name in query:
                raise InvalidError(f"The parameter {name!r:.40} is given twice. Give it once.")
            else:
                query[name] = value
        return query
