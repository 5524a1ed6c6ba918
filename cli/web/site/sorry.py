"""Refusals as the pages give them: the cause, and those remedies that are a link to a page."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape

from ....ledger.advice import Call, Remedy
from ....ledger.errors import InvalidError, LedgerError, NotFoundError
from ..calls import parameters_of
from ..errors import code_of, raised_by_validator
from .places import TEMPLATES, Place

Link = Callable[..., str]


class Page(NamedTuple):
    path: str
    title: str
    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()


# The page that shows each method's answer, with the method's parameters that it needs and that it can take besides.
_PAGES = {
    "leaderboard": Page("", "the leaderboard", takes=("pool", "as_of")),
    "find_players": Page("", "the search for players", takes=("text",)),
    "rating": Page("player", "the player's page", needs=("player",), takes=("pool", "as_of")),
    "history": Page("player", "the player's page", needs=("player",), takes=("pool", "as_of")),
    "explain": Page("explain", "the explanation", needs=("player",), takes=("pool", "as_of", "match", "known_at")),
    "head_to_head": Page("versus", "their head to head", needs=("player", "other"), takes=("pool", "as_of")),
    "log": Page("log", "the audit log", takes=("pool", "player", "after")),
}
_QUERY_NAMES = {"as_of": "date", "text": "q"}
# The fields whose names would mean nothing to a reader.
_LABELS = {"other": "opponent", "offset": "place in the list", "after": "event number", "show": "kind of events"}


class Problem(NamedTuple):
    code: str
    message: Markup


def for_pages(error: LedgerError, link: Link) -> Markup:
    sentences = [_sentence(remedy, link) for remedy in error.remedies]
    return Markup(" ").join([error.cause, *filter(None, sentences)])


def _sentence(remedy: Remedy, link: Link) -> Markup | None:
    parts = [_anchor(part, link) if isinstance(part, Call) else escape(part) for part in remedy.parts]
    return None if None in parts else Markup().join(filter(None, parts))


def _anchor(named: Call, link: Link) -> Markup | None:
    page = _PAGES.get(named.method or "")
    if page is None:
        return None
    given = {name: value for name, value in parameters_of(named).items() if value is not ...}
    if not set(page.needs) <= given.keys() <= {*page.needs, *page.takes}:
        return None
    query = {_QUERY_NAMES.get(name, name): value for name, value in given.items()}
    return Markup('<a href="{}">{}</a>').format(link(page.path, **query), page.title)


def response(request: Request, error: LedgerError, status: int, headers: Mapping[str, str]) -> Response:
    # Links are relative, and an address that leads nowhere may be any number of folders deep.
    to_top = "../" * (request.scope["raw_path"].count(b"/") - 1)

    def link(page: str, **given: Any) -> str:
        address = Place().link(page, **given)
        return to_top + address.removeprefix("./") if to_top else address

    problem = Problem(code_of(error), for_pages(error, link))
    return HTMLResponse(TEMPLATES.get_template("sorry.html").render(problem=problem, link=link), status, headers)


def no_such_route() -> LedgerError:
    return NotFoundError("There is no page at this address.")


def invalid(faults: Sequence[Any]) -> LedgerError:
    """One message from FastAPI's list of faults in an address or a form."""
    return InvalidError(" ".join(dict.fromkeys(map(_fault, faults))))


def _fault(fault: Mapping[str, Any]) -> str:
    if error := raised_by_validator(fault):
        return error.cause
    name = str(fault["loc"][:2][-1])
    label = _LABELS.get(name, name.replace("_", " "))
    if fault["type"] == "missing":
        return f"No {label} was given."
    return f"“{fault['input']!s:.60}” cannot be used as the {label}."
