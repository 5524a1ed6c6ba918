"""The site as a folder of files. It has the pages that links lead to, from the leaderboard on."""

import hashlib
import re
from collections import deque
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from ....ledger.spelling import fold, plain
from ....projections.answers.audit import Explanation
from ....projections.facade import RatingLedger
from ...pages import folders
from ...pages.rendering import stylesheet
from . import boards, contests, players
from .frame import Site
from .places import Place

PERIODS = 12  # of each player, the latest ones are explained

_STYLE = "style.css"


def write(ledger: RatingLedger, folder: Path) -> tuple[int, int]:
    """Returns how many pages it wrote, and how many of its earlier ones it removed."""
    written, removed = folders.renew(folder, _StaticSite(ledger).files())
    return written - 1, removed


class _Part(NamedTuple):
    """One period on a page of explanations. Times are on the pool's clock."""

    start: datetime
    end: datetime
    matches: set[str | None]

    @classmethod
    def of(cls, told: Explanation) -> Self:
        start, end = (
            (told.start or datetime.min).replace(tzinfo=None),
            (told.closed or datetime.max).replace(tzinfo=None),
        )
        return cls(start, end, {*(line.match for line in told.lines), *(match.id for match in told.not_counted)})

    def has(self, query: dict[str, Any]) -> bool:
        if "match" in query:
            return query["match"] in self.matches
        return self.start <= datetime.fromisoformat(query["period"]).replace(tzinfo=None) < self.end


class _StaticSite(Site):
    rows = None
    static = True

    def __init__(self, ledger: RatingLedger) -> None:
        super().__init__(ledger)
        self.made = datetime.now().astimezone()
        self._first_pool = Place().when(ledger)["pool"]
        self._waiting, self._seen = deque[tuple[str, Callable[[], str]]](), set[str]()
        self._up = ""  # from the page in hand to the top folder
        self._parts: dict[str, list[_Part]] = {}  # by the name of their page

    def files(self) -> Iterator[tuple[str, str]]:
        yield _STYLE, stylesheet()
        self.address("", {})
        while self._waiting:
            name, make = self._waiting.popleft()
            self._up = "../" * name.count("/")
            yield name, make()
            self.ledger.progress("Writing pages", len(self._seen) - len(self._waiting), len(self._seen))

    def address(self, page: str, query: dict[str, Any]) -> str | None:
        pool = query.get("pool", self._first_pool)
        own = {} if pool == self._first_pool else {"pool": pool}
        match page:
            case "style":
                return self._up + _STYLE
            case "":
                own |= {name: str(query[name]) for name in ("view", "date", "category", "known_at") if name in query}
                name = _name("lists", *own.values()) if own else "index.html"
                return self._linked(name, boards.leaderboard, boards.ListPlace, own)
            case "lists":
                return self._linked(_name("lists", "all", pool), boards.lists, Place, own)
            case "tournaments" if "player" not in query:
                return self._linked(
                    _name("tournaments", "all", pool), contests.tournaments, contests.TournamentsPlace, own
                )
            case "tournament":
                name, own["number"] = _name("tournaments", str(query["number"]), pool), query["number"]
                return self._linked(name, contests.tournament, contests.TournamentPlace, own)
            case "player":
                name, own["player"] = _name("players", query["player"], *own.values()), query["player"]
                return self._linked(name, players.player, players.PlayerPlace, own)
            case "explain":
                return self._explanation(own, query)
            case _:
                return None

    def _linked(self, name: str, make: Callable[[Any, Any], str], place: type[Place], query: dict[str, Any]) -> str:
        if name not in self._seen:
            self._seen.add(name)
            self._waiting.append((name, partial(make, self, place(**query))))
        return self._up + name

    def _explanation(self, own: dict[str, Any], query: dict[str, Any]) -> str | None:
        """A player has one page of explanations. A link leads to the part that was asked for, if the page has it."""
        name = _name("explanations", query["player"], *own.values())
        if name not in self._parts:
            self._explain(name, players.PlayerPlace(player=query["player"], **own))
        if "match" not in query and "period" not in query:
            return self._up + name
        parts = enumerate(self._parts[name], 1)
        return next((f"{self._up}{name}#period-{number}" for number, part in parts if part.has(query)), None)

    def _explain(self, name: str, here: players.PlayerPlace) -> None:
        """The page is made at once, as only then is it known which links can lead to it."""
        explain = partial(self.ledger.explain, here.player, pool=here.when(self.ledger)["pool"])
        periods = [explain()]
        while periods[-1].earlier and len(periods) < PERIODS:
            periods.append(explain(period=periods[-1].earlier.at))
        self._parts[name] = list(map(_Part.of, periods))
        outer, self._up = self._up, "../"
        html = self.render("explanations.html", here, periods=periods)
        self._up = outer
        self._seen.add(name)
        self._waiting.appendleft((name, lambda: html))


@cache
def _name(folder: str, *parts: str) -> str:
    """Safe on every file system, and the same each time, so that a link to it lasts."""
    words = re.findall(r"[a-z0-9]+", plain(fold(" ".join(parts))))
    digest = hashlib.sha256("\n".join(parts).encode()).hexdigest()[:10]
    return f"{folder}/{'-'.join([*words, ''])[:48]}{digest}.html"
