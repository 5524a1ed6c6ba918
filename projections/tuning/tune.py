"""A whole tune: search on the earlier matches, test on the holdout, and recommend."""

from collections.abc import Callable
from itertools import count
from math import isfinite

from ...ledger.settings import STRUCTURAL
from ..answers.ratings import Replay
from ..answers.tuning import Shape, Tuning
from ..core import engine
from ..history.positions import Position
from . import dials, search, verdict
from .held import Held
from .trial import Trial, every_core

_RESHAPING = 5e-4  # another algorithm, mode or period must fit better by this much to be preferred


def tune(trial: Trial, shaped: list[Held], split: Position, keep: list[str], replay: Callable[..., Replay]) -> Tuning:
    """`shaped` is the history under each algorithm, mode and period to try, with the current ones first."""
    own, current = shaped[0], shaped[0].settings
    evidence = dials.Evidence.of(list(own.matches(through=split)))
    expected, done = search.REPLAYS * len(shaped), count(1)
    engine.expect(trial.work * expected)

    def tick() -> None:
        trial.progress("Searching", min(next(done), expected - 1), expected)

    with every_core() as threads:
        searches: list[search.Search] = []
        for history in shaped:
            turned = [d for d in dials.dials(history.settings, history, evidence) if d.name not in keep]
            searches.append(search.Search(history, split, turned, threads, tick))
        found = [each.best() for each in searches]
        losses = [each.losses([best])[0] for each, best in zip(searches, found, strict=True)]
        winner = min(range(len(found)), key=lambda i: losses[i] + _RESHAPING * (i > 0))
        best, effects = found[winner], searches[winner].effects(found[winner])
        trial.progress("Searching", expected, expected)

        changes = {name: value for name, value in best if value != getattr(current, name)}
        tuned = shaped[winner].under(best)
        histories = [own, tuned, own.as_elo(), tuned.as_elo()]
        if changes and changes.keys().isdisjoint(STRUCTURAL):
            histories.append(own.switching(current, changes, split[0]))
        before, after, own_elo, tuned_elo, *forward = trial.marks(histories, split, threads)

    matches = len(before.loss)
    gain = verdict.gain(before.loss - after.loss, trial.chunks.at[-matches:], own)
    outcome, summary = verdict.judge(gain, matches, bool(changes))
    moves = replay(**changes)
    return Tuning(
        settings=best if outcome == "adopt" else current,
        recommended=outcome == "adopt",
        verdict=outcome,
        summary=summary,
        changes=changes,
        holdout_from=trial.question.time(split[0]),
        fitted=len(trial.chunks.at) - matches,
        current=trial.evaluation(own, before, own_elo, {}),
        tuned=trial.evaluation(tuned, after, tuned_elo, changes),
        gain=gain,
        going_forward=forward[0].score() if forward else None,
        effects=effects,
        shapes=[
            Shape(**each.model_dump(include=set(dials.CHOICES)), log_loss=loss if isfinite(loss) else None)
            for each, loss in zip(found, losses, strict=True)
        ],
        replays=next(done) - 1,
        moved=moves.moved,
        reranked=moves.reranked,
        movers=moves.movers,
        **trial.context,
    )
