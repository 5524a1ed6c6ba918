"""What the words, letters and numbers of a result column mean."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import isfinite

from . import scores
from .scores import DRAW, LOSS, NONE, UNCLEAR, WIN
from .titles import NOUNS, SIDES, Title
from .values import blank, number
from .vocabulary import cell_words, header_words, squeeze

MEANINGS = {"win": WIN, "draw": DRAW, "loss": LOSS}
Code = dict[str, int]  # a set of letters or numbers that are used together

_POINTS: Code = {"1": WIN, "0.5": DRAW, "0": LOSS}
_POOLS: Code = {"1": WIN, "x": DRAW, "2": LOSS}
_ENGLISH: Code = {"w": WIN, "d": DRAW, "t": DRAW, "l": LOSS}
_DRAWS: Code = {"d": DRAW, "t": DRAW, "x": DRAW}


def result_key(text: str) -> str:
    """The same for all spellings of one result: 1.0 and 1, `Home win` and `HOME_WIN`, or a word written twice."""
    if isfinite(value := number(text)):
        return f"{value:g}"
    parts = text.split()
    text = parts[0] if len(set(parts)) == 1 else text
    return "".join(text.lower().split()) if text[:1].isdecimal() else squeeze(text)  # 1-0 is not 10


def _is_code(key: str) -> bool:
    """Whether it is a number or a single letter, whose meaning depends on the others beside it."""
    return isfinite(number(key)) or (len(key) == 1 and "a" <= key <= "z")


@cache
def plain_words() -> Code:
    """The results that mean the same in every file."""
    found: Code = {"=": DRAW, "wl": WIN, "lw": LOSS, "dd": DRAW}
    for meaning, result in (MEANINGS | {"yes": WIN, "no": LOSS}).items():
        found |= dict.fromkeys(cell_words(meaning), result)
    return found


def result_of(text: str, words: Code, scoreline: bool = False) -> int:
    """Side a's result. `words` has those of this file. In a column of scores, a lone number says nothing."""
    if (key := result_key(text)) in words and not (scoreline and isfinite(number(key))):
        return words[key]
    if blank(text):
        return NONE
    text = scores.tidy(text, slashes=scoreline)
    if scores.broken_off(text):
        return NONE
    if played := scores.sets(text):
        return scores.more_sets(played)
    if pair := scores.pair(text):
        return scores.compare(*pair)
    return plain_words().get(key, UNCLEAR)


@dataclass(frozen=True)
class ResultColumn:
    """The headers that bear on a result column."""

    title: Title
    sides: Sequence[Title] = ()  # of the first column of each side, where a row has two
    host: int = -1  # the side that is at home
    beside_scores: bool = False

    @property
    def names_winner(self) -> bool:
        """Whether the header asks who won, and not how side a did."""
        return self.title.has("winner")

    def side_words(self) -> Code:
        """What the cells may call each side: `white`, `model_a`, `Home win`."""
        found: list[set[str]] = []
        for title in self.sides:
            names = {title.key, "".join(title.besides(*NOUNS))}
            if title.mark:
                marks = header_words(title.mark) if title.mark in SIDES else {title.mark}
                nouns = {"team", "player", "side", *(word.text for word in title.words if word.means(*NOUNS))}
                names |= {*marks, *(name for mark in marks for noun in nouns for name in (noun + mark, mark + noun))}
            names.discard("")
            with_win = {name + win for name in names for win in cell_words("win")}
            found.append({name for name in names if not _is_code(name)} | with_win)
        if len(found) != 2:
            return {}
        return dict.fromkeys(found[0] - found[1], WIN) | dict.fromkeys(found[1] - found[0], LOSS)

    def codes(self, keys: Iterable[str], settled: Mapping[str, int]) -> Code:
        """The meaning of each letter and number among `keys` that has a clear one, and agrees with `settled`."""
        present = {key for key in (*keys, *settled) if _is_code(key)}
        numbers = {key for key in present if not key.isalpha()}
        found = self._letters(present - numbers, settled) | self._numbers(numbers, "x" in present, settled)
        return {key: result for key, result in found.items() if key in present}

    def _numbers(self, numbers: set[str], has_x: bool, settled: Mapping[str, int]) -> Code:
        first, second = (LOSS, WIN) if [title.mark for title in self.sides] == ["2", "1"] else (WIN, LOSS)
        options: list[Code] = [_POINTS]
        if self.names_winner and self.sides:  # the number of the winning side, unless sides are counted from 0
            options = [{"1": first, "2": second}] if "0" not in numbers - settled.keys() else []
            if self.beside_scores and {"0", "1", "2"} <= numbers:  # which show it if 0 is not a draw
                options = [{"1": first, "2": second, "0": DRAW}]
        if has_x and "0" not in numbers:
            options.insert(0, _POOLS)
        fixed = numbers & settled.keys()
        fitting = [code for code in options if all(code.get(key) == settled[key] for key in fixed)]
        return fitting[0] if fitting else {}

    def _letters(self, letters: set[str], settled: Mapping[str, int]) -> Code:
        def agrees(code: Code) -> bool:
            return all(code.get(key, result) == result for key, result in settled.items())

        def covered(code: Code) -> int:
            return len(letters & code.keys())

        expected = max(filter(agrees, [*self._initials(), _ENGLISH]), key=covered, default=Code())
        # Any other code must show at least two of its letters, and explain more than the expected ones do.
        others = list(filter(agrees, self._other_codes()))
        most = max(map(covered, others), default=0)
        if most < 2 or most <= covered(expected):
            return expected
        best = [code for code in others if covered(code) == most]
        return {key: result for key, result in best[0].items() if all(code.get(key) == result for code in best)}

    def _initials(self) -> list[Code]:
        """H and A for home and away, or L and V for local and visitante."""
        marks = [next((word for word in title.words if word.tag == title.mark), None) for title in self.sides]
        spellings = [[mark.text for mark in marks if mark], [mark.tag for mark in marks if mark]]
        if not any(marks):
            spellings = [[title.key for title in self.sides]]
        initials = [[text[:1] for text in texts] for texts in spellings]
        return [_DRAWS | {"e": DRAW, pair[0]: WIN, pair[1]: LOSS} for pair in initials if len(set(pair)) == 2]

    def _other_codes(self) -> list[Code]:
        home, away = (LOSS, WIN) if self.host == 1 else (WIN, LOSS)
        codes = [_DRAWS | {"h": home, "a": away}, _DRAWS | {"a": WIN, "b": LOSS}] if self.sides else []
        codes += [{"t": WIN, "f": LOSS}, {"y": WIN, "n": LOSS}]
        return codes + [dict(zip(letters, (WIN, DRAW, LOSS), strict=True)) for letters in sorted(cell_words("letters"))]
