"""A column of a table as it is judged: its header, and its cells in a sample of the rows."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...spelling import fold
from ..formats.table import Row
from ..language import dates
from ..language.scores import is_score
from ..language.titles import Title, title_of
from ..language.values import blank, is_number, not_a_game

Test = Callable[[str], object]

POSITION = re.compile(r"#\d{1,6}")
_ENOUGH = 3  # cells, to overrule a header
_TESTED = 60  # distinct texts of a column
_ANY_YEAR = 2000  # whether a text is a date does not depend on its century


@dataclass(eq=False)
class Field:
    position: int
    header: str
    label: str  # the header, or like #3 where that is empty or repeated
    title: Title
    rows: Sequence[Row]

    @cached_property
    def cells(self) -> list[str]:
        return [row[self.position].strip() for row in self.rows]

    @cached_property
    def counts(self) -> Counter[str]:
        """Of the cells that are not blank."""
        return Counter({text: count for text, count in Counter(self.cells).items() if not blank(text)})

    @cached_property
    def folded(self) -> list[str]:
        """The cells in the form in which names are compared, and empty where blank."""
        forms = {text: fold(text[:200]) for text in self.counts}
        return [forms.get(text, "") for text in self.cells]

    @cached_property
    def names(self) -> set[str]:
        return set(self.folded) - {""}

    @property
    def is_thin(self) -> bool:
        """Whether it has too few cells to overrule its header."""
        return self.counts.total() < _ENOUGH

    def share(self, test: Test) -> float:
        """The part of its cells that pass a test, judged on texts from all through the sample."""
        tested = list(self.counts.items())[:: 1 + len(self.counts) // _TESTED]
        return sum(count for text, count in tested if test(text)) / max(1, sum(count for _, count in tested))

    def admits(self, test: Test) -> bool:
        """Whether the cells leave standing what a header says."""
        return self.is_thin or self.share(test) >= 0.5

    def shows(self, test: Test) -> bool:
        """Whether the cells alone make the case."""
        return self.share(test) >= 0.9

    @cached_property
    def is_numeric(self) -> bool:
        return self.share(is_number) > 0.5

    @cached_property
    def is_text(self) -> bool:
        """Whether it holds words, and not numbers, scores or dates."""
        return self.share(lambda text: not is_figure(text)) > 0.5


def is_date(text: str) -> bool:
    return bool(re.search(r"\d\d", text) and dates.readings(text, _ANY_YEAR))


def is_written_date(text: str) -> bool:
    """A date that could not be a plain number."""
    return is_date(text) and (not is_number(text) or (len(text) == 8 and text.startswith(("19", "20"))))


def is_scoreline(text: str) -> bool:
    return is_score(text) or bool(not_a_game(text))


def is_figure(text: str) -> bool:
    """Whether it is a number, a score, a date or a time."""
    return bool(re.search(r"[\d½]", text) and (is_number(text) or is_score(text) or dates.clock(text) or is_date(text)))


def fields_of(header: Row, rows: Sequence[Row]) -> list[Field]:
    texts = [text.strip() for text in header]
    seen = Counter(texts)
    fields: list[Field] = []
    for at, text in enumerate(texts):
        label = text if text and seen[text] == 1 and not POSITION.fullmatch(text) else f"#{at + 1}"
        # pandas tells two columns called PTS apart by calling the second PTS.1.
        stem = text[:-2] if re.search(r"\.\d$", text) and text[:-2] in seen else text
        fields.append(Field(at, text, label, title_of(stem), rows))
    return fields


def labels(fields: Sequence[Field]) -> list[str]:
    return [field.label for field in fields]


def quoted(fields: Sequence[Field]) -> str:
    """For a message: 'home' and 'away', or 'date', 'home', 'away'."""
    texts = [f"{field.label!r:.40}" for field in fields[:30]] + (["more"] if len(fields) > 30 else [])
    return " and ".join(texts) if len(texts) == 2 else ", ".join(texts)
