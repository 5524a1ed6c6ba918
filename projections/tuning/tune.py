"""A whole tune: search on the earlier matches, test on the holdout, and recommend."""

from collections.abc import Callable, Mapping
from itertools import count
from math import isfinite
from typing import Any

from ...ledger.settings import STRUCTURAL
from ..answers.ratings import Replay
from ..answers.tuning import Shape, Tuning
from ..core import engine
from ..history.positions import Position
from ..history.timeline import Timeline
from . import ranges, search, verdict
from .trial import Trial, every_core
from .variants import as_elo, varied

_RESHAPING = 5e-4  # another algorithm, mode or period must fit better by this much to be preferred


def search_and_test(
    trial: Trial,
    shaped: list[Timeline],
    split: Position,
    keep: list[str],
    replay: Callable[[Mapping[str, Any]], Replay],
) -> Tuning:
    """`shaped` is the history under each algorithm, mode and period to try, with the current ones first."""
    own, current = shaped[0], shaped[0].settings
    evidence = ranges.Evidence.of(list(own.matches(through=split)))
    expected, done = search.REPLAYS * len(shaped), count(1)
    engine.expect(trial.work * expected)

    def tick() -> None:
        trial.progress("Searching", min(next(done), expected - 1), expected)

    with every_core() as threads:
        searches: list[search.Search] = []
        for history in shaped:
            searched = [each for each in ranges.ranges(history.settings, history, evidence) if each.name not in keep]
            searches.append(search.Search(history, split, searched, threads, tick))
        found = [each.best() for each in searches]
        losses = [each.losses([best])[0] for each, best in zip(searches, found, strict=True)]
        winner = min(range(len(found)), key=lambda i: losses[i] + _RESHAPING * (i > 0))
        best, effects = found[winner], searches[winner].effects(found[winner])
        trial.progress("Searching", expected, expected)

        changes = {name: value for name, value in best if value != getattr(current, name)}
        tuned = varied(shaped[winner], dict(best))
        histories = [own, tuned, as_elo(own), as_elo(tuned)]
        if changes and changes.keys().isdisjoint(STRUCTURAL):
            histories.append(varied(own, changes, split[0]))
        before, after, own_elo, tuned_elo, *forward = trial.scores(histories, split, threads)

    matches = len(before.loss)
    gain = verdict.gain(before.loss - after.loss, trial.matches.at[-matches:], own.periods.closes, live=own.live)
    outcome, summary = verdict.judge(gain, matches, bool(changes))
    moves = replay(changes)
    return Tuning(
        settings=best if outcome == "adopt" else current,
        recommended=outcome == "adopt",
        verdict=outcome,
        summary=summary,
        changes=changes,
        holdout_from=own.zone.local(split[0]),
        fitted=len(trial.matches.at) - matches,
        current=trial.evaluation(own, before, own_elo, {}),
        tuned=trial.evaluation(tuned, after, tuned_elo, changes),
        gain=gain,
        going_forward=forward[0].score() if forward else None,
        effects=effects,
        shapes=[
            Shape(**each.model_dump(include=set(ranges.CHOICES)), log_loss=loss if isfinite(loss) else None)
            for each, loss in zip(found, losses, strict=True)
        ],
        replays=next(done) - 1,
        moved=moves.moved,
        reranked=moves.reranked,
        movers=moves.movers,
        **vars(trial.context),
    )
