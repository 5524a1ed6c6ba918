"""Recording one match, once, and telling its players what it did."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...ledger import events, payloads, times
from ...ledger.entries import MatchEntry, Sides
from ...ledger.errors import ConflictError, InvalidError
from ...ledger.packed import Match, Matches
from ...ledger.times import Moment
from ..answers.writes import PlayerChange, Recorded
from ..core import Table
from ..core.model import Player
from ..history.people import People
from ..history.pool import Pool
from ..history.replay import advance
from ..history.standings import values
from ..history.timeline import Timeline
from . import words
from .base import MAIN
from .writing import Writing


class Recording(Writing):
    def record(
        self,
        sides: Sides,
        *,
        ranks: Sequence[int] | None = None,
        scores: Sequence[float | None] | None = None,
        advantage_to: int | None = None,
        at: Moment | None = None,
        id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        names: Mapping[str, str] | None = None,
        pool: str = MAIN,
        typed: bool = False,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Recorded:
        """Record a match. Sides are in finishing order unless `ranks` says otherwise, and a team is a list.

        Players are keys that match exactly, unless they were `typed` by a person. The same `id` again is a
        harmless retry that gets the first answer, or a ConflictError if it says something else.
        """
        rest = {"at": at, "id": id, "metadata": metadata, "names": names, "pool": pool}
        entry = MatchEntry.of(sides, ranks, scores, advantage_to, **rest)
        return self.record_entry(entry, typed=typed, by=by, dry_run=dry_run)

    def record_entry(
        self, entry: MatchEntry, *, typed: bool = False, by: str | None = None, dry_run: bool = False
    ) -> Recorded:
        """As `record`, for a match in the form that the HTTP API takes."""
        with self._writing(by, dry_run):
            store = self._store
            notes = [] if entry.pool in self._projection.pools else [f"Opened the new pool {entry.pool!r}."]
            pool = self._pool_for_entry(entry.pool)
            if entry.id and (earlier := self._match_event(pool, entry.id)):
                return self._retried(pool, entry, earlier, typed)
            if entry.id and events.generated_number(entry.id) is not None:
                raise InvalidError(f"Ids such as {entry.id!r} are kept for generated ones. Choose another.")
            at = self._played(pool, entry.at)
            before = self._before([pool], sum(len(side.players) for side in entry.sides)) if dry_run else None
            sides = self._seat(entry, typed)
            self._bring_closes(pool, at, at)
            scores = [side.score for side in entry.sides]
            match = Match(at, sides, entry.ranks(), scores, entry.favoured, store.tip.number + 1)
            packed, text = Matches.of([match]), entry.metadata_text()
            payload = payloads.encode(pool.name, packed, [entry.id])
            store.append_all(events.Played.type, payload, [{"metadata": text}] if text else ())
            if entry.id:
                self._projection.names.add_ids([(pool.name, entry.id, match.event)])
            timeline = pool.timeline
            counted = timeline.corrected(packed)
            players = _players(timeline, match)
            # Nearly always nothing later depends on the match, and the table in memory simply takes it.
            if len(counted) and pool.head() and pool.can_take(counted):
                old = _previews(pool.head(), timeline, players, at)
                self._projection.appended(pool, packed)
                new = _previews(pool.head(), timeline, players, at)
            else:
                self._projection.appended(pool, packed)
                old, new = _replayed(pool, timeline, match)
            fields = self._outcome(before, dry_run) | {"id": entry.id, "notes": notes}
            return self._answer(timeline, match, store.entry, old, new, typed, fields)

    def _retried(self, pool: Pool, entry: MatchEntry, event: int, typed: bool) -> Recorded:
        match, store, people = self._projection.original(event), self._store, self._people
        known = store.end_of_transaction(event)
        timeline = self._timeline(pool, known)
        # Names count as they now stand, unless a merge has since made two of its players one.
        seated = words.players_of([match])
        who = (people if len(set(map(people.decisions.who, seated))) == len(seated) else timeline).decisions.who
        recorded = {frozenset(map(who, side)): i for i, side in enumerate(match.sides)}
        found = [[people.find(key.strip() if typed else key, typed=typed) for key in s.players] for s in entry.sides]
        order = [recorded.get(frozenset(-1 if p is None else who(p) for p in side), -1) for side in found]
        scores = match.scores or [None] * len(match.sides)
        if sorted(order) != list(range(len(match.sides))) or sum(map(len, found)) != sum(map(len, match.sides)):
            differs = "players"
        elif _dense(entry.ranks()) != _dense([match.ranks[i] for i in order]):
            differs = "result"
        elif any(side.score not in (None, scores[i]) for side, i in zip(entry.sides, order, strict=True)):
            differs = "scores"
        elif entry.favoured >= 0 and order[entry.favoured] != match.favoured:
            differs = "advantage"
        elif entry.at not in (None, "now") and times.instant(entry.at, timeline.settings.zone) != match.at:
            differs = "time"
        elif entry.metadata and not self._same_metadata(event, entry):
            differs = "metadata"
        else:
            fields = {"event": known, "id": entry.id, "retry": True}
            return self._answer(timeline, match, store.row(event).txn, *_replayed(pool, timeline, match), typed, fields)
        said = words.result(match, people.names(words.players_of([match])))
        raise ConflictError(
            f"The id {entry.id!r} is taken by event {event} ({said}), which differs in its {differs}. "
            "Use another id, or amend that match."
        )

    def _same_metadata(self, event: int, entry: MatchEntry) -> bool:
        """Metadata that has been erased can contradict nothing."""
        erased = any((event, "metadata") in e.texts for _, e in self._projection.decisions().of(events.Erased))
        return erased or entry.metadata_text() == self._store.texts(event).get("metadata")

    def _answer(
        self,
        timeline: Timeline,
        match: Match,
        first_event: int,
        old: list[Player],
        new: list[Player],
        typed: bool,
        fields: dict[str, Any],
    ) -> Recorded:
        numbers, who = _players(timeline, match), timeline.decisions.who
        names = People(self._projection, timeline.decisions).names(numbers)
        rules, zone = timeline.setup_at((match.at, match.event)).rules, timeline.settings.zone
        changes: list[PlayerChange] = []
        for number, *pair in zip(numbers, old, new, strict=True):
            before, after = (values(player, rules) for player in pair)
            key, name = names[number]
            changes.append(
                PlayerChange(player=key, name=name, before=before, after=after, change=after.rating - before.rating)
            )
        official = timeline.live or timeline.period_end(match.at) is not None
        closes = None if official or timeline.calendar.manual else timeline.calendar.end(match.at)
        match_id = fields.pop("id") or f"{events.GENERATED}{match.event}"
        said = words.result(match._replace(sides=[[who(p) for p in side] for side in match.sides]), names)
        added = self._projection.names.added_by(numbers, first_event) if first_event < match.event else []
        return Recorded(
            id=match_id,
            pool=timeline.pool,
            at=times.local(match.at, zone),
            summary=f"Match {match_id}, {times.show(match.at, zone)}: {said}.",
            players=changes,
            official=official,
            closes=None if closes is None else times.local(closes, zone),
            new_players=self._announce(added, typed=typed),
            **fields,
        )


def _players(timeline: Timeline, match: Match) -> list[int]:
    return [timeline.decisions.who(player) for side in match.sides for player in side]


def _replayed(pool: Pool, timeline: Timeline, match: Match) -> tuple[list[Player], list[Player]]:
    """The players' values just before and after a match, wherever it lies in history."""
    players, here = _players(timeline, match), (match.at, match.event)
    table = pool.table_at(timeline, (match.at, match.event - 1), own=True)
    old = _previews(table, timeline, players, match.at)
    advance(timeline, table, (match.at, match.event - 1), here)
    return old, _previews(table, timeline, players, match.at)


def _previews(table: Table, timeline: Timeline, numbers: list[int], at: int) -> list[Player]:
    setup = timeline.setup_at((at, 0))
    return [table.preview(setup, number, at) for number in numbers]


def _dense(ranks: Sequence[int]) -> list[int]:
    places = {rank: place for place, rank in enumerate(sorted(set(ranks)))}
    return [places[rank] for rank in ranks]
