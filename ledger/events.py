"""Every kind of event and its payload. docs/format.md is the specification.

Payloads name players by number and hold no free text: that lives beside the chain, where it can be erased.
"""

from abc import abstractmethod
from datetime import date, datetime
from typing import Annotated, Any, ClassVar, NamedTuple, Self, get_args

from pydantic import BeforeValidator, PlainSerializer, ValidationError

from . import times
from .errors import StorageError, damaged_log, invalid
from .packed import NO_DAY, Match
from .settings import Model, Settings
from .zones import Change, Zone

FORMAT = 2
RULES = 1
APPLICATION_ID = int.from_bytes(b"RLdg")
GENERATED = "auto-"  # a generated match id is this and the event's number


def _instant(value: Any) -> Any:
    return times.from_datetime(datetime.fromisoformat(value)) if isinstance(value, str) else value


def _day(value: Any) -> Any:
    return times.day_number(date.fromisoformat(value)) if isinstance(value, str) else value


Instant = Annotated[int, BeforeValidator(_instant), PlainSerializer(times.stamp, when_used="json")]
Day = Annotated[int, BeforeValidator(_day), PlainSerializer(times.day_stamp, when_used="json")]
Offsets = tuple[Change, ...]


class Event(Model):
    type: ClassVar[str]

    @property
    @abstractmethod
    def named(self) -> list[int]:
        """The players that it names."""

    def payload(self) -> bytes:
        return self.model_dump_json(exclude_none=True).encode()


class Correction(Event):
    """An event that an undo can reverse."""


class AboutNobody(Event):
    @property
    def named(self) -> list[int]:
        return []


class AboutPlayer(Event):
    player: int

    @property
    def named(self) -> list[int]:
        return [self.player]


class PoolEvent(Event):
    pool: str

    # Each field that holds an instant, and the field that holds its day if it was given as a date.
    days: ClassVar[dict[str, str]] = {}

    def in_zone(self, zone: Zone) -> Self:
        """With each instant that was given as a date moved to that day's start in `zone`."""
        given = {instant: getattr(self, day) for instant, day in self.days.items()}
        return self.model_copy(update={name: zone.midnight(day) for name, day in given.items() if day is not None})


class Created(AboutNobody):
    type = "ledger"
    id: str
    format: int
    rules: int
    secret: str | None = None  # in format 1, the key of `Erased.marks`


class PoolUpgrade(Model):
    timezone: str  # the pool's zone at the upgrade, in which its midnights are taken for dates
    offsets: dict[str, Offsets]  # of each zone that it has had
    tournaments: str = ""  # runs such as "12-40:12 45-45:45": the matches from event to event, and their tournament


class Upgraded(AboutNobody):
    """The first event of format 2 in a ledger of format 1. It states what the earlier events left unsaid.

    Texts: `tournament 12`, …, the names of the tournaments in their metadata, each numbered by its first match.
    """

    type = "upgrade"
    format: int
    pools: dict[str, PoolUpgrade]


class PoolOpened(AboutNobody, PoolEvent):
    type = "pool"
    settings: Settings
    offsets: Offsets | None = None  # of its time zone, unless that is UTC
    tzdata: str | None = None  # the release of the time zone database that they are from


class ZoneRevised(AboutNobody, PoolEvent):
    """The time zone database has other offsets for the time to come."""

    type = "zone"
    timezone: str
    offsets: Offsets
    tzdata: str


class PlayerAdded(AboutPlayer):
    """Texts: `key`, and `name` where it differs."""

    type = "player"


class MemberUpdated(Correction, AboutPlayer):
    """Texts: `fields`, a JSON object in which null clears a field, and JSON lists of further keys: `aliases`
    that they gain, and `dropped` ones that they lose.
    """

    type = "member"


class FieldsShown(Correction, AboutNobody):
    type = "fields"
    public: dict[str, bool]


class CategoryDefined(Correction, AboutNobody):
    """Texts: `category`, its name, and `where`, a JSON list of conditions. Without `where` it is removed."""

    type = "category"


class Titled(Correction, AboutNobody):
    """Texts: `title`."""

    type = "title"


class TournamentAdded(AboutNobody, PoolEvent):
    """Its event's number is its own. Texts: `tournament`, its name."""

    type = "tournament"


class Side(Model):
    players: list[int]
    rank: int
    score: float | None = None
    advantage: bool = False
    games: float | None = None


class Played(PoolEvent):
    """Texts: `metadata`, a JSON object."""

    type = "match"
    days = {"at": "day"}
    id: str
    at: Instant
    day: Day | None = None
    sides: list[Side]
    source: int = 0  # which of its import's files
    tournament: int = 0
    weight: float = 1.0
    left: list[int] = []
    shares: list[tuple[int, float]] = []

    @property
    def named(self) -> list[int]:
        return [player for side in self.sides for player in side.players]

    def match(self, event: int) -> Match:
        return Match(
            at=self.at,
            day=day_column(self.day),
            sides=[side.players for side in self.sides],
            ranks=[side.rank for side in self.sides],
            scores=[side.score for side in self.sides],
            favoured=next((i for i, side in enumerate(self.sides) if side.advantage), -1),
            event=event,
            tournament=self.tournament,
            weight=self.weight,
            left=tuple(self.left),
            shares=dict(self.shares),
            games=[side.games for side in self.sides if side.games is not None],
        )


