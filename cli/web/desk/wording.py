"""The library's refusals and notes in a secretary's words: a parameter is a field's label, and a call is a link."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, cast

from markupsafe import Markup, escape

from ....ledger.advice import Call, Message, Remedy
from ....ledger.errors import LedgerError
from ....ledger.readers.sheet import UnclearColumnsError
from ..calls import parameters_of
from .forms import Ask

# The page that does each method's work for an officer, and what to call it in a sentence.
_PAGES: dict[str, tuple[str, str, dict[str, str]]] = {
    "amend": ("Correct a match", "correct", {}),
    "configure": ("Settings", "change", {"job": "settings"}),
    "disputes": ("the desk", "desk", {}),
    "leaderboard": ("the members", "roster", {}),
    "lists": ("the lists", "lists", {}),
    "log": ("the history", "journal", {}),
    "matches": ("the matches", "correct", {}),
    "merge": ("Merge two players", "change", {"job": "merge"}),
    "resolve": ("Settle the dispute", "change", {"job": "settle"}),
    "tournaments": ("the tournaments", "tournaments", {}),
    "undo": ("Undo", "change", {"job": "undo"}),
    "void": ("Withdraw a tournament", "change", {"job": "withdraw"}),
}
_ADD = re.compile(r"\b([Aa])dd(?= $)")  # as one adds an option to a command

# How the library begins to say what it has done, and the same for what it will do.
_PLANNED = {
    "Added": "add", "Adjusted": "adjust", "Amended": "amend", "Annulled": "annul", "Closed": "close",
    "Defined": "define", "Hid": "hide", "Imported": "import", "Merged": "merge",
    "Moved": "move", "Published": "publish", "Removed": "remove", "Renamed": "rename", "Seeded": "seed",
    "Undid": "undo", "Updated": "update", "Voided": "void", "Withdrew": "withdraw", "New": "start a new",
}  # fmt: skip
_FURTHER_VERB = re.compile(r"\b(amended|updated|voided)(?= \d)")
_PLANNED_IN_NOTES = {
    " stayed voided.": " will stay voided.",
    ", and went in ": ", and will go in ",
    "Mentions of them went ": "Mentions of them will go ",
    "Ids that went:": "Ids that will go:",
}


def _planned(done: str) -> str:
    """For a preview: "Voided match 7" becomes "This will void match 7"."""
    for phrase, planned in _PLANNED_IN_NOTES.items():
        done = done.replace(phrase, planned)
    verb, _, rest = done.partition(" ")
    if verb not in _PLANNED:
        return done
    return f"This will {_PLANNED[verb]} {_FURTHER_VERB.sub(lambda found: _PLANNED[found[0].title()], rest)}"


class FormWording(NamedTuple):
    """For one form. A remedy that neither its fields nor a page can follow is left out."""

    asks: Mapping[str, Ask] = {}
    link: Callable[..., str] | None = None  # None where no other page is to be offered
    preview: bool = False

    def __call__(self, text: str) -> Markup:
        message = Message(text)
        sentences = filter(None, map(self._sentence, message.remedies))
        cause = _planned(message.cause) if self.preview else message.cause
        return Markup("\n" if "\n" in cause else " ").join([cause, *sentences])

    def refusal(self, error: LedgerError) -> Markup:
        if isinstance(error, UnclearColumnsError):  # its further lines list the columns, as the form does
            return self(Message(error.cause.partition("\n")[0], *error.remedies))
        return self(error.message)

    def _sentence(self, remedy: Remedy) -> Markup | None:
        parts = [self._call(part) if isinstance(part, Call) else escape(_as_advice(part)) for part in remedy.parts]
        return None if None in parts else Markup().join(filter(None, parts))

    def _call(self, named: Call) -> Markup | None:
        if named.method is None:
            fields = [self._field(name, value) for name, value in named.parameters.items()]
            return None if None in fields else escape(" and ".join(filter(None, fields)))
        if self.link is None or named.method not in _PAGES:
            return None
        title, page, query = _PAGES[named.method]
        filled_in = {name: value for name, value in parameters_of(named).items() if value is not ...}
        if named.method == "undo" and not filled_in:
            page, query = "journal", {}
        address = self.link(page, **query, **(filled_in if page == "change" else {}))
        return Markup('<a href="{}">{}</a>').format(address, title)

    def _field(self, name: str, value: Any) -> str | None:
        if name not in self.asks:
            return None
        ask = self.asks[name]
        if isinstance(value, Mapping) and ask.choices:
            columns = cast(Mapping[str, list[str]], value)
            return ", ".join(_column(ask.choices.get(role, role), headers) for role, headers in columns.items())
        if isinstance(value, str) and not value.isupper():  # capitals stand for what the user must choose
            return f"“{ask.label}: {ask.choices.get(value, value)}”"
        return f"“{ask.label}”"


def _column(role: str, headers: list[str]) -> str:
    if not any(headers):
        return f"no column as “{role}”"
    return f"{'a column' if headers[0].startswith('HEADER') else ' and '.join(map(repr, headers))} as “{role}”"


def _as_advice(text: str) -> str:
    return _ADD.sub(lambda found: "Use" if found[1] == "A" else "use", text)
