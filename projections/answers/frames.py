"""Rows of answers as an Arrow table, with a column for each field. pyarrow is slow to load, so import this late."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from importlib import import_module
from itertools import accumulate
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_json

arrow: Any = import_module("pyarrow")  # it has no type annotations

_TYPES: dict[Any, Any] = {
    bool: arrow.bool_(),
    int: arrow.int64(),
    float: arrow.float64(),
    str: arrow.string(),
    date: arrow.date32(),
}


def table_of(model: type[BaseModel], rows: Sequence[BaseModel]) -> Any:
    """The columns and their types come from the model, so that they are the same for any rows, or none."""
    return arrow.table(dict(_columns(model, rows)))


def _columns(model: type[BaseModel], rows: Sequence[BaseModel | None]) -> Iterator[tuple[str, Any]]:
    """A field that is itself a model is spread out, so that `preview` gives `preview_rating`."""
    for name, field in model.model_fields.items():
        kind, values = _bare(field.annotation), [None if row is None else getattr(row, name) for row in rows]
        if _is_model(kind):
            yield from ((f"{name}_{inner}", column) for inner, column in _columns(kind, values))
        else:
            yield name, _column(kind, values)


def _column(kind: Any, values: list[Any]) -> Any:
    if kind in _TYPES:
        return arrow.array(values, _TYPES[kind])
    if kind is datetime:  # as the clock showed it: a column can have only one offset, and a pool may have many
        return arrow.array([value and value.replace(tzinfo=None) for value in values], arrow.timestamp("us"))
    if _is_model(kind):
        columns = dict(_columns(kind, values))
        return arrow.StructArray.from_arrays(list(columns.values()), list(columns))
    if get_origin(kind) is list:
        lists: list[list[Any]] = [value or [] for value in values]
        items = _column(_bare(get_args(kind)[0]), [item for own in lists for item in own])
        return arrow.ListArray.from_arrays(list(accumulate(map(len, lists), initial=0)), items)
    return arrow.array([_as_text(value) for value in values], arrow.string())


def _as_text(value: Any) -> str | None:
    """For what has no one type, such as metadata."""
    return value if value is None or isinstance(value, str) else to_json(value).decode()


def _bare(kind: Any) -> Any:
    """A type without its annotations, and without None."""
    if get_origin(kind) is Annotated:
        return _bare(get_args(kind)[0])
    options = [option for option in get_args(kind) if option is not NoneType]
    return _bare(options[0]) if get_origin(kind) in (Union, UnionType) and len(options) == 1 else kind


def _is_model(kind: Any) -> bool:
    return get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, BaseModel)
