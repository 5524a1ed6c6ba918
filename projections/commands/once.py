"""Making any write safe to retry."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import NamedTuple

from pydantic import BaseModel

from ...ledger import receipts, spelling
from ...ledger.errors import ConflictError
from ..answers.writes import Written
from ..ledger_file import LedgerFile


class Outcome(NamedTuple):
    json: str  # the write's answer
    repeated: bool  # it is the answer that was given before


def once(file: LedgerFile, key: str, request: str, write: Callable[[], BaseModel], *, together: bool) -> Outcome:
    key, asked = spelling.checked(key, "idempotency key"), receipts.digest(request)
    with file.lock, file.batch() if together else nullcontext():
        with file.store_transaction(write=False) as store:
            earlier = receipts.find(store, key)
        if earlier and earlier.request not in (asked, b""):
            raise ConflictError(f"The idempotency key {key!r} was used for another request. Give each its own key.")
        if earlier:
            return Outcome(earlier.answer, repeated=True)
        answer = write()
        receipt = receipts.Receipt(asked, answer.model_dump_json())
        if not (isinstance(answer, Written) and answer.dry_run):
            with file.store_transaction(write=True) as store:
                receipts.keep(store, key, receipt)
        return Outcome(receipt.answer, repeated=False)
