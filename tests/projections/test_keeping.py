"""Tampering, copies and erasure."""

import hashlib
import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import everything
import pytest
from rating_ledger.ledger import connection, watch
from rating_ledger.ledger.events import DECISIONS
from rating_ledger.projections import ConflictError, InvalidError, RatingLedger, StorageError, upkeep


@pytest.fixture
def path(tmp_path):
    everything.build(tmp_path / "club.db", tmp_path)
    return tmp_path / "club.db"


def ask(path, method, *arguments, **keywords):
    with RatingLedger.open(path) as ledger:
        return getattr(ledger, method)(*arguments, **keywords)


def tamper(path, script):
    with closing(sqlite3.connect(path)) as db:
        for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            db.execute(f"DROP TRIGGER {name}")
        db.executescript(script)


def hashes(rows):
    """The chain as docs/format.md specifies it."""
    link = bytes(32)
    for row in rows:
        fields = [row[name] for name in ("number", "txn", "recorded", "actor", "type")] + [
            row["digests"] or "",
            row["payload"],
        ]
        link = hashlib.sha256(link + "\n".join(map(str, fields)).encode()).digest()
        yield link


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE events SET payload = '{}'",
        "DELETE FROM events",
        "UPDATE texts SET text = 'x'",
        "INSERT OR REPLACE INTO events SELECT * FROM events WHERE number = 3",
    ],
)
def test_the_tables_refuse_accidents(path, statement):
    with closing(sqlite3.connect(path)) as db, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        db.execute(statement)


@pytest.mark.parametrize(
    ("script", "event", "problem"),
    [
        ("UPDATE events SET payload = replace(payload, '1700', '1900') WHERE number = 4", 4, "does not match its hash"),
        ("UPDATE events SET recorded = recorded - 1 WHERE number = 9", 9, "does not match its hash"),
        ("UPDATE events SET recorded = recorded || 'x' WHERE number = 9", 9, "does not match its hash"),
        ("UPDATE events SET txn = txn + 0.5 WHERE number = 9", 9, "does not match its hash"),
        ("UPDATE events SET payload = payload || char(0) || 'x' WHERE number = 9", 9, "does not match its hash"),
        ("UPDATE events SET actor = 3 WHERE number = 9", 9, "does not match its hash"),
        ("UPDATE events SET payload = 'not JSON' WHERE number = 2", 2, "does not match its hash"),
        ("DELETE FROM events WHERE number = 9", 9, "is missing"),
        ("DELETE FROM events WHERE number = 1", 1, "is missing"),
        (
            "UPDATE events SET number = -number WHERE number IN (9, 10);"
            "UPDATE events SET number = 19 + number WHERE number < 0",
            9,
            "moved",
        ),
        ("UPDATE texts SET text = 'eve' WHERE text = 'ann'", 3, "'key' of event 3 was changed"),
        ("DELETE FROM texts WHERE text = 'ann'", 3, "'key' of event 3 is missing"),
        ("INSERT INTO texts VALUES (4, 'reason', x'00', 'planted')", 4, "which has none"),
        ("UPDATE players SET key = 'eve' WHERE key = 'ann'", None, "index of players"),
        ("UPDATE spellings SET player = 2 WHERE form = 'ann'", None, "index of names"),
        ("UPDATE match_ids SET event = event + 1 WHERE id = 's1'", None, "index of match ids"),
        ("DELETE FROM cache_parts WHERE kind = 'matches'", None, "packed matches"),
        ("DELETE FROM cache_parts WHERE kind = 'seeds'", None, "packed seeds"),
        ("DELETE FROM cache_parts WHERE kind LIKE 'closes%'", None, "packed closes"),
    ],
)
def test_verify_names_the_first_thing_wrong(path, script, event, problem):
    assert ask(path, "verify").ok
    tamper(path, script)
    found = ask(path, "verify")
    assert (found.ok, found.event) == (False, event)
    assert problem in found.problem


