"""Which settings some matches can say anything about."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from ...ledger.packed import Matches
from ...ledger.settings import Settings
from ..history.positions import CLOSE, START, Position
from ..history.timeline import Timeline

_FEWEST_NEWCOMERS = 20
_SHAPING = {"margin_stretch": "margin_scale", "margin_of": "margin_scale", "learning_matches": "learning"}

Unit = Literal["score", "games"]


class Margins(NamedTuple):
    """The winning margins, in one of the units that `margin_of` names."""

    matches: int
    median: float


class Evidence(NamedTuple):
    advantage: bool
    margins: dict[Unit, Margins]  # in each unit in which they vary
    fields: bool
    # Where the first third of the matches ends, if newcomers keep arriving after that. Until then everybody is
    # new, which says nothing of how a newcomer compares with a settled pool.
    run_in: Position | None

    @classmethod
    def of(cls, history: Timeline, through: Position) -> "Evidence":
        chunks = list(history.matches(START, through))
        units: tuple[Unit, ...] = "games", "score"
        return cls(
            advantage=any(chunk.favoured.max() >= 0 for chunk in chunks),
            margins={unit: margins for unit in units if (margins := _margins(chunks, unit))},
            fields=any(chunk.side.max() > 1 for chunk in chunks),
            run_in=_run_in(history, chunks),
        )

    @property
    def best_unit(self) -> Unit | None:
        """The one that the most matches have. Games say more than sets, so they win a tie."""
        return max(self.margins, key=lambda unit: self.margins[unit].matches, default=None)

    def unused_by(self, settings: Settings) -> Iterator[str]:
        if self.advantage and not settings.advantage:
            yield "who had the advantage"
        if self.margins and (settings.margin_scale == "off" or settings.margin_of not in self.margins):
            yield "the margins of victory"
        if self.run_in and not settings.learning:
            yield "that newcomers may improve"


def shapes_nothing(settings: Settings, name: str) -> bool:
    """Whether a setting only shapes another that is off."""
    return name in _SHAPING and not settings.number(_SHAPING[name])


def idle_settings(history: Timeline, through: Position) -> Iterator[str]:
    """Notes on settings that have nothing to act on. They would otherwise seem to be of no help."""
    settings = history.scenario.settings_at(through)
    for name, shaped in _SHAPING.items():
        if shapes_nothing(settings, name) and getattr(settings, name) != Settings.model_fields[name].default:
            yield f"{name} changes nothing until {shaped} is set."
    if settings.advantage and all(chunk.favoured.max() < 0 for chunk in history.matches(START, through)):
        yield "No match has a side with the advantage, so that setting changes nothing."
    tallies = (getattr(chunk, settings.margin_of) for chunk in history.matches(START, through))
    if settings.margin_scale != "off" and all(np.isnan(tally).all() for tally in tallies):
        lacking = "games" if settings.margin_of == "games" else "scores"
        yield f"No match has {lacking}, so the settings for margins change nothing."


def _margins(chunks: list[Matches], unit: Unit) -> Margins | None:
    gaps = np.concatenate([np.abs(np.diff(getattr(c, unit)))[c.side[1:] > c.side[:-1]] for c in chunks])
    wins = gaps[gaps > 0]
    # Scores that only restate the result, such as 1-0 every time, say nothing more than it does.
    if not len(wins) or wins.min() == wins.max():
        return None
    return Margins(int(np.count_nonzero(gaps >= 0)), float(np.median(wins)))


def _run_in(history: Timeline, chunks: list[Matches]) -> Position | None:
    at = np.concatenate([chunk.at for chunk in chunks])
    end = int(at[len(at) // 3])
    if end == at[0]:
        return None
    early, late = np.zeros((2, max(int(chunk.player.max()) for chunk in chunks) + 1), bool)
    for chunk in chunks:
        seats = chunk.starts[chunk.at.searchsorted(end)]
        early[chunk.player[:seats]] = late[chunk.player[seats:]] = True
    newcomers = np.setdiff1d(np.flatnonzero(late & ~early), history.scenario.seeds["player"], assume_unique=True)
    return (end, CLOSE) if len(newcomers) >= _FEWEST_NEWCOMERS else None
