"""The leaderboard, and the lists that have been published."""

from ...pages.versions import version_of
from .frame import Site
from .places import PagedPlace, Place


class ListPlace(PagedPlace):
    q: str = ""
    category: str | None = None


def leaderboard(site: Site, here: ListPlace) -> str:
    ledger, here = site.ledger, site.settled(here)
    when, search = here.when(ledger), here.q.strip() or None
    board = ledger.leaderboard(
        limit=site.rows, offset=here.offset, category=here.category, search=search, public=True, **when
    )
    return site.render(
        "leaderboard.html",
        here,
        board=board,
        search=search,
        version=version_of(ledger, board, when),
        categories=[each.name for each in ledger.categories(public=True).categories],
    )


def lists(site: Site, here: Place) -> str:
    found = site.ledger.lists(pool=here.when(site.ledger)["pool"])
    return site.render("lists.html", here, lists=found.lists[::-1])
