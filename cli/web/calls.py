"""Reading the calls that remedies name."""

import inspect
from typing import Any

from ...ledger.advice import Call
from ...projections.facade import RatingLedger


def parameters_of(named: Call) -> dict[str, Any]:
    """All of a call's arguments by name, since HTTP has none by position."""
    if named.method is None or not named.arguments:
        return dict(named.parameters)
    signature = inspect.signature(getattr(RatingLedger, named.method))
    by_name = signature.bind_partial(None, *named.arguments).arguments
    del by_name["self"]
    return {**by_name, **named.parameters}
