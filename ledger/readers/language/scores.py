"""Scores in one cell: 3-1, or the sets 6-4 3-6 7-5."""

import re
from functools import lru_cache
from math import inf, nan

from ...spelling import fold
from .values import number

# Side a's result in half points, then two states that are not results.
LOSS, DRAW, WIN, NONE, UNCLEAR = range(5)

_SIDE = r"((?:\d+ )?[\d.,/⁄]+)"
_EXTRA_TIME = r"(?: ?\(?(?:aet|a\.e\.t\.|ot|n\.v\.|pd\.|a\.p\.|d\.t\.s\.)\)?)?"
_PAIR = re.compile(rf"{_SIDE} ?(?:[-–—−:x×대比]|to|a) ?{_SIDE}{_EXTRA_TIME}(?: ?\(([\d ,;:–-]+)\))?")
_SLASHED = re.compile(r"(\d{1,3}) ?/ ?(\d{1,3})")
_SET = r"\[?(\d{1,3})[-–:](\d{1,3})\]?(?: ?\([\d-]+\))?"
_SETS = re.compile(rf"{_SET}(?:[ ,;/]+{_SET})+")
_RETIRED = re.compile(rf"(?:{_SET}[ ,;/]*)*\(?(?:ret|retd|ret'd|retired|rtd|aufgabe)\.?\)?")


def compare(a: float, b: float) -> int:
    return DRAW + (a > b) - (a < b)


def tidy(text: str, slashes: bool = False) -> str:
    """The form that the functions below take. With `slashes`, 6/4 is a score, and so 1/2 is not a half."""
    text = fold(text[:200].replace("½", " ½"))
    return _SLASHED.sub(r"\1-\2", text) if slashes and not re.search("[-–:]", text) else text


def pair(text: str) -> tuple[float, float] | None:
    """The two scores of 3-1, or of 3-1 (1-0)."""
    if not (found := _PAIR.fullmatch(text)):
        return None
    a, b = number(found[1]), number(found[2])
    # After a level score, figures that are higher than it are a shoot-out and not the score at half time.
    shoot_out = a == b and any(int(figure) > a for figure in re.findall(r"\d+", found[3] or ""))
    return (a, b) if a < inf and b < inf and not shoot_out else None


@lru_cache(1 << 15)  # several questions are asked of each score
def sets(text: str) -> list[tuple[int, int]]:
    """The scores of two or more sets, or nothing."""
    return [(int(a), int(b)) for a, b in re.findall(_SET, text)] if _SETS.fullmatch(text) else []


def starts_with_set(text: str) -> bool:
    return bool(re.match(_SET, text))


def more_sets(played: list[tuple[int, int]]) -> int:
    return compare(sum(compare(*one) - DRAW for one in played), 0)


def games(text: str) -> tuple[float, float]:
    """What each side won in all the sets of a finished match, or NaN. A match tie-break counts as one game."""
    if not (played := sets(text)) or broken_off(text):
        return nan, nan
    *earlier, (a, b) = played
    # Among sets to 6 or fewer, a decider that reaches 10 was played in points, unless it went on by twos past 10.
    in_points = text.endswith("]") or max(a, b) == 10 or (max(a, b) > 10 and abs(a - b) != 2)
    if in_points and more_sets(earlier) == DRAW and max(map(max, earlier)) <= 7:
        a, b = int(a > b), int(b > a)
    return a + sum(one[0] for one in earlier), b + sum(one[1] for one in earlier)


def broken_off(text: str) -> bool:
    """Whether sets end in a retirement or in the middle of one, and so do not show who won."""
    if not (played := sets(text)):
        return bool(_RETIRED.fullmatch(text))
    *earlier, last = played
    if sorted(last) == [0, 1] and len(played) > 2 and more_sets(earlier) == DRAW:
        return False  # a match tie-break
    # Only a set won by more than two shows how long sets are. A deciding one may be shorter, but not under 11.
    length = min(max(one) if abs(one[0] - one[1]) > 2 else min(max(one), 6) for one in earlier)
    return length >= 6 and (last[0] == last[1] or max(last) < (11 if length >= 11 else 6))


def is_score(text: str) -> bool:
    text = tidy(text, slashes=True)
    return bool(pair(text) or sets(text) or _RETIRED.fullmatch(text))
