"""The two sides of an import: a sheet's rows, and versions of the matches that the pool holds."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...ledger import events, times
from ...ledger.fingerprints import Pairing, Prints, id_digests, prints
from ...ledger.packed import Column, Match, Matches, distinct
from ..cache.amended import amended
from ..cache.pool import Pool
from ..history.decisions import Decisions, outside
from ..history.positions import BEFORE, LAST
from ..history.timeline import Timeline
from ..transaction import Reading
from .sources import originals

SUFFIX = "~"  # joins an id that was taken to a number that makes it free


@dataclass
class Rows:
    """A sheet's matches with the ledger's player numbers. The `event` of each is its line."""

    source: str
    matches: Matches
    ids: Sequence[str | None] | None
    metadata: list[str | None] | None
    tournaments: Sequence[str | None] | None  # by name
    metadata_keys: Sequence[str]  # the columns that were named as metadata
    span: tuple[int, int]  # of its rows, those that are not games too
    undated: bool
    further_days: int  # after its own, on which a row may have been played: a tournament's rounds may be undated
    whole: bool  # the file is all of one tournament
    complete: bool  # no row was left out as invalid

    def place(self, row: int) -> str:
        return f"{self.source}, line {self.matches.event[row]}"

    def prints(self, timeline: Timeline) -> Prints:
        ids = None if self.ids is None else id_digests(self.ids)
        return prints(timeline.corrections.unified(self.matches), timeline.zone, ids)


class Held:
    """Some matches, each by its main version and then by any others that it is also known by."""

    def __init__(
        self, tx: Reading, timeline: Timeline, main: Matches, others: Sequence[Match], ids: Sequence[str | None] | None
    ) -> None:
        """The matches' own ids are looked up only if there are `ids` to compare them with."""
        self.main, self.events = main, main.event
        order, extra = np.argsort(main.event), Matches.of(others)
        self.slots = np.concatenate([np.arange(len(main)), order[main.event[order].searchsorted(extra.event)]])
        self._generation = np.concatenate([np.zeros(len(main), int), _repeats_so_far(extra.event) + 1])
        self.standing = timeline.corrections.standing(main.event)
        versions = Matches.join([main, extra])
        digests = None if ids is None else _id_digests(tx, main.event, ids)[self.slots]
        self.prints = prints(timeline.corrections.unified(versions), timeline.zone, digests)

    def __len__(self) -> int:
        return len(self.main)

    def pairing(self, rows: int) -> Pairing:
        return Pairing(rows, self.slots, self._generation)


def _repeats_so_far(grouped: Column) -> Column:
    """For values that come in groups, each one's place in its group."""
    starts = np.flatnonzero(np.diff(grouped, prepend=-1))
    return np.arange(len(grouped)) - np.repeat(starts, np.diff(starts, append=len(grouped)))


def _id_digests(tx: Reading, matches: Column, given: Sequence[str | None]) -> Column:
    """Of the ids as a sheet gave them: without a suffix, unless it has that too, and none for a generated one."""
    ids: list[str | None] = tx.store.fields("id", matches.tolist())
    text = "\n".join(filter(None, ids))
    if SUFFIX not in text and events.GENERATED not in text:
        return id_digests(ids)
    own = set(given)
    return id_digests(each if each in own else _as_given(each or "") for each in ids)


def _as_given(match_id: str) -> str | None:
    return None if events.generated_number(match_id) is not None else re.sub(rf"{SUFFIX}\d+$", "", match_id)


class Holdings:
    """A pool's matches and how they have been corrected: by syncs, which speak for their sheets, or by hand."""

    def __init__(self, tx: Reading, pool: Pool, timeline: Timeline, decisions: Decisions) -> None:
        self._tx, self._pool, self.timeline = tx, pool, timeline
        rows = pool.records.match_corrections(decisions)
        synced = ~outside(pool.records.series.import_ranges(), rows["event"], times.FOREVER)
        self.removed = rows["match"][synced & (rows["voids"] == 1)]  # their rows went, so no sheet says them
        self.corrected_by_hand = rows["match"][~synced]
        self._amendments, self._synced = rows[rows["voids"] == 0], synced[rows["voids"] == 0]

    def as_said(self, matches: Column, ids: Sequence[str | None] | None) -> Held:
        """These matches as their sheet last said them, and also as they now stand."""
        first = self._first_versions(matches)
        said = self._versions(matches, self._amendments[self._synced])
        by_hand = self._versions(matches[np.isin(matches, self.corrected_by_hand)], self._amendments)
        main = _with_replacements(first, [versions[-1] for versions in said if versions[-1].fits()])
        return Held(self._tx, self.timeline, main, [versions[-1] for versions in by_hand], ids)

    def as_they_stand(self, matches: Column, ids: Sequence[str | None] | None) -> Held:
        """These matches as they now stand, and also by each thing that they have said."""
        histories = self._versions(matches, self._amendments)
        main = _with_replacements(self._first_versions(matches), [versions[-1] for versions in histories])
        earlier = [match for versions in histories for match in reversed(versions[:-1]) if match.fits()]
        return Held(self._tx, self.timeline, main, earlier, ids)

    def every_version(self, matches: Column) -> Matches:
        """All that these matches have ever said, undone or not."""
        rows = self._pool.records.series.match_corrections.rows
        histories = self._versions(matches, rows[rows["voids"] == 0])
        later = Matches.of([match for versions in histories for match in versions[1:] if match.fits()])
        return Matches.join([self._first_versions(matches), later])

    def near(self, first: int, last: int, keep: Callable[[Matches], Column] | None = None) -> Column:
        """The events, in order, of the matches that are or first were within two days of a span, unless removed."""
        after, through = (first - 2 * times.DAY, BEFORE), (last + 2 * times.DAY, LAST)
        moved = self.timeline.corrections.amended
        moved = moved.take((moved.at >= after[0]) & (moved.at <= through[0]))
        chunks = [*self.timeline.recorded.read(after, through), moved]
        found = distinct(np.concatenate([chunk.event[keep(chunk)] if keep else chunk.event for chunk in chunks]))
        return found[~np.isin(found, self.removed)].astype(np.int64)

    def _first_versions(self, matches: Column) -> Matches:
        first = originals(self._pool, matches)
        return first.retimed(self.timeline.scenario.day_zone.placed(first.at, first.day))

    def _versions(self, matches: Column, amendments: Column) -> list[list[Match]]:
        """For each of the matches that has any of these amendments, its versions from the first on."""
        by_match: dict[int, list[int]] = {}
        for number, match in amendments[np.isin(amendments["match"], matches)][["event", "match"]].tolist():
            by_match.setdefault(match, []).append(number)
        zone = self.timeline.scenario.day_zone
        return [list(map(zone.holding_one, amended(self._tx.log, match, own))) for match, own in by_match.items()]


def _with_replacements(matches: Matches, replacements: list[Match]) -> Matches:
    if not replacements:
        return matches
    new, order = Matches.of(replacements), np.argsort(matches.event)
    places = np.arange(len(matches))
    places[order[matches.event[order].searchsorted(new.event)]] = len(matches) + np.arange(len(new))
    return Matches.join([matches, new]).take(places)
