"""A table's columns by role, as far as they are known."""

from collections.abc import Iterable, Sequence
from copy import copy
from enum import Enum, auto

from ...advice import Call, Remedy, given
from ...errors import InvalidError
from ...spelling import fold
from .. import limits
from ..formats.table import Grid, Row
from ..language.results import ResultColumn
from ..language.vocabulary import squeeze
from ..memory import Memory, base_role
from ..sheet import NotATableError, UnclearColumnsError
from .fields import POSITION, Field, fields_of, labels
from .header import take_header

_SHOWN_ROWS = 5


class Shape(Enum):
    TWO_SIDES = auto()  # a row for each match, with columns for each of its two sides
    ROW_PER_PLAYER = auto()
    # Each of these is first turned into one of the two above.
    VERSUS = auto()  # "Ann vs Bo" in one cell
    ACROSS = auto()  # player1, score1, player2, score2, player3, score3
    FINISHERS = auto()  # first, second, third
    PER_PERSON = auto()  # the headers are the players
    LISTS = auto()  # "Ann;Bo;Cy" in one cell, and "1;2;3" in another


class Layout:
    def __init__(self, table: Grid, memory: Memory) -> None:
        self.table, self.memory = table, memory
        take_header(table, memory)
        header = table.header
        sample = [(line, row) for line, row in zip(*table.first_rows(), strict=True) if table.holds_data(row)]
        del sample[max(_SHOWN_ROWS, limits.SAMPLE_CELLS // max(1, len(header))) :]
        sample = [(line, (row + [""] * len(header))[: len(header)]) for line, row in sample]
        self.rows: list[Row] = []  # the sample
        self.fields = fields_of(header, self.rows)
        if sum(field.title.familiar for field in self.fields) > limits.KNOWN_COLUMNS:
            what, remedy = "The number of columns for players and results", "Give each player a row of their own."
            raise NotATableError(limits.exceeded(what, limits.KNOWN_COLUMNS, "columns", remedy).cause)
        self.roles: dict[str, list[Field]] = {}  # a role with no columns is not looked for
        self.original = self  # the layout of the file itself, where this one's rows have been reshaped
        self.host = -1  # of two sides, the one with the advantage
        table.reading.headers = labels(self.fields)
        table.reading.sample = [row for _, row in sample[:_SHOWN_ROWS]]
        self.unwanted = [(self._skipped_by(name), value) for name, value in memory.skip]
        for field, value in self.unwanted:
            sample = [(line, row) for line, row in sample if fold(row[field.position]) != fold(value)]
        self.rows += (row for _, row in sample)
        self.lines = [line for line, _ in sample]

    def blank_copy(self) -> "Layout":
        """With the same columns and sample, and no roles."""
        blank = copy(self)
        blank.roles = {}
        return blank

    def find(self, name: str) -> Field | None:
        """The column at a position such as #3, or with this header."""
        name = name.strip()
        if POSITION.fullmatch(name):
            return next((field for field in self.fields if field.position == int(name[1:]) - 1), None)
        found = [field for field in self.fields if field.header == name]
        found = found or [field for field in self.fields if squeeze(field.header) == squeeze(name)]
        if len(found) > 1:
            places = " or ".join(f"#{field.position + 1}" for field in found)
            raise self.unclear(f"Several columns are called {name!r}. Name one by its position: {places}.")
        return found[0] if found else None

    def _skipped_by(self, name: str) -> Field:
        if field := self.find(name):
            return field
        forget = Remedy("To forget the skips of earlier imports, add ", given(skip=[("", "")]), ".")
        raise self.unclear(f"Rows are to be skipped by {name!r}, but no column is called that.", forget)

    def position(self, field: Field) -> int:
        return field.position if self.original is self else self.fields.index(field)

    def free(self) -> list[Field]:
        """The columns that have no role yet."""
        taken = {field for fields in self.roles.values() for field in fields}
        return [field for field in self.fields if field not in taken]

    def get(self, role: str) -> list[Field]:
        return self.roles.get(role, [])

    def one(self, role: str) -> Field | None:
        return next(iter(self.get(role)), None)

    def has(self, *roles: str) -> bool:
        return any(map(self.get, roles))

    def offer(self, role: str, fields: Iterable[Field]) -> None:
        """Give a role these columns, unless it is settled or there are none."""
        if role not in self.roles and (found := list(fields)):
            self.roles[role] = found

    def is_named(self, *roles: str) -> bool:
        """Whether the user gave one of these roles."""
        return any(base_role(role) in roles for role in self.memory.named)

    @property
    def winner_first(self) -> bool:
        return self.has("loser")

    @property
    def side_roles(self) -> tuple[str, ...]:
        if self.has("a", "b", "loser"):
            return ("winner", "loser") if self.winner_first else ("a", "b")
        return (next((role for role in ("sides", "finisher") if self.has(role)), "player"),)

    @property
    def sides(self) -> list[list[Field]]:
        return [self.get(role) for role in self.side_roles]

    @property
    def shape(self) -> Shape:
        if len(self.side_roles) == 2:
            return Shape.TWO_SIDES
        if self.has("sides"):
            return Shape.VERSUS if self.has("result") else Shape.LISTS
        if self.has("finisher"):
            return Shape.FINISHERS
        several = len(self.get("score")) > 1 or len(self.get("rank")) > 1
        if not self.has("player"):
            return Shape.PER_PERSON if several else Shape.ROW_PER_PLAYER
        return Shape.ACROSS if several or self.has("winner") else Shape.ROW_PER_PLAYER

    def result_column(self, field: Field) -> ResultColumn:
        two = len(self.side_roles) == 2 and not self.winner_first
        sides = [side[0].title for side in self.sides] if two else []
        return ResultColumn(field.title, sides, self.host, beside_scores=self.has("score_a"))

    def described(self) -> dict[str, list[str]]:
        return {role: labels(fields) for role, fields in self.roles.items() if fields}

    def unclear(self, cause: str, *remedies: Remedy) -> InvalidError:
        """A refusal that also shows the headers, and what was understood of them."""
        reading = self.table.reading
        reading.columns = self.original.described()
        lines = [cause]
        if self.memory.no_header:
            remedies = tuple(map(_without_header, remedies))
            lines.append(f"  It has no header. Its first row is {', '.join(map(repr, self._first_row()))}.")
        elif headers := [f"{field.header!r:.40}" for field in self.original.fields if field.header]:
            lines.append(f"  The headers are {', '.join(headers[:30])}{', …' if len(headers) > 30 else ''}.")
        if reading.columns:
            understood = (f"{role} = {' + '.join(found)}" for role, found in reading.columns.items())
            lines.append(f"  Understood so far: {', '.join(understood)}.")
        refusal = UnclearColumnsError("\n".join(lines), *remedies)
        refusal.reading = reading
        return refusal

    def _first_row(self) -> list[str]:
        return [cell[:40] for row in self.table.reading.sample[:1] for cell in row[:30]]


def _without_header(remedy: Remedy) -> Remedy:
    """Positions hold only while the first row is taken for data, so advice that names columns says that too."""
    return Remedy(
        *(
            given(no_header=True, **part.parameters)
            if isinstance(part, Call) and "columns" in part.parameters
            else part
            for part in remedy.parts
        )
    )


def naming(**roles: Sequence[Field | str]) -> dict[str, list[str]]:
    """The `columns` of a remedy."""
    return {
        role: [field if isinstance(field, str) else field.label for field in fields] for role, fields in roles.items()
    }


def add_columns(lead: str, **roles: Sequence[Field | str]) -> Remedy:
    return Remedy(f"{lead} ", given(columns=naming(**roles)), ".")


def turn_off(lead: str, *roles: str) -> Remedy:
    return Remedy(f"{lead} ", given(columns={role: [""] for role in roles}), ".")
