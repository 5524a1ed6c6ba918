"""Tables with one row for each member."""

from datetime import date

import numpy as np

from ... import times
from ...members import BIRTH_FIELDS, field_key
from ..language import dates
from ..language.values import is_summary
from ..layout.fields import Field, is_written_date
from ..layout.layout import Layout
from ..layout.seats import Seat
from ..sheet import DateOrder, Enrolled
from .people import NOBODY, People
from .rows import Rows, too_many_cells

_NO_ID = "0"  # as federations write it


def enrolled(layout: Layout, now: int, order: DateOrder | None) -> list[Enrolled]:
    rows = Rows(layout)
    name_columns = layout.get("player")  # a first name comes before the surname
    name_seat = Seat(None, *reversed(name_columns))
    names = People(rows, [name_seat], lists=False) if name_columns else None
    ids = [People(rows, [Seat(id=field)], lists=False) for field in layout.get("id")]
    cells = {field: rows.cells(field) for field in layout.get("field")}
    rows.read()
    shifted = [row for row, extra in rows.overflow.items() if extra]
    rows.reject(np.isin(np.arange(len(rows.line)), shifted), too_many_cells(rows.table.separator))

    texts = {field: column.texts() for field, column in cells.items()}
    dated = list(filter(_holds_dates, cells))
    days = _days([text for field in dated for text in texts[field]], now, order)
    texts |= {field: [days.get(text, text) for text in texts[field]] for field in dated}
    values = {field.header: column.spread(texts[field], object) for field, column in cells.items()}
    name_of = _keys(names) if names else [""] * len(rows.line)
    ids_of = [[key if key != _NO_ID else "" for key in _keys(column)] for column in ids]
    # An id is a field too, which says what kind of id it is.
    id_fields = {field.header: keys for field, keys in zip(layout.get("id"), ids_of, strict=True) if field.header}
    members = [
        Enrolled(
            line,
            name_of[row] or None,
            list(dict.fromkeys(column[row] for column in ids_of if column[row])),
            {title: column[row] for title, column in (id_fields | values).items()},
        )
        for row, line in enumerate(rows.line.tolist())
    ]
    rows.skip(np.array(list(map(_is_nobody, members)), bool), "no member")
    return [member for member, live in zip(members, rows.live.tolist(), strict=True) if live]


def _is_nobody(row: Enrolled) -> bool:
    """Such as a row of totals, or a rule that is drawn under the table. An id shows that Sum is somebody's name."""
    ids = [key for key in row.ids if any(map(str.isalnum, key))]
    return any(map(is_summary, ids)) if ids else not row.name or is_summary(row.name)


def _keys(people: People) -> list[str]:
    """Each row's name or id, and an empty text where it has none."""
    (numbers,) = people.identify()
    people.check([numbers])
    numbers = np.where(people.unknown, NOBODY, numbers)
    return ["" if number == NOBODY else people.keys[number] for number in numbers.tolist()]


def _holds_dates(field: Field) -> bool:
    return field_key(field.header) in BIRTH_FIELDS or field.share(is_written_date) > 0.5


def _days(texts: list[str], now: int, order: DateOrder | None) -> dict[str, str]:
    """Those that are dates, in the form in which they compare, such as 2010-03-25."""
    year = times.to_datetime(now).year
    readings = {text: dates.readings(text, year) for text in texts}
    order = order or next(iter(dates.fitting_orders(readings)), None)
    days: dict[str, str] = {}
    for text, found in readings.items():
        fitting = [day for form, day in found.items() if form == order or form not in (*dates.ORDERS, dates.UNIX)]
        if fitting:
            days[text] = date.isoformat(fitting[0])
    return days
