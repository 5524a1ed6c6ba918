"""Finding a person's names in other people's texts, for erasure."""

import re
from collections.abc import Iterable
from typing import Any, cast

from .spelling import fold

# Only scripts that put spaces between words can tell a name from part of a longer word.
_SPACED_LETTER = "[a-z\u00c0-\u058f\u1e00-\u1fff]"
_WORD = re.compile(r"[^\W_]+")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SHORTEST_NUMBER = 5  # a shorter one is as likely to be a round, a score or a year


class Mentions:
    def __init__(self, own: Iterable[str], others: Iterable[str] = ()) -> None:
        """`own` are the person's keys and names, and `others` everybody else's, all folded."""
        own = set(own)
        self._own = _pattern(filter(_distinctive, own))
        # "Sam Jones" does not mention Sam, if it is another player's name.
        self._longer = _pattern(name for name in others if name not in own and self._own.search(name))

    def found_in(self, text: str) -> bool:
        forms = {fold(text), fold(_CAMEL_CASE.sub(" ", text))}
        return any(self._own.search(self._longer.sub("\0 \0", form)) for form in forms)

    def removed_from(self, data: Any) -> Any:
        """JSON data without the entries and items that mention the person."""
        if isinstance(data, dict):
            entries = cast(dict[str, Any], data).items()
            return {k: self.removed_from(v) for k, v in entries if not self.found_in(k) and not self._is_mention(v)}
        if isinstance(data, list):
            return [self.removed_from(item) for item in cast(list[Any], data) if not self._is_mention(item)]
        return data

    def _is_mention(self, value: Any) -> bool:
        return type(value) in (str, int) and self.found_in(str(value))


def _distinctive(name: str) -> bool:
    """Whether a text that holds this name is likely to mean the person."""
    if not any(character.isalpha() for character in name):
        return len(name) >= _SHORTEST_NUMBER
    return len(name) > 1 or not name.isascii()


def _pattern(names: Iterable[str]) -> re.Pattern[str]:
    """Finds any of these names in folded text, with other punctuation or the surname at the other end."""
    patterns: set[str] = set()
    for name in names:
        words: list[str] = _WORD.findall(name) or [name]
        for order in (words, words[1:] + words[:1], words[-1:] + words[:-1]):
            before, after = _continuation(order[0][0]), _continuation(order[-1][-1])
            patterns.add(f"(?<!{before})" + r"[\W_]*".join(map(re.escape, order)) + f"(?!{after})")
    return re.compile("|".join(sorted(patterns, key=len, reverse=True)) or "(?!)")


def _continuation(edge: str) -> str:
    """What would make a name that begins or ends with this character part of a longer word."""
    if edge.isdigit():
        return f"[0-9]|{_SPACED_LETTER}"
    return _SPACED_LETTER if re.match(_SPACED_LETTER, edge) else r"[^\s\S]"
