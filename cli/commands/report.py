"""A player's history, as a table, a chart or a report."""


from typing import Any

import click

from ...projections.facade import RatingLedger
from .. import options
from ..options import command


@command("club.db ann")
@click.argument("player")
@options.question
@click.option("--limit", type=click.IntRange(1), help="Only the latest changes.")
def history(ledger: RatingLedger, player: str, **given: Any) -> Any:
    """Show how a player's rating has changed."""
    return ledger.history(player, **given)
