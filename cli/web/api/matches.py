"""Recording matches, which needs the write token. Posts that wait together share one commit."""

from typing import Annotated, Any, NamedTuple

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
        default=[], description="Those who abandoned it. They are rated as having lost."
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
    body: MatchEntry | Batch | bytes  # bytes are one match, not yet checked: pickling its model costs more than that
    actor: str
    key: str | None = None  # from the Idempotency-Key header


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


async def send_to_writer(body: MatchEntry | Batch | bytes, writer: Runner) -> Response:
    status, answer = await writer.run_job(
        (record_together, Post(body, ACTORS[writer.visitor.role], writer.idempotency_key))
    )
    return JsonResponse(answer, status)


def record_together(ledger: RatingLedger, posts: list[Post]) -> list[Any]:
    """No outcome leaves here before the commit, and if that fails, none that counted on it does."""
    try:
        with ledger.batch():
            return [_outcome(ledger, post) for post in posts]
    except Exception as error:
        if len(posts) == 1 or isinstance(error, StorageError):
            return [public(error)] * len(posts)
    # One of them broke the commit. Trying each alone lets the others through.
    return [outcome for post in posts for outcome in record_together(ledger, [post])]


def _outcome(ledger: RatingLedger, post: Post) -> tuple[int, bytes] | LedgerError:
    try:
        return _status_and_answer(ledger, post)
    except StorageError:
        raise
    except LedgerError as error:
        return error


def _status_and_answer(ledger: RatingLedger, post: Post) -> tuple[int, bytes]:
    body = validated(MatchEntry, parse_body(post.body), "body") if isinstance(post.body, bytes) else post.body

    def write() -> Recorded | BatchRecorded:
        return _record_batch(ledger, body, post.actor) if isinstance(body, Batch) else _record(ledger, body, post.actor)

    if post.key is not None:
        before = ledger.checkpoint().event
        outcome = ledger.once(post.key, body.model_dump_json(), write)
        return 200 if ledger.checkpoint().event == before else 201, outcome.json.encode()
    answer = write()
    return 200 if answer.retry else 201, to_json(answer)


def _record(ledger: RatingLedger, entry: MatchEntry, actor: str) -> Recorded:
    return ledger.record_entry(entry, typed=entry.typed, by=actor)


def _record_batch(ledger: RatingLedger, batch: Batch, actor: str) -> BatchRecorded:
    recorded: list[Recorded] = []
    with ledger.batch():
        for index, entry in enumerate(batch.matches):
            try:
                recorded.append(_record(ledger, entry, actor))
            except StorageError:
                raise
            except LedgerError as error:
                cause = f"matches.{index}: {error.cause} None of the batch was written."
                raise type(error)(cause, *error.remedies) from None
    return BatchRecorded(event=max(match.event for match in recorded), matches=recorded)
