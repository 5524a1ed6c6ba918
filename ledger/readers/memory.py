"""How a source is read, kept from one import to the next.

A choice is kept once some cell has depended on it. So new rows cannot change what old rows mean, and a choice that
no row has needed yet stays open.
"""

from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from ..advice import Remedy, given
from ..errors import InvalidError
from ..spelling import fold
from .language.results import MEANINGS, result_key
from .sheet import DateOrder, ReadOptions

# The roles that say who played. Other choices rest on them.
PLAYER_ROLES = frozenset({"a", "b", "winner", "loser", "player", "sides", "finisher"})
# Roles whose cells list a side's players, and the role that each is otherwise.
LIST_ROLES = {"players_a": "a", "players_b": "b", "winners": "winner", "losers": "loser", "players": "player"}
_RESULT_ROLES = frozenset({"result", "score", "score_a", "score_b", "rank"})
_OPPOSITES = {"a": "b", "b": "a", "winner": "loser", "loser": "winner"}

JOINED = "names joined by"  # the start of a topic, which ends in the joining sign
REREAD = Remedy("Add ", given(reread=True), " to work the reading out afresh.")


class Memory(BaseModel):
    columns: dict[str, list[str]] = {}  # role: headers; none for a role that is not to be looked for
    # What the user can choose
    named: dict[str, list[str]] = {}  # the columns that the user gave, as they were given
    no_header: bool = False
    fill_down: bool = False
    skip: list[tuple[str, str]] = []
    words: dict[str, str] = {}
    date_order: DateOrder | None = None
    encoding: str | None = None
    tabs: list[str] = []
    all_tabs: bool = False
    # What the file showed
    header: list[str] = []  # kept where a column is known by its position, which another header would move
    advantage: str | None = None  # side "a" or "b"
    codes: dict[str, str] = {}  # the letters and numbers that results have held
    conventions: dict[str, str] = {}  # such as "0-0": "forfeit"
    tournament_days: int | None = None  # how long it lasted, where its games have no dates and took its first
    without_id: list[str] | Literal["everyone"] = []  # players who are known by name, in a file that may have ids

    @classmethod
    def recalled(cls, options: ReadOptions, source: str) -> Self | None:
        text = options.recall(source) if options.recall else None
        try:
            return None if text is None else cls.model_validate_json(text)
        except ValidationError:
            raise InvalidError("What the ledger remembers of this source cannot be used.", REREAD) from None

    def text(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    def settle(self, topic: str, guess: str) -> str:
        """The convention that was settled for a topic earlier, or else the guess, which is then kept."""
        return self.conventions.setdefault(topic, guess)

    def choices(self) -> "Memory":
        """Without what was worked out about the columns and their cells."""
        worked_out = {"columns", "header", "advantage", "codes", "conventions", "without_id"}
        return Memory(**self.model_dump(exclude=worked_out))

    def updated(self, options: ReadOptions) -> "Memory":
        """With the options of this import, which add to what is remembered or take its place."""
        memory = self._with_columns(options)
        if options.no_header and not memory.no_header:
            memory = memory.choices()
        memory.no_header |= options.no_header
        memory.fill_down |= options.fill_down
        memory.date_order = options.date_order or memory.date_order
        if ("", "") in options.skip:
            memory.skip = []
        skips = {(fold(header), fold(value)): (header, value) for header, value in (*memory.skip, *options.skip)}
        memory.skip = [pair for pair in skips.values() if pair != ("", "")]
        for word, meaning in options.words.items():
            if meaning.lower() not in (*MEANINGS, "skip", ""):
                raise InvalidError(f"The word {word!r} cannot mean {meaning!r}. Write win, draw, loss or skip.")
            memory.words = {old: said for old, said in memory.words.items() if result_key(old) != result_key(word)}
            memory.codes.pop(result_key(word), None)
            if meaning:
                memory.words[word] = meaning.lower()
        return memory

    def _with_columns(self, options: ReadOptions) -> "Memory":
        columns = {role: list(filter(None, found)) for role, found in options.columns.items()}
        if columns.get("ignore"):
            columns["ignore"] = list(dict.fromkeys(self.named.get("ignore", []) + columns["ignore"]))
        new = {base_role(role): found for role, found in columns.items() if found != self.named.get(role)}
        changed = {role: found for role, found in new.items() if found != self.columns.get(role)}
        moved = {header for role, found in changed.items() if role != "match" for header in found}
        replaced = set(new)
        if changed.keys() & PLAYER_ROLES:  # the sides may now have another shape
            replaced |= PLAYER_ROLES - {_OPPOSITES.get(role) for role in new} | new.keys()

        losing = {role for role, found in self.columns.items() if not moved.isdisjoint(found)}
        afresh = (changed.keys() | losing) & (PLAYER_ROLES | _RESULT_ROLES)
        memory = self.choices() if afresh else self.model_copy(deep=True)
        memory.named = {
            role: found
            for role, found in self.named.items()
            if base_role(role) not in replaced and moved.isdisjoint(found)
        } | columns
        if memory.columns:
            ignored = [header for header in memory.columns.get("ignore", []) if header not in moved]
            memory.columns = {role: found for role, found in memory.columns.items() if moved.isdisjoint(found)}
            memory.columns |= changed
            if ignored and changed.get("ignore") != []:
                memory.columns["ignore"] = ignored + changed.get("ignore", [])
        if new.keys() & PLAYER_ROLES:  # naming a side also says whether its cells are lists
            memory.conventions = {topic: how for topic, how in memory.conventions.items() if JOINED not in topic}
        return memory


def base_role(role: str) -> str:
    return LIST_ROLES.get(role, role)
