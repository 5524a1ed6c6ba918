"""Sentences that remember which of their words stand for a player, match, tournament or event, for pages to link."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, Self

from ...ledger.names import Name

Kind = Literal["player", "match", "tournament", "event"]

_MARKED = re.compile("\x02(.*?)\x1f(.*?)\x1f(.*?)\x03")  # no name, key or id may hold these characters


class Reference(NamedTuple):
    kind: str
    target: str  # a player's key, a match's id, or the number of a tournament or an event
    text: str


class Sentence(str):
    """Made from text that has `marked` parts. As a string, it is the plain words."""

    _marked: str

    def __new__(cls, text: str) -> Self:
        sentence = super().__new__(cls, _MARKED.sub(lambda found: found[3], text))
        sentence._marked = text
        return sentence

    def __getnewargs__(self) -> tuple[str]:
        return (self._marked,)

    @staticmethod
    def source(text: str) -> str:
        """The marked form, to make a longer sentence of."""
        return text._marked if isinstance(text, Sentence) else text

    def pieces(self) -> Iterator[str | Reference]:
        done = 0
        for found in _MARKED.finditer(self._marked):
            yield self._marked[done : found.start()]
            yield Reference(*found.groups())
            done = found.end()
        yield self._marked[done:]


def marked(kind: Kind, target: str | int, text: str | None = None) -> str:
    return f"\x02{kind}\x1f{target}\x1f{target if text is None else text}\x03"


def marked_event(number: int) -> str:
    return marked("event", number, f"event {number}")


def marked_names(names: Mapping[int, Name]) -> dict[int, Name]:
    return {number: Name(key, marked("player", key, name)) for number, (key, name) in names.items()}
