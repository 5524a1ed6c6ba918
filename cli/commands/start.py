"""Starting a ledger, and its settings."""

from pathlib import Path
from typing import Any

import click

from ...projections import words
from ...projections.answers.writes import Written
from ...projections.facade import RatingLedger
from ...projections.progress import Progress
from .. import options
from ..options import command


@command("club.db --period month --timezone Europe/Oslo", "game.db --mode live --pool duels", opens=False)
@options.pool
@click.option("--title", metavar="TEXT", help="What pages and reports call the ledger.")
@options.by
@options.settings
def init(path: Path, progress: Progress, pool: str, title: str | None, by: str | None, settings: dict[str, Any]) -> Any:
    """Create a ledger, or open another pool in one."""
    if path.exists() and pool != "main":
        if title is not None:
            raise click.UsageError("A title belongs to the whole ledger. Change it with the title command.")
        with RatingLedger.open(path) as ledger:
            return ledger.add_pool(pool, by=by, **settings)
    with RatingLedger.create(path, pool=pool, title=title, by=by, **settings) as ledger:
        status = ledger.status()
    chosen = status.pools[0].settings.model_dump(include={"algorithm", "mode", "period", "timezone", *settings})
    return Written(
        event=status.event,
        summary=f"Created {path} with the pool {pool!r}: {words.settings(chosen)}.",
        notes=["Add results with record or import."],
    )


@command("club.db --tau 0.3", "club.db --settings tuned.json --from start --dry-run")
@click.option("--from", "start", metavar="DATE|start", help="Re-rate from the period that holds this date.")
@options.write
@options.reason
@options.settings
def configure(ledger: RatingLedger, settings: dict[str, Any], **given: Any) -> Any:
    """Change settings, from the unfinished period on or, in live mode, from the next match.

    Old periods keep the settings they had, unless --from says otherwise. The algorithm, mode, period and
    time zone change only with --from start.
    """
    return ledger.configure(**given, **settings)


@command('club.db "Riverside Chess Club"')
@click.argument("text")
@options.by
@options.dry_run
def title(ledger: RatingLedger, text: str, **given: Any) -> Any:
    """Say what pages and reports call the ledger."""
    return ledger.set_title(text, **given)


@command("club.db")
@click.option("--pool", metavar="NAME", help="Only this pool.")
def status(ledger: RatingLedger, pool: str | None) -> Any:
    """Show what the ledger holds, and its settings."""
    return ledger.status(pool=pool)
