"""Adding tournaments, and withdrawing one."""

import numpy as np

from ...ledger import events, tournaments
from ...ledger.advice import Message, Remedy, call
from ...ledger.errors import ConflictError
from ...ledger.packed import Column
from ..cache.pool import Pool
from ..importing.editions import Editions
from ..tournaments import matches_of
from ..transaction import Reading, Writing


def number_for(tx: Writing, pool: Pool, name: str, at: int) -> int:
    """The tournament of a match that is entered by hand, added if it is new."""
    editions = Editions(tx, pool)
    number = editions.number(name.strip(), pool.timeline.zone.day(at))
    if refusal := withdrawals(tx, pool).get(number):
        raise ConflictError(refusal)
    return int(add_new(tx, pool, editions, np.array([number]), np.ones(1, bool))[0])


def add_new(tx: Writing, pool: Pool, editions: Editions, numbers: Column, needed: Column) -> Column:
    """Add the new tournaments of the `needed` matches. Returns each match's number, or 0 if it has none yet."""
    new: list[int] = np.unique(numbers[needed & (numbers < 0)])[::-1].tolist()
    final = np.zeros(len(editions.new) + 1, np.int32)
    if new:
        names = {tx.next_event() + place: editions.new[number] for place, number in enumerate(new)}
        payloads = [events.TournamentAdded(pool=pool.name).payload()] * len(new)
        tx.append_payloads(events.TournamentAdded.type, payloads, [{tournaments.TEXT: name} for name in names.values()])
        tx.projection.tournaments.add(names)
        final[np.negative(new)] = list(names)
    return np.where(numbers < 0, final[-np.minimum(numbers, 0)], numbers)


def withdrawals(tx: Reading, pool: Pool) -> dict[int, Message]:
    """For each tournament that is withdrawn, why it takes no more matches."""
    withdrawn = {event.tournament: number for number, event in tx.decisions().of(events.Withdrawn, pool.name)}
    return {
        tournament: Message(
            f"The tournament {name!r} was withdrawn by event {withdrawn[tournament]}.",
            Remedy("To bring it back, use ", call("undo", withdrawn[tournament]), "."),
        )
        for tournament, name in (tx.projection.tournaments.of(withdrawn) if withdrawn else {}).items()
    }


def withdrawal(tx: Writing, pool: Pool, number: int) -> events.Withdrawn:
    if refusal := withdrawals(tx, pool).get(number):
        raise ConflictError(refusal)
    chunks = matches_of(pool, pool.timeline, [number], voided=True)
    matches = sorted(event for chunk in chunks for event in chunk.event.tolist())
    return events.Withdrawn(pool=pool.name, tournament=number, matches=matches)
