"""For random histories entered in random order, every answer is the plain model's."""

import random
from contextlib import nullcontext

import histories
import pytest
from histories import NAMES, agree, figures, moment, record
from model import History, calendar
from pytest import approx
from rating_ledger.projections import RatingLedger


def entered(new, chance):
    settings = histories.settings(chance)
    if settings["mode"] == "period" and chance.random() < 0.2:
        settings["period"] = "manual"
    history, ledger = History(settings), new(**settings)
    todo = [histories.game(chance) for _ in range(chance.choice([3, 25, 60]))]
    todo.sort(key=lambda game: game.at if chance.random() < 0.7 else moment(chance))
    todo[chance.randrange(len(todo)) : 0] = chance.sample(NAMES, 3)
    with ledger.batch() if chance.random() < 0.2 else nullcontext():
        for item in todo:
            if isinstance(item, str):
                history.seeds[item] = chance.uniform(900, 2300), chance.choice([None, 90]), chance.choice([None, 0.1])
                ledger.seed(item, *history.seeds[item])
            else:
                history.games.append(item)
                record(ledger, item)
            if settings["period"] == "manual" and chance.random() < 0.15:
                history.closes = sorted({*history.closes, (at := moment(chance))})
                ledger.close_periods(at)
    if settings["period"] != "manual":
        ledger.close_periods(through := moment(chance))
        played = [game.at for game in history.games]
        history.closes = calendar(settings, min(played), max(*played, through))
    return ledger, history


@pytest.mark.parametrize("seed", range(60))
def test_every_as_of_answer_is_the_models(new, tiny_caches, seed):
    chance = random.Random(seed)
    ledger, history = entered(new, chance)
    moments = [*(moment(chance) for _ in range(4)), *(moment(chance).date() for _ in range(4)), *history.closes[-2:]]
    boards = [ledger.leaderboard(as_of=as_of) for as_of in moments]
    for as_of, board in zip(moments, boards, strict=True):
        agree(board, history, as_of)
    agree(ledger.leaderboard(), history, max([*history.closes, *(game.at for game in history.games)]))
    assert ledger.verify().problem is None
    with RatingLedger.open(ledger.path) as other:
        assert [figures(other.leaderboard(as_of=as_of)) for as_of in moments] == list(map(figures, boards))
        other.rebuild()
    assert [figures(ledger.leaderboard(as_of=as_of)) for as_of in moments] == list(map(figures, boards))


@pytest.mark.parametrize("seed", range(100, 120))
def test_a_replay_is_the_model_with_other_settings(new, tiny_caches, seed):
    chance = random.Random(seed)
    ledger, history = entered(new, chance)
    changes, as_of = histories.tunable(chance) | {"algorithm": "glicko1"}, moment(chance)
    before = ledger.checkpoint()
    replay = ledger.replay(as_of=as_of, **changes)
    history.settings |= changes
    agree(replay, history, as_of)
    own = {row.player: row.rating for row in ledger.leaderboard(as_of=as_of).players if row.matches}
    assert {r.player: r.rating - r.change for r in replay.players if r.matches} == approx(own)
    assert ledger.checkpoint() == before


@pytest.mark.parametrize("seed", range(200, 210))
def test_the_order_of_sides_and_teammates_changes_nothing(new, seed):
    chance = random.Random(seed)
    settings = histories.settings(chance)
    listed, shuffled = new(**settings), new(**settings)
    for game in sorted((histories.game(chance) for _ in range(25)), key=lambda game: game.at):
        record(listed, game)
        order = chance.sample(range(len(game.sides)), len(game.sides))
        game.sides = [side[::-1] for side in game.sides]
        record(shuffled, game.with_sides(order))
    for ledger in (listed, shuffled):
        ledger.close_periods("2024-06-30")
    for row in listed.leaderboard().players:
        other = shuffled.rating(row.player)
        assert (other.rating, other.rd, other.rank) == approx((row.rating, row.rd, row.rank), abs=1e-9)
