"""What every page is made with: the ledger, the addresses of other pages, and finding the player who was asked for."""

from functools import partial
from typing import Any, NamedTuple, TypeVar

from fastapi import Response
from fastapi.responses import HTMLResponse

from ....ledger.errors import InvalidError, NotFoundError
from ....ledger.names import is_erased
from ....ledger.times import parse
from ....projections.answers.ratings import Found
from ....projections.facade import RatingLedger
from ...pages.linking import Links, shared_names
from ...pages.versions import exact_moment
from . import places
from .places import TEMPLATES, Place
from .sorry import for_pages

AnyPlace = TypeVar("AnyPlace", bound=Place)

_SUGGESTED = 20


class Reply(NamedTuple):
    html: str
    status: int = 200

    def response(self) -> Response:
        return HTMLResponse(self.html, self.status)


class InsteadError(Exception):
    """The page that was asked for cannot be made, and this one helps the reader on."""

    def __init__(self, page: Reply) -> None:
        self.page = page


class Site:
    """The pages as the server gives them. They are the same for everybody: none holds an actor, reason or metadata."""

    rows: int | None = 50  # in a list that has further pages
    static = False

    def __init__(self, ledger: RatingLedger, *, writable: bool = False) -> None:
        self.ledger, self.writable, self.title, self.pools = ledger, writable, ledger.title(), ledger.pools()
        self.is_shared = shared_names(ledger)

    def address(self, page: str, query: dict[str, Any]) -> str | None:
        return places.address(page, query)

    def _link(self, here: Place, page: str, **query: Any) -> str | None:
        if is_erased(query.get("player") or "") or is_erased(query.get("other") or ""):
            return None
        return self.address(page, here.query(page, **query))

    def render(self, template: str, here: Place, **values: Any) -> str:
        link = Links(self.is_shared, partial(self._link, here))
        return TEMPLATES.get_template(template).render(
            values,
            here=here,
            link=link,
            site=self,
            site_title=self.title,
            writable=self.writable,
            pool=here.when(self.ledger)["pool"],
            exact_moment=exact_moment,
            zip=zip,
            note=partial(for_pages, link=link),
        )

    def settled(self, here: AnyPlace) -> AnyPlace:
        """With the date of the very list that is meant, so that links to other versions keep to it."""
        if here.view != "published":
            return here
        lists = self.ledger.lists(pool=here.when(self.ledger)["pool"]).lists
        last = str(parse(here.date))[:10] if here.date else "9999"
        if not (days := [each.date[:10] for each in lists if each.date[:10] <= last]):
            raise InsteadError(Reply(self.render("unpublished.html", here, lists=lists)))
        return here.model_copy(update={"date": days[-1]})

    def player(self, here: Place, page: str, field: str = "player", *, guess: bool = False) -> str:
        """What finds the player in a field. With `guess`, part of a name will do if nobody else has it."""
        text: str = getattr(here, field)
        try:
            if not is_erased(text) and self.ledger.knows(text):
                return text
            found, shared = self.ledger.find_players(text, limit=_SUGGESTED), False
        except InvalidError:  # it is several people's name, or could be nobody's
            found, shared = self.ledger.namesakes(text), True
            if not found.players:
                raise
        if is_erased(text):
            raise NotFoundError("That player has been erased, and has no page.")
        if guess and len(found.players) == 1:
            return found.players[0].player
        raise InsteadError(self._choice(here, page, field, found, shared=shared))

    def _choice(self, here: Place, page: str, field: str, found: Found, *, shared: bool) -> Reply:
        asked = here.model_dump(exclude_defaults=True)
        choices = [(who, here.link(page, **asked | {field: who.player})) for who in found.players]
        html = self.render("which.html", here, text=asked[field], choices=choices, more=found.more, shared=shared)
        return Reply(html, 404)
