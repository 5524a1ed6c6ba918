from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rating_ledger.projections import InvalidError, NotFoundError
from rating_ledger.projections.cache.matches import StoredMatches
from rating_ledger.projections.core.matchmaking import divide


def seeded(ledger, **ratings):
    """Each value is a rating, or a rating and an RD."""
    with ledger.batch():
        for name, value in ratings.items():
            rating, rd = value if isinstance(value, tuple) else (value, 60)
            ledger.seed(name, rating=rating, rd=rd)
    return ledger


def lineups(made):
    return [" ".join("+".join(p.player for p in side.players) for side in m.sides) for m in made.matches]


def keys(players):
    return [player.player for player in players]


@given(
    points=st.lists(st.tuples(st.floats(-5, 5), st.floats(0.1, 2)), max_size=40),
    sides=st.integers(2, 5),
    team=st.integers(1, 4),
    density=st.sampled_from([0, 0.1, 0.9]),
)
def test_any_queue_fills_whole_matches_and_seats_its_head(points, sides, team, density):
    mu, phi = np.array(points).reshape(-1, 2).T
    met = np.triu(np.random.default_rng(len(mu)).random((len(mu), len(mu))) < density, 1)
    size = sides * team
    matches = divide(mu, phi, size, sides, met | met.T)
    seated = [player for match in matches for side in match for player in side]
    assert len(set(seated)) == len(seated) == len(mu) // size * size
    assert all([len(side) for side in match] == [team] * sides for match in matches)
    assert not matches or set(range(size - 1)) <= set(seated) <= set(range(len(mu)))
    assert matches == divide(mu, phi, size, sides, met | met.T)


def pairings(players):
    if not players:
        yield []
    for other in players[1:]:
        for rest in pairings([p for p in players[1:] if p != other]):
            yield [(players[0], other), *rest]


def test_pairs_come_near_the_best_of_all_pairings():
    rng, found, best = np.random.default_rng(1), 0, 0
    for _ in range(100):
        mu, phi = rng.normal(0, 1.5, 8), rng.uniform(0.3, 2, 8)
        cost = np.subtract.outer(mu, mu) ** 2 + np.subtract.outer(phi, phi) ** 2
        found += sum(cost[a, b] for (a,), (b,) in divide(mu, phi, 2, 2))
        best += min(sum(cost[pair] for pair in pairs) for pairs in pairings(list(range(8))))
    assert found < 1.02 * best


def test_teams_come_near_the_best_of_all_splits():
    rng, excess = np.random.default_rng(1), []
    for _ in range(100):
        mu = rng.normal(0, 200, 10)
        ((team, _),) = divide(mu / 173.7178, np.ones(10), 10, 2)
        gaps = {other: abs(2 * mu[list(other)].sum() - mu.sum()) / 5 for other in combinations(range(10), 5)}
        excess.append(gaps[tuple(team)] - min(gaps.values()))
    assert np.mean(excess) < 5  # rating points between the teams' means


def test_equal_players_never_meet_again_while_others_are_free():
    met = np.abs(np.subtract.outer(np.arange(200), np.arange(200))) < 30
    np.fill_diagonal(met, False)
    assert not any(met[a, b] for (a,), (b,) in divide(np.zeros(200), np.ones(200), 2, 2, met))


def test_pairs_lobbies_and_teams(new):
    ledger = seeded(new(), a=1000, b=1900, c=1100, d=2000, e=1200, f=2100, g=1300, h=2200)
    queue = list("abcdefgh")
    assert lineups(ledger.matchmake(queue)) == ["a c", "b d", "e g", "f h"]
    assert lineups(ledger.matchmake(queue, size=4)) == ["a c e g", "b d f h"]
    assert lineups(ledger.matchmake(queue, size=4, teams=2)) == ["a+g c+e", "b+h d+f"]
    (match,) = ledger.matchmake(queue, teams=2).matches
    assert [(side.rating, side.expected) for side in match.sides] == [pytest.approx((1600, 0.5))] * 2
    assert match.quality == ledger.predict([keys(side.players) for side in match.sides]).quality
    for few, options in (([], {"avoid_recent": 1}), (["a"], {"teams": 2}), (queue, {"size": 9})):
        made = ledger.matchmake(few, **options)
        assert (made.matches, keys(made.waiting)) == ([], few)


@pytest.mark.parametrize(("algorithm", "expected"), [("glicko2", ["a c", "b d"]), ("elo", ["a b", "c d"])])
def test_similar_certainty_counts_where_there_is_any(new, algorithm, expected):
    ledger = seeded(new(algorithm=algorithm), a=(1500, 50), b=(1510, 300), c=(1530, 50), d=(1540, 300))
    assert lineups(ledger.matchmake(list("abcd"))) == expected


def test_who_waits(new):
    ledger = seeded(new(), a=1500, b=1520, c=1505, far=2300)
    assert keys(ledger.matchmake(["a", "b", "c"]).waiting) == ["c"]  # a little closer, but came last
    assert keys(ledger.matchmake(["a", "far", "b"]).waiting) == ["far"]
    assert lineups(ledger.matchmake(["far", "a", "b"])) == ["far a"]
    choosy = ledger.matchmake(["far", "a", "b", "c"], min_quality=0.5)
    assert (lineups(choosy), keys(choosy.waiting)) == (["a c"], ["far", "b"])


