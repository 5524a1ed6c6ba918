"""What each source said when it was last imported, and how it was read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import orjson

from ...ledger import events, times
from ...ledger.packed import Column, Matches
from ...ledger.readers.sheet import NAMELESS, STDIN
from ..answers.writes import Source, Sources
from ..cache.pool import Pool
from ..transaction import Reading

_COPIES_SOUGHT = 50  # among the latest imports


class File(NamedTuple):
    """One file of one import."""

    event: int
    place: int  # among its files, from 0


class Said(NamedTuple):
    """The matches that a source's rows were."""

    matches: Column  # their events, in the file's order
    borrowed: Column  # a mask of those that came from elsewhere, which it may amend but never voids
    copied: Column  # a mask of those that another copy of the same tournament gave

    @classmethod
    def of(cls, matches: Column, borrowed: Column | Sequence[int] = ()) -> "Said":
        return cls(matches, np.isin(matches, borrowed), np.zeros(len(matches), bool))

    def take(self, which: Column) -> "Said":
        return Said(self.matches[which], self.borrowed[which], self.copied[which])

    @classmethod
    def joined(cls, parts: "list[Said]") -> "Said":
        matches = np.concatenate([np.empty(0, np.int64), *(part.matches for part in parts)])
        owned = np.concatenate([matches[:0], *(part.matches[~part.borrowed] for part in parts)])
        copied = np.concatenate([matches[:0], *(part.matches[part.copied] for part in parts)])
        if len(parts) > 1:
            matches = matches[np.sort(np.unique(matches, return_index=True)[1])]
        return cls(matches, ~np.isin(matches, owned), np.isin(matches, copied))


def files_named(tx: Reading, pool: Pool, name: str) -> list[File]:
    """The imports in force of a source, oldest first."""
    return [] if name in NAMELESS else _by_name(tx, pool, name).get(name, [])


def _by_name(tx: Reading, pool: Pool, name: str | None = None) -> dict[str, list[File]]:
    """The imports in force of one source, or of all."""
    in_force = set(pool.records.imports(tx.decisions())["event"].tolist())
    found: dict[str, list[File]] = {}
    for event, place, own in tx.store.source_texts(name):
        if event in in_force:
            found.setdefault(own, []).append(File(event, place))
    return found


def last_reading(tx: Reading, pool: Pool, name: str) -> str | None:
    files = files_named(tx, pool, name)
    return _reading(tx, files[-1]) if files else None


def _reading(tx: Reading, file: File) -> str | None:
    return tx.store.text(file.event, f"reading{file.place}")


def last_said(tx: Reading, pool: Pool, files: list[File]) -> Said:
    """What the last import among these files said. Format 1 kept no such record, so there all of them count."""
    if not files or imported(tx, files[-1].event).files is None:
        said = Said.joined([_said(tx, pool, file) for file in files])
        rows = pool.records.match_corrections(tx.decisions())
        removed = rows["match"][(rows["voids"] == 1) & (imports_of(pool, rows["event"]) > 0)]
        return said.take(~np.isin(said.matches, removed))
    last = [_said(tx, pool, file) for file in files if file.event == files[-1].event]
    return Said.joined([*last, *_brought_back(tx, pool, files[-1])])


def said_by_copies(tx: Reading, pool: Pool, last: File, said: Said) -> Said:
    """What the latest file said that was taken for this source under another name, since its `last` import."""
    imports = pool.records.imports(tx.decisions())["event"]
    for number in imports[imports > last.event][::-1][:_COPIES_SOUGHT].tolist():
        for place in range(len(imported(tx, number).files or ())):
            theirs = _said(tx, pool, File(number, place))
            if np.isin(theirs.matches[~theirs.borrowed], said.matches[~said.borrowed]).any():
                return theirs
    return Said.joined([])


def _brought_back(tx: Reading, pool: Pool, last: File) -> list[Said]:
    """The matches whose rows a source had removed, and that an undo has restored since its last import."""
    if not any(number > last.event for number, _ in tx.log.of(events.Undone)):
        return []
    own = [event for event, _, _ in tx.store.source_texts(name_of(tx, last) or STDIN)]
    rows = pool.records.series.match_corrections.rows
    rows = rows[(rows["voids"] == 1) & np.isin(imports_of(pool, rows["event"]), own)]
    lapsed = ~tx.decisions().in_force(rows["event"]) & tx.decisions(last.event).in_force(rows["event"])
    return [Said.of(rows["match"][lapsed])]


