"""How answers look in a terminal and as CSV."""

from . import audit, members, ratings, tournaments, writes

__all__ = ["audit", "members", "ratings", "tournaments", "writes"]