@pytest.mark.parametrize(
    ("index", "held"),
    [
        ("decisions", "events (number) WHERE type = 'void'"),
        ("decisions", "events (number)"),
        ("decisions_by_type", f"events (type, payload, number) WHERE {DECISIONS}"),
        ("actors", "texts (text) WHERE field = 'name'"),
    ],
)
def test_verify_finds_an_index_that_holds_other_rows_than_it_claims(path, index, held):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        (claimed,) = db.execute("SELECT sql FROM sqlite_master WHERE name = ?", (index,)).fetchone()
        db.executescript(f"DROP INDEX {index}; CREATE INDEX {index} ON {held}; PRAGMA writable_schema = ON")
        db.execute("UPDATE sqlite_master SET sql = ? WHERE name = ?", (claimed, index))
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() != ("ok",)
        assert connection.first_damage(db)


def test_a_second_process_finds_the_same_faults(path, monkeypatch):
    monkeypatch.setattr(upkeep, "WORTH_A_PROCESS", 1)
    assert ask(path, "verify", parallel=True).ok
    tamper(path, "UPDATE players SET key = 'eve' WHERE key = 'ann'")
    assert "index of players" in ask(path, "verify", parallel=True).problem
    tamper(path, "UPDATE events SET payload = 'not JSON' WHERE number = 2")
    assert "Event 2 does not match its hash" in ask(path, "verify", parallel=True).problem


def test_any_altered_cache_is_caught_and_rebuild_mends_it(path):
    expected = ask(path, "leaderboard").players
    with closing(sqlite3.connect(path)) as db:
        count = db.execute("SELECT count(*) FROM cache_blobs").fetchone()[0]
    ask(path, "rebuild")
    for part in range(1, count):
        with closing(sqlite3.connect(path)) as db, db, db.blobopen("cache_blobs", "data", part) as blob:
            blob[6] ^= 0x04
        assert not ask(path, "verify").ok
        ask(path, "rebuild")
    assert ask(path, "verify").ok
    assert ask(path, "leaderboard").players == expected


def test_a_question_that_was_refused_for_damage_is_refused_again(path):
    with RatingLedger.open(path) as club:
        club.record(["ann", "bo"], pool="blitz", at="2026-03-05")
        club.seed("newcomer", 1600)
    tamper(path, "UPDATE cache_parts SET data_sum = 1 WHERE kind = 'seeds'; UPDATE cache_state SET token = 1")
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT max(number) - through FROM events, cache_state").fetchone()[0] > 1
    with RatingLedger.open(path) as club:
        for _ in range(2):
            with pytest.raises(StorageError, match="cache"):
                club.rating("ann", pool="blitz")


def test_a_question_that_meets_a_damaged_list_names_its_event(new):
    club = new()
    club.record(["ann", "bo"], at="2026-01-05")
    rows = club.publish(as_of="2026-01-31").event - 1
    tamper(club.path, "UPDATE events SET payload = substr(payload, 2) WHERE type = 'list'")
    with pytest.raises(StorageError, match=f"Event {rows} does not match its hash"):
        ask(club.path, "leaderboard", published="2026-01-31")


def test_dropped_caches_come_back_when_the_ledger_is_opened(path):
    expected = ask(path, "leaderboard").players
    tamper(path, "DROP TABLE cache_blobs; DROP TABLE players")
    assert ask(path, "leaderboard").players == expected


def test_only_a_checkpoint_catches_a_cut_off_tail(path):
    with RatingLedger.open(path) as club:
        last = club.record(["ann", "cy"], at="2026-03-31").event
        mark = club.checkpoint().checkpoint
    tamper(
        path,
        f"DELETE FROM texts WHERE event = {last}; DELETE FROM events WHERE number = {last}; DROP TABLE cache_state",
    )
    assert ask(path, "verify").ok
    found = ask(path, "verify", mark)
    assert (found.event, "cut off" in found.problem) == (last, True)


