"""Who the cells name. An id identifies a person where there is one, otherwise the name does."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ...packed import Column, distinct
from ...spelling import checked, fold
from ..language.values import blank
from ..language.vocabulary import cell_words
from ..layout.seats import Seat
from ..sheet import Person
from .joined import lists_among
from .rows import Cells, Rows, faults, numbering

NOBODY = -1

_BYES = ("(bye)", "-bye-", "*bye*", "not paired", "nicht ausgelost", *cell_words("bye"))
_UNKNOWN = ("?", "??", "???", "n.n.", "tbd", "tba", "unknown player")
# What a spreadsheet shows for a formula that failed, in any language.
_FAILED = re.compile(r"#(n/?[avdb]|getting_data|[^\W\d][\w/ ]*[!?]|[¡¿].*)|err:\d{3}", re.IGNORECASE)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d", re.IGNORECASE)
_RATING = re.compile(r"(?<=\S) ?\(\d{3,4}\??\)$")
_RATINGS = "ratings after names"
_EMPTY = ("", "-", "--", "–", "—")
_MOST_WITHOUT_ID = 100  # names that are remembered one by one


def _plain_ids(ids: list[str]) -> list[str]:
    """Undo what data tools do to numeric ids once one is missing: they write 7.0, and NA for the gap."""
    ids = [key[:-2] if key.endswith(".0") and key[:-2].isdecimal() else key for key in ids]
    if all(key.isdecimal() or blank(key) for key in ids):
        return ["" if blank(key) and key != "?" else key for key in ids]
    return ids


def _full_name(first: str, last: str) -> str:
    """Both parts, unless one is missing or the other is the full name already."""
    a, b = (set(fold(part).replace(",", " ").split()) - {"-", "–", "—"} for part in (first, last))
    if a < b or not a or (a == b and not last.strip()[:1].isalpha()):  # a failed formula fills both
        return last
    return first if b < a else f"{first.strip()} {last.strip()}"


class People:
    """Numbers everyone in a file: first the distinct names, then the distinct ids, then an id's further names."""

    def __init__(self, rows: Rows, seats: Sequence[Seat], lists: bool) -> None:
        """With `lists`, a cell may name several players."""
        self.rows = rows
        self._may_list = lists and not any(seat.id for seat in seats)
        self._names, self._ids = numbering(), numbering()
        self._cells = [(seat.id and rows.cells(seat.id, numbers=self._ids), self._name_cells(seat)) for seat in seats]
        self.keys: list[str] = []
        self.first_id = 0
        self.shown: dict[int, int] = {}  # the name beside each id
        self.alike: Column = np.empty(0, np.int32)  # equal for one id, and for names that differ by case or spacing
        self.unknown: Column = np.empty(0, bool)  # rows with a player who is not known
        self._lists: dict[int, list[int]] = {}  # the names in each cell that lists several
        self._faults: dict[int, str] = {}

    def _name_cells(self, seat: Seat) -> Cells | None:
        if seat.name and seat.first_name:
            return self.rows.cells(seat.first_name, seat.name, numbers=self._names, join=lru_cache(1 << 16)(_full_name))
        return seat.name and self.rows.cells(seat.name, numbers=self._names)

    def identify(self) -> list[Column]:
        """For each seat, each row's person or NOBODY. Rows with a stand-in for a person are skipped."""
        names = ["?" if _FAILED.fullmatch(name) else name for name in map(str.strip, self._names)]
        names = self._without_ratings(names)
        lost = "" if names else "?"  # a name can stand in for an id that a formula did not find
        ids = _plain_ids([lost if _FAILED.fullmatch(key) else key for key in map(str.strip, self._ids)])
        self._names.clear()
        self._ids.clear()
        self._refuse_rounded(names + ids)
        lists = self._find_lists(names)
        self.keys, self.first_id = names + ids, len(names)
        self._faults = faults(self.keys, checked)
        folded = numbering()
        alike = [folded[key if (form := fold(key)) == key else form] for key in names]
        # The extra place at the end is the one that NOBODY indexes.
        self.alike = np.array([*alike, *range(len(names), len(self.keys)), NOBODY], np.int32)
        byes, unknown = (np.isin(self.alike, [folded[w] for w in words if w in folded]) for words in (_BYES, _UNKNOWN))
        unknown[len(names) : -1] = [key == "?" for key in ids]
        del folded, alike

        name_of, id_of = self._numbers(names, 0), self._numbers(ids, len(names))
        for cell, parts in lists.items():
            self._lists[cell] = name_of[parts].tolist()
            unknown[cell] = unknown[parts].any()
        seats = [
            [person[cells.codes] for person, cells in zip((id_of, name_of), seat, strict=True) if cells]
            for seat in self._cells
        ]
        self._cells.clear()
        self.unknown = np.any([unknown[column] for seat in seats for column in seat], axis=0) & self.rows.live
        self.rows.skip(np.any([byes[seat[-1]] for seat in seats], axis=0), "bye")
        self._join([(seat[0], seat[1]) for seat in seats if len(seat) == 2])
        return [seat[0] for seat in seats]

    def _without_ratings(self, names: list[str]) -> list[str]:
        """Ann Lee (1850) and Ann Lee (1858) are one player, where most names have such a number and several change."""
        if not any(name.endswith(")") for name in names):
            return names
        bare, memory = [_RATING.sub("", name) for name in names], self.rows.layout.memory
        rated = Counter(own for own, name in zip(bare, names, strict=True) if own != name)
        if 2 * rated.total() > len(names) and sum(count > 1 for count in rated.values()) > 1:
            memory.settle(_RATINGS, "left out")
        if _RATINGS not in memory.conventions:
            return names
        self.rows.notes.append("The numbers in brackets after the names were left out, as ratings.")
        return bare

    def _refuse_rounded(self, keys: list[str]) -> None:
        if rounded := next((key for key in keys if "+" in key and _ROUNDED.fullmatch(key)), None):
            raise self.rows.layout.unclear(
                f"Long ids have been rounded to the likes of {rounded}, so players cannot be told apart. "
                "Take them again from where they came from, and keep them as text."
            )

    def _find_lists(self, names: list[str]) -> dict[int, list[int]]:
        """Add the players in cells such as Ann/Bo to `names`, and give their places in it for each such cell."""
        if not self._may_list:
            return {}
        seats = [self.rows.keep(cells.codes) for _, cells in self._cells if cells]
        found: dict[int, list[int]] = {}
        for cell, parts in lists_among(names, seats, self.rows.layout).items():
            found[cell] = list(range(len(names), len(names) + len(parts)))
            names += parts
        return found

    def unpacked(self, seats: Sequence[Column]) -> list[Column]:
        """With a seat for each of the players in a cell that lists several."""
        if not self._lists:
            return list(seats)
        table = np.full((len(self.alike), max(map(len, self._lists.values()))), NOBODY, np.int32)
        table[:-1, 0] = np.arange(len(self.keys))
        for cell, parts in self._lists.items():
            table[cell, : len(parts)] = parts
        return [column for seat in seats for column in table[seat].T]

    def _numbers(self, keys: list[str], start: int) -> Column:
        """Each text's person: cells that differ only by the space around them are one."""
        first: dict[str, int] = dict.fromkeys(_EMPTY, NOBODY)
        return np.fromiter((first.setdefault(key, number) for number, key in enumerate(keys, start)), np.int32)

    def _join(self, seats: list[tuple[Column, Column]]) -> None:
        """Note the names of each id, and fill in missing ids from the names."""
        if not seats:
            return
        live = self.rows.live & ~self.unknown
        keys, names = (np.stack(columns, axis=1)[live].ravel() for columns in zip(*seats, strict=True))
        both = (keys != NOBODY) & (names != NOBODY)
        keys, names = keys[both], names[both]
        first = np.sort(np.unique(keys.astype(np.int64) << 32 | names, return_index=True)[1])
        known: list[tuple[int, int]] = list(zip(keys[first].tolist(), names[first].tolist(), strict=True))
        # Programs write NA or 0 for "has no id", but 0 is also a good id for one person.
        zero = len({fold(self.keys[name]) for key, name in known if self.keys[key] == "0"}) > 1
        void = {key for key, _ in known if blank(self.keys[key]) or (zero and self.keys[key] == "0")}
        known = [(key, name) for key, name in known if key not in void]
        owner = np.full(len(self.alike), NOBODY, np.int32)
        shared = np.zeros(len(self.alike), bool)
        for key, name in known:
            self.shown.setdefault(key, name)
            if name in self._faults:
                self._faults[key] = self._faults[name]
            shared[self.alike[name]] |= owner[self.alike[name]] not in (NOBODY, key)
            owner[self.alike[name]] = key
        self._keep_names_as_keys(owner)
        without_id: set[int] = set()
        for keys, names in seats:
            missing = (keys == NOBODY) | np.isin(keys, list(void))
            self.rows.reject(
                missing & shared[self.alike[names]] & live,
                lambda row, names=names: f"Several players are called {self.keys[names[row]]!r:.60}. Add the id.",
            )
            found = owner[self.alike[names[missing]]]
            keys[missing] = np.where(found == NOBODY, names[missing], found)
            without_id.update(distinct(keys[live & self.rows.live & (keys >= 0) & (keys < self.first_id)]).tolist())
        self._remember_without_id(without_id, any_id=bool(known))
        self._number_further_names(known, seats)

    def _keep_names_as_keys(self, owner: Column) -> None:
        """Rows that went in under a name stay so, though a new row gives that name an id."""
        earlier = self.rows.layout.memory.without_id
        if earlier == "everyone":
            owner[:] = NOBODY
        elif forms := set(map(fold, earlier)):
            kept = [at for at, name in enumerate(self.keys[: self.first_id]) if fold(name) in forms]
            owner[self.alike[kept]] = NOBODY

    def _remember_without_id(self, people: set[int], any_id: bool) -> None:
        memory = self.rows.layout.memory
        if people and memory.without_id != "everyone":
            few = any_id and len(people) <= _MOST_WITHOUT_ID
            memory.without_id = sorted(self.keys[number] for number in people) if few else "everyone"

    def _number_further_names(self, known: list[tuple[int, int]], seats: list[tuple[Column, Column]]) -> None:
        """An id that has a second name gets a second number, so that the ledger sees both names."""
        numbers: dict[int, int] = {}  # by id and name
        ids: list[int] = []
        for key, name in known:
            pair = key << 32 | int(self.alike[name])
            if self.alike[name] != self.alike[self.shown[key]] and pair not in numbers:
                numbers[pair] = number = len(self.keys)
                self.keys.append(self.keys[key])
                self.shown[number] = name
                ids.append(key)
                if key in self._faults:
                    self._faults[number] = self._faults[key]
        if not numbers:
            return
        self.alike = np.concatenate([self.alike[:-1], self.alike[ids], self.alike[-1:]])
        for keys, names in seats:
            pairs = keys.astype(np.int64) << 32 | self.alike[names]
            renamed = np.isin(pairs, list(numbers))
            keys[renamed] = [numbers[pair] for pair in pairs[renamed].tolist()]

    def check(self, seats: Sequence[Column]) -> None:
        for seat in seats:
            self.rows.reject_by(seat, self._faults)

    def named_in(self, cells: Cells, seats: Sequence[Column]) -> list[Column]:
        """For each seat, the mask of rows in which the cell holds its player's name or id."""
        forms = numbering()
        said = [forms[fold(text)] for text in _plain_ids(cells.texts())]
        known = np.array([*(forms.get(fold(key), NOBODY) for key in self.keys), NOBODY], np.int32)
        if known.max() == NOBODY:
            return [np.zeros(len(seat), bool) for seat in seats]
        shown = np.full(len(known), NOBODY, np.int32)
        shown[list(self.shown)] = known[list(self.shown.values())]
        cell = cells.spread(said, np.int32)
        return [(seat != NOBODY) & ((known[seat] == cell) | (shown[seat] == cell)) for seat in seats]

    def doubled(self, number: int) -> str:
        name = self.keys[self.shown.get(int(number), number)]
        return f"{name!r:.60} appears twice in this match. Nobody plays against themselves."

    def person(self, number: int) -> Person:
        name = self.keys[self.shown[number]] if number in self.shown else None
        return Person(self.keys[number], name, number >= self.first_id)

    def appearing(self, player: Column) -> list[Person]:
        """The people in `player` by first appearance, which is renumbered in place to match."""
        numbers = np.full(len(self.keys), NOBODY, np.int32)
        people: list[Person] = []
        for start in range(0, len(player), 1 << 16):
            part = player[start : start + (1 << 16)]
            new = list(dict.fromkeys(part[numbers[part] == NOBODY].tolist()))
            numbers[new] = np.arange(len(people), len(people) + len(new))
            people += map(self.person, new)
            part[:] = numbers[part]
        return people
