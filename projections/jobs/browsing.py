"""A player's history, the matches, and the state of the ledger."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import orjson

from ...ledger import events, times
from ...ledger.packed import Match, Matches
from ...ledger.times import Moment
from ..answers.ratings import HeadToHead, History, HistoryEntry, MatchList, MatchRow, PoolStatus, Status
from ..core import Table, model
from ..core.model import Player
from ..history.pool import Pool
from ..history.positions import BEFORE, CLOSE, END, LAST, START, Position, between, spliced
from ..history.replay import Story, advance
from ..history.standings import values
from ..history.timeline import Timeline
from . import words
from .base import MAIN, KnownAt
from .listing import PAGE, UNLIMITED, page_size
from .questions import Question, Questions, who


class Browsing(Questions):
    def history(
        self,
        player: str,
        *,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
        limit: int | None = None,
    ) -> History:
        """Each change of a player's rating, oldest first. `limit` keeps the latest ones."""
        return self.histories([player], as_of=as_of, known_at=known_at, published=published, pool=pool, limit=limit)[0]

    def histories(
        self,
        players: Sequence[str],
        *,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
        limit: int | None = None,
    ) -> list[History]:
        """Several players' histories, from one replay."""
        limit = page_size(limit, 0)
        with self._reading():
            question = self._question(pool, as_of, known_at, published)
            timeline, cut = question.timeline, question.cut
            numbers = [question.people.who(player) for player in players]
            story = Story(sorted(set(numbers)))
            start = _far_enough_back(question, story.players, limit)
            table = question.pool.table_at(timeline, start, own=True) if start > START else Table()
            advance(timeline, table, start, cut, shown=cut, story=story)
            if not timeline.live:
                table.close(timeline.setup_at(cut).rules, times.FOREVER, story)
            names = question.people.names(numbers)
            return [
                History(
                    player=names[number].key,
                    name=names[number].name,
                    entries=self._entries(question, story, number, limit),
                    **self._context(question, number),
                )
                for number in numbers
            ]

    def _entries(self, question: Question, story: Story, number: int, limit: int) -> list[HistoryEntry]:
        timeline, zone = question.timeline, question.timeline.settings.zone
        found: list[tuple[Position, int, str, Player, float, int, int]] = []
        change, played, event = 0.0, 0, 0
        for step in story.steps(number):
            if step.kind == model.MATCH:
                played, event = played + 1, step.event
            elif step.kind != model.PAIR:
                change += step.new_mu - step.mu
                if step.kind != model.BATCH:
                    kind = "match" if timeline.live else "preview" if step.at == times.FOREVER else "period"
                    after = Player(step.new_mu, step.new_variance, step.new_drift)
                    place = step.at, event if timeline.live else CLOSE
                    found.append((place, step.at, kind, after, change, played, event))
                    change, played = 0.0, 0
        for step, player, before, after in story.applied:
            if player == number:
                kind = "adjustment" if isinstance(step.event, events.Adjusted) else "season"
                found.append((step.position, step.shown[0], kind, after, after.mu - before.mu, 0, 0))
        found.sort(key=lambda item: item[0])
        rules, entries = timeline.setup_at(question.cut).rules, list[HistoryEntry]()
        for _, at, kind, after, change, played, event in found[-limit:]:
            label = times.show(at := question.cut[0] if kind == "preview" else at, zone)
            if kind in ("period", "preview"):
                start = timeline.period_start((at, BEFORE) if kind == "period" else question.cut)
                label = words.period(start, at if kind == "period" else None, zone)
            entries.append(
                HistoryEntry(
                    at=question.time(at), label=label, kind=kind, change=change * model.SCALE, matches=played,
                    match=self._match_id(event) if kind == "match" else None, **dict(values(after, rules)),
                )
            )  # fmt: skip
        return entries

    def matches(
        self,
        *players: str,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
        since: Moment | None = None,
        limit: int | None = PAGE,
        offset: int = 0,
        all: bool = False,
    ) -> MatchList:
        """Matches, the latest first, that all of `players` were in. Voided and annulled ones are marked."""
        limit = page_size(None if all else limit, offset)
        with self._reading():
            question = self._question(pool, as_of, known_at, published)
            timeline, numbers = question.timeline, [question.people.who(player) for player in players]
            after = START if since is None else (times.instant(since, timeline.settings.zone), BEFORE)
            through = question.cut if question.dated or question.published else END
            page = list(islice(_latest_first(timeline, numbers, after, through, offset), limit + 1))
            names, rows = question.people.names(words.players_of(page)), list[MatchRow]()
            for match in page[:limit]:
                metadata = self._store.texts(match.event).get("metadata")
                fields = self._match_fields(question, match, names)
                rows.append(MatchRow(metadata=orjson.loads(metadata) if metadata else None, **fields))
            return MatchList(matches=rows, more=len(page) > limit, **self._context(question))

    def head_to_head(
        self,
        player: str,
        other: str,
        *,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
    ) -> HeadToHead:
        """How two players have done on opposite sides of the matches that count."""
        with self._reading():
            question = self._question(pool, as_of, known_at, published)
            pair = [question.people.who(name) for name in (player, other)]
            tally = np.zeros(3, np.int64)
            for chunk in question.timeline.matches(START, question.cut):
                met = with_all(chunk, pair)
                own, theirs = (met.player == number for number in pair)
                result = np.sign(met.rank[own] - met.rank[theirs])[met.side[own] != met.side[theirs]]
                tally += np.bincount(result + 1, minlength=3)
            wins, draws, losses = tally.tolist()
            names = question.people.names(pair)
            return HeadToHead(
                players=[who(names[number]) for number in pair], played=wins + draws + losses,
                wins=wins, draws=draws, losses=losses, **self._context(question),
            )  # fmt: skip

    def status(self, *, pool: str | None = None) -> Status:
        """What the ledger holds, and the present settings of each pool or of one."""
        with self._reading():
            projection = self._projection
            pools = projection.pools.values() if pool is None else [projection.pool(pool)]
            return Status(
                ledger=projection.created.id,
                format=self._store.value("PRAGMA user_version"),
                event=self._store.tip.number,
                players=projection.names.count() - len(projection.decisions().merged),
                pools=[self._pool_status(pool) for pool in pools],
            )

    def pools(self) -> list[str]:
        with self._reading():
            return list(self._projection.pools)

    def _pool_status(self, pool: Pool) -> PoolStatus:
        question, timeline = self._question(pool.name, None, None, None), pool.timeline
        closed = timeline.period_start(question.cut)

        def counted(after: Position) -> int:
            return sum(len(chunk) for chunk in timeline.matches(after))

        return PoolStatus(
            pool=pool.name,
            settings=timeline.settings_at(END),
            earlier_settings=len(timeline.eras) - 1,
            matches=counted(START),
            players=int(np.count_nonzero(pool.head().players["matches"])),
            pending=0 if timeline.live else counted((closed, CLOSE)),
            first_match=question.time(timeline.first_match[0]),
            last_match=question.time(timeline.last_match[0]),
            periods=int(timeline.closes.searchsorted(closed, "right")),
            closed=question.time(closed),
            closes=question.time(timeline.next_close(question.cut)),
        )


