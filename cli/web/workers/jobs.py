"""What passes between the server and a worker."""

import pickle
import struct
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Concatenate, ParamSpec

from ....projections.facade import RatingLedger
from ..errors import public

P = ParamSpec("P")

# A job is a handler and an item for it. Neighbouring jobs with the same handler are given to it in one call, which
# is how posts come to share a commit. For each item in order, it gives an outcome: a result or a LedgerError.
Handler = Callable[[RatingLedger, list[Any]], Iterable[Any]]
LaneJob = tuple[Handler, Any]

LENGTH = struct.Struct("!Q")


def framed(message: Any) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def calling(function: Callable[Concatenate[RatingLedger, P], Any], /, *args: P.args, **kwargs: P.kwargs) -> LaneJob:
    """A job that calls one function. It is pickled now, so that one which cannot be fails no other job."""
    return call_each, pickle.dumps((function, args, kwargs))


def call_each(ledger: RatingLedger, calls: list[bytes]) -> Iterator[Any]:
    for call in calls:
        try:
            function, args, kwargs = pickle.loads(call)
            yield function(ledger, *args, **kwargs)
        except Exception as error:
            yield public(error)
