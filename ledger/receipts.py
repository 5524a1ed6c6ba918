"""The answers to recent writes that came with a key, so that sending one again changes nothing.

They are no events: an export leaves them out, and they lapse.
"""

from hashlib import sha256
from typing import NamedTuple

from . import times
from .store import Store

KEPT = 7 * times.DAY


class Receipt(NamedTuple):
    request: bytes  # a digest
    answer: str  # JSON


def digest(text: str) -> bytes:
    return sha256(text.encode(errors="surrogatepass")).digest()


def find(store: Store, key: str) -> Receipt | None:
    sql = "SELECT request, answer FROM receipts WHERE key = ? AND given > ?"
    row = store.conn.execute(sql, (digest(key), times.now() - KEPT)).fetchone()
    return row and Receipt(*row)


def keep(store: Store, key: str, receipt: Receipt) -> None:
    now = times.now()
    store.conn.execute("DELETE FROM receipts WHERE given <= ?", (now - KEPT,))
    store.conn.execute("INSERT INTO receipts VALUES (?, ?, ?, ?)", (digest(key), *receipt, now))


def forget_answers(store: Store) -> None:
    """They may name anybody. Each key stays used, and its answer keeps only its event."""
    answer = "json_object('event', json_extract(answer, '$.event'), 'summary', 'This was already done.')"
    store.conn.execute(f"UPDATE receipts SET request = x'', answer = {answer}")
