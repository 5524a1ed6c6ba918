"""Entering results."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from ...projections.facade import RatingLedger
from ...projections.progress import Progress
from .. import options
from ..options import command


class _DryRun(Exception):
    """Leaves a new ledger unfinished, so that it never appears."""


@command(
    "club.db results.csv --period month",
    "club.db games.pgn --at 2026-03-02",
    "club.db results.xlsx --sync",
    name="import",
    opens=False,
)
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.reading
@click.option("--sheet", multiple=True, metavar="NAME", help="Which tab of a workbook. May be repeated.")
@click.option("--all-sheets", is_flag=True, help="Every tab of a workbook that holds results.")
@click.option(
    "--word",
    "words",
    multiple=True,
    metavar="WORD=MEANING",
    callback=options.mapping,
    help="What a result word means: win, draw, loss or skip.",
)
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="For dates such as 01/02/2026.")
@click.option("--at", metavar="TIME", help="The time of undated rows.")
@click.option("--fill-down", is_flag=True, help="An empty date, match or round is the one above, as in merged cells.")
@click.option("--tournament", metavar="NAME", help="The tournament that all its matches are part of.")
@click.option("--source", metavar="NAME", help="What to know the file by next time. The default is its name.")
@click.option("--sync", is_flag=True, help="Amend and void matches whose rows were edited or removed.")
@click.option("--append", is_flag=True, help="Keep such matches, and take the rows as new ones.")
@click.option(
    "--alike", type=click.Choice(["same", "different"]), help="What rows are that may be matches from elsewhere."
)
@click.option("--reread", is_flag=True, help="Work out afresh how to read it, and forget the earlier options.")
@options.write
@options.reason
@options.settings
def import_files(path: Path, progress: Progress, files: tuple[str, ...], settings: dict[str, Any], **given: Any) -> Any:
    """Import files of results, creating the ledger if need be.

    Reads CSV, TSV, Excel, ODS, JSON, JSON Lines, Parquet, PGN and TRF, also compressed; - is standard input. All or
    nothing, and importing a file again adds only what is new. Settings are for a new ledger or pool.
    """
    answer = None
    new = not path.exists()
    opened = (
        RatingLedger.creating(path, pool=given["pool"], by=given["by"], **settings) if new else RatingLedger.open(path)
    )
    with suppress(_DryRun), opened as ledger:
        ledger.progress = progress
        answer = ledger.import_files(*files, **given, **settings)
        if answer.dry_run:
            raise _DryRun
    return answer


@command("club.db")
@options.pool
def sources(ledger: RatingLedger, pool: str) -> Any:
    """List the files that have been imported, and how each is read."""
    return ledger.sources(pool=pool)


@command(
    "club.db ann bo --at 2026-03-02",
    "club.db ann bo --ranks 1,1",
    "game.db ann+bo cy+di --scores 21,17 --id r42",
)
@click.argument("sides", metavar="SIDE SIDE...", nargs=-1, required=True)
@options.result
@click.option("--id", "id", metavar="ID", help="The match's id, which makes it safe to repeat the command.")
@click.option("--meta", multiple=True, metavar="KEY=VALUE", callback=options.pairs, help="Metadata to keep with it.")
@options.write
def record(ledger: RatingLedger, sides: tuple[str, ...], meta: list[tuple[str, str]], **given: Any) -> Any:
    """Record a match, winner first.

    Sides are in finishing order, and a team is ann+bo. Write \\+ for a plus sign in a new name.
    """
    if len(sides) < 2:
        raise click.UsageError("A match needs at least two sides, winner first.")
    given = {name: value for name, value in given.items() if value is not None}
    return ledger.record(options.teams(ledger, sides), metadata=dict(meta), typed=True, **given)


@command(
    "club.db ann --rating 1850 --rd 80", "club.db --file ratings.csv", "club.db --pool blitz --from-pool main --rd 150"
)
@click.argument("player", required=False)
@click.option("--rating", type=float, help="Their rating at their first match.")
@click.option("--rd", type=float, help="How uncertain it is. The default is a newcomer's.")
@click.option("--volatility", type=float, help="The default is a newcomer's.")
@click.option("--file", metavar="FILE", help="A list of players and ratings, or a TRF or PGN for its newcomers.")
@click.option("--from-pool", metavar="NAME", help="Everybody on the list of another pool, with at least --rd.")
@click.option("--as-of", metavar="TIME", help="The date of that list.")
@options.reading
@options.allow_new
@click.option("--sheet", metavar="NAME", help="Which tab of a workbook.")
@options.write
@options.reason
def seed(
    ledger: RatingLedger,
    player: str | None,
    rating: float | None,
    rd: float | None,
    volatility: float | None,
    file: str | None,
    from_pool: str | None,
    as_of: str | None,
    **given: Any,
) -> Any:
    """Set the values that a player starts with."""
    write = {name: given[name] for name in ("pool", "by", "dry_run", "reason")}
    one_player = (player, rating, volatility) != (None, None, None)
    if file is not None and not (one_player or from_pool or as_of):
        return ledger.seed_file(file, rd=rd, **given)
    if from_pool is not None and not (one_player or file):
        return ledger.seed_from_pool(from_pool, as_of=as_of, rd=rd, **write)
    if player is None or rating is None or file or from_pool or as_of:
        raise click.UsageError("Give one of these: PLAYER with --rating, --file, or --from-pool.")
    return ledger.seed(player, rating, rd, volatility, typed=True, **write)


@command("club.db", "club.db --at 2026-03-31")
@click.option("--at", metavar="TIME", help="Only periods that had ended by then. A bare date means its end.")
@options.write
def close(ledger: RatingLedger, **given: Any) -> Any:
    """Close the periods that have ended, which makes their ratings official.

    With manual periods, this ends one now or at --at.
    """
    return ledger.close_periods(**given)


@command("club.db --as-of 2026-03-31")
@options.as_of
@options.listing
@click.option(
    "--replace", is_flag=True, help="Take the place of that day's list. It needs a --reason, which is public."
)
@options.reason
@options.write
def publish(ledger: RatingLedger, **given: Any) -> Any:
    """Make a list official: store it, for --published to return unchanged.

    Periods that had ended by its date are closed first.
    """
    return ledger.publish(**given)
