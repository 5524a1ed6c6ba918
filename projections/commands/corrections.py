"""Corrections. Each is one more event, checked against the history that results."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from ...ledger import events, limits, spelling, times
from ...ledger.advice import Remedy, call, given
from ...ledger.amendments import Details, completed, differences
from ...ledger.entries import MatchEntry, Sides, check_parts
from ...ledger.errors import ConflictError, InvalidError, invalid
from ...ledger.packed import Match
from ...ledger.settings import Points
from ...ledger.times import Moment, When
from .. import words
from ..answers.writes import NewPlayer, Written
from ..cache.pool import Pool
from ..history.decisions import within
from ..queries import log
from ..tournaments import dates, the_one_called
from ..transaction import Writing
from .checks import append_checked
from .closes import bring_closes, ended, played
from .disputes import reminders
from .outcome import Impact, required_reason, written
from .players import announce, find_among, seat, shares_among
from .tournaments import number_for, withdrawal


class Amendment(NamedTuple):
    """What somebody asks to change in a match. None leaves a detail as it is."""

    sides: Sides | None
    ranks: Sequence[int] | None
    scores: Sequence[float | None] | None
    advantage_to: int | None
    at: Moment | None
    tournament: str | None  # empty: none
    weight: float | None
    left: Sequence[str] | None
    shares: Mapping[str, float] | None
    games: Sequence[int] | None


def corrected(
    tx: Writing, number: int, impact: Impact, notes: Sequence[str] = (), new_players: Sequence[NewPlayer] = ()
) -> Written:
    """The answer to a correction that has been appended, in the log's words."""
    (entry,) = log.entries(tx, [tx.store.row(number)])
    return written(tx, f"{entry.summary}.", impact, notes=notes, new_players=new_players)


def void(
    tx: Writing, pool_name: str, match: str | None, tournament: str | None, on: Moment | None, reason: str
) -> Written:
    pool = tx.pool(pool_name)
    if match is None and tournament is not None:
        edition = the_one_called(tx, pool, pool.timeline, tournament, on)
        withdrawn, impact = withdrawal(tx, pool, edition.number), Impact(tx, [pool])
        number = tx.append(withdrawn, reason=required_reason(reason))
        return corrected(tx, number, impact, [f"That is all of it as played on {dates([edition])}."])
    if match is None or tournament is not None or on is not None:
        raise InvalidError("Name one thing to void.", Remedy("Give a match's id, or ", given(tournament=...), "."))
    event, impact = void_event(tx, pool, _standing_match(tx, pool, match)), Impact(tx, [pool])
    number = tx.append(event, reason=required_reason(reason))
    return corrected(tx, number, impact, reminders(tx, pool, event.match, number))


def void_event(tx: Writing, pool: Pool, match: int) -> events.Voided:
    first = tx.log.played(match)
    return events.Voided(pool=pool.name, match=match, id=first.id, played=first.at, played_day=first.day)


def _standing_match(tx: Writing, pool: Pool, match: str) -> int:
    event = tx.get_match(pool, match)
    if voided_by := pool.timeline.corrections.voided.get(event):
        remedy = Remedy("To bring it back, use ", call("undo", voided_by), ".")
        raise ConflictError(f"Match {match!r} was voided by event {voided_by}.", remedy)
    return event


def amend(tx: Writing, pool_name: str, match: str, asked: Amendment, reason: str, *, typed: bool) -> Written:
    pool, who, first_new = tx.pool(pool_name), tx.decisions().who, tx.names.count()
    old = pool.current(pool.timeline, _standing_match(tx, pool, match))
    entry = None if asked.sides is None else MatchEntry.of(asked.sides)
    impact = Impact(tx, [pool], sum(len(side.players) for side in entry.sides) if entry else 0)
    given_details = _details(tx, old, asked, entry and seat(tx, entry, typed=typed), typed=typed)
    when = None if asked.at is None else played(tx, pool, asked.at)
    if asked.tournament is not None:
        name, at = asked.tournament and spelling.checked(asked.tournament, "tournament"), when.at if when else old.at
        given_details = given_details._replace(tournament=number_for(tx, pool, name, at) if name else 0)
    details = differences(old, completed(old, given_details, who), who)
    if when == (old.at, old.day):
        when = None
    if when is None and details == Details():
        names = tx.people().names(old.players)
        order = words.some([words.side(side, names) for side in old.sides])
        raise InvalidError(f"That is what match {match!r} already says. Ranks and scores follow this order: {order}.")
    event = amend_event(tx, pool, old, details, when)
    if when:
        bring_closes(tx, pool, event.closed or when.at, when.at)
    number = append_checked(tx, [pool], event, reason)
    new_players = announce(tx, range(first_new, tx.names.count()), typed=True, beside=event.named)
    return corrected(tx, number, impact, reminders(tx, pool, old.event, number), new_players)


