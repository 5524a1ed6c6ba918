"""The rules written out plainly, with none of the product's code, caches or shortcuts."""

import math
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

Q = 173.7178
DAYS = {"day": 1, "week": 7, "month": 30.436875, "quarter": 91.310625, "year": 365.2425}
DEFAULTS = {
    "algorithm": "glicko2", "mode": "period", "period": "week", "timezone": "UTC", "tau": 0.5,
    "initial_rating": 1500, "initial_rd": 350, "initial_volatility": 0.06, "c": 10.4, "k": 32, "advantage": 0,
    "margin_scale": None, "field_damping": 1, "min_rd": 30, "max_rd": 350, "max_change": 700, "max_batch": 20,
    "margin_stretch": 1, "margin_of": "score", "learning": 0, "learning_matches": 30,
}  # fmt: skip


@dataclass
class Game:
    at: datetime
    sides: list
    ranks: list
    scores: list | None = None
    home: int | None = None
    weight: float = 1
    left: list = field(default_factory=list)
    shares: dict = field(default_factory=dict)
    games: list | None = None

    def with_sides(self, kept):
        ranks, scores, games = (
            values and [values[i] for i in kept] for values in (self.ranks, self.scores, self.games)
        )
        home = kept.index(self.home) if self.home in kept else None
        sides = [self.sides[i] for i in kept]
        left = [name for side in sides for name in side if name in self.left]
        shares = {name: self.shares[name] for side in sides for name in side if name in self.shares}
        return Game(self.at, sides, ranks, scores, home, self.weight, left, shares, games)

    def attended(self):
        """Without those whose share is 0."""
        there = replace(self, sides=[[name for name in side if self.shares.get(name) != 0] for side in self.sides])
        return there.with_sides([i for i, side in enumerate(there.sides) if side])

    def renamed(self, new):
        sides, left = [list(map(new, side)) for side in self.sides], list(map(new, self.left))
        return replace(self, sides=sides, left=left, shares={new(name): part for name, part in self.shares.items()})


@dataclass
class Player:
    mu: float
    phi: float
    sigma: float
    seen: datetime
    matches: int = 0
    info: float = 0
    surprise: float = 0
    waiting: int = 0
    updated: bool = False
    earned: float = 0  # by learning, in the matches that are waiting


@dataclass
class History:
    settings: dict
    games: list = field(default_factory=list)  # in order of entry
    seeds: dict = field(default_factory=dict)
    steps: list = field(default_factory=list)  # (at, player, points) or (at, None, (fraction, rd))
    closes: list = field(default_factory=list)
    changes: list = field(default_factory=list)  # (close, settings), in order of entry


def calendar(settings, first, last):
    """Every period boundary after `first`, up to `last`."""
    s = DEFAULTS | settings
    zone = ZoneInfo(s["timezone"])
    days = (first.date() + timedelta(n) for n in range(-2, (last - first).days + 4))
    begins = {
        "day": lambda d: True,
        "week": lambda d: d.weekday() == 0,
        "month": lambda d: d.day == 1,
        "quarter": lambda d: d.day == 1 and d.month % 3 == 1,
    }[s["period"]]
    midnights = (datetime(d.year, d.month, d.day, tzinfo=zone).astimezone(UTC) for d in days if begins(d))
    return [m for m in midnights if first < m <= last]


def logistic(x):
    return 1 / (1 + math.exp(-x))


def volatility(p, tau):
    """Step 5 of the paper, word for word."""
    v = 1 / p.info
    delta, a = v * p.surprise, math.log(p.sigma**2)

    def f(x):
        e = math.exp(x)
        return e * (delta**2 - p.phi**2 - v - e) / (2 * (p.phi**2 + v + e) ** 2) - (x - a) / tau**2

    low, k = a, 1
    if delta**2 > p.phi**2 + v:
        high = math.log(delta**2 - p.phi**2 - v)
    else:
        while f(a - k * tau) < 0:
            k += 1
        high = a - k * tau
    f_low, f_high = f(low), f(high)
    while abs(high - low) > 1e-9:
        c = low + (low - high) * f_low / (f_high - f_low)
        low, f_low = (high, f_high) if f(c) * f_high <= 0 else (low, f_low / 2)
        high, f_high = c, f(c)
    return math.exp(low / 2)


