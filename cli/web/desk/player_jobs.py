"""Changes to players, and to what is known of them."""

from datetime import date
from typing import Annotated, Any

from ....ledger.errors import InvalidError
from ....projections.answers.writes import Written
from ....projections.facade import RatingLedger
from ...wording import named
from .forms import Ask
from .job import DatedJob, Day, Given, How, Job, Player, Reason

_NEW_FIELDS = 2  # empty rows in a member's form


class AdjustJob(DatedJob):
    title = "Add or take away points"
    about = "For a penalty, or a rating that is plainly wrong."

    player: Player
    points: Annotated[float, Ask("Points", "With a minus sign to take them away.", "number")]
    at: Day = None
    reason: Reason

    def write(self, ledger: RatingLedger, how: How) -> Written:
        at = self.at or self.opened
        return ledger.adjust(self.player, self.points, at=at, reason=self.reason, pool=self.pool, typed=True, **how)


class AnnulJob(Job):
    title = "Annul a player's matches"
    about = "For a ban. Their matches in these days do not count, even those that are entered later."

    player: Player
    start: Annotated[date | None, Ask("First day", "Leave it empty to start with their first match.", "date")] = None
    end: Annotated[date | None, Ask("Last day", "Leave it empty for no end.", "date")] = None
    keep_losses: Annotated[bool, Ask("Their losses still count", kind="checkbox")] = False
    reason: Reason

    def write(self, ledger: RatingLedger, how: How) -> Written:
        return ledger.annul(**dict(self), typed=True, **how)


class MergeJob(Job):
    title = "Merge two players"
    about = "For one person under two names. Both names will find them."
    in_a_pool = False

    duplicate: Annotated[str, Ask("The name to give up", kind="player")]
    into: Annotated[str, Ask("The name to keep", kind="player")]
    void_shared: Annotated[bool, Ask("Void any matches that both were in", kind="checkbox")] = False
    rematches: Annotated[bool, Ask("Matches that would then look alike are different ones", kind="checkbox")] = False
    reason: Reason

    def write(self, ledger: RatingLedger, how: How) -> Written:
        return ledger.merge(**self.model_dump(exclude={"pool"}), typed=True, **how)


class SplitJob(Job):
    title = "Split a player in two"
    about = "For two people under one name. Some of the matches go to the other person."

    player: Player
    new: Annotated[str, Ask("The other person's name", "It must differ, as in John Smith (junior).", "player")]
    start: Annotated[date | None, Ask("Matches from this day on", kind="date")] = None
    match: Annotated[str, Ask("Or these matches", "Their ids, with commas between them.")] = ""
    reason: Reason

    def write(self, ledger: RatingLedger, how: How) -> Written:
        ids = [id.strip() for id in self.match.split(",") if id.strip()]
        return ledger.split(**self.model_dump(exclude={"match"}), match=ids, typed=True, **how)


class RenameJob(Job):
    title = "Rename a player"
    about = "The old name still finds them."
    in_a_pool = False

    player: Player
    name: Annotated[str, Ask("New name")]
    reason: Reason

    def write(self, ledger: RatingLedger, how: How) -> Written:
        return ledger.rename(self.player, self.name.strip(), reason=self.reason, typed=True, **how)


class HideJob(Job):
    title = "Take a player off the lists"
    about = "For somebody who has left. Their matches still count."

    player: Player
    reason: Reason

    def write(self, ledger: RatingLedger, how: How) -> Written:
        return ledger.hide(**dict(self), typed=True, **how)


class EraseJob(Job):
    title = "Erase a person"
    about = "Their names and details are removed for good. This cannot be undone. Their matches still count."
    in_a_pool = False
    undoable = in_one_transaction = False

    player: Player
    reason: Annotated[str | None, Ask("Reason", "It is not kept if it names them.")] = None

    def write(self, ledger: RatingLedger, how: How) -> Written:
        return ledger.erase(self.player, reason=self.reason, typed=True, wait=False, **how)

    def foreseen(self, ledger: RatingLedger, how: How, dry_run: Written) -> dict[str, Any]:
        outcome = (
            f"This will erase {named(ledger.member(self.player))} for good: their names, their details, and every note "
            "or reason about them. They leave the lists, and their matches stay under a number."
        )
        warning = "Remove them from your own list of members too, before you upload it again."
        return {"outcome": outcome, "warning": warning}


class SeedJob(Job):
    title = "Give a starting rating"
    about = "The rating that a player has at their first match. A new name adds a member."

    player: Player
    rating: Annotated[float, Ask("Rating", "A newcomer usually starts at 1500.", "number")]
    rd: Annotated[float | None, Ask("Uncertainty (RD)", "From about 50 if sure, to 350 for a guess.", "number")] = None
    reason: Annotated[str | None, Ask("Reason")] = None

    def write(self, ledger: RatingLedger, how: How) -> Written:
        return ledger.seed(**dict(self), typed=True, **how)


class MemberJob(Job):
    title = "Edit a member"
    about = "Only officers see a detail, unless you make it public. Empty a detail to remove it."
    in_a_pool = False
    template = "member.html"

    player: Annotated[str, Ask("Player", kind="hidden")]
    field: list[str | None]
    value: list[str | None]
    was: list[str | None]  # when the form was opened, so that another officer's change is not put back
    alias: Annotated[str | None, Ask("A further id", "Such as their number in a federation.")] = None

    @classmethod
    def defaults(cls, ledger: RatingLedger, given: Given) -> dict[str, list[str]]:
        held = ledger.member(given.get("player", "")).fields
        names = [field.name for field in ledger.fields().fields] + [""] * _NEW_FIELDS
        values = [held.get(name, "") for name in names]
        return {"field": names, "value": values, "was": values}

    @classmethod
    def background(cls, ledger: RatingLedger, given: Given) -> dict[str, Any]:
        known = [field.name for field in ledger.fields().fields]
        return {"member": ledger.member(given.get("player", "")), "known": known}

    def _changes(self) -> dict[str, str]:
        rows = [
            (name, value) for name, value, was in zip(self.field, self.value, self.was, strict=False) if value != was
        ]
        if not all(name for name, _ in rows):
            raise InvalidError("Give the new detail a name, such as “club” or “born”.")
        if not rows and not self.alias:
            raise InvalidError("Nothing has been changed.")
        return {name: value or "" for name, value in rows if name}

    def write(self, ledger: RatingLedger, how: How) -> Written:
        answer = ledger.member(self.player, set=self._changes(), alias=self.alias or (), typed=True, **how)
        assert isinstance(answer, Written)
        return answer

    def foreseen(self, ledger: RatingLedger, how: How, dry_run: Written) -> dict[str, Any]:
        held = ledger.member(self.player).fields
        lines = [f"{name}: {held.get(name, 'empty')} → {value or 'empty'}" for name, value in self._changes().items()]
        return {"lines": lines}
