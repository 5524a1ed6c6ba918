"""Disputes, and likely duplicates."""

from collections.abc import Iterator

from ...projections.answers.disputes import Disputes, Duplicates
from ..output import showing, table, text
from ..wording import day, named


@text.register
def _(found: Disputes) -> Iterator[str]:
    rows = (
        [
            each.event,
            each.match.id,
            f"{day(each.match.at)}: {each.match.summary}",
            each.by,
            each.note,
            f"corrected in event {each.correction}" if each.correction else each.state,
            each.reason,
        ]
        for each in found.disputes
    )
    yield table([">Event", "Match", "Result", "By", "Note", "State", "Reason"], rows) or "No disputes."
    yield from showing(len(found.disputes), found.total)


@text.register
def _(found: Duplicates) -> Iterator[str]:
    rows = ([named(pair.duplicate), named(pair.of)] for pair in found.pairs)
    yield table(["Player", "May be"], rows) or "No names look like duplicates."
    if found.checked < found.players:
        yield f"Only the newest {found.checked:,} of {found.players:,} players were checked."
