"""Tables with one row for each player in a match."""

import re
from math import inf, nan

import numpy as np

from .. import limits, times
from ..errors import InvalidError
from ..packed import Column, Matches
from ..spelling import checked, fold
from .columns import Cells, Rows, combine, faults, numbering
from .headers import Layout, squeeze
from .outcomes import WIN, WORDS
from .people import NOBODY
from .shape import Shape
from .sheet import ReadOptions, Sheet
from .values import flags, not_a_game, numbers

_LAST = 2 * limits.SCORE
_UNFINISHED = re.compile(r"dnf|dsq|dq|disq(ualified)?|ret(ired)?|r|nc|wd|cut|mc|otl|didnotfinish")
_ABSENT = re.compile(r"dns|dnq|dnpq|dnp|abs(ent)?|didnotstart")
_PLACE = re.compile(r"[t=#p]? ?(\d+) ?(?:st|nd|rd|th|\.)? ?[=t]?")
_DURATION = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):(\d\d(?:[.,]\d{1,9})?)")


def _standings(role: str, texts: list[str]) -> list[float]:
    """Each cell as a value of which the lowest wins: NaN where blank, infinity where unclear."""

    def plain(text: str) -> str:
        if role != "score" and (place := _PLACE.fullmatch(text.lower())):
            return place[1]
        if role == "rank" and (taken := _DURATION.fullmatch(text)):
            hours, minutes, seconds = taken.groups("0")
            return f"{int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(',', '.')):.9f}"
        return text

    values = numbers([plain(text) for text in texts])
    if role == "result":  # 1 and 0 are a win and a loss, but 1, 2 and 3 are places
        found = {value for value in values if value < inf}
        if found <= {0, 0.5, 1}:
            values = [-WIN * value if value < inf else value for value in values]
        elif min(found) != 1 or max(found) > 2 * len(found):
            raise InvalidError(
                "The results may be scores or times. Add --column score=HEADER if the highest wins, "
                "or --column rank=HEADER if the lowest does."
            )
        values = [-WORDS.get(squeeze(text), -value) for text, value in zip(texts, values, strict=True)]
    elif role == "score":
        values = [-value if value < inf else value for value in values]
    return [
        _LAST if text == "\\N" or _UNFINISHED.fullmatch(squeeze(text)) else value
        for text, value in zip(texts, values, strict=True)
    ]


def _folded(cells: Cells) -> Column:
    """Numbers that are equal for cells that differ only by case or spacing, and 0 for empty ones."""
    forms = numbering(1)
    return cells.each(lambda text: forms[fold(text)] if text else 0, np.int32)


