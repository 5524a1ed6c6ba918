"""Answers to writes."""

from datetime import datetime
from typing import Any

from pydantic import Field

from .common import Answer, ListAnswer, Note, Values, Who


class Move(Who):
    pool: str
    before: float
    after: float
    change: float
    rank_before: int | None
    rank_after: int | None
    preview_before: float | None
    preview_after: float | None


class NewPlayer(Who):
    similar: list[str] = Field(description="Known names that this may be a typo of.")


class Written(ListAnswer):
    list_field = "moves"
    event: int = Field(description="The last event in the ledger afterwards.")
    summary: str
    dry_run: bool = False
    unchanged: bool = Field(default=False, description="No event was added, so `event` is an earlier write's.")
    moved: int | None = Field(default=None, description="How many ratings changed, where that was worked out.")
    moves: list[Move] = Field(default=[], description="The largest moves; in a dry run, all of them.")
    from_known: int | None = Field(default=None, description="A diff from this event to `event` has all the moves.")
    new_players: list[NewPlayer] = []
    notes: list[Note] = []


class PlayerChange(Who):
    before: Values
    after: Values
    change: float


class Recorded(Written):
    list_field = "players"
    id: str
    pool: str
    at: datetime
    players: list[PlayerChange]
    official: bool = Field(description="False while the values are previews of an unfinished period.")
    closes: datetime | None = Field(description="When that period ends.")
    late: bool = Field(description="Later ratings had already been worked out without it. `moved` counts the changes.")
    status: str = Field(
        description="counted, or else annulled or partly annulled, for a player's ban. "
        "A retry has the present status, which may also be amended or voided."
    )
    # Kept out of the JSON, so that a retry gets the same answer.
    retry: bool = Field(default=False, exclude=True)


class PeriodsClosed(Written):
    closed: int


class FileRead(Answer):
    source: str
    format: str
    encoding: str | None
    sheet: str | None
    columns: dict[str, list[str]]
    dates: str | None
    first: list[str] = Field(description="The first rows, as understood.")
    accented: list[str] = Field(description="Some names beyond ASCII, by which to check the encoding.")
    # For a form that shows the columns. They may hold what the ledger is not to keep, so they are never serialised.
    headers: list[str] = Field(default=[], exclude=True, repr=False)
    sample: list[list[str]] = Field(default=[], exclude=True, repr=False)
    notes: list[Note]


class LeftOut(Answer):
    source: str
    line: int
    reason: Note
    invalid: bool


class ImportResult(Written):
    imported: int
    already_present: int
    skipped: int
    skipped_by_reason: dict[str, int]
    invalid: list[Note] = Field(description="The first invalid rows that were skipped.")
    left_out: list[LeftOut] = Field(description="Every row that was skipped, invalid ones too.")
    amended: int = 0
    voided: int = 0
    added_players: int = Field(description="`new_players` holds the first of them, and those like another.")
    files: list[FileRead]
    tournaments: list[str] = Field(default=[], description="Those of the matches that it entered or amended.")


class Source(Answer):
    name: str
    event: int = Field(description="Its last import.")
    imported: datetime
    imports: int
    rows: int | None = Field(description="The matches that it then had. Null if an earlier release imported it.")
    reading: dict[str, Any] | None = Field(description="How it is read when it is imported again.")


class Sources(ListAnswer):
    list_field = "sources"
    pool: str
    sources: list[Source]


class Saved(Answer):
    event: int
    path: str
    summary: str
