"""Players of known skill on a real ledger: how honest RD is, and how close matchmake's games are.

Prints the tables of docs/matchmaking.md. Run: python tests/benchmarks/simulation.py
"""

import csv
from datetime import UTC, datetime, timedelta
from itertools import combinations, product
from math import log
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rating_ledger.projections import RatingLedger
from tabulate import tabulate

PLAYERS, WEEKS, ROUNDS, QUEUE, SEEDS = 400, 26, 2, 40, (1, 2, 3)
SPREAD, DRIFT = 300, 10.4  # standard deviations: of true skill, and of its change in a week
POINTS = 400 / log(10)  # per unit of log odds
START = datetime(2025, 1, 6, 12, tzinfo=UTC)
SHAPES = {"duels": (2, 1), "eight-player rounds": (8, 1), "doubles": (2, 2)}  # sides, and players in each


def at_random(rng, shape):
    return rng.permutation(PLAYERS).reshape(-1, *shape)


def matchmade(ledger, rng, shape, at=None):
    """Everybody plays, having joined one of several queues at random."""
    sides, team = shape
    matches = []
    for queue in rng.permutation(PLAYERS).reshape(-1, QUEUE).astype(str).tolist():
        made = ledger.matchmake(queue, size=sides * team, teams=sides, newcomers=True, as_of=at)
        matches += [[[int(p.player) for p in side.players] for side in m.sides] for m in made.matches]
    return np.array(matches)


def enter(ledger, rng, skill, matches, at):
    """With Gumbel noise, any two sides finish in order with exactly the logistic chance."""
    performance = skill[matches].mean(axis=2) + rng.gumbel(0, POINTS, matches.shape[:2])
    ranks = (-performance).argsort().argsort() + 1
    sheet = ledger.path.with_name(f"{at:%F}.csv")
    with sheet.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["match", "date", "player", "rank", "team"])
        for (k, side, _), player in np.ndenumerate(matches):
            writer.writerow([f"{at:%F}-{k}", at.isoformat(), player, ranks[k, side], side])
    ledger.import_files(sheet)


def closeness(skill, matches):
    """Over all pairs of sides: the mean true gap, and the mean true chance of the stronger."""
    means = skill[matches].mean(axis=2)
    gaps = np.abs([a - b for a, b in combinations(means.T, 2)])
    return gaps.mean(), np.mean(1 / (1 + np.exp(-gaps / POINTS)))


def season(shape, mode, pairing, seed):
    rng = np.random.default_rng(seed)
    skill = rng.normal(1500, SPREAD, PLAYERS)
    with TemporaryDirectory() as folder, RatingLedger.create(Path(folder, "game.db"), mode=mode) as ledger:
        for week in range(WEEKS):
            skill += rng.normal(0, DRIFT, PLAYERS)
            for day in range(0, 3 * ROUNDS, 3):
                at = START + timedelta(weeks=week, days=day)
                matches = at_random(rng, shape) if pairing == "random" else matchmade(ledger, rng, shape, at)
                enter(ledger, rng, skill, matches, at)
        rows = ledger.leaderboard(all=True).players
        assert [row.matches for row in rows] == [WEEKS * ROUNDS] * PLAYERS
        # Results fix only differences of skill, so the pool's common offset is not an error.
        error = np.array([row.rating - skill[int(row.player)] for row in rows])
        error -= error.mean()
        rd = np.array([row.rd for row in rows])
        random = closeness(skill, np.concatenate([at_random(rng, shape) for _ in range(10)]))
        made = closeness(skill, np.concatenate([matchmade(ledger, rng, shape) for _ in range(10)]))
        return np.mean(np.abs(error) <= 2 * rd), rd.mean(), error.std(), *random, *made


def main():
    honesty, close = [], []
    for (name, shape), mode in product(SHAPES.items(), ("period", "live")):
        honesty.append([name, mode])
        for pairing in ("random", "matchmake"):
            runs = [season(shape, mode, pairing, seed) for seed in SEEDS]
            within, rd, error, random_gap, random_chance, gap, chance = np.mean(runs, axis=0)
            honesty[-1].append(f"{within:.1%} (RD {rd:.0f}, error {error:.0f})")
        close.append([name, mode, f"{random_gap:.0f} ({random_chance:.0%})", f"{gap:.0f} ({chance:.0%})"])
    print(tabulate(honesty, ["matches", "mode", "paired at random", "paired by `matchmake`"], "github"))
    print()
    print(tabulate(close, ["matches", "mode", "at random", "`matchmake`"], "github"))


if __name__ == "__main__":
    main()
