"""Answers that settle a dispute."""

from datetime import datetime
from typing import Any, Self

from pydantic import Field

from .common import Answer, Context, ListAnswer, MatchView, Note, Values, Who
from .ratings import HistoryEntry
from .writes import Move


class Comparison(Answer):
    """The player against one other side."""

    opponents: list[Who]
    rating: float = Field(description="The side's mean rating at the time.")
    rd: float | None
    advantage: float = Field(description="Points added to the player's side for this comparison.")
    expected: float
    score: float
    change: float
    shown: float = Field(default=0.0, description="`change` to two decimals, rounded so that they add up to the line.")
    steps: dict[str, float] | None = None


class Line(Answer):
    kind: str = Field(
        description="match, guard, learning, adjustment, season, ageing, or rest for what a limit left out."
    )
    at: datetime | None
    text: Note
    change: float
    shown: float = Field(default=0.0, description="`change` to two decimals, rounded so that the lines add up.")
    match: str | None = None
    event: int | None = None
    tournament: str | None = None
    tournament_number: int | None = None
    result: str | None = Field(default=None, description="won, drew or lost.")
    expected: float | None = Field(default=None, description="The mean over the other sides.")
    score: float | None = None
    against: list[Comparison] = []
    opponent_change: float | None = Field(default=None, description="What a duel was worth to the opponent.")
    new_rd: float | None = Field(default=None, description="In a duel, the RD after the update, before any guard.")
    opponent_new_rd: float | None = None


class NotCounted(MatchView):
    why: str
    correction: int | None


class Neighbour(Answer):
    """The player's nearest match or adjustment outside an explanation."""

    at: datetime
    match: str | None = Field(description="In live mode, where one match was asked about.")


class Explanation(Context, Who, ListAnswer):
    list_field = "lines"
    period: str
    start: datetime | None
    end: datetime | None
    official: bool = Field(description="False if it stops short of the period's close, so that `after` is a preview.")
    closed: datetime | None = Field(description="The period's close, if it has had one, even after `as_of`.")
    by_margin: bool = Field(description="Whether the margin of a result sets its score.")
    matches: int = Field(description="How many count in all. A limit may leave some out of `lines`.")
    offset: int = Field(description="How many of them come before those in `lines`.")
    earlier: Neighbour | None
    later: Neighbour | None
    match: str | None = Field(description="The match that was asked about.")
    before: Values
    after: Values
    lines: list[Line]
    not_counted: list[NotCounted]
    answers: list[Note] = Field(description="Why the change may not be what the player expected.")
    steps: list[dict[str, float]] | None = Field(description="Each update's intermediate values, on request.")


class LogEntry(Answer):
    event: int
    transaction: int
    recorded: datetime
    type: str
    pool: str | None
    summary: Note = Field(description="Holds no actor, reason, file name or metadata.")
    late: bool = Field(
        default=False, description="A match entered after its period had closed, or a brief import of one."
    )
    undone_by: int | None = None
    payload: dict[str, Any]
    players: dict[int, Who] = Field(description="The players that the payload names by number.")
    hash: str
    actor: str | None = None
    reason: str | None = None
    metadata: dict[str, Any] | None = None
    sources: list[str] = []

    def public(self) -> Self:
        """Without free text, which may accuse someone, or what format 1 kept of an erased name."""
        payload = {key: value for key, value in self.payload.items() if key not in ("secret", "marks")}
        if self.type == "fields":
            payload["public"] = {field: True for field, public in payload["public"].items() if public}
        blank: dict[str, Any] = {"actor": None, "reason": None, "metadata": None, "sources": []}
        return self.model_copy(update=blank | {"payload": payload})


class Log(ListAnswer):
    list_field = "events"
    events: list[LogEntry]
    more: bool = Field(description="Whether the limit cut the list short.")


class PlayerCorrection(LogEntry):
    took_hold: list[datetime] = Field(description="When in play, as against when it was recorded.")


class PlayerCorrections(ListAnswer):
    list_field = "events"
    events: list[PlayerCorrection] = Field(description="The latest ones, oldest first.")
    more: bool = Field(description="Whether the limit cut the list short.")


class Moved(Move):
    via: list[str] = Field(default=[], description="The opponents through whom an indirect change came.")
    cause: int | None = Field(default=None, description="The first event whose effect reached them.")
    restated: float | None = Field(default=None, description="From a list: the rating on its date, as later known.")
    corrections: float | None = Field(default=None, description="From `before` to `restated`, which `causes` did.")
    play: float | None = Field(default=None, description="From `restated` to `after`: all that happened since.")


class LaterChange(HistoryEntry):
    tournaments: list[str]


class Diff(Context, ListAnswer):
    list_field = "players"
    from_known: int
    players: list[Moved]
    moved: int
    causes: list[LogEntry]
    more_causes: bool
    from_published: str | None = Field(default=None, description="The date of the list that `before` is from.")
    since: list[LaterChange] = Field(default=[], description="For one player, the changes that make up `play`.")


class Checkpoint(Answer):
    checkpoint: str
    event: int


class Verification(Answer):
    ok: bool
    events: int
    problem: Note | None = None
    event: int | None = Field(default=None, description="The first bad event.")
    checkpoint: str | None = Field(default=None, description="Of the ledger as verified.")
    checked_against: int | None = Field(default=None, description="The event of the checkpoint that was given.")
