"""Dividing a queue into close matches. Players are positions in the queue, the longest waiting first.

Two players are as far apart as their points (μ, φ), so a gap in rating and a gap in RD count alike.
"""

import numpy as np

from .model import SCALE
from .table import Array

# Leaving out the head of the queue in place of its tail must narrow the matches by this much.
PATIENCE = 100.0 / SCALE
PASSES = 8
_NO_GAIN = 1e-9


def distances(mu: Array, phi: Array, own_mu: float, own_phi: float) -> Array:
    return np.hypot(mu - own_mu, phi - own_phi)


def divide(mu: Array, phi: Array, size: int, sides: int, met: Array | None = None) -> list[list[list[int]]]:
    """As many matches of `size` players in `sides` equal sides as the queue fills, in the queue's order.

    `met` marks the pairs of players who should not be opponents. They are parted wherever a swap can do it.
    """
    if len(mu) < size:
        return []
    order = np.argsort(mu, kind="stable")
    lobbies = order[_playing(mu, order, size)].reshape(-1, size)
    if met is not None and not met.any():
        met = None
    lobbies = swapped(lobbies, mu, phi, met, alike=True)
    if met is not None and _substitute(lobbies, mu, phi, met):
        lobbies = swapped(lobbies, mu, phi, met, alike=True)
    matches = (lobby[:, None] if sides == size else _teams(lobby, mu, sides, met) for lobby in lobbies)
    return sorted(sorted(np.sort(match).tolist()) for match in matches)


def _playing(mu: Array, order: Array, size: int) -> Array:
    """Which of the players, in rating order, to seat so that consecutive lobbies span the fewest points.

    The first `size` − 1 of the queue are always seated: they may be last time's remainder.
    """
    count, spare = len(order), len(order) % size
    playing = np.ones(count, bool)
    if not spare:
        return playing
    price = np.where(order < size - 1, np.inf, PATIENCE * (count - 1 - order) / count)
    gaps = np.diff(mu[order], prepend=mu[order[0]])
    left = np.arange(spare + 1)
    best = np.where(left == 0, 0.0, np.inf)  # the least cost so far, by how many have been left out
    skipped = np.zeros((count, spare + 1), bool)
    for i in range(count):
        best += gaps[i] * ((i - left) % size != 0)  # a gap between two lobbies costs nothing
        without = best[:-1] + price[i]
        skipped[i, 1:] = without < best[1:]
        np.minimum(best[1:], without, out=best[1:])
    for i in reversed(range(count)):
        if skipped[i, spare]:
            playing[i], spare = False, spare - 1
    return playing


def _teams(lobby: Array, mu: Array, sides: int, met: Array | None) -> Array:
    """A snake draft, improved."""
    draft = lobby[np.argsort(mu[lobby], kind="stable")].reshape(-1, sides)
    draft[1::2] = draft[1::2, ::-1]
    return swapped(draft.T, mu, np.zeros_like(mu), met, alike=False)


def swapped(
    groups: Array, mu: Array, phi: Array, met: Array | None, *, alike: bool, sizes: Array | None = None
) -> Array:
    """Swap players between groups while that helps, first with rematches and then with closeness.

    `alike` makes lobbies: the least squared distance within groups, and those who `met` apart. The very
    opposite makes teams: equal sums, and those who met together. With `sizes` the members are parties, each with
    its players' sums, and only those of one size are swapped.
    """
    count, size = groups.shape
    if count < 2:
        return groups
    players = groups.flatten()
    x, y = mu[players], phi[players]
    group: Array = np.arange(len(players)) // size
    seats = np.arange(len(players)).reshape(count, size)
    rest_x, rest_y = (v[seats].sum(axis=1)[group] - v for v in (x, y))  # sums over the rest of the group
    pairs = None if met is None else met[np.ix_(players, players)]
    # For each group and player, how many of the group the player has met.
    clashes = np.zeros((0, 0)) if pairs is None else pairs.reshape(count, size, -1).sum(axis=1, dtype=np.int32)
    own = np.zeros(0) if pairs is None else clashes[group, np.arange(len(players))]
    weight = 1.0 + 2.0 * size * (np.ptp(x) ** 2 + np.ptp(y) ** 2)  # more than any gain in closeness
    unsettled = np.ones(len(players), bool)
    for _ in range(PASSES):
        for a in np.flatnonzero(unsettled).tolist():
            unsettled[a] = False
            gain = (x - x[a]) * (rest_x[a] - rest_x) + (y - y[a]) * (rest_y[a] - rest_y)
            if pairs is not None:
                gain += weight * (own[a] + own + 2 * pairs[a] - clashes[group, a] - clashes[group[a]])
            gain[seats[group[a]]] = 0.0
            if sizes is not None:
                gain[sizes[players] != sizes[players[a]]] = 0.0
            b = int(gain.argmax() if alike else gain.argmin())
            if abs(gain[b]) <= _NO_GAIN:
                continue
            for leaver, joiner, home in ((a, b, group[a]), (b, a, group[b])):
                members = seats[home]
                members[members == leaver] = joiner
                group[joiner], unsettled[members] = home, True
                for values, rest in ((x, rest_x), (y, rest_y)):
                    rest[members] = values[members].sum() - values[members]
                if pairs is not None:
                    clashes[home] += pairs[joiner]
                    clashes[home] -= pairs[leaver]
                    own[members] = clashes[home, members]
    return players[seats]


def _substitute(lobbies: Array, mu: Array, phi: Array, met: Array) -> bool:
    """Bring in spare players where that ends a rematch, in place. Returns whether any came in."""
    size, changed = lobbies.shape[1], False
    spare = np.flatnonzero(~np.isin(np.arange(len(mu)), lobbies))
    if not len(spare):
        return False
    for lobby in lobbies:
        clashes = met[lobby].sum(axis=0)
        for seat in np.argsort(-lobby).tolist():
            player = int(lobby[seat])
            better = np.flatnonzero(clashes[spare] - met[player, spare] < clashes[player])
            if len(better) and player >= size - 1:
                at = better[distances(mu[spare[better]], phi[spare[better]], mu[player], phi[player]).argmin()]
                lobby[seat], spare[at], changed = spare[at], player, True
                clashes += met[lobby[seat]]
                clashes -= met[player]
    return changed
