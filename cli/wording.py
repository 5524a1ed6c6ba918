"""Small phrases that terminals, pages and reports share."""

from datetime import datetime, time, timedelta

from ..ledger.names import Name
from ..projections.answers.common import Context, MatchView, Who
from ..projections.answers.ratings import Row, Standing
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


def whole_change(row: Row) -> int | None:
    """The difference between the two ratings as lists print them, which is what a reader would work out."""
    return None if row.change is None else round(row.rating) - round(row.rating - row.change)


def marks(row: Row) -> str:
    """What sets a row apart from the ranked ones."""
    return ", ".join(
        filter(None, ["provisional" if row.provisional else "", f"group {row.group}" if row.group else ""])
    )


def last_day(close: datetime) -> str:
    """When a period ends: its last day, or the time of a close within a day."""
    return day(close) if close.time() != time() else str(close.date() - timedelta(days=1))


def title(subject: str, context: Context) -> str:
    pool = "" if context.pool == "main" else f" in {context.pool}"
    return f"{subject}{pool}" + (f" as of {context.moment}" if context.as_of else "")


def dates(tournament: Tournament) -> str:
    return str(tournament.start) if tournament.start == tournament.end else f"{tournament.start} to {tournament.end}"


def place(match: MatchView, player: str) -> int:
    """One more than the number of sides that finished ahead."""
    own = next(side.rank for side in match.sides if any(who.player == player for who in side.players))
    return 1 + sum(side.rank < own for side in match.sides)


def winners(match: MatchView) -> list[Who]:
    best = min(side.rank for side in match.sides)
    return [who for side in match.sides if side.rank == best for who in side.players]
