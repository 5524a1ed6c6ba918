"""Parts that many answers share."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, SkipValidation

# Validation would turn a Message into a plain string, whose remedies no interface could word any more.
Note = Annotated[str, SkipValidation]
DisputeState = Literal["open", "corrected", "dismissed"]


class Answer(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Who(Answer):
    player: str = Field(description="The player's key.")
    name: str


class Values(Answer):
    rating: float
    rd: float | None = Field(description="Null under Elo.")
    volatility: float | None = Field(description="Null except under Glicko-2.")


class Context(Answer):
    """Which moment an answer is about. Times are in the pool's zone."""

    pool: str
    as_of: datetime | None = Field(description="Null while the pool is empty.")
    moment: str = Field(description="`as_of` in words.")
    known_at: int = Field(description="The last event that the answer knows of.")
    restated: bool = Field(default=False, description="Later events have changed what this moment looked like.")
    notes: list[Note] = []


class SideView(Answer):
    players: list[Who]
    rank: int
    score: float | None
    advantage: bool


class MatchView(Answer):
    id: str
    event: int
    pool: str
    at: datetime
    sides: list[SideView]
    summary: str
    tournament: str | None
    tournament_number: int | None
    status: str = Field(description="counted, amended, voided, annulled, partly annulled or import undone.")
    dispute: DisputeState | None = Field(description="Where a dispute of it stands, if it has had one.")
