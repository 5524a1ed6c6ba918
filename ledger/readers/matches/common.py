"""What the two shapes of table have in common: people, times, context, and rows that are not games."""

from collections.abc import Sequence

import numpy as np
import orjson

from ... import limits
from ...advice import Message
from ...packed import Column, Matches
from ..language.values import flag, remark_against
from ..layout.layout import Layout, add_columns
from ..layout.seats import seats_of
from ..sheet import Person, ReadOptions, Sheet
from .outcomes import ResultWords
from .people import People
from .rows import Cells, Rows, combine
from .timing import Times

_CONTEXT_LENGTH = 200
BAD_WEIGHT = f"A weight is above 0, and at most {limits.WEIGHT:g}."


class MatchTable:
    def __init__(self, layout: Layout, options: ReadOptions) -> None:
        self.layout, self.options = layout, options
        self.rows = Rows(layout)
        seats = [seat for side in layout.sides for seat in seats_of(side)]
        self.people = People(self.rows, seats, lists=not layout.table.columns)
        self.times = Times(self.rows, options)
        self.context = {role: cells for role in ("tournament", "round") if (cells := self.cells(role))}
        self.kept = {field.label: self.rows.cells(field) for field in layout.get("metadata")} | self.context
        self.weights = self.cells("weight")
        self.statuses = [self.rows.cells(field) for field in layout.get("status")]

    def cells(self, role: str) -> Cells | None:
        field = self.layout.one(role)
        return field and self.rows.cells(field)

    def load(self) -> list[Column]:
        """Read the table, and give each seat's people."""
        self.rows.read()
        seats = self.people.identify()
        words = ResultWords(self.layout)
        for field, cells in zip(self.layout.get("status"), self.statuses, strict=True):
            marked = remark_against(field.title.key)  # a column called forfeit, say
            reasons = [
                marked if marked and flag(text) else words.skipped(text) or remark_against(text)
                for text in cells.texts()
            ]
            self.rows.skip_by(cells, reasons)
        return seats

    def read_weights(self) -> Column | None:
        """Each row's weight, NaN where blank. A column's header is not enough: it may be a boxer's weight."""
        if not self.weights:
            unused = [
                field for field in self.layout.original.free() if field.title.key == "weight" and field.is_numeric
            ]
            if unused and "weight" not in self.layout.memory.named:
                remedy = add_columns("If it says how much a match counts, add", weight=unused[:1])
                self.rows.notes.append(Message(f"The column {unused[0].label!r} is not used.", remedy))
            return None
        weights = self.rows.numbers(self.weights, "weight")
        self.rows.reject((weights <= 0) | (weights > limits.WEIGHT), BAD_WEIGHT)
        return weights

    def finished(
        self, source: str, people: list[Person], matches: Matches, ids: Sequence[str | None] | None, rows: Column
    ) -> Sheet:
        """`rows` holds the position of each match's first row, or is their mask."""
        sheet = Sheet(source, self.layout.table.reading, people, matches, ids, self._metadata(rows))
        sheet.span, sheet.undated = self.times.span()
        sheet.tournament_days = self.times.tournament_days()
        return sheet

    def _metadata(self, which: Column) -> list[str | None] | None:
        if not self.kept:
            return None
        columns = {role: (cells.texts(), cells.codes[which]) for role, cells in self.kept.items()}
        first, numbers = combine([codes for _, codes in columns.values()])
        objects: list[str | None] = []
        for row in first.tolist():
            found = {role: texts[codes[row]][:_CONTEXT_LENGTH] for role, (texts, codes) in columns.items()}
            found = {role: text for role, text in found.items() if text.strip("?-")}
            objects.append(orjson.dumps(found).decode() if found else None)
        return np.array(objects, object)[numbers].tolist() if any(objects) else None
