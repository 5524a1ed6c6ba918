"""Ratings over time, each with its 95% band, as plain SVG."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from markupsafe import Markup, escape

from ...projections.answers.ratings import History
from . import ticks
from .colours import GRID, INK, MUTED, PAPER, SERIES

POINTS = 500  # as many changes as a chart has room for

_MOST_DOTS = 40
_LONGEST_NAME = 24
_DASHES = ("none", "7 4", "2 3", "8 3 2 3")  # for when the colours run out
_LEFT, _RIGHT, _BOTTOM = 46, 24, 26  # margins
_LETTER, _KEY_HEIGHT = 7.5, 22  # about the width of a letter, and the height of a line of keys


class _Point(NamedTuple):
    at: datetime
    rating: float
    low: float
    high: float


class _Frame(NamedTuple):
    """Where times and ratings fall in the picture."""

    start: datetime
    end: datetime
    low: float
    high: float
    width: int
    top: int
    bottom: int

    @property
    def across(self) -> tuple[float, float]:
        """The x of `start`, and what each second adds."""
        return _LEFT, (self.width - _LEFT - _RIGHT) / (self.end - self.start).total_seconds()

    @property
    def upwards(self) -> tuple[float, float]:
        """The y of a rating of 0, and what each point adds."""
        slope = (self.top - self.bottom) / (self.high - self.low)
        return self.bottom - self.low * slope, slope

    def x(self, at: datetime) -> float:
        left, scale = self.across
        return round(left + (at - self.start).total_seconds() * scale, 1)

    def y(self, rating: float) -> float:
        zero, slope = self.upwards
        return round(zero + rating * slope, 1)


def responsive(histories: Sequence[History], marks: Sequence[datetime] = ()) -> Markup:
    """The chart at two widths, of which the stylesheet shows one, so that a phone can read its text."""
    if not any(history.entries for history in histories):
        return Markup()
    wide, narrow = (svg(histories, marks, width=width, height=height) for width, height in ((900, 290), (360, 220)))
    return Markup('<div class="wide">{}</div><div class="narrow">{}</div>').format(wide, narrow)


def svg(
    histories: Sequence[History], marks: Sequence[datetime] = (), *, width: int, height: int, paper: bool = False
) -> Markup:
    """`marks` are the times at which corrections took hold. `paper` is for a file, which has no stylesheet."""
    names, lines = [_short(history.name) for history in histories], [_points(history) for history in histories]
    marked = _near([_plain(at) for at in marks], [point.at for line in lines for point in line])
    keys, top = _keys(names, width, marked=bool(marked))
    frame = _frame([point for line in lines for point in line], marked, width, top, top + height - _BOTTOM)
    parts = [
        f'<rect width="100%" height="100%" fill="{PAPER}"/>' if paper else "",
        *_axes(frame),
        *(_band(frame, line, index) for index, line in enumerate(lines)),
        *(_line(frame, line, index) for index, line in enumerate(lines)),
        *_marks(frame, marked),
        *keys,
    ]
    return Markup(
        '<svg xmlns="http://www.w3.org/2000/svg" class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}" '
        'font-family="system-ui, sans-serif" font-size="12.5" stroke-linejoin="round">{}</svg>'
    ).format(width, top + height, f"The rating of {' and '.join(names)} over time", Markup("".join(parts)))


def _points(history: History) -> list[_Point]:
    return [
        _Point(_plain(entry.at), entry.rating, *(entry.interval or (entry.rating, entry.rating)))
        for entry in history.entries
    ]


def _near(marks: list[datetime], times: list[datetime]) -> list[datetime]:
    """Those near the line. A match that was voided for a mistyped year would squeeze it into a corner."""
    first, last = min(times), max(times)
    reach = max((last - first) / 4, timedelta(days=31))
    return sorted({at for at in marks if first - reach <= at <= last + reach})


def _frame(points: list[_Point], marked: list[datetime], width: int, top: int, bottom: int) -> _Frame:
    times = [*(point.at for point in points), *marked]
    margin = max((max(times) - min(times)) / 50 or timedelta(days=3), timedelta(minutes=1))
    low, high = min(point.low for point in points), max(point.high for point in points)
    room = max((high - low) / 20, 5)
    return _Frame(min(times) - margin, max(times) + margin, low - room, high + room, width, top, bottom)


def _axes(frame: _Frame) -> Iterator[str]:
    yield f'<path d="M{_LEFT} {frame.bottom}H{frame.width - _RIGHT}" stroke="{MUTED}"/>'
    for level in ticks.ratings(frame.low, frame.high, 7):
        y = frame.y(level)
        yield f'<path d="M{_LEFT} {y}H{frame.width - _RIGHT}" stroke="{GRID}"/>'
        yield f'<text x="{_LEFT - 8}" y="{y}" dy="4" text-anchor="end" fill="{MUTED}">{level}</text>'
    for at, label in ticks.dates(frame.start, frame.end, frame.width // 90):
        yield f'<path d="M{frame.x(at)} {frame.bottom}v5" stroke="{MUTED}"/>'
        yield f'<text x="{frame.x(at)}" y="{frame.bottom + 20}" text-anchor="middle" fill="{MUTED}">{label}</text>'


def _path(frame: _Frame, places: Iterable[tuple[datetime, float]]) -> str:
    (left, scale), (zero, slope) = frame.across, frame.upwards
    start = frame.start
    return "M" + " ".join(
        f"{left + (at - start).total_seconds() * scale:.1f},{zero + rating * slope:.1f}" for at, rating in places
    )


def _band(frame: _Frame, line: list[_Point], index: int) -> str:
    if all(point.low == point.high for point in line):
        return ""
    edge = [*((point.at, point.high) for point in line), *((point.at, point.low) for point in reversed(line))]
    colour = SERIES[index % len(SERIES)]
    if line[0].at == line[-1].at:
        return f'<path d="{_path(frame, edge)}" stroke="{colour}" stroke-opacity="0.16" stroke-width="14"/>'
    return f'<path d="{_path(frame, edge)}Z" fill="{colour}" fill-opacity="0.16"/>'


def _pen(index: int) -> str:
    colour, dashes = SERIES[index % len(SERIES)], _DASHES[index // len(SERIES) % len(_DASHES)]
    return f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'


def _line(frame: _Frame, line: list[_Point], index: int) -> str:
    if not line:
        return ""
    path = f'<path d="{_path(frame, ((point.at, point.rating) for point in line))}" {_pen(index)}/>'
    if len(line) > _MOST_DOTS:
        return path
    return path + "".join(
        f'<circle cx="{frame.x(point.at)}" cy="{frame.y(point.rating)}" r="3" fill="{SERIES[index % len(SERIES)]}"/>'
        for point in line
    )


def _triangle(x: float, y: float) -> str:
    return f'<path d="M{x} {y}l-4.5-8h9z" fill="{INK}"/>'


def _marks(frame: _Frame, marked: list[datetime]) -> Iterator[str]:
    for x in sorted({round(frame.x(at)) for at in marked}):
        yield f'<path d="M{x} {frame.top}V{frame.bottom}" stroke="{MUTED}" stroke-dasharray="2 3"/>'
        yield _triangle(x, frame.top)


def _keys(names: list[str], width: int, *, marked: bool) -> tuple[list[str], int]:
    """The legend, and where the plot begins below it. One line alone needs none."""
    labels, parts = [*names, *["Correction"] * marked], list[str]()
    if len(labels) == 1:
        return [], 12
    x, y = _LEFT, 16
    for index, label in enumerate(labels):
        room = round(44 + _LETTER * sum(2 if letter > "\u2e80" else 1 for letter in label))
        if x > _LEFT and x + room > width:
            x, y = _LEFT, y + _KEY_HEIGHT
        parts.append(f'<path d="M{x} {y - 4}h20" {_pen(index)}/>' if index < len(names) else _triangle(x + 14, y))
        parts.append(f'<text x="{x + 26}" y="{y}" fill="{INK}">{escape(label)}</text>')
        x += room
    return parts, y + _KEY_HEIGHT


def _plain(at: datetime) -> datetime:
    """The pool's wall-clock time."""
    return at.replace(tzinfo=None)


def _short(name: str) -> str:
    """Without the two characters that XML cannot hold. Long names often differ only at their ends."""
    name, half = name.replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd"), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"
