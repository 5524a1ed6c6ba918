"""Leaderboards and single ratings."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...ledger import spelling, times
from ...ledger.advice import Message, Remedy, call
from ...ledger.errors import InvalidError, NotFoundError
from ...ledger.members import Where, conditions
from ...ledger.names import Name
from ...ledger.packed import Column
from ...ledger.times import Moment
from .. import words
from ..answers.ratings import Leaderboard, Period, PlayerRating, Row
from ..cache.snapshots import Reached
from ..core import model
from ..history.positions import BEFORE, CLOSE
from ..transaction import Reading
from . import published, tallies
from .groups import groups_of
from .paging import UNLIMITED, Page
from .published import Publication
from .question import Question, Scope, ask
from .ranking import EVERYBODY, Listing, Ranking, ranking_of
from .standings import Standings, standings_at

_AS_STORED = "A published list comes as it was stored. Leave out the filters and order."


class Filters(NamedTuple):
    min_matches: int = 0
    active_days: int | None = None
    conservative: bool = False
    where: Where = ()
    category: str | None = None
    public: bool = False  # the asker may not see private fields
    since: Moment | None = None  # a date, or "season"
    search: str | None = None  # only the rows with this in a name, or failing that a like one. Ranks stay

    def listing(self, question: Question) -> Listing:
        least, days = self.min_matches, self.active_days
        if least < 0 or (days is not None and not 1 <= days <= 1_000_000):
            raise InvalidError("The least matches must be 0 or more, and the days of activity from 1 to 1,000,000.")
        active = times.NEVER if days is None else max(question.cut[0] - days * times.DAY, times.NEVER)
        start = None if self.since is None else tallies.start_of(self.since, question.timeline, question.cut)
        return Listing(min(least, 2**31 - 1), active, self.conservative, self._among(question), start)

    def _among(self, question: Question) -> bytes | None:
        """A category is public, even where its conditions are on private fields."""
        if not self.where and self.category is None:
            return None
        membership = question.membership
        meeting = partial(membership.meeting, on=question.day, ratings=partial(listed_ratings, question))
        among = meeting(conditions(self.where), public=self.public)
        if self.category is not None:
            among &= meeting(membership.category(self.category).where, public=False)
        return among.tobytes()


def listed_ratings(question: Question) -> Column:
    """Everybody's rating, and NaN for those who are not on the list."""
    ratings = question.ratings()
    return np.where(ratings.exists | ratings.seeded, model.to_rating(ratings.mu), np.nan)


class Excerpt(NamedTuple):
    """Some consecutive rows of a list."""

    rows: dict[int, Row]  # by player number
    offset: int
    total: int
    ranked: int
    since: str | None  # what movement is measured from


def ratings(
    tx: Reading, players: Sequence[str], scope: Scope, since: Moment | None, *, newcomers: bool
) -> list[PlayerRating]:
    question, unused = ask(tx, scope), tx.names.count()  # which is a number that nobody has yet
    listing, people = Filters(since=since).listing(question), question.people
    numbers = [
        unused
        if newcomers and people.find(spelling.checked(player), typed=scope.typed) is None
        else question.player(player)
        for player in players
    ]
    known = people.names(set(numbers) - {unused})
    names = [known.get(number) or Name(player, player) for player, number in zip(players, numbers, strict=True)]
    if not question.publication:
        figures = ranking_of(question.standings(), listing).figures(numbers)
    elif listing == EVERYBODY:
        stored = published.stored_rows(tx, question.publication)
        if absent := [name for number, name in zip(numbers, names, strict=True) if number not in stored]:
            raise NotFoundError(f"{absent[0].name!r} is not on that published list.")
        figures = [stored[number] for number in numbers]
    else:
        raise InvalidError(_AS_STORED)
    for_all = period(question, listing)
    return [
        PlayerRating(
            player=name.key,
            name=name.name,
            newcomer=number == unused,
            **own,
            **vars(period(question, listing, number) if for_all.restated else for_all),
        )
        for number, name, own in zip(numbers, names, figures, strict=True)
    ]


