"""Who won a match of two sides, from its result, its scores, or both."""

import re
from math import inf, isfinite, nan

import numpy as np

from ..errors import InvalidError
from ..packed import Column
from ..spelling import fold
from .columns import Cells, Rows, numbering
from .headers import Layout, squeeze
from .people import NOBODY, People
from .values import blank, flags, not_a_game, numbers, read_numbers

# Side a's result in half points, then two states that are not results.
LOSS, DRAW, WIN, NONE, UNCLEAR = range(5)

WORDS = (
    dict.fromkeys(["w", "win", "won", "winner", "victory", "true", "yes"], WIN)
    | dict.fromkeys(["l", "loss", "lose", "lost", "loser", "defeat", "false", "no"], LOSS)
    | dict.fromkeys(["d", "t", "draw", "drawn", "drew", "tie", "tied", "remis", "unentschieden"], DRAW)
    | dict.fromkeys(["tiebothbad", "bothbad"], DRAW)
)
_PAIR = re.compile(r"((?:\d+ )?[\d.,/⁄]+) ?[-–—−:] ?((?:\d+ )?[\d.,/⁄]+)(?: ?\(?(?:aet|a\.e\.t\.|ot)\)?)?")
_SET = r"\[?(\d{1,3})[-–:](\d{1,3})\]?(?: ?\([\d-]+\))?"
_SETS = re.compile(rf"{_SET}(?:[ ,;/]+{_SET})+")
_RETIRED = re.compile(rf"(?:{_SET}[ ,;/]*)*\(?(?:ret|retd|ret'd|retired|rtd|aufgabe)\.?\)?")
_CHESS = {(1, 0), (0, 1), (0.5, 0.5)}


def _compare(a: float, b: float) -> int:
    return DRAW + (a > b) - (a < b)


def _broken_off(text: str) -> bool:
    """Whether sets end in a retirement or in the middle of one, and so do not show who won."""
    if not _SETS.fullmatch(text):
        return bool(_RETIRED.fullmatch(text))
    *earlier, last = sets = [(int(x), int(y)) for x, y in re.findall(_SET, text)]
    if sorted(last) == [0, 1] and len(sets) > 2 and sum(_compare(*one) - DRAW for one in earlier) == 0:
        return False  # a match tie-break
    # Only a set won by more than two shows how long sets are. A deciding one may be shorter, but not under 11.
    length = min(max(one) if abs(one[0] - one[1]) > 2 else min(max(one), 6) for one in earlier)
    return length >= 6 and (last[0] == last[1] or max(last) < (11 if length >= 11 else 6))


