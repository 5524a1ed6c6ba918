"""Tables with one row for each match of two sides."""

from array import array
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.dtypes import StringDType

from .. import limits
from ..errors import InvalidError
from ..packed import Column, Matches
from ..spelling import checked
from .columns import Ids, Rows, combine, faults
from .headers import Layout
from .limits import exceeded
from .outcomes import LOSS, WIN, Outcomes
from .people import NOBODY
from .shape import Shape
from .sheet import ReadOptions, Sheet
from .values import flags


class _IdCells:
    """Collects a column that may be the match id."""

    def __init__(self) -> None:
        self.texts: Column = np.empty(0, StringDType())
        self.hashes = array("q")
        self.faults: dict[int, str] = {}

    def add(self, cells: Sequence[str]) -> None:
        cells = list(map(str.strip, cells))
        if not "".join(cells).isprintable() or max(map(len, cells)) > limits.NAME_LENGTH:
            found = faults(cells, lambda text: text and checked(text, "id"))
            self.faults |= {len(self.hashes) + row: fault for row, fault in found.items()}
        start, stop = len(self.hashes), len(self.hashes) + len(cells)
        if stop > len(self.texts):
            full, self.texts = self.texts, np.empty(2 * stop, StringDType())
            self.texts[:start] = full[:start]
        self.texts[start:stop] = cells
        self.hashes.fromlist(list(map(hash, cells)))

    def repeats(self, live: Column) -> Column:
        """The mask of rows whose id an earlier row has. Only those with equal hashes are compared."""
        self.texts = self.texts[: len(live)]
        hashes = np.frombuffer(self.hashes, np.int64)
        live = live & (self.texts != "")
        ordered = hashes[live]
        ordered.sort()
        repeated = np.zeros(len(live), bool)
        if len(twice := ordered[1:][ordered[1:] == ordered[:-1]]):
            suspects = np.flatnonzero(live & np.isin(hashes, twice))
            first: dict[str, int] = {}
            repeated[suspects] = [first.setdefault(self.texts[row], row) != row for row in suspects.tolist()]
        self.hashes = array("q")
        return repeated


class Pairings(Shape):
    def __init__(self, rows: Rows, layout: Layout, options: ReadOptions) -> None:
        super().__init__(rows, layout, options)
        if sum(map(len, layout.sides)) > limits.SEATS:
            raise exceeded("A match", limits.SEATS, "players")
        self.outcomes = Outcomes(rows, layout)
        self.neutral = rows.cells(layout.roles["neutral"][0]) if "neutral" in layout.roles else None
        self.ids = _IdCells()
        if "id" in layout.roles:
            rows.collect(layout.roles["id"][0], self.ids)

    def sheet(self, source: str) -> Sheet:
        rows, layout = self.rows, self.layout
        seats = self.load()
        split = len(layout.sides[0])
        empty = np.array([np.all([seat == NOBODY for seat in side], axis=0) for side in (seats[:split], seats[split:])])
        rows.skip(empty[0] & empty[1], "no players")
        rows.skip(empty[0] | empty[1], "no opponent")
        result = self.outcomes.read(self.people, [seats[:split], seats[split:]])
        self.people.check(seats)
        player = np.stack(seats, axis=1)
        del seats, empty
        self._reject_doubled(player)
        favoured = np.full(len(result), layout.favoured, np.int16)
        if self.neutral:
            favoured[flags(rows, self.neutral, "neutral")] = -1
        at = self.dates.instants()
        self.dates.settle(at)
        if layout.stems[1] == "opponent" and not layout.named:
            self._check_once(rows.keep(at), rows.keep(player), rows.keep(result), rows.keep(rows.line))
        ids = self._ids() if "id" in layout.roles else None

        player, result = rows.keep(player), rows.keep(result)
        sides = np.array([number for number, side in enumerate(layout.sides) for _ in side], np.int16)
        present = player != NOBODY
        full = present.all()

        def seated(by_seat: Column) -> Column:
            return by_seat.ravel() if full else by_seat[present]

        ranks = np.ones((3, len(sides)), np.int16)
        ranks[LOSS, :split] = ranks[WIN, split:] = 2
        player = seated(player)
        people = self.people.appearing(player)
        scores = self.outcomes.scores
        matches = Matches.build(
            at=rows.keep(at),
            day=self.dates.days(rows.keep(at)),
            event=rows.keep(rows.line),
            size=present.sum(axis=1, dtype=np.int16),
            favoured=rows.keep(favoured),
            player=player,
            side=seated(np.tile(sides, (len(result), 1))),
            rank=seated(ranks[result]),
            score=np.full(len(player), np.nan) if scores is None else seated(rows.keep(scores)[:, sides]),
        )
        return Sheet(source, rows.table.reading, people, matches, ids, self.metadata(rows.live))

    def _reject_doubled(self, player: Column) -> None:
        alike = self.people.alike[player]
        if player.shape[1] > 2:
            alike.sort(axis=1)
        for one, other in pairwise(alike.T):
            self.rows.reject(
                (one == other) & (one != NOBODY),
                lambda row, one=one: self.people.doubled(player[row][self.people.alike[player[row]] == one[row]][0]),
            )

    def _check_once(self, at: Column, player: Column, result: Column, line: Column) -> None:
        """A log of players and their opponents may list a match once for each side."""
        split, alike = len(self.layout.sides[0]), self.people.alike[player]
        a, b = alike[:, :split].max(axis=1), alike[:, split:].max(axis=1)
        _, numbers = combine([np.concatenate(pair) for pair in ((at, at), (a, b), (b, a), (result, WIN - result))])
        if (mirrored := np.isin(numbers[: len(at)], numbers[len(at) :])).any():
            raise InvalidError(
                f"The match on line {line[mirrored.argmax()]} seems to be listed from both sides. "
                "Keep one side with --skip HEADER=VALUE. "
                f"If each row is a match of its own, add {self.layout.naming()}."
            )

    def _ids(self) -> Ids | None:
        rows, ids = self.rows, self.ids
        rows.reject_by(np.arange(len(rows.live) if ids.faults else 0), ids.faults)
        repeated = ids.repeats(rows.live)
        if "id" in self.options.columns:
            rows.reject(repeated, lambda row: f"An earlier row has the id {ids.texts[row]!r} too.")
        elif repeated.any():
            rows.notes.append(
                f"The column {self.layout.title('id')!r} is not used as the match id: "
                f"{ids.texts[repeated.argmax()]!r} repeats on line {rows.line[repeated.argmax()]}."
            )
            del self.layout.roles["id"]
            return None
        return Ids(rows.keep(ids.texts))
