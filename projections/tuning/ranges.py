"""Which settings a search may vary, and how far. It never moves a guard."""

from collections.abc import Iterator
from itertools import product
from math import exp, log
from typing import Any, NamedTuple

import numpy as np

from ...ledger import limits
from ...ledger.packed import Matches
from ...ledger.settings import Settings
from ..history.timeline import Timeline

NAMES = ("tau", "initial_rd", "initial_volatility", "c", "k", "advantage", "margin_scale", "field_damping")
CHOICES = {
    "algorithm": ("glicko2", "glicko1", "elo"),
    "mode": ("period", "live"),
    "period": ("day", "week", "month", "quarter", "year"),
}


class Range(NamedTuple):
    """One setting, on a scale where a step of 1 is a large change."""

    name: str
    low: float
    high: float
    start: float
    step: float | None = None  # of a setting that is varied by adding; the others are varied by multiplying

    def place(self, value: float) -> float:
        return value / self.step if self.step else log(value)

    def value(self, place: float) -> float:
        return self.within(place * self.step if self.step else exp(place))

    def within(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def tidy(self, value: float) -> float:
        """With no more digits than results can tell apart."""
        digits = 2 if self.step and self.step < 1 else 0
        return self.within(round(value, digits) + 0.0 if self.step else float(f"{value:.2g}"))

    def around(self, value: float) -> list[float]:
        """Values at which to show the loss."""
        if self.name == "tau":  # the range that Glickman suggests, and somewhat more
            return [0.2, 0.3, 0.5, 0.8, 1.2]
        places = (self.place(value) + offset for offset in (-1.4, -0.7, -0.35, 0.35, 0.7, 1.4))
        return [self.tidy(self.value(place)) for place in places]


class Evidence(NamedTuple):
    """What the matches can say anything about."""

    advantage: bool
    margin: float | None  # the median winning margin
    fields: bool

    @classmethod
    def of(cls, chunks: list[Matches]) -> "Evidence":
        gaps = (np.abs(np.diff(chunk.score))[chunk.side[1:] > chunk.side[:-1]] for chunk in chunks)
        margins = np.concatenate([gap[gap > 0] for gap in gaps])
        # Scores that only restate the result, such as 1-0 every time, say nothing more than it does.
        varied = len(margins) and margins.min() < margins.max()
        return cls(
            advantage=any(chunk.favoured.max() >= 0 for chunk in chunks),
            margin=float(np.median(margins)) if varied else None,
            fields=any(chunk.side.max() > 1 for chunk in chunks),
        )


def ranges(settings: Settings, history: Timeline, evidence: Evidence) -> list[Range]:
    def of(name: str, low: float, high: float, step: float | None = None) -> Range:
        return Range(name, low, high, min(max(getattr(settings, name), low), high), step)

    found: list[Range] = []
    if settings.algorithm == "elo":
        found.append(of("k", 1, 400))
    else:
        low, high = settings.number("min_rd") or 10, settings.number("max_rd") or 1000
        found.append(of("initial_rd", low, high))
    if settings.algorithm == "glicko1":
        found.append(of("c", 0.2, 350))
    if settings.algorithm == "glicko2":
        low, high = 0.001, 2.0
        if settings.max_volatility == "auto":  # the cap follows the setting, and no seed may be above it
            low = max(low, float(np.nan_to_num(history.scenario.seeds["volatility"]).max(initial=0)) / 2)
        elif settings.max_volatility != "off":
            high = settings.max_volatility
        found += [of("initial_volatility", low, high), of("tau", 0.2, 1.2)]
    if evidence.advantage:
        found.append(of("advantage", -400, 400, 50))
    if evidence.margin:
        low, high = evidence.margin / 50, min(evidence.margin * 20, limits.POINTS)
        start = settings.number("margin_scale") or evidence.margin / 2
        found.append(Range("margin_scale", low, high, min(max(start, low), high)))
    if evidence.fields:
        found.append(of("field_damping", 0, 3, 0.25))
    return [each for each in found if each.low < each.high]


def shapes(current: Settings, also: list[str]) -> Iterator[dict[str, Any]]:
    """Each algorithm, mode and period to try, the pool's own first."""
    options = [
        dict.fromkeys([getattr(current, name), *(values if name in also else ())]) for name, values in CHOICES.items()
    ]
    tried: set[tuple[str, str]] = set()
    for algorithm, mode, period in product(*options):
        # In live mode the period is only the unit of volatility and c, so one of them stands for all.
        if mode == "live" and (period == "manual" or (algorithm, mode) in tried):
            continue
        tried.add((algorithm, mode))
        yield {"algorithm": algorithm, "mode": mode, "period": period}
