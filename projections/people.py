"""Finding players by key or name, and naming them, through renames and merges."""

import re
from collections.abc import Iterable

from ..ledger import spelling, times
from ..ledger.advice import Remedy, call, given
from ..ledger.errors import InvalidError, NotFoundError
from ..ledger.names import Name, Names, Spelled
from .answers.common import Who
from .history.decisions import Decisions

REACH = 10_000  # spellings on either side of a name that are searched for near matches
_IN_FULL = re.compile(r".+? \[(.+)\]")  # as Name.in_full writes it


class People:
    def __init__(self, index: Names, decisions: Decisions) -> None:
        self._index, self.decisions = index, decisions

    def find(self, text: str, *, typed: bool) -> int | None:
        """The number under which this spelling was registered, which may since have been merged.

        A key matches exactly. A `typed` name also matches loosely, when that leaves one player.
        """
        if text in self._index.by_key and self.decisions.known == times.FOREVER:
            return self._index.by_key[text]
        form = spelling.fold(text)
        spelled = self._spelled(form)
        found = [each for each in spelled if each.key == text]
        if typed and not found:
            found = sorted(spelled, key=lambda each: spelling.fold(each.key) != form)
        if typed and not found and (in_full := _IN_FULL.fullmatch(text)):
            return self.find(in_full[1], typed=False)
        if typed and not found:
            found = [each for other in spelling.other_orders(form) for each in self._spelled(other)]
        if len({self.decisions.who(each.player) for each in found}) > 1:
            keys = ", ".join(dict.fromkeys(repr(each.key) for each in found[:10]))
            raise InvalidError(f"{text!r} could be more than one player. Give one of their keys: {keys}.")
        return found[0].player if found else None

    def known_only_as(self, form: str) -> int | None:
        """The player who has this name as their key, as those have who were entered without an id."""
        forms = [form, *spelling.other_orders(form)]
        return next(
            (each.player for own in forms for each in self._spelled(own) if spelling.fold(each.key) == own), None
        )

    def _spelled(self, form: str) -> list[Spelled]:
        """Those who had the name by the moment of knowledge or, failing that, those who have had it since."""
        spelled: list[Spelled] = []
        for each in self._index.spelled(form):
            if each.dropped and not self._has_lapsed(each) and each.since <= self.decisions.known:
                spelled = [other for other in spelled if (other.player, other.key) != (each.player, each.key)]
            elif not each.dropped and not self._has_lapsed(each):
                spelled.append(each)
        return [each for each in spelled if each.since <= self.decisions.known] or spelled

    def _has_lapsed(self, spelled: Spelled) -> bool:
        """A rename or a further key can be undone. A player's own name stays, even if their import is undone."""
        return bool(self.decisions.reversal(spelled.since)) and spelled.since != self._index.event_of(spelled.player)

    def get(self, text: str, *, typed: bool) -> int:
        """As `find`, for a player who must exist."""
        number = self.find(spelling.checked(text), typed=typed)
        if number is not None:
            return number
        cause, similar = f"There is no player {text!r}.", self.similar(text)
        if not typed and self._spelled(spelling.fold(text)):
            remedy = Remedy("A key must match exactly. To look for a name, add ", given(typed=True), ".")
            raise NotFoundError(cause, remedy)
        if similar:
            raise NotFoundError(f"{cause} Did you mean {' or '.join(map(repr, similar))}?")
        raise NotFoundError(cause, Remedy("See ", call("leaderboard", all=True), "."))

    def who(self, text: str, *, typed: bool) -> int:
        return self.decisions.who(self.get(text, typed=typed))

    def similar(self, text: str) -> list[str]:
        return [name.in_full for name in self.names(self.near(text)).values()]

    def near(self, text: str, before: int | None = None, reach: int = REACH) -> list[int]:
        """Those whose names `text` may be a slip for: anybody, or the players who were added `before` one."""
        erased = self.decisions.erased
        known = [
            (form, player)
            for form, player in self._index.around(spelling.fold(text), reach)
            if (before is None or player < before) and player not in erased
        ]
        found = spelling.near(text, [form for form, _ in known], loosely=before is None)
        return [self.decisions.who(known[at][1]) for at in found]

    def search(self, text: str, limit: int) -> list[int]:
        """Players with `text` in a name, those it begins first; failing that, players with a similar one."""
        erased = self.decisions.erased
        numbers = [player for player in self._index.containing(spelling.fold(text), limit) if player not in erased]
        return list(dict.fromkeys(map(self.decisions.who, numbers or self.near(text))))[:limit]

    def names(self, numbers: Iterable[int]) -> dict[int, Name]:
        names, renamed = self._index.first_names(numbers), self.decisions.renamed
        for number in renamed.keys() & names.keys():
            if name := self._index.store.text(renamed[number], "name"):
                names[number] = Name(names[number].key, name)
        return names

    def name(self, number: int) -> Name:
        return self.names([number])[number]


def who(name: Name) -> Who:
    return Who(player=name.key, name=name.name)
