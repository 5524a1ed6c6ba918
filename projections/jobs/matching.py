"""Forecasts and matchmaking."""

from .questions import Questions


class Matching(Questions):
    pass