class Outcomes:
    def __init__(self, rows: Rows, layout: Layout) -> None:
        self.rows, self.layout = rows, layout
        shared = numbering()  # both columns of scores use one decimal mark
        self.cells = {
            role: rows.cells(layout.roles[role][0], shared if role.startswith("score_") else None)
            for role in ("result", "scoreline", "score_a", "score_b", "draw")
            if role in layout.roles
        }
        self.scores: Column | None = None  # two for each row
        self._unfinished: list[Column] = []

    def read(self, people: People, sides: list[list[Column]]) -> Column:
        """Each row's result. Rows that are not games are skipped, and unclear ones rejected."""
        rows, cells = self.rows, self.cells
        named = self._named(cells["result"], people, sides) if "result" in cells else None
        for role, column in cells.items():
            reasons = [not_a_game(text) for text in column.texts()]
            # A winner may be called Void.
            rows.skip_by(column, reasons, named == NONE if role == "result" and named is not None else None)
        claims = {role: self._results(role, named) for role in ("result", "scoreline") if role in cells}
        if "draw" in cells:
            claims["draw"] = np.where(flags(rows, cells["draw"], "draw"), DRAW, NONE)
        if "score_a" in cells:
            a, b = (read_numbers(rows, cells[role], "score") for role in ("score_a", "score_b"))
            rows.reject(np.isnan(a) != np.isnan(b), "One of the two scores is missing.")
            claims["scores"] = np.where(np.isnan(a), NONE, DRAW + (a > b).astype("b") - (a < b))
            self.scores = np.stack((a, b), axis=1)
            if (nil := (a == 0) & (b == 0)).any() and (a + b == 1)[rows.live & ~nil & ~np.isnan(a)].all():
                drawn = np.any([claim == DRAW for role, claim in claims.items() if role != "scores"], axis=0)
                rows.skip(nil & ~drawn & self._is_chess(bool((a[rows.live] == 0.5).any())), "forfeit")
        result = np.full(len(rows.live), NONE, "b")
        for claim in claims.values():
            differ = (result != NONE) & (claim != NONE) & (result != claim)
            rows.reject(differ, "The result contradicts the score. Correct one of them.")
            np.copyto(result, claim, where=result == NONE, casting="unsafe")
        if self.layout.winner_first:
            rows.reject(result == LOSS, "The score says that the winner lost. Put the winner's first.")
            stated = np.any([claims[role] == DRAW for role in ("result", "draw") if role in claims], axis=0)
            rows.reject((result == DRAW) & ~stated, "The scores are level, yet it names a winner.")
            result[result == NONE] = WIN
        for unfinished in self._unfinished:
            rows.skip(unfinished & (result == NONE), "unfinished")
        rows.skip(result == NONE, "no result")
        cells.clear()
        return result

    def _results(self, role: str, named: Column | None) -> Column:
        rows, cells = self.rows, self.cells[role]
        texts = [fold(text[:200].replace("½", " ½")) for text in cells.texts()]
        meanings = self._meanings(role, texts)
        result = cells.spread(meanings, "b")
        if any(broken := list(map(_broken_off, texts))):
            self._unfinished.append(cells.spread(broken, bool))
            result[self._unfinished[-1]] = NONE
        if role == "result" and named is not None:
            by_word = (result == WIN) | (result == LOSS)
            lead = np.count_nonzero((named != NONE) & rows.live) - np.count_nonzero(by_word & rows.live)
            spelled = (by_word & ~cells.each(str.isdecimal)).any()
            if lead > 0 or (lead == 0 and (spelled or self._says_who(role))):
                # The column holds names or ids, so a number that is neither player's means nothing.
                result[cells.each(str.isdecimal)] = UNCLEAR
                result = np.where(named == NONE, result, named)
                texts = []
            else:
                result = np.where((result == UNCLEAR) & (named != NONE) & ~cells.each(str.isdecimal), named, result)
        if texts:
            self._check_coding(role, texts)
            self._scorelines(role, texts)
        if self.layout.winner_first:  # sets add nothing to who won, but an unknown word may mean a draw
            sets = cells.each(lambda text: role == "scoreline" or bool(re.match(_SET, text)))
            result[(result == UNCLEAR) & sets] = NONE
        quote = cells.quoter()
        rows.reject(
            result == UNCLEAR,
            lambda row: (
                f"The result {quote(row)} under {self.layout.title(role)!r} is not clear. "
                "Write 1, 0.5, 0, 1-0 or the winner's name. "
                f"To ignore the column, add --column {'score' if role == 'scoreline' else role}="
            ),
        )
        return result

    def _is_chess(self, halves: bool) -> bool:
        return halves or self.layout.stems[0].startswith(("white", "weiss", "blanc", "wit"))

    def _says_who(self, role: str) -> bool:
        return bool(re.match("winn|wonby|sieger", squeeze(self.layout.title(role))))

    def _meanings(self, role: str, texts: list[str]) -> list[int]:
        present = set(map(squeeze, texts))
        values = numbers(texts)
        # Beside V, a D is a defeat. Beside F, a T is true.
        words = {w: r for w, r in WORDS.items() if {"d": "v", "t": "f"}.get(w) not in present}
        a, b = self.layout.stems
        if "h" in present:
            words |= {"h": WIN, "a": LOSS} if self.layout.favoured < 1 else {"h": LOSS, "a": WIN}
        elif "b" in present and a not in ("white", "black"):
            words |= {"a": WIN, "b": LOSS}
        for stem, other, side, result in zip((a, b), (b, a), self.layout.seated(), (WIN, LOSS), strict=True):
            names = {stem, squeeze(self.layout.header[side[0]]), re.sub("(?<=.)(team|player)$", "", stem)}
            if stem[:1] != other[:1] and not (stem[:1] in ("l", "w") and {"w", "l"} <= present):
                names.add(stem[:1])
            elif stem[:-1] == other[:-1] and stem[-1:] in ("a", "b"):
                names.add(stem[-1])
            words |= {name + end: result for name in names - {""} for end in ("", "win", "wins", "won")}
        points = {1.0: WIN, 0.5: DRAW, 0.0: LOSS}
        if "x" in present and 0 not in values:  # 1, X, 2
            points, words["x"] = {1.0: WIN, 2.0: LOSS}, DRAW
        elif self._says_who(role):  # the number of the winning side, unless sides are counted from 0
            points = {1.0: WIN, 2.0: LOSS} if 0 not in values else {}

        def meaning(text: str, value: float) -> int:
            if blank(text):
                return NONE
            if isfinite(value):
                return points.get(value, UNCLEAR) if role == "result" else UNCLEAR
            if pair := _pair(text):
                return _compare(*pair)
            if _SETS.fullmatch(text) and not self.layout.winner_first:
                return _compare(sum(_compare(int(x), int(y)) - DRAW for x, y in re.findall(_SET, text)), 0)
            return DRAW if text == "=" else words.get(squeeze(text), UNCLEAR)

        return list(map(meaning, texts, values))

    def _check_coding(self, role: str, texts: list[str]) -> None:
        """Beside 2, 3 or -1, a 0 or a 1 may be a draw. Rejecting only the odd rows would misread the rest."""
        cells, values = self.cells[role], numbers(texts)
        if (
            role == "result"
            and 0.5 not in values
            and "x" not in texts
            and not self._says_who(role)
            and not self.layout.winner_first
        ):
            odd = cells.spread((value in (2, 3, -1) for value in values), bool) & self.rows.live
            if np.count_nonzero(odd) > max(1, np.count_nonzero(self.rows.live) // 20):
                raise InvalidError(
                    f"The column {self.layout.title(role)!r} holds {cells.quoter()(int(odd.argmax()))}, "
                    "so its numbers could mean several things. Write 1, 0.5 and 0, or add --column result= "
                    "to go by the scores."
                )

    def _scorelines(self, role: str, texts: list[str]) -> None:
        """Keep 3-1 as scores, but not the 1-0 of chess, beside which 0-0 is a double forfeit."""
        cells, pairs = self.cells[role], [_pair(text) for text in texts]
        found = {pair for pair in pairs if pair}
        a, b = self.layout.seated()
        if found - {(0, 0)} <= _CHESS and self._is_chess((0.5, 0.5) in found):
            self.rows.skip_by(cells, ["forfeit" if pair == (0, 0) else None for pair in pairs])
        elif found and self.layout.favoured == 0 and not self.layout.named and a[0] > b[0]:
            raise InvalidError(
                f"The away side comes first, so {self.layout.title(role)!r} can be read both ways. "
                "Add --column a=HEADER for the side whose score is first, and --column b=HEADER."
            )
        elif (found - _CHESS or (found and role == "scoreline")) and not any(map(_SETS.match, texts)):
            self.scores = np.array([pair or (nan, nan) for pair in pairs], float)[cells.codes]

    def _named(self, cells: Cells, people: People, sides: list[list[Column]]) -> Column | None:
        """The result of each row in which the cell names a player, by name or id. None if no cell does."""
        forms = numbering()
        said = [forms[fold(text)] for text in cells.texts()]
        known = np.array([*(forms.get(fold(key), NOBODY) for key in people.keys), NOBODY], np.int32)
        if known.max() == NOBODY:
            return None
        shown = np.full(len(known), NOBODY, np.int32)
        shown[list(people.shown)] = known[list(people.shown.values())]
        winner = cells.spread(said, np.int32)
        a, b = (
            np.any(
                [(seat != NOBODY) & ((known[seat] == winner) | (shown[seat] == winner)) for seat in side],
                axis=0,
            )
            for side in sides
        )
        return np.array([NONE, WIN, LOSS, UNCLEAR], "b")[a + 2 * b.astype("b")]


def _pair(text: str) -> tuple[float, float] | None:
    if found := _PAIR.fullmatch(text):
        a, b = numbers(found.groups())
        if a < inf and b < inf:
            return a, b
    return None
