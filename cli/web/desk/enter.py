"""A member enters a result."""

from contextlib import suppress
from datetime import date, timedelta
from typing import Annotated, Literal, NamedTuple

from fastapi import Response
from pydantic import ValidationError
from starlette.datastructures import MultiDict

from ....ledger.entries import MatchEntry
from ....ledger.errors import ConflictError, InvalidError, LedgerError
from ....ledger.spelling import fold
from ....projections.answers.common import MatchView
from ....projections.answers.writes import Recorded
from ....projections.facade import RatingLedger
from ...wording import named
from ..access import Role
from ..dependencies import Reader, Writer
from ..site.frame import Reply
from .forms import Ask, Form
from .lookups import suggestions, today
from .once import new_ticket, once
from .routing import CurrentScreen, desk_router
from .screens import MENDABLE, Screen
from .wording import FormWording

KINDS = {"duel": "Singles", "doubles": "Doubles", "round": "Ranked round"}
_PLACES_AT_A_TIME = 6
_MOST_PLACES = 120
_LONG_AGO = timedelta(days=60)
_ADVANTAGES = {"": "Neither", "1": "The winning side", "2": "The losing side"}

router = desk_router(Role.WRITER)


class ResultForm(Form):
    kind: Literal["duel", "doubles", "round"] = "duel"
    player: list[str | None]  # in finishing order
    tied: list[int]  # the places, from 0, that tied with the one above
    score: Annotated[list[float | None], Ask("Score", kind=None)]
    at: Annotated[date | None, Ask("Day played", "Leave it empty for today.", "date")] = None
    tournament: Annotated[str | None, Ask("Tournament")] = None
    advantage_to: Annotated[
        int | None,
        Ask("Had white, or was at home", "In a draw, the first side is the winning one.", "select", _ADVANTAGES),
    ] = None

    def entry(self, pool: str, today: date) -> MatchEntry:
        sides, ranks = self._sides_and_ranks()
        scores = self.score if any(score is not None for score in self.score) else None
        if scores and None in scores:
            raise InvalidError("Give both scores, or neither.")
        if self.at and self.at > today:
            raise InvalidError(f"{self.at} has not come yet. Check the day.")
        at = None if self.at == today else self.at  # a bare date would put it before today's other matches
        return MatchEntry.of(sides, ranks, scores, self.advantage_to, at=at, tournament=self.tournament, pool=pool)

    def _sides_and_ranks(self) -> tuple[list[list[str]], list[int]]:
        size, sides, ranks = 2 if self.kind == "doubles" else 1, list[list[str]](), list[int]()
        if self.kind != "round" and None in self.player:
            raise InvalidError("Fill in every player.")
        for place, start in enumerate(range(0, len(self.player), size)):
            if side := [name for name in self.player[start : start + size] if name]:
                sides.append(side)
                ranks.append(ranks[-1] if ranks and place in self.tied else len(sides))
        if len(sides) < 2:
            raise InvalidError("A result needs at least two players.")
        return sides, ranks


class Doubt(NamedTuple):
    """About a name that was typed."""

    candidates: list[str]
    unknown: bool


class Questions(NamedTuple):
    """A result is not recorded until the member has answered these."""

    doubts: dict[str, Doubt]
    twin: MatchView | None = None
    long_ago: date | None = None


class _UnansweredError(ConflictError):
    def __init__(self, questions: Questions) -> None:
        super().__init__("There are questions about this result.")
        self.questions = questions


@router.get("/enter")
async def enter_page(screen: CurrentScreen, reader: Reader) -> Response:
    return (await reader.run(_form, screen)).response()


@router.post("/enter")
async def enter(screen: CurrentScreen, writer: Writer) -> Response:
    return (await writer.run(_form if "more" in screen.given else _record, screen)).response()


