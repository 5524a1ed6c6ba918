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
        self._made: dict[int, Match] = {}  # by digest, the versions that were needed and are not stored

    @cached_property
    def stored(self) -> tuple[Column, Matches]:
        """Digests, and the version for each, by match."""
        for part, (count, seats, columns) in self._parts.listed("amended"):
            data = self._parts.read(part)
            return np.frombuffer(data, np.uint64, count), unpacked(data[8 * count :], count, seats, columns)
        return np.empty(0, np.uint64), Matches.of([])

    def versions(self, amendments: Column) -> tuple[Column, Matches]:
        """A digest and a version for each match that these rows of amendments are about, by match."""
        if not len(amendments):
            return np.empty(0, np.uint64), Matches.of([])
        order = np.argsort(amendments["match"], kind="stable")
        numbers, matches = amendments["event"][order], amendments["match"][order]
        starts = np.flatnonzero(np.diff(matches, prepend=0))
        digests, matches = np.add.reduceat(mix(numbers << 32 | matches), starts), matches[starts]
        known, stored = self.stored
        if np.array_equal(digests, known):
            return digests, stored
        places = stored.event.searchsorted(matches)
        new = np.flatnonzero(np.append(known, np.uint64(0))[places] != digests)
        stops = np.append(starts[1:], len(numbers))
        made = [self._version(digests.item(i), matches.item(i), numbers[starts[i] : stops[i]]) for i in new.tolist()]
        places[new] = len(stored) + np.arange(len(new))
        return digests, Matches.join([stored, Matches.of(made)]).take(places)

    def _version(self, digest: int, match: int, amendments: Column) -> Match:
        if digest not in self._made:
            version = amended(self._log, match, amendments.tolist())[-1]
            if not version.fits():
                raise ConflictError(
                    f"Match {self._log.played(match).id!r} would have a result that does not fit its sides. "
                    "Undo its later amendment first."
                )
            self._made[digest] = version
        return self._made[digest]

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
        self.stored, self._made = (digests, versions), {}


def amended(log: EventLog, match: int, amendments: Sequence[int]) -> list[Match]:
    """One match as first recorded, and after each of these amendments to it."""
    versions = [log.original(match)]
    for number in amendments:
        amendment = log.event(number)
        if not isinstance(amendment, events.Amended | events.Split):
            raise events.unreadable(number, "the caches take it for an amendment")
        versions.append(amendment.applied(versions[-1]))
    return versions
