import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from rating_ledger.cli.main import cli
from rating_ledger.projections import RatingLedger

pytest.register_assert_rewrite("histories", "simulated")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture
def shared():
    """Gives the path of a file of public results, which are not ours to ship."""

    def find(name):
        if not (path := SHARED / "data" / name).exists():
            pytest.skip(f"the public results file ../shared/data/{name} is not here")
        return path

    return find


@pytest.fixture
def new(tmp_path):
    """Makes ledgers with the given settings, and closes them afterwards."""
    made = []

    def make(**settings):
        made.append(RatingLedger.create(tmp_path / f"ledger{len(made)}.db", **settings))
        return made[-1]

    yield make
    for ledger in made:
        ledger.close()


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in a scratch folder and checks its exit status. With --json, returns the parsed answer."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, status=0, input=None):
        result = CliRunner().invoke(cli, [str(a) for a in arguments], input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments and result.stdout else result

    return invoke


@pytest.fixture
def tiny_caches(monkeypatch):
    """Makes a history of a few dozen matches span many chunks, snapshots and flushes."""
    from rating_ledger.projections.cache import pool, projection, snapshots
    from rating_ledger.projections.history import positions

    monkeypatch.setattr(positions, "CHUNK_SEATS", 16)
    monkeypatch.setattr(snapshots, "_LEAST_SEATS", 20)
    monkeypatch.setattr(snapshots, "_SEATS_PER_PLAYER", 1)
    monkeypatch.setattr(projection, "MOST_TRAILING", 7)
    monkeypatch.setattr(projection, "SPILL_SEATS", 6)
    monkeypatch.setattr(projection, "BATCH", 5)
    monkeypatch.setattr(pool, "MOST_TRAILING_SEATS", 12)
