"""What several of the pages look up."""

from datetime import date, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ....projections.facade import RatingLedger
from ...wording import named

_MOST_SUGGESTED = 2_000


class Suggestions(NamedTuple):
    names: list[str]
    complete: bool


def suggestions(ledger: RatingLedger) -> Suggestions:
    """Each is spelled so that it finds one player."""
    found = ledger.list_members(public=True, limit=_MOST_SUGGESTED)
    return Suggestions([named(member) for member in found.members], found.total <= _MOST_SUGGESTED)


def today(ledger: RatingLedger, pool: str) -> date:
    return datetime.now(ZoneInfo(ledger.status(pool=pool).pools[0].settings.timezone)).date()
