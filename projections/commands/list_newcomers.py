"""Keeping a list from bringing an erased person back. It has no matches to know them by, so the officer is asked."""

from collections.abc import Sequence

from ...ledger import times
from ...ledger.advice import Remedy, given
from ...ledger.errors import ConflictError
from ...ledger.names import Name
from ...ledger.readers.sheet import MemberList, Person, RatingList
from .. import words
from ..transaction import Reading
from .files import listed


def refuse_after_erasure(tx: Reading, listing: MemberList | RatingList, newcomers: Sequence[Person]) -> None:
    """Refuse a list's newcomers if somebody has been erased. An old copy of a list can turn up at any time."""
    erasure = max(tx.decisions().erased.values(), default=0)
    if not erasure or not newcomers:
        return
    day = times.to_datetime(tx.store.row(erasure).recorded).date()
    if isinstance(listing, RatingList):  # whoever played after the erasure is somebody else
        later = {row.person for row in listing.players if row.first_day and row.first_day > day}
        newcomers = [person for person in newcomers if person not in later]
    if names := [Name(person.key, person.name or person.key).in_full for person in newcomers]:
        raise ConflictError(
            f"Nothing was imported. Somebody was erased on {day}, and {listing.source} may still have them. "
            f"It would add {words.count(len(names), 'player')}:\n{listed(names, len(names))}",
            Remedy("Take anybody who was erased out of the file."),
            Remedy("If all of these are new, add ", given(allow_new=True), "."),
        )
