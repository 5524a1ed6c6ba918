"""The matches that one question puts on trial, and which of them are scored."""

import os
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from ...ledger import times
from ...ledger.errors import InvalidError
from ...ledger.packed import Column
from ...ledger.settings import spelled_out
from ...ledger.times import Moment
from ..answers.ratings import Replay
from ..answers.tuning import Evaluation, Sweep, Variant
from ..core import engine
from ..history.positions import CLOSE, START, Position
from ..history.projection import Progress
from ..jobs.questions import Question
from ..jobs.replaying import supposing
from .held import Chunks, Held
from .scoring import Marks, with_newcomer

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
    def __init__(self, question: Question, context: dict[str, Any], progress: Progress) -> None:
        """This and `supposing` read the file, so they belong inside a transaction."""
        self.question, self.context, self.cut = question, context, question.cut
        self.progress = progress
        self.chunks = Chunks(question.timeline, self.cut)
        if not len(self.chunks.at):
            way_out = "Give a later --as-of." if question.dated else "Add results with record or import."
            raise InvalidError(f"The pool {question.pool.name!r} has no matches to forecast. {way_out}")
        self.work = sum(int(np.square(chunk.size, dtype=np.int64).sum()) for chunk in self.chunks.all)

    def supposing(self, settings: Mapping[str, Any]) -> Held:
        return Held(supposing(self.question, settings).timeline, self.chunks)

    def starting(self, start: Moment | None) -> Position:
        """The position after which matches are scored."""
        if start is None:
            return START
        instant = times.instant(start, self.question.timeline.settings.zone)
        if instant > self.chunks.at[-1]:
            raise InvalidError(
                f"No match was played from {start} on. Give a date up to {self._show(-1)}, or leave it out."
            )
        return instant, CLOSE

    def holdout(self, start: Moment | None) -> Position:
        """The position that parts the fitted matches from the rest: by default, the last fifth."""
        at = self.chunks.at
        second = int(at.searchsorted(int(at[0]), "right"))
        if second == len(at):
            raise InvalidError(
                f"Every match is dated {self._show(0)}, so there are no earlier ones to fit and later ones "
                "to test on. Tune when the pool has results from several dates."
            )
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
        return times.show(int(self.chunks.at[index]), self.question.timeline.settings.zone)

    def span(self, matches: int) -> dict[str, Any]:
        """The context of an answer about the last so many matches."""
        first, last = (self.question.time(int(self.chunks.at[index])) for index in (-matches, -1))
        return self.context | {"first_match": first, "last_match": last}

    @cached_property
    def _with_newcomer(self) -> Column:
        return with_newcomer(self.chunks)

    def evaluation(self, history: Held, marks: Marks, elo: Marks, changes: Mapping[str, Any]) -> Evaluation:
        new, settings = self._with_newcomer[-len(marks.loss) :], history.settings_at(self.cut)
        return Evaluation(
            **dict(marks.score()),
            **self.span(len(new)),
            settings=settings,
            changes={name: getattr(settings, name) for name in spelled_out(changes)},
            coin=marks.coin(),
            elo=elo.score(),
            newcomers=marks.score(new) if new.any() else None,
            established=None if new.all() else marks.score(~new),
            calibration=marks.calibration(),
            guards=marks.guards,
        )

    def counted(self, task: str, results: Iterable[Result], total: int) -> list[Result]:
        done: list[Result] = []
        for result in results:
            done.append(result)
            self.progress(task, len(done), total)
        return done

    def marks(self, histories: list[Held], after: Position, threads: Executor) -> list[Marks]:
        engine.expect(self.work * len(histories))
        marks = threads.map(partial(Marks, after=after, cut=self.cut), histories)
        return self.counted("Forecasting", marks, len(histories))

    def evaluate(self, history: Held, after: Position, changes: Mapping[str, Any]) -> Evaluation:
        with every_core() as threads:
            marks, elo = self.marks([history, history.as_elo()], after, threads)
        return self.evaluation(history, marks, elo, changes)

    def sweep(self, histories: list[Held], after: Position, replays: list[Replay], swept: list[str]) -> Sweep:
        """The ledger's own history and replay come first."""

        def scored(history: Held) -> dict[str, Any]:
            marks = Marks(history, after, self.cut)
            return dict(marks.score()) | {"calibration": marks.calibration(), "guards": marks.guards}

        engine.expect(self.work * len(histories))
        with every_core() as threads:
            scores = self.counted("Forecasting", threads.map(scored, histories), len(histories))
        own, *variants = (
            Variant(**score, **{name: value for name, value in replay if name in Variant.model_fields})
            for score, replay in zip(scores, replays, strict=True)
        )
        return Sweep(
            own=own,
            variants=variants,
            swept=swept,
            total=replays[0].total,
            **self.span(own.matches),
        )
