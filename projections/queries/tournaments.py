"""The pool's tournaments, and what one of them did to its players' ratings."""

from collections.abc import Iterator
from math import log10
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ...ledger import events, times
from ...ledger.packed import Column, Match, Matches
from ...ledger.times import Moment
from ..answers.tournaments import Tournament, TournamentPlayer, TournamentReport, Tournaments
from ..core import maths, model
from ..history.positions import BEFORE, CLOSE, END, LAST, START, between, last_instant, position
from ..history.replay import ReplayTrace, advance
from ..tournaments import matches_of, spans, the_one_called
from ..transaction import Reading
from .lists import when_official
from .paging import Page
from .question import Question, Scope, ask
from .steps import Steps

_WIDEST_GAP = 800.0  # between a performance and the opponents' mean, as for a perfect score in FIDE's table


def tournaments(
    tx: Reading, scope: Scope, page: Page, player: str | None, search: str | None, since: Moment | None
) -> Tournaments:
    question = ask(tx, scope)
    timeline = question.timeline
    rows = spans(question.pool, timeline, voided=True)
    wanted = rows["first"] <= last_instant(question.cut if question.dated else END)
    if since is not None:
        wanted &= rows["last"] >= times.instant(since, timeline.zone)
    if search is not None:
        wanted &= np.isin(rows["tournament"], tx.projection.tournaments.containing(search))
    if player is not None:
        wanted &= np.isin(rows["tournament"], _played_in(question, question.player(player)))
    rows = rows[wanted]
    latest_first = rows[np.lexsort((rows["tournament"], rows["first"]))[::-1]]
    found = _described(question, latest_first[page.offset : page.end])
    return Tournaments(tournaments=found, total=len(rows), offset=page.offset, **vars(question.moment()))


def _played_in(question: Question, player: int) -> list[int]:
    chunks = (chunk.tournament[chunk.holding(chunk.player == player)] for chunk in question.timeline.matches())
    return [number for chunk in chunks for number in np.unique(chunk).tolist()]


def _described(question: Question, rows: Column) -> list[Tournament]:
    """From spans that have voided matches in them. Those give the dates only where no other match is left."""
    timeline, numbers = question.timeline, rows["tournament"].tolist()
    standing = spans(question.pool, timeline, numbers)
    counts = dict(standing[["tournament", "matches"]].tolist())
    dates = {
        n: (first, last) for own in (rows, standing) for n, first, last in own[["tournament", "first", "last"]].tolist()
    }
    withdrawals = question.people.decisions.of(events.Withdrawn, question.pool.name)
    withdrawn = {event.tournament: number for number, event in withdrawals}
    names = question.tx.projection.tournaments.of(numbers)
    return [
        Tournament(
            number=number,
            name=names[number],
            start=timeline.zone.local(dates[number][0]).date(),
            end=timeline.zone.local(dates[number][1]).date(),
            matches=counts.get(number, 0),
            withdrawn=withdrawn.get(number),
        )
        for number in numbers
    ]


def tournament(tx: Reading, name: str, on: Moment | None, scope: Scope) -> TournamentReport:
    question = ask(tx, scope)
    pool, timeline = question.pool, question.timeline
    number = the_one_called(tx, pool, timeline, name, on).number
    (about,) = _described(question, spans(pool, timeline, [number], voided=True))
    chunks = map(timeline.corrections.counted, matches_of(pool, timeline, [number], voided=False))
    played = between(Matches.join(list(chunks)), START, question.cut if question.dated else END)
    players, official = results_of(question, played)
    context = question.moment()
    if not official:
        context.notes.append(when_official(question))
    return TournamentReport(players=players, official=official, **vars(about), **vars(context))


def results_of(question: Question, played: Matches) -> tuple[list[TournamentPlayer], bool]:
    """What some matches that count did to each of their players, and whether that is official."""
    trace, official = _traced(question, played)
    steps, by_event = Steps(trace), {match.event: match for match in played}
    names = question.people.names(trace.players)
    players = [_player(list(_games(steps, player, by_event)), *name) for player, name in names.items()]
    return sorted(players, key=lambda row: (-row.score, -row.performance, row.name)), official


def _traced(question: Question, played: Matches) -> tuple[ReplayTrace, bool]:
    """The kernel's steps for their players through the periods of some matches, and whether those have closed."""
    timeline, trace = question.timeline, ReplayTrace(np.unique(played.player).tolist())
    if not len(played):
        return trace, True
    start, stop, official = (int(played.at[0]), BEFORE), position(played, -1), True
    if not timeline.live:
        start, end = (timeline.periods.start((start[0], LAST)), CLOSE), timeline.periods.end(stop[0])
        last = question.cut if question.dated else (timeline.latest, LAST)
        stop = last if end is None else min(last, (end, CLOSE))
        official = stop[0] == end
    table = advance(timeline, question.pool.table_at(timeline, start, own=True), start, stop, shown=stop, trace=trace)
    if not official:
        table.close(timeline.scenario.setup_at(stop).rules, stop[0], trace)
    return trace, official


class _Game(NamedTuple):
    """One player's part in one match. With several other sides, each figure but the points is the mean over them."""

    before: float
    opponent: float
    expected: float
    score: float
    points: float


def _games(steps: Steps, player: int, played: dict[int, Match]) -> Iterator[_Game]:
    for update, matches, _ in steps.updates(player, played):
        for step, pairs in matches:
            match = played[step.event]
            rank = next(rank for side, rank in zip(match.sides, match.ranks, strict=True) if player in side)
            yield _Game(
                before=model.to_rating(step.mu),
                opponent=model.to_rating(fmean(pair.other_mu for pair in pairs)),
                expected=fmean(pair.expected for pair in pairs),
                score=fmean(maths.outcome(rank, match.ranks[pair.side]) for pair in pairs),
                points=update.gain * sum(pair.surprise for pair in pairs) * model.SCALE,
            )


def _player(games: list[_Game], key: str, name: str) -> TournamentPlayer:
    score, opponents = sum(game.score for game in games), fmean(game.opponent for game in games)
    return TournamentPlayer(
        player=key,
        name=name,
        before=games[0].before,
        change=sum(game.points for game in games),
        matches=len(games),
        score=score,
        expected=sum(game.expected for game in games),
        opponents=opponents,
        performance=opponents + _gap(score / len(games)),
    )


def _gap(share: float) -> float:
    """The lead in rating at which a player expects this share of the points."""
    if share in (0, 1):
        return _WIDEST_GAP if share else -_WIDEST_GAP
    return max(-_WIDEST_GAP, min(_WIDEST_GAP, 400 * log10(share / (1 - share))))
