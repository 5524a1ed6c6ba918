"""A pool's settings, declared once for the library, the command line and the event log."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from . import limits, zones
from .errors import InvalidError, invalid

GUARDS = ("min_rd", "max_rd", "max_volatility", "max_change", "max_batch")
# These shape the whole history, so they cannot change part of the way through.
STRUCTURAL = ("algorithm", "mode", "period", "timezone")


class Model(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid", frozen=True, defer_build=True)


def _one_message(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    try:
        return handler("off" if value is None else value)
    except ValidationError as error:
        raise ValueError(f"{error.errors()[0]['msg']}, or off (got {value!r:.40})") from None


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Off = Literal["off"]
Switch = WrapValidator(_one_message)
Word = BeforeValidator(_lower)
Points = Annotated[float, Field(ge=-limits.POINTS, le=limits.POINTS)]
Deviation = Annotated[float, Field(gt=0, le=limits.POINTS)]
Amount = Annotated[float, Field(ge=0, le=limits.POINTS)]
Volatility = Annotated[float, Field(gt=0, le=limits.VOLATILITY)]


class Settings(Model):
    algorithm: Annotated[Literal["glicko2", "glicko1", "elo"], Word] = Field(
        default="glicko2", description="glicko2, glicko1 or elo."
    )
    mode: Annotated[Literal["period", "live"], Word] = Field(
        default="period", description="period rates matches together when their period closes; live, each at once."
    )
    period: Annotated[Literal["day", "week", "month", "quarter", "year", "manual"], Word] = Field(
        default="week", description="day, week (from Monday), month, quarter, year or manual."
    )
    timezone: str = Field(default="UTC", description="IANA zone of period boundaries and of times without an offset.")
    tau: float = Field(default=0.5, ge=0.01, le=5, description="How fast volatility may change (Glicko-2).")
    initial_rating: Points = Field(default=1500.0, description="A newcomer's rating.")
    initial_rd: Deviation = Field(default=350.0, description="A newcomer's rating deviation (RD).")
    initial_volatility: Volatility = Field(default=0.06, description="A newcomer's volatility (Glicko-2).")
    c: Amount = Field(default=10.4, description="RD growth per period (Glicko-1).")
    k: Deviation = Field(default=32.0, description="Elo's K.")
    advantage: Points = Field(default=0.0, description="Rating points for the side at home, or with white.")
    margin_scale: Annotated[Deviation | Off, Switch] = Field(
        default="off", description="Count score differences: a win by this much is worth 0.73 of a whole one."
    )
    margin_stretch: float = Field(
        default=1.0, ge=1, le=100, description="Widens the scale of margins, so that large ones go on counting."
    )
    margin_of: Annotated[Literal["score", "games"], Word] = Field(
        default="score", description="What a margin is measured in: score, or games for a match played in sets."
    )
    learning: Amount = Field(default=0.0, description="Points that a player without a seed gains from experience.")
    learning_matches: float = Field(
        default=30.0, ge=1, le=10**6, description="Matches in which a newcomer gains 63% of the learning."
    )
    field_damping: float = Field(
        default=1.0, ge=0, le=10, description="How far a many-sided match is discounted; 0 counts each pair in full."
    )
    min_rd: Annotated[Amount | Off, Switch] = Field(default=30.0, description="Guard: lowest RD, or off.")
    max_rd: Annotated[Deviation | Off, Switch] = Field(default=350.0, description="Guard: highest RD, or off.")
    max_volatility: Annotated[Volatility | Off | Literal["auto"], Switch] = Field(
        default="auto", description="Guard: highest volatility, auto (twice the initial one) or off."
    )
    max_change: Annotated[Deviation | Off, Switch] = Field(
        default=700.0, description="Guard: most points gained or lost in one update, or off."
    )
    max_batch: Annotated[Annotated[int, Field(ge=1, le=10**9)] | Off, Switch] = Field(
        default=20, description="Guard: most matches of one player in one update, or off."
    )
    provisional_rd: Annotated[Deviation | Off, Switch] = Field(
        default=110.0, description="A player with a higher RD is listed but not ranked; off ranks everyone."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.mode == "live" and self.period == "manual":
            raise ValueError("live mode ages RD by the period's length, so it cannot have manual periods")
        if problem := self.contradiction(self.initial_rd, self.initial_volatility):
            raise ValueError(f"the initial {problem}")
        return self

    def contradiction(self, rd: float | None, volatility: float | None) -> str | None:
        """Why a player may not start with these values."""
        low, cap = self.number("min_rd"), self.number("max_volatility")
        if rd is not None and low and rd < low:
            return f"RD {rd:g} is below min_rd {low:g}: change one of them"
        if rd is not None and (problem := self.above_max_rd(rd)):
            return problem
        if volatility is not None and cap and volatility > cap:
            return f"volatility {volatility:g} is above max_volatility {cap:g}: change one of them"
        return None

    def above_max_rd(self, rd: float) -> str | None:
        high = self.number("max_rd")
        return f"RD {rd:g} is above max_rd {high:g}: change one of them" if high and rd > high else None

    def number(self, name: str) -> Any:
        """A setting's value, or None where it is off."""
        value = getattr(self, name)
        return None if value == "off" else 2 * self.initial_volatility if value == "auto" else value

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """These settings with `changes`, in which `no_guards` switches off each guard that is not given."""
        changes = spelled_out(changes)
        if isinstance(name := changes.get("timezone"), str) and name != self.timezone:
            changes["timezone"] = _iana_name(name)
        return self.with_recorded(changes)

    def checked(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Changes that fit these settings, in the form in which they are stored."""
        changed = self.changed(changes)
        return {name: getattr(changed, name) for name in spelled_out(changes)}

    def with_recorded(self, changes: Mapping[str, Any]) -> "Settings":
        """As `changed`, for changes from the log, where a zone keeps whatever name it was stored under."""
        try:
            return Settings.model_validate(dict(self) | dict(changes))
        except ValidationError as error:
            raise invalid(error).at("Settings refused") from None


def _iana_name(name: str) -> str:
    if known := zones.iana_name(name):
        return known
    raise InvalidError(f"Settings refused: timezone: {name!r:.60} is not an IANA time zone, such as Europe/Oslo.")


def spelled_out(changes: Mapping[str, Any]) -> dict[str, Any]:
    rest = dict(changes)
    return (dict.fromkeys(GUARDS, "off") if rest.pop("no_guards", False) else {}) | rest
