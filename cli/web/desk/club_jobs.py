"""Changes to the ledger as a whole: lists, periods, settings, and undoing."""

from datetime import date
from typing import Annotated, Any
from zoneinfo import available_timezones

from ....ledger.errors import InvalidError
from ....ledger.spelling import fold
from ....projections.answers.writes import Written
from ....projections.facade import RatingLedger
from .forms import Ask
from .job import DatedJob, Day, Given, How, Job, Reason, rehearsal
from .lookups import today

_MODES = {"period": "Together, when their period ends", "live": "One by one, at once"}
_PERIODS = {period: f"A {period}" for period in ("day", "week", "month", "quarter", "year")}
_ZONES = {zone: zone.replace("_", " ") for zone in sorted(available_timezones())}
_ROWS_PREVIEWED = 200
_CONDITIONS = "Each has =, <= or >=. Put semicolons between them, as in: age<=18; club=Cork; joined>=2025-09-01"


class UndoJob(Job):
    title = "Undo a change"
    about = "The change stays on record, and no longer has any effect."
    in_a_pool = False

    event: Annotated[int, Ask("The change's number", kind="hidden")]
    reason: Reason

    @classmethod
    def background(cls, ledger: RatingLedger, given: Given) -> dict[str, Any]:
        number = given.get("event", "")
        if not (number.isdecimal() and int(number[:20])):
            raise InvalidError("Choose the change to undo from the history.")
        return {"entries": ledger.log(after=int(number[:20]) - 1, limit=1).events}

    def write(self, ledger: RatingLedger, how: How) -> Written:
        return ledger.undo(self.event, reason=self.reason, **how)


class PublishJob(Job):
    title = "Publish a list"
    about = "A published list stays as it is, whatever is corrected later. It can be replaced, but not taken back."
    undoable = False

    as_of: Annotated[date | None, Ask("For the end of this day", "Leave it empty for the latest list.", "date")] = None
    min_matches: Annotated[int, Ask("Leave out those with fewer matches than", kind="number")] = 0
    active_days: Annotated[int | None, Ask("Leave out those who have not played for", "In days.", "number")] = None
    replace: Annotated[bool, Ask("Replace that day's list", kind="checkbox")] = False
    reason: Annotated[str | None, Ask("Reason", "Needed only to replace a list, and then everybody sees it.")] = None

    def write(self, ledger: RatingLedger, how: How) -> Written:
        return ledger.publish(**dict(self), **how)

    def foreseen(self, ledger: RatingLedger, how: How, dry_run: Written) -> dict[str, Any]:
        shown: dict[str, Any] = {}
        with rehearsal(ledger):
            event = self.write(ledger, how).event
            (made,) = (each for each in ledger.lists(pool=self.pool).lists if each.event == event)
            shown["board"] = ledger.leaderboard(pool=self.pool, published=made.date[:10], limit=_ROWS_PREVIEWED)
            if made.date[:10] >= str(today(ledger, self.pool)):
                shown["warning"] = (
                    "That day is not over. Results that are entered later, and those of a period that has not ended, "
                    "will never count in this list. It is better to publish on the day after a period ends."
                )
        return shown


class CloseJob(DatedJob):
    title = "Close periods"
    about = "Periods of the calendar close by themselves. If yours end when an officer says so, this ends one now."
    undoable = False

    def write(self, ledger: RatingLedger, how: How) -> Written:
        return ledger.close_periods(self.opened, pool=self.pool, **how)


class SeasonJob(DatedJob):
    title = "Start a season"
    about = "Every rating moves part of the way back to that of a newcomer."

    percent: Annotated[float, Ask("Part of the way, in per cent", "100 starts everybody afresh.", "number")] = 0
    rd: Annotated[float, Ask("Raise each uncertainty (RD) to at least", kind="number")] = 0
    at: Day = None
    reason: Reason

    def write(self, ledger: RatingLedger, how: How) -> Written:
        if not 0 <= self.percent <= 100 or not (self.percent or self.rd):
            raise InvalidError("Give a part of the way from 1 to 100, or an uncertainty, or both.")
        at, fraction = self.at or self.opened, self.percent / 100
        return ledger.season(fraction=fraction, rd=self.rd, at=at, reason=self.reason, pool=self.pool, **how)


