"""The pages about matches and tournaments."""

from ....ledger.errors import InvalidError
from ...pages.versions import version_of
from ..api.models import Count
from .frame import Site
from .places import PagedPlace, Place

_MOST_EVENTS = 100  # of one match


class MatchesPlace(PagedPlace):
    player: str | None = None
    other: str | None = None


class MatchPlace(Place):
    match: str


class TournamentsPlace(PagedPlace):
    q: str = ""
    player: str | None = None


class TournamentPlace(PagedPlace):
    number: Count | None = None
    name: str | None = None
    on: str | None = None


def matches(site: Site, here: MatchesPlace) -> str:
    ledger, here = site.ledger, site.settled(here)
    when = here.when(ledger)
    asked = [site.player(here, "matches", field) for field in ("player", "other") if getattr(here, field)]
    players = [ledger.member(player, public=True) for player in asked]
    found = ledger.matches(*asked, limit=site.rows, offset=here.offset, **when)
    version = version_of(ledger, found, when, asked[0] if len(asked) == 1 else None)
    return site.render("matches.html", here, played=found, players=players, version=version)


def match(site: Site, here: MatchPlace) -> str:
    ledger, pool = site.ledger, here.when(site.ledger)["pool"]
    report, found = ledger.match(here.match, pool=pool), ledger.log(match=here.match, pool=pool, limit=_MOST_EVENTS)
    stands = report.match.status != "import undone"  # or else nothing more can be done about it
    disputes = ledger.disputes(match=here.match, settled=True, pool=pool, limit=1).disputes if stands else []
    return site.render(
        "match.html",
        here,
        report=report,
        results={each.player: each for each in report.players},
        events=[entry.public() for entry in found.events],
        more=found.more,
        disputes=[each.public() for each in disputes],
    )


def tournaments(site: Site, here: TournamentsPlace) -> str:
    ledger, search = site.ledger, here.q.strip() or None
    player = here.player and ledger.member(site.player(here, "tournaments"), public=True)
    found = ledger.tournaments(
        player=here.player, search=search, limit=site.rows, offset=here.offset, pool=here.when(ledger)["pool"]
    )
    return site.render("tournaments.html", here, found=found, search=search, player=player)


def tournament(site: Site, here: TournamentPlace) -> str:
    ledger, pool = site.ledger, here.when(site.ledger)["pool"]
    name = here.name if here.number is None else f"#{here.number}"
    if name is None:
        raise InvalidError("No tournament was given.")
    try:
        report = ledger.tournament(name, on=here.on, pool=pool)
    except InvalidError:
        if here.on or here.number is not None:
            raise
        return tournaments(site, TournamentsPlace(pool=here.pool, q=name))  # the name recurs
    played = ledger.matches(tournament=f"#{report.number}", limit=site.rows, offset=here.offset, pool=pool)
    return site.render("tournament.html", here, report=report, played=played)
