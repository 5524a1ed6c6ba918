"""Replies to the usual complaints about a rating change, where an explanation gives cause for them."""

from collections.abc import Iterator

from ...ledger.settings import Settings
from ..answers.audit import Line
from ..answers.common import Values


def replies(lines: list[Line], focus: str | None, settings: Settings, before: Values) -> list[str]:
    """With a `focus`, only about that match."""
    asked = [line for line in lines if line.kind == "match" and focus in (None, line.match)]
    total = sum(line.change for line in lines)
    return [*_won_yet_lost_points(asked, total), *_unequal_points(asked, settings, before)]


def _won_yet_lost_points(matches: list[Line], total: float) -> Iterator[str]:
    wins = [line for line in matches if line.result == "won"]
    if costly := next((line for line in wins if line.change < 0), None):
        yield (
            f"The win in match {costly.match} cost {-costly.change:.1f} points because margins count in this pool: "
            f"it was worth a score of {costly.score:.2f}, and {costly.expected:.2f} was expected."
        )
    gained = sum(line.change for line in wins if line.change > 0)
    if total < 0 and gained:
        yield (
            f"Winning earned {gained:.1f} points, but the rest of the period cost {gained - total:.1f}. Points "
            "follow results against expectation: beating a weaker opponent earns little, and losing to one costs much."
        )


def _unequal_points(matches: list[Line], settings: Settings, before: Values) -> Iterator[str]:
    uneven = list(filter(_is_uneven, matches))
    if not uneven:
        return
    line = max(uneven, key=lambda line: abs(line.change + (line.opponent_change or 0)))
    other = line.against[0]
    yield (
        f"Match {line.match} was worth {line.change:+.1f} here and {line.opponent_change:+.1f} to "
        f"{other.opponents[0].name}. Points do not pass from one player to the other: each rating moves by how "
        f"uncertain it is. Their RD was {other.rd:.0f}, against {before.rd:.0f} here"
        + ("." if settings.mode == "live" else ", and more matches in a period make each count for less.")
    )


def _is_uneven(line: Line) -> bool:
    """Whether a duel moved one player half as far again as the other, and by more than a point."""
    if line.opponent_change is None:
        return False
    smaller, larger = sorted([abs(line.change), abs(line.opponent_change)])
    return larger > max(1.5 * smaller, smaller + 1)
