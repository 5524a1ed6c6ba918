"""A header, taken apart into words: `HomeTeam`, `home_team`, `hometeam` and `홈팀` all say the same."""

import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from . import words
from .vocabulary import header_meanings, plain, squeeze

COLOURS = ("white", "black", "red", "blue", "green", "orange", "yellow")
WINDS = ("east", "south", "west", "north")
# The words that tell one side from another. Of several in one header, the earliest here is the side's.
SIDES = ("home", "away", *COLOURS, *WINDS, "left", "right", "opponent", "winner", "loser")
# The words that say that a column tells who somebody is.
NOUNS = ("player", "team", "name", "id", "first name", "surname")

_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Japanese, Chinese and Korean
_PIECE = re.compile(rf"\d+|[{UNSPACED}]+|[^\W\d_{UNSPACED}]+")
_LETTERS = frozenset("abcdef")
_GLUED_LETTERS = frozenset("abhlpw")  # as in `ascore`, `playerb` and `wpoints`
_LONGEST_WORD = 16


class Word(NamedTuple):
    text: str
    meanings: frozenset[str]

    def means(self, *meanings: str) -> bool:
        return not self.meanings.isdisjoint(meanings)

    @property
    def tag(self) -> str:
        """The same for all the words for one side, such as `away`, `visitor` and `Gast`."""
        return _side_among(self.meanings) or self.text


@cache
def _side_among(meanings: frozenset[str]) -> str | None:
    return next((side for side in SIDES if side in meanings), None)


@dataclass(frozen=True)
class Title:
    key: str  # the header's letters and digits
    words: tuple[Word, ...]  # without words such as "of"

    def has(self, *meanings: str) -> bool:
        return any(word.means(*meanings) for word in self.words)

    def only(self, *meanings: str) -> bool:
        """Whether it has no word with another meaning."""
        return all(word.means(*meanings) for word in self.words)

    def says(self, meaning: str, *beside: str) -> bool:
        """Whether it has a word with the meaning, and any other word has one of those `beside`."""
        return self.has(meaning) and self.only(meaning, *beside)

    def without(self, tag: str | None) -> "Title":
        """With one word less: the side's, where `tag` is the side's and occurs twice."""
        found = [at for at, word in enumerate(self.words) if word.tag == tag]
        if not found:
            return self
        at = self._mark_at if self._mark_at in found else found[0]
        return Title(self.key, self.words[:at] + self.words[at + 1 :])

    def besides(self, *meanings: str) -> tuple[str, ...]:
        """The tags of its words that have none of these meanings."""
        return tuple(word.tag for word in self.words if not word.means(*meanings))

    @property
    def known(self) -> bool:
        """Whether it has a word of the vocabulary, beyond numbers and single letters."""
        return any(word.meanings - {"number"} and (len(word.text) > 1 or word.text > "z") for word in self.words)

    @property
    def understood(self) -> bool:
        """Whether every word of it is in the vocabulary."""
        return bool(self.words) and all(word.meanings for word in self.words)

    @property
    def familiar(self) -> bool:
        """Whether it is all in the vocabulary, and more than a number or a letter."""
        return self.understood and self.known

    @cached_property
    def mark(self) -> str | None:
        """The side that it belongs to: "home" in `home_score`, and "2" in `Team 2 Player 1` and `set1_p2`."""
        return None if self._mark_at is None else self.words[self._mark_at].tag

    @cached_property
    def _mark_at(self) -> int | None:
        tags = [word.tag for word in self.words]
        for side in SIDES:
            if side in tags:
                return tags.index(side)
        numbers = [at for at, word in enumerate(self.words) if word.means("number")]
        of_teams = [at for at in numbers if at and self.words[at - 1].means("team")]
        not_of_sets = [at for at in numbers if not (at and self.words[at - 1].means("set"))]
        return next(iter(of_teams + not_of_sets), None)


@lru_cache(4096)
def title_of(header: str) -> Title:
    key = squeeze(header)
    text = words.ABBREVIATIONS.get(key) or _CASE_CHANGE.sub(" ", plain(header[:100])).casefold()
    pieces = [part for piece in _with_phrases(_PIECE.findall(text)) for part in _split(piece)]
    found: list[Word] = []
    for piece in pieces:
        if piece in words.ORDINAL_ENDINGS and found and found[-1].text.isdecimal():
            found[-1] = Word(found[-1].text, frozenset({"number", "ordinal"}))
        elif (word := _word(piece)).meanings != frozenset({"filler"}):
            found.append(word)
    return Title(key, tuple(found))


def _word(text: str) -> Word:
    if text in words.ORDINALS:
        return Word(words.ORDINALS[text], frozenset({"number", "ordinal"}))
    if text.isdecimal() or text in _LETTERS or text in words.NUMERALS:
        return Word(words.NUMERALS.get(text, text), frozenset({"number"}))
    return Word(text, header_meanings().get(text, frozenset[str]()))


def _with_phrases(pieces: list[str]) -> list[str]:
    """Join neighbours that are one word of the vocabulary, such as "first" and "name"."""
    joined: list[str] = []
    for piece in pieces:
        if joined and joined[-1] + piece in header_meanings():
            joined[-1] += piece
        else:
            joined.append(piece)
    return joined


def _split(piece: str) -> list[str]:
    """The words that were written as one."""
    if _word(piece).meanings:
        return [piece]
    if re.match(f"[{UNSPACED}]", piece):
        return _split_unspaced(piece)
    parts = _split_glued(piece) if len(piece) <= 2 * _LONGEST_WORD else None
    return parts if parts and max(map(len, parts)) > 2 else [piece]


def _split_glued(text: str, letter_allowed: bool = True) -> list[str] | None:
    """Known words that make up all of the text, with at most one single letter among them."""
    if not text:
        return []
    for length in range(min(len(text), _LONGEST_WORD), 0, -1):
        head = text[:length]
        letter = letter_allowed and head in _GLUED_LETTERS
        if letter or (_word(head).meanings and (length > 2 or head in ("id", "is", "of", "no"))):
            rest = _split_glued(text[length:], letter_allowed and not letter)
            if rest is not None:
                return [head, *rest]
    return None


def _split_unspaced(text: str) -> list[str]:
    """The longest known word at each place, and what lies between them."""
    parts: list[str] = []
    unknown = ""
    while text:
        heads = (text[:length] for length in range(min(len(text), _LONGEST_WORD), 0, -1))
        if head := next((head for head in heads if _word(head).meanings), None):
            parts += [unknown, head]
            unknown, text = "", text[len(head) :]
        else:
            unknown, text = unknown + text[0], text[1:]
    return [part for part in (*parts, unknown) if part]
