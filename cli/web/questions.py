"""The API's questions. Each maps to one method of RatingLedger, and all are bounded in size."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from ...ledger.settings import Model, Settings
from ...projections.answers.audit import Checkpoint, Diff, Explanation, Log
from ...projections.answers.common import Answer
from ...projections.answers.matching import Matchmaking, Opponents, Prediction
from ...projections.answers.ratings import (
    Found,
    HeadToHead,
    History,
    Leaderboard,
    MatchList,
    PlayerRating,
    Replay,
    Status,
)
from ...projections.facade import RatingLedger
from .replies import ADMIN, ANYONE, ForbiddenError
from .route import Route, Run

MOST_ROWS = 1000
MOST_PLAYERS = 200

Limit = Annotated[int, Field(ge=1, le=MOST_ROWS)]
Count = Annotated[int, Field(ge=0, le=2**31 - 1)]
AsOf = Annotated[str | None, Field(description="The moment in play. A bare date means the end of that day.")]
KnownAt = Annotated[str | None, Field(description="An event or a time: count only what was recorded by then.")]
Published = Annotated[str | None, Field(description="The latest list published for this date or earlier.")]


def _only_settings(changes: dict[str, Any]) -> dict[str, Any]:
    for name in changes.keys() - {*Settings.model_fields, "no_guards"}:
        raise ValueError(f"{name!r:.40} is not a setting. /api/status lists them")
    return changes


Changes = Annotated[dict[str, Any], AfterValidator(_only_settings), Field(examples=[{"tau": 0.3}])]


class Nothing(Model):
    pass


class When(Model):
    pool: str = "main"
    as_of: AsOf = None
    known_at: KnownAt = None
    published: Published = None


class OnePlayer(When):
    player: str


class ManyPlayers(When):
    player: list[str] = Field(min_length=1, max_length=MOST_PLAYERS, description="Repeat it for each player.")


class ListQuery(When):
    limit: Limit = 50
    offset: Count = 0
    around: str | None = Field(default=None, description="Centre the page on this player.")
    min_matches: Count = 0
    active_days: int | None = None
    conservative: bool = Field(default=False, description="Order by rating − 2·RD.")


class HistoryQuery(OnePlayer):
    limit: Limit = Field(default=MOST_ROWS, description="Keeps the latest changes. Page back with `as_of`.")


class ExplainQuery(OnePlayer):
    match: str | None = None
    steps: bool = False


class PairQuery(OnePlayer):
    other: str


class MatchesQuery(When):
    player: list[str] = Field(default=[], max_length=10, description="Only matches that all of these were in.")
    since: str | None = None
    limit: Limit = 50
    offset: Count = 0


class SearchQuery(Model):
    text: str
    limit: int = Field(default=20, ge=1, le=MOST_PLAYERS)


class DiffQuery(Model):
    from_known: str = Field(description="An event or a time.")
    to_known: KnownAt = None
    player: str | None = None
    pool: str = "main"
    as_of: AsOf = None
    limit: Limit = 50


class EventsQuery(Model):
    after: Count | None = Field(default=None, description="The last event seen. Without it: the latest ones.")
    limit: Limit = 100
    pool: str | None = None
    player: str | None = None
    match: str | None = None
    type: list[str] = Field(default=[], max_length=30)
    actor: str | None = Field(default=None, description="Needs the admin token.")
    exceptions: bool = False
    known_at: KnownAt = None


class Supposing(When):
    newcomers: bool = Field(default=False, description="Players are exact keys, and unknown ones are welcome.")


class PredictBody(Supposing):
    sides: list[str | list[str]] = Field(description="Each is a player, or a list of them for a team.")
    advantage_to: int | None = Field(default=None, description="A side, counted from 1.")


class Choosing(Supposing):
    avoid_recent: float | None = Field(default=None, description="Keep apart those who met in so many days.")
    min_quality: float = 0.0


class MatchmakeBody(Choosing):
    players: list[str] = Field(description="The queue, longest waiting first.")
    size: int | None = Field(default=None, description="Players in a match. The default is pairs.")
    teams: int | None = Field(default=None, description="Split each match into so many balanced teams.")


class OpponentsQuery(Choosing):
    player: str
    limit: int = Field(default=10, ge=1, le=MOST_PLAYERS)
    active_days: int | None = None


class ReplayBody(Model):
    settings: Changes
    pool: str = "main"
    as_of: AsOf = None
    limit: Limit = 50


class Ratings(Answer):
    players: list[PlayerRating]


class Feed(Log):
    next: int = Field(description="Give this as `after` to read on.")


class Health(Answer):
    ok: bool
    event: int = Field(description="The last event in the ledger.")


def calling(method: str) -> Run:
    """For a request whose fields are the method's arguments."""
    return lambda ledger, request, _: getattr(ledger, method)(**dict(request))