class Model:
    """Plays a history up to a moment. `day` says that the moment is the midnight ending a bare date."""

    def __init__(self, history, as_of, day=False):
        self.h, self.s, self.players, self.owed = history, DEFAULTS | history.settings, {}, {}
        self.live = self.s["mode"] == "live"

        def shown(at):
            return at < as_of if day else at <= as_of

        def opening(at):
            return max((c for c in history.closes if c <= at), default=datetime.min.replace(tzinfo=UTC))

        todo = [(c, 0, c, self.close, ()) for c in history.closes if c <= as_of]
        todo += [(at, 1, at, self.change, ()) for at in {at for at, _ in history.changes} if shown(at)]
        todo += [(at if self.live else opening(at), 2, at, self.step, rest) for at, *rest in history.steps if shown(at)]
        todo += [(g.at, 3, g.at, self.play, (g.attended(),)) for g in history.games if shown(g.at)]
        self.official = None
        for when, turn, _, action, rest in sorted(todo, key=lambda item: item[:3]):
            if turn == 3 and not self.live and when >= opening(as_of) and self.official is None:
                self.official = self.read(as_of)
            action(when, *rest)
        self.official = self.read(as_of) if self.official is None else self.official
        waiting = [name for name, p in self.players.items() if p.waiting]
        for name in waiting:
            self.update(self.players[name])
        self.previews = {name: values for name, values in self.read(as_of).items() if name in waiting}

    def read(self, at):
        for p in self.players.values():
            self.age_live(p, at)
        return {n: (1500 + Q * p.mu, Q * p.phi, p.sigma, p.matches) for n, p in self.players.items()}

    def age(self, p, periods):
        growth = self.s["c"] / Q if self.s["algorithm"] == "glicko1" else p.sigma
        p.phi = min(math.sqrt(p.phi**2 + periods * growth**2), self.s["max_rd"] / Q)

    def age_live(self, p, at):
        if self.live:
            self.age(p, (at - p.seen) / timedelta(DAYS[self.s["period"]]))
            p.seen = at

    def change(self, at):
        self.read(at)
        self.s = DEFAULTS | self.h.settings
        for start, changes in self.h.changes:
            self.s |= changes if start <= at else {}

    def step(self, at, name, what):
        if name in self.players:
            self.players[name].mu += what / Q
        elif name:
            self.owed[name] = self.owed.get(name, 0) + what
        else:
            for p in self.players.values():
                self.age_live(p, at)
                p.mu += what[0] * ((self.s["initial_rating"] - 1500) / Q - p.mu)
                p.phi = max(p.phi, what[1] / Q)

    def close(self, at):
        for p in [] if self.live else self.players.values():
            self.update(p) if p.waiting else self.age(p, 1)
            p.updated = False

    def play(self, at, game):
        s = self.s
        for name in (name for side in game.sides for name in side):
            if name not in self.players:
                rating, rd, sigma = self.h.seeds.get(name, (s["initial_rating"], None, None))
                mu = (rating + self.owed.get(name, 0) - 1500) / Q
                self.players[name] = Player(mu, (rd or s["initial_rd"]) / Q, sigma or s["initial_volatility"], at)
            elif s["algorithm"] == "glicko1" and not self.live and not self.players[name].waiting:
                self.age(self.players[name], 1)
            self.age_live(p := self.players[name], at)
            if p.waiting >= s["max_batch"]:
                self.update(p)
        for a, side in enumerate(game.sides):
            for name in side:
                p = self.players[name]
                if name not in self.h.seeds:
                    p.earned += s["learning"] * (1 - math.exp(-1 / s["learning_matches"])) * self.youth(p)
                p.waiting += 1
                p.matches += 1
                for b in range(len(game.sides)):
                    if b != a:
                        self.compare(game, name, a, b)
        for name in (name for side in game.sides for name in side if self.live):
            self.update(self.players[name])

    def youth(self, p):
        return math.exp(-p.matches / self.s["learning_matches"])

    def compare(self, game, name, a, b):
        s, players, p = self.s, self.players, self.players[name]
        whole = [sum(game.shares.get(n, 1) for n in side) for side in game.sides]
        own, other = ({n: game.shares.get(n, 1) / whole[i] for n in game.sides[i]} for i in (a, b))
        w = game.weight * min(whole[a], 1) * (3 / (len(game.sides) + 1)) ** s["field_damping"]
        d = sum(part * players[n].mu for n, part in own.items()) - sum(
            part * players[n].mu for n, part in other.items()
        )
        d += s["advantage"] / Q * ((game.home == a) - (game.home == b))
        u2 = sum((part * players[n].phi) ** 2 for n, part in (own | other).items() if n != name)
        g = 1 if s["algorithm"] == "elo" else 1 / math.sqrt(1 + 3 * u2 / math.pi**2)
        sign = (game.ranks[a] < game.ranks[b]) - (game.ranks[a] > game.ranks[b])
        e, score, kappa = logistic(g * d), (1 + sign) / 2, 1
        if s["margin_of"] == "games":
            margin = game.games and game.games[a] - game.games[b]
        else:
            margin = game.scores and sign * abs(game.scores[a] - game.scores[b])
        if s["margin_scale"] and margin is not None:
            kappa = s["margin_stretch"]
            e, score = logistic(g * d / kappa), logistic(margin / s["margin_scale"] / kappa)
        if name in game.left and kappa * (score - e) >= -logistic(g * d):
            e, score, kappa = logistic(g * d), 0, 1
        p.info += w * (g * own[name]) ** 2 * e * (1 - e)
        p.surprise += w * g * own[name] * kappa * (score - e)

    def update(self, p):
        s, prior = self.s, p.phi**2
        if s["algorithm"] == "glicko2":
            p.sigma = min(volatility(p, s["tau"]) if p.info >= 1e-12 else p.sigma, 2 * s["initial_volatility"])
            prior += 0 if self.live or p.updated else p.sigma**2
        phi = 1 / math.sqrt(1 / prior + p.info)
        change = s["k"] * p.surprise if s["algorithm"] == "elo" else Q * phi**2 * p.surprise
        p.mu += max(-s["max_change"], min(s["max_change"], change)) / Q + p.earned / Q
        p.phi = max(s["min_rd"] / Q, min(s["max_rd"] / Q, phi))
        p.info = p.surprise = p.waiting = p.earned = 0
        p.updated = True
