"""Settling a dispute, and proving that the ledger is whole."""

from typing import Any

import click

from ...projections.facade import RatingLedger
from .. import options
from ..options import command


@command("club.db ann", "club.db ann --match r42 --steps", "club.db ann --as-of 2026-03-31")
@click.argument("player")
@click.option("--match", metavar="ID", help="This match, with its period.")
@click.option("--steps", is_flag=True, help="Add the paper's intermediate values, for checking by hand.")
@options.question
def explain(ledger: RatingLedger, player: str, **given: Any) -> Any:
    """Account for every point of a rating change.

    It covers the player's latest period, or that of --as-of or --match.
    """
    return ledger.explain(player, **given)


@command("club.db ann")
@click.argument("player")
@click.option("--limit", default=50, show_default=True, type=click.IntRange(1), help="The latest ones to show.")
@options.question
def corrections(ledger: RatingLedger, player: str, **given: Any) -> Any:
    """List the corrections of a player, of their matches and of their whole pool."""
    return ledger.corrections(player, **given)


@command(
    "club.db --from-known 56",
    "club.db ann --from-known 2026-04-01 --as-of 2026-03-31",
    "club.db ann --from-published 2026-03-31",
)
@click.argument("player", required=False)
@click.option("--from-known", metavar="EVENT|TIME", help="Start from what had been recorded by then.")
@click.option("--to-known", "--known-at", "to_known", metavar="EVENT|TIME", help="End there. The default is now.")
@click.option("--from-published", metavar="DATE", help="Start from that date's published list instead.")
@click.option("--to-published", metavar="DATE", help="End at that date's published list.")
@options.pool
@options.as_of
@options.paging
@options.offset
def diff(ledger: RatingLedger, player: str | None, **given: Any) -> Any:
    """Show who moved between two states of the ledger, or since a published list, and why."""
    return ledger.diff(player, **given)


@command("club.db")
def checkpoint(ledger: RatingLedger) -> Any:
    """Print a line for somebody else to keep, which pins the history so far."""
    return ledger.checkpoint()


@command("club.db", "club.db --checkpoint rating-ledger:…")
@click.option("--checkpoint", "mark", metavar="TEXT", help="Also check that this history is still in the file.")
def verify(ledger: RatingLedger, mark: str | None) -> Any:
    """Check the hash chain, the names and every cache. Exits with 1 if anything is wrong."""
    return ledger.verify(mark, parallel=True)
