"""Tables with one row for each match of two sides."""

from array import array
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.dtypes import StringDType

from ... import limits
from ...advice import Message, Remedy, given
from ...packed import Column, Matches
from ...spelling import checked
from ..language.scores import LOSS, WIN
from ..language.titles import title_of
from ..language.vocabulary import cell_words
from ..layout.layout import Layout, add_columns, turn_off
from ..layout.seats import seats_of
from ..limits import exceeded
from ..sheet import Ids, ReadOptions, Sheet
from .common import MatchTable
from .outcomes import Outcomes
from .people import NOBODY
from .rows import combine, faults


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

    def earlier(self, live: Column) -> Column:
        """For each row, the first with its id if that is another, or -1. Only those with equal hashes are compared."""
        self.texts = self.texts[: len(live)]
        hashes = np.frombuffer(self.hashes, np.int64)
        live = live & (self.texts != "")
        ordered = hashes[live]
        ordered.sort()
        earlier = np.full(len(live), -1, np.int32)
        if len(twice := ordered[1:][ordered[1:] == ordered[:-1]]):
            suspects = np.flatnonzero(live & np.isin(hashes, twice))
            first: dict[str, int] = {}
            earlier[suspects] = [first.setdefault(self.texts[row], row) for row in suspects.tolist()]
            earlier[list(first.values())] = -1
        self.hashes = array("q")
        return earlier


