"""Trying other settings."""

from pathlib import Path
from typing import Any

import click
import orjson

from ...projections.answers.tuning import Evaluation, Sweep, Tuning
from ...projections.facade import RatingLedger
from .. import options
from ..options import command
from ..pages import saving
from ..subsets import subset
from ..views import tuning as tuning  # registers how these answers print

_start = click.option("--from", "start", metavar="DATE", help="Score only the matches from this date on.")
_output = options.output("FILE.html", "Write a report with pictures.")


@command("club.db --tau 0.3", "club.db --tau 0.3,0.5,1.2 -o sweep.html")
@options.question
@options.paging
@options.offset
@_start
@_output
@subset
@options.settings
def replay(ledger: RatingLedger, settings: dict[str, Any], start: str | None, output: Path | None, **given: Any) -> Any:
    """Re-run history with other settings, and show who would move. Writes nothing.

    Several values of a setting, with commas between them, are shown side by side with the quality of
    their forecasts.
    """
    _check(output, ".html")
    several = any(isinstance(value, list) or "," in str(value) for value in settings.values())
    if several or start:
        return _reported(ledger, ledger.sweep(start=start, **given, **settings), output)
    answer = ledger.replay(**given, **settings)
    if output:
        _reported(ledger, ledger.sweep(**given, **settings), output)
        answer.notes.append(f"Wrote {output}.")
    return answer


@command("club.db", "club.db --from 2026-01-01 --advantage 40 -o forecasts.html")
@_start
@options.question
@_output
@subset
@options.settings
def evaluate(ledger: RatingLedger, settings: dict[str, Any], output: Path | None, **given: Any) -> Any:
    """Score how well the ratings forecast results. Writes nothing."""
    _check(output, ".html")
    return _reported(ledger, ledger.evaluate(**given, **settings), output)


@command("club.db --save tuned.json -o tuning.html", "club.db --holdout-from 2026-01-01 --also mode,period")
@click.option("--holdout-from", metavar="DATE", help="Test on matches from this date. Default: the last fifth.")
@click.option("--also", multiple=True, metavar="NAMES", help="Search these too: algorithm, mode, period.")
@click.option("--keep", multiple=True, metavar="NAMES", help="Leave these settings as they are.")
@click.option("--save", type=options.PATH, metavar="FILE.json", help="Write the recommendation, for configure.")
@options.output("FILE.html", "Write a report. FILE.json is as --save.")
@options.pool
@options.as_of
@options.known_at
@subset
def tune(ledger: RatingLedger, save: Path | None, output: Path | None, **given: Any) -> Any:
    """Search for settings that forecast better, and test them on later matches. Writes nothing."""
    _check(output, ".html", ".json")
    files = [save] if save else []
    if output and output.suffix.lower() == ".json":
        files, output = [*files, output], None
    if save and output and save.resolve() == output.resolve():
        raise click.UsageError("Give --save and -o different files.")
    for file in files:
        saving.check(file)
    answer = _reported(ledger, ledger.tune(**given), output)
    for file in files:
        saving.save(file, orjson.dumps(answer.adoptable(), option=orjson.OPT_INDENT_2).decode() + "\n")
        answer.notes.append(f"Wrote {file}{'' if answer.recommended else ', with the current settings'}.")
    if answer.recommended:
        line = tuning.adoption(answer, ledger.path, files[0] if files else None)
        answer.notes.append(f"To see who would move: {line} --dry-run")
        answer.notes.append("To adopt the settings, run that again without --dry-run.")
    return answer


def _check(file: Path | None, *suffixes: str) -> None:
    if file:
        saving.check(file, *suffixes)


def _reported(ledger: RatingLedger, answer: Evaluation | Sweep | Tuning, output: Path | None) -> Any:
    if output:
        from ..pages.tuning import report  # matplotlib is slow to load

        saving.save(output, report(answer, ledger.path))
        answer.notes.append(f"Wrote {output}.")
    return answer