def with_all(chunk: Matches, players: Sequence[int]) -> Matches:
    for player in players:
        chunk = chunk.take(chunk.holding(chunk.player == player))
    return chunk


def _latest_first(
    timeline: Timeline, players: list[int], after: Position, through: Position, skip: int
) -> Iterator[Match]:
    struck = [timeline.current(event) for event in timeline.voided if not timeline.decisions.is_withdrawn(event)]
    voided = Matches.of(struck).in_order()
    for low, high in reversed(timeline.records.spans()):
        low, high = max(low, after), min(high, through)
        for chunk in reversed(list(spliced(timeline.versions(low, high), between(voided, low, high)))):
            chunk = with_all(timeline.unified(chunk), players)
            for stop in range(len(chunk) - skip, 0, -PAGE):
                yield from reversed(list(chunk.cut(max(stop - PAGE, 0), stop)))
            skip = max(skip - len(chunk), 0)


def _far_enough_back(question: Question, players: list[int], limit: int) -> Position:
    """A position after which each player has at least `limit` changes, so that older play is not traced."""
    timeline = question.timeline
    seen: dict[int, set[Any]] = {player: set() for player in players}
    if limit < UNLIMITED:
        for chunk in timeline.backwards(question.cut):
            for player in players:
                own = chunk.holding(chunk.player == player)
                changes = chunk.event[own] if timeline.live else timeline.closes.searchsorted(chunk.at[own], "right")
                seen[player].update(changes.tolist())
            if all(len(changes) >= limit for changes in seen.values()):
                first = int(chunk.at[0])
                return (first, BEFORE) if timeline.live else (timeline.period_start((first, LAST)), CLOSE)
    return START
