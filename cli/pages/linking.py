"""Names and sentences as HTML, with a link wherever there is a page to go to."""

import html
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from markupsafe import Markup, escape

from ...projections.answers.common import Who
from ...projections.facade import RatingLedger
from ...projections.queries.references import Reference, Sentence

# Gives the address of a page with a query, or None where there is no such page, as in a file that stands alone.
Link = Callable[..., str | None]

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_PARAMETERS = {"player": "player", "match": "match", "tournament": "number", "event": "event"}


class Links:
    """A Link that also knows which names belong to several people. Without an `address` it leads nowhere."""

    def __init__(self, is_shared: Callable[[str], bool], address: Link | None = None) -> None:
        self.is_shared, self._address = is_shared, address

    def __call__(self, page: str, **query: Any) -> str | None:
        return self._address(page, **query) if self._address else None


def shared_names(ledger: RatingLedger) -> Callable[[str], bool]:
    @cache
    def is_shared(name: str) -> bool:
        return len(ledger.namesakes(name).players) > 1

    return is_shared


def anchor(text: object, address: str | None) -> Markup:
    return Markup(_anchor(escape(text), address))


def name(who: Who, link: Link | None = None, **query: Any) -> Markup:
    return Markup(_name(who.player, who.name, link, query))


def linked(sentence: str, link: Link | None = None, **query: Any) -> Markup:
    def piece(part: str | Reference) -> str:
        if isinstance(part, str):
            return _DATE.sub(r"<time>\g<0></time>", html.escape(part))  # which is kept on one line
        if part.kind == "player":
            return _name(part.target, part.text, link, query)
        address = link and link(part.kind, **{_PARAMETERS[part.kind]: part.target}, **query)
        return _anchor(f"<bdi>{html.escape(part.text)}</bdi>", address)

    return Markup("".join(map(piece, sentence.pieces() if isinstance(sentence, Sentence) else [sentence])))


def match_label(match: str, link: Link | None, tournament: str | None = None, number: int | None = None) -> Markup:
    """A match's id, after its tournament if one is given."""
    label = _anchor(f"Match <bdi>{html.escape(match)}</bdi>", link and link("match", match=match))
    if not tournament:
        return Markup(label)
    return Markup(
        f"<bdi>{_anchor(html.escape(tournament), link and link('tournament', number=number))}</bdi> · {label}"
    )


def _anchor(content: str, address: str | None) -> str:
    return f'<a href="{html.escape(address)}">{content}</a>' if address else content


def _name(key: str, shown: str, link: Link | None, query: dict[str, Any]) -> str:
    """Namesakes are told apart by their keys."""
    content = f"<bdi>{html.escape(shown)}</bdi>"
    if key != shown and isinstance(link, Links) and link.is_shared(shown):
        content += f' <bdi class="key">[{html.escape(key)}]</bdi>'
    return _anchor(content, link and link("player", player=key, **query))
