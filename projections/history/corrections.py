"""The corrections to a pool's matches, as a filter. The matches as first recorded are never rewritten."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ...ledger import times
from ...ledger.packed import Column, Match, Matches
from .absence import without_absent
from .decisions import EventRange, outside, within
from .match_sources import MatchSource
from .positions import Position, between, position, spliced

# A match that does not count as first recorded.
REPLACED = np.dtype(
    [
        ("played", "<i8"),  # when it was, as first recorded
        ("match", "<i8"),
        ("void", "<i8"),  # the event that voids it, or 0
        ("version", "<u8"),  # a digest of the amendments in force, or 0
        ("at", "<i8"),  # when it now is
    ]
)

Status = Literal["counted", "amended", "voided", "annulled", "partly annulled", "import undone"]


class Annulment(NamedTuple):
    player: int
    start: int
    end: int  # not included
    event: int
    keep_losses: bool = False


@dataclass(frozen=True, eq=False)
class Corrections:
    """With its defaults, it lets everything through."""

    known: int = times.FOREVER  # matches recorded after this event do not exist yet
    undone_imports: tuple[EventRange, ...] = ()  # imports that are undone
    replaced: Column = field(default_factory=lambda: np.empty(0, REPLACED))  # in order of `played`
    amended: Matches = field(default_factory=lambda: Matches.of([]))  # their latest versions, in playing order
    annulments: tuple[Annulment, ...] = ()
    merged: Mapping[int, int] = field(default_factory=dict[int, int])

    def without_voids(self) -> "Corrections":
        amended = self.replaced.compress(self.replaced["version"] != 0)
        amended["void"] = 0
        return replace(self, replaced=amended)

    @cached_property
    def _voids(self) -> Column:
        return self.replaced.compress(self.replaced["void"] > 0)

    # One match

    @cached_property
    def voided(self) -> Mapping[int, int]:
        """For each voided match, the event that voids it."""
        return dict(zip(self._voids["match"].tolist(), self._voids["void"].tolist(), strict=True))

    @cached_property
    def _amended_places(self) -> Column:
        """By event."""
        return np.argsort(self.amended.event, kind="stable")

    def _amended_place(self, match: int) -> int | None:
        events, order = self.amended.event, self._amended_places
        found = bisect_left(order, match, key=events.item)
        return order.item(found) if found < len(order) and events[order[found]] == match else None

    def amended_version(self, match: int) -> Match | None:
        place = self._amended_place(match)
        return None if place is None else self.amended[place]

    def stands(self, match: int) -> bool:
        return match not in self.voided and not within(self.undone_imports, match)

    def who(self, player: int) -> int:
        return self.merged.get(player, player)

    def annulment(self, match: Match, side: int) -> Annulment | None:
        """The first that takes a side out of a match."""
        away, ranks = match.absent, match.ranks
        if away:
            ranks = [rank for rank, own in zip(ranks, match.sides, strict=True) if not away.issuperset(own)] or ranks
        lost = match.ranks[side] == max(ranks) > min(ranks)
        there = (player for player in match.sides[side] if player not in away)
        own = (each for player in there for each in self._annulments_by_player.get(player, ()))
        striking = (each for each in own if each.start <= match.at < each.end and not (lost and each.keep_losses))
        return min(striking, key=lambda each: each.event, default=None)

    def annulments_in(self, match: Match) -> list[Annulment]:
        return [found for side in range(len(match.sides)) if (found := self.annulment(match, side))]

    def without_annulled(self, match: Match) -> Match:
        return match.with_sides([side for side in range(len(match.sides)) if not self.annulment(match, side)])

    def status(self, match: Match) -> Status:
        """Whether a match counts, given its latest version with merged players made one."""
        if not self.stands(match.event):
            return "voided" if match.event in self.voided else "import undone"
        rest = self.without_annulled(match).sides if self.annulments else match.sides
        if len(rest) < len(match.sides):
            away = match.absent
            return "annulled" if sum(not away.issuperset(side) for side in rest) < 2 else "partly annulled"
        return "counted" if self._amended_place(match.event) is None else "amended"

    # Many matches

    def exist(self, numbers: Column) -> Column:
        """Which of these matches are known, and not part of an undone import."""
        return outside(self.undone_imports, numbers, self.known)

    def standing(self, numbers: Column) -> Column:
        """As `stands`, and known."""
        return self.exist(numbers) & ~np.isin(numbers, self._voids["match"])

    def versions(self, source: MatchSource, after: Position, through: Position) -> Iterator[Matches]:
        """The latest version of each match that stands, in playing order."""
        for chunk in source.read(after, through):
            last = position(chunk, -1)
            yield from spliced([self._unchanged(chunk)], self._standing_amended(after, last))
            after = last
        yield from spliced([], self._standing_amended(after, through))

    def _standing_amended(self, after: Position, through: Position) -> Matches:
        amended = between(self.amended, after, through) if len(self.amended) else self.amended
        return amended if not len(amended) or (stand := self.standing(amended.event)).all() else amended.take(stand)

    @cached_property
    def _played(self) -> Column:
        return self.replaced["played"].copy()  # or each search would copy it

    def _unchanged(self, chunk: Matches) -> Matches:
        played = self._played
        replaced = self.replaced["match"][played.searchsorted(chunk.at[0]) : played.searchsorted(chunk.at[-1], "right")]
        if not len(replaced) and not self.undone_imports and self.known == times.FOREVER:
            return chunk
        keep = self.exist(chunk.event)
        if len(replaced):
            keep &= ~np.isin(chunk.event, replaced)
        return chunk if keep.all() else chunk.take(keep)

    @cached_property
    def _identities(self) -> Column:
        numbers = np.arange(max(self.merged, default=0) + 1, dtype=np.int32)
        numbers[list(self.merged)] = list(self.merged.values())
        return numbers

    def identities(self, players: Column) -> Column:
        """`who`, for a column."""
        return np.where(players < len(self._identities), self._identities.take(players, mode="clip"), players)

    def unified(self, chunk: Matches) -> Matches:
        """With merged players made one."""
        return chunk.renumbered(self.identities(chunk.player)) if self.merged else chunk

    def counted(self, chunk: Matches) -> Matches:
        """What is rated of sorted matches that stand: merged players made one, absent and annulled ones taken out."""
        chunk = self.unified(without_absent(chunk))
        if not (self.annulments and len(chunk) and len(touched := chunk.holding(self._annulled_seats(chunk)))):
            return chunk
        rest = map(self.without_annulled, chunk.take(touched))
        untouched = chunk.take(np.delete(np.arange(len(chunk)), touched))
        return Matches.join([untouched, Matches.of([match for match in rest if len(match.sides) > 1])]).in_order()

    @cached_property
    def _annulments_by_player(self) -> Mapping[int, list[Annulment]]:
        found: dict[int, list[Annulment]] = {}
        for annulment in self.annulments:
            found.setdefault(annulment.player, []).append(annulment)
        return found

    def _annulled_seats(self, chunk: Matches) -> Column:
        seats = np.flatnonzero(np.isin(chunk.player, list(self._annulments_by_player)))
        players, at = chunk.player[seats], chunk.at[chunk.starts.searchsorted(seats, "right") - 1]
        annulled = np.zeros(len(chunk.player), bool)
        for player in set(players.tolist()):
            for annulment in self._annulments_by_player[player]:
                annulled[seats[(players == player) & (at >= annulment.start) & (at < annulment.end)]] = True
        return annulled