def _ratings(ledger: RatingLedger, query: ManyPlayers, role: int) -> Ratings:
    return Ratings(players=ledger.ratings(query.player, **query.model_dump(exclude={"player"})))


def _matches(ledger: RatingLedger, query: MatchesQuery, role: int) -> MatchList:
    found = ledger.matches(*query.player, **query.model_dump(exclude={"player"}))
    for match in found.matches if role < ADMIN else ():
        match.metadata = None
    return found


def _diff(ledger: RatingLedger, query: DiffQuery, role: int) -> Diff:
    found = ledger.diff(**dict(query))
    if role < ADMIN:
        found.causes = [cause.public() for cause in found.causes]
    return found


def _events(ledger: RatingLedger, query: EventsQuery, role: int) -> Feed:
    if query.actor is not None and role < ADMIN:
        raise ForbiddenError("Who did what is shown only to the admin token. Leave out `actor`.")
    found = ledger.log(types=query.type, **query.model_dump(exclude={"type"}))
    return Feed(
        events=found.events if role == ADMIN else [entry.public() for entry in found.events],
        more=found.more,
        next=found.events[-1].event if found.events else query.after or 0,
    )


def _check_crowd(players: int, role: int) -> None:
    """The work grows with the square of the players."""
    if role == ANYONE and players > MOST_PLAYERS:
        raise ForbiddenError(f"More than {MOST_PLAYERS} players at once need a token. Send one, or fewer players.")


def _predict(ledger: RatingLedger, body: PredictBody, role: int) -> Prediction:
    _check_crowd(sum(1 if isinstance(side, str) else len(side) for side in body.sides), role)
    return ledger.predict(**dict(body))


def _matchmake(ledger: RatingLedger, body: MatchmakeBody, role: int) -> Matchmaking:
    _check_crowd(len(body.players), role)
    return ledger.matchmake(**dict(body))


def _replay(ledger: RatingLedger, body: ReplayBody, role: int) -> Replay:
    return ledger.replay(**body.settings, **body.model_dump(exclude={"settings"}))


def _health(ledger: RatingLedger, query: Nothing, role: int) -> Health:
    return Health(ok=True, event=ledger.checkpoint().event)


def _get(path: str, summary: str, takes: Any, gives: Any, run: Run | None = None, **rest: Any) -> Route:
    return Route("GET", f"/api/{path}", summary, takes, gives, run or calling(path.replace("-", "_")), **rest)


_NOW = frozenset([b"player", b"pool"])

RATING = _get("rating", "One player's standing", OnePlayer, PlayerRating, quick=_NOW)
ROUTES = [
    RATING,
    _get("ratings", "Several players' standings at one moment", ManyPlayers, Ratings, _ratings, quick=_NOW),
    _get("leaderboard", "A page of the list", ListQuery, Leaderboard),
    _get("players", "Find players by part of a name", SearchQuery, Found, calling("find_players")),
    _get("history", "Each change of a player's rating", HistoryQuery, History),
    _get("explain", "Account for every point of a period or match", ExplainQuery, Explanation),
    _get("diff", "Who moved between two moments of knowledge, and why", DiffQuery, Diff, _diff),
    _get("matches", "Matches, the latest first", MatchesQuery, MatchList, _matches),
    _get("head-to-head", "How two players have done against each other", PairQuery, HeadToHead),
    Route("POST", "/api/predict", "Expected scores, and the points at stake", PredictBody, Prediction, _predict),
    Route("POST", "/api/matchmake", "Divide a queue into matches", MatchmakeBody, Matchmaking, _matchmake),
    _get("opponents", "The nearest opponents for a player", OpponentsQuery, Opponents),
    _get("events", "The log, by cursor", EventsQuery, Feed, _events),
    _get("status", "The pools and their settings", Nothing, Status),
    _get("checkpoint", "A line that pins the history so far", Nothing, Checkpoint, quick=frozenset()),
    _get("health", "Whether the ledger can be read", Nothing, Health, _health, quick=frozenset()),
    Route("POST", "/api/replay", "The list under other settings", ReplayBody, Replay, _replay, ADMIN),
]
