"""Printing an answer: as text, JSON or CSV on standard output, with notes and progress on standard error."""

import csv
import io
import re
import sys
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import singledispatch
from typing import Any, cast

import click
from pydantic import BaseModel

from ..projections.answers.common import ListAnswer
from ..projections.core import engine
from ..projections.progress import Progress
from .remedies import for_commands

# Control characters could redraw a terminal, and direction overrides could reorder a line.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


@singledispatch
def text(answer: Any) -> Iterable[str]:
    """An answer's lines for a terminal. Each kind registers its own in `views`."""
    return [answer.summary]


@singledispatch
def remarks(answer: Any) -> Iterable[str]:
    """What goes to standard error, whatever the format."""
    return getattr(answer, "notes", ())


@singledispatch
def records(answer: Any) -> Iterable[Any]:
    """An answer's CSV rows, as models or dicts."""
    return getattr(answer, answer.list_field) if isinstance(answer, ListAnswer) else [answer]


@singledispatch
def csv_bytes(answer: Any) -> bytes:
    return as_csv(records(answer))


def safe(line: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], line)


def say(line: str = "", *, err: bool = False) -> None:
    click.echo(safe(line), err=err)


def emit(answer: BaseModel, form: str | None) -> None:
    if form == "json":
        click.echo(answer.model_dump_json(indent=2).encode())
    elif form == "csv":
        click.echo(csv_bytes(answer), nl=False)
    else:
        say("\n".join(text(answer)))
    for remark in remarks(answer):
        say(for_commands(remark), err=True)


def table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """A header that begins with ">" is set to the right. A column with nothing in it is left out."""
    cells = [["" if cell is None else safe(str(cell)).replace("\n", " ") for cell in row] for row in rows]
    columns: list[list[str]] = []
    for header, column in zip(headers, zip(*cells, strict=True), strict=False):
        if any(column):
            title = header.removeprefix(">")
            widths = [_width(cell) for cell in (title, *column)]
            widest, right = max(widths), title != header
            padded = [
                " " * (widest - width) + cell if right else cell + " " * (widest - width)
                for cell, width in zip((title, *column), widths, strict=True)
            ]
            columns.append([padded[0], "-" * widest, *padded[1:]])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def showing(shown: int, total: int) -> list[str]:
    """A line to go under a table, if that has not every row."""
    return [f"Showing {shown:,} of {total:,}. For more, use --offset or --all."] if shown < total else []


def _width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    from rich.cells import cell_len

    return cell_len(cell)


def figure(value: float | None, form: str = ".1f") -> str:
    return "" if value is None else format(value, form.replace(".", "z.", 1))


def as_csv(items: Iterable[Any]) -> bytes:
    rows = [dict(_flat("", i.model_dump(mode="json") if isinstance(i, BaseModel) else i)) for i in items]
    names = dict.fromkeys(name for row in rows for name in row)
    nested = {name.rpartition(".")[0] for name in names}  # null in one row, and spread out in another
    columns = [name for name in names if name not in nested]
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(name.replace(".", "_") for name in columns)
    writer.writerows([csv_cell(row.get(name)) for name in columns] for row in rows)
    # Without a byte-order mark Excel takes the file for a legacy encoding, which matters beyond ASCII.
    return out.getvalue().encode("ascii" if out.getvalue().isascii() else "utf-8-sig")


def _flat(prefix: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, item in cast(dict[str, Any], value).items():
            yield from _flat(f"{prefix}.{name}" if prefix else name, item)
    elif not isinstance(value, list):
        yield prefix, value
    elif not any(isinstance(item, dict) for item in cast(list[Any], value)):
        yield prefix, "; ".join(map(str, cast(list[Any], value)))


def csv_cell(value: Any) -> Any:
    """A spreadsheet would run text that begins like a formula."""
    if not isinstance(value, str):
        return value
    return f"'{safe(value)}" if _FORMULA.match(value) else safe(value)


@contextmanager
def progress_bars() -> Generator[Progress]:
    """Shows a bar for each task once the work has lasted long enough to need one, on a terminal only."""
    began, tasks = time.monotonic(), dict[str, Any]()
    bars: Any = None

    def report(task: str, done: int, total: int) -> None:
        nonlocal bars
        if not sys.stderr.isatty() or time.monotonic() - began < 0.3:
            return
        if bars is None:
            from rich import console, progress

            bars = stack.enter_context(progress.Progress(console=console.Console(stderr=True), transient=True))
        if task not in tasks:
            tasks[task] = bars.add_task(task)
        bars.update(tasks[task], completed=done, total=total or None)

    def spinner() -> Any:
        from rich.console import Console

        return (bars.console if bars else Console(stderr=True)).status(
            "Loading the fast core (slow only the first time)"
        )

    if sys.stderr.isatty():
        engine.while_loading = spinner
    with ExitStack() as stack:
        yield report
