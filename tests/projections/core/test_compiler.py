"""Stored compiled code only saves time, so no trouble with it may stop the work."""

import os
import subprocess
import sys

import pytest

# The kernel takes seconds to compile, so a stand-in that only leaves a mark goes through the same cache.
SCRIPT = """
import resource, signal, sys
from rating_ledger.projections.core import Setup, Table, compiler, engine, kernel, rules

def play(run, rules, matches, through, extras):
    run.players[0].wins = through

play.__module__, kernel.play = kernel.__name__, play
if sys.argv[1] == "full":
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
engine.warm()
table = Table()
table.reserve(1)
table.play(Setup(rules()), None, 7)
print(table.players["wins"][0], sum(compiler._dispatcher(stored=True).stats.cache_hits.values()))
"""
COMPILED, LOADED = "7 0", "7 1"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files as POSIX does")


def run(folder, disk="roomy"):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    return subprocess.check_output([sys.executable, "-c", SCRIPT, disk], env=environment, text=True).strip()


def test_a_full_disk_and_emptied_files_are_survived_and_mended(tmp_path):
    assert run(tmp_path, "full") == COMPILED
    assert not list(tmp_path.rglob("*.nb?"))
    assert run(tmp_path) == COMPILED
    for kind, disk in [("*.nbc", "roomy"), ("*.nbi", "full"), ("*.nbi", "roomy")]:
        (file,) = tmp_path.rglob(kind)
        file.write_bytes(b"")
        assert run(tmp_path, disk) == COMPILED
    assert run(tmp_path) == LOADED
