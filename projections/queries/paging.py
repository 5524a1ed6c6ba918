"""Which part of a long answer is wanted."""

from typing import NamedTuple

from ...ledger.errors import InvalidError

PAGE = 50
UNLIMITED = 2**40  # a page size that SQLite and slices can still take


class Page(NamedTuple):
    limit: int = UNLIMITED
    offset: int = 0

    @property
    def end(self) -> int:
        return self.offset + self.limit


def page(limit: int | None, offset: int = 0, all: bool = False) -> Page:
    """`all`, or no `limit`, asks for the whole answer."""
    if offset < 0 or (limit is not None and limit < 1 and not all):
        raise InvalidError("The limit must be at least 1, and the offset at least 0.")
    return Page(UNLIMITED if all or limit is None else min(int(limit), UNLIMITED), offset)
