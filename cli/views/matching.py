"""Predictions, proposed matches and suggested opponents."""

from collections.abc import Iterator
from typing import Any

from ...projections import words
from ...projections.answers.matching import Matchmaking, Opponents, Prediction
from ..output import figure, records, table, text
from ..wording import named, title


@text.register
def _(prediction: Prediction) -> Iterator[str]:
    yield f"{title('Prediction', prediction)}. Quality {prediction.quality:.2f}."
    yield ""
    outcomes = [">Win", ">Draw", ">Loss"] if len(prediction.sides) == 2 else [">First", "", ">Last"]
    rows: list[list[Any]] = []
    for number, side in enumerate(prediction.sides, 1):
        lead = [number, figure(side.expected, ".1%"), figure(side.preview, ".1%")]
        for player in side.players:
            stakes = (figure(points, "+.1f") for points in (player.win, player.draw, player.loss))
            shown = [named(player), figure(player.rating), figure(player.rd, ".0f"), *stakes]
            rows.append([*lead, *shown, "advantage" if side.advantage else None])
            lead = [None] * 3
    yield table([">Side", ">Expected", ">On previews", "Player", ">Rating", ">RD", *outcomes, ""], rows)


@text.register
def _(made: Matchmaking) -> Iterator[str]:
    yield f"{title(words.count(len(made.matches), 'match'), made)}."
    if made.matches:
        rows: list[list[Any]] = []
        for number, match in enumerate(made.matches, 1):
            lead = [number, f"{match.quality:.2f}", match.rematches or None]
            for side in match.sides:
                players = " + ".join(map(named, side.players))
                rows.append([*lead, figure(side.rating), figure(side.expected, ".1%"), players])
                lead = [None] * 3
        yield ""
        yield table([">Match", ">Quality", ">Rematches", ">Rating", ">Expected", "Side"], rows)
    if made.waiting:
        yield ""
        yield f"Waiting: {', '.join(map(named, made.waiting))}"


@text.register
def _(found: Opponents) -> Iterator[str]:
    yield f"{title(f'Opponents for {named(found)} ({found.rating:.1f})', found)}."
    yield ""
    rows = (
        [named(o), figure(o.rating), figure(o.rd, ".0f"), f"{o.quality:.2f}", figure(o.expected, ".1%")]
        for o in found.opponents
    )
    headers = ["Opponent", ">Rating", ">RD", ">Quality", ">Expected against them"]
    yield table(headers, rows) if found.opponents else "Nobody in this pool fits."


@records.register
def _(prediction: Prediction) -> Iterator[Any]:
    for number, side in enumerate(prediction.sides, 1):
        for player in side.players:
            yield {"side": number} | player.model_dump() | side.model_dump(exclude={"players"})


@records.register
def _(made: Matchmaking) -> Iterator[Any]:
    """A row for each player. Those left waiting have no match."""
    for number, match in enumerate(made.matches, 1):
        for place, side in enumerate(match.sides, 1):
            figures = {"expected": side.expected, "quality": match.quality, "rematches": match.rematches}
            yield from ({"match": number, "side": place} | p.model_dump() | figures for p in side.players)
    yield from ({"match": None, "side": None} | player.model_dump() for player in made.waiting)
