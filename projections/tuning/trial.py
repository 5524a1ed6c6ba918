"""The matches that one question puts on trial, and which of them are scored."""

import os
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from ...ledger import times
from ...ledger.advice import Remedy, call, given
from ...ledger.errors import InvalidError
from ...ledger.packed import Column
from ...ledger.settings import spelled_out
from ...ledger.times import Moment
from ..answers.ratings import Replay
from ..answers.tuning import Evaluation, Scored, Sweep, Variant
from ..core import engine
from ..history.positions import CLOSE, START, Position
from ..history.timeline import Timeline
from ..queries.question import Question
from ..queries.replay import supposing
from ..queries.subsets import Subset, narrowed
from .conclusion import conclusion, nothing_earlier
from .evidence import Evidence, idle_settings
from .scoring import MatchScores, with_newcomer
from .variants import Counted, as_elo, in_memory

Result = TypeVar("Result")


@contextmanager
def every_core() -> Generator[Executor]:
    """The compiled kernel releases the GIL, so threads are enough."""
    threads = ThreadPoolExecutor(os.cpu_count())
    try:
        yield threads
    finally:
        threads.shutdown(cancel_futures=True)


class Trial:
    def __init__(self, question: Question, subset: Subset) -> None:
        """This and `supposing` read the file, so they belong inside a transaction."""
        self._whole, self.selection = question, subset.selection(question)
        self.question = question = narrowed(question, self.selection)
        self.context, self.cut, self.progress = question.context(), question.cut, question.tx.progress
        self.context.notes += subset.notes()
        self.matches = Counted(question.timeline, self.cut)
        if not len(self.matches.at):
            raise _no_matches(question, subset)
        self.work = sum(int(np.square(chunk.size, dtype=np.int64).sum()) for chunk in self.matches.chunks)

    def supposing(self, settings: Mapping[str, Any], *, weighed: bool = True) -> Timeline:
        selection = self.selection if weighed else replace(self.selection, weigh=())
        other = supposing(self._whole, settings, selection)
        same_days = other.timeline.scenario.day_zone.name == self.question.timeline.scenario.day_zone.name
        same_matches = same_days and selection == self.selection
        history = in_memory(other.timeline, self.matches if same_matches else Counted(other.timeline, other.cut))
        self.context.notes += [note for note in idle_settings(history, self.cut) if note not in self.context.notes]
        return history

    def starting(self, start: Moment | None) -> Position:
        """The position after which matches are scored."""
        if start is None:
            return START
        instant = times.instant(start, self.question.timeline.zone)
        if instant > self.matches.at[-1]:
            raise InvalidError(
                f"No match was played from {start} on. Give a date up to {self._show(-1)}, or leave it out."
            )
        return instant, CLOSE

    def holdout(self, start: Moment | None) -> Position:
        """The position that parts the fitted matches from the rest: by default, the last fifth."""
        at = self.matches.at
        second = int(at.searchsorted(int(at[0]), "right"))
        if second == len(at):
            cause = nothing_earlier(self.question.timeline, at)
            raise InvalidError(cause or "There is only one match. Tune when the pool has results from several dates.")
        if start is None:
            return int(at[max(len(at) * 4 // 5, second)]), CLOSE
        split = self.starting(start)
        if split[0] <= at[0]:
            raise InvalidError(
                f"No match was played before {start}, so there is nothing to fit. "
                f"Give a date well after {self._show(0)}, or leave it out."
            )
        return split

    def _show(self, index: int) -> str:
        return times.show(int(self.matches.at[index]), self.question.timeline.zone)

    def span(self, matches: int) -> Scored:
        """The context of an answer about the last so many matches."""
        first, last = (self.question.timeline.zone.local(int(self.matches.at[index])) for index in (-matches, -1))
        return Scored(first_match=first, last_match=last, **vars(self.context))

    @cached_property
    def _with_newcomer(self) -> Column:
        return with_newcomer(self.matches)

    def evaluation(
        self, history: Timeline, scores: MatchScores, elo: MatchScores, changes: Mapping[str, Any]
    ) -> Evaluation:
        new, settings = self._with_newcomer[-len(scores.loss) :], history.scenario.settings_at(self.cut)
        blind = None if len(history.scenario.seeds) else nothing_earlier(history, self.matches.at)
        return Evaluation(
            **dict(scores.score()),
            **vars(self.span(len(new))),
            settings=settings,
            changes={name: getattr(settings, name) for name in spelled_out(changes)},
            coin=scores.coin(),
            elo=elo.score(),
            newcomers=scores.score(new) if new.any() else None,
            established=None if new.all() else scores.score(~new),
            calibration=scores.calibration(),
            guards=scores.guards,
            conclusion=blind or conclusion(settings, scores.loss, elo.loss, Evidence.of(history, self.cut)),
        )

    def collected(self, task: str, results: Iterable[Result], total: int) -> list[Result]:
        done: list[Result] = []
        for result in results:
            done.append(result)
            self.progress(task, len(done), total)
        return done

    def scores(self, histories: list[Timeline], after: Position, threads: Executor) -> list[MatchScores]:
        engine.expect(self.work * len(histories))
        scores = threads.map(partial(MatchScores, after=after, cut=self.cut), histories)
        return self.collected("Forecasting", scores, len(histories))

    def evaluate(self, history: Timeline, after: Position, changes: Mapping[str, Any]) -> Evaluation:
        with every_core() as threads:
            scores, elo = self.scores([history, as_elo(history)], after, threads)
        return self.evaluation(history, scores, elo, changes)

    def sweep(self, histories: list[Timeline], after: Position, replays: list[Replay], swept: list[str]) -> Sweep:
        """The ledger's own history and replay come first."""

        def variant(history: Timeline, replay: Replay) -> Variant:
            scores = MatchScores(history, after, self.cut)
            return Variant(
                changes=replay.changes,
                calibration=scores.calibration(),
                guards=scores.guards,
                moved=replay.moved,
                reranked=replay.reranked,
                players=replay.players,
                movers=replay.movers,
                **vars(scores.score()),
            )

        engine.expect(self.work * len(histories))
        with every_core() as threads:
            own, *variants = self.collected("Forecasting", threads.map(variant, histories, replays), len(histories))
        return Sweep(
            own=own,
            variants=variants,
            swept=swept,
            total=replays[0].total,
            **vars(self.span(own.matches)),
        )


def _no_matches(question: Question, subset: Subset) -> InvalidError:
    cause = f"The pool {question.pool.name!r} has no matches to forecast."
    if subset.only or subset.without:
        return InvalidError(cause, Remedy("Check ", given(only=...), " and ", given(without=...), "."))
    if question.dated:
        return InvalidError(cause, Remedy("Give a later ", given(as_of=...), "."))
    return InvalidError(cause, Remedy("Add results with ", call("record"), " or ", call("import_files"), "."))
