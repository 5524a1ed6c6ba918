"""Everything but the matches that a replay depends on, as one frozen value.

To vary a scenario, use `dataclasses.replace`. What is derived from its fields is then worked out afresh.
"""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...ledger import times
from ...ledger.packed import Column
from ...ledger.settings import Settings
from ...ledger.zones import Zone
from ..core import Setup, model
from .corrections import Corrections
from .interventions import Intervention
from .periods import Periods
from .positions import CLOSE, INTERVENTION, LAST, SETTINGS, START, Position

SEEDS = np.dtype(
    [("event", "<i8"), ("player", "<i8"), ("rating", "<f8"), ("rd", "<f8"), ("volatility", "<f8"), ("listed", "<i8")]
)
# A close that an import made. It sets the default date of answers while any of that import's matches counts.
BROUGHT = np.dtype([("closed", "<i8"), ("first", "<i8"), ("last", "<i8")])


class SettingsChange(NamedTuple):
    start: int | None  # an instant in the period from which it holds; None for all history
    values: Mapping[str, Any]
    turn: int | None = None  # with this, in live mode, it holds from that very instant and this turn in it


class Era(NamedTuple):
    """A stretch of history with the same settings."""

    start: Position
    settings: Settings


class Stop(NamedTuple):
    """Where a replay pauses between matches: for an intervention or, without one, for a change of settings."""

    position: Position
    shown: Position  # answers include it from here on
    number: int = 0
    event: Intervention | None = None


@dataclass(frozen=True, eq=False)
class Scenario:
    first_settings: Settings  # those that the pool was opened with
    changes: tuple[SettingsChange, ...]  # oldest first
    periods: Periods
    day_zone: Zone  # in which what was given as a date takes place
    seeds: Column  # each player's latest
    interventions: tuple[tuple[int, Intervention], ...]
    corrections: Corrections
    hidden: frozenset[int]
    brought_closes: Column

    def supposing(self, values: Mapping[str, Any], start: int | None = None) -> "Scenario":
        """With other settings, which must keep the calendar, throughout or as if configured just before `start`."""
        return replace(self, changes=(*self.changes, SettingsChange(start, values, SETTINGS)))

    @cached_property
    def eras(self) -> list[Era]:
        """A later change overrides an earlier one from its own start on, for the settings that it names."""
        starts, eras = list(map(self.start_of, self.changes)), list[Era]()
        for begin in sorted({START, *starts}):
            values: dict[str, Any] = {}
            for start, change in zip(starts, self.changes, strict=True):
                if start <= begin:
                    values |= change.values
            settings = self.first_settings.with_recorded(values) if values else self.first_settings
            if not eras or settings != eras[-1].settings:
                eras.append(Era(begin, settings))
        return eras

    def start_of(self, change: SettingsChange) -> Position:
        if change.start is None:
            return START
        if change.turn is not None and self.live:
            return change.start, change.turn
        close = self.periods.start((change.start, LAST))
        return START if close == times.NEVER else (close, SETTINGS)

    @property
    def last_change(self) -> int:
        """The latest start of a change of settings. The periods before it must be closed, or it would reach back."""
        return max((change.start for change in self.changes if change.start is not None), default=times.NEVER)

    @cached_property
    def settings(self) -> Settings:
        """Those of the beginning. The algorithm, mode, period and zone among them hold throughout."""
        return self.eras[0].settings

    @cached_property
    def live(self) -> bool:
        modes = [change.values["mode"] for change in self.changes if "mode" in change.values]
        return (modes[-1] if modes else self.first_settings.mode) == "live"

    @cached_property
    def listed_seeds(self) -> frozenset[int]:
        """The seeded players who are on the lists before their first match."""
        return frozenset(self.seeds["player"][self.seeds["listed"] > 0].tolist())

    def settings_at(self, at: Position) -> Settings:
        return self.eras[self._era(at)].settings

    def setup_at(self, at: Position) -> Setup:
        return self._setups[self._era(at)]

    def _era(self, at: Position) -> int:
        return bisect_right(self._era_starts, at) - 1

    @cached_property
    def _era_starts(self) -> list[Position]:
        return [era.start for era in self.eras]

    @cached_property
    def _setups(self) -> list[Setup]:
        closes = self.periods.closes[:0] if self.live else self.periods.closes
        rows = self.seeds
        seeds = np.full((rows["player"].max(initial=-1) + 1, 3), np.nan)
        values = model.to_mu(rows["rating"]), model.to_variance(rows["rd"]), rows["volatility"] ** 2
        seeds[rows["player"]] = np.column_stack(values)
        return [Setup(model.rules_of(era.settings), closes, seeds.ravel()) for era in self.eras]

    @cached_property
    def end(self) -> Position:
        """The position of its last close or stop."""
        closes, stops = self.periods.closes, self.stops
        return max((int(closes[-1]), CLOSE) if len(closes) else START, stops[-1].position if stops else START)

    @cached_property
    def stops(self) -> list[Stop]:
        """In period mode, an intervention applies before the matches of its period."""
        stops = [Stop(era.start, era.start) for era in self.eras[1:]]
        for number, event in self.interventions:
            shown = (event.at, INTERVENTION)
            applied = shown if self.live else (self.periods.start(shown), INTERVENTION)
            stops.append(Stop(applied, shown, number, event))
        return sorted(stops, key=lambda stop: (stop.position, stop.shown, stop.number))
