"""Who is on a list, in which order and with which rank."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...ledger import times
from ...ledger.packed import Column, padded
from ..answers.common import Fields, interval
from ..core import model
from ..history.positions import Position
from .standings import Standings, value_fields
from .tallies import records_since

SAME = 1e-9  # ratings closer than this, on the internal scale, differ only by rounding


class Listing(NamedTuple):
    """Who is on a list, and in which order."""

    min_matches: int = 0
    active_since: int = times.NEVER
    conservative: bool = False
    among: bytes | None = None  # a mask of the players who may be on it, as bytes so that listings can be compared
    since: Position | None = None  # from where matches, results and peaks count


EVERYBODY = Listing()


def ranking_of(standings: Standings, listing: Listing = EVERYBODY) -> "Ranking":
    """The projection keeps it. If the standings did, the two would hold their tables until a collection."""
    return standings.remembered((standings, listing), lambda: Ranking(standings, listing))


class Ranking:
    """The list in three tiers: ranked players, provisional ones, then those who have only a preview."""

    def __init__(self, standings: Standings, listing: Listing) -> None:
        self.standings, self._listing = standings, listing
        matches = np.ascontiguousarray(standings.column("matches"))
        self._records = None if listing.since is None else records_since(standings, listing.since)
        listed = matches > 0
        listed[standings.seeded] = True
        if listing.min_matches:
            listed &= (matches if self._records is None else self._records["matches"]) >= listing.min_matches
        self.listed, self._asked = listed & self._allowed(len(listed)), 0
        limit = standings.variance_limit(matches, standings.column("teammates"))
        self.ranked = self.listed & (standings.variances <= limit)
        self.keys: Column = np.ascontiguousarray(self._key(standings.means, standings.variances))

    def _allowed(self, count: int) -> Column:
        """A mask of those who are active enough, not hidden, and of the right category."""
        standings, listing, allowed = self.standings, self._listing, np.ones(count, bool)
        if listing.active_since > times.NEVER:
            rows = (standings.open or standings.table).players
            allowed &= padded((rows["last"] >= listing.active_since) & (rows["matches"] > 0), count)
        if listing.among is not None:
            allowed &= padded(np.frombuffer(listing.among, bool), count)
        allowed[[number for number in standings.timeline.scenario.hidden if number < count]] = False
        return allowed

    def _key(self, mu: Column, variance: Column) -> Column:
        careful = self._listing.conservative and self.standings.settings.algorithm != "elo"
        return mu - 2 * np.sqrt(variance) if careful else mu

    @cached_property
    def _sorted(self) -> Column:
        return np.sort(self.keys[self.ranked])

    def ranks(self, numbers: list[int]) -> list[int]:
        """Equal ratings share a rank. 0 stands for none."""
        ranked, keys = self.ranked, self.keys
        self._asked += len(numbers)
        own = [number for number in numbers if number < len(ranked) and ranked[number]]
        if self._asked < 10:  # counting is quicker than sorting, for a list that the next match will outdate
            above = [np.count_nonzero((keys > keys[number] + SAME) & ranked) for number in own]
        else:
            above = self._above(keys[own] + SAME).tolist()
        ranks = {number: 1 + int(count) for number, count in zip(own, above, strict=True)}
        return [ranks.get(number, 0) for number in numbers]

    def _above(self, keys: Column) -> Column:
        return len(self._sorted) - self._sorted.searchsorted(keys, "right")

    @cached_property
    def all_ranks(self) -> Column:
        """`ranks` for every player. Sorting first makes the searches run in order, which is far quicker."""
        order = np.flatnonzero(self.ranked)
        order = order[np.argsort(self.keys[order])]
        ranks = np.zeros(len(self.ranked), np.int64)
        ranks[order] = 1 + self._above(self.keys[order] + SAME)
        return ranks

    @cached_property
    def _newcomers(self) -> Column:
        standings = self.standings
        if not standings.open or self._listing.min_matches > 0:
            return standings.waiting[:0]
        count = len(standings.open.players)
        new = self._allowed(count) & ~padded(self.listed, count)
        return standings.waiting[new[standings.waiting]]

    @property
    def total(self) -> int:
        return int(np.count_nonzero(self.listed)) + len(self._newcomers)

    def top(self, count: int) -> Column:
        """The first `count` players of the list."""
        found = np.empty(0, np.int64)
        for tier in (self.ranked, self.listed & ~self.ranked):
            if len(found) < count:
                members = np.flatnonzero(tier)
                found = np.concatenate([found, members[highest(self.keys[members], count - len(found))]])
        if len(found) < count and len(self._newcomers):
            rows = self.standings.previews(self._newcomers)
            order = highest(self._key(rows["mu"], rows["variance"]), count - len(found))
            found = np.concatenate([found, self._newcomers[order]])
        return found

    def figures(self, numbers: list[int]) -> list[Fields]:
        """The fields of `Figures`, for each player."""
        return [
            figures_of(self.standings, number, self._records)
            | {"rank": rank or None, "unranked": None if rank else self._why_unranked(number)}
            for number, rank in zip(numbers, self.ranks(numbers), strict=True)
        ]

    def _why_unranked(self, number: int) -> str:
        player, waiting = self.standings.player(number), self.standings.preview(number) is not None
        if number in self.standings.timeline.scenario.hidden:
            return "hidden from the lists"
        if not player.matches and number not in self.standings.seeded:
            return "their first period has not closed yet" if waiting else "no rated match yet"
        limit = model.to_rd(self.standings.variance_limit(player.matches, player.teammates))
        return f"provisional: RD {model.to_rd(player.variance):.1f} is above {limit:.1f}, and falls with play"

    def place(self, number: int) -> int | None:
        """Where a player is on the list, from 0."""
        if number < len(self.listed) and self.listed[number]:
            ahead = self.keys > self.keys[number]
            ahead[:number] |= self.keys[:number] == self.keys[number]
            ahead = ahead & self.ranked if self.ranked[number] else (ahead & self.listed) | self.ranked
            return int(np.count_nonzero(ahead))
        return self.top(self.total).tolist().index(number) if number in self._newcomers else None


def figures_of(standings: Standings, number: int, records: Column | None = None) -> Fields:
    """The fields of `Unranked`. With `records`, the matches, results and peak are from there."""
    player, preview, rules = standings.player(number), standings.preview(number), standings.setup.rules
    own, latest = value_fields(player, rules), preview or player
    matches, wins, draws, peak = player.matches, player.wins, player.draws, player.peak
    if records is not None and number < len(records):
        matches, wins, draws, peak = records.item(number)
    low, high = interval(own["rating"], own["rd"]) or (None, None)
    return own | {
        "low": low,
        "high": high,
        "matches": matches,
        "wins": wins,
        "draws": draws,
        "losses": matches - wins - draws,
        "peak": model.to_rating(peak) if player.matches else None,
        "last_played": standings.timeline.zone.local(latest.last) if latest.matches else None,
        "provisional": bool(player.variance > standings.variance_limit(player.matches, player.teammates)),
        "hidden": number in standings.timeline.scenario.hidden,
        "pending": latest.matches - player.matches,
        "preview": preview and value_fields(preview, rules),
    }


def highest(keys: Column, count: int) -> Column:
    """Positions of the `count` highest keys, highest first, without sorting the rest."""
    if 0 < count < len(keys):
        among = np.flatnonzero(keys >= np.partition(keys, -count)[-count])
    else:
        among = np.arange(len(keys))
    return among[np.argsort(-keys[among], kind="stable")[:count]]
