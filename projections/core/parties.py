"""Dividing a queue that has parties in it. A party stays on one side, and a lone player is a party of one.

Three steps: decide which sizes of party make up each team, fill those teams with parties of like rating, and
then improve the matches by swaps.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from .matchmaking import swapped
from .table import Array

Recipe = tuple[int, ...]  # the sizes of the parties of one team
Team = list[int]  # parties, by their place in the queue

_MOST_TO_RESPLIT = 12  # parties of two teams, for which every split is tried


def divide(
    parties: Sequence[Sequence[int]], mu: Array, phi: Array, size: int, sides: int, met: Array | None = None
) -> list[list[list[int]]]:
    """As `matchmaking.divide`. `parties` hold the players, and are in the queue's order."""
    sizes = [len(party) for party in parties]
    recipes = _recipes(sizes, size // sides, sides)
    if not recipes:
        return []
    queue = _Queue(parties, mu, phi, met)
    teams = sorted(_filled(recipes, sizes, queue.mu[:-1] / sizes), key=lambda team: queue.mu[team].sum())
    matches = queue.closer([teams[first : first + sides] for first in range(0, len(teams), sides)])
    return sorted(
        sorted(sorted(player for party in team for player in parties[party]) for team in queue.balanced(match))
        for match in matches
    )


def _recipes(sizes: list[int], team: int, sides: int) -> list[Recipe]:
    """For as many whole matches as can be found. Those who have waited longest get the first teams."""
    for first in (sizes[:sides], []):  # the head of the queue may need the very parties that a match does
        left, recipes = Counter(sizes), list[Recipe]()
        for size in first:
            if left[size] and (recipe := _recipe_with(size, left, team)):
                recipes.append(recipe)
        # Large parties are the hardest to place, and lone players the most use in placing them.
        for size in sorted(left, reverse=True):
            while left[size] and (recipe := _recipe_with(size, left, team)):
                recipes.append(recipe)
        if len(recipes) >= sides:
            return recipes[: len(recipes) // sides * sides]
    return []


def _recipe_with(size: int, left: Counter[int], team: int) -> Recipe | None:
    """A team with a party of this size, filled up with the largest that fit. Its parties are taken from `left`."""
    kinds = sorted((left - Counter([size])).items(), reverse=True)

    @cache
    def filling(seats: int, kind: int) -> Recipe | None:
        if seats <= 0 or kind == len(kinds):
            return None if seats else ()
        other, count = kinds[kind]
        for taken in range(min(count, seats // other), -1, -1):
            if (rest := filling(seats - taken * other, kind + 1)) is not None:
                return (other,) * taken + rest
        return None

    rest = filling(team - size, 0)
    if rest is None:
        return None
    left.subtract((size, *rest))
    return tuple(sorted((size, *rest)))


def _filled(recipes: list[Recipe], sizes: list[int], means: Array) -> list[Team]:
    """From the weakest party up, each takes the recipe that puts it with the nearest others."""
    wanted, waiting = Counter(size for recipe in recipes for size in recipe), dict[int, list[int]]()
    for party, size in enumerate(sizes):
        if len(waiting.setdefault(size, [])) < wanted[size]:
            waiting[size].append(party)
    for parties in waiting.values():
        parties.sort(key=means.__getitem__)

    def team_of(recipe: Recipe) -> Team:
        return [party for size, count in Counter(recipe).items() for party in waiting[size][:count]]

    unused, teams = Counter(recipes), list[Team]()
    while unused := +unused:
        weakest = min((parties[0] for parties in waiting.values() if parties), key=means.__getitem__)
        options = (recipe for recipe in unused if sizes[weakest] in recipe)
        recipe = min(options, key=lambda recipe: means[team_of(recipe)].max())
        teams.append(team_of(recipe))
        unused[recipe] -= 1
        for size in recipe:
            del waiting[size][0]
    return teams


class _Queue:
    """Sums over each party, and then an empty party that pads groups to one length."""

    def __init__(self, parties: Sequence[Sequence[int]], mu: Array, phi: Array, met: Array | None) -> None:
        players, sizes = np.concatenate(parties), np.array([len(party) for party in parties])
        starts = np.cumsum(sizes) - sizes
        self.sizes = np.append(sizes, 0)
        self.mu, self.phi = (np.append(np.add.reduceat(values[players], starts), 0.0) for values in (mu, phi))
        self.met: Array | None = None  # how many pairs of their players have met
        if met is not None and met.any():
            pairs = np.add.reduceat(met[np.ix_(players, players)], starts, 0, np.int32)
            self.met = np.pad(np.add.reduceat(pairs, starts, 1), (0, 1))
            np.fill_diagonal(self.met, 0)

    def _swapped(self, groups: list[Team], *, alike: bool) -> list[Team]:
        """Each party's place goes to one of the same size."""
        padded = np.full((len(groups), max(map(len, groups))), -1)
        for row, group in zip(padded, groups, strict=True):
            row[: len(group)] = group
        phi = self.phi if alike else np.zeros_like(self.phi)
        rows = swapped(padded, self.mu, phi, self.met, alike=alike, sizes=self.sizes).tolist()
        return [row[: len(group)] for row, group in zip(rows, groups, strict=True)]

    def closer(self, matches: list[list[Team]]) -> list[list[Team]]:
        lobbies = self._swapped([[party for team in match for party in team] for match in matches], alike=True)
        return [
            [[next(parties) for _ in team] for team in match]
            for match, parties in zip(matches, map(iter, lobbies), strict=True)
        ]

    def balanced(self, teams: list[Team]) -> list[Team]:
        teams = self._swapped(teams, alike=False)
        for _ in teams[1:]:
            teams.sort(key=lambda team: self.mu[team].sum())
            if len(teams[0]) + len(teams[-1]) <= _MOST_TO_RESPLIT:
                teams[0], teams[-1] = self._best_split(np.array(teams[0] + teams[-1]))
        return teams

    def _best_split(self, parties: Array) -> tuple[Team, Team]:
        """Into two teams of one size: with the fewest rematches, and then the nearest ratings."""
        signs = (np.arange(1 << len(parties) - 1)[:, None] >> np.arange(len(parties)) & 1) * 2 - 1
        signs = signs[signs @ self.sizes[parties] == 0]
        rematches = np.zeros(len(signs))
        if self.met is not None:
            rematches = ((signs > 0) @ self.met[np.ix_(parties, parties)] * (signs < 0)).sum(axis=1)
        best = signs[np.lexsort((np.abs(signs @ self.mu[parties]), rematches))[0]]
        return parties[best > 0].tolist(), parties[best < 0].tolist()
