from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rating_ledger.projections import InvalidError, NotFoundError
from rating_ledger.projections.cache.matches import StoredMatches
from rating_ledger.projections.core import parties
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


def party_queue(rng, sizes):
    players = iter(range(sum(sizes)))
    return [[next(players) for _ in range(size)] for size in sizes], rng.normal(0, 1.5, sum(sizes))


def most_teams(sizes, team):
    """By trying every way."""
    if not sizes:
        return 0
    first, rest = sizes[0], sizes[1:]
    chosen = (c for count in range(team) for c in combinations(range(len(rest)), count))
    fits = {tuple(sorted(rest[i] for i in c)): c for c in chosen if first + sum(rest[i] for i in c) == team}
    with_first = (1 + most_teams([s for i, s in enumerate(rest) if i not in c], team) for c in fits.values())
    return max([most_teams(rest, team), *with_first])


@given(sizes=st.lists(st.integers(1, 6), min_size=1, max_size=30), sides=st.integers(2, 4), team=st.integers(2, 6))
def test_parties_stay_whole_in_full_teams(sizes, sides, team):
    rng = np.random.default_rng(len(sizes))
    queue, mu = party_queue(rng, sizes)
    met = np.triu(rng.random((len(mu), len(mu))) < 0.1, 1)
    matches = parties.divide(queue, mu, np.ones(len(mu)), sides * team, sides, met | met.T)
    teams = [set(side) for match in matches for side in match]
    assert all([len(side) for side in match] == [team] * sides for match in matches)
    assert len(set().union(*teams)) == team * len(teams)
    assert all(side >= set(party) or side.isdisjoint(party) for side in teams for party in queue)


def test_parties_fill_nearly_as_many_matches_as_can_be():
    rng, found, best = np.random.default_rng(1), 0, 0
    for _ in range(150):
        sizes = rng.choice([1, 1, 1, 2, 2, 3, 4, 5], 10).tolist()
        queue, mu = party_queue(rng, sizes)
        made, most = len(parties.divide(queue, mu, np.ones(len(mu)), 10, 2)), most_teams(sizes, 5) // 2
        assert made or not most
        found, best = found + made, best + most
    assert found >= 0.97 * best


def test_matches_with_parties_are_close_and_even():
    rng = np.random.default_rng(2)
    queue, mu = party_queue(rng, rng.choice([1, 1, 1, 2, 3], 200).tolist())
    for party in queue:  # friends are of like strength
        mu[party] = mu[party[0]] + rng.normal(0, 0.2, len(party))
    matches = parties.divide(queue, mu, np.ones(len(mu)), 10, 2)
    assert len(matches) == len(mu) // 10
    assert np.mean([mu[a + b].std() for a, b in matches]) < 0.25 * mu.std()
    assert np.mean([abs(mu[a].mean() - mu[b].mean()) for a, b in matches]) < 10 / 173.7178


def test_a_party_stays_together_however_uneven_that_is(new):
    ledger = seeded(new(), a=2000, b=1900, c=1100, d=1000, e=1500)
    assert lineups(ledger.matchmake(list("abcd"), teams=2)) == ["a+d b+c"]
    assert lineups(ledger.matchmake([["a", "b"], "c", "d"], teams=2)) == ["a+b c+d"]
    made = ledger.matchmake(["e", ["a", "b"], ["c", "d"]])
    assert (lineups(made), keys(made.waiting)) == (["a+b c+d"], ["e"])
    assert keys(ledger.matchmake([["a", "b", "c"], "d"], teams=2).waiting) == list("abcd")
    with pytest.raises(InvalidError, match=r"a \+ b \+ c does not fit on a side of 2.*size=6, teams=2"):
        ledger.matchmake([["a", "b", "c"], "d"], size=4, teams=2)
    with pytest.raises(InvalidError, match="one or more players"):
        ledger.matchmake([[], "d"])


def test_quality_falls_with_the_spread_within_teams(new):
    ratings = np.linspace(781, 2122, 10).tolist()
    spread = seeded(new(), **{f"p{n}": rating for n, rating in enumerate(ratings)})
    level = seeded(new(), **{f"p{n}": 1450 + n for n in range(10)})
    (wide,), (close,) = (each.matchmake([f"p{n}" for n in range(10)], teams=2).matches for each in (spread, level))
    assert wide.sides[0].expected == pytest.approx(0.5, abs=0.05)
    assert wide.quality < 0.5 < 0.98 < close.quality


def test_a_banned_player_is_not_seated(new):
    ledger = new(mode="live")
    ledger.record(["a", "b", "c", "d", "e"], at="2026-01-05")
    ledger.record(["a", "b"], at="2026-02-05")
    ledger.annul("a", start="2026-02-01", reason="test")  # which also moves the pool's latest match back
    ledger.annul("e", start="2026-03-01", end="2026-03-31", reason="test")
    made = ledger.matchmake([["a", "b"], "c", "d", "e"], teams=2)
    assert (keys(made.banned), made.waiting, len(made.matches)) == (["a"], [], 1)
    assert "a" not in lineups(made)[0]
    assert "Banned" in made.notes[0]
    for as_of, banned in (("2026-01-20", []), ("2026-03-15", ["a", "e"]), ("2026-04-15", ["a"])):
        assert keys(ledger.matchmake(list("abcde"), as_of=as_of).banned) == banned
        assert set(keys(ledger.opponents("b", as_of=as_of).opponents)) == set("acde") - set(banned)
