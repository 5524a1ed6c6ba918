"""The events, in words, filtered as an auditor would ask."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson

from ...ledger import events, times, zones
from ...ledger.errors import InvalidError
from ...ledger.events import Row
from ...ledger.packed import Match, Matches, players_of
from ...ledger.spelling import checked
from ...ledger.store import Filter
from ...ledger.times import Moment
from ..answers.audit import Log, LogEntry
from ..cache.pool import Pool
from ..history.decisions import Decisions
from ..people import who
from ..tournaments import spans
from ..transaction import Reading
from .lateness import Lateness
from .question import MAIN, KnownAt, Scope, ask
from .summaries import Background, summary


class Search(NamedTuple):
    player: str | None
    match: str | None
    types: Sequence[str]
    actor: str | None
    exceptions: bool
    after: int | None
    known_at: KnownAt
    published: Moment | None
    pool: str | None  # None for every pool
    typed: bool


def log(tx: Reading, search: Search, limit: int) -> Log:
    if unknown := set(search.types) - events.TYPES.keys():
        raise InvalidError(f"There is no event type {min(unknown)!r:.40}. The types are: {', '.join(events.TYPES)}.")
    first = search.pool or (MAIN if tx.projection.has_pool(MAIN) else tx.projection.pool_names()[0])
    known = ask(tx, Scope(first, known_at=search.known_at, published=search.published)).known
    picks: list[set[int]] = []
    if search.player is not None:
        player = tx.people(known).get(search.player, typed=search.typed)
        picks.append(about_player(tx, _pools(tx, search.pool), player, known))
    if search.match is not None:
        picks.append(_about_match(tx, tx.pool(first), search.match, known))
    if search.exceptions:
        picks.append(_exceptions(tx, _pools(tx, search.pool), known))
    wanted = Filter(
        after=min(int(search.after or 0), known),
        through=known,
        numbers=set[int].intersection(*picks) if picks else None,
        types=search.types,
        actor=None if search.actor is None else checked(search.actor, "actor"),
        pool=search.pool,
    )
    rows = tx.store.filtered(wanted, limit + 1, latest=search.after is None)
    return Log(events=entries(tx, sorted(rows[:limit]), known), more=len(rows) > limit)


def _pools(tx: Reading, name: str | None) -> list[Pool]:
    return [tx.pool(each) for each in (tx.projection.pool_names() if name is None else [name])]


def _with_undos(decisions: Decisions, numbers: set[int]) -> set[int]:
    for number, undo in decisions.recorded(events.Undone):
        if undo.event in numbers:
            numbers.add(number)
    return numbers


def _with_disputes(decisions: Decisions, numbers: set[int]) -> set[int]:
    numbers.update(number for number, event in decisions.recorded(events.Disputed) if event.match in numbers)
    return numbers | {number for number, event in decisions.recorded(events.Resolved) if event.dispute in numbers}


def _about_match(tx: Reading, pool: Pool, match: str, known: int) -> set[int]:
    number, rows = tx.get_match(pool, match, known), pool.records.series.match_corrections.rows
    numbers = {number, *rows["event"][rows["match"] == number].tolist()}
    return _with_undos(tx.decisions(known), _with_disputes(tx.decisions(known), numbers))


def about_player(tx: Reading, pools: Sequence[Pool], player: int, known: int = times.FOREVER) -> set[int]:
    """The events that name a player, under any of their numbers, and the corrections of their matches."""
    decisions = tx.decisions(known)
    aliases = decisions.aliases(player)
    numbers = {tx.names.event_of(alias) for alias in aliases}
    numbers.update(row[0] for row in (*tx.names.aliases(aliases), *tx.projection.members.history(aliases)))
    for row in tx.store.decisions_between(0, min(known, tx.store.tip.number)):
        event = row.parsed()
        if not set(event.named).isdisjoint(aliases):
            numbers.add(row.number)
            numbers.update([event.match] if isinstance(event, events.MatchCorrection) else [])
            numbers.update(event.matches if isinstance(event, events.Split) else [])
    for pool in pools:
        for chunk in pool.records.matches.read():
            numbers.update(chunk.event[chunk.holding(np.isin(chunk.player, aliases))].tolist())
        seeds, corrections = pool.records.series.seeds.rows, pool.records.series.match_corrections.rows
        numbers.update(seeds["event"][np.isin(seeds["player"], aliases)].tolist())
        numbers.update(corrections["event"][np.isin(corrections["match"], list(numbers))].tolist())
    return _with_undos(decisions, _with_disputes(decisions, numbers))


def _exceptions(tx: Reading, pools: Sequence[Pool], known: int) -> set[int]:
    numbers = {row.number for row in tx.store.decisions_between(0, known) if _is_exception(row)}
    for pool in pools:
        lateness, seeds = Lateness(tx, pool), pool.records.series.seeds.rows
        first_match = np.full(seeds["player"].max(initial=-1) + 1, np.iinfo(np.int32).max)
        for chunk in pool.records.matches.read():
            numbers.update(chunk.event[lateness.of(chunk.event, chunk.at, chunk.day)].tolist())
            seeded = chunk.player < len(first_match)
            np.minimum.at(first_match, chunk.player[seeded], chunk.per_seat(chunk.event)[seeded])
        numbers.update(seeds["event"][seeds["event"] > first_match[seeds["player"]]].tolist())
    return numbers


def _is_exception(row: Row) -> bool:
    """A correction of results, an erasure, a dispute, or a list that replaces another."""
    if row.type == events.Published.type:
        return "replaces" in orjson.loads(row.payload)
    kind = events.TYPES.get(row.type, events.Correction)
    routine = events.Imported | events.FieldsShown | events.CategoryDefined | events.Titled
    return issubclass(kind, events.Correction | events.Erased | events.Disputed) and not issubclass(kind, routine)


def entries(
    tx: Reading, rows: Sequence[Row], known: int = times.FOREVER, begun_by: int = times.FOREVER
) -> list[LogEntry]:
    """These events in words, as they read at a moment of knowledge. They name only tournaments `begun_by` a time."""
    store, decisions = tx.store, tx.decisions(known)
    parsed = {row.number: tx.log.parse(row) for row in rows}
    subjects = {n: _subject(tx, n, event) for n, event in parsed.items() if isinstance(event, events.MatchCorrection)}
    players = {player for event in parsed.values() for player in event.named} | players_of(subjects.values())
    names, late = tx.people(known).names(players), _late(tx, parsed)
    actors = {number: store.text(number, "actor") for number in {row.actor for row in rows}}
    found: list[LogEntry] = []
    for row in rows:
        event, subject, texts = parsed[row.number], subjects.get(row.number), store.texts(row.number)
        pool, zone = None, zones.UTC
        if isinstance(event, events.PoolEvent):
            pool, zone, day_zone = event.pool, decisions.zone(event.pool), decisions.day_zone(event.pool)
            event, subject = event.in_zone(day_zone), subject and day_zone.holding_one(subject)
        found.append(
            LogEntry(
                event=row.number,
                transaction=row.txn,
                recorded=times.to_datetime(row.recorded),
                type=row.type,
                pool=pool,
                summary=summary(
                    event, Background(names, zone, subject, texts, _tournaments(tx, event, known, begun_by))
                ),
                late=row.number in late,
                undone_by=decisions.undone.get(row.number),
                payload=_abridged(orjson.loads(row.payload)),
                players={number: who(names[number]) for number in event.named},
                hash=store.hash(row.number),
                actor=actors[row.actor],
                reason=texts.get("reason"),
                metadata=tx.metadata(row.number) if isinstance(event, events.Played) else None,
                sources=[text for field, text in texts.items() if field.startswith("source")],
            )
        )
    return found


def _tournaments(tx: Reading, event: events.AnyEvent, known: int, begun_by: int) -> dict[int, str]:
    """The names of those that an event is about."""
    if isinstance(event, events.Imported) and event.tournaments:
        later: list[int] = []
        if begun_by < times.FOREVER:
            pool = tx.pool(event.pool)
            rows = spans(pool, tx.timeline(pool, known), event.tournaments, voided=True)
            later = rows["tournament"][rows["first"] > begun_by].tolist()
        return tx.projection.tournaments.of(number for number in event.tournaments if number not in later)
    if isinstance(event, events.Withdrawn | events.Amended) and event.tournament:
        return tx.projection.tournaments.of([event.tournament])
    return {}


def _abridged(payload: dict[str, Any]) -> dict[str, Any]:
    """With the length of each long table in its place: a list's or a file's rows, or a zone's offsets."""
    tables = [
        name
        for name in ("rows", "offsets", "pools", "files", "matches", "tournaments")
        if type(payload.get(name)) in (list, dict)
    ]
    return payload | {name: len(payload[name]) for name in tables}


