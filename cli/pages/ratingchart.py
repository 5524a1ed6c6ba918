"""Ratings over time, each with its 95% band."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from math import ceil
from typing import Any

import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...projections.answers.ratings import History
from .charts import INK, MUTED, SERIES, Draw

_MOST_POINTS = 1000  # more than a chart has room for
_LONGEST_NAME = 24
_DASHES = ("-", "--", ":", "-.")  # for when the colours run out
_MARK: dict[str, Any] = {"marker": "v", "markersize": 6, "color": INK, "linestyle": "none"}


def label(histories: Sequence[History]) -> str:
    return f"The rating of {' and '.join(_short(history.name) for history in histories)} over time"


def drawing(histories: Sequence[History], marks: Sequence[datetime] = ()) -> Draw:
    """`marks` are the times at which corrections took hold."""

    def draw(figure: Figure) -> None:
        canvas: Any = figure
        axes = canvas.subplots()
        keys = [(_line(axes, history, i), _short(history.name)) for i, history in enumerate(histories)]
        times = [_plain(entry.at) for history in histories for entry in history.entries]
        if marks:
            marked = sorted({_plain(at) for at in marks})
            place = {"transform": axes.get_xaxis_transform()}
            axes.vlines(marked, 0, 1, color=MUTED, linewidth=0.8, linestyle=":", **place)
            axes.plot(marked, [1] * len(marked), clip_on=False, **_MARK, **place)
            keys.append((Line2D([], [], **_MARK), "Correction"))
            times += marked
        if times:
            margin = (max(times) - min(times)) / 40 or timedelta(days=3)
            margin = max(margin, timedelta(seconds=5))
            axes.set_xlim(min(times) - margin, max(times) + margin)
        width = figure.get_figwidth()
        dates: Any = AutoDateLocator(minticks=3, maxticks=round(width * 1.6))
        axes.xaxis.set(major_locator=dates, major_formatter=ConciseDateFormatter(dates))
        if len(keys) > 1:
            columns = max(1, int(width * 11 / (max(len(name) for _, name in keys) + 8)))
            canvas.legend(*zip(*keys, strict=True), loc="outside upper left", ncols=columns)

    return draw


def _line(axes: Any, history: History, index: int) -> Line2D:
    entries = history.entries[:: -ceil(len(history.entries) / _MOST_POINTS) or 1][::-1]
    colour, dashes = SERIES[index % len(SERIES)], _DASHES[index // len(SERIES) % len(_DASHES)]
    times, ratings = [_plain(entry.at) for entry in entries], np.array([entry.rating for entry in entries])
    reach = 1.96 * np.array([entry.rd or 0 for entry in entries])
    if reach.any() and len(entries) > 1:
        axes.fill_between(times, ratings - reach, ratings + reach, color=colour, alpha=0.16, linewidth=0)
    elif reach.any():
        axes.vlines(times, ratings - reach, ratings + reach, color=colour, alpha=0.16, linewidth=12)
    marker = "o" if len(entries) <= 40 else None
    return axes.plot(times, ratings, color=colour, linestyle=dashes, marker=marker, markersize=3.5)[0]


def _plain(at: datetime) -> datetime:
    """The pool's wall-clock time, which matplotlib would otherwise turn into UTC."""
    return at.replace(tzinfo=None)


def _short(name: str) -> str:
    """Without the two characters that XML cannot hold. Matplotlib would skip a leading underscore."""
    name = name.replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
    name = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
    return f" {name}" if name.startswith("_") else name
