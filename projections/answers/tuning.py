"""Answers about forecast quality and other settings."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from ...ledger.settings import Settings
from .common import Answer, Context, ListAnswer, Note
from .ratings import Row

MATTERS = 0.001  # a smaller difference in log loss is not worth re-rating anyone for
FEWEST_MATCHES = 100  # from which to conclude anything

Verdict = Literal["adopt", "too few", "unchanged", "noise", "negligible", "worse"]


class Score(Answer):
    matches: int
    log_loss: float = Field(description="Lower is better. A coin scores 0.693.")
    brier: float = Field(description="The mean squared error of the expected score.")
    accuracy: float | None = Field(description="How often the favourite won, draws left out. Null if all were drawn.")


class Bin(Answer):
    """The forecasts that gave the favourite an expected score from `low` to `high`."""

    low: float
    high: float
    matches: float = Field(description="A many-sided match is shared out among its pairs of sides.")
    expected: float
    observed: float


class Scored(Context):
    first_match: datetime = Field(description="The first that was scored.")
    last_match: datetime


class Evaluation(Score, Scored):
    settings: Settings = Field(description="Those in force at the end.")
    changes: dict[str, Any] = Field(description="The settings that were supposed.")
    coin: Score
    elo: Score = Field(description="The same history and settings, with Elo as the algorithm.")
    newcomers: Score | None = Field(description="Matches with a player who had fewer than 10 before.")
    established: Score | None = Field(description="All other matches.")
    calibration: list[Bin]
    guards: dict[str, int] = Field(description="How often each guard changed a number.")
    conclusion: Note = Field(description="What the figures come to, and what to do next.")


class Variant(Score):
    changes: dict[str, Any] = Field(description="The settings that were supposed; none for the ledger's own.")
    calibration: list[Bin]
    guards: dict[str, int]
    moved: int = Field(description="Players whose rating differs by half a point or more.")
    reranked: int
    players: list[Row]
    movers: list[Row]


class Sweep(Scored, ListAnswer):
    list_field = "variants"
    swept: list[str] = Field(description="The settings that were given several values.")
    total: int = Field(description="Players on the ledger's whole list.")
    own: Variant
    variants: list[Variant]


class Point(Answer):
    value: float | Literal["off"]
    log_loss: float


class Effect(Answer):
    """How much one setting matters on the fitted matches, with the others at their tuned values."""

    setting: str
    current: float | Literal["off"]
    tuned: float | Literal["off"]
    gain: float | None = Field(description="The log loss that going back to `current` would add.")
    spread: float = Field(description="The highest log loss on the curve, less the lowest.")
    curve: list[Point]


class Shape(Answer):
    algorithm: str
    mode: str
    period: str
    log_loss: float | None = Field(description="The lowest found on the fitted matches.")


class Gain(Answer):
    log_loss: float = Field(description="Current less tuned, on the holdout: above 0 is better.")
    low: float | None = Field(description="The 95% interval. Null if there is only one period.")
    high: float | None
    periods: int = Field(description="How many were resampled.")
    unit: str = Field(description="period, or day in a live pool with few periods.")


class OtherMode(Score):
    """The holdout in the mode that the pool does not have, with settings searched for that mode."""

    mode: str
    changes: dict[str, Any] = Field(description="Against the current settings.")
    gain: Gain = Field(description="Beyond the tuned settings.")
    summary: Note


class Tuning(Context, ListAnswer):
    list_field = "effects"
    settings: Settings = Field(description="The recommendation: the current settings, unless `recommended`.")
    recommended: bool
    verdict: Verdict
    summary: str
    changes: dict[str, Any] = Field(description="What the search would change, recommended or not.")
    holdout_from: datetime
    fitted: int = Field(description="Matches before the holdout.")
    run_in: int = Field(description="The first of those, which built ratings but were not scored.")
    current: Evaluation = Field(description="The settings now in force, applied from the start.")
    tuned: Evaluation = Field(
        description="The best that the search found, recommended or not. Supposing its `changes` gives its figures."
    )
    gain: Gain
    going_forward: Score | None = Field(
        description="The holdout if the changes had been made only at its start. Null where they cannot be."
    )
    other_mode: OtherMode | None = Field(description="Null if the search could change the mode, or there is no other.")
    effects: list[Effect]
    shapes: list[Shape] = Field(description="Each algorithm, mode and period that was tried.")
    replays: int
    moved: int = Field(description="Players whom the changes, made from the start, move by half a point.")
    reranked: int
    movers: list[Row]

    def adoptable(self) -> dict[str, Any]:
        """What `configure` needs of the recommendation: the settings that were searched, or that have varied."""
        names = {effect.setting for effect in self.effects} | self.tuned.changes.keys()
        return self.settings.model_dump(include=names)
