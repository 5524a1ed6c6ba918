"""The two sides of an import: a sheet's rows, and the matches that the pool holds already."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import orjson

from ...ledger import events, times
from ...ledger.fingerprints import Prints, id_digest, prints
from ...ledger.packed import Column, Match, Matches
from ...ledger.store import Store
from .positions import BEFORE, LAST
from .timeline import Timeline

SUFFIX = "~"  # joins an id that was taken to a number that makes it free

_MISDATED = 800 * times.DAY  # how far from the rest a row's mistyped date is looked for


@dataclass
class Rows:
    """A sheet's matches with the ledger's player numbers, and what is to become of each."""

    source: str
    matches: Matches
    ids: Sequence[str | None] | None
    span: tuple[int, int]  # of its rows, those that are not games too
    undated: bool
    whole: bool  # no row was left out as invalid
    new: Column  # a mask
    edited: list[tuple[int, int]] = field(default_factory=list[tuple[int, int]])  # row, and the match it was
    removed: list[int] = field(default_factory=list[int])
    voided: int = 0  # rows that are present, but do not count
    same_day: int = 0  # rows that are present, with a time of day on one side only
    alike: int = 0  # new rows with the day and players of a held match that the sheet lacks

    def prints(self, timeline: Timeline) -> Prints:
        ids = None if self.ids is None else np.fromiter(map(id_digest, self.ids), np.uint64, len(self.matches))
        return prints(timeline.unified(self.matches), ids)


class Held:
    """Every version of the matches that these sheets may have given or may repeat, those that count first."""

    def __init__(self, store: Store, timeline: Timeline, sheets: Sequence[Rows]) -> None:
        decisions = timeline.decisions
        imports = [(event.first, number) for number, event in decisions.of(events.Imported, timeline.pool)]
        recorded = list(_within_reach(store, timeline, sheets))
        # An amended match is known by each thing it has said, but a sheet speaks for itself once synced.
        versions: dict[int, list[Match]] = {}
        synced: dict[int, int] = {}
        for number, amendment in decisions.of(events.Amended, timeline.pool):
            if not decisions.is_withdrawn(amendment.match):
                said = versions.setdefault(amendment.match, [timeline.original(amendment.match)])
                said.append(amendment.applied(said[-1]))
                if any(first <= number <= last for first, last in imports):
                    synced[amendment.match] = len(said) - 1
        plain = Matches.join(recorded)
        plain = plain.take(~np.isin(plain.event, list(versions))) if versions else plain
        extra = [
            (m, len(said) - 1 - i, i < synced.get(e, 0)) for e, said in versions.items() for i, m in enumerate(said)
        ]
        matches = Matches.join([plain, Matches.of([match for match, _, _ in extra])])
        generation = np.concatenate([np.zeros(len(plain), int), np.array([g for _, g, _ in extra], int)])
        stale = np.concatenate([np.zeros(len(plain), bool), np.array([s for _, _, s in extra], bool)])
        standing = ~np.isin(matches.event, list(timeline.voided))
        order = np.argsort(~standing, kind="stable")
        self.matches = matches if standing.all() else matches.take(order)
        self.generation, self.stale, self.standing = generation[order], stale[order], standing[order]
        self.slots = np.unique(self.matches.event, return_inverse=True)[1]
        self.sources: dict[str, int] = {}
        self.source = self._sources(store, imports)  # a value of `sources`, or -1
        with_ids = [rows.ids for rows in sheets if rows.ids is not None]
        ids = self._ids(store, {i for ids in with_ids for i in ids if i}) if with_ids and len(matches) else None
        self.prints = prints(timeline.unified(self.matches), ids)

    def _extract(self, store: Store, field: str, numbers: Column) -> list[str | int | None]:
        sql = """SELECT json_extract(payload, ?) FROM json_each(?) CROSS JOIN events WHERE number = value"""
        return [row[0] for row in store.conn.execute(sql, (f"$.{field}", orjson.dumps(numbers.tolist()).decode()))]

    def _sources(self, store: Store, imports: list[tuple[int, int]]) -> Column:
        event, source = self.matches.event, np.full(len(self.matches), -1)
        order = np.argsort(event)
        ordered = event[order]
        for first, last in imports:
            own = order[ordered.searchsorted(first) : ordered.searchsorted(last)]
            texts = store.texts(last) if len(own) else {}
            names = {int(f.removeprefix("source")): text for f, text in texts.items() if f.startswith("source")}
            files = np.zeros(len(own), int)
            if names.keys() - {0}:
                files = np.array([index or 0 for index in self._extract(store, "source", event[own])])
            for index in np.unique(files).tolist():
                name = names.get(index, f"\n{last} {index}")  # erased
                source[own[files == index]] = self.sources.setdefault(name, len(self.sources))
        return source

    def _ids(self, store: Store, given: set[str]) -> Column:
        def digest(match_id: str) -> int:
            if match_id in given:
                return id_digest(match_id)
            if events.generated_number(match_id) is not None:
                return 0
            return id_digest(re.sub(rf"{SUFFIX}\d+$", "", match_id))

        found = self._extract(store, "id", self.matches.event)
        return np.fromiter((digest(str(match_id)) for match_id in found), np.uint64, len(found))


def _within_reach(store: Store, timeline: Timeline, sheets: Sequence[Rows]) -> Iterator[Matches]:
    """The matches of the sheets' days and, further off, those of imports that may be earlier copies of them."""
    start, end = min(rows.span[0] for rows in sheets), max(rows.span[1] for rows in sheets)
    names, most = {rows.source for rows in sheets}, 2 * sum(len(rows.matches) for rows in sheets) + 100
    copies = [
        (event.first, number)
        for number, event in timeline.decisions.of(events.Imported, timeline.pool)
        if event.rows <= most or names.intersection(store.texts(number).values())
    ]
    edges = np.array(copies, np.int64).ravel()
    for chunk in timeline.records.read((start - _MISDATED, BEFORE), (end + _MISDATED, LAST)):
        near = (chunk.at >= start - 2 * times.DAY) & (chunk.at <= end + 2 * times.DAY)
        wanted = near | (edges.searchsorted(chunk.event, "right") % 2 == 1)
        yield chunk.take(wanted & timeline.decisions.counts(chunk.event))