def leaderboard(tx: Reading, scope: Scope, page: Page, filters: Filters, around: str | None) -> Leaderboard:
    question = ask(tx, scope)
    listing, publication = filters.listing(question), question.publication
    named = (
        None if filters.search is None else tx.people().search(spelling.checked(filters.search, "search"), UNLIMITED)
    )
    if named is not None and around is not None:
        raise InvalidError("A list is either searched or centred on a player.")
    if not publication:
        excerpt = current_list(question, listing, page, around, named)
    elif listing._replace(among=None) == EVERYBODY:
        excerpt = _published_list(question, publication, listing, page, around, named)
    else:
        raise InvalidError(_AS_STORED)
    for number, fields in question.membership.fields(list(excerpt.rows), public=True).items():
        excerpt.rows[number].fields = fields
    context = period(question, listing)
    context.notes += advice(question, excerpt) if excerpt.total or named is None else []
    if publication and listing.among and _lacks_fields(question, publication):
        context.notes.append(
            "Somebody on the whole list has since been erased, with their fields. If they were among these players, "
            "everybody below them has moved up a rank here."
        )
    if publication and publication.event.replaces:
        context.notes.append(_replacement(question, publication, publication.event.replaces))
    return Leaderboard(
        players=list(excerpt.rows.values()),
        total=excerpt.total,
        ranked=excerpt.ranked,
        offset=excerpt.offset,
        since=excerpt.since,
        published=publication and publication.number,
        category=filters.category and question.membership.category(filters.category).name,
        conservative=publication.event.conservative is True if publication else filters.conservative,
        **vars(context),
    )


def period(question: Question, listing: Listing = EVERYBODY, player: int | None = None) -> Period:
    timeline, cut = question.timeline, question.cut
    return Period(
        closed=question.time(timeline.periods.start(cut)),
        closes=question.time(timeline.next_close(cut)),
        counted_from=question.time(listing.since and listing.since[0]),
        **vars(question.context(player)),
    )


def _published_list(
    question: Question,
    publication: Publication,
    listing: Listing,
    page: Page,
    around: str | None,
    named: list[int] | None,
) -> Excerpt:
    stored = published.stored_rows(question.tx, publication, listing.among)
    order = list(stored) if named is None else list(filter(set(named).__contains__, stored))
    if around is not None:
        centre = question.player(around)
        page = _centred(page, order.index(centre) if centre in stored else None, around)
    names = question.people.names(order[page.offset : page.end])
    rows = {number: Row(player=name.key, name=name.name, **stored[number]) for number, name in names.items()}
    ranked = sum(row["rank"] is not None for row in stored.values())
    return Excerpt(rows, page.offset, len(order), ranked, publication.event.since)


def _lacks_fields(question: Question, publication: Publication) -> bool:
    erased, stored = question.tx.decisions().erased, published.stored_rows(question.tx, publication)
    return any(player in stored and event > publication.number for player, event in erased.items())


def _replacement(question: Question, publication: Publication, replaced: int) -> Message:
    earlier = call("leaderboard", published=times.day_stamp(publication.event.date or 0), known_at=replaced)
    cause = f"This list replaces the one that event {replaced} published for the same day."
    return Message(cause, Remedy("For that one, see ", earlier, "."))


