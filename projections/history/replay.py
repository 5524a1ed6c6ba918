"""Moves a table of players along a timeline."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...ledger import events
from ...ledger.packed import Column, Matches
from ..core import Table, engine
from ..core.model import Player
from ..core.table import Trace
from .positions import END, Position
from .timeline import Step, Timeline


class Applied(NamedTuple):
    step: Step
    player: int
    before: Player
    after: Player


@dataclass
class Story(Trace):
    """A trace that also records what adjustments and seasons did to the watched players."""

    applied: list[Applied] = field(default_factory=list[Applied])


def walk(
    timeline: Timeline,
    table: Table,
    after: Position,
    through: Position,
    *,
    shown: Position = END,
    story: Story | None = None,
    forecast: bool = False,
) -> Iterator[tuple[Matches, Column]]:
    """Take `table` from one position to another, pausing after each chunk of matches, with its forecasts.

    Adjustments and seasons that do not show until after `shown` are left out.
    """
    seats, players = timeline.records.extent(after, through)
    engine.expect(2 * seats)
    table.reserve(players)
    steps = [step for step in timeline.steps if after < step.position <= through and step.shown <= shown]
    for step in (*steps, None):
        stop = step.position if step else through
        setup = timeline.setup_at(after)
        for chunk in timeline.matches(after, stop):
            table.reserve(int(chunk.player.max()) + 1)
            yield chunk, table.play(setup, chunk, int(chunk.at[-1]), story, forecast=forecast)
        if table.period < len(setup.closes) and setup.closes[table.period] <= stop[0]:
            table.play(setup, None, stop[0], story)
        if step:
            _apply(timeline, table, step, after, story)
        after = stop


def advance(
    timeline: Timeline,
    table: Table,
    after: Position,
    through: Position,
    *,
    shown: Position = END,
    story: Story | None = None,
) -> Table:
    for _ in walk(timeline, table, after, through, shown=shown, story=story):
        pass
    return table


def _apply(timeline: Timeline, table: Table, step: Step, previous: Position, story: Story | None) -> None:
    at, event = step.position[0], step.event
    if event is None:  # idle time so far counts under the old settings
        table.age(timeline.setup_at(previous).rules, at)
        return
    setup = timeline.setup_at(step.position)
    before = {number: table.player(setup, number, at) for number in (story.players if story else ())}
    if isinstance(event, events.Adjusted):
        table.adjust(event.player, event.points)
    else:
        table.new_season(setup.rules, at, event.fraction, event.rd)
    for number, player in before.items():
        if story and (event.player == number if isinstance(event, events.Adjusted) else player.matches):
            story.applied.append(Applied(step, number, player, table.player(setup, number, at)))
