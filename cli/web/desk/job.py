"""A change that an officer makes: its form, and the call of the library that it stands for."""

from collections.abc import Generator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime
from typing import Annotated, Any, ClassVar, TypedDict

from starlette.datastructures import MultiDict

from ....ledger.errors import ConflictError
from ....projections.answers.writes import Written
from ....projections.facade import RatingLedger
from .forms import Ask, Form

Given = MultiDict
Player = Annotated[str, Ask("Player", kind="player")]
Day = Annotated[date | None, Ask("Day", "Leave it empty for now.", "date")]
Reason = Annotated[str, Ask("Reason", "It is kept in the log, where only officers see it.")]


class How(TypedDict):
    by: str
    dry_run: bool


class Job(Form):
    title: ClassVar[str]
    about: ClassVar[str]
    template: ClassVar[str] = "job.html"
    preview_template: ClassVar[str] = "preview.html"
    in_a_pool: ClassVar[bool] = True
    undoable: ClassVar[bool] = True
    in_one_transaction: ClassVar[bool] = True

    pool: str

    def write(self, ledger: RatingLedger, how: How) -> Written:
        raise NotImplementedError

    @classmethod
    def defaults(cls, ledger: RatingLedger, given: Given) -> dict[str, list[str]]:
        """What the form holds when it is opened."""
        return {}

    @classmethod
    def background(cls, ledger: RatingLedger, given: Given) -> dict[str, Any]:
        """What its template needs to know, whether or not the form can be read."""
        return {}

    def foreseen(self, ledger: RatingLedger, how: How, dry_run: Written) -> dict[str, Any]:
        """What its preview shows beyond the answer of the dry run."""
        return {}

    @classmethod
    def labels(cls) -> dict[str, Ask]:
        """By the names that the library's remedies use."""
        return cls.asks()


class DatedJob(Job):
    """Without a day it happens when the form was opened, so that its preview holds however long it is read."""

    opened: Annotated[str, Ask("Time", kind="hidden")]

    @classmethod
    def defaults(cls, ledger: RatingLedger, given: Given) -> dict[str, list[str]]:
        return {"opened": [datetime.now(UTC).isoformat()]}


class _RehearsedError(ConflictError):
    pass


@contextmanager
def rehearsal(ledger: RatingLedger) -> Generator[None]:
    """The block's questions see its writes, and none of them is kept."""
    with suppress(_RehearsedError), ledger.batch():
        yield
        raise _RehearsedError("This was only a rehearsal.")
