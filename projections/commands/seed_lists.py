"""Seeding many players at once: from a rating list, or from another pool."""

from math import nan

import numpy as np

from ...ledger import events, times
from ...ledger.advice import Remedy, given
from ...ledger.errors import InvalidError
from ...ledger.readers.sheet import Listed, Problem, RatingList
from .. import words
from ..answers.writes import ImportResult, Written
from ..cache.pool import Pool
from ..history.scenario import SEEDS
from ..queries.question import Scope, ask
from ..queries.ranking import ranking_of
from ..queries.standings import values
from ..transaction import Writing
from .files import Counts, file_read, import_result, refuse_invalid
from .list_newcomers import refuse_after_erasure
from .outcome import Impact, optional_reason, written
from .players import Roster, announce_imported
from .seeds import Seed, misfits, refuse_misfits


def seed_file(
    tx: Writing,
    pool_name: str,
    listing: RatingList,
    default_rd: float | None,
    reason: str | None,
    *,
    skip_invalid: bool,
    allow_new: bool,
) -> ImportResult:
    pool, roster, reason = tx.pool(pool_name), Roster(tx), optional_reason(reason)
    impact, who = Impact(tx, [pool], len(listing.players)), tx.decisions().who
    if listing.of_games:
        _keep_newcomers(tx, pool, listing)
    seeds: dict[int, tuple[int, Seed]] = {}  # by place in the list
    lines: dict[int, int] = {}  # by player
    for place, (line, person, rating, rd, volatility, _) in enumerate(listing.players):
        try:
            number, seed = roster.number(person), Seed.checked(rating, rd or default_rd, volatility)
            if who(number) in lines:
                raise InvalidError(f"this is the same player as on line {lines[who(number)]}")
            seeds[place], lines[who(number)] = (number, seed), line
        except InvalidError as error:
            listing.invalid.append(Problem(line, error.message))
    rows = np.array([(place, who(number), *_columns(seed)) for place, (number, seed) in seeds.items()], SEEDS)
    for place, misfit in misfits(pool, pool.timeline, rows).items():
        listing.invalid.append(Problem(listing.players[place].line, f"the {misfit.problem}"))
        del seeds[place]
    refuse_invalid([listing], skip_invalid=skip_invalid)
    if not allow_new:
        refuse_after_erasure(tx, listing, roster.new)

    count = _append_seeds(tx, pool, roster, list(seeds.values()), reason, listing)
    added = range(roster.first_new, tx.names.count())
    new_players, notes = announce_imported(tx, added)
    outcome = written(tx, f"Seeded {words.count(count, 'player')}", impact, notes=notes, new_players=new_players)
    first_rows = [f"{row.person.name or row.person.key}: {row.rating:g}" for row in listing.players[:3]]
    counts = Counts(imported=count, already_present=len(seeds) - count)
    return import_result(outcome, [listing], [file_read(listing, first_rows)], counts, len(added))


def _keep_newcomers(tx: Writing, pool: Pool, listing: RatingList) -> None:
    """Leave out those who have a rating here: who are seeded, or had played before their games in the file."""
    people, timeline = tx.people(), pool.timeline
    first_match = np.full(tx.names.count(), times.FOREVER)
    for chunk in timeline.matches():
        np.minimum.at(first_match, chunk.player, np.repeat(chunk.at, np.diff(chunk.starts)))
    first_match[timeline.scenario.seeds["player"]] = times.NEVER

    def is_new(row: Listed) -> bool:
        number = people.find(row.person.key, typed=not row.person.exact)
        start = times.FOREVER if row.first_day is None else times.when(row.first_day, timeline.zone).at
        return number is None or first_match[people.decisions.who(number)] >= start

    newcomers = list(filter(is_new, listing.players))
    known = [Problem(row.line, "already rated here") for row in set(listing.players) - set(newcomers)]
    listing.left_out += known
    listing.skipped.update(problem.message for problem in known)
    listing.players = newcomers


def seed_from_pool(tx: Writing, pool_name: str, origin: Scope, rd: float | None, reason: str | None) -> Written:
    """Everybody on another pool's list. `rd` is the least that they start with."""
    pool, question, reason = tx.pool(pool_name), ask(tx, origin), optional_reason(reason)
    if question.pool is pool:
        raise InvalidError(
            "A pool cannot be seeded from itself.", Remedy("Name the new one with ", given(pool=...), ".")
        )
    standings, impact = question.standings(), Impact(tx, [pool])
    seeds: list[tuple[int, Seed]] = []
    for number in np.flatnonzero(ranking_of(standings).listed).tolist():
        own = values(standings.player(number), standings.setup.rules)
        seeds.append((number, Seed.checked(own.rating, max(own.rd or 0, rd or 0) or None, own.volatility)))
    if not seeds:
        raise InvalidError(f"Nobody has a rating in the pool {origin.pool!r} as of {question.moment().moment}.")
    count = _append_seeds(tx, pool, Roster(tx), seeds, reason, None)
    refuse_misfits(tx, pool)
    summary = f"Seeded {words.count(count, 'player')} from the pool {origin.pool!r} as of {question.moment().moment}."
    return written(tx, summary, impact)


def _append_seeds(
    tx: Writing, pool: Pool, roster: Roster, seeds: list[tuple[int, Seed]], reason: str | None, file: RatingList | None
) -> int:
    """Append those that the pool lacks as one import, and return how many they are."""
    who, held = tx.decisions().who, {player: row for _, player, *row in pool.timeline.scenario.seeds.tolist()}
    new = [(n, seed) for n, seed in seeds if not np.array_equal(held.get(who(n), ()), _columns(seed), equal_nan=True)]
    if new:
        first = tx.next_event()
        final = roster.add_those_in(np.array([number for number, _ in new]))
        visitors, source = (file.of_games, file.source) if file else (False, None)
        payloads = [seed.event(pool, int(final[n]), visitor=visitors).payload() for n, seed in new]
        tx.append_payloads(events.Seeded.type, payloads)
        tx.append(events.Imported(pool=pool.name, first=first, rows=len(new)), reason=reason, source0=source)
    return len(new)


def _columns(seed: Seed) -> tuple[float, float, float, bool]:
    """As in a row of SEEDS."""
    return seed.rating, seed.rd or nan, seed.volatility or nan, True
