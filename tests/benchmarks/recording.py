"""One durable `record` in Python, beside another installation and the eventsourcing library.

    python tests/benchmarks/recording.py OTHER_PYTHON [FOLDER]

OTHER_PYTHON is the interpreter of another installation, such as the last release. Each makes its own ledger in FOLDER,
and they take short turns, because a disk's speed drifts. Every call has an id and is its own commit.
"""

import random
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

PLAYERS = 2_000
CALLS = 500  # in a turn
TURNS = 16


def recorder(path, mode):
    """A function that records one more duel. It uses only what every release has."""
    from rating_ledger.projections import RatingLedger

    ledger, chance = RatingLedger.create(path, mode=mode), random.Random(1)
    players = [f"player-{number}" for number in range(PLAYERS)]
    with ledger.batch():
        for pair in zip(players[::2], players[1::2], strict=True):
            ledger.record(pair)
    return lambda number: ledger.record(chance.sample(players, 2), id=f"match-{number}")


def saver(path):
    from peers import EventSourcing, Played

    app = EventSourcing(path).app
    return lambda number: app.save(Played(f"player-{number}", "player-0", 1.0))


def take_turns(path, kind):
    """In a process of its own: for each line of input, print a turn's seconds and processor seconds."""
    call = saver(path) if kind == "eventsourcing" else recorder(path, kind)
    for turn, _ in enumerate(sys.stdin):
        start, processor = time.perf_counter(), time.process_time()
        for number in range(turn * CALLS, (turn + 1) * CALLS):
            call(number)
        print(time.perf_counter() - start, time.process_time() - processor, flush=True)


def measure(runners, folder):
    """For each runner, the seconds and the processor seconds of one call in each turn."""
    with ExitStack() as stack:
        processes = {}
        for name, (python, kind) in runners.items():
            command = [python, __file__, "--turns", Path(folder, f"{kind}-{len(processes)}.db"), kind]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            processes[name] = stack.enter_context(process)

        def turn(process):
            print(file=process.stdin, flush=True)
            return [float(seconds) / CALLS for seconds in process.stdout.readline().split()]

        turns = [{name: turn(process) for name, process in processes.items()} for _ in range(TURNS + 1)]
    return {name: [each[name] for each in turns[1:]] for name in runners}


def main(other, folder=None):
    from tabulate import tabulate

    rows = []
    for mode in ("live", "period"):
        runners = {
            "this installation": (sys.executable, mode),
            "the other": (other, mode),
            "eventsourcing": (sys.executable, "eventsourcing"),
        }
        with tempfile.TemporaryDirectory(dir=folder) as own:
            turns = measure(runners, own)
        for name, times in turns.items():
            seconds, processor = zip(*times, strict=True)
            ratio = median(theirs[0] / ours for theirs, ours in zip(turns["the other"], seconds, strict=True))
            rows.append([mode, name, 1 / median(seconds), 1e6 * median(processor), ratio])
    headers = ["mode", "", "a second", "processor time, µs", "× the other"]
    print(tabulate(rows, headers, "github", floatfmt=["", "", ",.0f", ".0f", ".2f"]))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--turns"]:
        take_turns(*sys.argv[2:])
    elif 2 <= len(sys.argv) <= 3:
        main(*sys.argv[1:])
    else:
        sys.exit(__doc__)
