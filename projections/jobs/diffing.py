"""What changed between two moments of knowledge, and why."""

from collections.abc import Iterator

import numpy as np
import orjson

from ...ledger import events, times
from ...ledger.errors import InvalidError
from ...ledger.packed import Column, Match
from ...ledger.times import Moment
from ..answers.audit import Diff, Moved
from ..history import moves
from ..history.influence import Influence, Source
from ..history.moves import Figures
from ..history.positions import BEFORE, END, LAST, START
from ..history.timeline import Timeline
from . import words
from .base import MAIN, KnownAt, cut_at
from .browsing import with_all
from .listing import PAGE, page_size
from .logbook import Logbook
from .questions import Question
from .summaries import named

_CAUSES = 100
_NO_EFFECT = ("ledger", "pool", "player", "list", "publish", "rename", "erase", "hide")


class Diffing(Logbook):
    def diff(
        self,
        player: str | None = None,
        *,
        from_known: int | Moment,
        to_known: KnownAt = None,
        as_of: Moment | None = None,
        pool: str = MAIN,
        limit: int | None = PAGE,
        all: bool = False,
    ) -> Diff:
        """Who moved between two moments of knowledge, furthest first, and the events that moved them."""
        limit = page_size(None if all else limit, 0)
        with self._reading():
            question = self._question(pool, as_of, to_known, None)
            target, new, people = question.pool, question.timeline, question.people
            since = self._known(from_known, target)
            if since > question.known:
                raise InvalidError("--from-known is later than --to-known. Swap them.")
            old, count = self._timeline(target, since), self._projection.names.count()
            before, after = (Figures(self._standings(target, t, cut_at(t, as_of)), count) for t in (old, new))
            distance = moves.distances(before, after)
            distance[list(new.decisions.merged)] = 0
            numbers = moves.furthest(distance, limit) if player is None else [people.who(player)]
            moved = np.array([number for number in numbers if distance[number]], np.int64)
            rows = self._causes(question, since)
            sources = {row.number: self._touched(old, new, row, question) for row in rows[:_CAUSES]}
            general = next((number for number, found in sources.items() if found is None), None)
            direct = [source for found in sources.values() for source in found or ()]
            influence = _traced(question, count, direct, moved, sure=general is None)
            if player is not None:
                reach = {
                    n: found is None or _traced(question, count, found, moved).cause[moved].any()
                    for n, found in sources.items()
                }
                sources = {
                    n: found for n, found in sources.items() if len(moved) and (reach[n] or n in influence.cause[moved])
                }
            if general is None and not influence.cause[moved].all() and (close := _first_close(new, since)):
                # No event reached them, so a close that came along with one made their own matches official.
                general, sources[close], rows = close, None, sorted([*rows, self._store.row(close)])
            chains = {number: influence.chain(number) for number in numbers}
            names = people.names({*numbers, *(link for chain in chains.values() for link in chain)})
            return Diff(
                from_known=since,
                moved=int(np.count_nonzero(distance)),
                players=[
                    Moved(
                        player=names[number].key, name=names[number].name, pool=pool,
                        via=[names[link].name for link in chains[number]],
                        cause=(int(influence.cause[number]) or general) if distance[number] else None, **row,
                    )
                    for number, row in zip(numbers, moves.describe(before, after, numbers), strict=True)
                ],
                causes=self._log_entries([row for row in rows if row.number in sources]),
                more_causes=len(rows) > _CAUSES,
                **self._moment(question),
            )  # fmt: skip

    def _causes(self, question: Question, since: int) -> list[events.Row]:
        """Corrections, then entries, up to a little over the limit. A transaction's last event stands for it."""
        store, pool = self._store, question.pool.name
        decisions = [
            number
            for number, event in self._projection.recorded.items()
            if since < number <= question.known
            and event.type not in _NO_EFFECT
            and getattr(event, "pool", pool) == pool
        ]
        rows = {number: store.row(number) for number in decisions[: _CAUSES + 1]}
        while since < question.known and len(rows) <= _CAUSES:
            since = store.end_of_transaction(since + 1)
            row = store.row(since)
            if row.type in ("match", "seed", "close") and orjson.loads(row.payload)["pool"] == pool:
                rows[since] = row
        return sorted(list(rows.values())[:_CAUSES]) + list(rows.values())[_CAUSES:]

    def _touched(self, old: Timeline, new: Timeline, row: events.Row, question: Question) -> list[Source] | None:
        """The players whom an event changes directly, and from when. None if it may change anybody."""
        event, number = row.parsed(), row.number
        while isinstance(event, events.Undone):
            event = self._store.row(number := event.event).parsed()
        if getattr(event, "pool", new.pool) != new.pool or isinstance(event, events.Hidden):
            return []

        def in_matches(matches: Iterator[Match] | list[Match]) -> list[tuple[int, int]]:
            played = [m for m in matches if m.at <= question.cut[0] or not question.dated]
            return [
                (p, m.at if new.live else new.period_end(m.at) or m.at) for m in played for p in words.players_of([m])
            ]

        match event:
            case events.Played():
                found = in_matches([new.current(number)])
            case events.MatchCorrection():
                found = in_matches([old.current(event.match), new.current(event.match)])
            case events.Annulled():
                start = START if event.start is None else (event.start, BEFORE)
                end = END if event.end is None else (event.end - 1, LAST)
                chunks = (new.unified(chunk) for t in (old, new) for chunk in t.versions(start, end))
                found = in_matches(m for chunk in chunks for m in with_all(chunk, [new.decisions.who(event.player)]))
            case events.Imported():
                first = np.full(self._projection.names.count(), times.FOREVER)
                for chunk in new.records.read():
                    own = chunk.take((chunk.event >= event.first) & (chunk.event < number))
                    np.minimum.at(first, own.player, own.per_seat(own.at))
                seeds = new.records.seeds.rows
                first[seeds["player"][(seeds["event"] >= event.first) & (seeds["event"] < number)]] = times.NEVER
                found = [(p, at) for p, at in enumerate(first.tolist()) if at < times.FOREVER]
            case events.Adjusted():
                found = [(event.player, event.at if new.live else new.period_start((event.at, LAST)))]
            case events.Seeded() | events.Merged():
                found = [(player, times.NEVER) for player in named(event)]
            case _:
                return None
        return [(new.decisions.who(player), since, row.number) for player, since in found]


def _first_close(timeline: Timeline, after: int) -> int | None:
    later = timeline.close_rows["event"][timeline.close_rows["event"] > after]
    return int(later[0]) if len(later) else None


def _traced(question: Question, count: int, sources: list[Source], targets: Column, *, sure: bool = False) -> Influence:
    """Follow the sources to the targets. If they are `sure` to be reached and are not, max_batch carried it early."""
    timeline = question.timeline
    influence = Influence(timeline, count, sources, at_once=timeline.live)
    influence.spread(question.cut, targets)
    if sure and not timeline.live and not influence.cause[targets].all():
        early = [(player, timeline.period_start((since, BEFORE)), event) for player, since, event in sources]
        influence = Influence(timeline, count, early, at_once=True)
        influence.spread(question.cut, targets)
    return influence
