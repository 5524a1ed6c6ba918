"""Parting two people who were entered under one name."""

from collections.abc import Sequence

from ...ledger import events, spelling, times
from ...ledger.advice import Remedy, call, given
from ...ledger.errors import InvalidError
from ...ledger.times import Moment
from ..answers.writes import NewPlayer, Written
from ..cache.pool import Pool
from ..history.positions import BEFORE, END
from ..transaction import Writing
from .checks import append_checked
from .corrections import corrected
from .outcome import Impact
from .players import Roster, person


def split(
    tx: Writing,
    pool_name: str,
    player: str,
    new: str,
    start: Moment | None,
    ids: Sequence[str],
    reason: str,
    *,
    typed: bool,
) -> Written:
    pool, people, roster = tx.pool(pool_name), tx.people(), Roster(tx)
    named, into = people.get(player, typed=typed), roster.number(person(spelling.checked(new), None, typed=typed))
    own = people.decisions.who(named)
    if people.decisions.who(into) == own:
        remedy = Remedy("If they were merged by mistake, use ", call("undo"), " on that merge.")
        raise InvalidError(f"{player!r} and {new!r} are the same player.", remedy)
    if (start is None) == (not ids):
        remedy = Remedy("Give either ", given(start=...), " or ", given(match=...), ".")
        raise InvalidError("Say which matches were the other person's.", remedy)
    matches = _named(tx, pool, own, ids) if start is None else _since(pool, own, start)
    if not matches:
        raise InvalidError(f"{player!r} has no match from {start} on in the pool {pool.name!r}.")
    impact = Impact(tx, [pool], 1)
    roster.add_all()
    event = events.Split(
        pool=pool.name, player=named, into=into, aliases=people.decisions.aliases(own), matches=matches
    )
    number = append_checked(tx, [pool], event, reason)
    note = f"New results under {player!r} will still be theirs, so enter the other person as {new!r} from now on."
    new_players = [NewPlayer(player=each.key, name=each.key, similar=[]) for each in roster.new]
    return corrected(tx, number, impact, [note], new_players)


def _named(tx: Writing, pool: Pool, player: int, ids: Sequence[str]) -> list[int]:
    matches = {match: tx.get_match(pool, match) for match in ids}
    for match, event in matches.items():
        if player not in map(tx.decisions().who, pool.current(pool.timeline, event).players):
            raise InvalidError(f"{tx.people().name(player).name!r} was not in match {match!r}.")
    return sorted(set(matches.values()))


def _since(pool: Pool, player: int, start: Moment) -> list[int]:
    """Voided matches too, in case they come back."""
    timeline = pool.timeline
    corrections, after = timeline.corrections.without_voids(), (times.instant(start, timeline.zone), BEFORE)
    chunks = (
        corrections.unified(chunk).having([player]) for chunk in corrections.versions(timeline.recorded, after, END)
    )
    return sorted(event for chunk in chunks for event in chunk.event.tolist())
