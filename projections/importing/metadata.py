"""A match's metadata cannot be amended, so a row whose metadata has changed is entered afresh."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import orjson

from ...ledger import events
from ...ledger.packed import Column
from ..transaction import Reading
from .held import Rows
from .plan import Plan


def with_other_metadata(tx: Reading, rows: Rows, matches: Column) -> Column:
    """The mask of the rows that differ from their `matches` in a column that was named as metadata."""
    differing = np.zeros(len(matches), bool)
    if not rows.metadata_keys:
        return differing

    @cache
    def values(text: str | None) -> list[object]:
        return list(map(orjson.loads(text or "{}").get, rows.metadata_keys))

    given: Sequence[str | None] = rows.metadata or [None] * len(matches)
    erased = _with_erased_metadata(tx)
    for row, event in enumerate(matches.tolist()):
        if event and event not in erased:
            differing[row] = values(given[row]) != values(tx.store.text(event, "metadata"))
    return differing


def keep_erased_out(tx: Reading, plan: Plan) -> None:
    """A match that is entered afresh has only what an erasure left of its metadata."""
    erased = _with_erased_metadata(tx)
    for row, said in plan.replaced:
        if plan.rows.metadata and said.event in erased:
            left = tx.metadata(said.event)
            plan.rows.metadata[row] = orjson.dumps(left).decode() if left else None


def _with_erased_metadata(tx: Reading) -> set[int]:
    erasures = (erasure for _, erasure in tx.log.of(events.Erased))
    return {event for erasure in erasures for event, field in erasure.texts if field == "metadata"}
