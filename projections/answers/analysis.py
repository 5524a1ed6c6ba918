"""Answers that may have millions of rows. They are held as columns, and become objects only on request."""

from dataclasses import dataclass, fields
from datetime import date, datetime
from functools import cached_property
from typing import Any, Self

from pydantic import PrivateAttr, computed_field

from .common import Context, ListAnswer


class Tabular(Context, ListAnswer):
    total: int  # rows
    _table: Any = PrivateAttr()

    @classmethod
    def of(cls, context: Context, table: Any) -> Self:
        answer = cls(total=len(table), **vars(context))
        answer._table = table
        return answer

    def to_arrow(self) -> Any:
        return self._table

    def _rows(self, row: Any) -> list[Any]:
        return list(map(row, *(self._table[field.name].to_pylist() for field in fields(row))))


@dataclass(slots=True)
class Forecast:
    """One player in one match."""

    match: str
    at: datetime  # on the pool's clock
    player: str
    name: str
    side: int  # from 1
    rating: float  # as the forecast saw it
    rd: float | None
    expected: float  # the side's mean expected score against the others
    result: float  # and its mean score against them
    change: float  # what the match was worth to the player
    log_loss: float  # of the whole match
    event: int  # that recorded the match
    at_utc: datetime


class Forecasts(Tabular):
    @computed_field
    @cached_property
    def rows(self) -> list[Forecast]:
        return self._rows(Forecast)


@dataclass(slots=True)
class Snapshot:
    """One player at the end of one day."""

    as_of: date
    player: str
    name: str
    rating: float
    rd: float | None
    volatility: float | None
    matches: int
    rank: int | None


class Snapshots(Tabular):
    @computed_field
    @cached_property
    def rows(self) -> list[Snapshot]:
        return self._rows(Snapshot)
