"""Each change of a player's rating."""

from collections.abc import Sequence

import numpy as np

from ...ledger import times
from ...ledger.packed import Column
from .. import words
from ..answers.ratings import History, HistoryEntry
from ..core import Table, model
from ..core.model import Player
from ..history import interventions
from ..history.positions import BEFORE, CLOSE, INTERVENTION, LAST, START, Position
from ..history.replay import Applied, ReplayTrace, walk
from ..transaction import Reading
from .paging import UNLIMITED, Page
from .question import Question, Scope, ask
from .standings import values

# A player may have millions of changes, so they are rows until it is known which are wanted.
_CHANGE = np.dtype(
    [
        ("at", "<i8"),  # with `turn`, the position where it applied
        ("turn", "<i8"),
        ("matches", "<i8"),
        ("applied", "<i8"),  # for an intervention, its place among the trace's; otherwise -1
        ("change", "<f8"),
        ("mu", "<f8"),
        ("variance", "<f8"),
        ("drift", "<f8"),
    ]
)


class _Changes:
    """Gathers one player's changes from the kernel's steps, a chunk at a time."""

    def __init__(self, player: int, *, live: bool) -> None:
        self._player, self._live = player, live
        self._parts: list[Column] = []
        self._matches, self._change = 0, 0.0  # of the period that the steps so far leave open

    def add(self, steps: Column) -> None:
        own, kind = steps["player"] == self._player, steps["kind"].copy()
        ends = np.flatnonzero(own & ((kind == model.CLOSE) | (kind == model.LIVE)))
        matches, batches = (np.flatnonzero(own & (kind == each)) for each in (model.MATCH, model.BATCH))
        played = np.bincount(ends.searchsorted(matches), minlength=len(ends) + 1)
        early = np.zeros(len(ends) + 1)
        played[0], early[0] = played[0] + self._matches, self._change
        np.add.at(early, ends.searchsorted(batches), steps["new_mu"][batches] - steps["mu"][batches])
        self._matches, self._change = played[-1], early[-1]
        rows = np.empty(len(ends), _CHANGE)
        rows["at"], rows["turn"] = steps["at"][ends], steps["event"][matches] if self._live else CLOSE
        for name in ("mu", "variance", "drift"):
            rows[name] = steps[f"new_{name}"][ends]
        rows["matches"], rows["applied"] = played[:-1], -1
        rows["change"] = early[:-1] + (rows["mu"] - steps["mu"][ends])
        self._parts.append(rows.view(np.uint8))

    def in_order(self, applied: list[Applied]) -> Column:
        rows = np.concatenate([np.empty(0, np.uint8), *self._parts]).view(_CHANGE)
        others = [
            (*stop.position, 0, place, after.mu - before.mu, after.mu, after.variance, after.drift)
            for place, (stop, _, player, before, after) in enumerate(applied)
            if player == self._player
        ]
        if not others:
            return rows
        rows = np.concatenate([rows, np.array(others, _CHANGE)])
        return rows[np.lexsort((rows["turn"], rows["at"]))]


def histories(tx: Reading, players: Sequence[str], scope: Scope, page: Page, outline: int | None) -> list[History]:
    """`page` counts from the latest change. An `outline` keeps so many changes, evenly spread from first to last."""
    question = ask(tx, scope)
    numbers = [question.player(player) for player in players]
    changes, applied = _traced(question, numbers, _far_enough_back(question, numbers, page.end + 1))
    names, found = question.people.names(numbers), list[History]()
    for number in numbers:
        rows = changes[number][::-1][page.offset : page.end][::-1]
        if outline is not None and len(rows) > outline:
            rows = rows[np.linspace(len(rows) - 1, 0, max(outline, 1)).round().astype(np.int64)[::-1]]
        found.append(
            History(
                player=names[number].key,
                name=names[number].name,
                entries=[_entry(question, row, applied) for row in rows.tolist()],
                more=len(changes[number]) > page.offset + len(rows),
                **vars(question.context(number)),
            )
        )
    return found


def changes_between(question: Question, player: int, start: Position, shown: Position) -> list[HistoryEntry]:
    """The changes that an answer at `shown`, whose values stood at `start`, does not have."""
    changes, applied = _traced(question, [player], start if question.timeline.live else min(start, (start[0], CLOSE)))
    entries = (_entry(question, row, applied) for row in changes[player].tolist())
    return [entry for entry in entries if entry.matches or (times.from_datetime(entry.at), INTERVENTION) > shown]


def _traced(question: Question, players: list[int], start: Position) -> tuple[dict[int, Column], list[Applied]]:
    timeline, cut, trace = question.timeline, question.cut, ReplayTrace(sorted(set(players)))
    table = question.pool.table_at(timeline, start, own=True) if start > START else Table()
    changes = {player: _Changes(player, live=timeline.live) for player in players}

    def gather() -> None:
        while trace.parts:
            steps = trace.parts.pop(0)
            for own in changes.values():
                own.add(steps)

    for _ in walk(timeline, table, start, cut, shown=cut, trace=trace):
        gather()
    if not timeline.live:
        table.close(timeline.scenario.setup_at(cut).rules, times.FOREVER, trace)  # for the previews
    gather()
    return {player: own.in_order(trace.applied) for player, own in changes.items()}, trace.applied


def _entry(
    question: Question, row: tuple[int, int, int, int, float, float, float, float], applied: list[Applied]
) -> HistoryEntry:
    timeline, (at, turn, matches, place, change, mu, variance, drift) = question.timeline, row
    if place >= 0:
        kind, at = interventions.describe(applied[place].event).kind, applied[place].stop.shown[0]
        label = times.show(at, timeline.zone)
    elif timeline.live:
        kind, label = "match", times.show(at, timeline.zone)
    elif at == times.FOREVER:
        kind, at = "preview", question.cut[0]
        label = words.period(timeline.periods.start(question.cut), None, timeline.zone)
    else:
        kind, label = "period", words.period(timeline.periods.start((at, BEFORE)), at, timeline.zone)
    return HistoryEntry(
        at=timeline.zone.local(at),
        label=label,
        kind=kind,
        change=change * model.SCALE,
        matches=matches,
        match=question.tx.match_id(turn) if kind == "match" else None,
        **vars(values(Player(mu, variance, drift), timeline.scenario.setup_at(question.cut).rules)),
    )


def _far_enough_back(question: Question, players: list[int], limit: int) -> Position:
    """A position after which each player has at least `limit` changes, so that older play is not traced."""
    if limit >= UNLIMITED:
        return START
    timeline, seen = question.timeline, {player: set[int]() for player in players}
    for chunk in timeline.backwards(question.cut):
        for player in players:
            own = chunk.holding(chunk.player == player)
            periods = timeline.periods.closes.searchsorted(chunk.at[own], "right")
            seen[player].update((chunk.event[own] if timeline.live else periods).tolist())
        if all(len(changes) >= limit for changes in seen.values()):
            first = int(chunk.at[0])
            return (first, BEFORE) if timeline.live else (timeline.periods.start((first, LAST)), CLOSE)
    return START
