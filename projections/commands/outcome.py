"""What every write answers: its last event, and who moved."""

from collections.abc import Iterable, Sequence

from ...ledger import limits
from ...ledger.advice import Remedy, given
from ...ledger.errors import InvalidError
from ..answers.writes import Move, NewPlayer, Written
from ..cache.pool import Pool
from ..people import People
from ..queries.moves import Moves, Ratings, furthest
from ..queries.paging import UNLIMITED
from ..queries.question import cut_at
from ..queries.standings import standings_at
from ..transaction import Writing

_MOVES_SHOWN = 20


class Impact:
    """Make one before a write that adds at most so many players, and it can tell afterwards who moved."""

    def __init__(self, tx: Writing, pools: Iterable[Pool], newcomers: int = 0) -> None:
        self._tx, self._count = tx, tx.names.count() + newcomers
        self._before = [(pool, self._ratings(pool)) for pool in pools]

    def _ratings(self, pool: Pool) -> Ratings:
        return Ratings(standings_at(self._tx, pool, pool.timeline, cut_at(pool.timeline, None)), self._count)

    def flush_and_measure(self) -> tuple[int, list[Move]]:
        """How many moved, and the furthest of them: in a dry run, all."""
        tx, count, listed = self._tx, 0, list[Move]()
        if not tx.dry_run:
            tx.projection.flush_if_due()  # first, so that the new ratings come from the new snapshots
        for pool, before in self._before:
            moves = Moves(before, self._ratings(pool), tx.decisions().merged)
            listed += largest(tx, moves, tx.people(), pool)
            count += moves.count
        return count, listed


def largest(tx: Writing, moves: Moves, people: People, pool: Pool) -> list[Move]:
    names = people.names(furthest(moves.distance, UNLIMITED if tx.dry_run else _MOVES_SHOWN))
    return [moves.of(number, name, pool.name) for number, name in names.items()]


def written(
    tx: Writing,
    summary: str,
    impact: Impact | None = None,
    *,
    notes: Sequence[str] = (),
    new_players: Sequence[NewPlayer] = (),
) -> Written:
    tx.projection.catch_up()
    moved, moves = impact.flush_and_measure() if impact else (None, [])
    return Written(
        event=tx.store.transaction_start - 1 if tx.dry_run else tx.store.tip.number,
        summary=summary,
        dry_run=tx.dry_run,
        unchanged=tx.store.tip.number < tx.store.transaction_start,
        moved=moved,
        moves=moves,
        from_known=tx.store.transaction_start - 1 if moved and not tx.dry_run else None,
        new_players=list(new_players),
        notes=list(notes),
    )


def optional_reason(reason: str | None) -> str | None:
    if reason is None or not reason.strip():
        return None
    if len(reason) > limits.TEXT_LENGTH:
        raise InvalidError(f"The reason is longer than {limits.TEXT_LENGTH:,} characters.")
    if any("\ud800" <= character <= "\udfff" for character in reason):
        raise InvalidError("The reason is not valid Unicode text.")
    return reason


def required_reason(reason: str | None) -> str:
    if kept := optional_reason(reason):
        return kept
    raise InvalidError("A correction needs a reason.", Remedy("Give one with ", given(reason=...), "."))
