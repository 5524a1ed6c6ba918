"""Leaderboards, single ratings and published lists."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson

from ...ledger import events, spelling, times
from ...ledger.errors import InvalidError, NotFoundError
from ...ledger.times import Moment
from ..answers.ratings import Found, Leaderboard, PlayerRating, Row
from ..answers.writes import Written
from ..core import model
from ..history.positions import BEFORE, CLOSE, Position
from ..history.standings import Listing, Standings
from . import words
from .base import MAIN, KnownAt
from .questions import Question, Questions, last_published, published_date, who
from .writing import Writing

PAGE = 50
UNLIMITED = 2**40  # a page size that SQLite and slices can still take

Stored = dict[int, dict[str, Any]]  # a published list's rows by player number, in order


class Lists(Writing, Questions):
    def rating(
        self,
        player: str,
        *,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
    ) -> PlayerRating:
        """One player's standing."""
        return self.ratings([player], as_of=as_of, known_at=known_at, published=published, pool=pool)[0]

    def ratings(
        self,
        players: Sequence[str],
        *,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
    ) -> list[PlayerRating]:
        """Several players' standings, all at the same moment."""
        with self._reading():
            question = self._question(pool, as_of, known_at, published)
            numbers = [question.people.who(player) for player in players]
            names = question.people.names(numbers)
            if question.published:
                stored = self._stored(question.published[1])
                for number in set(numbers) - stored.keys():
                    raise NotFoundError(f"{names[number].name!r} is not on that published list.")
                rows = [stored[number] for number in numbers]
            else:
                standings = self._standings_for(question)
                rows = standings.describe(numbers, standings.ranking())
            return [
                PlayerRating(player=names[n].key, name=names[n].name, **row, **self._period(question, n))
                for n, row in zip(numbers, rows, strict=True)
            ]

    def leaderboard(
        self,
        *,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
        limit: int | None = PAGE,
        offset: int = 0,
        all: bool = False,
        around: str | None = None,
        min_matches: int = 0,
        active_days: int | None = None,
        conservative: bool = False,
    ) -> Leaderboard:
        """A page of the list, ranked players first. `all`, or no `limit`, gives the whole of it.

        `around` centres the page on a player. `conservative` orders by rating − 2·RD.
        """
        limit = page_size(None if all else limit, offset)
        with self._reading():
            question = self._question(pool, as_of, known_at, published)
            centre = None if around is None else question.people.who(around)
            listing = listing_of(question, min_matches, active_days, conservative)
            if question.published:
                if listing != Listing():
                    raise InvalidError("A published list comes as it was stored. Leave out the filters and order.")
                stored = self._stored(question.published[1])
                order = list(stored)
                if centre is not None:
                    offset = _centred(order.index(centre) if centre in stored else None, limit, around)
                page = {number: stored[number] for number in order[offset : offset + limit]}
                fields: dict[str, Any] = {
                    "total": len(stored),
                    "since": question.published[1].since,
                    "published": question.known,
                }
                fields["ranked"] = sum(row["rank"] is not None for row in stored.values())
            else:
                page, offset, fields = self._page(question, listing, offset, limit, centre, around)
            period = self._period(question)
            period["notes"] += _advice(question, fields["total"], fields["ranked"], page)
            return Leaderboard(players=rows_of(question, page), offset=offset, **fields, **period)

    def _page(
        self,
        question: Question,
        listing: Listing,
        offset: int,
        limit: int,
        centre: int | None = None,
        around: str | None = None,
    ) -> tuple[Stored, int, dict[str, Any]]:
        pool, timeline, cut = question.pool, question.timeline, question.cut
        zone = timeline.settings.zone
        # The last list is the last one published before this one's values stood, or else the close before.
        stands: Position = (cut[0], BEFORE) if timeline.live else (timeline.period_start(cut), BEFORE)
        published, close = last_published(timeline, lambda _: stands), timeline.period_start(stands)
        earlier = None if published or close == times.NEVER else self._standings(pool, timeline, (close, CLOSE))
        standings = self._standings(pool, timeline, cut, earlier and (earlier.table, earlier.position))
        ranking = standings.ranking(listing)
        if centre is not None:
            offset = _centred(ranking.place(centre), limit, around)
        numbers: list[int] = ranking.top(offset + limit)[offset:].tolist()
        page = dict(zip(numbers, standings.describe(numbers, ranking), strict=True))
        since = None
        if published:
            since = f"the list published for {published_date(published[1])}"
            stored = self._stored(published[1])
            for number in page.keys() & stored.keys():
                if stored[number]["matches"]:
                    _measure(page[number], stored[number]["rating"], stored[number]["rank"])
        elif earlier:
            since = words.moment(earlier.cut, zone)
            if listing.active_since > times.NEVER:
                listing = listing._replace(active_since=listing.active_since - (cut[0] - close))
            measure_against(page, earlier, listing)
        ranked = int(np.count_nonzero(ranking.ranked))
        return page, offset, {"total": ranking.total, "ranked": ranked, "since": since}

    def _period(self, question: Question, player: int | None = None) -> dict[str, Any]:
        closed, closes = (
            question.timeline.period_start(question.cut),
            question.timeline.next_close(question.cut),
        )
        return self._context(question, player) | {
            "closed": question.time(closed),
            "closes": question.time(closes),
        }

    def publish(
        self,
        *,
        as_of: Moment | None = None,
        pool: str = MAIN,
        min_matches: int = 0,
        active_days: int | None = None,
        conservative: bool = False,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Store the list as it now stands, for `published=` to return whatever is corrected later."""
        with self._writing(by, dry_run):
            question = self._question(pool, as_of, None, None)
            timeline, cut = question.timeline, question.cut
            if cut[0] > self._store.present + times.DAY:
                raise InvalidError("A list cannot be published for a date that has not come. Check --as-of.")
            if as_of is None and cut[0] == timeline.period_start(cut) and timeline.end <= (cut[0], CLOSE):
                question.cut = cut = (cut[0], CLOSE)  # dated by the last day of its period
            listing = listing_of(question, min_matches, active_days, conservative)
            page, _, fields = self._page(question, listing, 0, page_size(None, 0))
            if not page:
                raise InvalidError("The list is empty, so there is nothing to publish.")
            columns = list(dict.fromkeys([*next(iter(page.values())), "change", "rank_change"]))
            rows = [[number, *(row.get(column) for column in columns)] for number, row in page.items()]
            payload = orjson.dumps({"pool": pool, "columns": ["player", *columns], "rows": rows})
            self._store.append_all(events.Listed.type, [payload])
            day, listed = cut[1] == CLOSE, self._store.tip.number
            self._append(
                events.Published(
                    pool=pool,
                    list=listed,
                    as_of=cut[0],
                    day=day,
                    timezone=timeline.settings.timezone,
                    since=fields["since"],
                )
            )
            date = words.moment(cut, timeline.settings.zone)
            return Written(
                summary=f"Published the list for {date}, with {words.count(len(page), 'player')}.",
                notes=_advice(question, len(page), fields["ranked"], page),
                **self._outcome(None, dry_run),
            )

    def _stored(self, published: events.Published) -> Stored:
        """A published list. The last one read is kept, as each page's movement may need it."""
        lists = self._projection.lists
        if published.list not in lists:
            listed = orjson.loads(self._store.row(published.list).payload)
            columns = listed["columns"][1:]
            lists.clear()
            lists[published.list] = {row[0]: dict(zip(columns, row[1:], strict=True)) for row in listed["rows"]}
        return lists[published.list]

    def knows(self, player: str) -> bool:
        """Whether a question about this key or name would find a player."""
        with self._reading():
            return self._people.find(spelling.checked(player), typed=True) is not None

    def find_players(self, text: str, *, limit: int = 20) -> Found:
        """Players whose name or key holds `text`, or else is close to it."""
        with self._reading():
            people = self._people
            numbers = people.search(spelling.checked(text, "search"), limit)
            names = people.names(numbers)
            return Found(players=[who(names[number]) for number in numbers])


def page_size(limit: int | None, offset: int) -> int:
    if offset < 0 or (limit is not None and limit < 1):
        raise InvalidError("The limit must be at least 1, and the offset at least 0.")
    return UNLIMITED if limit is None else min(int(limit), UNLIMITED)


def listing_of(question: Question, min_matches: int, active_days: int | None, conservative: bool) -> Listing:
    if min_matches < 0 or (active_days is not None and not 1 <= active_days <= 1_000_000):
        raise InvalidError("The least matches must be 0 or more, and the days of activity from 1 to 1,000,000.")
    since = times.NEVER if active_days is None else max(question.cut[0] - active_days * times.DAY, times.NEVER)
    return Listing(min(min_matches, 2**31 - 1), since, conservative)


def rows_of(question: Question, page: Stored) -> list[Row]:
    names = question.people.names(page)
    return [Row(player=names[number].key, name=names[number].name, **row) for number, row in page.items()]


def measure_against(page: Stored, other: Standings, listing: Listing | None = None) -> None:
    """Add each row's movement from where the player stands in `other`, if they have a rating there."""
    ranks, rows = other.ranking(listing).ranks(list(page)), other.table.players
    for (number, row), rank in zip(page.items(), ranks, strict=True):
        if number < len(rows) and rows["matches"][number]:
            _measure(row, model.to_rating(float(rows["mu"][number])), rank)


def _measure(row: dict[str, Any], rating: float, rank: int | None) -> None:
    row["change"] = row["rating"] - rating
    row["rank_change"] = rank - row["rank"] if rank and row["rank"] else None


def _centred(place: int | None, limit: int, name: str | None) -> int:
    if place is None:
        raise NotFoundError(f"{name!r} is not on this list. Their rating says why.")
    return max(0, place - limit // 2)


def _advice(question: Question, total: int, ranked: int, page: Stored) -> list[str]:
    """What a reader needs in order to make sense of a list that is not yet a full one."""
    timeline = question.timeline
    notes: list[str] = []
    if not total:
        seeded = " Seeded players are listed from their first match." if len(timeline.seed_rows) else ""
        notes.append(f"Nobody is on this list.{seeded}")
    elif not ranked:
        limit = timeline.settings_at(question.cut).number("provisional_rd")
        needs = ["a match in a closed period"] if not timeline.live else []
        if limit and timeline.settings.algorithm != "elo":
            needs.append(f"an RD of {limit:g} or less, which takes about a dozen matches")
        notes.append(f"Nobody is ranked yet: a rank needs {' and '.join(needs)}.")
    if any(row["preview"] for row in page.values()):
        notes.append(when_official(question))
    return notes


def when_official(question: Question) -> str:
    timeline = question.timeline
    if timeline.calendar.manual:
        return "Previews become official when you run close."
    day = words.moment((timeline.next_close(question.cut), CLOSE), timeline.settings.zone)
    if timeline.period_end(question.cut[0]) is not None and question.dated:
        return f"Previews became official when the {timeline.calendar.period} closed, at the end of {day}."
    return (
        f"Previews become official when the {timeline.calendar.period} closes: once {day} has ended, "
        "run close or record a later match."
    )