class Pairings(MatchTable):
    def __init__(self, layout: Layout, options: ReadOptions) -> None:
        if sum(map(len, layout.sides)) > limits.SEATS:
            raise exceeded("A match", limits.SEATS, "players")
        super().__init__(layout, options)
        self.outcomes = Outcomes(self.rows)
        self.neutral = self.cells("neutral")
        self.ids = _IdCells()
        if layout.has("id"):
            self.rows.collect(layout.get("id"), self.ids)

    def sheet(self, source: str) -> Sheet:
        rows, layout = self.rows, self.layout
        seats = self.load()
        rows.skip(self.people.unknown, "unknown player")
        split = len(seats_of(layout.sides[0]))
        a, b = seats[:split], seats[split:]
        empty = [np.all([seat == NOBODY for seat in side], axis=0) for side in (a, b)]
        rows.skip(empty[0] & empty[1], "no players")
        rows.skip(empty[0] | empty[1], "no opponent")
        if layout.winner_first:
            drawn = [at for at, key in enumerate(self.people.keys) if key.lower() in cell_words("draw")]
            rows.skip(np.isin(a[0], drawn) & (a[0] == b[0]), "draw without its players")
        result = self.outcomes.read(self.people, [a, b], self.statuses)
        a, b = self._each_once(self.people.unpacked(a)), self._each_once(self.people.unpacked(b))
        self.people.check(a + b)
        player, split = np.stack(a + b, axis=1), len(a)
        del seats, a, b, empty
        self._reject_doubled(player)
        favoured = np.full(len(result), layout.host, np.int16)
        if self.neutral:
            favoured[rows.flags(self.neutral, "neutral")] = -1
        weights = self.read_weights()
        self.times.read()
        self.times.settle()
        if layout.sides[1][0].title.mark == "opponent" and not layout.winner_first and not layout.is_named("a", "b"):
            self._check_once(*map(rows.keep, (self.times.at, player, result, rows.line)), split=split)
        ids = self._ids(player, result) if layout.has("id") else None

        player, result = rows.keep(player), rows.keep(result)
        sides = np.array([0] * split + [1] * (player.shape[1] - split), np.int16)
        present = player != NOBODY
        full = present.all()

        def seated(by_seat: Column) -> Column:
            return by_seat.ravel() if full else by_seat[present]

        ranks = np.ones((3, len(sides)), np.int16)
        ranks[LOSS, :split] = ranks[WIN, split:] = 2
        player = seated(player)
        people = self.people.appearing(player)
        tallies = {"score": self.outcomes.scores, "games": self.outcomes.games}
        matches = Matches.build(
            at=rows.keep(self.times.at),
            day=rows.keep(self.times.day),
            event=rows.keep(rows.line),
            size=present.sum(axis=1, dtype=np.int16),
            favoured=rows.keep(favoured),
            player=player,
            side=seated(np.tile(sides, (len(result), 1))),
            rank=seated(ranks[result]),
            **{name: seated(rows.keep(tally)[:, sides]) for name, tally in tallies.items() if tally is not None},
        )
        if weights is not None:
            matches.weight[:] = np.nan_to_num(rows.keep(weights), nan=1)
        return self.finished(source, people, matches, ids, rows.live)

    def _each_once(self, side: list[Column]) -> list[Column]:
        """A player who fills several seats of one side played alone."""
        if len(side) < 2:
            return side
        players = np.stack(side, axis=1)
        alike = self.people.alike[players]
        order = np.argsort(alike, axis=1, kind="stable")
        row, seat = np.nonzero(np.diff(np.take_along_axis(alike, order, axis=1), axis=1) == 0)
        players[row, order[row, seat + 1]] = NOBODY
        return list(players.T)

    def _reject_doubled(self, player: Column) -> None:
        alike = self.people.alike[player]
        if player.shape[1] > 2:
            alike.sort(axis=1)
        for one, other in pairwise(alike.T):
            self.rows.reject_cells(
                (one == other) & (one != NOBODY),
                [field for side in self.layout.sides for field in side],
                lambda row, one=one: self.people.doubled(player[row][self.people.alike[player[row]] == one[row]][0]),
            )

    def _check_once(self, at: Column, player: Column, result: Column, line: Column, split: int) -> None:
        """A log of players and their opponents may list a match once for each side."""
        alike = self.people.alike[player]
        a, b = alike[:, :split].max(axis=1), alike[:, split:].max(axis=1)
        _, numbers = combine([np.concatenate(pair) for pair in ((at, at), (a, b), (b, a), (result, WIN - result))])
        if (mirrored := np.isin(numbers[: len(at)], numbers[len(at) :])).any():
            a_columns, b_columns = self.layout.sides
            venues = [
                (field.label, text)
                for field in self.layout.free()
                for text in field.counts
                if len(field.counts) < 4 and title_of(text).says("away")
            ]
            raise self.layout.unclear(
                f"The match on line {line[mirrored.argmax()]} seems to be listed from both sides.",
                Remedy("Keep one side with ", given(skip=venues[:1] or [("HEADER", "VALUE")]), "."),
                add_columns("If each row is a match of its own, add", a=a_columns, b=b_columns),
            )

    def _ids(self, player: Column, result: Column) -> Ids | None:
        rows, ids, layout = self.rows, self.ids, self.layout
        rows.reject_by(np.arange(len(rows.live) if ids.faults else 0), ids.faults)
        earlier = ids.earlier(rows.live)
        repeated = earlier >= 0
        if repeated.any() and self._are_copies(repeated, earlier, player, result):
            repeated[:] = False
        if layout.is_named("id") or layout.memory.columns.get("id"):
            remedy = turn_off("To do without ids, add", "id")
            rows.reject(repeated, lambda row: Message(f"An earlier row has the id {ids.texts[row]!r} too.", remedy))
        elif repeated.any():
            rows.notes.append(
                f"The column {layout.get('id')[0].label!r} is not used as the match id: "
                f"{ids.texts[repeated.argmax()]!r} repeats on line {rows.line[repeated.argmax()]}."
            )
            layout.roles["id"] = []
            return None
        return Ids(rows.keep(ids.texts))

    def _are_copies(self, repeated: Column, earlier: Column, player: Column, result: Column) -> bool:
        """Leave out the rows whose ids repeat, if each also repeats its match. Without scores they may be a series."""
        first, scores = earlier[repeated], self.outcomes.scores
        columns = [self.times.at, player, result, *([] if scores is None else [scores])]
        if not all(np.array_equal(column[repeated], column[first], equal_nan=True) for column in columns):
            return False
        if scores is not None:
            self.rows.skip(repeated & ~np.isnan(scores[:, 0]) & (scores.sum(axis=1) > 1), "repeat of an earlier row")
        remedy = turn_off("If it is a further match, add", "id")
        self.rows.reject(
            repeated, lambda row: Message(f"It repeats line {self.rows.line[earlier[row]]}, id too.", remedy)
        )
        return True
