"""Answers about tournaments."""

from datetime import date

from pydantic import Field

from .common import Answer, Context, ListAnswer, MatchView, Who


class Tournament(Answer):
    number: int = Field(description="It tells apart two tournaments of one name and date, written as #12.")
    name: str
    start: date
    end: date
    matches: int = Field(description="Those that are not voided.")
    withdrawn: int | None = Field(description="The event that withdrew it.")


class Tournaments(Context, ListAnswer):
    list_field = "tournaments"
    tournaments: list[Tournament] = Field(description="The latest first.")
    total: int
    offset: int


class TournamentPlayer(Who):
    before: float = Field(description="The rating that their first match was rated from.")
    change: float = Field(description="The points of their matches, as `explain` gives them.")
    matches: int
    score: float = Field(description="A win is 1 and a draw a half. Among many sides, it is the share that they beat.")
    expected: float
    opponents: float = Field(description="Their opponents' mean rating.")
    performance: float = Field(description="The rating that would expect this score, within 800 of `opponents`.")


class TournamentReport(Context, Tournament, ListAnswer):
    list_field = "players"
    official: bool = Field(description="False while a period of its matches is unfinished.")
    players: list[TournamentPlayer] = Field(description="The highest score first.")


class MatchReport(Context, ListAnswer):
    list_field = "players"
    match: MatchView
    official: bool = Field(description="False while its period is unfinished.")
    players: list[TournamentPlayer] = Field(description="Those for whom it counts, the highest score first.")
