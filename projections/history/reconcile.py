"""Which rows of a sheet are new, which the pool already has, and which were edited or removed since."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import orjson

from ...ledger import events, times
from ...ledger.fingerprints import Pairing, Prints, id_digest, prints
from ...ledger.packed import Column, Match, Matches
from ...ledger.store import Store
from .positions import BEFORE
from .timeline import Timeline

SUFFIX = "~"  # joins an id that was taken to a number that makes it free
ANONYMOUS = "stdin"


@dataclass
class Rows:
    """A sheet's matches with the ledger's player numbers, and what is to become of each."""

    source: str
    matches: Matches
    ids: Sequence[str | None] | None
    new: Column  # a mask
    edited: list[tuple[int, int]] = field(default_factory=list[tuple[int, int]])  # row, and the match it was
    removed: list[int] = field(default_factory=list[int])
    voided: int = 0  # rows that are present, but do not count
    alike: int = 0  # new rows with the time and players of a held match that the sheet lacks

    def prints(self, timeline: Timeline) -> Prints:
        ids = None if self.ids is None else np.fromiter(map(id_digest, self.ids), np.uint64, len(self.matches))
        return prints(timeline.unified(self.matches), ids)


class Held:
    """Every version of the pool's matches from some time on, those that count first."""

    def __init__(self, store: Store, timeline: Timeline, since: int, given_ids: set[str] | None) -> None:
        decisions = timeline.decisions
        imports = [(event.first, number) for number, event in decisions.of(events.Imported, timeline.pool)]
        recorded = [m.take(decisions.counts(m.event)) for m in timeline.records.read((since, BEFORE))]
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
        ids = None if given_ids is None else self._ids(store, given_ids)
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


def reconcile(store: Store, timeline: Timeline, sheets: Sequence[Rows], *, append: bool) -> None:
    """Fill in what becomes of each sheet's rows. With `append`, whatever is not present is simply new."""
    sheets = [rows for rows in sheets if len(rows.matches)]
    if sheets and (timeline.records.chunks or len(timeline.records.tail)):
        with_ids = [rows.ids for rows in sheets if rows.ids is not None]
        given = {match_id for ids in with_ids for match_id in ids if match_id} if with_ids else None
        # A corrected date may lie well after the one it replaces, so the search starts a year early.
        held = Held(store, timeline, min(int(rows.matches.at.min()) for rows in sheets) - 400 * times.DAY, given)
        pairings = [Pairing(rows.prints(timeline), held.prints, held.slots, held.generation) for rows in sheets]
        for pairing in pairings:
            pairing.same()
        taken = np.logical_or.reduce([pairing.taken for pairing in pairings])
        for rows, pairing in zip(sheets, pairings, strict=True):
            _compare(timeline, held, rows, pairing, taken, append)
    _drop_overlap(timeline, sheets)


def _compare(timeline: Timeline, held: Held, rows: Rows, pairing: Pairing, taken: Column, append: bool) -> None:
    ours, theirs, partner = pairing.rows, held.prints, pairing.partner
    present = partner >= 0
    rows.voided = int(np.count_nonzero(~held.standing[partner[present]]))
    if not append:
        zone, at = timeline.settings.zone, held.matches.at
        days = [times.local(int(instant), zone).date() for instant in (rows.matches.at.min(), rows.matches.at.max())]
        start, end = times.instant(days[0], zone), times.until(days[1], zone)[0]
        covered = (at >= start) & (at < end)
        kin = _kin(held, rows.source, covered & (held.generation == 0), pairing.taken[held.slots])
        # A row that pairs only loosely, or with what it said before its last sync, has been edited too.
        was = partner[present]
        changed = np.zeros(len(partner), bool)
        changed[present] = kin[was] & (held.stale[was] | (ours.whole[present] != theirs.whole[was]))
        lost = kin & ~taken[held.slots]
        same_players = (ours.players + ours.ids, theirs.players + theirs.ids, ours.ids != 0, lost)
        pairing.by(*same_players)
        pairing.by(ours.ids, theirs.ids, ours.ids != 0, lost & covered)
        pairing.by(ours.players + ours.time, theirs.players + theirs.time, True, lost & held.standing)
        redated = lost & held.standing & (covered | ((at >= end) & present.any()))
        if any("timezone" in event.changes for _, event in timeline.decisions.of(events.Configured, timeline.pool)):
            redated |= lost & held.standing & (at >= start - times.DAY) & (at < end + times.DAY)  # read in the old zone
        pairing.by(ours.whole, theirs.whole, True, redated)
        changed |= (partner >= 0) & ~present
        changed[changed] = held.standing[partner[changed]]
        rows.edited = list(
            zip(np.flatnonzero(changed).tolist(), held.matches.event[partner[changed]].tolist(), strict=True)
        )
        taken |= pairing.taken
        gone = kin & covered & held.standing & ~taken[held.slots]
        # Where it stood in the sheet is what counts, not where an officer has since moved it.
        gone &= ~held.stale
        rows.removed = np.unique(held.matches.event[gone]).tolist()
        taken[held.slots[gone]] = True
    rows.new = partner < 0
    spare = held.standing & ~taken[held.slots]
    rows.alike = int(np.isin((ours.players + ours.time)[rows.new], (theirs.players + theirs.time)[spare]).sum())


def _kin(held: Held, source: str, covered: Column, found: Column) -> Column:
    """The matches that earlier imports of this sheet gave: by its name, or because it holds most of them."""
    size = len(held.sources) + 1
    total, shared = (np.bincount(held.source[mask] + 1, minlength=size) for mask in (covered, covered & found))
    kin = (shared >= 3) & (2 * shared > total)
    if source in held.sources and source != ANONYMOUS:
        kin[held.sources[source] + 1] = True
    kin[0] = False
    return kin[held.source + 1]


def _drop_overlap(timeline: Timeline, sheets: Sequence[Rows]) -> None:
    """Of several files in one import, a later one adds only what the earlier ones lack."""
    if len(sheets) < 2:
        return
    earlier = sheets[0].prints(timeline).take(sheets[0].new)
    for rows in sheets[1:]:
        own, slots = rows.prints(timeline).take(rows.new), np.arange(len(earlier.time))
        pairing = Pairing(own, earlier, slots, np.zeros_like(slots))
        pairing.same()
        rows.new[np.flatnonzero(rows.new)[pairing.partner >= 0]] = False
        earlier = Prints(*map(np.concatenate, zip(earlier, own.take(pairing.partner < 0), strict=True)))
