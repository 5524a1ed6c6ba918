"""Corrections."""

from typing import Any

import click

from ...projections.facade import RatingLedger
from .. import options
from ..options import command

_in_pool = options.together(options.needed_reason, options.write)
# Players and event numbers belong to the whole ledger, so --pool is taken but changes nothing.
_any_pool = click.option("--pool", hidden=True, expose_value=False)
_everywhere = options.together(options.needed_reason, options.by, options.dry_run, _any_pool)
_at = click.option("--at", metavar="TIME", help="When it takes effect. The default is now.")


@command('club.db r42 --reason "Entered twice" --dry-run', 'club.db --tournament "Cork Open" --reason "Not rated"')
@click.argument("match", required=False)
@click.option("--tournament", metavar="NAME", help="Withdraw this whole tournament instead.")
@options.on
@_in_pool
def void(ledger: RatingLedger, match: str | None, **given: Any) -> Any:
    """Make a match, or a whole tournament, not count. MATCH is its id, which matches shows."""
    return ledger.void(match, **given)


@command('club.db r42 --sides bo ann --reason "Wrong way round"', 'club.db r42 --ranks 1,1 --reason "A draw"')
@click.argument("match")
@click.argument("more", metavar="", nargs=-1)
@click.option("--sides", multiple=True, metavar="SIDE SIDE...", help="All its sides, in finishing order.")
@options.result
@_in_pool
def amend(ledger: RatingLedger, match: str, more: tuple[str, ...], sides: tuple[str, ...], **given: Any) -> Any:
    """Make a match count with another result, other players or another time.

    Ranks and scores follow the order in which its sides were recorded, or that of --sides. To remove them,
    give --scores none or --advantage-to 0. --left and --share replace all the earlier ones, and take none too.
    """
    if more and len(sides) != 1:
        raise click.UsageError(f"Got the unexpected argument {more[0]!r}. Put the sides after one --sides.")
    named = [*sides, *more]
    if len(named) == 1:
        named = named[0].split(",")
    return ledger.amend(match, sides=options.teams(ledger, named) or None, typed=True, **given)


@command('game.db cy --from 2026-03-01 --to 2026-03-31 --reason "Fair-play ruling"')
@click.argument("player")
@click.option("--from", "start", metavar="DATE", help="The first day. The default is their first.")
@click.option("--to", "end", metavar="DATE", help="The last day. Without it, later matches are annulled too.")
@click.option("--keep-losses", is_flag=True, help="The matches in which they finished last still count.")
@_in_pool
def annul(ledger: RatingLedger, player: str, **given: Any) -> Any:
    """Make a player's matches not count, and recompute everybody else."""
    return ledger.annul(player, typed=True, **given)


@command('club.db anne ann --reason "A typing mistake"')
@click.argument("duplicate")
@click.argument("into")
@click.option("--void-shared", is_flag=True, help="Also void the matches that both were in.")
@click.option("--rematches", is_flag=True, help="Matches that would then say the same are different ones.")
@_everywhere
def merge(ledger: RatingLedger, duplicate: str, into: str, **given: Any) -> Any:
    """Make two players one, in every pool."""
    return ledger.merge(duplicate, into, typed=True, **given)


@command(
    'club.db Sam "Sam Price" --from 2026-03-01 --reason "Another Sam"',
    'club.db Sam "Sam Price" --match r42 --match r45 --reason "Another Sam"',
)
@click.argument("player")
@click.argument("new")
@click.argument("more", metavar="", nargs=-1)
@click.option("--from", "start", metavar="DATE", help="All their matches from this day on.")
@click.option("--match", multiple=True, metavar="ID...", help="These matches.")
@_in_pool
def split(
    ledger: RatingLedger, player: str, new: str, more: tuple[str, ...], match: tuple[str, ...], **given: Any
) -> Any:
    """Give some of a player's matches to NEW, another person who was entered under the same name."""
    if more and not match:
        raise click.UsageError(f"Got the unexpected argument {more[0]!r}. Put a name with spaces in quotes.")
    return ledger.split(player, new, match=[*match, *more], typed=True, **given)


@command('club.db ann --points -50 --at 2026-03-10 --reason "Committee ruling"')
@click.argument("player")
@click.option("--points", type=float, required=True, help="Points to add; negative to take away.")
@_at
@_in_pool
def adjust(ledger: RatingLedger, player: str, points: float, **given: Any) -> Any:
    """Add points to a rating."""
    return ledger.adjust(player, points, typed=True, **given)


@command('game.db --fraction 0.25 --rd 150 --at 2026-04-01 --reason "Spring season"')
@click.option("--fraction", default=0.0, help="How far ratings move toward the initial one, from 0 to 1.")
@click.option("--rd", default=0.0, help="The least RD afterwards.")
@_at
@_in_pool
def season(ledger: RatingLedger, **given: Any) -> Any:
    """Start a new season: draw ratings together, and let them move freely again."""
    return ledger.season(**given)


@command('club.db 57 --reason "Appeal upheld"')
@click.argument("event", type=int)
@_everywhere
def undo(ledger: RatingLedger, event: int, **given: Any) -> Any:
    """Reverse a correction, a seed, a setting, a whole import or an undo. EVENT is its number in log."""
    return ledger.undo(event, **given)


@command('club.db ann "Ann B" --reason "At her request"')
@click.argument("player")
@click.argument("name")
@_everywhere
def rename(ledger: RatingLedger, player: str, name: str, **given: Any) -> Any:
    """Show a player under another name. The old one still finds them."""
    return ledger.rename(player, name, typed=True, **given)


@command('club.db di --reason "Left the club"')
@click.argument("player")
@_in_pool
def hide(ledger: RatingLedger, player: str, **given: Any) -> Any:
    """Take a player off the lists. Their matches still count."""
    return ledger.hide(player, typed=True, **given)


@command("club.db di --dry-run")
@click.argument("player")
@options.together(options.reason, options.by, options.dry_run, _any_pool)
def erase(ledger: RatingLedger, player: str, **given: Any) -> Any:
    """Remove a person's names from the file for good. This cannot be undone.

    Ratings, hashes and checkpoints stay valid.
    """
    return ledger.erase(player, typed=True, **given)
