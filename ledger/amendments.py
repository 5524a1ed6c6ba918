"""What an amendment changes. `amend` and a synced import both store only that."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from .advice import Remedy, given
from .entries import MatchEntry
from .errors import InvalidError
from .events import Amended, AnyEvent
from .packed import Match

Who = Callable[[int], int]  # from a player's number to that of whoever they were merged into


class Details(NamedTuple):
    """The details of a match that somebody named. None leaves one as it is."""

    sides: Sequence[Sequence[int]] | None = None
    ranks: Sequence[int] | None = None
    scores: Sequence[float | None] | None = None  # empty: none
    advantage: int | None = None  # a side counted from 1; 0: nobody
    tournament: int | None = None  # 0: none
    weight: float | None = None
    left: Sequence[int] | None = None
    shares: Sequence[tuple[int, float]] | None = None
    games: Sequence[float] | None = None  # empty: none

    @property
    def change_the_result(self) -> bool:
        return (self.sides, self.ranks, self.scores, self.advantage) != (None, None, None, None)


def completed(old: Match, details: Details, who: Who) -> Match:
    """The match with these details. Scores and the advantage stay with their sides unless given."""
    sides, ranks, scores, advantage = details.sides, details.ranks, details.scores, details.advantage
    origins = _origins(old, old.sides if sides is None else sides, who)
    if ranks is None and not (sides and scores):
        # New sides are in finishing order. In their old order they keep the old result, a draw too.
        unchanged = origins == list(range(len(old.sides))) and list(old.ranks) == sorted(old.ranks)
        ranks = old.ranks if sides is None or unchanged else range(1, len(origins) + 1)
    if scores is None:
        scores = [None if origin is None else old.all_scores[origin] for origin in origins]
    if advantage is None:
        advantage = origins.index(old.favoured) + 1 if old.favoured in origins else 0
    entry = MatchEntry.of(["-"] * len(origins), ranks, scores or None, advantage or None, details.games or None)
    # Games belong to one result, so another result does not inherit them.
    same_result = origins == list(range(len(old.sides))) and entry.ranks() == list(old.ranks)
    new = old._replace(
        sides=sides if sides and _people(sides, who) != _people(old.sides, who) else old.sides,
        ranks=entry.ranks(),
        scores=[side.score for side in entry.sides],
        favoured=advantage - 1,
        tournament=old.tournament if details.tournament is None else details.tournament,
        weight=old.weight if details.weight is None else details.weight,
        games=old.games if details.games is None and same_result else entry.games,
    )
    staying = set(map(who, new.players))
    left = [player for player in old.left if who(player) in staying] if details.left is None else details.left
    shares = [item for item in old.shares.items() if who(item[0]) in staying]
    new = with_parts(new, left, shares if details.shares is None else details.shares, who)
    whole_result = details.scores is not None and (details.ranks is not None or sides is not None)
    if not whole_result:
        check_follows(old, new)
    return new


def check_follows(old: Match, new: Match) -> None:
    """Refuse a version that was made by changing only part of a match, and no longer makes sense."""
    _check_presence(new)
    if not _senses(new) <= _expected_senses(old):
        raise InvalidError(
            "The result would contradict the scores.",
            Remedy("Give both ", given(ranks=...), " and ", given(scores=...), "."),
        )


def check_order(amendment: AnyEvent, meant: Match, met: Match) -> None:
    """Refuse an amendment that goes by the order of the sides, and would meet them in another than it was meant for."""
    if not isinstance(amendment, Amended):
        return
    result = (amendment.sides, amendment.ranks, amendment.scores, amendment.advantage)
    before, after = ([frozenset(side) for side in match.sides] for match in (meant, met))
    moved = any(side in before and before.index(side) != place for place, side in enumerate(after))
    if moved and None in result and any((*result, amendment.games)):  # one that states the whole result is safe
        raise InvalidError("A result would go to the wrong side.")


def _check_presence(match: Match) -> None:
    if sum(not match.absent.issuperset(side) for side in match.sides) < 2:
        raise InvalidError("A share of 0 means absent, and a match needs two sides that were there.")


def differences(old: Match, new: Match, who: Who) -> Details:
    """The details that turn one version of a match into another, apart from its time."""
    # Sides in another order give the positions in the other lists a new meaning, so all are stated.
    reordered = _origins(old, new.sides, who) != list(range(len(old.sides)))
    return Details(
        sides=None if _people(old.sides, who) == _people(new.sides, who) else new.sides,
        ranks=new.ranks if reordered or list(new.ranks) != list(old.ranks) else None,
        scores=new.all_scores if reordered or new.all_scores != old.all_scores else None,
        advantage=new.favoured + 1 if reordered or new.favoured != old.favoured else None,
        tournament=None if new.tournament == old.tournament else new.tournament,
        weight=None if new.weight == old.weight else new.weight,
        left=None if set(new.left) == set(old.left) else list(new.left),
        shares=None if new.shares == old.shares else list(new.shares.items()),
        games=None if list(new.games) == list(old.games) else new.games,
    )


def with_parts(match: Match, left: Sequence[int], shares: Sequence[tuple[int, float]], who: Who) -> Match:
    """With those who left and those who played only part, each under the number that they are seated by."""
    # A merge may have made one person of two seats, one of them absent. Each seat then keeps what it has.
    seated = {who(player): player for player in match.players} | {player: player for player in match.players}

    def seat(player: int) -> int:
        return seated[player if player in seated else who(player)]

    own_shares = {seat(player): share for player, share in shares if share != 1}
    match = match._replace(left=tuple(sorted(set(map(seat, left)))), shares=own_shares)
    _check_presence(match)
    return match


def carried_over(said: Match, row: Match, current: Match, who: Who) -> Details:
    """What a row has changed since it `said` a match, as details of the match's `current` version.

    Whatever was corrected by hand meanwhile stays, unless the row has changed that too.
    """
    listed, row = row, _in_order_of(said, row, who)
    changes = differences(said, row, who)
    if not changes.change_the_result and changes.games is None:
        return changes
    if not differences(said, current, who).change_the_result:
        row = listed  # nothing by hand depends on the old order of the sides
    elif len(current.sides) == len(row.sides) == len(said.sides):
        places = [place or 0 for place in _origins(said, current.sides, who)]
        unchanged = [old == new for old, new in zip(_people(said.sides, who), _people(row.sides, who), strict=True)]
        sides = [current.sides[i] if unchanged[place] else row.sides[place] for i, place in enumerate(places)]
        row = row.with_sides(places)._replace(sides=sides)
        if changes.ranks is None and changes.scores is None:
            row = row._replace(ranks=current.ranks, scores=current.scores)
        if changes.advantage is None:
            row = row._replace(favoured=current.favoured)
    result = differences(current, row, who)
    changes = changes._replace(games=result.games)
    return changes._replace(sides=result.sides, ranks=result.ranks, scores=result.scores, advantage=result.advantage)


def _in_order_of(old: Match, new: Match, who: Who) -> Match:
    """`new` with its sides listed as `old` lists them, where it has as many."""
    if len(old.sides) != len(new.sides):
        return new
    origins = _origins(old, new.sides, who)
    return new.with_sides([origins.index(place) for place in range(len(origins))])


def _people(sides: Sequence[Sequence[int]], who: Who) -> list[frozenset[int]]:
    return [frozenset(map(who, side)) for side in sides]


def _origins(old: Match, sides: Sequence[Sequence[int]], who: Who) -> list[int | None]:
    """For each side, its place in the old match or, if it is new, that of a side which has gone."""
    before, after = _people(old.sides, who), _people(sides, who)
    vacated = (place for place, side in enumerate(before) if side not in after)
    return [before.index(side) if side in before else next(vacated, None) for side in after]


class _Sense(Enum):
    """How two sides' scores and ranks go together. Any way is allowed, but it must not turn unnoticed."""

    HIGHER_WINS = auto()
    LOWER_WINS = auto()
    TIE_BREAK = auto()
    UNEVEN_DRAW = auto()


def _expected_senses(old: Match) -> set[_Sense]:
    senses = _senses(old)
    return senses if _Sense.LOWER_WINS in senses else senses | {_Sense.HIGHER_WINS}


def _senses(match: Match) -> set[_Sense]:
    placed = sorted((r, score) for r, score in zip(match.ranks, match.all_scores, strict=True) if score is not None)
    senses: set[_Sense] = set()
    for (rank, score), (next_rank, next_score) in pairwise(placed):
        if rank == next_rank:
            if score != next_score:
                senses.add(_Sense.UNEVEN_DRAW)
        elif score == next_score:
            senses.add(_Sense.TIE_BREAK)
        else:
            senses.add(_Sense.HIGHER_WINS if score > next_score else _Sense.LOWER_WINS)
    return senses
