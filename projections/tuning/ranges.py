"""Which settings a search may vary, and how far. It never moves a guard."""

from collections.abc import Iterator
from itertools import product
from math import exp, log
from typing import Any, NamedTuple

import numpy as np

from ...ledger import limits
from ...ledger.settings import Settings
from ..history.timeline import Timeline
from .evidence import Evidence

NAMES = (
    "tau", "initial_rd", "initial_volatility", "c", "k", "advantage", "margin_scale", "margin_stretch", "margin_of",
    "learning", "learning_matches", "field_damping",
)  # fmt: skip
_FEWEST_TO_STRETCH = 1000  # margins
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


class Space(NamedTuple):
    """What one search may change."""

    ranges: list[Range]
    chosen: dict[str, Any]  # settings that the evidence decides without a search


def space(history: Timeline, evidence: Evidence, keep: list[str]) -> Space:
    settings, unit = history.settings, evidence.best_unit
    chosen = {"margin_of": unit} if unit and {"margin_of", "margin_scale"}.isdisjoint(keep) else {}
    found = [*_paces(history), *_departures(settings.changed(chosen), evidence)]
    return Space([each for each in found if each.low < each.high and each.name not in keep], chosen)


def _range(settings: Settings, name: str, low: float, high: float, step: float | None = None) -> Range:
    return Range(name, low, high, min(max(getattr(settings, name), low), high), step)


def _paces(history: Timeline) -> Iterator[Range]:
    """How fast the algorithm moves ratings."""
    settings = history.settings
    if settings.algorithm == "elo":
        yield _range(settings, "k", 1, 400)
    else:
        yield _range(settings, "initial_rd", settings.number("min_rd") or 10, settings.number("max_rd") or 1000)
    if settings.algorithm == "glicko1":
        yield _range(settings, "c", 0.2, 350)
    if settings.algorithm == "glicko2":
        low, high = 0.001, 2.0
        if settings.max_volatility == "auto":  # the cap follows the setting, and no seed may be above it
            low = max(low, float(np.nan_to_num(history.scenario.seeds["volatility"]).max(initial=0)) / 2)
        elif settings.max_volatility != "off":
            high = settings.max_volatility
        yield _range(settings, "initial_volatility", low, high)
        yield _range(settings, "tau", 0.2, 1.2)


def _departures(settings: Settings, evidence: Evidence) -> Iterator[Range]:
    if evidence.advantage:
        yield _range(settings, "advantage", -400, 400, 50)
    if margins := evidence.margins.get(settings.margin_of):
        low, high = margins.median / 50, min(margins.median * 20, limits.POINTS)
        start = settings.number("margin_scale") or margins.median / 2
        yield Range("margin_scale", low, high, min(max(start, low), high))
        if margins.matches >= _FEWEST_TO_STRETCH:
            yield _range(settings, "margin_stretch", 1, 10)
    if evidence.run_in:
        yield _range(settings, "learning", 0, 1000, 150)
        yield _range(settings, "learning_matches", 2, 500)
    if evidence.fields:
        yield _range(settings, "field_damping", 0, 3, 0.25)


def shapes(current: Settings, also: list[str]) -> Iterator[dict[str, Any]]:
    """Each algorithm, mode and period to try, the pool's own first."""
    others = {name: CHOICES[name] for name in also}
    options = [dict.fromkeys([getattr(current, name), *others.get(name, ())]) for name in CHOICES]
    tried: set[tuple[str, str]] = set()
    for algorithm, mode, period in product(*options):
        # In live mode the period is only the unit of volatility and c, so one of them stands for all.
        if mode == "live" and (period == "manual" or (algorithm, mode) in tried):
            continue
        tried.add((algorithm, mode))
        yield {"algorithm": algorithm, "mode": mode, "period": period}
