"""The events, in words, filtered as an auditor would ask."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson

from ...ledger import events, times, zones
from ...ledger.errors import InvalidError
from ...ledger.events import Row
from ...ledger.packed import Match, Matches, distinct, players_of
from ...ledger.spelling import checked
from ...ledger.store import Filter
from ...ledger.times import Moment
from ..answers.audit import Log, LogEntry
from ..cache.amended import amended
from ..cache.pool import Pool
from ..history.decisions import EventRange
from ..people import who
from ..tournaments import spans
from ..transaction import Reading
from . import about
from .knowledge import KnownAt
from .lateness import Lateness
from .question import MAIN, Scope, ask
from .references import Sentence, marked_names
from .summaries import Background, summary

_AT_ONCE = 5000  # event numbers in one query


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
    before: int | None = None
    brief: bool = False  # an import is one entry, without the events that it is made of


def log(tx: Reading, search: Search, limit: int) -> Log:
    if unknown := set(search.types) - events.TYPES.keys():
        raise InvalidError(f"There is no event type {min(unknown)!r:.40}. The types are: {', '.join(events.TYPES)}.")
    first = search.pool or (MAIN if tx.projection.has_pool(MAIN) else tx.projection.pool_names()[0])
    known = ask(tx, Scope(first, known_at=search.known_at, published=search.published)).known
    picks: list[set[int]] = []
    if search.player is not None:
        player = tx.people(known).get(search.player, typed=search.typed)
        picks.append(_touching(tx, _pools(tx, search.pool), player, known))
    if search.match is not None:
        picks.append(about.about_match(tx, tx.pool(first), search.match, known))
    if search.exceptions:
        pools = _pools(tx, search.pool)
        picks.append(about.corrections(tx, pools, known) | about.late_matches(tx, pools))
    wanted = Filter(
        after=min(int(search.after or 0), known),
        through=known if search.before is None else max(min(int(search.before) - 1, known), 0),
        numbers=set[int].intersection(*picks) if picks else None,
        types=search.types,
        actor=None if search.actor is None else checked(search.actor, "actor"),
        pool=search.pool,
    )
    imports = dict(tx.decisions(known).recorded(events.Imported)) if search.brief else {}
    rows, latest = list[Row](), search.after is None
    for part in _parts(wanted, [(event.first, number) for number, event in imports.items()], latest=latest):
        rows += tx.store.filtered(part, limit + 1 - len(rows), latest=latest)
        if len(rows) > limit:
            break
    found = entries(tx, sorted(rows[:limit]), known)
    for entry in found:
        if entry.event in imports:
            entry.late = _has_late_matches(tx, entry.event, imports[entry.event])
    return Log(events=found, more=len(rows) > limit)


def _pools(tx: Reading, name: str | None) -> list[Pool]:
    return [tx.pool(each) for each in (tx.projection.pool_names() if name is None else [name])]


def _touching(tx: Reading, pools: Sequence[Pool], player: int, known: int) -> set[int]:
    """The events about a player, and whatever else took matches of theirs out."""
    decisions, own = tx.decisions(known), about.about_player(tx, pools, player, known)
    timelines = (tx.timeline(pool, known) for pool in pools if decisions.opening(pool.name))
    annulments = {event for timeline in timelines for event in about.struck(timeline, decisions.who(player))}
    return own | decisions.with_undos(annulments) | about.undone_imports(decisions, own)


def _parts(wanted: Filter, imports: list[EventRange], *, latest: bool) -> Iterator[Filter]:
    """Filters that together let the same events through, but for those within `imports`, starting from one end."""
    if wanted.numbers is None:
        edges = [0, *(edge for first, last in imports for edge in (first - 1, last - 1)), wanted.through]
        gaps = list(zip(edges[::2], edges[1::2], strict=True))
        for after, through in reversed(gaps) if latest else gaps:
            yield wanted._replace(after=max(after, wanted.after), through=min(through, wanted.through))
        return
    numbers = np.sort(np.fromiter(wanted.numbers, np.int64))
    for first, last in imports:  # an import stands for its events
        numbers[slice(*numbers.searchsorted([first, last]))] = last
    numbers = distinct(numbers[(numbers > wanted.after) & (numbers <= wanted.through)])[:: -1 if latest else 1]
    for start in range(0, len(numbers), _AT_ONCE):
        yield wanted._replace(numbers=numbers[start : start + _AT_ONCE].tolist())


def _has_late_matches(tx: Reading, number: int, event: events.Imported) -> bool:
    pool = tx.pool(event.pool)
    lateness, chunks = Lateness(tx, pool), pool.records.matches.recorded_between(event.first - 1, number)
    return any(lateness.of(chunk.event, chunk.at, chunk.day).any() for chunk in chunks if len(chunk))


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
    undone = {n: tx.log.reversed_by(event)[0] for n, event in parsed.items() if isinstance(event, events.Undone)}
    originals = entries(tx, [store.row(n) for n in set(undone.values())], known, begun_by) if undone else []
    by_event, linked = {entry.event: entry for entry in originals}, marked_names(names)
    found: list[LogEntry] = []
    for row in rows:
        event, subject, texts = parsed[row.number], subjects.get(row.number), store.texts(row.number)
        pool, zone = None, zones.UTC
        if isinstance(event, events.PoolEvent):
            pool, zone, day_zone = event.pool, decisions.zone(event.pool), decisions.day_zone(event.pool)
            event, subject = event.in_zone(day_zone), subject and day_zone.holding_one(subject)
        background = Background(
            linked,
            zone,
            subject,
            texts,
            _tournaments(tx, event, known, begun_by),
            by_event.get(undone.get(row.number, 0)),
            _reverses(tx, event),
        )
        found.append(
            LogEntry(
                event=row.number,
                transaction=row.txn,
                recorded=times.to_datetime(row.recorded),
                type=row.type,
                pool=pool,
                summary=Sentence(summary(event, background)),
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


def _reverses(tx: Reading, event: events.AnyEvent) -> bool:
    """An undo reverses the event at the end of its chain, unless it undoes one that did."""
    return isinstance(event, events.Undone) and not _reverses(tx, tx.log.event(event.event))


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
    earlier = rows["event"][(rows["match"] == correction.match) & (rows["event"] < number) & (rows["voids"] == 0)]
    in_force = [each for each in earlier.tolist() if _was_in_force(tx, each, number - 1)]
    return amended(tx.log, correction.match, in_force)[-1]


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
