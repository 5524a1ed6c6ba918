"""Refusals. Each carries its cause, and the parameters or calls that would mend it."""

from typing import TYPE_CHECKING, Self

from pydantic import ValidationError

from .advice import Message, Remedy, call

if TYPE_CHECKING:
    from .readers.sheet import Interpretation


class LedgerError(Exception):
    """A request was refused, and the ledger is as it was."""

    code = "refused"
    reading: "Interpretation | None" = None  # where a table is refused: its columns, and what was understood of them

    def __init__(self, cause: str, *remedies: Remedy) -> None:
        self.message = Message(cause, *remedies)
        self.cause, self.remedies = self.message.cause, self.message.remedies
        super().__init__(self.message)

    def at(self, place: str) -> Self:
        """The same refusal, saying first where it arose."""
        placed = type(self)(self.message.at(place))
        placed.reading = self.reading
        return placed


class InvalidError(LedgerError, ValueError):
    """The input is malformed, out of range or contradicts itself."""

    code = "invalid"


class NotFoundError(LedgerError, LookupError):
    """The player, match, pool, event or list does not exist."""

    code = "not_found"


class ConflictError(LedgerError):
    """The input contradicts what the ledger already holds."""

    code = "conflict"


class StorageError(LedgerError):
    """The file is missing, damaged, read-only, too new or out of space."""

    code = "storage"


def damaged_log(cause: str) -> StorageError:
    return StorageError(cause, Remedy("Run ", call("verify"), ", and restore from a backup."))


def damaged_cache(cause: str = "A cache in the ledger is damaged.") -> StorageError:
    return StorageError(cause, Remedy("Run ", call("rebuild"), "; the events are not affected."))


def invalid(error: ValidationError) -> InvalidError:
    """Turn pydantic's report into one message that names each field."""
    problems: list[str] = []
    remedies: list[Remedy] = []
    for item in error.errors(include_url=False)[:5]:
        message = item["msg"].removeprefix("Value error, ")
        if isinstance(refusal := item.get("ctx", {}).get("error"), LedgerError):
            message = refusal.cause
            remedies += refusal.remedies
        field = ".".join(str(part) for part in item["loc"])
        value = f" (got {item['input']!r:.60})" if item["type"] not in ("value_error", "missing") else ""
        problems.append(f"{field}: {message}{value}" if field else message)
    return InvalidError("; ".join(problems).rstrip(".") + ".", *remedies)
