"""Seeding players from a rating list."""

from collections.abc import Sequence
from math import nan

import numpy as np

from ...ledger import events
from ...ledger.errors import InvalidError
from ...ledger.readers.sheet import Problem
from ..answers.writes import ImportResult
from . import words
from .base import MAIN
from .entering import checked_seed
from .files import Columns, File, FileJobs, refuse_invalid
from .writing import checked_reason


class Seeding(FileJobs):
    def seed_file(
        self,
        file: File,
        *,
        pool: str = MAIN,
        columns: Columns | None = None,
        skip: Sequence[tuple[str, str]] = (),
        skip_invalid: bool = False,
        encoding: str | None = None,
        no_header: bool = False,
        sheet: str | None = None,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
    ) -> ImportResult:
        """Seed every player of a rating list. One `undo` reverses them all."""
        from ...ledger.readers.files import read_ratings

        reason = checked_reason(reason, required=False)
        listing = read_ratings(
            file,
            self._options(
                pool,
                {},
                columns,
                None,
                skip=skip,
                encoding=encoding,
                no_header=no_header,
                sheets=[sheet] if sheet else [],
            ),
        )
        refuse_invalid([listing], skip_invalid)
        with self._writing(by, dry_run):
            target, known = self._pool_for_entry(pool), self._projection.names.count()
            before, timeline = self._before([target], len(listing.players)), target.timeline
            first_event = self._store.tip.number + 1
            held = {row[1]: row[2:] for row in timeline.seed_rows.tolist()}
            lines: dict[int, int] = {}
            seeds: list[bytes] = []
            numbers = self._register([row.person for row in listing.players])
            for number, (line, _, rating, rd, volatility) in zip(numbers, listing.players, strict=True):
                try:
                    seed, who = checked_seed(rating, rd, volatility), timeline.decisions.who(number)
                    if problem := timeline.eras[-1].settings.contradiction(rd, volatility):
                        raise InvalidError(f"the {problem}")
                    if lines.setdefault(who, line) != line:
                        raise InvalidError(f"this is the same player as on line {lines[who]}")
                except InvalidError as error:
                    listing.invalid.append(Problem(line, str(error)))
                    continue
                if not np.array_equal(held.get(who, ()), (rating, rd or nan, volatility or nan), equal_nan=True):
                    event = events.Seeded(pool=pool, player=number, **seed.model_dump())
                    seeds.append(event.model_dump_json(exclude_none=True).encode())
            refuse_invalid([listing], skip_invalid)
            if seeds:
                self._store.append_all(events.Seeded.type, seeds)
                self._append(
                    events.Imported(pool=pool, first=first_event, rows=len(seeds)),
                    reason=reason,
                    source0=listing.source,
                )
                self._check_seeds(target, range(first_event))
            first = [f"{row.person.name or row.person.key}: {row.rating:g}" for row in listing.players[:3]]
            fields = {
                "imported": len(seeds),
                "already_present": len(lines) - len(seeds),
                "files": [self._file_read(listing, first)],
            }
            said = f"Seeded {words.count(len(seeds), 'player')}"
            return self._result(said, [listing], known, [], fields | self._outcome(before, dry_run))
