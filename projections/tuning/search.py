"""Finds the settings that forecast the earlier matches best. The holdout is out of its reach."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from math import inf, isfinite
from typing import Any, cast

import numpy as np
from scipy import optimize

from ...ledger.packed import Column
from ...ledger.settings import Settings
from ..answers.tuning import Effect, Point
from ..history.positions import Position
from ..history.timeline import Timeline
from .evidence import shapes_nothing
from .ranges import Space
from .scoring import log_loss
from .variants import varied

REPLAYS = 150  # about as many as one search takes
_MOST_ROUNDS = 30
_NUDGE = 1e-3  # on a range's scale: far above the tolerance to which volatility is solved
_STRETCH = 50.0  # brings the loss's curvature near 1, which is what the optimiser first assumes
_DIVERGED = 25.0  # worse than any real log loss, and finite, so that the optimiser backs away from it
LEAST_GAIN = 1e-4  # a change that gains less than this on the fitted matches is not made
_PACES = ("initial_volatility", "c", "k")


class Search:
    def __init__(
        self,
        history: Timeline,
        after: Position,
        through: Position,
        space: Space,
        threads: Executor,
        tick: Callable[[], None],
    ) -> None:
        """Searches around the settings of `history`, scoring its matches after one position and up to another."""
        self.history, self.ranges, self._chosen = history, space.ranges, space.chosen
        self._after, self._through, self._threads, self._tick = after, through, threads, tick
        self._known: dict[Settings, float] = {}

    def losses(self, candidates: Iterable[Settings]) -> list[float]:
        candidates = list(candidates)
        new = [settings for settings in dict.fromkeys(candidates) if settings not in self._known]
        for settings, loss in zip(new, self._threads.map(self._loss, new), strict=True):
            self._known[settings] = loss
            self._tick()
        return [self._known[settings] for settings in candidates]

    def _loss(self, settings: Settings) -> float:
        try:
            loss = log_loss(varied(self.history, dict(settings)), self._after, self._through)
        except ArithmeticError:
            return inf
        return loss if isfinite(loss) else inf

    def best(self) -> Settings:
        own = self.history.settings
        if not self.ranges:
            return own
        start = own.changed(self._chosen | {each.name: each.start for each in self.ranges})
        # How fast ratings should move differs a hundredfold between games, so look widely first.
        starts = [
            start.changed({each.name: each.within(each.start * factor)})
            for each in self.ranges
            if each.name in _PACES
            for factor in (0.1, 0.3, 3, 10)
        ]
        start = self._lowest([start, *starts])
        if {"learning", "learning_matches"} <= {each.name for each in self.ranges}:
            # While there is no learning its pace changes nothing, so a descent from there cannot see which is right.
            learners = [start.changed({"learning": 200, "learning_matches": pace}) for pace in (10, 30, 100)]
            start = self._lowest([start, *learners])
        found = self._descend(start)
        found = found.changed({each.name: each.tidy(getattr(found, each.name)) for each in self.ranges})
        return self._lowest([own, self._simplest(found)])

    def _lowest(self, candidates: list[Settings]) -> Settings:
        return candidates[int(np.argmin(self.losses(candidates)))]

    def _descend(self, start: Settings) -> Settings:
        bounds = [(each.place(each.low), each.place(each.high)) for each in self.ranges]

        def settings_at(places: Column) -> Settings:
            return start.changed({d.name: d.value(x) for d, x in zip(self.ranges, places, strict=True)})

        def loss_and_slope(places: Column) -> tuple[float, Column]:
            nudges = np.where(places + _NUDGE > [high for _, high in bounds], -_NUDGE, _NUDGE)
            here, *near = self.losses(map(settings_at, [places, *(places + np.diag(nudges))]))
            slope = np.array([loss - here if isfinite(loss - here) else 0.0 for loss in near]) / nudges
            return _STRETCH * min(here, _DIVERGED), _STRETCH * slope

        places = [each.place(getattr(start, each.name)) for each in self.ranges]
        options = {"maxfun": _MOST_ROUNDS, "maxls": 6, "ftol": 1e-6, "gtol": _STRETCH * 1e-4}
        result = cast(Any, optimize).minimize(
            loss_and_slope, places, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        )
        return self._lowest([start, settings_at(result.x)])

    def _simplest(self, found: Settings) -> Settings:
        """Put settings back to their own values, the idlest first, while that costs next to nothing."""
        limit = self.losses([found])[0] + LEAST_GAIN
        names = [*(each.name for each in self.ranges), *self._chosen]
        costs = self.losses(self._put_back(found, name) for name in names)
        for cost, name in sorted(zip(costs, names, strict=True)):
            if cost <= limit and self.losses([simpler := self._put_back(found, name)])[0] <= limit:
                found = simpler
        for name in names:
            if shapes_nothing(found, name):
                found = self._put_back(found, name)
        return found

    def _put_back(self, settings: Settings, name: str) -> Settings:
        return settings.changed({name: getattr(self.history.settings, name)})

    def effects(self, found: Settings) -> list[Effect]:
        """The loss along each setting, with the others as found. The largest gain comes first."""
        own, effects = self.history.settings, list[Effect]()
        for each in self.ranges:
            if shapes_nothing(found, each.name):
                continue
            current, tuned = getattr(own, each.name), getattr(found, each.name)
            values = [current, tuned, *each.around(each.within(found.number(each.name) or each.start))]
            tried: Mapping[Any, float] = dict(
                zip(values, self.losses(found.changed({each.name: value}) for value in values), strict=True)
            )
            curve = [Point(value=value, log_loss=loss) for value, loss in tried.items() if isfinite(loss)]
            losses = [point.log_loss for point in curve]
            gain = tried[current] - tried[tuned]
            effects.append(
                Effect(
                    setting=each.name,
                    current=current,
                    tuned=tuned,
                    gain=gain if isfinite(gain) else None,
                    spread=max(losses, default=0) - min(losses, default=0),
                    curve=sorted(curve, key=lambda point: 0 if point.value == "off" else point.value),
                )
            )
        return sorted(effects, key=lambda effect: -inf if effect.gain is None else -effect.gain)
