"""Tables with one row for each player in a match."""

from math import inf, isfinite, nan

import numpy as np

from ... import limits, times
from ...advice import Message, Remedy, given
from ...packed import Column, Matches
from ...spelling import checked, fold
from ..language import placings
from ..language.results import result_of
from ..language.scores import DRAW, LOSS, NONE, WIN, is_score
from ..language.values import flag, number
from ..layout.layout import Layout, Shape, add_columns, turn_off
from ..sheet import ReadOptions, Sheet
from .common import MatchTable
from .outcomes import ResultWords
from .people import NOBODY
from .rows import Cells, combine, faults, numbering

_LAST = 2 * limits.SCORE


def _folded(cells: Cells) -> Column:
    """Numbers that are equal for cells that differ only by case or spacing, and 0 for empty ones."""
    forms = numbering(1)
    return cells.each(lambda text: forms[fold(text)] if text else 0, np.int32)


class Placings(MatchTable):
    def __init__(self, layout: Layout, options: ReadOptions) -> None:
        super().__init__(layout, options)
        roles = ("rank", "result", "score", "team", "advantage")
        self.by_role = {role: cells for role in roles if (cells := self.cells(role))}
        self.labels = [self.rows.cells(field) for field in layout.get("match")]
        self.groups = [self.rows.cells(field) for field in layout.get("group")]
        self.words = ResultWords(layout)
        self.match: Column = np.empty(0, int)  # each row's match

    def sheet(self, source: str) -> Sheet:
        rows = self.rows
        seats = self.load()
        self._leave_out_unknown(seats)
        role = next(role for role in ("rank", "result", "score") if role in self.by_role)
        cells = self.by_role[role]
        won = self._named_winners(seats) if role == "result" else None
        seats = self.people.unpacked(seats)
        player = np.stack(seats, axis=1)
        nobody = (player == NOBODY).all(axis=1)
        in_a_team = self.by_role["team"].each(bool) & cells.each(bool) if "team" in self.by_role else np.False_
        rows.skip(nobody & ~in_a_team, "no players")
        parts = self._parts()
        self.match = combine(parts)[1]
        reasons = ["did not start" if placings.absent(text) else self.words.reason(text) for text in cells.texts()]
        rows.skip_by(cells, reasons, None if won is None else ~self._any(won))
        self._check_clocks()
        self.times.read(self.match)
        label, self.match = self.match, combine([self.match, self.times.at])[1]
        standing = self._standings(role, won)
        rows.skip(~self._any(rows.live & ~np.isnan(standing)), "no result")
        # A row with a bad date may be part of any match with its label.
        misdated = np.isin(label, label[self.times.settle()])
        at = self.times.at
        self.match = combine([label, at])[1]

        rows.reject(np.all([part == 0 for part in parts], axis=0), "It does not say which match it is part of.")
        rows.reject(nobody, "It has a team and a result, but no player. Name them, or delete the row.")
        self._reject_unclear(role, standing)
        self.people.check(seats)
        for column in self.labels:
            rows.reject_by(column.codes, faults(column.texts(), lambda text: text and checked(text, "match")))
        team = _folded(self.by_role["team"]) if "team" in self.by_role else np.zeros(len(at), int)
        leader, side = combine([self.match, np.where((team > 0) & rows.live, team, -1 - np.arange(len(at)))])
        leader = leader[side]  # the first row of each row's side
        favoured = self._favoured(leader)
        rows.skip(self._any(self.people.unknown & (team > 0)), "unknown player")  # a team would look smaller
        weight = self._weights()
        self._check_matches(player, standing, leader, misdated)
        return self._build(source, at, player, standing, leader, favoured, weight)

    def _weights(self) -> Column:
        """For each row, the weight of its match, which one of its rows may give for all."""
        by_match = np.ones(len(self.match))
        if (own := self.read_weights()) is not None:
            given = self.rows.live & ~np.isnan(own)
            by_match[self.match[given]] = own[given]
            self.rows.reject(given & (own != by_match[self.match]), "Another row of its match has another weight.")
        return by_match[self.match]

    def _leave_out_unknown(self, seats: list[Column]) -> None:
        """Some exports keep a seat under the name "unknown player". Whether the rest should count is for the user."""
        stand_ins = [at for at, key in enumerate(self.people.keys) if key.lower() == "unknown player"]
        skip = given(skip=[(self.layout.get("player")[-1].label, "unknown player")])
        message = Message(
            "'unknown player' is nobody to rate.", Remedy("To rate the others in the match, add ", skip, ".")
        )
        self.rows.reject(np.any([np.isin(seat, stand_ins) for seat in seats], axis=0), message)
        self.rows.skip(self.people.unknown, "unknown player")

    def _named_winners(self, seats: list[Column]) -> Column | None:
        """Where the result column holds the winner's name or team, the mask of rows in which it is their own."""
        cells = self.by_role["result"]
        won = np.any(self.people.named_in(cells, seats), axis=0)
        if teams := self.by_role.get("team"):
            forms = numbering()
            said, own = (column.each(lambda text: forms[fold(text)], np.int32) for column in (cells, teams))
            won |= (said == own) & teams.each(bool)
        by_header = self.layout.get("result")[0].title.has("winner")
        if by_header and not won.any() and {flag(text) if text else None for text in cells.texts()} == {1, None}:
            return cells.each(bool)  # a mark beside each winner
        is_word = cells.each(lambda text: len(text) > 1 and not placings.is_placing(text))
        flags = by_header and all(text in ("0", "1", "") for text in cells.texts())
        return won if won.any() and not flags and (by_header or is_word[won].all()) else None

    def _standings(self, role: str, won: Column | None) -> Column:
        """Each row's result as a value of which the lowest wins: NaN where blank, infinity where unclear."""
        cells = self.by_role[role]
        texts = cells.texts()
        plain = texts if role == "score" else list(map(placings.as_number, texts))
        mark = self.rows.decimal_mark(plain)
        values = [number(text, mark) for text in plain]
        if role == "score":
            values = [-value if value < inf else value for value in values]
        elif role == "result":
            values = self._results(texts, values, named=won is not None)
        standing = np.where(cells.each(placings.unfinished), _LAST, cells.spread(values, float))
        if won is None:
            return standing
        undecided = np.where((standing == -DRAW) | np.isnan(standing), standing, inf)
        if self.layout.original.shape is Shape.ACROSS and "score" in self.by_role and "team" not in self.by_role:
            return self._by_score(won, unclear=~self._any(won) & (undecided == inf))
        return np.where(self._any(won), np.where(won, -WIN, -LOSS), undecided)

    def _by_score(self, won: Column, unclear: Column) -> Column:
        """Standings by score, where the winner's name only breaks a tie."""
        score, best = self.rows.numbers(self.by_role["score"], "score"), np.full(len(won), -inf)
        np.fmax.at(best, self.match, score)
        own = self.layout.original
        message = Message(
            "The winner does not have the highest score.",
            add_columns("If the lowest wins, add", player=own.get("player"), rank=own.get("score")),
            turn_off("To go by the winner alone, add", "score"),
        )
        self.rows.reject(won & (score < best[self.match]), message)
        return np.where(unclear, inf, np.where(won, -_LAST, np.where(self._any(won) & np.isnan(score), _LAST, -score)))

    def _results(self, texts: list[str], values: list[float], named: bool) -> list[float]:
        """1 and 0 are a win and a loss, but 1, 2 and 3 are places."""
        (field,) = self.layout.get("result")
        numbers = {
            text: value
            for text, value in zip(texts, values, strict=True)
            if isfinite(value) and not named and not self.words.is_given(text)
        }
        found = set(numbers.values())
        places = {} if found <= {0, 0.5, 1} else numbers
        if places and (min(found) != 1 or max(found) > 2 * len(found)):
            raise self.layout.unclear(
                f"The numbers under {field.label!r} may be scores or times.",
                add_columns("If the highest wins, add", score=[field]),
                add_columns("If the lowest does, add", rank=[field]),
            )
        words = self.words.of(field, [] if named else [text for text in texts if text not in places])
        standings = {WIN: -WIN, DRAW: -DRAW, LOSS: -LOSS, NONE: nan}
        return [
            places.get(text, inf if is_score(text) else standings.get(result_of(text, words), inf)) for text in texts
        ]

    def _reject_unclear(self, role: str, standing: Column) -> None:
        rows, fields, cells = self.rows, self.layout.get(role), self.by_role[role]
        quote, remedies = cells.quoter(), list[Remedy]()
        missing = f"The {role} is missing. Write DNF for last place, or DNS to leave it out."
        rows.reject(np.isnan(standing), missing)
        if role == "result":
            remedies.append(self.words.remedy(cells, standing == inf))
        elif role == "score" and any(map(placings.is_duration, cells.texts())):
            remedies.append(add_columns("If the shortest time wins, add", rank=self.layout.original.get(role)))
        rows.reject_cells(
            standing == inf,
            fields,
            lambda row: f"The {role} {quote(row)} is not clear. Write a number or DNF.",
            *remedies,
        )
        if role == "rank" and not self.layout.is_named("rank") and not self._any(standing == 0)[rows.live].all():
            rows.reject(standing <= 0, lambda row: f"The rank {quote(row)} is not a place. Write 1 or more, or DNF.")

    def _favoured(self, leader: Column) -> Column:
        """The mask of rows that lead a side with the advantage."""
        favoured = np.zeros(len(leader), bool)
        if "advantage" in self.by_role:
            favoured[leader[self.rows.flags(self.by_role["advantage"], "advantage")]] = True
            self.rows.reject(favoured & (self._count(favoured) > 1), "Several sides have the advantage.")
        return favoured

    def _parts(self) -> list[Column]:
        """What tells matches apart, beside the date. "Game 1" may be played in several events."""
        parts = [_folded(cells) for cells in self.labels]
        if not parts or not (self.layout.is_named("match") or self.layout.get("match")[0].title.key.endswith("id")):
            parts += map(_folded, [*self.context.values(), *self.groups])
        return parts + ([self.rows.line] if self.layout.table.line_is_match else [])

    def _check_clocks(self) -> None:
        """A column called time may hold each runner's own."""
        if not (clocks := self.times.clocks) or not self.times.clocks_are_guessed:
            return
        distinct = len(combine([self.match, clocks.codes])[0])
        if 2 * distinct > len(self.match) and distinct > len(np.unique(self.match)):
            self.times.drop_clocks("it differs between the players of one match")

    def _count(self, rows: Column) -> Column:
        """For each row, how many rows of its match are under the mask."""
        return np.bincount(self.match[rows], minlength=len(self.match))[self.match]

    def _any(self, rows: Column) -> Column:
        return self._count(rows) > 0

    def _check_matches(self, player: Column, standing: Column, leader: Column, misdated: Column) -> None:
        rows = self.rows
        rows.reject(
            standing != standing[leader],
            Message("Teammates have different results.", turn_off("If each plays alone, add", "team")),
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
        one_row = self.layout.table.line_is_match
        rows.reject(
            sides < 2,
            "Only one side has a result in this row." if one_row else "No other side has this match and date.",
        )
        seats = np.bincount(self.match[row], minlength=len(player))[self.match]
        rows.reject(
            (sides > limits.SIDES) | (seats > limits.SEATS),
            f"Its match is over the limit of {limits.SIDES:,} sides or {limits.SEATS:,} players.",
        )

    def _build(
        self,
        source: str,
        at: Column,
        player: Column,
        standing: Column,
        leader: Column,
        favoured: Column,
        weight: Column,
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
        if cells := self.by_role.get("score"):
            mark = rows.decimal_mark(cells.texts())
            score = cells.each(lambda text: number(text, mark), float)
            score[score == inf] = nan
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
            day=self.times.day[heads],
            event=rows.line[heads],
            size=np.bincount(match[row]).astype(np.int16),
            favoured=advantage,
            weight=weight[heads],
            player=seated,
            side=(side - before)[row].astype(np.int16),
            rank=rank[row].astype(np.int16),
            score=score[row],
        )
        return self.finished(source, people, matches, self._ids(heads, at[heads]), heads)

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
