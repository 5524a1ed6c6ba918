"""What an import says of its plans: the refusals that stop it, and the notes that go with it."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...ledger.advice import Message, Remedy, call, given
from ...ledger.errors import ConflictError
from ...ledger.packed import Column, Match, distinct, players_of
from ...ledger.readers.sheet import GAME_FORMATS, Sheet
from .. import words
from ..cache.pool import Pool
from ..importing import sources
from ..importing.editions import Editions
from ..importing.identity import clashes
from ..importing.order import only_order
from ..importing.plan import Alike, Plan
from ..transaction import Writing
from .files import LISTED, listed
from .players import Roster
from .tournaments import withdrawals


def check_names(tx: Writing, roster: Roster, sheet: Sheet, numbers: Column, plan: Plan) -> list[str]:
    """Notes on the ids that new and edited rows give another name. Chess players keep theirs, so there it is a slip."""
    named = np.array([bool(person.name) for person in sheet.people], bool)
    if not named.any():
        return []
    lines, matches = plan.rows.matches.event[plan.entered()], sheet.matches
    seats = matches.per_seat(np.isin(matches.event, lines)) & named[matches.player]
    players = {place: int(numbers[place]) for place in distinct(matches.player[seats]).tolist()}
    found = list(clashes(tx, sheet.people, players, roster.names(players.values())))
    if not found:
        return []
    slips = [clash for clash in found if clash.is_anothers or sheet.reading.format in GAME_FORMATS]
    if not slips:
        some = words.some([f"{c.key} is {c.in_file!r} and {c.known_as!r}" for c in found], "; ")
        return [f"{sheet.source} gives {words.count(len(found), 'id')} another name. The id decides: {some}."]
    told = [
        f"{sheet.source}, line {matches.per_seat(matches.event)[seats & (matches.player == c.person)][0]}: "
        f"{c.in_file!r} has the id {c.key}, which is that of {c.known_as!r}"
        for c in slips[:LISTED]
    ]
    raise ConflictError(
        f"{words.count(len(slips), 'player')} may have somebody else's id, so nothing was imported:\n"
        + listed(told, len(slips)),
        Remedy("Correct the id in those rows."),
        Remedy("If it is one person, first use ", call("rename", slips[0].key, slips[0].in_file), "."),
    )


def joined_notes(plan: Plan, editions: Editions) -> Iterator[str]:
    """Say so where a file's first rows of a tournament go into one that ended, or began, on other days."""
    numbers, new = plan.rows.matches.tournament, plan.matches == 0
    joining = new & np.isin(numbers, list(editions.extended)) & ~np.isin(numbers, numbers[~new])
    if names := editions.names(numbers[joining]):
        spans = {n: dict.fromkeys(str(np.datetime64(day, "D")) for day in editions.extended[n]) for n in names}
        some = words.some([f"{name} of {' to '.join(spans[number])}" for number, name in names.items()])
        remedy = Remedy("If it is another, undo this and name it with ", given(tournament=...), ".")
        yield Message(f"{plan.rows.source} adds to an earlier tournament: {some}.", remedy)


def metadata_notes(plan: Plan, *, sync: bool) -> Iterator[str]:
    if rows := plan.other_metadata:
        cause = f"The metadata of {words.count(len(rows), 'row')} was not taken, first at {plan.rows.place(rows[0])}."
        if sync:
            yield f"{cause} A match that was corrected, disputed or entered from elsewhere keeps its own."
        else:
            yield Message(cause, Remedy("To update their metadata, add ", given(sync=True), "."))


def described(pool: Pool, roster: Roster, matches: Sequence[Match]) -> list[str]:
    names = roster.names(players_of(matches))
    return [words.dated_result(match, names, pool.timeline.zone) for match in matches]


def refuse_edits(pool: Pool, roster: Roster, plan: Plan, alike: Alike | None) -> None:
    rows, lines = plan.rows, list[str]()
    edits = sorted(edit for edit in [*plan.edited, *plan.replaced] if not (alike == "same" and plan.borrowed[edit.row]))
    for row, said in edits[:LISTED]:
        was, new = described(pool, roster, [said, rows.matches[row]])
        change = f"{new} has {_unseen_change(said, rows.matches[row])}" if was == new else f"was {was}; is now {new}"
        lines.append(f"{rows.place(row)}: {change}")
    gone = [pool.current(pool.timeline, event) for event in plan.removed[:LISTED]]
    lines += (f"{rows.source}: no longer has {was}" for was in described(pool, roster, gone))
    if total := len(edits) + len(plan.removed):
        cause = f"{words.count(total, 'row')} of an earlier import changed or went, so nothing was imported:"
        raise ConflictError(
            f"{cause}\n{listed(lines, total)}",
            Remedy("Add ", given(sync=True), " to amend and void those matches."),
            Remedy("If it holds only new matches each time, add ", given(append=True), " to keep the old."),
            Remedy("If this is another source of the same name, give it a ", given(source=...), "."),
        )


