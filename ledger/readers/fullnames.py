"""Names that are spread over two columns: a first name and a surname."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ..spelling import fold
from .columns import Collector

_FIRST = ("firstname", "givenname", "forename", "christianname", "vorname", "prenom", "voornaam")
_LAST = ("lastname", "surname", "familyname", "nachname", "familienname", "achternaam")
_PART = re.compile(f"(.*?)({'|'.join(_FIRST + _LAST)})s?(.*)")


def pair_up(positions: dict[str, list[int]]) -> dict[int, int]:
    """The first-name column of each surname column. A surname is also entered in `positions` as plain "name"."""
    found: dict[tuple[str, str], dict[bool, list[int]]] = {}
    for header, at in positions.items():
        if parts := _PART.fullmatch(header):
            found.setdefault((parts[1], parts[3]), {})[parts[2] in _FIRST] = at
    firsts: dict[int, int] = {}
    for (before, after), columns in found.items():
        plain = before + "name" + after if len(after) < 2 else before + after + "name"
        first, last = columns.get(True), columns.get(False)
        if not last:  # beside a first name, "Name" is the surname
            others = (before + word + after for word in ("name", "nom", "naam", "", "player", "spieler"))
            last = next((positions[other] for other in others if other and other in positions), None)
        elif not first:  # and beside a surname, it is the first name
            first = positions.pop(before + "name" + after, None)
        if last:
            if before + after not in positions and not any(positions.get(name) == last for name in ("player", plain)):
                positions.setdefault(plain, last)
            firsts.update(zip(last, first or (), strict=False))
    return firsts


class FullNames:
    """Collects surnames, and passes each on with the first name that `firsts` took from the same row."""

    class _Firsts:
        cells: Sequence[str] = ()

        def add(self, cells: Sequence[str]) -> None:
            self.cells = cells

    def __init__(self, names: Collector) -> None:
        self.firsts, self._names = self._Firsts(), names
        self._join = lru_cache(1 << 16)(_join)

    def add(self, cells: Sequence[str]) -> None:
        self._names.add(list(map(self._join, self.firsts.cells, cells)))


def _join(first: str, last: str) -> str:
    """Both parts, unless one is missing or the other is the full name already."""
    a, b = (set(fold(part).replace(",", " ").split()) - {"-", "–", "—"} for part in (first, last))
    if a < b or not a or (a == b and not last.strip()[:1].isalpha()):  # a failed formula fills both
        return last
    return first if b < a else f"{first.strip()} {last.strip()}"
