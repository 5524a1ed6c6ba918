"""Places in a finishing order: 3, 3rd, T3, a time, or DNF."""

import re

from .values import is_number
from .vocabulary import plain, squeeze

_UNFINISHED = re.compile(r"dnf|dsq|dq|disq(ualified)?|ret(ired)?|r|nc|wd|cut|mc|otl|didnotfinish")
_ABSENT = re.compile(r"dns|dnq|dnpq|dnp|abs(ent)?|didnotstart")
_PLACE = re.compile(r"[t=#p第]? ?(\d+) ?(?:st|nd|rd|th|er|e|o|°|\.|位|着|名|위|등)? ?[=t]?")
_DURATION = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):(\d\d(?:[.,]\d{1,9})?)")


def unfinished(text: str) -> bool:
    return text == "\\N" or bool(_UNFINISHED.fullmatch(squeeze(text)))


def absent(text: str) -> bool:
    return bool(_ABSENT.fullmatch(squeeze(text)))


def as_number(text: str) -> str:
    """A place without its ornaments, or a time in seconds. Other text stays as it is."""
    if place := _PLACE.fullmatch(text.lower() if "½" in text else plain(text).lower()):
        return place[1]
    if taken := _DURATION.fullmatch(text):
        hours, minutes, seconds = taken.groups("0")
        return f"{int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(',', '.')):.9f}"
    return text


def is_ordinal(text: str) -> bool:
    """Whether it is written as a place, as 3rd and 3위 are. A bare 3 may be points, and P3 a name."""
    return (
        not is_number(text)
        and not text.lower().startswith(("p", "t", "#"))
        and bool(_PLACE.fullmatch(plain(text).lower()))
    )


def is_duration(text: str) -> bool:
    return bool(_DURATION.fullmatch(text))


def is_placing(text: str) -> bool:
    return is_number(as_number(text)) or unfinished(text) or absent(text)


def are_places(values: list[float]) -> bool:
    """Whether these could be the places in one match, such as 1, 2, 2, 4 or 1, 2, 2, 3."""
    ordered = sorted(values)
    return len(ordered) > 1 and all(value.is_integer() and 1 <= value <= at for at, value in enumerate(ordered, 1))
