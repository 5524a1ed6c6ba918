"""Why a rating changed, from the steps that the kernel itself records."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...ledger import events, times
from ...ledger.advice import Remedy, call
from ...ledger.errors import InvalidError, NotFoundError
from ...ledger.packed import Column, Match, Matches, players_of
from ...ledger.times import Moment
from .. import words
from ..answers.audit import Explanation, Neighbour, NotCounted
from ..history.positions import BEFORE, CLOSE, END, INTERVENTION, LAST, START, Position, between, position
from ..history.replay import ReplayTrace, advance
from ..transaction import Reading
from .about import match_event
from .account import Account
from .complaints import replies
from .lists import when_official
from .match_views import match_views
from .paging import Page
from .question import Question, Scope, ask
from .standings import values


class _Span(NamedTuple):
    """The positions between which to explain."""

    start: Position
    stop: Position
    end: int | None  # the close of that period, if the span reaches it


class _LeftOut(NamedTuple):
    match: Match
    why: str
    correction: int | None


def explain(
    tx: Reading, player: str, scope: Scope, match: str | None, period: Moment | None, page: Page, *, steps: bool
) -> Explanation:
    if match is not None and period is not None:
        raise InvalidError("A match has its own period. Give one or the other.")
    asked = question = ask(tx, scope)
    timeline, scenario, number = question.timeline, question.timeline.scenario, question.player(player)
    focus = None if match is None else _focus(question, match, number)
    start, stop, end = _span(question, number, focus, period)
    question = replace(question, cut=stop)
    own = Matches.join([chunk.having([number]) for chunk in timeline.matches(start, stop)])
    offset = _offset(own, focus, page)
    played = list(own.cut(offset, offset + page.limit))
    opponents_in_duels = players_of(each for each in played if len(each.players) == 2)
    trace = ReplayTrace(sorted({number, *opponents_in_duels}))

    table, setup = question.pool.table_at(timeline, start, own=True), scenario.setup_at(stop)
    before = table.player(scenario.setup_at(start), number, start[0])
    if not before.matches:  # a newcomer starts under this period's settings, not the last one's
        before = table.player(setup, number, start[0])
    advance(timeline, table, start, stop, shown=stop, trace=trace)
    official = timeline.live or stop[0] == end or not len(own)
    if not official:
        table.close(setup.rules, stop[0], trace)
    after = table.player(setup, number, stop[0])

    left_out = list(_left_out(question, number, start, stop, own.event))
    names = question.people.names({number, *players_of(played)})
    views = match_views(question, [each.match for each in left_out])
    account = Account(question, trace, number, names, played, with_steps=steps)
    lines, context = account.lines(before, after, len(own) - len(played)), question.context(number)
    if not official:
        context.notes.append(when_official(question))
    alone, settings = timeline.live and focus is not None, scenario.settings_at(stop)
    closed = None if alone else timeline.periods.end(start[0])
    label = words.period(start[0], end, timeline.zone)
    if closed is not None and end is None:
        whole = words.period(start[0], closed, timeline.zone)
        label = f"{whole}, as far as {words.moment(stop, timeline.zone)}"
    last, after_it = asked.cut if asked.dated else END, stop if closed is None else (closed, CLOSE)
    return Explanation(
        player=names[number].key,
        name=names[number].name,
        period=f"match {match}" if alone else label,
        start=question.time(start[0]),
        end=question.time(end),
        official=official,
        closed=question.time(closed),
        by_margin=settings.margin_scale != "off",
        matches=len(own),
        offset=offset,
        earlier=_neighbour(question, number, START, start, alone=alone, latest=True),
        later=_neighbour(question, number, after_it, last, alone=alone, latest=False),
        match=match,
        before=values(before, setup.rules),
        after=values(after, setup.rules),
        lines=lines,
        not_counted=[
            NotCounted(why=each.why, correction=each.correction, **vars(view))
            for each, view in zip(left_out, views, strict=True)
        ],
        answers=replies(lines, match, settings),
        steps=account.update_steps() if steps else None,
        **vars(context),
    )


def _focus(question: Question, match: str, player: int) -> Match:
    pool, timeline = question.pool, question.timeline
    event = match_event(question.tx, pool, match, question.known)
    for version in (pool.current(timeline, event), pool.original(timeline, event)):
        if player in map(timeline.corrections.who, version.players):
            return version
    cause = f"{question.people.name(player).name!r} was not in match {match!r}."
    raise NotFoundError(cause, Remedy("See ", call("matches"), "."))


def _offset(own: Matches, focus: Match | None, page: Page) -> int:
    """That of the page which holds the match that was asked about, if one was."""
    if focus and focus.event in own.event:
        place = int(np.argmax(own.event == focus.event))
        return place - place % page.limit
    return page.offset if page.offset < len(own) else 0


def _neighbour(
    question: Question, player: int, after: Position, through: Position, *, alone: bool, latest: bool
) -> Neighbour | None:
    """The player's first or `latest` change between two positions. Next to a match `alone`, only matches count."""
    timeline = question.timeline
    chunks = timeline.backwards(through) if latest else timeline.matches(after, through)
    chunk = next((each for each in chunks if player in each.player), None)
    places = [position(chunk, chunk.holding(chunk.player == player)[-1 if latest else 0])] if chunk else []
    if not alone:
        named = ((event.at, INTERVENTION) for _, event in timeline.scenario.interventions if player in event.named)
        places += (place for place in named if after < place <= through)
    if not places:
        return None
    at, event = max(places) if latest else min(places)
    return Neighbour(at=timeline.zone.local(at), match=question.tx.match_id(event) if alone else None)


