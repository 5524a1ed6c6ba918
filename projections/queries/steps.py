"""The kernel's recorded steps for one player, grouped by the update that applied them."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from ..core import model
from ..core.model import STEP, Step
from ..core.table import Trace


class Update(NamedTuple):
    step: Step
    matches: list[tuple[Step, list[Step]]]  # those that were asked for, each with its comparisons
    applied: int  # how many matches it applied in all


class Steps:
    """Only the steps that are asked for become objects, as a player may have millions."""

    def __init__(self, trace: Trace) -> None:
        self._rows = np.concatenate([np.empty(0, np.uint8), *(part.view(np.uint8) for part in trace.parts)]).view(STEP)
        self._order = np.argsort(self._rows["player"], kind="stable")
        self._players = self._rows["player"][self._order]

    def updates(self, player: int, events: Collection[int]) -> Iterator[Update]:
        """Those that applied any of these matches."""
        own = self._order[slice(*self._players.searchsorted([player, player + 1]))]
        matches: list[tuple[Step, list[Step]]] = []
        applied, wanted = 0, False
        kinds, numbers = self._rows["kind"][own].tolist(), self._rows["event"][own].tolist()
        for place, kind, event in zip(own.tolist(), kinds, numbers, strict=True):
            if kind == model.MATCH:
                applied, wanted = applied + 1, event in events
                if wanted:
                    matches.append((Step(*self._rows.item(place)), []))
            elif kind != model.PAIR:
                if matches:
                    yield Update(Step(*self._rows.item(place)), matches, applied)
                matches, applied = [], 0
            elif wanted:
                matches[-1][1].append(Step(*self._rows.item(place)))
