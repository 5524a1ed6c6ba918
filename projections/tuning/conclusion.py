"""What an evaluation comes to, and what to do next."""

from math import log, sqrt

from ...ledger import times
from ...ledger.advice import Message, Remedy, call, given
from ...ledger.packed import Column
from ...ledger.settings import Settings
from .. import words
from ..answers.tuning import FEWEST_MATCHES, MATTERS
from ..history.timeline import Timeline
from .evidence import Evidence


def nothing_earlier(history: Timeline, at: Column) -> Message | None:
    """Why none of the matches played at these times can be forecast from a result, if that is so."""
    first, last = int(at[0]), int(at[-1])
    if len(at) > 1 and first == last:
        return Message(
            f"All {len(at):,} matches are dated {times.show(first, history.zone)}. A match is forecast only from "
            "strictly earlier ones, so there is nothing to score.",
            Remedy("Give the results several dates or times, in the order in which they happened."),
        )
    close = history.periods.end(first)
    if len(at) > 1 and not history.live and (close is None or close > last):
        live = given(mode="live", period="week") if history.calendar.manual else given(mode="live")
        return Message(
            f"All {len(at):,} matches fall in one period. A match is forecast only from earlier periods, "
            "so there is nothing to score.",
            Remedy("Evaluate them with ", live, " or a shorter period."),
        )
    return None


def conclusion(settings: Settings, loss: Column, elo_loss: Column, evidence: Evidence) -> Message:
    """From each match's log loss under the settings, and under Elo."""
    if len(loss) < FEWEST_MATCHES:
        return Message(
            f"Too few to tell: this scores {words.count(len(loss), 'match')}, and it takes {FEWEST_MATCHES}."
        )
    over_coin, over_elo = _clear_gain(log(2) - loss), _clear_gain(elo_loss - loss)
    also: list[str] = []
    if over_elo < 0:
        finding, also = f"Elo does better here, by {-over_elo:.4f}.", ["algorithm", "mode"]
    elif over_coin <= 0:
        finding, also = f"These ratings forecast {'worse' if over_coin else 'no better'} than a coin.", ["mode"]
    elif settings.algorithm == "elo":
        finding, also = f"These ratings beat a coin by {over_coin:.4f}.", ["algorithm"]
    elif over_elo:
        finding = f"These ratings beat Elo by {over_elo:.4f}, and a coin by {over_coin:.4f}."
    else:
        finding, also = "These ratings beat a coin, but do no better than Elo.", ["algorithm", "mode"]
    if unused := list(evidence.unused_by(settings)):
        listed = f"{', '.join(unused[:-1])} and {unused[-1]}" if len(unused) > 1 else unused[0]
        finding += f" The settings ignore {listed}."
    tune = call("tune", also=tuple(also)) if also else call("tune")
    return Message(finding, Remedy("To look for better settings, run ", tune, "."))


def _clear_gain(saved: Column) -> float:
    """The mean of the log loss saved in each match, or 0 if that is negligible or could be noise."""
    mean = float(saved.mean())
    return mean if abs(mean) >= max(MATTERS, 2 * float(saved.std()) / sqrt(len(saved))) else 0.0
