"""Whole tables for analysts."""

from pathlib import Path
from typing import Any

import click

from ...projections.answers.analysis import Tabular
from ...projections.facade import RatingLedger
from .. import options, tables
from ..options import command
from ..subsets import subset
from ..views import analysis as analysis  # registers how these answers print

_output = options.output("FILE", "Write every row to a .csv, .parquet or .db file.")


@command("club.db -o forecasts.csv", "club.db --from 2026-01-01 --without tournament=Friendly -o analysis.db")
@click.option("--from", "start", metavar="DATE", help="Give only the matches from this date on.")
@_output
@options.question
@subset
@options.settings
def forecasts(ledger: RatingLedger, settings: dict[str, Any], output: Path | None, **given: Any) -> Any:
    """Give each player's rating before each match, with its forecast and result. Writes nothing to the ledger."""
    tables.check(output)
    return _saved(ledger.forecasts(**given, **settings), output, "forecasts")


@command("club.db --every month -o ratings.csv", "club.db --on 2025-12-31 2026-03-31 --tau 0.3")
@click.argument("more", metavar="", nargs=-1)
@click.option("--on", multiple=True, metavar="DATE...", help="The end of these days.")
@click.option("--every", metavar="PERIOD", help="The end of each day, week, month, quarter or year.")
@click.option("--from", "start", metavar="DATE", help="With --every, begin at this date.")
@_output
@options.pool
@options.as_of
@options.known_at
@subset
@options.settings
def snapshots(
    ledger: RatingLedger,
    on: tuple[str, ...],
    more: tuple[str, ...],
    settings: dict[str, Any],
    output: Path | None,
    **given: Any,
) -> Any:
    """Give everybody's rating at many dates. Writes nothing to the ledger."""
    if more and not on:
        raise click.UsageError(f"Got the unexpected argument {more[0]!r}. Put the dates after --on.")
    tables.check(output)
    days = [day for listed in (*on, *more) for day in listed.split(",")]
    return _saved(ledger.snapshots(on=days, **given, **settings), output, "snapshots")


def _saved(answer: Tabular, output: Path | None, name: str) -> Any:
    if not output:
        return answer
    tables.save(answer.to_arrow(), output, name)
    summary = f"Wrote {answer.total:,} rows to {output}."
    return analysis.SavedTable(path=str(output), total=answer.total, summary=summary, notes=answer.notes)
