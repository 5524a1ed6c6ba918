"""Scoring forecasts and searching for better settings. Nothing here writes.

Each job loads its history in one short transaction, and does the long work after leaving it.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any, cast

from ...ledger.errors import InvalidError
from ...ledger.times import Moment
from .base import MAIN, KnownAt
from .listing import PAGE
from .questions import Question
from .replaying import Replaying

if TYPE_CHECKING:  # `tuning` loads on first use, so that other commands start without it
    from ..answers.tuning import Evaluation, Sweep, Tuning
    from ..tuning.trial import Trial

MOST_VARIANTS = 100


class Retuning(Replaying):
    def evaluate(
        self,
        *,
        start: Moment | None = None,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
        **settings: Any,
    ) -> "Evaluation":
        """Forecast each match from `start` on from earlier ones alone, and score the forecasts."""
        with self._reading():
            trial = self._trial(self._question(pool, as_of, known_at, published))
            history, after = trial.supposing(settings), trial.starting(start)
        return trial.evaluate(history, after, settings)

    def sweep(
        self,
        *,
        start: Moment | None = None,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
        limit: int | None = PAGE,
        offset: int = 0,
        all: bool = False,
        **settings: Any,
    ) -> "Sweep":
        """`replay` and `evaluate` for each combination of settings, any of which may be a list of values."""
        lists = {name: _listed(value) for name, value in settings.items()}
        if not 0 < (combinations := prod(map(len, lists.values()))) <= MOST_VARIANTS:
            raise InvalidError(
                f"These values make {combinations:,} combinations, and a sweep takes 1 to {MOST_VARIANTS}. "
                "Give other values, or use tune."
            )
        supposed = [{}, *(dict(zip(lists, values, strict=True)) for values in product(*lists.values()))]
        asked: dict[str, Any] = {"as_of": as_of, "known_at": known_at, "published": published, "pool": pool}
        with self._reading():
            trial = self._trial(self._question(**asked))
            histories, after = [trial.supposing(changes) for changes in supposed], trial.starting(start)
            replays = trial.counted(
                "Replaying",
                (self.replay(**asked, limit=limit, offset=offset, all=all, **each) for each in supposed),
                len(supposed),
            )
        return trial.sweep(histories, after, replays, [name for name in lists if len(lists[name]) > 1])

    def tune(
        self,
        *,
        holdout_from: Moment | None = None,
        also: str | Sequence[str] = (),
        keep: str | Sequence[str] = (),
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        pool: str = MAIN,
    ) -> "Tuning":
        """Search for better settings on the matches before the holdout, and test them on the rest.

        `also` adds algorithm, mode or period to the search, and `keep` takes settings out of it.
        """
        from ..tuning import dials
        from ..tuning.tune import tune

        also, keep = _among(also, dials.CHOICES, "--also"), _among(keep, dials.NAMES, "--keep")
        with self._reading():
            trial = self._trial(self._question(pool, as_of, known_at, None))
            split = trial.holdout(holdout_from)
            current = trial.question.timeline.eras[-1].settings
            shaped = [trial.supposing(dict(current) | shape) for shape in dials.shapes(current, also)]
        replay = partial(self.replay, as_of=as_of, known_at=trial.question.known, pool=pool, limit=1)
        return tune(trial, shaped, split, keep, replay)

    def _trial(self, question: Question) -> "Trial":
        from ..tuning.trial import Trial

        return Trial(question, self._context(question), self.progress)


def _listed(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    return list(cast(Iterable[Any], value)) if isinstance(value, Iterable) else [value]


def _among(names: str | Sequence[str], allowed: Iterable[str], option: str) -> list[str]:
    given = [name.replace("-", "_") for item in _listed(names) for name in _listed(item)]
    for name in given:
        if name not in allowed:
            raise InvalidError(f"{option} takes {', '.join(allowed)}, not {name!r:.40}.")
    return given
