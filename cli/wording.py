"""Small phrases that terminals, pages and reports share."""

from datetime import datetime

from ..ledger.names import Name
from ..projections.answers.common import Context, Who
from ..projections.answers.ratings import Standing
from ..projections.answers.tournaments import Tournament


def day(when: datetime | None, *, midnight: bool = False) -> str:
    """A date, with its time to the minute unless that is midnight."""
    shown = "" if when is None else f"{when:%Y-%m-%d %H:%M}"
    return shown if midnight else shown.removesuffix(" 00:00")


def named(who: Who) -> str:
    """The name, and the key where it is something else."""
    return Name(who.player, who.name).in_full


def record(standing: Standing) -> str:
    return f"{standing.wins}-{standing.draws}-{standing.losses}"


def title(subject: str, context: Context) -> str:
    pool = "" if context.pool == "main" else f" in {context.pool}"
    return f"{subject}{pool}" + (f" as of {context.moment}" if context.as_of else "")


def dates(tournament: Tournament) -> str:
    return str(tournament.start) if tournament.start == tournament.end else f"{tournament.start} to {tournament.end}"
