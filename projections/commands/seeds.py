"""The values that players start with."""

from math import nan
from typing import NamedTuple

from pydantic import ValidationError

from ...ledger import events, spelling
from ...ledger.errors import InvalidError, invalid
from ...ledger.packed import Column, padded
from ...ledger.settings import Deviation, Model, Points, Volatility
from ..answers.writes import Written
from ..cache.pool import Pool
from ..history.positions import END, Position
from ..history.timeline import Timeline
from ..transaction import Writing
from .outcome import Impact, optional_reason, written
from .players import Roster, announce, person


class Seed(Model):
    rating: Points
    rd: Deviation | None = None
    volatility: Volatility | None = None

    @classmethod
    def checked(cls, rating: float, rd: float | None, volatility: float | None) -> "Seed":
        try:
            return cls(rating=rating, rd=rd, volatility=volatility)
        except ValidationError as error:
            raise invalid(error).at("Seed refused") from None

    def event(self, pool: Pool, player: int, *, visitor: bool = False) -> events.Seeded:
        return events.Seeded(pool=pool.name, player=player, listed=not visitor, **self.model_dump())


class Misfit(NamedTuple):
    player: int
    problem: str


def seed(
    tx: Writing, pool_name: str, player: str, values: Seed, name: str | None, reason: str | None, *, typed: bool
) -> Written:
    pool, roster, reason = tx.pool(pool_name), Roster(tx), optional_reason(reason)
    number = roster.number(person(spelling.checked(player), name and spelling.checked(name), typed=typed))
    impact = None if roster.new else Impact(tx, [pool])
    roster.add_all()
    tx.append(values.event(pool, number), reason=reason)
    refuse_misfits(tx, pool)
    summary = f"Seeded {tx.people().name(number).name} at {values.rating:g}."
    return written(tx, summary, impact, new_players=announce(tx, [number] if roster.new else [], typed=typed))


def refuse_misfits(tx: Writing, pool: Pool) -> None:
    """Refuse a write that leaves a seed outside the guards, unless it was so already."""
    if found := misfits(pool, pool.timeline):
        already = misfits(pool, tx.timeline(pool, tx.store.transaction_start - 1))
        if new := [misfit for event, misfit in found.items() if event not in already]:
            raise InvalidError(f"For {tx.people().name(new[0].player).name!r}, the seeded {new[0].problem}.")


def misfits(pool: Pool, timeline: Timeline, rows: Column | None = None) -> dict[int, Misfit]:
    """By event, the seeds that contradict the guards in force at their player's first match.

    `rows` are seeds to try in place of the timeline's own.
    """
    scenario = timeline.scenario
    rows = scenario.seeds if rows is None else rows

    def have_played(players: Column, by: Position) -> Column:
        return padded(pool.table_at(timeline, by).players["matches"], players.max() + 1)[players] > 0

    found: dict[int, Misfit] = {}
    for (start, settings), end in zip(scenario.eras, [*(era.start for era in scenario.eras[1:]), END], strict=True):
        low, high, cap = (settings.number(name) or nan for name in ("min_rd", "max_rd", "max_volatility"))
        suspects = rows[(rows["rd"] < low) | (rows["rd"] > high) | (rows["volatility"] > cap)]
        if not len(suspects):
            continue
        started_by_its_end = True if end == END else have_played(suspects["player"], end)
        start_in_this_era = started_by_its_end & ~have_played(suspects["player"], start)
        for event, player, _, rd, volatility, _ in suspects[start_in_this_era].tolist():
            found[event] = Misfit(player, settings.contradiction(rd, volatility) or "")
    return found
