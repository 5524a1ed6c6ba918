"""A pool's history as it should have been: the records, read through the corrections known at one moment."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...ledger import events, times
from ...ledger.calendar import NOMINAL_DAYS
from ...ledger.packed import Column, Match, Matches, distinct
from ...ledger.settings import STRUCTURAL, Settings
from ..core import Setup, model, rules
from .decisions import Decisions
from .positions import (
    ADJUSTMENT,
    BEFORE,
    CLOSE,
    END,
    LAST,
    SETTINGS,
    START,
    Position,
    between,
    position,
    spliced,
)
from .records import Records

_NUMBERS = (
    "tau", "initial_rating", "initial_rd", "initial_volatility", "c", "k", "advantage", "margin_scale",
    "field_damping", "min_rd", "max_rd", "max_volatility", "max_change", "max_batch",
)  # fmt: skip


def rules_of(settings: Settings) -> model.Rules:
    live_period = NOMINAL_DAYS[settings.period] * times.DAY if settings.mode == "live" else None
    numbers = {name: settings.number(name) for name in _NUMBERS}
    return rules(algorithm=settings.algorithm, live_period=live_period, **numbers)


class Era(NamedTuple):
    start: Position
    settings: Settings


class Step(NamedTuple):
    """Something other than a match that changes ratings. A change of settings has no event of its own."""

    position: Position
    shown: Position  # answers include it from here on
    number: int = 0
    event: events.Adjusted | events.SeasonStarted | None = None


class Annulment(NamedTuple):
    player: int
    start: int
    end: int
    number: int


class Timeline:
    def __init__(self, pool: str, records: Records, decisions: Decisions, original: Callable[[int], Match]) -> None:
        self.pool, self.records, self.decisions, self.original = pool, records, decisions, original
        self._base = decisions.of(events.PoolOpened, pool)[0][1].settings
        self._changes = [(e.start, e.changes) for _, e in decisions.of(events.Configured, pool)]
        self._supposed: Mapping[str, Any] = {}
        # The calendar comes first, because its closes decide where the other settings begin.
        shape = {name: changes[name] for _, changes in self._changes for name in STRUCTURAL if name in changes}
        self.calendar = self._base.model_copy(update=shape).calendar
        rows = records.closes(self.calendar.name).rows
        self.close_rows = rows[rows["event"] <= decisions.known]
        self.closes: Column = distinct(self.close_rows["at"])
        self.settings = self.eras[0].settings  # those of the beginning, whose structural ones hold throughout
        self.hidden = {decisions.who(e.player) for _, e in decisions.of(events.Hidden, pool)}
        self.annulments = [
            Annulment(decisions.who(e.player), _or(e.start, times.NEVER), _or(e.end, times.FOREVER), number)
            for number, e in decisions.of(events.Annulled, pool)
        ]
        voids = decisions.of(events.Voided, pool)
        self.voided = {e.match: number for number, e in voids}
        self.amended: dict[int, Match] = {}
        # Matches that do not count as first recorded, and where that was.
        self.replaced: dict[int, Position] = {e.match: (e.played, e.match) for _, e in voids}
        for _, e in decisions.of(events.Amended, pool):
            self.amended[e.match] = e.applied(self.amended.get(e.match) or original(e.match))
            self.replaced[e.match] = (e.played, e.match)
        self._identities = decisions.identities(0)

    def supposing(self, changes: Mapping[str, Any], closes: Column | None = None) -> "Timeline":
        """The same history with other settings throughout, and perhaps other closes."""
        other = copy(self)
        other._forget_settings()
        other._supposed = changes
        other.settings = self.settings.changed(changes)
        other.calendar = other.settings.calendar
        other.closes = self.closes if closes is None else closes
        return other

    def _forget_settings(self) -> None:
        """Drop what was worked out from the settings and the closes."""
        for name in ("eras", "steps", "_setups"):
            self.__dict__.pop(name, None)

    @property
    def live(self) -> bool:
        return self.settings.mode == "live"

    # Settings, seeds and steps

    @cached_property
    def eras(self) -> list[Era]:
        """A later change overrides an earlier one from its own start on, for the settings that it names."""
        starts = [self.period_start((start, LAST)) if start is not None else None for start, _ in self._changes]
        eras: list[Era] = []
        for begin in sorted({times.NEVER, *(start for start in starts if start is not None)}):
            merged: dict[str, Any] = {}
            for start, (_, changes) in zip(starts, self._changes, strict=True):
                if start is None or start <= begin:
                    merged |= changes
            settings = self._base.changed(merged).changed(self._supposed) if merged or self._supposed else self._base
            if not eras or settings != eras[-1].settings:
                eras.append(Era((begin, SETTINGS) if eras else START, settings))
        return eras

    def settings_at(self, at: Position) -> Settings:
        return self.eras[self._era(at)].settings

    def setup_at(self, at: Position) -> Setup:
        return self._setups[self._era(at)]

    def _era(self, at: Position) -> int:
        return bisect_right(self.eras, at, key=lambda era: era.start) - 1

    @cached_property
    def _setups(self) -> list[Setup]:
        closes = self.closes[:0] if self.live else self.closes
        return [Setup(rules_of(era.settings), closes, self.seeds.ravel()) for era in self.eras]

    @cached_property
    def seed_rows(self) -> Column:
        """Each player's latest seed."""
        rows = self.records.seeds.rows
        rows = rows[self.decisions.counts(rows["event"]) & ~np.isin(rows["event"], list(self.decisions.undone))]
        if len(rows):
            rows["player"] = self._who(rows["player"])
        return rows[::-1][np.unique(rows["player"][::-1], return_index=True)[1]]

    @cached_property
    def seeds(self) -> Column:
        """A row of μ, φ² and σ² for each player up to the last seeded one."""
        rows = self.seed_rows
        seeds = np.full((rows["player"].max(initial=-1) + 1, 3), np.nan)
        values = model.to_mu(rows["rating"]), model.to_variance(rows["rd"]), rows["volatility"] ** 2
        seeds[rows["player"]] = np.column_stack(values)
        return seeds

    @cached_property
    def steps(self) -> list[Step]:
        steps = [Step(era.start, era.start) for era in self.eras[1:]]
        for kind in (events.Adjusted, events.SeasonStarted):
            for number, event in self.decisions.of(kind, self.pool):
                shown = (event.at, ADJUSTMENT)
                if isinstance(event, events.Adjusted):
                    event = event.model_copy(update={"player": self.decisions.who(event.player)})
                applied = shown if self.live else (self.period_start(shown), ADJUSTMENT)
                steps.append(Step(applied, shown, number, event))
        return sorted(steps, key=lambda step: step[:3])

    # Periods

    def period_start(self, at: Position) -> int:
        """The last close at or before a position."""
        passed = self.closes.searchsorted(at[0], "left" if at[1] == BEFORE else "right")
        return int(self.closes[passed - 1]) if passed else times.NEVER

    def period_end(self, at: int) -> int | None:
        """The close of the period that holds an instant, if there has been one."""
        passed = self.closes.searchsorted(at, "right")
        return int(self.closes[passed]) if passed < len(self.closes) else None

    def next_close(self, at: Position) -> int:
        """When the calendar period ends that is open at a position; FOREVER if none will."""
        opened = max(self.period_start(at), self.first_match[0])
        return self.calendar.end(opened) if opened < times.FOREVER else opened

    def missing_closes(self, through: int, first: int = times.FOREVER) -> list[int]:
        """The calendar's boundaries not yet recorded, from the first match (or `first`) to `through`."""
        first = min(first, self.first_match[0])
        if not len(self.closes):
            return list(self.calendar.between(first, through))
        # The margin keeps a revised time zone database from closing a period a second time, an hour apart.
        earliest, last = int(self.closes[0]) - times.DAY // 4, int(self.closes[-1]) + times.DAY // 4
        return [*self.calendar.between(first, earliest), *self.calendar.between(last, through)]

    # Matches

    def matches(self, after: Position = START, through: Position = END) -> Iterator[Matches]:
        """The matches that count, in playing order, a chunk at a time."""
        for chunk in self.versions(after, through):
            if len(chunk := self.corrected(chunk)):
                yield chunk

    def versions(self, after: Position, through: Position) -> Iterator[Matches]:
        """The latest version of each match that has not been voided."""
        recorded = map(self._as_recorded, self.records.read(after, through))
        return spliced(recorded, between(self._amended, after, through))

    @cached_property
    def _amended(self) -> Matches:
        return Matches.of([m for m in self.amended.values() if self.stands(m.event)]).in_order()

    def stands(self, match: int) -> bool:
        return match not in self.voided and not self.decisions.is_withdrawn(match)

    @cached_property
    def _replaced(self) -> list[Position]:
        return sorted(self.replaced.values())

    def _as_recorded(self, chunk: Matches) -> Matches:
        places = self._replaced
        gone = places[bisect_left(places, position(chunk, 0)) : bisect_right(places, position(chunk, -1))]
        if not gone and not self.decisions.withdrawn and self.decisions.known == times.FOREVER:
            return chunk
        keep = self.decisions.counts(chunk.event)
        if gone:
            keep &= ~np.isin(chunk.event, [event for _, event in gone])
        return chunk if keep.all() else chunk.take(keep)

    def unified(self, chunk: Matches) -> Matches:
        """With merged players made one."""
        return chunk.renumbered(self._who(chunk.player)) if self.decisions.merged and len(chunk) else chunk

    def corrected(self, chunk: Matches) -> Matches:
        """Sorted matches with merged players made one and annulled ones taken out."""
        chunk = self.unified(chunk)
        rules = [a for a in self.annulments if a.start <= chunk.at[-1] and a.end > chunk.at[0]]
        if not rules:
            return chunk
        seats = np.flatnonzero(np.isin(chunk.player, [rule.player for rule in rules]))
        players, at = chunk.player[seats], chunk.at[chunk.starts.searchsorted(seats, "right") - 1]
        struck = np.zeros(len(chunk.player), bool)
        for rule in rules:
            struck[seats[(players == rule.player) & (at >= rule.start) & (at < rule.end)]] = True
        touched = chunk.holding(struck)
        if not len(touched):
            return chunk
        rest = (self._without_annulled(match) for match in chunk.take(touched[chunk.size[touched] > 2]))
        kept = chunk.take(np.delete(np.arange(len(chunk)), touched))
        return Matches.join([kept, Matches.of([m for m in rest if len(m.sides) > 1])]).in_order()

    def annulled(self, players: Any, at: int) -> Annulment | None:
        return next((a for a in self.annulments if a.player in players and a.start <= at < a.end), None)

    def _without_annulled(self, match: Match) -> Match:
        kept = [i for i, side in enumerate(match.sides) if not self.annulled(side, match.at)]
        favoured = kept.index(match.favoured) if match.favoured in kept else -1
        scores = match.scores and [match.scores[i] for i in kept]
        sides, ranks = [match.sides[i] for i in kept], [match.ranks[i] for i in kept]
        return Match(match.at, sides, ranks, scores, favoured, match.event)

    def _who(self, players: Column) -> Column:
        if len(self._identities) <= (top := int(players.max())):
            self._identities = self.decisions.identities(2 * top + 1)
        return self._identities[players]

    def backwards(self, through: Position = END) -> Iterator[Matches]:
        """As `matches`, the latest chunk first."""
        for after, last in reversed(self.records.spans()):
            yield from reversed(list(self.matches(after, min(last, through))))

    # Where history ends

    @cached_property
    def first_match(self) -> Position:
        return next((position(chunk, 0) for chunk in self.matches()), END)

    @cached_property
    def last_match(self) -> Position:
        return next((position(chunk, -1) for chunk in self.backwards()), START)

    @property
    def end(self) -> Position:
        """The position of the last thing that happened."""
        close = (int(self.closes[-1]), CLOSE) if len(self.closes) else START
        return max(self.last_match, close, self.steps[-1].position if self.steps else START)

    @property
    def latest(self) -> int:
        """The default moment of a question. Closes that only came along with something else are left out."""
        return max(self.last_match[0], self._latest_besides_matches)

    @property
    def last_asked(self) -> int:
        return int(self.close_rows["at"][self.close_rows["asked"] > 0].max(initial=times.NEVER))

    @cached_property
    def _latest_besides_matches(self) -> int:
        latest = max([self.last_asked, *(step.shown[0] for step in self.steps if step.event)])
        moved = {e.match: e.closed for _, e in self.decisions.of(events.Amended, self.pool) if e.at is not None}
        for match, closed in moved.items():
            if closed is not None and len(self.counted(match)):
                latest = max(latest, closed)
        imports = [
            (e.closed, e.first, n) for n, e in self.decisions.of(events.Imported, self.pool) if e.closed is not None
        ]
        for closed, first, last in sorted(imports, reverse=True):
            # An import closes the period of its last match: the last that still counts.
            for chunk in self.backwards((closed, CLOSE)) if closed > max(latest, self.last_match[0]) else ():
                own = chunk.at[(chunk.event >= first) & (chunk.event <= last)]
                if len(own):
                    latest = max(latest, min(closed, _or(self.period_end(int(own[-1])), times.NEVER)))
                    break
        return latest

    def current(self, match: int) -> Match:
        """A match as last amended."""
        return self.amended.get(match) or self.original(match)

    def status(self, match: Match) -> str:
        """Whether a match counts, given its latest version with merged players made one."""
        if not self.stands(match.event):
            return "voided" if match.event in self.voided else "import undone"
        left = len(self._without_annulled(match).sides) if self.annulments else len(match.sides)
        if left < len(match.sides):
            return "annulled" if left < 2 else "partly annulled"
        return "amended" if match.event in self.amended else "counted"

    def counted(self, match: int) -> Matches:
        """What is rated of one match: all, part or none of it."""
        return self.corrected(Matches.of([self.current(match)])) if self.stands(match) else Matches.of([])


def _or(value: int | None, otherwise: int) -> int:
    return otherwise if value is None else value
