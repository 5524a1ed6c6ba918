"""The columns that say when and where a match was played, and whether it was."""

from ...advice import Remedy, given
from ..language import dates
from ..language.values import flag, number
from .fields import Field, is_date, is_written_date, quoted
from .layout import Layout, Shape, add_columns
from .results import remarks

# The usual headers of a date, the likeliest first.
_DATE_KEYS = (
    *("playedat", "datetime", "timestamp", "date", "matchdate", "gamedate", "dateplayed", "playedon", "racedate"),
    *("eventdate", "tourneydate", "utcdate", "dateutc", "datetimeutc", "dateofmatch", "dateofgame", "startdate"),
    *("startedat", "at", "when", "tstamp", "datum", "fecha", "data", "dato", "gameday", "createdat", "starttime"),
    *("time", "played", "day"),
)
_ID_KEYS = ("matchid", "gameid", "id", "uuid")


def find_time(layout: Layout) -> None:
    if "time" in layout.roles:
        return
    free = [field for field in layout.free() + layout.get("match") if not field.title.has("aside")]
    by_key = [field for key in _DATE_KEYS for field in free if field.title.key == key]
    headed = [*by_key, *(field for field in free if field.title.has("date", "time") and not field.title.mark)]
    found = [field for field in headed if field.share(is_date) >= 0.5]
    found = found or _dates_by_cells(layout, free) or _year_month_day(free)
    if not found:
        # A column that is plainly meant for dates stays, so that what is wrong with it is reported.
        found = [field for field in headed if field.title.says("date", "match", "start")][:1]
        found = found or [field for field in by_key if not field.counts and not field.title.has("time", "day")][:1]
    elif not found[0].title.says("year"):
        found = found[:1]
    clocks = [field for field in free if field.title.has("time", "start") and field not in found]
    clocks = [field for field in clocks if field.title.only("time", "start", "match") and not field.shows(is_date)]
    clocks.sort(key=lambda field: field.title.key != "time")
    clocks = [field for field in clocks if field.is_thin or field.share(dates.clock)]
    layout.offer("time", found + clocks[:1] if found else [])


def _dates_by_cells(layout: Layout, free: list[Field]) -> list[Field]:
    found = [field for field in free if field.shows(is_written_date) and not field.title.mark]
    if len({tuple(field.cells) for field in found}) > 1:
        remedies = [add_columns(f"To date the matches by {field.label!r}, add", time=[field]) for field in found[:3]]
        remedies.append(Remedy("To use none, add ", given(columns={"time": [""]}, at="DATE"), "."))
        raise layout.unclear(f"{quoted(found)} all hold dates.", *remedies)
    return found


def _year_month_day(free: list[Field]) -> list[Field]:
    parts = [next((field for field in free if field.title.says(part)), None) for part in ("year", "month", "day")]
    year, month, day = parts
    return [year, month, day] if year and month and day and day.shows(lambda text: 1 <= number(text) <= 31) else []


def find_context(layout: Layout) -> None:
    free = layout.free()
    events = [field for field in free if field.title.says("tournament", "name")]
    events.sort(key=lambda field: not field.title.key.startswith("tourn"))
    layout.offer("tournament", events[:1])
    layout.offer("round", [field for field in free if field.title.says("round")][:1])
    layout.offer("status", remarks(layout))
    if layout.shape is Shape.ROW_PER_PLAYER:
        groups = [field for field in layout.free() if field.title.says("group")]
        groups.sort(key=lambda field: field.title.key not in ("table", "heat"))
        layout.offer("group", groups[:1] + [field for field in events if field.title.key == "event"][: len(events) - 1])
        layout.offer("advantage", [field for field in free if field.title.says("advantage")][:1])
        return
    layout.offer("id", [field for key in _ID_KEYS for field in free if field.title.key == key][:1])
    if layout.shape in (Shape.TWO_SIDES, Shape.VERSUS):
        layout.offer("neutral", [field for field in free if field.title.says("neutral")][:1])
        draws = [field for field in free if field.title.says("draw") and field.admits(lambda text: flag(text) >= 0)]
        layout.offer("draw", draws[:1])
