"""A job's three steps: its form, its preview, and a confirmation that does what the preview showed.

The button that confirms holds a digest of the form and the preview. The preview is made again with the ledger locked,
and the write follows only if that gives the same digest.
"""

from hashlib import sha256
from typing import Any, NamedTuple

from markupsafe import Markup

from ....ledger.errors import ConflictError, LedgerError
from ....projections.answers.writes import Written
from ....projections.facade import RatingLedger
from ..site.frame import Reply
from .job import How, Job
from .lookups import suggestions
from .once import new_ticket, once
from .screens import MENDABLE, Screen
from .wording import FormWording


class Preview(NamedTuple):
    html: Markup
    digest: str
    values: dict[str, Any]


class _OutdatedError(ConflictError):
    pass


def opened(ledger: RatingLedger, screen: Screen, kind: type[Job]) -> Reply:
    screen.given["pool"] = screen.pool(ledger)
    for name, values in kind.defaults(ledger, screen.given).items():
        if name not in screen.given:
            screen.given.setlist(name, values)
    return _form(ledger, screen, kind)


def sent(ledger: RatingLedger, screen: Screen, kind: type[Job]) -> Reply:
    screen.given["pool"], outdated = screen.pool(ledger), None
    try:
        job = kind.read(screen.given)
        if "confirm" in screen.given:
            try:
                return _confirmed(ledger, screen, job)
            except _OutdatedError as error:
                outdated = error
        return _form(ledger, screen, kind, outdated, _preview(ledger, screen, job))
    except MENDABLE as refusal:
        return _form(ledger, screen, kind, refusal)


def _form(
    ledger: RatingLedger,
    screen: Screen,
    kind: type[Job],
    refusal: LedgerError | None = None,
    preview: Preview | None = None,
) -> Reply:
    names_players = any(ask.kind == "player" or name == "player" for name, ask in kind.asks().items())
    return screen.page(
        ledger,
        kind.template,
        refusal,
        form=kind,
        preview=preview,
        ticket=new_ticket(),
        suggested=suggestions(ledger) if names_players else None,
        worded=FormWording(kind.labels(), screen.link),
        **kind.background(ledger, screen.given),
    )


def _preview(ledger: RatingLedger, screen: Screen, job: Job) -> Preview:
    answer = job.write(ledger, How(by=screen.actor(ledger), dry_run=True))
    values = {"answer": answer, **job.foreseen(ledger, How(by=screen.actor(ledger), dry_run=False), answer)}
    # A note may offer a page about the event that this write would add, which is not there yet.
    html = screen.part(job.preview_template, job=job, worded=FormWording(job.labels(), preview=True), **values)
    return Preview(html, sha256(f"{job.model_dump_json()}{html}".encode()).hexdigest(), values)


def _confirmed(ledger: RatingLedger, screen: Screen, job: Job) -> Reply:
    seen, before = screen.given["confirm"], list[int]()

    def write() -> Written:
        if _preview(ledger, screen, job).digest != seen:
            raise _OutdatedError(
                "Nothing was done, because the form or the ledger has changed. Check this new preview."
            )
        before.append(ledger.checkpoint().event)
        return job.write(ledger, How(by=screen.actor(ledger), dry_run=False))

    outcome = once(ledger, screen, f"{seen} {job.model_dump_json()}", write, together=job.in_one_transaction)
    answer = outcome.fresh or Written.model_validate_json(outcome.json)
    return screen.page(
        ledger,
        "done.html",
        job=job,
        answer=answer,
        again=not outcome.fresh,
        undoable=job.undoable and before and before[0] < answer.event,
        worded=FormWording(link=screen.link),
    )
