"""Corrections that change ratings directly, at a moment in play. All that is particular to each kind is here."""

from typing import NamedTuple, assert_never

from ...ledger import events
from ..core import Table
from ..core.model import Rules

Intervention = events.Adjusted | events.SeasonStarted


class Description(NamedTuple):
    kind: str  # as histories and explanations call it
    sentence: str  # to the player whom it touched


def apply(event: Intervention, table: Table, rules: Rules, at: int) -> None:
    match event:
        case events.Adjusted():
            table.adjust(event.player, event.points)
        case events.SeasonStarted():
            table.new_season(rules, at, event.fraction, event.rd)
        case _:
            assert_never(event)


def describe(event: Intervention) -> Description:
    match event:
        case events.Adjusted():
            return Description("adjustment", "An officer adjusted the rating.")
        case events.SeasonStarted():
            moved = f"{event.fraction:.0%} of the way to the initial one"
            return Description("season", f"A new season moved ratings {moved}.")
        case _:
            assert_never(event)


def touches(event: Intervention, player: int, *, rated: bool) -> bool:
    """One that names players touches them. Any other touches everybody who has been rated."""
    return player in event.named if event.named else rated
