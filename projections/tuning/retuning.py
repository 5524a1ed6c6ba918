"""Scoring forecasts and searching for better settings.

Each job loads its history in one short transaction, and does the long work after leaving it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any, cast

from ...ledger.advice import Remedy, call, given
from ...ledger.errors import InvalidError
from ...ledger.times import Moment
from ..answers.ratings import Replay
from ..answers.tuning import Evaluation, Sweep, Tuning
from ..ledger_file import LedgerFile
from ..queries.paging import Page
from ..queries.question import Scope, ask
from ..queries.replay import replay, replayed
from ..queries.subsets import Subset
from . import ranges
from .trial import Trial

MOST_VARIANTS = 100


def evaluate(
    file: LedgerFile, scope: Scope, subset: Subset, start: Moment | None, settings: Mapping[str, Any]
) -> Evaluation:
    with file.reading() as tx:
        trial = Trial(ask(tx, scope), subset)
        history, after = trial.supposing(settings), trial.starting(start)
    return trial.evaluate(history, after, settings)


def sweep(
    file: LedgerFile, scope: Scope, subset: Subset, start: Moment | None, page: Page, settings: Mapping[str, Any]
) -> Sweep:
    lists = {name: _listed(value) for name, value in settings.items()}
    combinations = prod(map(len, lists.values()))
    if not 0 < combinations <= MOST_VARIANTS:
        raise InvalidError(
            f"These values make {combinations:,} combinations, and a sweep takes 1 to {MOST_VARIANTS}.",
            Remedy("Give other values, or use ", call("tune"), "."),
        )
    supposed = [dict(zip(lists, values, strict=True)) for values in product(*lists.values())]
    with file.reading() as tx:
        question = ask(tx, scope)
        trial = Trial(question, subset)
        # The ledger's own row is scored on the same matches as the others, but with the weights that it has.
        histories = [trial.supposing({}, weighed=False), *map(trial.supposing, supposed)]
        after, own = trial.starting(start), replayed(question, replace(trial.selection, weigh=()), {}, page)
        others = (replayed(question, trial.selection, each, page) for each in supposed)
        replays = [own, *trial.collected("Replaying", others, len(supposed))]
    return trial.sweep(histories, after, replays, [name for name in lists if len(lists[name]) > 1])


def tune(
    file: LedgerFile,
    scope: Scope,
    subset: Subset,
    holdout_from: Moment | None,
    also: str | Sequence[str],
    keep: str | Sequence[str],
) -> Tuning:
    from .tune import Plan, search_and_test  # SciPy is slow to load

    also, keep = _among(also, ranges.CHOICES, "also"), _among(keep, ranges.NAMES, "keep")
    with file.reading() as tx:
        trial = Trial(ask(tx, scope), subset)
        split = trial.holdout(holdout_from)
        current = trial.question.timeline.scenario.eras[-1].settings
        shaped = [trial.supposing(dict(current) | shape) for shape in ranges.shapes(current, also)]
        others = [] if "mode" in also else list(ranges.shapes(current, ["mode"]))[1:]
        other_mode = trial.supposing(dict(current) | others[0]) if others else None

    def moves(changes: Mapping[str, Any]) -> Replay:
        """Settings that are adopted hold for every match, whichever they were fitted on."""
        with file.reading() as tx:
            return replay(tx, replace(scope, known_at=trial.question.known), Subset(), changes, Page(1))

    return search_and_test(trial, Plan(shaped, other_mode, split, keep), moves)


def _listed(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    return list(cast(Iterable[Any], value)) if isinstance(value, Iterable) else [value]


def _among(names: str | Sequence[str], allowed: Iterable[str], parameter: str) -> list[str]:
    named = [name.replace("-", "_") for item in _listed(names) for name in _listed(item)]
    if unknown := [name for name in named if name not in allowed]:
        remedy = Remedy(given(**{parameter: ...}), f" takes {', '.join(allowed)}.")
        raise InvalidError(f"{unknown[0]!r:.40} cannot be named there.", remedy)
    return named
