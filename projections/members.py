"""What is known of members at a moment of knowledge: their fields and further keys, and who meets a condition."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
import orjson

from ..ledger import events
from ..ledger.advice import Remedy, call
from ..ledger.errors import NotFoundError
from ..ledger.members import AGE, BIRTH_FIELDS, RATING, Condition, born_at_age, conditions, field_key, rated
from ..ledger.packed import Column
from ..ledger.spelling import checked, fold
from . import words
from .history.decisions import Decisions
from .transaction import Reading


class Definition(NamedTuple):
    name: str
    where: tuple[Condition, ...]


class Membership:
    def __init__(self, tx: Reading, decisions: Decisions, then: int | None = None) -> None:
        """With `then`, a field or category is as it was at that event. One that came later is as it first was."""
        self._tx, self._decisions, self._then = tx, decisions, decisions.known if then is None else then
        self._index = tx.projection.members

    @cached_property
    def titles(self) -> dict[str, str]:
        """For each field's key, how it is written."""
        return self._index.titles(self._decisions.known)

    @cached_property
    def public(self) -> set[str]:
        """The keys of the fields that anybody may see. That is as now decided, whatever the moment of knowledge."""
        shown: dict[str, bool] = {}
        for _, event in self._tx.decisions().of(events.FieldsShown):
            shown |= {field_key(key): public for key, public in event.public.items()}
        return {key for key, public in shown.items() if public}

    def fields(self, players: Sequence[int], *, public: bool) -> dict[int, dict[str, str]]:
        """By title, for each of these players. Of two who were merged, the later value holds."""
        decisions, values = self._decisions, {player: dict[str, str | None]() for player in players}
        if public and not self.public:
            return {player: {} for player in players}
        existing = self._index.titles(self._then)
        for event, player, key, value in self._index.history(self._with_merged(players)):
            own = values[decisions.who(player)]
            holds = event <= self._then or (key not in existing and key not in own)
            if self._counts(event) and holds and (key in self.public or not public):
                own[key] = value
        return {
            player: {self.titles[key]: value for key, value in own.items() if value} for player, own in values.items()
        }

    def aliases(self, players: Sequence[int]) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {player: [] for player in players}
        for event, player, alias, dropped in self._tx.names.aliases(self._with_merged(players)):
            own = found[self._decisions.who(player)]
            if self._counts(event):
                own[:] = [other for other in own if other != alias] + ([] if dropped else [alias])
        return found

    def _with_merged(self, players: Sequence[int]) -> list[int]:
        wanted = set(players)
        return [*wanted, *(other for other, into in self._decisions.merged.items() if into in wanted)]

    def _counts(self, event: int) -> bool:
        return event <= self._decisions.known and not self._decisions.reversal(event)

    # Conditions

    def meeting(
        self, where: Sequence[Condition], on: date, *, public: bool, ratings: Callable[[], Column] | None = None
    ) -> Column:
        """A mask of the players who meet all the conditions. Of several `=` on one field, any will do.

        For a list, `ratings` gives everybody's rating on it, which comes before any field of that name.
        """
        count = self._tx.names.count()
        by_test: dict[str | int, Column] = {}
        for place, condition in enumerate(where):
            if ratings and field_key(condition.field) == RATING:
                passing = rated(ratings(), condition)
            else:
                passing = self._passing(self._on_stored_field(condition, on, public=public), count)
            test = field_key(condition.field) if condition.operator == "=" else place
            by_test[test] = by_test[test] | passing if test in by_test else passing
        return np.logical_and.reduce([np.ones(count, bool), *by_test.values()])

    def _on_stored_field(self, condition: Condition, on: date, *, public: bool) -> Condition:
        """To a visitor, a private field is one that does not exist."""
        visible = {key: title for key, title in self.titles.items() if key in self.public or not public}
        key = field_key(condition.field)
        if key in visible:
            return condition
        if key == AGE and (born := next((each for each in BIRTH_FIELDS if each in visible), None)):
            return born_at_age(born, condition, on)
        cause = f"Members have no {'public ' if public else ''}field {condition.field!r:.60}."
        if key == AGE:
            cause += " An age is worked out from a field called born, birth date or birth year."
        if visible:
            raise NotFoundError(f"{cause} The fields are: {words.some(sorted(visible.values()), most=20)}.")
        raise NotFoundError(cause, *([] if public else [Remedy("Load them with ", call("members"), ".")]))

    def _passing(self, condition: Condition, count: int) -> Column:
        tested = self._index.test(condition)
        counted = np.flatnonzero(self._decisions.in_force(tested.events))
        by_then = tested.events[counted] <= self._then
        rows = counted[by_then] if by_then.any() else counted[::-1]  # of a player's rows, the last one holds
        players = np.arange(count)
        players[list(self._decisions.merged)] = list(self._decisions.merged.values())
        last = np.full(count, -1)
        np.maximum.at(last, players[tested.players[rows]], np.arange(len(rows)))
        return np.append(tested.passes[rows], False)[last]

    # Categories

    @cached_property
    def categories(self) -> dict[str, Definition]:
        """By the folded form of their names."""
        found: dict[str, Definition] = {}
        for number, _ in self._decisions.of(events.CategoryDefined):
            texts = self._tx.store.texts(number)
            form = fold(texts.get("category", ""))
            if form and "where" in texts and (number <= self._then or form not in found):
                found[form] = Definition(texts["category"], conditions(orjson.loads(texts["where"])))
            elif number <= self._then:
                found.pop(form, None)
        return found

    def category(self, name: str) -> Definition:
        if definition := self.categories.get(fold(checked(name, "category"))):
            return definition
        if names := [each.name for each in self.categories.values()]:
            raise NotFoundError(f"There is no category {name!r}. The categories are: {words.some(names, most=20)}.")
        raise NotFoundError(f"There is no category {name!r}.", Remedy("Define one with ", call("category"), "."))
