"""Corrections of matches, and the ends of disputes."""

from datetime import date
from typing import Annotated, Any

from ....ledger.advice import Message
from ....ledger.errors import InvalidError
from ....projections.answers.common import MatchView
from ....projections.answers.writes import Written
from ....projections.facade import RatingLedger
from ...wording import named
from .forms import Ask
from .job import Given, How, Job, Reason

_HIDDEN_DISPUTE = Ask("Dispute", kind="hidden")


class MatchJob(Job):
    """It settles the dispute that it was opened from."""

    match: Annotated[str, Ask("Match", kind="hidden")]
    dispute: Annotated[int | None, _HIDDEN_DISPUTE] = None

    def correct(self, ledger: RatingLedger, how: How) -> Written:
        raise NotImplementedError

    def write(self, ledger: RatingLedger, how: How) -> Written:
        still_open = [each.event for each in ledger.disputes(match=self.match, pool=self.pool, all=True).disputes]
        answer = self.correct(ledger, how)
        if self.dispute and self.dispute in still_open:
            if not how["dry_run"]:
                ledger.resolve(self.dispute, correction=answer.event, **how)
            others = [note for note in answer.notes if not self._is_its_reminder(note)]
            answer.notes = ["This settles the dispute.", *others]
        return answer

    def _is_its_reminder(self, note: str) -> bool:
        calls = [call for remedy in Message(note).remedies for call in remedy.calls]
        return any(call.method == "resolve" and call.arguments == (self.dispute,) for call in calls)

    @classmethod
    def background(cls, ledger: RatingLedger, given: Given) -> dict[str, Any]:
        return {"match": _match(ledger, given)}


def _match(ledger: RatingLedger, given: Given) -> MatchView:
    return ledger.match(given.get("match", ""), pool=given["pool"]).match


class VoidJob(MatchJob):
    title = "Void a match"
    about = "It stays on record, and no longer counts."

    reason: Reason

    def correct(self, ledger: RatingLedger, how: How) -> Written:
        return ledger.void(self.match, reason=self.reason, pool=self.pool, **how)


class AmendJob(MatchJob):
    title = "Correct a match"
    about = "Change whatever is wrong. Place 1 is the winner, and equal places are a draw."
    template = "amend.html"

    player: Annotated[list[str | None], Ask("Player", kind=None)]
    side: list[int]  # of each player
    ranks: Annotated[list[int | None], Ask("Place", kind=None)]
    scores: Annotated[list[float | None], Ask("Score", kind=None)]
    swap: Annotated[bool, Ask("The other side won: swap the places and the scores", kind=None)] = False
    advantage_to: Annotated[int, Ask("Had white, or was at home", kind=None)] = 0
    at: Annotated[date, Ask("Day played", kind="date")]
    tournament: Annotated[str, Ask("Tournament")] = ""
    reason: Reason

    @classmethod
    def defaults(cls, ledger: RatingLedger, given: Given) -> dict[str, list[str]]:
        match = _match(ledger, given)
        # A ranked round gets an empty side, for somebody who was forgotten.
        spare = [""] * (len(match.sides) > 2)
        seats = [(number, named(who)) for number, side in enumerate(match.sides) for who in side.players]
        seats += [(len(match.sides), name) for name in spare]
        return {
            "player": [name for _, name in seats],
            "side": [str(number) for number, _ in seats],
            "ranks": [str(side.rank) for side in match.sides] + spare,
            "scores": [str(side.score).removesuffix(".0") if side.score is not None else "" for side in match.sides]
            + spare,
            "advantage_to": [str(number) for number, side in enumerate(match.sides, 1) if side.advantage],
            "at": [str(match.at.date())],
            "tournament": [match.tournament or ""],
        }

    def correct(self, ledger: RatingLedger, how: How) -> Written:
        """Only what was changed is given, so that the library can tell when a result contradicts its old scores."""
        old = ledger.match(self.match, pool=self.pool).match
        kept = self._sides()
        sides, ranks, scores = [*kept.values()], [self.ranks[n] for n in kept], [self.scores[n] for n in kept]
        if None in ranks:
            raise InvalidError("Give every side its place.")
        games = None  # the library keeps them only while the result is the same
        if self.swap:
            ranks, scores = ranks[::-1], scores[::-1]
            games = [side.games for side in reversed(old.sides) if side.games is not None] or None
        other_sides = sides != [[named(who) for who in side.players] for side in old.sides]
        other_ranks = other_sides or ranks != [side.rank for side in old.sides]
        other_scores = other_sides or scores != [side.score for side in old.sides]
        return ledger.amend(
            self.match,
            reason=self.reason,
            sides=sides if other_sides else None,
            ranks=[rank or 0 for rank in ranks] if other_ranks else None,
            scores=scores if other_scores else None,
            games=games,
            advantage_to=next((place for place, n in enumerate(kept, 1) if n + 1 == self.advantage_to), 0),
            at=None if self.at == old.at.date() else self.at,
            tournament=None if self.tournament == (old.tournament or "") else self.tournament,
            pool=self.pool,
            typed=True,
            **how,
        )

    @classmethod
    def labels(cls) -> dict[str, Ask]:
        """For the advice to give both, where only one of them was changed."""
        return cls.asks() | {"ranks": Ask("new places"), "scores": Ask("new scores")}

    def _sides(self) -> dict[int, list[str]]:
        """The players of each side that still has any, by its number in the form."""
        sides: dict[int, list[str]] = {}
        for number, name in zip(self.side, self.player, strict=False):
            if name and 0 <= number < min(len(self.ranks), len(self.scores)):
                sides.setdefault(number, []).append(name)
        return sides


class WithdrawJob(Job):
    title = "Withdraw a tournament"
    about = "All its matches stay on record, and no longer count."

    tournament: Annotated[str, Ask("Tournament")]
    on: Annotated[date | None, Ask("One of its days", "Only if several tournaments have this name.", "date")] = None
    reason: Reason

    def write(self, ledger: RatingLedger, how: How) -> Written:
        return ledger.void(tournament=self.tournament, on=self.on, reason=self.reason, pool=self.pool, **how)


class DisputeJob(Job):
    dispute: Annotated[int, _HIDDEN_DISPUTE]

    @classmethod
    def background(cls, ledger: RatingLedger, given: Given) -> dict[str, Any]:
        disputes = ledger.disputes(pool=given["pool"], settled=True, all=True).disputes
        found = [each for each in disputes if str(each.event) == given.get("dispute")]
        return {"match": found[0].match, "dispute": found[0]} if found else {}


class DismissJob(DisputeJob):
    title = "Dismiss a dispute"
    about = "The match stands as it is."

    reason: Reason

    def write(self, ledger: RatingLedger, how: How) -> Written:
        return ledger.resolve(self.dispute, dismiss=True, reason=self.reason, **how)

    def foreseen(self, ledger: RatingLedger, how: How, dry_run: Written) -> dict[str, Any]:
        return {"outcome": "This will dismiss the dispute."}


class SettleJob(DisputeJob):
    title = "Settle a dispute"
    about = "For a dispute that a correction has already put right."

    correction: Annotated[int, Ask("The correction's number", "The history shows it beside each change.", "number")]

    def write(self, ledger: RatingLedger, how: How) -> Written:
        return ledger.resolve(self.dispute, correction=self.correction, **how)

    def foreseen(self, ledger: RatingLedger, how: How, dry_run: Written) -> dict[str, Any]:
        return {"outcome": f"This will settle the dispute, as corrected by change number {self.correction}."}
