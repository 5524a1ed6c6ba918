"""Where a reader is on the site: the pool, date and view that the links carry from page to page."""

from pathlib import Path
from typing import Any, Literal, cast
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, model_validator

from ....projections.facade import RatingLedger
from ...pages import rendering

_MAIN = "main"
_LAST_DAY = "9998-01-01"

TEMPLATES = rendering.environment(Path(__file__).with_name("templates"))


class Place(BaseModel):
    model_config = ConfigDict(extra="ignore")  # links that are shared gather parameters

    pool: str | None = None
    date: str | None = None
    view: Literal["corrected", "published"] = "corrected"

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
        if self.view == "published":
            return {"pool": pool, "published": self.date or _LAST_DAY}
        return {"pool": pool, "as_of": self.date}

    def link(self, page: str, **given: Any) -> str:
        """Relative, so that a proxy may put the site under any path."""
        carried = self.model_dump(include={*Place.model_fields}, exclude_defaults=True)
        query = urlencode({name: value for name, value in (carried | given).items() if value is not None})
        return f"./{page}?{query}".removesuffix("?")

    def render(self, template: str, **values: Any) -> str:
        return TEMPLATES.get_template(template).render(here=self, link=self.link, **values)
