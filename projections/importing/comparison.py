"""A sheet against what its source said last time: which rows are the same, edited, removed or merely dropped."""

import numpy as np

from ...ledger.fingerprints import Key, Keys, Prints, mix
from ...ledger.packed import Column
from ...ledger.zones import DAY
from .coincidence import repeats
from .held import Held, Rows
from .sources import Said


class Comparison:
    """Make one, pair what else can be paired among the rows that are `free`, then call `find_edits`."""

    def __init__(self, rows: Rows, prints: Prints, said: Held, origins: Said) -> None:
        self.rows, self.said, self.borrowed, self.copied = rows, said, origins.borrowed, origins.copied
        self._prints, self._keys = prints, Keys(prints, said.prints)
        self._pairing = pairing = said.pairing(len(rows.matches))
        keys = self._keys
        exact = keys.time + keys.whole
        self.same = pairing.by([*keys.with_labels(exact + keys.games), *keys.with_labels(exact), *keys.with_ids(exact)])
        if rows.undated and self.repeats_results():
            self.same |= pairing.by(keys.with_ids(keys.whole))  # the given time is only for what is new
        self.overlaps = bool(self.same.any())
        self.dropped = np.zeros(len(said), bool)  # by slot: old rows that the sheet no longer carries
        self.removed = np.zeros(len(said), bool)

    @property
    def slots(self) -> Column:
        """For each row, the place of its match among those said, or -1."""
        return np.append(self.said.slots, -1)[self._pairing.version]

    @property
    def free(self) -> Column:
        return self._pairing.version < 0

    def pair_loosely(self) -> None:
        """Pair rows that have only lost or gained a detail. That is an edit, unless the match came from elsewhere."""
        paired = self._pairing.by(self._keys.same_match())
        self.same[paired] = self.borrowed[self.slots[paired]]

    def find_edits(self, among: Column, *, under_its_name: bool) -> None:
        """Pair some of the free rows with the matches that the sheet has lost, and say what becomes of the rest.

        A sheet that is known only by its contents may be an extract, so it removes nothing outside its own days.
        """
        keys, pairing, (first, last) = self._keys, self._pairing, self.rows.span
        if pairing.taken.all():
            return
        same_pair = [
            keys.id + keys.players,
            *keys.with_ids(keys.players + keys.time),
            *keys.with_ids(keys.players + keys.day),
        ]
        pairing.by([keys.id + keys.time, keys.time + keys.whole, *same_pair], among)
        if not self._is_the_same_sheet(among):  # the file is used afresh, for other matches
            self.dropped = ~pairing.taken
            return
        at_old_end = self._old_end() & (self.said.main.at < first) & ~self.copied
        in_place = keys.whole.among(held=~at_old_end[self.said.slots])
        pairing.by([keys.id.among(held=in_place.held), in_place, *self._redated_from_old_end(at_old_end)], among)
        lost = ~pairing.taken
        outside_days = (self.said.main.at < first) | (self.said.main.at >= last + DAY)
        self.dropped = lost & (at_old_end if under_its_name else outside_days) & ~self.copied
        self.removed = lost & ~self.dropped

    def _is_the_same_sheet(self, among: Column) -> bool:
        if self.overlaps or self.copied.any() or self.repeats_results():
            return True
        on_its_days = np.isin(self.said.prints.day[: len(self.said)], self._prints.day[among | ~self.free])
        with_its_players = np.zeros(len(self.said), bool)
        with_its_players[self.said.main.holding(np.isin(self.said.main.player, self.rows.matches.player))] = True
        on_its_days &= with_its_players
        return 2 * int(np.count_nonzero(self._pairing.taken | on_its_days)) > len(self.said)

    def repeats_results(self) -> bool:
        return repeats(self.said.prints.whole[: len(self.said)], self._prints.whole, self.rows.matches)

    def _before_any(self, kept: Column) -> Column:
        """The mask of the rows that come before any that is `kept`, counting from the sheet's old end.

        The sheet's dates, then and now, show which end that is. One step back alone may be a mistyped year.
        """
        rise = sum(int(np.sign(np.diff(at)).sum()) for at in (self.said.main.at, self.rows.matches.at))
        if rise > 0:
            return np.cumsum(kept) == 0
        return np.cumsum(kept[::-1])[::-1] == 0 if rise < -1 else np.zeros(len(kept), bool)

    def _old_end(self) -> Column:
        """The lost matches whose rows came before any that the sheet still has."""
        kept = self._pairing.taken
        if self.rows.undated or not kept.any():  # nothing shows that any row is old
            return np.zeros(len(kept), bool)
        return self._before_any(kept)

    def _redated_from_old_end(self, at_old_end: Column) -> list[Key]:
        """A new row that repeats a dropped one is just a new row, if it stands at the new end with a new date."""
        if not at_old_end.any():
            return []
        in_its_place, at = self._before_any(~self.free), self.rows.matches.at
        repeating = self._keys.whole.among(held=at_old_end[self.said.slots])
        other_year = Key(_day_of_year(at), _day_of_year(self.said.main.at)[self.said.slots])
        return [repeating.among(in_its_place | (at <= self.said.main.at.max())), repeating + other_year]


def _day_of_year(at: Column) -> Column:
    """A digest of the month and the day."""
    days = at.view("datetime64[us]").astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    return mix(months.astype(np.int64) % 12 * 32 + (days - months).astype(np.int64))
