"""Numbers, yes and no, and the words for games that were not played."""

import re
from collections.abc import Sequence
from math import inf, nan

from ... import limits
from ...spelling import fold
from .vocabulary import cell_words, plain

_ENGLISH_REASONS = {
    "bye": r"bye",
    "walkover": r"w[/.]?o\.?|walk[ -]?over",
    "forfeit": r"forfeit(ed)?|default(ed)?|def\.?$|ff|no[ -]show|awarded",
    "unfinished": r"\*|unfinished|unterminated|abandoned|abd|abn|aborted|adjourned|suspended|in progress",
    "not played": r"postponed|ppd|p-p|cancell?ed|void|unplayed|not played|scheduled|no ?contest|no ?result|nostart"
    r"|not ?(yet )?started|not yet played|upcoming|called off|rained (off|out)",
}
_REASONS = {reason: "|".join([words, *cell_words(reason)]) for reason, words in _ENGLISH_REASONS.items()}
_ANY_REASON = re.compile(rf"(?<!\w)({'|'.join(_REASONS.values())})(?!\w)")
# A remark counts when the word is its subject: "postponed from May" and "time forfeit" tell of games that were played.
_LEAD = r"((status|match|game|home|away|white|black|team|double|wins?|won|loss|lost|by|was) )*"
_TAIL = r"( (wins?|won|loss|home|away|rain|weather)| (by|due to|because|until|after|at) .*| ?[-–—(\[:,;.!].*)?"
_PLAYED_LATER = re.compile(r"\b(from|originally|resumed|completed|(?<!not )(?<!never )(?<!be )(?<!yet )(re)?played)\b")
_FORFEIT = re.compile(r"[+-] ?[-/:] ?[+-]|[+-]{2}|\+|[01]f ?[-:] ?[01]f?|[01] ?[-:] ?[01] ?ff?|f ?- ?[1f]|1 ?- ?f")
_BLANKS = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "tbd", "vs", "-:-"}
_YES = {"t", "y", "1", "1.0", "x", *cell_words("yes")}
_NO = {"f", "n", "0", "0.0", *cell_words("no"), *_BLANKS}
_SUMMARY = re.compile(
    r"((grand|club|team|overall) )?((sub)?totals?|sum|average|avg|mean|median|summe|gesamt|(durch)?schnitt|mittelwert"
    r"|moyenne|promedio)( (rating|elo|players|members))?[.:]?"
)

_NUMBER = {
    mark: re.compile(rf"[+-]?(\d*|[1-9]\d{{0,2}}([{other} ']\d{{3}})+)([{mark}]\d*)?(e[+-]?\d+)?")
    for mark, other in (".,", ",.")
}
# Full-width digits and signs, and other ways to write a minus or to group thousands.
_ORDINARY = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("−▲’", "--'")
_HALF = re.compile(r" ?(½|(?<!\d)1[/⁄]2)$")


def blank(text: str) -> bool:
    return text.lower() in _BLANKS


def is_summary(text: str) -> bool:
    """Whether it labels a row of totals or averages, where a name would stand."""
    return bool(_SUMMARY.fullmatch(fold(text)))


def not_a_game(text: str) -> str | None:
    """The reason that a result gives for leaving its row out."""
    text = plain(fold(text[:200]))
    if _FORFEIT.fullmatch(text) and not blank(text):
        return "forfeit"
    if text in ("nc", "nc/nc"):
        return "not played"
    if not _ANY_REASON.search(text):
        return None
    return next(reason for reason, words in _REASONS.items() if re.search(rf"(?<!\w)({words})(?!\w)", text))


def remark_against(text: str) -> str | None:
    """The reason that a status or comment gives for leaving its row out."""
    text = plain(fold(text[:200])).replace("_", " ")
    if _FORFEIT.fullmatch(text) and not blank(text):
        return "forfeit"
    if not _ANY_REASON.search(text) or _PLAYED_LATER.search(text):
        return None
    return next((reason for reason, words in _REASONS.items() if re.fullmatch(f"{_LEAD}({words}){_TAIL}", text)), None)


def flag(text: str) -> int:
    """1 for yes, 0 for no or nothing, otherwise -1."""
    text = plain(text).lower()
    return 1 if text in _YES else 0 if text in _NO else -1


def _with_mark(text: str, mark: str) -> float | None:
    found = _NUMBER[mark].fullmatch(text) if len(text) <= 40 else None
    if not found or (found[2] and found[4]):  # 2.010E+03 has an exponent, so its point groups no thousands
        return None
    try:
        value = float(re.sub(rf"[^\de+{mark}-]", "", text).replace(",", "."))
    except ValueError:
        return None
    return value if abs(value) <= limits.SCORE else None


def _both_ways(text: str) -> tuple[float | None, float | None]:
    """A text's value with a decimal point, and with a decimal comma."""
    if text.isdecimal() and len(text) < 15:
        return float(text), float(text)
    text = _HALF.sub(".5", " ".join(text.translate(_ORDINARY).lower().split()))
    return _with_mark(text, "."), _with_mark(text, ",")


def is_number(text: str) -> bool:
    return _both_ways(text) != (None, None)


def needs_mark(text: str) -> bool:
    """Whether it is a number such as 1,234, whose value depends on the decimal mark."""
    point, comma = _both_ways(text)
    return None not in (point, comma) and point != comma


def decimal_mark(texts: Sequence[str]) -> str | None:
    """The mark that some of the numbers must have, unless others must have the other one."""
    values = list(map(_both_ways, texts))
    point = any(a is not None and b is None for a, b in values)
    comma = any(a is None and b is not None for a, b in values)
    return None if point == comma else "." if point else ","


def mark_beside_thousands(texts: Sequence[str]) -> str | None:
    """The decimal mark where the likes of 32.400 and 1.000 are all round, as thousands are and decimals are not."""
    endings = {text[-4] + text[-2:] for text in texts if needs_mark(text)}
    return {".00": ",", ",00": "."}.get(endings.pop()) if len(endings) == 1 else None


def number(text: str, mark: str | None = None) -> float:
    """NaN for a blank, and infinity for what is no number, or could be two without a known decimal mark."""
    point, comma = _both_ways(text)
    if point is None or comma is None or point == comma:
        return point if point is not None else comma if comma is not None else nan if blank(text) else inf
    return inf if mark is None else point if mark == "." else comma


def large_number(text: str, mark: str | None) -> float:
    """As `number`, for values such as ratings, where 1,850 and 1.850 are over a thousand unless the mark is known."""
    return max(number(text, "."), number(text, ",")) if mark is None and needs_mark(text) else number(text, mark)
