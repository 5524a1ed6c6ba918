"""The refusals that only a server makes, and the HTTP status of every refusal."""

import logging
from collections.abc import Mapping
from typing import Any

from ...ledger.errors import InvalidError, LedgerError, StorageError

log = logging.getLogger("rating_ledger")

STATUS = {
    "refused": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "read_only": 403,
    "not_found": 404,
    "wrong_method": 405,
    "conflict": 409,
    "too_large": 413,
    "wrong_host": 421,
    "invalid": 422,
    "too_many": 429,
    "internal": 500,
    "busy": 503,
    "storage": 503,
    "unavailable": 503,
}


class UnauthorizedError(LedgerError):
    code = "unauthorized"


class ForbiddenError(LedgerError):
    code = "forbidden"


class ReadOnlyError(LedgerError):
    code = "read_only"


class WrongMethodError(LedgerError):
    code = "wrong_method"


class TooLargeError(LedgerError):
    code = "too_large"


class TooManyError(LedgerError):
    code = "too_many"


class WrongHostError(LedgerError):
    code = "wrong_host"


class InternalError(LedgerError):
    code = "internal"


class BusyError(LedgerError):
    code = "busy"


class UnavailableError(LedgerError):
    code = "unavailable"


def code_of(error: LedgerError) -> str:
    return error.code if error.code in STATUS else "refused"


def public(error: Exception) -> LedgerError:
    """What a visitor may know of a failure. Paths and tracebacks go to the server's log."""
    if isinstance(error, StorageError):
        log.error("%s", error)
        return StorageError("The ledger's file cannot be used. The server's log says why.")
    if isinstance(error, LedgerError):
        return error
    log.error("A request failed.", exc_info=error)
    return InternalError("The request failed. The server's log says why.")


def raised_by_validator(fault: Mapping[str, Any]) -> LedgerError | None:
    """The refusal behind one of pydantic's faults, if it was one of our own validators that found it."""
    error = fault.get("ctx", {}).get("error")
    if isinstance(error, LedgerError):
        return error
    return InvalidError(str(error)) if isinstance(error, ValueError) else None
