"""What every reader takes and gives."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from itertools import chain
from os import PathLike
from typing import IO, Any, Literal, NamedTuple, overload

from ..errors import InvalidError, LedgerError
from ..packed import Column, Matches
from ..times import When
from ..zones import Zone

DateOrder = Literal["dmy", "mdy", "ymd"]
File = str | PathLike[str] | IO[bytes] | IO[str]  # a path, "-" for standard input, or an open file

# What input without a name of its own is called. These stand for no file in particular.
NAMELESS = STDIN, OPEN_FILE, FRAME = "stdin", "open file", "data frame"
GAME_FORMATS = ("TRF", "PGN")  # which hold games of chess, and never a list of anything else


class Frame(NamedTuple):
    """A pandas, polars or Arrow table, in place of a file."""

    table: Any


@dataclass(frozen=True)
class ReadOptions:
    zone: Zone  # for times without an offset
    now: int  # the present, against which dates are checked
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict[str, Sequence[str]])  # role: headers
    skip: Sequence[tuple[str, str]] = ()  # (header, value) of rows to leave out; ("", "") forgets others
    date_order: DateOrder | None = None
    at: When | None = None  # the time of undated rows
    encoding: str | None = None
    no_header: bool = False  # the file starts with data
    fill_down: bool = False  # an empty date, match, tournament, round or group is the one above it
    words: Mapping[str, str] = field(default_factory=dict[str, str])  # a result word: win, draw, loss or skip
    sheets: Sequence[str] = ()  # the tabs of a workbook
    all_sheets: bool = False
    source: str | None = None  # what to call the file, in place of its name
    recall: Callable[[str], str | None] | None = None  # from a source's name to the `memory` of its last import
    progress: Callable[[int, int], None] | None = None  # bytes read, of how many


class Person(NamedTuple):
    key: str
    name: str | None = None  # where the file shows a name beside an id
    exact: bool = False  # the key is from an id column, so case and spacing count


class Ids(Sequence[str | None]):
    """Texts that are nearly all different, in a quarter of the memory that a list would take."""

    def __init__(self, texts: Column) -> None:
        self._texts = texts

    def __len__(self) -> int:
        return len(self._texts)

    @overload
    def __getitem__(self, at: int) -> str | None: ...
    @overload
    def __getitem__(self, at: slice | Column) -> list[str | None]: ...
    def __getitem__(self, at: int | slice | Column) -> str | list[str | None] | None:
        if isinstance(at, int):
            return self._texts[at] or None
        texts: list[str | None] = self._texts[at].tolist()
        return texts if all(texts) else [text or None for text in texts]

    def __iter__(self) -> Iterator[str | None]:
        return chain.from_iterable(self[start : start + 4096] for start in range(0, len(self), 4096))


class Problem(NamedTuple):
    line: int
    message: str


@dataclass
class Interpretation:
    """How a file was understood, for the import summary."""

    format: str
    encoding: str | None = None
    sheet: str | None = None
    columns: dict[str, list[str]] = field(default_factory=dict[str, list[str]])  # role: headers
    dates: str | None = None
    notes: list[str] = field(default_factory=list[str])
    # Every column as `columns` names it: by its header, or like #3 where that is empty or repeated.
    headers: list[str] = field(default_factory=list[str])
    sample: list[list[str]] = field(default_factory=list[list[str]])  # the first rows, a cell for each header


class UnclearColumnsError(InvalidError):
    """A table was found, but its columns were not understood."""


class NotATableError(InvalidError):
    """It was never meant as a table of results, as a tab of notes or a document's root is not."""


@contextmanager
def about(reading: Interpretation) -> Generator[None]:
    """A refusal in the block carries the table that it is about."""
    try:
        yield
    except LedgerError as error:
        error.reading = error.reading or reading
        raise


@dataclass
class Sheet:
    """The matches of one file, in the file's order."""

    source: str  # the file's name, with that of its tab in a workbook
    reading: Interpretation
    people: list[Person]  # in order of first appearance; an id is here once for each name that it is given
    matches: Matches  # `player` is a position in `people`, and `event` is the line in the file
    ids: Sequence[str | None] | None = None  # one per match, none repeated
    metadata: list[str | None] | None = None  # one JSON object per match
    tournaments: list[str | None] | None = None  # one per match, where `metadata` is not what names them
    skipped: Counter[str] = field(default_factory=Counter[str])  # rows that are not games, by reason
    left_out: list[Problem] = field(default_factory=list[Problem])  # the same rows, each with its reason
    invalid: list[Problem] = field(default_factory=list[Problem])
    memory: str = "{}"  # a JSON object that says how it was read, to be kept with the source
    span: tuple[int, int] | None = None  # of every match, and of every other dated row that `skip` does not name
    undated: bool = False  # some match took its time from `at`
    tournament_days: int | None = None  # how many it lasted, where its games have no dates and took the first


class Listed(NamedTuple):
    line: int
    person: Person
    rating: float
    rd: float | None
    volatility: float | None
    first_day: date | None = None  # of their games, where the ratings are from a file of games


@dataclass
class RatingList:
    source: str
    reading: Interpretation
    players: list[Listed]
    skipped: Counter[str] = field(default_factory=Counter[str])
    invalid: list[Problem] = field(default_factory=list[Problem])
    left_out: list[Problem] = field(default_factory=list[Problem])

    @property
    def of_games(self) -> bool:
        """Whether these are the ratings that a tournament's file gives its players."""
        return self.reading.format in GAME_FORMATS


class Enrolled(NamedTuple):
    line: int
    name: str | None
    ids: list[str]
    fields: dict[str, str]  # by header


@dataclass
class MemberList:
    source: str
    reading: Interpretation
    members: list[Enrolled]
    skipped: Counter[str]
    invalid: list[Problem]
    left_out: list[Problem]
