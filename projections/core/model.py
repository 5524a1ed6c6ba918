"""What the maths works on. Everything here is on the paper's internal scale, with variances for deviations.

Compiled code sees rows of numpy record arrays and plain Python sees the dataclasses below. Both have the
same attributes, which is why one source serves both.
"""

from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass, field, fields
from math import inf
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from ...ledger.calendar import NOMINAL_DAYS
from ...ledger.packed import Matches
from ...ledger.settings import Settings
from ...ledger.zones import DAY

SCALE = 173.7178
CENTRE = 1500.0

GLICKO2, GLICKO1, ELO = range(3)
ALGORITHMS = {"glicko2": GLICKO2, "glicko1": GLICKO1, "elo": ELO}


def to_mu(rating: Any) -> Any:
    return (rating - CENTRE) / SCALE


def to_rating(mu: Any) -> Any:
    return CENTRE + SCALE * mu


def to_variance(rd: Any) -> Any:
    return (rd / SCALE) ** 2


def to_rd(variance: Any) -> Any:
    return SCALE * variance**0.5


class Rules(NamedTuple):
    """Settings as the kernel uses them. Build one with `rules`."""

    algorithm: int
    live: bool
    per_tick: float  # periods in one tick of a player's clock
    tau: float
    initial_mu: float
    initial_variance: float
    initial_drift: float
    growth: float  # Glicko-1's c²
    k: float
    advantage: float
    margin_scale: float  # 0 when off
    margin_stretch: float
    margin_in_games: bool
    learning: float
    learning_matches: float
    field_damping: float
    min_variance: float
    max_variance: float
    max_drift: float
    max_change: float
    max_batch: int


def rules(**settings: Any) -> Rules:
    """From a pool's settings, with their defaults. The guards are off unless given, as in the bare paper."""
    return rules_of(Settings().changed({"no_guards": True} | settings))


def rules_of(settings: Settings) -> Rules:
    live = settings.mode == "live"
    return Rules(
        algorithm=ALGORITHMS[settings.algorithm],
        live=live,
        per_tick=1.0 / (NOMINAL_DAYS[settings.period] * DAY) if live else 1.0,
        tau=settings.tau,
        initial_mu=to_mu(settings.initial_rating),
        initial_variance=to_variance(settings.initial_rd),
        initial_drift=settings.initial_volatility**2,
        growth=to_variance(settings.c),
        k=settings.k / SCALE,
        advantage=settings.advantage / SCALE,
        margin_scale=settings.number("margin_scale") or 0.0,
        margin_stretch=settings.margin_stretch,
        margin_in_games=settings.margin_of == "games",
        learning=settings.learning / SCALE,
        learning_matches=settings.learning_matches,
        field_damping=settings.field_damping,
        min_variance=to_variance(settings.number("min_rd") or 0.0),
        max_variance=to_variance(settings.number("max_rd") or inf),
        max_drift=(settings.number("max_volatility") or inf) ** 2,
        max_change=(settings.number("max_change") or inf) / SCALE,
        max_batch=settings.number("max_batch") or 2**31 - 1,
    )


def _small(size: int = 4) -> Any:
    return field(default=0, metadata={"format": f"<i{size}"})


@dataclass(slots=True)
class Player:
    """All zeros until the first match, but for `mu`, which collects adjustments made before it."""

    mu: float = 0.0
    variance: float = 0.0  # φ², as it stood at `clock`
    drift: float = 0.0  # σ²
    clock: int = 0  # closes passed in period mode, an instant in live mode
    information: float = 0.0  # summed over the matches not yet applied
    surprise: float = 0.0
    g: float = 0.0  # g(φ), kept for the opponents of the period
    last: int = 0  # when they last played
    peak: float = 0.0
    pending: int = _small()  # matches not yet applied
    updated: int = _small(2)  # 1 once max_batch has forced an update in this period
    watched: int = _small(1)  # 1 while their steps are being recorded
    seeded: int = _small(1)  # 1 if they started from a seed
    matches: int = _small()
    wins: int = _small()
    draws: int = _small()
    teammates: int = _small()  # summed over matches


# What a Step records: a match reached, a comparison with another side, or an update and its occasion.
MATCH, PAIR, CLOSE, BATCH, LIVE = range(5)


