"""Answers about what an officer has to look into."""

from datetime import datetime
from typing import Self

from pydantic import Field

from .common import Answer, DisputeState, ListAnswer, MatchView, Who


class Dispute(Answer):
    event: int
    raised: datetime
    match: MatchView
    state: DisputeState
    resolution: int | None = Field(description="The event that settled it.")
    correction: int | None = Field(description="The event that put the match right.")
    by: str | None = None
    note: str | None = None
    reason: str | None = Field(default=None, description="Why it was dismissed, or any word on its correction.")

    def public(self) -> Self:
        """Without free text, which may accuse someone."""
        return self.model_copy(update={"by": None, "note": None, "reason": None})


class Disputes(ListAnswer):
    list_field = "disputes"
    pool: str
    disputes: list[Dispute] = Field(description="The latest first.")
    total: int


class LikelyDuplicate(Answer):
    duplicate: Who = Field(description="The one who was added later.")
    of: Who


class Duplicates(ListAnswer):
    list_field = "pairs"
    pairs: list[LikelyDuplicate] = Field(description="The newest players first.")
    checked: int = Field(description="How many of the newest players were compared with the rest.")
    players: int
