"""Questions about ratings, matches and events."""

from pathlib import Path
from typing import Any

import click

from ...projections import words
from ...projections.answers.writes import Saved
from ...projections.facade import RatingLedger
from .. import options
from ..options import command


@command(
    "club.db",
    "club.db --as-of 2026-03-31 --min-matches 10 --csv",
    "club.db --published 2026-03-31 -o march.html",
    "game.db --around ann --limit 9",
)
@options.question
@options.paging
@options.offset
@click.option("--around", metavar="PLAYER", help="Centre the page on this player.")
@options.listing
@options.since
@options.where
@click.option("--category", metavar="NAME", help="Only the members of this category, ranked among themselves.")
@options.output("FILE", "Write the whole list: FILE.html to print, or FILE.csv to read.")
def leaderboard(ledger: RatingLedger, output: Path | None, **given: Any) -> Any:
    """Show the rating list, today's or that of any date."""
    if not output:
        return ledger.leaderboard(**given)
    from ..pages import noticeboard, saving

    saving.check(output, ".html", ".htm", ".csv")
    limited = click.get_current_context().get_parameter_source("limit") is click.core.ParameterSource.COMMANDLINE
    given["all"] |= not (limited or given["around"])
    board = ledger.leaderboard(**given)
    if output.suffix.lower() == ".csv":
        with saving.drafted(output) as draft:
            draft.write_bytes(noticeboard.as_spreadsheet(board))
    else:
        saving.save(output, noticeboard.as_page(ledger, board, given))
    summary = f"Wrote {output}, with {words.count(len(board.players), 'player')}."
    return Saved(event=board.known_at, path=str(output), summary=summary)


@command("club.db")
@options.pool
def lists(ledger: RatingLedger, pool: str) -> Any:
    """List the lists that have been published, those that were replaced too."""
    return ledger.lists(pool=pool)


@command("club.db ann --as-of 2026-03-31")
@click.argument("player")
@options.since
@options.question
def rating(ledger: RatingLedger, player: str, **given: Any) -> Any:
    """Show one player's rating and rank, or why they have no rank."""
    return ledger.rating(player, **given)


@command("club.db", "club.db ann bo --from 2026-01-01")
@click.argument("players", metavar="[PLAYER]...", nargs=-1)
@click.option("--player", "more", multiple=True, metavar="PLAYER", help="The same as naming them.")
@click.option("--from", "since", metavar="DATE", help="Only those played on or after it.")
@click.option("--tournament", metavar="NAME", help="Only those of this tournament.")
@options.on
@options.question
@options.paging
@options.offset
def matches(ledger: RatingLedger, players: tuple[str, ...], more: tuple[str, ...], **given: Any) -> Any:
    """List matches and their ids, the latest first.

    With players, only the matches that all of them were in.
    """
    return ledger.matches(*players, *more, **given)


@command("club.db r42")
@click.argument("id", metavar="MATCH")
@options.question
def match(ledger: RatingLedger, id: str, **given: Any) -> Any:
    """Show one match, and what it was worth to each player. MATCH is its id, which matches shows."""
    return ledger.match(id, **given)


@command("club.db", "club.db --player ann --from 2026-01-01")
@click.option("--player", metavar="PLAYER", help="Only those that this player was in.")
@click.option("--search", metavar="TEXT", help="Only those with this in their name.")
@click.option("--from", "since", metavar="DATE", help="Only those that ended on or after it.")
@options.question
@options.paging
@options.offset
def tournaments(ledger: RatingLedger, **given: Any) -> Any:
    """List tournaments, the latest first."""
    return ledger.tournaments(**given)


@command('club.db "Cork Open"', 'club.db "Cork Open" --on 2025 --csv')
@click.argument("name")
@options.on
@options.question
def tournament(ledger: RatingLedger, name: str, **given: Any) -> Any:
    """Show what a tournament did to each player's rating."""
    return ledger.tournament(name, **given)


@command("game.db --after 0 --json")
@click.option("--after", default="0", metavar="NEXT", help="The next of the last page. 0 gives everybody.")
@click.option("--limit", default=1000, show_default=True, type=click.IntRange(1), help="Players on a page.")
@options.pool
def changes(ledger: RatingLedger, **given: Any) -> Any:
    """List those whose rating has changed, to keep another database in step."""
    return ledger.changes(**given)


@command("club.db --player ann", "club.db --exceptions --all --csv")
@click.option("--player", metavar="PLAYER", help="Only events about this player.")
@click.option("--match", metavar="ID", help="Only this match and its corrections.")
@click.option("--type", "types", multiple=True, metavar="TYPE", help="Only this type, such as void.")
@click.option("--actor", "--by", "actor", metavar="NAME", help="Only what this person did.")
@click.option("--exceptions", is_flag=True, help="Only late entries, corrections and changes of settings.")
@click.option("--after", type=click.IntRange(0), metavar="EVENT", help="Read on from here, not back from the end.")
@click.option("--pool", metavar="NAME", help="Only this pool.")
@options.known_at
@options.published
@options.paging
def log(ledger: RatingLedger, **given: Any) -> Any:
    """List the latest events, with who recorded them and why."""
    return ledger.log(**given)
