"""The histories that the benchmark runs on: generated from a seed, or public results."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SHARED = Path(__file__).parents[3] / "shared" / "data"
START = np.datetime64("2020-01-06T00:00:00")  # a Monday
SECONDS = {"day": 86_400, "week": 604_800}


@dataclass(frozen=True)
class Workload:
    name: str
    matches: int = 0
    players: int = 0
    periods: int = 0
    period: str = "week"
    mode: str = "period"
    uneven: bool = False  # activity falls with rank to the power 0.8
    scored: bool = False  # with scores and a home advantage, which gives tune more to search
    file: str | None = None

    def csv(self, folder):
        if self.file:
            return SHARED / self.file
        path = folder / f"{self.matches}-{self.players}-{self.periods}-{self.uneven}-{self.scored}.csv"
        if not path.exists():
            self._generate(path)
        return path

    def _generate(self, path):
        chance = np.random.default_rng(self.matches + self.players)
        skill = chance.normal(0, 1.2, self.players)
        activity = np.arange(1.0, self.players + 1) ** (-0.8 if self.uneven else 0)
        seconds = np.sort(chance.integers(0, self.periods * SECONDS[self.period], self.matches))
        with path.open("w") as file:
            file.write(f"id,date,{'home,away,score' if self.scored else 'player_a,player_b,result'}\n")
            for start in range(0, self.matches, 500_000):
                at = START + seconds[start : start + 500_000]
                a, b = chance.choice(self.players, (2, len(at)), p=activity / activity.sum())
                b = np.where(a == b, (b + 1) % self.players, b)
                won = chance.random(len(at)) < 1 / (1 + np.exp(skill[b] - skill[a]))
                result = np.where(chance.random(len(at)) < 0.1, "0.5", np.where(won, "1", "0"))
                if self.scored:
                    goals = chance.poisson(np.exp(np.outer([0.3, -0.3], skill[a] - skill[b] + 0.4))).astype(str)
                    result = np.char.add(np.char.add(goals[0], "-"), goals[1])
                rows = zip(at.astype(str).tolist(), a.tolist(), b.tolist(), result.tolist(), strict=True)
                file.writelines(f"g{start + i},{t},p{x},p{y},{r}\n" for i, (t, x, y, r) in enumerate(rows))

    def duels(self, folder, most):
        """(period, a, b, a's score) for the first `most` matches, or None if they are not duels."""
        with self.csv(folder).open(encoding="utf-8") as file:
            rows = [row for row, _ in zip(csv.DictReader(file), range(most), strict=False)]
        if "player" in rows[0]:
            return None
        periods = (np.array([row["date"] for row in rows], "datetime64[s]") - START).astype(int) // SECONDS[self.period]
        return [(period, *_duel(row)) for period, row in zip(periods.tolist(), rows, strict=True)]


def _duel(row):
    if "player_a" in row:
        return row["player_a"], row["player_b"], float(row["result"])
    if "team1" in row:
        return row["team1"], row["team2"], float(row["result1"])
    return row["home_team"], row["away_team"], (1 + np.sign(int(row["home_score"]) - int(row["away_score"])).item()) / 2


SCORED = Workload("1 M scored", 10**6, 20_000, 100, scored=True)
GROUPS = {
    "1k": [Workload("1 k", 1000, 40, 20), Workload("1 k live, uneven", 1000, 40, 20, mode="live", uneven=True)],
    "real": [Workload(name, file=f"{name}.csv") for name in ("football", "nfl", "formula1") if SHARED.exists()],
    "sparse": [Workload("200 k sparse", 200_000, 50_000, 2000, "day")],
    "1m": [
        Workload("1 M", 10**6, 20_000, 100),
        Workload("1 M uneven", 10**6, 20_000, 100, uneven=True),
        Workload("1 M live", 10**6, 20_000, 100, mode="live"),
        Workload("1 M live, uneven", 10**6, 20_000, 100, mode="live", uneven=True),
    ],
    "10m": [
        Workload("10 M", 10**7, 20_000, 100),
        Workload("10 M live, uneven", 10**7, 20_000, 100, mode="live", uneven=True),
        Workload("10 M, 1 M players", 10**7, 10**6, 100),
    ],
}
