"""How answers look in a terminal and as CSV."""

from . import audit, disputes, members, ratings, tournaments, writes

__all__ = ["audit", "disputes", "members", "ratings", "tournaments", "writes"]
