"""Where two timelines of one pool part. Everything worked out before that point holds for both."""

from collections.abc import Iterator

import numpy as np

from .positions import BEFORE, CLOSE, END, START, Position
from .timeline import Timeline


def by_matches(a: Timeline, b: Timeline) -> Position:
    """The first match that only one of them knows."""
    earlier, later = sorted((a.decisions.known, b.decisions.known))
    return END if earlier == later else a.records.first_recorded(earlier, min(later, END[1]))


def by_rules(a: Timeline, b: Timeline) -> Position:
    """The first point at which anything other than a new match makes them differ."""
    if a.eras[0] != b.eras[0]:
        return START
    return min(_differences(a, b), default=END)


def _differences(a: Timeline, b: Timeline) -> Iterator[Position]:
    yield from (era.start for era in set(a.eras) ^ set(b.eras))
    yield from (step.position for step in set(a.steps) ^ set(b.steps))
    if not a.live:
        yield from ((int(at), CLOSE) for at in np.setxor1d(a.closes, b.closes, assume_unique=True)[:1])
    for match, recorded in (a.replaced | b.replaced).items():
        versions = [t.amended.get(match, "as recorded") if t.stands(match) else "gone" for t in (a, b)]
        if versions[0] != versions[1]:
            yield recorded
            yield from ((t.amended[match].at, match) for t in (a, b) if match in t.amended)
    for first, last in set(a.decisions.withdrawn) ^ set(b.decisions.withdrawn):
        yield a.records.first_recorded(first - 1, last)
    for annulment in set(a.annulments) ^ set(b.annulments):
        yield max((annulment.start, BEFORE), _first_match(a, b, [annulment.player]))
    merged = {player for pair in a.decisions.merged.items() ^ b.decisions.merged.items() for player in pair}
    if players := [*merged, *_reseeded(a, b)]:
        yield _first_match(a, b, players)


def _reseeded(a: Timeline, b: Timeline) -> list[int]:
    if np.array_equal(a.seed_rows["event"], b.seed_rows["event"]):
        return []
    rows = np.concatenate([a.seed_rows, b.seed_rows])
    return rows["player"][np.isin(rows["event"], np.setxor1d(a.seed_rows["event"], b.seed_rows["event"]))].tolist()


def _first_match(a: Timeline, b: Timeline, players: list[int]) -> Position:
    """No later than the first match of any of these players, under any of their numbers."""
    everyone = set(players)
    for timeline in (a, b):
        everyone |= {alias for alias, into in timeline.decisions.merged.items() if into in everyone}
    amended = (
        (match.at, match.event)
        for timeline in (a, b)
        for match in timeline.amended.values()
        if any(everyone.intersection(side) for side in match.sides)
    )
    return min([a.records.first_of(list(everyone)), *amended])
