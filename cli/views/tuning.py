"""Forecast scores, sweeps and tuning. The report shows the same tables and sentences."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from textwrap import fill
from typing import Any, NamedTuple

from ...projections import words
from ...projections.answers.ratings import Row
from ...projections.answers.tuning import MATTERS, Effect, Evaluation, Score, Sweep, Tuning, Variant
from ...projections.tuning.scoring import NEWCOMER
from ..output import figure, records, showing, table, text
from ..remedies import for_commands
from ..wording import day

_SCORES = [">Log loss", ">Brier", ">Accuracy"]


class Grid(NamedTuple):
    """A header that begins with ">" is set to the right."""

    headers: Sequence[str]
    rows: Sequence[Sequence[Any]]


def value(setting: Any) -> str:
    return f"{setting:g}" if isinstance(setting, float) else str(setting)


def span(answer: Evaluation | Sweep, matches: int) -> str:
    pool = "" if answer.pool == "main" else f" in {answer.pool}"
    return f"{words.count(matches, 'match')}{pool}, {day(answer.first_match)} to {day(answer.last_match)}"


def _marks(score: Score) -> list[str]:
    return [figure(score.log_loss, ".4f"), figure(score.brier, ".4f"), figure(score.accuracy, ".1%")]


def _scores(named: Mapping[str, Score | None]) -> Grid:
    rows = [[name, f"{score.matches:,}", *_marks(score)] for name, score in named.items() if score]
    return Grid(["Forecasts", ">Matches", *_SCORES], rows)


def _baselines(result: Evaluation) -> dict[str, Score | None]:
    return {f"Elo, K {result.settings.k:g}": result.elo, "A coin": result.coin}


def scores(result: Evaluation) -> Grid:
    return _scores(
        {
            "These settings": result,
            "– with a newcomer": result.newcomers,
            "– established players": result.established,
        }
        | _baselines(result)
    )


NEWCOMERS = f"A newcomer has played fewer than {NEWCOMER} matches."


def calibration(result: Evaluation) -> Grid:
    rows = [
        [f"{b.low:.0%} to {b.high:.0%}", f"{b.matches:,.0f}", f"{b.expected:.1%}", f"{b.observed:.1%}"]
        for b in result.calibration
    ]
    return Grid(["Favourite's chance", ">Matches", ">Forecast", ">Scored"], rows)


def guards(result: Evaluation) -> str:
    fired = [f"{name} {words.count(count, 'time')}" for name, count in result.guards.items() if count]
    return f"Guards that fired: {', '.join(fired)}." if fired else "No guard fired."


def conclusion(result: Evaluation) -> str:
    return for_commands(result.conclusion)


def settings(result: Evaluation) -> Grid:
    return Grid(["Setting", ">Value"], [[name, value(item)] for name, item in result.settings])


@text.register
def _(result: Evaluation) -> Iterator[str]:
    supposed = f", with {words.settings(result.changes)}" if result.changes else ""
    yield f"Forecasts of {span(result, result.matches)}{supposed}."
    yield from ("", table(*scores(result)), "", table(*calibration(result)), "")
    yield f"Lower log loss and Brier score are better. {NEWCOMERS}"
    yield guards(result)
    yield from ("", conclusion(result))


def label(sweep: Sweep, variant: Variant) -> str:
    if variant is sweep.own:
        return "The ledger"
    shown = {name: variant.changes[name] for name in sweep.swept} or variant.changes
    return words.settings(shown) or "The same settings"


def supposed_by_all(sweep: Sweep) -> str:
    shared = {name: item for name, item in sweep.variants[0].changes.items() if name not in sweep.swept}
    return f" Each replay has {words.settings(shared)}." if shared and sweep.swept else ""


def variants(sweep: Sweep) -> Grid:
    def row(variant: Variant) -> list[Any]:
        furthest = "".join(f"{row.name} {figure(row.change, '+.2f')}" for row in variant.movers[:1])
        moves = [f"{variant.moved:,}", f"{variant.reranked:,}", furthest]
        fired = f"{sum(variant.guards.values()):,}"
        return [label(sweep, variant), *_marks(variant), fired, *([""] * 3 if variant is sweep.own else moves)]

    headers = ["Settings", *_SCORES, ">Guards", ">Moved", ">Reranked", "Furthest"]
    return Grid(headers, [row(variant) for variant in (sweep.own, *sweep.variants)])


def lists(sweep: Sweep) -> Grid:
    def cell(row: Row | None) -> str:
        return f"{row.rank or '-'}. {row.name} {row.rating:.1f}".removeprefix("-. ") if row else ""

    every = [sweep.own, *sweep.variants]
    rows = zip_longest(*(variant.players for variant in every))
    return Grid([label(sweep, variant) for variant in every], [list(map(cell, row)) for row in rows])


def lowest(sweep: Sweep) -> Variant:
    return min([sweep.own, *sweep.variants], key=lambda variant: variant.log_loss)


def sweep_finding(sweep: Sweep) -> str:
    losses = [variant.log_loss for variant in (sweep.own, *sweep.variants)]
    if max(losses) - min(losses) < MATTERS:
        return f"Log loss differs by under {MATTERS}: these settings forecast equally well."
    return (
        f"Lowest log loss: {label(sweep, lowest(sweep))}. "
        "A winner picked on the matches that score it may be lucky; tune tests on later ones."
    )


@text.register
def _(sweep: Sweep) -> Iterator[str]:
    yield f"Forecasts of {span(sweep, sweep.own.matches)}.{supposed_by_all(sweep)} The ledger stays as it is."
    yield from ("", table(*variants(sweep)), "", fill(sweep_finding(sweep), 100))
    if (board := lists(sweep)).rows:
        yield from ("", table(*board))
    yield from showing(len(board.rows), sweep.total)


def holdout(tuning: Tuning) -> Grid:
    named = {"Current": tuning.current, "Tuned": tuning.tuned, "Tuned, going forward": tuning.going_forward}
    if other := tuning.other_mode:
        named[f"Tuned in {other.mode} mode"] = other
    return _scores(named | _baselines(tuning.current))


def split(tuning: Tuning) -> str:
    tested = span(tuning.current, tuning.current.matches)
    run_in = f" The first {tuning.run_in:,} only built the ratings, as everybody was new then." if tuning.run_in else ""
    return f"Fitted on {words.count(tuning.fitted, 'match')} and tested on the next {tested}.{run_in}"


def effects(tuning: Tuning) -> Grid:
    def row(effect: Effect) -> list[Any]:
        tuned = "the same" if effect.tuned == effect.current else value(effect.tuned)
        gain = "" if effect.tuned == effect.current else figure(effect.gain, ".4f")
        return [effect.setting, value(effect.current), tuned, gain, figure(effect.spread, ".4f")]

    searched = {effect.setting for effect in tuning.effects}
    reshaped = [
        [name, getattr(tuning.current.settings, name), new, "", ""]
        for name, new in tuning.changes.items()
        if name not in searched
    ]
    return Grid(["Setting", ">Current", ">Tuned", ">Gain", ">Spread"], [*reshaped, *map(row, tuning.effects)])


def shapes(tuning: Tuning) -> Grid:
    best_first = sorted(tuning.shapes, key=lambda shape: (shape.log_loss is None, shape.log_loss))
    rows = [[s.algorithm, s.mode, s.period, figure(s.log_loss, ".4f")] for s in best_first]
    return Grid(["Algorithm", "Mode", "Period", ">Fitted log loss"], rows)


def gain(tuning: Tuning) -> str:
    gained = tuning.gain
    interval = f"{figure(gained.low, '.4f')} to {figure(gained.high, '.4f')}"
    over = words.count(gained.periods, gained.unit)
    how_sure = "" if gained.low is None else f" (95% interval {interval}, over {over})"
    return f"Gain in log loss on the holdout: {figure(gained.log_loss, '.4f')}{how_sure}."


def what_matters(tuning: Tuning) -> Iterator[str]:
    if tuning.effects:
        yield (
            "On the fitted matches, Gain is the log loss saved by that change, and Spread is how far log loss "
            "moves over the setting's usual range."
        )
    for effect in tuning.effects:
        if effect.spread < MATTERS and effect.curve:
            ends = f"{value(effect.curve[0].value)} to {value(effect.curve[-1].value)}"
            yield f"{effect.setting} hardly matters here: from {ends} it moves log loss by under {MATTERS}."


def adopting(tuning: Tuning) -> Iterator[str]:
    if not tuning.recommended:
        return
    yield (
        f"Applied from the start, they move {words.count(tuning.moved, 'player')} by half a point or more, "
        f"and {tuning.reranked:,} would change rank."
    )
    limit = tuning.settings.number("provisional_rd")
    if "initial_rd" in tuning.changes and limit and tuning.settings.initial_rd <= limit:
        yield f"Newcomers would be ranked at once, unless provisional_rd is lowered from {limit:g}."
    if "learning" in tuning.changes and (lift := tuning.settings.learning - tuning.current.settings.learning) > 0:
        yield f"Learning lifts players without a seed by up to {lift:.0f} points, so the whole list rises."
    forward = tuning.going_forward
    if not forward:
        yield "They change the algorithm, mode or period, so they need --from start."
    elif forward.log_loss >= tuning.current.log_loss:
        yield "Adopt them with --from start: made only going forward, the change did no good on the holdout."
    elif forward.log_loss - tuning.tuned.log_loss >= MATTERS:
        kept = (tuning.current.log_loss - forward.log_loss) / tuning.gain.log_loss
        yield f"Adopted going forward, without --from start, they kept {kept:.0%} of the gain."


def other_mode(tuning: Tuning) -> str:
    return for_commands(tuning.other_mode.summary) if tuning.other_mode else ""


def adoption(tuning: Tuning, ledger: Path, settings_file: Path | None = None) -> str:
    """The command that adopts the recommendation."""
    pool = [] if tuning.pool == "main" else ["--pool", tuning.pool]
    options = [word for name, new in tuning.adoptable().items() for word in (f"--{name.replace('_', '-')}", value(new))]
    chosen = ["--settings", str(settings_file)] if settings_file else options
    return shlex.join(["rating-ledger", "configure", str(ledger), *pool, *chosen, "--from", "start"])


@text.register
def _(tuning: Tuning) -> Iterator[str]:
    yield from (fill(split(tuning), 100), "", table(*holdout(tuning)), "", gain(tuning))
    if len(tuning.shapes) > 1:
        yield from ("", table(*shapes(tuning)))
    if (grid := effects(tuning)).rows:
        yield from ("", table(*grid), "")
    yield from (fill(line, 100) for line in what_matters(tuning))
    yield from ("", fill(tuning.summary, 100))
    yield from adopting(tuning)
    if tuning.other_mode:
        yield from ("", other_mode(tuning))


@records.register
def _(sweep: Sweep) -> Iterable[Any]:
    """The ledger's own row comes first."""
    return [
        variant.model_dump(exclude={"calibration", "players", "movers"}) for variant in (sweep.own, *sweep.variants)
    ]


@records.register
def _(tuning: Tuning) -> Iterable[Any]:
    return [
        effect.model_dump(exclude={"curve"}) | {"recommended": getattr(tuning.settings, effect.setting)}
        for effect in tuning.effects
    ]
