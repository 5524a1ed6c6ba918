"""What the models of requests are made of."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from ....ledger import times
from ....projections import Settings

MOST_ROWS = 1000
MOST_PLAYERS = 200


def id_as_text(value: Any) -> Any:
    """The id 42 and the id "42" are the same."""
    return str(value) if type(value) is int else value


def unix_time_as_text(value: Any) -> Any:
    return times.from_unix(value).isoformat() if type(value) in (int, float) else value


def _only_settings(changes: dict[str, Any]) -> dict[str, Any]:
    unknown = sorted(changes.keys() - {*Settings.model_fields, "no_guards"})
    if unknown:
        raise ValueError(f"{unknown[0]!r:.40} is not a setting. GET /api/status lists them")
    return changes


OR_INTEGER = BeforeValidator(id_as_text, json_schema_input_type=str | int)

Id = Annotated[str, OR_INTEGER]  # of a player, a match or an event
Time = Annotated[str, BeforeValidator(unix_time_as_text, json_schema_input_type=str | float)]
SettingChanges = Annotated[dict[str, Any], AfterValidator(_only_settings), Field(examples=[{"tau": 0.3}])]
Limit = Annotated[int, Field(ge=1, le=MOST_ROWS)]
Count = Annotated[int, Field(ge=0, le=2**31 - 1)]
AsOf = Annotated[Time | None, Field(description="Ratings at this date or time. A bare date means the end of that day.")]
KnownAt = Annotated[Id | None, Field(description="An event or a time: count only what was recorded by then.")]
Published = Annotated[str | None, Field(description="The latest list published for this date or earlier.")]
Since = Annotated[str | None, Field(description='A date, or "season": count matches, results and peaks from then.')]
Edition = Annotated[str | None, Field(description="A day or a year: which tournament, where its name recurs.")]
Conditions = Annotated[list[str], Field(max_length=20, description="On members, such as club=Cork or age<=18.")]


class RequestModel(BaseModel):
    """Its fields are named like the parameters of the ledger's method, so that a route can pass on `**dict(model)`."""

    model_config = ConfigDict(allow_inf_nan=False, extra="forbid", frozen=True, defer_build=False)


class NamesPlayers(RequestModel):
    """The base of every request that names a player."""

    typed: bool = Field(default=False, description="Find players by name too. Otherwise a key must match exactly.")


class Paged(RequestModel):
    limit: Limit = 50
    offset: Count = 0


class When(RequestModel):
    pool: str = "main"
    as_of: AsOf = None
    known_at: KnownAt = None
    published: Published = None


class OnePlayer(When, NamesPlayers):
    player: Id
