"""When two typed names are the same name, and when one may be a typo of another."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from . import limits
from .errors import InvalidError

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_SPACED = "[0-9a-z\u00c0-\u058f\u1e00-\u1fff]"
_NOT_DIGITS = re.compile(r"\D+")


def fold(name: str) -> str:
    """The form in which names that differ only by case, spacing or Unicode form are equal."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(name.lower().split())


def checked(text: str, what: str = "name") -> str:
    """Return a key, name or id unchanged, or refuse it."""
    if len(text) > limits.NAME_LENGTH:
        raise InvalidError(f"The {what} {text[:30]!r}… is longer than {limits.NAME_LENGTH} characters.")
    if not text.strip():
        raise InvalidError(f"The {what} is empty.")
    if _CONTROL.search(text):
        raise InvalidError(f"The {what} {text!r} holds a line break or control character. Remove it.")
    return text


def near(name: str, folded: Sequence[str], *, loosely: bool = False) -> list[int]:
    """Positions of up to three of `folded` that `name` may be a slip for, closest first.

    `loosely` also takes parts of names, which helps a question but would nag about each new player.
    """
    from rapidfuzz import fuzz, process, utils
    from rapidfuzz.distance import OSA

    code, name = len(name) < (5 if name.isupper() else 3), fold(name)  # short codes are all alike
    slips = 0 if code and not loosely else 1 if len(name) < 10 else 2
    scorer, cutoff = (fuzz.WRatio, 75) if loosely else (fuzz.token_sort_ratio, 95)
    found = [
        *process.extract(name, folded, scorer=OSA.distance, score_cutoff=slips, limit=20),
        *process.extract(name, folded, scorer=scorer, processor=utils.default_process, score_cutoff=cutoff),
    ]
    kept = [at for other, _, at in found if loosely or numbering(other) == numbering(name)]
    return list(dict.fromkeys(kept))[:3]


def mentions(folded: Iterable[str]) -> re.Pattern[str]:
    """Finds any of these names in folded text, with other punctuation or the surname at the other end."""
    patterns: set[str] = set()
    for name in folded:
        words: list[str] = re.findall(r"[^\W_]+", name) or [name]
        for order in (words, words[1:] + words[:1], words[-1:] + words[:-1]):
            # Only scripts that put spaces between words can tell a name from part of a longer word.
            before = f"(?<!{_SPACED})" if re.match(_SPACED, order[0]) else ""
            after = f"(?!{_SPACED})" if re.match(_SPACED, order[-1][-1]) else ""
            patterns.add(before + r"[\W_]*".join(map(re.escape, order)) + after)
    return re.compile("|".join(sorted(patterns)))


def numbering(name: str) -> str:
    """A name's digits. Names such as player1 and player2 are close on purpose, and no slip."""
    return _NOT_DIGITS.sub("", name)
