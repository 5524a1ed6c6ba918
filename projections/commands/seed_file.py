"""Seeding players from a rating list."""

from math import nan

import numpy as np

from ...ledger import events
from ...ledger.errors import InvalidError
from ...ledger.readers.sheet import Problem, RatingList
from .. import words
from ..answers.writes import ImportResult
from ..history.scenario import SEEDS
from ..transaction import Writing
from .files import Counts, file_read, import_result, refuse_invalid
from .outcome import Impact, optional_reason, written
from .players import Roster, announce_imported
from .seeds import Seed, misfits


def seed_file(
    tx: Writing, pool_name: str, listing: RatingList, reason: str | None, *, skip_invalid: bool
) -> ImportResult:
    pool, roster, reason = tx.pool(pool_name), Roster(tx), optional_reason(reason)
    impact, who = Impact(tx, [pool], len(listing.players)), tx.decisions().who
    seeds: dict[int, tuple[int, Seed]] = {}  # by line
    lines: dict[int, int] = {}  # by player
    for line, person, rating, rd, volatility in listing.players:
        try:
            number, values = roster.number(person), Seed.checked(rating, rd, volatility)
            if lines.setdefault(who(number), line) != line:
                raise InvalidError(f"this is the same player as on line {lines[who(number)]}")
            seeds[line] = number, values
        except InvalidError as error:
            listing.invalid.append(Problem(line, error.message))
    rows = np.array([(line, who(number), *_columns(values)) for line, (number, values) in seeds.items()], SEEDS)
    for line, misfit in misfits(pool, rows).items():
        listing.invalid.append(Problem(line, f"the {misfit.problem}"))
        del seeds[line]
    refuse_invalid([listing], skip_invalid=skip_invalid)

    held = {player: values for _, player, *values in pool.timeline.scenario.seeds.tolist()}
    new = [
        (number, values)
        for number, values in seeds.values()
        if not np.array_equal(held.get(who(number), ()), _columns(values), equal_nan=True)
    ]
    if new:
        first = tx.next_event()
        final = roster.add_those_in(np.array([number for number, _ in new]))
        tx.append_payloads(events.Seeded.type, [values.event(pool, int(final[n])).payload() for n, values in new])
        tx.append(events.Imported(pool=pool.name, first=first, rows=len(new)), reason=reason, source0=listing.source)
    added = range(roster.first_new, tx.names.count())
    new_players, notes = announce_imported(tx, pool, added)
    outcome = written(tx, f"Seeded {words.count(len(new), 'player')}", impact, notes=notes, new_players=new_players)
    first_rows = [f"{row.person.name or row.person.key}: {row.rating:g}" for row in listing.players[:3]]
    counts = Counts(imported=len(new), already_present=len(seeds) - len(new))
    return import_result(outcome, [listing], [file_read(listing, first_rows)], counts, len(added))


def _columns(values: Seed) -> tuple[float, float, float]:
    return values.rating, values.rd or nan, values.volatility or nan
