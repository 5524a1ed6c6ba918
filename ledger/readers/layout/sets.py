"""A column for each set, or two."""

import re

from ..language.scores import is_score
from ..language.values import is_number
from .fields import Field, is_scoreline
from .layout import Layout
from .pairs import BESIDE_UNITS, UNITS, pairs_of


def _set_family(field: Field) -> tuple[str, ...] | None:
    """What the headers of set1, set2 and set3 have in common. None if a header has no number of a set."""
    words = field.title.words
    for at, word in enumerate(words):
        before, after = words[max(0, at - 1) : at], words[at + 1 : at + 2]
        of_set = any(other.means("set") for other in (*before, *after))
        if word.text.isdecimal() and (of_set or re.fullmatch(r"[sg]\d", field.title.key)):
            return tuple(other.tag for other in (*words[:at], *words[at + 1 :]))
    return None


def further_sets(layout: Layout, role: str) -> list[Field]:
    """The unused columns that hold more sets of the kind that a role has."""
    families = set(map(_set_family, layout.get(role))) - {None}
    whole = role in ("result", "score")
    return [
        field
        for field in layout.free()
        if families
        and (_set_family(field) in families or (whole and field.title.says("tiebreak", "match")))
        and field.admits(is_scoreline if whole else is_number)
    ]


def in_order(sets: list[Field]) -> list[Field]:
    def order(field: Field) -> tuple[bool, list[int]]:
        return field.title.has("tiebreak"), [int(word.text) for word in field.title.words if word.text.isdecimal()]

    return sorted(sets, key=order)


def find_sets(layout: Layout) -> None:
    whole = [field for field in layout.free() if _set_family(field) is not None and field.share(is_score) >= 0.5]
    if whole and "result" not in layout.roles:
        layout.roles["result"] = whole[:1]
        layout.roles["result"] = in_order(whole[:1] + further_sets(layout, "result"))
        return
    pairs = [pair for pair in pairs_of(layout) if pair.rest.says("set", "number", *UNITS, *BESIDE_UNITS)]
    pairs = [pair for pair in pairs if pair.rest.has("number")]
    if len(pairs) > 1 and "score_a" not in layout.roles:
        layout.roles.update(score_a=[pair.a for pair in pairs], score_b=[pair.b for pair in pairs])
