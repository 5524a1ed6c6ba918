"""Tables with all the sides of a match in one cell."""

import re

from .entrants import is_points, is_rank, mostly
from .fields import Field
from .layout import Layout

VERSUS = re.compile(r"\s+(?:vs?\.?|x|[-–]|contra|gegen|contre|대|対)\s+", re.IGNORECASE)
_LIST_SEPARATORS = (";", "|", ",")


def list_separator(field: Field) -> str:
    """The one that parts the numbers of a list such as 1;2;3."""
    return next((sign for sign in _LIST_SEPARATORS if any(sign in text for text in field.counts)), ";")


def find_lists(layout: Layout) -> bool:
    """A column such as Ann;Bo;Cy, and one of places or scores whose lists are as long."""
    free = layout.free()
    for role, fits in (("rank", is_rank), ("score", is_points)):
        for numbers in layout.get(role) or [field for field in free if fits(field.title)]:
            texts = layout.get("sides") or [field for field in free if field.shows(_has_letters)]
            if found := [names for names in texts if names is not numbers and _are_as_long(names, numbers)]:
                layout.roles["sides"] = found[:1]
                layout.offer(role, [numbers])
    if not layout.has("rank", "score"):
        winners = layout.get("winner") or [field for field in free if field.title.says("winner", "name")]
        lists = layout.get("sides") or [field for field in free if field.title.says("player", "name")]
        if winners and lists and _lists_its_winner(lists[0], winners[0]):
            layout.roles.update(sides=lists[:1], winner=winners[:1])
    return layout.has("sides") and layout.has("rank", "score", "winner")


def _lists_its_winner(names: Field, winner: Field) -> bool:
    sign = list_separator(names)
    rows = zip(names.folded, winner.folded, strict=True)
    return mostly([sign in text and won in map(str.strip, text.split(sign)) for text, won in rows if won], 0.8)


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _are_as_long(names: Field, numbers: Field) -> bool:
    sign = list_separator(numbers)
    rows = zip(names.cells, numbers.cells, strict=True)
    return mostly([one.count(sign) == other.count(sign) > 0 for one, other in rows], 0.8)


def find_versus(layout: Layout) -> bool:
    both = [field for field in layout.free() if field.is_text and field.shows(lambda t: len(VERSUS.split(t)) == 2)]
    both = layout.get("sides") or [field for field in both if not field.title.has("tournament", "aside")]
    results = [
        field for field in layout.free() if field.title.has("result", "winner", "score") and field.title.understood
    ]
    results.sort(key=lambda field: not field.title.has("result", "winner"))
    if len(both) != 1 or not (results or layout.has("result")):
        return False
    layout.roles["sides"] = both
    layout.offer("result", results[:1])
    return True
