"""A match's metadata cannot be amended, so an import says where its rows now have other metadata."""

from collections.abc import Iterator, Sequence
from functools import cache

import orjson

from ...ledger.advice import Message, Remedy, call
from .. import words
from ..transaction import Reading
from .plan import Plan


def metadata_notes(tx: Reading, plan: Plan, keys: Sequence[str]) -> Iterator[str]:
    """For the columns that were named as metadata. Ask before the plan's new rows are entered."""
    given = plan.rows.metadata or [None] * len(plan.matches)

    @cache
    def values(text: str | None) -> list[object]:
        return list(map(orjson.loads(text or "{}").get, keys))

    held = [(row, event) for row, event in enumerate(plan.matches.tolist()) if event] if keys else []
    if differing := [row for row, event in held if values(given[row]) != values(tx.store.text(event, "metadata"))]:
        yield Message(
            f"The metadata of {words.count(len(differing), 'row')} was not taken, first at "
            f"{plan.rows.place(differing[0])}. A match keeps the metadata that it was entered with.",
            Remedy("To replace it, ", call("undo"), " the import that entered the match, and import again."),
        )
