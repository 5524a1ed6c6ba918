"""What the events mean. RatingLedger is the way in; `core` is the maths alone."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..ledger.entries import MatchEntry
    from ..ledger.errors import ConflictError, InvalidError, LedgerError, NotFoundError, StorageError
    from ..ledger.settings import Settings
    from .facade import RatingLedger

__all__ = [
    "ConflictError",
    "InvalidError",
    "LedgerError",
    "MatchEntry",
    "NotFoundError",
    "RatingLedger",
    "Settings",
    "StorageError",
]
_HOMES = {"RatingLedger": ".facade", "MatchEntry": "..ledger.entries", "Settings": "..ledger.settings"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that a program which needs only `core` loads no database code."""
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(_HOMES.get(name, "..ledger.errors"), __name__), name)
