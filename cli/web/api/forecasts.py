"""Forecasts and lobbies. Two of them are POSTs for the sake of their long lists, but none writes."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from ....projections.answers.matching import Matchmaking, Opponents, Prediction
from ....projections.facade import RatingLedger
from ..access import Visitor
from ..dependencies import CurrentVisitor, Reader
from ..errors import ForbiddenError
from .models import MOST_PLAYERS, Id, NamesPlayers, When
from .routing import api_router

router = api_router()


class Forecast(When, NamesPlayers):
    newcomers: bool = Field(default=False, description="Players are exact keys, and unknown ones are welcome.")


class PredictBody(Forecast):
    sides: list[Id | list[Id]] = Field(description="Each is a player, or a list of them for a team.")
    advantage_to: int | None = Field(default=None, description="A side, counted from 1.")


class Pairing(Forecast):
    avoid_recent: float | None = Field(default=None, description="Keep apart those who met in so many days.")
    min_quality: float = 0.0


class MatchmakeBody(Pairing):
    players: list[Id | list[Id]] = Field(
        description="The queue, longest waiting first. A list within it is a party, which stays on one side."
    )
    size: int | None = Field(default=None, description="Players in a match. The default is pairs.")
    teams: int | None = Field(default=None, description="Split each match into so many balanced teams.")


class OpponentsQuery(Pairing):
    player: Id
    limit: int = Field(default=10, ge=1, le=MOST_PLAYERS)
    active_days: int | None = None


@router.post("/predict", summary="Expected scores, and the points at stake", response_model=Prediction)
async def predict(body: PredictBody, reader: Reader, visitor: CurrentVisitor) -> Response:
    _check_crowd(body.sides, visitor)
    return await reader.json(RatingLedger.predict, **dict(body))


@router.post("/matchmake", summary="Divide a queue into matches", response_model=Matchmaking)
async def matchmake(body: MatchmakeBody, reader: Reader, visitor: CurrentVisitor) -> Response:
    _check_crowd(body.players, visitor)
    return await reader.json(RatingLedger.matchmake, **dict(body))


@router.get("/opponents", summary="The nearest opponents for a player", response_model=Opponents)
async def opponents(query: Annotated[OpponentsQuery, Query()], reader: Reader) -> Response:
    return await reader.json(RatingLedger.opponents, **dict(query))


def _check_crowd(groups: list[str | list[str]], visitor: Visitor) -> None:
    """The work grows with the square of the players."""
    players = sum(1 if isinstance(group, str) else len(group) for group in groups)
    if players > MOST_PLAYERS and not visitor.has_token:
        raise ForbiddenError(f"More than {MOST_PLAYERS} players at once need a token. Send one, or fewer players.")
