"""Questions about matches that have not been played."""

from typing import Any

import click

from ...projections.facade import RatingLedger
from .. import options
from ..options import command
from ..views import matching as matching  # registers how the answers print

_newcomers = click.option(
    "--newcomers", is_flag=True, help="Take unknown names as new players. Keys must then match exactly."
)


@command("club.db ann bo --advantage-to 1", "game.db ann+bo cy+di")
@click.argument("sides", metavar="SIDE SIDE...", nargs=-1, required=True)
@click.option("--advantage-to", type=int, metavar="N", help="The side, from 1, that is at home or has white.")
@_newcomers
@options.question
def predict(ledger: RatingLedger, sides: tuple[str, ...], **given: Any) -> Any:
    """Show each side's chances, and the points at stake.

    A team is ann+bo. The stakes are those of a match played at --as-of.
    """
    if len(sides) < 2:
        raise click.UsageError("A match needs at least two sides.")
    return ledger.predict(options.teams(ledger, sides), **given)


@command("club.db ann bo cy di --avoid-recent 7", "game.db ann+bo cy di --teams 2", "club.db ann")
@click.argument("players", metavar="PLAYER...", nargs=-1, required=True)
@click.option("--size", type=int, metavar="N", help="Players in each match. The default is pairs.")
@click.option("--teams", type=int, metavar="N", help="Balanced teams in each match. Without --size, all play in one.")
@click.option("--avoid-recent", type=float, metavar="DAYS", help="Keep apart those who met in so many days.")
@click.option("--min-quality", type=click.FloatRange(0, 1), default=0.0, metavar="0-1", help="Propose no worse match.")
@click.option("--limit", type=int, metavar="N", help="For one player: how many opponents. Default: 10.")
@click.option("--active-days", type=int, metavar="N", help="For one player: only those who played so lately.")
@_newcomers
@options.question
def matchmake(ledger: RatingLedger, players: tuple[str, ...], **given: Any) -> Any:
    """Make close matches of waiting players, or suggest opponents for one.

    List those who have waited longest first. A party, which stays on one side, is ann+bo.
    """
    given = {name: value for name, value in given.items() if value is not None}
    queue = options.teams(ledger, players)
    if sum(map(len, queue)) == 1 and not given.keys() & {"size", "teams"}:
        return ledger.opponents(queue[0][0], **given)
    if given.keys() & {"limit", "active_days"}:
        raise click.UsageError("--limit and --active-days are for one player's opponents, not for a queue.")
    return ledger.matchmake(queue, **given)
