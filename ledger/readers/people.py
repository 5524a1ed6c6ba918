"""Who the cells name. An id identifies a person where there is one, otherwise the name does."""

import re
from collections.abc import Sequence

import numpy as np

from ..packed import Column
from ..spelling import checked, fold
from .columns import Cells, Rows, faults, numbering
from .fullnames import FullNames
from .headers import Seat
from .sheet import Person
from .values import blank

NOBODY = -1

_BYES = ("bye", "(bye)", "-bye-", "*bye*", "spielfrei", "freilos", "not paired", "unpaired", "nicht ausgelost")
_UNKNOWN = ("?", "??", "???", "n.n.", "tbd", "tba")
# What a spreadsheet shows for a formula that failed, in any language.
_FAILED = re.compile(r"#(n/?[avdb]|getting_data|[^\W\d][\w/ ]*[!?]|[¡¿].*)|err:\d{3}", re.IGNORECASE)
_EMPTY = ("", "-", "--", "–", "—")


def _plain_ids(ids: list[str]) -> list[str]:
    """Undo what data tools do to numeric ids once one is missing: they write 7.0, and NA for the gap."""
    if all(blank(key) or re.fullmatch(r"\d+(\.0)?", key) for key in ids):
        return ["" if blank(key) and key != "?" else key.removesuffix(".0") for key in ids]
    return ids


class People:
    """Numbers everyone in a file: first the distinct names, then the distinct ids."""

    def __init__(self, rows: Rows, seats: Sequence[Seat]) -> None:
        self.rows = rows
        self._names, self._ids = numbering(), numbering()
        self._cells = [
            (
                None if seat.id is None else rows.cells(seat.id, self._ids),
                self._name_cells(seat),
            )
            for seat in seats
        ]
        self.keys: list[str] = []
        self.first_id = 0
        self.shown: dict[int, int] = {}  # the name beside each id
        self.alike: Column = np.empty(0, np.int32)  # equal for names that differ only by case or spacing
        self.unknown: Column = np.empty(0, bool)  # rows with a player who is not known
        self._faults: dict[int, str] = {}

    def _name_cells(self, seat: Seat) -> Cells | None:
        if seat.name is None:
            return None
        if seat.first_name is None:
            return self.rows.cells(seat.name, self._names)
        full = FullNames(cells := Cells(self._names))
        self.rows.collect(seat.first_name, full.firsts)
        self.rows.collect(seat.name, full)
        return cells

    def identify(self) -> list[Column]:
        """For each seat, each row's person or NOBODY. Rows with a stand-in for a person are skipped."""
        names = ["?" if _FAILED.fullmatch(name) else name for name in map(str.strip, self._names)]
        lost = "" if names else "?"  # a name can stand in for an id that a formula did not find
        ids = _plain_ids([lost if _FAILED.fullmatch(key) else key for key in map(str.strip, self._ids)])
        self._names.clear()
        self._ids.clear()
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
        seats = [
            [person[cells.codes] for person, cells in zip((id_of, name_of), seat, strict=True) if cells]
            for seat in self._cells
        ]
        self._cells.clear()
        self.unknown = np.any([unknown[column] for seat in seats for column in seat], axis=0) & self.rows.live
        self.rows.skip(np.any([byes[seat[-1]] for seat in seats], axis=0), "bye")
        self.rows.skip(self.unknown, "unknown player")
        self._join([(seat[0], seat[1]) for seat in seats if len(seat) == 2])
        return [seat[0] for seat in seats]

    def _numbers(self, keys: list[str], start: int) -> Column:
        """Each text's person: cells that differ only by the space around them are one."""
        first: dict[str, int] = dict.fromkeys(_EMPTY, NOBODY)
        return np.fromiter((first.setdefault(key, number) for number, key in enumerate(keys, start)), np.int32)

    def _join(self, seats: list[tuple[Column, Column]]) -> None:
        """Note the name of each id, and fill in missing ids from the names."""
        if not seats:
            return
        keys, names = (np.stack(columns, axis=1)[self.rows.live].ravel() for columns in zip(*seats, strict=True))
        both = (keys != NOBODY) & (names != NOBODY)
        keys, names = keys[both], names[both]
        first = np.sort(np.unique(keys.astype(np.int64) << 32 | names, return_index=True)[1])
        known: list[tuple[int, int]] = list(zip(keys[first].tolist(), names[first].tolist(), strict=True))
        # Programs write NA or 0 for "has no id", but 0 is also a good id for one person.
        zero = len({fold(self.keys[name]) for key, name in known if self.keys[key] == "0"}) > 1
        void = {key for key, _ in known if blank(self.keys[key]) or (zero and self.keys[key] == "0")}
        owner = np.full(len(self.alike), NOBODY, np.int32)
        shared = np.zeros(len(self.alike), bool)
        for key, name in known:
            if key not in void:
                self.shown.setdefault(key, name)
                if name in self._faults:
                    self._faults[key] = self._faults[name]
                shared[self.alike[name]] |= owner[self.alike[name]] not in (NOBODY, key)
                owner[self.alike[name]] = key
        for keys, names in seats:
            missing = (keys == NOBODY) | np.isin(keys, list(void))
            self.rows.reject(
                missing & shared[self.alike[names]],
                lambda row, names=names: f"Several players are called {self.keys[names[row]]!r:.60}. Add the id.",
            )
            found = owner[self.alike[names[missing]]]
            keys[missing] = np.where(found == NOBODY, names[missing], found)

    def check(self, seats: Sequence[Column]) -> None:
        for seat in seats:
            self.rows.reject_by(seat, self._faults)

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