def _span(question: Question, player: int, focus: Match | None, period: Moment | None) -> _Span:
    timeline, cut = question.timeline, question.cut
    if focus and timeline.live:
        return _Span((focus.at, focus.event - 1), focus.position, focus.at)
    if focus or period is not None:
        at = focus.at if focus else times.instant(period or "", timeline.zone)
        inside = (at, LAST)
        if not question.dated or cut < (at, focus.event if focus else INTERVENTION):
            cut = (max(timeline.latest, at), LAST)
            if not focus and (close := timeline.periods.end(at)) is not None:  # it may have come after the last match
                cut = max(cut, (close, CLOSE))
    elif question.dated:
        # A close belongs to the period that it ends, unless something happened at that very instant.
        played = next(timeline.matches((cut[0], CLOSE), cut), None) is not None
        intervened = any(event.at == cut[0] for _, event in timeline.scenario.interventions)
        inside = cut if cut[1] != CLOSE and (played or intervened) else (cut[0], BEFORE)
    else:
        last = _last_change(question, player)
        inside = (cut[0], BEFORE) if last == times.NEVER else (last, LAST)
    start = timeline.periods.start(inside)
    end = timeline.periods.end(start)
    stop = cut if end is None else min(cut, (end, CLOSE))
    return _Span((start, CLOSE), stop, end if stop[0] == end else None)


def _last_change(question: Question, player: int) -> int:
    """When the player last played, or an intervention named them."""
    timeline = question.timeline
    own = (chunk.having([player]) for chunk in timeline.backwards(question.cut))
    played = next((int(matches.at[-1]) for matches in own if len(matches)), times.NEVER)
    return max([played, *(event.at for _, event in timeline.scenario.interventions if player in event.named)])


def _left_out(question: Question, player: int, start: Position, stop: Position, counted: Column) -> Iterator[_LeftOut]:
    """The player's matches of this span, as recorded or as amended, that do not count there."""
    timeline, corrections = question.timeline, question.timeline.corrections
    found: dict[int, Match] = {}
    for chunk in chain(timeline.recorded.read(start, stop), [between(corrections.amended, start, stop)]):
        own = corrections.unified(chunk).having([player])
        found |= {
            match.event: match for match in own.take(~np.isin(own.event, counted) & (own.event <= question.known))
        }
    for match in sorted(found.values(), key=lambda match: match.position):
        current = question.pool.unified(timeline, match.event)
        if void := corrections.voided.get(match.event):
            yield _LeftOut(match, _why_voided(question, void), void)
        elif not corrections.stands(match.event):
            yield _LeftOut(match, "Its import was undone.", question.people.decisions.reversal(match.event))
        elif current.at != match.at or player not in current.players:
            moved = "other players" if current.at == match.at else times.show(current.at, timeline.zone)
            amendments = question.pool.records.amendments(question.people.decisions)
            last = int(amendments["event"][amendments["match"] == match.event][-1])
            yield _LeftOut(match, f"It was amended to {moved}.", last)
        elif player in current.absent:
            yield _LeftOut(current, "Their share of it was 0.", None)
        elif annulments := corrections.annulments_in(current):
            yield _LeftOut(match, "It was annulled.", annulments[0].event)


def _why_voided(question: Question, correction: int) -> str:
    event = question.tx.log.event(correction)
    if isinstance(event, events.Withdrawn):
        return f"Its tournament, {question.tournament_name(event.tournament)}, was withdrawn."
    return "It was voided."
