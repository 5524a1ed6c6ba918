"""How answers look in a terminal and as CSV."""

from . import audit, ratings, writes

__all__ = ["audit", "ratings", "writes"]
