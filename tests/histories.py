"""Random histories, and the comparison of a ledger with the plain model."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from model import Game, Model
from pytest import approx

NAMES = [f"p{n}" for n in range(9)]
FIRST = datetime(2024, 2, 20, tzinfo=UTC)  # the clocks change within the next six weeks
SPAN = 50  # days


def settings(chance):
    chosen = {
        "algorithm": chance.choice(["glicko2", "glicko2", "glicko1", "elo"]),
        "mode": chance.choice(["period", "live"]),
        "period": chance.choice(["day", "week", "week", "month"]),
        "timezone": chance.choice(["UTC", "Europe/Oslo", "America/Santiago"]),
    }
    margins = {
        "margin_scale": 1.5,
        "margin_stretch": chance.choice([1, 4]),
        "margin_of": chance.choice(["score", "games"]),
    }
    return chosen | chance.choice([{}, {}, margins]) | tunable(chance) | tunable(chance)


def tunable(chance):
    options = {
        "tau": chance.choice([0.2, 1.2]), "advantage": chance.choice([40, 90]), "margin_scale": chance.choice([1, 3]),
        "max_batch": chance.choice([2, 3]), "max_change": chance.choice([60, 150]), "min_rd": chance.choice([50, 80]),
        "field_damping": chance.choice([0, 0.5]), "c": chance.choice([5, 60]), "k": chance.choice([10, 24]),
        "initial_rating": chance.choice([1200, 1600]), "initial_rd": chance.choice([100, 250]),
        "learning": chance.choice([100, 300]), "learning_matches": chance.choice([3, 10]),
    }  # fmt: skip
    return dict(chance.sample(sorted(options.items()), 2))


def moment(chance):
    """Often on the hour or at a midnight, so that matches meet each other and the period boundaries."""
    hours = chance.choice([0, 23, 3, chance.randrange(24), chance.random() * 24])
    return FIRST + timedelta(days=chance.randrange(SPAN), hours=hours)


def game(chance, names=NAMES, at=None):
    sizes = chance.choice([[1, 1], [1, 1], [1, 1], [2, 2], [1, 3], [1, 1, 1], [1, 2, 1, 1]])
    seats = iter(chance.sample(names, sum(sizes)))
    scores = [chance.randrange(4) for _ in sizes]
    played = Game(
        at or moment(chance),
        [[next(seats) for _ in range(size)] for size in sizes],
        [1 + sum(other > score for other in scores) for score in scores],
        chance.choice([scores, None]),
        chance.choice([None, chance.randrange(len(sizes))]),
    )
    return with_parts(chance, played) if chance.random() < 0.4 else played


def with_parts(chance, played):
    """With a weight, games, leavers or shares. At least two sides were there."""
    names = [name for side in played.sides for name in side]
    needed = [side[0] for side in chance.sample(played.sides, 2)]
    shares = {
        name: chance.choice([0.3, 0.6] + [0, 0] * (name not in needed)) for name in names if chance.random() < 0.4
    }
    return replace(
        played,
        weight=chance.choice([1, 0.5, 2]),
        left=[name for name in names if chance.random() < 0.2],
        shares=shares,
        games=chance.choice([None, [chance.randrange(14) for _ in played.sides]]),
    )


def parts(played):
    return {"weight": played.weight, "left": played.left, "shares": played.shares, "games": played.games}


def record(ledger, played, **options):
    home = None if played.home is None else played.home + 1
    return ledger.record(
        played.sides,
        ranks=played.ranks,
        scores=played.scores,
        advantage_to=home,
        at=played.at,
        **parts(played),
        **options,
    )


def agree(board, history, as_of, unlisted=frozenset()):
    """A leaderboard has the model's players, values and previews. `as_of` is a datetime or a date."""
    day = not isinstance(as_of, datetime)
    if day:
        zone = ZoneInfo(history.settings.get("timezone", "UTC"))
        as_of = (datetime(as_of.year, as_of.month, as_of.day, tzinfo=zone) + timedelta(1)).astimezone(UTC)
    model = Model(history, as_of, day)
    assert {row.player for row in board.players} == {*model.official, *model.previews, *history.seeds} - unlisted
    for row in board.players:
        if row.player in history.seeds.keys() - model.official.keys():
            assert row.rating == approx(history.seeds[row.player][0] + model.owed.get(row.player, 0))
        assert row.matches == model.official.get(row.player, [0])[-1]
        assert (row.preview is not None) == (row.player in model.previews)
        for values, expected in ((row, model.official.get(row.player)), (row.preview, model.previews.get(row.player))):
            if expected:
                assert values.rating == approx(expected[0], abs=1e-3)
                assert values.rd is None or values.rd == approx(expected[1], abs=1e-3)
                assert values.volatility is None or values.volatility == approx(expected[2], abs=1e-6)


def figures(board):
    """What must not change about an answer, whatever is recorded later."""
    return [row.model_dump() for row in board.players]
