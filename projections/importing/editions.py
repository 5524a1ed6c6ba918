"""Which tournament each row is in: one that the pool has, or a new one."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from ...ledger import events
from ...ledger.packed import Column, Matches, distinct
from ...ledger.spelling import fold
from ...ledger.tournaments import Edition, edition_for
from ..cache.pool import Pool
from ..tournaments import editions, matches_of
from ..transaction import Reading
from .held import Rows

# A league meets again after a pause. An event in which somebody played this often within a week is over by then.
_PAUSE = 10  # days
_EVENT_DAYS = 7
_EVENT_MATCHES = 3


class Editions:
    """Numbers the tournaments of one write. A new one has a negative number until it is added."""

    def __init__(self, tx: Reading, pool: Pool) -> None:
        self._tx, self._pool = tx, pool
        self.new: dict[int, str] = {}
        self.extended: dict[int, tuple[int, int]] = {}  # the days that a tournament had, where it gains others
        self._withdrawn = {event.tournament for _, event in tx.decisions().of(events.Withdrawn, pool.name)}
        self._by_form: dict[str, list[Edition]] = {}

    def number(self, name: str, day: int) -> int:
        """For a match that is entered by hand."""
        self._load([name])
        return self._edition(name, day, lambda _: Matches.of([])).number

    def names(self, numbers: Column) -> dict[int, str]:
        """Of the tournaments among these, new or not."""
        present: list[int] = distinct(numbers).tolist()
        known = self._tx.projection.tournaments.of(number for number in present if number > 0)
        return known | {number: self.new[number] for number in present if number < 0}

    def place(self, rows: Rows) -> None:
        """Fill in the numbers of the rows' tournaments."""
        matches, timeline = rows.matches, self._pool.timeline
        if not len(matches) or rows.tournaments is None:
            return
        code_of = {name: code for code, name in enumerate(dict.fromkeys(rows.tournaments))}
        names, days = list(code_of), timeline.zone.days(matches.at)
        self._load(filter(None, names))
        if rows.whole and len(names) == 1 and names[0]:
            players = timeline.corrections.identities(matches.player)
            last_day = int(days.max()) + rows.further_days
            matches.tournament[:] = self._whole(names[0], int(days.min()), last_day, players).number
        else:
            codes = np.fromiter(map(code_of.__getitem__, rows.tournaments), np.int64)
            self._place_by_day(matches, names, codes, days)

    def _place_by_day(self, matches: Matches, names: list[str | None], codes: Column, days: Column) -> None:
        """Go through each name's days in order. `codes` has each match's place in `names`."""
        keys = (codes << 32) + days
        order = np.argsort(keys)
        keys = keys[order]

        def rows_on_its_days(code: int, edition: Edition) -> Matches:
            start, stop = keys.searchsorted((code << 32) + np.array([edition.first_day, edition.last_day + 1]))
            return matches.take(order[start:stop])

        starts = np.flatnonzero(np.diff(keys, prepend=keys[0] - 1))
        name_days: Iterable[tuple[int, int]] = zip(
            codes[order[starts]].tolist(), days[order[starts]].tolist(), strict=True
        )
        numbers: list[int] = []
        latest: dict[int, Edition] = {}  # by code
        for code, day in name_days:
            edition = latest.get(code)
            if edition and edition.number < 0 and day <= edition.last_day + _PAUSE:
                edition.extend(day)  # nearly every day of a large file, for which the other editions do not matter
            elif (name := names[code]) and not (edition and edition.first_day <= day <= edition.last_day):
                edition = latest[code] = self._edition(name, day, partial(rows_on_its_days, code))
            numbers.append(edition.number if edition else 0)
        matches.tournament[order] = np.repeat(numbers, np.diff(starts, append=len(keys)))

    def _edition(self, name: str, day: int, rows_of: Callable[[Edition], Matches]) -> Edition:
        """`rows_of` gives the matches of this write that are in an edition."""
        known = self._by_form[fold(name)]
        edition = edition_for((e for e in known if e.number not in self._withdrawn or not e.distance(day)), day)
        if edition is None or (edition.distance(day) > _PAUSE and self._is_over(edition, rows_of)):
            return self._new(name, day, day)
        if edition.number > 0 and edition.distance(day):
            self.extended.setdefault(edition.number, (edition.first_day, edition.last_day))
        edition.extend(day)
        return edition

    def _is_over(self, edition: Edition, rows_of: Callable[[Edition], Matches]) -> bool:
        """Whether it was an event of its own, such as one month's rapid, and not the first round of a league."""
        if edition.last_day - edition.first_day >= _EVENT_DAYS:
            return False
        seated = [rows_of(edition).player, self._players(edition)]
        return any(max(Counter[int](players.tolist()).values(), default=0) >= _EVENT_MATCHES for players in seated)

    def _whole(self, name: str, first_day: int, last_day: int, players: Column) -> Edition:
        """For a file that is a whole tournament, which is one that the pool has only if it has its days and players."""
        for edition in self._by_form[fold(name)]:
            same_days = edition.first_day <= last_day and edition.last_day >= first_day
            if same_days and np.isin(self._players(edition), players).any():
                return edition
        return self._new(name, first_day, last_day)

    def _players(self, edition: Edition) -> Column:
        """Of each seat of the matches that the pool has of an edition."""
        timeline = self._pool.timeline
        chunks = list(matches_of(self._pool, timeline, [edition.number], voided=True)) if edition.number > 0 else []
        return timeline.corrections.identities(Matches.join(chunks).player)

    def _new(self, name: str, first_day: int, last_day: int) -> Edition:
        edition = Edition(-1 - len(self.new), first_day, last_day)
        self.new[edition.number] = name
        self._by_form[fold(name)].append(edition)
        return edition

    def _load(self, names: Iterable[str]) -> None:
        """Find the pool's editions of all these names at once."""
        self._by_form = {fold(name): [] for name in names}
        forms = {number: form for form in self._by_form for number in self._tx.projection.tournaments.called(form)}
        for edition in editions(self._pool, self._pool.timeline, list(forms)):
            self._by_form[forms[edition.number]].append(edition)
