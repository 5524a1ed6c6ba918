"""Which matches were entered after their period had closed."""

from bisect import bisect_left
from functools import cache

import numpy as np

from ...ledger import times
from ...ledger.packed import Column
from ..cache.pool import Pool
from ..history.scenario import Scenario
from ..transaction import Reading


class Lateness:
    """A match is judged by the calendar that the pool had when it was entered, whatever it has had since."""

    def __init__(self, tx: Reading, pool: Pool) -> None:
        self._tx, self._pool = tx, pool
        self._changes = tx.decisions().calendar_changes(pool.name)
        self._scenario = cache(self._scenario_after)

    def _scenario_after(self, changes: int) -> Scenario:
        """As known at the end of the stretch that followed so many changes of calendar."""
        if changes == len(self._changes):
            return self._pool.timeline.scenario
        return self._pool.records.scenario(self._tx.decisions(self._changes[changes] - 1))

    def of(self, events: Column, at: Column, days: Column) -> Column:
        late, stretches = np.zeros(len(events), bool), np.searchsorted(self._changes, events)
        for stretch in range(bisect_left(self._changes, events.min()), bisect_left(self._changes, events.max()) + 1):
            scenario, own = self._scenario(stretch), stretches == stretch
            closes = scenario.periods.rows
            closed_up_to = np.maximum.accumulate(np.concatenate([[times.NEVER], closes["at"]]))
            played = scenario.day_zone.placed(at[own], days[own])
            late[own] = played < closed_up_to[closes["event"].searchsorted(events[own])]
        return late
