"""Who won a match of two sides, from its result, its scores, or both."""

import re
from collections.abc import Iterable, Sequence
from math import nan

import numpy as np

from ...advice import Remedy, given
from ...packed import Column
from ..language import scores
from ..language.results import MEANINGS, Code, plain_words, result_key, result_of
from ..language.scores import DRAW, LOSS, NONE, UNCLEAR, WIN
from ..language.values import blank, not_a_game
from ..layout.fields import Field
from ..layout.layout import Layout, add_columns, turn_off
from .people import People
from .rows import Cells, Rows, numbering

_CHESS = {(1, 0), (0, 1), (0.5, 0.5)}
# How a game of chess may end without a winner, in the words of Lichess.
_DRAWN_ENDINGS = ("stalemate", "outoftime", "timeout", "insufficientmaterialclaim")
_MEANING_OF = {result: meaning for meaning, result in MEANINGS.items()}


class ResultWords:
    """The result words of one file: those that the user gave, those remembered, and those that its cells show."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._said = {result_key(word): meaning for word, meaning in layout.memory.words.items()}
        self.given: Code = {key: MEANINGS[meaning] for key, meaning in self._said.items() if meaning != "skip"}

    def is_given(self, text: str) -> bool:
        return bool(self._said) and result_key(text) in self._said

    def skipped(self, text: str) -> str | None:
        return f"marked {text:.40}" if self.is_given(text) and result_key(text) not in self.given else None

    def reason(self, text: str) -> str | None:
        """Why a row with this result is not a game."""
        return self.skipped(text) if self.is_given(text) else not_a_game(text)

    def of(self, field: Field, texts: Iterable[str]) -> Code:
        """The words of a column with these cells. Its letters and numbers are remembered."""
        column, memory = self.layout.result_column(field), self.layout.memory
        settled = {key: MEANINGS[meaning] for key, meaning in memory.codes.items()} | self.given
        keys = [result_key(text) for text in texts if len(text) < 6 and not self.skipped(text)]
        codes = column.codes(keys, settled)
        memory.codes |= {key: _MEANING_OF[codes[key]] for key in sorted(codes) if key not in settled}
        return column.side_words() | codes | settled

    def remedy(self, cells: Cells, unclear: Column) -> Remedy:
        words = [text[:40] for text in cells.texts_under(unclear)[:4]]
        meanings = given(words=dict.fromkeys(words, "MEANING"))
        return Remedy("Say whether each such word means win, draw, loss or skip, with ", meanings, ".")


def _joined_sets(*cells: str) -> str:
    sets = (scores.tidy(cell, slashes=True) for cell in cells if not blank(cell.strip()))
    return re.sub(" ?([-–:]) ?", r"\1", " ".join(sets))


def _joined_sets_and_tiebreak(*cells: str) -> str:
    """A tie-break counts as a set only where the sets are level."""
    played = _joined_sets(*cells[:-1])
    return _joined_sets(*cells) if result_of(played, {}) in (DRAW, NONE) else played


def _joined_games(*cells: str) -> str:
    """Side a's games in each set, then side b's. A set of 0-0 was not played."""
    games = [cell.strip().removesuffix(".0") for cell in cells]
    sets = zip(games[: len(games) // 2], games[len(games) // 2 :], strict=True)
    return " ".join(f"{a}-{b}" for a, b in sets if not (blank(a) and blank(b)) and (a, b) != ("0", "0"))


class Outcomes:
    def __init__(self, rows: Rows) -> None:
        self.rows, self.layout = rows, rows.layout
        self.words = ResultWords(rows.layout)
        self.cells: dict[str, Cells] = {}
        for role in ("result", "score", "draw"):
            if fields := self.layout.get(role):
                join = _joined_sets_and_tiebreak if fields[-1].title.has("tiebreak") else _joined_sets
                self.cells[role] = rows.cells(*fields, join=join if len(fields) > 1 else None)
        a, b = self.layout.get("score_a"), self.layout.get("score_b")
        if len(a) > 1:
            self.cells["sets"] = rows.cells(*a, *b, join=_joined_games)
        elif a:
            shared = numbering()  # both columns of scores use one decimal mark
            self.cells |= {"score_a": rows.cells(*a, numbers=shared), "score_b": rows.cells(*b, numbers=shared)}
        self.scores: Column | None = None  # two for each row
        self.games: Column | None = None  # likewise, for matches of sets
        self._unfinished: list[Column] = []

    def read(self, people: People, sides: list[list[Column]], statuses: Sequence[Cells]) -> Column:
        """Each row's result. Rows that are not games are skipped, and unclear ones rejected."""
        rows, cells = self.rows, self.cells
        named = np.full(len(rows.live), NONE, "b")
        if "result" in cells:
            won = people.named_in(cells["result"], sides[0] + sides[1])
            a, b = np.any(won[: len(sides[0])], axis=0), np.any(won[len(sides[0]) :], axis=0)
            named = np.array([NONE, WIN, LOSS, UNCLEAR], "b")[a + 2 * b.astype("b")]
        for role, column in cells.items():
            reason = not_a_game if role in ("score_a", "score_b", "draw") else self.words.reason
            # A winner may be called Void.
            rows.skip_by(column, list(map(reason, column.texts())), named == NONE if role == "result" else None)
        claims = {role: self._results(role, named) for role in ("result", "score", "sets") if role in cells}
        if "draw" in cells:
            drawn = rows.flags(cells["draw"], "draw")
            claims["draw"] = np.where(drawn, DRAW, NONE)
            if "result" in claims and self.layout.get("result")[0].title.has("wins"):  # "won: no" may be a draw
                claims["result"][drawn & (claims["result"] == LOSS)] = NONE
        if "score_a" in cells:
            claims["scores"] = self._two_scores(np.any([claim == DRAW for claim in claims.values()], axis=0))
        result = self._agreed(claims)
        stated = np.any([claims[role] == DRAW for role in ("result", "draw") if role in claims], axis=0)
        for status in statuses:
            drawn = status.each(self._says_drawn) & ((result == NONE) | (result == DRAW))
            result[drawn] = DRAW
            stated = stated | drawn
        if self.layout.winner_first:
            self._reject_against_winner(result, stated)
            result[result == NONE] = WIN
        for unfinished in self._unfinished:
            rows.skip(unfinished & (result == NONE), "unfinished")
        rows.skip(result == NONE, "no result")
        cells.clear()
        return result

    def _fields(self, *roles: str) -> list[Field]:
        return [field for role in roles for field in self.layout.get(role)]

    def _without_scores(self, lead: str) -> Remedy:
        roles = [role for role in ("score", "score_a", "score_b") if self.layout.has(role)] or ["result"]
        return turn_off(lead, *roles)

    def _agreed(self, claims: dict[str, Column]) -> Column:
        result = np.full(len(self.rows.live), NONE, "b")
        for claim in claims.values():
            self.rows.reject_cells(
                (result != NONE) & (claim != NONE) & (result != claim),
                self._fields("result", "score", "score_a", "score_b", "draw"),
                lambda _: "The result contradicts the score. Correct one of them.",
                self._without_scores("To go by the result alone, add"),
            )
            np.copyto(result, claim, where=result == NONE, casting="unsafe")
        return result

    def _reject_against_winner(self, result: Column, stated_draw: Column) -> None:
        fields = self._fields("result", "score", "score_a", "score_b")
        remedy = self._without_scores("To go by the winner alone, add")
        lost = "The score says that the winner lost. Put the winner's first."
        self.rows.reject_cells(result == LOSS, fields, lambda _: lost, remedy)
        level = "The scores are level, yet it names a winner."
        self.rows.reject_cells((result == DRAW) & ~stated_draw, fields, lambda _: level, remedy)

    def _says_drawn(self, status: str) -> bool:
        key = result_key(status)
        by_ending = key in _DRAWN_ENDINGS and not self.layout.winner_first and self._is_chess(halves=False)
        return by_ending or self.words.given.get(key, plain_words().get(key)) == DRAW

    def _is_chess(self, halves: bool) -> bool:
        return halves or self.layout.sides[0][0].title.mark == "white"

    def _two_scores(self, stated_draw: Column) -> Column:
        rows, settle = self.rows, self.layout.memory.settle
        a, b = (rows.numbers(self.cells[role], role) for role in ("score_a", "score_b"))
        rows.reject(np.isnan(a) != np.isnan(b), "One of the two scores is missing.")
        self.scores = np.stack((a, b), axis=1)
        if (nil := (a == 0) & (b == 0) & rows.live & ~stated_draw).any():
            others = rows.live & ((a != 0) | (b != 0)) & ~np.isnan(a)
            chess = (a + b == 1)[others].all() and self._is_chess(bool((a[others] == 0.5).any()))
            if settle("0-0", "a forfeit" if chess else "a draw") == "a forfeit":
                rows.skip(nil, "forfeit")
        if (marked := (a == -1) & (b == -1) & rows.live).any():
            negative = ((a < 0) | (b < 0))[rows.live & ~marked].any()
            if settle("scores of -1", "a draw" if negative else "not played") == "not played":
                rows.skip(marked, "not played")
        return np.where(np.isnan(a), NONE, DRAW + (a > b).astype("b") - (a < b))

    def _results(self, role: str, named: Column) -> Column:
        rows, cells = self.rows, self.cells[role]
        fields = self._fields("score_a", "score_b") if role == "sets" else self.layout.get(role)
        texts, only_scores = cells.texts(), role != "result" or len(fields) > 1
        by_name = not only_scores and self._holds_names(named)
        if only_scores:
            words = self.words.given
        else:
            # Where the column holds names or ids, a number that is neither player's means nothing.
            coded = cells.texts_under(rows.live & (named == NONE) if by_name else rows.live)
            words = self.words.of(fields[0], [text for text in coded if not (by_name and text.isdecimal())])
        result = cells.spread((result_of(text, words, only_scores) for text in texts), "b")
        if by_name:
            result = np.where(named == NONE, result, named)
        elif not only_scores:
            result = np.where((result == UNCLEAR) & (named != NONE) & ~cells.each(str.isdecimal), named, result)
            self._check_numbers(fields[0], result)
        tidied = [scores.tidy(text, slashes=only_scores) for text in texts]
        if any(broken := list(map(scores.broken_off, tidied))):
            self._unfinished.append(cells.spread(broken, bool))
        played = list(map(scores.sets, tidied))
        if len(fields) == 1 and not by_name:
            self._keep_scores(role, tidied)
        if any(played):
            games = np.array(list(map(scores.games, tidied)), float)[cells.codes]
            if self.layout.winner_first:  # the sets may have been written from the loser's side
                games = np.where((result == LOSS)[:, None], games[:, ::-1], games)
            self.games = games if self.games is None else np.where(np.isnan(games), self.games, games)
        if self.layout.winner_first:  # sets add nothing to who won, but an unknown word may mean a draw
            result[cells.spread(map(bool, played), bool)] = NONE
            result[(result == UNCLEAR) & (only_scores | cells.spread(map(scores.starts_with_set, tidied), bool))] = NONE
        self._reject_unclear(role, fields, result == UNCLEAR, by_name)
        return result

    def _holds_names(self, named: Column) -> bool:
        """Whether the result column names the winner. With the ids 1 and 0, or a player called W, it may not."""
        live, cells, layout = self.rows.live, self.cells["result"], self.layout
        if not ((named != NONE) & live).any():
            return False
        column = layout.result_column(layout.get("result")[0])
        words = column.side_words() | column.codes(map(result_key, cells.texts()), self.words.given) | self.words.given
        by_word = cells.each(lambda text: result_of(text, words) in (WIN, LOSS)) & live
        lead = np.count_nonzero((named != NONE) & live) - np.count_nonzero(by_word)
        spelled = (by_word & ~cells.each(str.isdecimal)).any()
        names = lead > 0 or (lead == 0 and (spelled or column.names_winner))
        if any(meaning != "draw" for meaning in layout.memory.codes.values()):
            names = False
        if not (by_word & (named != NONE)).any():
            return bool(names)
        return layout.memory.settle("results that are also players", "players" if names else "results") == "players"

    def _check_numbers(self, field: Field, result: Column) -> None:
        """Beside 2, 3 or -1, a 0 or a 1 may be a draw. Rejecting only the odd rows would misread the rest."""
        cells, live = self.cells["result"], self.rows.live
        keys = list(map(result_key, cells.texts()))
        odd = cells.spread((key in ("2", "3", "-1") for key in keys), bool) & live & (result == UNCLEAR)
        common = np.count_nonzero(odd) > max(1, np.count_nonzero(live) // 20)
        if common and "0.5" not in keys and not self.layout.winner_first:
            numbers = cells.spread((key in ("-1", "0", "1", "2", "3") for key in keys), bool) & live
            remedies = [self.words.remedy(cells, numbers)]
            if self.layout.has("score", "score_a"):
                remedies.append(turn_off("To go by the scores, add", "result"))
            example = cells.quoter()(int(odd.argmax()))
            cause = f"The column {field.label!r} holds {example}, so its numbers could mean several things."
            raise self.layout.unclear(cause, *remedies)

    def _keep_scores(self, role: str, texts: list[str]) -> None:
        """Keep 3-1 as scores, but not the 1-0 of chess, beside which 0-0 is a double forfeit."""
        cells, layout, settle = self.cells[role], self.layout, self.layout.memory.settle
        pairs = list(map(scores.pair, texts))
        if not (found := {pair for pair in pairs if pair}):
            return
        chess = found - {(0, 0)} <= _CHESS and self._is_chess((0.5, 0.5) in found)
        if (0, 0) in found and settle("0-0", "a forfeit" if chess else "a draw") == "a forfeit":
            self.rows.skip_by(cells, ["forfeit" if pair == (0, 0) else None for pair in pairs])
        a, b = layout.sides
        if not chess and layout.host == 0 and a[0].position > b[0].position and not layout.is_named("a", "b"):
            raise layout.unclear(
                f"The away side comes first, so {layout.get(role)[0].label!r} can be read both ways.",
                add_columns("If the first score is the home side's, add", a=a, b=b),
                add_columns("If it is the away side's, add", a=b, b=a),
            )
        kept = found - _CHESS
        plain = chess or (role == "result" and found <= _CHESS)
        if found & _CHESS and settle(f"1-0 in {role}", "a result" if plain else "a score") == "a score":
            kept |= _CHESS
        if kept:
            own = np.array([pair if pair in kept else (nan, nan) for pair in pairs], float)[cells.codes]
            self.scores = own if self.scores is None else np.where(np.isnan(own), self.scores, own)

    def _reject_unclear(self, role: str, fields: list[Field], unclear: Column, by_name: bool) -> None:
        if not (unclear := unclear & self.rows.live).any():
            return
        cells = self.cells[role]
        remedies = [] if by_name else [self.words.remedy(cells, unclear)]
        if role != "sets" and (len(self.cells.keys() - {"draw"}) > 1 or self.layout.winner_first):
            remedies.append(turn_off("To ignore the column, add", role))
        quote = cells.quoter()
        wrong = "names neither side" if by_name else "is not clear. Write 1, 0.5, 0, 1-0 or the winner's name"
        self.rows.reject_cells(
            unclear, fields, lambda row: f"The result {quote(row)} under {fields[0].label!r} {wrong}.", *remedies
        )
