"""Every player's values at one point of a history, and the ways to move them on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ...ledger.packed import Matches
from . import engine, kernel
from .maths import aged
from .model import (
    ACTIVE,
    BAND,
    BINS,
    CLOSE,
    COUNTS,
    GUARDS,
    MATCH_SCORE,
    NO_MATCHES,
    OPENING,
    PERIOD,
    PLAYER,
    SCALE,
    SEAT,
    SEATS,
    SIDE,
    STEP,
    STEPS,
    Player,
    Rules,
    Run,
    Step,
    columns_of,
    to_variance,
)

Array = NDArray[Any]

_NO_FLOATS = np.empty(0)
_NO_INSTANTS = np.empty(0, np.int64)
_NO_STEPS = np.empty(0, STEP)
_NO_SIDES = np.empty(0, SIDE)


class Setup(NamedTuple):
    """What a history is played under."""

    rules: Rules
    closes: Array = _NO_INSTANTS  # sorted; empty in live mode
    seeds: Array = _NO_FLOATS  # as Run.seeds


@dataclass
class Trace:
    """Collects what the kernel does for some players."""

    players: list[int]
    parts: list[Array] = field(default_factory=list[Array])

    def steps(self, player: int) -> list[Step]:
        return [Step(*row) for part in self.parts for row in part[part["player"] == player].tolist()]


class Forecaster:
    """Collects the kernel's forecasts. It must be handed to every `play` from the start of the history."""

    def __init__(self, seats: int = 0) -> None:
        """Given the number of `seats` in the whole history, it also keeps a row for each."""
        self.openings: Array = np.zeros(0, OPENING)
        self.scores: Array = np.zeros(0, MATCH_SCORE)  # of the matches that were last played
        self.bands: Array = np.zeros(BINS, BAND)
        self.seats: Array = np.zeros(seats, SEAT)

    def make_room(self, players: int, matches: int) -> None:
        self.openings, self.scores = _grown(self.openings, players), np.zeros(matches, MATCH_SCORE)


_NO_FORECASTS = Forecaster()


