"""FIDE's tournament report file: a line for each player, with a cell for each round."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import InvalidError
from ..spelling import fold
from .sheet import Problem, Reading
from .source import Source
from .table import Row, Table, batched

_HEADER = ["date", "white", "white_id", "black", "black_id", "result", "event", "round", "neutral"]
_ROUND = re.compile(r"([ \d]{4}) ([wb -]) ([-+=01wdlhfuz ])  ")
_SCORES = {"1": "1", "=": "0.5", "0": "0"}
_OPPOSITE = {"1": "0", "=": "=", "0": "1", "w": "b", "b": "w", "-": "-"}


class _Game(NamedTuple):
    opponent: int  # a start number, which means nothing outside the file; 0 for nobody
    colour: str
    result: str


class _Player(NamedTuple):
    line: int
    name: str
    fide_id: str
    games: dict[int, _Game]  # by round


def read(source: Source) -> Table:
    players: dict[int, _Player] = {}
    facts: dict[str, str] = {}
    for line, text in enumerate(source.lines(), 1):
        if text.startswith("001"):
            number, player = _player(line, text.rstrip())
            if players.setdefault(number, player) is not player:
                raise InvalidError(f"Line {line} repeats start number {number}. Keep one tournament in a file.")
        elif text.startswith(("012", "042", "132")):
            facts[text[:3]] = text.rstrip()
    table = Table(Reading("TRF", source.encoding), _HEADER, iter(()))
    table.batches = batched(_rows(players, facts, table))
    return table


def _cells(text: str) -> list[str]:
    return [text[at : at + 10].ljust(10) for at in range(91, len(text), 10)]


def _player(line: int, text: str) -> tuple[int, _Player]:
    number, fide_id = text[4:8].strip(), text[57:68].strip().lstrip("0")
    cells = [_ROUND.fullmatch(cell.lower()) for cell in _cells(text)]
    if not number.isdecimal() or not all(cells):
        raise InvalidError(f"Line {line} does not keep to the columns of a TRF player. Export the file again.")
    games = {
        round_: _Game(int(cell[1].replace(" ", "") or 0), cell[2].replace(" ", "-"), cell[3])
        for round_, cell in enumerate(cells, 1)
        if cell and cell[0].strip()
    }
    return int(number), _Player(line, text[14:47].strip(), fide_id if fide_id.isdecimal() else "", games)


def _dates(facts: dict[str, str]) -> dict[int, str]:
    """Each round's date. The standard is yy/mm/dd, which the year of the first day bears out."""
    dates = [cell.strip() for cell in _cells(facts.get("132", ""))]
    year = re.search(r"(\d\d)(\d\d)", facts.get("042", "")[4:])
    if dates and (not year or dates[0].startswith(year[2])):
        century = year[1] if year else "20"
        dates = [century + date if re.fullmatch(r"\d\d\D\d\d\D\d\d", date) else date for date in dates]
    return dict(enumerate(dates, 1))


def _unplayed(game: _Game, other: _Game | None) -> str | None:
    if not game.opponent:
        return "bye"
    results = {game.result, other.result if other else game.result}
    if results <= {"+", "-"} or (other and results == {"0"}):
        return "forfeit"
    return "not rated" if results <= {"w", "d", "l"} else "no result" if results == {" "} else None


def _rows(players: dict[int, _Player], facts: dict[str, str], table: Table) -> Iterator[tuple[int, Row]]:
    dates, event = _dates(facts), facts.get("012", "")[4:]
    names = Counter(fold(player.name) for player in players.values())
    for round_, number in sorted((round_, n) for n, player in players.items() for round_ in player.games):
        player = players[number]
        game = player.games[round_]
        opponent = players.get(game.opponent)
        other = opponent.games.get(round_) if opponent else None
        if other and other.opponent != number:
            other = None
        if other and game.opponent < number:
            continue  # it was met on the opponent's line
        if reason := _unplayed(game, other):
            table.skipped[reason] += 1
        elif (
            not opponent
            or game.result not in _SCORES
            or other != (number, _OPPOSITE[game.colour], _OPPOSITE[game.result])
        ):
            message = f"Round {round_} does not agree with the line of start number {game.opponent}."
            table.invalid.append(Problem(player.line, message))
        elif unclear := [one for one in (player, opponent) if names[fold(one.name)] > 1 and not one.fide_id]:
            message = f"Round {round_}: several players are called {unclear[0].name!r}. Add the FIDE id."
            table.invalid.append(Problem(unclear[0].line, message))
        else:
            white, black = (opponent, player) if game.colour == "b" else (player, opponent)
            people = [white.name, white.fide_id, black.name, black.fide_id]
            score, neutral = _SCORES[white.games[round_].result], str(game.colour == "-")
            yield white.line, [dates.get(round_, ""), *people, score, event, str(round_), neutral]
