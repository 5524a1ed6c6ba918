import csv

import pytest


@pytest.fixture
def game(run):
    run("init", "game.db", "--algorithm", "elo", "--advantage", "400")
    for name, rating in {"ann": 1900, "bo": 1500, "cy": 1880, "=di": 1520}.items():
        run("seed", "game.db", name, "--rating", rating)
    return lambda command, *rest, **options: run(command, "game.db", *rest, **options)


def rows(result):
    return list(csv.DictReader(result.stdout.splitlines()))


def test_predict(game):
    assert "90.9% ann 1900.0 +2.9 -13.1 -29.1" in " ".join(game("predict", "ANN", "bo").stdout.split())
    even = game("predict", "ann", "bo", "--advantage-to", 2, "--json")
    assert [side["expected"] for side in even["sides"]] == pytest.approx([0.5, 0.5])
    teams = rows(game("predict", "ann+bo", "cy+=di", "--csv"))
    assert [row["side"] + row["player"] for row in teams] == ["1ann", "1bo", "2cy", "2'=di"]
    assert [float(row["win"]) for row in teams] == pytest.approx([8] * 4)
    assert "First" in game("predict", "ann", "bo", "cy").stdout


def test_stakes_allow_for_a_period_that_has_ended_unclosed(game):
    game("record", "bo", "ann", "--at", "2026-01-05")
    stake = game("predict", "bo", "ann", "--as-of", "2026-02-02T12:00", "--json")["sides"][0]["players"][0]
    recorded = game("record", "bo", "ann", "--at", "2026-02-02T12:00", "--json")
    assert stake["win"] == pytest.approx(recorded["players"][0]["change"])


def test_matchmake(game):
    queue = ["ann", "bo", "cy", "=di"]
    assert "ann + bo" in game("matchmake", *queue, "--teams", 2).stdout
    assert "ann + cy" in game("matchmake", "ann+cy", "bo", "=di").stdout
    assert "Waiting: bo" in game("matchmake", *queue[:3]).stdout
    table = rows(game("matchmake", *queue[:3], "--csv"))
    assert [(row["match"], row["player"]) for row in table] == [("1", "ann"), ("1", "cy"), ("", "bo")]
    assert "Waiting: ann" in game("matchmake", "ann", "--size", 2).stdout


def test_one_player_gets_opponents(game):
    assert "Nobody in this pool fits" in game("matchmake", "ann").stdout
    game("record", "cy", "bo", "--at", "2026-01-05")
    assert [row["player"] for row in rows(game("matchmake", "ann", "--csv"))] == ["cy", "bo"]
    assert "bo" not in game("matchmake", "ann", "--limit", 1).stdout.split()


def test_newcomers_and_refusals(game):
    assert "Did you mean 'ann'" in game("matchmake", "anm", "bo", status=1).stderr
    assert "initial values: anm." in game("matchmake", "anm", "bo", "--newcomers").stderr
    assert "two sides" in game("predict", "ann", status=2).stderr
    assert "for one player" in game("matchmake", "ann", "bo", "--limit", 3, status=2).stderr