def _subject(tx: Reading, number: int, correction: events.MatchCorrection) -> Match:
    """The match that a correction is about, as it stood just before."""
    rows = tx.pool(correction.pool).records.series.match_corrections.rows
    match = tx.log.original(correction.match)
    for earlier in rows["event"][(rows["match"] == correction.match) & (rows["event"] < number)].tolist():
        event = tx.log.event(earlier)
        if isinstance(event, events.Amended | events.Split) and _was_in_force(tx, earlier, number - 1):
            match = event.applied(match)
    return match


def _was_in_force(tx: Reading, event: int, known: int) -> bool:
    # Every moment between two undos has the same ones in force, so those moments can share their Decisions.
    last_undo = max((number for number, _ in tx.log.of(events.Undone) if number <= known), default=0)
    return tx.decisions(last_undo).reversal(event) is None


def _late(tx: Reading, parsed: dict[int, events.AnyEvent]) -> set[int]:
    by_pool: dict[str, list[Match]] = {}
    for number, event in parsed.items():
        if isinstance(event, events.Played):
            by_pool.setdefault(event.pool, []).append(event.match(number))
    late: set[int] = set()
    for name, own in by_pool.items():
        matches = Matches.of(own)
        late.update(matches.event[Lateness(tx, tx.pool(name)).of(matches.event, matches.at, matches.day)].tolist())
    return late
