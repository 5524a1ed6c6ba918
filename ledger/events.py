"""Every kind of event and its payload. docs/format.md is the specification.

Payloads name players by number and hold no free text: that lives beside the chain, where it can be erased.
"""

from datetime import datetime
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import BeforeValidator, PlainSerializer, ValidationError

from . import times
from .errors import StorageError, invalid
from .packed import Match
from .settings import Model, Settings

FORMAT = 1
RULES = 1
APPLICATION_ID = int.from_bytes(b"RLdg")
GENERATED = "auto-"  # a generated match id is this and the event's number


def _instant(value: Any) -> Any:
    return times.from_datetime(datetime.fromisoformat(value)) if isinstance(value, str) else value


Instant = Annotated[int, BeforeValidator(_instant), PlainSerializer(times.stamp, when_used="json")]


class Event(Model):
    type: ClassVar[str]


class PoolEvent(Event):
    pool: str


class Created(Event):
    type = "ledger"
    id: str
    format: int
    rules: int
    secret: str  # keys the marks that erasure leaves


class PoolOpened(PoolEvent):
    type = "pool"
    settings: Settings


class PlayerAdded(Event):
    """Texts: `key`, and `name` where it differs."""

    type = "player"
    player: int


class Side(Model):
    players: list[int]
    rank: int
    score: float | None = None
    advantage: bool = False


class Played(PoolEvent):
    """Texts: `metadata`, a JSON object."""

    type = "match"
    id: str
    at: Instant
    sides: list[Side]
    source: int = 0  # which of its import's files

    def packed(self, event: int) -> Match:
        favoured = next((i for i, side in enumerate(self.sides) if side.advantage), -1)
        players, ranks = [s.players for s in self.sides], [s.rank for s in self.sides]
        return Match(self.at, players, ranks, [s.score for s in self.sides], favoured, event)


class Closed(PoolEvent):
    type = "close"
    at: Instant
    calendar: str
    asked: bool = False  # somebody asked for it, as against a later event bringing it along


class Seeded(PoolEvent):
    type = "seed"
    player: int
    rating: float
    rd: float | None = None
    volatility: float | None = None


class Imported(PoolEvent):
    """The last event of an import, which is the events from `first` on. Texts: `source0`, `source1`, …"""

    type = "import"
    first: int
    rows: int
    closed: Instant | None = None  # the end of its last match's period, if that had ended


class Configured(PoolEvent):
    type = "configure"
    changes: dict[str, Any]
    start: Instant | None = None  # absent: from the beginning


class MatchCorrection(PoolEvent):
    match: int  # the match's event
    id: str
    played: Instant  # as first recorded


class Voided(MatchCorrection):
    type = "void"


class Amended(MatchCorrection):
    """Holds only what changes, so that each amendment can be undone alone."""

    type = "amend"
    at: Instant | None = None
    sides: list[list[int]] | None = None
    ranks: list[int] | None = None
    scores: list[float | None] | None = None  # empty: none
    advantage: int | None = None  # a side counted from 1; 0: nobody
    closed: Instant | None = None  # as for an import, when an imported match moves

    def applied(self, match: Match) -> Match:
        return Match(
            match.at if self.at is None else self.at,
            self.sides or match.sides,
            self.ranks or match.ranks,
            match.scores if self.scores is None else self.scores,
            match.favoured if self.advantage is None else self.advantage - 1,
            match.event,
        )


class Annulled(PoolEvent):
    type = "annul"
    player: int
    start: Instant | None = None
    end: Instant | None = None  # not included


class Hidden(PoolEvent):
    type = "hide"
    player: int


class Adjusted(PoolEvent):
    type = "adjust"
    player: int
    at: Instant
    points: float


class SeasonStarted(PoolEvent):
    type = "season"
    at: Instant
    fraction: float
    rd: float


class Merged(Event):
    type = "merge"
    player: int
    into: int


class Undone(Event):
    type = "undo"
    event: int


class Renamed(Event):
    """Texts: `name`."""

    type = "rename"
    player: int


class Erased(Event):
    type = "erase"
    player: int
    marks: list[tuple[int, str]]  # a player's number, and a keyed digest of one of their names
    texts: list[tuple[int, str]]  # the event and field of each text removed


class Listed(PoolEvent):
    """The rows of a published list, apart from the event that publishes it because they may be many."""

    type = "list"
    columns: list[str]
    rows: list[list[Any]]


class Published(PoolEvent):
    type = "publish"
    list: int
    as_of: Instant
    day: bool  # `as_of` is the midnight that ends the list's date
    timezone: str  # in which its date is meant
    since: str | None = None  # what its movements are measured from


_KINDS = (
    Created, PoolOpened, PlayerAdded, Played, Closed, Seeded, Imported, Configured, Voided, Amended, Annulled,
    Hidden, Adjusted, SeasonStarted, Merged, Undone, Renamed, Erased, Listed, Published,
)  # fmt: skip
TYPES: dict[str, type[Event]] = {kind.type: kind for kind in _KINDS}
BULK = ("match", "close", "player", "seed", "list")
# The few events that say how to read the many. Queries repeat this text so that SQLite uses its index.
DECISIONS = f"type NOT IN {BULK}"


class Row(NamedTuple):
    """An event as stored."""

    number: int
    txn: int  # the first event of its transaction
    recorded: int
    actor: int  # the event that holds the actor's name
    type: str
    payload: str

    def parsed(self) -> Event:
        if any(type(value) is not int or not 0 <= value < 2**57 for value in self[:4]):
            raise unreadable(self.number, "its row is damaged")
        try:
            return TYPES[self.type].model_validate_json(self.payload)
        except KeyError:
            raise unreadable(self.number, f"the type {self.type!r} is unknown") from None
        except ValidationError as error:
            raise unreadable(self.number, str(invalid(error))) from None


def unreadable(number: int, why: str) -> StorageError:
    return StorageError(f"Event {number} cannot be read ({why}). Run verify, and restore from a backup.")


def opening(first: Event | None) -> Created:
    """Event 1, which must be the one that created the ledger."""
    if not isinstance(first, Created):
        raise unreadable(1, "it does not open a ledger")
    return first


def generated_number(match_id: str) -> int | None:
    """The event that a generated id stands for, or None if somebody chose the id."""
    digits = match_id.removeprefix(GENERATED)
    plain = digits != match_id and digits.isascii() and digits.isdigit() and len(digits) < 19
    return int(digits) if plain else None
