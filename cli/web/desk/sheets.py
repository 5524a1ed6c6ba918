"""Importing an uploaded sheet: how it is read, and what it would change."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import Field, computed_field

from ....ledger.errors import ConflictError, InvalidError
from ....projections.answers.writes import ImportResult, Written
from ....projections.facade import RatingLedger
from .forms import Ask
from .job import Given, How, Job, rehearsal

_MOST_LISTED = 50  # of the new, the edited and the gone matches

_ENCODINGS = {
    "": "Work it out",
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1257": "Baltic",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}
_DATE_ORDERS = {"": "Work it out", "dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}
_EDITS = {
    "": "Correct or void their matches",
    "sync": "Follow the sheet exactly, its order too",
    "append": "Keep their matches, and add the rows as new",
}
_ALIKE = {"": "Ask me", "same": "They are the same matches", "different": "They are different matches"}
_RESULT_ROLES = {
    "time": "Date or time",
    "winner": "Winner",
    "loser": "Loser",
    "a": "First side (white, home)",
    "b": "Second side (black, away)",
    "result": "Result",
    "score_a": "First side's score",
    "score_b": "Second side's score",
    "draw": "Was it a draw?",
    "neutral": "Was it on neutral ground?",
    "tournament": "Tournament",
    "round": "Round",
    "id": "Match id",
    "status": "Status or comment",
    "match": "Which match (a row per player)",
    "player": "Player (a row per player)",
    "rank": "Place (a row per player)",
    "score": "Score",
    "team": "Team (a row per player)",
    "advantage": "Was at home (a row per player)",
    "group": "Group or table",
    "sides": "Both sides in one cell",
    "finisher": "Finishers, in order",
    "winners": "Winners, in one cell",
    "losers": "Losers, in one cell",
    "players_a": "First side's players, in one cell",
    "players_b": "Second side's players, in one cell",
    "players": "A side's players, in one cell",
    "ignore": "Not used",
}
_RATING_ROLES = {"player": "Player", "rating": "Rating", "rd": "Uncertainty (RD)", "volatility": "Volatility"}
_MEMBER_ROLES = {"player": "Name", "id": "Membership number or id"}

DateOrder = Annotated[Literal["dmy", "mdy", "ymd"] | None, Ask("Order of dates", "", "select", _DATE_ORDERS)]
AllowNew = Annotated[bool, Ask("None of the new players is somebody who was erased", kind="checkbox")]


class SheetJob(Job):
    template = "sheet.html"
    preview_template = "sheet_preview.html"
    about = "Nothing changes until you confirm."

    upload: Annotated[str, Ask("Sheet", kind="hidden")]
    path: str  # set by the server
    header: list[str] = Field(exclude=True)
    role: list[str | None] = Field(exclude=True)  # that was chosen for each header
    skip_invalid: Annotated[bool, Ask("Leave out the rows that cannot be read", kind="checkbox")] = False
    no_header: Annotated[bool, Ask("The first row is not a heading", kind="checkbox")] = False
    sheet: Annotated[str | None, Ask("Tab of the workbook")] = None
    encoding: Annotated[str | None, Ask("Alphabet", "If accents look wrong.", "select", _ENCODINGS)] = None

    def load(self, ledger: RatingLedger, how: How, **reading: Any) -> ImportResult:
        """The library's call. `reading` holds the options that every kind of sheet has."""
        raise NotImplementedError

    @computed_field
    @property
    def columns(self) -> dict[str, list[str]]:
        columns: dict[str, list[str]] = {}
        for header, role in zip(self.header, self.role, strict=False):
            if role:
                columns.setdefault(role, []).append(header)
        return columns

    def write(self, ledger: RatingLedger, how: How) -> Written:
        reading = self.model_dump(include={"no_header", "sheet", "encoding", "skip_invalid"}, exclude_none=True)
        return self.load(ledger, how, columns=self.columns, **reading)

    @classmethod
    def background(cls, ledger: RatingLedger, given: Given) -> dict[str, Any]:
        chosen = dict(zip(given.getlist("header"), given.getlist("role"), strict=False))
        return {"chosen": chosen, "roles": cls.labels()["columns"].choices}


