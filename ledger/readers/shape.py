"""What the two shapes of table have in common: people, dates, context, and rows that are not games."""

import re

import numpy as np
import orjson

from ..errors import InvalidError
from ..packed import Column
from .columns import Rows, combine
from .dates import Dates
from .headers import Layout, squeeze
from .people import People
from .sheet import ReadOptions
from .values import blank, flag, not_a_game

_CONTEXT_LENGTH = 200
_JOINT = re.compile(r"(?<=[\w.)])(?: ?[+/&] ?| and | und )(?=\w)")


class Shape:
    def __init__(self, rows: Rows, layout: Layout, options: ReadOptions) -> None:
        self.rows, self.layout, self.options = rows, layout, options
        self.people = People(rows, [seat for side in layout.sides for seat in side])
        self.dates = Dates(rows, layout, options)
        self.context = {role: rows.cells(layout.roles[role][0]) for role in ("event", "round") if role in layout.roles}
        self.status = rows.cells(layout.roles["status"][0]) if "status" in layout.roles else None

    def load(self) -> list[Column]:
        """Read the table, and give each seat's people."""
        self.rows.read(self.layout.unwanted)
        reject_shifted(self.rows, self.layout)
        seats = self.people.identify()
        self._check_single()
        if self.status:
            title = squeeze(self.layout.title("status"))
            marked = not_a_game(title)  # a column called forfeit, say
            words = [title if marked and flag(text) else text for text in self.status.texts()]
            self.rows.skip_by(self.status, [not_a_game(word, whole=True) for word in words])
        return seats

    def _check_single(self) -> None:
        """Refuse ann+bo as one player, unless the user says that it is."""
        names = [name for name in self.people.keys[: min(self.people.first_id, 1000)] if not blank(name)]
        if self.layout.stems[0].startswith("model"):  # called maker/model
            names = [name.replace("/", "") if " / " not in name else name for name in names]
        joined = [name for name in names if _JOINT.search(name)]
        # Among singles, pairs show by being made of the other players. So is Serbia and Montenegro, but it is rare.
        alone = set(names)
        pairs = [name for name in joined if alone.issuperset(_JOINT.split(name))]
        full = 2 * len(joined) > len(names) or len(pairs) > 3 or 10 * len(pairs) > max(10, len(names))
        if full and not self.layout.named and max(map(len, self.layout.sides)) == 1:
            raise InvalidError(
                f"A cell such as {(pairs or joined)[0]!r:.60} seems to hold several players. Give each a column, as in "
                f"winner1 and winner2. To rate the team as one, add {self.layout.naming()}."
            )

    def metadata(self, which: Column) -> list[str | None] | None:
        """The context of the rows at the given positions, or under the given mask."""
        if not self.context:
            return None
        columns = {role: (cells.texts(), cells.codes[which]) for role, cells in self.context.items()}
        first, numbers = combine([codes for _, codes in columns.values()])
        objects: list[str | None] = []
        for row in first.tolist():
            found = {role: texts[codes[row]][:_CONTEXT_LENGTH] for role, (texts, codes) in columns.items()}
            found = {role: text for role, text in found.items() if text.strip("?-")}
            objects.append(orjson.dumps(found).decode() if found else None)
        return np.array(objects, object)[numbers].tolist() if any(objects) else None


def reject_shifted(rows: Rows, layout: Layout) -> None:
    """Reject rows that outrun the header, where an unquoted separator could have done that unnoticed."""
    roles = ("result", "scoreline", "score_b", "rank", "score", "rating", "rd", "volatility")
    checked = max((layout.roles[role][0] for role in roles if role in layout.roles), default=-1)
    # A split name pushes text into a later result, which is then refused. A split 0,5 leaves a good result.
    last_seat = max(map(max, layout.seated()))
    names_safe = checked > last_seat
    numbers_safe = rows.width - checked > 3
    shifted = np.zeros(len(rows.live), bool)
    for row, extra in rows.overflow.items():
        if extra or last_seat < rows.width - 1:
            shifted[row] = not names_safe or (extra.isdecimal() and not numbers_safe)
    rows.reject(shifted, f"It has more cells than the header. Put quotes around a cell with {rows.table.separator!r}.")
