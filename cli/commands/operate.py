"""Looking after the file."""

from pathlib import Path
from typing import Any

import click

from ...projections import words
from ...projections.answers.writes import Saved
from ...projections.facade import RatingLedger
from ...projections.progress import Progress
from ..options import command


@command("club.db -o club.jsonl")
@click.option("-o", "--output", required=True, metavar="FILE.jsonl", help="A file that does not exist yet.")
def export(ledger: RatingLedger, output: str) -> Any:
    """Write every event as JSON Lines, for restore or for checking without this program."""
    return ledger.export(output)


@command("restored.db club.jsonl", opens=False)
@click.argument("file", metavar="FILE.jsonl")
def restore(path: Path, progress: Progress, file: str) -> Any:
    """Make a new ledger from an export, with the same hashes."""
    with RatingLedger.restore(path, file, progress=progress) as ledger:
        event = ledger.checkpoint().event
    return Saved(event=event, path=str(path), summary=f"Restored {words.count(event, 'event')} to {path}.")


@command("club.db club-copy.db", opens=False)
@click.argument("file")
def backup(path: Path, progress: Progress, file: str) -> Any:
    """Copy the ledger to a new file, safely even while others write."""
    return RatingLedger.backup_file(path, file, progress=progress)


@command("club.db")
def rebuild(ledger: RatingLedger) -> Any:
    """Drop the caches and make them again from the events."""
    return ledger.rebuild()
