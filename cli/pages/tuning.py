"""The reports of evaluate, replay and tune."""

from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path
from textwrap import fill
from typing import Any

from markupsafe import Markup

from ...projections import words
from ...projections.answers.ratings import Row
from ...projections.answers.tuning import MATTERS, Bin, Effect, Evaluation, Sweep, Tuning
from ..output import safe
from ..remedies import for_commands
from ..views import tuning as views
from . import charts
from .colours import MUTED, PAPER, SERIES
from .rendering import render
from .ticks import round_between

_LINEAR = ("advantage", "field_damping", "learning", "tau")  # the others span a factor, and get a log axis


def report(answer: Evaluation | Sweep | Tuning, ledger: Path) -> str:
    pictures: dict[str, Any]
    if isinstance(answer, Evaluation):
        name, pictures = "evaluate", {"calibration": _calibration({"These settings": answer.calibration})}
    elif isinstance(answer, Sweep):
        shown = min(answer.variants, key=lambda variant: variant.log_loss)
        bins = {views.label(answer, variant): variant.calibration for variant in (answer.own, shown)}
        name = "sweep"
        pictures = {
            "shown": views.label(answer, shown),
            "calibration": _calibration(bins),
            "losses": _variants(answer),
            "movers": _movers(shown.movers),
        }
    else:
        bins = {"Current": answer.current.calibration, "Tuned": answer.tuned.calibration}
        name = "tune"
        pictures = {
            "calibration": _calibration(bins),
            "losses": _curves([effect for effect in answer.effects if effect.curve]),
            "movers": _movers(answer.movers),
        }
    notes = list(map(for_commands, answer.notes))
    shared = {"answer": answer, "ledger": Path(ledger.name), "notes": notes, "views": views, "words": words}
    return render(f"tuning_{name}.html", **shared, **pictures)


def _calibration(series: Mapping[str, Sequence[Bin]]) -> Markup:
    def draw(figure: Any) -> None:
        axes = figure.subplots()
        axes.plot([50, 100], [50, 100], color=MUTED, linewidth=0.8, linestyle="--", label="Perfect")
        most = max(item.matches for bins in series.values() for item in bins)
        colours = reversed(SERIES[: len(series)])  # the last is the one that the report is about
        for (name, bins), colour in zip(series.items(), colours, strict=True):
            x, y = [100 * b.expected for b in bins], [100 * b.observed for b in bins]
            axes.plot(x, y, color=colour, linewidth=1.2, label=name)
            axes.scatter(x, y, [20 + 110 * b.matches / most for b in bins], color=colour, edgecolor=PAPER, zorder=3)
        axes.set(xlabel="The favourite's forecast score, %", ylabel="Their real score, %")
        axes.legend(loc="upper left")

    return charts.responsive(draw, "Calibration: forecast score against real score", height=4)


def _curves(effects: Sequence[Effect]) -> Markup | None:
    def draw(figure: Any) -> None:
        across = min(len(effects), 3 if figure.get_figwidth() > 6 else 2)
        down = ceil(len(effects) / across)
        figure.set_figheight(2.2 * down + 0.3)
        figure.get_layout_engine().set(hspace=0.1, wspace=0.06)
        panels = list(figure.subplots(down, across, sharey=True, squeeze=False).flat)
        for index, axes in enumerate(panels):
            if index < len(effects):
                _curve(axes, effects[index])
                axes.set_ylabel("" if index % across else "Log loss")
            else:
                axes.remove()
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)

    return charts.responsive(draw, "Log loss along each setting") if effects else None


def _curve(axes: Any, effect: Effect) -> None:
    losses = {point.value: point.log_loss for point in effect.curve}
    numbers = [value for value in losses if isinstance(value, float)] or [1.0]
    logarithmic = effect.setting not in _LINEAR and min(numbers) > 0
    # "off" is what an ever smaller margin scale comes to, so it stands at the left.
    place: dict[Any, float] = {value: value for value in numbers} | {"off": min(numbers) / 2}
    line = [value for value in numbers if value in losses]
    axes.plot(line, [losses[value] for value in line], color=MUTED, linewidth=1.2)
    marks = (("Current", effect.current, SERIES[1], 70), ("Tuned", effect.tuned, SERIES[0], 26))
    for name, value, colour, size in marks:
        if value in losses:
            axes.scatter([place[value]], [losses[value]], size, color=colour, zorder=3, label=name)
    if logarithmic:
        axes.set_xscale("log")
        axes.minorticks_off()
        ticks = {value: f"{value:g}" for value in round_between(numbers[0], numbers[-1])}
        ticks |= {place["off"]: "off"} if "off" in losses else {}
        axes.set_xticks(list(ticks), list(ticks.values()))
    axes.margins(0.08)
    axes.set_title(effect.setting, loc="left", fontsize=10)


def _bars(label: str, names: Sequence[str], values: Sequence[float], form: str, good: int, least: float) -> Markup:
    """`good` is the sign of the values that are drawn as welcome.

    The axis reaches at least `least` either way, so that a difference too small to matter looks small.
    """

    def draw(figure: Any) -> None:
        labels = [fill(name, 40 if figure.get_figwidth() > 6 else 22) for name in names]
        lines = max(label.count("\n") for label in labels) + 1
        figure.set_figheight((0.14 + 0.16 * lines) * len(names) + 0.7)
        axes = figure.subplots()
        colours = [SERIES[2 if value * good > 0 else 6] for value in values]
        bars = axes.barh(range(len(values)), values, 0.6, color=colours)
        axes.bar_label(bars, [format(value, form).replace("-", "−") for value in values], padding=4)
        axes.set_yticks(range(len(names)), labels)
        axes.axvline(0, color=MUTED, linewidth=0.8)
        axes.update_datalim([(-least, 0), (least, 0)])
        axes.use_sticky_edges = False
        axes.margins(x=0.35, y=0.03)
        axes.locator_params(axis="x", nbins=3)
        axes.yaxis.grid(False)
        axes.invert_yaxis()
        axes.set_xlabel(label)

    return charts.responsive(draw, label)


def _variants(sweep: Sweep) -> Markup:
    names = [views.label(sweep, variant) for variant in sweep.variants]
    values = [variant.log_loss - sweep.own.log_loss for variant in sweep.variants]
    return _bars("Log loss, less the ledger's", names, values, "+z.4f", -1, 2 * MATTERS)


def _movers(movers: Sequence[Row]) -> Markup | None:
    names, changes = [safe(row.name) for row in movers], [row.change or 0 for row in movers]
    return _bars("Change in rating", names, changes, "+z.1f", 1, 5) if movers else None
