"""Routes for tests alone, added in the way that any route is. The server and its workers import this."""

import os
import time
from pathlib import Path

from fastapi import Response
from rating_ledger.cli.web.api import questions
from rating_ledger.cli.web.connections import Connection
from rating_ledger.cli.web.dependencies import Reader, Writer
from rating_ledger.cli.web.site import pages
from rating_ledger.ledger.advice import Remedy, call, given
from rating_ledger.projections import NotFoundError, RatingLedger


def tighten_limits():
    Connection.seconds = 1


@pages.router.post("/test/unguarded")
async def unguarded(writer: Writer):
    return await writer.run(RatingLedger.record, ["not", "allowed"])


@pages.router.get("/test/large")
async def large():
    return Response(bytes(30_000_000))


@questions.router.get("/test/unpicklable")
async def unpicklable(reader: Reader):
    return await reader.run(lambda ledger: None)


@questions.router.get("/test/hold")
async def hold(name: str, reader: Reader):
    return await reader.run(hold_worker, name)


def hold_worker(ledger, name):
    """Says that it has begun in the file NAME.begun beside the ledger, and ends when there is a file NAME.end."""
    with Path(ledger.path.parent, f"{name}.begun").open("a") as begun:
        print(os.getpid(), file=begun)
    while not Path(ledger.path.parent, f"{name}.end").exists():
        time.sleep(0.01)


@pages.router.get("/test/refuse")
@questions.router.get("/test/refuse")
async def refuse(reader: Reader, limit: int = 0):
    return await reader.run(refuse_with_remedies)


def refuse_with_remedies(ledger):
    raise NotFoundError(
        "There is no <b>.",
        Remedy("Give ", given(limit=5), "."),
        Remedy("Check with ", call("verify"), "."),
        Remedy("See ", call("log", player="a&b"), "."),
    )
