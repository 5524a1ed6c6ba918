"""Prints the held-out log losses of docs/retuning.md, and the speed of `forecasts`. Needs the `bench` extra.

python tests/benchmarks/forecasts.py [losses peers speed]
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import forecasters
import numpy as np
import pandas as pd
from rating_ledger.projections import RatingLedger
from rating_ledger.projections.core import engine
from tabulate import tabulate
from workloads import GROUPS, SHARED

HOLDOUTS = {
    "nfl.csv": "2008-10-26",
    "football.csv": "2016-03-29",
    "itf.csv.gz": "2016-01-01",
    "formula1.csv": "2014-11-09",
}


def timed(call):
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def imported(folder, file):
    path = folder / f"{file.name}.db"
    if not path.exists():
        with RatingLedger.creating(path) as ledger:
            ledger.import_files(file)
    return RatingLedger.open(path)


def losses(folder):
    for file, start in HOLDOUTS.items():
        with imported(folder, SHARED / file) as ledger:
            tuning, seconds = timed(lambda start=start: ledger.tune(holdout_from=start, also="mode"))
        gain = tuning.gain
        yield {
            "file": file,
            "holdout from": start,
            "Elo, K 32": f"{tuning.current.elo.log_loss:.4f}",
            "defaults": f"{tuning.current.log_loss:.4f}",
            "tuned": f"{tuning.tuned.log_loss:.4f}",
            "gain, with its 95% interval": f"{gain.log_loss:.4f} ({gain.low:.4f} to {gain.high:.4f})",
            "tune s": f"{seconds:.1f}",
            "changes": ", ".join(f"{name} {value}" for name, value in tuning.changes.items()),
        }


def peers(folder):
    """Each makes every forecast of the holdout, with its settings already found."""
    played = forecasters.games()
    held_out = sum(game.day >= forecasters.HOLDOUT for game in played)
    with imported(folder, SHARED / "nfl.csv") as ledger:
        tuned = ledger.tune(holdout_from=forecasters.HOLDOUT, also="mode").adoptable()
        forecasts = {
            "rating-ledger": lambda: ledger.forecasts(**tuned).to_pandas().query("side == 1")["expected"],
            "kickscore": lambda: forecasters.kickscore_holdout(played, **forecasters.KICKSCORE),
            "openskill": lambda: forecasters.openskill(played, **forecasters.OPENSKILL),
            "FiveThirtyEight": lambda: pd.read_csv(SHARED / "nfl.csv")["elo_prob1"],
        }
        forecasts["rating-ledger"]()  # loads pyarrow
        for name, forecast in forecasts.items():
            chances, seconds = timed(forecast)
            loss = forecasters.log_loss(played, list(chances)[-held_out:])
            yield {"nfl.csv by": name, "log loss": f"{loss:.4f}", "s": "" if "Five" in name else f"{seconds:.2f}"}


def speed(folder):
    """From the open ledger to a pandas frame, against openskill's loop over games that are already in memory."""
    football = forecasters.games("football.csv", ("home_team", "away_team", "home_score", "away_score"))
    for name, file in (("football.csv", SHARED / "football.csv"), ("1 M", GROUPS["1m"][0].csv(folder))):
        with imported(folder, file) as ledger:
            seconds = median(timed(lambda: ledger.forecasts().to_pandas())[1] for _ in range(5))
            frame, scored = ledger.forecasts().to_pandas(), ledger.evaluate().log_loss
        result, chance = frame["result"], frame["expected"]
        loss = -np.mean(result * np.log(chance) + (1 - result) * np.log(1 - chance))
        row = {"forecasts of": name, "rows": f"{len(frame):,}", "s": f"{seconds:.3f}"}
        row["log loss, less evaluate's"] = f"{loss - scored:.0e}"
        if name == "football.csv":
            _, theirs = timed(lambda: forecasters.openskill(football, **forecasters.OPENSKILL))
            row |= {"openskill s": f"{theirs:.1f}", "× openskill": f"{theirs / seconds:.0f}"}
        yield row


def main(names):
    engine.warm()  # compiling happens once for each installation, and is not what is measured
    tables = {"losses": losses, "peers": peers, "speed": speed}
    with tempfile.TemporaryDirectory() as folder:
        for name in names or tables:
            print(tabulate(tables[name](Path(folder)), "keys", "github", disable_numparse=True), end="\n\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
