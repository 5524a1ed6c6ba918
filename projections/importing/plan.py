"""What is to become of each row of a sheet, and of the matches that it no longer has."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ...ledger.packed import Column, Match
from .held import Rows

Alike = Literal["same", "different"]


class Edit(NamedTuple):
    row: int
    said: Match  # what its match was when the sheet last said it


@dataclass
class Plan:
    rows: Rows
    matches: Column  # for each row, the event of the match that it is, or 0 if it is new
    borrowed: Column  # a mask of the rows whose matches came from elsewhere
    edited: list[Edit] = field(default_factory=list[Edit])  # to be amended
    replaced: list[Edit] = field(default_factory=list[Edit])  # to be voided and entered afresh
    removed: list[int] = field(default_factory=list[int])
    unclear: list[Edit] = field(default_factory=list[Edit])  # rows that may or may not be a match from elsewhere
    unread: list[int] = field(default_factory=list[int])  # lost matches that an invalid row may be
    dropped: int = 0  # older rows that the sheet no longer carries, whose matches stay
    lacking: int = 0  # matches of one of its tournaments that an earlier copy had, and that stay
    beyond: int = 0  # likewise, where the sheet may be a mere part of the other, so that a sync leaves them too
    voided: int = 0  # rows that are present, but do not count
    rematches: int = 0  # new rows with the day and players of a match from elsewhere
    reordered: int = 0  # rows whose order differs from that of their matches, where that changes ratings
    other_metadata: list[int] = field(default_factory=list[int])  # rows whose metadata has changed, and is not taken

    def entered(self) -> Column:
        """The mask of the rows that are new or edited."""
        entered = self.matches == 0
        entered[[edit.row for edit in self.edited]] = True
        return entered
