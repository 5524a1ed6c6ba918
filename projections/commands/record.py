"""Recording one match, once, and telling its players what it did."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...ledger import events, payloads, times
from ...ledger.advice import Remedy, call
from ...ledger.amendments import Who, with_parts
from ...ledger.entries import MatchEntry
from ...ledger.errors import ConflictError, InvalidError
from ...ledger.names import Name
from ...ledger.packed import NO_DAY, Match, Matches
from .. import words
from ..answers.writes import PlayerChange, Recorded, Written
from ..cache.pool import Pool
from ..cache.present import Present
from ..cache.snapshots import Reached
from ..core import Table
from ..core.model import Player
from ..history.replay import advance
from ..history.timeline import Timeline
from ..queries.moves import Moves, Ratings
from ..queries.question import cut_at
from ..queries.standings import standings_at, values
from ..transaction import Writing
from .closes import bring_closes, played
from .outcome import Impact, largest, written
from .players import announce, find_among, follow_names, person, seat, shares_among
from .tournaments import number_for


class Change(NamedTuple):
    before: list[Player]  # a match's players just before it
    after: list[Player]
    late: bool  # something that depends on it had been rated without it


def record(tx: Writing, entry: MatchEntry, *, typed: bool) -> Recorded:
    pool = tx.pool(entry.pool)
    if entry.id and (earlier := tx.find_match(pool, entry.id)):
        return _retry(tx, pool, entry, earlier, typed=typed)
    if entry.id and events.generated_number(entry.id) is not None:
        raise InvalidError(f"Ids such as {entry.id!r} are kept for generated ones. Choose another.")
    at, day = played(tx, pool, entry.at)
    impact = Impact(tx, [pool], sum(len(side.players) for side in entry.sides)) if tx.dry_run else None
    sides = seat(tx, entry, typed=typed)
    if entry.names and at >= pool.timeline.last_match[0]:  # a late result may well have an old name
        follow_names(tx, entry, sides)
    tournament = number_for(tx, pool, entry.tournament, at) if entry.tournament else 0
    bring_closes(tx, pool, at, at)
    scores = [side.score for side in entry.sides]
    match = Match(at, sides, entry.ranks(), scores, entry.favoured, tx.next_event(), day, tournament, entry.weight)
    match = _with_parts(tx, match._replace(games=entry.games), entry, tx.decisions().who, typed=typed)

    packed, metadata = Matches.of([match]), entry.metadata_text()
    texts = [{"metadata": metadata}] if metadata else ()
    tx.append_payloads(events.Played.type, payloads.encode(pool.name, packed, [entry.id]), texts)
    if entry.id:
        tx.projection.match_ids.add([(pool.name, entry.id, match.event)])
    change = _take_in(tx, pool, match, packed)
    match_id = entry.id or f"{events.GENERATED}{match.event}"
    return _answer(tx, pool, pool.timeline, match, match_id, change, written(tx, "", impact), typed=typed)


def _with_parts(tx: Writing, match: Match, entry: MatchEntry, who: Who, *, typed: bool) -> Match:
    if not (entry.left or entry.shares):
        return match
    left, shares = (
        find_among(tx, match.sides, entry.left, typed=typed),
        shares_among(tx, match.sides, entry.shares, typed=typed),
    )
    return with_parts(match, left, shares, who)


def _take_in(tx: Writing, pool: Pool, match: Match, packed: Matches) -> Change:
    """Nearly always nothing later depends on the match, and the table in memory simply takes it."""
    head, counted = pool.head(), pool.timeline.corrections.counted(packed)
    late = bool(len(counted)) and not pool.present.takes(counted)
    if len(counted) and not late:
        before = _previews(head, pool.timeline, match)
        tx.projection.appended(pool, packed)
        return Change(before, _previews(pool.head(), pool.timeline, match), late)
    tx.projection.appended(pool, packed)
    return _replayed(pool, pool.timeline, match, late=late)


def _replayed(pool: Pool, timeline: Timeline, match: Match, *, late: bool) -> Change:
    just_before = (match.at, match.event - 1)
    table = pool.table_at(timeline, just_before, own=True)
    before = _previews(table, timeline, match)
    advance(timeline, table, just_before, match.position)
    return Change(before, _previews(table, timeline, match), late)


def _was_late(tx: Writing, pool: Pool, match: Match) -> bool:
    earlier = tx.timeline(pool, match.event - 1)
    counted, head = earlier.corrections.counted(Matches.of([match])), pool.table_at(earlier, earlier.end)
    return bool(len(counted)) and not Present(earlier, Reached(head, earlier.end)).takes(counted)


def _add_moves(tx: Writing, pool: Pool, match: Match, outcome: Written) -> None:
    """Say who was moved by a late match."""
    timelines, people = [tx.timeline(pool, known) for known in (match.event - 1, match.event)], tx.people(match.event)
    before, after = (Ratings(standings_at(tx, pool, each, cut_at(each, None)), tx.names.count()) for each in timelines)
    moves = Moves(before, after, people.decisions.merged)
    outcome.moved, outcome.moves = moves.count, largest(tx, moves, people, pool)
    outcome.from_known = tx.store.row(match.event).txn - 1


def _notes(match: Match, timeline: Timeline, names: dict[int, Name], players: list[PlayerChange]) -> Iterator[str]:
    for annulment in timeline.corrections.annulments_in(match):
        what = "it does not count" if timeline.corrections.status(match) == "annulled" else "their side is left out"
        yield f"Event {annulment.event} annuls the matches of {names[annulment.player].name}, so {what}."
    first_alone = [side for side, rank in zip(match.sides, match.ranks, strict=True) if rank == min(match.ranks)]
    winners = {names[player].key for player in first_alone[0]} if len(first_alone) == 1 else set[str]()
    if not (match.left or timeline.live) and any(each.change < 0 for each in players if each.player in winners):
        yield (
            "A winner's preview fell. A period's matches are rated together, and each one makes the others count for "
            "less, so an expected win can be worth less than it takes off the earlier gains."
        )


def _previews(table: Table, timeline: Timeline, match: Match) -> list[Player]:
    setup = timeline.scenario.setup_at(match.position)
    return [table.preview(setup, timeline.corrections.who(player), match.at) for player in match.players]


def _retry(tx: Writing, pool: Pool, entry: MatchEntry, event: int, *, typed: bool) -> Recorded:
    """The first answer again, if the entry agrees with the match in all that it says."""
    known = tx.store.end_of_transaction(event)
    timeline = tx.timeline(pool, known)
    match = pool.original(timeline, event)
    if differing := _difference(tx, timeline, entry, match, typed=typed):
        said = words.result(match, tx.people().names(match.players))
        raise ConflictError(
            f"The id {entry.id!r} is taken by event {event} ({said}), which differs in its {differing}.",
            Remedy("Use another id, or change that match with ", call("amend"), "."),
        )
    change, outcome = (
        _replayed(pool, timeline, match, late=_was_late(tx, pool, match)),
        Written(event=known, summary=""),
    )
    answer = _answer(tx, pool, timeline, match, tx.match_id(event), change, outcome, typed=typed)
    answer.retry = True
    return answer


def _difference(tx: Writing, timeline: Timeline, entry: MatchEntry, match: Match, *, typed: bool) -> str | None:
    """The first thing that an entry says otherwise than a match, whatever the order of its sides."""
    people = tx.people()
    # Names count as they now stand, unless a merge has since made two of its players one.
    still_distinct = len(set(map(people.decisions.who, match.players))) == len(match.players)
    who = people.decisions.who if still_distinct else timeline.corrections.who
    places = {frozenset(map(who, side)): place for place, side in enumerate(match.sides)}
    found = [[people.find(person(key, None, typed=typed).key, typed=typed) for key in s.players] for s in entry.sides]
    order = [places.get(frozenset(-1 if player is None else who(player) for player in side), -1) for side in found]
    if sorted(order) != list(range(len(match.sides))) or sum(map(len, found)) != len(match.players):
        return "players"
    match = match.with_sides(order)
    if _dense(entry.ranks()) != _dense(match.ranks):
        return "result"
    if any(side.score not in (None, score) for side, score in zip(entry.sides, match.all_scores, strict=True)):
        return "scores"
    if entry.favoured not in (-1, match.favoured):
        return "advantage"
    if entry.tournament and match.tournament not in tx.projection.tournaments.called(entry.tournament):
        return "tournament"
    if entry.games and entry.games != list(match.games):
        return "games"
    if entry.weight != match.weight:
        return "weight"
    as_entered = _with_parts(tx, match._replace(left=(), shares={}), entry, who, typed=typed)
    if (set(as_entered.left), as_entered.shares) != (set(match.left), match.shares):
        return "leavers or shares"
    if entry.at not in (None, "now"):
        at, day = times.when(entry.at, timeline.zone)
        if at != match.at and (day == NO_DAY or day != match.day):
            return "time"
    return "metadata" if entry.metadata and not _same_metadata(tx, entry, match.event) else None


def _same_metadata(tx: Writing, entry: MatchEntry, event: int) -> bool:
    """Metadata that has been erased can contradict nothing."""
    erased = any((event, "metadata") in erasure.texts for _, erasure in tx.log.of(events.Erased))
    return erased or entry.metadata_text() == tx.store.text(event, "metadata")


def _dense(ranks: Sequence[int]) -> list[int]:
    places = {rank: place for place, rank in enumerate(sorted(set(ranks)))}
    return [places[rank] for rank in ranks]


def _answer(
    tx: Writing,
    pool: Pool,
    timeline: Timeline,
    match: Match,
    match_id: str,
    change: Change,
    outcome: Written,
    *,
    typed: bool,
) -> Recorded:
    match = timeline.corrections.unified(Matches.of([match]))[0] if timeline.corrections.merged else match
    names = tx.people(timeline.corrections.known).names(match.players)
    rules, zone = timeline.scenario.setup_at(match.position).rules, timeline.zone
    players: list[PlayerChange] = []
    for number, old, new in zip(match.players, change.before, change.after, strict=True):
        before, after, (key, name) = values(old, rules), values(new, rules), names[number]
        players.append(
            PlayerChange(player=key, name=name, before=before, after=after, change=after.rating - before.rating)
        )
    official = timeline.live or timeline.periods.end(match.at) is not None
    first_event = tx.store.entry if match.event >= tx.store.entry else tx.store.row(match.event).txn
    added = tx.names.added_by(match.players, first_event) if first_event < match.event else []
    outcome.summary = f"Match {match_id}, {words.dated_result(match, names, zone)}."
    outcome.new_players = announce(tx, added, typed=typed, beside=match.players)
    outcome.notes += _notes(match, timeline, names, players)
    if change.late and not tx.dry_run:
        _add_moves(tx, pool, match, outcome)
    return Recorded(
        id=match_id,
        pool=pool.name,
        at=zone.local(match.at),
        players=players,
        official=official,
        late=change.late,
        status=timeline.corrections.status(match),
        closes=None if official or timeline.calendar.manual else zone.local(timeline.calendar.end(match.at)),
        **vars(outcome),
    )
