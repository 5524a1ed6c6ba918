"""The answer to recording a match: what it did to its players, and to anybody else."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...ledger.names import Name
from ...ledger.packed import Match, Matches
from .. import words
from ..answers.writes import Recorded
from ..cache.pool import Pool
from ..core import Table
from ..core.model import Player
from ..history.replay import advance
from ..history.timeline import Timeline
from ..queries.moves import Moves, Ratings
from ..queries.question import cut_at
from ..queries.standings import standings_at, value_fields
from ..transaction import Writing
from .outcome import largest


class BeforeAndAfter(NamedTuple):
    before: list[Player]  # a match's players just before it
    after: list[Player]
    late: bool = False  # something that depends on it had been rated without it


def previews(table: Table, timeline: Timeline, match: Match) -> list[Player]:
    setup, who, at = timeline.scenario.setup_at(match.position), timeline.corrections.who, match.at
    return [table.preview(setup, who(player), at) for side in match.sides for player in side]


def replayed(pool: Pool, timeline: Timeline, match: Match, *, late: bool) -> BeforeAndAfter:
    just_before = (match.at, match.event - 1)
    table = pool.table_at(timeline, just_before, own=True)
    if late and timeline is pool.timeline:
        pool.keep(table, match)
    before = previews(table, timeline, match)
    advance(timeline, table, just_before, match.position)
    return BeforeAndAfter(before, previews(table, timeline, match), late)


def answer(
    tx: Writing, pool: Pool, timeline: Timeline, match: Match, match_id: str, change: BeforeAndAfter
) -> Recorded:
    corrections, zone = timeline.corrections, timeline.zone
    if corrections.merged and not corrections.merged.keys().isdisjoint(match.players):
        match = corrections.unified(Matches.of([match]))[0]
    numbers, rules = match.players, timeline.scenario.setup_at(match.position).rules
    names = tx.people(corrections.known).names(numbers)
    players: list[Any] = []  # as fields, because pydantic makes nested models faster than their constructors do
    for number, old, new in zip(numbers, change.before, change.after, strict=True):
        before, after, (key, name) = value_fields(old, rules), value_fields(new, rules), names[number]
        points = after["rating"] - before["rating"]
        players.append({"player": key, "name": name, "before": before, "after": after, "change": points})
    official = timeline.live or timeline.periods.end(match.at) is not None
    status = corrections.status(match)
    notes = list(_on_annulments(match, timeline, names, status)) if status != "counted" else []
    if not timeline.live and _a_winner_fell(match, change):
        notes.append(
            "A winner's preview fell. A period's matches are rated together, and each one makes the others count for "
            "less, so an expected win can be worth less than it takes off the earlier gains."
        )
    return Recorded(
        event=match.event,
        summary=f"Match {match_id}, {words.dated_result(match, names, zone)}.",
        moves=[],
        new_players=[],
        notes=notes,
        id=match_id,
        pool=pool.name,
        at=zone.local(match.at),
        players=players,
        official=official,
        closes=None if official or timeline.calendar.manual else zone.local(timeline.calendar.end(match.at)),
        late=change.late,
        status=status,
    )


def _on_annulments(match: Match, timeline: Timeline, names: dict[int, Name], status: str) -> Iterator[str]:
    what = "it does not count" if status == "annulled" else "their side is left out"
    for annulment in timeline.corrections.annulments_in(match):
        yield f"Event {annulment.event} annuls the matches of {names[annulment.player].name}, so {what}."


def _a_winner_fell(match: Match, change: BeforeAndAfter) -> bool:
    best = min(match.ranks)
    if match.left or match.ranks.count(best) > 1:
        return False
    winners = match.sides[match.ranks.index(best)]
    seats = zip(match.players, change.before, change.after, strict=True)
    return any(new.mu < old.mu for number, old, new in seats if number in winners)


def add_moves(tx: Writing, pool: Pool, match: Match, recorded: Recorded) -> None:
    """Say who was moved by a late match."""
    timelines, people = [tx.timeline(pool, known) for known in (match.event - 1, match.event)], tx.people(match.event)
    before, after = (Ratings(standings_at(tx, pool, each, cut_at(each, None)), tx.names.count()) for each in timelines)
    moves = Moves(before, after, people.decisions.merged)
    recorded.moved, recorded.moves = moves.count, largest(tx, moves, people, pool)
    recorded.from_known = tx.store.row(match.event).txn - 1
