"""A match as a program or a person gives it, checked before anything is written."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from itertools import pairwise
from typing import Annotated, Any, Self, cast

import orjson
from pydantic import AfterValidator, Field, Strict, ValidationError, model_validator

from . import limits
from .advice import Remedy, given
from .errors import InvalidError, invalid
from .settings import Model
from .spelling import checked

Key = Annotated[str, AfterValidator(checked)]
Weight = Annotated[float, Field(gt=0, le=limits.WEIGHT)]
Share = Annotated[float, Field(ge=0, le=1)]
Sides = Sequence[str | Sequence[str]]


class SideEntry(Model):
    players: list[Key] = Field(min_length=1, max_length=limits.SEATS)
    rank: int | None = Field(default=None, ge=0, le=limits.RANK, description="Lower is better; equal is a tie.")
    score: float | None = Field(default=None, ge=-limits.SCORE, le=limits.SCORE)
    advantage: bool = Field(default=False, description="At home, or with white.")
    games: int | None = Field(default=None, ge=0, le=limits.RANK, description="Games won, in a match of sets.")


class MatchEntry(Model):
    sides: list[SideEntry] = Field(
        min_length=2, max_length=limits.SIDES, description="Without ranks, in finishing order."
    )
    id: Annotated[str, AfterValidator(lambda text: checked(text, "match id"))] | None = Field(
        default=None, description="Makes the request safe to repeat."
    )
    # Strict, or pydantic would read a bare date as a midnight, and guess whether a number is seconds.
    at: str | Annotated[datetime, Strict()] | Annotated[date, Strict()] | Annotated[float, Strict()] | None = Field(
        default=None, description="ISO 8601, or a Unix time in seconds. The default is now."
    )
    pool: Key = "main"
    tournament: Key | None = Field(default=None, description="Its name.")
    weight: Weight = Field(default=1.0, description="How much it counts.")
    left: list[Key] = Field(default_factory=list, description="Those who abandoned it. They are rated as having lost.")
    shares: dict[Key, Share] = Field(default_factory=dict, description="What part of it a player played, if not all.")
    metadata: dict[str, Any] | None = None
    names: dict[str, Key] | None = Field(default=None, description="Display names, by key.")

    @model_validator(mode="after")
    def _whole(self) -> Self:
        seats = advantages = with_games = 0
        for side in self.sides:
            seats += len(side.players)
            advantages += side.advantage
            with_games += side.games is not None
        if seats > limits.SEATS:
            raise ValueError(f"a match has at most {limits.SEATS:,} players")
        if advantages > 1:
            raise ValueError("only one side can have the advantage")
        if 0 < with_games < len(self.sides):
            raise ValueError("give the games of every side, or of none")
        self.ranks()
        self.metadata_text()
        return self

    @classmethod
    def of(
        cls,
        sides: Sides,
        ranks: Sequence[int] | None = None,
        scores: Sequence[float | None] | None = None,
        advantage_to: int | None = None,
        games: Sequence[float] | None = None,
        **rest: Any,
    ) -> "MatchEntry":
        """From sides as keys or lists of keys, with ranks and scores alongside and sides counted from 1."""
        if isinstance(sides, str):
            raise InvalidError("Give the sides as a list, such as ['ann', 'bo'].")
        for what, values in (("ranks", ranks), ("scores", scores), ("games", games)):
            if values is not None and len(values) != len(sides):
                raise InvalidError(f"There are {len(sides)} sides but {len(values)} {what}. Give one for each.")
        if advantage_to is not None and not 1 <= advantage_to <= len(sides):
            raise InvalidError(f"The advantage goes to a side from 1 to {len(sides)}, not to {advantage_to}.")
        entries = [
            {
                "players": [side] if isinstance(side, str | int) else side,
                "rank": None if ranks is None else ranks[i],
                "score": None if scores is None else scores[i],
                "advantage": advantage_to == i + 1,
                "games": None if games is None else games[i],
            }
            for i, side in enumerate(sides)
        ]
        try:
            return cls.model_validate({"sides": entries} | rest)
        except ValidationError as error:
            raise invalid(error).at("Match refused") from None

    def ranks(self) -> list[int]:
        """As given, or else by the order of the sides, with equal scores tied."""
        stated = [side.rank for side in self.sides if side.rank is not None]
        if len(stated) == len(self.sides):
            return stated
        if stated:
            raise ValueError("give a rank for every side, or for none")
        ranks = [1]
        for place, (ahead, side) in enumerate(pairwise(self.sides), 2):
            if ahead.score is not None and side.score is not None and side.score > ahead.score:
                raise InvalidError(
                    f"sides go in finishing order, but side {place} has a higher score than side {place - 1}. "
                    "Put the winner first.",
                    Remedy("If the lower score wins, give the ranks: ", given(ranks=(1, 2)), "."),
                )
            ranks.append(ranks[-1] if side.score is not None and side.score == ahead.score else place)
        return ranks

    @property
    def favoured(self) -> int:
        for place, side in enumerate(self.sides):
            if side.advantage:
                return place
        return -1

    @property
    def scores(self) -> list[float | None] | None:
        scores = [side.score for side in self.sides]
        return None if scores.count(None) == len(scores) else scores

    @property
    def games(self) -> list[float]:
        return [] if self.sides[0].games is None else [side.games or 0 for side in self.sides]

    def metadata_text(self) -> str | None:
        if not self.metadata:
            return None
        _check_depth(self.metadata, limits.METADATA_DEPTH)
        try:
            text = orjson.dumps(self.metadata, option=orjson.OPT_SORT_KEYS).decode()
        except TypeError as error:
            raise ValueError(f"metadata must be plain JSON ({error})") from None
        if len(text) > limits.TEXT_LENGTH:
            raise ValueError(f"metadata is longer than {limits.TEXT_LENGTH:,} characters")
        return text


def _check_depth(value: Any, room: int) -> None:
    if isinstance(value, Mapping | list | tuple):
        if not room:
            raise ValueError(f"metadata is nested more than {limits.METADATA_DEPTH} deep")
        for item in cast(Any, value.values() if isinstance(value, Mapping) else value):
            _check_depth(item, room - 1)


class _Parts(Model):
    weight: Weight | None
    shares: dict[Key, Share] | None


def check_parts(weight: float | None, shares: Mapping[str, float] | None) -> None:
    """Refuse a weight or shares that no match could have."""
    try:
        _Parts.model_validate({"weight": weight, "shares": shares})
    except ValidationError as error:
        raise invalid(error) from None