@dataclass(slots=True)
class Step:
    """One thing the kernel did for a watched player, with the intermediate values."""

    player: int = 0
    kind: int = 0
    at: int = 0
    mu: float = 0.0  # the player's values before the step
    variance: float = 0.0
    drift: float = 0.0
    event: int = 0  # MATCH
    side: int = 0  # PAIR: the other side
    other_mu: float = 0.0
    other_variance: float = 0.0
    gap: float = 0.0  # d, advantage included
    g: float = 0.0
    expected: float = 0.0
    score: float = 0.0
    weight: float = 0.0
    stretch: float = 0.0  # margin_stretch, where the margin counted; otherwise 1
    information: float = 0.0  # PAIR: its part; an update: the sum
    surprise: float = 0.0
    solved_drift: float = 0.0  # updates, before the guards
    prior: float = 0.0
    posterior: float = 0.0
    gain: float = 0.0  # the change for each unit of surprise
    learned: float = 0.0
    new_mu: float = 0.0  # updates, after the guards
    new_variance: float = 0.0
    new_drift: float = 0.0


@dataclass(slots=True)
class Side:
    """One side of the match in hand."""

    mu: float = 0.0  # the mean of its players
    variance: float = 0.0  # of that mean
    shares: float = 0.0  # the sum of theirs
    seat: int = 0  # its first
    players: int = 0
    expected: float = 0.0  # in a forecast, summed over the other sides
    result: float = 0.0


@dataclass(slots=True)
class Opening:
    """The values of a player that a forecast may use."""

    mu: float = 0.0
    variance: float = 0.0
    seat: int = 0  # their latest in Run.seats


@dataclass(slots=True)
class MatchScore:
    """How good one match's forecast was. Each is a mean over its pairs of sides."""

    loss: float = 0.0
    brier: float = 0.0
    decided: float = 0.0  # the pair did not draw
    right: float = 0.0  # and the favourite won it


BINS = 10


@dataclass(slots=True)
class Band:
    """Sums over the forecasts whose favourite's chance falls in one of BINS equal steps from a half to 1."""

    matches: float = 0.0
    expected: float = 0.0
    observed: float = 0.0


@dataclass(slots=True)
class Seat:
    """One player in one match that was forecast."""

    mu: float = 0.0  # as the forecast saw them
    variance: float = 0.0
    expected: float = 0.0  # their side's mean against the others
    result: float = 0.0
    surprise: float = 0.0
    change: float = 0.0  # known once the update is made
    earlier: int = 0  # the same player's seat before this one


def record_type(row: type) -> np.dtype[Any]:
    formats: dict[Any, str] = {float: "<f8", int: "<i8"}
    return np.dtype([(f.name, f.metadata.get("format", formats[type(f.default)])) for f in fields(row)])


ROWS = {record_type(row): row for row in (Player, Step, Side, Opening, MatchScore, Band, Seat)}
PLAYER, STEP, SIDE, OPENING, MATCH_SCORE, BAND, SEAT = ROWS


class Columns(NamedTuple):
    """Those columns of `Matches` that the kernel reads, in the form that numba can pass."""

    at: Sequence[int]
    event: Sequence[int]
    size: Sequence[int]
    favoured: Sequence[int]
    weight: Sequence[float]
    player: Sequence[int]
    side: Sequence[int]
    rank: Sequence[int]
    score: Sequence[float]  # what margins are taken from
    left: Sequence[bool]
    share: Sequence[float]


_own_columns = attrgetter(*Columns._fields)


def columns_of(matches: Matches, rules: Rules) -> Columns:
    columns = Columns(*_own_columns(matches))
    return columns._replace(score=matches.games) if rules.margin_in_games else columns


NO_MATCHES = Matches.of([])

# Slots of Run.counts. SEATS is how many of Run.seats are from before the matches in hand.
COUNTS = 9
ACTIVE, PERIOD, STEPS, SEATS, HIT_VOLATILITY, HIT_CHANGE, HIT_MIN_RD, HIT_MAX_RD, HIT_BATCH = range(COUNTS)
GUARDS = {
    "max_volatility": HIT_VOLATILITY,
    "max_change": HIT_CHANGE,
    "min_rd": HIT_MIN_RD,
    "max_rd": HIT_MAX_RD,
    "max_batch": HIT_BATCH,
}


class Run(NamedTuple):
    """The memory that the kernel works in. It allocates nothing itself."""

    players: Sequence[Player]
    counts: MutableSequence[int]
    active: MutableSequence[int]  # who has pending matches
    closes: Sequence[int] = ()
    seeds: Sequence[float] = ()  # μ, φ², σ² for each player in turn; NaN or absent for the initial value
    sides: Sequence[Side] = ()  # scratch
    steps: Sequence[Step] = ()
    forecasting: bool = False  # whether to fill the next three
    openings: Sequence[Opening] = ()  # for each player
    scores: Sequence[MatchScore] = ()  # for each of the matches in hand
    bands: Sequence[Band] = ()
    by_seat: bool = False  # whether to fill the next one too
    seats: Sequence[Seat] = ()  # for each seat of the whole history
