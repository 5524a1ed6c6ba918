"""Every match's forecast, with a row for each player, from one replay."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...ledger import events
from ...ledger.packed import Column
from ...ledger.times import Moment
from ..answers.analysis import Forecasts
from ..answers.frames import arrow
from ..core import Table, engine, model
from ..core.table import Forecaster
from ..history.positions import START, count_through
from ..history.replay import walk
from ..history.timeline import Timeline
from ..ledger_file import LedgerFile
from ..queries.columns import player_columns
from ..queries.question import Scope, ask
from ..queries.subsets import Subset
from .trial import Trial


def forecasts(
    file: LedgerFile, scope: Scope, subset: Subset, start: Moment | None, settings: Mapping[str, Any]
) -> Forecasts:
    with file.reading() as tx:
        trial = Trial(ask(tx, scope), subset)
        history, after = trial.supposing(settings), trial.starting(start)
        chunks = list(history.recorded.read())
        seats, losses = _played(history, trial, sum(len(chunk.player) for chunk in chunks))

        def joined(name: str, skipped: int) -> Column:
            return np.concatenate([getattr(chunk, name) for chunk in chunks])[skipped:]

        earlier = sum(count_through(chunk, after) for chunk in chunks)
        at, size, event = (joined(name, earlier) for name in ("at", "size", "event"))
        earlier_seats = len(seats) - int(size.sum())
        seats, match = seats[earlier_seats:], np.repeat(np.arange(len(size)), size)
        rd = model.to_rd(seats["variance"])
        columns = {
            "match": _ids(event, *tx.projection.match_ids.of_pool(scope.pool)).take(match),
            "at": history.zone.walls(at)[match].view("datetime64[us]"),
            **player_columns(trial.question.people, joined("player", earlier_seats)),
            "side": joined("side", earlier_seats).astype(np.int64) + 1,
            "rating": model.to_rating(seats["mu"]),
            "rd": arrow.nulls(len(rd), arrow.float64()) if history.settings.algorithm == "elo" else rd,
            "expected": seats["expected"],
            "result": seats["result"],
            "change": model.SCALE * seats["change"],
            "log_loss": losses[earlier:][match],
            "event": event.astype(np.int64)[match],
            "at_utc": arrow.array(at[match], arrow.timestamp("us", "UTC")),
        }
    return Forecasts.of(trial.context, arrow.table(columns))


def _played(history: Timeline, trial: Trial, seats: int) -> tuple[Column, Column]:
    """The kernel's row for each seat, and each match's log loss."""
    table, forecaster, cut = Table(), Forecaster(seats), trial.cut
    engine.expect(2 * trial.work)  # forecasting a match is as much work again as rating it
    losses = [forecaster.scores["loss"] for _ in walk(history, table, START, cut, shown=cut, forecaster=forecaster)]
    # What the matches of an unfinished period are worth is their part in the preview.
    table.close(history.scenario.setup_at(cut).rules, cut[0], forecaster=forecaster)
    return forecaster.seats, np.concatenate(losses)


def _ids(matches: Column, named: list[int], names: list[str]) -> Any:
    """The id of each of these events: the name that it was given, or else its generated one."""
    place = np.full(max(int(matches.max()), max(named, default=0)) + 1, -1)
    place[named] = np.arange(len(named))
    unnamed = matches[place[matches] < 0]
    place[unnamed] = len(named) + np.arange(len(unnamed))
    generated = [f"{events.GENERATED}{number}" for number in unnamed.tolist()]
    return arrow.array(names + generated, arrow.large_string()).take(place[matches])
