"""How long the desk's pages take on football.csv, from the worker's call to the HTML. It prints a Markdown table."""

import re
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from rating_ledger.cli.web.access import Role
from rating_ledger.cli.web.desk import confirming, enter, overview
from rating_ledger.cli.web.desk.changes import JOBS
from rating_ledger.cli.web.desk.screens import Screen
from rating_ledger.cli.web.desk.sessions import Session
from rating_ledger.cli.web.desk.sheets import ResultsJob
from rating_ledger.projections import RatingLedger
from starlette.datastructures import MultiDict

FOOTBALL = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[3] / "shared/data/football.csv")


def screen(*pairs, **given):
    return Screen(Session(Role.ADMIN, "Officer", "secret", 0), MultiDict([*pairs, *given.items()]))


def timed(title, make, times=5):
    taken = []
    for turn in range(times):
        start = time.process_time()
        page = make(turn)
        taken.append(time.process_time() - start)
        assert page.status == 200, page.html.partition("<main")[2]
    print(f"| {title} | {median(taken) * 1000:,.0f} |", flush=True)
    return page


def confirmation(page):
    return re.search(r'name="confirm" value="(\w+)"', page.html)[1]


def main(ledger):
    print("| page | median CPU time, ms |\n| --- | ---: |")
    sheet = {"job": "results", "upload": "1", "path": str(FOOTBALL), "file_name": FOOTBALL.name}
    seen = confirmation(timed("preview the sheet", lambda _: confirming.sent(ledger, screen(**sheet), ResultsJob), 3))
    timed("confirm it", lambda _: confirming.sent(ledger, screen(confirm=seen, **sheet), ResultsJob), 1)
    timed("desk", lambda _: overview._desk(ledger, screen()))
    for title, page in {
        "matches": overview._matches,
        "history": overview._journal,
        "members": overview._roster,
    }.items():
        timed(title, lambda _, page=page: page(ledger, screen(), 0))
    timed("form for a result", lambda _: enter._form(ledger, screen()))
    losers = ["Spain", "Italy", "Wales", "Japan", "Ghana"]
    timed("enter a result", lambda turn: enter._record(ledger, screen(("player", "Brazil"), ("player", losers[turn]))))
    void = {"job": "void", "match": ledger.matches(as_of="1990-01-01").matches[0].id, "reason": "Not played"}
    seen = confirmation(
        timed("preview a void in 1989", lambda _: confirming.sent(ledger, screen(**void), JOBS["void"]))
    )
    timed("confirm it", lambda _: confirming.sent(ledger, screen(confirm=seen, **void), JOBS["void"]), 1)


if __name__ == "__main__":
    with TemporaryDirectory() as folder, RatingLedger.create(Path(folder, "football.db"), period="month") as opened:
        main(opened)
