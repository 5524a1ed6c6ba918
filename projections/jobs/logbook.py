"""The events, in words, filtered as an auditor would ask."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson

from ...ledger import events, times, zones
from ...ledger.errors import InvalidError
from ...ledger.events import BULK, DECISIONS, Row
from ...ledger.packed import Column, Match
from ...ledger.spelling import checked
from ...ledger.times import Moment
from ..answers.audit import Log, LogEntry
from ..history.pool import Pool
from . import words
from .base import MAIN, KnownAt
from .listing import PAGE, page_size
from .questions import Questions, who
from .summaries import named, summary

_ROUTINE = (events.Created, events.PoolOpened, events.Imported, events.Published)


class Logbook(Questions):
    def log(
        self,
        *,
        player: str | None = None,
        match: str | None = None,
        types: Sequence[str] = (),
        actor: str | None = None,
        exceptions: bool = False,
        after: int | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str | None = None,
        limit: int | None = PAGE,
        all: bool = False,
    ) -> Log:
        """Events in order: the latest ones, or with `after` those that follow that event.

        `exceptions` keeps what an auditor asks for: late entries, corrections and changes of settings.
        """
        limit = page_size(None if all else limit, after or 0)
        for kind in set(types) - events.TYPES.keys():
            raise InvalidError(f"There is no event type {kind!r:.40}. The types are: {', '.join(events.TYPES)}.")
        with self._reading():
            projection = self._projection
            pools = list(projection.pools.values()) if pool is None else [projection.pool(pool)]
            first = pool or (MAIN if MAIN in projection.pools else pools[0].name)
            known = (
                self._question(first, None, known_at, published).known
                if (known_at, published) != (None, None)
                else self._store.tip.number
            )
            picks = [
                *([self._about_player(pools, player)] if player is not None else []),
                *([self._about_match(projection.pool(first), match)] if match is not None else []),
                *([self._exceptions(pools)] if exceptions else []),
            ]
            where, values = ["number > ?", "number <= ?"], list[Any]([min(int(after or 0), known), known])
            if picks:
                where.append("number IN (SELECT value FROM json_each(?))")
                values.append(orjson.dumps(list(set[int].intersection(*picks))).decode())
            if types:
                where.append(f"type IN ({', '.join('?' * len(types))})")
                values += types
                if not set(types) & set(BULK):
                    where.append(DECISIONS)
            if actor is not None:
                where.append("actor IN (SELECT event FROM texts WHERE field = 'actor' AND text = ?)")
                values.append(checked(actor, "actor"))
            if pool is not None:
                where.append("coalesce(json_extract(payload, '$.pool'), ?) = ?")
                values += pool, pool
            order = "DESC" if after is None else "ASC"
            rows = list(self._store.rows(f"{' AND '.join(where)} ORDER BY number {order} LIMIT ?", *values, limit + 1))
            return Log(
                events=self._log_entries(sorted(rows[:limit], key=lambda row: row.number)), more=len(rows) > limit
            )

    def _with_undos(self, numbers: set[int]) -> set[int]:
        for number, event in self._projection.recorded.items():
            if isinstance(event, events.Undone) and event.event in numbers:
                numbers.add(number)
        return numbers

    def _about_match(self, pool: Pool, match: str) -> set[int]:
        number = self._existing_match(pool, match)
        return self._with_undos({number, *self._projection.decisions().corrections.get(number, ())})

    def _about_player(self, pools: Sequence[Pool], player: str) -> set[int]:
        aliases = self._projection.decisions().aliases(self._people.get(player))
        numbers = {self._store.value("SELECT event FROM players WHERE number = ?", alias) for alias in aliases}
        for pool in pools:
            for chunk in pool.records.read():
                numbers.update(chunk.event[chunk.holding(np.isin(chunk.player, aliases))].tolist())
            seeds = pool.records.seeds.rows
            numbers.update(seeds["event"][np.isin(seeds["player"], aliases)].tolist())
        for number, event in self._projection.recorded.items():
            if isinstance(event, events.MatchCorrection) and (
                event.match in numbers or set(named(event)) & set(aliases)
            ):
                numbers |= {number, event.match}
            elif set(named(event)) & set(aliases):
                numbers.add(number)
        return self._with_undos(numbers)

    def _exceptions(self, pools: Sequence[Pool]) -> set[int]:
        numbers = {n for n, event in self._projection.recorded.items() if not isinstance(event, _ROUTINE)}
        for pool in pools:
            late, seeds = Lateness(pool), pool.records.seeds.rows
            first_match = np.full(seeds["player"].max(initial=-1) + 1, np.iinfo(np.int32).max)
            for chunk in pool.records.read():
                numbers.update(chunk.event[late.of(chunk.at, chunk.event)].tolist())
                seeded = chunk.player < len(first_match)
                np.minimum.at(first_match, chunk.player[seeded], chunk.per_seat(chunk.event)[seeded])
            numbers.update(seeds["event"][seeds["event"] > first_match[seeds["player"]]].tolist())
        return numbers

    def _subject(self, number: int, event: events.Event) -> Match | None:
        """The match that a correction is about, as it stood just before."""
        if not isinstance(event, events.MatchCorrection):
            return None
        match = self._projection.original(event.match)
        if len(self._projection.decisions().corrections.get(event.match, ())) > 1:
            for _, earlier in self._projection.decisions(number - 1).of(events.Amended):
                match = earlier.applied(match) if earlier.match == event.match else match
        return match

    def _log_entries(self, rows: Sequence[Row]) -> list[LogEntry]:
        store, projection = self._store, self._projection
        parsed = [row.parsed() for row in rows]
        subjects = [self._subject(row.number, event) for row, event in zip(rows, parsed, strict=True)]
        players = {n for e in parsed for n in named(e)} | words.players_of(m for m in subjects if m)
        names = self._people.names(players)
        actors = {number: store.texts(number).get("actor") for number in {row.actor for row in rows}}
        lateness = {
            name: Lateness(projection.pool(name)) for name in {e.pool for e in parsed if isinstance(e, events.Played)}
        }
        entries: list[LogEntry] = []
        for row, event, subject in zip(rows, parsed, subjects, strict=True):
            pool = event.pool if isinstance(event, events.PoolEvent) else None
            zone = projection.pool(pool).timeline.settings.zone if pool else zones.UTC
            texts = store.texts(row.number)
            payload = orjson.loads(row.payload)
            if isinstance(event, events.Listed):
                payload["rows"] = len(event.rows)
            entries.append(
                LogEntry(
                    event=row.number,
                    transaction=row.txn,
                    recorded=times.to_datetime(row.recorded),
                    type=row.type,
                    pool=pool,
                    summary=summary(event, subject, names, zone, texts),
                    late=isinstance(event, events.Played) and bool(lateness[event.pool].of(event.at, row.number)),
                    undone_by=projection.decisions().undone.get(row.number),
                    payload=payload,
                    players={number: who(names[number]) for number in named(event)},
                    hash=store.value("SELECT lower(hex(hash)) FROM events WHERE number = ?", row.number),
                    actor=actors[row.actor],
                    reason=texts.get("reason"),
                    metadata=orjson.loads(texts["metadata"]) if "metadata" in texts else None,
                    sources=[text for field, text in texts.items() if field.startswith("source")],
                )
            )
        return entries


class Lateness:
    """A match is late if a close after its time was recorded before it."""

    def __init__(self, pool: Pool) -> None:
        closes = pool.timeline.close_rows
        self._events = closes["event"]
        self._closed = np.maximum.accumulate(np.concatenate([[times.NEVER], closes["at"]]))

    def of(self, at: Any, event: Any) -> Column:
        return at < self._closed[self._events.searchsorted(event)]
