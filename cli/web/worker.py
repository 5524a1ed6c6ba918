"""A process that holds the ledger open and answers one lane's requests, until the server closes the pipe."""

import gc
import os
import pickle
import signal
import sys
from collections import defaultdict
from contextlib import suppress
from itertools import groupby
from typing import Any

from ...ledger.errors import LedgerError, StorageError
from ...projections.core import engine
from ...projections.facade import RatingLedger
from . import closing, pages, questions, writes
from .catalogue import SERVED
from .lanes import LENGTH, SLOW, WRITING, framed
from .replies import Job, Reply, problem

_ROUTES = {route.name: route for route in [*SERVED, closing.ENDS]}
_RECORDING = {route.name for route in writes.RECORDING}


def answer_all(ledger: RatingLedger, jobs: list[Job]) -> list[Reply]:
    """In order. Matches that came together share a commit, and ratings share a reading."""
    replies: list[Reply] = []
    for name, alike in groupby(jobs, lambda job: "record" if job[0] in _RECORDING else job[0]):
        if name == "record":
            replies += _record(ledger, list(alike))
        elif name == questions.RATING.name:
            replies += _ratings(ledger, list(alike))
        else:
            replies += [_answer(ledger, job) for job in alike]
    return replies


def _json(answer: Any) -> bytes:
    return answer.__pydantic_serializer__.to_json(answer)


def _answer(ledger: RatingLedger, job: Job) -> Reply:
    name, given, role = job
    route = _ROUTES[name]
    try:
        answer = route.run(ledger, route.parse(given), role)
        return 200, _json(answer) if route.gives else answer.encode()
    except Exception as error:
        return problem(error).reply if route.gives else pages.sorry(problem(error))


def _record(ledger: RatingLedger, jobs: list[Job]) -> list[Reply]:
    """No reply leaves here before the commit, and if that fails, none that counted on it does."""
    replies: list[Reply] = []
    try:
        with ledger.batch():
            for name, given, role in jobs:
                route = _ROUTES[name]
                try:
                    answer = route.run(ledger, route.parse(given), role)
                    replies.append((200 if answer.retry else 201, _json(answer)))
                except StorageError:
                    raise
                except LedgerError as error:
                    replies.append(problem(error).reply)
    except Exception as error:
        if len(jobs) == 1 or isinstance(error, StorageError):
            return [problem(error).reply] * len(jobs)
        return [reply for job in jobs for reply in _record(ledger, [job])]  # so that only the culprit fails
    return replies


def _ratings(ledger: RatingLedger, jobs: list[Job]) -> list[Reply]:
    if len(jobs) > 1:
        with suppress(Exception):  # each is then asked alone, and gets its own answer or refusal
            queries = [questions.RATING.parse(given) for _, given, _ in jobs]
            moments = [(query.pool, query.as_of, query.known_at, query.published) for query in queries]
            players: dict[Any, list[str]] = defaultdict(list)
            for moment, query in zip(moments, queries, strict=True):
                players[moment].append(query.player)
            found = {
                m: iter(ledger.ratings(keys, pool=m[0], as_of=m[1], known_at=m[2], published=m[3]))
                for m, keys in players.items()
            }
            return [(200, _json(next(found[moment]))) for moment in moments]
    return [_answer(ledger, job) for job in jobs]


def main(kind: str, path: str) -> None:
    # A terminal or service manager signals the whole group, and the server still has requests to finish.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    if kind == SLOW.name and hasattr(os, "nice"):
        os.nice(10)
    if kind == WRITING.name:
        engine.warm()  # takes seconds the first time ever, which must not be spent holding the write lock
    with RatingLedger.open(path) as ledger:
        gc.freeze()  # what was imported stays, so later collections need not walk it
        while header := requests.read(LENGTH.size):
            jobs = pickle.loads(requests.read(*LENGTH.unpack(header)))
            replies.write(framed(answer_all(ledger, jobs)))
            replies.flush()


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except LedgerError as error:
        sys.exit(str(error))
    except (BrokenPipeError, EOFError, pickle.UnpicklingError):  # the server was killed
        os._exit(0)
