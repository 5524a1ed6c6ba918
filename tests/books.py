"""A plain list of what was done to a ledger, and the history that follows from it. It uses none of the product."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from model import History, calendar

EARLIEST = datetime.min.replace(tzinfo=UTC)


@dataclass
class Fact:
    """One write. Where it has a time, that is a datetime, or a date that is to stay that day."""

    kind: str
    pool: str | None = None
    games: dict = field(default_factory=dict)  # by a key of their own; each has an `id` in `ids`
    ids: dict = field(default_factory=dict)
    amended: dict = field(default_factory=dict)  # a match's key: the fields that change
    split: list = field(default_factory=list)  # matches' keys, in which any of `details[0]` becomes `details[1]`
    voided: list = field(default_factory=list)
    seeds: dict = field(default_factory=dict)
    source: str | None = None
    details: tuple = ()


def instant(when, zone):
    if isinstance(when, datetime):
        return when
    return datetime(when.year, when.month, when.day, tzinfo=ZoneInfo(zone)).astimezone(UTC)


def end_of(when, zone):
    """The first instant after a time, or after a whole day."""
    return when + timedelta(microseconds=1) if isinstance(when, datetime) else instant(when + timedelta(1), zone)


class Books:
    """What is in force after some facts, which are by event."""

    def __init__(self, pools, facts, names):
        self.pools, self.undone = pools, set()
        for event in sorted(facts, reverse=True):
            if facts[event].kind == "undo" and event not in self.undone:
                self.undone.add(facts[event].details[0])
        self.facts = {event: fact for event, fact in sorted(facts.items()) if event not in self.undone}
        self.who = {name: name for name in names}
        for duplicate, into in self.details("merge"):
            self.who = {name: self.who[into] if now == self.who[duplicate] else now for name, now in self.who.items()}
        self.erased = {name for (names,) in self.details("erase") for name in names}

    def of(self, pool):
        return [fact for fact in self.facts.values() if fact.pool == pool]

    def details(self, kind, pool=None):
        return [fact.details for fact in self.facts.values() if fact.kind == kind and fact.pool == pool]

    def shown_as(self, key):
        """A rename names one player, and also whoever they then were, for as long as the two are one."""
        name = key
        for named, then, new in self.details("rename"):
            if key == named or (key == then and self.who[named] == self.who[then]):
                name = new
        return name

    def unlisted(self, pool):
        return {self.who[name] for name in [*self.erased, *(name for (name,) in self.details("hide", pool))]}

    def settings(self, pool):
        """Those that hold from the start."""
        settings = dict(self.pools[pool])
        for start, changes in self.details("configure", pool):
            settings |= {} if start else changes
        return settings

    def games(self, pool):
        """Every match as last amended, voided or not."""
        games = {key: game for fact in self.of(pool) for key, game in fact.games.items()}
        for fact in self.of(pool):
            for key in fact.amended.keys() & games.keys():
                games[key] = replace(games[key], **fact.amended[key])
            for key in games.keys() & fact.split:
                old, new = fact.details
                games[key] = games[key].renamed(lambda name, old=old, new=new: new if name in old else name)
        return games

    def standing(self, pool):
        voided = {key for fact in self.of(pool) for key in fact.voided}
        return {key: game for key, game in self.games(pool).items() if key not in voided}

    def ids(self, pool):
        return {key: id for fact in self.of(pool) for key, id in fact.ids.items()}

    def history(self, pool, last):
        """With every close up to `last`. None if somebody would be in a match twice."""
        who, history = self.who, History(self.settings(pool))
        zone = history.settings["timezone"]
        for game in self.standing(pool).values():
            game = replace(game.attended(), at=(at := instant(game.at, zone)))
            sides = game.renamed(who.get).sides
            annulled = self.details("annul", pool)
            struck = {who[name] for name, start, end in annulled if instant(start, zone) <= at < end_of(end, zone)}
            kept = [i for i, side in enumerate(sides) if not struck & set(side)]
            seats = [name for i in kept for name in sides[i]]
            if len(kept) > 1 and len(set(seats)) < len(seats):
                return None
            if len(kept) > 1:
                history.games.append(game.with_sides(kept).renamed(who.get))
        history.seeds = {who[name]: seed for fact in self.of(pool) for name, seed in fact.seeds.items()}
        history.steps = [(instant(at, zone), name and who[name], what) for at, name, what in self.details("step", pool)]
        first = min((game.at for game in history.games), default=last)
        history.closes = calendar(history.settings, first, last)
        for start, changes in self.details("configure", pool):
            if start:
                begins = max((close for close in history.closes if close <= instant(start, zone)), default=EARLIEST)
                history.changes.append((begins, changes))
            else:
                history.changes = [
                    (at, {k: v for k, v in old.items() if k not in changes}) for at, old in history.changes
                ]
        return history
