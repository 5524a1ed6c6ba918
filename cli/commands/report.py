"""A player's history, as a table, a chart or a report."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ...ledger.errors import InvalidError
from ...projections import words
from ...projections.answers.common import Answer
from ...projections.answers.ratings import History
from ...projections.answers.writes import Saved
from ...projections.facade import RatingLedger
from .. import options
from ..options import command
from ..output import records, remarks, say, text
from ..pages import ratingchart, saving
from ..remedies import for_commands

_MOST_CHARTED = 32  # as many lines as there are colours and dashes


class Histories(Answer):
    histories: list[History]


@text.register
def _(answer: Histories) -> Iterator[str]:
    yield "\n\n".join("\n".join(text(each)) for each in answer.histories)


@records.register
def _(answer: Histories) -> Iterator[dict[str, Any]]:
    for each in answer.histories:
        who = {"player": each.player, "name": each.name}
        yield from (who | entry.model_dump(mode="json") for entry in each.entries)


@remarks.register
def _(answer: Histories) -> Iterator[str]:
    return (f"{each.name}: {note}" for each in answer.histories for note in each.notes)


@command("club.db ann", "club.db ann bo -o ratings.svg")
@click.argument("players", metavar="PLAYER...", nargs=-1, required=True)
@options.output("FILE.svg", "Draw a chart, with RD bands.")
@options.question
@click.option("--limit", type=click.IntRange(1), help="Only the latest changes.")
def history(ledger: RatingLedger, players: tuple[str, ...], output: Path | None, **given: Any) -> Any:
    """Show how players' ratings have changed, as a table or a chart."""
    if output:
        saving.check(output, ".svg")
        if len(players) > _MOST_CHARTED:
            raise InvalidError(f"A chart has room for {_MOST_CHARTED} players. Name fewer.")
    found = ledger.histories(players, **given)
    answer = found[0] if len(found) == 1 else Histories(histories=found)
    if not output:
        return answer
    if not any(each.entries for each in found):
        raise InvalidError("There is no rated match to draw yet. Check --pool and --as-of.")
    saving.save(output, ratingchart.svg(found, width=900, height=420, paper=True))
    say(f"Wrote {output}.", err=True)
    if options.wants_data():
        return answer
    for remark in remarks(answer):
        say(for_commands(remark), err=True)
    return None


@command("club.db ann -o ann.html", "club.db ann --match r42 --reasons -o dispute.html")
@click.argument("player")
@options.output("FILE.html", "The file to write.", required=True)
@click.option("--match", metavar="ID", help="Explain this match, with its period.")
@click.option(
    "--reasons", "private", is_flag=True, help="Say who made each correction and why, which may accuse someone."
)
@options.question
def report(ledger: RatingLedger, player: str, output: Path, **given: Any) -> Any:
    """Write one HTML file to send to a player: chart, explanation, corrections and checkpoint."""
    saving.check(output, ".html", ".htm")
    from ..pages.report import report as rendered

    saving.save(output, rendered(ledger, player, **given))
    return Saved(event=ledger.checkpoint().event, path=str(output), summary=f"Wrote {output}.")


@command("club.db -o public")
@options.output("FOLDER", "The folder to write, or to renew.", required=True)
def site(ledger: RatingLedger, output: Path) -> Any:
    """Write the lists, players, tournaments and explanations as static pages, for any web host.

    It holds nothing private. Writing it again renews its own files, and leaves any others in the folder alone.
    """
    from ..web.site import static

    event, (written, removed) = ledger.checkpoint().event, static.write(ledger, output)
    gone = f", and removed {words.count(removed, 'page')} that it no longer has" if removed else ""
    summary = f"Wrote {words.count(written, 'page')} to {output}{gone}. Open {output / 'index.html'}."
    return Saved(event=event, path=str(output), summary=summary)
