"""Other libraries forecasting nfl.csv by our rule: each game from earlier ones alone.

Each is given the home advantage, and kickscore the margins too. Their settings were found on the games before the
holdout by running this file, which takes some minutes.
"""

import csv
from datetime import date
from itertools import groupby
from typing import NamedTuple

import kickscore
import numpy as np
from openskill.models import ThurstoneMostellerFull
from scipy import optimize
from workloads import SHARED

HOLDOUT = date(2008, 10, 26)
KICKSCORE_FROM = date(1999, 7, 1)  # it refits all that it holds before each week, so it is spared the oldest seasons
OPENSKILL = {"beta": 12.23, "tau": 0.6, "home": 3.91}
KICKSCORE = {"lasting": 3.03, "passing": 26.0, "years": 1.37, "noise": 154.6}


class Game(NamedTuple):
    day: date
    home: str
    away: str
    neutral: bool
    margin: int

    @property
    def result(self):
        return (self.margin > 0) + (self.margin == 0) / 2


def games(file="nfl.csv", columns=("team1", "team2", "score1", "score2")):
    home, away, scored, conceded = columns
    with (SHARED / file).open(encoding="utf-8") as rows:
        return [
            Game(
                date.fromisoformat(row["date"]),
                row[home],
                row[away],
                row["neutral"] in ("1", "TRUE"),
                int(row[scored]) - int(row[conceded]),
            )
            for row in csv.DictReader(rows)
        ]


def log_loss(played, forecasts):
    """Of the last so many games."""
    result, chance = np.array([game.result for game in played[-len(forecasts) :]]), np.array(forecasts)
    return -np.mean(result * np.log(chance) + (1 - result) * np.log(1 - chance))


def by_day(played):
    return [list(own) for _, own in groupby(played, lambda game: game.day)]


def openskill(played, beta, tau, home):
    """The home side's chance in every game."""
    # Of its models, this one rates by the same curve that predict_win forecasts by.
    model, teams, forecasts = ThurstoneMostellerFull(beta=beta, tau=tau), {}, []

    def sides(game):
        for name in (game.home, game.away):
            if name not in teams:
                teams[name] = model.rating()
        own = teams[game.home]
        return [[model.rating(own.mu + home * (not game.neutral), own.sigma)], [teams[game.away]]]

    for day in by_day(played):
        forecasts += (model.predict_win(sides(game))[0] for game in day)
        for game in day:
            [own], [teams[game.away]] = model.rate(sides(game), ranks=[1 - game.result, game.result])
            own.mu -= home * (not game.neutral)
            teams[game.home] = own
    return forecasts


def _kickscore_model(played, lasting, passing, years, noise):
    model, kernel = kickscore.DifferenceModel(var=noise), kickscore.kernel
    for team in sorted({name for game in played for name in (game.home, game.away)}):
        model.add_item(team, kernel=kernel.Constant(var=lasting) + kernel.Exponential(var=passing, lscale=years))
    model.add_item("at home", kernel=kernel.Constant(var=9.0))
    return model


def _meeting(game):
    return {"items1": [game.home] + ["at home"] * (not game.neutral), "items2": [game.away], "t": _years(game.day)}


def _years(day):
    return (day - KICKSCORE_FROM).days / 365.25


def kickscore_holdout(played, **settings):
    """The home side's chance in each game of the holdout. Each week's fit goes on from the last."""
    played, forecasts = [game for game in played if game.day >= KICKSCORE_FROM], []
    model = _kickscore_model(played, **settings)
    for _, own in groupby(played, lambda game: _week(game.day)):
        week = list(own)
        if week[-1].day >= HOLDOUT:
            model.fit(max_iter=1 if forecasts else 30)
            forecasts += (model.probabilities(**_meeting(game))[0] for game in week if game.day >= HOLDOUT)
        for game in week:
            model.observe(**_meeting(game), diff=game.margin)
    return forecasts


def _week(day):
    """From Thursday to Wednesday, in which no team plays twice."""
    return (day.toordinal() - 4) // 7


def _kickscore_misfit(played, **settings):
    played = [game for game in played if game.day >= KICKSCORE_FROM]
    model = _kickscore_model(played, **settings)
    for game in played:
        model.observe(**_meeting(game), diff=game.margin)
    model.fit(max_iter=30)
    return -model.log_likelihood


def _search(misfit, start):
    def settings(logs):
        return dict(zip(start, np.exp(logs).round(2).tolist(), strict=True))

    logs = np.log(list(start.values()))
    options = {"maxfev": 50, "initial_simplex": [logs, *(logs + 0.4 * np.eye(len(logs)))]}
    return settings(optimize.minimize(lambda at: misfit(**settings(at)), logs, method="Nelder-Mead", options=options).x)


if __name__ == "__main__":
    fitted = [game for game in games() if game.day < HOLDOUT]
    print("openskill", _search(lambda **settings: log_loss(fitted, openskill(fitted, **settings)), OPENSKILL))
    print("kickscore", _search(lambda **settings: _kickscore_misfit(fitted, **settings), KICKSCORE))
