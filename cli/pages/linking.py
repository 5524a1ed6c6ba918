"""Names and sentences as HTML, with a link wherever there is a page to go to."""

from collections.abc import Callable
from functools import cache
from typing import Any

from markupsafe import Markup, escape

from ...projections.answers.common import Who
from ...projections.facade import RatingLedger
from ...projections.queries.references import Reference, Sentence

# Gives the address of a page with a query, or None where there is no such page, as in a file that stands alone.
Link = Callable[..., str | None]

_PARAMETERS = {"player": "player", "match": "match", "tournament": "number", "event": "event"}


class Links:
    """A Link that leads nowhere, and knows which names belong to several people."""

    def __init__(self, is_shared: Callable[[str], bool]) -> None:
        self.is_shared = is_shared

    def __call__(self, page: str, **query: Any) -> str | None:
        return None


def shared_names(ledger: RatingLedger) -> Callable[[str], bool]:
    @cache
    def is_shared(name: str) -> bool:
        return len(ledger.namesakes(name).players) > 1

    return is_shared


def anchor(text: object, address: str | None) -> Markup:
    return Markup(f'<a href="{escape(address)}">{escape(text)}</a>') if address else escape(text)


def name(who: Who, link: Link | None = None, **query: Any) -> Markup:
    return _name(who.player, who.name, link, query)


def _name(key: str, shown: str, link: Link | None, query: dict[str, Any]) -> Markup:
    """Namesakes are told apart by their keys."""
    alike = key != shown and isinstance(link, Links) and link.is_shared(shown)
    text = Markup(f"<bdi>{escape(shown)}</bdi>" + (f' <bdi class="key">[{escape(key)}]</bdi>' if alike else ""))
    return anchor(text, link and link("player", player=key, **query))


def linked(sentence: str, link: Link | None = None, **query: Any) -> Markup:
    def piece(part: str | Reference) -> str:
        if isinstance(part, str):
            return part
        if part.kind == "player":
            return _name(part.target, part.text, link, query)
        address = link and link(part.kind, **{_PARAMETERS[part.kind]: part.target}, **query)
        return anchor(Markup(f"<bdi>{escape(part.text)}</bdi>"), address)

    return Markup().join(map(piece, sentence.pieces() if isinstance(sentence, Sentence) else [sentence]))
