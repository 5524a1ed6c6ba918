"""`record_entries` gives the answers and the ledger that recording one match after another gives."""

import random
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from rating_ledger.ledger.entries import MatchEntry
from rating_ledger.projections import LedgerError, RatingLedger

START = datetime(2026, 3, 2, tzinfo=UTC)
PLAYERS = [f"p{number}" for number in range(40)]


def some_entry(chance, number):
    """Mostly a duel that is on time, and now and then anything else that a game may send."""

    def rarely():
        return chance.random() < 0.05

    players = chance.sample(PLAYERS, chance.choice([2, 2, 2, 3, 4]))
    players[0] = f"new{number}" if rarely() else players[1] if rarely() else players[0]
    hours = number - (60 if rarely() else chance.choice([0, 0, 2]))
    return MatchEntry.of(
        [players[:2], players[2:]] if len(players) == 4 else players,
        id=None if rarely() else f"m{max(number - 1, 0) if rarely() else number}",
        at=START + timedelta(hours=hours),
        pool=chance.choice(["other", "unknown"]) if rarely() else "main",
        names={players[1]: chance.choice([players[1], "Ace"])} if rarely() else None,
        left=[chance.choice([players[1], "p0"])] if rarely() else [],
        shares={players[1]: chance.choice([0, 0.5])} if rarely() else {},
        tournament="Cup" if rarely() else None,
        metadata={"map": number} if rarely() else None,
    )


def alone(ledger, entry):
    try:
        return ledger.record_entry(entry)
    except LedgerError as refusal:
        return refusal


def told(outcome):
    return (
        (outcome.code, outcome.message) if isinstance(outcome, LedgerError) else (outcome.retry, outcome.model_dump())
    )


def events(ledger):
    with closing(sqlite3.connect(ledger.path)) as db:
        return db.execute("SELECT number, txn, type, payload, texts FROM event_log WHERE number > 1").fetchall()


@pytest.mark.parametrize("mode", ["live", "period"])
@pytest.mark.parametrize("seed", range(3))
def test_together_is_as_one_after_another(new, tiny_caches, mode, seed):
    chance = random.Random(seed)
    together, in_turn = ledgers = [new(mode=mode, period="day", max_batch=2) for _ in range(2)]
    for ledger in ledgers:
        ledger.add_pool("other", mode=mode)
        ledger.record(PLAYERS, at=START)
        ledger.record(["second", "p0"], at=START, pool="other")
        ledger.record(["cheat", "p0"], at=START)
        ledger.merge("second", "p1", reason="test")
        ledger.annul("p2", start=START + timedelta(hours=30), reason="test")
    with RatingLedger.open(together.path) as follower:
        for first in range(0, 120, 20):
            entries = [some_entry(chance, number) for number in range(first, first + 20)]
            entries.insert(10, entries[9])
            answers = together.record_entries(entries)
            assert list(map(told, answers)) == [told(alone(in_turn, entry)) for entry in entries]
            assert follower.leaderboard(all=True) == in_turn.leaderboard(all=True)
    assert events(together) == events(in_turn)
    assert together.verify().ok


def test_routine_matches_are_written_in_one_pass_and_each_can_be_retried(new):
    game, statements = new(mode="live"), []
    game.record(PLAYERS)
    entries = [MatchEntry.of(PLAYERS[at : at + 2], id=f"m{at}") for at in range(0, 40, 2)]
    game._file.store.conn.set_trace_callback(statements.append)
    answers = game.record_entries(entries)
    assert statements.count("SAVEPOINT entry") == statements.count("COMMIT") == 1
    assert [game.record_entry(entry).model_dump() for entry in entries] == [each.model_dump() for each in answers]


@pytest.mark.parametrize("mode", ["live", "period"])
def test_a_result_a_little_out_of_order_leaves_the_snapshots_as_they_are(new, mode):
    game, in_order, statements = new(mode=mode), new(mode=mode), []
    minutes = {("ann", "bo"): 1, ("cy", "di"): 9, ("bo", "ann"): 5, ("ann", "ed"): 7, ("di", "ann"): 10}
    for count, (sides, minute) in enumerate(minutes.items()):
        if count == 2:
            game.rebuild()  # which stores a snapshot at the ninth minute
            game._file.store.conn.set_trace_callback(statements.append)
        game.record(sides, at=START + timedelta(minutes=minute))
    assert not [sql for sql in statements if "UPDATE cache_state" in sql]
    for sides in sorted(minutes, key=minutes.get):
        in_order.record(sides, at=START + timedelta(minutes=minutes[sides]))
    with RatingLedger.open(game.path) as reader:
        assert reader.leaderboard().players == in_order.leaderboard().players
    assert game.verify().ok


@pytest.mark.parametrize("mode", ["live", "period"])
def test_a_stream_of_late_results_is_answered_as_a_new_process_would(new, mode):
    chance, running, reopened = random.Random(1), new(mode=mode, period="day"), new(mode=mode, period="day")
    for number in range(60):
        entry = MatchEntry.of(chance.sample(PLAYERS[:5], 2), at=START + timedelta(hours=number - chance.randrange(9)))
        with RatingLedger.open(reopened.path) as afresh:
            assert running.record_entry(entry) == afresh.record_entry(entry)
            if number == 30:
                for ledger in (running, afresh):
                    ledger.adjust("p0", 40, at=START, reason="test")
    assert running.verify().ok
