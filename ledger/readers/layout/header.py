"""Which of a table's first rows is its header, if any is."""

from collections import Counter
from statistics import median_high

from .. import limits
from ..formats.table import Grid, Row
from ..language.titles import title_of
from ..language.values import blank, is_number, not_a_game
from ..language.vocabulary import squeeze
from ..memory import Memory
from .fields import is_figure

_WIDEST = 60  # columns that are looked at


def take_header(table: Grid, memory: Memory) -> None:
    """Move the header out of the rows, with all that is above it. A table without one gets empty headers."""
    if table.header:
        return
    lines, rows = table.first_rows()
    rows = rows[: 2 * limits.TITLE_ROWS]
    position = None if memory.no_header else _position([row[:_WIDEST] for row in rows], memory)
    if position is None:
        memory.no_header = True
        table.header = [""] * max(map(len, rows), default=0)
        return
    if any(map(any, rows[:position])):
        table.reading.notes.append(f"The header is on line {lines[position]}; what is above it was left out.")
    table.header = rows[position]
    table.drop_first(position + 1)


def _position(rows: list[Row], memory: Memory) -> int | None:
    rows = [[cell.strip() for cell in row] for row in rows]
    filled = {at: row for at, row in enumerate(rows) if any(row)}
    if not filled:
        return None
    expected = {squeeze(name) for found in (memory.named | memory.columns).values() for name in found}
    # A header's words are not found again below it, except in a repeat of the whole header.
    seen = Counter(cell for row in set(map(tuple, filled.values())) for cell in enumerate(row))

    def merit(at: int) -> int:
        cells = [cell for cell in enumerate(rows[at]) if cell[1]]
        figures = [text for _, text in cells if is_figure(text) and not text.isdecimal()]
        words = [text for column, text in cells if seen[column, text] == 1 and not is_number(text)]
        if len(words) < len(cells) / 2:
            return 0
        known = sum(2 if squeeze(text) in expected else title_of(text).familiar for text in words)
        return known - 2 * len(figures)

    best = max((at for at in filled if at < limits.TITLE_ROWS), key=merit, default=min(filled))
    usual_width = median_high(sum(map(bool, row)) for row in filled.values())
    wide = [at for at, row in filled.items() if 2 * sum(map(bool, row)) > usual_width]
    if merit(best) >= 2:
        return best
    if not _is_data(rows[wide[0]], rows[wide[0] + 1 :]) or (memory.columns and not memory.no_header):
        return wide[0]
    return None


def _is_data(row: Row, below: list[Row]) -> bool:
    """Whether a row is like those below it: figures stand above figures, or its words come up again."""
    below = [other for other in below if any(other) and other != row]
    alike = unlike = 0
    for at, text in enumerate(row):
        cells = [other[at] for other in below[:20] if at < len(other) and other[at]]
        if text and 2 * sum(map(is_figure, cells)) > len(cells):
            alike += is_figure(text)
            unlike += not is_figure(text) and not blank(text) and not not_a_game(text)
    if alike or unlike:
        return not unlike
    words = {cell for other in below for cell in other}
    return 2 * sum(text in words for text in row if text) > sum(map(bool, row))
