"""A match whose id is on record already: a retry if it says the same, and otherwise a conflict."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ...ledger import events, times
from ...ledger.advice import Remedy, call
from ...ledger.amendments import Who
from ...ledger.entries import MatchEntry
from ...ledger.errors import ConflictError
from ...ledger.packed import NO_DAY, Match, Matches
from .. import words
from ..answers.writes import Recorded
from ..cache.pool import Pool
from ..cache.present import can_join
from ..cache.snapshots import Reached
from ..history.timeline import Timeline
from ..transaction import Writing
from .players import announce_added, person, with_leavers
from .record_answer import add_moves, answer, replayed

_NOBODY = -1


def retry(tx: Writing, pool: Pool, entry: MatchEntry, event: int, *, typed: bool) -> Recorded:
    """The first answer again, with the match's present status, if the entry agrees with it in all that it says."""
    known = tx.store.end_of_transaction(event)
    timeline = tx.timeline(pool, known)
    match = pool.original(timeline, event)
    if differing := _difference(tx, timeline, entry, match, typed=typed):
        said = words.result(match, tx.people().names(match.players))
        raise ConflictError(
            f"The id {entry.id!r} is taken by event {event} ({said}), which differs in its {differing}.",
            Remedy("Use another id, or change that match with ", call("amend"), "."),
        )
    change = replayed(pool, timeline, match, late=_was_late(tx, pool, match))
    recorded = answer(tx, pool, timeline, match, tx.match_id(event), change)
    recorded.event, recorded.retry = known, True
    recorded.new_players = announce_added(tx, timeline, match, tx.store.row(event).txn, typed=typed)
    if change.late and not tx.dry_run:
        add_moves(tx, pool, match, recorded)
    status = pool.timeline.corrections.status(pool.unified(pool.timeline, event))
    if status != recorded.status:
        recorded.status = status
        recorded.notes = [f"This match is now {status}. The ratings here are those of when it was recorded."]
    return recorded


def _was_late(tx: Writing, pool: Pool, match: Match) -> bool:
    earlier = tx.timeline(pool, match.event - 1)
    counted, head = earlier.corrections.counted(Matches.of([match])), pool.table_at(earlier, earlier.end)
    return not can_join(earlier, Reached(head, earlier.end), counted)


def _difference(tx: Writing, timeline: Timeline, entry: MatchEntry, match: Match, *, typed: bool) -> str | None:
    """The first thing that an entry says otherwise than a match, whatever the order of its sides."""
    people = tx.people()
    # Names count as they now stand, unless a merge has since made two of its players one.
    still_distinct = len(set(map(people.decisions.who, match.players))) == len(match.players)
    who = people.decisions.who if still_distinct else timeline.corrections.who
    order = _order_of_sides(tx, entry, match, who, typed=typed)
    if order is None:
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
    if people.decisions.erased.keys().isdisjoint(match.players):
        as_entered = with_leavers(tx, match._replace(left=(), shares={}), entry, who, typed=typed)
        if (set(as_entered.left), as_entered.shares) != (set(match.left), match.shares):
            return "leavers or shares"
    if entry.at not in (None, "now"):
        at, day = times.when(entry.at, timeline.zone)
        if at != match.at and (day == NO_DAY or day != match.day):
            return "time"
    return "metadata" if entry.metadata and not _same_metadata(tx, entry, match.event) else None


def _order_of_sides(tx: Writing, entry: MatchEntry, match: Match, who: Who, *, typed: bool) -> list[int] | None:
    """For each of an entry's sides, its place in a match. None unless the two have the same sides.

    An erased player's key is no longer known, so any key that was not known at the match may stand for it.
    """
    people, known = tx.people(), tx.names.count_by(match.event) if tx.decisions().erased else tx.names.count()

    def members(side: Iterable[int | None]) -> tuple[int, ...]:
        return tuple(sorted(_NOBODY if n is None or who(n) in people.decisions.erased else who(n) for n in side))

    def find(key: str) -> int | None:
        number = people.find(person(key, None, typed=typed).key, typed=typed)
        return number if number is not None and (number < known or who(number) in seated) else None

    seated = set(map(who, match.players))
    # Sides that cannot be told apart are paired off in finishing order.
    places = defaultdict[tuple[int, ...], list[int]](list)
    for place in sorted(range(len(match.sides)), key=match.ranks.__getitem__):
        places[members(match.sides[place])].append(place)
    order = [_NOBODY] * len(entry.sides)
    for index in sorted(range(len(entry.sides)), key=entry.ranks().__getitem__):
        if alike := places[members(map(find, entry.sides[index].players))]:
            order[index] = alike.pop(0)
    return order if sorted(order) == list(range(len(match.sides))) else None


def _same_metadata(tx: Writing, entry: MatchEntry, event: int) -> bool:
    """Metadata that has been erased can contradict nothing."""
    erased = any((event, "metadata") in erasure.texts for _, erasure in tx.log.of(events.Erased))
    return erased or entry.metadata_text() == tx.store.text(event, "metadata")


def _dense(ranks: Sequence[int]) -> list[int]:
    places = {rank: place for place, rank in enumerate(sorted(set(ranks)))}
    return [places[rank] for rank in ranks]
