"""Scoring forecasts and searching for better settings."""

from .replaying import Replaying


class Retuning(Replaying):
    pass