class Closed(AboutNobody, PoolEvent):
    type = "close"
    days = {"at": "day"}
    at: Instant
    day: Day | None = None
    calendar: str
    asked: bool = False  # somebody asked for it, as against a later event bringing it along

    def payload(self) -> bytes:
        return self.model_dump_json(exclude_defaults=True).encode()


class Seeded(Correction, AboutPlayer, PoolEvent):
    type = "seed"
    rating: float
    rd: float | None = None
    volatility: float | None = None
    listed: bool | None = None  # they are on the lists before their first match. False for a visitor


class SourceRows(Model):
    """Which matches a file's rows were, as runs of their events such as "12-40 45 44"."""

    rows: int
    said: str  # in the file's order
    borrowed: str | None = None  # those of them that came from elsewhere


class Imported(Correction, AboutNobody, PoolEvent):
    """The last event of an import, which is the events from `first` on.

    Texts: `source0`, `source1`, … name its files, and `reading0`, `reading1`, … say how each was read.
    """

    type = "import"
    first: int
    rows: int
    closed: Instant | None = None  # the end of its last match's period, if that had ended
    files: list[SourceRows] | None = None
    tournaments: list[int] | None = None  # of the matches that it entered or amended


class Configured(Correction, AboutNobody, PoolEvent):
    type = "configure"
    days = {"start": "start_day"}
    changes: dict[str, Any]
    start: Instant | None = None  # absent: from the beginning
    start_day: Day | None = None
    at_once: bool | None = None  # in live mode it holds from `start` itself, and not from that period's beginning
    offsets: Offsets | None = None  # of a time zone that is new to the pool
    tzdata: str | None = None


class MatchCorrection(Correction, PoolEvent):
    days = {"played": "played_day"}
    match: int  # the match's event
    id: str
    played: Instant  # as first recorded
    played_day: Day | None = None


class Voided(MatchCorrection, AboutNobody):
    type = "void"


class Amended(MatchCorrection):
    """Holds only what changes, so that each amendment can be undone alone."""

    type = "amend"
    days = MatchCorrection.days | {"at": "day"}
    at: Instant | None = None
    day: Day | None = None
    sides: list[list[int]] | None = None
    ranks: list[int] | None = None
    scores: list[float | None] | None = None  # empty: none
    advantage: int | None = None  # a side counted from 1; 0: nobody
    tournament: int | None = None  # 0: none
    weight: float | None = None
    left: list[int] | None = None
    shares: list[tuple[int, float]] | None = None
    games: list[float] | None = None  # empty: none
    closed: Instant | None = None  # as for an import, when an imported match moves

    @property
    def named(self) -> list[int]:
        return [player for side in self.sides or () for player in side]

    def applied(self, match: Match) -> Match:
        if self.at is not None:
            match = match._replace(at=self.at, day=day_column(self.day))
        return match._replace(
            sides=self.sides or match.sides,
            ranks=self.ranks or match.ranks,
            scores=match.scores if self.scores is None else self.scores,
            favoured=match.favoured if self.advantage is None else self.advantage - 1,
            tournament=match.tournament if self.tournament is None else self.tournament,
            weight=match.weight if self.weight is None else self.weight,
            left=match.left if self.left is None else tuple(self.left),
            shares=match.shares if self.shares is None else dict(self.shares),
            games=match.games if self.games is None else self.games,
        )


class Withdrawn(Correction, AboutNobody, PoolEvent):
    """Voids all the matches of a tournament."""

    type = "withdraw"
    tournament: int
    matches: list[int]


class Split(Correction, PoolEvent):
    """Amends some matches, in which one player stood for another."""

    type = "split"
    player: int
    into: int
    aliases: list[int]  # the numbers under which `player` was seated in them
    matches: list[int]

    @property
    def named(self) -> list[int]:
        return [self.player, self.into]

    def applied(self, match: Match) -> Match:
        def seated(player: int) -> int:
            return self.into if player in self.aliases else player

        return match._replace(
            sides=[list(map(seated, side)) for side in match.sides],
            left=tuple(map(seated, match.left)),
            shares={seated(player): share for player, share in match.shares.items()},
        )


class Disputed(AboutNobody, PoolEvent):
    """Texts: `note`."""

    type = "dispute"
    match: int
    id: str


class Resolved(Correction, AboutNobody, PoolEvent):
    type = "resolve"
    dispute: int
    correction: int | None = None  # the event that put it right. Without one, it was dismissed


