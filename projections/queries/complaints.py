"""Replies to the usual complaints about a rating change, where an explanation gives cause for them."""

from collections.abc import Iterator

from ...ledger.settings import Settings
from ..answers.audit import Line
from .references import Sentence, marked


def replies(lines: list[Line], focus: str | None, settings: Settings) -> list[str]:
    """With a `focus`, only about that match."""
    asked = [line for line in lines if line.kind == "match" and focus in (None, line.match)]
    whole = all(line.kind != "rest" for line in lines)
    return list(
        map(Sentence, [*_won_yet_lost_points(asked, lines if whole else []), *_unequal_points(asked, settings)])
    )


def _won_yet_lost_points(matches: list[Line], lines: list[Line]) -> Iterator[str]:
    wins = [line for line in matches if line.result == "won"]
    if costly := next((line for line in wins if line.change < 0), None):
        match = marked("match", costly.match or "")
        yield (
            f"The win in match {match} cost {-costly.change:.1f} points because margins count in this pool: "
            f"it was worth a score of {costly.score:.2f}, and {costly.expected:.2f} was expected."
        )
    gained = sum(line.change for line in wins if line.change > 0)
    total = sum(line.change for line in lines)
    if total >= 0 or not gained:
        return
    by_officers = -sum(line.change for line in lines if line.kind in ("adjustment", "season"))
    if by_officers >= 0.05:
        rest = gained - total - by_officers
        others = f" The rest of the period cost {rest:.1f}." if rest >= 0.05 else ""
        yield f"Winning earned {gained:.1f} points, but an adjustment or a new season took {by_officers:.1f}.{others}"
    else:
        yield (
            f"Winning earned {gained:.1f} points, but the rest of the period cost {gained - total:.1f}. Points "
            "follow results against expectation: beating a weaker opponent earns little, and losing to one costs much."
        )


def _unequal_points(matches: list[Line], settings: Settings) -> Iterator[str]:
    uneven = list(filter(_is_uneven_by_rd, matches))
    if not uneven:
        return
    line = max(uneven, key=lambda line: abs(line.change + (line.opponent_change or 0)))
    counted = "the match" if settings.mode == "live" else "the period's matches"
    opponent, match = line.against[0].opponents[0], marked("match", line.match or "")
    yield (
        f"Match {match} was worth {line.change:+.1f} here and {line.opponent_change:+.1f} to "
        f"{marked('player', opponent.player, opponent.name)}. "
        "Points do not pass from one player to the other: each rating moves by "
        f"how uncertain it is. With {counted} counted, their RD was {line.opponent_new_rd:.0f}, "
        f"against {line.new_rd:.0f} here."
    )


def _is_uneven_by_rd(line: Line) -> bool:
    """Whether a duel moved the less certain player half as far again as the other, and by more than a point."""
    if line.opponent_change is None or line.new_rd is None or line.opponent_new_rd is None:
        return False
    players = [(abs(line.change), line.new_rd), (abs(line.opponent_change), line.opponent_new_rd)]
    (smaller, surer_rd), (larger, other_rd) = sorted(players)
    return larger > max(1.5 * smaller, smaller + 1) and other_rd > 1.05 * surer_rd
