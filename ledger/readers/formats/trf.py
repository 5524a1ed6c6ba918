"""FIDE's tournament report file: a line for each player, with a cell for each round."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date
from typing import NamedTuple

from ... import times
from ...errors import InvalidError
from ...spelling import fold
from ..language import dates
from ..sheet import Interpretation, Problem
from .source import Source
from .table import ENTRANTS, Grid, Row, batched

_COLUMNS = {
    "time": ["date"],
    "a": ["white", "white_id"],
    "b": ["black", "black_id"],
    "result": ["result"],
    "tournament": ["event"],
    "round": ["round"],
    "neutral": ["neutral"],
}
_UNDATED = "rounds without dates"
_ROUND = re.compile(r"([ \d]{4}) ([wb -]) ([-+=01wdlhfuz?* ])  ")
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
    rating: str
    games: dict[int, _Game]  # by round


def _parsed(source: Source) -> tuple[dict[int, _Player], dict[str, str]]:
    """The players by start number, and the lines about the tournament by their code."""
    players: dict[int, _Player] = {}
    facts: dict[str, str] = {}
    for line, text in enumerate(source.lines(), 1):
        if text.startswith("001"):
            number, player = _player(line, text.rstrip())
            if players.setdefault(number, player) is not player:
                raise InvalidError(f"Line {line} repeats start number {number}. Keep one tournament in a file.")
        elif text.startswith(("012", "042", "052", "132")):
            facts[text[:3]] = text.rstrip()
    return players, facts


def entrants(source: Source) -> Grid:
    """Each player, with the rating that they entered with."""
    players, facts = _parsed(source)
    year, first_day = times.to_datetime(source.options.now).year, facts.get("042", "")[4:].strip()
    first_round = _round_dates(facts.get("132", ""), first_day, year).get(1) or first_day
    day = min(map(date.isoformat, dates.readings(first_round, year).values()), default="")
    rows = ((each.line, [each.fide_id, each.name, each.rating, day]) for each in players.values())
    return Grid(Interpretation("TRF", source.encoding), batched(rows), list(ENTRANTS))


def read(source: Source, conventions: Mapping[str, str]) -> Grid:
    players, facts = _parsed(source)
    header = [name for names in _COLUMNS.values() for name in names]
    table = Grid(Interpretation("TRF", source.encoding), iter(()), header, columns=_COLUMNS)
    year = times.to_datetime(source.options.now).year
    first_day, last_day = (facts.get(code, "")[4:].strip() for code in ("042", "052"))
    rounds = _round_dates(facts.get("132", ""), first_day, year)
    if not any(rounds.values()) and dates.readings(first_day, year):
        if source.options.at is not None or _UNDATED in conventions:
            table.conventions[_UNDATED] = "the time given"
        else:
            rounds = dict.fromkeys((round_ for player in players.values() for round_ in player.games), first_day)
            table.tournament_days = first_day, last_day
            table.reading.notes.append("The rounds have no dates, so every game has the tournament's first day.")
    table.batches = batched(_rows(players, rounds, facts.get("012", "")[4:], table))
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
    name, rating = text[14:47].strip(), text[48:52].strip()
    return int(number), _Player(line, name, fide_id if fide_id.isdecimal() else "", rating, games)


def _round_dates(line: str, first_day: str, year: int) -> dict[int, str]:
    """Each round's date. The standard is yy/mm/dd, but the order that keeps nearest to the first day is taken."""
    texts = dict(enumerate((cell.strip() for cell in _cells(line)), 1))
    readings = {round_: dates.readings(text, year) for round_, text in texts.items() if text}
    starts = [day.toordinal() for day in dates.readings(first_day, year).values()]
    orders = [order for order in ("ymd", "dmy", "mdy") if all(order in found for found in readings.values())]

    def distance(order: str) -> int:
        days = [found[order].toordinal() for found in readings.values()]
        return min((max(abs(day - start) for day in days) for start in starts), default=0)

    if not readings or not orders or (not starts and orders[0] != "ymd"):
        return texts
    order = min(orders, key=distance)
    return {round_: date.isoformat(found[order]) for round_, found in readings.items()}


def _unplayed(game: _Game, other: _Game | None) -> str | None:
    if not game.opponent:
        return "bye"
    results = {game.result, other.result if other else game.result}
    if results <= {"+", "-"} or (other and results == {"0"}):
        return "forfeit"
    return "not rated" if results <= {"w", "d", "l"} else "no result" if results <= set(" ?*") else None


def _rows(players: dict[int, _Player], rounds: dict[int, str], event: str, table: Grid) -> Iterator[tuple[int, Row]]:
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
            table.left_out.append(Problem(player.line, reason))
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
            yield white.line, [rounds.get(round_, ""), *people, score, event, str(round_), neutral]
