"""When two typed names are the same name, and when one may be a typo of another."""

import re
import unicodedata
from collections.abc import Sequence

from . import limits
from .errors import InvalidError

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_WITHOUT_STROKES = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "œ": "oe"})
_WORD = re.compile(r"\w+")
_DIGITS = re.compile(r"\d+")
_NOT_DIGITS = re.compile(r"\D+")


def fold(name: str) -> str:
    """The form in which names that differ only by case, spacing or Unicode form are equal.

    The capital of Turkish ı is I, and that of its i is İ, so all four are one letter.
    """
    if not name.isascii():
        name = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
        name = name.replace("ı", "i").replace("i\u0307", "i")
    return " ".join(name.lower().split())


def plain(form: str) -> str:
    """A folded name without its accents, for searching."""
    if form.isascii():
        return form
    letters = (letter for letter in unicodedata.normalize("NFD", form) if not "\u0300" <= letter <= "\u036f")
    return unicodedata.normalize("NFC", "".join(letters)).translate(_WITHOUT_STROKES)


def first_name_first(form: str) -> str:
    """A folded "archer, ann" as "ann archer"."""
    surname, comma, first = form.partition(",")
    return f"{first.strip()} {surname.strip()}" if comma and first.strip() and "," not in first else form


def other_orders(form: str) -> list[str]:
    """A folded name with its surname on the other side. Without a comma, any of its last words may be that."""
    if "," in form:
        return [turned] if (turned := first_name_first(form)) != form else []
    words = form.split()
    return [f"{' '.join(words[at:])}, {' '.join(words[:at])}" for at in range(1, min(len(words), 4))]


def name_parts(name: str) -> set[str]:
    """The words of a name, without case, accents or order."""
    return set(_WORD.findall(plain(fold(name))))


def is_name(text: str) -> bool:
    """Whether anything could be called this."""
    return len(text) <= limits.NAME_LENGTH and not _CONTROL.search(text)


def checked(text: str, what: str = "name") -> str:
    """Return a key, name or id unchanged, or refuse it."""
    if not isinstance(text, str):  # pyright: ignore[reportUnnecessaryIsInstance]
        raise InvalidError(f"The {what} {text!r:.30} is not text. Give it as a str.")
    if len(text) > limits.NAME_LENGTH:
        raise InvalidError(f"The {what} {text[:30]!r}… is longer than {limits.NAME_LENGTH} characters.")
    if not text.strip():
        raise InvalidError(f"The {what} is empty.")
    if _CONTROL.search(text):
        raise InvalidError(f"The {what} {text!r} holds a line break or control character. Remove it.")
    return text


def near(name: str, folded: Sequence[str], *, loosely: bool = False) -> list[int]:
    """Positions of up to three of `folded`, which are `plain` too, that `name` may be a slip for, closest first.

    `loosely` also takes parts of names, which helps a question but would nag about each new player.
    """
    from rapidfuzz import fuzz, process, utils
    from rapidfuzz.distance import OSA

    code, name = len(name) < (5 if name.isupper() else 3), plain(fold(name))  # short codes are all alike
    if not loosely and (digits := _DIGITS.search(name)) and not any(digits[0] in other for other in folded):
        return []  # the common case among numbered names, which other numbers tell apart
    slips = 0 if code and not loosely else 1 if len(name) < 10 else 2
    scorer, cutoff = (fuzz.WRatio, 75) if loosely else (fuzz.token_sort_ratio, 95)
    found = [
        *process.extract(name, folded, scorer=OSA.distance, score_cutoff=slips, limit=20),
        *process.extract(name, folded, scorer=scorer, processor=utils.default_process, score_cutoff=cutoff),
    ]
    words = _WORD.findall(name)
    kept = [at for other, _, at in found if loosely or not _told_apart(name, other)]
    if not numbering(name):
        with_a_word = sorted(
            {at for word in words if len(word) > 1 for at, other in enumerate(folded) if word in other}
        )
        kept += (
            at for at in with_a_word if folded[at][0] == name[0] and _abbreviated(words, _WORD.findall(folded[at]))
        )
    return list(dict.fromkeys(kept))[:3]


def _told_apart(a: str, b: str) -> bool:
    """Names such as player1 and player2, or Sam P and Sam Q, are close on purpose."""
    (a_start, _, a_end), (b_start, _, b_end) = a.rstrip(".").rpartition(" "), b.rstrip(".").rpartition(" ")
    other_initial = bool(a_start) and a_start == b_start and len(a_end) == len(b_end) == 1 and a_end != b_end
    return other_initial or numbering(a) != numbering(b)


def _abbreviated(a: list[str], b: list[str]) -> bool:
    """Whether the words of one name shorten the other's, as Sam and S Price do Sam Price, and Sam does Sam P."""
    pairs = list(zip(a, b, strict=False))
    agree = all(x == y or x == y[0] or y == x[0] for x, y in pairs)
    return agree and a != b and any(x == y and len(x) > 1 for x, y in pairs) and not numbering("".join(a + b))


def numbering(name: str) -> str:
    """A name's digits."""
    return _NOT_DIGITS.sub("", name)
