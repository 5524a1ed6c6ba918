"""After any mix of entries, corrections and undos, the ledger is one that was right from the start."""

import os
import random
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import datetime

import pytest
from histories import FIRST, agree, figures, moment, record
from pytest import approx
from simulated import LAST, POOLS, WHY, Simulation


@pytest.mark.parametrize("seed", range(int(os.environ.get("FIRST_SEED", 0)), int(os.environ.get("SEEDS", 24))))
def test_any_mix_of_writes(new, tiny_caches, tmp_path, seed):
    run = Simulation(new, random.Random(seed), tmp_path)
    for _ in range(45):
        run.act()
        run.check()
    run.check_the_past()
    assert run.ledger.verify().problem is None
    for pool in POOLS:
        run.ledger.close_periods(LAST, pool=pool)
        history = run.books().history(pool, LAST)
        agree(run.ledger.leaderboard(pool=pool, as_of=LAST), history, LAST, run.books().unlisted(pool))
        earlier = run.chance.choice(sorted(run.past))
        for moved in run.ledger.diff(pool=pool, from_known=earlier, as_of=LAST).players:
            assert moved.cause is not None and moved.cause > earlier
    same_as_a_fresh_ledger(run, new)
    for pool in POOLS:
        same_in_sql(run, pool)
    run.close()


def same_in_sql(run, pool):
    """The seats that the view match_seats says count are those of the books."""
    books = run.books()
    with closing(sqlite3.connect(run.ledger.path)) as db:
        sql = """SELECT event, player, name, at, rank, score, games, advantage, weight, has_left, share FROM match_seats
            WHERE pool = ? AND status IN ('counted', 'amended')"""
        rows = db.execute(sql, (pool,)).fetchall()
    matches = {}
    for event, player, name, at, *rest in rows:
        assert name == books.shown_as(player) or player.startswith("erased")
        seat = "erased" if player.startswith("erased") else player, datetime.fromisoformat(at), *rest
        matches.setdefault(event, set()).add(seat)

    def seats(game):
        for i, side in enumerate(game.sides):
            result = game.ranks[i], game.scores and game.scores[i], game.games and game.games[i], game.home == i
            for name in side:
                parts = game.weight, name in game.left, game.shares.get(name, 1)
                yield "erased" if name in books.erased else name, game.at, *result, *parts

    expected = Counter(frozenset(seats(game)) for game in books.history(pool, LAST).games)
    assert Counter(map(frozenset, matches.values())) == expected


def same_as_a_fresh_ledger(run, new):
    books = run.books()
    history = books.history("main", LAST)
    fresh = new(**history.settings)
    with fresh.batch():
        for name, seed in history.seeds.items():
            fresh.seed(name, *seed)
        for name in set(books.who.values()) - history.seeds.keys():
            fresh.record([name, "nobody"], at=FIRST.replace(year=FIRST.year - 1), id=name)  # to make the name known
            fresh.void(name, **WHY)
        for game in history.games:
            record(fresh, game)
        fresh.close_periods(LAST)
        for start, changes in history.changes:
            changes and fresh.configure(start=start if start > FIRST.replace(year=2000) else "start", **changes)
        for at, name, what in history.steps:
            fresh.adjust(name, what, at=at, **WHY) if name else fresh.season(fraction=what[0], rd=what[1], at=at, **WHY)
        for name in books.unlisted("main"):
            fresh.hide(name, **WHY)
    fields = ("rating", "rd", "volatility", "matches", "wins", "draws", "peak", "rank")
    for as_of in (LAST, moment(run.chance)):
        ours, theirs = (
            {row["player"]: row for row in figures(each.leaderboard(as_of=as_of))} for each in (run.ledger, fresh)
        )
        assert ours.keys() == theirs.keys()
        for name, row in ours.items():
            assert [row[f] for f in fields] == approx([theirs[name][f] for f in fields], abs=1e-8)
