"""Worked cases whose values come from Glickman's papers and from a separate implementation of the rules."""

import json
from pathlib import Path

import pytest
from pytest import approx

CASES = json.loads(Path(__file__).with_name("cases.json").read_text())


def check(ledger, case):
    ledger.close_periods()
    board = ledger.leaderboard(as_of=case["as_of"], all=True)
    highest = sorted(board.players, key=lambda row: -row.rating)[: len(case["expected"])]
    assert {row.name for row in highest} == set(case["expected"])
    for name, expected in case["expected"].items():
        standing = ledger.rating(name, as_of=case["as_of"])
        for field, tolerance in (("rating", 0.01), ("rd", 0.01), ("volatility", 1e-5)):
            assert getattr(standing, field) == (approx(expected[field], abs=tolerance) if field in expected else None)


@pytest.mark.parametrize("case", [case for case in CASES if "name" in case], ids=lambda case: case["name"])
def test_small_case(new, case):
    ledger = new(**case["settings"])
    for player, values in case["seeds"].items():
        ledger.seed(player, *values)
    for match in case["matches"]:
        for _ in range(match["times"]):
            ledger.record(match["sides"], ranks=match["ranks"], at=match["at"])
    check(ledger, case)


@pytest.mark.parametrize("case", [case for case in CASES if "file" in case], ids=lambda case: case["file"])
def test_real_results(new, shared, case):
    ledger = new(**case["settings"])
    ledger.import_files(shared(case["file"]))
    check(ledger, case)