class ResultsJob(SheetJob):
    title = "Import results"

    date_order: DateOrder = None
    at: Annotated[date | None, Ask("Day of rows without a date", kind="date")] = None
    tournament: Annotated[str | None, Ask("Tournament", "If the whole sheet is one tournament.")] = None
    edits: Annotated[
        Literal["sync", "append"] | None, Ask("Rows that were edited or removed", "", "select", _EDITS)
    ] = None
    alike: Annotated[
        Literal["same", "different"] | None, Ask("Rows that are like earlier matches", "", "select", _ALIKE)
    ] = None
    source: Annotated[str | None, Ask("Another name for this sheet", "If another sheet had the same file name.")] = None
    words: Annotated[str, Ask("Words for results", "Such as: gewonnen=win; remis=draw; abgesagt=skip")] = ""
    skip: Annotated[str, Ask("Rows to leave out", "A heading and a value, such as: event=Friendly")] = ""
    fill_down: Annotated[bool, Ask("An empty date, match or round is the one above", kind="checkbox")] = False
    all_sheets: Annotated[bool, Ask("Read every tab", kind="checkbox")] = False
    reread: Annotated[bool, Ask("Forget how it was read last time", kind="checkbox")] = False

    @classmethod
    def labels(cls) -> dict[str, Ask]:
        edits = {name: Ask(_EDITS[name]) for name in ("sync", "append")}
        return cls.asks() | edits | {"columns": Ask("Columns", choices=_RESULT_ROLES)}

    def load(self, ledger: RatingLedger, how: How, **reading: Any) -> ImportResult:
        reading |= self.model_dump(
            include={"date_order", "at", "tournament", "alike", "source", "fill_down", "all_sheets", "reread"}
        )
        reading |= {"words": dict(_pairs(self.words)), "skip": _pairs(self.skip), "append": self.edits == "append"}
        reading["pool"] = self.pool
        try:
            return ledger.import_files(self.path, sync=self.edits == "sync", **reading, **how)
        except ConflictError as error:
            if not any("sync" in call.parameters for remedy in error.remedies for call in remedy.calls):
                raise
        # The command line stops to show the edited rows. Here the preview shows them.
        return ledger.import_files(self.path, sync=True, **reading, **how)

    def foreseen(self, ledger: RatingLedger, how: How, dry_run: Written) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        with rehearsal(ledger):
            self.write(ledger, how)
            for kind in ("match", "amend", "void"):
                changes[kind] = ledger.log(after=dry_run.event, types=[kind], limit=_MOST_LISTED)
        return {"changes": changes}


def _pairs(text: str) -> list[tuple[str, str]]:
    parts = [part.partition("=") for part in text.split(";") if part.strip()]
    if wrong := [before for before, sign, _ in parts if not sign]:
        raise InvalidError(f"“{wrong[0].strip():.60}” needs an equals sign, as in the example beside its field.")
    return [(before.strip(), after.strip()) for before, _, after in parts]


class RatingsJob(SheetJob):
    title = "Import starting ratings"

    rd: Annotated[float | None, Ask("Uncertainty (RD)", "For rows that give none.", "number")] = None
    allow_new: AllowNew = False

    @classmethod
    def labels(cls) -> dict[str, Ask]:
        return cls.asks() | {"columns": Ask("Columns", choices=_RATING_ROLES)}

    def load(self, ledger: RatingLedger, how: How, **reading: Any) -> ImportResult:
        return ledger.seed_file(self.path, rd=self.rd, allow_new=self.allow_new, pool=self.pool, **reading, **how)


class MembersJob(SheetJob):
    title = "Import members"
    in_a_pool = False

    date_order: DateOrder = None
    allow_new: AllowNew = False

    @classmethod
    def labels(cls) -> dict[str, Ask]:
        return cls.asks() | {"columns": Ask("Columns", choices=_MEMBER_ROLES)}

    def load(self, ledger: RatingLedger, how: How, **reading: Any) -> ImportResult:
        return ledger.members(self.path, date_order=self.date_order, allow_new=self.allow_new, **reading, **how)


SHEETS: dict[str, type[SheetJob]] = {"results": ResultsJob, "members": MembersJob, "ratings": RatingsJob}
