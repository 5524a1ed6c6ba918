"""Refusals as the pages give them: the cause, and those remedies that are a link to a page."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape

from ....ledger.advice import Call, Message, Remedy
from ....ledger.errors import InvalidError, LedgerError, NotFoundError
from ...pages.linking import Link, linked
from ..calls import parameters_of
from ..errors import raised_by_validator
from .places import TEMPLATES, Place


class Destination(NamedTuple):
    path: str
    title: str
    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()


# The page that shows each method's answer, with the method's parameters that it needs and that it can take besides.
_PAGES = {
    "leaderboard": Destination("", "the leaderboard", takes=("pool", "as_of", "published", "known_at")),
    "lists": Destination("lists", "the published lists", takes=("pool",)),
    "matches": Destination("matches", "the list of matches", takes=("pool", "as_of")),
    "tournaments": Destination("tournaments", "the list of tournaments", takes=("pool",)),
    "find_players": Destination("", "the search for players", takes=("text",)),
    "rating": Destination("player", "the player's page", needs=("player",), takes=("pool", "as_of")),
    "history": Destination("player", "the player's page", needs=("player",), takes=("pool", "as_of")),
    "explain": Destination(
        "explain", "the explanation", needs=("player",), takes=("pool", "as_of", "match", "known_at")
    ),
    "head_to_head": Destination("versus", "their head to head", needs=("player", "other"), takes=("pool", "as_of")),
    "log": Destination("log", "the audit log", takes=("pool", "player", "after")),
}
_QUERY_NAMES = {"as_of": "date", "published": "date", "text": "q"}
# The fields whose names would mean nothing to a reader.
_LABELS = {
    "other": "opponent",
    "offset": "place in the list",
    "after": "event number",
    "show": "kind of events",
    "before": "event number",
    "view": "version",
    "number": "tournament's number",
}


def for_pages(error: LedgerError | str, link: Link) -> Markup:
    """A refusal, or a note."""
    if not isinstance(error, LedgerError | Message):
        return linked(error)
    sentences = [_sentence(remedy, link) for remedy in error.remedies]
    return Markup(" ").join([linked(error.cause), *filter(None, sentences)])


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
    query |= {"view": "published"} if "published" in given else {}
    address = link(page.path, **query)
    return Markup('<a href="{}">{}</a>').format(address, page.title) if address else None


def response(request: Request, error: LedgerError, status: int, headers: Mapping[str, str]) -> Response:
    # Links are relative, and an address that leads nowhere may be any number of folders deep.
    to_top = "../" * (request.scope["raw_path"].count(b"/") - 1)

    def link(page: str, **given: Any) -> str:
        address = Place().link(page, **given)
        return to_top + address.removeprefix("./") if to_top else address

    state = request.app.state  # the ledger may be out of reach, so the title is the one that a page last had
    frame = {"site_title": getattr(state, "site_title", None), "writable": not state.tokens.read_only}
    html = TEMPLATES.get_template("sorry.html").render(
        message=for_pages(error, link), status=status, link=link, **frame
    )
    return HTMLResponse(html, status, headers)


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
