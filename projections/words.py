"""Putting matches, times and numbers into words."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..ledger import times
from ..ledger.names import Name
from ..ledger.packed import Match
from ..ledger.zones import Zone
from .history.positions import CLOSE, Position

MOST_NAMED = 8


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('ch') else 's'}"


def some(items: Sequence[str], separator: str = ", ", most: int = MOST_NAMED, total: int | None = None) -> str:
    """The first of `total` items. Semicolons part those that have commas, such as "Archer, Ann"."""
    shown, total = items[:most], len(items) if total is None else total
    if separator == ", " and any("," in item for item in shown):
        separator = "; "
    return separator.join([*shown, f"… and {total - len(shown):,} more"] if total > len(shown) else shown)


def side(players: Sequence[int], names: Mapping[int, Name]) -> str:
    return names[players[0]].name if len(players) == 1 else some([names[player].name for player in players], " + ")


def result(match: Match, names: Mapping[int, Name]) -> str:
    """Such as "Ann beat Bo 3–1", or "1. Ann, 2. Bo, 2. Cy"."""
    order = sorted(range(len(match.sides)), key=match.ranks.__getitem__)
    sides = [side(match.sides[i], names) for i in order]
    if len(order) > 2:
        return some([f"{match.ranks[i]}. {name}" for i, name in zip(order, sides, strict=True)]) + details(match, names)
    verb = "drew with" if match.ranks[0] == match.ranks[1] else "beat"
    return f"{sides[0]} {verb} {sides[1]}{score(match, order)}{games(match, order)}{details(match, names)}"


def details(match: Match, names: Mapping[int, Name]) -> str:
    """Such as "; Bo left; Cy played 40%; weight 0.5", or nothing."""
    if not (match.left or match.shares or match.weight != 1):
        return ""
    players, left = match.players, set(match.left)
    parts = [f"{names[player].name} left" for player in players if player in left]
    parts += [f"{names[player].name} {part(match.shares[player])}" for player in players if player in match.shares]
    weight = "" if match.weight == 1 else f"; weight {match.weight:g}"
    return (f"; {some(parts, '; ')}" if parts else "") + weight


def part(share: float) -> str:
    return f"played {100 * share:.4g}%" if share else "was absent"


def games(match: Match, sides: Sequence[int]) -> str:
    """The games that these sides won, such as ", games 13–9", or nothing if the match was not in sets."""
    return ", games " + "–".join(f"{match.games[i]:g}" for i in sides) if match.games else ""


def dated_result(match: Match, names: Mapping[int, Name], zone: Zone) -> str:
    return f"{times.show(match.at, zone)}: {result(match, names)}"


def score(match: Match, sides: Sequence[int]) -> str:
    """These sides' scores, such as " 3–1", or nothing if any is unknown."""
    scores = [match.scores[i] for i in sides] if match.scores else [None]
    return "" if None in scores else " " + "–".join(f"{value:.12g}" for value in scores)


def moment(cut: Position, zone: Zone) -> str:
    """A position as a question would name it: the end of a day is that day's date."""
    if cut[0] == times.NEVER:
        return "the start"
    shown = times.show(cut[0], zone)
    if cut[1] == CLOSE and len(shown) == 10:
        return times.show(cut[0] - 1, zone)[:10]
    return f"{shown} 00:00" if len(shown) == 10 else shown


def period(start: int, end: int | None, zone: Zone) -> str:
    """From one close up to the next, with both days included."""
    first = None if start == times.NEVER else times.show(start, zone)
    last = None if end is None else moment((end, CLOSE), zone)
    if first and last:
        return first if first == last else f"{first} to {last}"
    return f"from {first}" if first else f"up to {last}" if last else "from the start"


def days(first: int, last: int) -> str:
    return times.day_stamp(first) if first == last else f"{times.day_stamp(first)} to {times.day_stamp(last)}"


def settings(changes: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {f'{v:g}' if isinstance(v, float) else v}" for name, v in changes.items())
