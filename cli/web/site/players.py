"""The pages about one player, or two."""

from contextlib import suppress
from typing import Any

from ....ledger.errors import NotFoundError
from ....ledger.names import is_erased
from ....projections.answers.ratings import PlayerRating
from ...pages import dossier, ratingchart
from ...pages.versions import Version, exact_moment, version_of
from .frame import Site
from .places import PagedPlace, Place

RECENT = 12  # changes, corrections and tournaments on a player's page
_RECENT_MATCHES = 20
_EXPLAINED = 100  # matches on a page of an explanation


class PlayerPlace(Place):
    player: str


class HistoryPlace(PlayerPlace, PagedPlace):
    pass


class PairPlace(PlayerPlace):
    other: str


class ExplainPlace(PlayerPlace, PagedPlace):
    match: str | None = None
    period: str | None = None


def player(site: Site, here: PlayerPlace) -> str:
    ledger, here = site.ledger, site.settled(here)
    asked, when = site.player(here, "player"), here.when(ledger)
    standing, on_list = _standing(site, asked, when)
    key = standing.player
    version, played = version_of(ledger, standing, when, key), ledger.matches(key, limit=_RECENT_MATCHES, **when)
    others = {who.player: who for match in played.matches for side in match.sides for who in side.players}
    return site.render(
        "player.html",
        here,
        dossier=dossier.gather(ledger, standing, when, rows=None if site.static else RECENT),
        version=version,
        on_list=on_list,
        last_listed=_last_listed(site, standing, version),
        fields=ledger.member(key, public=True).fields,
        played=played,
        opponents=[who for who in others.values() if who.player != key and not is_erased(who.player)][:50],
        tournaments=ledger.tournaments(player=key, limit=None if site.static else RECENT, **when),
        explaining=dossier.explaining,
    )


def _standing(site: Site, player: str, when: dict[str, Any]) -> tuple[PlayerRating, bool]:
    """And whether it is from the list. One who was left off a published list still had a rating at its moment."""
    try:
        return site.ledger.rating(player, **when), True
    except NotFoundError:
        if "published" not in when:
            raise
    then = site.ledger.history(player, limit=1, **when)
    return site.ledger.rating(player, pool=then.pool, as_of=exact_moment(then), known_at=then.known_at), False


def _last_listed(site: Site, standing: PlayerRating, version: Version) -> PlayerRating | None:
    """On the latest list, for a page that shows something else."""
    if version.latest and not version.listed and version.kind == "corrected":
        with suppress(NotFoundError):
            return site.ledger.rating(standing.player, pool=standing.pool, published=version.latest.date[:10])
    return None


def history(site: Site, here: HistoryPlace) -> str:
    ledger, here = site.ledger, site.settled(here)
    when = here.when(ledger)
    (found,) = ledger.histories([site.player(here, "history")], limit=site.rows, offset=here.offset, **when)
    version = version_of(ledger, found, when, found.player)
    return site.render("history.html", here, history=found, version=version, explaining=dossier.explaining)


def explain(site: Site, here: ExplainPlace) -> str:
    ledger, here = site.ledger, site.settled(here)
    asked, when = site.player(here, "explain"), here.when(ledger)
    try:
        told = ledger.explain(asked, match=here.match, period=here.period, limit=_EXPLAINED, offset=here.offset, **when)
    except NotFoundError:
        if not here.match or not (here.view == "published" or here.known_at):
            raise
        ledger.match(here.match, pool=when["pool"])  # one that never was is still not found
        return site.render("unrecorded.html", here)
    version = version_of(ledger, told, when, told.player)
    if here.match or here.period:  # they say which period is meant, so its date need not be pinned
        version = version._replace(date=here.date)
    return site.render(
        "explain.html", here, told=told, version=version, size=_EXPLAINED, moment=dossier.moment, before=dossier.before
    )


def versus(site: Site, here: PairPlace) -> str:
    ledger, here = site.ledger, site.settled(here)
    pair, when = (site.player(here, "versus"), site.player(here, "versus", "other", guess=True)), here.when(ledger)
    tally = ledger.head_to_head(*pair, **when)
    keys = [who.player for who in tally.players]
    sides = ledger.predict(keys, **when)
    outlines = ledger.histories(keys, outline=ratingchart.POINTS, **when)
    return site.render(
        "versus.html",
        here,
        tally=tally,
        prediction=sides,
        version=version_of(ledger, tally, when),
        outlines=outlines,
        chart=ratingchart.responsive(outlines),
        played=ledger.matches(*keys, limit=_RECENT_MATCHES, **when),
    )
