"""What the ledger holds."""

import numpy as np

from ...ledger import events
from ..answers.ratings import PoolStatus, Status
from ..history.positions import CLOSE, END, START, Position
from ..transaction import Reading
from .question import Scope, ask


def status(tx: Reading, pool: str | None) -> Status:
    return Status(
        title=title(tx),
        ledger=tx.projection.created.id,
        format=tx.store.format,
        event=tx.store.tip.number,
        players=tx.names.count() - len(tx.decisions().merged),
        pools=[_pool_status(tx, name) for name in (tx.projection.pool_names() if pool is None else [pool])],
    )


def title(tx: Reading) -> str | None:
    titled = tx.decisions().of(events.Titled)
    return tx.store.text(titled[-1][0], "title") if titled else None


def _pool_status(tx: Reading, name: str) -> PoolStatus:
    question = ask(tx, Scope(name))
    timeline = question.timeline
    closed = timeline.periods.start(question.cut)

    def counted(after: Position) -> int:
        return sum(len(chunk) for chunk in timeline.matches(after))

    return PoolStatus(
        pool=name,
        settings=timeline.scenario.settings_at(END),
        earlier_settings=len(timeline.scenario.eras) - 1,
        matches=counted(START),
        players=int(np.count_nonzero(question.pool.head().players["matches"])),
        pending=0 if timeline.live else counted((closed, CLOSE)),
        first_match=question.time(timeline.first_match[0]),
        last_match=question.time(timeline.last_match[0]),
        periods=int(timeline.periods.closes.searchsorted(closed, "right")),
        closed=question.time(closed),
        closes=question.time(timeline.next_close(question.cut)),
    )
