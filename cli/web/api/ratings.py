"""Reading ratings. Those of the present are cheap, and are read in the quick lane."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import Query, Response
from pydantic import Field

from ....projections.answers.common import Answer
from ....projections.answers.ratings import PlayerRating
from ....projections.facade import RatingLedger
from ..dependencies import QuickReader, Reader
from ..errors import public
from .answers import JsonResponse, to_json
from .models import MOST_PLAYERS, Id, NamesPlayers, Since, When
from .routing import api_router

router = api_router()

# A player, and the other arguments of `rating` as pairs. It pickles several times faster than the request's model.
Lookup = tuple[str, tuple[tuple[str, Any], ...]]


class StandingQuery(When, NamesPlayers):
    since: Since = None

    @property
    def is_present(self) -> bool:
        return self.as_of is None and self.known_at is None and self.published is None and self.since is None


class RatingQuery(StandingQuery):
    player: Id


class ManyPlayers(StandingQuery):
    newcomers: bool = Field(default=True, description="An unknown player has the initial values, and is no error.")
    player: list[Id] = Field(min_length=1, max_length=MOST_PLAYERS, description="Repeat it for each player.")


class Ratings(Answer):
    players: list[PlayerRating]


@router.get("/rating", summary="One player's standing", response_model=PlayerRating)
async def rating(query: Annotated[RatingQuery, Query()], quick: QuickReader, slow: Reader) -> Response:
    reader = quick if query.is_present else slow
    options = vars(query).copy()
    lookup: Lookup = options.pop("player"), tuple(options.items())
    return JsonResponse(await reader.run_job((read_together, lookup)))


@router.get("/ratings", summary="Several players' standings at one moment", response_model=Ratings)
async def ratings(query: Annotated[ManyPlayers, Query()], quick: QuickReader, slow: Reader) -> Response:
    reader = quick if query.is_present else slow
    return await reader.json(_ratings, query)


def _ratings(ledger: RatingLedger, query: ManyPlayers) -> Ratings:
    return Ratings(players=ledger.ratings(query.player, **query.model_dump(exclude={"player"})))


def read_together(ledger: RatingLedger, lookups: list[Lookup]) -> Iterator[Any]:
    """Ratings that were asked for together share one reading of the ledger."""
    if len(lookups) > 1 and (answers := _in_one_reading(ledger, lookups)):
        yield from answers
        return
    for player, options in lookups:
        try:
            yield to_json(ledger.rating(player, **dict(options)))
        except Exception as error:
            yield public(error)


def _in_one_reading(ledger: RatingLedger, lookups: list[Lookup]) -> list[bytes] | None:
    """None if any of them fails. Each is then asked alone, and gets its own answer or refusal."""
    players: dict[Any, list[str]] = defaultdict(list)
    for player, options in lookups:
        players[options].append(player)
    try:
        found = {options: iter(ledger.ratings(keys, **dict(options))) for options, keys in players.items()}
        return [to_json(next(found[options])) for _, options in lookups]
    except Exception:
        return None
