"""Pairs of columns of numbers, of which one goes with each side."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from ...advice import Remedy
from ..language.titles import Title
from ..language.values import is_number, not_a_game
from .fields import Field, quoted
from .layout import Layout, add_columns

# What a match is counted in, the most decisive first: the side with fewer points may take more sets.
UNITS = ("sets", "score", "goals", "games", "points", "result", "wins")
BESIDE_UNITS = ("player", "team", "final", "match")


class Pair(NamedTuple):
    """Two columns of numbers, one for each side."""

    a: Field
    b: Field
    rest: Title  # their header, without the side
    by_initial: bool = False  # as in WPts and LPts
    by_position: bool = False  # as in Pts and Pts

    @property
    def unit(self) -> str | None:
        if not self.rest.only(*UNITS, *BESIDE_UNITS):
            return None
        return next((unit for unit in UNITS if self.rest.has(unit)), "points" if self.rest.has("final") else None)


def _tag_pairs(layout: Layout) -> Iterator[tuple[str | None, str, bool]]:
    """The words by which a header may say whose it is, and whether they are mere initials."""
    a, b = ([{word.tag for word in field.title.words} for field in side] for side in layout.sides)
    first, second = (side[0].title for side in layout.sides)
    if second.mark == "opponent":
        yield first.mark if first.mark == "winner" else None, "opponent", False
    elif first.mark and second.mark and first.mark != second.mark:
        yield first.mark, second.mark, False
        yield first.mark[0], second.mark[0], True
    elif (first.mark, second.mark) in (("home", None), (None, "away")):
        yield "home", "away", False
    # Words that are not in the vocabulary, as in `otters_1` and `kites_1`.
    for x in sorted(a[0].intersection(*a).difference(*b)):
        yield from ((x, y, False) for y in sorted(b[0].intersection(*b).difference(*a)))
    if layout.sides[0][0].position < layout.sides[1][0].position and not layout.winner_first:
        used = set[str]().union(*a, *b)
        yield from ((x, y, False) for x, y in ("12", "ab") if x not in used and y not in used)


def pairs_of(layout: Layout) -> list[Pair]:
    numeric = [field for field in layout.free() if field.admits(lambda text: is_number(text) or not_a_game(text))]
    found: dict[Field, Pair] = {}
    for x, y, by_initial in _tag_pairs(layout):
        # First headers that differ only by the side, and then the likes of `team_score` and `opp_score`.
        for ignored in ((), ("player", "team")):
            seconds = {f.title.without(y).besides(*ignored): f for f in reversed(numeric) if _is_tagged(f, y)}
            for field in numeric:
                other = seconds.get(field.title.without(x).besides(*ignored))
                if other and other is not field and (x is None or _is_tagged(field, x)):
                    found.setdefault(field, Pair(field, other, field.title.without(x), by_initial))
    # The same header twice, or headers that begin like those of the sides, in the order of the sides.
    a, b = (side[0] for side in layout.sides)
    alike: dict[tuple[str, ...], list[Field]] = {}
    for field in numeric:
        alike.setdefault(field.title.besides() if field.title.words else _after_stem(field, a, b), []).append(field)
        if stem := _after_stem(field, a, b):
            alike.setdefault(stem, []).append(field)
    for fields in alike.values():
        if len(fields) == 2 and fields[0].header:
            first, second = fields if (a.position < b.position) else reversed(fields)
            if first.title.words == second.title.words or _stem(first, a) > _stem(first, b):
                found.setdefault(first, Pair(first, second, first.title, by_position=True))
    return list(found.values())


def _is_tagged(field: Field, tag: str) -> bool:
    words = field.title.words
    return any(word.tag == tag and not (at and words[at - 1].means("set")) for at, word in enumerate(words))


def _stem(field: Field, side: Field) -> int:
    """How many letters two headers start with in common."""
    pairs = zip(field.title.key, side.title.key, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _after_stem(field: Field, a: Field, b: Field) -> tuple[str, ...]:
    """What is left of `kotimaalit` beside the side `kotijoukkue`, in a language that is not known."""
    short, long = sorted([_stem(field, a), _stem(field, b)])
    return ("", field.title.key[long:]) if long >= short + 3 and not a.title.known else ()


def scores_remedy(pair: Pair) -> Remedy:
    lead = f"If {quoted([pair.a, pair.b])} are the scores, and the higher wins, add"
    return add_columns(lead, score_a=[pair.a], score_b=[pair.b])
