"""A read and a write transaction. Every query is handed the first, and every command the second."""

from collections.abc import Iterable, Sequence
from typing import Any

import orjson

from ..ledger import events, times, tournaments, zones
from ..ledger.advice import Remedy, call
from ..ledger.errors import NotFoundError
from ..ledger.spelling import checked, fold, near, plain
from ..ledger.store import Store, Texts
from .cache.pool import Pool
from .cache.projection import Projection
from .history.decisions import Decisions
from .history.timeline import Timeline
from .people import People
from .progress import Progress


class Reading:
    """One consistent view of the file, whatever others write meanwhile."""

    def __init__(self, store: Store, projection: Projection, progress: Progress, *, in_batch: bool) -> None:
        self.store, self.projection, self.progress, self.in_batch = store, projection, progress, in_batch
        self.log, self.names = projection.log, projection.names

    def pool(self, name: str) -> Pool:
        return self.projection.pool(name)

    def decisions(self, known: int = times.FOREVER) -> Decisions:
        return self.projection.decisions(times.FOREVER if known >= self.store.tip.number else known)

    def people(self, known: int = times.FOREVER) -> People:
        return People(self.names, self.decisions(known))

    def timeline(self, pool: Pool, known: int) -> Timeline:
        if known >= self.store.tip.number:
            return pool.timeline
        if not self.decisions(known).opening(pool.name):
            raise NotFoundError(f"The pool {pool.name!r} did not exist yet at that moment of knowledge.")
        return self.projection.remembered((pool.name, known), lambda: pool.as_known(known))

    def find_match(self, pool: Pool, match_id: str, known: int = times.FOREVER) -> int | None:
        """The event of the match with this id. An undone import gives its ids up, and so does a removed row."""
        number = events.generated_number(match_id)
        if number is None:
            found = [event for _, event in self.projection.match_ids.events(pool.name, [match_id])]
        else:
            event = self.log.event(number) if 1 <= number <= self.store.tip.number else None
            same = isinstance(event, events.Played) and (event.pool, event.id) == (pool.name, match_id)
            found = [number] if same else []
        return max((n for n in found if n <= known and not self.decisions(known).in_undone_import(n)), default=None)

    def get_match(self, pool: Pool, match_id: str, known: int = times.FOREVER) -> int:
        if event := self.find_match(pool, checked(match_id, "match id"), known):
            return event
        cause = f"There is no match {match_id!r} in the pool {pool.name!r}."
        raise NotFoundError(cause, Remedy("See ", call("matches"), " for the ids."))

    def match_id(self, event: int) -> str:
        return self.log.played(event).id

    def metadata(self, event: int) -> dict[str, Any] | None:
        """A match's metadata, or what an erasure has left of it."""
        text = self.store.text(event, "metadata")
        if text is None:
            remainders = (self.store.text(erasure, f"metadata {event}") for erasure, _ in self.log.of(events.Erased))
            text = next(filter(None, remainders), None)
        return orjson.loads(text) if text else None


class Writing(Reading):
    """All or nothing, and durable by the time it ends. What it appends, its later questions see."""

    def __init__(
        self, store: Store, projection: Projection, progress: Progress, *, in_batch: bool, dry_run: bool
    ) -> None:
        super().__init__(store, projection, progress, in_batch=in_batch)
        self.dry_run = dry_run
        self._pools: dict[str, Pool] = {}  # those that it has used
        self._begun = False

    def pool(self, name: str) -> Pool:
        """A name that is unknown may be a slip, so no write opens a pool by naming it."""
        try:
            self._pools[name] = super().pool(name)
        except NotFoundError as error:
            guess = f" Did you mean {similar!r}?" if (similar := self.similar_pool(name)) else ""
            remedy = Remedy("To open a new one, use ", call("add_pool", pool=name), ".")
            raise NotFoundError(error.cause + guess, remedy) from None
        return self._pools[name]

    def similar_pool(self, name: str) -> str | None:
        known = self.projection.pool_names()
        return next((known[at] for at in near(name, [plain(fold(pool)) for pool in known])), None)

    def prepare_to_append(self) -> None:
        """Append what must come before the transaction's own events. Call it only if there is to be one."""
        if not self._begun:
            self._begun = True
            self._bring_up_to_date()

    def next_event(self) -> int:
        """Prepare to append, and give the number that the next event will have."""
        self.prepare_to_append()
        return self.store.tip.number + 1

    def append(self, event: events.AnyEvent, **texts: str | None) -> int:
        self.append_payloads(event.type, [event.payload()], [texts])
        self.projection.catch_up()
        return self.store.tip.number

    def append_payloads(
        self, kind: str, payloads: Sequence[bytes], texts: Iterable[Texts | None] = (), *, separately: bool = False
    ) -> None:
        """Append many events of one type, as `Store.append` does. The caller then has the projection take them in."""
        if payloads:
            self.prepare_to_append()
            self.store.append(kind, payloads, texts, separately=separately)

    def _bring_up_to_date(self) -> None:
        """Before its own events: record the upgrade from format 1, and news from the time zone database."""
        upgrade = self.log.upgrade
        if upgrade and upgrade.number is None:
            names = self.projection.tournaments.all()
            self.append(upgrade.event, **{f"{tournaments.TEXT} {number}": name for number, name in names.items()})
        for pool in self._pools.values():
            zone = pool.timeline.zone
            offsets = zones.revision(zone, self.store.now // times.DAY)
            if offsets and zones.database_version() >= self.decisions().zone_version(pool.name):
                version = zones.database_version()
                self.append(events.ZoneRevised(pool=pool.name, timezone=zone.name, tzdata=version, offsets=offsets))
