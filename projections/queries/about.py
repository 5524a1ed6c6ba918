"""Which events are about a player or a match, and which of them an auditor asks for."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import orjson

from ...ledger import events, times
from ...ledger.events import Row
from ...ledger.packed import Match
from ...ledger.spelling import checked
from ..cache.pool import Pool
from ..history.decisions import Decisions
from ..history.timeline import Timeline
from ..transaction import Reading
from .lateness import Lateness


def _with_disputes_and_undos(decisions: Decisions, numbers: set[int]) -> set[int]:
    numbers.update(number for number, event in decisions.recorded(events.Disputed) if event.match in numbers)
    numbers.update(number for number, event in decisions.recorded(events.Resolved) if event.dispute in numbers)
    return decisions.with_undos(numbers)


def match_event(tx: Reading, pool: Pool, match: str, known: int) -> int:
    """That of the match with this id or, failing that, of the last one that had it until its import was undone."""
    moments = [known, *(last for _, last in reversed(tx.decisions(known).undone_imports))]
    found = (tx.find_match(pool, checked(match, "match id"), moment) for moment in moments)
    return next(filter(None, found), None) or tx.get_match(pool, match, known)


def about_match(tx: Reading, pool: Pool, match: str, known: int) -> set[int]:
    number, rows = match_event(tx, pool, match, known), pool.records.series.match_corrections.rows
    numbers = {number, *rows["event"][rows["match"] == number].tolist()}
    return _with_disputes_and_undos(tx.decisions(known), numbers)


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
            if isinstance(event, events.MatchCorrection):
                numbers.add(event.match)
            elif isinstance(event, events.Split):
                numbers.update(event.matches)
    for pool in pools:
        for chunk in pool.records.matches.read():
            numbers.update(chunk.event[chunk.holding(np.isin(chunk.player, aliases))].tolist())
        seeds, corrections = pool.records.series.seeds.rows, pool.records.series.match_corrections.rows
        numbers.update(seeds["event"][np.isin(seeds["player"], aliases)].tolist())
        numbers.update(corrections["event"][np.isin(corrections["match"], list(numbers))].tolist())
    return _with_disputes_and_undos(decisions, numbers)


def struck(timeline: Timeline, player: int) -> dict[int, list[Match]]:
    """For each annulment of somebody else, the player's matches that it takes a side out of."""
    corrections, found = timeline.corrections, defaultdict[int, list[Match]](list)
    others = [annulment.player for annulment in corrections.annulments if annulment.player != player]
    if not others:
        return {}
    for chunk in timeline.versions():
        own = corrections.unified(chunk).having([player])
        for match in own.take(own.holding(np.isin(own.player, others))):
            for annulment in corrections.annulments_in(match):
                if annulment.player != player:
                    found[annulment.event].append(match)
    return dict(found)


def undone_imports(decisions: Decisions, numbers: set[int]) -> set[int]:
    """The undos that keep any of these events out, as part of an import."""
    return {
        decisions.undone[last] for first, last in decisions.undone_imports if not numbers.isdisjoint(range(first, last))
    }


def corrections(tx: Reading, pools: Sequence[Pool], known: int) -> set[int]:
    """With changes of settings, disputes, and seeds that were given after a player's first match."""
    numbers = {row.number for row in tx.store.decisions_between(0, known) if _is_exception(row)}
    for pool in pools:
        seeds = pool.records.series.seeds.rows
        if not len(seeds):
            continue
        first_match = np.full(seeds["player"].max(initial=-1) + 1, np.iinfo(np.int32).max)
        for chunk in pool.records.matches.read():
            seeded = chunk.player < len(first_match)
            np.minimum.at(first_match, chunk.player[seeded], chunk.per_seat(chunk.event)[seeded])
        numbers.update(seeds["event"][seeds["event"] > first_match[seeds["player"]]].tolist())
    return numbers


def late_matches(tx: Reading, pools: Sequence[Pool]) -> set[int]:
    numbers: set[int] = set()
    for pool in pools:
        lateness = Lateness(tx, pool)
        for chunk in pool.records.matches.read():
            numbers.update(chunk.event[lateness.of(chunk.event, chunk.at, chunk.day)].tolist())
    return numbers


def _is_exception(row: Row) -> bool:
    """A correction of results, an erasure, a dispute, or a list that replaces another."""
    if row.type == events.Published.type:
        return "replaces" in orjson.loads(row.payload)
    kind = events.TYPES.get(row.type, events.Correction)
    routine = events.Imported | events.FieldsShown | events.CategoryDefined | events.Titled
    return issubclass(kind, events.Correction | events.Erased | events.Disputed) and not issubclass(kind, routine)
