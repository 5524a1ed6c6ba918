"""What an officer has to look into: disputed matches, and players who may be duplicates."""

from typing import Any

import click

from ...projections.facade import RatingLedger
from .. import options
from ..options import command


@command('club.db r42 --note "It was a draw" --by ann')
@click.argument("match")
@click.option("--note", required=True, metavar="TEXT", help="What is wrong. Only officers see it.")
@options.write
def dispute(ledger: RatingLedger, match: str, **given: Any) -> Any:
    """Say that a match is wrong. It counts until it is corrected."""
    return ledger.dispute(match, **given)


@command("club.db", "club.db --match r42 --settled")
@click.option("--match", metavar="ID", help="Only those of this match.")
@click.option("--settled", is_flag=True, help="Also those that were corrected or dismissed.")
@options.pool
@options.paging
@options.offset
def disputes(ledger: RatingLedger, **given: Any) -> Any:
    """List the open disputes."""
    return ledger.disputes(**given)


@command("club.db 57 --correction 58", 'club.db 57 --dismiss --reason "The scoresheet is signed"')
@click.argument("dispute", type=int)
@click.option("--correction", type=int, metavar="EVENT", help="The correction that put it right.")
@click.option("--dismiss", is_flag=True, help="Leave the match as it is. It needs a --reason.")
@options.together(options.reason, options.by, options.dry_run)
def resolve(ledger: RatingLedger, dispute: int, **given: Any) -> Any:
    """End a dispute. DISPUTE is its event, which disputes shows."""
    return ledger.resolve(dispute, **given)


@command("club.db")
@click.option("--limit", default=50, show_default=True, type=click.IntRange(1), help="Pairs to show.")
def duplicates(ledger: RatingLedger, limit: int) -> Any:
    """List players with like names who have never been in one match."""
    return ledger.duplicates(limit=limit)
