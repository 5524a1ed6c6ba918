"""Where each dispute stands."""

from typing import NamedTuple

from ..ledger import events
from .answers.common import DisputeState
from .history.decisions import Decisions


class Case(NamedTuple):
    number: int
    match: int
    resolution: int | None
    correction: int | None

    @property
    def state(self) -> DisputeState:
        return "corrected" if self.correction else "dismissed" if self.resolution else "open"


def cases(decisions: Decisions, pool: str) -> list[Case]:
    """Oldest first. A dispute is open again if its resolution, or the correction behind that, is undone."""
    settled = {
        event.dispute: (number, event.correction)
        for number, event in decisions.of(events.Resolved, pool)
        if not (event.correction and decisions.reversal(event.correction))
    }
    raised = decisions.of(events.Disputed, pool)
    return [Case(number, event.match, *settled.get(number, (None, None))) for number, event in raised]


def states(decisions: Decisions, pool: str) -> dict[int, DisputeState]:
    """For each disputed match: open if any of its disputes is, and otherwise as the last of them ended."""
    in_order = sorted(cases(decisions, pool), key=lambda case: case.state == "open")
    return {case.match: case.state for case in in_order}