def test_only_a_checkpoint_catches_a_rehashed_history(path):
    mark = ask(path, "checkpoint").checkpoint
    tamper(
        path, "UPDATE events SET payload = replace(payload, '1700', '1900') WHERE number = 4; DROP TABLE cache_state"
    )
    with closing(sqlite3.connect(path)) as db, db:
        db.row_factory = sqlite3.Row
        for number, link in enumerate(hashes(db.execute("SELECT * FROM events").fetchall()), 1):
            db.execute("UPDATE events SET hash = ? WHERE number = ?", (link, number))
    assert ask(path, "verify").ok
    assert "rewritten" in ask(path, "verify", mark).problem


def test_a_checkpoint_holds_as_the_ledger_grows_but_not_for_another(path, new):
    mark = ask(path, "checkpoint").checkpoint
    ask(path, "record", ["ann", "cy"])
    assert ask(path, "verify", f"As agreed:\n{mark[:50]}\n{mark[50:]}.").ok
    assert "another" in new().verify(mark).problem


def test_an_export_can_be_checked_without_the_product_and_restores_the_same(path, tmp_path):
    ask(path, "export", export := tmp_path / "club.jsonl")
    header, *rows = map(json.loads, export.read_bytes().splitlines())
    assert [link.hex() for link in hashes(rows)] == [row["hash"] for row in rows]
    assert header["checkpoint"].endswith(f":{len(rows)}:{rows[-1]['hash']}")
    texts = [(json.loads(row["digests"])[field], text) for row in rows for field, text in row.get("texts", {}).items()]
    assert len(texts) > 10
    for digest, text in texts:
        assert hashlib.sha256(bytes.fromhex(text["salt"]) + text["text"].encode()).hexdigest() == digest
    with RatingLedger.restore(tmp_path / "again.db", export) as again:
        assert again.verify(header["checkpoint"]).checkpoint == ask(path, "checkpoint").checkpoint
        assert again.leaderboard() == ask(path, "leaderboard")
        assert again.log(all=True).events[-50:] == ask(path, "log").events


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: lines[:-1], "cut off"),
        (lambda lines: lines[:5] + lines[6:], "line 6"),
        (lambda lines: lines[1:], "does not begin"),
        (lambda lines: [line.replace(":1700.0", ":1900.0") for line in lines], "Event 4"),
        (lambda lines: [*lines[:-1], lines[-1][:40]], "line"),
        (lambda lines: [line.replace('"ann"', '"eve"') for line in lines], "was changed"),
        (lambda lines: lines[:1], "not whole"),
    ],
)
def test_a_damaged_export_restores_nothing(path, tmp_path, damage, message):
    ask(path, "export", export := tmp_path / "club.jsonl")
    export.write_text("\n".join(damage(export.read_text("utf-8").splitlines())), "utf-8")
    before = set(tmp_path.iterdir())
    with pytest.raises(InvalidError, match=message):
        RatingLedger.restore(tmp_path / "again.db", export)
    assert set(tmp_path.iterdir()) == before


def test_nothing_overwrites_a_ledger(path, new, tmp_path):
    other, content = new(), path.read_bytes()
    other.export(export := tmp_path / "other.jsonl")
    for attempt in (other.export, other.backup, RatingLedger.create, lambda p: RatingLedger.restore(p, export)):
        with pytest.raises(ConflictError, match="already exists"):
            attempt(path)
    assert path.read_bytes() == content


def test_a_backup_holds_what_was_committed_while_another_write_is_open(path, tmp_path):
    with RatingLedger.open(path) as writer:
        writer.record(["ann", "cy"])
        mark = writer.checkpoint().checkpoint
        with writer.batch():
            writer.record(["cy", "ann"])
            ask(path, "backup", tmp_path / "copy.db")
    assert ask(tmp_path / "copy.db", "verify").checkpoint == mark