def _form(
    ledger: RatingLedger, screen: Screen, refusal: LedgerError | None = None, questions: Questions | None = None
) -> Reply:
    given = screen.given
    places = len(given.getlist("player")) + _PLACES_AT_A_TIME * ("more" in given)
    return screen.page(
        ledger,
        "enter.html",
        refusal,
        kinds=KINDS,
        kind=given.get("kind") if given.get("kind") in KINDS else "duel",
        places=min(max(places, _PLACES_AT_A_TIME), _MOST_PLACES),
        most_places=_MOST_PLACES,
        form=ResultForm,
        suggested=suggestions(ledger),
        ticket=given.get("ticket") or new_ticket(),
        worded=FormWording(),
        questions=questions or Questions({}),
        answers=_answers(given),
    )


def _record(ledger: RatingLedger, screen: Screen) -> Reply:
    given, pool = screen.given, screen.pool(ledger)
    given.setlist("player", [given.get(f"meant {name}", name) for name in given.getlist("player")])
    try:
        result, day = ResultForm.read(given), today(ledger, pool)
        entry = result.entry(pool, day)
        _check_scores(entry)

        def write() -> Recorded:
            if any(questions := _questions(ledger, screen, entry, result.at or day, day)):
                raise _UnansweredError(questions)
            return ledger.record_entry(entry, typed=True, by=screen.actor(ledger))

        sent = once(ledger, screen, entry.model_dump_json(), write)
    except _UnansweredError as asked:
        return _form(ledger, screen, questions=asked.questions)
    except MENDABLE as refusal:
        return _form(ledger, screen, refusal)
    recorded = sent.fresh
    with suppress(ValidationError):  # after an erasure, earlier answers are no longer kept whole
        recorded = recorded or Recorded.model_validate_json(sent.json)
    return screen.page(
        ledger, "entered.html", recorded=recorded, again=not sent.fresh, kind=result.kind, worded=FormWording()
    )


def _check_scores(entry: MatchEntry) -> None:
    """The library takes any score with stated ranks, but in this form the winner's lower score is mostly a slip."""
    first, second = entry.sides[:2]
    if first.score is not None and second.score is not None and second.score > first.score:
        raise InvalidError("The loser has the higher score. Put the winner first, or leave the scores out.")
    if first.score is not None and (first.score == second.score) != (first.rank == second.rank):
        raise InvalidError("Equal scores are a draw, and a draw has equal scores. Check both, or leave the scores out.")


def _questions(ledger: RatingLedger, screen: Screen, entry: MatchEntry, played: date, today: date) -> Questions:
    given = screen.given
    names = [name for side in entry.sides for name in side.players if name not in _answers(given)]
    doubts = {name: doubt for name in names if (doubt := _doubt(ledger, name.strip()))}
    twin = None if doubts else _twin(ledger, entry, played)
    return Questions(
        doubts,
        twin if twin and given.get("besides") != twin.id else None,
        played if today - played > _LONG_AGO and given.get("really") != str(played) else None,
    )


def _answers(given: MultiDict) -> list[str]:
    """The names that the member has chosen, when asked whom they meant."""
    return [name for field, name in given.multi_items() if field.startswith("meant ")]


def _doubt(ledger: RatingLedger, name: str) -> Doubt | None:
    """A name may be new, or belong to several, as John Smith does beside John Smith (junior)."""
    found = ledger.find_players(name).players
    sharing = ledger.namesakes(name).players
    sharing += [who for who in found if sharing and fold(who.name).startswith(f"{fold(name)} (")]
    if len(sharing) > 1:
        return Doubt([named(who) for who in sharing], unknown=False)
    return None if ledger.knows(name) else Doubt([named(who) for who in found[:3]], unknown=True)


def _twin(ledger: RatingLedger, entry: MatchEntry, day: date) -> MatchView | None:
    """The latest match of that day with the same players and result: the opponent may have entered it already."""
    if not all(ledger.knows(name.strip()) for side in entry.sides for name in side.players):
        return None
    sides = [frozenset(ledger.member(name.strip()).player for name in side.players) for side in entry.sides]
    placed = set(zip(sides, entry.ranks(), strict=True))
    for match in ledger.matches(*sides[0], *sides[1], since=day, as_of=day, pool=entry.pool).matches:
        theirs = {(frozenset(who.player for who in side.players), side.rank) for side in match.sides}
        if theirs == placed and match.status in ("counted", "amended"):
            return match
    return None
