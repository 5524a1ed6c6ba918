"""Who stands where at one moment: ratings, previews, ranks and the order of the list."""

from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...ledger import times
from ...ledger.packed import Column
from ..answers.common import Values
from ..core import Table, model
from ..core.model import Player
from .pool import Pool, Reached
from .positions import ADJUSTMENT, Position
from .timeline import Timeline

SAME = 1e-9  # ratings closer than this, on the internal scale, differ only by rounding


class Listing(NamedTuple):
    """Who is on a list, and in which order."""

    min_matches: int = 0
    active_since: int = times.NEVER
    conservative: bool = False


def values(player: Player, rules: model.Rules) -> Values:
    return Values(**_values(player, rules))


def _values(player: Player, rules: model.Rules) -> dict[str, Any]:
    return {
        "rating": model.to_rating(player.mu),
        "rd": None if rules.algorithm == model.ELO else model.to_rd(player.variance),
        "volatility": player.drift**0.5 if rules.algorithm == model.GLICKO2 else None,
    }


class Standings:
    def __init__(self, pool: Pool, timeline: Timeline, cut: Position, earlier: Reached | None = None) -> None:
        self.pool, self.timeline, self.cut = pool, timeline, cut
        self.closed = timeline.period_start(cut)
        self.position = cut if timeline.live else min(cut, (self.closed, ADJUSTMENT))
        self.settings, self.setup = timeline.settings_at(cut), timeline.setup_at(self.position)
        self.table = pool.table_at(timeline, self.position, cut, earlier=earlier)
        self._rankings: dict[Listing, Ranking] = {}

    @cached_property
    def open(self) -> Table | None:
        """The table with the unfinished period's matches, if there may be any."""
        if self.position == self.cut or self.timeline.last_match < self.position:
            return None
        return self.pool.table_at(self.timeline, self.cut, self.cut, earlier=(self.table, self.position))

    @cached_property
    def waiting(self) -> Column:
        """The players who have a preview."""
        return np.flatnonzero(self.open.players["pending"]) if self.open else np.empty(0, np.int64)

    def previews(self, numbers: Any) -> Column:
        assert self.open
        return self.open.previews(self.setup.rules, numbers)

    def player(self, number: int) -> Player:
        """The official values."""
        return self.table.player(self.setup, number, self.cut[0])

    def latest(self, numbers: list[int]) -> dict[int, Player]:
        """The previews of those who have one."""
        pending = self.open.players["pending"] if self.open else ()
        waiting = (number for number in numbers if number < len(pending) and pending[number])
        return {number: self.open.preview(self.setup, number, self.cut[0]) for number in waiting if self.open}

    @cached_property
    def variances(self) -> Column:
        return self.table.variances(self.setup.rules, self.cut[0])

    @cached_property
    def _provisional_above(self) -> float:
        limit = self.settings.number("provisional_rd")
        return np.inf if limit is None or self.settings.algorithm == "elo" else model.to_variance(limit)

    def settled(self, variance: Any, matches: Any, teammates: Any) -> Any:
        """Whether RD is low enough for a rank. Team results say less, so the limit grows with side size."""
        return variance <= self._provisional_above * (1 + teammates / np.maximum(matches, 1))

    def ranking(self, listing: Listing | None = None) -> "Ranking":
        listing = listing or Listing()
        if listing not in self._rankings:
            self._rankings = {listing: Ranking(self, listing)}
        return self._rankings[listing]

    def time(self, instant: int) -> datetime | None:
        return times.local(instant, self.settings.zone) if times.NEVER < instant < times.FOREVER else None

    def describe(self, numbers: list[int], ranking: "Ranking") -> list[dict[str, Any]]:
        """The fields of a Standing, but for the names."""
        previews, rules = self.latest(numbers), self.setup.rules
        described: list[dict[str, Any]] = []
        for number, rank in zip(numbers, ranking.ranks(numbers), strict=True):
            player, preview = self.player(number), previews.get(number)
            row = _values(player, rules)
            reach = row["rd"] and 1.96 * row["rd"]
            provisional = not self.settled(player.variance, player.matches, player.teammates)
            last = (preview or player).last if preview or player.matches else times.NEVER
            row |= {
                "low": reach and row["rating"] - reach,
                "high": reach and row["rating"] + reach,
                "matches": player.matches,
                "wins": player.wins,
                "draws": player.draws,
                "losses": player.matches - player.wins - player.draws,
                "peak": model.to_rating(player.peak) if player.matches else None,
                "last_played": self.time(last),
                "provisional": provisional,
                "hidden": number in self.timeline.hidden,
                "rank": rank or None,
                "unranked": None if rank else self._why_unranked(number, player, bool(preview)),
                "pending": preview.matches - player.matches if preview else 0,
                "preview": preview and _values(preview, rules),
            }
            described.append(row)
        return described

    def _why_unranked(self, number: int, player: Player, waiting: bool) -> str:
        if number in self.timeline.hidden:
            return "hidden from the lists"
        if not player.matches:
            return "their first period has not closed yet" if waiting else "no rated match yet"
        limit = model.to_rd(self._provisional_above * (1 + player.teammates / player.matches))
        return f"provisional: RD {model.to_rd(player.variance):.1f} is above {limit:.1f}, and falls with play"


