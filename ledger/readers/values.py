"""Numbers, yes and no, and the words for games that were not played."""

import re
from collections.abc import Sequence
from math import inf, nan

from .. import limits
from ..packed import Column
from ..spelling import fold
from .columns import Cells, Rows

_NOT_GAMES = {
    "bye": r"bye|spielfrei|freilos",
    "walkover": r"w[/.]?o\.?|walk[ -]?over",
    "forfeit": r"forfeit(ed)?|forfait|default(ed)?|def\.?$|ff|kampflos|no[ -]show|awarded",
    "unfinished": r"\*|unfinished|unterminated|abandoned|abd|abn|aborted|adjourned|suspended|in progress",
    "not played": r"postponed|ppd|p-p|cancell?ed|void|unplayed|not played|scheduled|no contest|no result"
    r"|not ?(yet )?started|not yet played|upcoming|called off|rained (off|out)|abgesagt|ausgefallen",
}
_NOT_GAME = {reason: re.compile(rf"(?<!\w)({words})(?!\w)") for reason, words in _NOT_GAMES.items()}
# A remark counts when the word is its subject: "postponed from May" and "time forfeit" tell of games that were played.
_LEAD = r"((status|match|game|home|away|white|black|team|double|wins?|won|loss|lost|by|was) )*"
_TAIL = r"( (wins?|won|loss|home|away|rain|weather)| (by|due to|because|until|after|at) .*| ?[-–—(\[:,;.!].*)?"
_REMARK = {reason: re.compile(rf"{_LEAD}({words}){_TAIL}") for reason, words in _NOT_GAMES.items()}
_PLAYED_LATER = re.compile(r"\b(from|originally|resumed|replayed|completed|(then|later) played|played (on|later))\b")
_FORFEIT = re.compile(r"[+-] ?[-/:] ?[+-]|[+-]{2}|\+|[01]f ?[-:] ?[01]f?|[01] ?[-:] ?[01] ?ff?|f ?- ?[1f]|1 ?- ?f")
_BLANKS = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "tbd", "vs", "-:-"}
_YES = {"true", "t", "yes", "y", "1", "1.0", "x", "wahr", "ja", "vrai", "oui"}
_NO = {"false", "f", "no", "n", "0", "0.0", "falsch", "nein", "faux", "non", *_BLANKS}

_NUMBER = {
    mark: re.compile(rf"[+-]?(\d*|[1-9]\d{{0,2}}([{other} ']\d{{3}})+)([{mark}]\d*)?(e[+-]?\d+)?")
    for mark, other in (".,", ",.")
}


def blank(text: str) -> bool:
    return text.lower() in _BLANKS


def not_a_game(text: str, whole: bool = False) -> str | None:
    """The reason that a result or remark gives for leaving its row out."""
    text = fold(text[:200])
    if _FORFEIT.fullmatch(text) and not blank(text):
        return "forfeit"
    if not whole:
        return next((reason for reason, words in _NOT_GAME.items() if words.search(text)), None)
    text = text.replace("_", " ")
    if _PLAYED_LATER.search(text):
        return None
    return next((reason for reason, words in _REMARK.items() if words.fullmatch(text)), None)


def flag(text: str) -> int:
    """1 for yes, 0 for no or nothing, otherwise -1."""
    return 1 if text.lower() in _YES else 0 if text.lower() in _NO else -1


def flags(rows: Rows, cells: Cells, role: str) -> Column:
    found, quote = cells.each(flag, "b"), cells.quoter()
    rows.reject(found < 0, lambda row: f"{quote(row)} is not true or false. To ignore it, add --column {role}=")
    return found > 0


def _number(text: str, mark: str) -> float | None:
    if len(text) > 40 or not _NUMBER[mark].fullmatch(text):
        return None
    try:
        value = float(re.sub(rf"[^\de+{mark}-]", "", text).replace(",", "."))
    except ValueError:
        return None
    return value if abs(value) <= limits.SCORE else None


def numbers(texts: Sequence[str], large: bool = False) -> list[float]:
    """Each text's value: NaN where it is blank, infinity where it is no number or could be two.

    Whether 1,234 is large or small follows from the decimal mark that the other texts use.
    Where they do not settle it, `large` does.
    """
    plain = [" ".join(text.lower().replace("−", "-").replace("’", "'").split()) for text in texts]
    plain = [re.sub(" ?(½|(?<!\\d)1[/⁄]2)$", ".5", text) for text in plain]
    pairs = [(_number(text, "."), _number(text, ",")) for text in plain]
    point = any(a is not None and b is None for a, b in pairs)
    comma = any(a is None and b is not None for a, b in pairs)
    if not point and not comma and not large:
        # 71.234 is a decimal, unless it stands among the likes of 987.
        point = not any("," in text or (len(text) == 3 and text.isdecimal()) for text in plain)
    values: list[float] = []
    for text, (a, b) in zip(texts, pairs, strict=True):
        if a is not None and b is not None and a != b:
            values.append((max(a, b) if large else inf) if point == comma else a if point else b)
        else:
            values.append(a if a is not None else b if b is not None else nan if blank(text) else inf)
    return values


def read_numbers(rows: Rows, cells: Cells, what: str) -> Column:
    """A column's numbers, NaN where blank. Rows that hold something else are rejected."""
    values, quote = cells.spread(numbers(cells.texts(), large=what == "rating"), float), cells.quoter()
    rows.reject(values == inf, lambda row: f"The {what} {quote(row)} is not a clear number. Write 1234 or 12.5.")
    return values
