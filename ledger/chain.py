"""Checking the hash chain, the texts bound to it, and checkpoints."""

import re
from collections.abc import Callable, Iterator
from hashlib import sha256
from itertools import groupby
from typing import NamedTuple

import orjson

from .connection import explained
from .errors import InvalidError, damaged_log
from .events import Erased
from .store import GENESIS, HASHED, Store, digest

_STEP = 10_000


class Fault(NamedTuple):
    event: int | None
    problem: str


class Mark(NamedTuple):
    """A checkpoint: enough for somebody else to tell later that this history is still in the file."""

    ledger: str
    event: int
    hash: str

    def __str__(self) -> str:
        return f"rating-ledger:{self.ledger}:{self.event}:{self.hash}"

    @classmethod
    def parse(cls, text: str) -> "Mark":
        # Mail and print fold long lines, so white space is ignored.
        found = re.search(r"rating-ledger:([0-9a-f]{16}):(\d{1,12}):([0-9a-f]{64})", "".join(text.lower().split()))
        if not found:
            raise InvalidError("That is not a checkpoint. Give the whole line that begins with rating-ledger:.")
        return cls(found[1], int(found[2]), found[3])


def broken_log(store: Store, progress: Callable[[int], None]) -> Fault | None:
    return _broken_link(store, progress) or min(_broken_texts(store), default=None)


def refuse_broken(store: Store) -> None:
    """After an unexpected failure: a damaged event or text would explain it."""
    with explained(store.path):
        if fault := broken_log(store, lambda _: None):
            raise damaged_log(fault.problem)


def _broken_link(store: Store, progress: Callable[[int], None]) -> Fault | None:
    """The first event whose hash does not follow from the one before and its own stored bytes."""
    from concurrent.futures import ThreadPoolExecutor

    if store.value("SELECT min(number) FROM events") != 1:
        return Fault(1, "Event 1 is missing.")
    link, last = GENESIS, store.tip.number
    # Whole blocks at a time, and the next on another core: fetching rows one by one takes longer than hashing.
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(_block, store, 0)
        for start in range(0, last, _STEP):
            count, joined, hashes = coming.result()
            coming = thread.submit(_block, store, start + _STEP)
            rows = joined.split(b"\x1e")
            links = [link := sha256(link + row).digest() for row in rows]
            if not (len(rows) == count == min(_STEP, last - start) and b"".join(links).hex().upper() == hashes):
                coming.result()
                return _first_bad(store, start)
            progress(start + count)
    return None


def _block(store: Store, after: int) -> tuple[int, bytes, str]:
    """The texts hold no NUL, at which SQLite before 3.37 would cut them short."""
    sql = f"""SELECT total(length(hash) = 32), CAST(group_concat({HASHED}, char(30)) AS BLOB),
        group_concat(hex(hash), '') FROM events WHERE number > ? AND number <= ?"""
    count, joined, hashes = store.conn.execute(sql, (after, after + _STEP)).fetchone()
    return int(count), joined or b"", hashes or ""


def _first_bad(store: Store, after: int) -> Fault:
    """Somewhere in the block after this event is the first that is wrong."""
    link = store.value("SELECT CAST(hash AS BLOB) FROM events WHERE number = ?", after) or GENESIS
    sql = f"SELECT CAST({HASHED} AS BLOB), hash FROM events WHERE number = ?"
    for number in range(after + 1, min(after + _STEP, store.tip.number) + 1):
        if not (row := store.conn.execute(sql, (number,)).fetchone()):
            return Fault(number, f"Event {number} is missing.")
        if (link := sha256(link + (row[0] or b"")).digest()) != row[1]:
            return Fault(number, f"Event {number} does not match its hash: it was changed, moved or put in.")
    return Fault(after + 1, f"The events from {after + 1} on are damaged.")


def _broken_texts(store: Store) -> Iterator[Fault]:
    erasures = (row.parsed() for row in store.decisions(Erased.type))
    erased = {text for event in erasures if isinstance(event, Erased) for text in event.texts}
    sql = """SELECT number, digests, field, CAST(salt AS BLOB), CAST(text AS BLOB) FROM events
        LEFT JOIN texts ON event = number WHERE digests IS NOT NULL ORDER BY number"""
    bound = 0
    for (number, digests), rows in groupby(store.conn.execute(sql), lambda row: row[:2]):
        try:
            expected = {f: value for f, value in orjson.loads(digests).items() if (number, f) not in erased}
        except (ValueError, AttributeError):
            yield Fault(number, f"The digests of event {number} cannot be read.")
            return
        found = {row[2]: digest(row[3], row[4]) for row in rows if row[2] is not None}
        bound += len(found)
        if found != expected:
            field = min(field for field, _ in found.items() ^ expected.items())
            how = (
                "is missing" if field not in found else "was changed" if field in expected else "does not belong there"
            )
            yield Fault(number, f"The text {field!r} of event {number} {how}.")
            return
    if bound != store.value("SELECT count(*) FROM texts"):
        number = store.value(
            "SELECT CAST(min(event) AS INTEGER) FROM texts LEFT JOIN events ON number = event WHERE digests IS NULL"
        )
        yield Fault(number, f"A text is stored for event {number}, which has none.")


def against(store: Store, ledger: str, mark: Mark) -> Fault | None:
    if mark.ledger != ledger:
        return Fault(1, f"The checkpoint is of the ledger {mark.ledger}, and this is another one, {ledger}.")
    if mark.event > store.tip.number:
        last = store.tip.number
        return Fault(
            last + 1,
            f"The log ends at event {last}, but the checkpoint is of event {mark.event}: its tail was cut off.",
        )
    if store.hash(mark.event) != mark.hash:
        return Fault(
            mark.event,
            f"Event {mark.event} has another hash than the checkpoint: history up to it was rewritten.",
        )
    return None
