"""Finding players by key or name, and naming them, through renames, merges and erasures."""

from collections.abc import Iterable

from ...ledger import events, spelling, times
from ...ledger.errors import InvalidError, NotFoundError
from ...ledger.names import Name, key_form
from .decisions import Decisions
from .projection import Projection

REACH = 10_000  # spellings on either side of a name that are searched for near matches


class People:
    def __init__(self, projection: Projection, decisions: Decisions | None = None) -> None:
        self._projection, self._index = projection, projection.names
        self.decisions = decisions or projection.decisions()

    def find(self, text: str, *, typed: bool) -> int | None:
        """The number under which this spelling was registered, which may since have been merged.

        A key matches exactly. A `typed` name also matches loosely, when that leaves one player.
        """
        if text in self._index.by_key and self.decisions.known == times.FOREVER:
            return self._index.by_key[text]
        form = spelling.fold(text)
        rows = self._index.spelled(form)
        rows = [row for row in rows if row[2] <= self.decisions.known] or rows
        numbers = [number for number, key, _ in rows if key == text] or self._erased(key_form(text))
        if typed and not numbers:
            numbers = [number for number, _, _ in rows] or self._erased(form)
        if len({self.decisions.who(number) for number in numbers}) > 1:
            keys = ", ".join(repr(name.key) for name in self.names(numbers[:10]).values())
            raise InvalidError(f"{text!r} could be more than one player. Give one of their keys: {keys}.")
        return numbers[0] if numbers else None

    def _erased(self, form: str) -> list[int]:
        projection = self._projection
        return self._index.marked(projection.created.secret, form) if projection.decisions().of(events.Erased) else []

    def get(self, text: str) -> int:
        """As `find`, for a name that somebody asks about and that must exist."""
        number = self.find(spelling.checked(text), typed=True)
        if number is None:
            similar = self.similar(text)
            hint = f"Did you mean {' or '.join(map(repr, similar))}?" if similar else "See leaderboard --all."
            raise NotFoundError(f"There is no player {text!r}. {hint}")
        return number

    def who(self, text: str) -> int:
        return self.decisions.who(self.get(text))

    def similar(self, text: str, *, before: int | None = None, reach: int = REACH) -> list[str]:
        """Names that `text` may be a slip for: anybody's, or those of the players added `before` a new one."""
        known = self._index.around(spelling.fold(text), reach)
        if before is not None:
            known = [row for row in known if row[1] < before]
        found = spelling.near(text, [form for form, _ in known], loosely=before is None)
        numbers = [self.decisions.who(known[at][1]) for at in found]
        names = self.names(numbers) if numbers else {}
        return list(dict.fromkeys(names[number].in_full for number in numbers))

    def search(self, text: str, limit: int) -> list[int]:
        """Players with `text` in a name, those it begins first; failing that, players with a similar one."""
        form = spelling.fold(text)
        numbers = self._index.containing(form, limit)
        if not numbers:
            known = self._index.around(form, REACH)
            numbers = [known[at][1] for at in spelling.near(text, [other for other, _ in known], loosely=True)]
        return list(dict.fromkeys(map(self.decisions.who, numbers)))[:limit]

    def names(self, numbers: Iterable[int]) -> dict[int, Name]:
        names = self._index.first_names(numbers)
        for number in filter(self.decisions.renamed.__contains__, names):
            if name := self._projection.store.texts(self.decisions.renamed[number]).get("name"):
                names[number] = Name(names[number].key, name)
        return names

    def name(self, number: int) -> Name:
        return self.names([number])[number]
