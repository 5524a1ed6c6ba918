"""Writing an import: its matches in time order among their closes, then its corrections, then itself."""

from collections.abc import Sequence
from itertools import pairwise, repeat

import numpy as np

from ...ledger import events, payloads
from ...ledger.packed import Column, Matches
from ...ledger.readers.sheet import Sheet
from ..history.holdings import SUFFIX, Rows
from ..history.pool import Pool
from . import words
from .entering import Entering

_SLICE = 20_000


class Appending(Entering):
    def _write_import(
        self, pool: Pool, sheets: Sequence[Sheet], found: Sequence[Rows], reason: str | None
    ) -> list[str]:
        store, timeline = self._store, pool.timeline
        first_event = max(store.entry, *(n + 1 for n, _ in timeline.decisions.of(events.PoolOpened, pool.name)))
        edited = [(rows.matches[row], event) for rows in found for row, event in rows.edited]
        matches = Matches.join([rows.matches for rows in found])
        order = np.flatnonzero(np.concatenate([rows.new for rows in found]))
        order = order[np.argsort(matches.at[order], kind="stable")]
        played = [
            *matches.at[order[:1]].tolist(),
            *matches.at[order[-1:]].tolist(),
            *(m.at for m, _ in edited),
        ]
        closed, due = None, list[int]()
        if played:
            closed = self._ended(timeline, max(played))
            due = timeline.missing_closes(min(store.present, max(closed or max(played), timeline.latest)), min(played))
        sizes = [len(rows.matches) for rows in found]
        ids, suffixed = self._free_ids(
            pool, _joined([rows.ids for rows in found], sizes), order, several=len(found) > 1
        )
        metadata = _joined([sheet.metadata for sheet in sheets], sizes)
        for start in range(0, len(order), _SLICE):
            picked = order[start : start + _SLICE]
            sources = np.cumsum(sizes).searchsorted(picked, "right").tolist() if len(found) > 1 else None
            due = self._append_slice(
                pool, matches.take(picked), pick(ids, picked), pick(metadata, picked), sources, due
            )
            self.progress("Recording", start + len(picked), len(order))
        self._append_closes(pool, timeline.calendar.name, due)
        for match, event in edited:
            changes = {
                "sides": match.sides,
                "ranks": match.ranks,
                "scores": match.scores,
                "advantage": match.favoured + 1,
            }
            amendment = events.Amended.model_validate(
                self._about(pool, event) | changes | {"at": match.at, "closed": self._ended(timeline, match.at)}
            )
            store.append(amendment, reason=reason or "The row was edited in its file.")
        for event in (event for rows in found for event in rows.removed):
            store.append(
                events.Voided(**self._about(pool, event)),
                reason=reason or "The row was removed from its file.",
            )
        names = {f"source{index}": rows.source for index, rows in enumerate(found)}
        self._append(
            events.Imported(pool=pool.name, first=first_event, rows=len(order), closed=closed),
            reason=reason,
            **names,
        )
        return [f"{words.count(suffixed, 'id')} got a suffix such as {SUFFIX}2, being taken."] if suffixed else []

    def _free_ids(
        self, pool: Pool, ids: Sequence[str | None] | None, order: Column, *, several: bool
    ) -> tuple[Sequence[str | None] | None, int]:
        """The ids, with a suffix on each that another match has, and how many needed one."""
        index, decisions = self._projection.names, self._projection.decisions()
        if ids is None or not (several or index.has_ids(pool.name)):
            return ids, 0
        free, taken = list(ids), set[str]()
        rows, attempt = [row for row in order.tolist() if free[row]], 1
        while rows:
            wanted = [str(free[row]) for row in rows]
            taken.update(
                i for i, event in index.events_with_ids(pool.name, wanted) if not decisions.is_withdrawn(event)
            )
            clashing: list[int] = []
            for row, match_id in zip(rows, wanted, strict=True):
                if match_id in taken:
                    free[row] = f"{ids[row]}{SUFFIX}{attempt + 1}"
                    clashing.append(row)
                taken.add(match_id)
            rows, attempt = clashing, attempt + 1
        return free, sum(given != kept for given, kept in zip(ids, free, strict=True))

    def _append_slice(
        self,
        pool: Pool,
        matches: Matches,
        ids: Sequence[str | None] | None,
        metadata: Sequence[str | None] | None,
        sources: list[int] | None,
        due: list[int],
    ) -> list[int]:
        """Append sorted matches, each after the closes that precede it. Returns the closes still due."""
        store, calendar = self._store, pool.timeline.calendar.name
        closes_before = np.array(due, np.int64).searchsorted(matches.at, "right")
        matches.event[:] = store.tip.number + 1 + np.arange(len(matches)) + closes_before
        encoded = payloads.encode(pool.name, matches, ids, sources)
        edges = [0, *(np.flatnonzero(np.diff(closes_before)) + 1).tolist(), len(matches)]
        done = 0
        for start, stop in pairwise(edges):
            self._append_closes(pool, calendar, due[done : (done := int(closes_before[start]))])
            texts = [{"metadata": text} if text else None for text in metadata[start:stop]] if metadata else ()
            store.append_all(events.Played.type, encoded[start:stop], texts)
        if ids:
            self._projection.names.add_new_ids(pool.name, dict(zip(ids, matches.event.tolist(), strict=True)))
        self._projection.appended(pool, matches)
        return due[done:]


def pick(items: Sequence[str | None] | None, positions: Column) -> list[str | None] | None:
    return None if items is None else [items[position] for position in positions.tolist()]


def _joined(parts: Sequence[Sequence[str | None] | None], sizes: Sequence[int]) -> Sequence[str | None] | None:
    if len(parts) == 1 or all(part is None for part in parts):
        return parts[0]
    return [
        item for part, size in zip(parts, sizes, strict=True) for item in (repeat(None, size) if part is None else part)
    ]