def _details(tx: Writing, old: Match, asked: Amendment, sides: list[list[int]] | None, *, typed: bool) -> Details:
    check_parts(asked.weight, asked.shares)
    seated = sides or old.sides
    return Details(
        sides=sides,
        ranks=asked.ranks,
        scores=None if asked.scores is None else list(asked.scores),
        advantage=asked.advantage_to,
        weight=asked.weight,
        games=asked.games,
        left=None if asked.left is None else find_among(tx, seated, asked.left, typed=typed),
        shares=None if asked.shares is None else shares_among(tx, seated, asked.shares, typed=typed),
    )


def amend_event(tx: Writing, pool: Pool, old: Match, details: Details, when: When | None) -> events.Amended:
    """An imported match that moves takes along the close that its import would have made."""
    about = void_event(tx, pool, old.event).model_dump()
    if when is None:
        return events.Amended.model_validate(about | details._asdict())
    closed = ended(tx, pool.timeline, when.at) if within(pool.records.series.import_ranges(), old.event) else None
    time = {"at": when.at, "day": events.day_field(when.day), "closed": closed}
    return events.Amended.model_validate(about | details._asdict() | time)


def annul(
    tx: Writing,
    pool_name: str,
    player: str,
    start: Moment | None,
    end: Moment | None,
    reason: str,
    *,
    typed: bool,
    keep_losses: bool,
) -> Written:
    pool = tx.pool(pool_name)
    first = None if start is None else times.when(start, pool.timeline.zone)
    after = None if end is None else times.just_after(end, pool.timeline.zone)
    if first and after and after.at <= first.at:
        remedy = Remedy("Check ", given(start=...), " and ", given(end=...), ".")
        raise InvalidError("The range ends before it starts.", remedy)
    event = events.Annulled(
        pool=pool.name,
        player=tx.people().get(player, typed=typed),
        start=first and first.at,
        start_day=first and events.day_field(first.day),
        end=after and after.at,
        end_day=after and events.day_field(after.day),
        keep_losses=keep_losses or None,
    )
    impact = Impact(tx, [pool])
    return corrected(tx, tx.append(event, reason=required_reason(reason)), impact)


def hide(tx: Writing, pool_name: str, player: str, reason: str, *, typed: bool) -> Written:
    pool, number = tx.pool(pool_name), tx.people().get(player, typed=typed)
    if tx.decisions().who(number) in pool.timeline.scenario.hidden:
        remedy = Remedy("To show them, undo that: see ", call("log", types=["hide"]), ".")
        raise ConflictError(f"{player!r} is already hidden.", remedy)
    event, impact = events.Hidden(pool=pool.name, player=number), Impact(tx, [pool])
    return corrected(tx, tx.append(event, reason=required_reason(reason)), impact)


def adjust(
    tx: Writing, pool_name: str, player: str, points: float, at: Moment | None, reason: str, *, typed: bool
) -> Written:
    pool, number = tx.pool(pool_name), tx.people().get(player, typed=typed)
    impact, points = Impact(tx, [pool]), _checked_points("points", points)
    instant, day = _after_its_closes(tx, pool, at)
    event = events.Adjusted(pool=pool.name, player=number, at=instant, day=events.day_field(day), points=points)
    return corrected(tx, tx.append(event, reason=required_reason(reason)), impact)


def season(tx: Writing, pool_name: str, fraction: float, rd: float, at: Moment | None, reason: str) -> Written:
    pool = tx.pool(pool_name)
    if not (0 <= fraction <= 1 and _checked_points("rd", rd) >= 0 and (fraction or rd)):
        remedy = Remedy("Give ", given(fraction=...), ", ", given(rd=...), " or both.")
        raise InvalidError("A season needs a fraction from 0 to 1, or a positive RD.", remedy)
    impact = Impact(tx, [pool])
    instant, day = _after_its_closes(tx, pool, at)
    if problem := pool.timeline.scenario.settings_at((instant, 0)).above_max_rd(rd):
        raise InvalidError(f"The {problem}.")
    event = events.SeasonStarted(pool=pool.name, at=instant, day=events.day_field(day), fraction=fraction, rd=rd)
    return corrected(tx, tx.append(event, reason=required_reason(reason)), impact)


def _after_its_closes(tx: Writing, pool: Pool, at: Moment | None) -> When:
    """The time of an intervention. The periods before it close, so that it follows their matches."""
    when = played(tx, pool, at)
    # No answer depends on the clock, so nothing could keep it off the lists until its time.
    if when.at > tx.store.entry_time + limits.MINUTES_AHEAD * times.DAY // (24 * 60):
        zone = pool.timeline.zone
        raise InvalidError(
            f"{times.show(when.at, zone)} has not come yet in {zone.name}, and the ratings would change at once.",
            Remedy("Enter this when it is due, or leave out ", given(at=...), " to make the change now."),
        )
    bring_closes(tx, pool, when.at)
    return when


def _checked_points(name: str, value: float) -> float:
    try:
        return TypeAdapter[float](Points, config={"allow_inf_nan": False}).validate_python(value)
    except ValidationError as error:
        raise invalid(error).at(name) from None
