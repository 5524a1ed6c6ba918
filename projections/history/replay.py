"""Moves a table of players along a timeline."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...ledger.packed import Matches
from ..core import Table, engine
from ..core.model import Player
from ..core.table import Forecaster, Trace
from . import interventions
from .interventions import Intervention
from .positions import END, Position
from .scenario import Scenario, Stop
from .timeline import Timeline


class Applied(NamedTuple):
    """What an intervention did to one player."""

    stop: Stop
    event: Intervention
    player: int
    before: Player
    after: Player


@dataclass
class ReplayTrace(Trace):
    """The kernel's steps for the watched players, and also what interventions did to them."""

    applied: list[Applied] = field(default_factory=list[Applied])


def walk(
    timeline: Timeline,
    table: Table,
    after: Position,
    through: Position,
    *,
    shown: Position = END,
    trace: ReplayTrace | None = None,
    forecaster: Forecaster | None = None,
) -> Iterator[Matches]:
    """Take `table` from one position to another, pausing after each chunk of matches.

    Interventions that do not show until after `shown` are left out.
    """
    scenario = timeline.scenario
    seats, players = timeline.recorded.extent(after, through)
    engine.expect(2 * seats)
    table.reserve(players)
    stops = [stop for stop in scenario.stops if after < stop.position <= through and stop.shown <= shown]
    for stop in (*stops, None):
        until = stop.position if stop else through
        setup = scenario.setup_at(after)
        for chunk in timeline.matches(after, until):
            table.reserve(int(chunk.player.max()) + 1)
            table.play(setup, chunk, int(chunk.at[-1]), trace, forecaster)
            yield chunk
        if table.has_close_by(setup, until[0]):
            table.play(setup, None, until[0], trace, forecaster)
        if stop and stop.event:
            _intervene(scenario, table, stop, stop.event, trace)
        elif stop:
            table.age(setup.rules, until[0])  # idle time so far counts under the old settings
        after = until


def advance(
    timeline: Timeline,
    table: Table,
    after: Position,
    through: Position,
    *,
    shown: Position = END,
    trace: ReplayTrace | None = None,
) -> Table:
    for _ in walk(timeline, table, after, through, shown=shown, trace=trace):
        pass
    return table


def _intervene(scenario: Scenario, table: Table, stop: Stop, event: Intervention, trace: ReplayTrace | None) -> None:
    setup, at = scenario.setup_at(stop.position), stop.position[0]
    before = {number: table.player(setup, number, at) for number in trace.players} if trace else {}
    interventions.apply(event, table, setup.rules, at)
    for number, player in before.items():
        if trace and interventions.touches(event, number, rated=player.matches > 0):
            trace.applied.append(Applied(stop, event, number, player, table.player(setup, number, at)))
