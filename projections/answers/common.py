"""Parts that many answers share."""

from datetime import datetime
from importlib import import_module
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, SkipValidation

# Validation would turn a Message into a plain string, whose remedies no interface could word any more.
Note = Annotated[str, SkipValidation]
DisputeState = Literal["open", "corrected", "dismissed"]


INTERVAL = 1.96  # RDs on either side of a rating, for its 95% interval

Fields = dict[str, Any]  # part of an answer, which is quicker to pass on than a model of its own


def interval(rating: float, rd: float | None) -> tuple[float, float] | None:
    return None if rd is None else (rating - INTERVAL * rd, rating + INTERVAL * rd)


class Answer(BaseModel):
    model_config = ConfigDict(defer_build=True)


class ListAnswer(Answer):
    """An answer that is mainly a list. Naming the field that holds the list is all that a subclass must do."""

    list_field: ClassVar[str]

    def to_arrow(self) -> Any:
        """The list as a pyarrow Table. Times are as the pool's clock showed them, with no offset."""
        from .frames import table_of

        (row,) = get_args(type(self).model_fields[self.list_field].annotation)
        return table_of(row, getattr(self, self.list_field))

    def to_pandas(self) -> Any:
        """The list as a pandas DataFrame."""
        return self.to_arrow().to_pandas(date_as_object=False)

    def to_polars(self) -> Any:
        """The list as a polars DataFrame."""
        return import_module("polars").from_arrow(self.to_arrow())


class Who(Answer):
    player: str = Field(description="The player's key.")
    name: str


class Values(Answer):
    rating: float
    rd: float | None = Field(description="Null under Elo.")
    volatility: float | None = Field(description="Null except under Glicko-2.")

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval of the rating."""
        return interval(self.rating, self.rd)


class Context(Answer):
    """Which moment an answer is about. Times are in the pool's zone."""

    pool: str
    as_of: datetime | None = Field(description="Null while the pool is empty.")
    moment: str = Field(description="`as_of` in words.")
    known_at: int = Field(description="The last event that the answer knows of.")
    restated: bool = Field(default=False, description="Later events have changed what this moment looked like.")
    restated_after: int | None = Field(default=None, description="The event after which they came.")
    restated_as_of: str | None = Field(default=None, description="The `as_of` at which a diff shows what they did.")
    notes: list[Note] = []


class SideView(Answer):
    players: list[Who]
    rank: int
    score: float | None
    advantage: bool
    games: int | None = Field(default=None, description="Games won, in a match of sets.")


class MatchView(Answer):
    id: str
    event: int
    pool: str
    at: datetime
    sides: list[SideView]
    summary: Note
    tournament: str | None
    tournament_number: int | None
    status: str = Field(description="counted, amended, voided, annulled, partly annulled or import undone.")
    weight: float = 1.0
    left: list[str] = Field(default=[], description="The keys of those who abandoned it.")
    shares: dict[str, float] = Field(default={}, description="By key, the part that a player played, if not all.")
    dispute: DisputeState | None = Field(description="Where a dispute of it stands, if it has had one.")
