"""Answers about ratings."""

from datetime import date, datetime
from typing import Any

from pydantic import Field

from ...ledger.settings import Settings
from .common import Answer, Context, ListAnswer, MatchView, Values, Who


class Unranked(Values):
    """The figures that do not depend on other players' ratings."""

    low: float | None = Field(description="The 95% interval: the rating ± 1.96 RD.")
    high: float | None
    matches: int = Field(description="Matches counted in this rating.")
    wins: int = Field(description="Matches finished first alone.")
    draws: int = Field(description="Matches with first place shared.")
    losses: int
    peak: float | None
    last_played: datetime | None
    provisional: bool
    hidden: bool
    pending: int = Field(description="Matches in the unfinished period.")
    preview: Values | None = Field(description="The values if that period closed now.")


class Figures(Unranked):
    """Where a player stands. A published list stores these."""

    rank: int | None
    unranked: str | None = Field(description="Why there is no rank.")


class Standing(Figures, Who):
    pass


class Period(Context):
    closed: datetime | None = Field(description="The last close at or before `as_of`.")
    closes: datetime | None = Field(description="When the next calendar period ends.")
    counted_from: datetime | None = Field(default=None, description="From when matches, results and peaks count.")


class PlayerRating(Period, Standing):
    newcomer: bool = Field(default=False, description="The ledger does not know them, so these are initial values.")


class Movement(Answer):
    change: float | None = Field(
        default=None, description="Points since the last list; in a replay, against the ledger."
    )
    rank_change: int | None = Field(default=None, description="Places gained, measured likewise.")


class Row(Movement, Standing):
    group: int | None = Field(default=None, description="From 2 on, for those who have never met the largest group.")
    fields: dict[str, str] = Field(default={}, description="The member's public fields.")


class Leaderboard(Period, ListAnswer):
    list_field = "players"
    players: list[Row]
    total: int = Field(description="Players on the whole list.")
    ranked: int
    offset: int
    since: str | None = Field(description="What `change` is measured from.")
    published: int | None = Field(default=None, description="The event that published this list.")
    category: str | None = None
    conservative: bool = Field(default=False, description="It is in order of rating − 2·RD.")


class PublishedList(Answer):
    event: int
    date: str = Field(description="The day that it is for, or the moment of that day.")
    recorded: datetime
    replaces: int | None = Field(description="The event that published an earlier list for the same day.")
    replaced_by: int | None
    reason: str | None = Field(description="Why it replaced that list.")


class PublishedLists(ListAnswer):
    list_field = "lists"
    pool: str
    lists: list[PublishedList] = Field(description="By date, and for one date in the order of publishing.")
    due: list[date] = Field(
        description="The last days of the periods with matches that have ended since the last list."
    )


class Replay(Leaderboard):
    settings: Settings
    changes: dict[str, Any] = Field(description="The settings that were supposed.")
    moved: int = Field(description="Players whose rating differs by half a point or more.")
    reranked: int
    movers: list[Row] = Field(description="Those who move furthest.")


class HistoryEntry(Values):
    at: datetime
    label: str = Field(description="The period, or the time of the match or adjustment.")
    kind: str = Field(description="period, match, adjustment, season or preview.")
    change: float
    matches: int
    match: str | None = Field(default=None, description="The match's id, in live mode.")


class History(Context, Who, ListAnswer):
    list_field = "entries"
    entries: list[HistoryEntry]
    more: bool = Field(description="Whether a limit left out older changes, or an outline some between.")


class MatchRow(MatchView):
    metadata: dict[str, Any] | None


class MatchList(Context, ListAnswer):
    list_field = "matches"
    matches: list[MatchRow]
    more: bool = Field(description="Whether older matches follow.")


class HeadToHead(Context):
    players: list[Who]
    played: int
    wins: int = Field(description="Matches in which the first player finished above the second.")
    draws: int
    losses: int


class Found(ListAnswer):
    list_field = "players"
    players: list[Who]
    more: bool = Field(description="Whether the limit cut the list short.")


class Change(Unranked, Who):
    number: int = Field(description="Store the row under this. Unlike the key, it outlasts an erasure.")
    listed: bool = Field(description="False if they are off the list: hidden, merged, or with no match left.")
    merged_into: str | None


class Changes(ListAnswer):
    list_field = "players"
    pool: str
    players: list[Change] = Field(description="An empty page means that the follower is up to date.")
    next: str = Field(description="To pass as `after`.")


class PoolStatus(Answer):
    pool: str
    settings: Settings
    earlier_settings: int = Field(description="How many earlier stretches had other settings.")
    matches: int
    players: int
    pending: int = Field(description="Matches that wait for their period's close.")
    first_match: datetime | None
    last_match: datetime | None
    periods: int
    closed: datetime | None
    closes: datetime | None


class Status(ListAnswer):
    list_field = "pools"
    title: str | None
    ledger: str
    format: int
    event: int
    players: int
    pools: list[PoolStatus]
