"""Answers about matches that have not been played."""

from pydantic import Field

from .common import Answer, Context, ListAnswer, Values, Who

_EXPECTED = "The mean expected score against the other sides. A draw counts half."
_QUALITY = "From 0 for a foregone conclusion to 1 for players who are all known to be equal."


class Entrant(Values, Who):
    pass


class Stakes(Entrant):
    win: float = Field(description="Points for finishing first alone.")
    draw: float | None = Field(description="Points for a draw. Null with more than two sides.")
    loss: float = Field(description="Points for finishing last alone.")


class PredictedSide(Answer):
    players: list[Stakes]
    advantage: bool
    expected: float = Field(description=_EXPECTED)
    preview: float | None = Field(
        description="`expected` if the unfinished period closed now. Null if none of the players has played in it."
    )


class Supposed(Context):
    newcomers: list[str] = Field(description="Keys that the ledger does not know, taken at the initial values.")


class Prediction(Supposed, ListAnswer):
    list_field = "sides"
    sides: list[PredictedSide]
    quality: float = Field(description=_QUALITY)


class ProposedSide(Answer):
    players: list[Entrant]
    rating: float = Field(description="The mean of the players' ratings.")
    expected: float = Field(description=_EXPECTED)


class Proposal(Answer):
    sides: list[ProposedSide]
    quality: float = Field(description=_QUALITY)
    rematches: int | None = Field(description="Pairs of opponents who met within `avoid_recent`, if given.")


class Matchmaking(Supposed, ListAnswer):
    list_field = "matches"
    matches: list[Proposal]
    waiting: list[Entrant]
    banned: list[Entrant] = Field(description="Those whose matches are annulled. They are neither seated nor waiting.")


class Opponent(Entrant):
    expected: float = Field(description="The asking player's expected score against this opponent.")
    quality: float = Field(description=_QUALITY)


class Opponents(Supposed, Entrant, ListAnswer):
    list_field = "opponents"
    opponents: list[Opponent]
