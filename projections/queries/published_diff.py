"""From a rating on a published list to a later one: what corrections did to the past, and what was played since."""

from dataclasses import replace
from itertools import groupby

from ...ledger import times
from ...ledger.advice import Remedy, given
from ...ledger.errors import InvalidError
from ...ledger.times import Moment
from ..answers.audit import Diff, LaterChange
from ..transaction import Reading
from .diff import Compared, described, diff
from .knowledge import KnownAt
from .moves import Moves, furthest
from .paging import Page
from .question import Question, Scope, ask
from .rating_history import changes_between


def diff_from(
    tx: Reading,
    player: str | None,
    known: KnownAt,
    published: Moment | None,
    scope: Scope,
    page: Page,
    *,
    itemised: bool,
) -> Diff:
    if known is not None and published is None:
        return diff(tx, player, known, scope, page)
    if known is None and published is not None:
        return _from_list(tx, player, published, scope, page, itemised=itemised)
    remedy = Remedy("Give either ", given(from_known=...), " or ", given(from_published=...), ".")
    raise InvalidError("Say what to compare with.", remedy)


def _from_list(tx: Reading, player: str | None, published: Moment, scope: Scope, page: Page, *, itemised: bool) -> Diff:
    listed, later = ask(tx, Scope(scope.pool, known_at=scope.known_at, published=published)), ask(tx, scope)
    assert listed.publication
    restated = replace(later, cut=listed.publication.cut(later.timeline.zone), publication=listed.publication)
    if not later.dated:  # a list may be for a day after the last match
        later = replace(later, cut=max(later.cut, restated.cut))
    if later.cut < restated.cut or later.known < listed.known:
        remedy = Remedy("Give the earlier list as ", given(from_published=...), ".")
        raise InvalidError(f"The list for {listed.moment().moment} is later than what it is compared with.", remedy)

    before, between, after = listed.ratings(), restated.ratings(), later.ratings()
    merged = later.timeline.corrections.merged
    whole = Moves(before, after, merged)
    numbers = furthest(whole.distance, page.end)[page.offset :] if player is None else [later.player(player)]
    past = Compared(restated, listed.timeline, listed.known, Moves(before, between, merged))
    answer = described(past, numbers, alone=player is not None)
    for number, row in zip(numbers, answer.players, strict=True):
        row.restated, row.corrections = row.after, row.change
        vars(row).update(vars(whole.of(number, later.people.name(number), row.pool)))
        row.play = row.after - row.restated
    since = [] if player is None or not itemised else _later_changes(later, restated, numbers[0])
    about = {"moved": whole.count, "from_published": listed.moment().moment, "since": since}
    return answer.model_copy(update=about | vars(later.moment()))


def _later_changes(later: Question, restated: Question, player: int) -> list[LaterChange]:
    """Each official change after the list, with the tournaments that it came from."""
    timeline, start = later.timeline, restated.standings().position
    own = [match for chunk in timeline.matches(start, later.cut) for match in chunk.having([player])]
    names = later.tx.projection.tournaments.of({match.tournament for match in own} - {0})
    by_change = groupby(own, lambda match: match.at if timeline.live else timeline.periods.end(match.at))
    played_in = {at: [names[n] for n in dict.fromkeys(m.tournament for m in matches) if n] for at, matches in by_change}
    return [
        LaterChange(
            tournaments=played_in.get(times.from_datetime(entry.at), []) if entry.matches else [], **vars(entry)
        )
        for entry in changes_between(later, player, start, restated.cut)
        if entry.kind != "preview"
    ]