def current_list(
    question: Question, listing: Listing, page: Page, around: str | None = None, named: list[int] | None = None
) -> Excerpt:
    """Movement is from the last list published before this one's values stood, or else from the close before."""
    tx, pool, timeline, cut = question.tx, question.pool, question.timeline, question.cut
    stands = (cut[0] if timeline.live else timeline.periods.start(cut), BEFORE)
    last_list = published.latest(question.people.decisions, pool.name, timeline.zone, stands)
    close = timeline.periods.start(stands)
    earlier = None if last_list or close == times.NEVER else standings_at(tx, pool, timeline, (close, CLOSE))
    standings = standings_at(tx, pool, timeline, cut, earlier and Reached(earlier.table, earlier.position))
    ranking = ranking_of(standings, listing)
    if around is not None:
        page = _centred(page, ranking.place(question.player(around)), around)
    order, total = ranking.top(page.end if named is None else ranking.total), ranking.total
    if named is not None:
        order = order[np.isin(order, named)]
        total = len(order)
    rows = rows_of(ranking, question.people.names(order[page.offset : page.end].tolist()))
    _mark_groups(question, rows)
    since = None
    if last_list:
        since = f"the list published for {last_list.date(timeline.zone)}"
        stored, seeds = published.stored_rows(tx, last_list, listing.among), timeline.scenario.listed_seeds
        for number in rows.keys() & stored.keys():
            if stored[number]["matches"] or number in seeds:
                _measure(rows[number], stored[number]["rating"], stored[number]["rank"])
    elif earlier:
        since = words.moment(earlier.cut, timeline.zone)
        if listing.active_since > times.NEVER:
            listing = listing._replace(active_since=listing.active_since - (cut[0] - close))
        measure_against(rows, earlier, listing)
    return Excerpt(rows, page.offset, total, int(np.count_nonzero(ranking.ranked)), since)


def _mark_groups(question: Question, rows: dict[int, Row]) -> None:
    for row, group in zip(rows.values(), groups_of(question, list(rows)), strict=True):
        row.group = group if group > 1 else None


def rows_of(ranking: Ranking, names: dict[int, Name]) -> dict[int, Row]:
    return {
        number: Row(player=name.key, name=name.name, **figures)
        for (number, name), figures in zip(names.items(), ranking.figures(list(names)), strict=True)
    }


def measure_against(rows: dict[int, Row], other: Standings, listing: Listing = EVERYBODY) -> None:
    """Add each row's movement from where the player stands in `other`, if they have a rating there."""
    ranks, has_rating, means = ranking_of(other, listing).ranks(list(rows)), other.column("matches") > 0, other.means
    has_rating[other.seeded] = True
    for (number, row), rank in zip(rows.items(), ranks, strict=True):
        if number < other.count and has_rating[number]:
            _measure(row, model.to_rating(float(means[number])), rank)


def _measure(row: Row, rating: float, rank: int | None) -> None:
    row.change = row.rating - rating
    row.rank_change = rank - row.rank if rank and row.rank else None


def _centred(page: Page, place: int | None, name: str) -> Page:
    if place is None:
        raise NotFoundError(f"{name!r} is not on this list. Their rating says why.")
    return page._replace(offset=max(0, place - page.limit // 2))


def advice(question: Question, excerpt: Excerpt) -> list[str]:
    """What a reader needs in order to make sense of a list that is not yet a full one."""
    timeline = question.timeline
    notes: list[str] = []
    if not excerpt.total:
        notes.append("Nobody is on this list.")
    elif not excerpt.ranked:
        limit = timeline.scenario.settings_at(question.cut).number("provisional_rd")
        needs = [] if timeline.live or timeline.scenario.listed_seeds else ["a match in a closed period"]
        if limit and timeline.settings.algorithm != "elo":
            needs.append(f"an RD of {limit:g} or less, which takes about a dozen matches")
        notes.append(f"Nobody is ranked yet: a rank needs {' and '.join(needs) or 'a rated match'}.")
    if any(row.group for row in excerpt.rows.values()):
        notes.append(
            "Players in a numbered group have never met the others, even through common opponents. "
            "Their ratings cannot be compared with those outside their group."
        )
    if any(row.preview for row in excerpt.rows.values()):
        frozen = "The previews are as they stood when this list was published."
        notes.append(frozen if question.publication else when_official(question))
    return notes


def when_official(question: Question) -> Message:
    timeline, close = question.timeline, call("close_periods")
    if timeline.calendar.manual:
        return Message("Previews become official when the period is closed.", Remedy("To close it, run ", close, "."))
    day, length = words.moment((timeline.next_close(question.cut), CLOSE), timeline.zone), timeline.calendar.period
    if timeline.periods.end(question.cut[0]) is not None and question.scope.as_of is not None:
        return Message(f"Previews became official when the {length} closed, at the end of {day}.")
    return Message(
        f"Previews become official when the {length} closes, once {day} has ended.",
        Remedy("Then run ", close, " or record a later match."),
    )