def test_results_count_once_their_period_has_ended(new):
    ledger = new()
    ledger.record(["a", "b"], at="2026-01-05")
    ledger.record(["c", "d"], at="2026-01-05")
    assert lineups(ledger.matchmake(list("abcd"))) == ["a b", "c d"]
    assert [o.rating for o in ledger.opponents("a").opponents] == [1500] * 3
    made = ledger.matchmake(list("abcd"), as_of="2026-01-12")
    assert lineups(made) == ["a c", "b d"]
    assert made.matches[0].sides[0].rating == pytest.approx(ledger.rating("a").preview.rating)
    assert keys(ledger.opponents("a", as_of="2026-01-12").opponents) == ["c", "b", "d"]
    assert ledger.opponents("a", as_of="2026-03-01", active_days=1).opponents == []
    assert ledger.rating("a").pending == 1


def test_recent_rematches(new):
    ledger = seeded(new(mode="live"), a=1500, b=1510, c=1900, d=1910)
    ledger.record(["a", "b"], at="2026-01-05", id="m")
    ledger.record(["x", "y"], at="2026-01-10")
    assert lineups(ledger.matchmake(list("abcd"))) == ["a b", "c d"]
    assert lineups(ledger.matchmake(list("abcd"), avoid_recent=4.5)) == ["a b", "c d"]
    made = ledger.matchmake(list("abcd"), avoid_recent=5.5)
    assert "a b" not in lineups(made)
    assert [match.rematches for match in made.matches] == [0, 0]
    assert lineups(ledger.matchmake(list("abc"), avoid_recent=7)) == ["a c"]
    assert ledger.matchmake(list("ab"), avoid_recent=7).matches[0].rematches == 1
    assert ledger.matchmake(list("ab"), avoid_recent=7, as_of="2026-01-04").matches[0].rematches == 0
    ledger.void("m", reason="test")
    assert lineups(ledger.matchmake(list("abcd"), avoid_recent=7)) == ["a b", "c d"]


def test_teammates_have_not_met_and_teams_are_mixed_anew(new):
    ledger = seeded(new(mode="live"), a=1400, b=1700, c=1500, d=1600)
    ledger.record([["a", "b"], ["c", "d"]], at="2026-01-05")
    assert lineups(ledger.matchmake(list("abcd"), avoid_recent=1)) == ["a b", "c d"]
    assert keys(ledger.opponents("a", avoid_recent=1).opponents) == ["b"]
    assert lineups(ledger.matchmake(list("abcd"), teams=2)) == ["a+b c+d"]
    made = ledger.matchmake(list("abcd"), teams=2, avoid_recent=1)
    assert (lineups(made), made.matches[0].rematches) == (["a+d b+c"], 2)


def test_rematches_are_sought_in_recent_chunks_only(new, tmp_path, monkeypatch):
    ledger, sheet = new(period="month"), tmp_path / "results.csv"
    rows = (f"2025-{1 + k // 2500:02}-15,p{k % 50},q{k % 49}\n" for k in range(30_000))
    sheet.write_text("date,winner,loser\n" + "".join(rows))
    ledger.import_files(sheet)
    loaded, load = set(), StoredMatches.load
    monkeypatch.setattr(StoredMatches, "load", lambda self, c, *rest: loaded.add(c) or load(self, c, *rest))
    assert ledger.matchmake(["p1", "q1"], avoid_recent=20).matches[0].rematches == 1
    recent = len(loaded)
    ledger.matchmake(["p1", "q1"], avoid_recent=400)
    assert recent <= len(loaded) / 2


def test_opponents(new):
    ledger = seeded(new(mode="live"), a=1500, b=1520, c=1450, d=1700, e=(1500, 350), f=1505, unplayed=1500)
    ledger.record(["c", "d", "e"], ranks=[1, 1, 1], at="2026-01-01")
    ledger.record(["a", "b", "f"], ranks=[1, 1, 1], at="2026-01-20")
    ledger.hide("f", reason="test")
    found = ledger.opponents("A")
    assert (found.player, keys(found.opponents)) == ("a", ["b", "c", "e", "d"])
    assert found.opponents[-1].expected == ledger.predict(["a", "d"]).sides[0].expected < 0.3
    assert keys(ledger.opponents("a", limit=1, avoid_recent=3).opponents) == ["c"]
    assert keys(ledger.opponents("a", active_days=5).opponents) == ["b"]
    assert keys(ledger.opponents("a", min_quality=0.9).opponents) == ["b", "c"]
    assert keys(ledger.opponents("new", newcomers=True, limit=1).opponents) == ["e"]
    assert new().opponents("new", newcomers=True, avoid_recent=1).opponents == []


def test_newcomers(new):
    ledger = seeded(new(), Annabel=1500, bo=1600)
    with pytest.raises(NotFoundError, match="Did you mean 'Annabel'"):
        ledger.matchmake(["Anabel", "bo"])
    made = ledger.matchmake(["Annabel", "annabel", "bo", "cy"], newcomers=True, avoid_recent=1)
    assert (lineups(made), made.newcomers) == (["Annabel bo", "annabel cy"], ["annabel", "cy"])
    assert not ledger.knows("cy")


@pytest.mark.parametrize(
    ("players", "options", "message"),
    [
        ("ab", {}, "as a list"),
        (["a", "A"], {}, "named twice"),
        (["a", ""], {"newcomers": True}, "empty"),
        (["nobody"] * 2001, {}, "at most 2,000 players"),
        (["a", "b"], {"size": 1}, "from 2 to 1,000 sides"),
        (["a", "b"], {"teams": 0}, "from 2 to 1,000 sides"),
        (["a", "b"], {"size": 5, "teams": 2}, "cannot make 2 equal teams"),
        (["a", "b"], {"size": 0, "teams": 2}, "cannot make 2 equal teams"),
        (["a", "b"], {"avoid_recent": float("nan")}, "above 0"),
        (["a", "b"], {"min_quality": 50}, "from 0 to 1"),
    ],
)
def test_refusals(new, players, options, message):
    with pytest.raises(InvalidError, match=message):
        seeded(new(), a=1500, b=1500).matchmake(players, **options)