def test_a_foreign_or_newer_file_is_refused_untouched(path, tmp_path):
    with closing(sqlite3.connect(other := tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE events (x)")
    (text := tmp_path / "results.csv").write_text("date,winner,loser\n" * 100)
    (empty := tmp_path / "empty.db").touch()
    tamper(path, "PRAGMA user_version = 99")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for file, message in (
        (other, "not a rating"),
        (text, "not a rating"),
        (empty, "not a rating"),
        (path, "Upgrade"),
        (tmp_path / "no.db", "no ledger"),
    ):
        with pytest.raises(StorageError, match=message):
            RatingLedger.open(file)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_what_cannot_share_a_commit_is_refused_in_a_batch(new, tmp_path):
    club = new()
    with club.batch():
        club.record(["ann", "bo"])
        for job in (
            lambda: club.erase("ann"),
            lambda: club.backup(tmp_path / "copy"),
            lambda: club.export(tmp_path / "copy"),
        ):
            with pytest.raises(InvalidError, match="batch"):
                job()


def test_the_log_of_a_deleted_ledger_is_never_applied_to_a_new_one(tmp_path):
    (tmp_path / "club.db-wal").write_bytes(b"frames")
    with pytest.raises(ConflictError, match="earlier ledger"):
        RatingLedger.create(tmp_path / "club.db")


@pytest.mark.parametrize("left_behind", ["", "-shm"])
def test_what_is_acknowledged_is_in_the_file_that_the_path_names(new, tmp_path, left_behind):
    game = new(mode="live")
    game.record(["ann", "bo"])
    game.export(tmp_path / "game.jsonl")
    for suffix in {"", "-wal", "-shm"} - {left_behind or None}:
        Path(f"{game.path}{suffix}").unlink()
    with pytest.raises(StorageError, match="no ledger"):
        game.record(["ann", "bo"])
    RatingLedger.restore(game.path, tmp_path / "game.jsonl").close()
    game.record(["ann", "bo"])
    assert ask(game.path, "rating", "ann").matches == 2
    game.close()
    assert (ask(game.path, "rating", "ann").matches, ask(game.path, "verify").ok) == (2, True)


@pytest.mark.parametrize("swapped", ["the file", "its log"])
def test_a_file_and_a_log_that_no_longer_belong_together_are_refused(new, tmp_path, swapped):
    game = new()
    game.backup(tmp_path / "copy.db")
    game.record(["ann", "bo"])
    (tmp_path / "copy.db").replace(game.path) if swapped == "the file" else Path(f"{game.path}-wal").unlink()
    with pytest.raises(StorageError, match="replaced while in use"):
        game.record(["ann", "bo"])


def test_a_file_that_goes_during_a_write_is_not_acknowledged(new):
    game = new()
    with pytest.raises(StorageError, match="deleted or replaced"), game.batch():
        game.record(["ann", "bo"])
        game.path.unlink()


def test_a_ledger_is_never_a_file_called_memory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InvalidError, match="always a file"):
        RatingLedger.create(":memory:")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("lines", [0, 3])
def test_an_endless_line_is_no_export(path, tmp_path, lines):
    ask(path, "export", export := tmp_path / "club.jsonl")
    export.write_bytes(b"".join(export.read_bytes().splitlines(keepends=True)[:lines]))
    with export.open("ab") as file:
        file.truncate(20 * 2**30)  # takes no room on the disk
    with pytest.raises(InvalidError, match=f"line {lines + 1} is longer"):
        RatingLedger.restore(tmp_path / "again.db", export)


def test_a_file_that_goes_is_noticed_after_its_folder_has_long_been_still(new, monkeypatch):
    monkeypatch.setattr(watch, "_COARSEST_CLOCK", 10**7)
    game = new()
    game.record(["ann", "bo"])
    time.sleep(0.05)
    game.record(["ann", "bo"])
    Path(f"{game.path}-wal").unlink()
    with pytest.raises(StorageError, match="replaced while in use"):
        game.record(["ann", "bo"])
