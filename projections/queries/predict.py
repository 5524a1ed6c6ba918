"""Each side's chances, and the points at stake."""

from collections.abc import Sequence
from itertools import islice
from typing import TypeVar

from ...ledger.entries import MatchEntry
from ..answers.matching import PredictedSide, Prediction, Stakes
from ..core import forecast
from ..transaction import Reading
from .groups import groups_of
from .question import Scope, ask
from .upcoming import BeforeMatch, entrants_of

Item = TypeVar("Item")


def predict(tx: Reading, entry: MatchEntry, scope: Scope, *, newcomers: bool) -> Prediction:
    question, sizes = ask(tx, scope), [len(side.players) for side in entry.sides]
    entrants = entrants_of(question, [key for side in entry.sides for key in side.players], newcomers=newcomers)
    before = BeforeMatch(question)
    rules, context = before.rules, before.context(entrants)
    if rules.margin_scale:
        context.notes.append("The stakes are for a result without scores. A narrow win earns less.")
    entering = before.entering(entrants.numbers)
    rated = [number for number, player in zip(entrants.numbers, entering, strict=True) if player.matches]
    if len(set(groups_of(question, rated))) > 1:
        context.notes.append("No chain of matches links these players, so their ratings cannot be compared.")
    odds = forecast.odds(_split(entering, sizes), rules, entry.favoured)
    table, setup = before.excerpt(entrants.numbers)
    on_previews = None
    if table.players["pending"].any():
        previews = [table.preview(setup, seat, before.at) for seat in range(sum(sizes))]
        on_previews = forecast.odds(_split(previews, sizes), rules, entry.favoured).expected
    stakes = forecast.stakes(table, setup, sizes, entry.favoured, before.at)
    players = [
        Stakes(win=stake.win, draw=stake.draw if len(sizes) == 2 else None, loss=stake.loss, **vars(entrant))
        for entrant, stake in zip(before.described(entrants.numbers, entrants.names), stakes, strict=True)
    ]
    sides = [
        PredictedSide(
            players=members,
            advantage=side == entry.favoured,
            expected=odds.expected[side],
            preview=on_previews[side] if on_previews else None,
        )
        for side, members in enumerate(_split(players, sizes))
    ]
    return Prediction(sides=sides, quality=odds.quality, **vars(context))


def _split(items: list[Item], sizes: Sequence[int]) -> list[list[Item]]:
    rest = iter(items)
    return [list(islice(rest, size)) for size in sizes]
