"""The part of the kernel that makes sides of a match's players."""

from .model import Columns, Run


def sum_sides(run: Run, matches: Columns, seat: int, size: int, opening: bool) -> int:
    """Fill Run.sides from the players' present or opening values, and return how many there are.

    Departure: a side plays at the mean of its players, each counted by their share.
    """
    sides, first = 0, seat
    mu = variance = shares = 0.0
    for i in range(seat, seat + size):
        number, share = matches.player[i], matches.share[i]
        mu += share * (run.openings[number].mu if opening else run.players[number].mu)
        variance += share * share * (run.openings[number].variance if opening else run.players[number].variance)
        shares += share
        if i + 1 == seat + size or matches.side[i + 1] != matches.side[i]:
            side = run.sides[sides]
            side.mu, side.variance, side.shares = mu / shares, variance / (shares * shares), shares
            side.seat, side.players = first, i + 1 - first
            side.expected = side.result = 0.0
            sides, first = sides + 1, i + 1
            mu = variance = shares = 0.0
    return sides
