"""Matches as answers show them."""

from collections.abc import Sequence

from ...ledger.names import Name
from ...ledger.packed import Match, players_of
from .. import disputes, words
from ..answers.common import DisputeState, MatchView, SideView
from ..people import who
from .question import Question
from .references import Sentence, marked_names


def match_views(question: Question, matches: Sequence[Match]) -> list[MatchView]:
    """Of matches that have merged players made one."""
    if not matches:
        return []
    names = question.people.names(players_of(matches))
    states = disputes.states(question.people.decisions, question.pool.name)
    return [
        _view(question, match, {player: names[player] for player in match.players}, states.get(match.event))
        for match in matches
    ]


def _view(question: Question, match: Match, names: dict[int, Name], dispute: DisputeState | None) -> MatchView:
    sides = [
        SideView(
            players=[who(names[player]) for player in side],
            rank=rank,
            score=score,
            advantage=place == match.favoured,
            games=int(match.games[place]) if match.games else None,
        )
        for place, (side, rank, score) in enumerate(zip(match.sides, match.ranks, match.all_scores, strict=True))
    ]
    return MatchView(
        id=question.tx.match_id(match.event),
        event=match.event,
        pool=question.pool.name,
        at=question.timeline.zone.local(match.at),
        sides=sides,
        summary=Sentence(words.result(match, marked_names(names))),
        tournament=question.tournament_name(match.tournament),
        tournament_number=match.tournament or None,
        status=question.timeline.corrections.status(match),
        weight=match.weight,
        left=[names[player].key for player in match.left],
        shares={names[player].key: share for player, share in match.shares.items()},
        dispute=dispute,
    )
