"""Recording matches, which needs the write token. Posts that wait together share one commit."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Any, NamedTuple, cast

from fastapi import Response
from pydantic import Field, field_validator

from ....ledger import entries, limits
from ....ledger.errors import LedgerError, StorageError
from ....projections.answers.common import Answer
from ....projections.answers.writes import Recorded
from ....projections.facade import RatingLedger
from ..access import ACTORS, Role
from ..dependencies import Runner, Writer
from ..errors import public
from .answers import JsonResponse, to_json
from .models import OR_INTEGER, NamesPlayers, RequestModel, Time, id_as_text
from .routing import api_router, parse_body, validated

MOST_MATCHES = 1000

router = api_router(Role.WRITER)


# These two are the library's models, widened for what game servers send. Generated clients know them by these names.
class SideEntry(entries.SideEntry):
    players: list[Annotated[entries.Key, OR_INTEGER]] = Field(min_length=1, max_length=limits.SEATS)


class MatchEntry(entries.MatchEntry, NamesPlayers):
    """A match and its result."""

    sides: list[SideEntry] = Field(  # pyright: ignore[reportIncompatibleVariableOverride]
        min_length=2, max_length=limits.SIDES, description="Without ranks, in finishing order."
    )
    at: Time | None = Field(  # pyright: ignore[reportIncompatibleVariableOverride]
        default=None, description="ISO 8601, or a Unix time in seconds. The default is now."
    )

    left: list[Annotated[entries.Key, OR_INTEGER]] = Field(
        default_factory=list, description="Those who abandoned it. They are rated as having lost."
    )

    _id_as_text = field_validator("id", mode="before", json_schema_input_type=str | int | None)(id_as_text)


class Batch(RequestModel):
    matches: list[MatchEntry] = Field(min_length=1, max_length=MOST_MATCHES)


class BatchRecorded(Answer):
    event: int = Field(description="The last event that these matches made.")
    matches: list[Recorded]

    @property
    def retry(self) -> bool:
        return all(match.retry for match in self.matches)


class Post(NamedTuple):
    body: MatchEntry | Batch | bytes  # bytes are not yet checked: pickling their model would cost more than that
    actor: str
    key: str | None = None  # from the Idempotency-Key header
    is_batch: bool = False  # what the bytes should be


PostOutcome = tuple[int, bytes] | LedgerError  # a status and its JSON, or a refusal


def _or_retry(model: type[Answer]) -> dict[int | str, Any]:
    return {200: {"model": model, "description": "A retry: nothing was appended."}}


@router.post(
    "/matches", summary="Record a match", status_code=201, response_model=Recorded, responses=_or_retry(Recorded)
)
async def record(entry: MatchEntry, writer: Writer) -> Response:
    return await send_to_writer(entry, writer)


@router.post(
    "/matches/batch",
    summary="Record all or none",
    status_code=201,
    response_model=BatchRecorded,
    responses=_or_retry(BatchRecorded),
)
async def record_batch(batch: Batch, writer: Writer) -> Response:
    return await send_to_writer(batch, writer)


async def send_to_writer(body: MatchEntry | Batch | bytes, writer: Runner, *, is_batch: bool = False) -> Response:
    post = Post(body, ACTORS[writer.visitor.role], writer.idempotency_key, is_batch)
    status, answer = await writer.run_job((record_together, post))
    return JsonResponse(answer, status)


def record_together(ledger: RatingLedger, posts: list[Post]) -> list[PostOutcome]:
    """No reply leaves here before the commit, and if that fails, none that counted on it does."""
    try:
        with ledger.batch():
            return list(_replies(ledger, posts))
    except Exception as error:
        if len(posts) == 1 or isinstance(error, StorageError):
            return [public(error)] * len(posts)
    # One of them broke the commit. Trying each alone lets the others through.
    return [reply for post in posts for reply in record_together(ledger, [post])]


def _replies(ledger: RatingLedger, posts: list[Post]) -> Iterator[PostOutcome]:
    """Single matches without a key are recorded together. The others need a transaction each."""
    for (actor, key), alike in groupby(posts, attrgetter("actor", "key")):
        for are_single, bodies in groupby(map(_checked, alike), lambda body: isinstance(body, MatchEntry)):
            if are_single and key is None:
                outcomes = _record_each(ledger, cast(Iterator[MatchEntry], bodies), actor)
                yield from (each if isinstance(each, LedgerError) else _reply(each) for each in outcomes)
            else:
                yield from (
                    body if isinstance(body, LedgerError) else _alone(ledger, body, actor, key) for body in bodies
                )


def _checked(post: Post) -> MatchEntry | Batch | LedgerError:
    if not isinstance(post.body, bytes):
        return post.body
    try:
        return validated(Batch if post.is_batch else MatchEntry, parse_body(post.body), "body")
    except LedgerError as refusal:
        return refusal


def _reply(answer: Recorded | BatchRecorded) -> PostOutcome:
    return 200 if answer.retry else 201, to_json(answer)


def _alone(ledger: RatingLedger, body: MatchEntry | Batch, actor: str, key: str | None) -> PostOutcome:
    def write() -> Recorded | BatchRecorded:
        if isinstance(body, Batch):
            return _record_batch(ledger, body, actor)
        return ledger.record_entry(body, typed=body.typed, by=actor)

    try:
        if key is None:
            return _reply(write())
        before = ledger.checkpoint().event
        outcome = ledger.once(key, body.model_dump_json(), write)
        return 200 if ledger.checkpoint().event == before else 201, outcome.json.encode()
    except StorageError:
        raise
    except LedgerError as refusal:
        return refusal


def _record_each(ledger: RatingLedger, matches: Iterable[MatchEntry], actor: str) -> Iterator[Recorded | LedgerError]:
    for typed, alike in groupby(matches, attrgetter("typed")):
        yield from ledger.record_entries(list(alike), typed=typed, by=actor)


def _record_batch(ledger: RatingLedger, batch: Batch, actor: str) -> BatchRecorded:
    recorded: list[Recorded] = []
    with ledger.batch():
        for index, outcome in enumerate(_record_each(ledger, batch.matches, actor)):
            if isinstance(outcome, LedgerError):
                cause = f"matches.{index}: {outcome.cause} None of the batch was written."
                raise type(outcome)(cause, *outcome.remedies)
            recorded.append(outcome)
    return BatchRecorded(event=max(match.event for match in recorded), matches=recorded)