class Annulled(Correction, AboutPlayer, PoolEvent):
    type = "annul"
    days = {"start": "start_day", "end": "end_day"}
    start: Instant | None = None
    start_day: Day | None = None
    end: Instant | None = None  # not included
    end_day: Day | None = None
    keep_losses: bool | None = None  # the matches in which they finished last still count


class Hidden(Correction, AboutPlayer, PoolEvent):
    type = "hide"


class Adjusted(Correction, AboutPlayer, PoolEvent):
    type = "adjust"
    days = {"at": "day"}
    at: Instant
    day: Day | None = None
    points: float


class SeasonStarted(Correction, AboutNobody, PoolEvent):
    type = "season"
    days = {"at": "day"}
    at: Instant
    day: Day | None = None
    fraction: float
    rd: float


class Merged(Correction):
    type = "merge"
    player: int
    into: int

    @property
    def named(self) -> list[int]:
        return [self.player, self.into]


class Undone(Correction, AboutNobody):
    type = "undo"
    event: int


class Renamed(Correction, AboutPlayer):
    """Texts: `name`."""

    type = "rename"
    merged_into: int | None = None  # who the player then was. They have the name too, while that merge holds


class Erased(AboutPlayer):
    """Texts: `metadata 12`, …, which is what is left of that event's metadata."""

    type = "erase"
    aliases: list[int] | None = None  # every number of the person, all of which leave the lists
    marks: list[tuple[int, str]] | None = None  # in format 1, keyed digests of the names. Nothing reads them
    texts: list[tuple[int, str]]  # the event and field of each text removed


class Listed(AboutNobody, PoolEvent):
    """The rows of a published list, apart from the event that publishes it because they may be many."""

    type = "list"
    columns: list[str]
    rows: list[list[Any]]


class Published(AboutNobody, PoolEvent):
    type = "publish"
    list: int
    date: Day | None = None  # the day that it is for
    as_of: Instant
    day: bool  # it is for the whole of that day, and `as_of` is the midnight that ends it
    timezone: str  # in which its date is meant
    since: str | None = None  # what its movements are measured from
    conservative: bool | None = None  # it is in order of rating − 2·RD
    replaces: int | None = None  # the event that published an earlier list for the same day


AnyEvent = (
    Created
    | Upgraded
    | PoolOpened
    | ZoneRevised
    | PlayerAdded
    | MemberUpdated
    | FieldsShown
    | CategoryDefined
    | Titled
    | TournamentAdded
    | Played
    | Closed
    | Seeded
    | Imported
    | Configured
    | Voided
    | Amended
    | Withdrawn
    | Split
    | Disputed
    | Resolved
    | Annulled
    | Hidden
    | Adjusted
    | SeasonStarted
    | Merged
    | Undone
    | Renamed
    | Erased
    | Listed
    | Published
)
TYPES: dict[str, type[AnyEvent]] = {kind.type: kind for kind in get_args(AnyEvent)}
BULK = ("match", "close", "player", "seed", "list", "member", "tournament")
# These are read in bulk or through an index, and never one by one to bring a pool up to date.
INDEXED = ("match", "player", "list", "member", "tournament")
# The few events that say how to read the many. Queries repeat these texts so that SQLite uses its indexes.
DECISIONS = f"type NOT IN {BULK}"
POOL = "CASE WHEN json_valid(payload) THEN json_extract(payload, '$.pool') END"
SOURCE_TEXTS = "field >= 'source' AND field < 'sourcf'"  # source0, source1, …


class Row(NamedTuple):
    """An event as stored."""

    number: int
    txn: int  # the first event of its transaction
    recorded: int
    actor: int  # the event that holds the actor's name
    type: str
    payload: str

    def parsed(self) -> AnyEvent:
        if any(type(value) is not int or not 0 <= value < 2**57 for value in self[:4]):
            raise unreadable(self.number, "its row is damaged")
        try:
            return TYPES[self.type].model_validate_json(self.payload)
        except KeyError:
            raise unreadable(self.number, f"the type {self.type!r} is unknown") from None
        except ValidationError as error:
            raise unreadable(self.number, invalid(error).cause.rstrip(".")) from None


def unreadable(number: int, why: str) -> StorageError:
    return damaged_log(f"Event {number} cannot be read ({why}).")


def opening(first: Event) -> Created:
    """Event 1, which must be the one that created the ledger."""
    if not isinstance(first, Created):
        raise unreadable(1, "it does not open a ledger")
    return first


def day_column(day: int | None) -> int:
    """A payload's day, as packed columns hold it."""
    return NO_DAY if day is None else day


def day_field(day: int) -> int | None:
    """A column's day, as payloads hold it."""
    return None if day == NO_DAY else day


def generated_number(match_id: str) -> int | None:
    """The event that a generated id stands for, or None if somebody chose the id."""
    digits = match_id.removeprefix(GENERATED)
    plain = digits != match_id and digits.isascii() and digits.isdigit() and len(digits) < 19
    return int(digits) if plain else None
