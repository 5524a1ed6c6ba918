"""Where a reader is on the site: the pool, date and view that the links carry from page to page."""

from pathlib import Path
from typing import Any, Literal, cast
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, model_validator

from ....projections.facade import RatingLedger
from ...pages import rendering
from ..api.models import Count

_MAIN = "main"
_LAST_DAY = "9998-01-01"
_VERSIONED = ("", "player", "history", "matches", "explain", "versus")

TEMPLATES = rendering.environment(Path(__file__).with_name("templates"))


class Place(BaseModel):
    model_config = ConfigDict(extra="ignore")  # links that are shared gather parameters

    pool: str | None = None
    date: str | None = None
    view: Literal["corrected", "published"] = "corrected"
    known_at: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_empty_fields(cls, query: Any) -> Any:
        """A form sends its empty fields too, and there they mean nothing."""
        if not isinstance(query, dict):
            return query
        return {name: value for name, value in cast(dict[str, Any], query).items() if value != ""}

    def when(self, ledger: RatingLedger) -> dict[str, Any]:
        pools = ledger.pools()
        pool = self.pool or (_MAIN if _MAIN in pools else pools[0])
        moment = {"published": self.date or _LAST_DAY} if self.view == "published" else {"as_of": self.date}
        return {"pool": pool, "known_at": self.known_at} | moment

    def query(self, page: str, **given: Any) -> dict[str, Any]:
        """That of a link from here. A page that has only the present figures is not handed a date or version."""
        carried = {"pool": self.pool}
        if page in _VERSIONED:
            view = None if self.view == "corrected" else self.view
            carried |= {"date": self.date, "view": view, "known_at": self.known_at}
        kept = {name: value for name, value in carried.items() if name not in given}
        return {name: value for name, value in (given | kept).items() if value is not None}

    def link(self, page: str, **given: Any) -> str:
        return address(page, self.query(page, **given))


class PagedPlace(Place):
    offset: Count = 0


def address(page: str, query: dict[str, Any]) -> str:
    """Relative, so that a proxy may put the site under any path."""
    return f"./{page}?{urlencode(query, safe=':')}".removesuffix("?")