class Ranking:
    """The list in three tiers: ranked players, provisional ones, then those who have only a preview."""

    def __init__(self, standings: Standings, listing: Listing) -> None:
        self._standings, self._listing = standings, listing
        rows = standings.table.players
        matches = np.ascontiguousarray(rows["matches"])
        listed = matches >= max(listing.min_matches, 1)
        if listing.active_since > times.NEVER:
            played = rows["last"] >= listing.active_since
            if standings.open:
                played |= standings.open.players["last"][: len(rows)] >= listing.active_since
            listed &= played
        if hidden := standings.timeline.hidden:
            listed[[number for number in hidden if number < len(rows)]] = False
        self.listed, self._asked = listed, 0
        self.ranked = listed & standings.settled(standings.variances, matches, rows["teammates"])
        self.keys: Column = np.ascontiguousarray(self._key(rows["mu"], standings.variances))

    def _key(self, mu: Column, variance: Column) -> Column:
        careful = self._listing.conservative and self._standings.settings.algorithm != "elo"
        return mu - 2 * np.sqrt(variance) if careful else mu

    @cached_property
    def _sorted(self) -> Column:
        return np.sort(self.keys[self.ranked])

    def ranks(self, numbers: list[int]) -> list[int]:
        """Equal ratings share a rank. 0 stands for none."""
        ranked, keys = self.ranked, self.keys
        self._asked += len(numbers)
        counting = self._asked < 10  # quicker than sorting, for a list that the next match will outdate

        def above(key: float) -> Any:
            return np.count_nonzero((keys > key) & ranked) if counting else self._above(key)

        return [1 + int(above(keys[n] + SAME)) if n < len(ranked) and ranked[n] else 0 for n in numbers]

    def _above(self, keys: Any) -> Any:
        return len(self._sorted) - np.asarray(self._sorted.searchsorted(np.asarray(keys), "right"))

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
        standings = self._standings
        if not standings.open or self._listing.min_matches > 0:
            return standings.waiting[:0]
        waiting, matches = standings.waiting, standings.table.players["matches"]
        new = waiting >= len(matches)
        new[~new] = matches[waiting[~new]] == 0
        new &= standings.open.players["last"][waiting] >= self._listing.active_since
        return waiting[new & ~np.isin(waiting, list(standings.timeline.hidden))]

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
            rows = self._standings.previews(self._newcomers)
            order = highest(self._key(rows["mu"], rows["variance"]), count - len(found))
            found = np.concatenate([found, self._newcomers[order]])
        return found

    def place(self, number: int) -> int | None:
        """Where a player is on the list, from 0."""
        if number < len(self.listed) and self.listed[number]:
            ahead = (self.keys > self.keys[number]) | (
                (self.keys == self.keys[number]) & (np.arange(len(self.keys)) < number)
            )
            ahead = ahead & self.ranked if self.ranked[number] else (ahead & self.listed) | self.ranked
            return int(np.count_nonzero(ahead))
        return self.top(self.total).tolist().index(number) if number in self._newcomers else None


def highest(keys: Column, count: int) -> Column:
    """Positions of the `count` highest keys, highest first, without sorting the rest."""
    among = np.arange(len(keys))
    if 0 < count < len(keys):
        among = np.flatnonzero(keys >= np.partition(keys, -count)[-count])
    return among[np.argsort(-keys[among], kind="stable")[:count]]
