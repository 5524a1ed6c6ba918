"""A whole tune: search on the earlier matches, test on the holdout, and recommend."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from itertools import count
from math import isfinite
from typing import Any, NamedTuple

from ...ledger.settings import STRUCTURAL, Settings
from .. import words
from ..answers.ratings import Replay
from ..answers.tuning import Gain, OtherMode, Shape, Tuning
from ..core import engine
from ..history.positions import START, Position
from ..history.timeline import Timeline
from . import ranges, search, verdict
from .conclusion import nothing_earlier
from .evidence import Evidence
from .scoring import MatchScores
from .trial import Trial, every_core
from .variants import as_elo, varied


class Plan(NamedTuple):
    shaped: list[Timeline]  # the history under each algorithm, mode and period to try, the current ones first
    other_mode: Timeline | None  # the current history in the mode that is tried, but may not be recommended
    split: Position  # where the holdout begins
    keep: list[str]


class Fit(NamedTuple):
    search: search.Search
    settings: Settings
    loss: float  # on the fitted matches

    @property
    def history(self) -> Timeline:
        return varied(self.search.history, dict(self.settings))

    def shape(self) -> Shape:
        loss = self.loss if isfinite(self.loss) else None
        return Shape(**self.settings.model_dump(include=set(ranges.CHOICES)), log_loss=loss)


def search_and_test(trial: Trial, plan: Plan, replay: Callable[[Mapping[str, Any]], Replay]) -> Tuning:
    own, current, split = plan.shaped[0], plan.shaped[0].settings, plan.split
    with every_core() as threads:
        fits, after_run_in, replays = _fit_each(trial, plan, threads)
        other = fits.pop() if plan.other_mode else None
        best = min(fits, key=lambda fit: fit.loss + search.LEAST_GAIN * (fit is not fits[0]))
        effects, changes = best.search.effects(best.settings), _changes(best.settings, current)
        trial.progress("Searching", 1, 1)
        histories = [own, best.history, as_elo(own), as_elo(best.history)]
        if changes and changes.keys().isdisjoint(STRUCTURAL):
            histories.append(varied(own, changes, split[0]))
        before, after, own_elo, tuned_elo, *forward = trial.scores(histories, split, threads)

    matches, at = len(before.loss), trial.matches.at

    def gain(old: MatchScores, new: MatchScores) -> Gain:
        return verdict.gain(old.loss - new.loss, at[-matches:], own.periods.closes, live=own.live)

    def compared(fit: Fit) -> OtherMode:
        scores = MatchScores(fit.history, split, trial.cut)
        further = gain(after, scores)
        return OtherMode(
            mode=fit.settings.mode,
            changes=_changes(fit.settings, current),
            gain=further,
            summary=verdict.other_mode(fit.settings.mode, further, matches),
            **vars(scores.score()),
        )

    gained = gain(before, after)
    outcome, summary = verdict.judge(gained, matches, bool(changes))
    if outcome != "adopt" and (blind := nothing_earlier(own, at)):
        summary = f"Keep the current settings. {blind.cause}"
    # The ledger's settings may have changed on the way, and these figures suppose the latest ones throughout.
    eras = trial.question.timeline.scenario.eras
    throughout = {name: value for era in eras for name, value in _changes(current, era.settings).items()}
    if throughout:
        note = f"Settings have changed during this history. Current supposes {words.settings(throughout)} all along."
        trial.context.notes.append(note)
    moves = replay(throughout | changes)
    return Tuning(
        settings=best.settings if outcome == "adopt" else current,
        recommended=outcome == "adopt",
        verdict=outcome,
        summary=summary,
        changes=changes,
        holdout_from=own.zone.local(split[0]),
        fitted=len(at) - matches,
        run_in=int(at.searchsorted(after_run_in[0])),
        current=trial.evaluation(own, before, own_elo, throughout),
        tuned=trial.evaluation(best.history, after, tuned_elo, throughout | changes),
        gain=gained,
        going_forward=forward[0].score() if forward else None,
        other_mode=other and compared(other),
        effects=effects,
        shapes=[fit.shape() for fit in fits],
        replays=replays,
        moved=moves.moved,
        reranked=moves.reranked,
        movers=moves.movers,
        **vars(trial.context),
    )


def _fit_each(trial: Trial, plan: Plan, threads: Executor) -> tuple[list[Fit], Position, int]:
    """A fit for each history of the plan, the position after which they were scored, and the replays that it took."""
    histories = [*plan.shaped, plan.other_mode] if plan.other_mode else plan.shaped
    evidence = Evidence.of(histories[0], plan.split)
    after = evidence.run_in if evidence.run_in and "learning" not in plan.keep else START
    expected, done = search.REPLAYS * len(histories), count(1)
    engine.expect(trial.work * expected)

    def tick() -> None:
        trial.progress("Searching", min(next(done), expected - 1), expected)

    fits: list[Fit] = []
    for history in histories:
        each = search.Search(history, after, plan.split, ranges.space(history, evidence, plan.keep), threads, tick)
        found = each.best()
        fits.append(Fit(each, found, each.losses([found])[0]))
    return fits, after, next(done) - 1


def _changes(settings: Settings, current: Settings) -> dict[str, Any]:
    return {name: value for name, value in settings if value != getattr(current, name)}
