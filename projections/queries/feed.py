"""Whose rating has changed since a follower last asked."""

import re
from typing import NamedTuple

import numpy as np

from ...ledger.advice import Remedy, given
from ...ledger.errors import ConflictError, InvalidError
from ...ledger.packed import Column, Matches, padded
from ...ledger.store import Store
from ..answers.ratings import Change, Changes
from ..history.positions import LAST
from ..transaction import Reading
from .moves import Ratings
from .question import Question, Scope, ask
from .ranking import figures_of


class Cursor(NamedTuple):
    """What a follower has. While the changes from `since` to `through` fill several pages, it has part of them."""

    since: int
    through: int | None = None
    player: int = 0  # the first that it lacks

    def text(self, store: Store) -> str:
        """With part of a hash, by which to tell a ledger that has gone back to a backup and grown again."""
        place = str(self.since) if self.through is None else f"{self.since}-{self.through}-{self.player}"
        return f"{place}_{store.hash(self.through or self.since)[:12]}"

    @classmethod
    def parse(cls, after: int | str, store: Store) -> "Cursor":
        found = re.fullmatch(r"(\d{1,12}(?:-\d{1,12}-\d{1,9})?)(_[0-9a-f]{12})?", str(after), re.ASCII)
        if not found:
            raise InvalidError(f"{after!r:.40} is not a place in the feed. Give 0, or the `next` of the last page.")
        cursor = cls(*map(int, found[1].split("-")))
        last = cursor.through or cursor.since
        if not cursor.since <= last <= store.tip.number or (found[2] and (not last or cursor.text(store) != after)):
            raise ConflictError(
                f"This ledger never gave {after} as its `next`. It may have gone back to a backup.",
                Remedy("Empty your copy, and start again with ", given(after=0), "."),
            )
        return cursor


def changes(tx: Reading, pool: str, after: int | str, limit: int) -> Changes:
    """The pages of one set of changes all have the standings of one moment, so that none is missed later."""
    cursor = Cursor.parse(after, tx.store)
    question = ask(tx, Scope(pool, known_at=cursor.through))
    changed = tx.projection.remembered(
        ("feed", pool, cursor.since, question.known), lambda: _changed(question, cursor.since)
    )
    numbers: list[int] = changed[changed.searchsorted(cursor.player) :][: limit + 1].tolist()
    following = Cursor(cursor.since, question.known, numbers.pop()) if len(numbers) > limit else Cursor(question.known)
    return Changes(pool=pool, players=_described(question, numbers), next=following.text(tx.store))


def _changed(question: Question, since: int) -> Column:
    tx, pool = question.tx, question.pool
    if not tx.decisions(since).opening(pool.name):
        return np.flatnonzero(_on_the_books(question.ratings()))
    played = _only_played(question, since)
    if played is not None:
        return np.unique(played.player)
    earlier = ask(tx, Scope(pool.name, known_at=since))
    before, after = earlier.ratings(), question.ratings()
    differs = (before.mu != after.mu) | (before.latest != after.latest) | (before.seeded != after.seeded)
    for name in ("variance", "matches", "wins", "draws", "peak", "last"):
        old, new = (padded(_latest_rows(each)[name], len(differs)) for each in (earlier, question))
        differs |= old != new
    differs |= np.isnan(before.preview) != np.isnan(after.preview)
    differs |= earlier.standings().settings.provisional_rd != question.standings().settings.provisional_rd
    differs[[player for player, _, _ in _shown_otherwise(earlier) ^ _shown_otherwise(question)]] = True
    return np.flatnonzero(differs & (_on_the_books(before) | _on_the_books(after)))


def _on_the_books(ratings: Ratings) -> Column:
    return ratings.exists | ratings.seeded


def _latest_rows(question: Question) -> Column:
    standings = question.standings()
    return (standings.open or standings.table).players


def _shown_otherwise(question: Question) -> set[tuple[int, str, int]]:
    """Each player who is hidden, merged, renamed or erased, with how."""
    decisions = question.people.decisions
    ways = {"merged": decisions.merged, "renamed": decisions.renamed, "erased": decisions.erased}
    found = {(player, way, by) for way, players in ways.items() for player, by in players.items()}
    return found | {(player, "hidden", 0) for player in question.timeline.scenario.hidden}


def _only_played(question: Question, since: int) -> Matches | None:
    """The new matches, if nothing else has happened and nothing follows from them but their own players' ratings."""
    tx, records, timeline, known = question.tx, question.pool.records, question.timeline, question.known
    bulk = [records.series.seeds.rows["event"], *([] if timeline.live else [timeline.periods.rows["event"]])]
    if next(tx.store.decisions_between(since, known), None) or any(len(each) and each[-1] > since for each in bulk):
        return None
    new = timeline.corrections.counted(Matches.join(list(records.matches.recorded_between(since, known))).in_order())
    if not len(new):
        return new
    first = int(new.at[0])
    stopped = timeline.scenario.stops and timeline.scenario.stops[-1].position > (first, LAST)
    closed = not timeline.live and timeline.periods.end(first) is not None
    if stopped or closed:
        return None
    known_before = (chunk.take(chunk.event <= since) for chunk in timeline.matches((first, LAST)))
    return None if any(_follows_from(old, new) for old in known_before) else new


def _follows_from(old: Matches, new: Matches) -> bool:
    """Whether a player of one of the sorted `new` matches was in a later `old` one."""
    players, first_seats = np.unique(new.player, return_index=True)
    places = players.searchsorted(old.player).clip(max=len(players) - 1)
    later = old.per_seat(old.at) > new.per_seat(new.at)[first_seats[places]]
    return bool((later & (players[places] == old.player)).any())


def _described(question: Question, numbers: list[int]) -> list[Change]:
    standings, people = question.standings(), question.people
    names = people.names({*numbers, *map(people.decisions.who, numbers)})
    seeds, found = question.timeline.scenario.listed_seeds, list[Change]()
    for number in numbers:
        own, into = figures_of(standings, number), people.decisions.merged.get(number)
        has_a_rating = bool(own["matches"] or own["pending"] or number in seeds)
        found.append(
            Change(
                player=names[number].key,
                name=names[number].name,
                number=number,
                listed=has_a_rating and not own["hidden"],
                merged_into=None if into is None else names[into].key,
                **own,
            )
        )
    return found
