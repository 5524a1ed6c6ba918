"""Pure rating maths: no files, no clock and no ledger.

`rate` is the short way in. `Table` with `Setup` plays whole histories held as numpy columns.
"""

from .model import rules
from .period import Rating, rate
from .table import Setup, Table

__all__ = ["Rating", "Setup", "Table", "rate", "rules"]
