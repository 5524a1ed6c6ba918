"""Sending a form twice counts once."""

import secrets
from collections.abc import Callable
from hashlib import sha256
from typing import Generic, NamedTuple, TypeVar

from ....projections.answers.writes import Written
from ....projections.facade import RatingLedger
from .screens import Screen

W = TypeVar("W", bound=Written)


class Sent(NamedTuple, Generic[W]):
    fresh: W | None  # None if it had been sent before
    json: str  # of the first answer


def new_ticket() -> str:
    """For a form to send back as `ticket`."""
    return secrets.token_urlsafe(12)


def once(ledger: RatingLedger, screen: Screen, what: str, write: Callable[[], W], *, together: bool = True) -> Sent[W]:
    """`what` describes the write. A form that is edited and sent again is another write."""
    answers: list[W] = []

    def keeping_the_answer() -> W:  # whose notes lose their remedies in JSON
        answers.append(write())
        return answers[0]

    key = sha256(f"{screen.given.get('ticket')} {screen.pool(ledger)} {what}".encode()).hexdigest()
    outcome = ledger.once(key, key, keeping_the_answer, together=together)
    return Sent(None if outcome.repeated else answers[0], outcome.json)
