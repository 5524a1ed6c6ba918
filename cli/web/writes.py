"""The API's writes: matches for the write token, and everything else for the admin token."""

from typing import Any

from pydantic import Field

from ...ledger.entries import MatchEntry
from ...ledger.errors import LedgerError, StorageError
from ...ledger.settings import Model
from ...projections.answers.common import Answer
from ...projections.answers.writes import PeriodsClosed, Recorded, Written
from ...projections.facade import RatingLedger
from .questions import Changes, Count, calling
from .replies import ADMIN, WRITER
from .route import Route, Run

MOST_MATCHES = 1000

# A token says what its holder may do, not who they are, and the server's login name would name a bystander.
ACTORS = {WRITER: "write token", ADMIN: "admin token"}


class Batch(Model):
    matches: list[MatchEntry] = Field(min_length=1, max_length=MOST_MATCHES)


class BatchRecorded(Answer):
    event: int = Field(description="The last event that these matches made.")
    matches: list[Recorded]

    @property
    def retry(self) -> bool:
        return all(match.retry for match in self.matches)


class Write(Model):
    by: str = Field(default=ACTORS[ADMIN], description="Who does this, for the log.")
    dry_run: bool = Field(default=False, description="Say who would move, and write nothing.")


class InPool(Write):
    pool: str = "main"


class Correction(Write):
    reason: str


class Void(Correction, InPool):
    match: str


class Amend(Void):
    sides: list[str | list[str]] | None = Field(default=None, description="In finishing order.")
    ranks: list[int] | None = None
    scores: list[float | None] | None = None
    advantage_to: int | None = Field(default=None, description="A side counted from 1, or 0 for nobody.")
    at: str | None = None


class Hide(Correction, InPool):
    player: str


class Annul(Hide):
    start: str | None = None
    end: str | None = None


class Adjust(Hide):
    points: float
    at: str | None = None


class Merge(Correction):
    duplicate: str
    into: str


class Season(Correction, InPool):
    fraction: float = 0.0
    rd: float = 0.0
    at: str | None = None


class Undo(Correction):
    event: Count


class Rename(Correction):
    player: str
    name: str


class Erase(Write):
    player: str
    reason: str | None = None


class Seed(Erase, InPool):
    rating: float
    rd: float | None = None
    volatility: float | None = None
    name: str | None = None


class Configure(InPool):
    settings: Changes
    start: str | None = Field(default=None, description='A date, or "start" to re-rate all history.')
    reason: str | None = None


class Close(InPool):
    at: str | None = None


class Publish(InPool):
    as_of: str | None = None
    min_matches: Count = 0
    active_days: int | None = None
    conservative: bool = False


def _record(ledger: RatingLedger, entry: MatchEntry, role: int) -> Recorded:
    return ledger.record_entry(entry, by=ACTORS[role])


def _record_all(ledger: RatingLedger, batch: Batch, role: int) -> BatchRecorded:
    recorded: list[Recorded] = []
    with ledger.batch():
        for entry in batch.matches:
            try:
                recorded.append(_record(ledger, entry, role))
            except StorageError:
                raise
            except LedgerError as error:
                raise type(error)(f"matches.{len(recorded)}: {error} None of the batch was written.") from None
    return BatchRecorded(event=max(match.event for match in recorded), matches=recorded)


def _configure(ledger: RatingLedger, body: Configure, role: int) -> Written:
    return ledger.configure(**body.settings, **body.model_dump(exclude={"settings"}))


def _admin(path: str, summary: str, takes: Any, run: Run | None = None, gives: Any = Written) -> Route:
    return Route("POST", f"/api/{path}", summary, takes, gives, run or calling(path), ADMIN, writes=True)


RECORDING = [
    Route("POST", "/api/matches", "Record a match", MatchEntry, Recorded, _record, WRITER, writes=True),
    Route("POST", "/api/matches/batch", "Record all or none", Batch, BatchRecorded, _record_all, WRITER, True),
]
ROUTES = [
    _admin("void", "Make a match not count", Void),
    _admin("amend", "Make a match count with other details", Amend),
    _admin("annul", "Make a player's matches in a date range not count", Annul),
    _admin("merge", "Make two players one", Merge),
    _admin("hide", "Take a player off the lists", Hide),
    _admin("adjust", "Add points to a rating", Adjust),
    _admin("season", "Move every rating toward the initial one", Season),
    _admin("undo", "Reverse a correction, seed, setting or import", Undo),
    _admin("rename", "Show a player under another name", Rename),
    _admin("erase", "Remove a person's names for good", Erase),
    _admin("seed", "Set a player's values at their first match", Seed),
    _admin("configure", "Change a pool's settings, or open a pool", Configure, _configure),
    _admin("close", "Close the periods that have ended", Close, calling("close_periods"), PeriodsClosed),
    _admin("publish", "Store the list as it stands", Publish),
]
