"""The latest versions of a pool's amended matches, so that opening a ledger need not read each amendment.

A version is found by a digest of the amendments that made it, so a stored one can never be out of date.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...ledger import events
from ...ledger.errors import ConflictError
from ...ledger.fingerprints import mix
from ...ledger.packed import Column, Match, Matches
from ..history.event_log import EventLog
from .matches import given_columns, packed, unpacked
from .parts import Parts


class AmendedMatches:
    def __init__(self, parts: Parts, log: EventLog) -> None:
        self._parts, self._log = parts, log

    @cached_property
    def stored(self) -> tuple[Column, Matches]:
        """Digests, and the version for each."""
        for part, (count, seats, columns) in self._parts.listed("amended"):
            data = self._parts.read(part)
            return np.frombuffer(data, np.uint64, count), unpacked(data[8 * count :], count, seats, columns)
        return np.empty(0, np.uint64), Matches.of([])

    @cached_property
    def _known(self) -> tuple[Column, Matches]:
        return self.stored

    def versions(self, amendments: Column) -> tuple[Column, Matches]:
        """A digest and a version for each match that these rows of amendments are about, by match."""
        if not len(amendments):
            return np.empty(0, np.uint64), Matches.of([])
        rows = amendments[np.argsort(amendments["match"], kind="stable")]
        starts = np.flatnonzero(np.diff(rows["match"], prepend=0))
        digests = np.add.reduceat(mix(rows["event"] << 32 | rows["match"]), starts)
        known, versions = self._known
        if np.array_equal(digests, known):
            return digests, versions
        unknown = ~np.isin(digests, known)
        if unknown.any():
            stops = np.append(starts[1:], len(rows))
            spans = zip(starts[unknown].tolist(), stops[unknown].tolist(), strict=True)
            made = [
                amended(self._log, int(rows["match"][start]), rows["event"][start:stop].tolist())[-1]
                for start, stop in spans
            ]
            if misfit := next((match for match in made if not match.fits()), None):
                raise ConflictError(
                    f"Match {self._log.played(misfit.event).id!r} would have a result that does not fit its sides. "
                    "Undo its later amendment first."
                )
            known, versions = np.concatenate([known, digests[unknown]]), Matches.join([versions, Matches.of(made)])
            self._known = known, versions
        order = np.argsort(known)
        return digests, versions.take(order[known[order].searchsorted(digests)])

    def save(self, amendments: Column) -> None:
        """Store the versions that these amendments give, and no others."""
        digests, versions = self.versions(amendments)
        if np.array_equal(digests, self.stored[0]):
            return
        for part, _ in self._parts.listed("amended"):
            self._parts.delete(part)
        if len(versions):
            columns = given_columns(versions)
            facts = len(versions), len(versions.player), columns
            self._parts.write("amended", facts, digests.tobytes() + packed(versions, columns))
        self.stored = self._known = digests, versions


def amended(log: EventLog, match: int, amendments: Sequence[int]) -> list[Match]:
    """One match as first recorded, and after each of these amendments to it."""
    versions = [log.original(match)]
    for number in amendments:
        amendment = log.event(number)
        if not isinstance(amendment, events.Amended | events.Split):
            raise events.unreadable(number, "the caches take it for an amendment")
        versions.append(amendment.applied(versions[-1]))
    return versions