class Placings(Shape):
    def __init__(self, rows: Rows, layout: Layout, options: ReadOptions) -> None:
        super().__init__(rows, layout, options)
        roles = layout.roles
        self.cells = {
            role: rows.cells(roles[role][0])
            for role in ("rank", "result", "score", "team", "table", "record", "advantage")
            if role in roles
        }
        self.labels = [rows.cells(at) for at in roles.get("match", [])]
        self.match: Column = np.empty(0, int)  # each row's match

    def sheet(self, source: str) -> Sheet:
        rows = self.rows
        seats = self.load()
        player = np.stack(seats, axis=1)
        role = next(role for role in ("rank", "result", "score") if role in self.cells)
        cells, texts = self.cells[role], self.cells[role].texts()
        standing, quote = cells.spread(_standings(role, texts), float), cells.quoter()
        rows.skip((player == NOBODY).all(axis=1), "no players")
        rows.skip_by(cells, ["did not start" if _ABSENT.fullmatch(squeeze(t)) else not_a_game(t) for t in texts])
        parts = self._parts()
        self.match = combine(parts)[1]
        self._check_clocks()
        at = self.dates.instants(self.match)
        label, self.match = self.match, combine([self.match, at])[1]
        rows.skip(~self._any(rows.live & ~np.isnan(standing)), "no result")
        # A row with a bad date may be part of any match with its label.
        misdated = np.isin(label, label[self.dates.settle(at)])
        self.match = combine([label, at])[1]

        rows.reject(np.all([part == 0 for part in parts], axis=0), "It does not say which match it is part of.")
        rows.reject(np.isnan(standing), f"The {role} is missing. Write DNF for last place, or DNS to leave it out.")
        rows.reject(standing == inf, lambda row: f"The {role} {quote(row)} is not clear. Write a number or DNF.")
        if role == "rank" and "rank" not in self.options.columns and not self._any(standing == 0)[rows.live].all():
            rows.reject(standing <= 0, lambda row: f"The rank {quote(row)} is not a place. Write 1 or more, or DNF.")
        self.people.check(seats)
        for column in self.labels:
            rows.reject_by(column.codes, faults(column.texts(), lambda text: text and checked(text, "match")))
        team = _folded(self.cells["team"]) if "team" in self.cells else np.zeros(len(at), int)
        leader, side = combine([self.match, np.where((team > 0) & rows.live, team, -1 - np.arange(len(at)))])
        leader = leader[side]  # the first row of each row's side
        favoured = self._favoured(leader)
        rows.skip(self._any(self.people.unknown & (team > 0)), "unknown player")  # a team would look smaller
        self._check_matches(player, standing, leader, misdated)
        return self._build(source, at, player, standing, leader, favoured)

    def _favoured(self, leader: Column) -> Column:
        """The mask of rows that lead a side with the advantage."""
        favoured = np.zeros(len(leader), bool)
        if "advantage" in self.cells:
            favoured[leader[flags(self.rows, self.cells["advantage"], "advantage")]] = True
            self.rows.reject(favoured & (self._count(favoured) > 1), "Several sides have the advantage.")
        return favoured

    def _parts(self) -> list[Column]:
        """What tells matches apart, beside the date. "Game 1" may be played in several events."""
        parts = [_folded(cells) for cells in self.labels]
        if not parts or not ("match" in self.options.columns or squeeze(self.layout.title("match")).endswith("id")):
            extra = [*self.context.values(), *([self.cells["table"]] if "table" in self.cells else [])]
            parts += map(_folded, extra)
        return parts + ([_folded(self.cells["record"])] if "record" in self.cells else [])

    def _check_clocks(self) -> None:
        if (clocks := self.dates.clocks) and 2 * len(combine([self.match, clocks.codes])[0]) > len(self.match):
            self.dates.drop_clocks("it differs between the players of one match")

    def _count(self, rows: Column) -> Column:
        """For each row, how many rows of its match are under the mask."""
        return np.bincount(self.match[rows], minlength=len(self.match))[self.match]

    def _any(self, rows: Column) -> Column:
        return self._count(rows) > 0

    def _check_matches(self, player: Column, standing: Column, leader: Column, misdated: Column) -> None:
        rows = self.rows
        rows.reject(
            standing != standing[leader],
            "Teammates have different results. If each plays alone, add --column team= to ignore teams.",
        )
        row, seat = np.nonzero((player != NOBODY) & rows.live[:, None])
        first, pair = combine([self.match[row], self.people.alike[player[row, seat]]])
        again = first[pair] != np.arange(len(row))
        doubled = dict(zip(row[again].tolist(), player[row, seat][again].tolist(), strict=True))
        rows.reject_by(np.arange(len(player)), {row: self.people.doubled(who) for row, who in doubled.items()})

        # Without one of its rows, a match would be rated as something that it was not.
        faulty = np.isin(rows.line, [problem.line for problem in rows.invalid])
        rows.skip(self._any(faulty) | misdated, "in a match with an invalid row")
        sides = self._count(rows.live & (leader == np.arange(len(leader))))
        rows.skip((sides < 2) & self._any(~rows.live), "no opponent")
        rows.reject(sides < 2, "No other side has this match and date.")
        seats = np.bincount(self.match[row], minlength=len(player))[self.match]
        rows.reject(
            (sides > limits.SIDES) | (seats > limits.SEATS),
            f"Its match is over the limit of {limits.SIDES:,} sides or {limits.SEATS:,} players.",
        )

    def _build(
        self, source: str, at: Column, player: Column, standing: Column, leader: Column, favoured: Column
    ) -> Sheet:
        rows = self.rows
        live = np.flatnonzero(rows.live)
        heads, match = combine([self.match[live]])
        head = live[heads][match]  # the first row of each row's match
        order = np.lexsort((leader[live], head))
        live, head = live[order], head[order]
        opens = np.diff(head, prepend=-1) != 0
        leads = np.diff(leader[live], prepend=-1) != 0
        match, side = np.cumsum(opens) - 1, np.cumsum(leads) - 1
        before = side[opens][match]  # sides in earlier matches
        # A rank is one more than the number of better sides.
        merit = combine([match, standing[live]])[1]
        rank = np.searchsorted(np.sort(merit[leads]), merit) - before + 1

        score = np.full(len(live), nan)
        if "score" in self.cells:
            cells = self.cells["score"]
            score = cells.spread((value if value < inf else nan for value in numbers(cells.texts())), float)
            # Players' own points are not their side's score.
            score = np.where(self._any(rows.live & (score != score[leader]) & ~np.isnan(score)), nan, score[leader])
            score = score[live]
        row, seat = np.nonzero(player[live] != NOBODY)
        seated = player[live[row], seat]
        people = self.people.appearing(seated)
        heads = live[opens]
        advantage = np.full(len(heads), -1, np.int16)
        advantage[match[favoured[live]]] = (side - before)[favoured[live]]
        matches = Matches.build(
            at=at[heads],
            day=self.dates.days(at[heads]),
            event=rows.line[heads],
            size=np.bincount(match[row]).astype(np.int16),
            favoured=advantage,
            player=seated,
            side=(side - before)[row].astype(np.int16),
            rank=rank[row].astype(np.int16),
            score=score[row],
        )
        return Sheet(source, rows.table.reading, people, matches, self._ids(heads, at[heads]), self.metadata(heads))

    def _ids(self, heads: Column, at: Column) -> list[str | None] | None:
        """The labels. One that recurs gains its date from the second time on, so new rows change no id."""
        if not self.labels:
            return None
        columns = [np.array(cells.texts(), object)[cells.codes[heads]].tolist() for cells in self.labels]
        labels: list[str] = [" ".join(parts).strip() for parts in zip(*columns, strict=True)]
        ids: list[str | None] = [None] * len(labels)
        used = {""}
        order: list[int] = np.argsort(at, kind="stable").tolist()
        for match in order:
            label = labels[match]
            if label and label in used:
                label = f"{label} {times.show(int(at[match]), self.options.zone)}"
            if label not in used and len(label) <= limits.NAME_LENGTH:
                ids[match] = label
                used.add(label)
        return ids
