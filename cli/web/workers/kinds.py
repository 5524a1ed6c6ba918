"""The three kinds of lane, and their limits."""

from typing import NamedTuple


class LaneKind(NamedTuple):
    name: str
    workers: int
    together: int  # the most jobs that a worker is handed at once
    anonymous: int  # the most jobs that one visitor without a token may have waiting
    time_limit: float | None = None  # seconds after which the worker is stopped
    time_slice: float | None = None  # seconds after which it hands back the jobs that it has not begun
    abandon_after: float | None = None  # seconds after which it is stopped if its clients have gone
    niceness: int = 0


WRITING = LaneKind("writing", workers=1, together=128, anonymous=0)
QUICK = LaneKind("quick", workers=1, together=64, anonymous=1024, time_limit=60, time_slice=0.02)
# Replacing a worker takes about a second, so shorter work is left to finish.
SLOW = LaneKind("slow", workers=2, together=1, anonymous=32, time_limit=60, abandon_after=1.5, niceness=5)

KINDS = {kind.name: kind for kind in (WRITING, QUICK, SLOW)}
