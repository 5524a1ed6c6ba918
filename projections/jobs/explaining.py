"""Why a rating changed, from the steps that the kernel itself records."""

from collections.abc import Iterator

from ...ledger import events, times
from ...ledger.errors import NotFoundError
from ...ledger.packed import Match, Matches
from ...ledger.times import Moment
from ..answers.audit import Explanation, NotCounted
from ..history.positions import BEFORE, CLOSE, LAST, Position, between
from ..history.replay import Story, advance
from ..history.standings import values
from ..history.timeline import Timeline
from . import words
from .account import Account, answers
from .base import MAIN, KnownAt
from .browsing import with_all
from .listing import when_official
from .questions import Question, Questions


class Explaining(Questions):
    def explain(
        self,
        player: str,
        *,
        match: str | None = None,
        steps: bool = False,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
    ) -> Explanation:
        """Account for every point of one period: that of `as_of`, of `match`, or else the player's latest.

        In live mode a `match` is explained alone. `steps` adds the paper's intermediate values.
        """
        with self._reading():
            question = self._question(pool, as_of, known_at, published)
            timeline, number = question.timeline, question.people.who(player)
            focus = None if match is None else self._focus(question, match, number)
            start, stop, end = _span(question, number, focus)
            question.cut = stop
            played = [m for chunk in timeline.matches(start, stop) for m in with_all(chunk, [number])]
            duels = [m for m in played if sum(map(len, m.sides)) == 2]
            story = Story(sorted({number, *words.players_of(duels)}))
            table = question.pool.table_at(timeline, start, own=True)
            before = table.player(timeline.setup_at(start), number, start[0])
            if not before.matches:  # a newcomer starts under this period's settings, not the last one's
                before = table.player(timeline.setup_at(stop), number, start[0])
            advance(timeline, table, start, stop, shown=stop, story=story)
            setup = timeline.setup_at(stop)
            official = timeline.live or stop[0] == end or not played
            if not official:
                table.close(setup.rules, stop[0], story)
            after = table.player(setup, number, stop[0])
            left_out = list(_left_out(timeline, number, start, stop, {m.event for m in played}))
            names = question.people.names({number, *words.players_of([*played, *(m for m, _, _ in left_out)])})
            account = Account(question, story, number, names, {m.event: m for m in played}, steps)
            lines = account.lines(before, after, self._match_id)
            context = self._context(question, number)
            context["notes"] += [] if official else [when_official(question)]
            zone, single = timeline.settings.zone, timeline.live and focus
            return Explanation(
                player=names[number].key,
                name=names[number].name,
                period=f"match {match}" if single else words.period(start[0], end, zone),
                start=question.time(start[0]),
                end=question.time(end),
                official=official,
                match=match,
                before=values(before, setup.rules),
                after=values(after, setup.rules),
                lines=lines,
                not_counted=[
                    NotCounted(why=why, correction=by, **self._match_fields(question, m, names))
                    for m, why, by in left_out
                ],
                answers=answers(lines, match, timeline.settings_at(stop), values(before, setup.rules)),
                steps=account.updates if steps else None,
                **context,
            )

    def _focus(self, question: Question, match: str, player: int) -> Match:
        timeline = question.timeline
        event = self._existing_match(question.pool, match, timeline.decisions.known)
        for version in (timeline.current(event), timeline.original(event)):
            if player in map(timeline.decisions.who, words.players_of([version])):
                return version
        raise NotFoundError(f"{question.people.name(player).name!r} was not in match {match!r}. See matches.")


def _span(question: Question, player: int, focus: Match | None) -> tuple[Position, Position, int | None]:
    """The positions between which to explain, and the close of that period if it has one."""
    timeline, cut = question.timeline, question.cut
    if focus and timeline.live:
        return (focus.at, focus.event - 1), (focus.at, focus.event), focus.at
    if focus:
        inside, cut = (
            (focus.at, LAST),
            (cut if question.dated and cut[0] > focus.at else (max(timeline.latest, focus.at), LAST)),
        )
    elif question.dated or question.published:
        # A close belongs to the period that it ends, unless something was played at that very instant.
        at_close = cut[1] == CLOSE or not any(True for _ in timeline.matches((cut[0], CLOSE), cut))
        inside = (cut[0], BEFORE) if at_close else cut
    else:
        own = (int(m.at[-1]) for chunk in timeline.backwards(cut) if len(m := with_all(chunk, [player])))
        adjusted = (
            s.shown[0] for s in timeline.steps if isinstance(s.event, events.Adjusted) and s.event.player == player
        )
        last = max([next(own, times.NEVER), *adjusted])
        inside = (cut[0], BEFORE) if last == times.NEVER else (last, LAST)
    start = timeline.period_start(inside)
    end = timeline.period_end(start)
    stop = cut if end is None else min(cut, (end, CLOSE))
    return (start, CLOSE), stop, end if stop[0] == end else None


def _left_out(
    timeline: Timeline, player: int, start: Position, stop: Position, counted: set[int]
) -> Iterator[tuple[Match, str, int | None]]:
    """The player's matches of this span, as recorded or as amended, that do not count there: why, and by what."""
    if not (timeline.replaced or timeline.annulments or timeline.decisions.withdrawn):
        return
    amended = between(Matches.of(list(timeline.amended.values())).in_order(), start, stop)
    amendments = {e.match: number for number, e in timeline.decisions.of(events.Amended, timeline.pool)}
    found = {
        match.event: match
        for chunk in (*timeline.records.read(start, stop), amended)
        for match in with_all(timeline.unified(chunk), [player])
        if match.event not in counted and match.event <= timeline.decisions.known
    }
    for match in sorted(found.values(), key=lambda match: (match.at, match.event)):
        current = timeline.unified(Matches.of([timeline.current(match.event)]))[0]
        if match.event in timeline.voided:
            yield match, "It was voided.", timeline.voided[match.event]
        elif not timeline.stands(match.event):
            undo = next(last for first, last in timeline.decisions.withdrawn if first <= match.event <= last)
            yield match, "Its import was undone.", timeline.decisions.undone[undo]
        elif current.at != match.at or player not in words.players_of([current]):
            moved = (
                f"to {times.show(current.at, timeline.settings.zone)}" if current.at != match.at else "to other players"
            )
            yield match, f"It was amended {moved}.", amendments[match.event]
        elif annulment := timeline.annulled(words.players_of([current]), current.at):
            yield match, "It was annulled.", annulment.number
