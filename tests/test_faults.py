"""Nothing acknowledged is lost and nothing is half applied. KILLS=100 runs that many of each kill."""

import gzip
import itertools
import os
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
import traceback
from contextlib import closing, suppress
from pathlib import Path

import everything
import pytest
from pydantic_core import PydanticSerializationError
from rating_ledger.projections import LedgerError, RatingLedger, StorageError

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="these fork processes and signal them"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]
KILLS = int(os.environ.get("KILLS", 4))


def child(work):
    if pid := os.fork():
        return pid
    try:
        work()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def wait(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def interrupted(work, after, action):
    """Run `work`, calling `action` at its `after`-th function call or return. Returns how many there were."""
    count = itertools.count()
    sys.setprofile(lambda *_: next(count) == after and action())
    try:
        work()
    finally:
        sys.setprofile(None)
    return next(count)


@pytest.fixture(scope="module")
def material(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("material"), random.Random(1)
    for name, months in (("old.csv", (1, 2, 3)), ("new.csv", (3, 4, 5))):
        days = (f"2026-{chance.choice(months):02}-{chance.randint(1, 28):02}" for _ in range(600))
        rows = (f"{name}{n},{day},p{chance.randrange(40)},q{chance.randrange(40)}\n" for n, day in enumerate(days))
        (folder / name).write_text("id,date,winner,loser\n" + "".join(rows))
    (folder / "members.csv").write_text("name,club\n" + "".join(f"p{n},club {n % 7}\n" for n in range(1500)))
    (folder / "edited.csv").write_text((folder / "old.csv").read_text().replace("2026-02", "2025-12"))
    with RatingLedger.create(folder / "base.db") as ledger:
        ledger.import_files(folder / "old.csv", tournament="Winter League")
        ledger.record(["p1", "p2"], at="2026-04-07")
        ledger.export(folder / "base.jsonl")
    return folder


def state(path):
    """What a ledger says, apart from hashes, which differ with the clock. Also checks that it is sound."""
    if not path.exists():
        return None
    with RatingLedger.open(path) as ledger:
        assert ledger.verify().problem is None
        return ledger.status().event, ledger.leaderboard(all=True).players


def on_ledger(action):
    def work(path, material):
        with RatingLedger.open(path) as ledger:
            action(ledger, material)

    return work


def create(path, material):
    with RatingLedger.creating(path) as ledger:
        ledger.import_files(material / "new.csv")


WRITES = {
    "import": on_ledger(lambda ledger, material: ledger.import_files(material / "new.csv")),
    "close": on_ledger(lambda ledger, _: ledger.close_periods("2026-09-30")),
    "correction": on_ledger(lambda ledger, _: ledger.amend("old.csv0", at="2025-11-03", reason="test")),
    "sync": on_ledger(
        lambda ledger, material: ledger.import_files(
            material / "edited.csv", source="old.csv", tournament="Winter League", sync=True
        )
    ),
    "members": on_ledger(lambda ledger, material: ledger.members(material / "members.csv")),
    "withdraw": on_ledger(lambda ledger, _: ledger.void(tournament="Winter League", reason="test")),
    "split": on_ledger(lambda ledger, _: ledger.split("p1", "other", start="2026-02-01", reason="test")),
    "publish": on_ledger(lambda ledger, _: ledger.publish(as_of="2026-09-30")),
    "dispute": on_ledger(lambda ledger, _: ledger.dispute("old.csv0", note="Wrong way round. " * 900)),
    "once": on_ledger(lambda ledger, _: ledger.once("k", "adjust", lambda: ledger.adjust("p1", 9, reason="test"))),
    "rebuild": on_ledger(lambda ledger, _: ledger.rebuild()),
    "erase": on_ledger(lambda ledger, _: ledger.erase("p1")),
    "restore": lambda path, material: RatingLedger.restore(path, material / "base.jsonl").close(),
    "create": create,
}


def fresh(name, material, folder):
    folder.mkdir()
    if name not in ("restore", "create"):
        shutil.copy(material / "base.db", folder / "club.db")
    return folder / "club.db"


def kill_somewhere(work, seed, calls, seconds):
    """Between two calls, or for odd seeds after some time, which may be inside SQLite. Half are near the end."""
    chance = random.Random(seed)
    share = chance.choice([chance.random(), 1 - chance.random() ** 3 / 5])
    if seed % 2:
        pid = child(work)
        time.sleep(share * seconds)
        os.kill(pid, signal.SIGKILL)
    else:
        pid = child(lambda: interrupted(work, int(share * calls), lambda: os.kill(os.getpid(), signal.SIGKILL)))
    return wait(pid)


def rehearse(work):
    """How many calls and seconds `work(run)` takes, once warm."""
    work("warm")
    start = time.perf_counter()
    assert wait(child(lambda: work("timed"))) == 0
    seconds = time.perf_counter() - start
    return interrupted(lambda: work("counted"), -1, None), seconds


@pytest.mark.parametrize("name", WRITES)
def test_a_killed_write_happened_wholly_or_not_at_all(material, tmp_path, name):
    paths = {run: fresh(name, material, tmp_path / str(run)) for run in ("warm", "timed", "counted", *range(KILLS))}
    before = state(paths["warm"])
    calls, seconds = rehearse(lambda run: WRITES[name](paths[run], material))
    after, statuses = state(paths["warm"]), set()
    for seed in range(KILLS):
        status = kill_somewhere(lambda seed=seed: WRITES[name](paths[seed], material), seed, calls, seconds)
        statuses.add(status)
        assert state(paths[seed]) in ([after] if status == 0 else [before, after])
    assert statuses - {0} == {-signal.SIGKILL}


def test_a_killed_migration_leaves_the_old_format_or_the_new(tmp_path):
    """The first write is part of it, as that appends the upgrade."""
    original = gzip.decompress((Path(__file__).with_name("formats") / "1.db.gz").read_bytes())

    def migrate(run):
        with RatingLedger.open(tmp_path / f"{run}.db") as ledger:
            ledger.record(["ann", "cy"], at="2026-03-03")

    for run in ("read", "warm", "timed", "counted", *range(2 * KILLS)):
        (tmp_path / f"{run}.db").write_bytes(original)
    calls, seconds = rehearse(migrate)
    before, after = state(tmp_path / "read.db"), state(tmp_path / "warm.db")
    for seed in range(2 * KILLS):
        kill_somewhere(lambda seed=seed: migrate(seed), seed, calls, seconds)
        with closing(sqlite3.connect(tmp_path / f"{seed}.db")) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            indexes = db.execute("SELECT name FROM sqlite_master WHERE name = 'decisions_by_type'").fetchall()
        assert (version, len(indexes)) in ((1, 0), (2, 1))
        assert state(tmp_path / f"{seed}.db") in (before, after)


@pytest.mark.parametrize("name", ["import", "correction", "rebuild"])
def test_after_ctrl_c_the_same_object_carries_on(material, tmp_path, name):
    def press():
        raise KeyboardInterrupt

    actions = {
        "import": lambda ledger: ledger.import_files(material / "new.csv"),
        "correction": lambda ledger: ledger.amend("old.csv0", at="2025-11-03", reason="test"),
        "rebuild": lambda ledger: ledger.rebuild(),
    }
    before = state(path := fresh(name, material, tmp_path / "whole"))
    with RatingLedger.open(path) as ledger:
        calls = interrupted(lambda: actions[name](ledger), -1, None)
    after = state(path)
    for seed in range(KILLS):
        with RatingLedger.open(path := fresh(name, material, tmp_path / str(seed))) as ledger:
            with suppress(KeyboardInterrupt, PydanticSerializationError):  # which may wrap it
                interrupted(
                    lambda ledger=ledger: actions[name](ledger), int(random.Random(seed).random() * calls), press
                )
            assert (ledger.status().event, ledger.leaderboard(all=True).players) == state(path) in (before, after)
            ledger.record(["p1", "p2"], at="2026-02-02")
        assert state(path)


@pytest.mark.parametrize("name", [name for name in WRITES if name not in ("erase", "rebuild")])
def test_a_full_disk_is_a_clear_refusal(material, tmp_path, name):
    import resource

    before = state(path := fresh(name, material, tmp_path / "full"))

    def work():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (33_000, 33_000))
        with pytest.raises(StorageError, match=r"disk|space"):
            WRITES[name](path, material)

    assert wait(child(work)) == 0
    assert state(path) == before
    assert [file.name for file in path.parent.iterdir()] == ["club.db"] * bool(before)


def test_a_killed_writer_has_lost_nothing_that_it_acknowledged(tmp_path):
    RatingLedger.create(path := tmp_path / "game.db", mode="live").close()
    acknowledged = tmp_path / "acknowledged"

    def work(run):
        with RatingLedger.open(path) as game, acknowledged.open("a", buffering=1) as file:
            for n in range(100_000):
                file.write(game.record([f"p{n % 7}", f"q{n % 5}"], id=f"{run}-{n}").id + "\n")

    for run in range(KILLS):
        pid = child(lambda run=run: work(run))
        time.sleep(0.2 + random.Random(run).random() / 10)
        os.kill(pid, signal.SIGKILL)
        wait(pid)
    with RatingLedger.open(path) as game:
        assert {match.id for match in game.matches(all=True).matches} >= set(acknowledged.read_text().split()) != set()
        assert game.verify().ok


def test_eight_writers_and_three_readers(tmp_path, tiny_caches):
    RatingLedger.create(path := tmp_path / "game.db", mode="live").close()

    def write(writer):
        for n in range(25):
            with RatingLedger.open(path) as game:
                game.record([f"p{writer}", f"q{n % 4}"], id=f"{writer}-{n}", at=f"2026-03-{n + 1:02}")
                game.record(["shared", "by all"], id=f"all-{n}", at="2026-03-10")

    def read():
        for _ in range(60):
            with RatingLedger.open(path) as game:
                rows = game.leaderboard().players
                assert sum(row.wins for row in rows) == sum(row.losses for row in rows)

    pids = [child(lambda writer=writer: write(writer)) for writer in range(8)] + [child(read) for _ in range(3)]
    assert [wait(pid) for pid in pids] == [0] * 11
    assert sum(row.wins for row in state(path)[1]) == 9 * 25


@pytest.mark.parametrize(("file_mode", "folder_mode"), [(0o444, 0o555), (0o444, 0o777), (0o666, 0o555)])
def test_a_read_only_ledger_answers_and_refuses_writes(material, file_mode, folder_mode):
    expected = state(material / "base.db")
    with tempfile.TemporaryDirectory() as name:
        path = Path(shutil.copy(material / "base.db", name))
        path.chmod(file_mode)
        path.parent.chmod(folder_mode)

        def work():
            if os.geteuid() == 0:  # whom permissions do not stop
                os.setuid(65534)
            assert state(path) == expected
            with RatingLedger.open(path) as ledger, pytest.raises(StorageError, match="read-only"):
                ledger.record(["p1", "p2"])

        assert wait(child(work)) == 0
        assert os.listdir(name) == ["base.db"]


def test_damage_anywhere_is_named_or_harmless(tmp_path):
    everything.build(original := tmp_path / "club.db", tmp_path)
    content, expected, chance, caught = original.read_bytes(), state(original), random.Random(1), 0
    used = [at for at in range(0, len(content), 16) if any(content[at : at + 16])]
    for run in range(20 * KILLS):
        at = chance.choice(used)
        damaged = content[:at] if run % 10 == 0 else content[:at] + chance.randbytes(4) + content[at + 4 :]
        (path := tmp_path / f"{run}.db").write_bytes(damaged)
        try:
            with RatingLedger.open(path) as ledger:
                sound = ledger.verify().ok
                answer = ledger.status().event, ledger.leaderboard(all=True).players
                ledger.log()
        except LedgerError:
            sound = False
        assert not sound or answer == expected
        caught += not sound
    assert caught > 10 * KILLS
