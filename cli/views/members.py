"""Members, their fields, and categories."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...projections.answers.members import Categories, Member, MemberFieldList, Members, MemberWritten
from ...projections.answers.ratings import Found
from ..output import records, showing, table, text
from ..wording import named
from .writes import headline


def _details(member: Member) -> Iterator[str]:
    yield named(member)
    facts = {"Further ids": ", ".join(member.aliases)} | member.fields
    yield from (f"  {name}: {value}" for name, value in facts.items() if value)


text.register(Member, _details)


@text.register
def _(member: MemberWritten) -> Iterator[str]:
    yield headline(member)
    yield from _details(member)


@text.register
def _(found: Members) -> Iterator[str]:
    fields = list(dict.fromkeys(field for member in found.members for field in member.fields))
    rows = (
        [m.name, None if m.player == m.name else m.player, ", ".join(m.aliases), *map(m.fields.get, fields)]
        for m in found.members
    )
    yield table(["Name", "Id", "Further ids", *(field.lstrip(">") for field in fields)], rows) or "No such members."
    yield from showing(len(found.members), found.total)


@text.register
def _(found: Found) -> Iterator[str]:
    yield table(["Name", "Id"], ([who.name, who.player] for who in found.players)) or "Nobody has that name."


@text.register
def _(found: MemberFieldList) -> Iterator[str]:
    rows = ([field.name, "public" if field.public else "private"] for field in found.fields)
    yield table(["Field", "Seen as"], rows) or "Members have no fields. Load them with members --file."


@text.register
def _(found: Categories) -> Iterator[str]:
    rows = ([category.name, ", ".join(category.where)] for category in found.categories)
    yield table(["Category", "Where"], rows) or "There is no category."


@records.register
def _(found: Members) -> Iterable[Any]:
    return ({"id": m.player, "name": m.name, "aliases": m.aliases} | m.fields for m in found.members)