class TitleJob(Job):
    title = "Name the site"
    about = "The name stands at the top of every page and report."
    in_a_pool = False

    name: Annotated[str, Ask("Name", "Such as your club's.")]

    @classmethod
    def defaults(cls, ledger: RatingLedger, given: Given) -> dict[str, list[str]]:
        return {"name": [ledger.title() or ""]}

    def write(self, ledger: RatingLedger, how: How) -> Written:
        return ledger.set_title(self.name, **how)

    def foreseen(self, ledger: RatingLedger, how: How, dry_run: Written) -> dict[str, Any]:
        return {"outcome": f"This will name the site “{self.name.strip()}”."}


class SettingsJob(Job):
    title = "Settings"
    about = "A change here rates every match again, from the first. Published lists stay as they are."

    mode: Annotated[str, Ask("Matches are rated", kind="select", choices=_MODES)]
    period: Annotated[str, Ask("A period lasts", "", "select", _PERIODS | {"manual": "Until an officer closes it"})]
    timezone: Annotated[str, Ask("Time zone", "It says when a day ends.", "select", _ZONES)]
    reason: Annotated[str | None, Ask("Reason")] = None

    @classmethod
    def _present(cls, ledger: RatingLedger, pool: str) -> dict[str, str]:
        return ledger.status(pool=pool).pools[0].settings.model_dump(include={"mode", "period", "timezone"})

    @classmethod
    def defaults(cls, ledger: RatingLedger, given: Given) -> dict[str, list[str]]:
        return {name: [value] for name, value in cls._present(ledger, given["pool"]).items()}

    def write(self, ledger: RatingLedger, how: How) -> Written:
        present = self._present(ledger, self.pool)
        changed = {name: getattr(self, name) for name, value in present.items() if getattr(self, name) != value}
        if not changed:
            raise InvalidError("Nothing has been changed.")
        return ledger.configure(start="start", reason=self.reason, pool=self.pool, **changed, **how)

    def foreseen(self, ledger: RatingLedger, how: How, dry_run: Written) -> dict[str, Any]:
        lines: list[str] = []
        for name, old in self._present(ledger, self.pool).items():
            ask, new = self.asks()[name], getattr(self, name)
            if new != old:
                lines.append(f"{ask.label}: {ask.choices.get(old, old)} → {ask.choices.get(new, new)}")
        return {"outcome": "This will rate every match again, with these settings.", "lines": lines}


class FieldsJob(Job):
    title = "Choose the public details"
    about = "Everybody who visits the site sees the details that you tick."
    in_a_pool = False
    template = "fields.html"

    public: list[str]

    @classmethod
    def defaults(cls, ledger: RatingLedger, given: Given) -> dict[str, list[str]]:
        return {"public": [field.name for field in ledger.fields(public=True).fields]}

    @classmethod
    def background(cls, ledger: RatingLedger, given: Given) -> dict[str, Any]:
        return {"known": [field.name for field in ledger.fields().fields]}

    def write(self, ledger: RatingLedger, how: How) -> Written:
        private = [field.name for field in ledger.fields().fields if field.name not in self.public]
        return ledger.show_fields(public=self.public, private=private, **how)

    def foreseen(self, ledger: RatingLedger, how: How, dry_run: Written) -> dict[str, Any]:
        return {"outcome": f"This will show everybody these details: {', '.join(self.public) or 'none'}."}


class CategoryJob(Job):
    title = "Define a category"
    about = "A public list of the members whose details meet some conditions, such as juniors."
    in_a_pool = False
    template = "category.html"

    name: Annotated[str, Ask("Name")]
    where: Annotated[str, Ask("Conditions", _CONDITIONS)] = ""
    remove: Annotated[bool, Ask("Remove this category", kind="checkbox")] = False

    @staticmethod
    def _conditions(ledger: RatingLedger, name: str) -> str:
        """Those that it has now, if it exists."""
        found = (each.where for each in ledger.categories().categories if fold(each.name) == fold(name))
        return "; ".join(next(found, list[str]()))

    @classmethod
    def defaults(cls, ledger: RatingLedger, given: Given) -> dict[str, list[str]]:
        return {"where": [cls._conditions(ledger, given.get("name", ""))]}

    @classmethod
    def background(cls, ledger: RatingLedger, given: Given) -> dict[str, Any]:
        return {"known": [field.name for field in ledger.fields().fields]}

    def foreseen(self, ledger: RatingLedger, how: How, dry_run: Written) -> dict[str, Any]:
        old = self._conditions(ledger, self.name)
        return {"warning": f"This takes the place of its present conditions: {old}"} if old and not self.remove else {}

    def write(self, ledger: RatingLedger, how: How) -> Written:
        where = [condition.strip() for condition in self.where.split(";") if condition.strip()]
        return ledger.category(self.name, where=where, remove=self.remove, **how)
