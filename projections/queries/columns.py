"""What the answers that are held as columns share."""

from typing import Any

import numpy as np

from ...ledger.packed import Column
from ..answers.frames import arrow
from ..people import People


def player_columns(people: People, numbers: Column) -> dict[str, Any]:
    """The key and the name for each of these numbers. Each player is looked up once."""
    present = np.bincount(numbers) > 0
    names, place = people.names(np.flatnonzero(present).tolist()).values(), (np.cumsum(present) - 1)[numbers]
    return {
        "player": arrow.array([name.key for name in names], arrow.large_string()).take(place),
        "name": arrow.array([name.name for name in names], arrow.large_string()).take(place),
    }
