"""Whether a gain on the holdout is worth acting on."""

from math import sqrt

import numpy as np
from scipy import special

from ...ledger import times
from ...ledger.advice import Message, Remedy, given
from ...ledger.packed import Column
from .. import words
from ..answers.tuning import FEWEST_MATCHES, MATTERS, Gain, Verdict

_ENOUGH_PERIODS = 8
_RESAMPLES = 2000


def gain(saved: Column, at: Column, closes: Column, *, live: bool) -> Gain:
    """The mean of the log loss `saved` in each match, with a 95% interval from resampling whole periods."""
    blocks, unit = closes.searchsorted(at, "right"), "period"
    if live and len(np.unique(blocks)) < _ENOUGH_PERIODS:
        blocks, unit = at // times.DAY, "day"  # a live pool's closes change no number
    _, blocks, sizes = np.unique(blocks, return_inverse=True, return_counts=True)
    mean, count = float(saved.mean()), len(sizes)
    if count < 2:
        return Gain(log_loss=mean, low=None, high=None, periods=count, unit=unit)
    sums, random = np.bincount(blocks, saved), np.random.default_rng(0)
    draws = (random.integers(count, size=count) for _ in range(_RESAMPLES))
    error = float(np.std([sums[drawn].sum() / sizes[drawn].sum() for drawn in draws]))
    # Resampling a few periods understates the error. Hence Student's t, and a floor at the error that
    # independent matches would have.
    error = max(error * sqrt(count / (count - 1)), float(saved.std(ddof=1)) / sqrt(len(saved)))
    reach = float(special.stdtrit(count - 1, 0.975)) * error
    return Gain(log_loss=mean, low=mean - reach, high=mean + reach, periods=count, unit=unit)


def judge(gained: Gain, matches: int, changed: bool) -> tuple[Verdict, str]:
    keep = "Keep the current settings"
    if matches < FEWEST_MATCHES or gained.low is None or gained.high is None:
        return "too few", (
            f"{keep}: the holdout has {words.count(matches, 'match')} in "
            f"{words.count(gained.periods, gained.unit)}, too few to tell. "
            f"It takes {FEWEST_MATCHES} matches and two {gained.unit}s."
        )
    if not changed:
        return "unchanged", f"{keep}: the search found none better."
    if gained.high < 0:
        return "worse", f"{keep}: those that fit the earlier matches best do worse on the holdout."
    if not gained.low > 0:
        return "noise", f"{keep}: the difference on the holdout could be noise."
    if gained.log_loss < MATTERS:
        return "negligible", f"{keep}: the gain is real, but under {MATTERS}."
    return "adopt", "Adopt the tuned settings: they forecast the holdout better, by more than noise."


def other_mode(mode: str, further: Gain, matches: int) -> Message:
    """What the mode that was not asked for would gain, beyond the tuned settings."""
    outcome, _ = judge(further, matches, changed=True)
    tried = f"{mode.capitalize()} mode, tuned likewise,"
    remedy = Remedy("To let the search change the mode, add ", given(also="mode"), ".")
    if outcome == "adopt":
        return Message(f"{tried} would gain a further {further.log_loss:.4f} on the holdout.", remedy)
    if further.log_loss <= -MATTERS:
        return Message(f"{tried} does worse on the holdout, by {-further.log_loss:.4f}.")
    if further.log_loss < MATTERS:
        return Message(f"{tried} would gain next to nothing.")
    return Message(f"{tried} gains a further {further.log_loss:.4f} on the holdout, which could be noise.", remedy)
