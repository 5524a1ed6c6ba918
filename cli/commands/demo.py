"""A made-up club, to show what the ledger does."""

import random
import shlex
from datetime import date, timedelta
from itertools import count, product
from pathlib import Path
from typing import Any

import click

from ...projections.facade import RatingLedger
from ...projections.progress import Progress
from ..options import command, wants_data
from ..output import say, text

BIRDS = "Avocet Bittern Curlew Dunlin Egret Fulmar Gannet Heron Ibis Jay Kestrel Lapwing"


def _play_a_year(club: RatingLedger) -> tuple[str, str, str]:
    """Weekly club nights. Returns a match that was entered the wrong way round, its real winner and loser."""
    chance, birds = random.Random(7), BIRDS.split()
    skill = dict(zip(chance.sample(birds, len(birds)), range(1170, 1900, 60), strict=False))
    mistake = ("", "", "")
    with club.batch():
        for week, board in product(range(1, 53), range(1, 11)):
            white, black = chance.sample(birds, 2)
            expected = 1 / (1 + 10 ** ((skill[black] - skill[white] - 90) / 400))  # white has an edge to be found
            sides = [white, black] if chance.random() < expected else [black, white]
            match, ranks = f"w{week}-{board}", [1, 1] if chance.random() < 0.1 else None
            if (week, board) == (42, 1):
                mistake, sides, ranks = (match, sides[0], sides[1]), sides[::-1], None
            day = date(2025, 1, 2) + timedelta(weeks=week - 1)
            club.record(sides, ranks=ranks, advantage_to=sides.index(white) + 1, at=day, id=match, by="demo")
        club.close_periods("2025-12-31", by="demo")
    return mistake


@command(
    "",
    "trial.db",
    opens=False,
    ledger=click.argument("path", metavar="[LEDGER]", required=False, type=click.Path(path_type=Path)),
)
def demo(path: Path | None, progress: Progress) -> Any:
    """Make a small synthetic club, and show what the ledger does with it."""
    names = (Path("demo.db" if number == 1 else f"demo-{number}.db") for number in count(1))
    path = path or next(name for name in names if not name.exists())
    with RatingLedger.creating(path, period="month", by="demo") as club:
        match, winner, loser = _play_a_year(club)
    file = shlex.quote(str(path))
    with RatingLedger.open(path) as club:
        before = club.checkpoint().event
        reason = "Entered the wrong way round"
        tour = [
            ("The list", f"leaderboard {file}", club.leaderboard()),
            (
                "A rating on a past date",
                f"rating {file} Heron --as-of 2025-06-30",
                club.rating("Heron", as_of="2025-06-30"),
            ),
            (
                "The same history with another τ",
                f"replay {file} --tau 1.2 --limit 5",
                club.replay(tau=1.2, limit=5),
            ),
            (
                f"A dispute: {winner} says that they won match {match}",
                f"explain {file} {winner} --match {match}",
                club.explain(winner, match=match),
            ),
            (
                "They did. Correcting it recomputes everything since",
                f'amend {file} {match} --sides {winner} {loser} --reason "{reason}"',
                club.amend(match, sides=[winner, loser], reason=reason, by="demo"),
            ),
        ]
        if wants_data():
            say("This club is synthetic.", err=True)
            return club.leaderboard()
    say(f"This club is synthetic: a year of random results among twelve birds, now in {path}.")
    for title, typed, answer in tour:
        click.secho(f"\n{title}", bold=True)
        say("\n".join([f"$ rating-ledger {typed}\n", *text(answer)]))
    click.secho("\nTry next", bold=True)
    for typed in (
        f"diff {file} --from-known {before}",
        f"history {file} {winner}",
        f"report {file} {winner} --match {match} -o report.html",
        f"predict {file} Heron Jay",
        f"tune {file}",
        f"serve {file}",
        "import club.db YOUR-RESULTS.csv",
    ):
        say(f"  rating-ledger {typed}")
    return None
