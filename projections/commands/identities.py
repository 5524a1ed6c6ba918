"""Corrections of who a player is: merging two, and renaming one."""

import numpy as np

from ...ledger import events, spelling
from ...ledger.advice import Message, Remedy, call, given
from ...ledger.errors import ConflictError, InvalidError
from ...ledger.packed import Column
from .. import words
from ..answers.writes import Written
from ..cache.pool import Pool
from ..history.positions import Position
from ..importing import sources
from ..importing.copies import first_copy
from ..transaction import Writing
from .checks import append_checked
from .corrections import corrected, void_event
from .outcome import Impact, required_reason, written
from .players import append_rename


def merge(
    tx: Writing, duplicate: str, into: str, reason: str, *, typed: bool, void_shared: bool, rematches: bool
) -> Written:
    """The event names the players who were named, and not those into whom they may have been merged."""
    people, who = tx.people(), tx.decisions().who
    event = events.Merged(player=people.get(duplicate, typed=typed), into=people.get(into, typed=typed))
    if who(event.player) == who(event.into):
        raise InvalidError(f"{duplicate!r} and {into!r} are already the same player.")
    pools = tx.projection.pools_concerned(event)
    impact = Impact(tx, pools)
    notes: list[str] = []
    played = {pool: _matches_of(pool, who(event.player), who(event.into)) for pool in pools}
    for pool, (ours, theirs) in played.items():
        notes += _void_shared(tx, pool, ours[np.isin(ours, theirs)].tolist(), reason, allowed=void_shared)
        notes += _drop_visitors_seed(tx, pool, event, reason)
    number = append_checked(tx, pools, event, reason)
    if not rematches:
        for pool, (ours, theirs) in played.items():
            _refuse_copies(tx, pool, ours[~np.isin(ours, theirs)], theirs[~np.isin(theirs, ours)])
    hiding = [pool.name for pool in pools if tx.decisions().who(event.into) in pool.timeline.scenario.hidden]
    see = Remedy("See ", call("log", types=["hide"]), ".")
    notes += (Message(f"The merged player is hidden in {name!r}.", see) for name in hiding)
    notes += (
        Message(
            f"Event {ban.event} annuls matches in {pool.name!r}, and now covers those of both accounts.",
            Remedy("To lift it, use ", call("undo", ban.event), "."),
        )
        for pool in pools
        for ban in pool.timeline.corrections.annulments
        if ban.player == tx.decisions().who(event.into)
    )
    return corrected(tx, number, impact, notes)


def _matches_of(pool: Pool, *players: int) -> list[Column]:
    """For each player, the events of their matches that count."""
    found = {player: [np.empty(0, np.int64)] for player in players}
    for chunk in pool.timeline.matches():
        for player, parts in found.items():
            parts.append(chunk.event[chunk.holding(chunk.player == player)])
    return list(map(np.concatenate, found.values()))


def _void_shared(tx: Writing, pool: Pool, shared: list[int], reason: str, *, allowed: bool) -> list[str]:
    """Void the matches that both players were in, since nobody can be in a match twice. Returns a note on that."""
    if not shared:
        return []
    ids = words.some([repr(tx.match_id(match)) for match in shared[: words.MOST_NAMED]], total=len(shared))
    which = f"{'match' if len(shared) == 1 else 'matches'} {ids} of the pool {pool.name!r}"
    if not allowed:
        remedy = Remedy("Add ", given(void_shared=True), " to void those as well, or amend them first.")
        raise ConflictError(f"One player would be twice in {which}.", remedy)
    first, voids = tx.next_event(), [void_event(tx, pool, match).payload() for match in shared]
    tx.append_payloads(events.Voided.type, voids, [{"reason": required_reason(reason)}] * len(voids))
    tx.projection.catch_up()
    return [f"Voided {which}, from event {first} on. Undoing the merge leaves those voided."]


def _drop_visitors_seed(tx: Writing, pool: Pool, merge: events.Merged, reason: str) -> list[str]:
    """A rating from a tournament's file is for one who has none here, and that has turned out to be untrue."""
    decisions, rows = tx.decisions(), pool.timeline.scenario.seeds
    one, other = map(decisions.who, merge.named)
    seeded: dict[int, int] = dict(rows[np.isin(rows["player"], (one, other))][["player", "event"]].tolist())
    seeds = {player: tx.log.event(number) for player, number in seeded.items()}
    visitors = [player for player, seed in seeds.items() if isinstance(seed, events.Seeded) and seed.listed is False]

    def first_match(player: int) -> Position:
        return pool.records.matches.first_of(decisions.aliases(player))

    for visitor in visitors:
        member = other if visitor == one else one
        if (member in seeds and member not in visitors) or first_match(member) < first_match(visitor):
            undo = tx.append(events.Undone(event=seeded[visitor]), reason=required_reason(reason))
            return [f"They had a rating already, so event {undo} undid the one that they were given as a visitor."]
    if len(seeds) == 2:
        later = max(seeded[one], seeded[other])
        return [f"Both were seeded in the pool {pool.name!r}. The later seed holds, which is event {later}."]
    return []


def _refuse_copies(tx: Writing, pool: Pool, ours: Column, theirs: Column) -> None:
    if copies := first_copy(tx, pool, ours, theirs):
        ids = " and ".join(repr(tx.match_id(match)) for match in copies)
        imports = sources.imports_of(pool, np.array(copies))
        if imports.all():
            mend = Remedy("If so, ", call("undo", int(imports.max())), ", merge, and import those results again.")
        else:  # the imported one stays, since its source would otherwise miss it
            by_hand = tx.match_id(copies[int(imports.argmin())])
            mend = Remedy("If so, ", call("void", by_hand, pool=pool.name), " and merge again.")
        raise ConflictError(
            f"Matches {ids} would say the same, and look like one match that was entered under both names.",
            mend,
            Remedy("If they are two matches, add ", given(rematches=True), "."),
        )


def rename(tx: Writing, player: str, name: str, reason: str, *, typed: bool) -> Written:
    people, name = tx.people(), spelling.checked(name.strip())
    named, form = people.get(player, typed=typed), spelling.fold(name)
    person = people.decisions.who(named)
    if person in people.decisions.erased:
        raise InvalidError("An erased player cannot be given a name.")
    others = [each.key for each in tx.names.spelled(form) if people.decisions.who(each.player) != person]
    if key := next((key for key in others if spelling.fold(key) == form), None):
        remedy = Remedy("If they are the same person, use ", call("merge"), ".")
        raise ConflictError(f"{key!r} is another player.", remedy)
    old = people.name(person).name
    event = events.Renamed(player=named, merged_into=None if person == named else person)
    append_rename(tx, event, name, required_reason(reason))
    return written(tx, f"Renamed {old} to {name}.")