def _grown(rows: Array, count: int) -> Array:
    """The same rows, followed by zeros if it takes more to make `count`."""
    if count <= len(rows):
        return rows
    grown = np.zeros(max(count, len(rows) * 9 // 8), rows.dtype)
    grown.view(np.uint8)[: rows.nbytes] = rows.view(np.uint8)
    return grown


class Table:
    def __init__(self, players: Array | None = None, period: int = 0) -> None:
        self.players: Array = np.zeros(0, PLAYER) if players is None else players
        self._counts = np.zeros(COUNTS, np.int64)
        self._counts[PERIOD] = period
        self._active: Array | None = None

    @property
    def period(self) -> int:
        """How many closes have been passed."""
        return self._counts.item(PERIOD)

    @property
    def guards(self) -> dict[str, int]:
        """How often each guard has changed a number since this table was made."""
        return {name: int(self._counts[slot]) for name, slot in GUARDS.items()}

    def copy(self) -> "Table":
        return Table(self.players.view(np.uint8).copy().view(PLAYER), self.period)

    def reserve(self, count: int) -> None:
        """Make room for players numbered below `count`."""
        if count > len(self.players):
            self.players, self._active = _grown(self.players, count), None

    def play(
        self,
        setup: Setup,
        matches: Matches | None,
        through: int,
        trace: Trace | None = None,
        forecaster: Forecaster | None = None,
    ) -> None:
        """Rate `matches`, whose players must have room, and close the periods that end by `through`."""
        matches, counts = NO_MATCHES if matches is None else matches, self._counts
        work, widest, duels = 4 * len(matches), 2, matches.all_duels
        if not duels:
            work, widest = int(np.square(matches.size, dtype=np.int64).sum()), int(matches.size.max())
        steps = _NO_STEPS
        if trace:
            self.reserve(max(trace.players) + 1)
            seats = np.count_nonzero(np.isin(matches.player, trace.players))
            steps = np.zeros(len(trace.players) + seats * (widest + 2), STEP)
            self.players["watched"][trace.players] = 1
            counts[STEPS] = 0
        if forecaster:
            forecaster.make_room(len(self.players), len(matches))
        active, forecasts = self._waiting(), forecaster or _NO_FORECASTS
        by_seat = len(forecasts.seats) > 0
        assert not by_seat or counts[SEATS] + len(matches.player) <= len(forecasts.seats)
        if self.has_close_by(setup, through):
            work += int(counts[ACTIVE])
        sides = _NO_SIDES if duels and not forecaster else np.zeros(widest, SIDE)
        memory: Any = (
            self.players, counts, active, setup.closes, setup.seeds, sides, steps,
            bool(forecaster), forecasts.openings, forecasts.scores, forecasts.bands, by_seat, forecasts.seats,
        )  # fmt: skip
        extras = bool(trace or forecaster or setup.rules.margin_scale or setup.rules.learning or not matches.plain)
        engine.execute(Run(*memory), setup.rules, columns_of(matches, setup.rules), through, extras, work)
        if by_seat:
            counts[SEATS] += len(matches.player)
        if trace:
            self.players["watched"][trace.players] = 0
            trace.parts.append(steps[: counts[STEPS]])

    def has_close_by(self, setup: Setup, through: int) -> bool:
        """Whether a period that is still open here ends by an instant."""
        period = self.period
        return period < len(setup.closes) and setup.closes.item(period) <= through

    def _waiting(self) -> Array:
        """As Run.active."""
        if self._active is None:
            waiting = np.flatnonzero(self.players["pending"])
            self._active = np.empty(len(self.players), np.uint32)
            self._active[: len(waiting)] = waiting
            self._counts[ACTIVE] = len(waiting)
        return self._active

    def close(self, rules: Rules, at: int, trace: Trace | None = None, forecaster: Forecaster | None = None) -> None:
        """Close the open period now."""
        self.play(Setup(rules, np.full(self.period + 1, at)), None, at, trace, forecaster)

    def previews(self, rules: Rules, numbers: Sequence[int] | Array) -> Array:
        """The rows that these players would have if the open period closed now."""
        part = Table(self.players[numbers])
        part.close(rules, 0)
        return part.players

    def player(self, setup: Setup, number: int, at: int) -> Player:
        """One player as they stand at `at`: aged, or at their seed if they have not played."""
        player = Player(*self.players.item(number)) if number < len(self.players) else Player()
        if not player.matches:
            kernel.begin(player, number, cast(Any, setup.seeds.data), setup.rules)
        elif not player.pending:
            ticks = self._now(setup.rules, at) - player.clock
            player.variance = min(aged(player.variance, player.drift, ticks, setup.rules), setup.rules.max_variance)
        return player

    def preview(self, setup: Setup, number: int, at: int) -> Player:
        """As `player`, with any pending matches applied."""
        player = self.player(setup, number, at)
        if player.pending:
            kernel.update(Run([player], [0] * COUNTS, []), setup.rules, 0, CLOSE, at, True)
        return player

    def entering(self, setup: Setup, number: int, at: int) -> Player:
        """One player as an opponent meets them in a match at `at`, before the results of its period."""
        player = Player(*self.players.item(number)) if number < len(self.players) else Player()
        counts = [0] * COUNTS
        counts[PERIOD] = self.period
        alone = Run(cast(Any, {number: player}), counts, [0], seeds=cast(Any, setup.seeds.data))
        kernel.arrive(alone, setup.rules, number, at, False)
        return player

    def means(self, setup: Setup, count: int) -> Array:
        """Everyone's μ, as `player` gives it, for at least `count` players."""
        means = np.full(max(count, len(self.players), len(setup.seeds) // 3), setup.rules.initial_mu)
        seeds = setup.seeds[::3]
        np.copyto(means[: len(seeds)], seeds, where=~np.isnan(seeds))
        own = means[: len(self.players)]
        own[:] = self.players["mu"] + np.where(self.players["matches"] > 0, 0.0, own)
        return means

    def variances(self, rules: Rules, at: int) -> Array:
        """Everyone's φ² at `at`. Meaningful for those who have played and have nothing pending."""
        rows = self.players
        ticks = self._now(rules, at) - rows["clock"]
        return np.minimum(aged(rows["variance"], rows["drift"], ticks, rules), rules.max_variance)

    def age(self, rules: Rules, at: int) -> None:
        """Apply idle time up to `at`, before something changes how it counts."""
        started = self.players["matches"] > 0
        self.players["variance"][started] = self.variances(rules, at)[started]
        self.players["clock"][started] = self._now(rules, at)

    def adjust(self, number: int, points: float) -> None:
        self.reserve(number + 1)
        row = self.players[number]
        row["mu"] += points / SCALE
        if row["matches"]:
            row["peak"] = max(row["peak"], row["mu"])

    def new_season(self, rules: Rules, at: int, fraction: float, rd: float) -> None:
        """Move ratings `fraction` of the way to the initial one, and raise RD to at least `rd`."""
        self.age(rules, at)
        started = self.players["matches"] > 0
        mu, variance, peak = (self.players[name] for name in ("mu", "variance", "peak"))
        mu[started] += fraction * (rules.initial_mu - mu[started])
        peak[started] = np.maximum(peak[started], mu[started])
        variance[started] = np.maximum(variance[started], min(to_variance(rd), rules.max_variance))

    def _now(self, rules: Rules, at: int) -> int:
        return at if rules.live else self.period
