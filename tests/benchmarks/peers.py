"""Other libraries doing the same jobs, each in the quickest way that it allows."""

import time
from collections import defaultdict
from itertools import groupby

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate
from glicko2.math.algorithm import update_rating

NEWCOMER = (0.0, 350 / 173.7178, 0.06, None)


def glicko2_py(duels, live):
    """Matches a second, in memory. Its engine visits every player in every period, so idle time is skipped for it."""
    players = {}

    def values(name, period):
        mu, phi, sigma, last = players.get(name, NEWCOMER)
        return mu, phi if last is None else (phi * phi + max(period - last - 1, 0) * sigma * sigma) ** 0.5, sigma

    start = time.perf_counter()
    for period, batch in ((d[0], [d]) for d in duels) if live else groupby(duels, lambda duel: duel[0]):
        games, opening = defaultdict(list), {}
        for _, a, b, score in batch:
            ours = opening.get(a) or opening.setdefault(a, values(a, period))
            theirs = opening.get(b) or opening.setdefault(b, values(b, period))
            games[a].append((theirs[0], theirs[1], score))
            games[b].append((ours[0], ours[1], 1 - score))
        for name, played in games.items():
            new = update_rating(*opening[name], played, tau=0.3)
            players[name] = new.mu, new.phi, new.sigma, period
    return len(duels) / (time.perf_counter() - start)


class Played(Aggregate):
    def __init__(self, a, b, score):
        self.a, self.b, self.score = a, b, score


class EventSourcing:
    """The eventsourcing library on SQLite. Each method returns events a second."""

    def __init__(self, path):
        self.app = Application(env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(path)})

    def bulk_append(self, count=50_000):
        """Only the saving is timed, and not the making of the events."""
        events = [Played(f"p{n % 997}", f"p{n % 991}", 1.0) for n in range(count)]
        start = time.perf_counter()
        self.app.save(*events)
        return count / (time.perf_counter() - start)

    def decoded_read(self, count=50_000):
        start = time.perf_counter()
        for first in range(1, count, 10_000):
            for notification in self.app.recorder.select_notifications(first, 10_000):
                self.app.mapper.to_domain_event(notification)
        return count / (time.perf_counter() - start)

    def single_save(self, count=1000):
        start = time.perf_counter()
        for n in range(count):
            self.app.save(Played(f"p{n}", "p0", 1.0))
        return count / (time.perf_counter() - start)
