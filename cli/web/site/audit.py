"""The pages that say what was recorded, and what it did."""

from typing import Literal

from ....ledger import events
from ....ledger.advice import Remedy, call
from ....ledger.errors import InvalidError, NotFoundError
from ..api.models import Count
from .frame import Site
from .places import PagedPlace, Place

_CORRECTIONS = "void amend withdraw annul split merge adjust season hide rename undo configure erase"
_TYPES = {"corrections": _CORRECTIONS.split(), "all": sorted(events.TYPES.keys() - {"close", "list"})}


class ChangesPlace(PagedPlace):
    player: str | None = None
    list: str | None = None  # the date of the list to compare with
    since: Count | None = None  # or else the event
    until: Count | None = None


class LogPlace(Place):
    player: str | None = None
    show: Literal["all", "exceptions", "corrections", "rows"] = "all"
    after: Count | None = None
    before: Count | None = None


class EventPlace(Place):
    event: Count


def changes(site: Site, here: ChangesPlace) -> str:
    ledger = site.ledger
    if (here.list is None) == (here.since is None):
        raise InvalidError("No published list was given to compare with.", Remedy("See ", call("lists"), "."))
    diff = ledger.diff(
        here.player and site.player(here, "changes"),
        from_published=here.list,
        from_known=here.since,
        to_known=here.until,
        as_of=here.date,
        pool=here.when(ledger)["pool"],
        itemised=False,
        limit=site.rows,
        offset=here.offset,
    )
    return site.render("changes.html", here, diff=diff, causes=[entry.public() for entry in diff.causes])


def log(site: Site, here: LogPlace) -> str:
    ledger, mark = site.ledger, site.ledger.checkpoint()
    found = ledger.log(
        player=here.player and site.player(here, "log"),
        exceptions=here.show == "exceptions",
        types=_TYPES.get(here.show, ()),
        brief=here.show in ("all", "exceptions") and not here.player,
        after=here.after,
        before=here.before,
        pool=here.pool,
        known_at=mark.event,
        limit=site.rows,
    )
    entries = [entry.public() for entry in reversed(found.events)]
    return site.render("log.html", here, entries=entries, more=found.more, mark=mark)


def event(site: Site, here: EventPlace) -> str:
    ledger, last = site.ledger, site.ledger.checkpoint().event
    if not 1 <= here.event <= last:
        raise NotFoundError(
            f"There is no event {here.event}. They run from 1 to {last}.", Remedy("See ", call("log"), ".")
        )
    (entry,) = ledger.log(after=here.event - 1, limit=1).events
    pool = entry.pool or here.when(ledger)["pool"]
    comparable = entry.transaction > ledger.log(types=["pool"], pool=pool).events[0].event
    return site.render("event.html", here, entry=entry.public(), last=last, comparable=comparable)