def _unseen_change(said: Match, row: Match) -> str:
    """What differs between two matches that are described in the same words."""

    def favoured(match: Match) -> set[int]:
        return set(match.sides[match.favoured]) if match.favoured >= 0 else set()

    if said.tournament != row.tournament:
        return "another tournament"
    return "another side with the advantage" if favoured(said) != favoured(row) else "another id"


def refuse_withdrawn(tx: Writing, pool: Pool, plan: Plan) -> None:
    withdrawn, rows = withdrawals(tx, pool), plan.rows
    if len(new := np.flatnonzero((plan.matches == 0) & np.isin(rows.matches.tournament, list(withdrawn)))):
        raise ConflictError(withdrawn[int(rows.matches.tournament[new[0]])].at(rows.place(int(new[0]))))


def refuse_unclear(tx: Writing, pool: Pool, roster: Roster, plan: Plan) -> None:
    if not plan.unclear:
        return
    rows, lines = plan.rows, list[str]()
    for row, held in sorted(plan.unclear)[:LISTED]:
        ours, theirs = described(pool, roster, [rows.matches[row], held])
        files = sources.files_of(tx, pool, np.array([held.event]))
        origin = f", from {name}" if files and (name := sources.name_of(tx, files[0])) else ""
        lines.append(f"{rows.place(row)}: {ours}\n    match {tx.match_id(held.event)}{origin}: {theirs}")
    cause = f"{words.count(len(plan.unclear), 'row')} may or may not be in the ledger already, so nothing was imported:"
    raise ConflictError(
        f"{cause}\n{listed(lines, len(plan.unclear))}",
        Remedy("If they are different matches, add ", given(alike="different"), "."),
        Remedy("If they are the same, add ", given(alike="same"), ", and each match will say what its row says."),
    )


def order_notes(pool: Pool, plans: Sequence[Plan]) -> Iterator[str]:
    for rows in (plan.rows for plan in plans if only_order(pool.timeline, plan.rows.matches)):
        yield (
            f"All {len(rows.matches):,} rows of {rows.source} have one date and time, so the order of the rows "
            "decides the ratings. Check that it is the order in which they happened."
        )


def plan_notes(plans: Sequence[Plan]) -> Iterator[str]:
    def rows(counts: Sequence[int], noun: str = "row") -> str | None:
        return words.count(sum(counts), noun) if sum(counts) else None

    if some := rows([plan.voided for plan in plans]):
        yield f"{some} stayed voided. To bring one back, undo its void."
    if some := rows([plan.rematches for plan in plans], "new row"):
        yield f"{some} had the day and players of a match from elsewhere, and went in as a rematch."
    if some := rows([int(plan.borrowed.sum()) for plan in plans]):
        yield f"{some} had been recorded by hand or imported from another source, and went in only once."
    if some := rows([plan.dropped for plan in plans], "match"):
        yield f"The oldest rows have gone from the source, but their {some} will stay. To take one out, void it."
    if some := rows([len(plan.replaced) for plan in plans], "match"):
        yield f"{some} had to be voided and entered again, since an id, metadata or the order of play had changed."
    if some := rows([plan.lacking for plan in plans], "match"):
        cause = f"An earlier copy of this tournament had {some} more, which will stay."
        yield Message(cause, Remedy("To void them, add ", given(sync=True), "."))
    if some := rows([plan.beyond for plan in plans], "match"):
        yield f"Another copy of this sheet or tournament had {some} more, which will stay. To take one out, void it."
    if any(not plan.rows.complete for plan in plans):
        yield "With invalid rows left out, no match was taken to have been removed from its source."
    if some := rows([plan.reordered for plan in plans]):
        cause = f"{some} of one date now stand in another order than their matches, and the order changes ratings."
        yield Message(cause, Remedy("To follow the rows' order, add ", given(sync=True), "."))
