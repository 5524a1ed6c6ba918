"""Finding a pool's tournaments, and their matches."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ..ledger import spelling, times
from ..ledger.advice import Remedy, call, given
from ..ledger.errors import InvalidError, NotFoundError
from ..ledger.packed import Column, Matches, distinct
from ..ledger.times import Moment
from ..ledger.tournaments import Edition, plain_name
from . import words
from .cache.pool import Pool
from .cache.spans import combined, spans_of
from .history.corrections import Corrections
from .history.positions import BEFORE, LAST
from .history.timeline import Timeline
from .transaction import Reading

_DATED_NAME = re.compile(r"(.+?) \(?(\d{4}(?:-\d\d-\d\d)?)\)?")
_MARGIN = 2 * times.DAY  # further than another zone can move a match


def matches_of(pool: Pool, timeline: Timeline, numbers: Sequence[int] | Column, *, voided: bool) -> Iterator[Matches]:
    """The latest versions of the matches of some tournaments, in playing order, with or without the `voided`."""
    corrections = timeline.corrections.without_voids() if voided else timeline.corrections
    return _matches(pool, timeline, corrections, numbers)


def _matches(
    pool: Pool, timeline: Timeline, corrections: Corrections, numbers: Sequence[int] | Column
) -> Iterator[Matches]:
    bounds = combined([pool.records.matches.tournaments, spans_of([corrections.amended])])
    bounds = np.sort(bounds[np.isin(bounds["tournament"], numbers)], order="first")
    read_to = (times.NEVER, LAST)
    for first, last in bounds[["first", "last"]].tolist():
        after, through = max(read_to, (first - _MARGIN, BEFORE)), (last + _MARGIN, LAST)
        for chunk in corrections.versions(timeline.recorded, after, through):
            if len(own := chunk.take(np.isin(chunk.tournament, numbers))):
                yield own
        read_to = max(read_to, through)


def spans(pool: Pool, timeline: Timeline, numbers: Sequence[int] | None = None, *, voided: bool = False) -> Column:
    """Of some tournaments or of all. The stored span serves wherever no correction can have touched it."""
    corrections = timeline.corrections.without_voids() if voided else timeline.corrections
    stored, amended = pool.records.matches.tournaments, distinct(corrections.amended.tournament)
    if numbers is not None:
        stored, amended = stored[np.isin(stored["tournament"], numbers)], amended[np.isin(amended, numbers)]
    played = corrections.replaced["played"]
    touched = played.searchsorted(stored["last"], "right") > played.searchsorted(stored["first"])
    touched |= (stored["newest"] > corrections.known) | np.isin(stored["tournament"], amended)
    touched |= timeline.recorded is not pool.records.matches
    for first, last in corrections.undone_imports:
        touched |= (stored["oldest"] <= last) & (stored["newest"] >= first)
    afresh = distinct(np.concatenate([stored["tournament"][touched], amended[amended > 0]]))
    return combined([stored[~touched], spans_of(_matches(pool, timeline, corrections, afresh) if len(afresh) else ())])


def editions(pool: Pool, timeline: Timeline, numbers: Sequence[int]) -> list[Edition]:
    """Those of some tournaments that have any match in the pool, voided or not, oldest first."""
    if not numbers:
        return []
    rows, day = spans(pool, timeline, numbers, voided=True)[["tournament", "first", "last"]], timeline.zone.day
    found = [Edition(number, day(first), day(last)) for number, first, last in rows.tolist()]
    return sorted(found, key=lambda edition: edition.first_day)


def called(tx: Reading, pool: Pool, timeline: Timeline, name: str, on: Moment | None = None) -> list[Edition]:
    """The editions of a name, or those that were under way `on` a date or in a year, which may also end the name."""
    index = tx.projection.tournaments
    found = editions(pool, timeline, index.called(spelling.checked(name, "tournament")))
    if not found and re.fullmatch(r"#\d{1,9}", name, re.ASCII):
        found = editions(pool, timeline, [int(name[1:])])
    if not found and on is None and (dated := _DATED_NAME.fullmatch(name.strip())):
        found, on = editions(pool, timeline, index.called(dated[1])), dated[2]
    if not found:
        containing = index.of(index.containing(name))
        found = editions(pool, timeline, [n for n, own in containing.items() if plain_name(own) == spelling.fold(name)])
    if not found:
        similar = index.of(edition.number for edition in editions(pool, timeline, index.containing(name)[:200]))
        guess = f" Did you mean {' or '.join(map(repr, sorted(set(similar.values()))[:3]))}?" if similar else ""
        raise NotFoundError(f"There is no tournament {name!r}.{guess}", Remedy("See ", call("tournaments"), "."))
    if on is None:
        return found
    first, last = _days_of(on, timeline)
    if under_way := [edition for edition in found if edition.first_day <= last and edition.last_day >= first]:
        return under_way
    raise NotFoundError(f"{name!r} was not played on {on}. Its dates are {dates(found)}.")


def the_one_called(tx: Reading, pool: Pool, timeline: Timeline, name: str, on: Moment | None) -> Edition:
    found = called(tx, pool, timeline, name, on)
    if len(found) == 1:
        return found[0]
    numbered = Remedy(f"Or give its number in place of its name: {words.some([f'#{each.number}' for each in found])}.")
    raise InvalidError(
        f"There are {len(found)} tournaments called {name!r}: {dates(found)}.",
        Remedy("Say which with ", given(on=times.day_stamp(found[-1].first_day)), "."),
        *([numbered] if on else []),
    )


def _days_of(on: Moment, timeline: Timeline) -> tuple[int, int]:
    text = str(on)
    ends = (f"{text}-01-01", f"{text}-12-31") if len(text) == 4 and text.isdigit() else (on, on)
    first, last = (timeline.zone.day(times.instant(end, timeline.zone)) for end in ends)
    return first, last


def dates(found: list[Edition]) -> str:
    return words.some([words.days(edition.first_day, edition.last_day) for edition in reversed(found)])
