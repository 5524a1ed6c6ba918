"""What passes between the server and its workers, and how a refusal is put."""

import logging

from pydantic import Field

from ...ledger.errors import LedgerError, StorageError
from ...projections.answers.common import Answer

log = logging.getLogger("rating_ledger")

ANYONE, WRITER, ADMIN = range(3)  # each may do all that those before it may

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
    "internal": 500,
    "busy": 503,
    "storage": 503,
    "unavailable": 503,
}

# Plain tuples, because they cross a pipe on every request and pickle several times faster than classes.
Job = tuple[str, bytes, int]  # the route's name, the query or body as it came, and the caller's role
Reply = tuple[int, bytes]  # status and body


class Problem(Answer):
    code: str = Field(description=f"One of: {', '.join(STATUS)}.")
    message: str

    @property
    def reply(self) -> Reply:
        return STATUS[self.code], self.model_dump_json().encode()


class ForbiddenError(LedgerError):
    code = "forbidden"


def refusal(code: str, message: str) -> Reply:
    return Problem(code=code, message=message).reply


def problem(error: Exception) -> Problem:
    """What a caller may know of a failure. Paths and tracebacks are for the server's log."""
    if isinstance(error, StorageError):
        log.error("%s", error)
        return Problem(code=error.code, message="The ledger's file cannot be used. The server's log says why.")
    if isinstance(error, LedgerError):
        return Problem(code=error.code if error.code in STATUS else "refused", message=str(error))
    log.error("A request failed.", exc_info=error)
    return Problem(code="internal", message="The request failed. The server's log says why.")
