"""Rendering a page for the person who asked for it."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import ChoiceLoader, FileSystemLoader
from markupsafe import Markup
from starlette.datastructures import MultiDict

from ....ledger.errors import ConflictError, InvalidError, LedgerError, NotFoundError
from ....ledger.events import Erased
from ....projections.facade import RatingLedger
from ..errors import STATUS, code_of
from ..site import places
from ..site.frame import Reply
from .sessions import LapsedError, Session

# What a person can put right in the form. Anything else, such as a full disk, gets the site's page of apology.
MENDABLE = (InvalidError, NotFoundError, ConflictError)

_FOLDER = Path(__file__).with_name("templates")
_LOADERS = [FileSystemLoader(_FOLDER), places.TEMPLATES.loader]
TEMPLATES = places.TEMPLATES.overlay(loader=ChoiceLoader([loader for loader in _LOADERS if loader]))


@cache
def sign_in_script() -> Markup:
    return Markup((_FOLDER / "sign_in.js").read_text("utf-8"))


class Screen(NamedTuple):
    """What a worker needs to know of a request."""

    session: Session | None
    given: MultiDict  # the address's query, and the form's fields

    def actor(self, ledger: RatingLedger) -> str:
        """A sign-in must not bring an erased name back. So after an erasure, it needs a name that is still in use."""
        session = self.session
        assert session
        erasures = ledger.log(types=[Erased.type], limit=1).events
        if erasures and erasures[0].recorded.timestamp() > session.since:
            in_use = ledger.namesakes(session.name).players or ledger.log(actor=session.actor, limit=1).events
            if not in_use:
                raise LapsedError("Sign in again.")
        return session.actor

    def pool(self, ledger: RatingLedger) -> str:
        return self._place.when(ledger)["pool"]

    @property
    def _place(self) -> places.Place:
        return places.Place(pool=self.given.get("pool"))

    def link(self, page: str, **query: Any) -> str:
        return self._place.link(page, **query)

    def part(self, template: str, **values: Any) -> Markup:
        made = TEMPLATES.get_template(template)
        return Markup(made.render(session=self.session, given=self.given, link=self.link, **values))

    def page(self, ledger: RatingLedger, template: str, refusal: LedgerError | None = None, **values: Any) -> Reply:
        frame = {"site_title": ledger.title(), "writable": True, "pools": ledger.pools(), "pool": self.pool(ledger)}
        html = self.part(template, refusal=refusal, **frame, **values)
        return Reply(str(html), STATUS[code_of(refusal)] if refusal else 200)
