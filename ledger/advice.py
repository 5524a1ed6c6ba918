"""Messages that say what to do next, in a form that each interface can put in its own user's words.

A remedy such as `Remedy("Add ", given(sync=True), " to amend them.")` reads "Add sync=True to amend them." in
Python, and "Add --sync to amend them." on the command line.
"""

from collections.abc import Callable, Mapping
from types import EllipsisType
from typing import Any, NamedTuple, Self


class Call(NamedTuple):
    """A method of RatingLedger with arguments. A value of `...` is one that the user must choose."""

    method: str | None  # None for the call that was just made
    arguments: tuple[Any, ...]
    parameters: Mapping[str, Any]


Wording = Callable[[Call], str]


def given(**parameters: Any) -> Call:
    """Parameters of the call that was just made."""
    return Call(None, (), parameters)


def call(method: str, *arguments: Any, **parameters: Any) -> Call:
    return Call(method, arguments, parameters)


class Remedy:
    """One sentence, made of plain text and the calls that it names."""

    def __init__(self, *parts: str | Call) -> None:
        self.parts = parts

    @property
    def calls(self) -> list[Call]:
        return [part for part in self.parts if isinstance(part, Call)]

    def worded(self, wording: Wording) -> str:
        return "".join(wording(part) if isinstance(part, Call) else part for part in self.parts)


def in_python(named: Call) -> str:
    def literal(value: Any) -> str:
        return "..." if isinstance(value, EllipsisType) else repr(value)

    keywords = [f"{name}={literal(value)}" for name, value in named.parameters.items()]
    listed = ", ".join([*map(literal, named.arguments), *keywords])
    return listed if named.method is None else f"{named.method}({listed})"


class Message(str):
    """A cause and its remedies. As a string, it is in Python's words."""

    cause: str
    remedies: tuple[Remedy, ...]

    def __new__(cls, cause: str, *remedies: Remedy) -> Self:
        if isinstance(cause, Message):
            cause, remedies = cause.cause, (*cause.remedies, *remedies)
        message = super().__new__(cls, _joined(cause, remedies, in_python))
        message.cause, message.remedies = cause, remedies
        return message

    def at(self, place: str) -> "Message":
        """The same message, saying first where it arose."""
        return Message(f"{place}: {self.cause}", *self.remedies)

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.cause, *self.remedies


def worded(text: str, wording: Wording) -> str:
    """A message in an interface's words. Plain text stays as it is."""
    return _joined(text.cause, text.remedies, wording) if isinstance(text, Message) else text


def _joined(cause: str, remedies: tuple[Remedy, ...], wording: Wording) -> str:
    if not remedies:
        return cause
    separator = "\n" if "\n" in cause else " "  # after a list of lines, advice starts a line of its own
    return (cause + separator + " ".join(remedy.worded(wording) for remedy in remedies)).lstrip()