def _said(tx: Reading, pool: Pool, file: File) -> Said:
    event = imported(tx, file.event)
    if event.files is None:
        matches = events_between(pool, event.first, file.event)
        return Said.of(matches[_file_indexes(tx, matches) == file.place])
    rows = event.files[file.place]
    return Said.of(_from_runs(pool, rows.said), _from_runs(pool, rows.borrowed or ""))


def imported(tx: Reading, number: int) -> events.Imported:
    event = tx.log.event(number)
    if not isinstance(event, events.Imported):
        raise events.unreadable(number, "the caches take it for an import")
    return event


def _file_indexes(tx: Reading, matches: Column) -> Column:
    """Which of its import's files gave each of these matches."""
    return np.array([index or 0 for index in tx.store.fields("source", matches.tolist())], np.int64)


def imports_of(pool: Pool, numbers: Column) -> Column:
    """The event of the import that each of these events is part of, or 0."""
    imports = pool.records.series.imports.rows
    following = imports["event"].searchsorted(numbers)
    inside = numbers >= np.append(imports["first"], times.FOREVER)[following]
    return np.where(inside, np.append(imports["event"], 0)[following], 0)


def files_of(tx: Reading, pool: Pool, matches: Column) -> list[File]:
    """The files that gave any of these matches."""
    imports = imports_of(pool, matches)
    pairs = zip(imports[imports > 0].tolist(), _file_indexes(tx, matches[imports > 0]).tolist(), strict=True)
    return sorted({File(event, index) for event, index in pairs})


def further_days(tx: Reading, pool: Pool, matches: Column) -> Column:
    """For each of these matches, as `Rows.further_days` was for the file that gave it."""
    imports, indexes, days = imports_of(pool, matches), _file_indexes(tx, matches), np.zeros(len(matches), np.int64)
    for file in files_of(tx, pool, matches):
        reading = orjson.loads(_reading(tx, file) or "{}")
        days[(imports == file.event) & (indexes == file.place)] = reading.get("tournament_days", 1) - 1
    return days


def name_of(tx: Reading, file: File) -> str | None:
    """None once it has been erased."""
    return tx.store.text(file.event, f"source{file.place}")


def sources(tx: Reading, pool_name: str) -> Sources:
    pool = tx.pool(pool_name)
    found: list[Source] = []
    for name, files in sorted(_by_name(tx, pool).items()):
        last, reading = files[-1], _reading(tx, files[-1])
        rows = imported(tx, last.event).files
        found.append(
            Source(
                name=name,
                event=last.event,
                imported=times.to_datetime(tx.store.row(last.event).recorded),
                imports=len(files),
                rows=rows[last.place].rows if rows else None,
                reading=orjson.loads(reading) if reading else None,
            )
        )
    return Sources(pool=pool.name, sources=found)


# Runs. "12-40" is every match of the pool from event 12 to event 40, and "40-12" the same backwards.


def events_between(pool: Pool, first: int, last: int) -> Column:
    """Of the pool's matches, in order."""
    chunks = pool.records.matches.recorded_between(first - 1, last)
    return np.sort(np.concatenate([chunk.event for chunk in chunks])).astype(np.int64)


def as_runs(pool: Pool, matches: Column) -> str:
    if not len(matches):
        return ""
    places = events_between(pool, int(matches.min()), int(matches.max())).searchsorted(matches)
    breaks = np.flatnonzero(np.abs(np.diff(places)) != 1)
    firsts, lasts = matches[np.append(0, breaks + 1)].tolist(), matches[np.append(breaks, -1)].tolist()
    return " ".join(
        str(first) if first == last else f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True)
    )


def _from_runs(pool: Pool, runs: str) -> Column:
    if not runs:
        return np.empty(0, np.int64)
    ends = np.array(
        [(first, last or first) for first, _, last in (run.partition("-") for run in runs.split())], np.int64
    )
    known = events_between(pool, int(ends.min()), int(ends.max()))
    first, last = known.searchsorted(ends).T
    lengths = np.abs(last - first) + 1
    steps = np.arange(int(lengths.sum())) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return known[np.repeat(first, lengths) + steps * np.repeat(np.sign(last - first), lengths)]


def originals(pool: Pool, matches: Column) -> Matches:
    """These matches as first recorded, in this order."""
    if not len(matches):
        return Matches.of([])
    chunks = pool.records.matches.recorded_between(int(matches.min()) - 1, int(matches.max()))
    found = Matches.join(list(chunks))
    order = np.argsort(found.event)
    return found.take(order[found.event[order].searchsorted(matches)])
